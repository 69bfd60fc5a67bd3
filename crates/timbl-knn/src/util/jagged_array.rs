//! A list of variable-length lists in one allocation.

use std::ops::{Index, Range};

/// Variable-length lists, stored contiguously.
#[derive(Clone, Debug)]
pub(crate) struct JaggedArray<T> {
    /// List i is `items[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> JaggedArray<T> {
    pub fn new() -> Self {
        Self {
            starts: vec![0],
            items: Vec::new(),
        }
    }

    /// Builds `n_lists` lists from `(list index, item)` pairs by a stable counting sort.
    pub fn from_pairs(n_lists: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self
    where
        T: Copy + Default,
    {
        let mut starts = vec![0; n_lists + 2];
        pairs
            .clone()
            .for_each(|(list, _)| starts[list as usize + 2] += 1);
        for idx in 2..starts.len() {
            starts[idx] += starts[idx - 1];
        }
        // `starts[i + 1]` is the write cursor of list i, and ends as the start of list i + 1.
        let mut items = vec![T::default(); starts[n_lists + 1] as usize];
        pairs.for_each(|(list, item)| {
            let cursor = &mut starts[list as usize + 1];
            items[*cursor as usize] = item;
            *cursor += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    /// Inserts `item` at `position` of the list at `idx`. It moves the items of all later lists.
    pub fn insert(&mut self, idx: usize, position: usize, item: T) {
        self.items
            .insert(self.starts[idx] as usize + position, item);
        self.starts[idx + 1..]
            .iter_mut()
            .for_each(|start| *start += 1);
    }

    pub fn get_mut(&mut self, idx: usize) -> &mut [T] {
        &mut self.items[self.starts[idx] as usize..self.starts[idx + 1] as usize]
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.iter_range(0..self.len())
    }

    /// Yields the lists whose indices are in `range`.
    #[inline]
    pub fn iter_range(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        let bounds = self.starts[range.start..range.end + 1].array_windows();
        bounds.map(|&[start, end]| &self.items[start as usize..end as usize])
    }

    /// Returns lists of the same lengths, with `convert` applied to each item.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> JaggedArray<U> {
        JaggedArray {
            starts: self.starts.clone(),
            items: self.items.iter().map(convert).collect(),
        }
    }

    /// The items of all lists.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T> Index<usize> for JaggedArray<T> {
    type Output = [T];

    #[inline]
    fn index(&self, idx: usize) -> &[T] {
        &self.items[self.starts[idx] as usize..self.starts[idx + 1] as usize]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for JaggedArray<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut array = Self::new();
        lists.into_iter().for_each(|list| array.push(list));
        array
    }
}
