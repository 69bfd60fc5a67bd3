//! The parser and the writer of each format.

mod assembler;
pub(crate) mod bioc;
pub(crate) mod brat;
pub(crate) mod csv;
pub(crate) mod label_studio;
pub(crate) mod pubtator;
pub(crate) mod records;
mod selection;
pub(crate) mod webanno;

use crate::document::fields::{Json, ObjectBuilder};
use crate::entry::Entry;
use crate::error::Error;

/// The field that lists the parts of a text, such as its title and its abstract.
const SECTIONS: &str = "sections";

/// Parses blocks of text in one format.
pub(crate) trait Parse {
    /// The documents that are complete after `block`. `is_last` marks the end of the stream.
    fn feed(&mut self, block: &str, is_last: bool) -> Result<Vec<Entry>, Error>;
}

/// The start of an item of [`SECTIONS`]. `start` and `length` count characters.
fn build_section(start: usize, length: usize, kind: Option<&Json>) -> ObjectBuilder {
    let mut section = ObjectBuilder::default();
    section
        .push_optional("type", kind)
        .push("offset", start)
        .push("length", length);
    section
}
