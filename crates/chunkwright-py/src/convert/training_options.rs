//! The keyword arguments of `Tagger.train` and `Corrector.learn`, parsed by [`TRAINING_OPTIONS`].

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use chunkwright::{Choices, OptionGroup, TRAINING_OPTIONS, TrainingOption};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::resources::parse_file;
use crate::errors::to_pipeline_error;

/// The given options, with their values as the text that the command would receive.
pub struct OptionValues(Vec<(&'static TrainingOption, OsString)>);

/// A [`PyErr`] that [`Choices::from_options`] can create from its own errors.
struct OptionError(PyErr);

/// Each option's keyword, and whether `Corrector.learn` takes it.
#[pyfunction]
pub fn list_training_options() -> Vec<(&'static str, bool)> {
    let options = TRAINING_OPTIONS.iter();
    (options.map(|option| (option.keyword, option.group == OptionGroup::Rules))).collect()
}

impl OptionValues {
    /// An entry whose value is `None` counts as not given.
    pub fn from_dict(keywords: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut values = Vec::new();
        for (keyword, value) in keywords.iter().filter(|(_, value)| !value.is_none()) {
            let keyword: &str = keyword.extract()?;
            let option = (TRAINING_OPTIONS.iter())
                .find(|option| option.keyword == keyword)
                .ok_or_else(|| PyTypeError::new_err(format!("unknown option {keyword:?}")))?;
            let text = if let Ok(flag) = value.extract::<bool>() {
                flag.to_string().into()
            } else if let Ok(path) = value.extract::<PathBuf>() {
                path.into()
            } else {
                value.str()?.extract()?
            };
            values.push((option, text));
        }
        Ok(Self(values))
    }

    /// Parses the values, and reads the template files that they name.
    pub fn parse(&self) -> PyResult<Choices> {
        let values = self.0.iter().map(|(option, text)| (*option, &**text));
        let choices = Choices::from_options(values, |_, path| {
            let copy = |name: &str, bytes: &[u8]| (name.to_owned(), bytes.to_vec());
            parse_file(Path::new(path), copy).map_err(OptionError)
        });
        choices.map_err(|error| error.0)
    }
}

impl From<chunkwright::Error> for OptionError {
    fn from(error: chunkwright::Error) -> Self {
        Self(to_pipeline_error(error))
    }
}
