//! `cargo xtask bench`: our speed and memory, at several sizes and beside each peer's.

mod crfsuite;
mod features;
mod harness;
mod jrip;
mod ntpc;
mod python;
mod raw_text;
mod recipes;
mod seqeval;
mod timbl;
mod timbl_settings;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;

use self::harness::job::Job;
use self::recipes::{default_recipe, robustness, vectors};
use crate::binary::Binary;

/// The options of `cargo xtask bench`.
#[derive(clap::Args)]
pub struct Arguments {
    /// What to measure [default: everything]
    suites: Vec<Suite>,
    /// The directory that `cargo xtask fetch` filled
    #[arg(long, value_name = "DIR", default_value = "data")]
    data: PathBuf,
    /// The interpreter that has our package and the Python peers
    #[arg(long, value_name = "PATH", default_value = "python3")]
    python: PathBuf,
    #[command(flatten)]
    binary: Binary,
    #[command(flatten, next_help_heading = "For `features`")]
    features: features::Options,
    #[command(flatten, next_help_heading = "For `default-recipe` and `vectors`")]
    recipes: recipes::Options,
    #[command(flatten, next_help_heading = "For `timbl`")]
    timbl: timbl::Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Every feature through the crate, the command and Python, at three sizes and on two cores
    Features,
    /// Loading a model, and tagging one sentence at a time, beside python-crfsuite
    StartUp,
    /// The default recipe on seven corpora, beside python-crfsuite with rich features
    DefaultRecipe,
    /// `train --vectors` beside the default recipe, spaCy and python-crfsuite, with a plot of F against speed
    Vectors,
    /// The default recipe on text in one case, and with ten times the types
    Robustness,
    /// The default recipe on raw text: F on character spans, the cost of confidences, and memory
    RawText,
    /// The CRF on the paper's features, beside python-crfsuite
    Crfsuite,
    /// IB1 on the trigram windows of GENIA and the MED stand-in, beside Debian's `timbl`
    Timbl,
    /// `chunkwright timbl` with every algorithm and metric, beside Debian's `timbl`
    Corners,
    /// RIPPER's accuracy, rules and speed on the UCI tables, beside JRip in Debian's `weka`
    Jrip,
    /// RIPPER's speed on GENIA's combination data and word windows, beside JRip
    JripGenia,
    /// Boosting beside its plain version, and correction beside the boosted tagger
    Ntpc,
    /// `chunkwright eval` on every corpus, beside seqeval
    Seqeval,
    /// The Python package, beside sklearn-crfsuite, seqeval and the command
    Python,
}

/// Prints a Markdown table for each suite as it finishes.
pub fn run(arguments: &Arguments) -> Result<()> {
    let suites = if arguments.suites.is_empty() {
        Suite::value_variants()
    } else {
        &arguments.suites
    };
    writeln!(
        io::stdout(),
        "Cores: {}; instructions: {}",
        rayon::current_num_threads(),
        timbl_knn::SimdLevel::available()[0].name()
    )?;
    for suite in suites {
        let table = match suite {
            Suite::Features => features::run(arguments)?,
            Suite::StartUp => features::startup::run(arguments)?.into_table("CRFsuite"),
            Suite::DefaultRecipe => default_recipe::run(arguments)?.into_table("CRFsuite"),
            Suite::Vectors => vectors::run(arguments)?.into_table("Reference"),
            Suite::Robustness => robustness::run(arguments)?.into_table("Reference"),
            Suite::RawText => raw_text::run(arguments)?.into_table("Reference"),
            Suite::Crfsuite => crfsuite::run(arguments)?.into_table("CRFsuite"),
            Suite::Timbl => timbl::run(&arguments.data, &arguments.timbl)?,
            Suite::Corners => timbl_settings::run(arguments)?.into_table("TiMBL"),
            Suite::Jrip => jrip::run_uci(&arguments.data)?.into_table("JRip"),
            Suite::JripGenia => jrip::run_genia(&arguments.data)?.into_table("JRip"),
            Suite::Ntpc => ntpc::run(&arguments.data)?.into_table("Reference"),
            Suite::Seqeval => seqeval::run(arguments)?.into_table("seqeval"),
            Suite::Python => python::run(arguments)?.into_table("Peer"),
        };
        write!(io::stdout(), "\n{table}")?;
    }
    Ok(())
}

/// Runs the job of type `name` with the parameters in `json`, in this process.
pub fn run_job(name: &str, json: &str) -> Result<()> {
    match name {
        crfsuite::CrfJob::NAME => crfsuite::CrfJob::run_from_json(json),
        default_recipe::RecipeJob::NAME => default_recipe::RecipeJob::run_from_json(json),
        features::FeatureJob::NAME => features::FeatureJob::run_from_json(json),
        timbl::KnnJob::NAME => timbl::KnnJob::run_from_json(json),
        timbl::UpdateJob::NAME => timbl::UpdateJob::run_from_json(json),
        _ => bail!("unknown job {name:?}"),
    }
}
