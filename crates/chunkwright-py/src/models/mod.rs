//! One Python class for each kind of trained model. Pickles refer to these classes by name.

pub mod corrector;
pub mod crf;
pub mod ripper;
pub mod tagger;
pub mod timbl;
