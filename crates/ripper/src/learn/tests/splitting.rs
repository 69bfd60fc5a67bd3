use instances::{Instances, Rows, Schema, Symbol, create_rng};
use rand::seq::SliceRandom;

use super::{ReferenceRow, TestData, expand_rows};
use crate::data::fixed_point::ONE;
use crate::data::row_subset::RowSubset;
use crate::data::table::MIN_COUNTED_ROWS;
use crate::learn::hypergeometric::Hypergeometric;
use crate::learn::split::Splitter;

/// The pruning part of rows that are grouped by class: assign them to folds round-robin, and take
/// the last fold.
fn reference_pruning_rows<T: Clone>(rows: &[T], folds: usize) -> Vec<T> {
    let assigned = (0..folds).flat_map(|fold| rows.iter().skip(fold).step_by(folds));
    assigned
        .skip(rows.len() * (folds - 1) / folds)
        .cloned()
        .collect()
}

/// Two-sample Kolmogorov-Smirnov test at the 0.01% level.
fn assert_same_distribution(left: &[usize], right: &[usize]) {
    let up_to = |draws: &[usize], limit| draws.iter().filter(|&&draw| draw <= limit).count();
    for limit in 0..=*left.iter().max().unwrap() {
        let gap = up_to(left, limit).abs_diff(up_to(right, limit)) as f64;
        assert!(
            gap < 2.23 * (2.0 * left.len() as f64).sqrt(),
            "gap {gap} at {limit}"
        );
    }
}

#[test]
fn split_partitions_rows_with_the_reference_class_quotas() {
    for seed in 0..60 {
        let mut data = TestData::random(&mut create_rng(seed));
        if seed % 2 == 0 {
            let n_rows = data.instances.len().min(seed as usize / 4 + 1);
            data.instances = data.instances.select(&Vec::from_iter(0..n_rows));
            data.weights
                .iter_mut()
                .for_each(|weights| weights.truncate(n_rows));
        }
        let table = data.table();
        let mut subset = RowSubset::all(&table);
        if let Some(cover) = table.covers.first().filter(|_| seed % 3 == 0) {
            subset.members.remove(cover);
        }
        let folds = 2 + seed as usize % 5;
        let split = Splitter::new(&table, folds, seed).split(&subset);
        let (all, pruning) = (
            expand_rows(&table, &subset),
            expand_rows(&table, &split.pruning),
        );
        let mut both = [expand_rows(&table, &split.growing), pruning.clone()].concat();
        both.sort();
        assert_eq!(both, all);

        let by_class = |reference_rows: &[ReferenceRow]| -> Vec<Symbol> {
            let mut classes =
                Vec::from_iter(reference_rows.iter().map(|reference_row| reference_row.1));
            classes.sort_by_key(|&symbol| {
                table
                    .classes
                    .iter()
                    .position(|class| class.symbol == symbol)
            });
            classes
        };
        let mut expected = reference_pruning_rows(&by_class(&all), folds);
        let mut found = by_class(&pruning);
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn splits_are_distributed_like_shuffles_of_single_rows() {
    // Two counted rows, and enough single ones to cross a word.
    let sizes = [
        3 * MIN_COUNTED_ROWS,
        MIN_COUNTED_ROWS,
        1,
        9,
        15,
        15,
        15,
        15,
        2,
    ];
    let mut values: Vec<usize> = (0..sizes.len())
        .flat_map(|value| vec![value; sizes[value]])
        .collect();
    let mut rows = Rows::new(1);
    values
        .iter()
        .for_each(|&value| rows.push(&[value as Symbol]).unwrap());
    let data = TestData {
        instances: Instances::new(rows, vec![0; values.len()]).unwrap(),
        schema: Schema::default(),
        weights: None,
    };
    let table = data.table();
    assert_eq!(table.counted.len(), 2);

    let (mut splitter, mut random) = (Splitter::new(&table, 3, 1), create_rng(2));
    let (mut fast, mut reference) = (vec![vec![]; sizes.len()], vec![vec![]; sizes.len()]);
    for _ in 0..4000 {
        let pruning = splitter.split(&RowSubset::all(&table)).pruning;
        values.shuffle(&mut random);
        let shuffled = reference_pruning_rows(&values, 3);
        for value in 0..sizes.len() {
            let weight = pruning.sum_weights(table.covers[value].words.iter().copied());
            fast[value].push((weight / ONE) as usize);
            reference[value].push(shuffled.iter().filter(|&&other| other == value).count());
        }
    }
    for (fast, reference) in fast.iter().zip(&reference) {
        assert_same_distribution(fast, reference);
    }
}

#[test]
fn hypergeometric_draws_have_the_exact_mean_and_variance() {
    let (hypergeometric, mut random) = (Hypergeometric::new(400_000), create_rng(3));
    for (population, marked, drawn) in [
        (5, 4, 3),
        (7, 1, 3),
        (50, 16, 1),
        (900, 20, 300),
        (400_000, 250_000, 133_333),
    ] {
        let fraction = marked as f64 / population as f64;
        let mean = drawn as f64 * fraction;
        let variance =
            mean * (1.0 - fraction) * (population - drawn) as f64 / (population - 1) as f64;
        let deviations: Vec<f64> = (0..10_000)
            .map(|_| {
                (hypergeometric.draw(population, marked, drawn, &mut random) as f64 - mean)
                    / variance.sqrt()
            })
            .collect();
        let moment = |power| {
            deviations
                .iter()
                .map(|deviation| deviation.powi(power))
                .sum::<f64>()
                / 10_000.0
        };
        assert!(
            moment(1).abs() < 0.04 && (moment(2) - 1.0).abs() < 0.06,
            "population {population}"
        );
    }
}
