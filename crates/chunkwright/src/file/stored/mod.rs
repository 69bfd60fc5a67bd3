//! The layouts of saved files, apart from the public types that they describe.
//!
//! Each layout lists its own fields and variants in their saved order. Reordering a public type
//! cannot change a file, and adding to one fails to compile until its layout handles the addition.
//! A released layout never changes: a new format version gets new types.

mod knn;
mod knn_model;
mod linear;
mod scheme;

pub(crate) use self::knn::SettingsV1 as KnnSettingsV1;
pub use self::knn_model::SavedKnn;
pub use self::linear::CrfWeights;
pub(crate) use self::linear::{CrfV1, FeedbackV1, MarkovV1};
pub(crate) use self::scheme::SchemeV1;
