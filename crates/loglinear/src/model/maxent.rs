//! The maximum-entropy classifier.

use fearless_simd::{Level, dispatch};
use instances::{SparseRow, SparseRows, Symbol};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::simd::{Blocks, argmax, new_score_row, softmax, vectorised};
use crate::weights::{Parameters, check_n_labels};
use crate::{Error, Weights, WeightsData};

/// A trained maximum-entropy classifier, also known as multinomial logistic regression.
///
/// It has no intercept of its own: for one, give every row the same extra attribute.
#[derive(Clone, Debug)]
pub struct MaxEnt {
    pub(crate) parameters: Parameters,
    initial_scores: Blocks,
}

/// A [`MaxEnt`] as plain data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MaxEntData {
    /// The number of labels.
    pub n_labels: usize,
    /// The weights of the attributes.
    pub states: WeightsData,
}

impl MaxEnt {
    pub(crate) fn new(parameters: Parameters) -> Self {
        Self {
            initial_scores: new_score_row(parameters.n_labels),
            parameters,
        }
    }

    /// The most probable label of each row, found on all threads of the current `rayon` pool.
    pub fn predict(&self, rows: &SparseRows) -> Vec<Symbol> {
        const ROWS_PER_TASK: usize = 256;
        let (level, blocks) = (Level::new(), self.initial_scores.len());
        let mut labels = vec![0; rows.len()];
        labels.par_chunks_mut(ROWS_PER_TASK).enumerate().for_each(|(task_idx, labels)| {
            let first = task_idx * ROWS_PER_TASK;
            let mut scores = Blocks::zeros(labels.len() * blocks);
            vectorised!(level, simd, blocks => {
                self.weights().score_rows(simd, &self.initial_scores[..blocks], rows, first..first + labels.len(), &mut scores);
                for (label, scores) in labels.iter_mut().zip(scores.chunks_exact(blocks)) {
                    *label = argmax(simd, scores) as Symbol;
                }
            });
        });
        labels
    }

    /// The probability of each label.
    pub fn probabilities(&self, row: SparseRow<'_>) -> Vec<f32> {
        let mut scores = self.initial_scores.clone();
        dispatch!(Level::new(), simd => {
            self.weights().add_scores(simd, row.iter(), &mut scores);
            softmax(simd, &scores, self.n_labels())
        })
    }

    /// The number of labels.
    pub fn n_labels(&self) -> usize {
        self.parameters.n_labels
    }

    /// The weights of the attributes.
    pub fn weights(&self) -> &Weights {
        &self.parameters.states
    }

    /// The model as plain data.
    pub fn to_data(&self) -> MaxEntData {
        MaxEntData {
            n_labels: self.n_labels(),
            states: self.weights().to_data(),
        }
    }

    /// Validates `data` and builds the model.
    ///
    /// # Errors
    /// [`Error::Corrupt`] if `data` is invalid.
    pub fn from_data(data: MaxEntData) -> Result<Self, Error> {
        check_n_labels(data.n_labels)?;
        let states = Weights::from_data(data.n_labels, data.states)?;
        Ok(Self::new(Parameters {
            n_labels: data.n_labels,
            states,
            transitions: Vec::new(),
        }))
    }
}
