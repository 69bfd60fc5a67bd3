//! The value groups of the stored rows.

use crate::util::simd::prefetch_row;

/// A row-major matrix with the value group of each row and feature. Searches are bound by its
/// memory latency, so the high 16 bits are stored separately, and only if a feature has more than
/// 2^16 groups.
pub(crate) struct ValueGroupMatrix {
    width: usize,
    low: Vec<u16>,
    high: Option<Vec<u16>>,
}

impl ValueGroupMatrix {
    /// Allocates `n_rows` rows of `width` groups.
    pub fn with_capacity(n_rows: usize, width: usize) -> Self {
        Self {
            width,
            low: Vec::with_capacity(n_rows * width),
            high: None,
        }
    }

    #[inline]
    pub fn push_row(&mut self, groups: &[u32]) {
        self.widen_for(groups.iter().fold(0, |bits, group| bits | group));
        self.low.extend(groups.iter().map(|&group| group as u16));
        if let Some(high) = &mut self.high {
            high.extend(groups.iter().map(|group| (group >> 16) as u16));
        }
    }

    pub fn set(&mut self, row: u32, feature: usize, group: u32) {
        self.widen_for(group);
        let idx = row as usize * self.width + feature;
        self.low[idx] = group as u16;
        if let Some(high) = &mut self.high {
            high[idx] = (group >> 16) as u16;
        }
    }

    #[inline]
    fn widen_for(&mut self, group: u32) {
        if group >> 16 != 0 {
            self.high.get_or_insert_with(|| vec![0; self.low.len()]);
        }
    }

    /// Returns a function from a row index to its group for `feature`.
    #[inline(always)]
    pub fn column_reader(&self, feature: usize) -> impl Fn(u32) -> u32 + Clone {
        let (width, low, high) = (self.width, &self.low[..], self.high.as_deref());
        move |row| {
            let idx = row as usize * width + feature;
            u32::from(low[idx]) | high.map_or(0, |high| u32::from(high[idx]) << 16)
        }
    }

    /// Adds `compute_term` of each of `rows`' group for `feature` to its entry in `sums`.
    #[inline(always)]
    pub fn add_terms(
        &self,
        feature: usize,
        rows: &[u32],
        sums: &mut [f32],
        compute_term: impl Fn(u32) -> f32,
    ) {
        let cells = sums.iter_mut().zip(rows);
        // Two loops, because the compiler does not reliably move this test out of one.
        if self.high.is_none() {
            let (width, low) = (self.width, &self.low[..]);
            cells.for_each(|(sum, &row)| {
                *sum += compute_term(low[row as usize * width + feature].into())
            });
        } else {
            let get_group = self.column_reader(feature);
            cells.for_each(|(sum, &row)| *sum += compute_term(get_group(row)));
        }
    }

    /// Prefetches the low halves of `row`.
    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        prefetch_row(&self.low, self.width, row);
    }
}
