//! Maps values to symbols: by interning in training, and read-only in prediction.

use instances::{Symbol, UNKNOWN};

use crate::symbols::value_table::ValueTable;

pub(crate) trait SymbolLookup {
    fn get_symbol(&mut self, value: &str) -> Symbol;

    fn get_symbols<'a>(&mut self, values: impl Iterator<Item = &'a str> + Clone) -> Vec<Symbol> {
        values.map(|value| self.get_symbol(value)).collect()
    }
}

impl<F: FnMut(&str) -> Symbol> SymbolLookup for F {
    fn get_symbol(&mut self, value: &str) -> Symbol {
        self(value)
    }
}

/// Returns [`UNKNOWN`] for a value that is not in the table.
pub(crate) struct ReadOnlyLookup<'a>(pub(crate) &'a ValueTable);

impl SymbolLookup for ReadOnlyLookup<'_> {
    fn get_symbol(&mut self, value: &str) -> Symbol {
        self.0.get(value).unwrap_or(UNKNOWN)
    }

    fn get_symbols<'a>(&mut self, values: impl Iterator<Item = &'a str> + Clone) -> Vec<Symbol> {
        self.0.get_all(values)
    }
}
