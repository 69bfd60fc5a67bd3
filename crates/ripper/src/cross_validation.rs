//! Stratified cross-validation.

use std::ops::ControlFlow;

use instances::{Instances, Schema, UNKNOWN, create_rng};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::data::table::check_weights;
use crate::{Error, Prediction, RuleSet, Settings};

/// One round of a cross-validation.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    /// The rows that were held out, ascending.
    pub rows: Vec<usize>,
    /// The rules learned from the other rows.
    pub rules: RuleSet,
    /// The prediction of `rules` for each held-out row.
    pub predictions: Vec<Prediction>,
}

impl Settings {
    /// Splits the rows into `n_folds` stratified folds, shuffled by `seed`, and classifies each
    /// fold with rules [learned](Self::fit_with) from the others. The folds run in parallel. Rows
    /// with a missing class are in none.
    ///
    /// # Errors
    /// [`Error::CrossValidation`] for too few folds or rows, or any error of [`Self::fit_with`].
    pub fn cross_validate(
        &self,
        instances: &Instances,
        schema: &Schema,
        weights: Option<&[f64]>,
        n_folds: usize,
    ) -> Result<Vec<Fold>, Error> {
        if let Some(weights) = weights {
            check_weights(weights, instances.len())?;
        }
        let classes = instances.classes();
        let mut order: Vec<usize> = (0..classes.len())
            .filter(|&row| classes[row] != UNKNOWN)
            .collect();
        if !(2..=order.len()).contains(&n_folds) {
            return Err(Error::CrossValidation {
                folds: n_folds,
                rows: order.len(),
            });
        }
        order.shuffle(&mut create_rng(self.seed));
        order.sort_by_key(|&row| classes[row]);
        let fold = |fold_idx: usize| {
            let mut rows: Vec<usize> = order
                .iter()
                .copied()
                .skip(fold_idx)
                .step_by(n_folds)
                .collect();
            rows.sort_unstable();
            // Rows of weight 0 are left out, which saves copying the others.
            let mut weights = weights.map_or_else(|| vec![1.0; classes.len()], <[f64]>::to_vec);
            rows.iter().for_each(|&row| weights[row] = 0.0);
            let rules = self.fit_with(instances, schema, Some(&weights), |_| {
                ControlFlow::Continue(())
            })?;
            let predictions = rules.classify(&instances.rows().select(&rows), schema)?;
            Ok(Fold {
                rows,
                rules,
                predictions,
            })
        };
        // Collected in order first, so that the error is that of the first fold that fails.
        let folds: Vec<Result<Fold, Error>> = (0..n_folds).into_par_iter().map(fold).collect();
        folds.into_iter().collect()
    }
}
