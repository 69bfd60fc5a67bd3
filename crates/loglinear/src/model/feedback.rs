//! The label history of a Markov tagger, and its encoding as attributes.

use instances::Symbol;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::simd::{LANES, count_blocks};

/// The maximum `history` of a conditional Markov model.
pub const MAX_HISTORY: usize = 8;

/// The maximum `beam_width`.
pub const MAX_BEAM_WIDTH: usize = 10_000;

/// The most labels that an MEMM can have. It scores the square of that number at each token.
pub const MAX_MEMM_LABELS: usize = 1024;

/// The kind of a [`Markov`](crate::Markov) tagger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feedback {
    /// The conditional Markov model: one classifier, which has earlier labels as extra attributes.
    Cmm {
        /// How many earlier labels it sees.
        history: usize,
        /// How many partial labellings the search keeps at each token. Of those that end in the
        /// same `history` labels, only the best is kept.
        beam_width: usize,
    },
    /// The maximum-entropy Markov model: a classifier for each previous label, and exact search.
    Memm,
}

/// The last labels, 16 bits each with the latest lowest. 0 stands for the start of the sentence,
/// and a label for itself plus 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct History(u128);

impl History {
    pub fn from_labels(labels: &[Symbol]) -> Self {
        let recent = &labels[labels.len().saturating_sub(MAX_HISTORY)..];
        recent
            .iter()
            .fold(Self::default(), |history, &label| history.append(label))
    }

    #[inline]
    pub fn append(self, label: Symbol) -> Self {
        Self(self.0 << 16 | u128::from(label + 1))
    }

    /// Only the last `n` labels, for `n` below [`MAX_HISTORY`].
    #[inline]
    pub fn suffix(self, n: usize) -> Self {
        Self(self.0 & ((1 << (16 * n)) - 1))
    }

    /// The previous label plus 1, or 0 at the start.
    #[inline]
    pub fn context(self) -> usize {
        usize::from(self.0 as u16)
    }

    /// An attribute for each of the last `n` labels. Its index does not depend on `n` or on the
    /// number of labels, so it means the same in every model.
    #[inline]
    pub fn attributes(self, n: usize) -> impl Iterator<Item = Symbol> {
        (0..n).map(move |age| (Self(self.0 >> (16 * age)).context() * MAX_HISTORY + age) as Symbol)
    }
}

impl Feedback {
    pub(crate) fn check(self, n_labels: usize) -> Result<(), Error> {
        match self {
            Self::Cmm {
                history,
                beam_width,
            } => {
                Error::check_setting(history > 0, "history", "at least 1")?;
                Error::check_limit("labels of history", history, MAX_HISTORY)?;
                Error::check_setting(beam_width > 0, "beam_width", "at least 1")?;
                Error::check_limit("hypotheses in the beam", beam_width, MAX_BEAM_WIDTH)
            }
            Self::Memm => Error::check_limit("labels for an MEMM", n_labels, MAX_MEMM_LABELS),
        }
    }

    pub(crate) fn history(self) -> usize {
        match self {
            Self::Cmm { history, .. } => history,
            Self::Memm => 1,
        }
    }

    /// The number of classifiers.
    pub(crate) fn n_classifiers(self, n_labels: usize) -> usize {
        if self == Self::Memm { n_labels + 1 } else { 1 }
    }

    /// The classifier that applies after `history`.
    #[inline]
    pub(crate) fn classifier(self, history: History) -> usize {
        if self == Self::Memm {
            history.context()
        } else {
            0
        }
    }
}

/// The number of columns per classifier. All classifiers share one weight matrix, so that one pass
/// over a token's attributes scores them all.
pub(crate) fn count_columns(n_labels: usize) -> usize {
    count_blocks(n_labels) * LANES
}
