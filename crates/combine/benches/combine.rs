//! Voting, decoding, fitting and applying on 100,000 noisy trigram predictions over nine labels.

use combine::{Decoder, Description, NgramPredictions, ViterbiSettings, vote};
use criterion::{Criterion, Throughput};
use instances::{Allowed, Groups, create_rng};
use rand::RngExt;

const TOKENS: usize = 100_000;

fn main() {
    let mut random = create_rng(1);
    let mut skewed = || (10 / random.random_range(1..10) - 1) % 9;
    let gold: Vec<u32> = (0..TOKENS).map(|_| skewed()).collect();
    let mut class_at = |token: usize| {
        let labels = [TOKENS - 1, 0, 1].map(|offset| gold[(token + offset) % TOKENS]);
        let noisy = labels.map(|label| if skewed() > 2 { skewed() } else { label });
        noisy[0] * 81 + noisy[1] * 9 + noisy[2]
    };
    let classes: Vec<u32> = (0..TOKENS).map(&mut class_at).collect();
    let distributions =
        Vec::from_iter((0..TOKENS).map(|token| {
            Vec::from_iter((1..9).map(|rank| (class_at(token), 1.0 / f64::from(rank))))
        }));
    let table =
        Vec::from_iter((0..729).flat_map(|class| [class / 81, class / 9 % 9, class % 9].map(Some)));
    let distances: Vec<f64> = (0..TOKENS).map(|_| random.random()).collect();
    let sentences = Groups::from_lengths(vec![25; TOKENS / 25]);
    let predictions = NgramPredictions::new(3, &table, &classes, &distances, &sentences).unwrap();

    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("combine");
    group.throughput(Throughput::Elements(TOKENS as u64));
    group.bench_function("vote", |bencher| bencher.iter(|| vote(&predictions)));
    let allowed = Allowed::from_fn(9, |_, _| true);
    let decoder = Decoder::new(ViterbiSettings::default(), 3, &table, allowed, Some(0)).unwrap();
    group.bench_function("viterbi", |bencher| {
        bencher.iter(|| decoder.decode(&distributions, &sentences).unwrap())
    });
    for description in [Description::Atoms, Description::Overlap] {
        let fit = || {
            combine::Settings {
                description,
                ..Default::default()
            }
            .fit(&predictions, &gold)
            .unwrap()
        };
        group.bench_function(format!("fit {description:?}"), |bencher| bencher.iter(fit));
        let combiner = fit();
        group.bench_function(format!("apply {description:?}"), |bencher| {
            bencher.iter(|| combiner.apply(&predictions).unwrap());
        });
    }
    group.finish();
    criterion.final_summary();
}
