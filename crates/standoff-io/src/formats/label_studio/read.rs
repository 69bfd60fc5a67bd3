//! Makes a document from a task.

use super::{
    ANNOTATIONS, CONTROL_NAMES, DATA, LABELS, ListKeys, METADATA, PREDICTIONS, RESULT, TEXT_KEY,
    VALUE,
};
use crate::document::fields::{Fields, Json, insert_unique};
use crate::document::span::Span;
use crate::document::{Document, Relation};
use crate::entry::Entry;
use crate::error::{Error, ErrorKind, quote};
use crate::json::spans::{parse_labels, push_labelled, take};
use crate::json::{Record, TEXT, sample_records};
use crate::offsets::resolve::{Resolver, SourceSpan};
use crate::offsets::unit::OffsetUnit;
use crate::options::ParseOptions;

/// The name of `annotations` before version 1.0.
const COMPLETIONS: &str = "completions";

pub(crate) struct TaskDecoder {
    options: ParseOptions,
    resolver: Resolver,
    /// The [`CONTROL_NAMES`] of the last span, which also serve for tasks without spans.
    control_names: [Json; 2],
    text_key: Option<String>,
}

/// The results of one annotation or prediction.
#[derive(Default)]
struct Results {
    spans: Vec<SourceSpan>,
    relations: Vec<Relation>,
}

pub(crate) fn is_task(record: &Record<'_>) -> bool {
    let has_other_content = ["text", "tokens", "words"]
        .iter()
        .any(|name| record.has_value(name));
    record
        .get_raw(DATA)
        .is_some_and(|data| data.starts_with('{'))
        && !has_other_content
}

/// Whether the first of the JSON records in `start` is a task.
pub(crate) fn starts_tasks(start: &str) -> bool {
    let records = sample_records(start);
    match records
        .first()
        .and_then(|first| Record::parse(&first.text).ok())
    {
        Some(first) => is_task(&first),
        None => start.contains("\"from_name\""),
    }
}

impl TaskDecoder {
    pub(crate) fn new(options: &ParseOptions) -> Self {
        Self {
            options: options.clone(),
            resolver: Resolver::new(options.unit),
            control_names: CONTROL_NAMES.map(|(_, default)| default.into()),
            text_key: None,
        }
    }

    /// Takes the interface's names from the first task of `sample` that has a span.
    pub(crate) fn observe(&mut self, sample: &[Record<'_>]) {
        for record in sample.iter().filter(|record| is_task(record)) {
            if self
                .decode(record, 0)
                .is_ok_and(|entry| !entry.document.spans.is_empty())
            {
                break;
            }
        }
    }

    pub(crate) fn decode(&mut self, record: &Record<'_>, line: usize) -> Result<Entry, Error> {
        let mut task = record.to_fields(|_| false);
        let mut data = take(&mut task, &[DATA], Json::to_object).unwrap_or_default();
        if !task.contains_key(ANNOTATIONS.list) {
            let completions = task.shift_remove(COMPLETIONS);
            task.extend(completions.map(|list| (ANNOTATIONS.list.to_owned(), list)));
        }
        let mut entry = Entry::new(Document::default(), line);
        let mut predicted = self.take_results(&mut task, &PREDICTIONS, &mut entry)?;
        let mut gold = self.take_results(&mut task, &ANNOTATIONS, &mut entry)?;
        let first_span = gold
            .iter()
            .chain(&predicted)
            .find_map(|results| results.spans.first());
        for (name, (key, _)) in self.control_names.iter_mut().zip(CONTROL_NAMES) {
            if let Some(value) = first_span.and_then(|source| source.span.attributes.get(key)) {
                name.clone_from(value);
            }
        }
        let text_key = self.find_text_key(&data, first_span)?;
        let text = take(&mut data, &[&text_key], |text| {
            text.to_str().map(String::from)
        })
        .unwrap_or_default();

        let mut resolve = |results: &mut Results| {
            let sources = std::mem::take(&mut results.spans)
                .into_iter()
                .map(|source| self.prepare_span(source, &text));
            let sources = Vec::from_iter(sources);
            let resolved = self
                .resolver
                .resolve(&text, sources, OffsetUnit::Characters);
            entry.invalid_spans.extend(resolved.invalid_spans);
            entry.unit = resolved.counting.unit;
            resolved.spans
        };
        entry.document.predicted = predicted.as_mut().map(&mut resolve);
        let spans = gold.as_mut().map(&mut resolve);
        let document = &mut entry.document;
        (document.is_annotated, document.spans) = (spans.is_some(), spans.unwrap_or_default());
        document.relations = gold.map(|results| results.relations).unwrap_or_default();
        document.text = text;

        if !data.contains_key("id") {
            document.fields.extend(task.shift_remove_entry("id"));
        }
        document.fields.extend(data);
        for (name, (key, default)) in self.control_names.iter().zip(CONTROL_NAMES) {
            if *name != default.into() {
                task.insert(key.to_owned(), name.clone());
            }
        }
        if text_key != TEXT {
            task.insert(TEXT_KEY.to_owned(), text_key.as_str().into());
        }
        if !task.is_empty() {
            insert_unique(&mut document.fields, METADATA, Json::from_object(&task));
        }
        document.name_from_fields();
        self.text_key = Some(text_key);
        Ok(entry)
    }

    /// Removes the spans and relations of one item of a list in `task`: the ground truth, or else the last that is not cancelled.
    fn take_results(
        &self,
        task: &mut Fields,
        keys: &ListKeys,
        entry: &mut Entry,
    ) -> Result<Option<Results>, Error> {
        let mut items = take(task, &[keys.list], Json::to_list).unwrap_or_default();
        let has_flag = |item: &Fields, flag: &str| item.get(flag).is_some_and(Json::is_true);
        // An export lists predictions by their identifiers alone.
        let objects = items
            .iter()
            .enumerate()
            .filter_map(|(index, item)| Some((index, item.to_object()?)));
        let submitted =
            Vec::from_iter(objects.filter(|(_, item)| {
                !has_flag(item, "was_cancelled") && !has_flag(item, "skipped")
            }));
        entry.unread.add(
            &format!("further {} of a task", keys.list),
            submitted.len().saturating_sub(1),
        );
        let chosen = submitted
            .into_iter()
            .max_by_key(|(_, item)| has_flag(item, "ground_truth"));
        let mut results = None;
        if let Some((index, mut item)) = chosen {
            items.remove(index);
            let (results, mut others) = (results.insert(Results::default()), Vec::new());
            for result in take(&mut item, &[RESULT], Json::to_list).unwrap_or_default() {
                let has_relations = keys.list == ANNOTATIONS.list;
                if !self.read_result(&result, has_relations, entry.line, results)? {
                    others.push(result);
                }
            }
            if !others.is_empty() {
                item.insert(RESULT.to_owned(), Json::from_list(others));
            }
            if !item.is_empty() {
                task.insert(keys.item.to_owned(), Json::from_object(&item));
            }
        }
        if !items.is_empty() {
            task.insert(keys.list.to_owned(), Json::from_list(items));
        }
        Ok(results)
    }

    /// Adds `result` to `results` if it is a span or a relation, and returns whether it is.
    fn read_result(
        &self,
        result: &Json,
        has_relations: bool,
        line: usize,
        results: &mut Results,
    ) -> Result<bool, Error> {
        let mut fields = result.to_object().unwrap_or_default();
        let kind = take(&mut fields, &["type"], |kind| {
            Some(kind.to_str()?.to_lowercase())
        })
        .unwrap_or_default();
        if matches!(kind.as_str(), "hypertextlabels" | "paragraphlabels") {
            let message = format!(
                "results of the type {} have no offsets into one text; only \"labels\" are read",
                quote(&kind)
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        if kind == "relation" && has_relations {
            let relation = parse_relation(fields);
            return Ok(relation
                .map(|relation| results.relations.push(relation))
                .is_some());
        }
        let is_selected = |name: &String| {
            fields
                .get("from_name")
                .is_some_and(|control| control.to_text() == *name)
        };
        if !self.options.span_field.as_ref().is_none_or(is_selected) {
            return Ok(false);
        }
        let mut value = take(&mut fields, &[VALUE], Json::to_object).unwrap_or_default();
        let Some(labels) = take(&mut value, &[LABELS], parse_labels) else {
            return Ok(false);
        };
        let [Some(start), Some(end)] =
            ["start", "end"].map(|key| take(&mut value, &[key], Json::to_offset))
        else {
            return Err(Error::malformed(format!(
                "the result {} needs a start and an end that are whole numbers from 0",
                quote(result.as_json())
            )));
        };
        let quoted_text = take(&mut value, &[TEXT], |text| text.to_str().map(String::from));
        let mut span = Span::new(start..end, "");
        span.id = fields.shift_remove("id");
        span.confidence = take(&mut fields, &["score"], Json::to_number)
            .or_else(|| take(&mut value, &["score"], Json::to_number));
        if !value.is_empty() {
            fields.insert(VALUE.to_owned(), Json::from_object(&value));
        }
        span.attributes = fields;
        push_labelled(
            SourceSpan {
                span,
                quoted_text,
                line,
            },
            labels,
            &mut results.spans,
        )?;
        Ok(true)
    }

    /// Removes the control names that the task has too, and restores the line breaks that the editor escapes in quotes.
    fn prepare_span(&self, mut source: SourceSpan, text: &str) -> SourceSpan {
        for (name, (key, _)) in self.control_names.iter().zip(CONTROL_NAMES) {
            take(&mut source.span.attributes, &[key], |value| {
                (value == name).then_some(())
            });
        }
        if let Some(quoted) = &mut source.quoted_text
            && quoted.contains("\\n")
            && !text.contains(quoted.as_str())
        {
            *quoted = quoted.replace("\\n", "\n");
        }
        source
    }

    /// The key that an option names; or else the likeliest of the strings in `data` that hold the text of `span`.
    fn find_text_key(&self, data: &Fields, span: Option<&SourceSpan>) -> Result<String, Error> {
        let quoted = span
            .and_then(|span| span.quoted_text.as_deref())
            .unwrap_or_default();
        let first_line = quoted.split("\\n").next().unwrap_or_default();
        let strings = data
            .iter()
            .filter_map(|(key, value)| Some((key, value.to_str()?)));
        let named = strings.filter(|(key, _)| {
            self.options
                .text_field
                .as_ref()
                .is_none_or(|name| name == *key)
        });
        let best = named.max_by_key(|(key, text)| {
            let is_previous = self.text_key.as_ref() == Some(key);
            (
                text.contains(first_line),
                **key == self.control_names[1].to_text(),
                *key == TEXT,
                is_previous,
                text.len(),
            )
        });
        best.map(|(key, _)| key.clone()).ok_or_else(|| {
            let name = self.options.text_field.as_deref().unwrap_or(TEXT);
            Error::new(
                ErrorKind::MissingText,
                format!("the task's \"data\" has no string {}", quote(name)),
            )
        })
    }
}

fn parse_relation(mut fields: Fields) -> Option<Relation> {
    let (source, target) = (
        fields.shift_remove("from_id")?,
        fields.shift_remove("to_id")?,
    );
    let labels = fields
        .shift_remove(LABELS)
        .and_then(|labels| parse_labels(&labels))
        .unwrap_or_default();
    // A relation with several labels stays among the task's other results.
    let label = match labels.as_slice() {
        [] => "",
        [label] => label,
        _ => return None,
    };
    take(&mut fields, &["direction"], |direction| {
        (direction.to_text() == "right").then_some(())
    });
    Some(Relation {
        id: fields.shift_remove("id"),
        attributes: fields,
        ..Relation::new(label, source, target)
    })
}
