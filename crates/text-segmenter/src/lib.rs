#![doc = include_str!("../README.md")]

mod characters;
mod fit;
mod matching;
mod segmenter;
mod sentences;
mod spacing;
mod tokens;
mod weights;

pub use characters::is_terminator;
pub use matching::Matching;
pub use segmenter::Segmenter;
pub use sentences::{MAX_SENTENCE_TOKENS, is_paragraph_break};
pub use spacing::Spacing;
