//! Everything that a user chooses about a tagger.

use combine::{Description, ViterbiSettings};
use iob_io::Scheme;
use loglinear::Feedback;
use progressive_sampling::Round;
use serde::{Deserialize, Serialize};
use windowing::Window;

/// How to turn a labelled corpus into a [`Tagger`](crate::Tagger).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// The templates that describe a token.
    pub features: Window,
    /// The learner and its settings.
    pub learner: Learner,
    /// Attributes that occur fewer times are left out. The memory-based learner keeps all.
    pub min_count: u32,
    /// The scheme that chunks are learned in. Output is always in the training corpus's own.
    pub scheme: Option<Scheme>,
    /// Whether output must be a well-formed tag sequence. Only the papers' systems do without.
    pub well_formed: bool,
    /// Decides all samples and folds.
    pub seed: u64,
    /// NTPC: rules that correct the learner's own held-out mistakes.
    pub correction: Option<CorrectionSettings>,
    /// Whether to bundle a [quick tagger](Self::for_column) for each feature column, so that
    /// running text can be tagged.
    pub column_taggers: bool,
    /// Whether a sentence that is all in lower case or all in capitals is
    /// [read without its case](windowing::Encoder::with_caseless_sentences). The memory-based learner ignores this.
    #[serde(default)]
    pub caseless_sentences: bool,
    /// Whether a CRF decodes each document a second time, favouring the labels that the same text got elsewhere in it.
    #[serde(default)]
    pub document_pass: bool,
    /// A network over the [resources'](windowing::Resources) word vectors, which is trained together with a CRF. That
    /// needs [`loglinear::Algorithm::Stochastic`]. Other learners ignore it.
    #[serde(default)]
    pub network: Option<window_network::Settings>,
}

/// How to learn correction rules on top of a learner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorrectionSettings {
    /// The kind of rules and their thresholds.
    pub rules: ntpc::Settings,
    /// The learner is trained this many more times, to predict each part of the corpus unseen.
    pub n_folds: usize,
}

impl Default for CorrectionSettings {
    /// Span rules, from five folds.
    fn default() -> Self {
        Self {
            rules: ntpc::Settings::default(),
            n_folds: 5,
        }
    }
}

/// A learner with its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Learner {
    /// A linear-chain conditional random field.
    Crf(loglinear::Settings),
    /// A conditional Markov model or a maximum-entropy Markov model.
    Markov(Feedback, loglinear::Settings),
    /// Nearest neighbours that predict class n-grams.
    Memory(MemorySettings),
    /// Boosted stumps, used from left to right.
    Boost(adaboost_mh::TaggerSettings),
}

/// The class n-gram method.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemorySettings {
    /// The classifier.
    pub knn: timbl_knn::Settings,
    /// The number of labels in a class, which is odd.
    pub ngram: usize,
    /// How the n-grams become one label a token.
    pub combination: Combination,
}

/// How overlapping class n-grams become one label a token.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Combination {
    /// The middle of the token's own n-gram.
    Middle,
    /// The majority, or else the n-gram with the nearest neighbour.
    Vote,
    /// Rules learned from a ten-fold cross-validation.
    Learned(Description),
    /// The well-formed labelling that agrees best with all the neighbours' votes.
    Viterbi(ViterbiSettings),
}

/// The settings that a search chose, and how it came to them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning<Winner> {
    /// The winner.
    pub settings: Winner,
    /// The rounds, scored by F on held-out parts of the training data.
    pub rounds: Vec<Round>,
}

impl Recipe {
    /// `features` and `learner`, with every attribute, the corpus's own scheme and well-formed output.
    pub fn new(features: Window, learner: Learner) -> Self {
        Self {
            features,
            learner,
            min_count: 1,
            scheme: None,
            well_formed: true,
            seed: 0,
            correction: None,
            column_taggers: false,
            caseless_sentences: false,
            document_pass: false,
            network: None,
        }
    }

    /// A quick tagger of words alone, for predicting a column such as the part of speech.
    pub fn for_column() -> Self {
        let algorithm = loglinear::Algorithm::PassiveAggressive { c: 1.0, seed: 0 };
        let settings = loglinear::Settings {
            algorithm,
            max_iterations: Some(5),
            ..loglinear::Settings::default()
        };
        Self {
            min_count: 2,
            ..Self::new(Window::rich(1), Learner::Crf(settings))
        }
    }

    /// The class-trigram paper's features: seven words and, with two columns or more, their POS tags.
    pub fn paper_features(n_columns: usize) -> Window {
        Window::symmetric(0..n_columns.clamp(1, 2), 3)
    }
}

impl Combination {
    /// One value for each name. The first is the default of the option `combination`.
    pub(crate) fn list_all() -> [Self; 5] {
        [
            Self::Viterbi(ViterbiSettings::default()),
            Self::Middle,
            Self::Vote,
            Self::Learned(Description::Atoms),
            Self::Learned(Description::Overlap),
        ]
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Middle => "middle",
            Self::Vote => "vote",
            Self::Learned(Description::Atoms) => "learned1",
            Self::Learned(Description::Overlap) => "learned2",
            Self::Viterbi(_) => "viterbi",
        }
    }
}

impl Learner {
    /// The feedback of the conditional Markov model, unless another is chosen.
    pub const CMM: Feedback = Feedback::Cmm {
        history: 2,
        beam_width: 10,
    };

    /// Whether it is a CRF that is trained with dropout, as in the default recipe.
    pub(crate) fn is_stochastic_crf(&self) -> bool {
        matches!(self, Self::Crf(settings) if matches!(settings.algorithm, loglinear::Algorithm::Stochastic(_)))
    }
}

impl Default for MemorySettings {
    /// Voted trigrams, with a classifier close to those that tuning chooses for entity corpora.
    fn default() -> Self {
        use timbl_knn::{Decay, Distance, Metric, Settings, Vote};
        let distance = Distance {
            metric: Metric::Mvdm,
            min_frequency: 2,
            ..Distance::default()
        };
        let knn = Settings {
            distance,
            vote: Vote {
                k: 11,
                decay: Decay::InverseDistance,
            },
        };
        Self {
            knn,
            ngram: 3,
            combination: Combination::Vote,
        }
    }
}
