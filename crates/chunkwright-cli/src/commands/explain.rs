//! `chunkwright explain`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::bail;
use chunkwright::Tagger;
use clap::Args;
use iob_io::{Corpus, Format, Reader, Sentence};

use crate::common::input::{self, ReadArguments};
use crate::common::messages;
use crate::common::model::ModelArguments;
use crate::common::output::OutputArguments;

const EXAMPLES: &str = "\
With no token chosen, it explains the mistakes or, if the input has no gold labels, the tokens that
are not O. Choices combine.

Examples:
  chunkwright explain ner.model test.conll
  chunkwright explain ner.model test.conll --line 120
  chunkwright explain ner.model test.conll --word Paris --mistakes --json
  chunkwright explain ner.model --text 'Ada King lived in London.' --word King";

const FILTER_HEADING: &str = "Which tokens";

/// Show why tokens got their labels
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Anything that `tag` takes; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Running text, in place of a file
    #[arg(long, conflicts_with_all = ["file", "format", "encoding"], allow_hyphen_values = true)]
    text: Option<String>,
    /// Write JSON Lines, a record for each token
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: OutputArguments,
    /// Those on this line of the file
    #[arg(long, value_name = "N", help_heading = FILTER_HEADING)]
    line: Option<NonZeroUsize>,
    /// Those of this sentence, from 1
    #[arg(long, value_name = "N", help_heading = FILTER_HEADING)]
    sentence: Option<NonZeroUsize>,
    /// Those at this place in their sentence, from 1
    #[arg(long, value_name = "N", help_heading = FILTER_HEADING)]
    token: Option<NonZeroUsize>,
    /// Those that are this word
    #[arg(long, allow_hyphen_values = true, help_heading = FILTER_HEADING)]
    word: Option<String>,
    /// Those whose label differs from the gold one
    #[arg(long, help_heading = FILTER_HEADING)]
    mistakes: bool,
    /// At most this many
    #[arg(long, value_name = "N", default_value = "10", help_heading = FILTER_HEADING)]
    limit: NonZeroUsize,
    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let file = arguments.text.is_none().then_some(&*arguments.file);
    let inputs = Vec::from_iter(arguments.model.paths().chain(file));
    input::check_single_stdin(&inputs)?;
    let mut output = arguments.output.create(&inputs)?;
    let tagger = arguments.model.load()?;
    let corpus = arguments.read_corpus(&tagger)?;
    let mut positions = arguments.select_tokens(&tagger, &corpus)?;
    let selected_count = positions.len();
    positions.truncate(arguments.limit.get());
    for (index, explanation) in tagger.explain_all(&corpus, &positions)?.iter().enumerate() {
        if arguments.json {
            writeln!(output, "{}", serde_json::to_string(explanation)?)?;
        } else {
            write!(output, "{}{explanation}", if index > 0 { "\n" } else { "" })?;
        }
    }
    output.finish()?;
    if selected_count > positions.len() {
        let shown_count = positions.len();
        messages::log_note(format_args!(
            "{shown_count} of {selected_count} tokens are shown; raise --limit for more"
        ));
    }
    Ok(())
}

impl Arguments {
    /// Reads the input, and converts any gold chunks to the model's scheme.
    fn read_corpus(&self, tagger: &Tagger) -> anyhow::Result<Corpus> {
        let columns = self.model.get_column_source();
        let mut options = tagger.read_options(&self.read.to_options(), columns);
        let reader = match &self.text {
            Some(text) => {
                options.format = Some(Format::Text);
                Reader::new("the text", text.as_bytes(), &options)?
            }
            None => input::open_reader(&self.file, &options)?,
        };
        let corpus = tagger.read(reader, columns)?;
        input::make_stream_logger()(&corpus);
        Ok(match corpus.scheme().zip(tagger.scheme()) {
            Some((gold, model_scheme)) if gold != model_scheme => corpus.convert(model_scheme)?,
            _ => corpus,
        })
    }

    /// The sentence and token indices of the tokens that the filters select.
    fn select_tokens(
        &self,
        tagger: &Tagger,
        corpus: &Corpus,
    ) -> anyhow::Result<Vec<(usize, usize)>> {
        let matches_filter =
            |requested: Option<NonZeroUsize>, actual| requested.is_none_or(|n| n.get() == actual);
        let mut positions = Vec::new();
        for (sentence_index, sentence) in corpus.sentences().enumerate() {
            let selected = (0..sentence.len()).filter(|&index| {
                matches_filter(self.sentence, sentence_index + 1)
                    && matches_filter(self.token, index + 1)
                    && matches_filter(self.line, sentence.line(index))
                    && self
                        .word
                        .as_ref()
                        .is_none_or(|word| word == sentence.cell(index, 0))
            });
            positions.extend(selected.map(|token_index| (sentence_index, token_index)));
        }
        let has_filter =
            self.line.or(self.sentence).or(self.token).is_some() || self.word.is_some();
        if has_filter && positions.is_empty() {
            bail!(
                "{}: no token is at that place, or is that word",
                corpus.name()
            );
        }
        if self.mistakes {
            corpus.require_labels()?;
        } else if has_filter {
            return Ok(positions);
        }
        let mut layers = tagger.tag_layers(corpus)?;
        let mut gold = vec![Vec::from_iter(
            corpus
                .sentences()
                .flat_map(Sentence::labels)
                .map(str::to_owned),
        )];
        if let Some(scheme) = tagger.scheme() {
            gold.extend((1..corpus.n_layers()).map(|depth| corpus.encode_layer(depth, scheme)));
        }
        layers.truncate(gold.len());
        positions.retain(|&(sentence_index, token_index)| {
            let row = corpus.sentence(sentence_index).token_range().start + token_index;
            let mut pairs = layers.iter().zip(&gold);
            pairs.any(|(labels, gold)| labels[row] != gold.get(row).map_or("O", String::as_str))
        });
        if positions.is_empty() {
            let reason = if gold[0].is_empty() {
                "every label is O"
            } else {
                "there are no mistakes"
            };
            messages::log_note(format_args!(
                "{reason}; choose a token with --word or --line"
            ));
        }
        Ok(positions)
    }
}
