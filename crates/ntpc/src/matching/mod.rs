//! Finds the targets at which the conditions of a rule hold.

pub(crate) mod context;
pub(crate) mod inverted_index;
pub(crate) mod rule_trie;
