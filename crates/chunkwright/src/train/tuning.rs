//! Choosing a learner's settings on its training data.

use iob_io::Corpus;
use progressive_sampling::Search;
use rayon::prelude::*;
use windowing::Resources;

use super::limits;
use crate::learners::{FoldGroups, TuningPlan};
use crate::progress::report;
use crate::tagger::BaseTagger;
use crate::{Error, Learner, Observer, Recipe, Tuning, evaluate, unobserved};

/// Settings times training tokens in a round. It is half the k-NN's, since no work is shared.
const BUDGET: usize = 750_000;

impl Recipe {
    /// Chooses the learner's settings by wrapped progressive sampling: the k-NN's among 925, the
    /// strength of a log-linear model's regularisation (with its miss margin, if it has one), or
    /// the number of rounds of boosting.
    ///
    /// # Errors
    /// As for [`train_with`](Self::train_with).
    pub fn tune(
        &self,
        corpus: &Corpus,
        resources: &Resources,
        observer: Observer<'_>,
    ) -> Result<Tuning<Learner>, Error> {
        corpus.require_labels()?;
        let corpus = &*limits::split_long_sentences(corpus);
        let grid = match self
            .learner
            .adapter()
            .tune(self, corpus, resources, observer)?
        {
            TuningPlan::Grid(grid) => grid,
            TuningPlan::Finished(tuning) => return Ok(tuning),
        };
        let parts = FoldGroups::new(corpus);
        let mut done = 0;
        let search = Search {
            seed: self.seed,
            budget: BUDGET,
            ..Search::default()
        };
        let outcome = search.run(&parts.whole(), grid.len(), |sample, survivors| {
            report(observer, "round", done, None)?;
            done += 1;
            let (train, test) = (
                parts.select(corpus, &sample.train_rows)?,
                parts.select(corpus, &sample.test_rows)?,
            );
            let score = |&setting: &usize| -> Result<f64, Error> {
                let recipe = Self {
                    learner: grid[setting].1.clone(),
                    ..self.clone()
                };
                let base = BaseTagger::train(&recipe, &train, resources, &mut unobserved)?;
                Ok(evaluate(&test, &base.tag(&test)?)?.scores().overall.f1)
            };
            survivors.par_iter().map(score).collect()
        })?;
        Ok(Tuning {
            settings: grid[outcome.winner].0.clone(),
            rounds: outcome.rounds,
        })
    }
}
