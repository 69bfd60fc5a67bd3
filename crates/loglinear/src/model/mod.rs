//! The trained models, and their conversion to and from plain data.

pub(crate) mod crf;
pub(crate) mod feedback;
pub(crate) mod markov;
pub(crate) mod maxent;
