//! The fields of a record that have a value for each token.

use std::ops::Range;

use serde_json::Value;
use standoff_io::json::{Record, TEXT};

use crate::error::quote;
use crate::{Error, ErrorKind};

pub(super) const TOKENS: [&str; 2] = ["tokens", "words"];
pub(super) const PARTS_OF_SPEECH: [&str; 3] = ["pos", "pos_tags", "upos"];

/// The values of the list `field`; none if it is missing.
pub(super) fn parse_cells(record: &Record<'_>, field: &str) -> Result<Vec<String>, Error> {
    let values = record.parse_list(field)?.unwrap_or_default().into_iter();
    values.map(|value| parse_cell(field, value)).collect()
}

/// A string, a number as it is written, or the text of a token that is an object.
fn parse_cell(field: &str, value: Value) -> Result<String, Error> {
    match value {
        Value::String(text)
            if PARTS_OF_SPEECH.contains(&field) && text.trim().len() < text.len() =>
        {
            Ok(text.trim().to_owned())
        }
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        _ => match value.get(TEXT).and_then(Value::as_str) {
            Some(text) if TOKENS.contains(&field) => Ok(text.to_owned()),
            _ => Err(build_record_error(format!(
                "{} holds {}, where a string belongs",
                quote(field),
                quote(&value.to_string())
            ))),
        },
    }
}

/// The bytes of each of `tokens` in the text of `record`, if it has one that holds them in order.
pub(super) fn locate_tokens(record: &Record<'_>, tokens: &[String]) -> Option<Vec<Range<usize>>> {
    let (text, mut end) = (record.parse_string(TEXT).ok()??, 0);
    let locate = |token: &String| {
        let start = end + text[end..].find(token.as_str())?;
        end = start + token.len();
        Some(start..end)
    };
    tokens.iter().map(locate).collect()
}

pub(super) fn build_record_error(message: String) -> Error {
    Error::new(ErrorKind::MalformedRow, message)
}
