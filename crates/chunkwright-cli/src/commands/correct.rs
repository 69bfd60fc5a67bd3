//! `chunkwright correct`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use chunkwright::{FiredRule, correct_stream, evaluate, learn_rules};
use clap::{Args, Subcommand};
use iob_io::{Corpus, LabelKind, Sentence};
use ntpc::Corrector;
use windowing::{Labels, Value};

use crate::common::input::{self, ReadArguments};
use crate::common::output::{Output, OutputArguments, is_same_destination};
use crate::common::progress::with_spinner;
use crate::common::rules::{ResourceArguments, RuleResourceArguments};
use crate::common::training_options::RuleOptions;
use crate::common::{exit_code, messages};

const EXAMPLES: &str = "\
Examples:
  chunkwright correct learn tagged-dev.conll -o fixes.rules
  chunkwright correct apply fixes.rules tagged.conll -o fixed.conll --changes -";

const LEARN_EXAMPLES: &str = "\
The predictions must be of sentences that the tagger was not trained on.

Examples:
  chunkwright tag ner.model dev.conll | chunkwright correct learn - -o fixes.rules
  chunkwright correct learn tagged-dev.conll --mode tokens --tau-min 5";

const APPLY_EXAMPLES: &str = "\
Examples:
  chunkwright correct apply fixes.rules tagged.conll | chunkwright eval -
  chunkwright correct apply fixes.rules tagged.conll -o fixed.conll --changes -";

/// Learn and apply rules that correct any tagger's output
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    Learn(LearnArguments),
    Apply(ApplyArguments),
}

/// Learn rules from gold and predicted labels
#[derive(Args)]
#[command(after_help = LEARN_EXAMPLES)]
struct LearnArguments {
    /// Tokens, with gold and predicted labels, usually in the last two columns; - is standard input
    file: PathBuf,
    #[command(flatten)]
    output: OutputArguments,
    /// Decides the folds on which span rules are checked
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    resources: ResourceArguments,
    #[command(flatten)]
    read: ReadArguments,
}

/// Rewrite the last column of a tagged file
#[derive(Args)]
#[command(after_help = APPLY_EXAMPLES)]
struct ApplyArguments {
    /// A rule file
    rules: PathBuf,
    /// Tokens with predicted labels, of any length; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    output: OutputArguments,
    /// List each change, with its line and its rule, in this file; - is standard output
    #[arg(long, value_name = "FILE")]
    changes: Option<PathBuf>,
    #[command(flatten)]
    rule_resources: RuleResourceArguments,
    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    match &arguments.action {
        Action::Learn(arguments) => run_learn(arguments),
        Action::Apply(arguments) => run_apply(arguments),
    }
}

fn run_learn(arguments: &LearnArguments) -> anyhow::Result<()> {
    let files = [&*arguments.file]
        .into_iter()
        .chain(arguments.rules.paths());
    let inputs = Vec::from_iter(files.chain(arguments.resources.paths()));
    input::check_single_stdin(&inputs)?;
    let mut output = arguments.output.create(&inputs)?;
    let correction = arguments.rules.parse_choices()?.correction;
    let settings = ntpc::Settings {
        seed: arguments.seed,
        ..correction.unwrap_or_default().rules
    };
    let (resources, options) = (arguments.resources.read()?, arguments.read.to_options());
    let (gold, tagged) =
        input::read_corpus(&arguments.file, &options)?.split_predictions(&options.labels)?;
    let predicted = Vec::from_iter(tagged.sentences().flat_map(Sentence::labels));
    let rules = with_spinner("learning", |_| {
        learn_rules(&settings, &gold, &predicted, &resources)
    })?;
    write!(output, "{rules}")?;
    output.finish()?;

    if rules.is_empty() {
        messages::log_warning(
            "no rule was sure enough to keep; rules need many mistakes, on text that the tagger was not trained on",
        );
    } else if !messages::is_quiet() {
        let n_rules = rules.len();
        let correction =
            Corrector::new(rules, &resources, Some(&gold))?.apply(&gold, &Labels::new(&tagged)?)?;
        let compute_f1 = |labels: &[&str]| {
            evaluate(&gold, labels).map(|counts| 100.0 * counts.scores().overall.f1)
        };
        let (before, after) = (
            compute_f1(&predicted)?,
            compute_f1(&Vec::from_iter(correction.names()))?,
        );
        messages::log_note(format_args!(
            "rules: {n_rules}; F on this file goes from {before:.2} to {after:.2}, and new text will gain less"
        ));
    }
    Ok(())
}

fn run_apply(arguments: &ApplyArguments) -> anyhow::Result<()> {
    let files = [&*arguments.rules, &*arguments.file];
    let inputs = Vec::from_iter(files.into_iter().chain(arguments.rule_resources.paths()));
    input::check_single_stdin(&inputs)?;
    let mut output = arguments.output.create(&inputs)?;
    let mut change_log = None;
    if let Some(path) = &arguments.changes {
        let labels_path = arguments.output.output.as_deref().unwrap_or(Path::new("-"));
        if is_same_destination(path, labels_path) {
            return Err(exit_code::make_usage_error(
                "--changes and the labels have the same destination; give -o a different file",
            ));
        }
        change_log = Some(Output::create(path, &inputs)?);
    }
    let corrector = arguments.rule_resources.load_corrector(&arguments.rules)?;
    let mut options = arguments.read.to_options();
    if corrector.rules().scheme().is_none() {
        options.labels.kind = options.labels.kind.or(Some(LabelKind::Plain));
    }
    let reader = input::open_reader(&arguments.file, &options)?;
    let (mut log_part, mut n_changed) = (input::make_stream_logger(), 0);
    correct_stream(&corrector, reader, &mut output, |part, changes| {
        log_part(part);
        n_changed += changes.chunk_by(|a, b| a.token_idx == b.token_idx).count();
        change_log.as_mut().map_or(Ok(()), |change_log| {
            write_changes(change_log, part, &changes)
        })
    })?;
    output.finish()?;
    change_log.map(Output::finish).transpose()?;
    messages::log_note(format_args!("labels changed: {n_changed}"));
    Ok(())
}

fn write_changes(output: &mut Output, part: &Corpus, changes: &[FiredRule]) -> io::Result<()> {
    let mut changes = changes.iter().peekable();
    for sentence in part.sentences() {
        let tokens = sentence.token_range();
        while let Some(change) = changes.next_if(|change| change.token_idx < tokens.end) {
            let token_index = change.token_idx - tokens.start;
            let [word, from, to] = [sentence.cell(token_index, 0), &change.from, &change.to]
                .map(|text| Value(Some(text)));
            let (line, FiredRule { number, rule, .. }) = (sentence.line(token_index), change);
            writeln!(
                output,
                "line {line}: {word} {from} -> {to} by rule {number}: {rule}"
            )?;
        }
    }
    Ok(())
}
