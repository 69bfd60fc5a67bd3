//! `chunkwright eval`.

use std::io::Write;
use std::path::{Path, PathBuf};

use chunkwright_report::Report;
use clap::Args;

use crate::common::output::{Output, OutputArguments};
use crate::common::scoring::ScoringArguments;
use crate::common::{exit_code, input};

const EXAMPLES: &str = "\
Examples:
  chunkwright eval tagged.conll
  chunkwright eval gold.conll predicted.conll --strict
  chunkwright eval brat-directory predicted.jsonl --overlap
  chunkwright tag ner.model test.conll | chunkwright eval - --html errors.html
  chunkwright eval tagged.conll --json --no-bootstrap";

/// Score predicted labels: precision, recall and F by type, with intervals
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Gold and predicted labels, usually in the last two columns, or the gold labels alone; - is standard input
    file: PathBuf,
    /// The predicted labels, if they have a file of their own
    predicted: Option<PathBuf>,
    /// Print JSON, with scores from 0 to 1
    #[arg(long)]
    json: bool,
    /// Also write a page with the confusion table and the errors in their sentences
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Give no intervals
    #[arg(long, conflicts_with_all = ["samples", "confidence", "seed", "resample_sentences"])]
    no_bootstrap: bool,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    scoring: ScoringArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let Arguments {
        file,
        predicted,
        html,
        scoring,
        ..
    } = arguments;
    let inputs: Vec<_> = [file]
        .into_iter()
        .chain(predicted)
        .map(PathBuf::as_path)
        .collect();
    input::check_single_stdin(&inputs)?;
    let scores_path = arguments.output.output.as_deref().unwrap_or(Path::new("-"));
    // With `--html -`, the page replaces the scores on standard output.
    let has_scores = html.as_deref() != Some(scores_path);
    if !has_scores && (arguments.json || !input::is_stdio(scores_path)) {
        return Err(exit_code::make_usage_error(
            "the page and the scores need different files",
        ));
    }
    let mut output = arguments.output.create(&inputs)?;
    let html_output = html
        .as_ref()
        .map(|path| Output::create(path, &inputs))
        .transpose()?;

    let paired = match predicted {
        Some(predicted) => scoring.read_pair(Some(scoring.read_gold(file)?), predicted)?,
        None => scoring.read_pair(None, file)?,
    };
    let summary = paired.summarise(
        (!arguments.no_bootstrap)
            .then(|| scoring.to_bootstrap())
            .as_ref(),
    )?;
    if let Some(mut html_output) = html_output {
        html_output.write_all(paired.report_errors(&summary).to_html().as_bytes())?;
        html_output.finish()?;
    }
    if arguments.json {
        writeln!(output, "{}", serde_json::to_string_pretty(&summary)?)?;
    } else if has_scores {
        write!(output, "{}", Report::of_scores(&summary).to_text())?;
    }
    output.finish()
}
