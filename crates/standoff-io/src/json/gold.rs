//! Finds the gold labels of a record.

use std::collections::BTreeSet;

use super::PREDICTED;
use super::record::Record;
use super::spans::parse_span;
use crate::error::{Error, ErrorKind, quote};

/// The usual names of a field of gold labels, in order of preference.
pub const GOLD_FIELDS: [&str; 12] = [
    "tags",
    "ner_tags",
    "labels",
    "label",
    "ner",
    "chunk_tags",
    "spans",
    "entities",
    "ents",
    "annotations",
    "annotation",
    "gold",
];

/// The field that has a file's gold labels, and those that replace it in records where it is missing or empty.
///
/// In records that have tokens (`is_tokenised`) the labels may be tags; otherwise a list of strings is not labels.
#[derive(Clone, Debug)]
pub struct GoldField {
    name: String,
    alternatives: Vec<&'static str>,
}

impl GoldField {
    /// A field without alternatives, as an option names it.
    pub fn new(name: String) -> Self {
        Self {
            name,
            alternatives: Vec::new(),
        }
    }

    /// The field's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first of [`GOLD_FIELDS`] that has labels in one of `records`; or else a field of any name with spans as Label
    /// Studio's JSON-MIN writes them; or else the first of `GOLD_FIELDS` that is only ever an empty list.
    pub fn detect(records: &[Record<'_>], is_tokenised: bool) -> Option<Self> {
        let find_field = |test: &dyn Fn(&Record<'_>, &str) -> bool| {
            let mut names = GOLD_FIELDS.into_iter();
            names.find(|name| records.iter().any(|record| test(record, name)))
        };
        let is_always_empty = |name: &str| !records.iter().any(|record| record.has_items(name));
        let name = find_field(&|record, name| has_labels(record, name, is_tokenised))
            .or_else(|| records.iter().find_map(find_label_studio_field))
            .or_else(|| {
                find_field(&|record, name| record.has_list(name) && is_always_empty(name))
            })?;
        // Tags beside the gold field are another layer, as `chunk_tags` is beside `ner_tags`.
        let is_other_layer = |other: &str| {
            records.iter().any(|record| {
                record.has_items(name) && record.has_items(other) && !record.has_spans(other)
            })
        };
        let alternatives = GOLD_FIELDS.into_iter();
        Some(Self {
            name: name.to_owned(),
            alternatives: alternatives
                .filter(|&other| other != name && !is_other_layer(other))
                .collect(),
        })
    }

    /// The field that has the labels of `record`; `None` if the record has no such field, not even an empty one.
    ///
    /// # Errors
    /// If two fields have different spans, or as for [`check_shapes`](Self::check_shapes).
    pub fn resolve(&self, record: &Record<'_>, is_tokenised: bool) -> Result<Option<&str>, Error> {
        let names = || {
            [self.name.as_str()]
                .into_iter()
                .chain(self.alternatives.iter().copied())
        };
        let mut filled = names().filter(|name| has_labels(record, name, is_tokenised));
        if let Some(name) = filled.next() {
            if record.has_spans(name) {
                filled.try_for_each(|other| check_same_spans(record, name, other))?;
            }
            return Ok(Some(name));
        }
        if !self.alternatives.is_empty() {
            Self::check_shapes(record)?;
        }
        if record.has_value(&self.name) || record.is_accepted() {
            return Ok(Some(&self.name));
        }
        Ok(names().find(|name| record.has_list(name) && !record.has_items(name)))
    }

    /// Checks that `record` does not pass for an unlabelled record only because of the shape of its labels.
    ///
    /// # Errors
    /// If one of [`GOLD_FIELDS`] is a string that contains a list, or an object of lists that are not columns of spans.
    pub fn check_shapes(record: &Record<'_>) -> Result<(), Error> {
        for name in GOLD_FIELDS {
            let raw = record.get_raw(name).unwrap_or_default();
            let has_items = || {
                raw.split('[')
                    .skip(1)
                    .any(|rest| !rest.trim_start().starts_with(']'))
            };
            let shape = match raw.as_bytes() {
                [b'"', b'[', b'[' | b'{' | b'(' | b'\'' | b'\\', ..] => {
                    "a string that contains a list"
                }
                [b'{', ..] if has_items() => "an object of lists",
                _ => continue,
            };
            return Err(Error::malformed(format!(
                "{} is {shape}: write it as a list of tags, or of spans such as [[0, 3, \"PER\"]]",
                quote(name)
            )));
        }
        Ok(())
    }
}

fn has_labels(record: &Record<'_>, name: &str, is_tokenised: bool) -> bool {
    match is_tokenised {
        true => record.has_items(name),
        false => record.has_spans(name),
    }
}

/// JSON-MIN names the field after a control of the labelling interface.
fn find_label_studio_field<'a>(record: &'a Record<'_>) -> Option<&'a str> {
    record.field_names().find(|&name| {
        let first = record
            .has_spans(name)
            .then(|| record.get_first_item(name)?.to_object());
        name != PREDICTED
            && first
                .flatten()
                .is_some_and(|span| span.contains_key("labels"))
            && record.has_valid_span(name)
    })
}

fn check_same_spans(record: &Record<'_>, name: &str, other: &str) -> Result<(), Error> {
    let parse_spans = |name| -> Option<BTreeSet<_>> {
        let mut spans = Vec::new();
        for value in record.list_items(name).ok()? {
            parse_span(&value, 0, &mut spans).ok()?;
        }
        let spans = spans.into_iter().map(|source| source.span);
        Some(
            spans
                .map(|span| (span.extent().start, span.extent().end, span.label))
                .collect(),
        )
    };
    if parse_spans(other).is_none_or(|spans| Some(spans) == parse_spans(name)) {
        return Ok(());
    }
    let message = format!("{} and {} have different spans", quote(name), quote(other));
    Err(Error::new(ErrorKind::SpanField, message))
}
