//! Confidence intervals by resampling the counts of sentences or documents.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::distr::{Distribution, Uniform};
use rand::rngs::Xoshiro256PlusPlus as SampleRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, MAX_SAMPLES};
use crate::evaluation::Evaluation;
use crate::scores::{Counts, Fraction, ratio, sum};

/// The maximum number of sampled scores in memory at once, over all types.
const BATCH_VALUES: usize = 1 << 22;

/// The maximum number of types that get an interval. Each batch of types redraws all samples, so without a limit
/// the time would be proportional to types × sentences.
const MAX_TYPES: usize = 1_000;

/// The resampling settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bootstrap {
    /// The number of resampled test sets; 10,000 by default.
    pub samples: usize,
    /// The seed of the random number generators; 0 by default.
    pub seed: u64,
    /// The share of samples between the two percentiles; 0.9 by default.
    pub confidence: f64,
    /// The score to resample; F by default.
    pub measure: Measure,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self {
            samples: 10_000,
            seed: 0,
            confidence: 0.9,
            measure: Measure::F1,
        }
    }
}

/// A score that can be resampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// The harmonic mean of precision and recall.
    F1,
    /// The share of predicted chunks that are right.
    Precision,
    /// The share of gold chunks that are found.
    Recall,
}

impl Measure {
    pub(crate) fn to_fraction(self, counts: Counts) -> Fraction {
        match self {
            Self::F1 => counts.f1(),
            Self::Precision => counts.precision(),
            Self::Recall => counts.recall(),
        }
    }

    /// Converts `(sentence index, counts)` pairs to `(sentence index, fraction)` pairs.
    fn to_fractions(self, parts: &[(usize, Counts)]) -> impl Iterator<Item = (usize, Fraction)> {
        (parts.iter()).map(move |&(sentence_idx, counts)| (sentence_idx, self.to_fraction(counts)))
    }
}

/// How a score varies over resampled test sets. Report it as `mean` ± `half_width`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The score on the test set itself.
    pub observed: f64,
    /// The mean of the samples.
    pub mean: f64,
    /// The distance from the mean to the farther of `low` and `high`.
    pub half_width: f64,
    /// The lower percentile: the 5th, at a confidence of 0.9.
    pub low: f64,
    /// The upper percentile.
    pub high: f64,
}

impl Evaluation {
    /// The interval of the overall score.
    ///
    /// # Errors
    /// If there are no tokens, or a setting is out of range.
    pub fn interval(&self, bootstrap: &Bootstrap) -> Result<Interval, Error> {
        let fractions =
            (self.sentences.iter()).map(|sentence| bootstrap.measure.to_fraction(sentence.chunks));
        bootstrap.resample(&self.partition().sum_rows(fractions.enumerate()), ratio)
    }

    /// The interval of one type's score, on the same samples. A sample that lacks the type scores 0.
    ///
    /// # Errors
    /// If the type was never counted, or a setting is out of range.
    pub fn type_interval(&self, kind: &str, bootstrap: &Bootstrap) -> Result<Interval, Error> {
        let parts = (self.types.get(kind)).ok_or_else(|| Error::UnknownType(kind.to_owned()))?;
        let rows = self
            .partition()
            .sum_rows(bootstrap.measure.to_fractions(parts));
        bootstrap.resample(&rows, ratio)
    }

    /// The [`type_interval`](Self::type_interval) of every type, or of the 1,000 most frequent. Each sample is drawn once
    /// for many types, and a type costs only the units that have it.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn type_intervals(
        &self,
        bootstrap: &Bootstrap,
    ) -> Result<BTreeMap<String, Interval>, Error> {
        let partition = self.partition();
        let unit_count = partition.resampling.unit_count;
        let score = |rows: &[(usize, Fraction)], multiplicities: &[u64]| {
            let weighted = |&(unit_idx, fraction): &(usize, Fraction)| {
                fraction.map(|count| count * multiplicities[unit_idx])
            };
            ratio(sum(rows.iter().map(weighted)))
        };
        let once = vec![1; unit_count];
        let mut types: Vec<_> = self.types.iter().collect();
        types.sort_by_cached_key(|&(kind, parts)| {
            let n_chunks = parts.iter().map(|(_, part)| part.gold + part.predicted);
            (Reverse(n_chunks.sum::<u64>()), kind)
        });
        types.truncate(MAX_TYPES);
        let types = Vec::from_iter(types.into_iter().map(|(kind, parts)| {
            (
                kind,
                partition.sum_sparse_rows(bootstrap.measure.to_fractions(parts)),
            )
        }));
        let mut intervals = BTreeMap::new();
        for batch in types.chunks((BATCH_VALUES / bootstrap.samples.max(1)).max(1)) {
            let distribution = create_index_distribution(unit_count)?;
            let samples = bootstrap.par_map_samples(|rng| {
                let mut multiplicities = vec![0; unit_count];
                for draw in distribution.sample_iter(rng).take(unit_count) {
                    multiplicities[draw as usize] += 1;
                }
                batch
                    .iter()
                    .map(|(_, parts)| score(parts, &multiplicities))
                    .collect::<Vec<_>>()
            })?;
            for (type_idx, (kind, parts)) in batch.iter().enumerate() {
                let values = samples.iter().map(|sample| sample[type_idx]).collect();
                intervals.insert(
                    (*kind).clone(),
                    bootstrap.interval(score(parts, &once), values)?,
                );
            }
        }
        Ok(intervals)
    }
}

impl Bootstrap {
    /// The maximum value of `samples`: 10,000,000.
    pub const MAX_SAMPLES: usize = MAX_SAMPLES;

    /// Computes the interval of `statistic`. Each sample is the sum of `rows.len()` rows drawn with replacement.
    pub(crate) fn resample<const N: usize>(
        &self,
        rows: &[[u64; N]],
        statistic: impl Fn([u64; N]) -> f64 + Sync,
    ) -> Result<Interval, Error> {
        let row_indices = create_index_distribution(rows.len())?;
        let values = self.par_map_samples(|rng| {
            let drawn = row_indices.sample_iter(rng).take(rows.len());
            statistic(sum(drawn.map(|row_idx| rows[row_idx as usize])))
        })?;
        self.interval(statistic(sum(rows.iter().copied())), values)
    }

    fn interval(&self, observed: f64, mut values: Vec<f64>) -> Result<Interval, Error> {
        if !(self.confidence > 0.0 && self.confidence < 1.0) {
            return Err(Error::Confidence(self.confidence));
        }
        values.sort_unstable_by(f64::total_cmp);
        let n_samples = values.len() as f64;
        // Summing deviations keeps the mean exact where all samples agree.
        let mean = observed + values.iter().map(|value| value - observed).sum::<f64>() / n_samples;
        let n_outside = ((1.0 - self.confidence) * n_samples).round() as usize;
        let tail = n_outside.min(values.len() - 1) / 2;
        let (low, high) = (values[tail], values[values.len() - 1 - tail]);
        Ok(Interval {
            observed,
            mean,
            half_width: (mean - low).max(high - mean),
            low,
            high,
        })
    }

    /// Calls `sample` in parallel, `self.samples` times. Each call has its own generator, so the results do not
    /// depend on the thread count.
    pub(crate) fn par_map_samples<T: Send>(
        &self,
        sample: impl Fn(SampleRng) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        if !(1..=Self::MAX_SAMPLES).contains(&self.samples) {
            return Err(Error::Samples(self.samples));
        }
        let first_seed = SampleRng::seed_from_u64(self.seed).next_u64();
        let rng = |idx: usize| SampleRng::seed_from_u64(first_seed.wrapping_add(idx as u64));
        let indices = (0..self.samples).into_par_iter();
        Ok(indices.map(|idx| sample(rng(idx))).collect())
    }
}

fn create_index_distribution(n_rows: usize) -> Result<Uniform<u64>, Error> {
    Uniform::new(0, n_rows as u64).map_err(|_| Error::NoTokens)
}
