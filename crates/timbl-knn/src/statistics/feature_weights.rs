//! Feature weights. Every sum uses TiMBL's order of operations, because the last bit decides ties.

use crate::EPSILON;
use crate::statistics::class_counts::{ClassCount, sum_counts};
use crate::util::jagged_array::JaggedArray;

/// A feature's information gain and gain ratio.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gain {
    pub information: f64,
    pub ratio: f64,
}

/// The part of a gain that depends only on one value's class counts.
#[derive(Clone, Copy)]
pub(crate) struct ValueEntropy {
    frequency: u32,
    /// The entropy of the class, times `frequency`.
    total_bits: f64,
}

impl ValueEntropy {
    pub fn new(counts: &[ClassCount]) -> Self {
        let frequency = sum_counts(counts);
        let entropy = compute_entropy(counts.iter().map(|entry| entry.count), frequency.into());
        Self {
            frequency,
            total_bits: entropy * f64::from(frequency),
        }
    }
}

impl Gain {
    /// Computes the gain from the entropies of all `values`.
    pub fn from_values(values: &[ValueEntropy], class_frequencies: &[u32]) -> Self {
        let n_rows = f64::from(class_frequencies.iter().sum::<u32>());
        // Most values are rare, so few of their terms are distinct.
        let rare_terms = Vec::from_iter(
            (0..values.len().min(256) as u32).map(|count| compute_entropy_term(count, n_rows)),
        );
        let (mut conditional_entropy, mut split_information) = (0.0, 0.0);
        for value in values {
            conditional_entropy += value.total_bits / n_rows;
            split_information += (rare_terms.get(value.frequency as usize).copied())
                .unwrap_or_else(|| compute_entropy_term(value.frequency, n_rows));
        }
        Self::new(
            compute_entropy(class_frequencies.iter().copied(), n_rows),
            conditional_entropy,
            split_information,
        )
    }

    /// Computes the gain from H(class), H(class | value) and H(value).
    pub fn new(class_entropy: f64, conditional_entropy: f64, split_information: f64) -> Self {
        let information = class_entropy - conditional_entropy;
        if split_information < EPSILON || information <= 0.0 {
            return Self::default();
        }
        Self {
            information,
            ratio: information / split_information,
        }
    }
}

/// Returns -p log2 p for p = `count / total`.
pub(crate) fn compute_entropy_term(count: u32, total: f64) -> f64 {
    let p = f64::from(count) / total;
    if count == 0 || p == 1.0 {
        0.0
    } else {
        -(p * p.log2())
    }
}

pub(crate) fn compute_entropy(counts: impl Iterator<Item = u32>, total: f64) -> f64 {
    counts.fold(0.0, |sum, count| sum + compute_entropy_term(count, total))
}

/// Returns the term of H(class | value) for the value with these `counts`.
pub(crate) fn compute_conditional_entropy_term(counts: &[ClassCount], n_rows: f64) -> f64 {
    ValueEntropy::new(counts).total_bits / n_rows
}

pub(crate) fn compute_shared_variance(
    chi_squared: f64,
    n_values: usize,
    n_classes: usize,
    n_rows: f64,
) -> f64 {
    match n_values.min(n_classes) - 1 {
        0 => 0.0,
        degrees_of_freedom => chi_squared / (n_rows * degrees_of_freedom as f64),
    }
}

/// Returns the mean of `numbers` over all rows, and the sum of squared deviations from it.
pub(crate) fn compute_moments(numbers: &[f64], values: &JaggedArray<ClassCount>) -> (f64, f64) {
    let weighted_numbers = || {
        numbers
            .iter()
            .zip(values.iter().map(|counts| f64::from(sum_counts(counts))))
    };
    let n_rows: f64 = weighted_numbers().map(|(_, count)| count).sum();
    let mean = weighted_numbers()
        .map(|(number, count)| number * count)
        .sum::<f64>()
        / n_rows;
    (
        mean,
        weighted_numbers()
            .map(|(number, count)| (number - mean).powi(2) * count)
            .sum(),
    )
}

/// Subtracts the minimum from all `weights`, and adds `EPSILON`.
pub(crate) fn diversify_weights(weights: &mut [f64]) {
    let min = weights.iter().copied().fold(f64::INFINITY, f64::min);
    weights
        .iter_mut()
        .for_each(|weight| *weight = *weight - min + EPSILON);
}

/// Returns the end index of each bin when `n_values` sorted numbers are split into `n_bins` bins of
/// near-equal size.
pub(crate) fn compute_bin_ends(n_values: usize, n_bins: usize) -> Vec<usize> {
    let (size, n_larger) = (n_values / n_bins, n_values % n_bins);
    (1..=n_bins.min(n_values))
        .map(|n_full| n_full * size + n_full.min(n_larger))
        .collect()
}
