//! The lines of a template, gazetteer or cluster file.

use crate::error::{Error, SyntaxError};

pub(crate) struct TextFile<'a> {
    name: &'a str,
    text: String,
}

impl<'a> TextFile<'a> {
    /// Decodes `bytes` as UTF-8, or as UTF-16 if they have a byte-order mark.
    pub(crate) fn new(name: &'a str, bytes: &[u8], max_bytes: usize) -> Result<Self, Error> {
        let text = iob_io::read_text(name, bytes, None, max_bytes)
            .map_err(iob_io::Error::without_hints)?;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { name, text })
    }

    /// Yields each non-blank line with its 1-based number.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        (1..)
            .zip(self.text.lines())
            .filter(|(_, line)| !line.trim_ascii().is_empty())
    }

    pub(crate) fn error(&self, cause: &str) -> Error {
        Error::File {
            file: self.name.to_owned(),
            cause: cause.to_owned(),
        }
    }

    pub(crate) fn make_syntax_error(&self, line: usize, error: SyntaxError) -> Error {
        Error::Syntax {
            file: self.name.to_owned(),
            line,
            error,
        }
    }

    /// Creates a syntax error at column 1 of `line`.
    pub(crate) fn make_line_error(&self, line: usize, cause: impl Into<String>) -> Error {
        self.make_syntax_error(
            line,
            SyntaxError {
                column: 1,
                cause: cause.into(),
            },
        )
    }
}

/// Returns the first 40 characters of `text`, escaped for an error message.
pub(crate) fn format_excerpt(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}
