//! Writes records. Fields have a fixed order, with the text first.

use super::decoder::RELATIONS;
use super::record::parse_members;
use super::spans::FRAGMENTS;
use super::{PREDICTED, TEXT};
use crate::document::fields::{Json, ObjectBuilder};
use crate::document::span::Span;
use crate::document::{DOCUMENT_ID, Document, Relation};
use crate::error::Error;
use crate::offsets::map::OffsetMap;
use crate::offsets::unit::OffsetUnit;

const SPANS: &str = "spans";

/// The line of JSON Lines for `document`, with offsets in `unit`. It holds all of the document.
///
/// A field or attribute whose name the format needs gets the prefix `source_`.
pub fn format_record(document: &Document, unit: OffsetUnit) -> String {
    let mut record = ObjectBuilder::default();
    record.push(TEXT, document.text.as_str());
    let has_own_name = !document.name.is_empty() && document.find_name_field().is_none();
    if has_own_name {
        record.push(DOCUMENT_ID, document.name.as_str());
    }
    let has_spans = document.is_annotated || !document.spans.is_empty();
    let written = [
        (TEXT, true),
        (DOCUMENT_ID, has_own_name),
        (SPANS, has_spans),
        (PREDICTED, document.predicted.is_some()),
        (RELATIONS, !document.relations.is_empty()),
    ];
    record.extend(&document.fields, &list_written(&written));
    if has_spans {
        record.push(SPANS, format_spans(&document.text, &document.spans, unit));
    }
    if let Some(predicted) = &document.predicted {
        record.push(PREDICTED, format_spans(&document.text, predicted, unit));
    }
    if !document.relations.is_empty() {
        record.push(
            RELATIONS,
            Json::from_list(document.relations.iter().map(format_relation)),
        );
    }
    [record.finish().as_json(), "\n"].concat()
}

/// The list of `spans` of `text`, with offsets in `unit`.
pub fn format_spans(text: &str, spans: &[Span], unit: OffsetUnit) -> Json {
    let map = OffsetMap::new(if spans.is_empty() { "" } else { text }, unit);
    Json::from_list(spans.iter().map(|span| {
        let (mut object, extent) = (ObjectBuilder::default(), map.to_offsets(&span.extent()));
        (object.push("start", extent.start).push("end", extent.end))
            .push("label", span.label.as_str())
            .push(TEXT, &*span.extract_text(text));
        if span.fragments.len() > 1 {
            let fragments = span.fragments.iter().map(|bytes| map.to_offsets(bytes));
            let pairs = fragments
                .map(|offsets| Json::from_list([offsets.start, offsets.end].map(Json::from)));
            object.push(FRAGMENTS, Json::from_list(pairs));
        }
        object.push_optional("confidence", span.confidence.map(Json::from).as_ref());
        object.push_optional("id", span.id.as_ref());
        if !span.attributes.is_empty() {
            let optional = [
                (FRAGMENTS, span.fragments.len() > 1),
                ("confidence", span.confidence.is_some()),
                ("id", span.id.is_some()),
            ];
            let mut reserved = list_written(&optional);
            reserved.extend(["start", "end", "label", TEXT]);
            object.extend(&span.attributes, &reserved);
        }
        object.finish()
    }))
}

/// `line`, a JSON object, with the field `name` set to `value` and all other bytes unchanged.
///
/// # Errors
/// If `line` is not one JSON object.
pub fn set_field(line: &str, name: &str, value: &Json) -> Result<String, Error> {
    let members = parse_members(line)?;
    Ok(match members.get(name).map(|old| old.get()) {
        Some(old) => {
            let start = old.as_ptr().addr() - line.as_ptr().addr();
            format!("{}{value}{}", &line[..start], &line[start + old.len()..])
        }
        None => {
            let (fields, end) = line.split_at(line.rfind('}').unwrap_or(0));
            let comma = if members.is_empty() { "" } else { "," };
            format!("{fields}{comma}{}:{value}{end}", Json::from(name))
        }
    })
}

fn list_written<'a>(names: &[(&'a str, bool)]) -> Vec<&'a str> {
    let written = names.iter().filter(|(_, is_written)| *is_written);
    written.map(|&(name, _)| name).collect()
}

fn format_relation(relation: &Relation) -> Json {
    let mut object = ObjectBuilder::default();
    object.push_optional("id", relation.id.as_ref());
    if let Some([source, target]) = relation.as_pair() {
        object
            .push_json("from_id", source)
            .push_json("to_id", target);
    } else {
        let pairs = relation.arguments.iter();
        let pairs =
            pairs.map(|(role, target)| Json::from_list([&Json::from(role.as_str()), target]));
        object.push("arguments", Json::from_list(pairs));
    }
    object.push("type", relation.label.as_str());
    object
        .extend(
            &relation.attributes,
            &["id", "from_id", "to_id", "arguments", "type"],
        )
        .finish()
}
