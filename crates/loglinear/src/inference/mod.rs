//! Decoding and posterior probabilities for the sequence models.

mod beam;
mod best_spans;
pub(crate) mod lattice;
pub(crate) mod posterior;
mod tagging;
