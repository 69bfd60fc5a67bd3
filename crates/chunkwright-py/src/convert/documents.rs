//! Texts with spans, from and to Python, whose offsets count characters.

use std::ops::Range;

use iob_io::standoff_io::{Document, Json, Span};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::location::Location;

/// A span's fragments and its label.
type SpanFields = (Vec<(usize, usize)>, String);

/// A text, its spans unless it is unannotated, and the number of its document.
#[derive(FromPyObject)]
pub struct AnnotatedText<'py>(Bound<'py, PyString>, Option<Vec<SpanFields>>, Option<usize>);

/// A document for each of `texts`. `argument` is the name of their spans in messages.
pub fn to_documents(
    texts: Vec<AnnotatedText<'_>>,
    argument: &'static str,
) -> PyResult<Vec<Document>> {
    let convert = |(index, AnnotatedText(text, spans, document_id)): (usize, AnnotatedText<'_>)| {
        let text = Location::of_texts("texts")
            .at(index)
            .extract_text(&text, "a text as a str")?;
        let mut document = match spans {
            Some(spans) => Document::new(
                text,
                to_byte_spans(text, spans, Location::of_texts(argument).at(index))?,
            ),
            None => Document::from_text(text),
        };
        let id = document_id.map(|id| ("doc_id".to_owned(), Json::from(&*id.to_string())));
        document.fields.extend(id);
        Ok(document)
    };
    texts.into_iter().enumerate().map(convert).collect()
}

fn to_byte_spans(text: &str, spans: Vec<SpanFields>, location: Location) -> PyResult<Vec<Span>> {
    let starts = list_character_starts(text);
    let convert = |(fragments, label): SpanFields| {
        let to_bytes = |(start, end): (usize, usize)| {
            let cause = match starts.get(end) {
                _ if start >= end => "does not end after its start".to_owned(),
                None => format!("runs past the end of the text at {}", starts.len() - 1),
                Some(&end) => return Ok(starts[start]..end),
            };
            Err(location.error(format!("the span {label:?} at {start}..{end} {cause}")))
        };
        Ok(Span {
            fragments: fragments
                .into_iter()
                .map(to_bytes)
                .collect::<PyResult<_>>()?,
            label,
            ..Span::default()
        })
    };
    spans.into_iter().map(convert).collect()
}

/// Each span of `document` as `(start, end, label)` or, if it is discontinuous, as `([(start, end), ...], label)`.
pub fn to_span_tuples<'py>(
    py: Python<'py>,
    document: &Document,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let starts = list_character_starts(&document.text);
    let to_characters = |bytes: &Range<usize>| {
        let [start, end] =
            [bytes.start, bytes.end].map(|byte| starts.partition_point(|&start| start < byte));
        (start, end)
    };
    let convert = |span: &Span| match Vec::from_iter(span.fragments.iter().map(to_characters)) {
        fragments if fragments.len() == 1 => {
            (fragments[0].0, fragments[0].1, &span.label).into_bound_py_any(py)
        }
        fragments => (fragments, &span.label).into_bound_py_any(py),
    };
    let spans = match &document.predicted {
        Some(predicted) if !document.is_annotated => predicted,
        _ => &document.spans,
    };
    spans.iter().map(convert).collect()
}

/// The byte at which each character starts, then the length of `text`.
fn list_character_starts(text: &str) -> Vec<usize> {
    let starts = text.char_indices().map(|(byte, _)| byte);
    starts.chain([text.len()]).collect()
}
