//! `chunkwright convert`.

use std::path::PathBuf;

use clap::Args;
use iob_io::standoff_io::{Document, Losses};
use iob_io::{
    Corpus, DocumentWriter, Format, LabelColumn, Layout, Reader, Scheme, Separator, Warning,
};

use crate::common::input::{self, ReadArguments};
use crate::common::output::documents::{self, DocumentOutput, has_extension, holds_whole_texts};
use crate::common::output::{Output, OutputArguments};
use crate::common::{exit_code, messages};

const EXAMPLES: &str = "\
Between formats of text with spans nothing is tokenised. Ids, fields, attributes, confidences and relations are kept,
or a warning says what the output cannot hold.

Examples:
  chunkwright convert train.conll --scheme bioes -o train.bioes
  chunkwright convert export.csv -o train.jsonl
  chunkwright convert annotations/ -o train.jsonl
  chunkwright convert abstracts.pubtator --to label-studio -o tasks.json
  chunkwright convert tagged.conll --to brat -o review/
  chunkwright convert notes.txt --format text --to columns";

/// Write a corpus in another format or tag scheme
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A file, or a directory of brat files or texts; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// columns, csv, conllu, jsonl (tokens with tags), jsonl-spans (text with spans), label-studio, pubtator,
    /// brat (a directory, or one .ann file) or text
    /// [default: as the output's name ends, or as the input is]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// IO, IOB1, IOB2, IOE1, IOE2, BIOES, BILOU or BMES; ill-formed chunks are repaired as conlleval reads them
    #[arg(long, value_name = "NAME")]
    scheme: Option<Scheme>,
    /// What separates the fields of columns or CSV: space, tab, comma or semicolon
    #[arg(long, value_name = "NAME")]
    output_separator: Option<Separator>,
    /// For brat: allow a directory that is not empty, and delete its .ann files and their .txt files; other files are kept
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (path, inputs) = (arguments.output.path(), [arguments.file.as_path()]);
    let named_format = (arguments.to).or(arguments.output_separator.map(|_| Format::Columns));
    let early_format = named_format.or(Format::from_path(path));
    if arguments.output_separator.is_some()
        && !matches!(early_format, Some(Format::Columns | Format::Csv))
    {
        return Err(exit_code::make_usage_error(
            "--output-separator is for columns and CSV",
        ));
    }
    check_output_options(early_format, arguments.replace)?;
    let mut options = arguments.read.to_options();
    options.text_as_document = early_format.is_some_and(holds_whole_texts);
    let reader = input::open_reader(&arguments.file, &options)?;
    let requested_format = named_format.or_else(|| documents::infer_format(path, reader.format()));
    let is_array = reader.is_json_array() && has_extension(path, "json");
    if let Some(format) = choose_document_format(requested_format, arguments.to.is_some(), &reader)
    {
        let output = DocumentOutput::open(path, format, &inputs, is_array, arguments.replace)?;
        let documents = arguments.read_documents(reader)?;
        return output.write(|sink| Ok(documents.into_iter().try_for_each(sink)?));
    }

    let mut output = arguments.output.create(&inputs)?;
    let stays_conllu = reader.format() == Format::Conllu
        && requested_format.is_none_or(|format| format == Format::Conllu);
    if stays_conllu && options.label_column != LabelColumn::None {
        arguments.relabel_conllu(reader, &mut output)?;
        return output.finish();
    }
    let corpus = arguments.read_all(reader)?;
    let format = match requested_format {
        // The extension fits both kinds of JSON Lines, and only `JsonSpans` keeps the text.
        Some(Format::JsonLines) if arguments.to.is_none() && !corpus.passages().is_empty() => {
            Format::JsonSpans
        }
        Some(format) => format,
        None => get_default_format(corpus.layout()),
    };
    if format != Format::JsonSpans {
        let mut losses = Losses::default();
        (corpus.passages().iter()).for_each(|passage| losses.add_metadata(passage.document()));
        Warning::from_losses(format, &losses)
            .iter()
            .for_each(input::log_warning);
    }
    let is_array = is_array && matches!(format, Format::JsonLines | Format::JsonSpans);
    let warning = documents::write_records(&mut output, is_array, |output| {
        Ok(match arguments.output_separator {
            Some(separator) => corpus
                .write_with(output, Some(separator), None)
                .map(|()| None)?,
            None => corpus.write_as(output, format)?,
        })
    })?;
    warning.iter().for_each(input::log_warning);
    output.finish()
}

/// Fails if `format` is only read, or `--replace` is given for another format than brat.
pub(super) fn check_output_options(
    format: Option<Format>,
    should_replace: bool,
) -> anyhow::Result<()> {
    if let Some(format @ (Format::BioC | Format::WebAnno | Format::TextCsv)) = format {
        DocumentWriter::new(format, std::io::sink())?;
    }
    if should_replace && format != Some(Format::Brat) {
        return Err(exit_code::make_usage_error("--replace is for --to brat"));
    }
    Ok(())
}

/// The output format, if it is written from documents and not from tokens. `is_explicit` says that `--to` named it.
fn choose_document_format(
    requested: Option<Format>,
    is_explicit: bool,
    reader: &Reader<'_>,
) -> Option<Format> {
    match (requested, reader.format()) {
        (Some(format), _) if holds_whole_texts(format) => Some(format),
        _ if !reader.has_documents() => None,
        (Some(Format::JsonLines), _) => (!is_explicit).then_some(Format::JsonSpans),
        (Some(format), _) => (format == Format::JsonSpans).then_some(format),
        (None, Format::Brat | Format::Text) => None,
        (None, own @ (Format::LabelStudio | Format::PubTator)) => Some(own),
        (None, _) => Some(Format::JsonSpans),
    }
}

impl Arguments {
    fn read_documents(&self, reader: Reader<'_>) -> anyhow::Result<Vec<Document>> {
        if !reader.has_documents() {
            let corpus = self.read_all(reader)?;
            if corpus.n_columns() > 1 {
                messages::log_warning("the output holds text and spans, and so no feature columns");
            }
            return Ok(corpus.export_documents()?);
        }
        let collection = reader.read_documents()?;
        messages::log_note(format_args!(
            "{}: {}",
            input::format_name(&self.file),
            collection.layout
        ));
        collection.warnings.iter().for_each(input::log_warning);
        Ok(collection.documents)
    }

    fn read_all(&self, reader: Reader<'_>) -> anyhow::Result<Corpus> {
        let corpus = reader.read_all()?;
        input::log_layout(&corpus);
        self.convert_scheme(corpus)
    }

    fn convert_scheme(&self, corpus: Corpus) -> anyhow::Result<Corpus> {
        let corpus = match self.scheme {
            Some(scheme) => corpus.convert(scheme)?,
            None => corpus,
        };
        input::log_warnings(&corpus);
        Ok(corpus)
    }

    /// Keeps the trees, ranges, empty nodes and comments, which a corpus does not hold.
    fn relabel_conllu(&self, reader: Reader<'_>, output: &mut Output) -> anyhow::Result<()> {
        for (part_index, part) in reader.parts().enumerate() {
            let part = part?;
            if part_index == 0 {
                input::log_layout(part.corpus());
            }
            let corpus = self.convert_scheme(part.corpus().clone())?;
            let mut labels: Vec<_> = corpus
                .sentences()
                .flat_map(|sentence| sentence.labels())
                .collect();
            labels.resize(corpus.n_tokens(), "_");
            part.replace(&mut *output, &labels)?;
        }
        Ok(())
    }
}

fn get_default_format(layout: &Layout) -> Format {
    match (layout.format, layout.separator) {
        (Format::Columns, Separator::Comma | Separator::Semicolon) => Format::Csv,
        (Format::Brat | Format::Text, _) => Format::Columns,
        (format, _) => format,
    }
}
