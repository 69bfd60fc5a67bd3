//! Where a training corpus may be cut into samples and folds.
//!
//! A name recurs within its document. Holding out single sentences would let a learner find it in
//! the others, and so favour settings and rules that memorise.

use instances::{Folds, Groups};
use iob_io::Corpus;
use serde::{Deserialize, Serialize};
use windowing::find_fold_groups;

use crate::Error;

/// Samples need many groups, so documents and segments stay whole only if there are this many.
const MIN_GROUPS: usize = 40;

/// The lengths, in tokens, of the sentences and of the runs of them that stay whole.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct FoldGroups {
    sentence_lengths: Vec<u32>,
    part_lengths: Vec<u32>,
}

impl FoldGroups {
    pub fn new(corpus: &Corpus) -> Self {
        let sentence_lengths: Vec<u32> = corpus
            .sentences()
            .map(|sentence| sentence.len() as u32)
            .collect();
        let part_lengths = find_fold_groups(corpus, MIN_GROUPS)
            .into_iter()
            .map(|piece| sentence_lengths[piece].iter().sum())
            .collect();
        Self {
            sentence_lengths,
            part_lengths,
        }
    }

    pub fn append(&mut self, other: Self) {
        self.sentence_lengths.extend(other.sentence_lengths);
        self.part_lengths.extend(other.part_lengths);
    }

    pub fn sentences(&self) -> Groups {
        groups(&self.sentence_lengths)
    }

    pub fn whole(&self) -> Groups {
        groups(&self.part_lengths)
    }

    /// With fewer parts than `n_folds`, each is a fold.
    pub fn folds(&self, n_folds: usize, seed: u64) -> Result<Folds, Error> {
        if self.part_lengths.len() < 2 {
            let message =
                "rules are learned from held-out sentences, so the corpus needs at least two";
            return Err(Error::Limit {
                message: message.to_owned(),
                hint: None,
            });
        }
        Ok(Folds::new(
            &self.whole(),
            n_folds.min(self.part_lengths.len()),
            seed,
        )?)
    }

    /// The sentences of a sample of `tokens`, as groups of its own rows.
    pub fn sentences_of(&self, tokens: &[usize]) -> Groups {
        Groups::from_lengths(
            self.indices(tokens)
                .map(|idx| self.sentence_lengths[idx] as usize),
        )
    }

    /// The sentences of a sample of `tokens`, as a corpus.
    pub fn select(&self, corpus: &Corpus, tokens: &[usize]) -> Result<Corpus, Error> {
        Ok(corpus.select(self.indices(tokens))?)
    }

    fn indices(&self, tokens: &[usize]) -> impl Iterator<Item = usize> {
        let starts: Vec<usize> = self.sentences().iter().map(|rows| rows.start).collect();
        tokens
            .iter()
            .filter_map(move |token| starts.binary_search(token).ok())
    }
}

fn groups(lengths: &[u32]) -> Groups {
    Groups::from_lengths(lengths.iter().map(|&length| length as usize))
}
