//! Approximate differences from one class distribution to those of all value groups of a feature.
//!
//! Each metric is 1 plus a sum over the classes that the two distributions share:
//!
//! - MVDM: 1 - Σ min(p, q)
//! - Jeffrey: 1 + Σ ((p - q)(log p - log q) - p - q) / 2
//! - Jensen-Shannon: 1 + Σ (p log p + q log q - (p + q) log(p + q)) / 2
//!
//! One `f32` pass over the groups that share a class with the query value computes them all.

use crate::Metric;
use crate::distance::exact::ClassProbability;
use crate::util::jagged_array::JaggedArray;
use crate::util::simd::log2;

/// A class is stored densely, for a vectorised loop, if more than 1 / `DENSE_RATIO` of the groups
/// have it.
const DENSE_RATIO: usize = 10;

/// With fewer groups than this, the vectorised loop is no faster.
const MIN_DENSE_GROUPS: usize = 128;

/// The resolution of a probability that is quantised to 16 bits.
const QUANTISATION_STEP: f32 = 1.0 / u16::MAX as f32;

pub(crate) struct ClassDistributions {
    metric: Metric,
    n_groups: usize,
    classes: Vec<ClassColumn>,
    /// An upper bound on every difference and on its partial sums.
    pub max_magnitude: f32,
}

/// The probability of one class in each value group. The pass is memory-bound, so MVDM stores no
/// logarithms and quantises dense columns to 16 bits.
enum ClassColumn {
    Sparse(Vec<(u32, f32)>),
    Dense(Vec<u16>),
    SparseWithLogs(Vec<(u32, f32, f32)>),
    DenseWithLogs(Vec<f32>, Vec<f32>),
}

impl ClassDistributions {
    pub fn new(
        metric: Metric,
        distributions: &JaggedArray<ClassProbability>,
        n_classes: usize,
    ) -> Self {
        let n_groups = distributions.len();
        let entries = (0..)
            .zip(distributions.iter())
            .flat_map(|(group, distribution)| {
                distribution
                    .iter()
                    .map(move |entry| (entry.class, (group, entry.probability as f32)))
            });
        let postings = JaggedArray::from_pairs(if n_groups > 0 { n_classes } else { 0 }, entries);
        let build_column = |list: &[(u32, f32)]| {
            let is_dense = n_groups >= MIN_DENSE_GROUPS && list.len() * DENSE_RATIO > n_groups;
            match (metric, is_dense) {
                (Metric::Mvdm, false) => ClassColumn::Sparse(list.to_vec()),
                (Metric::Mvdm, true) => ClassColumn::Dense(to_dense(list, n_groups, |q| {
                    (q / QUANTISATION_STEP + 0.5) as u16
                })),
                (_, false) => ClassColumn::SparseWithLogs(
                    list.iter()
                        .map(|&(group, q)| (group, q, q.log2()))
                        .collect(),
                ),
                (_, true) => ClassColumn::DenseWithLogs(
                    to_dense(list, n_groups, |q| q),
                    to_dense(list, n_groups, f32::log2),
                ),
            }
        };
        Self {
            metric,
            n_groups,
            classes: postings.iter().map(build_column).collect(),
            max_magnitude: bound_magnitude(metric, distributions.items()),
        }
    }

    /// Fills `differences` with the difference from `distribution` to each group. Returns a bound
    /// on their absolute error.
    #[inline(always)]
    pub fn compute_differences(
        &self,
        distribution: &[ClassProbability],
        differences: &mut Vec<f32>,
    ) -> f32 {
        differences.clear();
        differences.resize(self.n_groups, 1.0);
        let mut error = bound_summing_error(self.max_magnitude, distribution.len());
        for entry in distribution {
            // A class that only added rows have is shared with no group here.
            let Some(class) = self.classes.get(entry.class as usize) else {
                continue;
            };
            let p = entry.probability as f32;
            match self.metric {
                Metric::Jeffrey => {
                    let log_p = p.log2();
                    class.add(differences, |q, log_q| {
                        half_if_shared(q, compute_jeffrey_addend(p, log_p, q, log_q))
                    });
                }
                Metric::JensenShannon => {
                    let log_p = p.log2();
                    class.add(differences, |q, log_q| {
                        half_if_shared(q, compute_jensen_shannon_addend(p, log_p, q, log_q))
                    });
                }
                _ => class.add(differences, |q, _| if q < p { -q } else { -p }),
            }
            if let ClassColumn::Dense(_) = class {
                error += QUANTISATION_STEP * 0.51;
            }
        }
        error
    }
}

impl ClassColumn {
    /// Adds `addend(q, log q)` to each group's entry in `sums`, where q is the group's probability
    /// of this class.
    #[inline(always)]
    fn add(&self, sums: &mut [f32], addend: impl Fn(f32, f32) -> f32) {
        match self {
            Self::Sparse(list) => {
                for &(group, q) in list {
                    sums[group as usize] += addend(q, 0.0);
                }
            }
            Self::Dense(list) => {
                for (sum, &q) in sums.iter_mut().zip(list) {
                    *sum += addend(f32::from(q) * QUANTISATION_STEP, 0.0);
                }
            }
            Self::SparseWithLogs(list) => {
                for &(group, q, log_q) in list {
                    sums[group as usize] += addend(q, log_q);
                }
            }
            Self::DenseWithLogs(list, logs) => {
                for (sum, (&q, &log_q)) in sums.iter_mut().zip(list.iter().zip(logs)) {
                    *sum += addend(q, log_q);
                }
            }
        }
    }
}

/// Returns an upper bound on every difference between distributions made of `entries`, and on its partial
/// sums.
pub(crate) fn bound_magnitude(metric: Metric, entries: &[ClassProbability]) -> f32 {
    if metric == Metric::Mvdm {
        return 1.0;
    }
    let probabilities = entries.iter().map(|entry| entry.probability as f32);
    2.0 - probabilities.fold(1.0, f32::min).log2()
}

/// Returns an upper bound on the error of a difference that is summed in `f32` over `n_classes`.
pub(crate) fn bound_summing_error(max_magnitude: f32, n_classes: usize) -> f32 {
    // Each addition has a rounding error of at most `max_magnitude` × ε / 2. The errors within
    // the addends scale with their probabilities, so 16 more additions bound them all.
    max_magnitude * (n_classes + 16) as f32 * f32::EPSILON
}

/// Returns twice a shared class's addend in the Jeffrey divergence.
#[inline(always)]
pub(crate) fn compute_jeffrey_addend(p: f32, log_p: f32, q: f32, log_q: f32) -> f32 {
    (p - q) * (log_p - log_q) - p - q
}

/// Returns twice a shared class's addend in the Jensen-Shannon divergence.
#[inline(always)]
pub(crate) fn compute_jensen_shannon_addend(p: f32, log_p: f32, q: f32, log_q: f32) -> f32 {
    p * log_p + q * log_q - (p + q) * log2(p + q)
}

/// Expands `list` to `n_groups` entries, with 0 for the groups that it omits.
fn to_dense<T: Clone + Default>(
    list: &[(u32, f32)],
    n_groups: usize,
    entry: fn(f32) -> T,
) -> Vec<T> {
    let mut dense = vec![T::default(); n_groups];
    list.iter()
        .for_each(|&(group, q)| dense[group as usize] = entry(q));
    dense
}

#[inline(always)]
fn half_if_shared(q: f32, addend: f32) -> f32 {
    if q > 0.0 { addend / 2.0 } else { 0.0 }
}
