//! PubTator: `id|t|title` and `id|a|abstract`, then a line of tab-separated fields for each mention and relation.
//!
//! Offsets count the title, one space and the abstract.

pub(crate) mod read;
pub(crate) mod write;

/// The attribute with the concept identifier that follows a mention's type.
const IDENTIFIER: &str = "identifier";
/// The attribute with the list of any further fields of a line.
const EXTRA_FIELDS: &str = "extra";
