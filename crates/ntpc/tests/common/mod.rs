//! Small random corpora, and short ways to learn and apply.
#![allow(dead_code, reason = "each test file uses a part")]

use instances::SeededRng;
use iob_io::{Corpus, CorpusBuilder, Scheme, Span};
use ntpc::{Correction, Corrector, Rules, Settings};
use rand::RngExt;
use rand::seq::IndexedRandom;
use windowing::{Labels, Resources};

pub const WORDS: [&str; 5] = ["Ada", "Bo", "ada", "of", "<pad>"];
pub const TYPES: [&str; 2] = ["P", "Q"];

#[derive(Clone, Debug)]
pub struct Sentence {
    pub words: Vec<String>,
    pub gold: Vec<String>,
    pub predicted: Vec<String>,
    pub starts_document: bool,
}

/// Each argument is space-separated.
pub fn sentence(words: &str, gold: &str, predicted: &str) -> Sentence {
    let [words, gold, predicted] =
        [words, gold, predicted].map(|text| text.split(' ').map(str::to_owned).collect());
    Sentence {
        words,
        gold,
        predicted,
        starts_document: false,
    }
}

pub fn pick(random: &mut SeededRng, choices: &[impl AsRef<str>]) -> String {
    choices.choose(random).unwrap().as_ref().to_owned()
}

/// All labels of a scheme, or some plain ones.
pub fn list_labels(scheme: Option<Scheme>) -> Vec<String> {
    let mut labels = vec!["O".to_owned()];
    match scheme {
        None => labels.extend(TYPES.map(str::to_owned)),
        Some(scheme) => labels.extend(
            scheme
                .prefixes()
                .iter()
                .flat_map(|prefix| TYPES.map(|kind| format!("{}-{kind}", prefix.letter()))),
        ),
    }
    labels
}

/// Gold labels are well formed. Some predictions are any label at all.
pub fn random_sentences(
    random: &mut SeededRng,
    scheme: Option<Scheme>,
    n_sentences: usize,
) -> Vec<Sentence> {
    let labels = list_labels(scheme);
    let one = |_| {
        let len = random.random_range(1..9);
        let words = Vec::from_iter((0..len).map(|_| pick(random, &WORDS)));
        let mut gold = Vec::from_iter((0..len).map(|_| {
            if random.random() {
                pick(random, &labels)
            } else {
                "O".to_owned()
            }
        }));
        if let Some(scheme) = scheme {
            gold = scheme.encode(&spans(&gold), len);
        }
        let predicted = gold.iter().map(|label| {
            if random.random_bool(0.2) {
                pick(random, &labels)
            } else {
                label.clone()
            }
        });
        Sentence {
            words,
            predicted: predicted.collect(),
            gold,
            starts_document: random.random_bool(0.1),
        }
    };
    (0..n_sentences).map(one).collect()
}

pub fn spans(labels: &[String]) -> Vec<Span<'_>> {
    iob_io::spans(labels.iter().map(String::as_str))
}

pub fn build(sentences: &[Sentence]) -> (Corpus, Labels) {
    let mut builder = CorpusBuilder::new("test");
    let mut predicted = Labels {
        vocabulary: Default::default(),
        symbols: Vec::new(),
    };
    for sentence in sentences {
        if sentence.starts_document {
            builder.start_document();
        }
        for (word, gold) in sentence.words.iter().zip(&sentence.gold) {
            builder.push_token(&[word], Some(gold)).unwrap();
        }
        builder.end_sentence();
        predicted.symbols.extend(
            sentence
                .predicted
                .iter()
                .map(|label| predicted.vocabulary.intern(label)),
        );
    }
    (builder.finish().unwrap(), predicted)
}

pub fn learn(settings: &Settings, sentences: &[Sentence]) -> Rules {
    let (corpus, predicted) = build(sentences);
    settings
        .fit(&corpus, &predicted, &Resources::default())
        .unwrap()
}

pub fn rules(mode: &str, scheme: Option<Scheme>, lines: &str) -> Rules {
    let scheme = scheme.map_or("plain", Scheme::name);
    format!("ntpc-rules 1\nmode {mode}\nscheme {scheme}\n{lines}")
        .parse()
        .unwrap()
}

/// Returns the corrected labels of each sentence, and asserts that replaying the changes reproduces them.
pub fn apply(rules: &Rules, sentences: &[Sentence]) -> (Vec<Vec<String>>, Correction) {
    let (corpus, predicted) = build(sentences);
    let corrector = Corrector::new(rules.clone(), &Resources::default(), None).unwrap();
    let correction = corrector.apply(&corpus, &predicted).unwrap();
    let mut replayed = predicted.symbols;
    for change in &correction.changes {
        assert!(change.rule_idx < rules.len() && change.from != change.to);
        assert_eq!(
            std::mem::replace(&mut replayed[change.token_idx], change.to),
            change.from
        );
    }
    assert_eq!(replayed, correction.labels.symbols);
    let labels = Vec::from_iter(correction.names().map(str::to_owned));
    let by_sentence = corpus
        .sentences()
        .map(|sentence| labels[sentence.token_range()].to_vec());
    (by_sentence.collect(), correction)
}

pub fn assert_no_new_invalid_transitions(scheme: Scheme, before: &[String], after: &[String]) {
    for gap in 0..=before.len() {
        let allows = |labels: &[String]| {
            let at = |idx: usize| labels.get(idx).map(String::as_str);
            scheme.allows(at(gap.wrapping_sub(1)), at(gap))
        };
        assert!(
            allows(after) || !allows(before),
            "{scheme}: {before:?} became {after:?}"
        );
    }
}

/// One of the eight schemes, or plain labels.
pub fn choose_scheme(random: &mut SeededRng) -> Option<Scheme> {
    Scheme::ALL.get(random.random_range(0..9)).copied()
}

pub fn config() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 128,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
