//! The libraries' errors as Python's exceptions.

use std::fmt::Display;
use std::io;
use std::path::Path;

use chunkwright::Error;
use chunkwright::file::Fault;
use iob_io::{Diagnostic, ErrorKind};
use pyo3::exceptions::PyValueError;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(chunkwright.errors, CorpusError);
import_exception!(chunkwright.errors, InputError);
import_exception!(chunkwright.errors, InputTypeError);
import_exception!(chunkwright.errors, ModelError);

/// For a parameter out of range, or data that a learner cannot use.
pub fn to_value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Returns the value for `name` in `choices`. The error names `argument`.
pub fn parse_choice<T: Copy>(argument: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|choice| choice.0 == name);
    found.map(|choice| choice.1).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        to_value_error(format!(
            "{argument}={name:?} is not available: choose from {known:?}"
        ))
    })
}

/// Formats a corpus error or warning, with its hint as a keyword argument.
pub fn format_diagnostic<Kind: Copy>(diagnostic: &Diagnostic<Kind>) -> String {
    diagnostic.describe(format_argument)
}

pub fn to_corpus_error(error: iob_io::Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io(kind) => io::Error::new(kind, format_diagnostic(&error)).into(),
        _ => CorpusError::new_err((
            format_diagnostic(&error),
            error.line(),
            error.option().map(to_keyword),
        )),
    }
}

pub fn to_pipeline_error(error: Error) -> PyErr {
    match error {
        Error::Corpus(error) => to_corpus_error(error),
        Error::File(error) => match &error.fault {
            Fault::Io(cause) => to_io_error(&error.path, cause),
            _ => to_model_error(error),
        },
        Error::Columns { .. } => InputError::new_err(error.describe(format_argument)),
        _ => to_value_error(error.describe(format_argument)),
    }
}

pub fn to_io_error(path: &Path, cause: &io::Error) -> PyErr {
    io::Error::new(cause.kind(), format!("{}: {cause}", path.display())).into()
}

pub fn to_model_error(error: impl Display) -> PyErr {
    ModelError::new_err(error.to_string())
}

/// Formats a hint's option name, and the value after it if there is one, as a keyword argument.
fn format_argument(hint: &str) -> String {
    match hint.split_once(' ') {
        Some((option, value)) => format!("the argument `{}={value:?}`", to_keyword(option)),
        None if hint == "no-column-taggers" => "the argument `column_taggers=False`".to_owned(),
        None => format!("the argument `{}`", to_keyword(hint)),
    }
}

fn to_keyword(option: &str) -> String {
    option.replace('-', "_")
}
