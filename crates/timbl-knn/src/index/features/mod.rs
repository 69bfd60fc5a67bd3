//! The parts of the index that belong to one feature: its value groups, their clusters, and the
//! terms between them.

pub(crate) mod codebook;
pub(crate) mod distance_table;
pub(crate) mod feature_column;
pub(crate) mod grouping;
pub(crate) mod table_cache;
