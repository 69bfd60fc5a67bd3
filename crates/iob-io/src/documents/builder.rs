//! Builds a corpus from documents.

use std::sync::Arc;

use standoff_io::{DOCUMENT_ID, Document};

use super::report::SpanReport;
use super::tokens::TokenValues;
use crate::error::format_count;
use crate::{
    Corpus, CutTokens, Error, Format, LabelColumn, LabelKind, LabelOptions, Layout, Passage,
    ReadOptions, Segmenter, Warning, WarningKind,
};

/// A document, and the line that it starts on.
pub(crate) type LocatedDocument = (Document, usize);

impl Corpus {
    /// Cuts `documents` into sentences and tokens with the segmenter of `options`. Messages call the corpus `name`, and
    /// count each document as a line.
    ///
    /// Tokens are split where a span starts or ends. The outermost spans become the labels, and those inside them inner
    /// layers. Unannotated documents are left out with a warning, unless none is annotated: then any predicted spans
    /// are the labels. Each [passage](Self::passages) keeps its document.
    ///
    /// ```
    /// use iob_io::standoff_io::{Document, Span};
    /// use iob_io::{Corpus, ReadOptions};
    ///
    /// let document = Document::new("A Ghent-based firm", vec![Span::new(2..7, "LOC")]);
    /// let corpus = Corpus::from_documents("notes", [document], &ReadOptions::default())?;
    /// assert!(corpus.sentence(0).labels().eq(["O", "B-LOC", "O", "O"]));
    /// # Ok::<(), iob_io::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a span is not a byte range of its text, a label is malformed, or a limit is exceeded.
    pub fn from_documents(
        name: &str,
        documents: impl IntoIterator<Item = Document>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let mut corpus = Self::new(name, 1);
        corpus.layout = Layout::for_text(Format::JsonSpans, options);
        let mut report = SpanReport::default();
        let mut documents = Vec::from_iter(documents.into_iter().zip(1..));
        for (document, line) in &mut documents {
            document
                .check_spans()
                .map_err(|error| Error::from(error).in_file(name).at_line(*line))?;
            report.map_labels(document, &options.labels);
        }
        corpus.push_documents(documents, options, &mut report)?;
        report.flush(&mut corpus, options)?;
        corpus.normalise_labels(&LabelOptions::default())
    }

    /// Whether a segmenter cut all its tokens from [text](Self::has_text), and no features or plain labels depend on them.
    pub fn is_segmented_text(&self) -> bool {
        self.has_text()
            && self.n_columns == 1
            && self.label_kind != Some(LabelKind::Plain)
            && !self.passages.iter().any(Passage::has_own_tokens)
    }

    /// The same documents, cut by `segmenter` under the other options that they were read with.
    ///
    /// A corpus that is not [segmented text](Self::is_segmented_text) is copied unchanged.
    ///
    /// # Errors
    /// If a limit is exceeded.
    pub fn resegment(&self, segmenter: &Segmenter) -> Result<Self, Error> {
        if !self.is_segmented_text() {
            return Ok(self.clone());
        }
        let mut options = ReadOptions {
            segmenter: segmenter.clone(),
            sentence_per_line: self.layout.sentence_per_line,
            ..ReadOptions::default()
        };
        options.spans.cut_tokens = self.layout.cut_tokens;
        if !self.has_labels() {
            options.label_column = LabelColumn::None;
        }
        let mut corpus = self.empty_like();
        corpus.clear_layers();
        let lines = self.passages.iter().map(Passage::line);
        let documents = self.to_documents().into_iter().zip(lines).collect();
        corpus.push_documents(documents, &options, &mut SpanReport::default())?;
        for (passage, source) in corpus.passages.iter_mut().zip(&self.passages) {
            passage.offset = source.offset;
        }
        corpus.warnings.clone_from(&self.warnings);
        corpus.normalise_labels(&LabelOptions::default())
    }

    /// Adds `documents`, whose labels are already mapped.
    pub(crate) fn push_documents(
        &mut self,
        mut documents: Vec<LocatedDocument>,
        options: &ReadOptions,
        report: &mut SpanReport,
    ) -> Result<(), Error> {
        let reads_labels = matches!(options.label_column, LabelColumn::Auto | LabelColumn::At(_));
        let has_gold = documents.iter().any(|(document, _)| document.is_annotated);
        let has_labels = |document: &Document| match has_gold {
            true => document.is_annotated && !document.is_rejected(),
            false => document.predicted.is_some(),
        };
        let is_labelled = reads_labels && documents.iter().any(|(one, _)| has_labels(one));
        let unlabelled = documents.extract_if(.., |(one, _)| is_labelled && !has_labels(one));
        let skipped_lines = Vec::from_iter(unlabelled.map(|(_, line)| line));
        if let Some(&line) = skipped_lines.first() {
            let count = format_count(skipped_lines.len(), "document");
            let message = format!("left out {count} without annotation");
            self.warn(match self.layout.format {
                Format::Brat => Warning::new(WarningKind::Unannotated, message + " (no .ann file)"),
                _ => Warning::new(WarningKind::Unannotated, message + ", first here").at_line(line),
            });
        }
        self.layout.has_document_labels = is_labelled;
        for (mut document, line) in documents {
            remove_rejected_spans(&mut document);
            self.check_size_limit(document.text.len())?;
            let id = document.fields.get(DOCUMENT_ID);
            let previous = self.passages.last().map(|last| &last.document.fields);
            let continues = id.is_some() && previous.and_then(|last| last.get(DOCUMENT_ID)) == id;
            let is_paragraph = self.layout.format == Format::Text && document.name.is_empty();
            if !continues && !is_paragraph {
                self.start_document();
            }
            let document = Arc::new(document);
            let spans = match has_gold {
                true => Some(&document.spans),
                false => document.predicted.as_ref(),
            };
            let spans = spans.filter(|_| is_labelled);
            let mut passage = Passage::segment(Arc::clone(&document), line, options);
            if options.spans.cut_tokens != Some(CutTokens::Widen) {
                passage.split_tokens(spans.into_iter().flatten());
            }
            let encoded = spans.map(|spans| passage.encode_spans(spans, report));
            let values = encoded
                .as_ref()
                .map_or_else(TokenValues::default, |encoded| TokenValues {
                    labels: Some(&encoded.labels),
                    inner_layers: &encoded.inner_layers,
                    ..TokenValues::default()
                });
            let lines = match self.layout.format {
                Format::Brat | Format::Text => passage.list_token_lines(),
                _ => vec![line; passage.tokens.len()],
            };
            self.push_passage(passage, lines, values, options);
        }
        Ok(())
    }
}

/// Removes the spans that Prodigy marks as rejected.
pub(crate) fn remove_rejected_spans(document: &mut Document) {
    for spans in document.predicted.iter_mut().chain([&mut document.spans]) {
        spans.retain(|span| !span.is_rejected());
    }
}
