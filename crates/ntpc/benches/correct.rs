//! Learning and applying rules on made-up text with a tagger's systematic mistakes.
#![allow(
    missing_docs,
    reason = "criterion's macros make undocumented functions"
)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use iob_io::{Corpus, CorpusBuilder, LabelOptions};
use ntpc::{Corrector, Mode, Settings};
use rand::RngExt;
use windowing::{Labels, Resources};

const N_TOKENS: usize = 200_000;

/// One word in ten is a name. The tagger mistypes those after a few words, and some more at random.
fn generate_tagged_corpus() -> (Corpus, Labels) {
    let mut random = instances::create_rng(1);
    let (mut builder, mut predictions, mut previous) =
        (CorpusBuilder::new("made up"), Vec::new(), 0);
    for token_idx in 1..=N_TOKENS {
        let rank = 20_000_f64.powf(random.random()) as usize;
        let (word, gold, prediction) = if random.random_bool(0.1) {
            let is_wrong = previous % 10 == 3 || random.random_bool(0.1);
            let [gold, prediction] = [0, usize::from(is_wrong)]
                .map(|shift| ["B-PER", "B-LOC", "B-ORG"][(rank + shift) % 3]);
            (format!("Name{rank}"), gold, prediction)
        } else {
            (format!("word{rank}"), "O", "O")
        };
        builder.push_token(&[&word], Some(gold)).unwrap();
        predictions.push(prediction);
        previous = rank;
        if token_idx % 20 == 0 {
            builder.end_sentence();
        }
    }
    let corpus = builder.finish().unwrap();
    let predicted = Labels::new(
        &corpus
            .with_labels(predictions, &LabelOptions::default())
            .unwrap(),
    );
    (corpus, predicted.unwrap())
}

fn correct(criterion: &mut Criterion) {
    let ((corpus, predicted), resources) = (generate_tagged_corpus(), Resources::default());
    for mode in [Mode::Tokens, Mode::Spans] {
        let learn = || {
            Settings::new(mode)
                .fit(&corpus, &predicted, &resources)
                .unwrap()
        };
        let corrector = Corrector::new(learn(), &resources, None).unwrap();
        let mut group = criterion.benchmark_group(mode.to_string());
        group
            .sample_size(10)
            .throughput(Throughput::Elements(N_TOKENS as u64));
        group.bench_function("learn", |bencher| bencher.iter(learn));
        group.bench_function("apply", |bencher| {
            bencher.iter(|| corrector.apply(&corpus, &predicted).unwrap())
        });
    }
}

criterion_group!(benches, correct);
criterion_main!(benches);
