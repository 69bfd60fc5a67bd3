//! A table's cells as interned text, before column roles and types are assigned.

use super::error::quote_truncated;
use super::{TableError, TableWarning};
use crate::limits::{MAX_TABLE_CELLS, MAX_TABLE_COLUMNS};
use crate::{FastMap, FeatureKind, Symbol, UNKNOWN, Vocabulary};

#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub columns: Vec<Column>,
    /// In row-major order.
    pub cells: Vec<Symbol>,
    /// The line of each row.
    pub lines: Vec<usize>,
    /// The weights that the format itself gives, up to the last row that has one.
    pub weights: Vec<f64>,
    /// The class column, if the format names one.
    pub class: Option<usize>,
    /// Whether `1.234` may be a whole number.
    pub may_use_decimal_comma: bool,
    pub warnings: Vec<TableWarning>,
    positions: FastMap<String, usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    pub name: String,
    /// `None` if it is to be inferred.
    pub kind: Option<FeatureKind>,
    pub is_ignored: bool,
    /// Whether its values were declared, so that no other may occur.
    pub is_closed: bool,
    pub values: Vocabulary,
    /// The line on which each value first occurs.
    pub first_lines: Vec<usize>,
}

impl Column {
    pub fn new(name: &str, kind: Option<FeatureKind>) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            ..Self::default()
        }
    }

    /// A nominal column that has only these values.
    pub fn closed<'a>(name: &str, values: impl Iterator<Item = &'a str>, line: usize) -> Self {
        let mut column = Self::new(name, Some(FeatureKind::Nominal));
        values.for_each(|value| _ = column.values.intern(value));
        column.first_lines = vec![line; column.values.len()];
        column.is_closed = true;
        column
    }

    /// The symbol of a cell, which is `None` if it is missing.
    #[inline]
    pub fn intern(&mut self, cell: Option<&str>, line: usize) -> Result<Symbol, TableError> {
        let Some(cell) = cell else { return Ok(UNKNOWN) };
        let symbol = self.values.intern(cell);
        if symbol as usize == self.first_lines.len() {
            self.first_lines.push(line);
            if self.is_closed {
                return Err(
                    self.build_value_error(symbol, "which is not among its declared values")
                );
            }
        }
        Ok(symbol)
    }

    /// An error at the first occurrence of a value.
    pub fn build_value_error(&self, value: Symbol, why: &str) -> TableError {
        let text = quote_truncated(self.values.name(value).unwrap_or_default());
        TableError::new(format!(
            "column {} has {text}, {why}",
            quote_truncated(&self.name)
        ))
        .at_line(self.first_lines[value as usize])
    }
}

impl Grid {
    pub fn add_column(&mut self, column: Column) -> Result<(), TableError> {
        check_width(self.columns.len() + 1)?;
        if self
            .positions
            .insert(column.name.clone(), self.columns.len())
            .is_some()
        {
            return Err(TableError::new(format!(
                "two columns are named {}",
                quote_truncated(&column.name)
            )));
        }
        self.columns.push(column);
        Ok(())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn n_rows(&self) -> usize {
        self.lines.len()
    }

    pub fn cells_of(&self, column: usize) -> impl Iterator<Item = Symbol> {
        self.cells
            .iter()
            .copied()
            .skip(column)
            .step_by(self.columns.len())
    }

    /// Rejects a table that would have this many rows.
    pub fn check_rows(&self, n_rows: usize) -> Result<(), TableError> {
        if n_rows.saturating_mul(self.columns.len()) > MAX_TABLE_CELLS {
            return Err(TableError::new(format!(
                "the table has more cells than the limit of {MAX_TABLE_CELLS}"
            )));
        }
        Ok(())
    }

    pub fn push_row<'a>(
        &mut self,
        cells: impl ExactSizeIterator<Item = Option<&'a str>>,
        line: usize,
    ) -> Result<(), TableError> {
        let (found, expected) = (cells.len(), self.columns.len());
        if found != expected {
            let message = format!("found {found} fields, but the table has {expected} columns");
            return Err(TableError::new(message).at_line(line));
        }
        self.check_rows(self.n_rows() + 1)
            .map_err(|error| error.at_line(line))?;
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            self.cells.push(column.intern(cell, line)?);
        }
        self.lines.push(line);
        Ok(())
    }
}

pub fn check_width(n_columns: usize) -> Result<(), TableError> {
    if n_columns > MAX_TABLE_COLUMNS {
        return Err(TableError::new(format!(
            "the table has more columns than the limit of {MAX_TABLE_COLUMNS}"
        )));
    }
    Ok(())
}

/// The lines with their numbers, after any byte order mark. They may end in LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> + Clone {
    let lines = text.trim_start_matches('\u{feff}').split('\n');
    (lines.flat_map(|line| line.trim_end_matches('\r').split('\r'))).zip(1..)
}
