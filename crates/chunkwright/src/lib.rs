#![doc = include_str!("../README.md")]

mod config;
mod error;
mod explanation;
pub mod file;
mod label_encoder;
mod learners;
mod predict;
mod progress;
mod score;
mod tagger;
mod train;

// The types of other crates that this API takes and gives, and those crates for the rest.
pub use bootstrap_eval::{self, Evaluation};
pub use iob_io::{self, Corpus, CorpusBuilder, OffsetUnit, ReadOptions, Reader, Scheme, Segmenter};
pub use ntpc::{self, Corrector, Rules};
pub use windowing::{self, Clusters, Gazetteer, Resources, Window};
pub use word_vectors::{self, WordVectors};
pub use {
    adaboost_mh, combine, instances, loglinear, progressive_sampling, ripper, timbl_knn,
    window_network,
};

pub use self::config::{
    Choices, Combination, CorrectionSettings, Features, Learner, MemorySettings, Named,
    OptionGroup, Recipe, TRAINING_OPTIONS, TrainingOption, Tuning,
};
pub use self::error::{Error, Hint};
pub use self::explanation::{
    Candidate, Explanation, FiredRule, Lead, Neighbour, NgramShare, NgramVote, WeightedFeature,
};
pub use self::learners::{KnnPredictions, NgramTask};
pub use self::predict::{ScoredSpan, Tagging, TextSpan, TextToken, correct_stream};
pub use self::progress::{Observer, Progress, unobserved};
pub use self::score::evaluate;
pub use self::tagger::{
    Columns, LayerSummary, Source, StoredText, Summary, Tagger, VectorSummary, par_map_batches,
};
pub use self::train::learn_rules;
