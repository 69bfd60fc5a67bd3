//! The models against reference implementations that enumerate every labelling.

mod decoding;
mod many_labels;
mod markov;
mod online;
mod reference;
mod stochastic;
mod stored;
mod training;
