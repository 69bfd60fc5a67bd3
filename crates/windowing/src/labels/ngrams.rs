//! Class n-grams: one class for the n labels around a token.

use std::iter::repeat_n;

use instances::{FastMap, Groups, Symbol, Vocabulary};

use crate::error::Error;
use crate::limits::MAX_NGRAM;
use crate::symbols::PADDING_NAME;

/// A class for each token that stands for the n labels centred on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassNgrams {
    n: usize,
    classes: Vec<Symbol>,
    table: Vec<Option<Symbol>>,
}

impl ClassNgrams {
    /// Interns the n-grams of `labels`, which has one label per token, in order of first appearance.
    ///
    /// # Errors
    /// If `n` is even or above [`MAX_NGRAM`], or there is not one label for each row of `sentences`.
    pub fn new(n: usize, labels: &[Symbol], sentences: &Groups) -> Result<Self, Error> {
        if n.is_multiple_of(2) || n > MAX_NGRAM {
            return Err(Error::NgramSize(n));
        }
        if labels.len() != sentences.n_rows() {
            return Err(Error::LabelCount {
                n_tokens: sentences.n_rows(),
                n_labels: labels.len(),
            });
        }
        let mut known: FastMap<Box<[Option<Symbol>]>, Symbol> = FastMap::default();
        let (mut classes, mut table) = (Vec::with_capacity(labels.len()), Vec::new());
        let mut padded = Vec::new();
        for rows in sentences.iter() {
            padded.clear();
            padded.extend(repeat_n(None, n / 2));
            padded.extend(labels[rows].iter().copied().map(Some));
            padded.extend(repeat_n(None, n / 2));
            classes.extend(padded.windows(n).map(|ngram| {
                known.get(ngram).copied().unwrap_or_else(|| {
                    let class = known.len() as Symbol;
                    known.insert(ngram.into(), class);
                    table.extend_from_slice(ngram);
                    class
                })
            }));
        }
        Ok(Self { n, classes, table })
    }

    /// The number of labels in a class.
    pub fn n(&self) -> usize {
        self.n
    }

    /// Each token's class.
    pub fn classes(&self) -> &[Symbol] {
        &self.classes
    }

    /// The labels of each class, concatenated: n entries from left to right. `None` is outside the sentence.
    pub fn table(&self) -> &[Option<Symbol>] {
        &self.table
    }

    /// A name for each class, such as `<pad>|B-DNA|I-DNA`, with `?` for a symbol not in `labels`.
    ///
    /// The names are for printing, and cannot be looked up: a label may itself hold a `|`.
    pub fn names(&self, labels: &Vocabulary) -> Vocabulary {
        let name = |entry: &Option<Symbol>| {
            entry.map_or(PADDING_NAME, |label| labels.name(label).unwrap_or("?"))
        };
        let mut names = Vocabulary::default();
        for ngram in self.table.chunks(self.n) {
            names.reserve(&ngram.iter().map(name).collect::<Vec<_>>().join("|"));
        }
        names
    }
}
