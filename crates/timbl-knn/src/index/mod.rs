//! The data structures that training builds and a search reads.
//!
//! | Term | Meaning | Defined in |
//! |---|---|---|
//! | stored row | all training rows that are equal on the features in use | [`row_store`] |
//! | value group | values of a feature that no query can distinguish | [`features::feature_column`] |
//! | code, key, region | a cluster of value groups; a part of a code; a subtree of codes | [`features::codebook`] |
//! | block, stage | up to 64 similar stored rows; four features | [`blocks`] |
//! | term | one feature's weighted difference | [`features::distance_table`] |

pub(crate) mod blocks;
pub(crate) mod features;
pub(crate) mod ib2;
pub(crate) mod partition;
pub(crate) mod presence;
pub(crate) mod query;
pub(crate) mod row_store;
pub(crate) mod search_index;
pub(crate) mod trie;
pub(crate) mod value_groups;
