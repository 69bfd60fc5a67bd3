//! The fields of one record.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::PREDICTED;
use super::gold::GOLD_FIELDS;
use super::spans::{parse_span, transpose_columns};
use crate::document::fields::{ANSWER, Fields, Json, is_negative_answer};
use crate::error::{Error, quote};

/// A JSON object whose values are unparsed slices of its line, parsed on demand.
///
/// Spans in columns, such as `{"start": [0], "end": [3], "label": ["PER"]}`, appear as a list of objects.
pub struct Record<'a>(IndexMap<String, Cow<'a, str>>);

impl<'a> Record<'a> {
    /// Parses one line.
    ///
    /// # Errors
    /// If it is not one JSON object.
    pub fn parse(line: &'a str) -> Result<Self, Error> {
        let fields = parse_members(line)?.into_iter().map(|(name, value)| {
            let may_have_columns = value.get().starts_with('{')
                && (name == PREDICTED || GOLD_FIELDS.contains(&name.as_str()));
            let rows = may_have_columns.then(|| transpose_columns(&Json::from_valid(value.get())));
            (
                name,
                rows.flatten()
                    .map_or(value.get().into(), |rows| rows.to_string().into()),
            )
        });
        Ok(Self(fields.collect()))
    }

    /// The names of its fields, in order.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// A field as it is written, unless it is missing or `null`.
    pub fn get_raw(&self, name: &str) -> Option<&str> {
        let value = self.0.get(name).map(AsRef::as_ref);
        value.filter(|&value| value != "null")
    }

    /// The content of a string field; `None` if it is missing or `null`.
    ///
    /// # Errors
    /// If it has another type.
    pub fn parse_string(&self, name: &str) -> Result<Option<String>, Error> {
        self.parse_field(name, "a string of valid Unicode")
    }

    /// The items of a list field; `None` if it is missing or `null`.
    ///
    /// # Errors
    /// If it has another type, or the items are not of type `T`.
    pub fn parse_list<'b, T: serde::Deserialize<'b>>(
        &'b self,
        name: &str,
    ) -> Result<Option<Vec<T>>, Error> {
        // The depth is serde_json's limit.
        self.parse_field(name, "a list, nested at most 127 deep")
    }

    /// Whether its `answer` is `reject` or `ignore`, as in Prodigy.
    pub fn is_rejected(&self) -> bool {
        self.get_answer().is_some_and(is_negative_answer)
    }

    /// Whether it says that it was annotated. Prodigy and Label Studio's JSON-MIN then omit an empty list of spans.
    pub fn is_accepted(&self) -> bool {
        (self.get_answer()).is_some_and(|answer| answer.trim().eq_ignore_ascii_case("accept"))
            || (self.has_value("annotation_id") && self.0.contains_key("annotator"))
    }

    /// Whether a field is present, and is neither `null` nor the empty string that a spreadsheet writes for it.
    pub fn has_value(&self, name: &str) -> bool {
        self.get_raw(name).is_some_and(|raw| raw != "\"\"")
    }

    /// Whether a field is a string.
    pub fn has_string(&self, name: &str) -> bool {
        self.get_raw(name).is_some_and(|raw| raw.starts_with('"'))
    }

    /// Whether a field is a list.
    pub fn has_list(&self, name: &str) -> bool {
        self.peek_list(name).is_some()
    }

    /// Whether a field is a list that is not empty.
    pub fn has_items(&self, name: &str) -> bool {
        self.peek_list(name).is_some_and(|first| first != b']')
    }

    /// Whether a field is a list whose first item is a list or an object, as spans are.
    pub fn has_spans(&self, name: &str) -> bool {
        matches!(self.peek_list(name), Some(b'[' | b'{'))
    }

    /// Whether a field is a list whose first item has a start, an end and a label.
    pub fn has_valid_span(&self, name: &str) -> bool {
        let first = self.get_first_item(name);
        first.is_some_and(|first| parse_span(&first, 0, &mut Vec::new()).is_ok())
    }

    pub(super) fn get_first_item(&self, name: &str) -> Option<Json> {
        let items = self.get_raw(name).filter(|_| self.has_items(name))?;
        let first = serde_json::Deserializer::from_str(&items[1..])
            .into_iter::<&RawValue>()
            .next()?;
        Some(Json::from_valid(first.ok()?.get()))
    }

    /// The items of a list field, or none if it is missing, `null` or the empty string.
    pub(super) fn list_items(&self, name: &str) -> Result<Vec<Json>, Error> {
        let items = self
            .has_value(name)
            .then(|| self.parse_list::<&RawValue>(name))
            .transpose()?;
        let items = items.flatten().unwrap_or_default().into_iter();
        Ok(items.map(|item| Json::from_valid(item.get())).collect())
    }

    /// Its fields, except those for which `is_excluded` is true.
    pub(crate) fn to_fields(&self, is_excluded: impl Fn(&str) -> bool) -> Fields {
        let fields = self.0.iter().filter(|(name, _)| !is_excluded(name));
        fields
            .map(|(name, raw)| (name.clone(), Json::from_valid(raw)))
            .collect()
    }

    fn get_answer(&self) -> Option<&str> {
        self.get_raw(ANSWER).map(|raw| raw.trim_matches('"'))
    }

    /// The first byte after the opening bracket and any white space, if the field is a list.
    fn peek_list(&self, name: &str) -> Option<u8> {
        let items = self.get_raw(name)?.strip_prefix('[')?;
        items.trim_start().bytes().next()
    }

    fn parse_field<'b, T: serde::Deserialize<'b>>(
        &'b self,
        name: &str,
        expected: &str,
    ) -> Result<Option<T>, Error> {
        let parse = |raw| {
            serde_json::from_str(raw).map_err(|_| {
                Error::malformed(format!(
                    "{} must be {expected}, but is {}",
                    quote(name),
                    quote(raw)
                ))
            })
        };
        self.get_raw(name).map(parse).transpose()
    }
}

pub(super) fn parse_members(line: &str) -> Result<IndexMap<String, &RawValue>, Error> {
    let line = line.trim_end_matches(['\r', '\n']);
    serde_json::from_str(line).map_err(|cause| {
        Error::malformed(format!(
            "each record must be one whole JSON object, but {} is not: {} at column {}",
            quote(line),
            describe_cause(&cause),
            cause.column()
        ))
    })
}

/// The message of `cause` without its position.
pub(super) fn describe_cause(cause: &serde_json::Error) -> String {
    let message = cause.to_string();
    message
        .split(" at line ")
        .next()
        .unwrap_or_default()
        .to_owned()
}
