//! One row of the sample that layout detection inspects.

use crate::rows::fields::{BLANKS, Row};
use crate::tags::tag::is_chunk_label;

/// A line of the sample, split.
pub(crate) struct SampleRow {
    pub(crate) line: usize,
    pub(crate) fields: Vec<String>,
    pub(crate) n_filled: usize,
}

impl SampleRow {
    pub(crate) fn new(line: usize, row: Row<'_>) -> Self {
        Self {
            line,
            fields: row.iter().map(str::to_owned).collect(),
            n_filled: row.n_filled(),
        }
    }

    /// A field without padding; empty if the row is too short.
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.fields
            .get(column)
            .map_or("", |field| field.trim_matches(BLANKS))
    }

    /// Whether no blank line, marker or comment separates it from `previous`.
    pub(crate) fn follows(&self, previous: &Self) -> bool {
        self.line == previous.line + 1
    }

    /// Whether it has this many fields, padding aside.
    pub(crate) fn fits(&self, field_count: usize) -> bool {
        (self.n_filled..=self.fields.len()).contains(&field_count)
    }

    /// The fields without trailing padding; at least one.
    pub(crate) fn filled(&self) -> &[String] {
        &self.fields[..self.n_filled]
    }

    pub(crate) fn last(&self) -> &str {
        &self.fields[self.n_filled - 1]
    }
}

/// Whether most rows end in `O` or a chunk label.
pub(crate) fn end_in_labels(rows: &[SampleRow]) -> bool {
    rows.iter().filter(|row| is_chunk_label(row.last())).count() * 2 > rows.len()
}
