//! Learning and classifying a synthetic table. `cargo xtask bench` times real data beside TiMBL.

#[path = "../tests/synthetic/mod.rs"]
mod synthetic;

use criterion::{Criterion, Throughput};
use synthetic::{Shape, generate_instances, generate_schema};
use timbl_knn::{Detail, Distance, Metric, Options, Settings, SimdLevel, Vote};

fn main() {
    let shape = Shape {
        width: 8,
        n_values: 5_000,
        n_classes: 40,
    };
    let (training, test) = (
        generate_instances(shape, 100_000, 1),
        generate_instances(shape, 500, 2),
    );
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (metric, k) in [
        (Metric::Overlap, 1),
        (Metric::Mvdm, 5),
        (Metric::Jeffrey, 15),
        (Metric::Numeric, 3),
        (Metric::Levenshtein, 1),
    ] {
        let settings = Settings {
            distance: Distance {
                metric,
                ..Distance::default()
            },
            vote: Vote {
                k,
                ..Vote::default()
            },
        };
        let schema = generate_schema(shape, |_| metric == Metric::Numeric, 3);
        let fit = || {
            Options::from(settings)
                .fit(training.clone(), &schema)
                .unwrap()
        };
        let mut group = criterion.benchmark_group(settings.to_string());
        group.throughput(Throughput::Elements(training.len() as u64));
        group.bench_function("learn", |bencher| bencher.iter(fit));
        group.throughput(Throughput::Elements(test.len() as u64));
        for instructions in SimdLevel::available() {
            let model = fit().with_simd_level(instructions);
            group.bench_function(instructions.name(), |bencher| {
                bencher.iter(|| model.answer_batch(test.rows(), &schema, Detail::Class))
            });
        }
        let (model, mut rows) = (fit(), test.rows().iter().cycle());
        group.throughput(Throughput::Elements(1));
        group.bench_function("one query", |bencher| {
            bencher.iter(|| {
                rows.next()
                    .map(|row| model.answer(row, &schema, Detail::Class))
            })
        });
        group.finish();
    }
    criterion.final_summary();
}
