#![doc = include_str!("../README.md")]

mod adam;
mod context;
mod error;
mod inference;
mod network;
#[cfg(test)]
mod tests;
mod trainer;

pub use context::Tokens;
pub use error::Error;
pub use inference::WordTable;
pub use network::{INPUT_WIDTH, Network};
pub use trainer::{Settings, Trainer};
