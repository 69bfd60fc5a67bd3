//! The overhead of the search, with a constant scorer: 925 settings and 440,000 rows.

use criterion::Criterion;
use instances::Groups;
use progressive_sampling::{Error, Sample, Search};

fn main() {
    let sentences = Groups::from_lengths([25; 17_600]);
    let flat = |_: &Sample, settings: &[usize]| Ok::<_, Error>(vec![0.5; settings.len()]);
    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("progressive-sampling/flat_scores", |bencher| {
        bencher.iter(|| Search::default().run(&sentences, 925, flat).unwrap());
    });
    criterion.final_summary();
}
