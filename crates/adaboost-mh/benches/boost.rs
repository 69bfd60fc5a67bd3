//! Training and tagging on 20,000 rows of 24 attributes, with 9 labels.

#[path = "../tests/common/mod.rs"]
mod common;

use adaboost_mh::TaggerSettings;
use criterion::{Criterion, Throughput};
use instances::Groups;

fn main() {
    let (rows, labels) = common::generate_zipf_rows(1, 20_000, 24, 9);
    let sentences = Groups::from_lengths([20; 1000]);
    let mut settings = TaggerSettings::default();
    settings.boosting.rounds = 300;
    let train = || settings.fit(&rows, &labels, 9, &sentences).unwrap();
    let tagger = train();

    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    criterion
        .benchmark_group("adaboost-mh")
        .throughput(Throughput::Elements(rows.len() as u64))
        .bench_function("train", |bencher| bencher.iter(train))
        .bench_function("tag", |bencher| {
            bencher.iter(|| tagger.tag(&rows, &sentences).unwrap())
        });
    criterion.final_summary();
}
