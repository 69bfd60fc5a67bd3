#![doc = include_str!("../README.md")]

mod attributes;
mod error;
mod model;
mod tagger;
mod train;

pub use error::Error;
pub use instances::Allowed;
pub use model::{Model, Stump, probabilities};
pub use tagger::{Tagger, TaggerSettings, Tagging, Term};
pub use train::{Progress, Settings};

/// The maximum number of labels that a model can have.
pub const MAX_LABELS: usize = 4096;
/// The attributes of training rows must be numbered below this.
pub const MAX_ATTRIBUTES: usize = 1 << 28;
/// The maximum number of row-label pairs in training. Each has a weight of 8 bytes.
pub const MAX_PAIRS: usize = 1 << 30;
/// The maximum number of boosting rounds.
pub const MAX_ROUNDS: usize = 1_000_000;
/// The maximum number of previous labels that a tagger can read.
pub const MAX_HISTORY: usize = 16;
