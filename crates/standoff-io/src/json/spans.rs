//! Parses the JSON forms of spans and relations.

use std::ops::Range;

use super::TEXT;
use crate::document::Relation;
use crate::document::fields::{Fields, Json, ObjectBuilder};
use crate::document::span::Span;
use crate::error::{Error, ErrorKind, quote};
use crate::offsets::resolve::SourceSpan;

const START_KEYS: [&str; 4] = ["start", "start_offset", "start_char", "begin"];
const END_KEYS: [&str; 3] = ["end", "end_offset", "end_char"];
/// Keys whose value is `[start, end]`.
const RANGE_KEYS: [&str; 2] = ["span", "offsets"];
const LABEL_KEYS: [&str; 6] = ["label", "type", "tag", "entity_group", "entity", "labels"];
const CONFIDENCE_KEYS: [&str; 2] = ["confidence", "score"];
pub(super) const FRAGMENTS: &str = "fragments";

/// Adds the spans for `{"start": 0, "end": 3, "label": "PER"}` or `[0, 3, "PER"]`: one for each of a list of labels.
pub(super) fn parse_span(
    value: &Json,
    line: usize,
    spans: &mut Vec<SourceSpan>,
) -> Result<(), Error> {
    let parsed = match value.to_list() {
        Some(items) => parse_tuple(&items),
        None => value.to_object().and_then(parse_object),
    };
    let (span, labels, quoted_text) = parsed.ok_or_else(|| {
        Error::malformed(format!(
            "the span {} needs a start and an end that are whole numbers from 0, and a label",
            quote(value.as_json())
        ))
    })?;
    push_labelled(
        SourceSpan {
            span,
            quoted_text,
            line,
        },
        labels,
        spans,
    )
}

/// More labels on one span than this are an error, since each copies the span's attributes.
const MAX_SPAN_LABELS: usize = 32;

/// Adds a copy of `source` for each of `labels`.
pub(crate) fn push_labelled(
    source: SourceSpan,
    labels: Vec<String>,
    spans: &mut Vec<SourceSpan>,
) -> Result<(), Error> {
    if labels.len() > MAX_SPAN_LABELS {
        let message = format!(
            "a span has {} labels, more than the limit of {MAX_SPAN_LABELS}",
            labels.len()
        );
        return Err(Error::new(ErrorKind::Limit, message));
    }
    for (mut source, label) in std::iter::repeat_n(source, labels.len()).zip(labels) {
        source.span.label = label;
        spans.push(source);
    }
    Ok(())
}

type ParsedSpan = (Span, Vec<String>, Option<String>);

fn parse_tuple(items: &[Json]) -> Option<ParsedSpan> {
    let [start, end, label, extra @ ..] = items else {
        return None;
    };
    let mut span = Span::new(start.to_offset()?..end.to_offset()?, "");
    if !extra.is_empty() {
        span.attributes
            .insert("extra".to_owned(), Json::from_list(extra));
    }
    Some((span, parse_labels(label)?, None))
}

fn parse_object(mut fields: Fields) -> Option<ParsedSpan> {
    let extent = take(&mut fields, &START_KEYS, Json::to_offset).zip(take(
        &mut fields,
        &END_KEYS,
        Json::to_offset,
    ));
    let fragments = take(&mut fields, &[FRAGMENTS], parse_ranges).or_else(|| match extent {
        Some((start, end)) => Some(Vec::from_iter(Some(start..end))),
        None => take(&mut fields, &RANGE_KEYS, |value| match parse_range(value) {
            Some(range) => Some(vec![range]),
            None => parse_ranges(value),
        }),
    })?;
    let labels = take(&mut fields, &LABEL_KEYS, parse_labels)?;
    let quoted_text = take(&mut fields, &[TEXT], |value| {
        value.to_str().map(String::from)
    });
    let span = Span {
        fragments,
        label: String::new(),
        id: take(&mut fields, &["id"], |id| Some(id.clone())),
        confidence: take(&mut fields, &CONFIDENCE_KEYS, Json::to_number),
        attributes: fields,
    };
    Some((span, labels, quoted_text))
}

/// Removes the first of `keys` whose value `parse` accepts.
pub(crate) fn take<T>(
    fields: &mut Fields,
    keys: &[&str],
    parse: impl Fn(&Json) -> Option<T>,
) -> Option<T> {
    let (key, value) = keys
        .iter()
        .find_map(|&key| Some((key, parse(fields.get(key)?)?)))?;
    fields.shift_remove(key);
    Some(value)
}

/// A string or a number, or a list of those.
pub(crate) fn parse_labels(value: &Json) -> Option<Vec<String>> {
    let parse = |label: &Json| match label.to_str() {
        Some(text) => Some(text.trim().to_owned()),
        None => label.to_number().map(|_| label.to_string()),
    };
    match value.to_list() {
        Some(labels) if labels.is_empty() => None,
        Some(labels) => labels.iter().map(parse).collect(),
        None => Some(vec![parse(value)?]),
    }
}

fn parse_range(value: &Json) -> Option<Range<usize>> {
    let [start, end] = <[Json; 2]>::try_from(value.to_list()?).ok()?;
    Some(start.to_offset()?..end.to_offset()?)
}

fn parse_ranges(value: &Json) -> Option<Vec<Range<usize>>> {
    let ranges = value.to_list().filter(|ranges| !ranges.is_empty())?;
    ranges.iter().map(parse_range).collect()
}

/// The list of spans for an object of equally long lists, which is how Hugging Face datasets export them.
pub(super) fn transpose_columns(value: &Json) -> Option<Json> {
    /// Each row repeats the keys, so long ones would multiply the size.
    const MAX_KEY_BYTES: usize = 64;
    let fields = value.to_object()?;
    START_KEYS
        .iter()
        .chain(&RANGE_KEYS)
        .find(|&&key| fields.contains_key(key))?;
    let columns = fields
        .iter()
        .map(|(key, column)| Some((key, column.to_list()?)));
    let columns: Vec<_> = columns.collect::<Option<_>>()?;
    let row_count = columns[0].1.len();
    let is_table = columns
        .iter()
        .all(|(key, column)| column.len() == row_count && key.len() <= MAX_KEY_BYTES);
    let build_row = |row_idx: usize| {
        let mut row = ObjectBuilder::default();
        for (key, column) in &columns {
            row.push_json(key, &column[row_idx]);
        }
        row.finish()
    };
    is_table.then(|| Json::from_list((0..row_count).map(build_row)))
}

/// doccano's `{"from_id": 1, "to_id": 2, "type": "X"}`, or `{"type": "X", "arguments": [["role", 1]]}`.
pub(super) fn parse_relation(value: &Json) -> Option<Relation> {
    let mut fields = value.to_object()?;
    let label = take(&mut fields, &["type"], |label| {
        label.to_str().map(String::from)
    })?;
    let parse_argument = |pair: &Json| {
        let [role, target] = <[Json; 2]>::try_from(pair.to_list()?).ok()?;
        Some((role.to_str()?.into_owned(), target))
    };
    let arguments = take(&mut fields, &["arguments"], |list| {
        list.to_list()?.iter().map(parse_argument).collect()
    });
    let arguments = match arguments {
        Some(arguments) => arguments,
        None => {
            Relation::new(
                "",
                fields.shift_remove("from_id")?,
                fields.shift_remove("to_id")?,
            )
            .arguments
        }
    };
    Some(Relation {
        id: fields.shift_remove("id"),
        label,
        arguments,
        attributes: fields,
    })
}
