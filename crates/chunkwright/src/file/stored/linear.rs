//! The log-linear learners' weights, as saved since format version 1.

use instances::Symbol;
use loglinear::{Allowed, CrfData, Entries, Feedback, MarkovData, WeightsData};
use serde::{Deserialize, Serialize};

/// [`loglinear::CrfData`] in its saved layout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrfWeights(#[serde(with = "CrfV1")] pub CrfData);

#[derive(Serialize, Deserialize)]
#[serde(remote = "CrfData")]
pub(crate) struct CrfV1 {
    n_labels: usize,
    #[serde(with = "WeightsV1")]
    states: WeightsData,
    transitions: Vec<f32>,
    allowed: Option<Allowed>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "MarkovData")]
pub(crate) struct MarkovV1 {
    n_labels: usize,
    #[serde(with = "FeedbackV1")]
    feedback: Feedback,
    #[serde(with = "WeightsV1")]
    states: WeightsData,
    #[serde(with = "WeightsV1")]
    history: WeightsData,
    allowed: Option<Allowed>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Feedback")]
pub(crate) enum FeedbackV1 {
    Cmm { history: usize, beam_width: usize },
    Memm,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "WeightsData")]
struct WeightsV1 {
    counts: Vec<u32>,
    #[serde(with = "EntriesV1")]
    entries: Entries,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Entries")]
enum EntriesV1 {
    Exact(Vec<(Symbol, f32)>),
    Rounded {
        step: f32,
        #[serde(with = "serde_bytes")]
        entries: Vec<u8>,
    },
}
