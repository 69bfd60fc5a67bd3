//! The adapter of the linear-chain conditional random field.

mod decoder;
mod document_pass;
mod inference;
mod network;
mod words;

use std::fmt;

use instances::Symbol;
use iob_io::Corpus;
use loglinear::{Crf, CrfData, Settings, compute_row_width};
use windowing::{Encoder, Frequencies, Resources};

use self::decoder::CachePool;
use self::document_pass::DocumentPass;
use self::inference::CrfInference;
use self::network::NetworkJob;
pub(crate) use self::network::VectorNetwork;
use super::adapter::{
    Adapter, DecodedSpans, Inference, LoadContext, Model, ModelData, OTHER_LEARNER, SpanFinder,
    StrongestFeatures, TrainingJob, TuningPlan,
};
use super::{loglinear_common as common, sparse};
use crate::label_encoder::LabelEncoder;
use crate::{Choices, Error, Features, Learner, Observer, Recipe, VectorSummary};

pub(super) struct CrfAdapter<'a>(pub &'a Settings);

struct CrfModel {
    crf: Crf,
    network: Option<VectorNetwork>,
    document_pass: Option<DocumentPass>,
    caches: CachePool,
}

impl Adapter for CrfAdapter<'_> {
    fn name(&self) -> &'static str {
        "crf"
    }

    fn list_options(&self) -> Vec<&'static str> {
        common::OPTIONS.into()
    }

    fn make_recipe(&self, choices: &Choices, corpus: &Corpus) -> Result<Recipe, Error> {
        let make_default = || match choices.resources.vectors {
            Some(_) => Recipe::with_vectors_for(corpus),
            None => Recipe::default_for(corpus),
        };
        let mut recipe = match &choices.features {
            None => make_default(),
            Some(Features::Templates(window)) => Recipe {
                features: window.clone(),
                min_count: 1,
                ..make_default()
            },
            Some(features) => Recipe::new(
                features.to_window(corpus.n_columns()),
                Learner::Crf(common::choose_base_settings(choices)),
            ),
        };
        if let Learner::Crf(settings) = &mut recipe.learner {
            common::apply_options(choices, settings)?;
        }
        // These three are tuned for the stochastic trainer. Other templates may have no feature that ignores case.
        let is_stochastic = recipe.learner.is_stochastic_crf();
        recipe.caseless_sentences &= is_stochastic && choices.features.is_none();
        recipe.document_pass &= is_stochastic && choices.features.is_none();
        recipe.network = recipe.network.filter(|_| is_stochastic);
        if let Some(settings) = &mut recipe.network {
            settings.seed = choices.seed;
        }
        Ok(recipe)
    }

    fn write_settings(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        common::write_settings(self.0, out)
    }

    fn tune(
        &self,
        _: &Recipe,
        _: &Corpus,
        _: &Resources,
        _: Observer<'_>,
    ) -> Result<TuningPlan, Error> {
        Ok(common::plan_tuning(self.0, Learner::Crf))
    }

    fn train(&self, job: TrainingJob<'_>) -> Result<Box<dyn Model>, Error> {
        let earlier = job.downcast_earlier::<CrfModel>();
        let start =
            common::choose_start(self.0, earlier.map(|model| &model.crf), job.is_large_batch);
        let earlier_network = earlier.and_then(|model| model.network.as_ref());
        let vectors = earlier_network.map(|one| &one.vectors).or(job.vectors);
        let network_job = match job.recipe.network {
            None => None,
            Some(settings) => Some(NetworkJob {
                settings,
                vectors: vectors.ok_or(Error::Inconsistent(
                    "the recipe has a network, but no word vectors were given",
                ))?,
                earlier: earlier_network.map(|one| &one.network),
            }),
        };
        let recipe = job.recipe;
        sparse::train(self, job, |task, report| {
            let report = |progress: loglinear::Progress| {
                report("iteration", progress.iteration, self.0.max_iterations)
            };
            let allowed = recipe.find_allowed_transitions(task.labelling);
            let examples = common::make_examples(task)?.with_allowed(allowed.as_ref());
            let (crf, network) = match network_job {
                None => (self.0.fit_crf_with(&examples, start, report)?, None),
                Some(job) => {
                    let (crf, network) = job.fit(task, (self.0, &examples, start), report)?;
                    (crf, Some(network))
                }
            };
            Ok(CrfModel {
                crf,
                network,
                document_pass: None,
                caches: CachePool::default(),
            })
        })
    }

    fn load(&self, data: ModelData, context: LoadContext<'_>) -> Result<Box<dyn Model>, Error> {
        let (data, network) = match data {
            ModelData::Crf(data) => (data, None),
            ModelData::CrfWithNetwork(data, network) => (data, Some(network)),
            _ => return Err(OTHER_LEARNER),
        };
        let allowed = context
            .find_allowed_transitions(data.n_labels)?
            .or(data.allowed);
        let expected_width = context
            .recipe
            .network
            .map(|_| compute_row_width(data.n_labels));
        if network.as_ref().map(|one| one.network.score_width()) != expected_width {
            return Err(Error::Inconsistent(
                "invalid model: its network does not match its recipe and labels",
            ));
        }
        let has_pass = context.recipe.document_pass && context.labelling.schemes.is_some();
        Ok(Box::new(CrfModel {
            crf: Crf::from_data(CrfData { allowed, ..data })?,
            network,
            document_pass: has_pass.then(|| DocumentPass::new(context.labelling)),
            caches: CachePool::default(),
        }))
    }
}

impl CrfModel {
    fn join_data(&self, data: CrfData) -> ModelData {
        match self.network.clone() {
            Some(network) => ModelData::CrfWithNetwork(data, network),
            None => ModelData::Crf(data),
        }
    }
}

impl Model for CrfModel {
    fn decode(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Vec<Symbol>, Error> {
        Ok(self
            .map_batches(encoder, corpus, |batch, _| Ok(batch.labels))?
            .concat())
    }

    fn decode_spans(
        &self,
        encoder: &Encoder,
        corpus: &Corpus,
        find_spans: SpanFinder<'_>,
    ) -> Result<Option<DecodedSpans>, Error> {
        let width = compute_row_width(self.crf.n_labels());
        let batches = self.map_batches(encoder, corpus, |batch, workspace| {
            let mut all_spans = Vec::with_capacity(batch.sentences.len());
            for tokens in batch.sentences.iter() {
                let (labels, scores) = (
                    &batch.labels[tokens.clone()],
                    &batch.scores[tokens.start * width..tokens.end * width],
                );
                let spans = all_spans.push_mut(Vec::from_iter(
                    find_spans(labels).into_iter().map(|span| (span, 0.0)),
                ));
                if !spans.is_empty() {
                    self.crf
                        .create_lattice(scores, workspace)?
                        .set_span_probabilities(labels, spans)?;
                }
            }
            Ok((batch.labels, all_spans))
        })?;
        let mut decoded = DecodedSpans::default();
        for (labels, spans) in batches {
            decoded.0.extend(labels);
            decoded.1.extend(spans);
        }
        Ok(Some(decoded))
    }

    fn infer(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Box<dyn Inference + '_>, Error> {
        Ok(Box::new(CrfInference::new(self, encoder, corpus)?))
    }

    fn to_data(&self) -> ModelData {
        self.join_data(CrfData {
            allowed: None,
            ..self.crf.to_data()
        })
    }

    fn conceal(
        &self,
        encoder: &mut Encoder,
        frequencies: &Frequencies,
    ) -> Result<ModelData, Error> {
        let mut data = self.crf.to_data();
        common::conceal_states(&mut data.states, encoder, frequencies);
        Ok(self.join_data(data))
    }

    fn describe_vectors(&self) -> Option<VectorSummary> {
        self.network.as_ref().map(|one| VectorSummary {
            piece_count: one.vectors.piece_count(),
            dimension: one.vectors.dimension(),
        })
    }

    fn find_strongest_features(
        &self,
        encoder: &Encoder,
        labelling: &LabelEncoder,
        count: usize,
    ) -> StrongestFeatures {
        let weights = self
            .crf
            .state_weights()
            .iter()
            .map(|one| (one.label, one.attribute, one.weight.into()));
        sparse::rank_attributes(weights, encoder, labelling, count)
    }
}

#[cfg(test)]
mod tests;
