//! The training rows, indexed by row and by term. A term is an attribute that a stump may test.

use instances::{FastMap, SparseRows, Symbol};

use crate::Error;
use crate::attributes::{count_attributes, present_attributes};

/// The distinct terms, in the order of their attributes.
///
/// Of attributes that occur in exactly the same rows only the first is a term: it wins every tie.
pub(crate) struct AttributeIndex {
    pub attributes: Vec<Symbol>,
    /// The rows of each term, ascending.
    pub rows: JaggedArray,
    /// The terms of each row.
    pub terms_by_row: JaggedArray,
}

/// Lists with fixed capacities in one allocation.
#[derive(Clone)]
pub(crate) struct JaggedArray {
    /// The start and the current end of each list in `items`.
    bounds: Vec<(usize, usize)>,
    items: Vec<u32>,
}

impl AttributeIndex {
    pub fn new(rows: &SparseRows) -> Result<Self, Error> {
        let mut by_attribute =
            JaggedArray::with_capacities(count_attributes(rows)?, rows.attributes());
        for (row_idx, row) in (0..).zip(rows.iter()) {
            for attribute in present_attributes(row) {
                if by_attribute.get(attribute as usize).last() != Some(&row_idx) {
                    by_attribute.push(attribute as usize, row_idx);
                }
            }
        }

        let mut seen = FastMap::default();
        let (mut attributes, mut bounds, mut items) = (Vec::new(), Vec::new(), Vec::new());
        for (attribute, list) in (0..).zip(by_attribute.iter()) {
            if !list.is_empty() && seen.insert(list, ()).is_none() {
                attributes.push(attribute);
                bounds.push((items.len(), items.len() + list.len()));
                items.extend_from_slice(list);
            }
        }
        if attributes.is_empty() {
            return Err(Error::Empty);
        }

        let by_term = JaggedArray { bounds, items };
        let mut terms_by_row = JaggedArray::with_capacities(rows.len(), &by_term.items);
        for (term, list) in (0..).zip(by_term.iter()) {
            list.iter()
                .for_each(|&row| terms_by_row.push(row as usize, term));
        }
        Ok(Self {
            attributes,
            rows: by_term,
            terms_by_row,
        })
    }

    /// The rows that lack `term`, ascending.
    pub fn rows_without(&self, term: usize) -> Vec<u32> {
        let mut rows = Vec::with_capacity(self.terms_by_row.len() - self.rows.get(term).len());
        let mut start = 0;
        for &row in self.rows.get(term) {
            rows.extend(start..row);
            start = row + 1;
        }
        rows.extend(start..self.terms_by_row.len() as u32);
        rows
    }
}

impl JaggedArray {
    /// Creates `n_lists` empty lists. The capacity of each is the number of times its index occurs
    /// in `owners`.
    fn with_capacities(n_lists: usize, owners: &[u32]) -> Self {
        let mut bounds = vec![(0, 0); n_lists];
        owners
            .iter()
            .for_each(|&owner| bounds[owner as usize].1 += 1);
        let mut start = 0;
        for bound in &mut bounds {
            let capacity = bound.1;
            *bound = (start, start);
            start += capacity;
        }
        Self {
            bounds,
            items: vec![0; start],
        }
    }

    pub fn len(&self) -> usize {
        self.bounds.len()
    }

    #[inline(always)]
    pub fn get(&self, list: usize) -> &[u32] {
        let (start, end) = self.bounds[list];
        &self.items[start..end]
    }

    #[inline(always)]
    pub fn push(&mut self, list: usize, item: u32) {
        let end = &mut self.bounds[list].1;
        self.items[*end] = item;
        *end += 1;
    }

    /// Replaces a list by those of `items` that are not `sentinel`. The list must have capacity for
    /// all of `items`.
    #[inline(always)]
    pub fn refill(&mut self, list: usize, items: impl Iterator<Item = u32>, sentinel: u32) {
        let mut end = self.bounds[list].0;
        for item in items {
            // Sentinels are overwritten, since a branch on them could not be predicted.
            self.items[end] = item;
            end += usize::from(item != sentinel);
        }
        self.bounds[list].1 = end;
    }

    fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).map(|list| self.get(list))
    }
}
