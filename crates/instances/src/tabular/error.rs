use std::fmt;

/// Why a table could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct TableError {
    /// The line, from 1, unless the error is the whole table's.
    pub line: Option<usize>,
    /// The message, without the line or the hint.
    pub message: String,
    /// The plain name of an option that would resolve it, and its purpose. See [`Self::hints`].
    pub hint: Option<(&'static str, &'static str)>,
}

/// Something in a table that was skipped or is probably a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableWarning {
    message: String,
    hint: Option<Hint>,
}

/// An option that would resolve an error or warning: "use `option` to `purpose`".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// The option's plain name, such as `separator`.
    pub option: &'static str,
    /// What the option would do, as an infinitive phrase without `to`.
    pub purpose: &'static str,
}

impl fmt::Display for TableError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_message(formatter, &self.located_message(), &self.hints())
    }
}

impl fmt::Display for TableWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_message(formatter, &self.message, self.hints())
    }
}

fn write_message(formatter: &mut fmt::Formatter<'_>, message: &str, hints: &[Hint]) -> fmt::Result {
    formatter.write_str(message)?;
    hints.iter().try_for_each(|Hint { option, purpose }| {
        write!(formatter, "; use the option `{option}` to {purpose}")
    })
}

impl TableWarning {
    /// The message, without the hints.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The options that would resolve it.
    pub fn hints(&self) -> &[Hint] {
        self.hint.as_slice()
    }

    pub(super) fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            message,
            hint: None,
        }
    }

    pub(super) fn with_hint(self, option: &'static str, purpose: &'static str) -> Self {
        let hint = Some(Hint { option, purpose });
        Self { hint, ..self }
    }
}

impl TableError {
    /// The message after its line, without the hints.
    pub fn located_message(&self) -> String {
        match self.line {
            Some(line) => format!("line {line}: {}", self.message),
            None => self.message.clone(),
        }
    }

    /// The options that would resolve it.
    pub fn hints(&self) -> Vec<Hint> {
        Vec::from_iter(self.hint.map(|(option, purpose)| Hint { option, purpose }))
    }

    pub(super) fn new(message: impl Into<String>) -> Self {
        Self {
            line: None,
            message: message.into(),
            hint: None,
        }
    }

    pub(super) fn at_line(self, line: usize) -> Self {
        let line = self.line.or(Some(line));
        Self { line, ..self }
    }

    pub(super) fn with_hint(self, option: &'static str, purpose: &'static str) -> Self {
        let hint = Some((option, purpose));
        Self { hint, ..self }
    }
}

/// Quotes `text` for a message: truncated to 60 characters, with control characters escaped.
pub(super) fn quote_truncated(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!(
        "{start:?}{}",
        if start.len() < text.len() { "..." } else { "" }
    )
}
