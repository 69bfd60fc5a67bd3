//! Weights files: `-W` and `-w FILE`.

use std::io::Write;
use std::path::Path;

use instances::Schema;
use timbl_knn::{MAX_WEIGHT, Metric, Options, Training, Weighting};

use crate::error::Error;
use crate::flags::values::{WEIGHTINGS, parse_weighting};
use crate::host::Host;
use crate::input::read_list;
use crate::output::float_format::format_trimmed;

/// The sections of a weights file, in order.
const SECTIONS: [Weighting; 5] = [
    Weighting::None,
    Weighting::GainRatio,
    Weighting::InformationGain,
    Weighting::SharedVariance,
    Weighting::ChiSquared,
];

/// Writes the features' weights under each weighting.
pub fn write_weights(
    out: &mut dyn Write,
    options: &Options,
    training: &Training,
    schema: &Schema,
) -> Result<(), Error> {
    let deviation =
        Some(options.settings.distance.weighting).filter(|weighting| !SECTIONS.contains(weighting));
    for weighting in SECTIONS.into_iter().chain(deviation) {
        let mut options = Options {
            weights: None,
            diversify: false,
            ..options.clone()
        };
        options.settings.distance.weighting = weighting;
        let summary = options.summarise(training, schema)?;
        if weighting == SECTIONS[0] {
            writeln!(out, "# DB Entropy: {}", format_trimmed(summary.entropy, 6))?;
            writeln!(
                out,
                "# Classes: {}\n# Lines of data: {}",
                summary.classes.len(),
                training.instances.len()
            )?;
        }
        writeln!(
            out,
            "# {}\n# Fea.\tWeight",
            WEIGHTINGS[weighting as usize].1
        )?;
        for (number, feature) in (1..).zip(&summary.features) {
            match feature.metric {
                Metric::Ignore => writeln!(out, "{number}\tIgnore")?,
                _ => writeln!(out, "{number}\t{}", format_trimmed(feature.weight, 15))?,
            }
        }
        writeln!(out, "#")?;
    }
    Ok(())
}

/// Sets `options.weights` from one `section` of a file, or from a whole file without sections.
pub fn load_weights(
    host: &dyn Host,
    path: &Path,
    section: Weighting,
    feature_count: usize,
    options: &mut Options,
) -> Result<(), Error> {
    let make_error = |message: String| Error::Input(format!("{}: {message}", path.display()));
    let (mut weights, mut is_in_section) = (vec![None; feature_count], true);
    for (line, text) in read_list(host, path, None)? {
        if let Some(comment) = text.strip_prefix('#').map(str::trim) {
            let heading =
                parse_weighting(comment).filter(|_| !comment.starts_with(char::is_numeric));
            is_in_section = heading.map_or(is_in_section, |heading| heading == section);
        } else if is_in_section {
            parse_line(&text, &mut weights, options)
                .map_err(|message| make_error(format!("line {line}: {message}")))?;
        }
    }
    if let Some(index) = weights.iter().position(Option::is_none) {
        let (name, number) = (WEIGHTINGS[section as usize].1, index + 1);
        return Err(make_error(format!(
            "there is no {name} weight for feature {number}"
        )));
    }
    options.weights = weights.into_iter().collect();
    Ok(())
}

fn parse_line(
    line: &str,
    weights: &mut [Option<f64>],
    options: &mut Options,
) -> Result<(), String> {
    let [number, weight] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err("expected a feature's number and its weight".into());
    };
    let width = weights.len();
    let Some(feature) =
        (number.parse::<usize>().ok()).filter(|number| (1..=width).contains(number))
    else {
        return Err(format!(
            "{number:?} is not a feature's number from 1 to {width}"
        ));
    };
    let weight = if weight.eq_ignore_ascii_case("ignore") {
        options.metrics.insert(feature - 1, Metric::Ignore);
        0.0
    } else {
        let parsed = (weight.parse().ok()).filter(|weight| (0.0..=MAX_WEIGHT).contains(weight));
        parsed.ok_or_else(|| {
            format!("{weight:?} is not a weight from 0 to {MAX_WEIGHT:e}, written like 0.5")
        })?
    };
    match weights[feature - 1].replace(weight) {
        None => Ok(()),
        Some(_) => Err(format!("feature {number} already has a weight")),
    }
}
