//! python-crfsuite, through `crfsuite.py`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use iob_io::{Corpus, Separator};
use serde::Deserialize;
use tempfile::NamedTempFile;

pub const SCRIPT: &str = include_str!("crfsuite.py");
const REQUIREMENT: Option<&str> = Some("PyPI's python-crfsuite");

pub struct Peer<'a> {
    pub python: &'a Path,
    /// `paper` or `rich`.
    pub recipe: &'a str,
    pub model: PathBuf,
}

#[derive(Deserialize)]
pub struct Training {
    pub loss: f64,
    /// Without feature extraction.
    pub seconds: f64,
}

/// Each time is the best of several runs.
#[derive(Deserialize)]
pub struct Tagging {
    pub loading_seconds: f64,
    /// With feature extraction, in Python.
    pub seconds: f64,
    pub seconds_without_extraction: f64,
    pub labels: Vec<String>,
}

impl Peer<'_> {
    /// Writes the model. Also returns the peak megabytes.
    pub fn train(&self, corpus: &Corpus) -> Result<(Training, f64)> {
        let file = write_temporary_corpus(corpus)?;
        super::run(&self.build_command("train", file.path())?, REQUIREMENT)?.parse_json()
    }

    pub fn tag(&self, corpus: &Corpus, runs: usize) -> Result<Tagging> {
        let file = write_temporary_corpus(corpus)?;
        let process_output = super::run(&self.build_tag_command(file.path(), runs)?, REQUIREMENT)?;
        Ok(process_output.parse_json()?.0)
    }

    /// `file` has tab-separated columns, with a label last.
    pub fn build_tag_command(&self, file: &Path, runs: usize) -> Result<Command> {
        let mut command = self.build_command("tag", file)?;
        command.arg(runs.to_string());
        Ok(command)
    }

    fn build_command(&self, job: &str, file: &Path) -> Result<Command> {
        let mut command = super::build_python_command(self.python, SCRIPT)?;
        command.args([job, self.recipe]).arg(&self.model).arg(file);
        Ok(command)
    }
}

/// Writes `corpus` to a temporary file, in the format that the script reads.
pub fn write_temporary_corpus(corpus: &Corpus) -> Result<NamedTempFile> {
    let file = NamedTempFile::new()?;
    corpus.write_with(File::create(&file)?, Some(Separator::Tab), None)?;
    Ok(file)
}
