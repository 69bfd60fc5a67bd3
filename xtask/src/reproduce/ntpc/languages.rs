//! The paper's four languages: their files, and its figures for them.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Options;
use super::dataset::Dataset;
use crate::corpora::{self, Split};

pub struct Language {
    /// The stem of its files.
    pub code: &'static str,
    pub name: &'static str,
    directory: &'static str,
    /// The paper's F without and with NTPC: for bracketing, then for classification.
    pub paper: [[f64; 2]; 2],
}

/// In the order of the paper's Table 1.
pub const LANGUAGES: [Language; 4] = [
    DUTCH,
    Language {
        code: "eng",
        name: "English",
        directory: "conll2003",
        paper: [[94.49, 94.64], [88.16, 88.37]],
    },
    Language {
        code: "deu",
        name: "German",
        directory: "conll2003",
        paper: [[73.62, 73.64], [66.34, 66.37]],
    },
    Language {
        code: "esp",
        name: "Spanish",
        directory: "conll2002",
        paper: [[88.50, 88.91], [73.32, 73.72]],
    },
];

pub const DUTCH: Language = Language {
    code: "ned",
    name: "Dutch",
    directory: "conll2002",
    paper: [[89.33, 89.68], [71.91, 72.07]],
};

impl Language {
    /// `None` if none of its files is in the data directory.
    pub fn read(&self, data: &Path, options: &Options) -> Result<Option<Dataset>> {
        let paths = ["train", "testb", "testa"].map(|part| {
            data.join(self.directory)
                .join(format!("{}.{part}", self.code))
        });
        if !paths.iter().any(|path| path.exists()) {
            return Ok(None);
        }
        let read = |path: &Path| {
            ensure!(
                path.exists(),
                "{} is missing, though other {} files are there",
                path.display(),
                self.name
            );
            let is_german = self.code == "deu";
            corpora::read(path, is_german.then_some(&options.german_encoding))
        };
        let [train, test, development] = &paths;
        let split = Split {
            name: format!("CoNLL-{} {}", &self.directory["conll".len()..], self.name),
            train: read(train)?,
            test: read(test)?,
        };
        let development = development.exists().then(|| read(development));
        Dataset::new(self.code, self.name, split, development.transpose()?).map(Some)
    }
}
