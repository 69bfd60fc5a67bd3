#![doc = include_str!("../README.md")]

mod encode;
mod error;
mod extract;
mod folds;
mod labels;
mod limits;
mod privacy;
mod resources;
mod segments;
pub mod stored;
mod symbols;
mod template;
mod text_file;

pub use encode::Encoder;
pub use encode::attribute_names::AttributeNames;
pub use encode::columns::{AttributeColumns, ColumnReader, TemplateGroup};
pub use encode::conceal::Frequencies;
pub use error::{Error, SyntaxError};
pub use extract::Tracker;
pub use extract::caseless::{is_cased_word, is_caseless_sentence};
pub use folds::{HeldOut, find_fold_groups};
pub use iob_io::Matching;
pub use labels::ngrams::ClassNgrams;
pub use labels::{Labels, sentence_groups};
pub use limits::{MAX_ATOMS, MAX_NGRAM, MAX_OFFSET, MAX_TEMPLATES};
pub use privacy::masking::{MaskedCell, Provenance, WordHashes};
pub use privacy::rarity::{DocumentCount, DocumentIndex, MIN_DOCUMENTS, is_identifier};
pub use resources::{Clusters, Gazetteer, MAX_RESOURCE_BYTES, Resources};
pub use segments::{SEGMENT_TOKENS, pieces, split_marked_segments};
pub use symbols::track::Track;
pub use symbols::{HASHED_NAME, PADDING};
pub use template::Window;
pub use template::names::{Names, Value};
pub use template::parser::Parser;
pub use template::source::{Atom, Source, Template};
