//! Dynamic programming over a linear chain of scores, shared by inference and training.

pub(crate) mod forward_backward;
pub(crate) mod log_space;
pub(crate) mod sparse_step;
pub(crate) mod transitions;
pub(crate) mod viterbi;
