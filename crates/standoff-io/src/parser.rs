//! The entry points for reading.

use crate::document::Document;
use crate::entry::Entry;
use crate::error::Error;
use crate::formats::records::RecordParser;
use crate::formats::{Parse, bioc, csv, label_studio, pubtator, webanno};
use crate::json;
use crate::options::{Format, ParseOptions};

/// Parses a stream of any length from blocks of text, and holds only the document that is incomplete.
pub struct Parser(Box<dyn Parse + Send>);

impl Parser {
    /// A parser at the start of a stream.
    pub fn new(format: Format, options: &ParseOptions) -> Self {
        Self(match format {
            Format::Json | Format::LabelStudio => Box::new(RecordParser::new(options)),
            Format::PubTator => Box::new(pubtator::read::PubTatorParser::new(options)),
            Format::BioC => Box::new(bioc::BioCParser::new(options)),
            Format::WebAnno => Box::new(webanno::WebAnnoParser::new(options)),
            Format::Csv => Box::new(csv::CsvParser::new(options)),
        })
    }

    /// The documents that are complete after `block`, which may end anywhere.
    ///
    /// # Errors
    /// If the text is malformed or exceeds a limit. A span that does not fit its text is reported in its [`Entry`].
    pub fn feed(&mut self, block: &str) -> Result<Vec<Entry>, Error> {
        self.0.feed(block, false)
    }

    /// The remaining documents, at the end of the stream.
    ///
    /// # Errors
    /// As for [`feed`](Self::feed), and if the stream is truncated.
    pub fn finish(&mut self) -> Result<Vec<Entry>, Error> {
        self.0.feed("", true)
    }
}

/// Parses a whole file's `text` with the default options.
///
/// # Errors
/// If it is malformed, exceeds a limit, or has a span that does not fit its text.
pub fn parse_documents(text: &str, format: Format) -> Result<Vec<Document>, Error> {
    let mut parser = Parser::new(format, &ParseOptions::default());
    let entries = parser.0.feed(text.trim_start_matches('\u{feff}'), true)?;
    entries.into_iter().map(Entry::into_document).collect()
}

/// The format of a file that begins with `start`; some hundred KiB suffice.
///
/// [`Format::Json`] stands for any JSON records, whatever their fields.
pub fn detect_format(start: &str, options: &ParseOptions) -> Option<Format> {
    let start = start.trim_start_matches('\u{feff}').trim_start();
    if json::starts_records(start) {
        let is_export = label_studio::read::starts_tasks(start);
        Some(if is_export {
            Format::LabelStudio
        } else {
            Format::Json
        })
    } else if webanno::starts_file(start) {
        Some(Format::WebAnno)
    } else if pubtator::read::starts_file(start) {
        Some(Format::PubTator)
    } else if bioc::starts_file(start) {
        Some(Format::BioC)
    } else {
        csv::starts_file(start, options).then_some(Format::Csv)
    }
}
