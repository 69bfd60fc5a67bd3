use std::slice;

use instances::Groups;
use serde::{Deserialize, Serialize};

use crate::samples::{build_folds, build_nested_samples};
use crate::selection::{ScoredSetting, count_to_first_peak, sort_by_score};
use crate::{Error, Outcome, Round, Sample};

/// The parameters of a search. Any values are valid, provided that `preferred` is in the grid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    /// The seed of the sentence shuffle. Default: 0.
    pub seed: u64,
    /// The index of the setting that wins ties, and that is returned unscored if there are fewer
    /// than two sentences. Default: 0.
    pub preferred: usize,
    /// The minimum test size of a progressive round. If a fifth of the data is smaller, the search
    /// uses cross-validation instead. Default: 2,000.
    pub min_test_rows: usize,
    /// The maximum test size, unless `min_test_rows` is larger. Default: 20,000.
    pub max_test_rows: usize,
    /// The maximum cost of a round, in settings times training rows. After the first round, the
    /// number of settings is capped at `budget / rows` (but at least 2), and is not reduced below
    /// half that cap. Default: 1,500,000.
    pub budget: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            seed: 0,
            preferred: 0,
            min_test_rows: 2_000,
            max_test_rows: 20_000,
            budget: 1_500_000,
        }
    }
}

impl Search {
    /// Chooses one of the settings `0..n_settings`.
    ///
    /// `score` is called once per round (once per fold, in cross-validation) with a sample and the
    /// surviving settings in ascending order. It returns one score per setting; higher is better.
    ///
    /// # Errors
    /// The first error of `score`, or an [`Error`] if the grid is empty or lacks the preferred
    /// setting, or if `score` does not return one finite number for each setting.
    pub fn run<E: From<Error>>(
        &self,
        sentences: &Groups,
        n_settings: usize,
        mut score: impl FnMut(&Sample, &[usize]) -> Result<Vec<f64>, E>,
    ) -> Result<Outcome, E> {
        self.validate(n_settings)?;
        let mut settings: Vec<usize> = (0..n_settings).collect();
        let mut rounds = Vec::new();
        let mut run_round = |folds: &[Sample], settings: &[usize]| {
            let mut ranking = compute_mean_scores(folds, settings, &mut score)?;
            sort_by_score(&mut ranking, self.preferred);
            rounds.push(summarise_round(folds, &ranking));
            Ok::<_, E>(ranking)
        };
        if let Some(samples) =
            build_nested_samples(sentences, self.seed, self.min_test_rows, self.max_test_rows)
        {
            for (sample_idx, sample) in samples.iter().enumerate() {
                let next = samples.get(sample_idx + 1);
                let max_survivors =
                    next.map_or(1, |next| (self.budget / next.train_rows.len()).max(2));
                let min_survivors = max_survivors.div_ceil(2);
                // Scores do not accumulate across rounds, so skip a round that cannot eliminate a
                // setting.
                if settings.len() <= min_survivors {
                    continue;
                }
                let ranking = run_round(slice::from_ref(sample), &settings)?;
                let survivors =
                    &ranking[..count_to_first_peak(&ranking).clamp(min_survivors, max_survivors)];
                settings = survivors.iter().map(|entry| entry.setting).collect();
                settings.sort_unstable();
            }
        } else if n_settings > 1
            && let Some(folds) = build_folds(sentences, self.seed)
        {
            run_round(&folds, &settings)?;
        }
        let winner = rounds
            .last()
            .map_or(self.preferred, |round| round.best_setting);
        Ok(Outcome { winner, rounds })
    }

    fn validate(&self, n_settings: usize) -> Result<(), Error> {
        if n_settings == 0 {
            return Err(Error::EmptyGrid);
        }
        if self.preferred >= n_settings {
            return Err(Error::Preferred {
                preferred: self.preferred,
                n_settings,
            });
        }
        Ok(())
    }
}

fn compute_mean_scores<E: From<Error>>(
    folds: &[Sample],
    settings: &[usize],
    score: &mut impl FnMut(&Sample, &[usize]) -> Result<Vec<f64>, E>,
) -> Result<Vec<ScoredSetting>, E> {
    let mut sums = vec![0.0; settings.len()];
    for fold in folds {
        let scores = score(fold, settings)?;
        if scores.len() != settings.len() {
            let (expected, found) = (settings.len(), scores.len());
            return Err(Error::ScoreCount { expected, found }.into());
        }
        for (sum, score) in sums.iter_mut().zip(scores) {
            *sum += score;
        }
    }
    let mean = |(&setting, sum): (&usize, f64)| match sum / folds.len() as f64 {
        score if score.is_finite() => Ok(ScoredSetting { setting, score }),
        score => Err(Error::NotFinite { setting, score }.into()),
    };
    settings.iter().zip(sums).map(mean).collect()
}

fn summarise_round(folds: &[Sample], ranking: &[ScoredSetting]) -> Round {
    let total_train_rows: usize = folds.iter().map(|fold| fold.train_rows.len()).sum();
    Round {
        n_folds: folds.len(),
        n_train_rows: total_train_rows / folds.len(),
        n_test_rows: folds.iter().map(|fold| fold.test_rows.len()).sum(),
        n_settings: ranking.len(),
        best_setting: ranking[0].setting,
        best_score: ranking[0].score,
    }
}
