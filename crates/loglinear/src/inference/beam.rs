//! Beam search for the Markov taggers.
//!
//! Partial labellings that end in the same history have the same continuations, so only the best of
//! them is kept. An MEMM's history is one label and its beam has no limit, which makes this
//! Viterbi.
//!
//! A hypothesis's probability never rises as it is extended. So hypotheses far below the best can
//! be pruned, and if the final best score exceeds every pruned score, the result equals that of the
//! unpruned search.

use std::ops::Range;

use fearless_simd::Simd;
use instances::{SparseRows, Symbol};

use crate::constraints::mask_disallowed;
use crate::model::feedback::History;
use crate::simd::{Blocks, count_blocks, exp_row, sum};
use crate::{Error, Feedback, Markov};

/// The pruning margin of the first search, in log probability.
const INITIAL_MARGIN: f32 = 4.0;

/// An upper bound on the rounding error of scores.
const ROUNDING_TOLERANCE: f64 = 1e-3;

/// The log probabilities of the best complete hypothesis and of the best pruned one.
struct SearchResult {
    best_score: f64,
    best_dropped: f64,
}

/// A partial labelling.
#[derive(Clone, Copy, Debug, Default)]
struct Hypothesis {
    history: History,
    /// Its log probability, minus that of the best hypothesis at the previous token.
    score: f32,
    /// The index in `backpointers` of its last label or, until that is pushed, of the previous one.
    backpointer: usize,
}

/// Reusable memory for the search.
#[derive(Debug, Default)]
pub(crate) struct Beam {
    /// The best labelling found.
    pub labels: Vec<Symbol>,
    hypotheses: Vec<Hypothesis>,
    candidates: Vec<Hypothesis>,
    /// The label of each hypothesis that survived pruning, and the index of its predecessor.
    backpointers: Vec<(Symbol, usize)>,
    /// The token's state scores for each classifier.
    token_scores: Blocks,
    scores: Blocks,
    exponentials: Blocks,
    /// For each label, the best score with which a group reaches it, and the member that does.
    best: Vec<f32>,
    members: Vec<u32>,
}

impl Beam {
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        model: &Markov,
        rows: &SparseRows,
        sentence: Range<usize>,
    ) -> Result<(), Error> {
        let (mut margin, mut floor) = (INITIAL_MARGIN, f64::NEG_INFINITY);
        loop {
            let outcome = self.search(simd, model, rows, sentence.clone(), margin, floor);
            if outcome.best_dropped == f64::NEG_INFINITY
                || outcome.best_score > outcome.best_dropped + ROUNDING_TOLERANCE
            {
                return self.trace_back(sentence.len());
            }
            // The first result bounds the second search. If a narrow beam loses that path, the
            // third search prunes nothing.
            floor = if margin.is_finite() {
                outcome.best_score - 2.0 * ROUNDING_TOLERANCE
            } else {
                f64::NEG_INFINITY
            };
            margin = f32::INFINITY;
        }
    }

    /// Prunes hypotheses that are more than `margin` below the best, or below `floor`.
    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        model: &Markov,
        rows: &SparseRows,
        sentence: Range<usize>,
        margin: f32,
        floor: f64,
    ) -> SearchResult {
        let (n_labels, feedback) = (model.n_labels(), model.feedback());
        let blocks = count_blocks(n_labels);
        let endings = model
            .allowed()
            .map(|allowed| allowed.compute_reachable_labels(sentence.len()));
        let (scores, exponentials) = (self.scores.reuse(blocks), self.exponentials.reuse(blocks));
        let token_scores = self.token_scores.reuse(model.initial_scores.len());
        self.best.resize(n_labels, 0.0);
        self.members.resize(n_labels, 0);
        self.backpointers.clear();
        self.hypotheses.clear();
        self.hypotheses.push(Hypothesis::default());
        // `top` is the best score in the beam, and `offset` converts scores to log probabilities.
        let (mut top, mut offset) = (0.0, 0.0);
        let mut best_dropped = f64::NEG_INFINITY;

        for row_idx in sentence.clone() {
            model.states.score_rows(
                simd,
                &model.initial_scores,
                rows,
                row_idx..row_idx + 1,
                token_scores,
            );
            // The members of a group differ only in the oldest label of their history.
            let group_key =
                |hypothesis: &Hypothesis| hypothesis.history.suffix(feedback.history() - 1);
            offset += f64::from(top);
            let (mut next_top, mut dropped) = (f32::NEG_INFINITY, f32::NEG_INFINITY);
            let mut threshold = (floor - offset) as f32;
            self.hypotheses
                .sort_unstable_by_key(|hypothesis| (group_key(hypothesis), hypothesis.history));
            self.candidates.clear();
            for group in self
                .hypotheses
                .chunk_by(|a, b| group_key(a) == group_key(b))
            {
                self.best.fill(f32::NEG_INFINITY);
                for (hypothesis, member) in group.iter().zip(0..) {
                    model.compute_label_scores(simd, token_scores, hypothesis.history, scores);
                    let max = exp_row(simd, scores, exponentials);
                    let base = hypothesis.score - top - libm::logf(sum(simd, exponentials));
                    if let Some(allowed) = model.allowed() {
                        mask_disallowed(
                            scores.as_flattened_mut(),
                            allowed.after(hypothesis.history.context().checked_sub(1)),
                        );
                    }
                    for ((best, from), score) in self
                        .best
                        .iter_mut()
                        .zip(&mut self.members)
                        .zip(scores.as_flattened())
                    {
                        let score = score - max + base;
                        (*best, *from) = if score > *best {
                            (score, member)
                        } else {
                            (*best, *from)
                        };
                    }
                }
                if let Some(endings) = &endings {
                    // Otherwise a narrow beam could fill with hypotheses that have no allowed
                    // completion.
                    mask_disallowed(
                        &mut self.best,
                        &endings[(sentence.end - 1 - row_idx).min(endings.len() - 1)],
                    );
                }
                next_top = self.best.iter().copied().fold(next_top, f32::max);
                threshold = threshold.max(next_top - margin);
                for ((&score, &member), label) in self.best.iter().zip(&self.members).zip(0..) {
                    if score > threshold {
                        let (history, backpointer) = (
                            group_key(&group[0]).append(label),
                            group[member as usize].backpointer,
                        );
                        self.candidates.push(Hypothesis {
                            history,
                            score,
                            backpointer,
                        });
                    } else {
                        dropped = dropped.max(score);
                    }
                }
            }
            // `threshold` may have risen since the earlier groups were filtered.
            for candidate in self
                .candidates
                .extract_if(.., |candidate| candidate.score <= threshold)
            {
                dropped = dropped.max(candidate.score);
            }
            best_dropped = best_dropped.max(offset + f64::from(dropped));
            top = next_top;
            if let Feedback::Cmm { beam_width, .. } = feedback
                && self.candidates.len() > beam_width
            {
                self.candidates
                    .select_nth_unstable_by(beam_width, compare_hypotheses);
                self.candidates.truncate(beam_width);
            }
            for candidate in &mut self.candidates {
                self.backpointers.push((
                    candidate.history.context() as Symbol - 1,
                    candidate.backpointer,
                ));
                candidate.backpointer = self.backpointers.len() - 1;
            }
            std::mem::swap(&mut self.hypotheses, &mut self.candidates);
            if self.hypotheses.is_empty() {
                break;
            }
        }
        let best_score = if self.hypotheses.is_empty() {
            f64::NEG_INFINITY
        } else {
            offset + f64::from(top)
        };
        SearchResult {
            best_score,
            best_dropped,
        }
    }

    fn trace_back(&mut self, length: usize) -> Result<(), Error> {
        let mut backpointer = self
            .hypotheses
            .iter()
            .copied()
            .min_by(compare_hypotheses)
            .ok_or(Error::NoPath)?
            .backpointer;
        self.labels.resize(length, 0);
        for label in self.labels.iter_mut().rev() {
            (*label, backpointer) = self.backpointers[backpointer];
        }
        Ok(())
    }
}

fn compare_hypotheses(a: &Hypothesis, b: &Hypothesis) -> std::cmp::Ordering {
    b.score
        .total_cmp(&a.score)
        .then_with(|| a.history.cmp(&b.history))
}
