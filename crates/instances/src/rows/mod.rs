//! Dense and sparse matrices of symbols.

pub(crate) mod dense;
pub(crate) mod sparse;
