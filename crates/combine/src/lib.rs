#![doc = include_str!("../README.md")]

mod agreement;
mod combiner;
mod description;
mod error;
mod predictions;
mod viterbi;
mod vote;

pub use agreement::{Agreement, AgreementCounts, agreement};
pub use combiner::{Combiner, Settings};
pub use description::Description;
pub use error::Error;
pub use predictions::NgramPredictions;
pub use ripper::Progress;
pub use viterbi::{
    Decoder, Distribution, MAX_DECODER_ORDER, MAX_WINDOW_LABELLINGS, Posterior, ViterbiSettings,
};
pub use vote::{has_majority, middle, vote};

/// The maximum n for [`Description::Overlap`], whose number of features is quadratic in n.
pub const MAX_OVERLAP_N: usize = 25;
