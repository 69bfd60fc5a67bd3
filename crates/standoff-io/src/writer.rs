//! The entry point for writing.

use std::io::Write;

use crate::document::Document;
use crate::error::{Error, ErrorKind};
use crate::formats::label_studio::write::format_task;
use crate::formats::pubtator::write::format_article;
use crate::json::{ArrayWriter, format_record};
use crate::losses::Losses;
use crate::offsets::unit::OffsetUnit;
use crate::options::Format;

/// Writes documents as a stream, and counts what the format cannot hold. Offsets count characters.
pub struct Writer<W: Write> {
    sink: Sink<W>,
    losses: Losses,
    document_count: usize,
}

enum Sink<W: Write> {
    Json(W),
    LabelStudio(ArrayWriter<W>),
    PubTator(W),
}

impl<W: Write> Writer<W> {
    /// A writer of `format` to `output`.
    ///
    /// # Errors
    /// If the format is only read.
    pub fn new(format: Format, output: W) -> Result<Self, Error> {
        let sink = match format {
            Format::Json => Sink::Json(output),
            Format::LabelStudio => Sink::LabelStudio(ArrayWriter::new(output)),
            Format::PubTator => Sink::PubTator(output),
            Format::BioC | Format::WebAnno | Format::Csv => {
                let message = format!("{format} is read but not written");
                return Err(Error::new(ErrorKind::Unwritable, message));
            }
        };
        Ok(Self {
            sink,
            losses: Losses::default(),
            document_count: 0,
        })
    }

    /// Writes the next document.
    ///
    /// # Errors
    /// If the output fails, a span is not a byte range of the text, or the format cannot hold a label.
    pub fn write(&mut self, document: &Document) -> Result<(), Error> {
        document.check_spans()?;
        self.document_count += 1;
        let losses = &mut self.losses;
        let (output, text): (&mut dyn Write, _) = match &mut self.sink {
            Sink::Json(output) => (output, format_record(document, OffsetUnit::Characters)),
            Sink::LabelStudio(output) => (output, format_task(document, losses)),
            Sink::PubTator(output) => (
                output,
                format_article(document, self.document_count, losses)?,
            ),
        };
        Ok(output.write_all(text.as_bytes())?)
    }

    /// Completes the stream, and returns what the format could not hold.
    ///
    /// # Errors
    /// If the output fails.
    pub fn finish(self) -> Result<Losses, Error> {
        match self.sink {
            Sink::LabelStudio(output) => output.finish()?,
            Sink::Json(mut output) | Sink::PubTator(mut output) => output.flush()?,
        }
        Ok(self.losses)
    }
}
