//! Adding to a tagger that was trained on real sentences.

use chunkwright::{Choices, Tagger, evaluate, unobserved};
use iob_io::Corpus;

use crate::support::{read, sentences};

fn train(corpus: &Corpus) -> Tagger {
    let choices = Choices {
        no_column_taggers: true,
        ..Choices::default()
    };
    choices.train(corpus, &mut unobserved).unwrap()
}

fn compute_f1(tagger: &Tagger, corpus: &Corpus) -> f64 {
    let predicted = tagger.tag(corpus).unwrap();
    evaluate(corpus, &predicted).unwrap().scores().overall.f1
}

#[test]
fn batches_of_any_size_are_learned_and_the_old_data_kept() {
    let all = read(include_str!("../../../../fixtures/med-sample/train.conll"));
    let [old, large] = [0..150, 150..300].map(|range| all.select(range).unwrap());
    let small = read(&sentences("drug", &["aspirin", "folic acid"]));
    let mut tagger = train(&old);
    for batch in [&large, &small] {
        assert!(compute_f1(&tagger, batch) < 0.8);
        let saved = tagger.extend(batch, &mut unobserved).unwrap().to_bytes();
        tagger = Tagger::from_reader(&saved.unwrap()[..]).unwrap();
    }
    for corpus in [&old, &large, &small] {
        assert!(
            compute_f1(&tagger, corpus) > 0.93,
            "{}",
            compute_f1(&tagger, corpus)
        );
    }
}
