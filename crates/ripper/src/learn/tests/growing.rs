use std::collections::BTreeSet;

use instances::{FeatureKind, Schema, Symbol, create_rng};
use rand::RngExt;

use super::{ReferenceRow, TestData, conditions, expand_rows, matches_rule, reference_counts};
use crate::data::fixed_point::{Costs, Counts, ONE, to_f64};
use crate::data::row_subset::{RowSubset, TargetClass};
use crate::learn::grow::Grower;
use crate::learn::prune::{PruneMetric, prune};
use crate::learn::split::Splitter;
use crate::{Condition, Settings};

/// Every condition on a value of `reference_rows`, in the order that decides ties.
fn candidates(reference_rows: &[ReferenceRow], schema: &Schema) -> Vec<Condition> {
    let cells: BTreeSet<_> = reference_rows
        .iter()
        .flat_map(|reference_row| reference_row.0.clone())
        .collect();
    let on = |(feature, value): (usize, Symbol)| {
        let (element, threshold) = (value, f64::from(value));
        match schema.features[feature].kind {
            FeatureKind::Nominal => vec![Condition::Equals { feature, value }],
            FeatureKind::Set => vec![Condition::Contains { feature, element }],
            FeatureKind::Numeric => vec![
                Condition::AtLeast { feature, threshold },
                Condition::AtMost { feature, threshold },
            ],
        }
    };
    cells.into_iter().flat_map(on).collect()
}

fn reference_grow(
    reference_rows: &[ReferenceRow],
    schema: &Schema,
    class: Symbol,
    mut rule: Vec<Condition>,
    settings: &Settings,
) -> Vec<Condition> {
    let log =
        |counts: Counts| ((to_f64(counts.positive) + 1.0) / (to_f64(counts.total()) + 1.0)).log2();
    let mut reference_rows = reference_rows.to_vec();
    while Some(rule.len()) != settings.max_conditions {
        reference_rows.retain(|reference_row| matches_rule(reference_row, &rule));
        let before = reference_counts(&reference_rows, class, &[]);
        let mut best = (0.0, 0.0, None);
        for condition in candidates(&reference_rows, schema) {
            let after = reference_counts(&reference_rows, class, &[condition]);
            let gain = to_f64(after.positive) * (log(after) - log(before));
            if gain > best.0 {
                best = (gain, to_f64(after.positive), Some(condition));
            }
        }
        match best.2 {
            Some(condition) if before.negative > 0 && best.1 >= settings.min_positives => {
                rule.push(condition)
            }
            _ => break,
        }
    }
    rule
}

/// With a loss ratio of 3, a positive counts for a half and a negative for one and a half.
fn reference_prune(
    reference_rows: &[ReferenceRow],
    class: Symbol,
    rule: &[Condition],
    metric: PruneMetric,
    loss_ratio: f64,
) -> Vec<Condition> {
    if reference_rows.is_empty() {
        return rule.to_vec();
    }
    let weight = |predicate: &dyn Fn(&ReferenceRow) -> bool| -> f64 {
        let cost = |reference_row: &ReferenceRow| {
            if reference_row.1 == class {
                2.0
            } else {
                2.0 * loss_ratio
            }
        };
        let selected = reference_rows
            .iter()
            .filter(|reference_row| predicate(reference_row));
        selected
            .map(|reference_row| to_f64(reference_row.2) * cost(reference_row) / (1.0 + loss_ratio))
            .sum()
    };
    let value = |length: usize| {
        let covers = |reference_row: &ReferenceRow| matches_rule(reference_row, &rule[..length]);
        match metric {
            PruneMetric::Accuracy if length > 0 => {
                weight(&|reference_row| covers(reference_row) == (reference_row.1 == class))
                    / weight(&|_| true)
            }
            _ => {
                (weight(&|reference_row| covers(reference_row) && reference_row.1 == class) + 1.0)
                    / (weight(&covers) + 2.0)
            }
        }
    };
    let best = (0..=rule.len()).min_by(|&left, &right| value(right).total_cmp(&value(left)));
    rule[..best.unwrap()].to_vec()
}

#[test]
fn table_holds_all_rows_with_the_rarest_class_first() {
    for seed in 0..20 {
        let data = TestData::random(&mut create_rng(seed));
        let reference_row = |row_idx: usize| {
            let mut cells = BTreeSet::new();
            for (feature, &value) in data.instances.rows().row(row_idx).iter().enumerate() {
                let name = data.schema.features[feature]
                    .values
                    .name(value)
                    .unwrap_or("");
                cells.extend(
                    name.split_whitespace()
                        .map(|word| (feature, word.parse().unwrap())),
                );
            }
            let weight = data
                .weights
                .as_ref()
                .map_or(1.0, |weights| weights[row_idx]);
            (
                Vec::from_iter(cells),
                data.instances.classes()[row_idx],
                (weight * ONE as f64) as u64,
            )
        };
        let mut expected: Vec<ReferenceRow> =
            (0..data.instances.len()).map(reference_row).collect();
        expected.sort();
        let table = data.table();
        assert_eq!(expand_rows(&table, &RowSubset::all(&table)), expected);
        assert!(table.classes.is_sorted_by_key(|class| class.weight));
    }
}

#[test]
fn growing_pruning_and_covering_match_reference() {
    let (mut long_rules, mut pruned_rules, mut mixed_tables) = (0, 0, 0);
    let mut kinds = std::collections::HashSet::new();
    for seed in 0..40 {
        let mut random = create_rng(seed);
        let data = TestData::random(&mut random);
        let table = data.table();
        mixed_tables += usize::from((1..table.n_entries()).contains(&table.counted.len()));
        let settings = Settings {
            min_positives: f64::from(random.random_range(1..4)),
            max_conditions: random.random_bool(0.2).then_some(2),
            ..Settings::default()
        };
        let loss_ratio = [1.0, 3.0][random.random_range(0..2)];
        let mut grower = Grower::new(&table, &settings);
        let mut splitter = Splitter::new(&table, 3, seed);
        let mut left = RowSubset::all(&table);
        for class in &table.classes {
            let target = TargetClass::new(&table, class);
            let mut start = Vec::new();
            for metric in [PruneMetric::Precision, PruneMetric::Accuracy] {
                let split = splitter.split(&left);
                let (growing, pruning) = (
                    expand_rows(&table, &split.growing),
                    expand_rows(&table, &split.pruning),
                );
                let expected = reference_grow(
                    &growing,
                    &data.schema,
                    class.symbol,
                    conditions(&table, &start),
                    &settings,
                );
                let grown = grower.grow(&target, &split.growing, start);
                assert_eq!(conditions(&table, &grown), expected, "seed {seed}");
                assert_eq!(
                    target.count_covered(&split.pruning, &table.compute_cover(&grown)),
                    reference_counts(&pruning, class.symbol, &expected)
                );

                start = prune(
                    &target,
                    &split.pruning,
                    grown,
                    metric,
                    Costs::new(loss_ratio),
                );
                assert_eq!(
                    conditions(&table, &start),
                    reference_prune(&pruning, class.symbol, &expected, metric, loss_ratio)
                );
                long_rules += usize::from(expected.len() > 2);
                pruned_rules += usize::from(start.len() < expected.len());
                kinds.extend(expected.iter().map(std::mem::discriminant));
            }
            left.members.remove(&table.compute_cover(&start));
        }
    }
    assert!(long_rules > 10 && pruned_rules > 10 && mixed_tables > 10 && kinds.len() == 4);
}
