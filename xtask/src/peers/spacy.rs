//! spaCy's entity recogniser, through `spacy_ner.py`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use iob_io::{Corpus, Scheme};
use serde::Deserialize;

use super::crfsuite::write_temporary_corpus;

pub const SCRIPT: &str = include_str!("spacy_ner.py");
const REQUIREMENT: Option<&str> = Some("PyPI's spacy");

pub struct Peer<'a> {
    pub python: &'a Path,
    /// A directory.
    pub model: PathBuf,
}

#[derive(Deserialize)]
struct Training {
    seconds: f64,
}

#[derive(Deserialize)]
pub struct Tagging {
    /// The best of several runs.
    pub seconds: f64,
    pub labels: Vec<String>,
}

impl Peer<'_> {
    /// Writes the model that scores best on `development`, and returns the processor seconds.
    pub fn train(&self, train: &Corpus, development: &Corpus) -> Result<f64> {
        let write = |corpus: &Corpus| write_temporary_corpus(&corpus.convert(Scheme::Iob2)?);
        let (train, development) = (write(train)?, write(development)?);
        let mut command = self.build_command("train")?;
        command.args([train.path(), development.path()]);
        let (training, _) = super::run(&command, REQUIREMENT)?.parse_json::<Training>()?;
        Ok(training.seconds)
    }

    pub fn tag(&self, corpus: &Corpus, runs: usize) -> Result<Tagging> {
        let (file, mut command) = (write_temporary_corpus(corpus)?, self.build_command("tag")?);
        command.arg(file.path()).arg(runs.to_string());
        Ok(super::run(&command, REQUIREMENT)?.parse_json()?.0)
    }

    fn build_command(&self, job: &str) -> Result<Command> {
        let mut command = super::build_python_command(self.python, SCRIPT)?;
        command
            .arg(job)
            .arg(&self.model)
            .env("OMP_NUM_THREADS", "1");
        Ok(command)
    }
}
