#![allow(dead_code, reason = "each test file uses some of these")]

use instances::SparseRows;
use iob_io::{Corpus, CorpusBuilder};
use proptest::test_runner::{Config, RngSeed};
use windowing::{Encoder, Gazetteer, HeldOut, Resources};

pub const PLACES: &str = "New York\tLOC\nNew York Times\tORG\nYork\tPER\nYork\tLOC\nab ab\n";
pub const CLUSTERS: [(&str, &str); 3] = [("ab", "0010"), ("York", "0011"), ("één", "1")];

pub fn config() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A sentence a line, or `---` for a document marker. `word/label` has a label other than `O`.
pub fn corpus(text: &str) -> Corpus {
    let mut builder = CorpusBuilder::new("test.conll");
    for line in text.lines() {
        if line == "---" {
            builder.start_document();
            continue;
        }
        for token in line.split(' ') {
            let (word, label) = token.split_once('/').unwrap_or((token, "O"));
            builder
                .push_token(&[word, &format!("T{}", word.len() % 3)], Some(label))
                .unwrap();
        }
        builder.end_sentence();
    }
    builder.finish().unwrap()
}

pub fn resources() -> Resources {
    let places = Gazetteer::from_bytes("places.txt", PLACES.as_bytes()).unwrap();
    Resources {
        gazetteers: [("places".to_owned(), places)].into(),
        clusters: [("brown".to_owned(), CLUSTERS.into_iter().collect())].into(),
        vectors: None,
    }
}

pub fn learn(templates: &str, corpus: &Corpus, min_count: u32) -> (Encoder, SparseRows) {
    let mut encoder = Encoder::new(&templates.parse().unwrap(), &resources()).unwrap();
    let rows = encoder
        .learn_sparse(corpus, HeldOut::default(), min_count)
        .unwrap();
    (encoder, rows)
}

/// The names of each row's attributes, sorted.
pub fn names(encoder: &Encoder, rows: &SparseRows) -> Vec<Vec<String>> {
    let rows = rows.iter().map(|row| {
        let names = row
            .attributes()
            .iter()
            .map(|&id| encoder.attribute_name(id).unwrap());
        let mut names = Vec::from_iter(names);
        names.sort();
        names
    });
    rows.collect()
}

/// The values of a one-atom template's rows, with spaces between.
pub fn values(encoder: &Encoder, rows: &SparseRows) -> String {
    let names = names(encoder, rows).concat();
    Vec::from_iter(names.iter().map(|name| name.split_once('=').unwrap().1)).join(" ")
}

pub fn save(encoder: &Encoder) -> Vec<u8> {
    postcard::to_stdvec(encoder).unwrap()
}

pub fn load(bytes: &[u8]) -> Option<Encoder> {
    postcard::from_bytes(bytes).ok()
}
