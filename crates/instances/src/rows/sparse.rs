use std::convert::identity;

use crate::limits::MAX_VALUE;
use crate::{Error, Rows, Symbol};

/// Rows that each list any number of attributes, with a real value for each.
///
/// Attributes are numbered densely from 0, as by a [`Vocabulary`](crate::Vocabulary). One that is
/// listed twice counts twice. Values take no memory or time until one of them is not 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SparseRows {
    /// Where each row ends in `attributes`.
    ends: Vec<usize>,
    attributes: Vec<Symbol>,
    /// One for each of `attributes`, or empty while all are 1.
    values: Vec<f32>,
}

/// One row of [`SparseRows`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseRow<'a> {
    attributes: &'a [Symbol],
    values: &'a [f32],
}

impl SparseRows {
    /// Gives each value of each column an attribute: symbol `s` of a column becomes `s` plus the
    /// sizes of the columns before it. Symbols beyond their column's size, such as
    /// [`UNKNOWN`](crate::UNKNOWN), are skipped. Use the same sizes for training and test rows.
    ///
    /// # Errors
    /// [`Error::Width`] unless there is one size a column, and [`Error::TooManyAttributes`] if
    /// their sum is not a [`Symbol`].
    pub fn from_rows(rows: &Rows, column_sizes: &[usize]) -> Result<Self, Error> {
        if column_sizes.len() != rows.width() {
            return Err(Error::Width {
                expected: column_sizes.len(),
                found: rows.width(),
            });
        }
        let mut columns = Vec::with_capacity(rows.width());
        let mut first: Symbol = 0;
        for &size in column_sizes {
            let size = Symbol::try_from(size).map_err(|_| Error::TooManyAttributes)?;
            columns.push((first, size));
            first = first.checked_add(size).ok_or(Error::TooManyAttributes)?;
        }
        let mut sparse = Self::with_capacity(rows.len(), rows.len() * rows.width());
        for row in rows.iter() {
            let cells = row.iter().zip(&columns);
            let known = cells.filter(|&(symbol, (_, size))| symbol < size);
            sparse.push(known.map(|(symbol, (first, _))| first + symbol));
        }
        Ok(sparse)
    }

    /// No rows, with capacity for `n_rows` that list `n_entries` attributes in all.
    pub fn with_capacity(n_rows: usize, n_entries: usize) -> Self {
        Self {
            ends: Vec::with_capacity(n_rows),
            attributes: Vec::with_capacity(n_entries),
            values: Vec::new(),
        }
    }

    /// Appends a row whose attributes all have the value 1.
    #[inline]
    pub fn push(&mut self, attributes: impl IntoIterator<Item = Symbol>) {
        self.attributes.extend(attributes);
        if self.has_values() {
            self.values.resize(self.attributes.len(), 1.0);
        }
        self.ends.push(self.attributes.len());
    }

    /// Appends a row of attributes with their values.
    ///
    /// # Errors
    /// [`Error::Value`] if a value is not a number or is beyond [`MAX_VALUE`]. No row is added.
    pub fn push_values(&mut self, entries: &[(Symbol, f32)]) -> Result<(), Error> {
        let allowed = -MAX_VALUE..=MAX_VALUE;
        if let Some(&(attribute, value)) = entries.iter().find(|e| !allowed.contains(&e.1)) {
            return Err(Error::Value { attribute, value });
        }
        self.add_values(entries.iter().map(|entry| entry.1));
        self.push(entries.iter().map(|entry| entry.0));
        Ok(())
    }

    /// Appends a copy of `row` with each attribute renumbered by `map`, followed by `more`
    /// attributes with the value 1.
    #[inline]
    pub fn push_mapped(
        &mut self,
        row: SparseRow<'_>,
        map: impl FnMut(Symbol) -> Symbol,
        more: impl IntoIterator<Item = Symbol>,
    ) {
        self.add_values(row.values.iter().copied());
        self.push(row.attributes.iter().copied().map(map).chain(more));
    }

    /// Stores the values of the row about to be pushed, unless all are 1.
    #[inline]
    fn add_values(&mut self, values: impl Iterator<Item = f32> + Clone) {
        if values.clone().any(|value| value != 1.0) {
            self.values.resize(self.attributes.len(), 1.0);
            self.values.extend(values);
        }
    }

    /// Appends all rows of `other`.
    pub fn append(&mut self, other: &Self) {
        other
            .iter()
            .for_each(|row| self.push_mapped(row, identity, []));
    }

    /// Removes all rows and keeps the memory.
    pub fn clear(&mut self) {
        self.ends.clear();
        self.attributes.clear();
        self.values.clear();
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The attributes of all rows, row after row.
    pub fn attributes(&self) -> &[Symbol] {
        &self.attributes
    }

    /// Whether any value is not 1.
    #[inline]
    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// One row.
    ///
    /// # Panics
    /// Like a slice, if `row_idx` is out of range.
    #[inline]
    pub fn row(&self, row_idx: usize) -> SparseRow<'_> {
        let start = row_idx.checked_sub(1).map_or(0, |idx| self.ends[idx]);
        let entries = start..self.ends[row_idx];
        SparseRow {
            attributes: &self.attributes[entries.clone()],
            values: self.values.get(entries).unwrap_or_default(),
        }
    }

    /// All rows, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = SparseRow<'_>> + Clone {
        (0..self.len()).map(|row_idx| self.row(row_idx))
    }

    /// A copy of the given rows, in the given order.
    ///
    /// # Panics
    /// Like a slice, if an index is out of range.
    pub fn select(&self, row_indices: &[usize]) -> Self {
        let rows = row_indices.iter().map(|&row_idx| self.row(row_idx));
        let n_entries = rows.clone().map(|row| row.attributes.len()).sum();
        let mut selected = Self::with_capacity(row_indices.len(), n_entries);
        rows.for_each(|row| selected.push_mapped(row, identity, []));
        selected
    }
}

impl<'a> SparseRow<'a> {
    /// The row's attributes.
    #[inline]
    pub fn attributes(self) -> &'a [Symbol] {
        self.attributes
    }

    /// Each attribute with its value.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = (Symbol, f32)> + Clone + 'a {
        let value = move |idx| self.values.get(idx).copied().unwrap_or(1.0);
        let attributes = self.attributes.iter().enumerate();
        attributes.map(move |(idx, &attribute)| (attribute, value(idx)))
    }
}
