//! Turns a corpus back into documents.

use std::borrow::Cow;
use std::ops::Range;

use standoff_io::Document;

use crate::error::quote;
use crate::{Corpus, Error, ErrorKind, LabelKind, LabelOptions, Passage, Sentence};

/// A span among the tokens of a corpus, such as a model predicts. Spans may nest and overlap.
#[derive(Clone, Debug, PartialEq)]
pub struct TokenSpan<'a> {
    /// Its corpus-wide token indices.
    pub tokens: Range<usize>,
    /// Its type.
    pub label: &'a str,
    /// From 0 to 1. It is written with four decimals.
    pub confidence: Option<f64>,
}

impl Corpus {
    /// A document for each [passage](Self::passages) or, without source text, for each of its
    /// [documents](Self::documents), with spaces between the tokens and a sentence a line.
    ///
    /// Spans that were read as offsets come back exactly as they were given. Otherwise they are the chunks of all layers.
    pub fn to_documents(&self) -> Vec<Document> {
        let (exporter, passages) = (Exporter::new(self), self.list_passages());
        passages
            .iter()
            .map(|passage| exporter.export(passage))
            .collect()
    }

    /// [`to_documents`](Self::to_documents) for writing: the spans must read back as the same chunks, and a text that
    /// is joined from tokens ends in a line break.
    ///
    /// # Errors
    /// If a chunk starts or ends with a blank token, which offsets cannot represent.
    pub fn export_documents(&self) -> Result<Vec<Document>, Error> {
        self.check_span_edges(&self.list_token_spans())?;
        let mut documents = self.to_documents();
        if !self.has_text() {
            documents
                .iter_mut()
                .for_each(|document| document.text.push('\n'));
        }
        Ok(documents)
    }

    /// The same documents with `spans`, which are sorted by their start, as their predictions.
    ///
    /// # Errors
    /// If a span is not within the tokens of one document, or starts or ends with a blank token.
    pub fn to_tagged_documents(&self, spans: &[TokenSpan<'_>]) -> Result<Vec<Document>, Error> {
        self.check_span_edges(spans)?;
        let mut documents = self.to_documents();
        for (document, passage) in documents.iter_mut().zip(self.list_passages().iter()) {
            document.fields.shift_remove(standoff_io::json::PREDICTED);
            document.predicted = Some(passage.locate_spans(spans));
        }
        Ok(documents)
    }

    /// A copy with `labels` as its predictions. Its own labels, if it has any, stay beside them as gold.
    ///
    /// # Errors
    /// If there is not one label for each token, or one is malformed.
    pub fn with_predictions<'a>(
        &self,
        labels: impl IntoIterator<Item = &'a str>,
        options: &LabelOptions,
    ) -> Result<Self, Error> {
        let predicted = self.with_labels(labels, options)?;
        if !self.has_labels() {
            return Ok(predicted);
        }
        let mut corpus = self.clone();
        corpus.clear_layers();
        corpus.layers.push(predicted.labels);
        let layout = &mut corpus.layout;
        layout.layer_columns.push(layout.n_fields);
        (layout.prediction_column, layout.has_named_prediction) = (Some(layout.n_fields), true);
        Ok(corpus)
    }

    /// The chunks of all layers, sorted by their start.
    pub(crate) fn list_token_spans(&self) -> Vec<TokenSpan<'_>> {
        let shift = |sentence: Sentence<'_>| sentence.token_range().start;
        let spans = self.sentences().flat_map(|sentence| {
            sentence.all_spans().into_iter().map(move |span| TokenSpan {
                tokens: shift(sentence) + span.start..shift(sentence) + span.end,
                label: span.kind,
                confidence: None,
            })
        });
        spans.collect()
    }

    /// Fails unless each of `spans` lies in one sentence, and starts and ends with a token that is not blank.
    pub(crate) fn check_span_edges(&self, spans: &[TokenSpan<'_>]) -> Result<(), Error> {
        for TokenSpan { tokens, label, .. } in spans {
            let sentence_end = self
                .bounds
                .get(self.bounds.partition_point(|&bound| bound <= tokens.start));
            if tokens.is_empty() || sentence_end.is_none_or(|&end| end < tokens.end) {
                let message = format!(
                    "the span {} over the tokens {tokens:?} is not in one sentence",
                    quote(label)
                );
                return Err(Error::new(ErrorKind::Mismatch, message).in_file(&self.name));
            }
            let mut edges = [tokens.start, tokens.end - 1].into_iter();
            if let Some(token_idx) =
                edges.find(|&token_idx| self.cell(token_idx, 0).trim().is_empty())
            {
                let message = format!(
                    "cannot write {} as offsets: the chunk starts or ends with a blank token",
                    quote(label)
                );
                return Err(Error::new(ErrorKind::Unwritable, message)
                    .in_file(&self.name)
                    .at_line(self.lines[token_idx]));
            }
        }
        Ok(())
    }

    /// A copy whose labels are the predictions, if its file names predictions beside gold labels.
    pub(crate) fn build_predicted_corpus(&self) -> Option<Self> {
        let field = (self.layout.prediction_column).filter(|_| self.layout.has_named_prediction)?;
        if self.n_layers() > 1
            && let Ok(layered) = self.clone().into_predictions(self)
        {
            return Some(layered);
        }
        let labels = self.get_layer(field)?.clone();
        Some(Self {
            label_kind: Some(LabelKind::detect(labels.names.iter().map(String::as_str))),
            labels,
            inner_spans: Default::default(),
            ..self.clone()
        })
    }

    fn list_passages(&self) -> Cow<'_, [Passage]> {
        match self.has_text() {
            true => Cow::Borrowed(&self.passages),
            false => self
                .documents()
                .map(|range| self.build_passage(range))
                .collect(),
        }
    }
}

/// Gives the passages of a corpus their spans.
pub(crate) struct Exporter {
    /// The chunks of the labels and of the predictions, each unless the documents have them already.
    gold: Option<OwnedSpans>,
    predicted: Option<OwnedSpans>,
}

type OwnedSpans = Vec<(Range<usize>, String)>;

impl Exporter {
    pub(crate) fn new(corpus: &Corpus) -> Self {
        let list = |corpus: &Corpus| {
            let spans = corpus.list_token_spans().into_iter();
            spans
                .map(|span| (span.tokens, span.label.to_owned()))
                .collect()
        };
        let has_source_spans = corpus.layout.has_document_labels && corpus.has_text();
        let has_source_predictions = has_source_spans
            && corpus
                .passages
                .iter()
                .any(|passage| passage.document.predicted.is_some());
        Self {
            gold: (corpus.has_labels() && !has_source_spans).then(|| list(corpus)),
            predicted: (!has_source_predictions)
                .then(|| corpus.build_predicted_corpus())
                .flatten()
                .as_ref()
                .map(list),
        }
    }

    pub(crate) fn export(&self, passage: &Passage) -> Document {
        let locate = |spans: &OwnedSpans| {
            let find_first =
                |token_idx| spans.partition_point(|(tokens, _)| tokens.start < token_idx);
            let range = passage.token_range();
            let own = spans[find_first(range.start)..find_first(range.end)].iter();
            Vec::from_iter(own.map(|(tokens, label)| {
                standoff_io::Span::new(passage.locate_tokens(tokens), label)
            }))
        };
        let mut document = passage.document().clone();
        if let Some(gold) = &self.gold {
            (document.spans, document.is_annotated) = (locate(gold), true);
            document.predicted = None;
            document.relations.clear();
        }
        if let Some(predicted) = &self.predicted {
            document.predicted = Some(locate(predicted));
        }
        document
    }
}

impl Passage {
    /// Those of `spans` that start in it, with byte offsets. `spans` is sorted by start.
    pub(crate) fn locate_spans(&self, spans: &[TokenSpan<'_>]) -> Vec<standoff_io::Span> {
        let range = self.token_range();
        let first = spans.partition_point(|span| span.tokens.start < range.start);
        let own = spans[first..]
            .iter()
            .take_while(|span| range.contains(&span.tokens.start));
        let locate = |span: &TokenSpan<'_>| standoff_io::Span {
            confidence: span
                .confidence
                .map(|confidence| (confidence * 1e4).round() / 1e4),
            ..standoff_io::Span::new(self.locate_tokens(&span.tokens), span.label)
        };
        own.map(locate).collect()
    }

    /// The bytes of the corpus-wide `tokens`, which start in it.
    pub(crate) fn locate_tokens(&self, tokens: &Range<usize>) -> Range<usize> {
        let end = self.tokens.len().min(tokens.end - self.first_token);
        self.tokens[tokens.start - self.first_token].start..self.tokens[end - 1].end
    }
}

/// Names `document`, which is the `number`th of its output, in an error from writing it.
pub(crate) fn locate_error(error: standoff_io::Error, document: &Document, number: usize) -> Error {
    if error.kind() != standoff_io::ErrorKind::Unwritable {
        return error.into();
    }
    let name = match document.name.as_str() {
        "" => number.to_string(),
        name => quote(name),
    };
    let message = format!("document {name}: {}", error.message());
    Error::new(ErrorKind::Unwritable, message).with_hint("label-map", "rename it")
}
