//! Parses a pair of brat files.

use std::collections::HashMap;

use super::{EQUIVALENCE_ID, NORMALISATIONS, TRIGGER, UNATTACHED_LINES};
use crate::document::fields::{Json, group_fields};
use crate::document::span::Span;
use crate::document::{Document, Relation};
use crate::entry::Entry;
use crate::error::{Error, quote};
use crate::offsets::map::BYTE_ORDER_MARK;
use crate::offsets::resolve::{Resolver, SourceSpan};
use crate::offsets::unit::OffsetUnit;
use crate::options::ParseOptions;

enum Annotation<'a> {
    Span(SourceSpan),
    Relation(Relation),
    /// An attribute, a normalisation or a note.
    Property {
        target: &'a str,
        name: &'a str,
        value: Json,
    },
}

/// The document in `text` and `annotations`, the contents of `NAME.txt` and `NAME.ann`. Lines in errors are those of
/// `annotations`.
///
/// Pass `text` with its byte-order mark, which brat counts. It is removed if the quoted spans show that it was not counted.
///
/// # Errors
/// If a line is not a brat annotation.
pub fn parse_brat(
    name: &str,
    text: String,
    annotations: &str,
    options: &ParseOptions,
) -> Result<Entry, Error> {
    let (mut sources, mut relations, mut properties) = (Vec::new(), Vec::new(), Vec::new());
    for (number, line) in (1..).zip(annotations.lines()) {
        let line = line.trim_start_matches(BYTE_ORDER_MARK).trim();
        match parse_line(line, number) {
            Some(Annotation::Span(source)) => sources.push(source),
            Some(Annotation::Relation(relation)) => relations.push(relation),
            Some(Annotation::Property {
                target,
                name,
                value,
            }) => properties.push((line, target, name, value)),
            None if line.is_empty() => {}
            None => {
                let message = format!(
                    "{} is not a brat annotation such as \"T1\\tPER 0 3\\tAda\"",
                    quote(line)
                );
                return Err(Error::malformed(message).at_line(number));
            }
        }
    }
    let resolved = Resolver::new(options.unit).resolve(&text, sources, OffsetUnit::Characters);
    let mut document = Document::new(text, resolved.spans);
    (document.name, document.relations) = (name.to_owned(), relations);
    for span in &mut document.spans {
        join_lines(span, &document.text);
    }
    if resolved.counting.skips_byte_order_mark {
        let length = document.text.remove(0).len_utf8();
        for bytes in document
            .spans
            .iter_mut()
            .flat_map(|span| &mut span.fragments)
        {
            *bytes = bytes.start - length..bytes.end - length;
        }
    }
    attach_properties(&mut document, properties);
    Ok(Entry {
        unit: resolved.counting.unit,
        invalid_spans: resolved.invalid_spans,
        ..Entry::new(document, 1)
    })
}

/// brat writes a span over a line break as a fragment for each line.
fn join_lines(span: &mut Span, text: &str) {
    span.fragments.dedup_by(|next, previous| {
        let gap = text.get(previous.end..next.start).unwrap_or_default();
        let is_line_break =
            !gap.is_empty() && gap.bytes().all(|byte| matches!(byte, b'\n' | b'\r'));
        if is_line_break {
            previous.end = next.end;
        }
        is_line_break
    });
}

/// Each of `properties` is a line, its target, its name and its value.
fn attach_properties(document: &mut Document, properties: Vec<(&str, &str, &str, Json)>) {
    let spans = document
        .spans
        .iter_mut()
        .map(|span| (&span.id, &mut span.attributes));
    let relations = document
        .relations
        .iter_mut()
        .map(|relation| (&relation.id, &mut relation.attributes));
    let targets = spans
        .chain(relations)
        .filter_map(|(id, attributes)| Some((id.as_ref()?.to_text(), (attributes, Vec::new()))));
    let (mut targets, mut unattached) = (HashMap::<_, _>::from_iter(targets), Vec::new());
    for (line, target, name, value) in properties {
        match targets.get_mut(target) {
            Some((_, pairs)) => pairs.push((name.to_owned(), value)),
            None => unattached.push(Json::from(line)),
        }
    }
    for (attributes, pairs) in targets.into_values() {
        let normalisations = pairs.iter().filter(|(name, _)| name == NORMALISATIONS);
        let normalisations = Json::from_list(normalisations.map(|(_, value)| value));
        *attributes = group_fields(pairs);
        if let Some(value) = attributes.get_mut(NORMALISATIONS) {
            *value = normalisations;
        }
    }
    if !unattached.is_empty() {
        document
            .fields
            .insert(UNATTACHED_LINES.to_owned(), Json::from_list(unattached));
    }
}

fn parse_line(line: &str, number: usize) -> Option<Annotation<'_>> {
    let (id, rest) = split_word(line);
    let (name, rest) = split_word(rest);
    if name.is_empty() || !(id == EQUIVALENCE_ID || id.contains(char::is_numeric)) {
        return None;
    }
    let build_relation = |label: &str, trigger: Option<&str>| {
        let arguments = rest
            .split_whitespace()
            .map(|word| word.rsplit_once(':').unwrap_or(("", word)));
        let arguments = trigger
            .map(|trigger| (TRIGGER, trigger))
            .into_iter()
            .chain(arguments);
        Annotation::Relation(Relation {
            id: Some(id.into()),
            label: label.to_owned(),
            arguments: arguments
                .map(|(role, target)| (role.to_owned(), target.into()))
                .collect(),
            ..Relation::default()
        })
    };
    let (target, value) = split_word(rest);
    let build_property = |name, value| Annotation::Property {
        target,
        name,
        value,
    };
    Some(match id.chars().next()? {
        'T' => Annotation::Span(parse_span(id, name, rest, number)?),
        'R' | '*' => build_relation(name, None),
        'E' => match name.rsplit_once(':') {
            Some((label, trigger)) => build_relation(label, Some(trigger)),
            None => build_relation(name, None),
        },
        'A' | 'M' if value.is_empty() => build_property(name, Json::from_valid("true")),
        'A' | 'M' | '#' => build_property(name, value.into()),
        'N' => {
            let (reference, text) = split_word(value);
            build_property(
                NORMALISATIONS,
                Json::from_list([name, reference, text].map(Json::from)),
            )
        }
        _ => return None,
    })
}

/// `rest` is what follows the type, such as `0 3;4 8<tab>Ada King`.
fn parse_span(id: &str, label: &str, mut rest: &str, line: usize) -> Option<SourceSpan> {
    let (mut start, mut fragments);
    ((start, rest), fragments) = (split_word(rest), Vec::new());
    while !start.is_empty() {
        let end;
        (end, rest) = split_word(rest);
        let (end, next_start) = end.split_once(';').unwrap_or((end, ""));
        fragments.push(start.parse().ok()?..end.parse().ok()?);
        start = next_start;
    }
    (!fragments.is_empty()).then(|| SourceSpan {
        span: Span {
            fragments,
            label: label.to_owned(),
            id: Some(id.into()),
            ..Span::default()
        },
        quoted_text: Some(rest.to_owned()).filter(|text| !text.is_empty()),
        line,
    })
}

/// The first word of `text`, and what follows it without leading white space.
fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
