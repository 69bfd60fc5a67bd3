//! The Python package beside sklearn-crfsuite and seqeval, and beside our own command.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Arguments;
use super::harness::table::{Comparison, Goal};
use super::harness::timing::{RUN_COUNT, measure_min_seconds};
use crate::binary::run_and_capture;
use crate::corpora::{CONLL_2000, SPANISH};
use crate::peers;

#[derive(Deserialize)]
struct Estimator {
    fit_seconds: f64,
    predict_seconds: f64,
    report_seconds: f64,
    f1: f64,
}

#[derive(Deserialize)]
struct Tagging {
    seconds: f64,
    labels: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let mut comparison = Comparison::default();
    // With Spanish's few labels, converting the dicts is a larger part of the work.
    for source in [CONLL_2000, SPANISH] {
        eprintln!("timing {}", source.name);
        // Fails with the fetch command if the corpus is missing.
        source.read(&arguments.data)?;
        let [train, test] = source.files.map(|file| arguments.data.join(file));
        let run = |side| run_script::<Estimator>(arguments, side, [&train, &test]);
        let sides = [run("ours")?, run("theirs")?];
        let both = |get_value: fn(&Estimator) -> f64| sides.each_ref().map(get_value);
        let mut add = |group, values, goal| comparison.add(group, source.name, values, goal);
        let fit = both(|side| side.fit_seconds);
        add("`CRF.fit`, s", fit, Goal::MinInverseRatio(4.0));
        add("Chunk F", both(|side| side.f1), Goal::MinDifference(-0.2));
        let predict = both(|side| 1e3 * side.predict_seconds);
        add("`CRF.predict`, ms", predict, Goal::MinInverseRatio(3.0));
        let report = both(|side| 1e3 * side.report_seconds);
        add(
            "`classification_report`, ms",
            report,
            Goal::MinInverseRatio(20.0),
        );
        let tag = measure_tagging(arguments, &train, &test)?.map(|seconds| 1e3 * seconds);
        add("`Tagger.tag`, ms", tag, Goal::MaxRatio(1.5));
    }
    Ok(comparison)
}

/// The seconds of Python and of the command. They train on the small file and tag the large one, so
/// that start-up time is negligible.
fn measure_tagging(arguments: &Arguments, large: &Path, small: &Path) -> Result<[f64; 2]> {
    let (binary, directory) = (arguments.binary.resolve_path()?, tempfile::tempdir()?);
    let model = directory.path().join("model");
    let (mut train, mut tag) = (Command::new(binary), Command::new(binary));
    run_and_capture(train.args(["train", "-o"]).args([&model, small]))?;
    let rows = String::from_utf8(run_and_capture(tag.arg("tag").args([&model, large]))?)?;
    let tagging: Tagging = run_script(arguments, "tag", [&model, large])?;
    let labels = rows.lines().filter_map(|row| row.split_whitespace().last());
    ensure!(
        labels.eq(&tagging.labels),
        "Python and the command gave different labels"
    );
    Ok([
        tagging.seconds,
        measure_min_seconds(|| run_and_capture(&mut tag))?,
    ])
}

fn run_script<T: DeserializeOwned>(
    arguments: &Arguments,
    job: &str,
    files: [&Path; 2],
) -> Result<T> {
    let script = include_str!("../peers/python_package.py");
    let mut command = peers::build_python_command(&arguments.python, script)?;
    command.arg(RUN_COUNT.to_string()).arg(job).args(files);
    Ok(peers::run(&command, Some(peers::PACKAGE_REQUIREMENT))?
        .parse_json()?
        .0)
}
