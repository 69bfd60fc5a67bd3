#![doc = include_str!("../README.md")]

mod apply;
mod error;
mod labels;
mod learn;
mod limits;
mod matching;
mod rules;
mod spans;
pub mod stored;
mod symbols;
mod targets;

pub use apply::Corrector;
pub use apply::correction::{Change, Correction};
pub use error::Error;
pub use learn::progress::Progress;
pub use learn::settings::Settings;
pub use limits::{MAX_FILE_BYTES, MAX_RULES, MAX_SOURCES};
pub use rules::mode::Mode;
pub use rules::templates::Templates;
pub use rules::{Counts, Rule, Rules};
