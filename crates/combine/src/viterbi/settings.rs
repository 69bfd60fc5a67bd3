//! The constants of joint decoding.

use serde::{Deserialize, Serialize};

use crate::Error;

/// The constants of a [`Decoder`](crate::Decoder).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViterbiSettings {
    /// An n-gram's probability is multiplied by this for each context label that differs from the
    /// labelling's. From 0 to 1.
    pub mismatch_weight: f64,
    /// Is added to the support of every window, so that no window can veto a labelling. From 1e-9 to 1.
    pub floor: f64,
    /// Is subtracted from the score for each outside label. A higher value trades precision for
    /// recall. From -20 to 20.
    pub outside_penalty: f64,
    /// The most labels that a token can get. The outside label is always one of them. From 2 to 14.
    pub max_candidates: usize,
    /// Divides the scores of a [`Posterior`](crate::Posterior), since overlapping windows repeat their
    /// evidence. It does not change the best labelling. From 1 to 100.
    pub temperature: f64,
}

impl Default for ViterbiSettings {
    /// Chosen for the trigram votes of a k-NN classifier, on held-out parts of three training sets.
    fn default() -> Self {
        Self {
            mismatch_weight: 0.1,
            floor: 0.005,
            outside_penalty: 1.5,
            max_candidates: 5,
            temperature: 2.0,
        }
    }
}

impl ViterbiSettings {
    /// Checks the settings, as [`Decoder::new`](crate::Decoder::new) does.
    ///
    /// # Errors
    /// [`Error::Setting`] for the first one that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let ranges = [
            ("mismatch_weight", self.mismatch_weight, 0.0, 1.0),
            ("floor", self.floor, 1e-9, 1.0),
            ("outside_penalty", self.outside_penalty, -20.0, 20.0),
            ("max_candidates", self.max_candidates as f64, 2.0, 14.0),
            ("temperature", self.temperature, 1.0, 100.0),
        ];
        for (name, value, min, max) in ranges {
            if !(min..=max).contains(&value) {
                return Err(Error::Setting {
                    name,
                    value,
                    min,
                    max,
                });
            }
        }
        Ok(())
    }
}
