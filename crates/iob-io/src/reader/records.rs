//! Writes the JSON records and the texts of a [`Part`] with new labels.

use std::collections::HashSet;

use standoff_io::json::{format_record, format_spans, set_field};
use standoff_io::{Document, Json};

use super::part::Part;
use crate::formats::json::{PREDICTED, RecordTokens};
use crate::{Corpus, Error, ErrorKind, Format, Passage, TokenSpan};

impl Part {
    /// Its records, with the labels of their tokens in the field `name`. A replacement skips records without tokens.
    pub(super) fn rewrite_tags(
        &self,
        labels: &[&str],
        name: &str,
        is_replacing: bool,
    ) -> Result<String, Error> {
        self.rewrite_records(name, |record| {
            let tags = labels[record.tokens.clone()].iter().copied();
            (!(is_replacing && record.tokens.is_empty())).then(|| Json::from_strings(tags))
        })
    }

    /// Its records with `spans` in the field `name`; or, from another format, a record for each passage.
    ///
    /// A replacement keeps each span of the source that the change of labels does not touch, with its attributes.
    pub(super) fn rewrite_spans(
        &self,
        spans: &[TokenSpan<'_>],
        name: &str,
        is_replacing: bool,
    ) -> Result<String, Error> {
        let (corpus, unit) = (&self.corpus, self.corpus.layout.unit);
        corpus.check_span_edges(spans)?;
        let is_json = matches!(corpus.layout.format, Format::JsonLines | Format::JsonSpans);
        let is_merged = is_replacing && corpus.layout.has_document_labels;
        let old_spans = if is_merged {
            corpus.list_token_spans()
        } else {
            Vec::new()
        };
        let locate = |passage: &Passage| match is_merged {
            true => merge_spans(
                passage,
                passage.locate_spans(&old_spans),
                passage.locate_spans(spans),
                is_json && name == PREDICTED,
            ),
            false => passage.locate_spans(spans),
        };
        if !is_json {
            let format = |passage: &Passage| {
                format_record(
                    &build_document(corpus, passage, locate(passage), is_replacing),
                    unit,
                )
            };
            return Ok(corpus.passages.iter().map(format).collect());
        }
        if let Some(record) = (self.records.iter())
            .find(|record| record.passage_idx.is_none() && !record.tokens.is_empty())
        {
            let message = "spans need a \"text\" that holds the tokens in order";
            return Err(Error::new(ErrorKind::MalformedRow, message)
                .at_line(corpus.lines[record.tokens.start]));
        }
        self.rewrite_records(name, |record| {
            match record.passage_idx.map(|index| &corpus.passages[index]) {
                _ if is_replacing && record.tokens.is_empty() => None,
                Some(passage) => Some(format_spans(passage.text(), &locate(passage), unit)),
                None => Some(format_spans("", &[], unit)),
            }
        })
    }

    /// Sets the field `name` of each record for which `format_value` gives a value.
    fn rewrite_records(
        &self,
        name: &str,
        format_value: impl Fn(&RecordTokens) -> Option<Json>,
    ) -> Result<String, Error> {
        let mut records = self.records.iter();
        self.edit_lines(|_, line, text| {
            let record = records.next().filter(|_| !line.trim().is_empty());
            match record.and_then(&format_value) {
                Some(value) => *text += &set_field(line, name, &value)?,
                None => *text += line,
            }
            Ok(())
        })
    }
}

/// The document of `passage` with new `spans`. A task of Label Studio has them beside its annotation, as a JSON record does.
fn build_document(
    corpus: &Corpus,
    passage: &Passage,
    spans: Vec<standoff_io::Span>,
    is_replacing: bool,
) -> Document {
    let mut document = passage.document().clone();
    corpus.add_source_fields(passage, &mut document);
    document.fields.shift_remove(PREDICTED);
    if corpus.layout.format == Format::LabelStudio && !(is_replacing && document.is_annotated) {
        document.predicted = Some(spans);
    } else {
        (document.spans, document.is_annotated, document.predicted) = (spans, true, None);
        document.relations.clear();
    }
    document
}

/// The predicted or gold spans of `passage`, without those that are only in `old` and with those that are only in `new`.
fn merge_spans(
    passage: &Passage,
    old: Vec<standoff_io::Span>,
    new: Vec<standoff_io::Span>,
    is_predicted: bool,
) -> Vec<standoff_io::Span> {
    let get_key = |span: &standoff_io::Span| {
        let fragments = span.normalise_fragments(passage.text());
        (
            Vec::from_iter(
                fragments
                    .iter()
                    .map(|bytes| passage.find_covered_tokens(bytes)),
            ),
            span.label.clone(),
        )
    };
    let [old_keys, new_keys] =
        [&old, &new].map(|spans| HashSet::<_>::from_iter(spans.iter().map(get_key)));
    let document = passage.document();
    let source = document
        .predicted
        .as_ref()
        .filter(|_| is_predicted || !document.is_annotated);
    let is_kept = |span: &&standoff_io::Span| {
        let key = get_key(span);
        new_keys.contains(&key) || !old_keys.contains(&key)
    };
    let mut spans = Vec::from_iter(
        source
            .unwrap_or(&document.spans)
            .iter()
            .filter(is_kept)
            .cloned(),
    );
    spans.extend(
        new.iter()
            .filter(|span| !old_keys.contains(&get_key(span)))
            .cloned(),
    );
    spans.sort_by_key(|span| span.extent().start);
    spans
}
