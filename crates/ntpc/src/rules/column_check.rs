//! Detects a column of labels at an index where rules read a feature.

use iob_io::{Corpus, Sentence, Tag};
use rustc_hash::FxHashSet;

use crate::error::Error;
use crate::rules::{Action, Rules};

impl Rules {
    /// Checks the feature columns of `tagged`, whose labels are the predictions. If a file has gold labels but
    /// fewer features than the rules were learned with, the gold column is read as a feature.
    ///
    /// A column counts as labels if it agrees with most predictions. That is allowed if the rules expect label
    /// types there, as when they read another tagger's output.
    ///
    /// # Errors
    /// [`Error::LabelsAsFeature`] for the first column that holds labels where rules expect none.
    pub fn check_columns(&self, tagged: &Corpus) -> Result<(), Error> {
        let predictions = || {
            tagged
                .sentences()
                .flat_map(Sentence::labels)
                .map(|label| self.get_type(label))
        };
        for column in 1..self.n_columns().min(tagged.n_columns()) {
            let cells = || {
                tagged
                    .sentences()
                    .flat_map(|sentence| sentence.column(column))
                    .map(|cell| self.get_type(cell))
            };
            let n_agreeing = cells()
                .zip(predictions())
                .filter(|(cell, label)| cell == label)
                .count();
            if 2 * n_agreeing <= tagged.n_tokens() {
                continue;
            }
            let action_types = self.entries.iter().filter_map(|entry| match &entry.action {
                Action::Set(name) => Some(self.get_type(name)),
                Action::Move(_) => None,
            });
            let types = FxHashSet::from_iter(cells().chain(predictions()).chain(action_types));
            let expected = || {
                self.get_expected_values(column)
                    .filter(|&value| value != "O")
            };
            if let Some(value) = expected().next()
                && !expected().any(|value| types.contains(self.get_type(value)))
            {
                return Err(Error::LabelsAsFeature {
                    corpus: tagged.name().to_owned(),
                    column,
                    expected: value.to_owned(),
                });
            }
        }
        Ok(())
    }

    /// The values of the conditions that read `column`.
    fn get_expected_values(&self, column: usize) -> impl Iterator<Item = &str> {
        let conditions = self.entries.iter().flat_map(|entry| &entry.conditions);
        conditions.filter_map(move |(operand_idx, value)| {
            let source = self.operand_set.list[*operand_idx].source()?;
            value
                .as_deref()
                .filter(|_| source.n_columns() == column + 1)
        })
    }

    fn get_type<'a>(&self, label: &'a str) -> &'a str {
        self.scheme
            .and_then(|_| Tag::parse(label).kind())
            .unwrap_or(label)
    }
}
