//! Writes documents in the formats that store them in one stream.

use std::io::Write;

use standoff_io::{Document, Losses, Writer};

use crate::documents::export::locate_error;
use crate::{Error, ErrorKind, Format, Warning, WarningKind};

/// Writes documents as [`Format::JsonSpans`], [`Format::LabelStudio`] or [`Format::PubTator`]. Offsets count characters.
pub struct DocumentWriter<W: Write> {
    writer: Writer<W>,
    format: Format,
    document_count: usize,
}

impl<W: Write> DocumentWriter<W> {
    /// A writer of `format` to `output`.
    ///
    /// # Errors
    /// If `format` is another.
    pub fn new(format: Format, output: W) -> Result<Self, Error> {
        let writer = format
            .to_standoff()
            .and_then(|format| Writer::new(format, output).ok());
        let message = || {
            format!(
                "{format} cannot be written: choose from jsonl-spans, label-studio, pubtator or brat for text with spans"
            )
        };
        Ok(Self {
            writer: writer.ok_or_else(|| Error::new(ErrorKind::Option, message()))?,
            format,
            document_count: 0,
        })
    }

    /// Writes the next document.
    ///
    /// # Errors
    /// If the output fails, a span is not a byte range of the text, or the format cannot hold a type.
    pub fn write(&mut self, document: &Document) -> Result<(), Error> {
        self.document_count += 1;
        let result = self.writer.write(document);
        result.map_err(|error| locate_error(error, document, self.document_count))
    }

    /// Completes the output. The warning, if any, lists what the format could not hold.
    ///
    /// # Errors
    /// If the output fails.
    pub fn finish(self) -> Result<Option<Warning>, Error> {
        Ok(Warning::from_losses(self.format, &self.writer.finish()?))
    }
}

impl Warning {
    /// Says that `format` cannot hold `losses`, unless there are none.
    pub fn from_losses(format: Format, losses: &Losses) -> Option<Self> {
        let message = || format!("{format} cannot hold {losses}");
        (!losses.is_empty()).then(|| Self::new(WarningKind::LostMetadata, message()))
    }
}
