//! Reads the formats of text with spans as documents, before any tokenisation.

use std::collections::VecDeque;
use std::path::Path;

use standoff_io::{Document, Entry, Parser};

use crate::documents::builder::LocatedDocument;
use crate::documents::report::SpanReport;
use crate::formats::directory::{DocumentFiles, build_text_entry, format_stem, list_documents};
use crate::input::block_reader::BlockReader;
use crate::limits::check_size;
use crate::text::scan::count_lines;
use crate::{Corpus, Error, ErrorKind, Format, LabelColumn, Layout, ReadOptions, Warning};

/// The documents of one input. See [`Reader::read_documents`](crate::Reader::read_documents).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DocumentCollection {
    /// The documents in order, unannotated and rejected ones included.
    pub documents: Vec<Document>,
    /// How the input was read.
    pub layout: Layout,
    /// The warnings from reading it.
    pub warnings: Vec<Warning>,
}

/// Where documents come from.
pub(super) struct DocumentSource<'a> {
    name: String,
    format: Format,
    input: Input<'a>,
    /// The number of documents that were named after the file.
    unnamed_count: usize,
}

enum Input<'a> {
    Stream {
        blocks: BlockReader<'a>,
        parser: Parser,
        line: usize,
    },
    /// A running text that is one document.
    Text(BlockReader<'a>),
    Files(VecDeque<DocumentFiles>),
    Finished,
}

impl<'a> DocumentSource<'a> {
    /// The documents in a stream of `format`.
    pub(super) fn from_blocks(
        name: &str,
        blocks: BlockReader<'a>,
        format: Format,
        options: &ReadOptions,
    ) -> Self {
        let input = match format.to_standoff() {
            Some(format) => Input::Stream {
                blocks,
                parser: Parser::new(format, &options.to_parse_options()),
                line: 1,
            },
            None => Input::Text(blocks),
        };
        Self::new(name, format, input)
    }

    /// The documents in a directory, or in one pair of brat files.
    pub(super) fn from_path(path: &Path) -> Result<Self, Error> {
        let files = list_documents(path)?;
        if files.is_empty() {
            let message = "this is a directory, and it has no .ann files of brat and no .txt files; subdirectories are not read";
            return Err(Error::new(ErrorKind::NoTokens, message));
        }
        let is_brat = files.iter().any(|files| files.annotations.is_some());
        let format = if is_brat { Format::Brat } else { Format::Text };
        Ok(Self::new(
            &path.display().to_string(),
            format,
            Input::Files(files.into()),
        ))
    }

    fn new(name: &str, format: Format, input: Input<'a>) -> Self {
        Self {
            name: name.to_owned(),
            format,
            input,
            unnamed_count: 0,
        }
    }

    pub(super) fn format(&self) -> Format {
        self.format
    }

    pub(super) fn is_finished(&self) -> bool {
        matches!(self.input, Input::Finished)
    }

    /// Cuts the next documents into tokens: those of at least `min_bytes` of input, or all that are left.
    pub(super) fn read_corpus(
        &mut self,
        min_bytes: u64,
        options: &ReadOptions,
    ) -> Result<Corpus, Error> {
        let (mut corpus, mut report) = (self.create_corpus(options), SpanReport::default());
        let documents = self.read_batch(min_bytes, options, &mut report)?;
        corpus.push_documents(documents, options, &mut report)?;
        report.flush(&mut corpus, options)?;
        Ok(corpus)
    }

    pub(super) fn read_collection(
        &mut self,
        options: &ReadOptions,
    ) -> Result<DocumentCollection, Error> {
        let (mut corpus, mut report) = (self.create_corpus(options), SpanReport::default());
        let documents = self.read_batch(u64::MAX, options, &mut report)?;
        report.flush(&mut corpus, options)?;
        Ok(DocumentCollection {
            documents: documents
                .into_iter()
                .map(|(document, _)| document)
                .collect(),
            layout: corpus.layout,
            warnings: corpus.warnings,
        })
    }

    fn create_corpus(&self, options: &ReadOptions) -> Corpus {
        let mut corpus = Corpus::new(&self.name, 1);
        corpus.layout = Layout::for_text(self.format, options);
        corpus
    }

    fn read_batch(
        &mut self,
        min_bytes: u64,
        options: &ReadOptions,
        report: &mut SpanReport,
    ) -> Result<Vec<LocatedDocument>, Error> {
        let (mut documents, mut byte_count) = (Vec::new(), 0);
        while !self.is_finished() && (byte_count < min_bytes || documents.is_empty()) {
            let (entries, file) = self
                .read_entries(options, &mut byte_count)
                .map_err(|error| error.in_file(&self.name))?;
            for mut entry in entries {
                if self.format == Format::WebAnno {
                    entry.document.name = self.name_document();
                }
                if options.label_column == LabelColumn::None {
                    remove_annotations(&mut entry);
                }
                let line = entry.line;
                documents.push((report.accept(entry, file.as_deref(), options), line));
            }
        }
        Ok(documents)
    }

    /// The entries of the next block or file, and the name of that file.
    fn read_entries(
        &mut self,
        options: &ReadOptions,
        byte_count: &mut u64,
    ) -> Result<(Vec<Entry>, Option<String>), Error> {
        let (mut entries, mut file) = (Vec::new(), None);
        let is_finished = match &mut self.input {
            Input::Stream {
                blocks,
                parser,
                line,
            } => {
                if let Some(block) = blocks.next_block(*line)? {
                    *byte_count += block.len() as u64;
                    check_size(*byte_count, options).map_err(|error| error.at_line(*line))?;
                    *line += count_lines(block);
                    entries = parser.feed(block)?;
                }
                if blocks.is_finished() {
                    entries.extend(parser.finish()?);
                }
                blocks.is_finished()
            }
            Input::Text(blocks) => {
                let text = blocks.read_to_end(options, byte_count)?;
                entries.push(build_text_entry(Path::new(&self.name), text));
                true
            }
            Input::Files(queue) => {
                if let Some(files) = queue.pop_front() {
                    entries.push(files.read(options, byte_count)?);
                    file = Some(files.name());
                }
                queue.is_empty()
            }
            Input::Finished => true,
        };
        if is_finished {
            self.input = Input::Finished;
        }
        Ok((entries, file))
    }

    /// The stem of the file, with a number from its second document on.
    fn name_document(&mut self) -> String {
        self.unnamed_count += 1;
        let stem = format_stem(Path::new(&self.name));
        match self.unnamed_count {
            1 => stem,
            number => format!("{stem}-{number}"),
        }
    }
}

fn remove_annotations(entry: &mut Entry) {
    let document = &mut entry.document;
    (document.is_annotated, document.predicted) = (false, None);
    document.spans.clear();
    document.relations.clear();
    entry.invalid_spans.clear();
}
