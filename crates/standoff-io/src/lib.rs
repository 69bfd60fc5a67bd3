#![doc = include_str!("../README.md")]

mod document;
mod entry;
mod error;
mod formats;
pub mod json;
mod limits;
mod lines;
mod losses;
mod offsets;
mod options;
mod parser;
mod writer;

pub use document::fields::{Fields, Json};
pub use document::span::Span;
pub use document::{DOCUMENT_ID, Document, Relation};
pub use entry::Entry;
pub use error::{Error, ErrorKind, quote};
pub use formats::brat::read::parse_brat;
pub use formats::brat::write::format_brat;
pub use limits::{MAX_DOCUMENT_BYTES, MAX_PADDING_BYTES, MAX_XML_DEPTH};
pub use losses::Losses;
pub use offsets::unit::OffsetUnit;
pub use options::{Format, ParseOptions};
pub use parser::{Parser, detect_format, parse_documents};
pub use writer::Writer;
