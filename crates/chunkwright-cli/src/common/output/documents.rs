//! Writing documents in a format of text with spans: to one stream, a pair of brat files or a directory of them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use iob_io::standoff_io::json::ArrayWriter;
use iob_io::standoff_io::{Document, Losses};
use iob_io::{BratDocument, DocumentWriter, Format, Warning};

use super::brat_directory::BratDirectory;
use super::{Output, check_not_an_input};
use crate::common::exit_code::make_usage_error;
use crate::common::input;

/// Takes each document to write.
pub type DocumentSink<'a> = &'a mut dyn FnMut(Document) -> Result<(), iob_io::Error>;

/// A checked destination for documents.
pub enum DocumentOutput<'a> {
    Stream {
        output: Output,
        format: Format,
        is_array: bool,
    },
    BratDirectory(BratDirectory<'a>),
    BratPair(BratPair<'a>),
}

/// The format that the extension of `path` names. An extension that files of the `input` format have too keeps that format.
pub fn infer_format(path: &Path, input: Format) -> Option<Format> {
    match input {
        Format::LabelStudio if has_extension(path, "json") => Some(input),
        Format::PubTator if has_extension(path, "txt") => Some(input),
        _ => Format::from_path(path),
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether `format` has a file or a record for a whole text, instead of one for each paragraph or sentence.
pub fn holds_whole_texts(format: Format) -> bool {
    matches!(
        format,
        Format::Brat | Format::LabelStudio | Format::PubTator
    )
}

/// Calls `write` with `output`. With `is_array`, the JSON Lines that it writes become one array.
pub fn write_records<T>(
    output: &mut Output,
    is_array: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    if !is_array {
        return write(output);
    }
    let mut array = ArrayWriter::new(output);
    let result = write(&mut array)?;
    array.finish()?;
    Ok(result)
}

impl<'a> DocumentOutput<'a> {
    /// Checks `path`, where `-` is standard output. `is_array` writes JSON records as an array. `should_replace` allows brat
    /// files to be replaced.
    pub fn open(
        path: &'a Path,
        format: Format,
        inputs: &'a [&'a Path],
        is_array: bool,
        should_replace: bool,
    ) -> Result<Self> {
        Ok(match format {
            Format::Brat if input::is_stdio(path) => {
                return Err(make_usage_error(
                    "brat is written as files: name a directory with -o DIRECTORY, or one pair with -o NAME.ann",
                ));
            }
            Format::Brat if has_extension(path, "ann") => {
                Self::BratPair(BratPair::open(path, inputs, should_replace)?)
            }
            Format::Brat => Self::BratDirectory(BratDirectory::open(path, inputs, should_replace)?),
            _ => Self::Stream {
                output: Output::create(path, inputs)?,
                format,
                is_array: is_array && format == Format::JsonSpans,
            },
        })
    }

    /// Writes the documents that `produce` passes to its argument, and warns of what the format cannot hold.
    pub fn write(self, produce: impl FnOnce(DocumentSink<'_>) -> Result<()>) -> Result<()> {
        let warning = match self {
            Self::Stream {
                mut output,
                format,
                is_array,
            } => {
                let warning = write_records(&mut output, is_array, |output| {
                    let mut writer = DocumentWriter::new(format, output)?;
                    produce(&mut |document| writer.write(&document))?;
                    Ok(writer.finish()?)
                })?;
                output.finish()?;
                warning
            }
            Self::BratDirectory(directory) => write_brat(produce, |pairs| directory.write(pairs))?,
            Self::BratPair(pair) => write_brat(produce, |pairs| pair.write(pairs))?,
        };
        warning.iter().for_each(input::log_warning);
        Ok(())
    }
}

fn write_brat(
    produce: impl FnOnce(DocumentSink<'_>) -> Result<()>,
    write: impl FnOnce(&[BratDocument]) -> Result<()>,
) -> Result<Option<Warning>> {
    let (mut documents, mut losses) = (Vec::new(), Losses::default());
    produce(&mut |document| {
        documents.push(document);
        Ok(())
    })?;
    write(&BratDocument::from_documents(documents, &mut losses)?)?;
    Ok(Warning::from_losses(Format::Brat, &losses))
}

/// `NAME.ann` and the `NAME.txt` beside it, which may be the input.
pub struct BratPair<'a> {
    annotations: Output,
    text_path: PathBuf,
    inputs: &'a [&'a Path],
    /// Whether `text_path` is the text of an earlier pair, or the user allows it to be replaced.
    may_replace_text: bool,
}

impl<'a> BratPair<'a> {
    fn open(path: &Path, inputs: &'a [&'a Path], should_replace: bool) -> Result<Self> {
        let text_path = path.with_extension("txt");
        let is_own_text =
            |input: &&Path| same_file::is_same_file(input, &text_path).unwrap_or(false);
        let has_annotations = fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
        ensure!(
            should_replace || !has_annotations || !inputs.iter().any(is_own_text),
            make_usage_error(format!(
                "{} already annotates the input; write to another file, or use --replace",
                path.display()
            ))
        );
        let other_inputs =
            Vec::from_iter(inputs.iter().copied().filter(|input| !is_own_text(input)));
        Ok(Self {
            may_replace_text: should_replace || path.exists(),
            annotations: Output::create(path, &other_inputs)?,
            text_path,
            inputs,
        })
    }

    fn write(mut self, pairs: &[BratDocument]) -> Result<()> {
        let [pair] = pairs else {
            return Err(make_usage_error(format!(
                "an .ann file holds one document, but there are {}; use --to brat -o DIRECTORY",
                pairs.len()
            )));
        };
        self.annotations.write_all(pair.annotations.as_bytes())?;
        let path = &self.text_path;
        if !(path.is_file() && fs::read(path).is_ok_and(|old| old == pair.text.as_bytes())) {
            check_not_an_input(path, self.inputs)?;
            ensure!(
                self.may_replace_text || !path.exists(),
                make_usage_error(format!(
                    "{} holds another text; write to another file, or use --replace",
                    path.display()
                ))
            );
            let mut text = Output::create(path, self.inputs)?;
            text.write_all(pair.text.as_bytes())?;
            text.finish()?;
        }
        self.annotations.finish()
    }
}
