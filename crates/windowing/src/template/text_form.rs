//! `Display`, `FromStr` and serde conversions of sources and atoms, with the built-in column names.

use std::fmt;
use std::str::FromStr;

use crate::error::SyntaxError;
use crate::template::names::Names;
use crate::template::parser::Parser;
use crate::template::source::{Atom, Source};

/// Implements the conversions of `$type` with the [`Names`] and [`Parser`] methods named `$method`.
macro_rules! impl_text_conversions {
    ($type:ty, $method:ident) => {
        impl fmt::Display for $type {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(&Names::default().$method(self))
            }
        }

        impl FromStr for $type {
            type Err = SyntaxError;

            fn from_str(text: &str) -> Result<Self, SyntaxError> {
                let names = Names::default();
                let mut parser = Parser::new(text, &names);
                let parsed = parser.$method()?;
                parser.finish().map(|()| parsed)
            }
        }

        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $type {
            type Error = SyntaxError;

            fn try_from(text: String) -> Result<Self, SyntaxError> {
                text.parse()
            }
        }
    };
}

impl_text_conversions!(Source, source);
impl_text_conversions!(Atom, atom);
