//! JSON records of tokens with tags, or of text with spans. `standoff_io::json` parses the records and their spans.

mod cells;
mod count;
mod read;
mod selection;
mod write;

pub(crate) use read::{RecordBatch, RecordParser, RecordTokens};
pub(crate) use selection::has_text_records;
pub(crate) use standoff_io::json::PREDICTED;
