//! JSON records of text with spans, and Label Studio's tasks among them.

use super::Parse;
use super::label_studio::read::{TaskDecoder, is_task};
use crate::entry::Entry;
use crate::error::{Error, ErrorKind, quote};
use crate::json::{
    Decoder, FieldRoles, GoldField, PREDICTED, Record, SAMPLE_RECORDS, SourceRecord, Splitter, TEXT,
};
use crate::options::ParseOptions;

pub(crate) struct RecordParser {
    splitter: Splitter,
    decoder: RecordDecoder,
}

/// Chooses the fields of a file from its first records, and decodes each record.
pub(super) struct RecordDecoder {
    options: ParseOptions,
    decoder: Decoder,
    tasks: TaskDecoder,
    /// `None` before the first record.
    text_field: Option<String>,
    gold: Option<GoldField>,
}

impl RecordParser {
    pub(crate) fn new(options: &ParseOptions) -> Self {
        Self {
            splitter: Splitter::default(),
            decoder: RecordDecoder::new(options),
        }
    }
}

impl Parse for RecordParser {
    fn feed(&mut self, block: &str, is_last: bool) -> Result<Vec<Entry>, Error> {
        let mut sources = self.splitter.feed(block, is_last)?;
        sources.retain(|source| !source.text.trim().is_empty());
        self.decoder.decode_all(&sources)
    }
}

impl RecordDecoder {
    pub(super) fn new(options: &ParseOptions) -> Self {
        Self {
            options: options.clone(),
            decoder: Decoder::new(options.unit),
            tasks: TaskDecoder::new(options),
            text_field: None,
            gold: options.span_field.clone().map(GoldField::new),
        }
    }

    pub(super) fn decode_all(&mut self, sources: &[SourceRecord]) -> Result<Vec<Entry>, Error> {
        if self.text_field.is_none() && !sources.is_empty() {
            let sample = sources.iter().take(SAMPLE_RECORDS);
            let sample =
                Vec::from_iter(sample.filter_map(|source| Record::parse(&source.text).ok()));
            self.select_fields(&sample)
                .map_err(|error| error.at_line(sources[0].line))?;
        }
        let decode = |source: &SourceRecord| {
            let entry =
                Record::parse(&source.text).and_then(|record| self.decode(&record, source.line));
            entry.map_err(|error| error.at_line(source.line))
        };
        sources.iter().map(decode).collect()
    }

    fn select_fields(&mut self, sample: &[Record<'_>]) -> Result<(), Error> {
        self.tasks.observe(sample);
        let has_field = |name: &&String| {
            sample
                .iter()
                .any(|record| is_task(record) || record.field_names().any(|other| other == *name))
        };
        if let Some(name) = self
            .options
            .span_field
            .as_ref()
            .filter(|name| !has_field(name))
        {
            return Err(Error::new(
                ErrorKind::SpanField,
                format!("there is no field {}", quote(name)),
            ));
        }
        self.gold = self
            .gold
            .take()
            .or_else(|| GoldField::detect(sample, false));
        let span_field = self.gold.as_ref().map(GoldField::name);
        let text_field = (self.options.text_field.clone())
            .or_else(|| Decoder::find_text_field(sample, span_field))
            .unwrap_or_else(|| TEXT.to_owned());
        if let Some(span_field) = span_field {
            self.decoder.observe(sample, &text_field, span_field);
        }
        self.text_field = Some(text_field);
        Ok(())
    }

    fn decode(&mut self, record: &Record<'_>, line: usize) -> Result<Entry, Error> {
        if is_task(record) {
            return self.tasks.decode(record, line);
        }
        if self.gold.is_none() {
            self.gold = GoldField::detect(std::slice::from_ref(record), false);
        }
        let spans = match &self.gold {
            _ if self.options.skips_spans => None,
            Some(gold) => gold.resolve(record, false)?,
            None => GoldField::check_shapes(record).map(|()| None)?,
        };
        let roles = FieldRoles {
            text: self.text_field.as_deref().unwrap_or(TEXT),
            spans,
            predicted: Some(PREDICTED).filter(|&name| record.has_list(name) && spans != Some(name)),
        };
        self.decoder.decode(record, line, roles)
    }
}
