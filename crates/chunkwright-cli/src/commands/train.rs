//! `chunkwright train`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;
use chunkwright::Choices;
use clap::Args;
use iob_io::Sentence;

use crate::common::input::{self, ReadArguments};
use crate::common::output::Output;
use crate::common::progress::with_spinner;
use crate::common::rules::{self, ResourceArguments};
use crate::common::training_options::TaggerOptions;
use crate::common::{exit_code, messages, model};

const EXAMPLES: &str = "\
Examples:
  chunkwright train train.conll -o ner.model
  chunkwright train train.conll -o ner.model --vectors google-bert/bert-base-multilingual-cased
  chunkwright train train.conll -o ner.model --gazetteer places.txt --tune --correct
  chunkwright train train.conll -o knn.model --learner mbl --combination learned2
  chunkwright train annotations/ export.jsonl -o ner.model
  chunkwright train train.conllu -o pos.model --label-column xpos
  chunkwright train more.conll -o new.model --from ner.model";

/// Train a tagger on labelled files
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The labelled files or directories of brat files, in any mix of formats; - is standard input
    #[arg(value_name = "TRAIN", required = true)]
    files: Vec<PathBuf>,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Add these examples, and any new labels, to an earlier model, whose settings stay
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    #[command(flatten)]
    training: TaggerOptions,
    /// Save this rule file in the model; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    #[command(flatten)]
    resources: ResourceArguments,
    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (start, inputs, path) = (Instant::now(), arguments.list_inputs(), &arguments.output);
    input::check_single_stdin(&inputs)?;
    if input::is_stdio(path) && io::stdout().is_terminal() {
        return Err(exit_code::make_usage_error(
            "a model is not text; give -o a file",
        ));
    }
    Output::check(path, &inputs)?;
    let mut choices = arguments.training.parse_choices()?;
    let has_resources = arguments.resources.paths().next().is_some();
    if arguments.from.is_some() && (has_resources || choices != Choices::default()) {
        let message =
            "--from keeps the earlier model's settings and word lists, so it takes no others";
        return Err(exit_code::make_usage_error(message));
    }
    let base_model = arguments
        .from
        .as_deref()
        .map(model::load_tagger)
        .transpose()?;
    let files = Vec::from_iter(arguments.files.iter().map(PathBuf::as_path));
    let corpus = input::read_corpora(&files, &arguments.read.to_options())?;
    let mut labels = corpus.sentences().flat_map(Sentence::labels);
    if let Some(first) = labels.next().filter(|_| base_model.is_none())
        && labels.all(|label| label == first)
    {
        messages::log_warning(format_args!(
            "every token has the label {first:?}, so the model will give no other"
        ));
    }
    // Vectors may take a download, so the quicker checks come first.
    choices.recipe(&corpus)?;
    choices.resources = arguments.resources.read()?;
    let read_rules =
        |path: &PathBuf| rules::load_corrector(path, &choices.resources, Some(&corpus));
    let correctors = arguments
        .rules
        .iter()
        .map(read_rules)
        .collect::<Result<Vec<_>, _>>()?;

    let mut tagger = with_spinner("training", |observer| match &base_model {
        Some(base_model) => base_model.extend(&corpus, observer),
        None => choices.train(&corpus, observer),
    })?;
    if choices.correction.is_some() && tagger.rules().next().is_none() {
        messages::log_note("no correction rule was sure enough to keep");
    }
    for (corrector, path) in correctors.into_iter().zip(&arguments.rules) {
        tagger = tagger
            .with_rules(corrector)
            .with_context(|| input::format_name(path))?;
    }

    let (bytes, mut output) = (tagger.to_bytes()?, Output::create(path, &inputs)?);
    output.write_all(&bytes)?;
    output.finish()?;
    messages::log_note(format_args!(
        "{}saved:    {}, {:.2} MB, after {:.1} s",
        tagger.summary(),
        path.display(),
        bytes.len() as f64 / 1e6,
        start.elapsed().as_secs_f64()
    ));
    Ok(())
}

impl Arguments {
    fn list_inputs(&self) -> Vec<&Path> {
        let files = self.files.iter().chain(&self.from).chain(&self.rules);
        let files = files.map(PathBuf::as_path).chain(self.training.paths());
        files.chain(self.resources.paths()).collect()
    }
}
