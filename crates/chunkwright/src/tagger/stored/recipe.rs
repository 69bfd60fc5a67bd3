//! A tagger's recipe, as saved since format version 1.

use adaboost_mh::TaggerSettings;
use combine::{Description, ViterbiSettings};
use iob_io::Scheme;
use loglinear::{Algorithm, Feedback, Stochastic};
use ntpc::{Mode, Templates};
use serde::{Deserialize, Serialize};
use windowing::Window;

use crate::file::stored::{FeedbackV1, KnnSettingsV1, SchemeV1};
use crate::{Combination, CorrectionSettings, Learner, MemorySettings, Recipe};

#[derive(Serialize, Deserialize)]
pub(super) struct RecipeV1 {
    features: Window,
    #[serde(with = "LearnerV1")]
    learner: Learner,
    min_count: u32,
    scheme: Option<LearnedScheme>,
    well_formed: bool,
    seed: u64,
    correction: Option<Correction>,
    column_taggers: bool,
}

impl From<Recipe> for RecipeV1 {
    fn from(recipe: Recipe) -> Self {
        Self {
            features: recipe.features,
            learner: recipe.learner,
            min_count: recipe.min_count,
            scheme: recipe.scheme.map(LearnedScheme),
            well_formed: recipe.well_formed,
            seed: recipe.seed,
            correction: recipe.correction.map(Correction),
            column_taggers: recipe.column_taggers,
        }
    }
}

impl From<RecipeV1> for Recipe {
    fn from(stored: RecipeV1) -> Self {
        Self {
            features: stored.features,
            learner: stored.learner,
            min_count: stored.min_count,
            scheme: stored.scheme.map(|scheme| scheme.0),
            well_formed: stored.well_formed,
            seed: stored.seed,
            correction: stored.correction.map(|correction| correction.0),
            column_taggers: stored.column_taggers,
            caseless_sentences: false,
            document_pass: false,
            network: None,
        }
    }
}

/// The fields of a recipe that format version 2 adds.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RecipeAdditionsV2 {
    caseless_sentences: bool,
    document_pass: bool,
    network: Option<NetworkSettings>,
}

impl RecipeAdditionsV2 {
    pub(super) fn new(recipe: &Recipe) -> Self {
        Self {
            caseless_sentences: recipe.caseless_sentences,
            document_pass: recipe.document_pass,
            network: recipe.network.map(NetworkSettings),
        }
    }

    pub(super) fn join_recipe(self, stored: RecipeV1) -> Recipe {
        Recipe {
            caseless_sentences: self.caseless_sentences,
            document_pass: self.document_pass,
            network: self.network.map(|settings| settings.0),
            ..stored.into()
        }
    }
}

#[derive(Serialize, Deserialize)]
struct NetworkSettings(#[serde(with = "NetworkSettingsV2")] window_network::Settings);

#[derive(Serialize, Deserialize)]
#[serde(remote = "window_network::Settings")]
struct NetworkSettingsV2 {
    rate: f32,
    weight_decay: f32,
    input_dropout: f32,
    hidden_dropout: f32,
    replacement: f32,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
struct LearnedScheme(#[serde(with = "SchemeV1")] Scheme);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Learner")]
enum LearnerV1 {
    Crf(#[serde(with = "LinearSettingsV1")] loglinear::Settings),
    Markov(
        #[serde(with = "FeedbackV1")] Feedback,
        #[serde(with = "LinearSettingsV1")] loglinear::Settings,
    ),
    Memory(#[serde(with = "MemorySettingsV1")] MemorySettings),
    Boost(#[serde(with = "BoostTaggerSettingsV1")] TaggerSettings),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "loglinear::Settings")]
struct LinearSettingsV1 {
    #[serde(with = "AlgorithmV1")]
    algorithm: Algorithm,
    c1: f64,
    c2: f64,
    max_iterations: Option<usize>,
    tolerance: f64,
    min_freq: f64,
    all_possible_states: bool,
    all_possible_transitions: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Algorithm")]
enum AlgorithmV1 {
    Lbfgs,
    Perceptron { seed: u64 },
    PassiveAggressive { c: f64, seed: u64 },
    Stochastic(#[serde(with = "StochasticV1")] Stochastic),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Stochastic")]
struct StochasticV1 {
    rate: f64,
    dropout: f64,
    rare_dropout: f64,
    margin: f64,
    miss_margin: f64,
    min_weight: f64,
    temperature: f64,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "MemorySettings")]
struct MemorySettingsV1 {
    #[serde(with = "KnnSettingsV1")]
    knn: timbl_knn::Settings,
    ngram: usize,
    #[serde(with = "CombinationV1")]
    combination: Combination,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Combination")]
enum CombinationV1 {
    Middle,
    Vote,
    Learned(#[serde(with = "DescriptionV1")] Description),
    /// Since version 2.
    Viterbi(#[serde(with = "ViterbiSettingsV2")] ViterbiSettings),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ViterbiSettings")]
struct ViterbiSettingsV2 {
    mismatch_weight: f64,
    floor: f64,
    outside_penalty: f64,
    max_candidates: usize,
    temperature: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Description")]
enum DescriptionV1 {
    Atoms,
    Overlap,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TaggerSettings")]
struct BoostTaggerSettingsV1 {
    #[serde(with = "BoostSettingsV1")]
    boosting: adaboost_mh::Settings,
    history: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "adaboost_mh::Settings")]
struct BoostSettingsV1 {
    rounds: usize,
    smoothing: f64,
}

#[derive(Serialize, Deserialize)]
struct Correction(#[serde(with = "CorrectionSettingsV1")] CorrectionSettings);

#[derive(Serialize, Deserialize)]
#[serde(remote = "CorrectionSettings")]
struct CorrectionSettingsV1 {
    #[serde(with = "RuleSettingsV1")]
    rules: ntpc::Settings,
    n_folds: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ntpc::Settings")]
struct RuleSettingsV1 {
    #[serde(with = "ModeV1")]
    mode: Mode,
    templates: Option<Templates>,
    tau_min: u32,
    epsilon_max: Option<u32>,
    caution: f64,
    n_folds: usize,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Mode")]
enum ModeV1 {
    Tokens,
    Spans,
}
