//! The options beyond [`Settings`], and the training data that a model owns.

use std::collections::BTreeMap;
use std::ops::Range;

use instances::Instances;
use serde::{Deserialize, Serialize};

use crate::{Error, MAX_ROWS, MAX_WEIGHT, Metric, Settings};

/// The full configuration of a classifier. The default is TiMBL's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The global metric, the weighting and the vote.
    pub settings: Settings,
    /// The classification algorithm (`-a`).
    pub algorithm: Algorithm,
    /// Overrides of the global metric, by zero-based feature index (`-mO:N3:I2`).
    pub metrics: BTreeMap<usize, Metric>,
    /// One weight per feature, which overrides the weighting (`-w FILE`).
    pub weights: Option<Vec<f64>>,
    /// Subtracts the minimum weight from all weights (`--Diversify`).
    pub diversify: bool,
    /// The number of bins into which a numeric feature is discretised to compute its weight (`-B`).
    pub n_bins: usize,
    /// When only the exact matches of a query vote (`+x`).
    pub shortcut: Shortcut,
    /// Breaks ties pseudo-randomly, from this seed and the query, instead of by class frequency
    /// (`-R`).
    pub tie_seed: Option<u64>,
}

/// The classification algorithm, which determines the training rows that can be neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Algorithm {
    /// Searches all training rows (`-a0`).
    #[default]
    Ib1,
    /// Matches features by descending weight, and predicts the most frequent class of the rows with
    /// the longest match (`-a1`).
    IgTree,
    /// IGTREE on the `levels` features with the highest weights, then IB1 on the rest (`-a2`).
    Tribl {
        /// The number of features to match (`-q`).
        levels: usize,
    },
    /// Searches the first `bootstrap` rows, and each later row that the rows selected before it
    /// misclassify (`-a3`).
    Ib2 {
        /// The number of initial rows that are always selected (`-b`).
        bootstrap: usize,
    },
    /// IGTREE up to the first mismatch, then IB1 (`-a4`).
    Tribl2,
}

/// When only the exact matches of a query vote. Under cosine and dot product, never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shortcut {
    /// If k is 1. Under IB1 and IB2, a tie between exact matches adds the next distance.
    #[default]
    AtOne,
    /// For any k. A tie is broken without adding a distance (`+x`).
    Always,
    /// Never, as in TiMBL when it lists neighbours.
    Never,
}

/// The rows that a model learns from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Training {
    /// The rows and their classes.
    pub instances: Instances,
    /// A weight for each row, which divides every distance to it (`-s`). Rows with the same values
    /// and class all have the weight of the first.
    pub exemplar_weights: Option<Vec<f64>>,
}

impl Options {
    /// Runs the checks that need no training data. Fitting runs them too.
    ///
    /// # Errors
    /// If an option is out of range, or the metrics are incompatible.
    pub fn validate(&self) -> Result<(), Error> {
        self.settings.validate()?;
        let whole_rows = self.settings.distance.metric.compares_rows();
        let is_mixed =
            |metric: &Metric| *metric != Metric::Ignore && (whole_rows || metric.compares_rows());
        Err(match self.algorithm {
            _ if self.metrics.values().any(is_mixed) => Error::MixedMetrics,
            _ if !self.weights.iter().flatten().all(is_valid_weight) => Error::Weight,
            _ if self.n_bins < 2 => Error::Bins,
            Algorithm::Tribl { levels: 0 } => Error::ZeroLevels,
            Algorithm::Ib2 { bootstrap: 0 } => Error::ZeroBootstrap,
            _ => return Ok(()),
        })
    }

    /// The configured metric of `feature`: its override, or else the global metric.
    pub fn metric(&self, feature: usize) -> Metric {
        *self
            .metrics
            .get(&feature)
            .unwrap_or(&self.settings.distance.metric)
    }

    /// Yields those of `width` features that are not ignored.
    pub(crate) fn iter_used_features(&self, width: usize) -> impl Iterator<Item = usize> {
        (0..width).filter(|&feature| self.metric(feature) != Metric::Ignore)
    }

    pub(crate) fn validate_for(&self, training: &Training) -> Result<(), Error> {
        self.validate()?;
        let (n_rows, width) = (training.instances.len(), training.instances.rows().width());
        let n_used = self.iter_used_features(width).count();
        let n_weights = self.weights.as_ref().map_or(width, Vec::len);
        Err(match (self.algorithm, self.metrics.range(width..).next()) {
            _ if n_rows == 0 || width == 0 => Error::Empty,
            _ if n_rows > MAX_ROWS => Error::TooManyRows(n_rows),
            (_, Some((&feature, _))) => Error::NoSuchFeature { feature, width },
            _ if n_used == 0 => Error::AllIgnored,
            _ if n_weights != width => Error::WeightCount(width),
            (Algorithm::Tribl { levels }, _) if levels > n_used => Error::Levels(n_used),
            _ => return training.validate(),
        })
    }
}

fn is_valid_weight(weight: &f64) -> bool {
    (0.0..=MAX_WEIGHT).contains(weight)
}

impl Training {
    /// Copies the rows at `row_indices`, in that order.
    ///
    /// # Panics
    /// Like a slice, if an index is out of range.
    pub fn select(&self, row_indices: &[usize]) -> Self {
        let select = |weights: &Vec<f64>| row_indices.iter().map(|&row| weights[row]).collect();
        Self {
            instances: self.instances.select(row_indices),
            exemplar_weights: self.exemplar_weights.as_ref().map(select),
        }
    }

    /// Copies the rows in `range`.
    pub(crate) fn select_range(&self, range: Range<usize>) -> Self {
        self.select(&Vec::from_iter(range))
    }

    /// Appends the rows of `other`. On an error, `self` is unchanged.
    pub(crate) fn append(&mut self, other: &Self) -> Result<(), Error> {
        other.validate()?;
        if self.exemplar_weights.is_some() != other.exemplar_weights.is_some() {
            return Err(Error::ExemplarWeights);
        }
        let (expected, found) = (
            self.instances.rows().width(),
            other.instances.rows().width(),
        );
        self.instances
            .append(&other.instances)
            .map_err(|_| Error::Width { expected, found })?;
        if let Some(weights) = &mut self.exemplar_weights {
            weights.extend(other.exemplar_weights.iter().flatten());
        }
        Ok(())
    }

    fn validate(&self) -> Result<(), Error> {
        let is_valid = |weights: &Vec<f64>| {
            weights.len() == self.instances.len() && weights.iter().all(is_valid_weight)
        };
        self.exemplar_weights
            .iter()
            .all(is_valid)
            .then_some(())
            .ok_or(Error::ExemplarWeights)
    }
}

impl Default for Options {
    fn default() -> Self {
        Settings::default().into()
    }
}

impl From<Settings> for Options {
    fn from(settings: Settings) -> Self {
        Self {
            settings,
            algorithm: Algorithm::default(),
            metrics: BTreeMap::new(),
            weights: None,
            diversify: false,
            n_bins: 20,
            shortcut: Shortcut::default(),
            tie_seed: None,
        }
    }
}

impl From<Instances> for Training {
    fn from(instances: Instances) -> Self {
        Self {
            instances,
            exemplar_weights: None,
        }
    }
}
