//! Options for loading correction rules, and for the word lists that templates read.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use chunkwright::WordVectors;
use clap::Args;
use iob_io::{Corpus, ReadOptions};
use ntpc::{Corrector, MAX_FILE_BYTES, Rules};
use windowing::{Clusters, Gazetteer, MAX_RESOURCE_BYTES, Resources};

use super::progress::with_spinner;
use super::{exit_code, input, messages};

const WORD_LISTS_HEADING: &str = "Word lists";
pub const RULES_HEADING: &str = "Correction rules";

// Flatten each of these into a subcommand's arguments.
#[derive(Args)]
pub struct ResourceArguments {
    /// A list of phrases, each perhaps with a tab and a type; may be repeated [default NAME: the file's stem]
    #[arg(long, value_name = "[NAME=]FILE", help_heading = WORD_LISTS_HEADING)]
    gazetteer: Vec<PathBuf>,
    /// Word clusters, as `bits word count` or `word class`; may be repeated
    #[arg(long, value_name = "[NAME=]FILE", help_heading = WORD_LISTS_HEADING)]
    clusters: Vec<PathBuf>,
    /// Pretrained word vectors: a Hugging Face model's name or directory, or a word2vec, GloVe or fastText text file
    #[arg(long, value_name = "SOURCE", help_heading = WORD_LISTS_HEADING)]
    vectors: Option<PathBuf>,
}

/// The files that a rule file may depend on.
#[derive(Args)]
pub struct RuleResourceArguments {
    /// The labelled corpus that rules were learned from, if they read `lexicon`, `entities` or `vectorclass`
    #[arg(long, value_name = "FILE", help_heading = WORD_LISTS_HEADING)]
    training: Option<PathBuf>,
    #[command(flatten)]
    resources: ResourceArguments,
}

impl ResourceArguments {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let arguments = self.gazetteer.iter().chain(&self.clusters);
        arguments
            .map(|argument| split_name_and_path(argument).1)
            .chain(self.vectors.as_deref())
    }

    pub fn read(&self) -> anyhow::Result<Resources> {
        Ok(Resources {
            gazetteers: read_word_lists(&self.gazetteer, Gazetteer::from_bytes)?,
            clusters: read_word_lists(&self.clusters, Clusters::from_bytes)?,
            vectors: self.vectors.as_deref().map(read_vectors).transpose()?,
        })
    }
}

impl RuleResourceArguments {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.resources.paths().chain(self.training.as_deref())
    }

    pub fn load_corrector(&self, path: &Path) -> anyhow::Result<Corrector> {
        let read = |path| input::read_corpus(path, &ReadOptions::default());
        let training = self.training.as_deref().map(read).transpose()?;
        load_corrector(path, &self.resources.read()?, training.as_ref())
    }
}

/// Reads a rule file.
pub fn load_corrector(
    path: &Path,
    resources: &Resources,
    training: Option<&Corpus>,
) -> anyhow::Result<Corrector> {
    let name = input::format_name(path);
    let rules = Rules::from_bytes(&name, &input::read_bytes(path, MAX_FILE_BYTES)?)?;
    match Corrector::new(rules, resources, training) {
        Err(error @ ntpc::Error::NeedsTraining(_)) => Err(exit_code::make_usage_error(format!(
            "{name}: {error}; name it with --training"
        ))),
        corrector => corrector.context(name),
    }
}

fn read_vectors(source: &Path) -> anyhow::Result<Arc<WordVectors>> {
    if input::is_stdio(source) {
        return Ok(WordVectors::read_text(&input::format_name(source), io::stdin())?.into());
    }
    let path = model_hub::resolve_source(source, !messages::is_quiet())?;
    Ok(with_spinner("reading vectors", |_| WordVectors::read(path))?.into())
}

fn read_word_lists<T>(
    arguments: &[PathBuf],
    parse: fn(&str, &[u8]) -> Result<T, windowing::Error>,
) -> anyhow::Result<BTreeMap<String, T>> {
    let mut lists = BTreeMap::new();
    for (name, path) in arguments
        .iter()
        .map(|argument| split_name_and_path(argument))
    {
        let list = parse(
            &input::format_name(path),
            &input::read_bytes(path, MAX_RESOURCE_BYTES)?,
        )?;
        if lists.insert(name.clone(), list).is_some() {
            let message = format!("two word lists are called {name}; write NAME=FILE");
            return Err(exit_code::make_usage_error(message));
        }
    }
    Ok(lists)
}

fn split_name_and_path(argument: &Path) -> (String, &Path) {
    let named = argument.to_str().and_then(|text| text.split_once('='));
    if let Some((name, path)) = named.filter(|_| !argument.exists()) {
        return (name.to_owned(), Path::new(path));
    }
    let stem = argument.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    (name, argument)
}
