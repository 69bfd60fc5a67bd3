//! Classification of one query, and of a batch in parallel.

pub(crate) mod batch;
pub(crate) mod query_classifier;
