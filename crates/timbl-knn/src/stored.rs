//! The serialised layout of a [`Schema`] in a saved model, decoupled from the public type.
//!
//! A released layout never changes: a new format version gets new types.

use instances::{Feature, FeatureKind, Schema, Vocabulary};
use serde::{Deserialize, Serialize};

/// A [`Schema`] as saved since format version 1. Convert with `From`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SchemaV1 {
    features: Vec<FeatureV1>,
    classes: Vocabulary,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct FeatureV1 {
    name: String,
    values: Vocabulary,
    #[serde(with = "FeatureKindV1")]
    kind: FeatureKind,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "FeatureKind")]
enum FeatureKindV1 {
    Nominal,
    Numeric,
    Set,
}

impl From<Schema> for SchemaV1 {
    fn from(Schema { features, classes }: Schema) -> Self {
        let store = |Feature { name, values, kind }| FeatureV1 { name, values, kind };
        let features = features.into_iter().map(store).collect();
        Self { features, classes }
    }
}

impl From<SchemaV1> for Schema {
    fn from(SchemaV1 { features, classes }: SchemaV1) -> Self {
        let restore = |FeatureV1 { name, values, kind }| Feature { name, values, kind };
        let features = features.into_iter().map(restore).collect();
        Self { features, classes }
    }
}
