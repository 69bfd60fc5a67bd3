//! The adapter of the conditional Markov model and of the maximum-entropy Markov model.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use instances::{SparseRows, Symbol};
use iob_io::Corpus;
use loglinear::{Feedback, Markov, MarkovData, Settings, Workspace};
use windowing::{Encoder, Frequencies, Resources, sentence_groups};

use super::adapter::{
    Adapter, DistributionVisitor, ExplainedToken, Inference, LoadContext, Model, ModelData,
    OTHER_LEARNER, StrongestFeatures, TrainingJob, TuningPlan,
};
use super::confidence::LabelDistribution;
use super::{loglinear_common as common, sparse};
use crate::label_encoder::LabelEncoder;
use crate::{Choices, Error, Explanation, Learner, Observer, Recipe};

pub(super) struct MarkovAdapter<'a>(pub Feedback, pub &'a Settings);

struct MarkovInference<'a> {
    markov: &'a Markov,
    rows: SparseRows,
    labels: Vec<Symbol>,
}

impl Adapter for MarkovAdapter<'_> {
    fn name(&self) -> &'static str {
        match self.0 {
            Feedback::Cmm { .. } => "cmm",
            Feedback::Memm => "memm",
        }
    }

    fn list_options(&self) -> Vec<&'static str> {
        match self.0 {
            Feedback::Cmm { .. } => [&common::OPTIONS[..], &["history", "beam_width"]].concat(),
            Feedback::Memm => common::OPTIONS.into(),
        }
    }

    fn make_recipe(&self, choices: &Choices, corpus: &Corpus) -> Result<Recipe, Error> {
        let (mut feedback, mut settings) = (self.0, common::choose_base_settings(choices));
        if let Feedback::Cmm {
            history,
            beam_width,
        } = &mut feedback
        {
            *history = choices.history.unwrap_or(*history);
            *beam_width = choices.beam_width.unwrap_or(*beam_width);
        }
        common::apply_options(choices, &mut settings)?;
        let learner = Learner::Markov(feedback, settings);
        Ok(match &choices.features {
            Some(features) => Recipe::new(features.to_window(corpus.n_columns()), learner),
            None => Recipe {
                learner,
                scheme: None,
                caseless_sentences: false,
                document_pass: false,
                ..Recipe::default_for(corpus)
            },
        })
    }

    fn write_settings(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        common::write_settings(self.1, out)?;
        match self.0 {
            Feedback::Cmm {
                history,
                beam_width,
            } => write!(out, ", history {history}, beam {beam_width}"),
            Feedback::Memm => Ok(()),
        }
    }

    fn tune(
        &self,
        _: &Recipe,
        _: &Corpus,
        _: &Resources,
        _: Observer<'_>,
    ) -> Result<TuningPlan, Error> {
        Ok(common::plan_tuning(self.1, |settings| {
            Learner::Markov(self.0, settings)
        }))
    }

    fn train(&self, job: TrainingJob<'_>) -> Result<Box<dyn Model>, Error> {
        let Self(feedback, settings) = *self;
        let start = common::choose_start(settings, job.downcast_earlier(), job.is_large_batch);
        sparse::train(self, job, |task, report| {
            let report = |progress: loglinear::Progress| {
                report("iteration", progress.iteration, settings.max_iterations)
            };
            Ok(settings.fit_markov_with(&common::make_examples(task)?, feedback, start, report)?)
        })
    }

    fn load(&self, data: ModelData, context: LoadContext<'_>) -> Result<Box<dyn Model>, Error> {
        let ModelData::Markov(data) = data else {
            return Err(OTHER_LEARNER);
        };
        let allowed = context
            .find_allowed_transitions(data.n_labels)?
            .or(data.allowed);
        Ok(Box::new(Markov::from_data(MarkovData { allowed, ..data })?))
    }
}

impl Model for Markov {
    fn decode(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Vec<Symbol>, Error> {
        sparse::decode(encoder, corpus, |rows, sentences| self.tag(rows, sentences))
    }

    fn infer(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Box<dyn Inference + '_>, Error> {
        let rows = encoder.encode_sparse(corpus)?;
        let labels = self.tag(&rows, &sentence_groups(corpus))?;
        Ok(Box::new(MarkovInference {
            markov: self,
            rows,
            labels,
        }))
    }

    fn to_data(&self) -> ModelData {
        ModelData::Markov(MarkovData {
            allowed: None,
            ..self.to_data()
        })
    }

    fn conceal(
        &self,
        encoder: &mut Encoder,
        frequencies: &Frequencies,
    ) -> Result<ModelData, Error> {
        let mut data = self.to_data();
        common::conceal_states(&mut data.states, encoder, frequencies);
        Ok(ModelData::Markov(data))
    }

    fn find_strongest_features(
        &self,
        encoder: &Encoder,
        labelling: &LabelEncoder,
        count: usize,
    ) -> StrongestFeatures {
        // An MEMM has a classifier for each previous label; an attribute's highest weight counts.
        let mut highest = BTreeMap::new();
        for one in self.state_weights() {
            let weight = highest
                .entry((one.label, one.attribute))
                .or_insert(one.weight);
            *weight = one.weight.max(*weight);
        }
        let weights = highest
            .into_iter()
            .map(|((label, attribute), weight)| (label, attribute, weight.into()));
        sparse::rank_attributes(weights, encoder, labelling, count)
    }
}

impl Inference for MarkovInference<'_> {
    fn labels(&self) -> &[Symbol] {
        &self.labels
    }

    fn visit_distribution(
        &self,
        tokens: Range<usize>,
        _: &mut Workspace,
        visit: DistributionVisitor<'_>,
    ) -> Result<(), Error> {
        let start = tokens.start;
        let compute_probabilities = |idx| -> Result<Vec<f64>, Error> {
            let probabilities = self
                .markov
                .probabilities(self.rows.row(idx), &self.labels[start..idx])?;
            Ok(probabilities.into_iter().map(f64::from).collect())
        };
        visit(&LabelDistribution::independent(Result::from_iter(
            tokens.map(compute_probabilities),
        )?))
    }

    fn explain(
        &self,
        token: &ExplainedToken<'_>,
        explanation: &mut Explanation,
    ) -> Result<(), Error> {
        let Some(rival) = token.rival else {
            return Ok(());
        };
        let (markov, (earlier, choice)) = (self.markov, token.split_labels(&self.labels));
        let states = markov.explain(self.rows.row(token.row()), earlier, choice, Some(rival))?;
        let mut leads = common::name_contributions(token, states);
        let own = markov.history_weights(earlier, choice)?;
        let other = markov.history_weights(earlier, rival)?;
        for (age, (own, other)) in own.into_iter().zip(other).enumerate() {
            let label = earlier.iter().rev().nth(age).copied();
            leads.push((
                token.name_label(-1 - age as isize, label),
                f64::from(own - other),
            ));
        }
        sparse::list_features(leads, explanation);
        Ok(())
    }
}
