//! The rows that may lie within the k nearest distances of one query of a tile.
//!
//! Rows at one exact distance nearly always have the same 16-bit sum, so the k-th smallest distinct
//! sum estimates the k-th distance. The threshold is that sum plus a margin.

#[derive(Default)]
pub(super) struct LaneCandidates {
    k: usize,
    /// Up to `k` distinct sums, ascending.
    smallest_sums: Vec<u16>,
    /// An upper bound on the absolute error of a sum.
    error: f32,
    margin: u16,
    threshold: u16,
    entries: Vec<(u16, u32)>,
}

impl LaneCandidates {
    pub fn reset(&mut self, k: usize, error: f32, n_features: usize) {
        self.smallest_sums.clear();
        self.entries.clear();
        (self.k, self.error, self.threshold) = (k, error, u16::MAX);
        // The margin covers the worst error of a discarded row, and the usual one of the k-th.
        self.margin = (1.1 * error + n_features as f32 + 3.0) as u16;
    }

    /// Rows with a larger sum are discarded. The threshold never increases.
    #[inline]
    pub fn threshold(&self) -> u16 {
        self.threshold
    }

    pub fn n_inserted(&self) -> usize {
        self.entries.len()
    }

    /// Adds a `row` whose `sum` is within the threshold.
    #[inline]
    pub fn insert(&mut self, sum: u16, row: u32) {
        self.entries.push((sum, row));
        if let Err(position) = self.smallest_sums.binary_search(&sum) {
            self.smallest_sums.insert(position, sum);
            self.smallest_sums.truncate(self.k);
            if let Some(kth_sum) = self.smallest_sums.get(self.k - 1) {
                self.threshold = kth_sum.saturating_add(self.margin);
            }
        }
    }

    /// Yields the inserted rows that are within the current threshold.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        (self.entries.iter()).filter_map(|&(sum, row)| (sum <= self.threshold).then_some(row))
    }

    /// Whether every row within the exact `distance`, in units, has a sum within the threshold.
    pub fn covers(&self, distance: f64) -> bool {
        distance + f64::from(self.error) + 1.0 <= f64::from(self.threshold)
    }
}
