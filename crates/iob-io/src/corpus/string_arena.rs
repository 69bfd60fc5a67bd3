//! An arena that stores many short strings in one allocation.

use std::ops::Range;

/// Cell `i` is `text[offsets[i]..offsets[i + 1]]`: `the`, `DT`, `cat` and `NN` are `theDTcatNN` with offsets `0 3 5 8 10`.
///
/// Callers keep the text near [`MAX_TEXT_BYTES`](crate::MAX_TEXT_BYTES) at most, so that offsets fit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StringArena {
    text: String,
    offsets: Vec<u32>,
}

impl StringArena {
    pub(crate) fn with_capacity(n_cells: usize, n_bytes: usize) -> Self {
        let mut offsets = Vec::with_capacity(n_cells + 1);
        offsets.push(0);
        Self {
            text: String::with_capacity(n_bytes),
            offsets,
        }
    }

    pub(crate) fn reserve(&mut self, n_cells: usize, n_bytes: usize) {
        self.offsets.reserve(n_cells);
        self.text.reserve(n_bytes);
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> &str {
        &self.text[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }

    #[inline]
    pub(crate) fn is_empty_at(&self, index: usize) -> bool {
        self.offsets[index] == self.offsets[index + 1]
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: &str) {
        self.push_from(cell, cell);
    }

    /// Faster than [`push`](Self::push) if `cell` is a slice of `source`.
    #[inline(always)]
    pub(crate) fn push_from(&mut self, source: &str, cell: &str) {
        push_slice::<16>(&mut self.text, source, cell);
        self.offsets.push(self.text.len() as u32);
    }

    pub(crate) fn extend_from(&mut self, source: &Self, cells: Range<usize>) {
        let (start, end) = (source.offsets[cells.start], source.offsets[cells.end]);
        let new_start = self.text.len() as u32;
        self.text += &source.text[start as usize..end as usize];
        let ends = source.offsets[cells.start + 1..=cells.end].iter();
        self.offsets.extend(ends.map(|end| end - start + new_start));
    }

    /// The first `n_kept` cells of each row of `width`.
    pub(crate) fn first_columns(&self, width: usize, n_kept: usize) -> Self {
        let n_rows = self.offsets.len() / width;
        let mut kept = Self::with_capacity(n_rows * n_kept, self.text.len());
        for row in self.offsets.windows(width + 1).step_by(width) {
            let (start, new_start) = (row[0], kept.text.len() as u32);
            let cells = &self.text[start as usize..row[n_kept] as usize];
            push_slice::<16>(&mut kept.text, &self.text, cells);
            for end in &row[1..=n_kept] {
                kept.offsets.push(end - start + new_start);
            }
        }
        kept
    }

    pub(crate) fn truncate(&mut self, n_cells: usize) {
        self.offsets.truncate(n_cells + 1);
        self.text.truncate(self.offsets[n_cells] as usize);
    }
}

/// Appends `slice` to `text`. A short slice of `source` is copied as `WIDTH` bytes and then truncated, which
/// avoids a `memcpy` call and a branch on the length.
#[inline(always)]
pub(crate) fn push_slice<const WIDTH: usize>(text: &mut String, source: &str, slice: &str) {
    let start = slice.as_ptr().addr().wrapping_sub(source.as_ptr().addr());
    match source.get(start..).and_then(|rest| rest.get(..WIDTH)) {
        Some(wide) if slice.len() <= WIDTH => {
            let end = text.len() + slice.len();
            text.push_str(wide);
            text.truncate(end);
        }
        _ => text.push_str(slice),
    }
}
