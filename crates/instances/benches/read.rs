//! Reading and interning a table of 15 columns.

use std::fmt::Write;

use criterion::{Criterion, Throughput};
use instances::{Schema, create_rng, read_columns};
use rand::RngExt;

fn main() {
    let mut random = create_rng(1);
    let mut table = String::new();
    for field_idx in 1..=20_000 * 15 {
        let end = if field_idx % 15 == 0 { '\n' } else { ' ' };
        write!(table, "w{}{end}", 10_000 / random.random_range(1..10_000)).unwrap();
    }
    let mut criterion = Criterion::default().configure_from_args();
    criterion
        .benchmark_group("instances")
        .throughput(Throughput::Bytes(table.len() as u64))
        .bench_function("read_columns", |bencher| {
            bencher.iter(|| read_columns(table.as_bytes(), &mut Schema::default()).unwrap());
        });
    criterion.final_summary();
}
