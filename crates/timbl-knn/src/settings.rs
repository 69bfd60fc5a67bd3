//! The IB1 settings, and their formatting as TiMBL flags.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The configuration of an IB1 classifier. The default is TiMBL's: overlap, gain ratio, k = 1.
///
/// `Display` formats it as TiMBL flags. [`Options`](crate::Options) adds TiMBL's other options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The distance function. Changing it requires retraining.
    pub distance: Distance,
    /// The voting rule. One model can evaluate [several](crate::Model::classify_each).
    pub vote: Vote,
}

/// The distance between two rows: the weighted sum of their values' differences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Distance {
    /// The difference between two values (`-m`).
    pub metric: Metric,
    /// The metrics that compare class distributions fall back to overlap for a value seen fewer
    /// times than this (`-L`).
    pub min_frequency: u32,
    /// The features' weights (`-w`).
    pub weighting: Weighting,
}

/// The difference between two values of a feature. Equal values always differ by 0.
///
/// The metrics from [`Numeric`](Self::Numeric) to [`DotProduct`](Self::DotProduct) read the values
/// themselves, so they need a `Schema`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Metric {
    /// 1 for any two values (`-mO`).
    #[default]
    Overlap,
    /// Half the L1 distance between the values' class distributions (`-mM`).
    Mvdm,
    /// The Jeffrey divergence between the values' class distributions (`-mJ`).
    Jeffrey,
    /// The Jensen-Shannon divergence between the values' class distributions (`-mS`).
    JensenShannon,
    /// The absolute difference between two numbers, divided by the training range (`-mN`).
    Numeric,
    /// The square of the numeric difference (`-mE`). As the global metric, it also takes the square
    /// root of the sum.
    Euclidean,
    /// The number of characters to insert, delete, replace or swap (`-mL`).
    Levenshtein,
    /// One minus the Dice coefficient of the values' character bigrams (`-mDC`).
    Dice,
    /// One minus the cosine between whole numeric rows (`-mC`). Valid only as the global metric.
    Cosine,
    /// A decreasing function of the dot product of whole rows (`-mD`). Valid only as the global
    /// metric.
    DotProduct,
    /// The feature is excluded from the distance (`-mI`).
    Ignore,
}

/// The method that computes feature weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weighting {
    /// Every weight is 1 (`-w0`).
    None,
    /// Information gain over the entropy of the feature's values (`-w1`).
    #[default]
    GainRatio,
    /// Information gain (`-w2`).
    InformationGain,
    /// The chi-squared statistic (`-w3`).
    ChiSquared,
    /// Chi-squared, corrected for the degrees of freedom (`-w4`).
    SharedVariance,
    /// The standard deviation of a numeric feature (`-w5`).
    StandardDeviation,
}

/// The rule by which the nearest rows select a class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    /// The number of nearest *distances* whose rows vote (`-k`).
    pub k: usize,
    /// The weight of a row's vote as a function of its distance (`-d`).
    pub decay: Decay,
}

/// The weight of a vote from distance d.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Decay {
    /// 1 (`-dZ`).
    #[default]
    None,
    /// 1 / d (`-dID`).
    InverseDistance,
    /// From 1 at the nearest distance down to 0 at the k-th (`-dIL`).
    InverseLinear,
    /// exp(-alpha d^beta) (`-dED:alpha:beta`).
    Exponential {
        /// The rate.
        alpha: f64,
        /// The exponent of the distance.
        beta: f64,
    },
}

impl Settings {
    /// Checks the settings, as fitting does.
    ///
    /// # Errors
    /// If k or the decay is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        self.vote.validate()
    }

    /// The 925 settings that wrapped progressive sampling searches: 25 distances, each with 37
    /// votes. Those that share a distance are adjacent.
    pub fn grid() -> Vec<Self> {
        use Metric::{Jeffrey, Mvdm, Overlap};
        let exponential = Decay::Exponential {
            alpha: 1.0,
            beta: 1.0,
        };
        let decays = [
            Decay::None,
            Decay::InverseLinear,
            Decay::InverseDistance,
            exponential,
        ];
        let mut votes = vec![Vote::default()];
        for k in [3, 5, 7, 9, 11, 15, 19, 25, 35] {
            votes.extend(decays.map(|decay| Vote { k, decay }));
        }
        let mut grid = Vec::new();
        for (metric, min_frequency) in [
            (Overlap, 1),
            (Mvdm, 1),
            (Mvdm, 2),
            (Jeffrey, 1),
            (Jeffrey, 2),
        ] {
            for weighting in Weighting::ALL {
                let distance = Distance {
                    metric,
                    min_frequency,
                    weighting,
                };
                grid.extend(votes.iter().map(|&vote| Self { distance, vote }));
            }
        }
        grid
    }
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 11] = [
        Self::Overlap,
        Self::Mvdm,
        Self::Jeffrey,
        Self::JensenShannon,
        Self::Numeric,
        Self::Euclidean,
        Self::Levenshtein,
        Self::Dice,
        Self::Cosine,
        Self::DotProduct,
        Self::Ignore,
    ];

    /// The metric's code in the `-m` flag.
    pub fn code(self) -> &'static str {
        ["O", "M", "J", "S", "N", "E", "L", "DC", "C", "D", "I"][self as usize]
    }

    pub(crate) fn compares_distributions(self) -> bool {
        matches!(self, Self::Mvdm | Self::Jeffrey | Self::JensenShannon)
    }

    pub(crate) fn compares_numbers(self) -> bool {
        matches!(self, Self::Numeric | Self::Euclidean) || self.compares_rows()
    }

    pub(crate) fn compares_strings(self) -> bool {
        matches!(self, Self::Levenshtein | Self::Dice)
    }

    pub(crate) fn compares_rows(self) -> bool {
        matches!(self, Self::Cosine | Self::DotProduct)
    }
}

impl Weighting {
    /// The five weightings that apply to any feature, in the order of TiMBL's `-w` numbers.
    const ALL: [Self; 5] = [
        Self::None,
        Self::GainRatio,
        Self::InformationGain,
        Self::ChiSquared,
        Self::SharedVariance,
    ];
}

impl Vote {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let in_range = |parameter: f64| parameter.is_finite() && parameter >= 0.0;
        match self.decay {
            _ if self.k == 0 => Err(Error::ZeroK),
            Decay::Exponential { alpha, beta } if !(in_range(alpha) && in_range(beta)) => {
                Err(Error::Decay)
            }
            _ => Ok(()),
        }
    }
}

impl Default for Distance {
    fn default() -> Self {
        Self {
            metric: Metric::default(),
            min_frequency: 1,
            weighting: Weighting::default(),
        }
    }
}

impl Default for Vote {
    fn default() -> Self {
        Self {
            k: 1,
            decay: Decay::default(),
        }
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Distance {
            metric,
            min_frequency,
            weighting,
        } = self.distance;
        write!(formatter, "-m{}", metric.code())?;
        if metric.compares_distributions() {
            write!(formatter, " -L{min_frequency}")?;
        }
        write!(formatter, " -w{} -k{} ", weighting as u8, self.vote.k)?;
        match self.vote.decay {
            Decay::None => write!(formatter, "-dZ"),
            Decay::InverseDistance => write!(formatter, "-dID"),
            Decay::InverseLinear => write!(formatter, "-dIL"),
            Decay::Exponential { alpha, beta } => write!(formatter, "-dED:{alpha}:{beta}"),
        }
    }
}
