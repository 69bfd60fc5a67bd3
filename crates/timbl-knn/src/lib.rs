#![doc = include_str!("../README.md")]

mod classify;
mod distance;
mod error;
mod index;
mod model;
mod options;
mod prediction;
mod search;
mod settings;
mod statistics;
pub mod stored;
mod util;
mod validation;
mod vote;

pub use error::Error;
pub use model::{Editor, IndexLayout, Model, Progress};
pub use options::{Algorithm, Options, Shortcut, Training};
pub use prediction::{Answer, ClassVotes, Detail, Prediction, Shell};
pub use settings::{Decay, Distance, Metric, Settings, Vote, Weighting};
pub use statistics::features::{FeatureSummary, Summary};
pub use util::simd::SimdLevel;
pub use validation::{LeaveOneOut, Statistics};

/// The maximum number of training rows. The index uses 32-bit row numbers.
pub const MAX_ROWS: usize = 4_000_000_000;

/// The maximum length, in bytes, of a value that Levenshtein and Dice compare.
pub const MAX_SPELLING_BYTES: usize = 1 << 16;

/// The maximum absolute value of a number. A larger value is treated as non-numeric.
pub const MAX_NUMBER: f64 = 1e50;

/// The maximum feature weight or exemplar weight.
pub const MAX_WEIGHT: f64 = 1e20;

/// TiMBL's tolerance, 2^-52: distances or votes that differ by less compare equal.
const EPSILON: f64 = f64::EPSILON;
