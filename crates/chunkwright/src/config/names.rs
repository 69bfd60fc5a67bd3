//! Parsing the value of an option that names one of several alternatives.

use crate::{Error, Hint};

pub(crate) fn make_option_error(
    option: impl Into<String>,
    message: impl Into<String>,
    expected: impl Into<String>,
) -> Error {
    Error::Choice {
        message: message.into(),
        hint: Hint::new(option, format!("with {}", expected.into())),
    }
}

/// [`parse_name`] for an option that may not be given.
pub(crate) fn parse_optional_name<T: Clone>(
    option: &'static str,
    word: &Option<String>,
    known: &[(&str, T)],
) -> Result<Option<T>, Error> {
    let found = word.as_deref().map(|word| parse_name(option, word, known));
    found.transpose()
}

/// What `word` stands for among `known`, in any case and with `_` for `-`.
pub(crate) fn parse_name<T: Clone>(
    option: &'static str,
    word: &str,
    known: &[(&str, T)],
) -> Result<T, Error> {
    let plain = word.trim().to_lowercase().replace('_', "-");
    if let Some((_, value)) = known.iter().find(|(name, _)| *name == plain) {
        return Ok(value.clone());
    }
    let names = Vec::from_iter(known.iter().map(|(name, _)| *name)).join(", ");
    Err(make_option_error(
        option,
        format!("unknown {option} {word:?}"),
        format!("one of {names}"),
    ))
}
