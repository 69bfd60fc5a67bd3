//! Evaluation on the training data: leave-one-out and cross-validation.

mod leave_one_out_weights;

use std::ops::{ControlFlow, Range};

use instances::Schema;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::classify::batch::classify_in_parallel;
use crate::classify::query_classifier::{Request, Workspace};
use crate::distance::exact::{ClassProbability, compute_distribution};
use crate::index::features::feature_column::{QueryValue, Representation};
use crate::index::query::{Query, Scope};
use crate::search::instance_base::InstanceBase;
use crate::statistics::class_counts::{ClassCount, Numbering, remove_one, sum_counts};
use crate::statistics::feature_weights::diversify_weights;
use crate::statistics::features::{FeatureStatistics, TrainingStatistics};
use crate::validation::leave_one_out_weights::LeaveOneOutWeights;
use crate::{Algorithm, Answer, Detail, Error, Model, Options, Training};

/// Whether leave-one-out recomputes the weights, class distributions and numeric ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistics {
    /// They are computed without the held-out row.
    Recomputed,
    /// They are computed once, from all rows (`--sloppy`).
    Kept,
}

/// Classifies each training row by all the others. Get one from [`Options::leave_one_out`].
///
/// The model is never modified. Removing a row changes only the weights and the statistics of that
/// row's values, and each query carries its own copy of those.
pub struct LeaveOneOut<'a> {
    model: Model,
    schema: &'a Schema,
    statistics: Statistics,
    features: Vec<FeatureStatistics>,
    /// Indexed by feature, then by held-out row. `None` if the weights are constant.
    weights: Option<Vec<Vec<f64>>>,
}

impl Options {
    /// Prepares leave-one-out.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or if the algorithm is not IB1, or there is only one row.
    pub fn leave_one_out<'a>(
        &self,
        training: impl Into<Training>,
        schema: &'a Schema,
        statistics: Statistics,
    ) -> Result<LeaveOneOut<'a>, Error> {
        let training = training.into();
        let stats = TrainingStatistics::new(self, &training, schema, Numbering::FirstAppearance)?;
        if self.algorithm != Algorithm::Ib1 || training.instances.len() < 2 {
            return Err(Error::HeldOut);
        }
        let calculator = LeaveOneOutWeights::new(self, &stats.classes)
            .filter(|_| statistics == Statistics::Recomputed);
        let weights = calculator.map(|calculator| {
            stats
                .features
                .par_iter()
                .map(|feature_stats| calculator.compute_weights(feature_stats))
                .collect()
        });
        let instance_base = Some(InstanceBase::new(&training, &stats, self, schema, false)?);
        let summary = stats.to_summary(training.instances.rows().width());
        let model =
            Model::from_instance_base(self, training, summary, stats.classes, instance_base);
        Ok(LeaveOneOut {
            model,
            schema,
            statistics,
            features: stats.features,
            weights,
        })
    }

    /// For each of `folds` in turn, a model trained on all the others.
    ///
    /// As in TiMBL, which reads the first fold last, the second fold determines the feature order
    /// of all models. Classes and values are ordered by symbol in all models.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or if the algorithm is not IB1, or there are fewer than two folds.
    pub fn cross_validate(
        &self,
        folds: &[Training],
        schema: &Schema,
    ) -> Result<impl Iterator<Item = Result<Model, Error>>, Error> {
        if self.algorithm != Algorithm::Ib1 || folds.len() < 2 {
            return Err(Error::HeldOut);
        }
        let by_gain = Self {
            weights: None,
            ..self.clone()
        };
        let order = by_gain.summarise(&folds[1], schema)?.order;
        Ok((0..folds.len()).map(move |held_out| {
            let others = folds
                .iter()
                .enumerate()
                .filter(|&(fold, _)| fold != held_out);
            let mut training = folds[1].select(&[]);
            for (_, fold) in others {
                training.append(fold)?;
            }
            let mut stats = TrainingStatistics::new(self, &training, schema, Numbering::Symbol)?;
            stats.features.sort_by_cached_key(|feature_stats| {
                order
                    .iter()
                    .position(|&feature| feature == feature_stats.feature)
            });
            Model::new(self, training, stats, schema, |_| ControlFlow::Continue(()))
                .map(Model::without_statistics)
        }))
    }
}

impl LeaveOneOut<'_> {
    /// The model of all the rows.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Classifies the training rows in the range `rows`, using all of rayon's threads.
    ///
    /// # Errors
    /// [`Error::NoSuchRow`] if the range goes beyond the training data.
    pub fn answer_batch(&self, rows: Range<usize>, detail: Detail) -> Result<Vec<Answer>, Error> {
        let instance_base = self.model.instance_base.as_ref().ok_or(Error::HeldOut)?;
        let stored = instance_base
            .store
            .of_row
            .get(rows.clone())
            .ok_or(Error::NoSuchRow(rows.end.max(1) - 1))?;
        let answer = |task: &[usize], answers: &mut Vec<_>| {
            self.model.with_workspace(|workspace| {
                task.iter().try_for_each(|idx| {
                    self.classify_row(
                        instance_base,
                        rows.start + idx,
                        detail,
                        workspace,
                        &mut |answer| answers.push(answer),
                    )
                })
            })
        };
        Ok(classify_in_parallel(rows.len(), 1, |idx| stored[idx] as usize, answer)?.swap_remove(0))
    }

    fn classify_row(
        &self,
        instance_base: &InstanceBase,
        row_idx: usize,
        detail: Detail,
        workspace: &mut Workspace,
        emit: &mut dyn FnMut(Answer),
    ) -> Result<(), Error> {
        let (model, class) = (&self.model, self.model.classes.of_row[row_idx]);
        let row = model.training().instances.rows().row(row_idx);
        let distributions: Vec<_> = self
            .features
            .iter()
            .map(|feature_stats| self.compute_held_out_distribution(feature_stats, row_idx))
            .collect();
        let mut query_values = instance_base.encode_query(row, self.schema)?;
        for ((query_value, feature_stats), distribution) in query_values
            .iter_mut()
            .zip(&self.features)
            .zip(&distributions)
        {
            self.adjust_query_value(
                query_value,
                feature_stats,
                feature_stats.of_row[row_idx],
                distribution,
            );
        }
        if let Some(weights) = &self.weights {
            let mut weights: Vec<f64> = weights.iter().map(|weights| weights[row_idx]).collect();
            if model.options().diversify {
                diversify_weights(&mut weights);
            }
            for (query_value, weight) in query_values.iter_mut().zip(weights) {
                (query_value.weight, query_value.is_cacheable) = (weight, false);
            }
        }

        let stored = instance_base.store.of_row[row_idx];
        let counts: SmallVec<ClassCount, 4> =
            remove_one(&instance_base.store.counts[stored as usize], class).collect();
        let scope = Scope::Without {
            row: row_idx as u32,
            stored,
            counts: &counts,
        };
        let votes = [model.settings().vote];
        let mut classifier = model.create_classifier(
            instance_base,
            Query {
                row,
                values: &query_values,
                scope,
            },
            Request::new(&votes, detail),
        );
        classifier.left_out_class = Some(class);
        classifier.classify(workspace, emit);
        Ok(())
    }

    /// Returns the class distribution of the value in row `row_idx` without that row, or an empty
    /// one if it is not needed.
    fn compute_held_out_distribution(
        &self,
        feature_stats: &FeatureStatistics,
        row_idx: usize,
    ) -> Vec<ClassProbability> {
        if !feature_stats.metric.compares_distributions() || self.statistics == Statistics::Kept {
            return Vec::new();
        }
        let counts = &feature_stats.counts[feature_stats.of_row[row_idx] as usize];
        compute_distribution(
            &remove_one(counts, self.model.classes.of_row[row_idx]).collect::<Vec<_>>(),
        )
        .collect()
    }

    /// Updates `query_value` to the statistics with one occurrence of `value` removed.
    fn adjust_query_value<'a>(
        &self,
        query_value: &mut QueryValue<'a>,
        feature_stats: &FeatureStatistics,
        value: u32,
        distribution: &'a [ClassProbability],
    ) {
        let n_remaining = sum_counts(&feature_stats.counts[value as usize]) - 1;
        query_value.representation = match query_value.representation {
            Representation::Distribution(_)
                if n_remaining < self.model.settings().distance.min_frequency.max(1) =>
            {
                Representation::Opaque
            }
            _ if self.statistics == Statistics::Kept => return,
            Representation::Distribution(_) => Representation::Distribution(distribution),
            Representation::Number { number, .. }
                if n_remaining == 0 && !feature_stats.metric.compares_rows() =>
            {
                let mut others = feature_stats
                    .ascending
                    .iter()
                    .filter(|&&other| other != value)
                    .map(|&other| feature_stats.numbers[other as usize]);
                match (others.next(), others.next_back()) {
                    (Some(min), Some(max)) if min < max => Representation::Number {
                        number,
                        range: max - min,
                    },
                    _ => Representation::Opaque,
                }
            }
            _ => return,
        };
        query_value.is_cacheable = false;
    }
}
