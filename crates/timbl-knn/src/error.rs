/// Why a model could not be trained or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The training data has no rows or no features.
    #[error("the training data has no rows, or its rows have no features")]
    Empty,
    /// The number of training rows exceeds [`MAX_ROWS`](crate::MAX_ROWS).
    #[error("the training data has {0} rows, above the limit of {limit}", limit = crate::MAX_ROWS)]
    TooManyRows(usize),
    /// `k` is 0.
    #[error("k must be at least 1")]
    ZeroK,
    /// A parameter of the exponential decay is negative or not finite.
    #[error("the exponential decay's alpha and beta must be finite and not negative")]
    Decay,
    /// The query rows and the training rows have different numbers of features.
    #[error("the rows have {found} features, but the model was trained on {expected}")]
    Width {
        /// The width of the training rows.
        expected: usize,
        /// The width of the rows to classify.
        found: usize,
    },
    /// A metric was given for a feature that the rows do not have.
    #[error("a metric is given for feature {}, but there are only {width}", feature + 1)]
    NoSuchFeature {
        /// The zero-based feature index.
        feature: usize,
        /// The width of the training rows.
        width: usize,
    },
    /// Every feature has [`Metric::Ignore`](crate::Metric::Ignore).
    #[error("every feature is ignored")]
    AllIgnored,
    /// Cosine or dot product was mixed with another metric.
    #[error(
        "cosine and dot product compare whole rows: they must be the global metric, and a single feature can only be ignored"
    )]
    MixedMetrics,
    /// The schema has no text for a symbol of this feature, whose metric is numeric or compares
    /// strings.
    #[error("the metric of feature {} needs the text of each value, but a symbol is missing from the schema", .0 + 1)]
    UnknownSymbol(usize),
    /// A value of this feature exceeds [`MAX_SPELLING_BYTES`](crate::MAX_SPELLING_BYTES).
    #[error("feature {} has a value of over {limit} bytes, the limit for Levenshtein and Dice", .0 + 1, limit = crate::MAX_SPELLING_BYTES)]
    TooLong(usize),
    /// A training value is not numeric, which cosine and dot product require.
    #[error("feature {} has the value {value:?}, which is not a number", feature + 1)]
    NotANumber {
        /// The zero-based feature index.
        feature: usize,
        /// The feature's first non-numeric value.
        value: String,
    },
    /// The weighting is standard deviation, and this feature is not numeric.
    #[error("weighting by standard deviation needs numeric features, and feature {} is not one", .0 + 1)]
    NotNumeric(usize),
    /// The length of `Options::weights` differs from this number of features.
    #[error("there must be one weight for each of the {0} features")]
    WeightCount(usize),
    /// A given feature weight is out of range.
    #[error("a feature's weight must be from 0 to {limit:e}", limit = crate::MAX_WEIGHT)]
    Weight,
    /// `Training::exemplar_weights` has the wrong length or a value out of range, or only some of
    /// the appended rows have weights.
    #[error("exemplar weights must be from 0 to {limit:e}, and given for all training rows or for none", limit = crate::MAX_WEIGHT)]
    ExemplarWeights,
    /// `Options::n_bins` is less than 2.
    #[error("numeric features need at least 2 bins")]
    Bins,
    /// TRIBL's `levels` exceeds this number of features in use.
    #[error("`levels` must be at most {0} for TRIBL, the number of features in use")]
    Levels(usize),
    /// TRIBL's `levels` is 0.
    #[error("`levels` must be at least 1 for TRIBL, got 0")]
    ZeroLevels,
    /// IB2's `bootstrap` is 0.
    #[error("`bootstrap` must be at least 1 for IB2, got 0")]
    ZeroBootstrap,
    /// Leave-one-out or cross-validation got an algorithm other than IB1, or fewer than two rows or
    /// folds.
    #[error("leave-one-out and cross-validation need IB1, and at least two rows or folds")]
    HeldOut,
    /// The progress callback returned `ControlFlow::Break`.
    #[error("training was cancelled")]
    Cancelled,
    /// This training row index is out of range.
    #[error("there is no training row with the index {0}")]
    NoSuchRow(usize),
}
