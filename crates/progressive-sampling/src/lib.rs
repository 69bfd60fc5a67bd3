#![doc = include_str!("../README.md")]

mod error;
mod outcome;
mod samples;
mod search;
mod selection;

pub use error::Error;
pub use outcome::{Outcome, Round};
pub use samples::Sample;
pub use search::Search;
