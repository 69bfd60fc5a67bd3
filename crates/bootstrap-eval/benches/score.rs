//! Scoring and resampling 5,000 sentences of 20 tokens.

use bootstrap_eval::{Bootstrap, Evaluation, compare};
use criterion::{Criterion, Throughput};
use iob_io::Scheme;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const N_TOKENS: usize = 100_000;
const LABELS: [&str; 6] = ["B-PER", "I-PER", "B-LOC", "I-LOC", "B-ORG", "I-ORG"];

/// Replaces a share of the labels at random.
fn perturb_labels(labels: &[&'static str], share: f64, seed: u64) -> Vec<&'static str> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut labels = labels.to_vec();
    for label in &mut labels {
        if random.random_bool(share) {
            *label = LABELS[random.random_range(0..LABELS.len())];
        }
    }
    labels
}

fn main() {
    let gold = perturb_labels(&vec!["O"; N_TOKENS], 0.2, 1);
    let systems = [2, 3].map(|seed| perturb_labels(&gold, 0.03, seed));
    let evaluate = |mut evaluation: Evaluation, predicted: &[&str]| {
        for (gold, predicted) in gold.chunks(20).zip(predicted.chunks(20)) {
            evaluation
                .add(gold.iter().copied(), predicted.iter().copied())
                .unwrap();
        }
        evaluation
    };
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("score");
    group.throughput(Throughput::Elements(N_TOKENS as u64));
    for (name, empty) in [
        ("conlleval", Evaluation::default()),
        ("strict", Evaluation::strict(Scheme::Iob2, Scheme::Iob2)),
    ] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| evaluate(empty.clone(), &systems[0]).scores());
        });
    }
    group.finish();

    let [first, second] = systems.map(|labels| evaluate(Evaluation::default(), &labels));
    let bootstrap = Bootstrap::default();
    criterion
        .benchmark_group("resample")
        .sample_size(10)
        .bench_function("interval", |bencher| {
            bencher.iter(|| first.interval(&bootstrap).unwrap())
        })
        .bench_function("compare", |bencher| {
            bencher.iter(|| compare(&first, &second, &bootstrap).unwrap())
        });
    criterion.final_summary();
}
