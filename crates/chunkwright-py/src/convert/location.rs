//! Iterates over nested Python lists, with errors that give the sentence and token index.

use std::fmt::{self, Display};

use instances::Groups;
use iob_io::Corpus;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFrozenSet, PyList, PySet, PyString};

use crate::errors::{InputError, InputTypeError};

/// An argument, or a sentence or a token in it.
#[derive(Clone, Copy)]
pub struct Location {
    argument: &'static str,
    /// The noun for its items in messages.
    item: &'static str,
    sentence: Option<usize>,
    token: Option<usize>,
}

impl Location {
    pub fn of_argument(argument: &'static str) -> Self {
        Self {
            argument,
            item: "sentence",
            sentence: None,
            token: None,
        }
    }

    /// An argument with an item for each text.
    pub fn of_texts(argument: &'static str) -> Self {
        Self {
            item: "text",
            ..Self::of_argument(argument)
        }
    }

    /// A sentence of this argument, or a token of this sentence.
    pub fn at(mut self, index: usize) -> Self {
        match self.sentence {
            None => self.sentence = Some(index),
            Some(_) => self.token = self.token.or(Some(index)),
        }
        self
    }

    /// The location of the token with the flat index `token_idx` over `sentences`.
    pub fn of_token(self, sentences: &Groups, token_idx: Option<usize>) -> Self {
        let location = token_idx.and_then(|token_idx| {
            let mut sentences = sentences.iter().enumerate();
            let (sentence, rows) = sentences.find(|(_, rows)| rows.contains(&token_idx))?;
            Some(self.at(sentence).at(token_idx - rows.start))
        });
        location.unwrap_or(self)
    }

    /// The token that is on `line` in a corpus made of this argument's `sentences`.
    pub fn of_line(self, corpus: &Corpus, sentences: &Groups, line: Option<usize>) -> Self {
        let mut lines = (corpus.sentences())
            .flat_map(|sentence| (0..sentence.len()).map(move |idx| sentence.line(idx)));
        self.of_token(sentences, lines.position(|other| Some(other) == line))
    }

    pub fn error(self, message: impl Display) -> PyErr {
        InputError::new_err((format!("{self}: {message}"), self.sentence, self.token))
    }

    pub fn type_error(self, expected: impl Display, found: &Bound<'_, PyAny>) -> PyErr {
        let message = format!(
            "{self}: expected {expected}, found {}",
            get_type_name(found)
        );
        InputTypeError::new_err((message, self.sentence, self.token))
    }

    /// Calls `visit` for each item of an iterable, and returns the count. Rejects strings (which
    /// yield characters), dicts (keys) and sets (no order).
    pub fn for_each<'py>(
        self,
        items: &Bound<'py, PyAny>,
        expected: &str,
        mut visit: impl FnMut(Self, Bound<'py, PyAny>) -> PyResult<()>,
    ) -> PyResult<usize> {
        let is_rejected = !items.is_exact_instance_of::<PyList>()
            && (items.is_instance_of::<PyString>()
                || items.is_instance_of::<PyBytes>()
                || items.is_instance_of::<PyDict>()
                || is_set(items));
        let iterator = items.try_iter().ok().filter(|_| !is_rejected);
        let mut count = 0;
        for item in iterator.ok_or_else(|| self.type_error(expected, items))? {
            if count % 256 == 255 {
                items.py().check_signals()?;
            }
            visit(self.at(count), item?)?;
            count += 1;
        }
        Ok(count)
    }

    #[inline]
    pub fn extract_text<'a>(
        self,
        value: &'a Bound<'_, PyAny>,
        expected: &str,
    ) -> PyResult<&'a str> {
        let string = as_string(value).ok_or_else(|| self.type_error(expected, value))?;
        // Lone surrogates have no UTF-8.
        string.to_str().map_err(|cause| self.error(cause))
    }

    /// Checks that this argument has the sentence lengths of another.
    pub fn check_lengths(self, lengths: &[usize], other: Self, expected: &[usize]) -> PyResult<()> {
        let pairs = lengths.iter().zip(expected).enumerate();
        let other = other.argument;
        if let Some((index, (&found, &expected_length))) = pairs.clone().find(|(_, (a, b))| a != b)
        {
            let message =
                format!("the sentence's length is {found} here, but {expected_length} in {other}");
            return Err(self.at(index).at(found.min(expected_length)).error(message));
        }
        if lengths.len() != expected.len() {
            let (found, expected_length) = (lengths.len(), expected.len());
            let message = format!(
                "the number of sentences is {found} here, but {expected_length} in {other}"
            );
            return Err(self.at(pairs.len()).error(message));
        }
        Ok(())
    }
}

impl Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.argument)?;
        if let Some(sentence) = self.sentence {
            write!(out, ", {} {sentence}", self.item)?;
        }
        self.token
            .map_or(Ok(()), |token| write!(out, ", token {token}"))
    }
}

/// Under the stable ABI, only the test for the exact type is free of calls into Python.
#[inline]
pub fn as_string<'a, 'py>(value: &'a Bound<'py, PyAny>) -> Option<&'a Bound<'py, PyString>> {
    value.cast_exact().ok().or_else(|| value.cast().ok())
}

pub fn is_set(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>()
}

pub fn get_type_name(value: &Bound<'_, PyAny>) -> String {
    match value.get_type().name() {
        _ if value.is_none() => "None".to_owned(),
        Ok(name) => name.to_string(),
        Err(_) => "another type".to_owned(),
    }
}
