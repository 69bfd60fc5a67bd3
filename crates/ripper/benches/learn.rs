//! Learning from rows that mostly repeat, and from rows that are nearly all distinct, as names and
//! as numbers.

use std::ops::ControlFlow;

use criterion::{Criterion, Throughput};
use instances::{Feature, FeatureKind, Instances, Rows, Schema, create_rng};
use rand::RngExt;

/// Rows of Zipf-distributed values, whose class follows two of them nine times in ten.
fn table(n_rows: usize, width: usize) -> Instances {
    let mut random = create_rng(1);
    let (mut rows, mut classes) = (Rows::new(width), Vec::new());
    for _ in 0..n_rows {
        let row = Vec::from_iter((0..width).map(|_| 1000 / random.random_range(1..1000)));
        rows.push(&row).unwrap();
        let class = row[usize::from(row[0] == 1)] % 25;
        classes.push(if random.random_bool(0.9) {
            class
        } else {
            random.random_range(0..25)
        });
    }
    Instances::new(rows, classes).unwrap()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut number = Feature {
        kind: FeatureKind::Numeric,
        ..Feature::default()
    };
    (0..=1000).for_each(|value| _ = number.values.intern(&value.to_string()));
    let numbers = Schema {
        features: vec![number; 14],
        ..Schema::default()
    };
    for (name, instances, schema) in [
        ("repeating", table(440_000, 3), Schema::default()),
        ("distinct", table(50_000, 14), Schema::default()),
        ("numeric", table(10_000, 14), numbers),
    ] {
        criterion
            .benchmark_group("ripper")
            .throughput(Throughput::Elements(instances.len() as u64))
            .bench_function(name, |bencher| {
                bencher.iter(|| {
                    ripper::Settings::default()
                        .fit_with(&instances, &schema, None, |_| ControlFlow::Continue(()))
                        .unwrap()
                });
            });
    }
    criterion.final_summary();
}
