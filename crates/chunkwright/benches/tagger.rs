//! Loading a model, and tagging with it.
#![allow(missing_docs)]

use chunkwright::{Choices, Columns, Tagger, unobserved};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use iob_io::{Corpus, ReadOptions, Reader};

fn tagging(criterion: &mut Criterion) {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/med-sample/train.conll"
    );
    let bytes = std::fs::read(path).unwrap();
    let corpus = Corpus::from_bytes("sample", &bytes, &ReadOptions::default()).unwrap();
    let tagger = Choices::default().train(&corpus, &mut unobserved).unwrap();
    let saved = tagger.to_bytes().unwrap();
    criterion.bench_function("load", |bencher| {
        bencher.iter(|| Tagger::from_reader(&saved[..]).unwrap())
    });

    let mut group = criterion.benchmark_group("tag");
    group.throughput(Throughput::Elements(corpus.n_tokens() as u64));
    group.bench_function("labels", |bencher| {
        bencher.iter(|| tagger.tag(&corpus).unwrap())
    });
    group.bench_function("spans", |bencher| {
        bencher.iter(|| tagger.tag_spans(&corpus).unwrap())
    });
    for (name, columns) in [
        ("stream", Columns::Given),
        ("stream of words", Columns::Predicted),
    ] {
        let options = tagger.read_options(&ReadOptions::default(), columns);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let reader = Reader::new("sample", &bytes[..], &options).unwrap();
                tagger
                    .tag_stream(reader, columns, std::io::sink(), |_| {})
                    .unwrap();
            });
        });
    }
    group.finish();
}

criterion_group!(benches, tagging);
criterion_main!(benches);
