#![doc = include_str!("../README.md")]

mod average;
mod bootstrap;
mod documents;
mod error;
mod error_analysis;
mod evaluation;
mod matching;
mod paired;
mod scores;
mod significance;
mod summary;
mod units;

pub use average::{Average, Ratios};
pub use bootstrap::{Bootstrap, Interval, Measure};
pub use documents::{PairedDocuments, Side};
pub use error::Error;
pub use error_analysis::{Analyse, Analysis, Excerpt, MistakeKind, SpanError};
pub use evaluation::Evaluation;
pub use matching::Criterion;
pub use paired::Paired;
pub use scores::{IllFormed, Mode, Score, Scores};
pub use significance::{Comparison, compare};
pub use summary::{Contrast, ScoreWithInterval, Summary};
pub use units::{MIN_DOCUMENT_COUNT, Resampling, Unit};
