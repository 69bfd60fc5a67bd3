//! Cross-validation folds that keep documents whole.

use std::ops::Range;

use instances::{Folds, Groups};
use iob_io::Corpus;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::segments::split_marked_segments;

/// Returns the sentence ranges that a split into `n_folds` folds or samples must keep whole.
/// They are in order and cover `corpus`.
///
/// Names and errors recur within a document, so a split inside one leaks held-out labels.
/// The result is the first of these partitions that is balanced:
///
/// 1. the documents between markers;
/// 2. the [`split_marked_segments`], which split long documents into segments;
/// 3. single sentences, which always qualify.
///
/// A partition is balanced if it has at least `n_folds` ranges, and none has more than twice the
/// sentences of an average fold. A larger range, such as a whole file appended to another, would
/// be held out all at once, with no similar text left to train on.
pub fn find_fold_groups(corpus: &Corpus, n_folds: usize) -> Vec<Range<usize>> {
    let n_sentences = corpus.n_sentences();
    let is_balanced = |groups: &Vec<Range<usize>>| {
        groups.len() >= n_folds
            && (groups.iter()).all(|group| group.len() * n_folds <= 2 * n_sentences)
    };
    [
        corpus.marked_documents().collect(),
        split_marked_segments(corpus),
    ]
    .into_iter()
    .find(is_balanced)
    .unwrap_or_else(|| (0..n_sentences).map(|idx| idx..idx + 1).collect())
}

/// How a training corpus is split, so that `lexicon` and `entities` describe each fold from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldOut {
    /// At least 2; 10 by default. A corpus with fewer sentences has a fold for each.
    pub n_folds: usize,
    /// The seed of the split.
    pub seed: u64,
}

impl Default for HeldOut {
    fn default() -> Self {
        Self {
            n_folds: 10,
            seed: 1,
        }
    }
}

impl HeldOut {
    /// Returns the fold index of each sentence of `corpus`.
    pub(crate) fn assign_folds(self, corpus: &Corpus) -> Result<Vec<usize>, Error> {
        let n_sentences = corpus.n_sentences();
        if n_sentences < 2 {
            return Ok(vec![0; n_sentences]);
        }
        let groups = find_fold_groups(corpus, self.n_folds);
        let groups = Groups::from_lengths(groups.iter().map(Range::len));
        let folds = Folds::new(&groups, self.n_folds.min(n_sentences), self.seed)?;
        folds.held_out(|fold, _, sentences| Ok(vec![fold; sentences.len()]))
    }
}
