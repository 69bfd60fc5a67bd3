//! Fits the weights of a segmenter to a corpus.

mod perceptron;
pub(crate) mod spans;
pub(crate) mod tokens;
