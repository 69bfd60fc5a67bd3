use instances::Symbol;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::check_length;

/// The agreement between two label sequences, split by whether the vote has a majority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agreement {
    /// On the tokens whose vote has a majority.
    pub majority: AgreementCounts,
    /// On the tokens whose vote has no majority.
    pub no_majority: AgreementCounts,
}

/// The agreement on one subset of the tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgreementCounts {
    /// The number of tokens with the same label in both sequences.
    pub agreed: usize,
    /// The number of tokens in the subset.
    pub tokens: usize,
}

impl AgreementCounts {
    /// The agreement from 0 to 100, or `None` if `tokens` is 0.
    pub fn percent(self) -> Option<f64> {
        (self.tokens > 0).then(|| 100.0 * self.agreed as f64 / self.tokens as f64)
    }
}

/// Compares `first` with `second`, separately for tokens with and without a
/// [majority](crate::has_majority).
///
/// # Errors
/// [`Error::Length`] unless the three slices have the same length.
pub fn agreement(
    first: &[Symbol],
    second: &[Symbol],
    has_majority: &[bool],
) -> Result<Agreement, Error> {
    check_length("labels", has_majority.len(), first.len())?;
    check_length("labels", has_majority.len(), second.len())?;
    let mut agreement = Agreement::default();
    for ((first, second), &has_majority) in first.iter().zip(second).zip(has_majority) {
        let counts = if has_majority {
            &mut agreement.majority
        } else {
            &mut agreement.no_majority
        };
        counts.agreed += usize::from(first == second);
        counts.tokens += 1;
    }
    Ok(agreement)
}
