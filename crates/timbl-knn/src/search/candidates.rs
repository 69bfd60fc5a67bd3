//! The rows that may lie within the k nearest distances, given only approximate distances.
//!
//! Let E bound the error of an approximate distance, and let `gap` be 3E. Approximate distances
//! that differ by more than `gap` then belong to different exact distances. Let d be the largest of
//! k such distances. The k-th exact distance is at most d + E, so the approximate distance of any
//! row within it is at most d + 2E. The third E covers rounding in the lower bounds.

/// Exceeds the tolerance within which two exact distances compare equal.
const MIN_GAP: f64 = 4.0 * crate::EPSILON;

#[derive(Default)]
pub(crate) struct CandidateSet {
    k: usize,
    gap: f64,
    /// Up to `k` approximate distances that differ by more than `gap`, ascending.
    smallest_distances: Vec<f64>,
    threshold: f64,
    entries: Vec<(f64, u32)>,
}

impl CandidateSet {
    pub fn reset(&mut self, k: usize, error: f64) {
        (self.k, self.gap, self.threshold) = (k, 3.0 * error + MIN_GAP, f64::INFINITY);
        self.smallest_distances.clear();
        self.entries.clear();
    }

    /// Rows at a larger distance can be discarded. The threshold never increases.
    #[inline]
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The number of rows that were within the threshold on insertion.
    pub fn n_inserted(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn insert(&mut self, distance: f64, row: u32) {
        if distance > self.threshold {
            return;
        }
        self.entries.push((distance, row));
        let position = self
            .smallest_distances
            .partition_point(|&known| known < distance - self.gap);
        if self
            .smallest_distances
            .get(position)
            .is_none_or(|&known| known > distance + self.gap)
        {
            self.smallest_distances.insert(position, distance);
            self.smallest_distances.truncate(self.k);
            if let Some(last) = self.smallest_distances.get(self.k - 1) {
                self.threshold = last + self.gap;
            }
        }
    }

    /// Yields `(distance, row)` for the inserted rows that are within the current threshold.
    pub fn rows(&self) -> impl Iterator<Item = (f64, u32)> {
        self.entries
            .iter()
            .copied()
            .filter(|&(distance, _)| distance <= self.threshold)
    }
}
