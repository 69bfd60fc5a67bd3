//! Passthrough values, kept as JSON text so that numbers and key order survive unchanged.

use std::borrow::{Borrow, Cow};
use std::fmt;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

/// Named values, in the order of their source.
pub type Fields = IndexMap<String, Json>;

/// Prodigy's accept, reject or ignore field on a record or a span.
pub(crate) const ANSWER: &str = "answer";

/// A valid JSON value as text, without white space between its tokens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Json(Box<str>);

impl Json {
    /// Parses `text`; `None` if it is not one JSON value.
    pub fn parse(text: &str) -> Option<Self> {
        let value: &RawValue = serde_json::from_str(text).ok()?;
        Some(Self::from_valid(value.get()))
    }

    /// Its JSON text.
    pub fn as_json(&self) -> &str {
        &self.0
    }

    /// The content of a string, or else the JSON text.
    pub fn to_text(&self) -> Cow<'_, str> {
        self.to_str().unwrap_or(self.as_json().into())
    }

    /// An object with these members.
    pub fn from_object(fields: &Fields) -> Self {
        let mut object = ObjectBuilder::default();
        object.extend(fields, &[]);
        object.finish()
    }

    /// A list of these items.
    pub fn from_list(items: impl IntoIterator<Item = impl Borrow<Self>>) -> Self {
        let mut text = String::from("[");
        for item in items {
            text += if text.len() > 1 { "," } else { "" };
            text += item.borrow().as_json();
        }
        Self((text + "]").into())
    }

    /// A list of these strings.
    pub fn from_strings<'a>(strings: impl IntoIterator<Item = &'a str>) -> Self {
        Self(
            serde_json::to_string(&Vec::from_iter(strings))
                .unwrap_or_default()
                .into(),
        )
    }

    /// The members, if it is an object.
    pub fn to_object(&self) -> Option<Fields> {
        let members: IndexMap<String, &RawValue> = self.parse_if_starting_with('{')?;
        let members = members.into_iter();
        Some(
            members
                .map(|(name, value)| (name, Self(value.get().into())))
                .collect(),
        )
    }

    /// The items, if it is a list.
    pub fn to_list(&self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = self.parse_if_starting_with('[')?;
        Some(items.iter().map(|item| Self(item.get().into())).collect())
    }

    /// The content, if it is a string.
    pub(crate) fn to_str(&self) -> Option<Cow<'_, str>> {
        let content = self.0.strip_prefix('"')?.strip_suffix('"')?;
        match content.contains('\\') {
            true => self.parse_if_starting_with('"').map(Cow::Owned),
            false => Some(content.into()),
        }
    }

    /// The value, if it is a finite number.
    pub(crate) fn to_number(&self) -> Option<f64> {
        self.0
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    }

    /// A whole number from 0, also as data frames and spreadsheets write it: `8.0`, `"8"`.
    pub(crate) fn to_offset(&self) -> Option<usize> {
        let number: f64 = self.to_text().trim().parse().ok()?;
        (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
    }

    pub(crate) fn is_null(&self) -> bool {
        self.as_json() == "null"
    }

    pub(crate) fn is_true(&self) -> bool {
        self.as_json() == "true"
    }

    fn parse_if_starting_with<'a, T: Deserialize<'a>>(&'a self, first: char) -> Option<T> {
        let text = Some(self.as_json()).filter(|text| text.starts_with(first))?;
        serde_json::from_str(text).ok()
    }

    /// Removes the white space between the tokens of `text`, which is valid JSON.
    pub(crate) fn from_valid(text: &str) -> Self {
        let (mut is_in_string, mut is_escaped) = (false, false);
        let mut compact = text.to_owned();
        compact.retain(|character| {
            is_in_string ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            is_in_string || !character.is_ascii_whitespace()
        });
        Self(compact.into())
    }
}

impl From<&str> for Json {
    /// A JSON string.
    fn from(text: &str) -> Self {
        Self(serde_json::to_string(text).unwrap_or_default().into())
    }
}

impl From<usize> for Json {
    fn from(number: usize) -> Self {
        Self(number.to_string().into())
    }
}

impl From<f64> for Json {
    /// A JSON number, or `null` if `number` is not finite.
    fn from(number: f64) -> Self {
        Self(serde_json::Value::from(number).to_string().into())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Writes the members of a JSON object in order.
#[derive(Default)]
pub(crate) struct ObjectBuilder(String);

impl ObjectBuilder {
    pub(crate) fn push(&mut self, name: &str, value: impl Into<Json>) -> &mut Self {
        self.push_json(name, &value.into())
    }

    pub(crate) fn push_json(&mut self, name: &str, value: &Json) -> &mut Self {
        self.0.push(if self.0.is_empty() { '{' } else { ',' });
        match name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            true => self.0.extend(["\"", name, "\""]),
            false => self.0 += Json::from(name).as_json(),
        }
        self.0.extend([":", value.as_json()]);
        self
    }

    pub(crate) fn push_optional(&mut self, name: &str, value: Option<&Json>) -> &mut Self {
        match value {
            Some(value) => self.push_json(name, value),
            None => self,
        }
    }

    /// Adds `fields`. One whose name is in `reserved` gets the prefix `source_`.
    pub(crate) fn extend(&mut self, fields: &Fields, reserved: &[&str]) -> &mut Self {
        for (name, value) in fields {
            match reserved.contains(&name.as_str()) {
                true => self.push_json(&make_unused_name(name, fields), value),
                false => self.push_json(name, value),
            };
        }
        self
    }

    pub(crate) fn finish(&mut self) -> Json {
        let text = std::mem::take(&mut self.0);
        Json(if text.is_empty() {
            "{}".into()
        } else {
            (text + "}").into()
        })
    }
}

fn make_unused_name(name: &str, fields: &Fields) -> String {
    let mut unused = format!("source_{name}");
    while fields.contains_key(&unused) {
        unused.push('_');
    }
    unused
}

/// Adds `value` to `fields`, under a name with the prefix `source_` if `name` is in use.
pub(crate) fn insert_unique(fields: &mut Fields, name: &str, value: Json) {
    let name = match fields.contains_key(name) {
        true => format!("source_{name}_{}", fields.len()),
        false => name.to_owned(),
    };
    fields.insert(name, value);
}

/// Fields from pairs in which a name may repeat. The values of a repeated name become a list.
pub(crate) fn group_fields(pairs: impl IntoIterator<Item = (String, Json)>) -> Fields {
    let mut groups = IndexMap::<String, Vec<Json>>::new();
    for (name, value) in pairs {
        groups.entry(name).or_default().push(value);
    }
    let merge = |values: Vec<Json>| match <[Json; 1]>::try_from(values) {
        Ok([only]) => only,
        Err(values) => Json::from_list(values),
    };
    groups
        .into_iter()
        .map(|(name, values)| (name, merge(values)))
        .collect()
}

pub(crate) fn has_negative_answer(fields: &Fields) -> bool {
    fields
        .get(ANSWER)
        .is_some_and(|answer| is_negative_answer(&answer.to_text()))
}

pub(crate) fn is_negative_answer(answer: &str) -> bool {
    (["reject", "ignore"].iter()).any(|known| answer.trim().eq_ignore_ascii_case(known))
}
