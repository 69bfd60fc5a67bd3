//! Prunes a grown rule to its best prefix.

use crate::data::fixed_point::{Costs, Counts};
use crate::data::row_subset::{RowSubset, TargetClass};
use crate::data::table::IndexedCondition;

/// What pruning maximises.
#[derive(Clone, Copy, Debug)]
pub enum PruneMetric {
    /// The rule's smoothed precision: for new rules.
    Precision,
    /// Its accuracy on all pruning rows: for variants during optimisation.
    Accuracy,
}

/// The prefix of `tests` that does best on `pruning`, the shortest on ties.
pub fn prune(
    target: &TargetClass,
    pruning: &RowSubset,
    mut tests: Vec<IndexedCondition>,
    metric: PruneMetric,
    costs: Costs,
) -> Vec<IndexedCondition> {
    let total = target.count_all(pruning);
    if total.total() == 0 {
        return tests;
    }
    let precision = |covered: Counts| {
        let (positive, negative) = costs.apply_costs(covered);
        (positive + 1.0) / (positive + negative + 2.0)
    };
    let accuracy = |covered: Counts| {
        let (positives, negatives) = costs.apply_costs(total);
        (costs.apply_costs(covered).0 + costs.apply_costs(total - covered).1)
            / (positives + negatives)
    };
    // As in JRip, the empty prefix is valued by its precision under either measure.
    let (mut best_length, mut best_value) = (0, precision(total));
    let mut cover = target.table.compute_cover(&tests[..tests.len().min(1)]);
    for (test_idx, &test) in tests.iter().enumerate() {
        if test_idx > 0 {
            cover = target.table.filter_cover(cover, test);
        }
        let covered = target.count_covered(pruning, &cover);
        let value = match metric {
            PruneMetric::Precision => precision(covered),
            PruneMetric::Accuracy => accuracy(covered),
        };
        if value > best_value {
            (best_length, best_value) = (test_idx + 1, value);
        }
    }
    tests.truncate(best_length);
    tests
}
