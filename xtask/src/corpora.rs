//! Finding and reading the corpora that experiments and benchmarks use.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use iob_io::{Corpus, ReadOptions};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::files::format_hex;

/// A corpus in the data directory, by its training and test file.
#[derive(Clone, Copy)]
pub struct Source {
    pub name: &'static str,
    pub files: [&'static str; 2],
}

pub const GENIA: Source = Source {
    name: "GENIA 3.02 with the five JNLPBA types",
    files: ["genia/genia.train", "genia/genia.test"],
};

pub const MEDMENTIONS: Source = Source {
    name: "MedMentions stand-in for MED",
    files: ["medmentions/mm12.train", "medmentions/mm12.test"],
};

pub const CONLL_2000: Source = Source {
    name: "CoNLL-2000",
    files: ["conll2000/train.txt", "conll2000/test.txt"],
};

pub const DUTCH: Source = Source {
    name: "CoNLL-2002 Dutch",
    files: ["conll2002/ned.train", "conll2002/ned.testb"],
};

pub const SPANISH: Source = Source {
    name: "CoNLL-2002 Spanish",
    files: ["conll2002/esp.train", "conll2002/esp.testb"],
};

pub const NCBI: Source = Source {
    name: "NCBI disease",
    files: ["ncbi-disease/train.tsv", "ncbi-disease/test.tsv"],
};

pub const NCBI_PUBTATOR: Source = Source {
    name: "NCBI disease, PubTator",
    files: [
        "ncbi-disease/pubtator/NCBItrainset_corpus.txt",
        "ncbi-disease/pubtator/NCBItestset_corpus.txt",
    ],
};

pub const MEDDOCAN: Source = Source {
    name: "MEDDOCAN",
    files: ["meddocan/train/brat", "meddocan/test/brat"],
};

pub const GENIA_ABSTRACTS: Source = Source {
    name: "GENIA's original abstracts",
    files: ["genia/abstracts/train", "genia/abstracts/test"],
};

pub const WNUT_17: Source = Source {
    name: "WNUT-17",
    files: ["wnut17/wnut17train.conll", "wnut17/emerging.test.annotated"],
};

/// Labelled training and test corpora, with their name in reports.
pub struct Split {
    pub name: String,
    pub train: Corpus,
    pub test: Corpus,
}

/// A file that `cargo xtask fetch` would have put in the data directory.
#[derive(Debug, thiserror::Error)]
#[error("{} is missing; get it with `{command}`", path.display())]
pub struct NotFetched {
    path: PathBuf,
    command: String,
}

/// A corpus's entry in `results.json`.
#[derive(Clone, Serialize)]
pub struct Summary {
    pub name: String,
    pub train_tokens: usize,
    pub test_tokens: usize,
    /// The checksum of the parsed sentences, which is independent of the file layout.
    pub sha256: String,
}

impl Source {
    pub fn is_in(&self, data: &Path) -> bool {
        self.files.iter().any(|file| data.join(file).exists())
    }

    pub fn read(&self, data: &Path) -> Result<Split> {
        Ok(Split {
            name: self.name.to_owned(),
            train: read_fetched(data, self.files[0])?,
            test: read_fetched(data, self.files[1])?,
        })
    }
}

impl Split {
    pub fn read(name: String, train: &Path, test: &Path, encoding: Option<&str>) -> Result<Self> {
        Ok(Self {
            name,
            train: read(train, encoding)?,
            test: read(test, encoding)?,
        })
    }

    /// The Dutch medical sample that is built into this program.
    pub fn sample() -> Result<Self> {
        let read = |name, bytes| Corpus::from_bytes(name, bytes, &ReadOptions::default());
        Ok(Self {
            name: "embedded Dutch medical sample (model-written, model-labelled)".to_owned(),
            train: read(
                "med-sample/train.conll",
                &include_bytes!("../../fixtures/med-sample/train.conll")[..],
            )?,
            test: read(
                "med-sample/test.conll",
                include_bytes!("../../fixtures/med-sample/test.conll"),
            )?,
        })
    }

    pub fn summarise(&self) -> Result<Summary> {
        let mut text = Vec::new();
        for corpus in [&self.train, &self.test] {
            corpus.write(&mut text)?;
            text.extend(corpus.n_tokens().to_le_bytes());
        }
        Ok(Summary {
            name: self.name.clone(),
            train_tokens: self.train.n_tokens(),
            test_tokens: self.test.n_tokens(),
            sha256: format_hex(&Sha256::digest(text)),
        })
    }
}

/// Reads the labelled `file` in `data`. If it is missing, the error is [`NotFetched`].
pub fn read_fetched(data: &Path, file: &str) -> Result<Corpus> {
    let path = data.join(file);
    let command = format_fetch_command(data);
    ensure!(path.exists(), NotFetched { path, command });
    read(&path, None)
}

/// Reads a labelled file, and prints the reader's warnings.
pub fn read(path: &Path, encoding: Option<&str>) -> Result<Corpus> {
    let format_option = |option: &str| match option {
        "encoding" => "--encoding".to_owned(),
        option => format!("`chunkwright convert --{}`", option.replace('_', "-")),
    };
    let options = ReadOptions {
        encoding: encoding.map(str::to_owned),
        ..ReadOptions::default()
    };
    let corpus =
        Corpus::read(path, &options).and_then(|corpus| corpus.require_labels().map(|()| corpus));
    let corpus = corpus.map_err(|error| anyhow!(error.describe(format_option)))?;
    corpus
        .warnings()
        .iter()
        .for_each(|warning| eprintln!("warning: {}", warning.describe(format_option)));
    Ok(corpus)
}

/// Formats the command that downloads into `data`, quoted for a shell.
pub fn format_fetch_command(data: &Path) -> String {
    match data.to_string_lossy() {
        directory if directory == "data" => "cargo xtask fetch".to_owned(),
        directory => format!(
            "cargo xtask fetch --data='{}'",
            directory.replace('\'', r"'\''")
        ),
    }
}
