//! The memory-based learner's settings, as saved since format version 1.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use timbl_knn::{Algorithm, Decay, Distance, Metric, Options, Settings, Shortcut, Vote, Weighting};

/// [`timbl_knn::Metric`] in its saved layout.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct KnnMetric(#[serde(with = "MetricV1")] pub Metric);

/// [`timbl_knn::Options`] in their saved layout. Convert with `From`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct KnnOptions {
    #[serde(with = "SettingsV1")]
    settings: Settings,
    #[serde(with = "AlgorithmV1")]
    algorithm: Algorithm,
    metrics: BTreeMap<usize, KnnMetric>,
    weights: Option<Vec<f64>>,
    diversify: bool,
    n_bins: usize,
    #[serde(with = "ShortcutV1")]
    shortcut: Shortcut,
    tie_seed: Option<u64>,
}

impl From<&Options> for KnnOptions {
    fn from(options: &Options) -> Self {
        let metrics = options.metrics.iter();
        Self {
            settings: options.settings,
            algorithm: options.algorithm,
            metrics: metrics
                .map(|(&index, &metric)| (index, KnnMetric(metric)))
                .collect(),
            weights: options.weights.clone(),
            diversify: options.diversify,
            n_bins: options.n_bins,
            shortcut: options.shortcut,
            tie_seed: options.tie_seed,
        }
    }
}

impl From<KnnOptions> for Options {
    fn from(stored: KnnOptions) -> Self {
        let metrics = stored.metrics.into_iter();
        Self {
            settings: stored.settings,
            algorithm: stored.algorithm,
            metrics: metrics.map(|(index, metric)| (index, metric.0)).collect(),
            weights: stored.weights,
            diversify: stored.diversify,
            n_bins: stored.n_bins,
            shortcut: stored.shortcut,
            tie_seed: stored.tie_seed,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Settings")]
pub(crate) struct SettingsV1 {
    #[serde(with = "DistanceV1")]
    distance: Distance,
    #[serde(with = "VoteV1")]
    vote: Vote,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Distance")]
struct DistanceV1 {
    #[serde(with = "MetricV1")]
    metric: Metric,
    min_frequency: u32,
    #[serde(with = "WeightingV1")]
    weighting: Weighting,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Metric")]
enum MetricV1 {
    Overlap,
    Mvdm,
    Jeffrey,
    JensenShannon,
    Numeric,
    Euclidean,
    Levenshtein,
    Dice,
    Cosine,
    DotProduct,
    Ignore,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Weighting")]
enum WeightingV1 {
    None,
    GainRatio,
    InformationGain,
    ChiSquared,
    SharedVariance,
    StandardDeviation,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Vote")]
struct VoteV1 {
    k: usize,
    #[serde(with = "DecayV1")]
    decay: Decay,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Decay")]
enum DecayV1 {
    None,
    InverseDistance,
    InverseLinear,
    Exponential { alpha: f64, beta: f64 },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Algorithm")]
enum AlgorithmV1 {
    Ib1,
    IgTree,
    Tribl { levels: usize },
    Ib2 { bootstrap: usize },
    Tribl2,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Shortcut")]
enum ShortcutV1 {
    AtOne,
    Always,
    Never,
}
