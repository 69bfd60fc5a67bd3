//! End-to-end tests of the binary, in one test crate so that it is linked once.

/// One module for each subcommand.
mod commands {
    mod compare;
    mod convert;
    mod correct;
    mod eval;
    mod explain;
    mod inspect;
    mod ripper;
    mod tag;
    mod timbl;
    mod train;
    mod tune;
    mod validate;
}

mod atomic_writes;
mod brat_directory;
mod documents;
mod general;
mod multiple_outputs;
mod nested;
mod records;
mod resampling;
mod samples;
mod saved_bases;
mod scratch;
mod snapshots;
mod walkthrough;
