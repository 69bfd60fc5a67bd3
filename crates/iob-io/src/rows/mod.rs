//! The syntax of one line of a column file: fields, markers and CoNLL-U attributes.

pub(crate) mod fields;
pub(crate) mod line_kind;
pub(crate) mod misc;
