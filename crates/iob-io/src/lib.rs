#![doc = include_str!("../README.md")]

mod corpus;
mod documents;
mod error;
mod formats;
mod input;
mod layout;
mod limits;
mod options;
mod reader;
mod rows;
mod tags;
mod text;

pub use corpus::Corpus;
pub use corpus::align::{Alignment, align};
pub use corpus::builder::CorpusBuilder;
pub use corpus::nested::{SpanLayers, assign_layers};
pub use corpus::passage::{Passage, TextSpan};
pub use corpus::sentence::Sentence;
pub use documents::export::TokenSpan;
pub use error::{Diagnostic, Error, ErrorKind, Hint, Warning, WarningKind};
pub use formats::brat::BratDocument;
pub use formats::directory::list_source_files;
pub use formats::documents::DocumentWriter;
pub use input::decode::read_text;
pub use layout::Layout;
pub use limits::{
    MAX_COLUMNS, MAX_LABELS, MAX_LAYERS, MAX_LINE_BYTES, MAX_RECORD_BYTES, MAX_SENTENCE_TOKENS,
    MAX_TEXT_BYTES,
};
pub use options::format::Format;
pub use options::{
    Column, CutTokens, LabelColumn, LabelOptions, ReadOptions, Separator, SpanOptions,
};
pub use reader::Reader;
pub use reader::documents::DocumentCollection;
pub use reader::part::Part;
pub use standoff_io::{self, OffsetUnit};
pub use tags::label_kind::LabelKind;
pub use tags::scheme::{Scheme, decode_spans_with_validity, strict_spans};
pub use tags::tag::{Prefix, Span, Tag, spans};
pub use text_segmenter::{Matching, Segmenter, Spacing};
