//! The experiment of the NTPC paper: which corpora, tasks and base taggers it covers.

pub mod base_models;
mod dataset;
pub mod experiment;
mod figures;
pub mod languages;
mod report;

use std::num::NonZeroUsize;

use anyhow::Result;
use serde::Serialize;

use self::base_models::{BaseModel, PAPER_ROUNDS};
use self::dataset::Dataset;
use self::experiment::Row;
use self::languages::LANGUAGES;
use super::custom_corpus::CustomCorpus;
use super::{Context, ExperimentOutput};
use crate::corpora::{Summary, format_fetch_command};

/// The corpus and the base model.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: CustomCorpus,
    /// The encoding of the German files in <DATA>/conll2003
    #[arg(long, value_name = "NAME", default_value = GERMAN_ENCODING)]
    german_encoding: String,
    /// The boosting rounds of the paper's base model
    #[arg(long, value_name = "N", default_value_t = PAPER_ROUNDS)]
    rounds: NonZeroUsize,
    /// Run only the paper's base model, without the stronger one, the CRF and the trigram tagger
    #[arg(long)]
    paper_only: bool,
}

/// As the shared task published them.
const GERMAN_ENCODING: &str = "latin1";
const TASKS: [&str; 2] = ["bracketing", "classification"];

/// The content of `results.json`.
#[derive(Default, Serialize)]
struct Results {
    corpora: Vec<Summary>,
    /// The languages whose files are not in the data directory. Empty for a user's own corpus.
    not_run: Vec<&'static str>,
    /// The paper's rows, over its base model.
    rows: Vec<Row>,
    /// Both tasks over the stronger boosted tagger, and classification over the CRF and the trigram tagger.
    other_bases: Vec<Row>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            corpus: CustomCorpus::default(),
            german_encoding: GERMAN_ENCODING.to_owned(),
            rounds: PAPER_ROUNDS,
            paper_only: false,
        }
    }
}

/// `cargo xtask reproduce-ntpc`.
pub fn run(context: &mut Context, options: &Options) -> Result<ExperimentOutput> {
    // Every file is read first, so that a bad one is named before the long work starts.
    let (mut datasets, mut results) = (Vec::new(), Results::default());
    if let Some(split) = options.corpus.read()? {
        datasets.push(Dataset::new("custom", "Custom", split, None)?);
    } else {
        for language in &LANGUAGES {
            match language.read(context.data, options)? {
                Some(dataset) => datasets.push(dataset),
                None => results.not_run.push(language.code),
            }
        }
    }
    let is_sample = datasets.is_empty();
    if is_sample {
        datasets.push(Dataset::sample()?);
    }

    let paper_base = BaseModel::Paper {
        rounds: options.rounds.get(),
    };
    let mut predictions = Vec::new();
    for dataset in &datasets {
        let summary = dataset.split.summarise()?;
        context.stages.add_dependency(&summary.sha256);
        context.stages.add_dependency(&dataset.development_text()?);
        results.corpora.push(summary);
        let [bracketing, classification] = TASKS;
        let untyped = dataset.without_types()?;
        for (task, dataset) in [(bracketing, &untyped), (classification, dataset)] {
            let row = experiment::run(context, dataset, task, paper_base)?;
            for (system, labels) in row.predictions() {
                let name = format!("{}-{task}-{system}", dataset.code);
                predictions.push((name, dataset.format_predictions(labels)?));
            }
            results.rows.push(row);
        }
        // The sample is too small to tell base taggers apart.
        if is_sample || options.paper_only {
            continue;
        }
        for (task, dataset, base_model) in [
            (bracketing, &untyped, BaseModel::Stronger),
            (classification, dataset, BaseModel::Stronger),
            (classification, dataset, BaseModel::Crf),
            (classification, dataset, BaseModel::Trigrams),
        ] {
            let row = experiment::run(context, dataset, task, base_model)?;
            results.other_bases.push(row);
        }
    }
    Ok(ExperimentOutput {
        report: report::build_report(&results, &format_fetch_command(context.data)),
        results: serde_json::to_value(&results)?,
        predictions,
    })
}
