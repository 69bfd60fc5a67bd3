//! Conversion between documents of text with spans and corpora of tokens with labels.

pub(crate) mod builder;
pub(crate) mod export;
pub(crate) mod report;
pub(crate) mod tokens;
