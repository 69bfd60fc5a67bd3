//! The gold or the predicted documents, before they are paired.

use standoff_io::{Document, Span};

use super::alignment::is_blank;
use super::offset_span::OffsetSpan;
use crate::error::Error;

/// The gold or the predicted side of [`PairedDocuments`](super::PairedDocuments).
#[derive(Clone, Debug)]
pub struct Side {
    pub(super) name: String,
    /// None is blank.
    pub(super) texts: Vec<Text>,
    pub(super) spans: Vec<Vec<OffsetSpan>>,
}

#[derive(Clone, Debug)]
pub(super) struct Text {
    pub name: String,
    pub text: String,
    /// How messages refer to it within its side.
    pub location: String,
}

impl Side {
    /// The annotated `documents`, with their `spans`. Messages call them `name`.
    ///
    /// # Errors
    /// If a span is not a range of its text.
    pub fn from_gold(name: &str, documents: &[Document]) -> Result<Self, Error> {
        Self::from_spans(name, documents, &[], select_gold)
    }

    /// The `documents` with their `predicted` spans or, if none has those, with their `spans`.
    ///
    /// # Errors
    /// If a span is not a range of its text.
    pub fn from_predictions(name: &str, documents: &[Document]) -> Result<Self, Error> {
        Self::from_spans(name, documents, &[], choose_predictions(documents))
    }

    /// The `documents` for which `select` gives spans. `lines` has the line of each, or is empty.
    pub(super) fn from_spans(
        name: &str,
        documents: &[Document],
        lines: &[usize],
        select: SpanSelector,
    ) -> Result<Self, Error> {
        let (mut texts, mut all_spans) = (Vec::new(), Vec::new());
        for (index, document) in documents.iter().enumerate() {
            let Some(spans) = select(document) else {
                continue;
            };
            let location = match lines.get(index) {
                _ if !document.name.is_empty() => format!("document {:?}", document.name),
                Some(line) => format!("line {line}"),
                None => format!("document {}", index + 1),
            };
            let spans = OffsetSpan::normalise_all(spans, &document.text).map_err(|bytes| {
                let location = format!("{name}, {location}");
                Error::InvalidSpan { location, bytes }
            })?;
            if !document.text.chars().all(is_blank) {
                all_spans.push(spans);
                texts.push(Text {
                    name: document.name.clone(),
                    text: document.text.clone(),
                    location,
                });
            }
        }
        Ok(Self {
            name: name.to_owned(),
            texts,
            spans: all_spans,
        })
    }
}

/// Gives the spans of a document that belong to a side, or `None` to leave the document out.
pub(super) type SpanSelector = fn(&Document) -> Option<&[Span]>;

pub(super) fn select_gold(document: &Document) -> Option<&[Span]> {
    document.is_annotated.then_some(&document.spans)
}

pub(super) fn choose_predictions(documents: &[Document]) -> SpanSelector {
    if documents
        .iter()
        .any(|document| document.predicted.is_some())
    {
        |document| Some(document.predicted.as_deref().unwrap_or_default())
    } else {
        |document| Some(&document.spans)
    }
}
