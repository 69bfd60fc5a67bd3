use crate::{Error, Symbol};

/// Rows of symbols, all of one width.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    width: usize,
    len: usize,
    /// In row-major order.
    values: Vec<Symbol>,
}

impl Rows {
    /// An empty table of `width` features.
    pub fn new(width: usize) -> Self {
        Self::with_capacity(width, 0)
    }

    /// An empty table with capacity for `n_rows` rows.
    pub fn with_capacity(width: usize, n_rows: usize) -> Self {
        Self {
            width,
            len: 0,
            values: Vec::with_capacity(width * n_rows),
        }
    }

    /// Appends a row.
    ///
    /// # Errors
    /// [`Error::Width`] if the row's width is not the table's.
    #[inline]
    pub fn push(&mut self, row: &[Symbol]) -> Result<(), Error> {
        if row.len() != self.width {
            return Err(Error::Width {
                expected: self.width,
                found: row.len(),
            });
        }
        self.values.extend_from_slice(row);
        self.len += 1;
        Ok(())
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One row.
    ///
    /// # Panics
    /// Like a slice, if `row_idx` is out of range.
    #[inline]
    pub fn row(&self, row_idx: usize) -> &[Symbol] {
        &self.values[row_idx * self.width..][..self.width]
    }

    /// All rows, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Symbol]> + Clone {
        (0..self.len).map(|row_idx| self.row(row_idx))
    }

    /// A copy of the given rows, in the given order.
    ///
    /// # Panics
    /// Like a slice, if an index is out of range.
    pub fn select(&self, row_indices: &[usize]) -> Self {
        let mut values = Vec::with_capacity(self.width * row_indices.len());
        for &row_idx in row_indices {
            values.extend_from_slice(self.row(row_idx));
        }
        Self {
            width: self.width,
            len: row_indices.len(),
            values,
        }
    }
}

/// Rows with a class each: what a learner is trained on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instances {
    rows: Rows,
    classes: Vec<Symbol>,
}

impl Instances {
    /// Gives each row its class.
    ///
    /// # Errors
    /// [`Error::Length`] unless there is one class a row.
    pub fn new(rows: Rows, classes: Vec<Symbol>) -> Result<Self, Error> {
        if rows.len() != classes.len() {
            return Err(Error::Length {
                rows: rows.len(),
                found: classes.len(),
            });
        }
        Ok(Self { rows, classes })
    }

    /// The features.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The class of each row.
    pub fn classes(&self) -> &[Symbol] {
        &self.classes
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Adds the instances of `more` at the end.
    ///
    /// # Errors
    /// [`Error::Width`] if their rows have another width.
    pub fn append(&mut self, more: &Self) -> Result<(), Error> {
        more.rows.iter().try_for_each(|row| self.rows.push(row))?;
        self.classes.extend(&more.classes);
        Ok(())
    }

    /// A copy of the given instances, in the given order.
    ///
    /// # Panics
    /// Like a slice, if an index is out of range.
    pub fn select(&self, row_indices: &[usize]) -> Self {
        Self {
            rows: self.rows.select(row_indices),
            classes: row_indices
                .iter()
                .map(|&row_idx| self.classes[row_idx])
                .collect(),
        }
    }
}
