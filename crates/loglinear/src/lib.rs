#![doc = include_str!("../README.md")]

mod chain;
mod constraints;
mod error;
mod examples;
mod inference;
mod model;
mod settings;
mod simd;
mod train;
mod weights;

pub use chain::viterbi::Path;
pub use error::Error;
pub use examples::{Examples, MAX_ATTRIBUTES, MAX_LABELS};
pub use inference::lattice::{Lattice, Workspace};
pub use inference::posterior::Posterior;
pub use instances::Allowed;
pub use model::crf::{Crf, CrfData};
pub use model::feedback::{Feedback, MAX_BEAM_WIDTH, MAX_HISTORY, MAX_MEMM_LABELS};
pub use model::markov::{Markov, MarkovData};
pub use model::maxent::{MaxEnt, MaxEntData};
pub use settings::{Algorithm, Progress, Settings, Start, Stochastic};
pub use train::JointScorer;
pub use weights::{
    Contribution, Entries, MAX_WEIGHT, Weight, WeightSums, Weights, WeightsData, compute_row_width,
};
