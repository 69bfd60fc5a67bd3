//! Tables with named, typed columns: ARFF, CSV and C4.5.
//!
//! Each format fills a [`grid::Grid`] of interned text. What the columns mean is then decided in
//! one module, [`build`], from their distinct values.

mod arff;
mod build;
mod c45;
mod csv;
mod csv_dialect;
mod error;
mod grid;
mod number_format;
mod warnings;

use crate::{FeatureKind, Instances, Schema};

pub use arff::read_arff;
pub use c45::C45Names;
pub use csv::read_csv;
pub use error::{Hint, TableError, TableWarning};

/// The names, kinds and values of a table's columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableSchema {
    /// The features and the classes.
    pub schema: Schema,
    /// The name of the class column.
    pub class_name: String,
}

/// A table that was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The names of the columns and symbols.
    pub heading: TableSchema,
    /// The rows. A missing value or class is [`UNKNOWN`](crate::UNKNOWN).
    pub instances: Instances,
    /// The weight of each row, if the table has any.
    pub weights: Option<Vec<f64>>,
    /// The warnings about skipped or suspicious input.
    pub warnings: Vec<TableWarning>,
}

/// How to read a table. A column is given by its name, or else by its number from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableOptions {
    /// The class column. By default the last that is neither ignored nor the weight.
    pub class: Option<String>,
    /// A column of row weights.
    pub weight: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns whose kind is not to be declared or inferred.
    pub kinds: Vec<(String, FeatureKind)>,
    /// The heading of the training table, when reading one to classify. Its columns are then found
    /// by name and others left out, its symbols keep their numbers, and the class and weight may be
    /// absent. `class`, `ignore` and `kinds` are not used.
    pub like: Option<TableSchema>,
    /// CSV: the byte between fields. By default the comma, semicolon, tab or bar that fits best.
    pub separator: Option<u8>,
    /// CSV: the decimal mark. By default the one that the numbers show.
    pub decimal: Option<DecimalMark>,
    /// CSV: whether the first row names the columns. By default, unless it looks like the others.
    pub header: Option<bool>,
    /// CSV: the text of a missing value, besides an empty cell. By default `?`.
    pub missing: Option<String>,
}

/// The separator between the integer and the fractional part of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in 1,234.5.
    Point,
    /// As in 1.234,5.
    Comma,
}
