//! The steps of the class n-gram method, for callers that share work between them.

use combine::{Combiner, Description, NgramPredictions};
use instances::{Groups, Instances, Learner, Rows, Schema, Symbol, Vocabulary};
use iob_io::{Corpus, Scheme};
use progressive_sampling::{Sample, Search};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use timbl_knn::{Prediction, Settings};
use windowing::{ClassNgrams, Encoder, Labels, Window};

use crate::learners::fold_groups::FoldGroups;
use crate::progress::report;
use crate::score::{f1, names};
use crate::{Error, Observer, Progress, Tuning};

/// What a false positive may cost a combiner, beside a false negative. The first wins ties.
const LOSS_RATIOS: [f64; 7] = [1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 1.5];

/// A training corpus as windows whose classes are n-grams of labels. With n = 1 they are the labels.
pub struct NgramTask {
    instances: Instances,
    pub(crate) sentences: Groups,
    pub(super) parts: FoldGroups,
    pub(crate) labels: Labels,
    pub(crate) ngrams: ClassNgrams,
    /// `None` if the labels are not chunks.
    pub(super) scheme: Option<Scheme>,
}

/// The memory-based learner's n-gram and nearest distance at each token.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KnnPredictions {
    classes: Vec<Symbol>,
    distances: Vec<f64>,
}

impl KnnPredictions {
    fn select(&self, rows: &[usize]) -> Self {
        let (classes, distances) = rows
            .iter()
            .map(|&row| (self.classes[row], self.distances[row]))
            .unzip();
        Self { classes, distances }
    }
}

impl FromIterator<Prediction> for KnnPredictions {
    fn from_iter<I: IntoIterator<Item = Prediction>>(predictions: I) -> Self {
        let (classes, distances) = predictions
            .into_iter()
            .map(|prediction| (prediction.class, prediction.distance))
            .unzip();
        Self { classes, distances }
    }
}

impl NgramTask {
    /// Encodes a labelled corpus. The encoder gives the rows of other corpora.
    ///
    /// # Errors
    /// If it has no labels or lacks a column that `window` reads, or `n` is even.
    pub fn new(window: &Window, n: usize, corpus: &Corpus) -> Result<(Self, Encoder), Error> {
        let mut labels = Labels::new(corpus)?;
        if corpus.scheme().is_some() {
            // With it, every sentence has a well-formed labelling.
            labels.vocabulary.intern("O");
        }
        let (encoder, rows) = Encoder::fit(window, corpus)?;
        Ok((
            Self::from_rows(rows, labels, FoldGroups::new(corpus), n, corpus.scheme())?,
            encoder,
        ))
    }

    pub(crate) fn from_rows(
        rows: Rows,
        labels: Labels,
        parts: FoldGroups,
        n: usize,
        scheme: Option<Scheme>,
    ) -> Result<Self, Error> {
        let sentences = parts.sentences();
        if parts.whole().n_rows() != rows.len() {
            return Err(Error::Inconsistent(
                "invalid model: its document lengths do not add up to its number of examples",
            ));
        }
        let ngrams = ClassNgrams::new(n, &labels.symbols, &sentences)?;
        let instances = Instances::new(rows, ngrams.classes().to_vec())?;
        Ok(Self {
            instances,
            sentences,
            parts,
            labels,
            ngrams,
            scheme,
        })
    }

    /// Chooses among the 925 settings by wrapped progressive sampling, for the F of the vote.
    ///
    /// # Errors
    /// If the observer cancels.
    pub fn tune(&self, seed: u64, observer: Observer<'_>) -> Result<Tuning<Settings>, Error> {
        self.tune_among(&Settings::grid(), seed, observer)
    }

    /// As [`tune`](Self::tune), among the settings of `grid`.
    ///
    /// # Errors
    /// If `grid` is empty or out of range, or the observer cancels.
    pub fn tune_among(
        &self,
        grid: &[Settings],
        seed: u64,
        observer: Observer<'_>,
    ) -> Result<Tuning<Settings>, Error> {
        let preferred = grid
            .iter()
            .position(|settings| *settings == Settings::default())
            .unwrap_or(0);
        let mut done = 0;
        let outcome = Search {
            seed,
            preferred,
            ..Search::default()
        }
        .run(&self.parts.whole(), grid.len(), |sample, survivors| {
            report(observer, "round", done, None)?;
            done += 1;
            self.score(
                sample,
                &survivors.iter().map(|&idx| grid[idx]).collect::<Vec<_>>(),
            )
        })?;
        Ok(Tuning {
            settings: grid[outcome.winner],
            rounds: outcome.rounds,
        })
    }

    /// Trains on the whole task, and classifies other rows.
    ///
    /// # Errors
    /// If the settings are out of range, or the rows come from another encoder.
    pub fn fit_predict(&self, settings: &Settings, rows: &Rows) -> Result<KnnPredictions, Error> {
        Ok(settings
            .fit(&self.instances)?
            .classify(rows, &Schema::default())?
            .into_iter()
            .collect())
    }

    /// Classifies each of `n_folds` parts of the task's own sentences, trained on the other parts.
    /// Documents stay whole if there are enough. With fewer sentences than `n_folds`, each is a part.
    ///
    /// # Errors
    /// If there are fewer than two sentences or folds, or the observer cancels.
    pub fn predict_out_of_fold(
        &self,
        settings: &Settings,
        n_folds: usize,
        seed: u64,
        observer: Observer<'_>,
    ) -> Result<KnnPredictions, Error> {
        let folds = self.parts.folds(n_folds, seed)?;
        let predictions = folds.held_out(|fold, train_rows, test_rows| {
            report(observer, "fold", fold, Some(folds.n_folds()))?;
            let model = settings.fit(&self.instances.select(train_rows))?;
            Ok::<_, Error>(
                model.classify(&self.instances.rows().select(test_rows), &Schema::default())?,
            )
        })?;
        Ok(predictions.into_iter().collect())
    }

    /// Learns rules that turn n-grams into labels, from [held-out predictions](Self::predict_out_of_fold).
    ///
    /// RIPPER aims at token accuracy, and so gives up chunks that are right less than half the
    /// time, which F would keep. Its loss ratio is therefore chosen for F first, by progressive sampling.
    ///
    /// # Errors
    /// If the predictions are not this task's, or the observer cancels.
    pub fn learn_combiner(
        &self,
        description: Description,
        held_out: &KnnPredictions,
        seed: u64,
        observer: Observer<'_>,
    ) -> Result<(Combiner, Tuning<ripper::Settings>), Error> {
        let predictions = self.overlapping(held_out, &self.sentences)?;
        let grid = LOSS_RATIOS.map(|loss_ratio| ripper::Settings {
            seed,
            loss_ratio,
            ..ripper::Settings::default()
        });
        // Rules are so quick to learn that every setting can be tried on the largest sample.
        let search = Search {
            seed,
            budget: usize::MAX,
            max_test_rows: usize::MAX,
            ..Search::default()
        };
        let mut done = 0;
        let outcome = search.run(&self.parts.whole(), grid.len(), |sample, survivors| {
            report(observer, "sample", done, None)?;
            done += 1;
            let part = |rows: &[usize]| {
                (
                    held_out.select(rows),
                    self.parts.sentences_of(rows),
                    self.select_gold(rows),
                )
            };
            let (train_predictions, train_sentences, train_gold) = part(&sample.train_rows);
            let (test_predictions, test_sentences, test_gold) = part(&sample.test_rows);
            let train = self.overlapping(&train_predictions, &train_sentences)?;
            let test = self.overlapping(&test_predictions, &test_sentences)?;
            let score = |&setting: &usize| {
                let labels = combine::Settings {
                    description,
                    ripper: grid[setting].clone(),
                }
                .fit(&train, &train_gold)?
                .apply(&test)?;
                self.compute_f1(&test_gold, &labels, &test_sentences)
            };
            survivors
                .par_iter()
                .map(score)
                .collect::<Result<_, Error>>()
        })?;
        let settings = grid[outcome.winner].clone();
        let hear = |progress: combine::Progress| {
            observer(Progress {
                unit: "class",
                done: progress.classes_done,
                total: Some(progress.n_classes),
            })
        };
        let learner = combine::Settings {
            description,
            ripper: settings.clone(),
        };
        let combiner = match learner.fit_with(&predictions, &self.labels.symbols, hear) {
            Err(combine::Error::Cancelled) => return Err(Error::Cancelled),
            combiner => combiner?,
        };
        Ok((
            combiner,
            Tuning {
                settings,
                rounds: outcome.rounds,
            },
        ))
    }

    /// Predictions for some sentences, in the form that the `combine` crate takes.
    ///
    /// # Errors
    /// If the predictions are not this task's, or do not cover the sentences.
    pub fn overlapping<'a>(
        &'a self,
        predictions: &'a KnnPredictions,
        sentences: &'a Groups,
    ) -> Result<NgramPredictions<'a>, Error> {
        let KnnPredictions { classes, distances } = predictions;
        Ok(NgramPredictions::new(
            self.ngrams.n(),
            self.ngrams.table(),
            classes,
            distances,
            sentences,
        )?)
    }

    /// The labels behind the symbols.
    pub fn labels(&self) -> &Vocabulary {
        &self.labels.vocabulary
    }

    /// The strings of label symbols.
    pub fn names(&self, labels: &[Symbol]) -> Vec<&str> {
        names(self.labels(), labels).collect()
    }

    /// The windows and their classes.
    pub(crate) fn instances(&self) -> &Instances {
        &self.instances
    }

    pub(super) fn compute_f1(
        &self,
        gold: &[Symbol],
        predicted: &[Symbol],
        sentences: &Groups,
    ) -> Result<f64, Error> {
        f1(
            self.labels(),
            self.scheme.is_some(),
            gold,
            predicted,
            sentences,
        )
    }

    pub(super) fn select_gold(&self, rows: &[usize]) -> Vec<Symbol> {
        rows.iter().map(|&row| self.labels.symbols[row]).collect()
    }

    /// The F of the vote under each setting.
    fn score(&self, sample: &Sample, settings: &[Settings]) -> Result<Vec<f64>, Error> {
        let training = self.instances.select(&sample.train_rows);
        let test = self.instances.rows().select(&sample.test_rows);
        let gold = self.select_gold(&sample.test_rows);
        let sentences = self.parts.sentences_of(&sample.test_rows);
        let score_vote = |predictions: Vec<Prediction>| {
            let predictions = predictions.into_iter().collect();
            let voted = combine::vote(&self.overlapping(&predictions, &sentences)?);
            self.compute_f1(&gold, &voted, &sentences)
        };
        let (options, schema) = (&timbl_knn::Options::default(), &Schema::default());
        knn_tuning::score_settings(options, settings, &training, &test, schema, score_vote)
    }
}
