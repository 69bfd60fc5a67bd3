//! The exact difference between two class distributions or numbers, bit for bit as TiMBL computes it.

use crate::Metric;
use crate::statistics::class_counts::{ClassCount, sum_counts};

/// The probability of one class given a value. A *distribution* is a slice of these in class order,
/// without zero probabilities.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClassProbability {
    pub class: u32,
    pub probability: f64,
}

/// Normalises a value's class `counts` to its distribution.
pub(crate) fn compute_distribution(
    counts: &[ClassCount],
) -> impl Iterator<Item = ClassProbability> {
    let frequency = f64::from(sum_counts(counts));
    counts.iter().map(move |entry| ClassProbability {
        class: entry.class,
        probability: f64::from(entry.count) / frequency,
    })
}

/// Returns the difference under `metric` between the distributions of two distinct values.
pub(crate) fn compute_distribution_difference(
    metric: Metric,
    test: &[ClassProbability],
    stored: &[ClassProbability],
) -> f64 {
    match metric {
        Metric::Jeffrey => compute_divergence(test, stored, |p, q| p / q),
        Metric::JensenShannon => compute_divergence(test, stored, |p, q| 2.0 * p / (p + q)),
        _ => {
            let mut sum = 0.0;
            merge_distributions(test, stored, |p, q| sum += (p - q).abs());
            sum / 2.0
        }
    }
}

/// The difference between two numbers of a feature whose training values span `range`.
#[inline]
pub(crate) fn compute_numeric_difference(
    metric: Metric,
    test: f64,
    stored: f64,
    range: f64,
) -> f64 {
    // The cap keeps squares and sums finite when `range` is close to 0.
    let difference = ((test - stored) / range).abs().min(1e100);
    if metric == Metric::Euclidean {
        difference * difference
    } else {
        difference
    }
}

#[inline(always)]
fn compute_divergence(
    test: &[ClassProbability],
    stored: &[ClassProbability],
    ratio: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (mut test_sum, mut stored_sum) = (0.0, 0.0);
    merge_distributions(test, stored, |p, q| {
        let shared = p > 0.0 && q > 0.0;
        test_sum += if shared { p * ratio(p, q).log2() } else { p };
        stored_sum += if shared { q * ratio(q, p).log2() } else { q };
    });
    (test_sum + stored_sum) / 2.0
}

/// Calls `visit` with both probabilities of each class in `left` or `right`, in class order.
#[inline(always)]
fn merge_distributions(
    mut left: &[ClassProbability],
    mut right: &[ClassProbability],
    mut visit: impl FnMut(f64, f64),
) {
    while let (Some(a), Some(b)) = (left.first(), right.first()) {
        let (take_left, take_right) = (a.class <= b.class, b.class <= a.class);
        // Multiply instead of branching, because the branches are unpredictable.
        visit(
            a.probability * f64::from(take_left),
            b.probability * f64::from(take_right),
        );
        left = &left[usize::from(take_left)..];
        right = &right[usize::from(take_right)..];
    }
    left.iter().for_each(|a| visit(a.probability, 0.0));
    right.iter().for_each(|b| visit(0.0, b.probability));
}
