//! The 16-bit terms from the 64 query values of a tile to the value groups of one feature.
//!
//! Every group's terms are computed once to find the minimum of each key, and are not stored,
//! because they would not fit in the cache. The few rows that pass the bounds compute theirs again.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x32};
use prefetch_index::prefetch_index;

use crate::Metric;
use crate::distance::distribution::{
    bound_magnitude, bound_summing_error, compute_jeffrey_addend, compute_jensen_shannon_addend,
};
use crate::distance::exact::ClassProbability;
use crate::index::features::feature_column::FeatureColumn;
use crate::util::jagged_array::JaggedArray;
use crate::util::simd::{HALF_LANES, LANES, WordVector, multiply_high, round_to_bits};

/// The terms between all pairs of groups are computed once for a feature with at most this many.
const MAX_TABULATED_GROUPS: usize = 255;

/// A feature's class distributions, in the form that its metric reads. One more, empty,
/// distribution stands for all groups that have none: it shares no class, and so differs by 1.
pub(super) struct StoredDistributions {
    entries: Entries,
    n_distributions: usize,
    /// For each key, whether it has several groups.
    pub is_shared_key: Vec<bool>,
    /// The term of a difference of 1.
    scale: f32,
    /// For a feature with few groups, the terms from each group, and then from an unseen value, to
    /// each key.
    all_terms: Option<JaggedArray<u16>>,
}

enum Entries {
    /// `(class, probability × 65,535)`, for MVDM and overlap.
    Quantised(JaggedArray<(u16, u16)>),
    /// `(class, probability, log2 probability)`, for the divergences.
    WithLogs {
        entries: JaggedArray<(u32, f32, f32)>,
        is_jeffrey: bool,
        max_magnitude: f32,
    },
}

/// The probabilities of one class in 32 lanes, and their logarithms.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct ProbabilitiesWithLogs([f32; HALF_LANES], [f32; HALF_LANES]);

#[derive(Default)]
pub(super) struct FeatureTerms {
    /// The minimum terms of each key.
    pub of_key: Vec<WordVector>,
    /// The query values' probabilities of each class. The metric uses one of the two.
    quantised: Vec<WordVector>,
    with_logs: Vec<[ProbabilitiesWithLogs; 2]>,
    /// The low and the high 16 bits of each lane's own group, to which its term is 0.
    query_groups: [WordVector; 2],
}

impl StoredDistributions {
    /// A distance of `unit` is 1 in a term.
    pub fn new(column: &FeatureColumn, unit: f64) -> Self {
        let distributions = &column.distributions;
        let entries = if matches!(column.metric, Metric::Jeffrey | Metric::JensenShannon) {
            let mut entries = distributions.map(|entry| {
                let probability = entry.probability as f32;
                (entry.class, probability, probability.log2())
            });
            entries.push([]);
            Entries::WithLogs {
                entries,
                is_jeffrey: column.metric == Metric::Jeffrey,
                max_magnitude: bound_magnitude(column.metric, distributions.items()),
            }
        } else {
            let mut entries = distributions.map(|entry| (entry.class as u16, quantise(entry)));
            entries.push([]);
            Entries::Quantised(entries)
        };
        let mut stored = Self {
            entries,
            n_distributions: distributions.len(),
            is_shared_key: column
                .codebook
                .iter_keys()
                .map(|groups| groups.len() > 1)
                .collect(),
            scale: (column.weight / unit) as f32,
            all_terms: None,
        };
        let n_groups = column.masses.len();
        if n_groups <= MAX_TABULATED_GROUPS && n_groups == stored.is_shared_key.len() {
            let (mut all_terms, mut terms) = (JaggedArray::new(), FeatureTerms::default());
            for groups in Vec::from_iter(0..=n_groups as u32).chunks(LANES) {
                terms.set(Level::new(), column, &stored, groups);
                for lane in 0..groups.len() {
                    all_terms.push(terms.of_key.iter().map(|vector| vector.0[lane]));
                }
            }
            stored.all_terms = Some(all_terms);
        }
        stored
    }

    /// The bytes that a tile needs for each class of `column`.
    pub fn count_bytes_per_class(column: &FeatureColumn) -> usize {
        match column.metric {
            Metric::Jeffrey | Metric::JensenShannon => size_of::<[ProbabilitiesWithLogs; 2]>(),
            _ => size_of::<WordVector>(),
        }
    }

    /// Returns an upper bound on the error of an unsaturated term from `group`.
    pub fn bound_error(&self, group: u32) -> f32 {
        let idx = self.find_distribution(group);
        match &self.entries {
            // Rounding `scale` loses half a unit, and truncating the product one.
            Entries::Quantised(entries) => {
                1.6 + self.scale * (entries[idx].len() + 2) as f32 * 0.51 / 65_535.0
            }
            Entries::WithLogs {
                entries,
                max_magnitude,
                ..
            } => 1.0 + self.scale * bound_summing_error(*max_magnitude, entries[idx].len()),
        }
    }

    /// Prefetches the distribution of `group`.
    #[inline(always)]
    pub fn prefetch(&self, group: u32) {
        let idx = self.find_distribution(group);
        match &self.entries {
            Entries::Quantised(entries) => prefetch_index(&entries[idx], 0),
            Entries::WithLogs { entries, .. } => prefetch_index(&entries[idx], 0),
        }
    }

    #[inline(always)]
    fn find_distribution(&self, group: u32) -> usize {
        (group as usize).min(self.n_distributions)
    }

    /// Converts a range of groups to the range of their distributions.
    #[inline(always)]
    fn find_distributions(&self, groups: Range<usize>) -> Range<usize> {
        groups.start.min(self.n_distributions)..groups.end.min(self.n_distributions + 1)
    }
}

impl FeatureTerms {
    /// Starts a tile whose query values have these `groups` of `column`, one per lane.
    pub fn set(
        &mut self,
        level: Level,
        column: &FeatureColumn,
        stored: &StoredDistributions,
        groups: &[u32],
    ) {
        let key_ends = &column.codebook.key_ends;
        self.of_key.resize(key_ends.len(), WordVector::default());
        if let Some(all_terms) = &stored.all_terms {
            for (lane, &group) in groups.iter().enumerate() {
                let terms = &all_terms[(group as usize).min(all_terms.len() - 1)];
                for (vector, &term) in self.of_key.iter_mut().zip(terms) {
                    vector.0[lane] = term;
                }
            }
            return;
        }
        self.set_queries(column, stored, groups);
        dispatch!(level, simd => self.compute_key_minima(simd, column, stored));
        for (lane, &group) in groups.iter().enumerate() {
            let key = key_ends.partition_point(|&end| end <= group as usize);
            if let Some(min) = self.of_key.get_mut(key) {
                min.0[lane] = 0;
            }
        }
    }

    #[inline(always)]
    fn compute_key_minima<S: Simd>(
        &mut self,
        simd: S,
        column: &FeatureColumn,
        stored: &StoredDistributions,
    ) {
        for (key, groups) in column.codebook.iter_keys().enumerate() {
            let distributions = stored.find_distributions(groups);
            self.of_key[key] = if let Entries::Quantised(entries) = &stored.entries {
                let (mut low, mut high) =
                    (u16x32::splat(simd, u16::MAX), u16x32::splat(simd, u16::MAX));
                for distribution in entries.iter_range(distributions) {
                    let differences = compute_mvdm(simd, distribution, &self.quantised, [0, 1]);
                    (low, high) = (low.min(differences[0]), high.min(differences[1]));
                }
                WordVector::from_halves(low, high)
                    .multiply_high(&WordVector([(stored.scale + 0.5) as u16; LANES]))
            } else {
                let mut min = [u16x32::splat(simd, u16::MAX); 2];
                for idx in distributions {
                    for (half, min) in min.iter_mut().enumerate() {
                        *min = min.min(self.compute_half(simd, stored, idx, half));
                    }
                }
                WordVector::from_halves(min[0], min[1])
            };
        }
    }

    #[inline(always)]
    pub fn prefetch_key(&self, key: usize, lane: usize) {
        prefetch_index(self.of_key[key].0.as_slice(), lane);
    }

    /// Prefetches the query probabilities of the last classes of `group`, which are the rarest.
    #[inline(always)]
    pub fn prefetch_classes(&self, stored: &StoredDistributions, group: u32, half: usize) {
        if let Entries::Quantised(entries) = &stored.entries {
            let distribution = &entries[stored.find_distribution(group)];
            for offset in 1..=4 {
                if let Some(&(class, _)) =
                    distribution.get(distribution.len().saturating_sub(offset))
                {
                    prefetch_index(
                        self.quantised[usize::from(class)].0.as_slice(),
                        half * HALF_LANES,
                    );
                }
            }
        }
    }

    /// Returns the terms to `group` from the 32 lanes of `half`.
    #[inline(always)]
    pub fn compute_terms<S: Simd>(
        &self,
        simd: S,
        stored: &StoredDistributions,
        group: u32,
        half: usize,
    ) -> u16x32<S> {
        let terms = self.compute_half(simd, stored, stored.find_distribution(group), half);
        let [low, high] = &self.query_groups;
        let is_own_group = low
            .load_half(simd, half)
            .simd_eq(u16x32::splat(simd, group as u16))
            & high
                .load_half(simd, half)
                .simd_eq(u16x32::splat(simd, (group >> 16) as u16));
        is_own_group.select(u16x32::splat(simd, 0), terms)
    }

    fn set_queries(
        &mut self,
        column: &FeatureColumn,
        stored: &StoredDistributions,
        groups: &[u32],
    ) {
        self.quantised.clear();
        self.with_logs.clear();
        match stored.entries {
            Entries::Quantised(_) => self
                .quantised
                .resize(column.n_classes, WordVector::default()),
            Entries::WithLogs { .. } => self.with_logs.resize(column.n_classes, Default::default()),
        }
        for (lane, &group) in groups.iter().enumerate() {
            self.query_groups[0].0[lane] = group as u16;
            self.query_groups[1].0[lane] = (group >> 16) as u16;
            let idx = stored.find_distribution(group);
            match &stored.entries {
                Entries::Quantised(entries) => {
                    for &(class, probability) in &entries[idx] {
                        self.quantised[usize::from(class)].0[lane] = probability;
                    }
                }
                Entries::WithLogs { entries, .. } => {
                    for &(class, probability, log) in &entries[idx] {
                        let half = &mut self.with_logs[class as usize][lane / HALF_LANES];
                        (half.0[lane % HALF_LANES], half.1[lane % HALF_LANES]) = (probability, log);
                    }
                }
            }
        }
    }

    /// Returns the terms to the distribution at `idx` from the 32 lanes of `half`.
    #[inline(always)]
    fn compute_half<S: Simd>(
        &self,
        simd: S,
        stored: &StoredDistributions,
        idx: usize,
        half: usize,
    ) -> u16x32<S> {
        let terms = match &stored.entries {
            Entries::Quantised(entries) => {
                let [differences] = compute_mvdm(simd, &entries[idx], &self.quantised, [half]);
                multiply_high(
                    &differences.to_array(),
                    &[(stored.scale + 0.5) as u16; HALF_LANES],
                )
            }
            Entries::WithLogs {
                entries,
                is_jeffrey: true,
                ..
            } => compute_divergence(
                &entries[idx],
                &self.with_logs,
                half,
                stored.scale,
                compute_jeffrey_addend,
            ),
            Entries::WithLogs { entries, .. } => compute_divergence(
                &entries[idx],
                &self.with_logs,
                half,
                stored.scale,
                compute_jensen_shannon_addend,
            ),
        };
        u16x32::from_slice(simd, &terms)
    }
}

/// Returns 65,535 × (1 - Σ min(p, q)) for each of `halves`.
#[inline(always)]
fn compute_mvdm<S: Simd, const N: usize>(
    simd: S,
    distribution: &[(u16, u16)],
    queries: &[WordVector],
    halves: [usize; N],
) -> [u16x32<S>; N] {
    let mut differences = [u16x32::splat(simd, u16::MAX); N];
    for &(class, probability) in distribution {
        let (query, stored) = (
            &queries[usize::from(class)],
            u16x32::splat(simd, probability),
        );
        for idx in 0..N {
            differences[idx] =
                differences[idx].saturating_sub(query.load_half(simd, halves[idx]).min(stored));
        }
    }
    differences
}

/// Returns `scale` × (1 + Σ `compute_addend(p, log p, q, log q)` / 2), summed over shared classes.
#[inline(always)]
fn compute_divergence(
    distribution: &[(u32, f32, f32)],
    queries: &[[ProbabilitiesWithLogs; 2]],
    half: usize,
    scale: f32,
    compute_addend: impl Fn(f32, f32, f32, f32) -> f32,
) -> [u16; HALF_LANES] {
    let mut sums = [2.0; HALF_LANES];
    for &(class, q, log_q) in distribution {
        let ProbabilitiesWithLogs(probabilities, logs) = &queries[class as usize][half];
        for lane in 0..HALF_LANES {
            let addend = compute_addend(probabilities[lane], logs[lane], q, log_q);
            sums[lane] += if probabilities[lane] > 0.0 {
                addend
            } else {
                0.0
            };
        }
    }
    let mut terms = [0; HALF_LANES];
    for lane in 0..HALF_LANES {
        terms[lane] = round_to_bits((sums[lane] * (scale / 2.0)).clamp(0.0, 65_535.0)) as u16;
    }
    terms
}

fn quantise(entry: &ClassProbability) -> u16 {
    (entry.probability * 65_535.0 + 0.5) as u16
}
