//! Converts lists of labels from and to Python.

use instances::{Groups, Symbol, Vocabulary};
use iob_io::{Corpus, CorpusBuilder, LabelKind, LabelOptions};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::location::Location;

/// One label a token, as the caller wrote them.
pub struct Labels {
    pub location: Location,
    pub names: Vocabulary,
    pub symbols: Vec<Symbol>,
    pub lengths: Vec<usize>,
}

impl Labels {
    pub fn read(argument: &'static str, sentences: &Bound<'_, PyAny>) -> PyResult<Self> {
        let location = Location::of_argument(argument);
        let (mut names, mut symbols, mut lengths) = (Vocabulary::default(), Vec::new(), Vec::new());
        location.for_each(sentences, "a list of sentences", |location, sentence| {
            let expected = "a list of labels for each sentence";
            lengths.push(location.for_each(&sentence, expected, |location, label| {
                symbols.push(names.intern(location.extract_text(&label, "a label as a str")?));
                Ok(())
            })?);
            Ok(())
        })?;
        Ok(Self {
            location,
            names,
            symbols,
            lengths,
        })
    }

    pub fn sentences(&self) -> Groups {
        Groups::from_lengths(self.lengths.iter().copied())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.symbols
            .iter()
            .filter_map(|&symbol| self.names.name(symbol))
    }

    pub fn to_lists<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyList>>> {
        to_label_lists(py, &self.names, &self.symbols, &self.sentences())
    }

    /// The labels, checked and normalised like a file's, on tokens without text.
    pub fn to_corpus(&self, options: &LabelOptions) -> PyResult<Corpus> {
        let mut builder = CorpusBuilder::new("");
        for rows in self.sentences().iter() {
            for &symbol in &self.symbols[rows] {
                let pushed = builder.push_token(&[""], self.names.name(symbol));
                pushed.map_err(|error| self.locate(&error))?;
            }
            builder.end_sentence();
        }
        let corpus = builder.finish_with(options);
        corpus.map_err(|error| self.locate(&error))
    }

    /// Adds the sentence and token index to an `error` from [`Self::to_corpus`].
    fn locate(&self, error: &iob_io::Error) -> PyErr {
        // The builder counts a line for each token, and one after each sentence.
        let lines = Groups::from_lengths(self.lengths.iter().map(|length| length + 1));
        self.location
            .of_token(&lines, error.line().map(|line| line - 1))
            .error(error.message())
    }

    /// The location of the first occurrence of `label`.
    pub fn locate_label(&self, label: &str) -> Location {
        let symbol = self.names.get(label);
        let first = self.symbols.iter().position(|&other| Some(other) == symbol);
        self.location.of_token(&self.sentences(), first)
    }
}

/// Sets `options.kind` to chunks or plain classes, detected from all label lists together.
pub fn detect_shared_label_kind(all: &[&Labels], mut options: LabelOptions) -> LabelOptions {
    let names = all.iter().flat_map(|labels| labels.names.names());
    let mapped = names.map(|name| options.map.get(name).map_or(name, String::as_str));
    options.kind = Some(LabelKind::detect(mapped.map(str::trim)));
    options
}

/// A Python string for each name, so that all uses of a label share one.
pub fn to_py_strings<'a>(
    py: Python<'_>,
    names: impl Iterator<Item = &'a str>,
) -> Vec<Py<PyString>> {
    names.map(|name| PyString::new(py, name).unbind()).collect()
}

/// A list of names for each sentence.
pub fn to_label_lists<'py>(
    py: Python<'py>,
    names: &Vocabulary,
    symbols: &[Symbol],
    sentences: &Groups,
) -> PyResult<Vec<Bound<'py, PyList>>> {
    let names = to_py_strings(py, names.names());
    let list = |rows| to_label_list(py, &names, &symbols[rows]);
    sentences.iter().map(list).collect()
}

/// The names of `symbols`, which must all have one.
pub fn to_label_list<'py>(
    py: Python<'py>,
    names: &[Py<PyString>],
    symbols: &[Symbol],
) -> PyResult<Bound<'py, PyList>> {
    PyList::new(py, symbols.iter().map(|&symbol| &names[symbol as usize]))
}
