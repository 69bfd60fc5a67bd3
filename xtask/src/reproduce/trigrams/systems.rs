//! Trains each system of the class-trigram experiment, and predicts with it.

use std::collections::BTreeMap;

use anyhow::Result;
use chunkwright::{KnnPredictions, Learner, NgramTask, Recipe, Tuning};
use combine::{Agreement, Description};
use instances::{Groups, Rows, Symbol};
use loglinear::Feedback;
use progressive_sampling::Round;
use serde::Serialize;
use timbl_knn::{Distance, Metric, Settings, Weighting};
use windowing::{Resources, Window, sentence_groups};

use super::design::Design;
use crate::reproduce::stages::Stages;

/// The folds inside the training set from which the combiners learn.
const N_FOLDS: usize = 10;

/// The distances under [`SearchScope::Narrow`]. The full search chose them for trigrams, on the training
/// sets of GENIA and of the stand-in.
const NARROW_DISTANCES: [Distance; 2] = [
    Distance {
        metric: Metric::Mvdm,
        min_frequency: 2,
        weighting: Weighting::GainRatio,
    },
    Distance {
        metric: Metric::Mvdm,
        min_frequency: 1,
        weighting: Weighting::SharedVariance,
    },
];

/// The log-linear taggers' c2 under [`SearchScope::Narrow`]. The full search chose it on the stand-in's training set.
const NARROW_C2: f64 = 0.1;

/// Which settings are chosen on each training set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchScope {
    Full,
    /// Tries two of the k-NN's 25 distances, and one c2 for the log-linear taggers.
    Narrow,
}

/// One learner's settings, chosen on training data.
#[derive(Serialize)]
pub struct TunedSettings {
    pub learner: String,
    /// The index of the fold, from 0.
    pub fold: usize,
    pub settings: String,
    pub rounds: Vec<Round>,
}

/// What the systems predicted and learned.
#[derive(Default)]
pub struct Outputs {
    /// By system, a label for each token of `Design::gold`.
    pub labels: BTreeMap<&'static str, Vec<String>>,
    pub settings: Vec<TunedSettings>,
    /// Of Learned 2 with the vote.
    pub agreement: Agreement,
    /// Those of the first fold.
    pub rules: BTreeMap<&'static str, Vec<String>>,
}

struct Trainer<'a> {
    stages: &'a mut Stages,
    design: &'a Design,
    window: Window,
    scope: SearchScope,
    seed: u64,
    outputs: Outputs,
}

/// One fold, encoded for one n.
struct EncodedFold {
    task: NgramTask,
    test_rows: Rows,
    test_sentences: Groups,
}

/// Runs the paper's systems, `viterbi`, and `vote5`, `viterbi1` and `viterbi5` with other n.
pub fn run_systems(
    stages: &mut Stages,
    design: &Design,
    scope: SearchScope,
    seed: u64,
) -> Result<Outputs> {
    let mut trainer = Trainer {
        stages,
        design,
        window: Recipe::paper_features(design.gold.n_columns()),
        scope,
        seed,
        outputs: Outputs::default(),
    };
    let unigrams = trainer.encode_folds(1)?;
    let settings = trainer.tune_vote("unigrams", &unigrams)?;
    trainer.run_vote("baseline", "unigrams", &unigrams, &settings)?;

    let trigrams = trainer.encode_folds(3)?;
    let settings = trainer.tune_vote("trigrams", &trigrams)?;
    let predictions = trainer.run_vote("handcrafted", "trigrams", &trigrams, &settings)?;
    trainer.run_combiners(&trigrams, &settings, &predictions)?;
    trainer.run_loglinear_taggers()?;

    let vote_distances = Vec::from_iter(settings.iter().map(|settings| settings.distance));
    let distances = (scope == SearchScope::Narrow).then_some(&vote_distances[..]);
    let distances = trainer.run_viterbi("viterbi", &trigrams, distances)?;
    // The other n take the trigrams' distance, and under the vote their k and decay too.
    trainer.run_viterbi("viterbi1", &unigrams, Some(&distances))?;
    let fivegrams = trainer.encode_folds(5)?;
    trainer.run_vote("vote5", "5-grams", &fivegrams, &settings)?;
    trainer.run_viterbi("viterbi5", &fivegrams, Some(&distances))?;
    Ok(trainer.outputs)
}

impl Trainer<'_> {
    fn encode_folds(&self, n: usize) -> Result<Vec<EncodedFold>> {
        let mut encoded = Vec::new();
        for fold in &self.design.folds {
            let (task, encoder) = NgramTask::new(&self.window, n, &fold.train)?;
            encoded.push(EncodedFold {
                task,
                test_rows: encoder.encode(&fold.test)?,
                test_sentences: sentence_groups(&fold.test),
            });
        }
        Ok(encoded)
    }

    fn tune_vote(&mut self, classes: &str, folds: &[EncodedFold]) -> Result<Vec<Settings>> {
        let (mut grid, seed) = (Settings::grid(), self.seed);
        if self.scope == SearchScope::Narrow {
            grid.retain(|settings| NARROW_DISTANCES.contains(&settings.distance));
        }
        let stage = format!("tune {classes}");
        let tunings = self
            .design
            .run_stage(self.stages, &stage, |fold, observer| {
                folds[fold].task.tune_among(&grid, seed, observer)
            })?;
        Ok(self.record_settings(classes, tunings, Settings::to_string))
    }

    /// With unigrams, the vote is the classifier's own label.
    fn run_vote(
        &mut self,
        system: &'static str,
        classes: &str,
        folds: &[EncodedFold],
        settings: &[Settings],
    ) -> Result<Vec<KnnPredictions>> {
        let stage = format!("classify {classes}");
        let predictions = self.design.run_stage(self.stages, &stage, |idx, _| {
            (folds[idx].task).fit_predict(&settings[idx], &folds[idx].test_rows)
        })?;
        let mut labels = Vec::new();
        for (fold, predictions) in folds.iter().zip(&predictions) {
            let overlapping = fold.task.overlapping(predictions, &fold.test_sentences)?;
            labels.push(combine::vote(&overlapping));
        }
        self.record_labels(system, folds, &labels);
        Ok(predictions)
    }

    fn run_combiners(
        &mut self,
        folds: &[EncodedFold],
        settings: &[Settings],
        predictions: &[KnnPredictions],
    ) -> Result<()> {
        let (design, seed) = (self.design, self.seed);
        let held_out =
            design.run_stage(self.stages, "cross-validate trigrams", |idx, observer| {
                (folds[idx].task).predict_out_of_fold(&settings[idx], N_FOLDS, seed, observer)
            })?;
        let overlapping: Vec<_> = (folds.iter().zip(predictions))
            .map(|(fold, predictions)| fold.task.overlapping(predictions, &fold.test_sentences))
            .collect::<Result<_, _>>()?;
        for (system, description) in [
            ("learned1", Description::Atoms),
            ("learned2", Description::Overlap),
        ] {
            let stage = format!("induce {system}");
            let learned = design.run_stage(self.stages, &stage, |idx, observer| {
                (folds[idx].task).learn_combiner(description, &held_out[idx], seed, observer)
            })?;
            let (combiners, tunings): (Vec<_>, _) = learned.into_iter().unzip();
            self.record_settings(system, tunings, |ripper: &ripper::Settings| {
                format!("RIPPER, loss ratio {}", ripper.loss_ratio)
            });
            (self.outputs.rules).insert(system, combiners[0].rules(folds[0].task.labels()));
            let labels: Vec<_> = (combiners.iter().zip(&overlapping))
                .map(|(combiner, predictions)| combiner.apply(predictions))
                .collect::<Result<_, _>>()?;
            self.record_labels(system, folds, &labels);
            if description == Description::Overlap {
                self.outputs.agreement = combine::agreement(
                    &design.merge_folds(overlapping.iter().map(combine::vote)),
                    &design.merge_folds(labels),
                    &design.merge_folds(overlapping.iter().map(combine::has_majority)),
                )?;
            }
        }
        Ok(())
    }

    fn run_loglinear_taggers(&mut self) -> Result<()> {
        let (design, resources) = (self.design, Resources::default());
        let untuned = || match self.scope {
            SearchScope::Full => loglinear::Settings::default(),
            SearchScope::Narrow => loglinear::Settings {
                c2: NARROW_C2,
                ..loglinear::Settings::default()
            },
        };
        for learner in [
            Learner::Markov(Learner::CMM, untuned()),
            Learner::Markov(Feedback::Memm, untuned()),
            Learner::Crf(untuned()),
        ] {
            let system = learner.name();
            // Like the paper's memory-based systems, these decode without IOB constraints.
            let recipe = Recipe {
                well_formed: false,
                seed: self.seed,
                ..Recipe::new(self.window.clone(), learner.clone())
            };
            let tunings = if self.scope == SearchScope::Full {
                design.run_stage(self.stages, &format!("tune {system}"), |idx, observer| {
                    recipe.tune(&design.folds[idx].train, &resources, observer)
                })?
            } else {
                let (settings, rounds) = (learner, Vec::new());
                vec![Tuning { settings, rounds }; design.folds.len()]
            };
            let learners = self.record_settings(system, tunings, Learner::to_string);
            let stage = format!("train and apply {system}");
            let labels = design.run_stage(self.stages, &stage, |idx, observer| {
                let (fold, learner) = (&design.folds[idx], learners[idx].clone());
                let recipe = Recipe {
                    learner,
                    ..recipe.clone()
                };
                let tagger = recipe.train_with(&fold.train, &resources, observer)?;
                Ok(Vec::from_iter(
                    tagger.tag(&fold.test)?.into_iter().map(String::from),
                ))
            })?;
            (self.outputs.labels).insert(system, design.merge_folds(labels));
        }
        Ok(())
    }

    /// Searches for each fold's distance unless `distances` are given, and returns those that were used.
    fn run_viterbi(
        &mut self,
        system: &'static str,
        folds: &[EncodedFold],
        distances: Option<&[Distance]>,
    ) -> Result<Vec<Distance>> {
        let (design, seed) = (self.design, self.seed);
        let stage = format!("tune {system}");
        let tunings = design.run_stage(self.stages, &stage, |idx, observer| match distances {
            Some(distances) => folds[idx].task.tune_decoder(distances[idx], seed, observer),
            None => folds[idx].task.tune_viterbi(seed, observer),
        })?;
        let settings = self.record_settings(system, tunings, |(knn, viterbi)| {
            format!("{knn}, outside penalty {}", viterbi.outside_penalty)
        });
        let stage = format!("classify for {system}");
        let distributions = design.run_stage(self.stages, &stage, |idx, _| {
            (folds[idx].task).fit_predict_distributions(&settings[idx].0, &folds[idx].test_rows)
        })?;
        let labels = design.run_stage(self.stages, &format!("decode {system}"), |idx, _| {
            let decoder = folds[idx].task.build_decoder(settings[idx].1)?;
            Ok(decoder.decode(&distributions[idx], &folds[idx].test_sentences)?)
        })?;
        self.record_labels(system, folds, &labels);
        Ok(settings.iter().map(|(knn, _)| knn.distance).collect())
    }

    /// Returns each fold's winner.
    fn record_settings<T>(
        &mut self,
        learner: &str,
        tunings: Vec<Tuning<T>>,
        describe: impl Fn(&T) -> String,
    ) -> Vec<T> {
        let mut winners = Vec::new();
        for (fold, Tuning { settings, rounds }) in tunings.into_iter().enumerate() {
            self.outputs.settings.push(TunedSettings {
                learner: learner.to_owned(),
                fold,
                settings: describe(&settings),
                rounds,
            });
            winners.push(settings);
        }
        winners
    }

    fn record_labels(
        &mut self,
        system: &'static str,
        folds: &[EncodedFold],
        labels: &[Vec<Symbol>],
    ) {
        let names = (folds.iter().zip(labels)).map(|(fold, labels)| {
            fold.task
                .names(labels)
                .into_iter()
                .map(String::from)
                .collect()
        });
        (self.outputs.labels).insert(system, self.design.merge_folds(names));
    }
}
