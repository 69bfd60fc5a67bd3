//! `cargo xtask reproduce-*`: the options and outputs that all experiments share.

pub mod custom_corpus;
pub mod ntpc;
mod stages;
pub mod trigrams;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bootstrap_eval::Evaluation;
use chunkwright_report::{Block, Column, Report, Section, Table};
use iob_io::Corpus;
use serde_json::{Value, json};

use self::stages::{StageTime, Stages};
use crate::corpora::NotFetched;
use crate::files::write_atomically;

/// The options of every experiment.
#[derive(clap::Args)]
pub struct Arguments {
    /// The directory that `cargo xtask fetch` filled
    #[arg(long, value_name = "DIR", default_value = "data")]
    data: PathBuf,
    /// The directory for the results and the finished stages [default: out/<experiment>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The seed for the samples, the folds and the bootstrap
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The number of threads, which changes no result [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// An experiment's data directory, seed and stage cache.
pub struct Context<'a> {
    data: &'a Path,
    seed: u64,
    stages: Stages,
}

/// An experiment's report, results and predictions.
pub struct ExperimentOutput {
    /// Its subtitle names the corpora that were used.
    report: Report,
    /// A JSON object.
    results: Value,
    /// The name of each file of predictions, without its extension, and its content.
    predictions: Vec<(String, Vec<u8>)>,
}

/// Runs one experiment, writes its outputs and prints its report.
pub fn run(
    name: &str,
    arguments: &Arguments,
    experiment: impl FnOnce(&mut Context) -> Result<ExperimentOutput>,
) -> Result<()> {
    let out = arguments.initialise(name)?;
    let output = run_experiment(arguments, &out, experiment)?;
    print_report(&output.report, &out)
}

/// Runs every experiment in a directory of its own, and joins their results. One that lacks its
/// corpus is listed as not run.
pub fn run_all(arguments: &Arguments) -> Result<()> {
    type Experiment = fn(&mut Context) -> Result<ExperimentOutput>;
    let experiments: &[(&str, Experiment)] = &[
        ("med", |context| {
            trigrams::run_med(context, &Default::default())
        }),
        ("genia", trigrams::run_genia),
        ("ntpc", |context| ntpc::run(context, &Default::default())),
    ];
    let out = arguments.initialise("all")?;
    let (mut sections, mut subtitles, mut results) = (Vec::new(), Vec::new(), json!({}));
    for &(name, experiment) in experiments {
        eprintln!("{name}");
        let ExperimentOutput {
            report,
            results: experiment_results,
            ..
        } = match run_experiment(arguments, &out.join(name), experiment) {
            Err(error) if error.is::<NotFetched>() => {
                sections.push(Section::new(
                    name,
                    [Block::Notice(format!("Not run: {error}"))],
                ));
                continue;
            }
            output => output?,
        };
        sections.extend(report.sections.into_iter().map(|section| Section {
            title: format!("{name}: {}", section.title),
            ..section
        }));
        subtitles.push(format!("{name}: {}", report.subtitle));
        results[name] = experiment_results;
    }
    let report = Report {
        title: "All experiments".to_owned(),
        subtitle: subtitles.join("; "),
        sections,
    };
    write_summary(&report, &results, &out)?;
    print_report(&report, &out)
}

impl Arguments {
    /// Starts the threads, and returns the output directory.
    fn initialise(&self, name: &str) -> Result<PathBuf> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, NonZeroUsize::get))
            .build_global()?;
        Ok(self
            .out
            .clone()
            .unwrap_or_else(|| Path::new("out").join(name)))
    }
}

fn run_experiment(
    arguments: &Arguments,
    out: &Path,
    experiment: impl FnOnce(&mut Context) -> Result<ExperimentOutput>,
) -> Result<ExperimentOutput> {
    let mut context = Context {
        data: &arguments.data,
        seed: arguments.seed,
        stages: Stages::new(out, arguments.seed)?,
    };
    let mut output = experiment(&mut context)?;
    output.results["seed"] = json!(arguments.seed);
    output.results["threads"] = json!(rayon::current_num_threads());
    output.results["stages"] = json!(context.stages.times);
    output
        .report
        .sections
        .push(build_times_section(&context.stages.times, arguments.seed));

    let directory = out.join("predictions");
    for (name, content) in &output.predictions {
        write_atomically(&directory.join(format!("{name}.conll")), content)?;
    }
    // A comment in the files themselves would be a parse error in conlleval.
    let note = format!(
        "{}\nThe last two columns are the gold label and the predicted one.\n",
        output.report.subtitle
    );
    write_atomically(&directory.join("CORPUS.txt"), note.as_bytes())?;
    write_summary(&output.report, &output.results, out)?;
    Ok(output)
}

fn build_times_section(times: &[StageTime], seed: u64) -> Section {
    let row = |stage: &str, seconds: f64, note: &str| {
        vec![stage.into(), format!("{seconds:.1}").into(), note.into()]
    };
    let mut rows: Vec<_> = times
        .iter()
        .map(|time| {
            row(
                &time.stage,
                time.seconds,
                if time.resumed { "resumed" } else { "" },
            )
        })
        .collect();
    rows.push(row("all", times.iter().map(|time| time.seconds).sum(), ""));
    let caption = format!("Seed {seed}; threads: {}", rayon::current_num_threads());
    let columns = vec![
        Column::left("stage"),
        Column::right("seconds"),
        Column::left(""),
    ];
    Section::new(
        "Times",
        [Block::Table(Table {
            caption,
            columns,
            rows,
        })],
    )
}

fn write_summary(report: &Report, results: &Value, out: &Path) -> Result<()> {
    write_atomically(
        &out.join("results.json"),
        format!("{results:#}\n").as_bytes(),
    )?;
    write_atomically(&out.join("report.html"), report.to_html().as_bytes())
}

/// Prints the report, and repeats its first notice last, where a reader of a terminal looks.
fn print_report(report: &Report, out: &Path) -> Result<()> {
    let mut blocks = report.sections.iter().flat_map(|section| &section.blocks);
    let mut closing = vec![Block::facts([
        ("results", out.display().to_string()),
        ("report", out.join("report.html").display().to_string()),
    ])];
    closing.extend(
        blocks
            .find(|block| matches!(block, Block::Notice(_)))
            .cloned(),
    );
    let mut report = report.clone();
    report.sections.push(Section::new("Output", closing));
    Ok(write!(io::stdout(), "\n{}", report.to_text())?)
}

/// Scores `predicted` for intervals and tests that resample sentences, as the papers do, even if
/// `gold` marks documents.
fn evaluate_by_sentence(gold: &Corpus, predicted: &[impl AsRef<str>]) -> Result<Evaluation> {
    let mut evaluation = chunkwright::evaluate(gold, predicted)?;
    evaluation.clear_documents();
    Ok(evaluation)
}

#[cfg(test)]
mod tests {
    use bootstrap_eval::Unit;
    use iob_io::ReadOptions;

    use super::*;

    #[test]
    fn the_papers_resample_sentences_although_documents_are_marked() {
        let text = "-DOCSTART- O\n\nAda B-PER\n\nBo B-PER\n\n".repeat(30);
        let gold = Corpus::from_bytes("gold", text.as_bytes(), &ReadOptions::default()).unwrap();
        let resampling = evaluate_by_sentence(&gold, &["O"; 60])
            .unwrap()
            .resampling();
        assert_eq!(
            (resampling.unit, resampling.unit_count),
            (Unit::Sentence, 60)
        );
    }
}
