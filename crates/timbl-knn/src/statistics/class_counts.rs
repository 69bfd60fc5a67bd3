//! Class frequencies, overall and for each feature value or stored row.
//!
//! Classes and values are renumbered in order of first appearance. TiMBL sums and breaks ties in
//! that order, and the caller's symbols may come from a larger data set.

use instances::Symbol;

use crate::util::jagged_array::JaggedArray;
use crate::util::symbol_map::SymbolMap;

/// The number of training rows of one class in some set of rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ClassCount {
    pub class: u32,
    pub count: u32,
}

/// Returns the number of rows over all classes.
pub(crate) fn sum_counts(counts: &[ClassCount]) -> u32 {
    counts.iter().map(|entry| entry.count).sum()
}

/// Yields `counts` with one row of `class` removed, omitting zero counts.
pub(crate) fn remove_one(counts: &[ClassCount], class: u32) -> impl Iterator<Item = ClassCount> {
    let decrement = move |entry: &ClassCount| ClassCount {
        count: entry.count - u32::from(entry.class == class),
        ..*entry
    };
    counts.iter().map(decrement).filter(|entry| entry.count > 0)
}

/// The order in which classes and values are numbered.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Numbering {
    FirstAppearance,
    /// The order of the symbols, which all folds of a cross-validation share.
    Symbol,
}

impl Numbering {
    /// Replaces each symbol in `cells` by its index among the distinct symbols, and returns those.
    pub fn renumber(self, cells: &mut [Symbol]) -> Vec<Symbol> {
        let (mut numbers, mut distinct) = (SymbolMap::default(), Vec::new());
        for cell in cells.iter_mut() {
            *cell = numbers.intern(*cell, &mut distinct);
        }
        if self == Self::Symbol {
            let by_appearance = distinct.clone();
            distinct.sort_unstable();
            let find_rank =
                |symbol: &Symbol| distinct.partition_point(|other| other < symbol) as u32;
            let ranks: Vec<u32> = by_appearance.iter().map(find_rank).collect();
            cells
                .iter_mut()
                .for_each(|number| *number = ranks[*number as usize]);
        }
        distinct
    }
}

/// The classes of the training rows.
pub(crate) struct TrainingClasses {
    pub symbols: Vec<Symbol>,
    /// The number of rows of each class.
    pub frequencies: Vec<u32>,
    pub of_row: Vec<u32>,
    rows: JaggedArray<u32>,
}

impl TrainingClasses {
    pub fn new(symbol_of_row: &[Symbol], numbering: Numbering) -> Self {
        let mut of_row = symbol_of_row.to_vec();
        let symbols = numbering.renumber(&mut of_row);
        let rows = JaggedArray::from_pairs(symbols.len(), of_row.iter().copied().zip(0..));
        let frequencies = rows.iter().map(|rows| rows.len() as u32).collect();
        Self {
            symbols,
            frequencies,
            of_row,
            rows,
        }
    }

    pub fn len(&self) -> usize {
        self.symbols.len()
    }

    /// Appends a row of the class `symbol`, and returns the class's number. The row is not visible to
    /// [`count_by_group`](Self::count_by_group).
    pub fn push(&mut self, symbol: Symbol) -> u32 {
        let class = self
            .symbols
            .iter()
            .position(|&known| known == symbol)
            .unwrap_or(self.len());
        if class == self.len() {
            self.symbols.push(symbol);
            self.frequencies.push(0);
        }
        self.frequencies[class] += 1;
        self.of_row.push(class as u32);
        class as u32
    }

    /// For each of `n_groups` groups of rows, its class counts in class order.
    pub fn count_by_group(&self, n_groups: usize, group_of_row: &[u32]) -> JaggedArray<ClassCount> {
        if n_groups.saturating_mul(self.len()) <= group_of_row.len() {
            let mut cells = vec![0; n_groups * self.len()];
            for (&group, &class) in group_of_row.iter().zip(&self.of_row) {
                cells[group as usize * self.len() + class as usize] += 1;
            }
            return cells.chunks_exact(self.len()).map(nonzero_counts).collect();
        }
        // Iterating by class keeps each group's list sorted by class.
        let mut entries: Vec<(u32, ClassCount)> = Vec::new();
        let mut last_entry = vec![0; n_groups];
        for (class, rows) in (0..).zip(self.rows.iter()) {
            let n_earlier = entries.len() as u32;
            for &row in rows {
                let group = group_of_row[row as usize];
                let last = &mut last_entry[group as usize];
                if *last <= n_earlier {
                    entries.push((group, ClassCount { class, count: 0 }));
                    *last = entries.len() as u32;
                }
                entries[*last as usize - 1].1.count += 1;
            }
        }
        JaggedArray::from_pairs(n_groups, entries.iter().copied())
    }
}

/// Converts `cells`, a dense count for each class, to its non-zero entries.
pub(crate) fn nonzero_counts(cells: &[u32]) -> impl Iterator<Item = ClassCount> {
    let entries = (0..)
        .zip(cells)
        .map(|(class, &count)| ClassCount { class, count });
    entries.filter(|entry| entry.count > 0)
}
