//! The files that features are timed on.
//!
//! Each size has a directory with `train`, `test`, `test` as running `text`, the labels of two systems
//! in `tagged` and `other`, and windows of seven words in `train.table` and `test.table`. Models and
//! rules, all learned at the normal size, are in the parent directory.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use instances::Vocabulary;
use iob_io::{Corpus, Separator};
use tempfile::TempDir;

use super::catalogue::{LEARNERS, TABLE_FORMAT};
use super::growth::grow_corpus;
use crate::bench::Arguments;
use crate::binary::run_and_capture;
use crate::corpora;

/// The JNLPBA test set, which no default was tuned on. Its first half is for training.
const CORPUS: &str = "genia/Genia4EReval2.iob2";

pub const ONE_SENTENCE: &str = "sentence";
pub const TENTH: &str = "tenth";
pub const NORMAL: &str = "normal";
pub const LARGE: &str = "large";

pub struct Inputs<'a> {
    root: TempDir,
    binary: &'a Path,
}

impl<'a> Inputs<'a> {
    pub fn write(arguments: &'a Arguments) -> Result<Self> {
        let inputs = Self {
            root: tempfile::tempdir()?,
            binary: arguments.binary.resolve_path()?,
        };
        let corpus = corpora::read_fetched(&arguments.data, CORPUS)?;
        let half = corpus.n_sentences() / 2;
        let n_sentences = (arguments.features.sentences).map_or(half, |n| n.clamp(10, half));
        let mut words = Vocabulary::default();
        for (seed, (name, start)) in (1..).zip([("train", 0), ("test", half)]) {
            let first = |n| corpus.select(start..start + n);
            let normal = first(n_sentences)?;
            for (size, part) in [
                (ONE_SENTENCE, first(1)?),
                (TENTH, first(n_sentences / 10)?),
                (LARGE, grow_corpus(&normal, 10, seed)?),
                (NORMAL, normal),
            ] {
                let types = BTreeSet::from_iter(part.sentences().flat_map(|s| s.column(0)));
                let (n_tokens, n_types) = (part.n_tokens(), types.len());
                eprintln!("{size} {name}: {n_tokens} tokens of {n_types} words");
                let path = inputs.get_directory(size).join(name);
                fs::create_dir_all(inputs.get_directory(size))?;
                part.write_with(File::create(&path)?, Some(Separator::Tab), None)?;
                fs::write(
                    path.with_extension("table"),
                    format_windows(&part, &mut words),
                )?;
                if name == "test" {
                    fs::write(path.with_file_name("text"), format_text(&part))?;
                }
            }
        }
        inputs.train_models()?;
        Ok(inputs)
    }

    pub fn get_directory(&self, size: &str) -> PathBuf {
        self.root.path().join(size)
    }

    /// Builds a `chunkwright` command with `arguments`, to run in the directory of `size`.
    pub fn build_command(&self, size: &str, arguments: &str) -> Command {
        let mut command = Command::new(self.binary);
        command.args(arguments.split(' '));
        command.current_dir(self.get_directory(size));
        command
    }

    fn train_models(&self) -> Result<()> {
        let run = |size, arguments: &str| run_and_capture(&mut self.build_command(size, arguments));
        for learner in LEARNERS {
            let (name, flags) = (learner.name, learner.format_flags());
            run(NORMAL, &format!("train train -o ../{name}.model{flags}"))?;
        }
        for size in [ONE_SENTENCE, NORMAL, LARGE] {
            run(size, "tag ../crf.model test -o tagged")?;
            run(size, "tag ../memm.model test -o other")?;
        }
        run(NORMAL, "correct learn tagged -o ../fixes.rules")?;
        let ripper = format!("ripper train.table {TABLE_FORMAT} --save ../ripper.rules");
        run(NORMAL, &ripper).map(drop)
    }
}

/// A paragraph for each sentence.
fn format_text(corpus: &Corpus) -> String {
    let sentences = corpus.sentences();
    let paragraphs = sentences.map(|s| Vec::from_iter(s.column(0)).join(" ") + "\n\n");
    paragraphs.collect()
}

/// Formats each word as its symbol in `words`, which needs no quoting in any format.
fn format_windows(corpus: &Corpus, words: &mut Vocabulary) -> String {
    let mut table = String::new();
    for sentence in corpus.sentences() {
        let padded = [""; 3].into_iter().chain(sentence.column(0)).chain([""; 3]);
        let cells = Vec::from_iter(padded.map(|word| format!("w{} ", words.intern(word))));
        for (window, label) in cells.windows(7).zip(sentence.labels()) {
            table += &format!("{}{label}\n", window.concat());
        }
    }
    table
}
