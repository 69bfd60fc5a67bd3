//! Reading corpora.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use iob_io::{Format, LabelColumn, LabelOptions, ReadOptions, Scheme, Sentence, SpanOptions};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::documents::{AnnotatedText, to_documents, to_span_tuples};
use crate::errors::{format_diagnostic, to_corpus_error};
use crate::jobs;

/// The sentences of a file. Each attribute makes new lists.
#[pyclass(frozen, module = "chunkwright")]
pub struct Corpus(pub Arc<iob_io::Corpus>);

/// The keyword arguments of `read_corpus`, with columns as text.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    format: Option<String>,
    encoding: Option<String>,
    separator: Option<String>,
    quotes: Option<bool>,
    header: Option<bool>,
    comments: Option<bool>,
    token_column: Option<String>,
    feature_columns: Option<Vec<String>>,
    label_column: Option<String>,
    sentence_column: Option<String>,
    labelled: bool,
    label_kind: Option<String>,
    label_map: BTreeMap<String, String>,
    runs_as_chunks: bool,
    skip_unannotated: bool,
    offset_unit: Option<String>,
    cut_tokens: Option<String>,
    drop_bad_spans: bool,
    sentence_per_line: bool,
}

/// A corpus and its warnings.
type ReadResult = PyResult<(Corpus, Vec<String>)>;

/// Reads files into one corpus.
#[pyfunction]
pub fn read_corpus(py: Python<'_>, paths: Vec<PathBuf>, options: Options) -> ReadResult {
    read_with(py, options, move |options| {
        let corpus = iob_io::Corpus::read_all(&paths, &options)?;
        // Only labelled files are joined.
        if paths.len() > 1 {
            corpus.require_labels()?;
        }
        Ok(corpus)
    })
}

/// Reads JSON Lines, which messages call `name`.
#[pyfunction]
pub fn read_records(py: Python<'_>, name: String, lines: String, options: Options) -> ReadResult {
    read_with(py, options, move |options| {
        let options = ReadOptions {
            format: options.format.or(Some(Format::JsonLines)),
            encoding: None,
            ..options
        };
        iob_io::Corpus::from_bytes(&name, lines.as_bytes(), &options)
    })
}

#[pyfunction]
pub fn read_texts(py: Python<'_>, texts: Vec<AnnotatedText<'_>>, options: Options) -> ReadResult {
    let mut documents = to_documents(texts, "spans")?;
    // A missing text has nothing to annotate, and needs no warning.
    let has_gold = documents.iter().any(|document| document.is_annotated);
    for document in &mut documents {
        document.is_annotated |= has_gold && document.text.is_empty();
    }
    read_with(py, options, move |options| {
        iob_io::Corpus::from_documents("texts", documents, &options)
    })
}

fn read_with(
    py: Python<'_>,
    options: Options,
    read: impl FnOnce(ReadOptions) -> Result<iob_io::Corpus, iob_io::Error> + Send + 'static,
) -> ReadResult {
    let corpus = jobs::run(py, move |_| {
        options.parse().and_then(read).map_err(to_corpus_error)
    })?;
    let warnings = corpus.warnings().iter().map(format_diagnostic).collect();
    Ok((Corpus(Arc::new(corpus)), warnings))
}

#[pymethods]
impl Corpus {
    /// The tokens of each sentence.
    #[getter]
    fn tokens(&self) -> Vec<Vec<&str>> {
        let tokens = |sentence| Sentence::column(sentence, 0).collect();
        self.0.sentences().map(tokens).collect()
    }

    /// For each sentence, a tuple for each token: the token and its feature columns.
    #[getter]
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Vec<Vec<Bound<'py, PyTuple>>>> {
        let rows = |sentence: Sentence<'_>| {
            let cells = |idx| (0..self.0.n_columns()).map(move |column| sentence.cell(idx, column));
            (0..sentence.len())
                .map(|idx| PyTuple::new(py, cells(idx)))
                .collect()
        };
        self.0.sentences().map(rows).collect()
    }

    /// The labels of each sentence. Raises `CorpusError` if the file has none.
    #[getter]
    fn labels(&self) -> PyResult<Vec<Vec<&str>>> {
        self.0.require_labels().map_err(to_corpus_error)?;
        let labels = |sentence| Sentence::labels(sentence).collect();
        Ok(self.0.sentences().map(labels).collect())
    }

    /// The `labels`, then those of each layer of nested spans in the same form.
    #[getter]
    fn layers(&self) -> PyResult<Vec<Vec<Vec<String>>>> {
        let to_owned = |labels: Vec<&str>| labels.into_iter().map(str::to_owned).collect();
        let mut layers = vec![Vec::from_iter(self.labels()?.into_iter().map(to_owned))];
        let scheme = self.0.scheme().unwrap_or(Scheme::Iob2);
        layers.extend((1..self.0.n_layers()).map(|depth| {
            let encode = |sentence: Sentence<'_>| {
                scheme.encode(&sentence.layer_spans(depth), sentence.len())
            };
            self.0.sentences().map(encode).collect()
        }));
        Ok(layers)
    }

    /// Each text. Tokens without one are joined by spaces, with a line for each sentence.
    #[getter]
    fn texts(&self) -> Vec<String> {
        let documents = self.0.to_documents().into_iter();
        documents.map(|document| document.text).collect()
    }

    /// For each of `texts`, its spans of all layers as `(start, end, label)` in characters. A discontinuous span is
    /// `([(start, end), ...], label)`.
    #[getter]
    fn spans<'py>(&self, py: Python<'py>) -> PyResult<Vec<Vec<Bound<'py, PyAny>>>> {
        self.0.require_labels().map_err(to_corpus_error)?;
        let documents = self.0.to_documents().into_iter();
        documents
            .map(|document| to_span_tuples(py, &document))
            .collect()
    }

    /// The number of each sentence's document, from 0.
    #[getter]
    fn documents(&self) -> Vec<usize> {
        let documents = self.0.documents().enumerate();
        documents
            .flat_map(|(document_id, sentences)| sentences.map(move |_| document_id))
            .collect()
    }

    /// The tag scheme that the labels fit best, or `None` without chunks.
    #[getter]
    fn scheme(&self) -> Option<&'static str> {
        self.0.scheme().map(Scheme::name)
    }

    /// A description of the detected file layout.
    #[getter]
    fn layout(&self) -> String {
        self.0.layout().to_string()
    }

    fn __len__(&self) -> usize {
        self.0.n_sentences()
    }

    fn __repr__(&self) -> String {
        let (name, sentences, tokens) = (self.0.name(), self.0.n_sentences(), self.0.n_tokens());
        format!("<Corpus {name:?}: {sentences} sentences, {tokens} tokens>")
    }
}

impl Options {
    fn parse(self) -> Result<ReadOptions, iob_io::Error> {
        let parse_all = |names: Vec<String>| names.iter().map(|name| name.parse()).collect();
        let unit = parse_optional(self.offset_unit)?;
        Ok(ReadOptions {
            format: parse_optional(self.format)?,
            encoding: self.encoding,
            separator: parse_optional(self.separator)?,
            quotes: self.quotes,
            header: self.header,
            comments: self.comments,
            token_column: parse_optional(self.token_column)?,
            feature_columns: self.feature_columns.map(parse_all).transpose()?,
            label_column: match parse_optional(self.label_column)? {
                _ if !self.labelled => LabelColumn::None,
                Some(column) => LabelColumn::At(column),
                None => LabelColumn::Auto,
            },
            sentence_column: parse_optional(self.sentence_column)?,
            labels: LabelOptions {
                kind: parse_optional(self.label_kind)?,
                map: self.label_map,
                runs_as_chunks: self.runs_as_chunks,
                skip_unannotated: self.skip_unannotated,
            },
            spans: SpanOptions {
                unit: unit.unwrap_or_default(),
                cut_tokens: parse_optional(self.cut_tokens)?,
                drop_bad_spans: self.drop_bad_spans,
            },
            fixes_offset_unit: unit.is_some(),
            sentence_per_line: self.sentence_per_line,
            ..ReadOptions::default()
        })
    }
}

fn parse_optional<T: FromStr>(text: Option<String>) -> Result<Option<T>, T::Err> {
    text.as_deref().map(str::parse).transpose()
}
