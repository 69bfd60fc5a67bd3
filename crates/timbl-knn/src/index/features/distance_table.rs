//! The approximate *terms*, or weighted differences, from one query value to every value group of
//! its feature.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use crate::Metric;
use crate::distance::exact::compute_numeric_difference;
use crate::index::features::codebook::N_CODES;
use crate::index::features::feature_column::{FeatureColumn, QueryValue};
use crate::util::simd::{find_minimum, round_to_bits};

/// Terms are quantised to at most this many steps.
const MAX_STEPS: f32 = u16::MAX as f32;

#[derive(Clone)]
pub(crate) struct DistanceTable {
    /// The term to each group that has a distribution or a string, in units of `step`. The last
    /// entry applies to all later groups.
    steps: Vec<u16>,
    step: f32,
    /// The query value's group, whose term is 0 regardless of `steps`.
    pub group: u32,
    /// The minimum term of each code.
    pub code_bounds: [f32; N_CODES],
    /// The minimum term of each codebook region. Under overlap, presence bitmaps replace these.
    pub region_bounds: [f32; N_CODES],
    /// Under overlap, the minimum term of every group except the query value's.
    pub mismatch_bound: f32,
    /// An upper bound on the absolute error of a term.
    pub error: f32,
    /// An upper bound on every term.
    pub max_magnitude: f32,
    /// The exact differences, for string metrics only.
    pub exact_differences: Vec<f64>,
}

impl DistanceTable {
    /// Returns a function from a stored group to its approximate term.
    #[inline(always)]
    pub fn term_reader(&self) -> impl Fn(u32) -> f32 {
        let (steps, step, group) = (&self.steps[..], self.step, self.group);
        move |stored| {
            let steps = u32::from(steps[(stored as usize).min(steps.len() - 1)]);
            select_unpredictable(stored == group, 0, steps) as f32 * step
        }
    }

    /// Fills the table for a feature on which all rows in scope equal the query. Its term is 0, and
    /// every other code has an infinite bound.
    pub fn set_matched(&mut self, column: &FeatureColumn, query_value: &QueryValue<'_>) {
        self.reset(query_value, 0.0);
        self.code_bounds.fill(f32::INFINITY);
        self.mismatch_bound = f32::INFINITY;
        self.finish_bounds(column);
    }

    /// Fills the table for a value that differs by 1 from all others.
    #[inline(always)]
    pub fn set_opaque(&mut self, column: &FeatureColumn, query_value: &QueryValue<'_>) {
        self.reset(query_value, query_value.weight as f32);
        self.finish_bounds(column);
    }

    /// Fills only the bounds for `number`. The search computes numeric terms directly.
    #[inline(always)]
    pub fn set_number(
        &mut self,
        column: &FeatureColumn,
        query_value: &QueryValue<'_>,
        number: f64,
        range: f64,
    ) {
        let term = |stored| {
            (compute_numeric_difference(column.metric, number, stored, range) * query_value.weight)
                as f32
        };
        self.reset(
            query_value,
            column
                .span
                .map_or(0.0, |[min, max]| term(min).max(term(max))),
        );
        for (bound, &[low, high]) in self.code_bounds.iter_mut().zip(&column.code_spans) {
            *bound = term(number.max(low).min(high));
        }
        self.finish_bounds(column);
    }

    /// Fills the table from the `differences` to the first groups, which are at most
    /// `max_difference` and within `error` of the exact ones. Later groups differ by 1.
    #[inline(always)]
    pub fn set_differences<S: Simd>(
        &mut self,
        simd: S,
        column: &FeatureColumn,
        query_value: &QueryValue<'_>,
        differences: &[f32],
        max_difference: f32,
        error: f32,
    ) {
        let (weight, scale) = (query_value.weight as f32, MAX_STEPS / max_difference);
        self.reset(query_value, weight * max_difference);
        self.step = self.max_magnitude / MAX_STEPS;
        self.error += weight * error + self.step / 2.0;
        let steps =
            |difference: f32| round_to_bits((difference * scale).clamp(0.0, MAX_STEPS)) as u16;
        self.steps.resize(differences.len() + 1, 0);
        for (entry, &difference) in self.steps.iter_mut().zip(differences) {
            *entry = steps(difference);
        }
        self.steps[differences.len()] = steps(1.0);

        let mut start = 0;
        for (bound, &end) in self.code_bounds.iter_mut().zip(&column.codebook.ends) {
            let range = start.min(differences.len())..end.min(self.steps.len());
            *bound = f32::from(find_minimum(simd, &self.steps[range])) * self.step;
            start = end;
        }
        for group in column.masses.len()..differences.len() {
            if let Some(bound) = self
                .code_bounds
                .get_mut(usize::from(column.code_of_group[group]))
            {
                *bound = bound.min(f32::from(self.steps[group]) * self.step);
            }
        }
        self.finish_bounds(column);
    }

    /// Sets the term of every group except the query value's to `term`.
    #[inline(always)]
    fn reset(&mut self, query_value: &QueryValue<'_>, term: f32) {
        self.steps.clear();
        self.steps.push(1);
        (self.group, self.step, self.max_magnitude) = (query_value.group, term, term);
        self.error = term * 16.0 * f32::EPSILON;
        self.code_bounds.fill(term);
        self.mismatch_bound = term;
    }

    /// Sets the bound of the query value's code to 0, and computes `region_bounds`.
    #[inline(always)]
    fn finish_bounds(&mut self, column: &FeatureColumn) {
        if let Some(&code) = column.code_of_group.get(self.group as usize)
            && let Some(bound) = self.code_bounds.get_mut(usize::from(code))
        {
            *bound = 0.0;
        }
        if column.metric == Metric::Overlap {
            return;
        }
        let mut nodes = [self.code_bounds; 2];
        let nodes = nodes.as_flattened_mut();
        for (idx, node) in column.codebook.internal_nodes.iter().enumerate() {
            let [first, second] = node.children.map(|child| nodes[usize::from(child)]);
            nodes[N_CODES + idx] = if first < second { first } else { second };
        }
        for (bound, region) in self.region_bounds.iter_mut().zip(&column.codebook.regions) {
            *bound = nodes[usize::from(region.node)];
        }
    }
}

impl Default for DistanceTable {
    fn default() -> Self {
        Self {
            steps: Vec::new(),
            step: 0.0,
            group: 0,
            code_bounds: [0.0; N_CODES],
            region_bounds: [0.0; N_CODES],
            mismatch_bound: 0.0,
            error: 0.0,
            max_magnitude: 0.0,
            exact_differences: Vec::new(),
        }
    }
}
