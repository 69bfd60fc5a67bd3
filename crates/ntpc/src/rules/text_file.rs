//! The lines of a rule or template file.

use windowing::{Names, Parser, SyntaxError, Window};

use crate::error::Error;
use crate::limits::MAX_FILE_BYTES;

pub(crate) struct TextFile<'a> {
    name: &'a str,
    text: String,
}

impl<'a> TextFile<'a> {
    /// Decodes `bytes` as UTF-8, or as UTF-16 if they have a byte-order mark.
    pub(crate) fn new(name: &'a str, bytes: &[u8]) -> Result<Self, Error> {
        let text = iob_io::read_text(name, bytes, None, MAX_FILE_BYTES)
            .map_err(iob_io::Error::without_hints)?;
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text
        };
        Ok(Self { name, text })
    }

    /// The column names that lines such as `lemma = column1` declare.
    pub(crate) fn parse_column_names(&self) -> Result<Names, Error> {
        // Other lines become empty lines, so that errors have the right line numbers.
        let (mut window, mut line_idx) = (String::new(), 0);
        for (idx, line) in self
            .text
            .lines()
            .enumerate()
            .filter(|(_, line)| is_declaration(line))
        {
            window.extend(std::iter::repeat_n('\n', idx - line_idx));
            window.push_str(line);
            line_idx = idx;
        }
        window.push_str("\nword");
        Ok(Window::from_bytes(self.name, window.as_bytes())?
            .names()
            .clone())
    }

    /// Returns an error if more than `limit` lines follow the header, without parsing any.
    pub(crate) fn check_length(
        &self,
        n_header_lines: usize,
        limit: usize,
        item_name: &str,
    ) -> Result<(), Error> {
        match self.lines(&Names::default()).nth(n_header_lines + limit) {
            Some((line_number, parser)) => Err(self.make_syntax_error(
                line_number,
                parser.error(format!("there may be at most {limit} {item_name}")),
            )),
            None => Ok(()),
        }
    }

    /// Calls `read` at the start of each line that is not blank, a comment or a declaration.
    pub(crate) fn read_lines(
        &self,
        names: &Names,
        mut read: impl FnMut(&mut Parser<'_>) -> Result<(), SyntaxError>,
    ) -> Result<(), Error> {
        for (line_number, mut parser) in self.lines(names) {
            let result = read(&mut parser).and_then(|()| parser.finish());
            result.map_err(|error| self.make_syntax_error(line_number, error))?;
        }
        Ok(())
    }

    fn lines<'b>(&'b self, names: &'b Names) -> impl Iterator<Item = (usize, Parser<'b>)> {
        (1..)
            .zip(self.text.lines())
            .filter_map(|(line_number, line)| {
                let mut parser = Parser::new(line, names);
                (!parser.is_finished() && !is_declaration(line)).then_some((line_number, parser))
            })
    }

    pub(crate) fn error(&self, cause: impl Into<String>) -> Error {
        Error::from(windowing::Error::File {
            file: self.name.to_owned(),
            cause: cause.into(),
        })
    }

    fn make_syntax_error(&self, line: usize, error: SyntaxError) -> Error {
        Error::from(windowing::Error::Syntax {
            file: self.name.to_owned(),
            line,
            error,
        })
    }
}

fn is_declaration(line: &str) -> bool {
    let is_name = |text: &str| !text.is_empty() && text.chars().all(char::is_alphanumeric);
    let sides = line.split('#').next().and_then(|line| line.split_once('='));
    sides.is_some_and(|(name, column)| is_name(name.trim()) && is_name(column.trim()))
}

/// Implements the `String` conversions with which serde stores `$type` as the text of its file.
macro_rules! impl_string_conversions {
    ($type:ty) => {
        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $type {
            type Error = Error;

            fn try_from(text: String) -> Result<Self, Error> {
                text.parse()
            }
        }
    };
}
pub(crate) use impl_string_conversions;
