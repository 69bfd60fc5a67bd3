//! Ten iterations of training, and tagging, on 20,000 tokens with 14 attributes and 11 labels.

use criterion::{Criterion, Throughput};
use instances::{Groups, SparseRows, create_rng};
use loglinear::{Examples, Feedback, Settings, Workspace};
use rand::RngExt;

fn main() {
    let mut random = create_rng(1);
    let sentences = Groups::from_lengths([25; 800]);
    let (mut rows, mut labels) = (SparseRows::default(), Vec::new());
    for _ in 0..sentences.n_rows() {
        let words: [u32; 14] = std::array::from_fn(|_| 5000 / random.random_range(1..5000));
        rows.push(
            words
                .iter()
                .zip(0..)
                .map(|(word, column)| column * 5001 + word),
        );
        labels.push((words[0] + words[1] / 4) % 11);
    }
    let examples = Examples::new(&rows, &labels, &sentences).unwrap();
    let settings = Settings {
        max_iterations: Some(10),
        ..Settings::default()
    };

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("loglinear");
    group.throughput(Throughput::Elements(rows.len() as u64));
    let train = || settings.fit_crf(&examples).unwrap();
    let (crf, mut workspace) = (train(), Workspace::default());
    group.bench_function("crf/train", |bencher| bencher.iter(train));
    group.bench_function("crf/tag", |bencher| {
        bencher.iter(|| crf.tag(&rows, &sentences).unwrap())
    });
    group.bench_function("crf/marginals", |bencher| {
        let mut log_partition = |sentence| {
            let mut lattice = crf.lattice(&rows, sentence, &mut workspace).unwrap();
            lattice.posterior().unwrap().log_partition()
        };
        bencher.iter(|| sentences.iter().map(&mut log_partition).sum::<f64>());
    });
    for (name, feedback) in [
        ("memm", Feedback::Memm),
        (
            "cmm",
            Feedback::Cmm {
                history: 3,
                beam_width: 10,
            },
        ),
    ] {
        let train = || settings.fit_markov(&examples, feedback).unwrap();
        let tagger = train();
        group.bench_function(format!("{name}/train"), |bencher| bencher.iter(train));
        group.bench_function(format!("{name}/tag"), |bencher| {
            bencher.iter(|| tagger.tag(&rows, &sentences).unwrap())
        });
    }
    group.finish();
    criterion.final_summary();
}
