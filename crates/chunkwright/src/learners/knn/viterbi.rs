//! The steps of joint decoding, and the search for its settings.

use combine::{Decoder, Distribution, ViterbiSettings};
use instances::{Allowed, Learner, Rows, Schema, Symbol};
use progressive_sampling::{Sample, Search};
use rayon::prelude::*;
use timbl_knn::{Decay, Distance, Settings, Vote};

use super::task::NgramTask;
use crate::progress::report;
use crate::{Error, MemorySettings, Observer, Tuning};

/// Joint decoding gains from many neighbours with graded weights.
pub(super) const VITERBI_VOTE: Vote = Vote {
    k: 19,
    decay: Decay::InverseLinear,
};

/// A smaller corpus has so few distinct distances that [`VITERBI_VOTE`] would let most of it vote.
pub(super) const MIN_TOKENS_FOR_VITERBI_VOTE: usize = 1_000;

/// The values of k that tuning tries. The first wins ties.
const K_VALUES: [usize; 5] = [VITERBI_VOTE.k, 3, 7, 11, 35];

/// The outside penalties that tuning tries. The first wins ties.
const OUTSIDE_PENALTIES: [f64; 8] = [1.5, 0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 4.0];

/// Settings times training tokens in a round of the search for a distance. No work is shared.
const DISTANCE_BUDGET: usize = 300_000;

/// A classifier, and the constants with which its votes are decoded.
type Candidate = (Settings, ViterbiSettings);

impl NgramTask {
    /// Chooses one of the 25 distances of [`Settings::grid`] by wrapped progressive sampling, for the F
    /// of joint decoding, and then [the other settings](Self::tune_decoder).
    ///
    /// # Errors
    /// If the observer cancels.
    pub fn tune_viterbi(
        &self,
        seed: u64,
        observer: Observer<'_>,
    ) -> Result<Tuning<Candidate>, Error> {
        let default = Settings {
            vote: VITERBI_VOTE,
            ..MemorySettings::default().knn
        };
        let mut distances = Vec::from_iter(Settings::grid().iter().map(|one| one.distance));
        distances.dedup();
        distances.sort_by_key(|&distance| distance != default.distance);
        let grid = Vec::from_iter((distances.into_iter()).map(|distance| {
            (
                Settings {
                    distance,
                    ..default
                },
                ViterbiSettings::default(),
            )
        }));
        let Tuning { settings, rounds } =
            self.search_candidates(&grid, DISTANCE_BUDGET, seed, observer)?;
        let mut tuning = self.tune_decoder(settings.0.distance, seed, observer)?;
        tuning.rounds.splice(..0, rounds);
        Ok(tuning)
    }

    /// Chooses k and the outside penalty for `distance`, for the F of joint decoding. Both depend on the
    /// amount of data, so all pairs are tried on the largest sample.
    ///
    /// # Errors
    /// If the observer cancels.
    pub fn tune_decoder(
        &self,
        distance: Distance,
        seed: u64,
        observer: Observer<'_>,
    ) -> Result<Tuning<Candidate>, Error> {
        let mut grid = Vec::new();
        for k in K_VALUES {
            // Under the other decays, either the nearest neighbour or the many far ones dominate.
            let vote = Vote { k, ..VITERBI_VOTE };
            grid.extend(OUTSIDE_PENALTIES.map(|outside_penalty| {
                let viterbi = ViterbiSettings {
                    outside_penalty,
                    ..ViterbiSettings::default()
                };
                (Settings { distance, vote }, viterbi)
            }));
        }
        self.search_candidates(&grid, usize::MAX, seed, observer)
    }

    /// Trains on the whole task, and gives the neighbours' votes for each of `rows`.
    ///
    /// # Errors
    /// If the settings are out of range, or the rows come from another encoder.
    pub fn fit_predict_distributions(
        &self,
        settings: &Settings,
        rows: &Rows,
    ) -> Result<Vec<Distribution>, Error> {
        count_votes(&settings.fit(self.instances())?, rows)
    }

    /// A decoder for this task's classes, whose output is well formed in the scheme of its labels.
    ///
    /// # Errors
    /// If the settings are out of range.
    pub fn build_decoder(&self, settings: ViterbiSettings) -> Result<Decoder, Error> {
        let labels = self.labels();
        let get_name = |label: Option<Symbol>| labels.name(label?);
        let allowed = Allowed::from_fn(labels.len(), |from, to| {
            (self.scheme).is_none_or(|scheme| scheme.allows(get_name(from), get_name(to)))
        });
        let outside = self.scheme.and(labels.get("O"));
        let (n, table) = (self.ngrams.n(), self.ngrams.table());
        Ok(Decoder::new(settings, n, table, allowed, outside)?)
    }

    fn search_candidates(
        &self,
        grid: &[Candidate],
        budget: usize,
        seed: u64,
        observer: Observer<'_>,
    ) -> Result<Tuning<Candidate>, Error> {
        let search = Search {
            seed,
            budget,
            ..Search::default()
        };
        let mut done = 0;
        let outcome = search.run(&self.parts.whole(), grid.len(), |sample, survivors| {
            report(observer, "round", done, None)?;
            done += 1;
            self.score_candidates(
                sample,
                &Vec::from_iter(survivors.iter().map(|&idx| grid[idx])),
            )
        })?;
        Ok(Tuning {
            settings: grid[outcome.winner],
            rounds: outcome.rounds,
        })
    }

    /// The F of each candidate. Adjacent ones with the same distance share one neighbour search.
    fn score_candidates(&self, sample: &Sample, grid: &[Candidate]) -> Result<Vec<f64>, Error> {
        let training = self.instances().select(&sample.train_rows);
        let test = self.instances().rows().select(&sample.test_rows);
        let gold = self.select_gold(&sample.test_rows);
        let sentences = self.parts.sentences_of(&sample.test_rows);
        let score_group = |group: &[Candidate]| -> Result<Vec<f64>, Error> {
            let runs = Vec::from_iter(group.chunk_by(|first, second| first.0 == second.0));
            let votes = Vec::from_iter(runs.iter().map(|run| run[0].0.vote));
            let model = group[0].0.fit(&training)?;
            let distributions = model.count_votes_each(&test, &Schema::default(), &votes)?;
            let pairs = runs.par_iter().zip(&distributions);
            pairs
                .flat_map(|(run, distributions)| {
                    run.par_iter().map(|&(_, settings)| {
                        let decoder = self.build_decoder(settings)?;
                        let labels = decoder.decode(distributions, &sentences)?;
                        self.compute_f1(&gold, &labels, &sentences)
                    })
                })
                .collect()
        };
        let groups = grid.par_chunk_by(|first, second| first.0.distance == second.0.distance);
        let scores: Result<Vec<_>, Error> = groups.map(score_group).collect();
        Ok(scores?.concat())
    }
}

/// The votes of the neighbours of each of `rows`, under the model's own settings.
pub(super) fn count_votes(
    model: &timbl_knn::Model,
    rows: &Rows,
) -> Result<Vec<Distribution>, Error> {
    let votes = [model.settings().vote];
    Ok((model.count_votes_each(rows, &Schema::default(), &votes)?).swap_remove(0))
}
