//! The score of every labelling of every window of one sentence, and the best path through them.
//!
//! A window's labellings are numbered in mixed radix, with the leftmost position as the most
//! significant digit. A state is a labelling of all positions of a window but the first or the last,
//! so the labelling `i` leads from the state `i / last_count` to the state `i % state_count`.
//! Scores are multiplied, not summed as logarithms, which is quicker and the same on every platform.

use std::ops::Range;

use instances::Symbol;

use super::candidates::Candidates;
use super::{Decoder, Distribution, EDGE, WILDCARD};
use crate::Error;

/// The least score of a reachable state, relative to the best. It keeps the only well-formed path
/// from underflowing to 0.
const MIN_RELATIVE_SCORE: f64 = 1e-100;

#[derive(Default)]
pub(super) struct Lattice {
    pub order: usize,
    pub candidates: Candidates,
    /// For each token, the range of `factors` for the labellings of its window.
    windows: Vec<Range<usize>>,
    /// 0 for an ill-formed labelling.
    factors: Vec<f64>,
    /// The weights of one n-gram for the labellings of the left and the right context.
    context_weights: [Vec<f64>; 2],
    scores: [Vec<f64>; 2],
    /// For each token and state after it, the best candidate at the first position of its window.
    backpointers: Vec<u8>,
}

/// One token's window.
pub(super) struct Window<'a> {
    pub factors: &'a [f64],
    /// The number of candidates at the last position.
    pub last_count: usize,
    /// The number of states after the window.
    pub state_count: usize,
}

impl Lattice {
    /// Replaces the content with the lattice of `sentence`, reusing the buffers.
    pub fn rebuild(&mut self, decoder: &Decoder, sentence: &[Distribution]) {
        self.order = decoder.order;
        self.candidates.rebuild(decoder, sentence);
        self.windows.clear();
        self.factors.clear();
        for (token, distribution) in sentence.iter().enumerate() {
            let start = self.factors.len();
            let end = start + self.candidates.count_labellings(token, self.order);
            self.factors.resize(end, decoder.settings.floor);
            self.windows.push(start..end);
            // The only labelling of a window is part of every path, so its support is irrelevant.
            if end - start > 1 {
                self.add_support(decoder, token, distribution);
            }
            self.apply_constraints(decoder, token);
        }
    }

    pub fn token_count(&self) -> usize {
        self.windows.len()
    }

    pub fn get_window(&self, token: usize) -> Window<'_> {
        Window {
            factors: &self.factors[self.windows[token].clone()],
            last_count: self.candidates.get(token + self.order - 1).len(),
            state_count: self.candidates.count_labellings(token + 1, self.order - 1),
        }
    }

    pub fn get_factors_mut(&mut self, token: usize) -> &mut [f64] {
        &mut self.factors[self.windows[token].clone()]
    }

    /// Calls `visit` with each run of labellings of `token`'s window that share their left context and
    /// their middle label, and with that label.
    pub fn for_each_middle(&self, token: usize, mut visit: impl FnMut(Range<usize>, Symbol)) {
        let reach = self.order / 2;
        let run_length = self.candidates.count_labellings(token + reach + 1, reach);
        let starts = (0..self.windows[token].len()).step_by(run_length);
        for (start, &label) in starts.zip(self.candidates.get(token + reach).iter().cycle()) {
            visit(start..start + run_length, label);
        }
    }

    /// Appends the labelling with the highest product of factors.
    pub fn append_best_path(&mut self, labels: &mut Vec<Symbol>) -> Result<(), Error> {
        let [mut scores, mut next_scores] = std::mem::take(&mut self.scores);
        let mut backpointers = std::mem::take(&mut self.backpointers);
        backpointers.clear();
        scores.clear();
        scores.resize(self.candidates.count_labellings(0, self.order - 1), 1.0);
        for token in 0..self.token_count() {
            let window = self.get_window(token);
            let start = backpointers.len();
            backpointers.resize(start + window.state_count, 0);
            next_scores.clear();
            next_scores.resize(window.state_count, 0.0);
            let pointers = &mut backpointers[start..];
            window.for_each_edge(|first, from, to, factor| {
                let score = scores[from] * factor;
                if score > next_scores[to] {
                    (next_scores[to], pointers[to]) = (score, first as u8);
                }
            });
            rescale(&mut next_scores)?;
            std::mem::swap(&mut scores, &mut next_scores);
        }

        // Rescaling leaves the best state with the score 1.
        let mut state = scores.iter().position(|&score| score == 1.0).unwrap_or(0);
        let (start, mut end) = (labels.len(), backpointers.len());
        labels.resize(start + self.token_count(), 0);
        for token in (0..self.token_count()).rev() {
            let (window, reach) = (self.get_window(token), self.order / 2);
            end -= window.state_count;
            let labelling = usize::from(backpointers[end + state]) * window.state_count + state;
            let middles = self.candidates.get(token + reach);
            let run_length = self.candidates.count_labellings(token + reach + 1, reach);
            labels[start + token] = middles[labelling / run_length % middles.len()];
            state = labelling / window.last_count;
        }
        (self.scores, self.backpointers) = ([scores, next_scores], backpointers);
        Ok(())
    }

    /// Adds each n-gram's probability to the labellings with its middle label, discounted for each
    /// context label that differs.
    fn add_support(&mut self, decoder: &Decoder, token: usize, distribution: &Distribution) {
        let (reach, candidates) = (self.order / 2, &self.candidates);
        let factors = &mut self.factors[self.windows[token].clone()];
        let middles = candidates.get(token + reach);
        let [left, right] = &mut self.context_weights;
        for (ngram, probability) in decoder.normalise(distribution) {
            let Some(middle) = middles.iter().position(|&label| label == ngram[reach]) else {
                continue;
            };
            let weigh_context = |weights: &mut Vec<f64>, offset: usize, initial: f64| {
                weights.clear();
                weights.push(initial);
                // From right to left, so that each position becomes the most significant digit.
                for offset in (offset..offset + reach).rev() {
                    let (expected, labels) = (ngram[offset], candidates.get(token + offset));
                    let get_weight = |label| match expected == label || expected == WILDCARD {
                        true => 1.0,
                        false => decoder.settings.mismatch_weight,
                    };
                    let length = weights.len();
                    for &label in &labels[1..] {
                        let weight = get_weight(label);
                        (0..length).for_each(|index| weights.push(weights[index] * weight));
                    }
                    let weight = get_weight(labels[0]);
                    (weights[..length].iter_mut()).for_each(|product| *product *= weight);
                }
            };
            weigh_context(left, 0, probability);
            weigh_context(right, reach + 1, 1.0);
            for (index, &left_weight) in left.iter().enumerate() {
                let run = &mut factors[(index * middles.len() + middle) * right.len()..];
                for (factor, &right_weight) in run.iter_mut().zip(right.iter()) {
                    *factor += left_weight * right_weight;
                }
            }
        }
    }

    /// Applies the outside penalty, and forbids the ill-formed transitions into `token` and, at the end
    /// of the sentence, out of it.
    fn apply_constraints(&mut self, decoder: &Decoder, token: usize) {
        let (reach, candidates) = (self.order / 2, &self.candidates);
        let middle = token + reach;
        let edge = Some(candidates.get(middle + 1)[0]).filter(|&label| label == EDGE);
        let run_length = candidates.count_labellings(middle + 1, reach);
        let mut runs = self.factors[self.windows[token].clone()].chunks_exact_mut(run_length);
        for _ in 0..candidates.count_labellings(token, reach - 1) {
            for &previous in candidates.get(middle - 1) {
                for (&label, run) in candidates.get(middle).iter().zip(&mut runs) {
                    let can_end = edge.is_none_or(|edge| decoder.allows(label, edge));
                    if !(can_end && decoder.allows(previous, label)) {
                        run.fill(0.0);
                    } else if Some(label) == decoder.outside {
                        (run.iter_mut()).for_each(|factor| *factor *= decoder.outside_weight);
                    }
                }
            }
        }
    }
}

impl Window<'_> {
    /// Calls `visit` for each labelling, in order, with the candidate index at its first position, the
    /// state before it, the state after it, and its factor.
    fn for_each_edge(&self, mut visit: impl FnMut(usize, usize, usize, f64)) {
        let (mut first, mut to) = (0, 0);
        for (from, factors) in self.factors.chunks_exact(self.last_count).enumerate() {
            for &factor in factors {
                visit(first, from, to, factor);
                to += 1;
            }
            if to == self.state_count {
                (first, to) = (first + 1, 0);
            }
        }
    }
}

/// Divides `scores` by the highest.
pub(super) fn rescale(scores: &mut [f64]) -> Result<(), Error> {
    let highest = scores.iter().copied().fold(0.0, f64::max);
    if highest == 0.0 {
        return Err(Error::NoLabelling);
    }
    for score in scores.iter_mut().filter(|score| **score > 0.0) {
        *score = (*score / highest).max(MIN_RELATIVE_SCORE);
    }
    Ok(())
}
