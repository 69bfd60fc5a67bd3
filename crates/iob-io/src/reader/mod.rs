//! The entry points for reading: selects a parser and feeds it blocks of text.

mod concatenate;
mod detect_format;
mod detect_prose;
pub(crate) mod documents;
pub(crate) mod part;
mod records;
mod warnings;

use std::fs::File;
use std::io;
use std::io::Read;
use std::path::Path;

use memchr::memrchr_iter;

use self::detect_prose::looks_like_prose;
use self::documents::{DocumentCollection, DocumentSource};
use self::warnings::{
    warn_of_empty_tokens, warn_of_missing_breaks, warn_of_numbered_tags, warn_of_token_column,
};
use crate::formats::Parse;
use crate::formats::columns::Parser;
use crate::formats::json::{RecordParser, has_text_records};
use crate::formats::running_text::TextParser;
use crate::input::block_reader::BlockReader;
use crate::input::decode::BLOCK_BYTES;
use crate::input::lookahead::{Lookahead, copy_block};
use crate::limits::{MAX_PART_BYTES, check_size, get_size_limit};
use crate::text::scan::count_lines;
use crate::{Corpus, Error, ErrorKind, Format, LabelColumn, LabelOptions, Part, ReadOptions};

/// Beyond this many bytes, an input of unknown size is buffered before it is parsed. Rejecting an oversized input then
/// costs no more time and memory than its text.
const EAGER_BYTES: usize = 1 << 24;

impl Corpus {
    /// Reads a file in any [`Format`], plain or gzipped, or a directory of brat files or texts.
    ///
    /// # Errors
    /// If it cannot be read, exceeds a limit, is malformed, or can be read in two ways.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        Reader::open(path.as_ref(), options)?.read_all()
    }

    /// Reads a file's bytes. Messages call it `name`.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Self, Error> {
        Self::from_reader(name, bytes, options)
    }

    /// Reads a stream, such as standard input, to its end. Messages call it `name`.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_reader(name: &str, input: impl Read, options: &ReadOptions) -> Result<Self, Error> {
        Reader::new(name, input, options)?.read_all()
    }
}

/// Reads a stream of any length in bounded memory, as consecutive corpora of whole sentences, about 256 KiB each.
///
/// A document may run over several parts, and counts in messages are those of one part. An error ends the stream.
pub struct Reader<'a> {
    blocks: Lookahead<'a>,
    parser: Box<dyn Parse>,
    /// For the formats that are read as documents, which need neither `blocks` nor a `parser` of blocks.
    documents: Option<DocumentSource<'a>>,
    format: Format,
    options: ReadOptions,
    /// The input is JSON, and its records are texts with spans; and they are in an array.
    has_text_records: bool,
    is_json_array: bool,
    /// The file size, if the input is an uncompressed regular file.
    n_bytes: Option<u64>,
    /// The input is parsed as rows although it looks like running text.
    is_prose: bool,
    /// For [`parts`](Self::parts): the lines that are in no part yet, and the number of the first.
    pending_source: Option<(String, usize)>,
    is_first: bool,
    is_finished: bool,
}

impl<'a> Reader<'a> {
    /// Opens a file, or a directory of brat files or texts.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and if it cannot be opened.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let name = path.display().to_string();
        let is_brat =
            path.is_dir() || options.format.or(Format::from_path(path)) == Some(Format::Brat);
        let open = || {
            if is_brat {
                return Self::from_documents(&name, DocumentSource::from_path(path)?, options);
            }
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            let mut reader = Self::new(&name, file, options)?;
            reader.n_bytes =
                (metadata.is_file() && !reader.blocks.source.is_gzip).then_some(metadata.len());
            Ok(reader)
        };
        open().map_err(|error: Error| error.in_file(&name))
    }

    /// Reads enough of `input` to detect its format. Messages call it `name`.
    ///
    /// # Errors
    /// If the stream fails, its start is not text, or the encoding is unknown.
    pub fn new(name: &str, input: impl Read + 'a, options: &ReadOptions) -> Result<Self, Error> {
        let start = || {
            let mut source = BlockReader::new(input, options.encoding.as_deref())?;
            source.set_format(options.format.unwrap_or_default());
            let start = source.start()?;
            let format = Format::resolve(start, options)?;
            let is_json = matches!(format, Format::JsonLines | Format::JsonSpans);
            let has_text_records = is_json && has_text_records(start, options);
            let is_json_array = is_json && standoff_io::json::starts_array(start);
            let is_prose = options.format.is_none()
                && format == Format::Columns
                && looks_like_prose(start, options);
            // Rows that end in carriage returns look like one line of running text.
            if format != Format::Text {
                source.set_format(format);
            }
            source.check_line_ends(0, 1)?;
            source.set_format(format);
            let parser: Box<dyn Parse> = match format {
                Format::Columns | Format::Csv | Format::Conllu => {
                    Box::new(Parser::new(name, format, options))
                }
                Format::JsonLines | Format::JsonSpans => Box::new(RecordParser::new(name, options)),
                Format::Text if !options.text_as_document => {
                    Box::new(TextParser::new(name, options))
                }
                Format::Brat => {
                    return Err(Error::new(
                        ErrorKind::Option,
                        "brat cannot be read from a stream: name an .ann file or a directory",
                    ));
                }
                _ => {
                    let documents = DocumentSource::from_blocks(name, source, format, options);
                    return Self::from_documents(name, documents, options);
                }
            };
            Ok(Self {
                is_prose,
                has_text_records,
                is_json_array,
                ..Self::from_parser(source, parser, format, options)
            })
        };
        start().map_err(|error| error.in_file(name))
    }

    /// The format that was given or detected. Either kind of JSON Lines is detected as [`Format::JsonLines`].
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether the input is a JSON array of records.
    pub fn is_json_array(&self) -> bool {
        self.is_json_array
    }

    /// Whether the input is texts with spans, which [`read_documents`](Self::read_documents) reads without tokenising.
    pub fn has_documents(&self) -> bool {
        self.documents.is_some() || (self.has_text_records && self.is_first)
    }

    /// Reads all that is left as documents, with every span and field as it is given and the label map applied. Input
    /// that [has no documents](Self::has_documents) is read as a corpus, which is [exported](Corpus::export_documents).
    ///
    /// # Errors
    /// As for [`Corpus::read`].
    pub fn read_documents(mut self) -> Result<DocumentCollection, Error> {
        if !self.has_documents() {
            let corpus = self.read_all()?;
            return Ok(DocumentCollection {
                documents: corpus.export_documents()?,
                layout: corpus.layout,
                warnings: corpus.warnings,
            });
        }
        let name = self.parser.corpus().name();
        check_size(self.n_bytes.unwrap_or(0), &self.options)
            .map_err(|error| error.in_file(name))?;
        let read_records = || {
            DocumentSource::from_blocks(name, self.blocks.source, Format::JsonSpans, &self.options)
        };
        let mut documents = self.documents.take().unwrap_or_else(read_records);
        documents.read_collection(&self.options)
    }

    /// Reads all that is left as one corpus.
    ///
    /// # Errors
    /// As for [`Corpus::read`].
    pub fn read_all(mut self) -> Result<Corpus, Error> {
        self.read(Self::parse_all)
    }

    /// The same parts, each with the lines that it was read from, so that it can be written back with new labels.
    ///
    /// In [input for a model](LabelColumn::After), gold labels are neither read nor checked. In other input with gold
    /// and predicted labels, the labels are the predictions.
    pub fn parts(mut self) -> impl Iterator<Item = Result<Part, Error>> {
        if matches!(self.options.label_column, LabelColumn::After(_)) {
            self.parser.skip_labels();
        } else if self.is_first {
            self.parser.select_predictions();
        }
        self.parser.take_records();
        self.pending_source = Some((String::new(), self.parser.next_line()));
        std::iter::from_fn(move || Some(self.next()?.map(|corpus| self.build_part(corpus))))
    }

    fn from_documents(
        name: &str,
        documents: DocumentSource<'a>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let (blocks, parser) = (
            BlockReader::new(io::empty(), None)?,
            Box::new(Corpus::new(name, 1)),
        );
        let reader = Self::from_parser(blocks, parser, documents.format(), options);
        Ok(Self {
            documents: Some(documents),
            ..reader
        })
    }

    fn from_parser(
        source: BlockReader<'a>,
        parser: Box<dyn Parse>,
        format: Format,
        options: &ReadOptions,
    ) -> Self {
        Self {
            blocks: Lookahead::new(source),
            parser,
            documents: None,
            has_text_records: false,
            is_json_array: false,
            format,
            options: options.clone(),
            n_bytes: None,
            is_prose: false,
            pending_source: None,
            is_first: true,
            is_finished: false,
        }
    }

    /// Pairs `corpus` with the source lines before the first token of the open sentence.
    fn build_part(&mut self, corpus: Corpus) -> Part {
        if let Some(batch) = self.parser.take_records() {
            return Part {
                corpus,
                source: batch.source,
                first_line: 1,
                records: batch.tokens,
            };
        }
        let (mut source, first_line) = self.pending_source.take().unwrap_or_default();
        let open_line = self.parser.corpus().lines.first().copied();
        let rest = open_line.map_or_else(String::new, |line| {
            let n_open_lines = self.parser.next_line() - line;
            let last_break = memrchr_iter(b'\n', source.as_bytes()).nth(n_open_lines);
            source.split_off(last_break.map_or(0, |position| position + 1))
        });
        self.pending_source = Some((rest, open_line.unwrap_or(self.parser.next_line())));
        Part {
            corpus,
            source,
            first_line,
            records: Vec::new(),
        }
    }

    fn read(&mut self, parse: fn(&mut Self) -> Result<(), Error>) -> Result<Corpus, Error> {
        let part = parse(self).and_then(|()| self.parser.take());
        let mut part = part.map_err(|error| {
            let error = error.in_file(self.parser.corpus().name());
            if self.is_prose
                && error.kind() == ErrorKind::MalformedRow
                && error.option() == Some("separator")
            {
                return error.with_hint("format", "read it as `text`, if it is running text");
            }
            error
        })?;
        warn_of_empty_tokens(&mut part);
        let is_first = std::mem::take(&mut self.is_first);
        if is_first {
            warn_of_token_column(&mut part);
            if self.is_finished {
                warn_of_missing_breaks(&mut part);
            }
        }
        let mut part = match part.layout.has_document_labels {
            true => part.normalise_labels(&LabelOptions::default())?,
            false => part.normalise_labels(&self.options.labels)?,
        };
        if is_first && self.options.labels.kind.is_none() {
            warn_of_numbered_tags(&mut part);
        }
        // The first part with more than one label fixes the label kind for all later parts.
        if part.labels.names.len() > 1 && !self.options.labels.runs_as_chunks {
            self.options.labels.kind = part.label_kind;
        }
        Ok(part)
    }

    /// The label column of CoNLL-U depends on the attributes of MISC, whose first may be anywhere in the file.
    fn preview_conllu(&mut self, max_bytes: usize) -> Result<(), Error> {
        if self.format != Format::Conllu || !self.is_first {
            return Ok(());
        }
        let preview = |block: &str, line| self.parser.preview_block(block, line, &self.options);
        self.blocks.inspect_blocks(max_bytes, preview)
    }

    fn parse_all(&mut self) -> Result<(), Error> {
        check_size(self.n_bytes.unwrap_or(0), &self.options)?;
        if self.parse_documents(u64::MAX)? {
            return Ok(());
        }
        self.preview_conllu(get_size_limit(&self.options))?;
        let (mut n_bytes, mut line, mut unparsed) = (0, self.parser.next_line(), Vec::new());
        while let Some(block) = self.blocks.next_block(line)? {
            n_bytes += block.len();
            check_size(n_bytes as u64, &self.options).map_err(|error| error.at_line(line))?;
            if n_bytes <= EAGER_BYTES || self.n_bytes.is_some() {
                feed(&mut *self.parser, block, &self.options)?;
            } else {
                unparsed.push(copy_block(block).map_err(|error| error.at_line(line))?);
            }
            line += count_lines(block);
        }
        for block in unparsed {
            feed(&mut *self.parser, &block, &self.options)?;
        }
        self.finish();
        Ok(())
    }

    /// Reads the documents in at least `min_bytes`, and returns whether the input is read as documents.
    fn parse_documents(&mut self, min_bytes: u64) -> Result<bool, Error> {
        if let Some(documents) = &mut self.documents {
            self.parser = Box::new(documents.read_corpus(min_bytes, &self.options)?);
            self.is_finished = documents.is_finished();
        }
        Ok(self.documents.is_some())
    }

    fn parse_part(&mut self) -> Result<(), Error> {
        if self.parse_documents(BLOCK_BYTES as u64 / 2)? {
            return Ok(());
        }
        self.preview_conllu(MAX_PART_BYTES.min(get_size_limit(&self.options)))?;
        let (mut n_bytes, first_line) = (0, self.parser.next_line());
        while let Some(block) = self.blocks.next_block(self.parser.next_line())? {
            n_bytes += block.len();
            check_size(n_bytes as u64, &self.options).map_err(|error| error.at_line(first_line))?;
            if n_bytes > MAX_PART_BYTES {
                let message = format!(
                    "no sentence ends within the limit of {MAX_PART_BYTES} bytes from here"
                );
                return Err(Error::new(ErrorKind::Limit, message).at_line(first_line));
            }
            feed(&mut *self.parser, block, &self.options)?;
            if let Some((pending_source, _)) = self
                .pending_source
                .as_mut()
                .filter(|_| matches!(self.format, Format::Columns | Format::Csv | Format::Conllu))
            {
                pending_source.push_str(block);
            }
            if self.parser.corpus().n_sentences() > 0 && !self.blocks.is_finished() {
                return Ok(());
            }
        }
        self.finish();
        Ok(())
    }

    fn finish(&mut self) {
        self.parser.finish(&self.options);
        self.is_finished = true;
    }
}

fn feed(parser: &mut dyn Parse, block: &str, options: &ReadOptions) -> Result<(), Error> {
    let n_checked = parser.corpus().n_sentences();
    parser.feed(block, options)?;
    parser.corpus().check_limits(n_checked)
}

impl Iterator for Reader<'_> {
    type Item = Result<Corpus, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_finished {
            return None;
        }
        let part = self.read(Self::parse_part);
        self.is_finished |= part.is_err();
        Some(part)
    }
}
