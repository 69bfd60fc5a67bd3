#![doc = include_str!("../README.md")]

mod cross_validation;
mod data;
mod error;
mod learn;
mod rules;
mod settings;
pub mod stored;
mod values;

pub use cross_validation::Fold;
pub use error::Error;
pub use rules::classify::Prediction;
pub use rules::{Condition, Outcome, Rule, RuleSet};
pub use settings::{ClassOrder, Progress, Settings};

/// The maximum size of saved rules in bytes, enough for about half a million rules.
pub const MAX_TEXT_BYTES: usize = 1 << 26;
/// The maximum sum of a table's row weights.
pub const MAX_TOTAL_WEIGHT: f64 = 1e11;
