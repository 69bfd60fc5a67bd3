//! Differences between two values of one feature, under each metric.

pub(crate) mod distribution;
pub(crate) mod exact;
pub(crate) mod string;
