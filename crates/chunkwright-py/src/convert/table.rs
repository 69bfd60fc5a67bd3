//! Rows of Python values as the learners' rows of symbols.

use std::fmt::{Display, Write};

use instances::{Feature, FeatureKind, Instances, Rows, Schema, Symbol, UNKNOWN};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyList};

use super::location::{as_string, get_type_name};
use crate::errors::{InputError, InputTypeError, to_value_error};

/// A list or tuple for each row, with a cell for each feature.
pub type Cells<'py> = Bound<'py, PyList>;

/// The handling of `None` and NaN.
#[derive(Clone, Copy, PartialEq)]
pub enum Missing {
    /// They match no condition.
    Unknown,
    /// They are the value `?`, which no numeric column may have.
    Value,
}

/// A training table, as `_table.py` prepares it.
#[derive(FromPyObject)]
pub struct TrainingTable<'py> {
    names: Vec<String>,
    is_numeric: Vec<bool>,
    cells: Cells<'py>,
    class_names: Vec<String>,
    classes: Vec<Symbol>,
}

impl TrainingTable<'_> {
    pub fn read(self, missing: Missing) -> PyResult<(Instances, Schema)> {
        let mut schema = Schema::default();
        for (name, is_numeric) in self.names.into_iter().zip(self.is_numeric) {
            let mut feature = Feature {
                name,
                ..Feature::default()
            };
            if is_numeric {
                feature.kind = FeatureKind::Numeric;
            }
            schema.features.push(feature);
        }
        for name in &self.class_names {
            schema.classes.intern(name);
        }
        let rows = read_rows(&self.cells, &mut schema, missing)?;
        Ok((
            Instances::new(rows, self.classes).map_err(to_value_error)?,
            schema,
        ))
    }
}

/// Adds new values to `schema`.
pub fn read_rows(cells: &Cells<'_>, schema: &mut Schema, missing: Missing) -> PyResult<Rows> {
    let mut rows = Rows::with_capacity(schema.features.len(), cells.len());
    let (mut row, mut buffer) = (Vec::new(), String::new());
    for (row_idx, values) in cells.iter().enumerate() {
        row.clear();
        for (feature, value) in schema.features.iter_mut().zip(values.try_iter()?) {
            let value = value?;
            row.push(Cell { value, row_idx }.to_symbol(feature, missing, &mut buffer)?);
        }
        rows.push(&row).map_err(to_value_error)?;
        if row_idx % 256 == 0 {
            cells.py().check_signals()?;
        }
    }
    Ok(rows)
}

struct Cell<'py> {
    value: Bound<'py, PyAny>,
    row_idx: usize,
}

impl Cell<'_> {
    fn to_symbol(
        &self,
        feature: &mut Feature,
        missing: Missing,
        buffer: &mut String,
    ) -> PyResult<Symbol> {
        let is_numeric = feature.kind == FeatureKind::Numeric;
        let text = match self.to_text(feature, buffer)? {
            Some(text) => text,
            None if missing == Missing::Unknown => return Ok(UNKNOWN),
            None if is_numeric => {
                let message = "a number is missing (NaN or None); fill it in, or list the column in `categorical`";
                return Err(InputError::new_err(self.format_message(feature, message)));
            }
            None => "?",
        };
        Ok(feature.values.intern(text))
    }

    /// `None` for a missing value. Equal numbers have the same text, whatever their types.
    fn to_text<'a>(
        &'a self,
        feature: &Feature,
        buffer: &'a mut String,
    ) -> PyResult<Option<&'a str>> {
        let (value, is_numeric) = (&self.value, feature.kind == FeatureKind::Numeric);
        let wrong_type = |expected| {
            let message = format!("expected {expected}, found {}", get_type_name(value));
            InputTypeError::new_err(self.format_message(feature, message))
        };
        if value.is_none() {
            return Ok(None);
        }
        if let Some(string) = as_string(value) {
            if is_numeric {
                return Err(wrong_type("a number, as in training"));
            }
            let text = string.to_str();
            return (text.map(Some))
                .map_err(|cause| InputError::new_err(self.format_message(feature, cause)));
        }
        buffer.clear();
        // Long identifiers would lose digits as floats.
        let integer = (!value.is_instance_of::<PyFloat>()).then(|| value.extract::<i128>().ok());
        let written = if let Ok(flag) = value.cast::<PyBool>() {
            write!(buffer, "{}", u8::from(flag.is_true()))
        } else if let Some(integer) = integer.flatten() {
            write!(buffer, "{integer}")
        } else {
            let number: f64 = value
                .extract()
                .map_err(|_| wrong_type("a string or a number"))?;
            if number.is_nan() {
                return Ok(None);
            }
            if is_numeric && number.abs() > timbl_knn::MAX_NUMBER {
                let message = format!("{number:e} is beyond ±{:e}", timbl_knn::MAX_NUMBER);
                return Err(InputError::new_err(self.format_message(feature, message)));
            }
            // Adding zero turns -0 into 0.
            write!(buffer, "{}", number + 0.0)
        };
        written.map_err(to_value_error)?;
        Ok(Some(buffer))
    }

    fn format_message(&self, feature: &Feature, message: impl Display) -> String {
        format!(
            "X, row {}, column {:?}: {message}",
            self.row_idx, feature.name
        )
    }
}
