//! Evaluates a source at one token, for callers that read too few tokens to justify a whole track.

use instances::{Symbol, UNKNOWN};
use iob_io::{Matching, Sentence};

use crate::extract::transform::{TransformChain, classify_capitalisation};
use crate::resources::class_tables::ClassTables;
use crate::symbols::value_table::ValueTable;
use crate::template::source::{Input, Source};

impl Source {
    pub(crate) fn symbol_at(
        &self,
        values: &ValueTable,
        matching: Matching,
        class_tables: &ClassTables,
        sentence: Sentence<'_>,
        token_idx: usize,
    ) -> Symbol {
        let (Input::Column(column), true) = (self.input, self.is_local()) else {
            return UNKNOWN;
        };
        let cell = |idx| matching.apply(sentence.cell(idx, column));
        let mut chain = TransformChain::new(&self.transforms, class_tables);
        let own_cell = cell(token_idx);
        let mut value = chain.apply(&own_cell);
        if self.terminal_step.is_some() {
            let [first, later] = classify_capitalisation(value);
            let is_word = |idx| chain.apply(&cell(idx)).contains(char::is_alphanumeric);
            let has_earlier_word = first != later && (0..token_idx).rev().any(is_word);
            value = if has_earlier_word { later } else { first };
        }
        values.get(value).unwrap_or(UNKNOWN)
    }
}
