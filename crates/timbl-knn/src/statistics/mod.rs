//! Class counts, feature weights and the feature order, computed from the training rows.

pub(crate) mod chi_squared;
pub(crate) mod class_counts;
pub(crate) mod feature_weights;
pub(crate) mod features;
