//! Reading and writing 200,000 rows of token, part of speech and label, and finding their chunks.

use std::fmt::Write;

use criterion::{Criterion, Throughput};
use iob_io::{Corpus, ReadOptions};

fn main() {
    let mut text = String::new();
    for row in 1..=200_000_usize {
        let scrambled = row.wrapping_mul(2_654_435_761) >> 8;
        let label = ["O", "O", "O", "B-protein", "I-protein", "B-DNA", "O"][scrambled % 7];
        let end = if row % 25 == 0 { "\n" } else { "" };
        writeln!(
            text,
            "w{} P{} {label}{end}",
            100_000 / (1 + scrambled % 9_973),
            scrambled % 40
        )
        .unwrap();
    }
    let read = || Corpus::from_bytes("bench", text.as_bytes(), &ReadOptions::default()).unwrap();
    let corpus = read();
    let mut criterion = Criterion::default().configure_from_args();
    criterion
        .benchmark_group("iob-io")
        .throughput(Throughput::Elements(corpus.n_tokens() as u64))
        .bench_function("read", |bencher| bencher.iter(read))
        .bench_function("write", |bencher| {
            bencher.iter(|| corpus.write(std::io::sink()).unwrap())
        })
        .bench_function("spans", |bencher| {
            bencher.iter(|| {
                corpus
                    .sentences()
                    .map(|sentence| sentence.spans().len())
                    .sum::<usize>()
            });
        });
    criterion.final_summary();
}
