//! IB2's instance selection: a training row is selected if the rows selected before it misclassify
//! it.
//!
//! The index is built once over all rows, and searches skip those that are not selected.

use smallvec::SmallVec;

use crate::Error;
use crate::index::row_store::RowStore;
use crate::statistics::class_counts::ClassCount;

#[derive(Default)]
pub(crate) struct Ib2Selection {
    /// For each stored row, the class counts of its selected training rows.
    pub counts: Vec<SmallVec<ClassCount, 1>>,
    /// The stored rows with at least one selected training row.
    pub stored: Vec<u32>,
    /// For each training row, whether it is selected.
    pub has_row: Vec<bool>,
}

impl Ib2Selection {
    /// Selects the first `bootstrap` training rows, and each later row for which `is_misclassified`
    /// returns true. `classes` has each row's class.
    pub fn select(
        store: &RowStore,
        classes: &[u32],
        bootstrap: usize,
        mut is_misclassified: impl FnMut(&Self, usize) -> Result<bool, Error>,
    ) -> Result<Self, Error> {
        let mut selection = Self {
            counts: vec![SmallVec::new(); store.len()],
            stored: Vec::new(),
            has_row: vec![false; classes.len()],
        };
        for (row, (&class, &stored)) in classes.iter().zip(&store.of_row).enumerate() {
            if row < bootstrap || is_misclassified(&selection, row)? {
                selection.has_row[row] = true;
                let counts = &mut selection.counts[stored as usize];
                if counts.is_empty() {
                    selection.stored.push(stored);
                }
                match counts.iter_mut().find(|entry| entry.class == class) {
                    Some(entry) => entry.count += 1,
                    None => counts.push(ClassCount { class, count: 1 }),
                }
            }
        }
        Ok(selection)
    }
}
