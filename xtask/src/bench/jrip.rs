//! RIPPER beside Weka's JRip: accuracy and rule counts on the UCI tables, and learning time.

use std::fmt::Write;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use chunkwright::NgramTask;
use combine::Description;
use instances::{FeatureKind, Instances, Schema, Symbol, TableOptions, UNKNOWN, read_arff};
use ripper::Settings;
use windowing::{Encoder, Labels, Window, sentence_groups};

use super::harness::table::{Comparison, Goal};
use super::harness::timing::measure_min_seconds;
use crate::corpora::{GENIA, format_fetch_command};
use crate::peers;

const WEKA: &str = "/usr/share/java/weka.jar";
const TABLES: [&str; 6] = ["iris", "vote", "soybean", "credit.g", "mushroom", "nursery"];
const FOLD_COUNT: usize = 10;
const ACCURACY: &str = "Accuracy, %";
const RULES: &str = "Rules";
const LEARNING: &str = "Learning, s";
/// JRip is too slow for more windows of words.
const WORD_ROWS: usize = 10_000;

/// One learner's result on one table, or the sum over several folds.
#[derive(Clone, Copy, Default)]
struct Measurement {
    /// The rule count, including the default rule.
    rules: f64,
    correct: f64,
    seconds: f64,
}

/// Ten-fold cross-validation, on the same folds for both.
pub fn run_uci(data: &Path) -> Result<Comparison> {
    let (mut comparison, mut all) = (Comparison::default(), Vec::new());
    for name in TABLES {
        eprintln!("cross-validating {name}");
        let path = data.join(format!("uci/{name}.arff"));
        let text = fs::read_to_string(&path).with_context(|| {
            format!(
                "{}: get it with `{}`",
                path.display(),
                format_fetch_command(data)
            )
        })?;
        let table = read_arff(&text, &TableOptions::default())?;
        let (instances, schema) = (&table.instances, &table.heading.schema);
        let mut sums = [Measurement::default(); 2];
        for fold in Settings::default().cross_validate(instances, schema, None, FOLD_COUNT)? {
            let training_rows: Vec<usize> = (0..instances.len())
                .filter(|row| fold.rows.binary_search(row).is_err())
                .collect();
            let measurements = compare_learners(
                &instances.select(&training_rows),
                &instances.select(&fold.rows),
                schema,
            )?;
            for (sum, measurement) in sums.iter_mut().zip(measurements) {
                sum.rules += measurement.rules / FOLD_COUNT as f64;
                sum.correct += measurement.correct * 100.0 / instances.len() as f64;
                sum.seconds += measurement.seconds / FOLD_COUNT as f64;
            }
        }
        let goal = Goal::MinInverseRatio(if name == "nursery" { 30.0 } else { 1.0 });
        comparison.add(ACCURACY, name, sums.map(|sum| sum.correct), Goal::None);
        comparison.add(RULES, name, sums.map(|sum| sum.rules), Goal::None);
        comparison.add(LEARNING, name, sums.map(|sum| sum.seconds), goal);
        all.push(sums);
    }
    let mean = |get_value: fn(Measurement) -> f64| {
        [0, 1].map(|side| {
            all.iter().map(|both| get_value(both[side])).sum::<f64>() / all.len() as f64
        })
    };
    comparison.add(
        ACCURACY,
        "Mean",
        mean(|sum| sum.correct),
        Goal::MinDifference(-1.0),
    );
    comparison.add(RULES, "Mean", mean(|sum| sum.rules), Goal::MaxRatio(1.2));
    Ok(comparison)
}

/// The combination data, from trigrams predicted for GENIA's test set, and windows of its words.
pub fn run_genia(data: &Path) -> Result<Comparison> {
    eprintln!("predicting trigrams");
    let split = GENIA.read(data)?;
    let (task, encoder) = NgramTask::new(&Window::symmetric([0, 1], 3), 3, &split.train)?;
    let ngram_predictions =
        task.fit_predict(&peers::timbl::SETTINGS[1], &encoder.encode(&split.test)?)?;
    let (gold, sentences) = (
        Labels::new(&split.test)?.symbols,
        sentence_groups(&split.test),
    );
    let predictions = task.overlapping(&ngram_predictions, &sentences)?;
    let (_, words) = Encoder::fit(&Window::symmetric([0], 3), &split.test)?;
    let first_rows = Vec::from_iter(0..WORD_ROWS.min(words.len()));
    let mut comparison = Comparison::default();
    for (name, instances, goal) in [
        (
            "Learned 1",
            Description::Atoms.instances(&predictions, &gold)?,
            100.0,
        ),
        (
            "Learned 2",
            Description::Overlap.instances(&predictions, &gold)?,
            100.0,
        ),
        (
            "Windows of seven words",
            Instances::new(words, gold.clone())?.select(&first_rows),
            30.0,
        ),
    ] {
        eprintln!("timing {name}");
        let both = compare_learners(&instances, &instances, &Schema::default())?;
        let times = both.map(|measurement| measurement.seconds);
        comparison.add(LEARNING, name, times, Goal::MinInverseRatio(goal));
        comparison.add(
            RULES,
            name,
            both.map(|measurement| measurement.rules),
            Goal::None,
        );
        let percents = both.map(|measurement| 100.0 * measurement.correct / instances.len() as f64);
        comparison.add("Accuracy on the same rows, %", name, percents, Goal::None);
    }
    Ok(comparison)
}

/// Returns our measurement and JRip's. Neither time includes reading.
fn compare_learners(
    train: &Instances,
    test: &Instances,
    schema: &Schema,
) -> Result<[Measurement; 2]> {
    let fit = || Settings::default().fit_with(train, schema, None, |_| ControlFlow::Continue(()));
    let rules = fit()?;
    let predictions = rules.classify(test.rows(), schema)?;
    let pairs = predictions.iter().zip(test.classes());
    let ours = Measurement {
        rules: rules.outcomes().count() as f64,
        correct: pairs
            .filter(|(prediction, class)| prediction.class == **class)
            .count() as f64,
        seconds: measure_min_seconds(fit)?,
    };
    Ok([ours, run_jrip(train, test, schema)?])
}

fn run_jrip(train: &Instances, test: &Instances, schema: &Schema) -> Result<Measurement> {
    let directory = tempfile::tempdir()?;
    let header = format_arff_header([train, test], schema)?;
    let mut command = Command::new("time");
    command.args([
        "-f",
        "Processor time: %U",
        "java",
        "-XX:+UseSerialGC",
        "-Duser.language=en",
        "-cp",
        WEKA,
    ]);
    command.arg("weka.classifiers.rules.JRip");
    for (flag, name, instances) in [("-t", "train.arff", train), ("-T", "test.arff", test)] {
        let path = directory.path().join(name);
        fs::write(
            &path,
            header.clone() + &format_arff_rows(instances, schema)?,
        )?;
        command.arg(flag).arg(path);
    }
    let process_output = peers::run(&command, Some("Debian's package `weka`"))?;
    let log = process_output.stdout + &process_output.stderr;
    let number = |label: &str| -> Result<f64> {
        // The statistics for the test rows come after those for the training rows.
        let rest = log.lines().rev().find_map(|line| line.strip_prefix(label));
        let number = rest.and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        number.with_context(|| format!("JRip did not print `{label}`:\n{log}"))
    };
    Ok(Measurement {
        rules: number("Number of Rules :")?,
        correct: number("Correctly Classified Instances")?,
        // Weka reports wall-clock time, which includes other processes' load.
        seconds: number("Time taken to build model:")?.min(number("Processor time:")?),
    })
}

fn is_numeric(schema: &Schema, column: usize) -> bool {
    (schema.features.get(column)).is_some_and(|feature| feature.kind == FeatureKind::Numeric)
}

/// Nominal values are written as symbols. Only those that occur are declared, as others slow JRip down.
fn format_arff_header(tables: [&Instances; 2], schema: &Schema) -> Result<String> {
    let mut header = "@relation table\n".to_owned();
    for column in 0..=tables[0].rows().width() {
        let rows = tables
            .iter()
            .flat_map(|table| table.rows().iter().zip(table.classes()));
        let mut symbols: Vec<Symbol> = rows
            .map(|(row, class)| *row.get(column).unwrap_or(class))
            .collect();
        symbols.retain(|&symbol| symbol != UNKNOWN);
        symbols.sort_unstable();
        symbols.dedup();
        if is_numeric(schema, column) {
            writeln!(header, "@attribute a{column} numeric")?;
        } else {
            let values: Vec<String> = symbols.iter().map(Symbol::to_string).collect();
            writeln!(header, "@attribute a{column} {{{}}}", values.join(","))?;
        }
    }
    Ok(header + "@data\n")
}

fn format_arff_rows(instances: &Instances, schema: &Schema) -> Result<String> {
    let mut text = String::new();
    for (row, class) in instances.rows().iter().zip(instances.classes()) {
        for (column, &symbol) in row.iter().enumerate() {
            match is_numeric(schema, column).then(|| schema.features[column].number(symbol)) {
                Some(Some(number)) => write!(text, "{number},")?,
                None if symbol != UNKNOWN => write!(text, "{symbol},")?,
                _ => text.push_str("?,"),
            }
        }
        writeln!(text, "{class}")?;
    }
    Ok(text)
}
