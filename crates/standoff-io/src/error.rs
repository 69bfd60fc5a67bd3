//! The error type.

use std::{fmt, io};

/// Why documents could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    line: Option<usize>,
    message: String,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The output failed.
    Io(io::ErrorKind),
    /// The input breaks the syntax of its format.
    Malformed,
    /// The input is a variant of its format that is not read.
    Unsupported,
    /// A size limit was exceeded.
    Limit,
    /// A span does not fit its text.
    Span,
    /// A span fits the text that the file quotes for it only if its end offset is inclusive.
    InclusiveEnd,
    /// No field or column is known to hold the text.
    MissingText,
    /// Two fields hold different spans, or the field that an option names does not exist.
    SpanField,
    /// An option has an unknown value.
    Option,
    /// The output format cannot be written, or cannot hold a label.
    Unwritable,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line of the input, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The message, without the line.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            line: None,
            message: message.into(),
        }
    }

    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub(crate) fn with_suffix(mut self, suffix: &str) -> Self {
        self.message += suffix;
        self
    }

    /// Sets the line, unless one is already set.
    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.line.get_or_insert(line);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(formatter, "line {line}: ")?;
        }
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::new(ErrorKind::Io(cause.kind()), cause.to_string())
    }
}

/// Quotes `text` for a message: truncated to 80 characters, with invisible and control characters escaped.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
