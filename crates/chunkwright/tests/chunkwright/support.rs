//! A small corpus that every learner can master, and a recipe for each learner.

use chunkwright::{Combination, Learner, MemorySettings, Recipe};
use combine::Description;
use iob_io::{Corpus, ReadOptions};
use loglinear::{Feedback, Settings};

pub fn read(text: &str) -> Corpus {
    Corpus::from_bytes("test", text.as_bytes(), &ReadOptions::default()).unwrap()
}

/// Each of `names` in each of some frames, as a chunk of type `kind`.
pub fn sentences(kind: &str, names: &[&str]) -> String {
    let frames = [
        ("the", "fails"),
        ("a", "heals"),
        ("her", "hurts"),
        ("his", "rests"),
        ("one", "works"),
    ];
    let mut text = String::new();
    for (before, after) in frames {
        for name in names {
            text += &format!("{before} DT O\n");
            for (idx, word) in name.split(' ').enumerate() {
                text += &format!("{word} NN {}-{kind}\n", if idx == 0 { 'B' } else { 'I' });
            }
            text += &format!("{after} VB O\n\n");
        }
    }
    text
}

pub fn corpus() -> Corpus {
    read(
        &(sentences("organ", &["liver", "left lung", "heart", "gall bladder"])
            + &sentences("person", &["nurse", "family doctor"])),
    )
}

pub fn recipes() -> Vec<Recipe> {
    let settings = || Settings {
        c2: 0.01,
        ..Settings::default()
    };
    let memory = |ngram, combination| {
        Learner::Memory(MemorySettings {
            ngram,
            combination,
            ..MemorySettings::default()
        })
    };
    let mut boost = adaboost_mh::TaggerSettings::default();
    boost.boosting.rounds = 60;
    let learners = [
        Learner::Crf(settings()),
        Learner::Crf(Settings {
            c1: 0.05,
            ..settings()
        }),
        Learner::Markov(Learner::CMM, settings()),
        Learner::Markov(Feedback::Memm, settings()),
        memory(1, Combination::Middle),
        memory(3, Combination::Vote),
        memory(3, Combination::Learned(Description::Overlap)),
        memory(3, Combination::Viterbi(Default::default())),
        Learner::Boost(boost),
    ];
    learners
        .map(|learner| Recipe::new(Recipe::paper_features(2), learner))
        .into()
}

pub fn labels(corpus: &Corpus) -> Vec<&str> {
    corpus
        .sentences()
        .flat_map(|sentence| sentence.labels())
        .collect()
}

/// Span rules for IOB2, one a line.
pub fn corrector(rules: &str) -> ntpc::Corrector {
    let rules = format!("ntpc-rules 1\nmode spans\nscheme IOB2\n{rules}\n");
    ntpc::Corrector::new(
        rules.parse().unwrap(),
        &windowing::Resources::default(),
        None,
    )
    .unwrap()
}

/// Vectors in which `organs` are close to each other, and so are `people`.
pub fn create_vectors(
    organs: &[&str],
    people: &[&str],
) -> std::sync::Arc<chunkwright::WordVectors> {
    let mut text = String::new();
    for (words, centre) in [
        (organs, "9 0 0"),
        (people, "0 9 0"),
        (&["the", "a", "her", "his", "one"], "0 0 9"),
    ] {
        for (idx, word) in words.iter().enumerate() {
            text += &format!("{word} {centre} 0.0{idx}\n");
        }
    }
    chunkwright::WordVectors::read_text("vectors", text.as_bytes())
        .unwrap()
        .into()
}
