//! The names of the k-NN's settings, which the command and Python share.

use timbl_knn::{Decay, Metric, Weighting};

use super::{make_option_error, parse_name};
use crate::Error;

pub(crate) const METRICS: [(&str, Metric); 11] = [
    ("overlap", Metric::Overlap),
    ("mvdm", Metric::Mvdm),
    ("jeffrey", Metric::Jeffrey),
    ("jensen-shannon", Metric::JensenShannon),
    ("numeric", Metric::Numeric),
    ("euclidean", Metric::Euclidean),
    ("levenshtein", Metric::Levenshtein),
    ("dice", Metric::Dice),
    ("cosine", Metric::Cosine),
    ("dot-product", Metric::DotProduct),
    ("ignore", Metric::Ignore),
];

pub(crate) const WEIGHTINGS: [(&str, Weighting); 6] = [
    ("none", Weighting::None),
    ("gain-ratio", Weighting::GainRatio),
    ("information-gain", Weighting::InformationGain),
    ("chi-squared", Weighting::ChiSquared),
    ("shared-variance", Weighting::SharedVariance),
    ("standard-deviation", Weighting::StandardDeviation),
];

/// A setting of the k-NN that users choose by name, in any case and with `-` or `_`.
///
/// ```
/// use chunkwright::Named;
/// use timbl_knn::{Decay, Weighting};
///
/// assert_eq!(Weighting::named("gain_ratio")?, Weighting::named("Gain-Ratio")?);
/// assert_eq!(Decay::named("exponential:2")?, Decay::Exponential { alpha: 2.0, beta: 1.0 });
/// assert!(Decay::named("exponential:fast").is_err());
/// # Ok::<(), chunkwright::Error>(())
/// ```
pub trait Named: Sized {
    /// The setting that `word` names.
    ///
    /// # Errors
    /// [`Error::Choice`], which lists the names.
    fn named(word: &str) -> Result<Self, Error>;
}

impl Named for Metric {
    fn named(word: &str) -> Result<Self, Error> {
        parse_name("metric", word, &METRICS)
    }
}

impl Named for Weighting {
    fn named(word: &str) -> Result<Self, Error> {
        parse_name("weighting", word, &WEIGHTINGS)
    }
}

impl Named for Decay {
    /// `exponential` may go on with `:ALPHA`. Alpha and beta are otherwise 1.
    fn named(word: &str) -> Result<Self, Error> {
        let exponential = |alpha| Self::Exponential { alpha, beta: 1.0 };
        let known = [
            ("none", Self::None),
            ("inverse-distance", Self::InverseDistance),
            ("inverse-linear", Self::InverseLinear),
            ("exponential", exponential(1.0)),
        ];
        match word.trim().to_lowercase().strip_prefix("exponential:") {
            Some(alpha) => alpha.parse().map(exponential).map_err(|_| {
                let message = format!("{alpha:?} is not a number");
                make_option_error("decay", message, "exponential:2, for instance")
            }),
            None => parse_name("decay", word, &known),
        }
    }
}
