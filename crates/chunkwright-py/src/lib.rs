//! `chunkwright._native`, the extension module of the Python package.
//!
//! It converts Python's values for the libraries and back, and runs their work without the GIL. The
//! public interface, with its defaults and docstrings, is in `python/chunkwright`.

mod convert;
mod errors;
mod jobs;
mod metrics;
mod models;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        convert::corpus::{Corpus, read_corpus, read_records, read_texts},
        convert::training_options::list_training_options,
        metrics::{Evaluation, extract_entities, read_gold_lists, read_paired_lists},
        models::{corrector::Corrector, crf::Crf, ripper::Ripper, tagger::Tagger, timbl::Timbl},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
