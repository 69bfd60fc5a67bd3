//! Counts the records that are left out.

use crate::error::format_count;
use crate::{Corpus, Warning, WarningKind};

/// A number of records, and the line of the first.
#[derive(Default)]
pub(super) struct RecordCount {
    count: usize,
    first_line: Option<usize>,
}

impl RecordCount {
    pub(super) fn add(&mut self, line: usize) {
        self.count += 1;
        self.first_line.get_or_insert(line);
    }

    pub(super) fn append(&mut self, other: Self) {
        self.count += other.count;
        self.first_line = self.first_line.into_iter().chain(other.first_line).min();
    }

    /// Warns `corpus` that these records were left out, if there are any, and resets the count.
    pub(super) fn report(&mut self, corpus: &mut Corpus, kind: WarningKind, reason: &str) {
        if let Self {
            count,
            first_line: Some(line),
        } = std::mem::take(self)
        {
            let message = format!(
                "left out {} {reason}, first here",
                format_count(count, "record")
            );
            corpus.warn(Warning::new(kind, message).at_line(line));
        }
    }
}
