#![doc = include_str!("../README.md")]

use instances::{Groups, Instances, Rows, Schema};
use progressive_sampling::{Round, Search};
use rayon::prelude::*;
use timbl_knn::{Algorithm, Metric, Options, Prediction, Settings, Vote, Weighting};

/// A search for the settings with the highest accuracy on a table.
#[derive(Clone, Debug, Default)]
pub struct TableSearch {
    /// The options that all candidates share. `options.settings` is ignored.
    pub options: Options,
    /// Fixes the global metric. With `None` it is searched too.
    pub global_metric: Option<Metric>,
    /// The seed for sampling rows.
    pub seed: u64,
}

/// The result of a [`TableSearch`].
#[derive(Clone, Debug, PartialEq)]
pub struct SearchResult {
    /// The candidate settings.
    pub grid: Vec<Settings>,
    /// The index in `grid` of the chosen settings.
    pub best_index: usize,
    /// The rounds in order. Each `best_setting` is an index in `grid`.
    pub rounds: Vec<Round>,
}

/// Why a search failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options do not suit the table.
    #[error(transparent)]
    Learner(#[from] timbl_knn::Error),
    /// The scores could not be ranked.
    #[error(transparent)]
    Search(#[from] progressive_sampling::Error),
}

impl TableSearch {
    /// Searches the grid on samples of `table`. Ties go to the first settings with the default weighting.
    ///
    /// # Errors
    /// If `options` is invalid or does not suit `table`.
    pub fn run(&self, table: &Instances, schema: &Schema) -> Result<SearchResult, Error> {
        let grid = self.build_grid();
        let is_default = |settings: &Settings| settings.distance.weighting == Weighting::default();
        let search = Search {
            seed: self.seed,
            preferred: grid.iter().position(is_default).unwrap_or(0),
            ..Search::default()
        };
        let groups = Groups::from_lengths(std::iter::repeat_n(1, table.len()));
        let outcome = search.run(&groups, grid.len(), |sample, survivors| {
            let candidates = Vec::from_iter(survivors.iter().map(|&index| grid[index]));
            let training = table.select(&sample.train_rows);
            let test = table.select(&sample.test_rows);
            let compute_accuracy = |predictions: Vec<Prediction>| {
                let pairs = predictions.iter().zip(test.classes());
                let correct = pairs.filter(|&(prediction, &class)| prediction.class == class);
                Ok::<_, Error>(correct.count() as f64 / test.len() as f64)
            };
            let (options, rows) = (&self.options, test.rows());
            score_settings(
                options,
                &candidates,
                &training,
                rows,
                schema,
                compute_accuracy,
            )
        })?;
        Ok(SearchResult {
            grid,
            best_index: outcome.winner,
            rounds: outcome.rounds,
        })
    }

    /// The part of [`Settings::grid`] that can change predictions under this algorithm and metric.
    fn build_grid(&self) -> Vec<Settings> {
        let mut grid = Settings::grid();
        let is_tree = self.options.algorithm == Algorithm::IgTree;
        grid.retain(|settings| !is_tree || settings.vote == Vote::default());
        if let Some(metric) = self.global_metric.or(is_tree.then_some(Metric::Overlap)) {
            // The MVDM entries of the grid vary `min_frequency`, and the overlap entries do not.
            let template_metric = match metric {
                Metric::Mvdm | Metric::Jeffrey | Metric::JensenShannon if !is_tree => Metric::Mvdm,
                _ => Metric::Overlap,
            };
            grid.retain(|settings| settings.distance.metric == template_metric);
            for settings in &mut grid {
                settings.distance.metric = metric;
            }
        }
        grid
    }
}

/// Fits each of `candidates` on `training`, and returns the `score` of its predictions for `test_rows`.
///
/// Each candidate replaces `options.settings`. Adjacent candidates with the same distance share one
/// model and one neighbour search, and these groups run in parallel.
///
/// # Errors
/// If fitting or classifying fails, or `score` does.
pub fn score_settings<E: From<timbl_knn::Error> + Send>(
    options: &Options,
    candidates: &[Settings],
    training: &Instances,
    test_rows: &Rows,
    schema: &Schema,
    score: impl Fn(Vec<Prediction>) -> Result<f64, E> + Sync,
) -> Result<Vec<f64>, E> {
    let score_group = |group: &[Settings]| -> Result<Vec<f64>, E> {
        let options = Options {
            settings: group[0],
            ..options.clone()
        };
        let votes = Vec::from_iter(group.iter().map(|settings| settings.vote));
        let model = options.fit(training.clone(), schema)?;
        let predictions = model.classify_each(test_rows, schema, &votes)?;
        predictions.into_iter().map(&score).collect()
    };
    let groups = candidates.par_chunk_by(|first, second| first.distance == second.distance);
    let scores: Result<Vec<_>, E> = groups.map(score_group).collect();
    Ok(scores?.concat())
}
