//! Makes a document from a record.

use super::TEXT;
use super::record::Record;
use super::spans::{parse_relation, parse_span};
use crate::document::Document;
use crate::entry::Entry;
use crate::error::{Error, ErrorKind, quote};
use crate::offsets::resolve::{Resolved, Resolver};
use crate::offsets::unit::OffsetUnit;

pub(super) const RELATIONS: &str = "relations";

/// Other names of the field with the text, in order of preference.
const OTHER_TEXT_FIELDS: [&str; 4] = ["content", "sentence", "body", "data"];

/// Which fields of a record to read. The others are passed through.
#[derive(Clone, Copy, Debug)]
pub struct FieldRoles<'a> {
    /// The field with the text.
    pub text: &'a str,
    /// The field with the gold spans, if the record is annotated. If the field is missing there are none.
    pub spans: Option<&'a str>,
    /// The field with the predicted spans.
    pub predicted: Option<&'a str>,
}

/// Makes documents from the records of one file, and learns from them what their offsets count.
#[derive(Clone, Debug)]
pub struct Decoder {
    gold: Resolver,
    predicted: Resolver,
}

impl Decoder {
    /// A decoder for offsets in `unit`, which is detected if it is `None`.
    pub fn new(unit: Option<OffsetUnit>) -> Self {
        Self {
            gold: Resolver::new(unit),
            predicted: Resolver::new(unit),
        }
    }

    /// The field that has the text in `records`: `text`, or else the longest string that the spans in `span_field`
    /// quote, or else a field with another usual name.
    pub fn find_text_field(records: &[Record<'_>], span_field: Option<&str>) -> Option<String> {
        let exists = |name: &&str| records.iter().any(|record| record.has_string(name));
        let find_quoted = |record: &Record<'_>| {
            let span = record.get_first_item(span_field?)?.to_object()?;
            let quoted = span.get(TEXT)?.to_str()?;
            let texts = (record.field_names())
                .filter(|name| record.has_string(name))
                .filter_map(|name| Some((name, record.parse_string(name).ok()??)));
            let texts = texts.filter(|(_, text)| text.contains(&*quoted));
            texts
                .max_by_key(|(_, text)| text.len())
                .map(|(name, _)| name.to_owned())
        };
        // Dataturks has `content`, and spans in another form.
        let is_dataturks = |record: &Record<'_>| {
            record.has_string("content") && record.field_names().any(|name| name == "annotation")
        };
        let other_name = || {
            OTHER_TEXT_FIELDS
                .into_iter()
                .find(exists)
                .filter(|_| !records.iter().any(is_dataturks))
        };
        (Some(TEXT).filter(exists).map(str::to_owned))
            .or_else(|| records.iter().find_map(find_quoted))
            .or_else(|| other_name().map(str::to_owned))
    }

    /// Learns what offsets count from a sample of `records`, so that the first are read like the rest.
    pub fn observe(&mut self, records: &[Record<'_>], text_field: &str, span_field: &str) {
        for record in records.iter().filter(|record| record.has_spans(span_field)) {
            if let Ok(Some(text)) = record.parse_string(text_field)
                && !text.is_ascii()
            {
                let _ = resolve_field(&mut self.gold, record, span_field, &text, 0);
            }
        }
    }

    /// The document in `record`, which starts on `line`.
    ///
    /// # Errors
    /// If the text is missing, or a field or a span is malformed.
    pub fn decode(
        &mut self,
        record: &Record<'_>,
        line: usize,
        roles: FieldRoles<'_>,
    ) -> Result<Entry, Error> {
        let text = match record.parse_string(roles.text)? {
            Some(text) => text,
            // Data frames write `null` for an empty text.
            None if record.field_names().any(|name| name == roles.text) => String::new(),
            None => {
                let message = format!("the record has no {}", quote(roles.text));
                return Err(Error::new(ErrorKind::MissingText, message));
            }
        };
        let mut entry = Entry::new(Document::from_text(text), line);
        let document = &mut entry.document;
        if let Some(name) = roles.predicted {
            let resolved = resolve_field(&mut self.predicted, record, name, &document.text, line)?;
            (document.predicted, entry.unit) = (Some(resolved.spans), resolved.counting.unit);
            entry.invalid_spans = resolved.invalid_spans;
        }
        if let Some(name) = roles.spans {
            let resolved = resolve_field(&mut self.gold, record, name, &document.text, line)?;
            (document.spans, document.is_annotated) = (resolved.spans, true);
            entry.unit = resolved.counting.unit;
            entry.invalid_spans.extend(resolved.invalid_spans);
        }
        if roles.spans.is_some() && record.has_spans(RELATIONS) {
            let relations: Option<_> = record
                .list_items(RELATIONS)?
                .iter()
                .map(parse_relation)
                .collect();
            document.relations = relations.unwrap_or_default();
        }
        let relations = (!document.relations.is_empty()).then_some(RELATIONS);
        let read_fields = [Some(roles.text), roles.spans, roles.predicted, relations];
        document.fields = record.to_fields(|name| read_fields.contains(&Some(name)));
        document.name_from_fields();
        Ok(entry)
    }
}

fn resolve_field(
    resolver: &mut Resolver,
    record: &Record<'_>,
    name: &str,
    text: &str,
    line: usize,
) -> Result<Resolved, Error> {
    let (items, mut spans) = (record.list_items(name)?, Vec::new());
    for item in &items {
        parse_span(item, line, &mut spans)?;
    }
    // doccano takes its offsets from the browser. Its spans are tuples beside `Comments`, or have `start_offset`.
    let is_doccano = items
        .first()
        .is_some_and(|first| match first.as_json().starts_with('[') {
            true => record.has_list("Comments"),
            false => first.as_json().contains("\"start_offset\":"),
        });
    let usual_unit = if is_doccano {
        OffsetUnit::Utf16
    } else {
        OffsetUnit::Characters
    };
    Ok(resolver.resolve(text, spans, usual_unit))
}
