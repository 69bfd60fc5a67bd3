//! Case-insensitive parsers for the values of TiMBL's flags.

use std::collections::BTreeMap;
use std::str::FromStr;

use instances::MAX_TABLE_COLUMNS;
use timbl_knn::{Algorithm, Decay, Metric, Settings, Weighting};

/// Each weighting with its short and long name, indexed by TiMBL's number for it.
pub const WEIGHTINGS: [(Weighting, &str, &str); 6] = [
    (Weighting::None, "nw", "No Weighting"),
    (Weighting::GainRatio, "gr", "GainRatio"),
    (Weighting::InformationGain, "ig", "InfoGain"),
    (Weighting::ChiSquared, "x2", "Chi-square"),
    (Weighting::SharedVariance, "sv", "Shared Variance"),
    (Weighting::StandardDeviation, "sd", "Standard Deviation"),
];

/// What `-G` does to votes before it divides them by their sum.
#[derive(Clone, Copy)]
pub enum Normalisation {
    Probability,
    /// Adds this value to the votes of every training class.
    Add(f64),
    Logarithm,
}

/// The value of `-m`.
#[derive(Clone, Default)]
pub struct Metrics {
    /// The global metric; `None` if the value starts with a colon.
    pub global: Option<Metric>,
    /// The metrics of single features, by zero-based index.
    pub features: BTreeMap<usize, Metric>,
}

pub fn parse_number<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse()
        .map_err(|_| format!("{text:?} is not a number that fits here"))
}

pub fn parse_positive(text: &str) -> Result<usize, String> {
    Some(parse_number(text)?)
        .filter(|&number| number > 0)
        .ok_or("it must be at least 1".into())
}

/// Parses the value of `-a`. `levels` and `bootstrap` are 0, because `-q` and `-b` set them.
///
/// # Errors
/// If `text` is not the name or number of an algorithm.
pub fn parse_algorithm(text: &str) -> Result<Algorithm, String> {
    Ok(match text.to_ascii_uppercase().as_str() {
        "0" | "IB1" => Algorithm::Ib1,
        "1" | "IG" | "IGTREE" => Algorithm::IgTree,
        "2" | "TRIBL" => Algorithm::Tribl { levels: 0 },
        "3" | "IB2" => Algorithm::Ib2 { bootstrap: 0 },
        "4" | "TRIBL2" => Algorithm::Tribl2,
        _ => return Err("the algorithms are IB1, IGTREE, TRIBL, IB2 and TRIBL2, or 0 to 4".into()),
    })
}

pub fn parse_weighting(text: &str) -> Option<Weighting> {
    let is_named = |&(weighting, name, _): &(Weighting, &str, _)| {
        text.eq_ignore_ascii_case(name) || text.parse() == Ok(weighting as u8)
    };
    WEIGHTINGS
        .into_iter()
        .find(is_named)
        .map(|(weighting, ..)| weighting)
}

/// Parses the value of `-m`, such as `M:N3:I2,5-7`.
///
/// # Errors
/// If a metric or a range is invalid, or a feature has two metrics.
pub fn parse_metrics(text: &str) -> Result<Metrics, String> {
    let parse_metric = |code: &str| {
        let metric = Metric::ALL
            .into_iter()
            .find(|metric| metric.code().eq_ignore_ascii_case(code));
        metric.ok_or_else(|| {
            format!(
                "{code:?} is none of the metrics {}",
                Metric::ALL.map(Metric::code).join(", ")
            )
        })
    };
    let mut parts = text.split(':');
    let global = parts
        .next()
        .filter(|code| !code.is_empty())
        .map(parse_metric)
        .transpose()?;
    let mut features = BTreeMap::new();
    for part in parts {
        let digit_index = part.find(|letter: char| letter.is_ascii_digit());
        let (code, ranges) =
            part.split_at(digit_index.ok_or_else(|| format!("{part:?} names no feature"))?);
        let metric = parse_metric(code)?;
        for range in ranges.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last) = (parse_positive(first)?, parse_positive(last)?);
            if first > last || last > MAX_TABLE_COLUMNS {
                return Err(format!("{range} is not a range of features"));
            }
            for number in first..=last {
                if features
                    .insert(number - 1, metric)
                    .is_some_and(|earlier| earlier != metric)
                {
                    return Err(format!("feature {number} has two metrics"));
                }
            }
        }
    }
    Ok(Metrics { global, features })
}

pub fn parse_decay(text: &str) -> Result<Decay, String> {
    let text = text.to_ascii_uppercase();
    if let Some(parameters) = text.strip_prefix("ED") {
        let parameters = parameters.strip_prefix(':').unwrap_or(parameters);
        let (alpha, beta) = parameters.split_once(':').unwrap_or((parameters, ""));
        let parse_parameter = |text: &str| {
            if text.is_empty() {
                Ok(1.0)
            } else {
                parse_number(text)
            }
        };
        return Ok(Decay::Exponential {
            alpha: parse_parameter(alpha)?,
            beta: parse_parameter(beta)?,
        });
    }
    match text.as_str() {
        "Z" => Ok(Decay::None),
        "ID" => Ok(Decay::InverseDistance),
        "IL" => Ok(Decay::InverseLinear),
        _ => Err("the decays are Z, ID, IL and ED:ALPHA:BETA".into()),
    }
}

pub fn parse_normalisation(text: &str) -> Result<Normalisation, String> {
    let (name, addend) = text.split_once(':').unwrap_or((text, "1"));
    let addend: f64 = parse_number(addend)?;
    match name.to_ascii_lowercase().as_str() {
        "" | "0" | "probability" => Ok(Normalisation::Probability),
        "1" | "addfactor" if addend.is_finite() && addend >= 0.0 => Ok(Normalisation::Add(addend)),
        "2" | "logprobability" => Ok(Normalisation::Logarithm),
        _ => Err("the normalisations are 0, 1:F with F at least 0, and 2".into()),
    }
}

/// Formats `algorithm` and `settings` as flags. `feature_metrics`, such as `:N2:I1`, follows the global metric.
pub fn format_flags(algorithm: Algorithm, settings: &Settings, feature_metrics: &str) -> String {
    let flags = (settings.to_string()).replacen(' ', &format!("{feature_metrics} "), 1);
    match algorithm {
        Algorithm::Ib1 => flags,
        Algorithm::IgTree => format!("-a1 {}", flags.trim_end_matches(" -k1 -dZ")),
        Algorithm::Tribl { levels } => format!("-a2 -q{levels} {flags}"),
        Algorithm::Ib2 { bootstrap } => format!("-a3 -b{bootstrap} {flags}"),
        Algorithm::Tribl2 => format!("-a4 {flags}"),
    }
}
