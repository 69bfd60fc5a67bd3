//! Tests of the public API: a module for each part, linked once.

mod corruption;
mod default_recipe;
mod explanation;
mod extension;
mod file;
mod fixtures;
mod long_sentences;
mod nested;
mod normalisation;
mod privacy;
mod segmentation;
mod spans;
mod stream;
mod support;
mod tagger;
mod vectors;
mod viterbi;
