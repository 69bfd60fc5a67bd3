//! The training rows, indexed for weighted counting with bit sets.

pub(crate) mod bitset;
pub(crate) mod fixed_point;
pub(crate) mod numeric_column;
pub(crate) mod row_subset;
pub(crate) mod table;
