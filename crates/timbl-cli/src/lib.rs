#![doc = include_str!("../README.md")]

mod error;
mod experiment;
mod flags;
mod host;
mod input;
mod output;
mod weights_file;

pub use error::{Error, HostError};
pub use experiment::run;
pub use flags::table::TableArguments;
pub use flags::values::{Metrics, format_flags, parse_algorithm, parse_metrics};
pub use host::{Host, InstanceBase, OutputFile};
pub use input::read_training_table;

/// The help text: each supported flag, and examples.
pub const HELP: &str = include_str!("help.txt");
