//! The trained stumps, and the table that predicts with them.

use instances::{SparseRow, SparseRows, Symbol};
use rayon::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

use crate::Error;
use crate::attributes::present_attributes;
use crate::error::{check_attribute, check_length, check_n_labels, check_range};

/// Far above any output of training, and low enough that no score overflows.
const MAX_OUTPUT: f64 = 1e6;

/// One round's test of one attribute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stump {
    /// The attribute that is tested.
    pub attribute: Symbol,
    /// The score added to each label in a row that has the attribute.
    pub present: Vec<f64>,
    /// The score added to each label in any other row.
    pub absent: Vec<f64>,
}

/// A trained classifier. It serialises as its stumps, and is validated when it is deserialised.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Model {
    stored: Stored,
    /// For each attribute, its row of `table`, or 0 if no stump tests it.
    table_rows: Vec<u32>,
    /// Rows of one score per label: the bias, then the contribution of each tested attribute.
    table: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stored {
    n_labels: usize,
    stumps: Vec<Stump>,
}

impl Model {
    pub(crate) fn new(n_labels: usize, stumps: Vec<Stump>) -> Result<Self, Error> {
        check_n_labels(n_labels)?;
        for stump in &stumps {
            check_attribute(stump.attribute as usize)?;
            for outputs in [&stump.present, &stump.absent] {
                check_length("outputs of a stump", n_labels, outputs.len())?;
                for &output in outputs {
                    check_range("a stump's output", output, -MAX_OUTPUT, MAX_OUTPUT)?;
                }
            }
        }

        let ends = stumps.iter().map(|stump| stump.attribute as usize + 1);
        let mut table_rows = vec![0; ends.max().unwrap_or(0)];
        let mut table = vec![0.0; n_labels];
        for stump in &stumps {
            let table_row = &mut table_rows[stump.attribute as usize];
            if *table_row == 0 {
                *table_row = (table.len() / n_labels) as u32;
                table.resize(table.len() + n_labels, 0.0);
            }
            for (label, (present, absent)) in stump.present.iter().zip(&stump.absent).enumerate() {
                table[label] += absent;
                table[*table_row as usize * n_labels + label] += present - absent;
            }
        }
        Ok(Self {
            stored: Stored { n_labels, stumps },
            table_rows,
            table,
        })
    }

    /// The number of labels.
    pub fn n_labels(&self) -> usize {
        self.stored.n_labels
    }

    /// The stumps, in the order in which they were chosen.
    pub fn stumps(&self) -> &[Stump] {
        &self.stored.stumps
    }

    /// The scores of a row without attributes.
    pub fn bias(&self) -> &[f64] {
        self.table_row(0)
    }

    /// What an attribute adds to the [`bias`](Self::bias), if any stump tests it.
    pub fn contribution(&self, attribute: Symbol) -> Option<&[f64]> {
        let &table_row = self.table_rows.get(attribute as usize)?;
        (table_row != 0).then(|| self.table_row(table_row))
    }

    /// The score of each label: the sum of the stumps' outputs.
    pub fn scores(&self, row: SparseRow<'_>) -> Vec<f64> {
        let mut scores = vec![0.0; self.n_labels()];
        self.score_into(present_attributes(row), &mut Vec::new(), &mut scores);
        scores
    }

    /// The label with the highest score in each row; of equal ones, the first.
    pub fn predict(&self, rows: &SparseRows) -> Vec<Symbol> {
        let buffers = || (Vec::new(), vec![0.0; self.n_labels()]);
        let row_indices = (0..rows.len()).into_par_iter();
        let labels = row_indices.map_init(buffers, |(hits, scores), row_idx| {
            self.score_into(present_attributes(rows.row(row_idx)), hits, scores);
            find_best_label(scores, |_| true).unwrap_or(0)
        });
        labels.collect()
    }

    /// `hits` is a buffer that the caller reuses.
    pub(crate) fn score_into(
        &self,
        attributes: impl Iterator<Item = Symbol>,
        hits: &mut Vec<u32>,
        scores: &mut [f64],
    ) {
        hits.clear();
        hits.push(0);
        let table_rows = attributes.filter_map(|attribute| self.table_rows.get(attribute as usize));
        hits.extend(table_rows.filter(|&&table_row| table_row != 0));
        // An attribute counts once, wherever and however often the row lists it.
        hits.sort_unstable();
        hits.dedup();
        scores.fill(0.0);
        for &hit in hits.iter() {
            scores
                .iter_mut()
                .zip(self.table_row(hit))
                .for_each(|(score, part)| *score += part);
        }
    }

    fn table_row(&self, table_row: u32) -> &[f64] {
        &self.table[table_row as usize * self.n_labels()..][..self.n_labels()]
    }
}

impl TryFrom<Stored> for Model {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::new(stored.n_labels, stored.stumps)
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.stored.serialize(serializer)
    }
}

/// Turns one row's scores into probabilities: 1 / (1 + exp(-2 score)), scaled to add up to 1.
pub fn probabilities(scores: &[f64]) -> Vec<f64> {
    // In log space, since all scores may be far below 0.
    let log_sigmoid = |score: &f64| 2.0 * score.min(0.0) - (-2.0 * score.abs()).exp().ln_1p();
    let max = scores
        .iter()
        .map(log_sigmoid)
        .fold(f64::NEG_INFINITY, f64::max);
    let unnormalised = scores.iter().map(|score| (log_sigmoid(score) - max).exp());
    let total: f64 = unnormalised.clone().sum();
    unnormalised.map(|value| value / total).collect()
}

/// The first of the allowed labels with the highest score.
pub(crate) fn find_best_label(scores: &[f64], allowed: impl Fn(usize) -> bool) -> Option<Symbol> {
    let labels = (0..scores.len()).filter(|&label| allowed(label));
    let best = labels.reduce(|best, label| {
        if scores[label] > scores[best] {
            label
        } else {
            best
        }
    });
    best.map(|label| label as Symbol)
}
