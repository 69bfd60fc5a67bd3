//! Reads feature values from the `Schema`, for the numeric and string metrics.

use instances::{Schema, Symbol};

use crate::{Error, MAX_SPELLING_BYTES};

/// Returns the text of `symbol`, or [`Error::UnknownSymbol`] if `schema` has none for `feature`.
pub(crate) fn get_value_text(
    schema: &Schema,
    feature: usize,
    symbol: Symbol,
) -> Result<&str, Error> {
    let values = schema.features.get(feature).map(|feature| &feature.values);
    values
        .and_then(|values| values.name(symbol))
        .ok_or(Error::UnknownSymbol(feature))
}

/// [`get_value_text`] for the string metrics: text above [`MAX_SPELLING_BYTES`] is an error.
pub(crate) fn get_bounded_value_text(
    schema: &Schema,
    feature: usize,
    symbol: Symbol,
) -> Result<&str, Error> {
    let text = get_value_text(schema, feature, symbol)?;
    (text.len() <= MAX_SPELLING_BYTES)
        .then_some(text)
        .ok_or(Error::TooLong(feature))
}

/// Parses `text` as a number within ±[`MAX_NUMBER`](crate::MAX_NUMBER).
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    let number: f64 = text.trim_ascii().parse().ok()?;
    (number.abs() <= crate::MAX_NUMBER).then_some(number)
}
