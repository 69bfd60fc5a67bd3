#![doc = include_str!("../README.md")]

mod classes;
mod error;
mod import;
mod pieces;
mod table;

pub use classes::WordClasses;
pub use error::Error;
#[cfg(feature = "transformers")]
pub use import::transformer::{TOKENIZER_FILE, WEIGHT_INDEX_FILE, WEIGHTS_FILE, find_table_shard};
pub use import::{MAX_DIMENSION, MAX_PIECES, MAX_SOURCE_DIMENSION};
pub use table::{PieceCounts, WordVectors};
