//! What a tagger needs from a learner: an [`Adapter`] over its settings, which trains a [`Model`],
//! which gives an [`Inference`] for a corpus.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use instances::Symbol;
use iob_io::Corpus;
use loglinear::{Allowed, CrfData, MarkovData, Workspace};
use serde::{Deserialize, Serialize};
use windowing::{AttributeNames, Encoder, Frequencies, HeldOut, Provenance, Resources, Value};
use word_vectors::WordVectors;

use super::confidence::LabelDistribution;
use super::crf::VectorNetwork;
use super::knn::KnnExamples;
use crate::file::stored::{CrfV1, MarkovV1};
use crate::label_encoder::LabelEncoder;
use crate::{
    Choices, Error, Explanation, Learner, Observer, Recipe, Tuning, VectorSummary, WeightedFeature,
};

/// A learner's settings.
pub(crate) trait Adapter {
    /// Its name in the option `learner`.
    fn name(&self) -> &'static str;

    /// The keywords of the learner-specific training options that it takes.
    fn list_options(&self) -> Vec<&'static str>;

    /// Its default recipe for `corpus`, with the chosen features and its own options applied.
    fn make_recipe(&self, choices: &Choices, corpus: &Corpus) -> Result<Recipe, Error>;

    fn write_settings(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result;

    /// Whether its model holds the training sentences, so that extending it needs no replay.
    fn keeps_examples(&self) -> bool {
        false
    }

    fn tune(
        &self,
        recipe: &Recipe,
        corpus: &Corpus,
        resources: &Resources,
        observer: Observer<'_>,
    ) -> Result<TuningPlan, Error>;

    /// Trains a model, or extends `job.earlier`.
    fn train(&self, job: TrainingJob<'_>) -> Result<Box<dyn Model>, Error>;

    /// Checks that `data`, which may come from a file, fits `context`.
    fn load(&self, data: ModelData, context: LoadContext<'_>) -> Result<Box<dyn Model>, Error>;
}

/// A trained learner.
pub(crate) trait Model: Any + Send + Sync {
    /// The label of each token, in the learned scheme.
    fn decode(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Vec<Symbol>, Error>;

    /// As [`decode`](Self::decode), but keeps what confidences and explanations need.
    fn infer(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Box<dyn Inference + '_>, Error>;

    /// As [`decode`](Self::decode), with the probability of the labels in each range that `find_spans` selects from a
    /// sentence's. `None` if the learner has no quicker way to that than [`infer`](Self::infer).
    fn decode_spans(
        &self,
        _: &Encoder,
        _: &Corpus,
        _find_spans: SpanFinder<'_>,
    ) -> Result<Option<DecodedSpans>, Error> {
        Ok(None)
    }

    /// Whether decoding can give an ill-formed tag sequence although the recipe forbids that.
    fn needs_repair(&self) -> bool {
        false
    }

    fn to_data(&self) -> ModelData;

    /// Conceals `encoder`, keeping only the attributes in use, and gives the model renumbered to match.
    fn conceal(&self, encoder: &mut Encoder, frequencies: &Frequencies)
    -> Result<ModelData, Error>;

    /// For each label, the `count` features with the highest weights.
    fn find_strongest_features(
        &self,
        encoder: &Encoder,
        labelling: &LabelEncoder,
        count: usize,
    ) -> StrongestFeatures;

    /// The word vectors that its network reads.
    fn describe_vectors(&self) -> Option<VectorSummary> {
        None
    }

    /// The learned rules that turn class n-grams into labels.
    fn list_combiner_rules(&self, _: &LabelEncoder) -> Vec<String> {
        Vec::new()
    }
}

/// A model's output for one corpus.
pub(crate) trait Inference: Sync {
    /// One for each token, in the learned scheme.
    fn labels(&self) -> &[Symbol];

    /// Calls `visit` once with the distribution over the labellings of the sentence with these `tokens`.
    fn visit_distribution(
        &self,
        tokens: Range<usize>,
        workspace: &mut Workspace,
        visit: DistributionVisitor<'_>,
    ) -> Result<(), Error>;

    /// Adds the learner's evidence for the label of `token` to `explanation`.
    fn explain(
        &self,
        token: &ExplainedToken<'_>,
        explanation: &mut Explanation,
    ) -> Result<(), Error>;
}

pub(crate) type DistributionVisitor<'a> =
    &'a mut dyn FnMut(&LabelDistribution<'_>) -> Result<(), Error>;
pub(crate) type SpanFinder<'a> = &'a (dyn Fn(&[Symbol]) -> Vec<Range<usize>> + Sync);
/// The label of each token, and for each sentence its spans with their probabilities.
pub(crate) type DecodedSpans = (Vec<Symbol>, Vec<Vec<(Range<usize>, f64)>>);
pub(crate) type StrongestFeatures = BTreeMap<String, Vec<WeightedFeature>>;

/// A [`Model`] as it is saved. A new learner adds a variant at the end.
#[derive(Serialize, Deserialize)]
pub(crate) enum ModelData {
    Crf(#[serde(with = "CrfV1")] CrfData),
    Markov(#[serde(with = "MarkovV1")] MarkovData),
    Memory(KnnExamples),
    Boost(adaboost_mh::Tagger),
    /// From format version 2, in place of `Memory`.
    IndexedMemory(KnnExamples, Box<timbl_knn::IndexLayout>),
    /// From format version 2.
    CrfWithNetwork(#[serde(with = "CrfV1")] CrfData, VectorNetwork),
}

pub(crate) enum TuningPlan {
    /// Candidates for progressive sampling, each with the quicker variant that is tried in place of it. The first wins ties.
    Grid(Vec<(Learner, Learner)>),
    /// The learner has run a search of its own.
    Finished(Tuning<Learner>),
}

/// A corpus to learn from. Training adds its values to `encoder` and its labels to `labelling`.
pub(crate) struct TrainingJob<'a> {
    pub recipe: &'a Recipe,
    pub corpus: &'a Corpus,
    pub provenance: &'a Provenance,
    pub encoder: &'a mut Encoder,
    pub labelling: &'a mut LabelEncoder,
    /// For the network of a new model.
    pub vectors: Option<&'a Arc<WordVectors>>,
    /// The model to extend, to which `encoder` and `labelling` belong.
    pub earlier: Option<&'a dyn Model>,
    /// Whether the new sentences are many compared with those of `earlier`.
    pub is_large_batch: bool,
    pub observer: Observer<'a>,
}

/// The parts of a tagger that its model must fit.
#[derive(Clone, Copy)]
pub(crate) struct LoadContext<'a> {
    pub recipe: &'a Recipe,
    pub encoder: &'a Encoder,
    pub labelling: &'a LabelEncoder,
}

/// A token whose label is being explained.
pub(crate) struct ExplainedToken<'a> {
    /// The corpus's token indices of its sentence.
    pub sentence: Range<usize>,
    /// Its index in that sentence.
    pub token_idx: usize,
    /// The label that features are weighed against.
    pub rival: Option<Symbol>,
    pub labelling: &'a LabelEncoder,
    pub names: &'a AttributeNames<'a>,
    /// What the inference was computed from.
    pub encoder: &'a Encoder,
    pub corpus: &'a Corpus,
}

pub(super) const OTHER_LEARNER: Error =
    Error::Inconsistent("invalid model: its weights are for another learner than its recipe's");

impl dyn Inference + '_ {
    /// What `compute` gives for the distribution of the sentence with these `tokens`.
    pub fn with_distribution<T: Default>(
        &self,
        tokens: Range<usize>,
        workspace: &mut Workspace,
        compute: impl Fn(&LabelDistribution<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut result = T::default();
        self.visit_distribution(tokens, workspace, &mut |distribution| {
            compute(distribution).map(|value| result = value)
        })?;
        Ok(result)
    }
}

impl<'a> TrainingJob<'a> {
    /// The model to extend, as the adapter's own type.
    pub(super) fn downcast_earlier<T: Model>(&self) -> Option<&'a T> {
        (self.earlier? as &dyn Any).downcast_ref()
    }
}

impl Recipe {
    /// The transitions that a model with these labels must keep to, if any.
    pub(super) fn find_allowed_transitions(&self, labelling: &LabelEncoder) -> Option<Allowed> {
        let is_constrained = self.well_formed && labelling.schemes.is_some();
        is_constrained.then(|| {
            Allowed::from_fn(labelling.vocabulary.len(), |from, to| {
                labelling.allows(from, to)
            })
        })
    }

    /// The folds from which `lexicon` and `entities` are held out.
    pub(super) fn make_list_folds(&self) -> HeldOut {
        HeldOut {
            seed: self.seed,
            ..HeldOut::default()
        }
    }
}

impl LoadContext<'_> {
    /// Checks that a model has `label_count` labels, and gives the transitions that it must keep to.
    pub(super) fn find_allowed_transitions(
        &self,
        label_count: usize,
    ) -> Result<Option<Allowed>, Error> {
        let labelling = self.labelling;
        if label_count != labelling.vocabulary.len() {
            return Err(Error::Inconsistent(
                "invalid model: its weights and its label vocabulary have different numbers of labels",
            ));
        }
        Ok(self.recipe.find_allowed_transitions(labelling))
    }
}

impl ExplainedToken<'_> {
    /// Its index in the corpus.
    pub(super) fn row(&self) -> usize {
        self.sentence.start + self.token_idx
    }

    /// Of the corpus's `labels`, those before it in its sentence, and its own.
    pub(super) fn split_labels<'b>(&self, labels: &'b [Symbol]) -> (&'b [Symbol], Symbol) {
        (&labels[self.sentence.start..self.row()], labels[self.row()])
    }

    pub(super) fn name_attribute(&self, attribute: Symbol) -> String {
        self.names.get(attribute).unwrap_or_default()
    }

    /// The label at `offset` as a feature, such as `ne_-1=O`. `None` is outside the sentence.
    pub(super) fn name_label(&self, offset: isize, label: Option<Symbol>) -> String {
        format!(
            "ne_{offset}={}",
            Value(label.map(|label| self.labelling.name(label)))
        )
    }
}
