//! Label syntax, spans and tag schemes, independent of any corpus.

pub(crate) mod label_kind;
pub(crate) mod scheme;
pub(crate) mod tag;
