//! The probabilities of a sentence's labels and spans.

use std::ops::Range;

use instances::Symbol;

use crate::chain::forward_backward::ForwardBackward;
use crate::chain::log_space::LogSpace;
use crate::examples::check_labels;
use crate::simd::{Block, count_blocks, vectorised};
use crate::{Crf, Error};

#[derive(Debug, Default)]
pub(crate) struct PosteriorBuffers {
    scaled: ForwardBackward,
    log_space: LogSpace,
    /// Whether the last sentence needed the log-space fallback. `scaled` then holds only its
    /// marginals.
    in_log_space: bool,
}

/// The distribution over the labellings of one sentence. Probabilities are accurate to about
/// 0.00001.
#[derive(Debug)]
pub struct Posterior<'a> {
    crf: &'a Crf,
    buffers: &'a PosteriorBuffers,
    len: usize,
    log_partition: f64,
}

impl<'a> Posterior<'a> {
    pub(crate) fn new(
        crf: &'a Crf,
        scores: &[Block],
        buffers: &'a mut PosteriorBuffers,
    ) -> Result<Self, Error> {
        let len = scores.len() / count_blocks(crf.n_labels());
        let log_partition = if len == 0 {
            0.0
        } else {
            buffers.run(crf, len, scores).ok_or(Error::NoPath)?
        };
        Ok(Self {
            crf,
            buffers,
            len,
            log_partition,
        })
    }

    /// The logarithm of the sum, over all labellings, of the exponential of their scores.
    pub fn log_partition(&self) -> f64 {
        self.log_partition
    }

    /// For each token, the probability of each label.
    pub fn marginals(&self) -> impl ExactSizeIterator<Item = &'a [f32]> + Clone {
        (0..self.len).map(|token| self.marginals_at(token))
    }

    /// The probability that the tokens from `start` on have these labels.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there is no such token or label.
    pub fn span_probability(&self, start: usize, labels: &[Symbol]) -> Result<f64, Error> {
        check_labels(labels, self.crf.n_labels())?;
        let tokens = start..start.saturating_add(labels.len());
        Error::check_index("token", start, self.len + usize::from(labels.is_empty()))?;
        let Some(&first) = labels.first().filter(|_| !self.buffers.in_log_space) else {
            return self.probability(tokens, |token, label| labels[token - start] == label);
        };
        Error::check_index("token", tokens.end - 1, self.len)?;
        let (blocks, factors) = (
            count_blocks(self.crf.n_labels()),
            &self.crf.transitions.factors,
        );
        let steps = (start + 1..)
            .zip(labels.array_windows())
            .map(|(token, pair)| {
                let pair = pair.map(|label| label as usize);
                self.buffers
                    .scaled
                    .compute_transition_probability(blocks, factors, token, pair)
            });
        let marginal = f64::from(self.marginals_at(start)[first as usize]);
        Ok((marginal * steps.product::<f64>()).min(1.0))
    }

    /// The probability that each of `tokens` has a label that `accepts(token, label)`.
    ///
    /// Where a scheme does not mark the end of a span, include the token after it, and accept
    /// there the labels that do not continue the span.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there is no such token.
    pub fn probability(
        &self,
        tokens: Range<usize>,
        accepts: impl Fn(usize, Symbol) -> bool,
    ) -> Result<f64, Error> {
        if tokens.is_empty() {
            return Ok(1.0);
        }
        Error::check_index("token", tokens.end - 1, self.len)?;
        let n_labels = self.crf.n_labels();
        let mut scratch = vec![0.0; 3 * n_labels];
        let (mass, rest) = scratch.split_at_mut(n_labels);
        let (next, conditionals) = rest.split_at_mut(n_labels);
        for (next, &marginal) in next.iter_mut().zip(self.marginals_at(tokens.start)) {
            *next = f64::from(marginal);
        }
        for token in tokens.clone() {
            if token > tokens.start {
                self.buffers
                    .propagate_forward(self.crf, token, mass, conditionals, next);
            }
            for (label, (mass, &next)) in mass.iter_mut().zip(&*next).enumerate() {
                *mass = if accepts(token, label as Symbol) {
                    next
                } else {
                    0.0
                };
            }
        }
        Ok(mass.iter().sum::<f64>().min(1.0))
    }

    fn marginals_at(&self, token: usize) -> &'a [f32] {
        let n_labels = self.crf.n_labels();
        &self.buffers.scaled.marginals[token * count_blocks(n_labels)..].as_flattened()[..n_labels]
    }
}

impl PosteriorBuffers {
    /// Fills the buffers, and returns the log partition unless there is no path.
    fn run(&mut self, crf: &Crf, len: usize, scores: &[Block]) -> Option<f64> {
        let (blocks, transitions) = (count_blocks(crf.n_labels()), &crf.transitions);
        let log_sum = vectorised!(crf.level, simd, blocks => self.scaled.run(simd, blocks, transitions, scores));
        self.in_log_space = log_sum.is_none();
        match log_sum {
            Some(log_sum) => Some(log_sum + (len - 1) as f64 * f64::from(transitions.max_weight)),
            None => self.log_space.run(
                crf.n_labels(),
                &transitions.scores,
                scores,
                &mut self.scaled.marginals,
                |_, _| {},
            ),
        }
    }

    /// Propagates `mass`, the probability of each label at `token - 1`, to `next`. `conditionals`
    /// is scratch space.
    fn propagate_forward(
        &self,
        crf: &Crf,
        token: usize,
        mass: &[f64],
        conditionals: &mut [f64],
        next: &mut [f64],
    ) {
        next.fill(0.0);
        if !self.in_log_space {
            let (blocks, factors) = (count_blocks(crf.n_labels()), &crf.transitions.factors);
            return self
                .scaled
                .propagate_forward(blocks, factors, token, mass, next);
        }
        for (from, &mass) in mass.iter().enumerate().filter(|(_, mass)| **mass > 0.0) {
            self.log_space.compute_transition_probabilities(
                &crf.transitions.scores,
                token,
                from,
                conditionals,
            );
            let total: f64 = conditionals.iter().sum();
            let scale = if total > 0.0 { mass / total } else { 0.0 };
            for (next, conditionals) in next.iter_mut().zip(&*conditionals) {
                *next += conditionals * scale;
            }
        }
    }
}
