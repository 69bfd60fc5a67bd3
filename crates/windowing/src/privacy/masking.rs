//! Training on a corpus in which rare words have been replaced, without losing their features.

use serde::{Deserialize, Serialize};

use crate::privacy::rarity::DocumentIndex;
use crate::symbols::track::Track;
use crate::symbols::value_table::{ValueHash, ValueTable};
use crate::template::source::{Input, Source, Transform};

/// The metadata that [`Encoder::learn_private`](crate::Encoder::learn_private) needs about a corpus.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The documents by which rarity is counted.
    pub documents: DocumentIndex,
    /// The cells that replace words of an earlier corpus.
    pub masked_cells: Vec<MaskedCell>,
}

/// A cell whose text replaces a word of which only hashes are known.
#[derive(Clone, Copy, Debug)]
pub struct MaskedCell {
    /// Its corpus-wide token index.
    pub token_idx: usize,
    /// Its column.
    pub column: usize,
    /// The word that it replaces.
    pub original: WordHashes,
}

/// The hashes of a word as written and in lower case; `None` for a form that is not a value of the encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WordHashes(pub(crate) [Option<ValueHash>; 2]);

impl Provenance {
    /// Creates the provenance of an unmasked `corpus`.
    pub fn new(corpus: &iob_io::Corpus) -> Self {
        Self {
            documents: DocumentIndex::new(corpus),
            masked_cells: Vec::new(),
        }
    }

    /// Gives each masked cell in the `track` of a whole-word `source` the value of its original.
    pub(crate) fn unmask(&self, source: &Source, values: &mut ValueTable, track: &mut Track) {
        let Some((column, form_idx)) = source.find_word_form() else {
            return;
        };
        for cell in self
            .masked_cells
            .iter()
            .filter(|cell| cell.column == column)
        {
            if let Some(hash) = cell.original.0[form_idx] {
                track.set(cell.token_idx, values.intern_hash(hash));
            }
        }
    }
}

impl Source {
    /// If its value is a whole cell: the column, and the index of that form in [`WordHashes`].
    pub(crate) fn find_word_form(&self) -> Option<(usize, usize)> {
        match (self.input, &self.transforms[..], &self.terminal_step) {
            (Input::Column(column), [], None) => Some((column, 0)),
            (Input::Column(column), [Transform::Lower], None) => Some((column, 1)),
            _ => None,
        }
    }
}
