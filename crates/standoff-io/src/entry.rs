//! What a parser returns for each document.

use crate::document::Document;
use crate::error::Error;
use crate::losses::Losses;
use crate::offsets::unit::OffsetUnit;

/// A document as it was parsed, with what could not be read of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The document, without its `invalid_spans`.
    pub document: Document,
    /// The line that it starts on, from 1.
    pub line: usize,
    /// What the offsets of its spans counted in the source.
    pub unit: OffsetUnit,
    /// An error for each span that does not fit the text.
    pub invalid_spans: Vec<Error>,
    /// The annotations of the source that are not among its spans and relations.
    pub unread: Losses,
}

impl Entry {
    /// An entry for `document`, which starts on `line`.
    pub fn new(document: Document, line: usize) -> Self {
        Self {
            document,
            line,
            ..Self::default()
        }
    }

    /// Its document.
    ///
    /// # Errors
    /// The first of `invalid_spans`.
    pub fn into_document(self) -> Result<Document, Error> {
        let first_error = self.invalid_spans.into_iter().next();
        first_error.map_or(Ok(self.document), Err)
    }
}
