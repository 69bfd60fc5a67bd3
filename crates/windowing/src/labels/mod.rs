//! Labels and label n-grams as class symbols.

pub(crate) mod ngrams;

use instances::{Groups, Symbol, Vocabulary};
use iob_io::{Corpus, Sentence};

use crate::error::Error;

/// A corpus's labels as symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    /// The distinct labels, in order of first appearance.
    pub vocabulary: Vocabulary,
    /// Each token's label.
    pub symbols: Vec<Symbol>,
}

impl Labels {
    /// Interns the labels of `corpus`.
    ///
    /// # Errors
    /// [`Error::Corpus`] if it has no tokens or no labels.
    pub fn new(corpus: &Corpus) -> Result<Self, Error> {
        corpus.require_labels()?;
        let mut vocabulary = Vocabulary::default();
        let mut symbols = Vec::with_capacity(corpus.n_tokens());
        for sentence in corpus.sentences() {
            symbols.extend(sentence.labels().map(|label| vocabulary.intern(label)));
        }
        Ok(Self {
            vocabulary,
            symbols,
        })
    }
}

/// The rows of each sentence of a corpus.
pub fn sentence_groups(corpus: &Corpus) -> Groups {
    Groups::from_lengths(corpus.sentences().map(Sentence::len))
}
