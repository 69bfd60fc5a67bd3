//! The adapter of the memory-based learner, which predicts class n-grams and combines them.

mod examples;
mod inference;
mod task;
mod viterbi;

use std::fmt;

use combine::{Combiner, Decoder};
use instances::{Groups, Learner as _, Schema, Symbol};
use iob_io::Corpus;
use timbl_knn::{IndexLayout, Options};
use windowing::{Encoder, Frequencies, Resources, Window, sentence_groups};

pub(super) use self::examples::KnnExamples;
use self::inference::KnnInference;
pub use self::task::{KnnPredictions, NgramTask};
use self::viterbi::{MIN_TOKENS_FOR_VITERBI_VOTE, VITERBI_VOTE, count_votes};
use super::adapter::{
    Adapter, Inference, LoadContext, Model, ModelData, OTHER_LEARNER, StrongestFeatures,
    TrainingJob, TuningPlan,
};
use super::sparse::rank_features;
use crate::config::{METRICS, WEIGHTINGS, make_option_error, parse_optional_name};
use crate::label_encoder::LabelEncoder;
use crate::{
    Choices, Combination, Error, Learner, MemorySettings, Named, Observer, Recipe, Tuning,
};

const DEFAULT_TEMPLATES: &str = include_str!("../../../templates/mbl.txt");

/// The folds from which a combiner learns.
const N_FOLDS: usize = 10;

struct KnnModel {
    data: KnnExamples,
    task: NgramTask,
    knn: timbl_knn::Model,
    combination: Combination,
    /// Only for [`Combination::Viterbi`].
    decoder: Option<Decoder>,
}

impl Adapter for MemorySettings {
    fn name(&self) -> &'static str {
        "mbl"
    }

    fn list_options(&self) -> Vec<&'static str> {
        vec![
            "k",
            "metric",
            "weighting",
            "decay",
            "min_frequency",
            "ngram",
            "combination",
            "outside_penalty",
        ]
    }

    fn make_recipe(&self, choices: &Choices, corpus: &Corpus) -> Result<Recipe, Error> {
        let mut settings = Self {
            combination: choose_combination(choices)?,
            ..*self
        };
        if matches!(settings.combination, Combination::Viterbi(_))
            && corpus.n_tokens() >= MIN_TOKENS_FOR_VITERBI_VOTE
        {
            settings.knn.vote = VITERBI_VOTE;
        }
        apply_options(choices, &mut settings)?;
        let window = match &choices.features {
            Some(features) => features.to_window(corpus.n_columns()),
            None => DEFAULT_TEMPLATES
                .parse::<Window>()?
                .select_for_columns(corpus.n_columns()),
        };
        Ok(Recipe::new(window, Learner::Memory(settings)))
    }

    fn write_settings(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}, {}-grams, {}",
            self.knn,
            self.ngram,
            self.combination.name()
        )?;
        if let Combination::Viterbi(viterbi) = self.combination {
            write!(out, ", outside penalty {}", viterbi.outside_penalty)?;
        }
        Ok(())
    }

    fn keeps_examples(&self) -> bool {
        true
    }

    fn tune(
        &self,
        recipe: &Recipe,
        corpus: &Corpus,
        resources: &Resources,
        observer: Observer<'_>,
    ) -> Result<TuningPlan, Error> {
        let (mut data, mut labelling) = (
            KnnExamples::default(),
            LabelEncoder::new(corpus, recipe.scheme),
        );
        let rows =
            Encoder::new(&recipe.features, resources)?.learn(corpus, recipe.make_list_folds())?;
        data.add(corpus, &rows, &labelling.learn(corpus)?);
        let task = data.to_task(self.ngram, &labelling)?;
        let (knn, combination, rounds) = if let Combination::Viterbi(_) = self.combination {
            let Tuning { settings, rounds } = task.tune_viterbi(recipe.seed, observer)?;
            (settings.0, Combination::Viterbi(settings.1), rounds)
        } else {
            let Tuning { settings, rounds } = task.tune(recipe.seed, observer)?;
            (settings, self.combination, rounds)
        };
        Ok(TuningPlan::Finished(Tuning {
            settings: Learner::Memory(Self {
                knn,
                combination,
                ..*self
            }),
            rounds,
        }))
    }

    fn train(&self, job: TrainingJob<'_>) -> Result<Box<dyn Model>, Error> {
        let earlier = job.downcast_earlier::<KnnModel>();
        let mut data = earlier.map(|model| model.data.clone()).unwrap_or_default();
        let (labels, seed) = (job.labelling.learn(job.corpus)?, job.recipe.seed);
        data.add(
            job.corpus,
            &job.encoder
                .learn(job.corpus, job.recipe.make_list_folds())?,
            &labels,
        );
        let layout = earlier.and_then(|model| model.knn.to_layout());
        let mut model = KnnModel::new(data, layout.as_ref(), self, job.labelling)?;
        if let Combination::Learned(description) = self.combination {
            let held_out =
                model
                    .task
                    .predict_out_of_fold(&self.knn, N_FOLDS, seed, job.observer)?;
            let (combiner, _) =
                model
                    .task
                    .learn_combiner(description, &held_out, seed, job.observer)?;
            model.data.combiner = Some(combiner);
        }
        Ok(Box::new(model))
    }

    fn load(&self, data: ModelData, context: LoadContext<'_>) -> Result<Box<dyn Model>, Error> {
        let (data, layout) = match data {
            ModelData::Memory(data) => (data, None),
            ModelData::IndexedMemory(data, layout) => (data, Some(layout)),
            _ => return Err(OTHER_LEARNER),
        };
        data.check_values(context.encoder)?;
        Ok(Box::new(KnnModel::new(
            data,
            layout.as_deref(),
            self,
            context.labelling,
        )?))
    }
}

impl Model for KnnModel {
    fn decode(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Vec<Symbol>, Error> {
        let (rows, sentences) = (encoder.encode(corpus)?, sentence_groups(corpus));
        if let Some(decoder) = &self.decoder {
            return Ok(decoder.decode(&count_votes(&self.knn, &rows)?, &sentences)?);
        }
        // A tagger's metrics do not read the values' names, so the schema can be empty.
        let predictions = self.knn.classify(&rows, &Schema::default())?;
        self.combine(&predictions.into_iter().collect(), &sentences)
    }

    fn infer(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Box<dyn Inference + '_>, Error> {
        let (rows, sentences) = (encoder.encode(corpus)?, sentence_groups(corpus));
        Ok(Box::new(KnnInference::new(self, rows, &sentences)?))
    }

    fn needs_repair(&self) -> bool {
        self.decoder.is_none()
    }

    fn to_data(&self) -> ModelData {
        match self.knn.to_layout() {
            Some(layout) => ModelData::IndexedMemory(self.data.clone(), Box::new(layout)),
            None => ModelData::Memory(self.data.clone()),
        }
    }

    fn conceal(&self, _: &mut Encoder, _: &Frequencies) -> Result<ModelData, Error> {
        Err(Error::Inconsistent(
            "a memory-based model cannot be concealed",
        ))
    }

    /// Feature weights hold for whole templates and all labels, and are listed under `*`.
    fn find_strongest_features(
        &self,
        encoder: &Encoder,
        _: &LabelEncoder,
        count: usize,
    ) -> StrongestFeatures {
        let window = encoder.window();
        let name = |idx| {
            Some(
                window
                    .names()
                    .template(window.templates().get(idx as usize)?),
            )
        };
        let weights = (0..).zip(self.knn.weights()).collect();
        [("*".to_owned(), rank_features(weights, count, name))].into()
    }

    fn list_combiner_rules(&self, labelling: &LabelEncoder) -> Vec<String> {
        (self.data.combiner.iter())
            .flat_map(|one| one.rules(&labelling.vocabulary))
            .collect()
    }
}

impl KnnModel {
    /// `layout` is that of an index of all but the last few rows of `data`.
    fn new(
        data: KnnExamples,
        layout: Option<&IndexLayout>,
        settings: &MemorySettings,
        labelling: &LabelEncoder,
    ) -> Result<Self, Error> {
        let task = data.to_task(settings.ngram, labelling)?;
        let mut labels = data.combiner.iter().flat_map(Combiner::labels);
        if labels.any(|label| labelling.vocabulary.name(label).is_none()) {
            return Err(Error::Inconsistent(
                "invalid model: its combiner has a label that the label vocabulary lacks",
            ));
        }
        drop(labels);
        let decoder = match settings.combination {
            Combination::Viterbi(viterbi) => Some(task.build_decoder(viterbi)?),
            _ => None,
        };
        Ok(Self {
            decoder,
            knn: match layout {
                Some(layout) => Options::from(settings.knn).fit_from_layout(
                    task.instances().clone(),
                    &Schema::default(),
                    layout,
                ),
                None => settings.knn.fit(task.instances()),
            }?,
            task,
            data,
            combination: settings.combination,
        })
    }

    /// The labels under every combination but Viterbi, which needs more than the winners.
    fn combine(
        &self,
        predictions: &KnnPredictions,
        sentences: &Groups,
    ) -> Result<Vec<Symbol>, Error> {
        let overlapping = self.task.overlapping(predictions, sentences)?;
        Ok(match (&self.data.combiner, self.combination) {
            (Some(combiner), _) => combiner.apply(&overlapping)?,
            (None, Combination::Middle) => combine::middle(&overlapping),
            (None, _) => combine::vote(&overlapping),
        })
    }
}

fn apply_options(choices: &Choices, settings: &mut MemorySettings) -> Result<(), Error> {
    let names = [&choices.metric, &choices.weighting, &choices.decay];
    if choices.tune
        && (choices.k.is_some()
            || choices.min_frequency.is_some()
            || choices.outside_penalty.is_some()
            || names.iter().any(|name| name.is_some()))
    {
        let message =
            "tuning chooses k, metric, weighting, decay, min-frequency and outside-penalty";
        return Err(make_option_error("tune", message, "none of those"));
    }
    let (distance, vote) = (&mut settings.knn.distance, &mut settings.knn.vote);
    // The other metrics and weightings are for tables with numbers and spellings.
    distance.metric =
        parse_optional_name("metric", &choices.metric, &METRICS[..4])?.unwrap_or(distance.metric);
    distance.weighting = parse_optional_name("weighting", &choices.weighting, &WEIGHTINGS[..5])?
        .unwrap_or(distance.weighting);
    distance.min_frequency = choices.min_frequency.unwrap_or(distance.min_frequency);
    vote.k = choices.k.unwrap_or(vote.k);
    vote.decay = choices
        .decay
        .as_deref()
        .map_or(Ok(vote.decay), Named::named)?;
    settings.ngram = choices.ngram.unwrap_or(settings.ngram);
    Ok(())
}

fn choose_combination(choices: &Choices) -> Result<Combination, Error> {
    let combinations = Combination::list_all().map(|combination| (combination.name(), combination));
    // The paper calls the vote a handcrafted rule.
    let combinations = [&combinations[..], &[("handcrafted", Combination::Vote)]].concat();
    let mut combination = parse_optional_name("combination", &choices.combination, &combinations)?
        .unwrap_or(combinations[0].1);
    match (&mut combination, choices.outside_penalty) {
        (Combination::Viterbi(viterbi), Some(penalty)) => {
            viterbi.outside_penalty = penalty;
            viterbi.validate()?;
        }
        (_, Some(_)) => {
            let message = "outside-penalty is a setting of joint decoding";
            return Err(make_option_error("combination", message, "viterbi"));
        }
        (_, None) => {}
    }
    Ok(combination)
}
