//! Forward-backward in log space and `f64`: the slow fallback for sentences whose score range is
//! too wide for the scaled `f32` version.

use crate::chain::transitions::PaddedMatrix;
use crate::simd::{Block, count_blocks};

/// Given the sentence, the labels form a Markov chain. These backward sums define its transition
/// probabilities.
#[derive(Debug, Default)]
pub(crate) struct LogSpace {
    /// For each token and label, the log sum over the paths from there to the end.
    log_suffix_sums: Vec<f64>,
}

impl LogSpace {
    /// Writes the marginals of a sentence of at least one token, and calls `add_pair` with the
    /// index and the probability of each transition at each token.
    ///
    /// Returns the log partition, or `None` if there is no path.
    pub fn run(
        &mut self,
        n_labels: usize,
        transitions: &PaddedMatrix,
        scores: &[Block],
        marginals: &mut [Block],
        mut add_pair: impl FnMut(usize, f64),
    ) -> Option<f64> {
        let blocks = count_blocks(n_labels);
        let rows = scores
            .chunks_exact(blocks)
            .flat_map(|row| &row.as_flattened()[..n_labels]);
        self.log_suffix_sums.clear();
        self.log_suffix_sums
            .extend(rows.map(|&score| f64::from(score)));
        let mut probabilities = vec![0.0; n_labels];
        for token in (1..scores.len() / blocks).rev() {
            for from in 0..n_labels {
                let log_sum = self.compute_transition_probabilities(
                    transitions,
                    token,
                    from,
                    &mut probabilities,
                );
                self.log_suffix_sums[(token - 1) * n_labels + from] += log_sum;
            }
        }
        let mut mass = self.log_suffix_sums[..n_labels].to_vec();
        let log_partition = Some(softmax(&mut mass)).filter(|log| log.is_finite())?;
        for (token, row) in marginals.chunks_exact_mut(blocks).enumerate() {
            if token > 0 {
                let previous = std::mem::replace(&mut mass, vec![0.0; n_labels]);
                for (from, previous) in previous
                    .into_iter()
                    .enumerate()
                    .filter(|&(_, mass)| mass > 0.0)
                {
                    self.compute_transition_probabilities(
                        transitions,
                        token,
                        from,
                        &mut probabilities,
                    );
                    for (to, probability) in probabilities.iter().enumerate() {
                        mass[to] += previous * probability;
                        add_pair(from * n_labels + to, previous * probability);
                    }
                }
            }
            for (label, out) in row.as_flattened_mut().iter_mut().enumerate() {
                *out = mass.get(label).map_or(0.0, |&mass| mass as f32);
            }
        }
        Some(log_partition)
    }

    /// Writes the probability of each label at `token` after the label `from`, and returns the log
    /// sum over the paths that continue from `from`.
    pub fn compute_transition_probabilities(
        &self,
        transitions: &PaddedMatrix,
        token: usize,
        from: usize,
        probabilities: &mut [f64],
    ) -> f64 {
        let log_suffix_sums = &self.log_suffix_sums[token * probabilities.len()..];
        for (to, (probability, log_suffix_sums)) in
            probabilities.iter_mut().zip(log_suffix_sums).enumerate()
        {
            *probability = f64::from(transitions.get(from, to)) + log_suffix_sums;
        }
        softmax(probabilities)
    }
}

/// Replaces `values` with their softmax, and returns their log-sum-exp.
fn softmax(values: &mut [f64]) -> f64 {
    let max = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if max == f64::NEG_INFINITY {
        values.fill(0.0);
        return max;
    }
    values
        .iter_mut()
        .for_each(|value| *value = libm::exp(*value - max));
    let total: f64 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
    max + libm::log(total)
}
