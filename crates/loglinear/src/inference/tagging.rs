//! Tagging of one sentence, or of a batch in parallel.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use instances::{Groups, SparseRows, Symbol};
use rayon::prelude::*;

use crate::examples::{check_rows, check_sentences, split_mut};
use crate::simd::count_blocks;
use crate::{Crf, Error, Lattice, Markov, WeightSums, Workspace, compute_row_width};

impl Crf {
    /// The most probable label of each row, found on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// [`Error::Length`] if the sentences do not cover the rows, and [`Error::NoPath`] if the
    /// allowed transitions leave a sentence no labelling.
    pub fn tag(&self, rows: &SparseRows, sentences: &Groups) -> Result<Vec<Symbol>, Error> {
        tag_sentences(rows, sentences, |workspace, sentence| {
            self.tag_sentence(rows, sentence, workspace)
        })
    }

    /// The most probable labels of the rows of one sentence, found on this thread.
    ///
    /// # Errors
    /// As [`Crf::lattice`] and [`Lattice::best`].
    pub fn tag_sentence<'a>(
        &self,
        rows: &SparseRows,
        sentence: Range<usize>,
        workspace: &'a mut Workspace,
    ) -> Result<&'a [Symbol], Error> {
        self.lattice(rows, sentence, workspace)?.best()?;
        Ok(&workspace.viterbi.labels)
    }

    /// Scores the rows of one sentence, on this thread.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there are no such rows.
    pub fn lattice<'a>(
        &'a self,
        rows: &SparseRows,
        sentence: Range<usize>,
        workspace: &'a mut Workspace,
    ) -> Result<Lattice<'a>, Error> {
        Lattice::new(self, rows, sentence, workspace)
    }

    /// Prepares to add state weights to `scores`, which has a [padded row](crate::compute_row_width) for each token.
    ///
    /// # Errors
    /// [`Error::Length`] unless `scores` consists of whole rows.
    pub fn sum_weights<'a>(
        &'a self,
        scores: &'a mut [f32],
        workspace: &'a mut Workspace,
    ) -> Result<WeightSums<'a>, Error> {
        self.check_score_rows(scores)?;
        let (blocks, scores) = (count_blocks(self.n_labels()), scores.as_chunks_mut().0);
        Ok(WeightSums::new(
            self.state_weights(),
            self.level,
            blocks,
            scores,
            &mut workspace.steps,
        ))
    }

    /// The lattice of one sentence whose state scores are given, as for [`sum_weights`](Self::sum_weights). Each score
    /// is finite, or minus infinity to rule a label out.
    ///
    /// # Errors
    /// As for `sum_weights`.
    pub fn create_lattice<'a>(
        &'a self,
        scores: &[f32],
        workspace: &'a mut Workspace,
    ) -> Result<Lattice<'a>, Error> {
        self.check_score_rows(scores)?;
        Ok(Lattice::from_scores(self, scores.as_chunks().0, workspace))
    }

    fn check_score_rows(&self, scores: &[f32]) -> Result<(), Error> {
        let expected = scores
            .len()
            .next_multiple_of(compute_row_width(self.n_labels()));
        Error::check_length(
            "scores, a padded row for each token",
            expected,
            scores.len(),
        )
    }
}

impl Markov {
    /// The label of each row, found on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// As [`Crf::tag`].
    pub fn tag(&self, rows: &SparseRows, sentences: &Groups) -> Result<Vec<Symbol>, Error> {
        tag_sentences(rows, sentences, |workspace, sentence| {
            self.tag_sentence(rows, sentence, workspace)
        })
    }

    /// The labels of the rows of one sentence, found on this thread.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there are no such rows, and [`Error::NoPath`] if the allowed
    /// transitions leave no labelling.
    pub fn tag_sentence<'a>(
        &self,
        rows: &SparseRows,
        sentence: Range<usize>,
        workspace: &'a mut Workspace,
    ) -> Result<&'a [Symbol], Error> {
        check_rows(rows, &sentence)?;
        dispatch!(Level::new(), simd => workspace.beam.run(simd, self, rows, sentence))?;
        Ok(&workspace.beam.labels)
    }
}

/// Calls `tag` on the sentences in parallel, with a reused [`Workspace`] per task, and concatenates
/// the labels.
fn tag_sentences(
    rows: &SparseRows,
    sentences: &Groups,
    tag: impl Fn(&mut Workspace, Range<usize>) -> Result<&[Symbol], Error> + Sync,
) -> Result<Vec<Symbol>, Error> {
    const SENTENCES_PER_TASK: usize = 16;
    check_sentences(rows, sentences)?;
    let mut labels = vec![0; rows.len()];
    let outputs = split_mut(&mut labels, sentences.iter().map(|rows| rows.len()));
    let outputs = outputs
        .into_par_iter()
        .enumerate()
        .with_min_len(SENTENCES_PER_TASK);
    outputs.try_for_each_init(Workspace::default, |workspace, (idx, out)| {
        tag(workspace, sentences.rows(idx)).map(|labels| out.copy_from_slice(labels))
    })?;
    Ok(labels)
}
