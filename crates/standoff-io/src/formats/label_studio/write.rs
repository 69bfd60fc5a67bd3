//! Writes a document as a task that Label Studio imports.

use std::collections::HashSet;

use super::{
    ANNOTATIONS, CONTROL_NAMES, DATA, LABELS, ListKeys, METADATA, PREDICTIONS, RESULT, TEXT_KEY,
    VALUE,
};
use crate::document::fields::{Fields, Json, ObjectBuilder};
use crate::document::span::Span;
use crate::document::{DOCUMENT_ID, Document, Relation};
use crate::formats::selection::select_gold;
use crate::json::TEXT;
use crate::json::spans::take;
use crate::losses::Losses;
use crate::offsets::map::OffsetMap;
use crate::offsets::unit::OffsetUnit;

/// One line with the task for `document`: its gold spans as an annotation, and its predicted spans as a prediction.
pub(crate) fn format_task(document: &Document, losses: &mut Losses) -> String {
    let mut fields = document.fields.clone();
    let mut metadata = take(&mut fields, &[METADATA], Json::to_object).unwrap_or_default();
    let text_key = metadata
        .shift_remove(TEXT_KEY)
        .unwrap_or_else(|| TEXT.into());
    let formatter = ResultFormatter {
        text: &document.text,
        map: OffsetMap::new(&document.text, OffsetUnit::Characters),
        control_names: CONTROL_NAMES
            .map(|(key, default)| metadata.shift_remove(key).unwrap_or_else(|| default.into())),
    };

    let mut task = ObjectBuilder::default();
    let integer_id = || {
        take(&mut fields, &["id"], |id| {
            id.as_json().parse::<u64>().ok().map(|_| id.clone())
        })
    };
    task.push_optional(
        "id",
        metadata.shift_remove("id").or_else(integer_id).as_ref(),
    );
    let (mut data, text_key) = (ObjectBuilder::default(), text_key.to_text());
    data.push(&text_key, document.text.as_str());
    let mut reserved = vec![&*text_key];
    if !document.name.is_empty() && document.find_name_field().is_none() {
        data.push(DOCUMENT_ID, document.name.as_str());
        reserved.push(DOCUMENT_ID);
    }
    task.push(DATA, data.extend(&fields, &reserved).finish());

    let gold = select_gold(document, losses);
    let relations = select_relations(document, gold.as_deref().unwrap_or_default(), losses);
    let gold = gold.map(|spans| {
        formatter
            .format_spans(&spans, losses)
            .into_iter()
            .chain(relations)
            .collect()
    });
    let predicted = document
        .predicted
        .as_ref()
        .map(|spans| formatter.format_spans(&Vec::from_iter(spans), losses));
    for (keys, results) in [(ANNOTATIONS, gold), (PREDICTIONS, predicted)] {
        task.push_optional(
            keys.list,
            format_list(&mut metadata, &keys, results).as_ref(),
        );
    }
    format!("{}\n", task.extend(&metadata, &[DATA]).finish())
}

/// The list of annotations or predictions: those in `metadata`, then one with `results`.
fn format_list(metadata: &mut Fields, keys: &ListKeys, results: Option<Vec<Json>>) -> Option<Json> {
    let mut items = metadata
        .shift_remove(keys.list)
        .and_then(|list| list.to_list())
        .unwrap_or_default();
    // The import rejects the bare identifiers that an export has for predictions.
    items.retain(|item| item.as_json().starts_with('{'));
    let mut item = take(metadata, &[keys.item], Json::to_object).unwrap_or_default();
    if let Some(mut results) = results {
        results.extend(
            item.shift_remove(RESULT)
                .and_then(|others| others.to_list())
                .unwrap_or_default(),
        );
        item.insert(RESULT.to_owned(), Json::from_list(results));
        items.push(Json::from_object(&item));
    }
    (!items.is_empty()).then(|| Json::from_list(items))
}

/// The results for the relations between two of `spans`.
fn select_relations(document: &Document, spans: &[&Span], losses: &mut Losses) -> Vec<Json> {
    let continuous = spans
        .iter()
        .filter(|span| is_continuous(span, &document.text));
    let ids = HashSet::<_>::from_iter(continuous.filter_map(|span| span.id.as_ref()));
    let format = |relation: &Relation| {
        let [(_, source), (_, target)] = relation.arguments.as_slice() else {
            return None;
        };
        if !(ids.contains(source) && ids.contains(target)) {
            return None;
        }
        losses.add(
            "roles of relations",
            usize::from(relation.as_pair().is_none()),
        );
        let label = Some(relation.label.as_str()).filter(|label| !label.is_empty());
        let mut result = ObjectBuilder::default();
        (result
            .push("from_id", &*source.to_text())
            .push("to_id", &*target.to_text()))
        .push("type", "relation")
        .push(LABELS, Json::from_list(label.map(Json::from)))
        .push_optional("id", relation.id.as_ref());
        if !relation.attributes.contains_key("direction") {
            result.push("direction", "right");
        }
        Some(
            result
                .extend(
                    &relation.attributes,
                    &["from_id", "to_id", "type", LABELS, "id"],
                )
                .finish(),
        )
    };
    let results = Vec::from_iter(document.relations.iter().filter_map(format));
    losses.add("relations", document.relations.len() - results.len());
    results
}

fn is_continuous(span: &Span, text: &str) -> bool {
    span.find_continuous_range(text).is_some()
}

struct ResultFormatter<'a> {
    text: &'a str,
    map: OffsetMap<'a>,
    control_names: [Json; 2],
}

impl ResultFormatter<'_> {
    /// A result for each span, or for each run of spans that differ only in their label and have an identifier.
    fn format_spans(&self, spans: &[&Span], losses: &mut Losses) -> Vec<Json> {
        let continuous = Vec::from_iter(
            spans
                .iter()
                .copied()
                .filter(|span| is_continuous(span, self.text)),
        );
        losses.add("discontinuous spans", spans.len() - continuous.len());
        let is_same_region = |left: &&Span, right: &&Span| {
            left.id.is_some()
                && (&left.id, &left.fragments, left.confidence, &left.attributes)
                    == (
                        &right.id,
                        &right.fragments,
                        right.confidence,
                        &right.attributes,
                    )
        };
        continuous
            .chunk_by(is_same_region)
            .map(|region| self.format_region(region))
            .collect()
    }

    fn format_region(&self, spans: &[&Span]) -> Json {
        let (span, mut attributes) = (spans[0], spans[0].attributes.clone());
        let bytes = span.find_continuous_range(self.text).unwrap_or_default();
        let (mut value, offsets) = (ObjectBuilder::default(), self.map.to_offsets(&bytes));
        let extra_values = take(&mut attributes, &[VALUE], Json::to_object).unwrap_or_default();
        (value.push("start", offsets.start).push("end", offsets.end))
            .push(TEXT, &self.text[bytes])
            .push(
                LABELS,
                Json::from_list(spans.iter().map(|span| Json::from(span.label.as_str()))),
            )
            .extend(&extra_values, &["start", "end", TEXT, LABELS]);
        let mut result = ObjectBuilder::default();
        // The editor takes only strings as identifiers.
        result.push_optional(
            "id",
            span.id
                .as_ref()
                .map(|id| Json::from(&*id.to_text()))
                .as_ref(),
        );
        for (name, (key, _)) in self.control_names.iter().zip(CONTROL_NAMES) {
            result.push_json(key, attributes.shift_remove(key).as_ref().unwrap_or(name));
        }
        (result.push("type", LABELS).push(VALUE, value.finish()))
            .push_optional("score", span.confidence.map(Json::from).as_ref())
            .extend(&attributes, &["id", "type", VALUE, "score"])
            .finish()
    }
}
