//! The unit in which text offsets are counted.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, quote};

/// What offsets into a text count. They start at 0, and the end is one past the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OffsetUnit {
    /// Unicode code points, as in Python.
    #[default]
    Characters,
    /// UTF-16 code units, as in JavaScript and Java.
    Utf16,
    /// Bytes of UTF-8.
    Bytes,
}

impl OffsetUnit {
    /// The length of `text` in this unit.
    pub fn length(self, text: &str) -> usize {
        match self {
            Self::Characters => text.chars().count(),
            Self::Utf16 => text.encode_utf16().count(),
            Self::Bytes => text.len(),
        }
    }
}

impl FromStr for OffsetUnit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.trim().to_ascii_lowercase().as_str() {
            "characters" => Ok(Self::Characters),
            "utf-16" => Ok(Self::Utf16),
            "bytes" => Ok(Self::Bytes),
            _ => {
                let message = format!(
                    "{} is not a unit of offsets: choose from characters, utf-16, bytes",
                    quote(name)
                );
                Err(Error::new(ErrorKind::Option, message))
            }
        }
    }
}

impl fmt::Display for OffsetUnit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Characters => "characters",
            Self::Utf16 => "UTF-16 code units",
            Self::Bytes => "UTF-8 bytes",
        })
    }
}
