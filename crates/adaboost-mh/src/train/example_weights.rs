//! The distribution D over pairs of a row and a label.
//!
//! Sums of weights are kept in cells: first W- of each label, then W+ of each label, both padded
//! with zeros to whole vectors. With three labels:
//!
//! ```text
//! cell   0      1      2      3   4      5      6      7
//!        W-(0)  W-(1)  W-(2)  0   W+(0)  W+(1)  W+(2)  0
//! ```
//!
//! D is a stored weight times its cell's scale. A round multiplies all rows on one side of the
//! stump by one factor per cell, so the scales take the update of the larger side. The two scales
//! of every label have the same product, so terms can be ranked by Z on the stored weights alone.

use instances::Symbol;

/// The number of labels that are handled at once.
pub(crate) const LANES: usize = 4;

/// From this many labels, a row is added to one slot after another, for cache locality. With fewer
/// it is faster to keep one vector in a register and visit all slots.
const MIN_WIDE_LABELS: usize = 24;

/// The pending scales are applied before a total falls this many times below its peak, which would
/// magnify the rounding errors in the running sums.
const MAX_SHRINKAGE: f64 = 16.0;
/// They are also applied when a scale exceeds this, long before it could overflow.
const MAX_SCALE: f64 = 1e30;

pub(crate) struct ExampleWeights<'a> {
    labels: &'a [Symbol],
    /// The number of labels, padded to whole vectors.
    pub width: usize,
    /// For each row, the weight of each label, with 0 for its own.
    negatives: Vec<f64>,
    /// For each row, the weight of its own label.
    positives: Vec<f64>,
    /// The sum of the stored weights in each cell.
    pub totals: Vec<f64>,
    /// The highest that each total has been since the scales were last applied.
    peaks: Vec<f64>,
    pub scales: Vec<f64>,
}

/// The weights of one row, or a change in them.
#[derive(Clone, Copy)]
pub(crate) struct RowWeights<'a> {
    negatives: &'a [f64],
    positive_cell: usize,
    positive: f64,
}

impl<'a> ExampleWeights<'a> {
    /// Uniform weights. Call [`Self::apply_pending_scales`] before use.
    pub fn new(labels: &'a [Symbol], n_labels: usize) -> Self {
        let width = n_labels.next_multiple_of(LANES);
        let mut negatives = vec![0.0; labels.len() * width];
        for (row, &label) in negatives.chunks_exact_mut(width).zip(labels) {
            row[..n_labels].fill(1.0);
            row[label as usize] = 0.0;
        }
        Self {
            labels,
            width,
            negatives,
            positives: vec![1.0; labels.len()],
            totals: vec![0.0; 2 * width],
            peaks: vec![0.0; 2 * width],
            scales: vec![1.0 / (labels.len() * n_labels) as f64; 2 * width],
        }
    }

    #[inline(always)]
    pub fn row(&self, row_idx: usize) -> RowWeights<'_> {
        RowWeights {
            negatives: &self.negatives[row_idx * self.width..][..self.width],
            positive_cell: self.width + self.labels[row_idx] as usize,
            positive: self.positives[row_idx],
        }
    }

    /// The cells of the given rows, summed from the stored weights.
    #[inline(always)]
    pub fn sum(&self, rows: &[u32]) -> Vec<f64> {
        let mut cells = vec![0.0; 2 * self.width];
        for &row_idx in rows {
            self.row(row_idx as usize).add_to(&mut cells, &[0]);
        }
        cells
    }

    /// Multiplies a row by one factor per cell. Returns the change, which borrows `buffer`.
    #[inline(always)]
    pub fn multiply<'b>(
        &mut self,
        row_idx: usize,
        factors: &[f64],
        buffer: &'b mut [f64],
    ) -> RowWeights<'b> {
        let negatives = self.negatives[row_idx * self.width..][..self.width]
            .as_chunks_mut::<LANES>()
            .0;
        let vectors = negatives.iter_mut().zip(factors.as_chunks::<LANES>().0);
        for ((weights, &factors), change) in vectors.zip(buffer.as_chunks_mut::<LANES>().0) {
            let old = *weights;
            let new = lanes(|lane| old[lane] * factors[lane]);
            *weights = new;
            *change = lanes(|lane| new[lane] - old[lane]);
        }
        let positive_cell = self.width + self.labels[row_idx] as usize;
        let old = self.positives[row_idx];
        self.positives[row_idx] *= factors[positive_cell];
        RowWeights {
            negatives: buffer,
            positive_cell,
            positive: self.positives[row_idx] - old,
        }
    }

    /// Ends a round that changed the stored weights by `changes`: multiplies all rows by
    /// `factors`, and makes D add up to 1 again. Returns the normaliser.
    pub fn rescale(&mut self, changes: &[f64], factors: &[f64]) -> f64 {
        let mut normaliser = 0.0;
        for cell in 0..self.totals.len() {
            self.totals[cell] += changes[cell];
            self.peaks[cell] = self.peaks[cell].max(self.totals[cell]);
            self.scales[cell] *= factors[cell];
            normaliser += self.totals[cell] * self.scales[cell];
        }
        self.scales
            .iter_mut()
            .for_each(|scale| *scale /= normaliser);
        normaliser
    }

    pub fn needs_rescaling(&self) -> bool {
        let mut totals = self.totals.iter().zip(&self.peaks);
        totals.any(|(total, &peak)| total * MAX_SHRINKAGE < peak)
            || self.scales.iter().any(|&scale| scale > MAX_SCALE)
    }

    /// Moves the scales into the stored weights, and recomputes the totals.
    #[inline(always)]
    pub fn apply_pending_scales(&mut self) {
        let scales = std::mem::replace(&mut self.scales, vec![1.0; 2 * self.width]);
        let mut totals = vec![0.0; 2 * self.width];
        let mut buffer = vec![0.0; self.width];
        for row_idx in 0..self.labels.len() {
            self.multiply(row_idx, &scales, &mut buffer);
            self.row(row_idx).add_to(&mut totals, &[0]);
        }
        self.peaks.clone_from(&totals);
        self.totals = totals;
    }

    /// The factor that converts Z of stored weights into Z of D.
    pub fn z_scale(&self) -> f64 {
        (self.scales[0] * self.scales[self.width]).sqrt()
    }
}

impl RowWeights<'_> {
    /// Adds the row to the cells of each of `slots` in `table`.
    #[inline(always)]
    pub fn add_to(self, table: &mut [f64], slots: &[u32]) {
        let n_cells = 2 * self.negatives.len();
        if self.negatives.len() >= MIN_WIDE_LABELS {
            for &slot in slots {
                let cells = &mut table[slot as usize * n_cells..][..n_cells];
                let vectors = cells.as_chunks_mut::<LANES>().0.iter_mut();
                for (sums, weights) in vectors.zip(self.negatives.as_chunks::<LANES>().0) {
                    *sums = lanes(|lane| sums[lane] + weights[lane]);
                }
                cells[self.positive_cell] += self.positive;
            }
            return;
        }
        let vectors = table.as_chunks_mut::<LANES>().0;
        for (offset, &weights) in self.negatives.as_chunks::<LANES>().0.iter().enumerate() {
            for &slot in slots {
                let sums = &mut vectors[slot as usize * (n_cells / LANES) + offset];
                *sums = lanes(|lane| sums[lane] + weights[lane]);
            }
        }
        for &slot in slots {
            table[slot as usize * n_cells + self.positive_cell] += self.positive;
        }
    }

    /// The sum of the row's weights, each times the coefficient of its cell.
    #[inline(always)]
    pub fn mass(self, coefficients: &[f64]) -> f64 {
        let mut sums = [0.0; LANES];
        let vectors = self.negatives.as_chunks::<LANES>().0.iter();
        for (weights, coefficients) in vectors.zip(coefficients.as_chunks::<LANES>().0) {
            sums = lanes(|lane| sums[lane] + weights[lane] * coefficients[lane]);
        }
        sums.iter().sum::<f64>() + self.positive * coefficients[self.positive_cell]
    }
}

/// Z of the split into `present` and the rest of `totals`.
#[inline(always)]
pub(crate) fn split_z(present: &[f64], totals: &[f64]) -> f64 {
    let (present, totals) = (
        present.as_chunks::<LANES>().0,
        totals.as_chunks::<LANES>().0,
    );
    let (minus, plus) = present.split_at(present.len() / 2);
    let (all_minus, all_plus) = totals.split_at(totals.len() / 2);
    let mut sums = [0.0; LANES];
    for ((minus, plus), (all_minus, all_plus)) in
        minus.iter().zip(plus).zip(all_minus.iter().zip(all_plus))
    {
        // Rounding may have left a running sum just below 0.
        let with = lanes(|lane| (minus[lane] * plus[lane]).abs().sqrt());
        let without = lanes(|lane| {
            ((all_minus[lane] - minus[lane]) * (all_plus[lane] - plus[lane]))
                .abs()
                .sqrt()
        });
        sums = lanes(|lane| sums[lane] + (with[lane] + without[lane]));
    }
    2.0 * sums.iter().sum::<f64>()
}

/// Each label's part of Z for one block of rows.
pub(crate) fn label_zs(cells: &[f64]) -> impl Iterator<Item = f64> {
    let (minus, plus) = cells.split_at(cells.len() / 2);
    minus
        .iter()
        .zip(plus)
        .map(|(minus, plus)| 2.0 * (minus * plus).sqrt())
}

/// A vector, written so that the compiler uses one instruction for all lanes.
#[inline(always)]
fn lanes(value: impl Fn(usize) -> f64) -> [f64; LANES] {
    [value(0), value(1), value(2), value(3)]
}
