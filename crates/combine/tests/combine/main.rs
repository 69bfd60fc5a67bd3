//! The crate through its public interface.

mod corruption;
mod rules;
mod viterbi;
