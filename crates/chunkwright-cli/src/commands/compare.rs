//! `chunkwright compare`.

use std::io::Write;
use std::path::PathBuf;

use chunkwright_report::Report;
use clap::Args;

use crate::common::input;
use crate::common::output::OutputArguments;
use crate::common::scoring::ScoringArguments;

const EXAMPLES: &str = "\
Examples:
  chunkwright compare corrected.conll tagged.conll
  chunkwright compare --gold test.conll ours.conll theirs.conll --json";

/// Test the difference between two systems, with a paired interval and a p-value
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The first system's output, with gold and predicted labels, usually in the last two columns; - is standard input
    first: PathBuf,
    /// The second system's output on the same test set
    second: PathBuf,
    /// Take the gold labels from this file
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// Print JSON, with scores from 0 to 1
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    scoring: ScoringArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let Arguments {
        first,
        second,
        gold,
        scoring,
        ..
    } = arguments;
    let inputs: Vec<_> = [first, second]
        .into_iter()
        .chain(gold)
        .map(PathBuf::as_path)
        .collect();
    input::check_single_stdin(&inputs)?;
    let mut output = arguments.output.create(&inputs)?;

    let gold = gold
        .as_ref()
        .map(|path| scoring.read_gold(path))
        .transpose()?;
    let systems = [
        scoring.read_pair(gold.clone(), first)?,
        scoring.read_pair(gold, second)?,
    ];
    let contrast = systems[0].contrast(&systems[1], &scoring.to_bootstrap())?;
    if arguments.json {
        writeln!(output, "{}", serde_json::to_string_pretty(&contrast)?)?;
    } else {
        let names = systems.each_ref().map(|system| system.get_name());
        write!(
            output,
            "{}",
            Report::of_contrast(&contrast, names).to_text()
        )?;
    }
    output.finish()
}
