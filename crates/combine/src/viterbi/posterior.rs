//! The probabilities of labels and of label sequences, by the forward-backward algorithm.

use std::ops::Range;

use instances::Symbol;

use super::lattice::{Lattice, rescale};
use crate::Error;

/// A distribution over the well-formed labellings of one sentence, each in proportion to the
/// exponential of its score over the temperature.
pub struct Posterior {
    /// Its factors are the probabilities of a window's labellings, given the state before the window.
    lattice: Lattice,
    label_count: usize,
    /// The probability of each state before each token, and after the last.
    state_probabilities: Vec<Vec<f64>>,
}

impl Posterior {
    pub(super) fn new(
        mut lattice: Lattice,
        temperature: f64,
        label_count: usize,
    ) -> Result<Self, Error> {
        let (token_count, state_length) = (lattice.token_count(), lattice.order - 1);
        // The rescaled weight of all paths from each state to the end of the sentence.
        let mut weights = vec![
            1.0;
            lattice
                .candidates
                .count_labellings(token_count, state_length)
        ];
        for token in (0..token_count).rev() {
            let last_count = lattice.get_window(token).last_count;
            let successors = weights.chunks_exact(last_count).cycle();
            let runs = lattice.get_factors_mut(token).chunks_exact_mut(last_count);
            let normalise_run = |(factors, successors): (&mut [f64], &[f64])| {
                for (factor, weight) in factors.iter_mut().zip(successors) {
                    *factor = factor.powf(temperature.recip()) * weight;
                }
                normalise(factors)
            };
            weights = runs.zip(successors).map(normalise_run).collect();
            rescale(&mut weights)?;
        }
        normalise(&mut weights);
        let mut state_probabilities = vec![weights];
        for token in 0..token_count {
            let next = step_forward(&lattice, token, &state_probabilities[token], |_| true);
            state_probabilities.push(next);
        }
        Ok(Self {
            lattice,
            label_count,
            state_probabilities,
        })
    }

    /// The probability of each label at `token`. They are all 0 if the sentence has no such token.
    pub fn compute_marginals(&self, token: usize) -> Vec<f64> {
        let mut marginals = vec![0.0; self.label_count];
        if token < self.lattice.token_count() {
            for &label in self.lattice.candidates.get(token + self.lattice.order / 2) {
                marginals[label as usize] =
                    self.compute_probability(token..token + 1, |_, other| other == label);
            }
        }
        marginals
    }

    /// The probability that `accepts(token, label)` holds at each of `tokens`. Those past the end of the
    /// sentence are ignored.
    pub fn compute_probability(
        &self,
        tokens: Range<usize>,
        accepts: impl Fn(usize, Symbol) -> bool,
    ) -> f64 {
        let end = tokens.end.min(self.lattice.token_count());
        let start = tokens.start.min(end);
        let mut weights = self.state_probabilities[start].clone();
        for token in start..end {
            weights = step_forward(&self.lattice, token, &weights, |label| {
                accepts(token, label)
            });
        }
        weights.iter().sum::<f64>().min(1.0)
    }
}

/// Divides `weights` by their sum unless it is 0, and returns the sum.
fn normalise(weights: &mut [f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    if total > 0.0 {
        weights.iter_mut().for_each(|weight| *weight /= total);
    }
    total
}

/// The probabilities of the states after `token`, over the labels that `accepts` allows there.
fn step_forward(
    lattice: &Lattice,
    token: usize,
    weights: &[f64],
    accepts: impl Fn(Symbol) -> bool,
) -> Vec<f64> {
    let window = lattice.get_window(token);
    let mut next_weights = vec![0.0; window.state_count];
    lattice.for_each_middle(token, |labellings, label| {
        if accepts(label) {
            for labelling in labellings {
                next_weights[labelling % window.state_count] +=
                    weights[labelling / window.last_count] * window.factors[labelling];
            }
        }
    });
    next_weights
}
