//! The parts of the JSON reader and writer, for programs that read further fields of the records, such as tokens.
//!
//! A [`Splitter`] cuts a stream into records, a [`Record`] parses fields on demand, [`GoldField`] finds the labels, and
//! a [`Decoder`] makes a document. [`Parser`](crate::Parser) joins them.

mod array_writer;
mod decoder;
mod gold;
mod record;
pub(crate) mod spans;
mod splitter;
mod write;

pub use array_writer::ArrayWriter;
pub use decoder::{Decoder, FieldRoles};
pub use gold::{GOLD_FIELDS, GoldField};
pub use record::Record;
pub(crate) use splitter::starts_records;
pub use splitter::{SourceRecord, Splitter, sample_records, starts_array};
pub use write::{format_record, format_spans, set_field};

/// The usual field for the text.
pub const TEXT: &str = "text";

/// The field that tagging adds.
pub const PREDICTED: &str = "predicted";

/// The number of records from which the fields of a file are chosen.
pub const SAMPLE_RECORDS: usize = 500;
