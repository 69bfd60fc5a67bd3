//! TiMBL's log of the training data and the model.

use std::fmt::{self, Write as _};
use std::io;

use timbl_knn::{Metric, Model};

use super::float_format::format_significant;
use crate::error::Error;
use crate::flags::Flags;
use crate::flags::values::WEIGHTINGS;
use crate::host::Host;

/// Prints `line`, unless `+vs` or `--quiet` is set.
pub fn log_line(host: &dyn Host, flags: &Flags, line: impl fmt::Display) -> io::Result<()> {
    if flags.verbosity.only_scores || host.is_quiet() {
        return Ok(());
    }
    host.print(&format!("{line}\n"))
}

pub fn log_model(host: &dyn Host, flags: &Flags, model: &Model) -> Result<(), Error> {
    let (options, summary) = (model.options(), model.summary());
    for (feature, statistics) in summary.features.iter().enumerate() {
        if statistics.metric != options.metric(feature) && statistics.n_values > 1 {
            let (number, code) = (feature + 1, statistics.metric.code());
            host.warn(&format!(
                "feature {number} has a value that is no number, or only one number, so it gets the metric {code}"
            ));
        }
    }
    let (width, n_rows) = (summary.features.len(), model.training().instances.len());
    let (entropy, mut text) = (format_significant(summary.entropy, 8), String::new());
    writeln!(text, "Number of Features: {width}")?;
    writeln!(text, "Lines of data     : {n_rows}")?;
    writeln!(text, "DB Entropy        : {entropy}")?;
    writeln!(text, "Number of Classes : {}\n", summary.classes.len())?;
    if !flags.verbosity.no_features {
        writeln!(text, "Feats\tVals\tInfoGain\tGainRatio")?;
        for (number, feature) in (1..).zip(&summary.features) {
            let [gain, ratio] = [feature.information_gain, feature.gain_ratio]
                .map(|value| format_significant(value, 8));
            match feature.metric {
                Metric::Ignore => writeln!(text, "{number:>5} (ignored)")?,
                _ => writeln!(text, "{number:>5}{:>7}\t{gain}\t{ratio}", feature.n_values)?,
            }
        }
    }
    let order: Vec<String> = summary
        .order
        .iter()
        .map(|feature| (feature + 1).to_string())
        .collect();
    writeln!(text, "\nFeature Permutation:\n< {} >", order.join(", "))?;
    let algorithm = flags.format_algorithm_name(options.algorithm);
    writeln!(text, "Algorithm     : {algorithm}")?;
    if flags.verbosity.options {
        writeln!(text, "Options       : {}", options.settings)?;
    }
    let weighting = match options.weights {
        Some(_) => "User Defined",
        None => WEIGHTINGS[options.settings.distance.weighting as usize].2,
    };
    writeln!(text, "Weighting     : {weighting}")?;
    if !flags.verbosity.no_features {
        for (number, feature) in (1..).zip(&summary.features) {
            writeln!(text, "Feature {number}\t : {:.15}", feature.weight)?;
        }
    }
    Ok(log_line(host, flags, text)?)
}
