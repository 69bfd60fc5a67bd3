//! A query, and the subset of training rows that its search covers.

use instances::Symbol;

use crate::index::features::feature_column::QueryValue;
use crate::index::ib2::Ib2Selection;
use crate::index::row_store::RowStore;
use crate::statistics::class_counts::ClassCount;

/// A row to classify.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub row: &'a [Symbol],
    /// The encoded values of the features in use, in the model's feature order.
    pub values: &'a [QueryValue<'a>],
    pub scope: Scope<'a>,
}

/// The training rows that may be a query's neighbours.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    All,
    /// The `rows` of a trie node, which equal the query on the first `depth` features. They begin
    /// at index `start` of `Trie::rows`, and `trie_positions` maps each stored row to an index
    /// there.
    Node {
        rows: &'a [u32],
        start: u32,
        trie_positions: &'a [u32],
        depth: usize,
    },
    /// The rows that IB2 has selected.
    Selected(&'a Ib2Selection),
    /// All rows except `row`. Without it, its stored row `stored` has the class counts `counts`.
    Without {
        row: u32,
        stored: u32,
        counts: &'a [ClassCount],
    },
}

impl<'a> Scope<'a> {
    /// The number of leading features that the trie matched, whose terms are 0.
    #[inline]
    pub fn n_matched_features(&self) -> usize {
        match *self {
            Self::Node { depth, .. } => depth,
            _ => 0,
        }
    }

    /// Returns the class counts of the training rows of `stored` that are in scope, which can be
    /// empty.
    #[inline]
    pub fn counts(&self, store: &'a RowStore, stored: u32) -> &'a [ClassCount] {
        match *self {
            Self::Node {
                rows,
                start,
                trie_positions,
                ..
            } if trie_positions[stored as usize].wrapping_sub(start) as usize >= rows.len() => &[],
            Self::Selected(selection) => &selection.counts[stored as usize],
            Self::Without {
                stored: left_out_stored,
                counts,
                ..
            } if left_out_stored == stored => counts,
            _ => &store.counts[stored as usize],
        }
    }

    /// Yields the training rows of `stored` that are in scope. `stored` itself must be in scope.
    pub fn members(self, store: &'a RowStore, stored: u32) -> impl Iterator<Item = usize> {
        let is_in_scope = move |&member: &usize| match self {
            Self::Selected(selection) => selection.has_row[member],
            Self::Without { row, .. } => member != row as usize,
            _ => true,
        };
        store.members[stored as usize]
            .iter()
            .map(|&member| member as usize)
            .filter(is_in_scope)
    }

    /// If the scope is so small that a linear scan beats the index, appends its stored rows to
    /// `list` and returns true.
    pub fn collect_if_small(&self, store: &RowStore, list: &mut Vec<u32>) -> bool {
        let max_rows = 128 + store.len() / 128;
        match *self {
            Self::Node { rows, .. } if rows.len() <= max_rows => {
                list.extend(rows.iter().filter_map(|&row| {
                    let stored = store.of_row[row as usize];
                    (store.first_row(stored) == row as usize).then_some(stored)
                }))
            }
            Self::Selected(selection) if selection.stored.len() <= max_rows => {
                list.extend(&selection.stored)
            }
            _ => return false,
        }
        true
    }
}
