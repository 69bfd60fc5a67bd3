//! python-crfsuite's feature dicts as named attributes.
//!
//! | in Python | attribute | value |
//! |---|---|---|
//! | `{"word": "cat"}` | `word:cat` | 1 |
//! | `{"length": 3}`, `{"title": True}` | `length`, `title` | 3, 1 |
//! | `{"next": {"word": "sat"}}` | `next:word:sat` | 1 |
//! | `{"ends": ["t", "at"]}` | `ends:t`, `ends:at` | 1, 1 |
//! | `["word=cat"]` | `word=cat` | 1 |
//!
//! The thread with the GIL only copies text. Looking the names up, which takes longer, is left to
//! other threads, a batch at a time.

use std::mem;

use instances::{MAX_VALUE, SparseRows, Symbol};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyList, PyTuple};

use super::location::{Location, as_string, is_set};
use crate::errors::to_value_error;

/// The attribute count at which a batch ends, at the next sentence boundary. It fits a core's
/// cache.
const BATCH_ATTRIBUTES: usize = 32_768;

/// The maximum nesting depth of dicts, which also rejects a dict that contains itself.
const MAX_DEPTH: usize = 32;

/// The maximum number of keys and list items in one token's features.
const MAX_ENTRIES: usize = 1_000_000;

/// The attributes of some whole sentences.
#[derive(Default)]
pub struct Batch {
    /// All attribute names, concatenated.
    text: String,
    /// The end offset of each attribute's name in `text`, and its value.
    attributes: Vec<(usize, f32)>,
    /// The end index of each token's attributes.
    token_ends: Vec<usize>,
    /// The length of each sentence.
    pub lengths: Vec<usize>,
}

/// What to do with `False` and 0. They add nothing to a score, but in training they give their
/// attribute a weight for the token's label, as in CRFsuite.
#[derive(Clone, Copy, PartialEq)]
pub enum Zeros {
    Keep,
    Skip,
}

/// Reads one token's features into a batch.
struct TokenReader<'a> {
    batch: &'a mut Batch,
    location: Location,
    /// The keys of the dicts around the current one, each followed by a colon.
    prefix: String,
    n_entries: usize,
    zeros: Zeros,
}

/// Passes each full batch to `consume`, and returns the last, which may be empty.
pub fn read_batches(
    location: Location,
    sentences: &Bound<'_, PyAny>,
    zeros: Zeros,
    mut consume: impl FnMut(Batch) -> PyResult<()>,
) -> PyResult<Batch> {
    let mut batch = Batch::default();
    location.for_each(sentences, "a list of sentences", |location, sentence| {
        if batch.attributes.len() + batch.token_ends.len() >= BATCH_ATTRIBUTES {
            let next = batch.with_similar_capacity();
            consume(mem::replace(&mut batch, next))?;
        }
        let expected = "a list of feature dicts for each sentence";
        let length = location.for_each(&sentence, expected, |location, features| {
            let mut token = TokenReader {
                batch: &mut batch,
                location,
                prefix: String::new(),
                n_entries: 0,
                zeros,
            };
            token.read(&features, 0)?;
            batch.token_ends.push(batch.attributes.len());
            Ok(())
        })?;
        batch.lengths.push(length);
        Ok(())
    })?;
    Ok(batch)
}

impl Batch {
    /// Adds a row for each token, with the attributes that `symbol` has a symbol for.
    pub fn add_to(
        &self,
        rows: &mut SparseRows,
        mut symbol: impl FnMut(&str) -> Option<Symbol>,
    ) -> PyResult<()> {
        let (mut first, mut start, mut row) = (0, 0, Vec::new());
        for &last in &self.token_ends {
            row.clear();
            for &(end, value) in &self.attributes[first..last] {
                row.extend(symbol(&self.text[start..end]).map(|symbol| (symbol, value)));
                start = end;
            }
            rows.push_values(&row).map_err(to_value_error)?;
            first = last;
        }
        Ok(())
    }

    fn with_similar_capacity(&self) -> Self {
        let capacity = |len: usize| len + len / 4;
        Self {
            text: String::with_capacity(capacity(self.text.len())),
            attributes: Vec::with_capacity(capacity(self.attributes.len())),
            ..Self::default()
        }
    }
}

impl TokenReader<'_> {
    fn read(&mut self, features: &Bound<'_, PyAny>, depth: usize) -> PyResult<()> {
        if let Ok(dict) = features.cast::<PyDict>() {
            self.check_limits(dict.len(), depth)?;
            for (key, value) in dict {
                self.read_entry(self.extract_name(&key)?, &value, depth)?;
            }
            return Ok(());
        }
        if !is_collection(features) {
            let expected = "a dict of features or a list of their names";
            return Err(self.location.type_error(expected, features));
        }
        self.check_limits(features.len()?, depth)?;
        let mut names = features.clone();
        if is_set(features) {
            // A set's order differs between runs, and the model would differ with it.
            let builtins = features.py().import("builtins")?;
            for name in features.try_iter()? {
                self.extract_name(&name?)?;
            }
            names = builtins.call_method1("sorted", (features,))?;
        }
        for name in names.try_iter()? {
            self.push(self.extract_name(&name?)?, None, 1.0);
        }
        Ok(())
    }

    #[inline]
    fn read_entry(&mut self, key: &str, value: &Bound<'_, PyAny>, depth: usize) -> PyResult<()> {
        if let Ok(flag) = value.cast_exact::<PyBool>() {
            self.push(key, None, f32::from(flag.is_true()));
        } else if as_string(value).is_some() || value.is_instance_of::<PyBytes>() {
            self.push(key, Some(self.extract_name(value)?), 1.0);
        } else if value.is_exact_instance_of::<PyFloat>() || !is_collection(value) {
            self.push(key, None, self.extract_number(key, value)?);
        } else {
            let outer = self.prefix.len();
            self.prefix.extend([key, ":"]);
            self.read(value, depth + 1)?;
            self.prefix.truncate(outer);
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, key: &str, text: Option<&str>, value: f32) {
        if value == 0.0 && self.zeros == Zeros::Skip {
            return;
        }
        let names = &mut self.batch.text;
        if !self.prefix.is_empty() {
            names.push_str(&self.prefix);
        }
        names.push_str(key);
        if let Some(text) = text {
            names.push(':');
            names.push_str(text);
        }
        self.batch.attributes.push((names.len(), value));
    }

    #[inline]
    fn extract_name<'a>(&self, name: &'a Bound<'_, PyAny>) -> PyResult<&'a str> {
        match name.cast_exact::<PyBytes>() {
            Ok(bytes) => {
                str::from_utf8(bytes.as_bytes()).map_err(|cause| self.location.error(cause))
            }
            Err(_) => self
                .location
                .extract_text(name, "a feature's name as a str"),
        }
    }

    fn extract_number(&self, key: &str, value: &Bound<'_, PyAny>) -> PyResult<f32> {
        let feature = || format!("the feature {:?}", self.prefix.clone() + key);
        let number: f64 = value.extract().map_err(|_| {
            let expected = format!("a str, number, bool, dict or list for {}", feature());
            self.location.type_error(expected, value)
        })?;
        if (number as f32).abs() <= MAX_VALUE {
            return Ok(number as f32);
        }
        let message = format!(
            "{} is {number}, and must be within ±{MAX_VALUE:e}",
            feature()
        );
        Err(self.location.error(message))
    }

    fn check_limits(&mut self, n_entries: usize, depth: usize) -> PyResult<()> {
        self.n_entries += n_entries;
        let message = if depth > MAX_DEPTH {
            format!("features are nested more than {MAX_DEPTH} deep")
        } else if self.n_entries > MAX_ENTRIES {
            format!("the token has more than {MAX_ENTRIES} features")
        } else {
            return Ok(());
        };
        Err(self.location.error(message))
    }
}

fn is_collection(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyDict>()
        || value.is_instance_of::<PyList>()
        || value.is_instance_of::<PyTuple>()
        || is_set(value)
}
