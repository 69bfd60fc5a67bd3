//! Helpers that do not depend on the k-NN algorithms.

pub(crate) mod jagged_array;
pub(crate) mod simd;
pub(crate) mod symbol_map;
pub(crate) mod value_text;
