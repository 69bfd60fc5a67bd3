//! Finds the term with the minimum Z without evaluating most terms.
//!
//! A term's gain is the unsplit Z minus its own Z. The gain is bounded by the term's mass, a
//! weighted sum over its rows, so only terms of high mass are active: they have running sums, which
//! each round updates from the rows that changed. An inactive term has only an upper bound on its
//! mass, and is activated as soon as that bound reaches `activation_threshold`.
//!
//! The running sums only select candidates. The best term and its outputs come from recomputed
//! sums.

use crate::train::attribute_index::{AttributeIndex, JaggedArray};
use crate::train::example_weights::{ExampleWeights, label_zs, split_z};

/// The first term whose Z is within this of the minimum is chosen.
const TIE_TOLERANCE: f64 = 1e-9;
/// The error allowed in a Z from running sums, as a fraction of the unsplit Z. The sums are
/// accurate to about 12 digits, and the square root of a sum near 0 keeps half of those.
const DRIFT_TOLERANCE: f64 = 1e-5;
/// A remainder below this fraction of its total is summed directly, to avoid cancellation error.
const MIN_REMAINDER: f64 = 1e-4;
/// Sets `activation_threshold` slightly below the required mass, so that it seldom changes.
const THRESHOLD_FACTOR: f64 = 0.85;
/// Evaluating a term takes about as long as rebuilding this many entries of rows.
const EVALUATION_COST: usize = 2;
const INACTIVE: u32 = u32::MAX;

/// A term, with the stored weights on each side of it.
pub(crate) struct Split {
    pub term: usize,
    pub present: Vec<f64>,
    pub absent: Vec<f64>,
    pub z: f64,
}

pub(crate) struct StumpSearch<'a> {
    terms: &'a AttributeIndex,
    pub weights: ExampleWeights<'a>,

    /// The term in each slot.
    active: Vec<u32>,
    /// The slot of each term, or `INACTIVE`.
    slots: Vec<u32>,
    slots_by_row: JaggedArray,
    /// The running cells of each slot.
    sums: Vec<f64>,

    /// The coefficient of each cell in a mass, as of the last rebuild.
    coefficients: Vec<f64>,
    /// An upper bound on each row's mass. Its headroom lets most changes skip updating
    /// `term_bounds`.
    row_bounds: Vec<f64>,
    /// The sum of the bounds of each term's rows.
    term_bounds: Vec<f64>,
    /// Every term whose bound reaches this is active.
    activation_threshold: f64,
    /// The headroom of a row of weight 0.
    min_headroom: f64,

    /// The gain of the last chosen term, as a fraction of the unsplit Z.
    last_gain: f64,
    /// The work done since the last rebuild, in entries of rows.
    work: usize,
    /// The `work` after which a rebuild, which deactivates terms and clears rounding drift, is
    /// amortised.
    work_limit: usize,
}

// The methods are inlined so that they are compiled for the caller's vector instructions.
impl<'a> StumpSearch<'a> {
    pub fn new(terms: &'a AttributeIndex, weights: ExampleWeights<'a>) -> Self {
        let n_rows = terms.terms_by_row.len();
        let n_entries: usize = (0..n_rows)
            .map(|row| terms.terms_by_row.get(row).len())
            .sum();
        Self {
            terms,
            weights,
            active: Vec::new(),
            slots: vec![INACTIVE; terms.rows.len()],
            slots_by_row: terms.terms_by_row.clone(),
            sums: Vec::new(),
            coefficients: Vec::new(),
            row_bounds: vec![0.0; n_rows],
            term_bounds: vec![0.0; terms.rows.len()],
            activation_threshold: 0.0,
            min_headroom: 0.0,
            last_gain: 0.01,
            work: usize::MAX,
            work_limit: 4 * (n_entries + n_rows),
        }
    }

    #[inline(always)]
    pub fn find_best_split(&mut self) -> Split {
        if self.work > self.work_limit || self.weights.needs_rescaling() {
            self.rebuild();
        }
        let unsplit_z: f64 = label_zs(&self.weights.totals).sum();
        let tie = TIE_TOLERANCE / self.weights.z_scale();
        let margin = DRIFT_TOLERANCE * unsplit_z + tie;

        let mut candidates = Candidates {
            min_z: unsplit_z,
            margin,
            entries: Vec::new(),
        };
        self.evaluate(0, &mut candidates);
        loop {
            let min_mass = self.compute_min_mass(unsplit_z - candidates.min_z - margin);
            if min_mass >= self.activation_threshold {
                break;
            }
            // Lower it gradually: a newly active term may gain enough to exclude the rest.
            self.activation_threshold = if self.activation_threshold > DRIFT_TOLERANCE * unsplit_z {
                THRESHOLD_FACTOR * min_mass.max(self.activation_threshold / 4.0)
            } else {
                0.0
            };
            let first_new = self.active.len();
            for term in 0..self.slots.len() {
                self.activate_if_above_threshold(term);
            }
            self.evaluate(first_new, &mut candidates);
        }
        self.work += EVALUATION_COST * self.active.len();

        let mut exact_zs = Vec::new();
        for (term, z) in candidates.entries {
            if z <= candidates.min_z + margin {
                exact_zs.push((term, self.compute_split(term).z));
            }
        }
        let min_z = exact_zs
            .iter()
            .fold(f64::INFINITY, |min, &(_, z)| min.min(z));
        let tied = exact_zs.iter().filter(|&&(_, z)| z <= min_z + tie);
        let winner = tied.map(|&(term, _)| term).min().unwrap_or(0);
        self.last_gain = (1.0 - min_z / unsplit_z).max(0.0);
        self.compute_split(winner)
    }

    /// Multiplies the stored weights of `rows` by one factor per cell. Returns the change in the
    /// totals.
    #[inline(always)]
    pub fn multiply(&mut self, rows: &[u32], factors: &[f64]) -> Vec<f64> {
        let terms = self.terms;
        let mut changes = vec![0.0; factors.len()];
        let mut buffer = vec![0.0; self.weights.width];
        for &row_idx in rows {
            let row_idx = row_idx as usize;
            let change = self.weights.multiply(row_idx, factors, &mut buffer);
            change.add_to(&mut changes, &[0]);
            change.add_to(&mut self.sums, self.slots_by_row.get(row_idx));

            let mass = self.weights.row(row_idx).mass(&self.coefficients);
            if mass > self.row_bounds[row_idx] {
                let increase = self.add_headroom(mass) - self.row_bounds[row_idx];
                self.row_bounds[row_idx] += increase;
                for &term in terms.terms_by_row.get(row_idx) {
                    self.term_bounds[term as usize] += increase;
                    self.activate_if_above_threshold(term as usize);
                }
            }
        }
        self.work += rows.len();
        changes
    }

    #[inline(always)]
    fn evaluate(&self, first_slot: usize, candidates: &mut Candidates) {
        let totals = &self.weights.totals;
        let slots = self.sums.chunks_exact(totals.len()).zip(&self.active);
        for (cells, &term) in slots.skip(first_slot) {
            let z = split_z(cells, totals);
            if z <= candidates.min_z + candidates.margin {
                candidates.min_z = candidates.min_z.min(z);
                candidates.entries.push((term as usize, z));
            }
        }
    }

    /// Sums the weights on both sides of `term` without the running sums.
    #[inline(always)]
    fn compute_split(&self, term: usize) -> Split {
        let totals = &self.weights.totals;
        let present = self.weights.sum(self.terms.rows.get(term));
        let mut absent: Vec<f64> = totals
            .iter()
            .zip(&present)
            .map(|(all, part)| all - part)
            .collect();
        if absent
            .iter()
            .zip(totals)
            .any(|(&rest, all)| rest < MIN_REMAINDER * all)
        {
            absent = self.weights.sum(&self.terms.rows_without(term));
        }
        let z = label_zs(&present).chain(label_zs(&absent)).sum();
        Split {
            term,
            present,
            absent,
            z,
        }
    }

    /// The minimum mass, under the coefficients of the last rebuild, with which a term can gain
    /// `gain`.
    ///
    /// Let a term hold the fractions a and b of a label's two totals, let x = a + b, and let z be
    /// the label's part of Z. The term gains z (1 - √(ab) - √((1 - a)(1 - b))) there, which is at
    /// most z x, and at most z (x + x²) / 2. Its mass under the current coefficients is m = Σ z x,
    /// so in all it gains at most m, and at most (m + m² / min z) / 2.
    fn compute_min_mass(&self, gain: f64) -> f64 {
        if gain <= 0.0 {
            return 0.0;
        }
        let totals = &self.weights.totals;
        let min_z = label_zs(totals)
            .filter(|&z| z > 0.0)
            .fold(f64::INFINITY, f64::min);
        let mass = gain.max(4.0 * gain / (1.0 + (1.0 + 8.0 * gain / min_z).sqrt()));
        let pairs = compute_bound_coefficients(totals)
            .zip(&self.coefficients)
            .filter(|&(current, _)| current > 0.0);
        mass / pairs.fold(1.0, |max, (current, stored)| {
            f64::max(max, current / stored)
        })
    }

    #[inline(always)]
    fn add_headroom(&self, mass: f64) -> f64 {
        1.1 * mass + self.min_headroom
    }

    #[inline(always)]
    fn activate_if_above_threshold(&mut self, term: usize) {
        if (self.term_bounds[term] >= self.activation_threshold) & (self.slots[term] == INACTIVE) {
            let slot = self.new_slot(term);
            for &row_idx in self.terms.rows.get(term) {
                self.weights
                    .row(row_idx as usize)
                    .add_to(&mut self.sums, &[slot]);
                self.slots_by_row.push(row_idx as usize, slot);
            }
        }
    }

    fn new_slot(&mut self, term: usize) -> u32 {
        self.slots[term] = self.active.len() as u32;
        self.active.push(term as u32);
        self.sums
            .resize(self.active.len() * self.weights.totals.len(), 0.0);
        self.slots[term]
    }

    /// Recomputes the bounds, the active terms and their sums from the row weights.
    #[inline(always)]
    fn rebuild(&mut self) {
        self.weights.apply_pending_scales();
        self.coefficients = compute_bound_coefficients(&self.weights.totals).collect();
        let unsplit_z: f64 = label_zs(&self.weights.totals).sum();
        let n_rows = self.row_bounds.len();
        self.min_headroom = 0.4 * unsplit_z / n_rows as f64;
        self.term_bounds.fill(0.0);
        for row_idx in 0..n_rows {
            let bound = self.add_headroom(self.weights.row(row_idx).mass(&self.coefficients));
            self.row_bounds[row_idx] = bound;
            for &term in self.terms.terms_by_row.get(row_idx) {
                self.term_bounds[term as usize] += bound;
            }
        }

        self.activation_threshold =
            THRESHOLD_FACTOR * self.compute_min_mass(self.last_gain * unsplit_z);
        self.active.clear();
        self.sums.clear();
        self.slots.fill(INACTIVE);
        for term in 0..self.slots.len() {
            if self.term_bounds[term] >= self.activation_threshold {
                self.new_slot(term);
            }
        }
        for row_idx in 0..n_rows {
            let terms = self.terms.terms_by_row.get(row_idx).iter();
            let slots = terms.map(|&term| self.slots[term as usize]);
            self.slots_by_row.refill(row_idx, slots, INACTIVE);
            self.weights
                .row(row_idx)
                .add_to(&mut self.sums, self.slots_by_row.get(row_idx));
        }
        self.work = 0;
    }
}

/// Terms, with their Z by the running sums, that came within `margin` of the minimum so far.
struct Candidates {
    min_z: f64,
    margin: f64,
    entries: Vec<(usize, f64)>,
}

/// The mass per unit of weight in each cell: its label's part of Z divided by the cell's total.
fn compute_bound_coefficients(totals: &[f64]) -> impl Iterator<Item = f64> {
    let zs = label_zs(totals).chain(label_zs(totals));
    zs.zip(totals)
        .map(|(z, total)| if z > 0.0 { z / total } else { 0.0 })
}
