//! The options that run an experiment on a user's own corpus.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::corpora::Split;

/// A corpus of the user's.
#[derive(clap::Args, Default)]
pub struct CustomCorpus {
    /// Train on this labelled file, in any format that `chunkwright train` reads; POS tags are optional
    #[arg(long, value_name = "FILE", requires = "test")]
    train: Option<PathBuf>,
    /// Test on this labelled file
    #[arg(long, value_name = "FILE", requires = "train")]
    test: Option<PathBuf>,
    /// The encoding of those two files, such as latin1 [default: UTF-8]
    #[arg(long, value_name = "NAME", requires = "train")]
    encoding: Option<String>,
}

impl CustomCorpus {
    /// Reads `train` and `test`, or returns `None` if they were not given.
    pub fn read(&self) -> Result<Option<Split>> {
        let (Some(train), Some(test)) = (&self.train, &self.test) else {
            return Ok(None);
        };
        let name = format!("{} and {}", train.display(), test.display());
        let split = Split::read(name, train, test, self.encoding.as_deref())?;
        let (n_train, n_test) = (split.train.n_columns(), split.test.n_columns());
        ensure!(
            n_train == n_test,
            "{} has {n_train} columns before its labels, but {} has {n_test}",
            train.display(),
            test.display()
        );
        Ok(Some(split))
    }
}
