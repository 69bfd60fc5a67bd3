//! The rounds of real AdaBoost.MH.

mod attribute_index;
mod example_weights;
mod stump_search;

use std::borrow::Cow;
use std::ops::ControlFlow;

use fearless_simd::{Level, dispatch};
use instances::{SparseRows, Symbol};
use serde::{Deserialize, Serialize};

use crate::error::{check_count, check_labels, check_length, check_range};
use crate::train::attribute_index::AttributeIndex;
use crate::train::example_weights::ExampleWeights;
use crate::train::stump_search::StumpSearch;
use crate::{Error, MAX_PAIRS, MAX_ROUNDS, Model, Stump};

/// How to train a [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The number of stumps, from 1 to [`MAX_ROUNDS`]. The default is 1,500.
    pub rounds: usize,
    /// The ε that is added to both weights in a stump's output, in units of one pair's initial
    /// weight, from 10⁻⁶ to 10⁶. Larger values shrink the outputs of stumps on rare attributes. The
    /// default is 1.
    pub smoothing: f64,
}

/// The state of training after a round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The number of rounds done.
    pub round: usize,
    /// Z of this round's stump.
    pub z: f64,
    /// The product of the normalisers so far, which bounds the training Hamming loss.
    pub loss_bound: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rounds: 1500,
            smoothing: 1.0,
        }
    }
}

impl Settings {
    /// Checks the settings, as fitting does.
    ///
    /// # Errors
    /// [`Error::Range`] for the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        check_count("the number of rounds", self.rounds, 1, MAX_ROUNDS)?;
        check_range("the smoothing", self.smoothing, 1e-6, 1e6)
    }

    /// Trains on one label per row, each below `n_labels`.
    ///
    /// # Errors
    /// If a setting, size or label is out of range, if there is not one label per row, or if no row
    /// has an attribute.
    pub fn fit(
        &self,
        rows: &SparseRows,
        labels: &[Symbol],
        n_labels: usize,
    ) -> Result<Model, Error> {
        self.fit_with(rows, labels, n_labels, |_| ControlFlow::Continue(()))
    }

    /// Trains, and calls `progress` after each round.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or [`Error::Cancelled`] if `progress` breaks.
    pub fn fit_with(
        &self,
        rows: &SparseRows,
        labels: &[Symbol],
        n_labels: usize,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Model, Error> {
        self.validate()?;
        check_length("labels", rows.len(), labels.len())?;
        check_labels(labels, n_labels)?;
        check_count(
            "rows times labels",
            rows.len().saturating_mul(n_labels),
            0,
            MAX_PAIRS,
        )?;
        self.boost(&AttributeIndex::new(rows)?, labels, n_labels, &mut progress)
    }

    /// Not generic, so that the hot loops are compiled once, in this crate.
    fn boost(
        &self,
        terms: &AttributeIndex,
        labels: &[Symbol],
        n_labels: usize,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Model, Error> {
        let mut search = StumpSearch::new(terms, ExampleWeights::new(labels, n_labels));
        let epsilon = self.smoothing / (labels.len() * n_labels) as f64;
        let level = Level::new();
        let mut stumps = Vec::new();
        let mut loss_bound = 1.0;
        for round in 1..=self.rounds {
            let split = dispatch!(level, _ => search.find_best_split());
            let z = split.z * search.weights.z_scale();
            let present = compute_outputs(&split.present, &search.weights.scales, epsilon);
            let absent = compute_outputs(&split.absent, &search.weights.scales, epsilon);

            let with_term = terms.rows.get(split.term);
            let (minority_rows, minority, majority) = if 2 * with_term.len() <= labels.len() {
                (Cow::from(with_term), &present, &absent)
            } else {
                (Cow::from(terms.rows_without(split.term)), &absent, &present)
            };
            let relative = compute_factors(
                minority
                    .iter()
                    .zip(majority)
                    .map(|(minority, majority)| minority - majority),
            );
            let changes = dispatch!(level, _ => search.multiply(&minority_rows, &relative));
            loss_bound *= search
                .weights
                .rescale(&changes, &compute_factors(majority.iter().copied()));

            stumps.push(Stump {
                attribute: terms.attributes[split.term],
                present: present[..n_labels].to_vec(),
                absent: absent[..n_labels].to_vec(),
            });
            if progress(Progress {
                round,
                z,
                loss_bound,
            })
            .is_break()
            {
                return Err(Error::Cancelled);
            }
        }
        Model::new(n_labels, stumps)
    }
}

/// ½ ln((W+ + ε) / (W- + ε)) for each label of a block.
fn compute_outputs(cells: &[f64], scales: &[f64], epsilon: f64) -> Vec<f64> {
    let smoothed = |cell: usize| cells[cell] * scales[cell] + epsilon;
    let width = cells.len() / 2;
    let output = |label| 0.5 * (smoothed(width + label) / smoothed(label)).ln();
    (0..width).map(output).collect()
}

/// exp(-Y c) for each cell.
fn compute_factors(outputs: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let exponents = outputs.clone().chain(outputs.map(|output| -output));
    exponents.map(f64::exp).collect()
}
