//! What a tagger gives besides labels: spans with confidences, labelled streams and explanations.

mod correct_stream;
mod evaluate;
mod explain;
mod layers;
mod spans;
mod stream;
mod text;

pub use self::correct_stream::correct_stream;
pub use self::spans::{ScoredSpan, Tagging};
pub use self::text::{TextSpan, TextToken};
