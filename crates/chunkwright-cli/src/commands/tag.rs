//! `chunkwright tag`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use chunkwright::{Columns, Tagger};
use clap::Args;
use iob_io::standoff_io::Document;
use iob_io::{Format, ReadOptions, Reader};

use crate::common::exit_code;
use crate::common::input::{self, ReadArguments};
use crate::common::model::ModelArguments;
use crate::common::output::documents::{self, DocumentOutput, has_extension, holds_whole_texts};
use crate::common::output::{Output, OutputArguments};

const EXAMPLES: &str = "\
Each row is copied with its label as a new last column, or in CoNLL-U as Predicted= in MISC.
Text becomes JSON Lines of spans, with character offsets and confidences. Names, ids and other fields are kept.

Examples:
  chunkwright tag ner.model test.conll | chunkwright eval -
  echo 'Ada King lived in London.' | chunkwright tag ner.model
  chunkwright tag ner.model notes.csv -o notes.jsonl
  chunkwright tag ner.model notes/ --to brat -o review/
  chunkwright tag ner.model tasks.json --to label-studio -o predictions.json
  chunkwright tag ner.model words.txt --predict-columns
  chunkwright tag ner.model test.conll --rules fixes.rules -o tagged.conll";

/// Label files or running text with a model
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// What to label: files of any length, or directories of .txt files; - is standard input
    #[arg(default_value = "-")]
    files: Vec<PathBuf>,
    /// jsonl-spans, label-studio, pubtator, brat (a directory, or one .ann file), columns, csv, conllu or jsonl (tokens)
    /// [default: as the output's name ends, or as described below]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// For brat: replace the .ann files that are there, and their .txt files; other files are kept
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    read: ReadArguments,
}

/// An input whose format is known.
struct Input<'a> {
    path: &'a Path,
    format: Format,
    is_json_array: bool,
    /// One of several files is opened again later, so that thousands need no more file descriptors than one.
    reader: Option<Reader<'static>>,
}

/// A model, and how its inputs are read.
struct Job {
    tagger: Tagger,
    columns: Columns,
    options: ReadOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let files = arguments.files.iter().map(PathBuf::as_path);
    let paths = Vec::from_iter(arguments.model.paths().chain(files.clone()));
    input::check_single_stdin(&paths)?;
    let output_path = arguments.output.path();
    let named_format = arguments.to.or(Format::from_path(output_path));
    super::convert::check_output_options(named_format, arguments.replace)?;
    if named_format == Some(Format::Text) {
        return Err(exit_code::make_usage_error(
            "--to text would drop the labels",
        ));
    } else if named_format != Some(Format::Brat) {
        Output::check(output_path, &paths)?;
    }

    let (tagger, columns) = (arguments.model.load()?, arguments.model.get_column_source());
    let mut options = tagger.read_options(&arguments.read.to_options(), columns);
    options.text_as_document =
        arguments.files.len() > 1 || named_format.is_some_and(holds_whole_texts);
    let inputs = files
        .map(|path| Input::detect(path, &options, arguments.files.len() == 1))
        .collect::<Result<Vec<_>>>()?;
    let job = Job {
        tagger,
        columns,
        options,
    };
    let format = arguments.to.or_else(|| infer_format(output_path, &inputs));
    if let Some(format) = format.filter(|&format| holds_whole_texts(format)) {
        let output = DocumentOutput::open(output_path, format, &paths, false, arguments.replace)?;
        return output.write(|sink| job.write_documents(inputs, format, sink));
    }

    let is_array = has_extension(output_path, "json")
        && inputs.iter().all(|input| input.is_json_array)
        && format.is_none_or(|format| matches!(format, Format::JsonLines | Format::JsonSpans));
    let mut output = arguments.output.create(&paths)?;
    documents::write_records(&mut output, is_array, |output| {
        job.write_streams(inputs, format, output)
    })?;
    output.finish()
}

fn is_rows(format: Format) -> bool {
    matches!(format, Format::Columns | Format::Csv | Format::Conllu)
}

/// The format that the output's extension asks for; `None` to write each input in its usual way.
fn infer_format(path: &Path, inputs: &[Input<'_>]) -> Option<Format> {
    let has_rows = inputs.iter().any(|input| is_rows(input.format));
    let has_only_rows = inputs.iter().all(|input| is_rows(input.format));
    let is_named_otherwise = |format, input: &Input<'_>| {
        Format::from_path(input.path).is_some_and(|own| own != format)
            && (input.format, format) != (Format::Conllu, Format::Columns)
    };
    match documents::infer_format(path, inputs[0].format) {
        Some(format) if holds_whole_texts(format) => Some(format),
        Some(Format::JsonLines) if has_only_rows => Some(Format::JsonLines),
        Some(format) if is_rows(format) && !has_extension(path, "txt") => (!has_only_rows
            || inputs.iter().any(|input| is_named_otherwise(format, input)))
        .then_some(format),
        // Rows cannot be copied into the same stream as records.
        _ => (has_rows && !has_only_rows).then_some(Format::JsonSpans),
    }
}

impl<'a> Input<'a> {
    fn detect(path: &'a Path, options: &ReadOptions, is_only_input: bool) -> Result<Self> {
        let reader = input::open_reader(path, options)?;
        Ok(Self {
            path,
            format: reader.format(),
            is_json_array: reader.is_json_array(),
            reader: (is_only_input || input::is_stdio(path) || !path.is_file()).then_some(reader),
        })
    }

    fn open(self, options: &ReadOptions) -> Result<Reader<'static>> {
        Ok(self
            .reader
            .map_or_else(|| input::open_reader(self.path, options), Ok)?)
    }
}

impl Job {
    /// Writes each input in `format`, which is not one of whole texts, or else in its usual way.
    fn write_streams(
        &self,
        inputs: Vec<Input<'_>>,
        format: Option<Format>,
        output: &mut dyn Write,
    ) -> Result<()> {
        let mut log = input::make_stream_logger();
        for (index, input) in inputs.into_iter().enumerate() {
            let reader = input.open(&self.options)?;
            let has_spans = reader.has_documents() || reader.format().has_text();
            let usual_format = if has_spans {
                Format::JsonSpans
            } else {
                reader.format()
            };
            if let Some(format) = format.filter(|&format| format != usual_format) {
                let corpus = self.tagger.read(reader, self.columns)?;
                log(&corpus);
                let warning = self
                    .tagger
                    .label_corpus(&corpus)?
                    .write_as(&mut *output, format)?;
                warning.iter().for_each(input::log_warning);
                continue;
            }
            // A file need not end in the blank line that ends its last sentence.
            if index > 0 && is_rows(usual_format) {
                writeln!(output)?;
            }
            self.tagger
                .tag_stream(reader, self.columns, &mut *output, &mut log)?;
        }
        Ok(())
    }

    fn write_documents(
        &self,
        inputs: Vec<Input<'_>>,
        format: Format,
        sink: documents::DocumentSink<'_>,
    ) -> Result<()> {
        let mut log = input::make_stream_logger();
        for input in inputs {
            let write = |document| sink(select_written_spans(document, format));
            self.tagger
                .tag_documents(input.open(&self.options)?, self.columns, write, &mut log)?;
        }
        Ok(())
    }
}

/// Only Label Studio holds predictions beside gold spans. Elsewhere they replace them.
fn select_written_spans(mut document: Document, format: Format) -> Document {
    if format != Format::LabelStudio {
        document.is_annotated = false;
        document.spans.clear();
        document.relations.clear();
    }
    document
}
