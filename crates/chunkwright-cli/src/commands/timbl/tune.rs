//! `chunkwright tune`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn_tuning::TableSearch;
use timbl_cli::{
    Metrics, TableArguments, format_flags, parse_algorithm, parse_metrics, read_training_table,
};
use timbl_knn::{Algorithm, Options};

use super::host::{CommandHost, convert_error};
use crate::common::exit_code::make_usage_error;
use crate::common::{messages, progress};

const EXAMPLES: &str = "\
This is for tables. To tune a tagger, use `chunkwright train --tune`.

Examples:
  chunkwright tune dimin.train
  chunkwright tune -m :N2,5:I1 loans.data
  chunkwright timbl -f dimin.train -t dimin.test $(chunkwright tune dimin.train)";

/// Find good flags for `chunkwright timbl` by progressive sampling, and print them
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The training table, or - for standard input
    table: PathBuf,
    /// IB1, IGTREE or TRIBL2
    #[arg(short, long, value_name = "NAME", default_value = "IB1", value_parser = parse_algorithm)]
    algorithm: Algorithm,
    /// Metrics as for `timbl -m`. Start with a colon, as in :N2:I1, to have the global one searched
    #[arg(short, long, value_name = "METRICS")]
    metrics: Option<String>,
    /// Decides which rows are sampled
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the flags and the rounds as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Reading")]
    format: TableArguments,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if matches!(
        arguments.algorithm,
        Algorithm::Tribl { .. } | Algorithm::Ib2 { .. }
    ) {
        return Err(make_usage_error("only IB1, IGTREE and TRIBL2 can be tuned"));
    }
    let raw_metrics = arguments.metrics.as_deref().unwrap_or_default();
    let Metrics { global, features } =
        parse_metrics(raw_metrics).map_err(|message| make_usage_error(format!("-m: {message}")))?;
    let (table, schema) = read_training_table(&CommandHost, &arguments.format, &arguments.table)
        .map_err(convert_error)?;
    let search = TableSearch {
        options: Options {
            algorithm: arguments.algorithm,
            metrics: features,
            ..Options::default()
        },
        global_metric: global,
        seed: arguments.seed,
    };
    let result = progress::with_spinner("tuning", |_| search.run(&table, &schema))?;

    let feature_metrics = raw_metrics
        .find(':')
        .map_or("", |colon_index| &raw_metrics[colon_index..]);
    let format_candidate =
        |index: usize| format_flags(arguments.algorithm, &result.grid[index], feature_metrics);
    let mut rounds = Vec::new();
    for round in &result.rounds {
        let (n_settings, n_rows, accuracy, best) = (
            round.n_settings,
            round.n_train_rows,
            round.best_score,
            format_candidate(round.best_setting),
        );
        messages::log_note(format_args!(
            "{n_settings:>3} settings on {n_rows:>7} rows: {:.2}% with {best}",
            100.0 * accuracy
        ));
        rounds.push(serde_json::json!({
            "settings": n_settings,
            "folds": round.n_folds,
            "train_rows": n_rows,
            "test_rows": round.n_test_rows,
            "accuracy": accuracy,
            "flags": best,
        }));
    }
    let best_flags = format_candidate(result.best_index);
    let text = if arguments.json {
        serde_json::json!({ "flags": best_flags, "rounds": rounds }).to_string()
    } else {
        best_flags
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
