//! `chunkwright ripper`.

mod predictions;
mod report;
mod score;
mod settings;
mod tables;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use instances::{Table, TableSchema};
use ripper::RuleSet;

use crate::common::output::Output;
use crate::common::progress::with_spinner;
use crate::common::{exit_code, input};
use score::{Run, Score, Source};

const EXAMPLES: &str = "\
Examples:
  chunkwright ripper loans.csv --cross-validate
  chunkwright ripper train.arff --test test.arff --json
  chunkwright ripper loans.csv --class outcome --ignore id --save loans.rules
  chunkwright ripper --load loans.rules --test new.csv --predictions answers.csv";

/// Learn, test and apply RIPPER rules on an ARFF, CSV or C4.5 table
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The table to learn from, or - for standard input
    #[arg(required_unless_present = "load")]
    train: Option<PathBuf>,
    /// Classify this table, and score it if it has classes
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Estimate the accuracy by stratified cross-validation [default: 10 folds]
    #[arg(short = 'x', long, value_name = "FOLDS", num_args = 0..=1, default_missing_value = "10", value_parser = settings::parse_fold_count)]
    cross_validate: Option<usize>,
    /// Save the rules as text
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Use saved rules instead of learning
    #[arg(long, value_name = "FILE", conflicts_with_all = ["train", "cross_validate", "LearningArguments", "class", "ignore", "nominal", "numeric", "set"])]
    load: Option<PathBuf>,
    /// Write each row's class, confidence and rule as CSV: those of the test table, else the held-out ones, else those of the training table
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    learning: settings::LearningArguments,
    #[command(flatten)]
    reading: tables::TableArguments,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { reading, .. } = arguments;
    let [rules_output, predictions_output, report_output] = create_outputs(arguments)?;
    let mut reader = tables::Reader::new(reading);
    let training = (arguments
        .train
        .as_deref()
        .map(|path| reader.read(path, None)))
    .transpose()?;
    let loaded = arguments.load.as_deref().map(load_rules).transpose()?;
    let heading =
        (training.as_ref().map(|table| &table.heading)).or(loaded.as_ref().map(|loaded| &loaded.1));
    let heading = heading.context("give a table to learn from, or --load")?;
    // The test table is read before learning, so that its errors are reported early.
    let test = (arguments
        .test
        .as_deref()
        .map(|path| reader.read(path, Some(heading))))
    .transpose()?;

    let mut runs = Vec::new();
    let rules = match (&training, &loaded) {
        (Some(table), _) => with_spinner("learning", |_| learn_rules(arguments, table, &mut runs))?,
        (None, loaded) => loaded.as_ref().context("there are no rules")?.0.clone(),
    };
    if let Some(table) = &test {
        runs.push(Run::classify(Source::Test, table, &rules)?);
    }

    if let Some(mut output) = rules_output {
        output.write_all(rules.to_text(heading)?.as_bytes())?;
        output.finish()?;
    }
    if let Some((mut output, run)) = predictions_output.zip(runs.last()) {
        output.write_all(&predictions::to_csv(run)?)?;
        output.finish()?;
    }
    if let Some(mut output) = report_output {
        let scores: Vec<Score> = runs.iter().map(Score::new).collect();
        let format_report = if arguments.json {
            report::format_json
        } else {
            report::format_text
        };
        writeln!(output, "{}", format_report(&rules, heading, &scores))?;
        output.finish()?;
    }
    Ok(())
}

/// Opens the outputs for the rules, the predictions and the report. There is no report if another output is `-`.
fn create_outputs(arguments: &Arguments) -> Result<[Option<Output>; 3]> {
    let Arguments {
        train,
        test,
        load,
        save,
        predictions,
        ..
    } = arguments;
    let tables: Vec<&Path> = [train, test]
        .into_iter()
        .filter_map(Option::as_deref)
        .collect();
    let names: Vec<PathBuf> = tables
        .iter()
        .filter_map(|path| arguments.reading.find_names_file(path))
        .collect();
    let rows = tables
        .iter()
        .map(|path| tables::resolve_data_file(path))
        .collect::<Vec<_>>();
    let inputs: Vec<&Path> =
        (rows.iter().chain(&names).chain(load).map(PathBuf::as_path)).collect();
    input::check_single_stdin(&inputs)?;
    ensure!(
        predictions.is_none() || !tables.is_empty(),
        exit_code::make_usage_error("--predictions needs a table: give --test")
    );
    let absolute = |path: &Option<PathBuf>| std::path::absolute(path.as_ref()?).ok();
    ensure!(
        save.is_none() || absolute(save) != absolute(predictions),
        exit_code::make_usage_error("--save and --predictions name the same file")
    );
    let is_stdout_taken = [save, predictions]
        .into_iter()
        .flatten()
        .any(|path| input::is_stdio(path));
    ensure!(
        !(is_stdout_taken && arguments.json),
        exit_code::make_usage_error(
            "--json needs standard output, so give the other output a file"
        )
    );
    let create = |path: Option<&Path>| path.map(|path| Output::create(path, &inputs)).transpose();
    Ok([
        create(save.as_deref())?,
        create(predictions.as_deref())?,
        create((!is_stdout_taken).then_some(Path::new("-")))?,
    ])
}

fn load_rules(path: &Path) -> Result<(RuleSet, TableSchema)> {
    let bytes = input::read_bytes(path, ripper::MAX_TEXT_BYTES)?;
    let text = iob_io::read_text(
        &input::format_name(path),
        &bytes[..],
        None,
        ripper::MAX_TEXT_BYTES,
    );
    RuleSet::from_text(&text.map_err(iob_io::Error::without_hints)?)
        .map_err(|error| tables::make_file_error(path, error))
}

/// Learns the rules, and appends the training and cross-validation predictions to `runs`.
fn learn_rules<'a>(
    arguments: &Arguments,
    table: &'a Table,
    runs: &mut Vec<Run<'a>>,
) -> Result<RuleSet> {
    let (instances, schema, weights) = (
        &table.instances,
        &table.heading.schema,
        table.weights.as_deref(),
    );
    let settings = arguments.learning.to_settings(&schema.classes)?;
    let rules = settings.fit_with(instances, schema, weights, |_| ControlFlow::Continue(()))?;
    runs.push(Run::classify(Source::Training, table, &rules)?);
    if let Some(n_folds) = arguments.cross_validate {
        let mut predictions = vec![None; instances.len()];
        for fold in settings.cross_validate(instances, schema, weights, n_folds)? {
            for (row, prediction) in fold.rows.into_iter().zip(fold.predictions) {
                predictions[row] = Some(prediction);
            }
        }
        let source = Source::CrossValidation;
        runs.push(Run {
            source,
            table,
            predictions,
        });
    }
    Ok(rules)
}
