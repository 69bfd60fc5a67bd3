//! Exact nearest-neighbour search. `instance_base` is the entry point and selects the algorithm.

mod branch_and_bound;
mod candidates;
mod dot_product;
mod evaluator;
pub(crate) mod instance_base;
mod lower_bounds;
mod overlap_counting;
pub(crate) mod tile;
