//! A whole trained pipeline, and its file.

mod base_tagger;
mod batches;
mod column_taggers;
mod correction;
pub(crate) mod layers;
mod replay;
mod stored;
mod summary;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use iob_io::{Corpus, Scheme, Segmenter};
use ntpc::Corrector;
use serde::{Deserialize, Serialize};

pub(crate) use self::base_tagger::BaseTagger;
pub use self::batches::par_map_batches;
pub use self::column_taggers::Columns;
pub(crate) use self::column_taggers::FeatureColumn;
pub(crate) use self::correction::{describe_changes, intern_labels};
pub(crate) use self::replay::{ReplayData, build_replay_corpus};
use self::stored::{MODEL_FILE, TaggerV2, read_tagger};
pub use self::summary::{LayerSummary, StoredText, Summary, VectorSummary};
use crate::file::{Fault, LazyDecoded, read_file};
use crate::{Error, Recipe};

/// A trained pipeline from tokens to labels. It never changes, so threads can share it.
#[derive(Deserialize)]
#[serde(from = "TaggerV2")]
pub struct Tagger {
    pub(crate) sources: Vec<Source>,
    pub(crate) base: BaseTagger,
    /// Each corrects the output of the one before.
    pub(crate) correctors: Vec<Corrector>,
    /// The columns after the token.
    pub(crate) columns: Vec<FeatureColumn>,
    /// One for each source, unless the learner keeps its examples.
    pub(crate) replays: Vec<LazyDecoded<ReplayData>>,
    pub(crate) segmenter: Segmenter,
    /// From the outermost; empty unless the training data had nested spans.
    pub(crate) inner_layers: Vec<layers::InnerLayer>,
}

/// A corpus that a tagger was trained on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its file's name, without the directories.
    pub name: String,
    /// Its sentences.
    pub n_sentences: usize,
    /// Its tokens.
    pub n_tokens: usize,
    /// Its token and feature columns, whether or not the templates read them.
    pub n_columns: usize,
}

impl Tagger {
    /// One label for each token, in the scheme of the training corpus and of the outermost layer. Labels that `corpus` has
    /// are not read. If it was read from running text, the feature columns are predicted.
    ///
    /// # Errors
    /// If the corpus lacks a column that the features read, or has gold labels in place of it.
    pub fn tag(&self, corpus: &Corpus) -> Result<Vec<Cow<'_, str>>, Error> {
        let corpus = &self.ensure_feature_columns(corpus)?;
        let mut labels = self.base.tag(corpus)?;
        self.correct(corpus, &mut labels)?;
        Ok(labels)
    }

    /// How it was trained.
    pub fn recipe(&self) -> &Recipe {
        &self.base.recipe
    }

    /// How it splits raw text into tokens and sentences.
    pub fn segmenter(&self) -> &Segmenter {
        &self.segmenter
    }

    /// What it was trained on, oldest first.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The columns that input needs: the token, and the features after it.
    pub fn n_columns(&self) -> usize {
        let of_rules = self.rules().map(ntpc::Rules::n_columns);
        of_rules.fold(self.base.encoder.window().n_columns().max(1), usize::max)
    }

    /// The scheme of its output; `None` if its labels are not chunks.
    pub fn scheme(&self) -> Option<Scheme> {
        self.base.labelling.schemes.map(|schemes| schemes.output)
    }

    /// Replaces the file at `path` in one step.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(MODEL_FILE.save(path.as_ref(), self)?)
    }

    /// Reads a saved tagger of this or any earlier format version.
    ///
    /// # Errors
    /// [`Error::File`], which says if the file is foreign, newer, cut off or damaged.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(read_file(path.as_ref(), read_tagger)?)
    }

    /// The bytes that [`save`](Self::save) writes.
    ///
    /// # Errors
    /// If they would pass the limit of a file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Fault> {
        MODEL_FILE.encode(self)
    }

    /// Reads the bytes of a saved tagger.
    ///
    /// # Errors
    /// If they are foreign, newer, cut off or damaged.
    pub fn from_reader(input: impl Read) -> Result<Self, Fault> {
        read_tagger(input)
    }
}

impl Source {
    pub(crate) fn of(corpus: &Corpus) -> Self {
        // Models are passed on, and a path can give away a user's name.
        let name = Path::new(corpus.name())
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Self {
            name,
            n_sentences: corpus.n_sentences(),
            n_tokens: corpus.n_tokens(),
            n_columns: corpus.n_columns(),
        }
    }
}
