//! The score lattice of one sentence, with decoding and scoring.

use std::ops::Range;

use instances::{SparseRows, Symbol};

use crate::chain::viterbi::Viterbi;
use crate::constraints::mask_disallowed;
use crate::examples::{check_labels, check_rows};
use crate::inference::beam::Beam;
use crate::inference::posterior::PosteriorBuffers;
use crate::simd::{Block, Blocks, count_blocks, vectorised};
use crate::{Crf, Error, Path, Posterior};

/// Memory that is reused from one sentence to the next, with any model.
#[derive(Debug, Default)]
pub struct Workspace {
    pub(crate) scores: Blocks,
    pub(crate) steps: Blocks<i16>,
    pub(crate) viterbi: Viterbi,
    pub(crate) beam: Beam,
    pub(crate) posterior: PosteriorBuffers,
}

/// The score of every label at every token of one sentence. Tokens are numbered from 0.
///
/// All results are restricted to the labellings that satisfy the model's allowed transitions and
/// the fixed labels.
#[derive(Debug)]
pub struct Lattice<'a> {
    pub(super) crf: &'a Crf,
    pub(super) workspace: &'a mut Workspace,
    len: usize,
}

impl<'a> Lattice<'a> {
    pub(crate) fn new(
        crf: &'a Crf,
        rows: &SparseRows,
        sentence: Range<usize>,
        workspace: &'a mut Workspace,
    ) -> Result<Self, Error> {
        let len = sentence.len();
        check_rows(rows, &sentence)?;
        let blocks = count_blocks(crf.n_labels());
        let scores = workspace.scores.reuse(len * blocks);
        vectorised!(crf.level, simd, blocks => crf.state_weights().score_rows(simd, &crf.initial_scores[..blocks], rows, sentence, scores));
        Ok(Self::constrain(crf, workspace, len))
    }

    pub(crate) fn from_scores(
        crf: &'a Crf,
        scores: &[Block],
        workspace: &'a mut Workspace,
    ) -> Self {
        let blocks = count_blocks(crf.n_labels());
        let own_scores = workspace.scores.reuse(scores.len());
        own_scores.copy_from_slice(scores);
        let padding = &crf.initial_scores[blocks - 1];
        for row in own_scores.chunks_exact_mut(blocks) {
            row[blocks - 1] = std::array::from_fn(|lane| row[blocks - 1][lane] + padding[lane]);
        }
        Self::constrain(crf, workspace, scores.len() / blocks)
    }

    /// Rules out the labels that may not start or end a sentence, in the scores of `workspace`.
    fn constrain(crf: &'a Crf, workspace: &'a mut Workspace, len: usize) -> Self {
        let (blocks, scores) = (count_blocks(crf.n_labels()), &mut *workspace.scores);
        if let Some(allowed) = crf.allowed().filter(|_| len > 0) {
            mask_disallowed(scores.as_flattened_mut(), allowed.after(None));
            mask_disallowed(
                scores[(len - 1) * blocks..].as_flattened_mut(),
                allowed.last(),
            );
        }
        Self {
            crf,
            workspace,
            len,
        }
    }

    /// Rules out every label but `label` at one token.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there is no such token or label.
    pub fn fix(&mut self, token: usize, label: Symbol) -> Result<(), Error> {
        Error::check_index("token", token, self.len)?;
        Error::check_index("label", label as usize, self.crf.n_labels())?;
        let blocks = count_blocks(self.crf.n_labels());
        let scores = self.workspace.scores[token * blocks..][..blocks].as_flattened_mut();
        let score = scores[label as usize];
        scores.fill(f32::NEG_INFINITY);
        scores[label as usize] = score;
        Ok(())
    }

    /// The most probable labelling.
    ///
    /// # Errors
    /// [`Error::NoPath`] if every labelling is ruled out.
    pub fn best(&mut self) -> Result<&[Symbol], Error> {
        let Workspace {
            scores, viterbi, ..
        } = self.workspace;
        let blocks = count_blocks(self.crf.n_labels());
        vectorised!(self.crf.level, simd, blocks => viterbi.run(simd, blocks, &self.crf.transitions.scores, self.crf.sparse_step.as_ref(), scores))?;
        Ok(&viterbi.labels)
    }

    /// The `n` most probable labellings, best first, or all if there are fewer.
    ///
    /// # Errors
    /// [`Error::NoPath`] if every labelling is ruled out.
    pub fn n_best(&mut self, n: usize) -> Result<Vec<Path>, Error> {
        self.best()?;
        let paths =
            self.workspace
                .viterbi
                .n_best(self.crf.n_labels(), &self.crf.transitions.scores, n);
        let scored = |labels: Vec<Symbol>| {
            Ok(Path {
                score: self.score(&labels)?,
                labels,
            })
        };
        paths.into_iter().map(scored).collect()
    }

    /// The sum of the weights of a labelling, or minus infinity if it is ruled out.
    ///
    /// # Errors
    /// [`Error::Length`] or [`Error::OutOfRange`] unless each token has one of the model's labels.
    pub fn score(&self, labels: &[Symbol]) -> Result<f64, Error> {
        self.check_labels(labels)?;
        Ok(self
            .crf
            .transitions
            .scores
            .path_score(&self.workspace.scores, labels))
    }

    pub(super) fn check_labels(&self, labels: &[Symbol]) -> Result<(), Error> {
        Error::check_length("labels, one for each token", self.len, labels.len())?;
        check_labels(labels, self.crf.n_labels())
    }

    /// The probabilities of labels and spans.
    ///
    /// # Errors
    /// [`Error::NoPath`] if every labelling is ruled out.
    pub fn posterior(&mut self) -> Result<Posterior<'_>, Error> {
        Posterior::new(
            self.crf,
            &self.workspace.scores,
            &mut self.workspace.posterior,
        )
    }
}
