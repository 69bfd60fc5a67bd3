//! State weights, laid out for tagging.

mod exact;
mod quantised;
mod sums;

use std::ops::Range;

use fearless_simd::Simd;
use instances::{SparseRow, SparseRows, Symbol};
use rayon::iter::Either;
use serde::{Deserialize, Serialize};

pub(crate) use self::exact::ExactWeights;
use self::quantised::QuantisedWeights;
pub use self::sums::{WeightSums, compute_row_width};
use crate::Error;
use crate::simd::Block;

/// The largest magnitude of a weight. With it, no score overflows.
pub const MAX_WEIGHT: f32 = 1e15;

/// The weight of one attribute for one label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    /// The attribute.
    pub attribute: Symbol,
    /// The label.
    pub label: Symbol,
    /// The score per unit of the attribute's value.
    pub weight: f32,
}

/// An attribute's contribution to a label's score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contribution {
    /// The attribute.
    pub attribute: Symbol,
    /// Its value times its weight for the label, minus that for the rival label.
    pub score: f32,
}

/// [`Weights`] as plain data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeightsData {
    /// How many entries each attribute has.
    pub counts: Vec<u32>,
    /// The entries, sorted by attribute and then by label.
    pub entries: Entries,
}

/// Labels, each with its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entries {
    /// Full-precision weights.
    Exact(Vec<(Symbol, f32)>),
    /// Weights quantised to integer multiples of `step`.
    Rounded {
        /// The quantisation step.
        step: f32,
        /// Two bytes for each: its label, and its steps as an `i8`.
        #[serde(with = "serde_bytes")]
        entries: Vec<u8>,
    },
}

impl WeightsData {
    /// The weights of the attributes in `order`, each numbered by its index there. An attribute
    /// that these weights do not have gets no entries.
    ///
    /// # Panics
    /// If `counts` add up to more entries than there are.
    pub fn select_attributes(&self, order: &[Symbol]) -> Self {
        let mut end = 0;
        let ranges = Vec::from_iter(self.counts.iter().map(|&count| {
            end += count as usize;
            end - count as usize..end
        }));
        let selected = (order.iter())
            .map(|&attribute| ranges.get(attribute as usize).cloned().unwrap_or_default());
        let indices = selected.clone().flatten();
        Self {
            counts: selected.map(|range| range.len() as u32).collect(),
            entries: match &self.entries {
                Entries::Exact(entries) => {
                    Entries::Exact(indices.map(|idx| entries[idx]).collect())
                }
                Entries::Rounded { step, entries } => Entries::Rounded {
                    step: *step,
                    entries: indices
                        .flat_map(|idx| entries.as_chunks::<2>().0[idx])
                        .collect(),
                },
            },
        }
    }
}

/// The weights of a model.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub n_labels: usize,
    pub states: Weights,
    /// At `from * n_labels + to`. Empty for a classifier.
    pub transitions: Vec<f32>,
}

/// The weight of each attribute for each label. Those not listed are 0.
#[derive(Clone, Debug)]
pub struct Weights(Storage);

#[derive(Clone, Debug)]
enum Storage {
    Exact(ExactWeights),
    Quantised(QuantisedWeights),
}

impl Weights {
    /// All weights, ordered by attribute and then by label.
    pub fn iter(&self) -> impl Iterator<Item = Weight> + Clone {
        match &self.0 {
            Storage::Exact(weights) => Either::Left(weights.iter()),
            Storage::Quantised(weights) => Either::Right(weights.iter()),
        }
    }

    /// One weight, which is 0 if the model does not have it.
    pub fn get(&self, attribute: Symbol, label: Symbol) -> f32 {
        match &self.0 {
            Storage::Exact(weights) => weights.get(attribute, label),
            Storage::Quantised(weights) => weights.get(attribute, label),
        }
    }

    /// The contribution of each attribute of `row` to the score of `label`, or to its margin over
    /// `rival`. They are sorted by descending magnitude, and zeros are omitted.
    pub fn explain(
        &self,
        row: SparseRow<'_>,
        label: Symbol,
        rival: Option<Symbol>,
    ) -> Vec<Contribution> {
        let contribution = |(attribute, value)| {
            let rival_weight = rival.map_or(0.0, |rival| self.get(attribute, rival));
            Contribution {
                attribute,
                score: (self.get(attribute, label) - rival_weight) * value,
            }
        };
        let mut parts: Vec<_> = row
            .iter()
            .map(contribution)
            .filter(|part| part.score != 0.0)
            .collect();
        parts.sort_by(|a, b| b.score.abs().total_cmp(&a.score.abs()));
        parts
    }

    /// From weights ordered by attribute and label, with labels below `n_labels`.
    pub(crate) fn new(n_labels: usize, weights: impl Iterator<Item = Weight>) -> Self {
        Self(Storage::Exact(ExactWeights::new(n_labels, weights)))
    }

    /// As [`Self::new`], but quantised with a step of at least `min_step`, unless that is 0 or
    /// `n_labels` is too large for dense rows.
    pub(crate) fn new_quantised(
        n_labels: usize,
        min_step: f32,
        weights: impl Iterator<Item = Weight>,
    ) -> Self {
        if min_step > 0.0 && n_labels <= quantised::MAX_LABELS {
            let weights = Vec::from_iter(weights);
            Self(Storage::Quantised(QuantisedWeights::new(
                n_labels, min_step, &weights,
            )))
        } else {
            Self::new(n_labels, weights)
        }
    }

    pub(crate) fn from_data(n_labels: usize, data: WeightsData) -> Result<Self, Error> {
        let WeightsData { counts, entries } = data;
        Ok(Self(match entries {
            Entries::Exact(entries) => {
                check_entries(n_labels, &counts, &entries, |entry| entry.0 as usize)?;
                check_weights(entries.iter().map(|entry| &entry.1))?;
                Storage::Exact(ExactWeights::from_entries(n_labels, &counts, entries))
            }
            Entries::Rounded { step, entries } => {
                Error::check_limit("labels", n_labels, quantised::MAX_LABELS)?;
                let (entries, rest) = entries.as_chunks();
                Error::check_data(rest.is_empty(), "the last quantised weight is truncated")?;
                check_entries(n_labels, &counts, entries, |entry| entry[0].into())?;
                check_weights([&step])?;
                Storage::Quantised(QuantisedWeights::from_entries(
                    n_labels, step, &counts, entries,
                ))
            }
        }))
    }

    pub(crate) fn to_data(&self) -> WeightsData {
        let mut counts = vec![0; self.n_attributes()];
        self.iter()
            .for_each(|weight| counts[weight.attribute as usize] += 1);
        let entries = match &self.0 {
            Storage::Exact(weights) => weights.to_entries(),
            Storage::Quantised(weights) => weights.to_entries(),
        };
        WeightsData { counts, entries }
    }

    /// An exclusive upper bound on the attributes that have weights.
    pub(crate) fn n_attributes(&self) -> usize {
        match &self.0 {
            Storage::Exact(weights) => weights.n_attributes(),
            Storage::Quantised(weights) => weights.n_attributes(),
        }
    }

    /// Writes a row of `scores` for each of `tokens`, starting from `initial_scores`.
    #[inline(always)]
    pub(crate) fn score_rows<S: Simd>(
        &self,
        simd: S,
        initial_scores: &[Block],
        rows: &SparseRows,
        tokens: Range<usize>,
        scores: &mut [Block],
    ) {
        for (row_idx, scores) in tokens.zip(scores.chunks_exact_mut(initial_scores.len())) {
            scores.copy_from_slice(initial_scores);
            let row = rows.row(row_idx);
            match &self.0 {
                Storage::Quantised(weights) if !rows.has_values() => {
                    weights.add_unit_scores(simd, row.attributes(), scores);
                }
                _ => self.add_scores(simd, row.iter(), scores),
            }
        }
    }

    /// Adds the weights of the attributes, times their values, to one row of `scores`.
    #[inline(always)]
    pub(crate) fn add_scores<S: Simd>(
        &self,
        simd: S,
        row: impl Iterator<Item = (Symbol, f32)>,
        scores: &mut [Block],
    ) {
        match &self.0 {
            Storage::Exact(weights) => weights.add_scores(simd, row, scores),
            Storage::Quantised(weights) => weights.add_scores(row, scores),
        }
    }
}

fn check_entries<Entry>(
    n_labels: usize,
    counts: &[u32],
    entries: &[Entry],
    label: impl Fn(&Entry) -> usize + Copy,
) -> Result<(), Error> {
    let total: u64 = counts.iter().map(|&count| u64::from(count)).sum();
    let counts_match = total == entries.len() as u64;
    Error::check_data(counts_match, "the weights do not match their counts")?;
    let max = entries.len().max(counts.len());
    Error::check_limit("weights", max, u32::MAX as usize - 1)?;
    let last = entries.iter().map(label).max();
    let is_in_range = last.is_none_or(|last| last < n_labels);
    Error::check_data(is_in_range, "a weight's label is out of range")?;
    // Labels may fail to ascend only at attribute boundaries. Comparing counts avoids a loop per
    // attribute.
    let is_descent = |pair: &[Entry]| label(&pair[0]) >= label(&pair[1]);
    let n_descents = entries.windows(2).filter(|pair| is_descent(pair)).count();
    let (mut end, mut n_boundary_descents) = (0, 0);
    for &count in counts.iter().filter(|&&count| count > 0) {
        end += count as usize;
        n_boundary_descents += usize::from(entries.get(end - 1..=end).is_some_and(is_descent));
    }
    Error::check_data(
        n_descents == n_boundary_descents,
        "the weights are out of order",
    )
}

pub(crate) fn check_weights<'a>(weights: impl IntoIterator<Item = &'a f32>) -> Result<(), Error> {
    let in_range = weights.into_iter().all(|weight| weight.abs() <= MAX_WEIGHT);
    Error::check_data(in_range, "a weight is too large or not a number")
}

pub(crate) fn check_n_labels(n_labels: usize) -> Result<(), Error> {
    let in_range = (1..=crate::MAX_LABELS).contains(&n_labels);
    Error::check_data(in_range, "the number of labels is out of range")
}
