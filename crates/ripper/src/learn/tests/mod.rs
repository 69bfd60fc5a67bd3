//! The counted, bit-set routines against reference implementations that work on single rows.

mod description_length;
mod growing;
mod splitting;

use instances::{Feature, FeatureKind, Instances, Rows, Schema, SeededRng, Symbol, UNKNOWN};
use rand::RngExt;

use crate::data::bitset::iter_set_bits;
use crate::data::fixed_point::{Counts, ONE, Weight};
use crate::data::row_subset::RowSubset;
use crate::data::table::{IndexedCondition, TrainingTable};
use crate::{ClassOrder, Condition};

/// A single row: its values, set elements and numbers by feature, its class and its weight.
type ReferenceRow = (Vec<(usize, Symbol)>, Symbol, Weight);

struct TestData {
    instances: Instances,
    schema: Schema,
    weights: Option<Vec<f64>>,
}

impl TestData {
    /// A noisy table with skewed values, so that some rows are counted and others single. In every
    /// kind of feature symbol `s` is named `s`, but a set may hold two.
    fn random(random: &mut SeededRng) -> Self {
        let width = random.random_range(1..6);
        let mut schema = Schema::default();
        schema.features.resize_with(width, || {
            let kinds = [FeatureKind::Nominal, FeatureKind::Numeric, FeatureKind::Set];
            let mut feature = Feature {
                kind: kinds[random.random_range(0..3)],
                ..Feature::default()
            };
            (0..25).for_each(|number| _ = feature.values.intern(&number.to_string()));
            feature
        });
        let (mut rows, mut classes) = (Rows::new(width), Vec::new());
        for _ in 0..random.random_range(1..1500) {
            let value = |feature: &mut Feature| match random.random_range(1..40) {
                39 => UNKNOWN,
                number @ ..9 if feature.kind == FeatureKind::Set => {
                    feature.intern_set(&format!("{} {} 3", 24 / number, number % 4))
                }
                number => 24 / number,
            };
            let row: Vec<Symbol> = schema.features.iter_mut().map(value).collect();
            rows.push(&row).unwrap();
            let noise = u32::from(random.random_bool(0.1));
            classes.push((row[0] % 5 + row[width / 2] % 2 + noise) % 3);
        }
        let is_weighted = random.random_bool(0.3);
        let weight = |_| [1.0, 1.0, 0.25, 3.5][random.random_range(0..4)];
        Self {
            weights: is_weighted.then(|| (0..rows.len()).map(weight).collect()),
            instances: Instances::new(rows, classes).unwrap(),
            schema,
        }
    }

    fn table(&self) -> TrainingTable {
        let (weights, order) = (self.weights.as_deref(), ClassOrder::RarestFirst);
        TrainingTable::new(&self.instances, &self.schema, weights, &order).unwrap()
    }
}

fn conditions(table: &TrainingTable, tests: &[IndexedCondition]) -> Vec<Condition> {
    tests.iter().map(|&test| table.condition(test)).collect()
}

/// The rows of a sample one by one, sorted.
fn expand_rows(table: &TrainingTable, subset: &RowSubset) -> Vec<ReferenceRow> {
    let term_values = |entry| {
        (table.terms(entry).iter())
            .map(|&term| table.term_values[term as usize])
            .collect()
    };
    let mut cells: Vec<Vec<_>> = (0..table.n_entries()).map(term_values).collect();
    for column in &table.numeric_columns {
        for ranked_entry in &column.ranked {
            cells[ranked_entry.entry as usize].push((
                column.feature,
                column.values[ranked_entry.rank as usize] as Symbol,
            ));
        }
    }
    let mut reference_rows = Vec::new();
    for entry in subset.words().flat_map(iter_set_bits) {
        let class = (table.classes.iter())
            .find(|class| class.counted.contains(&entry) || class.single.contains(&entry));
        let row_weight = table
            .counted
            .get(entry)
            .map_or(ONE, |duplicates| duplicates.row_weight);
        cells[entry].sort();
        let reference_row = (cells[entry].clone(), class.unwrap().symbol, row_weight);
        assert_eq!(subset.weight_of(entry) % row_weight, 0, "a row was divided");
        reference_rows.extend(vec![
            reference_row;
            (subset.weight_of(entry) / row_weight) as usize
        ]);
    }
    reference_rows.sort();
    reference_rows
}

fn matches_rule(reference_row: &ReferenceRow, rule: &[Condition]) -> bool {
    rule.iter().all(|&condition| {
        let mut values = reference_row
            .0
            .iter()
            .filter(|cell| cell.0 == condition.feature());
        values.any(|&(_, found)| match condition {
            Condition::Equals { value, .. } | Condition::Contains { element: value, .. } => {
                found == value
            }
            Condition::AtLeast { threshold, .. } => f64::from(found) >= threshold,
            Condition::AtMost { threshold, .. } => f64::from(found) <= threshold,
        })
    })
}

fn reference_counts(reference_rows: &[ReferenceRow], class: Symbol, rule: &[Condition]) -> Counts {
    let mut counts = Counts::default();
    for reference_row in reference_rows
        .iter()
        .filter(|reference_row| matches_rule(reference_row, rule))
    {
        if reference_row.1 == class {
            counts.positive += reference_row.2;
        } else {
            counts.negative += reference_row.2;
        }
    }
    counts
}
