//! A map from symbols to numbers.

use instances::{FastMap, Symbol};

/// A vocabulary's symbols are small integers, for which an array is faster than a hash table. The
/// array takes the symbols below this number, times the number of insertions plus 16.
const DENSE_SYMBOLS_PER_INSERTION: usize = 64;

/// Marks a symbol without a number.
const VACANT: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(crate) struct SymbolMap {
    dense: Vec<u32>,
    /// Read only for the symbols that `dense` lacks.
    sparse: FastMap<Symbol, u32>,
    n_insertions: usize,
}

impl SymbolMap {
    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<u32> {
        let dense = self
            .dense
            .get(symbol as usize)
            .filter(|&&number| number != VACANT);
        dense.or_else(|| self.sparse.get(&symbol)).copied()
    }

    /// Sets the number of `symbol`, which must be below `u32::MAX`.
    pub fn insert(&mut self, symbol: Symbol, number: u32) {
        let idx = symbol as usize;
        self.n_insertions += 1;
        if idx / DENSE_SYMBOLS_PER_INSERTION >= self.n_insertions + 16 && idx >= self.dense.len() {
            self.sparse.insert(symbol, number);
            return;
        }
        if idx >= self.dense.len() {
            self.dense.resize((idx + 1).next_power_of_two(), VACANT);
        }
        self.dense[idx] = number;
    }

    /// Returns the index of `symbol` in `symbols`, which this map indexes. A new symbol is appended.
    #[inline]
    pub fn intern(&mut self, symbol: Symbol, symbols: &mut Vec<Symbol>) -> u32 {
        self.get(symbol).unwrap_or_else(|| {
            self.insert(symbol, symbols.len() as u32);
            symbols.push(symbol);
            symbols.len() as u32 - 1
        })
    }
}

impl FromIterator<(Symbol, u32)> for SymbolMap {
    fn from_iter<I: IntoIterator<Item = (Symbol, u32)>>(pairs: I) -> Self {
        let mut map = Self::default();
        pairs
            .into_iter()
            .for_each(|(symbol, number)| map.insert(symbol, number));
        map
    }
}
