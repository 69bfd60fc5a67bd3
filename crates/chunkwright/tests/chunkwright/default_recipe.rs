//! The recipe for users who choose nothing.

use chunkwright::{Recipe, evaluate};
use iob_io::{Corpus, ReadOptions};

fn read(text: &str) -> Corpus {
    Corpus::from_bytes("test", text.as_bytes(), &ReadOptions::default()).unwrap()
}

#[test]
fn it_learns_a_few_sentences_of_chunks_or_plain_labels() {
    let chunks = "Ada B-PER\nByron I-PER\nleft O\nParis B-LOC\n\nRome B-LOC\nwas O\nwarm O\n";
    let plain = "the DT\ncat NN\nsat VBD\n\na DT\ndog NN\nbarks VBZ\n";
    for corpus in [chunks, plain].map(read) {
        let tagger = Recipe::default_for(&corpus).train(&corpus).unwrap();
        let labels = tagger.tag(&corpus).unwrap();
        assert_eq!(evaluate(&corpus, &labels).unwrap().scores().overall.f1, 1.0);
    }
}

#[test]
fn it_reads_every_column() {
    let corpus = |clues: [&str; 2]| {
        let [first, second] = clues;
        read(&format!("it a b {first} B-X\n\nit a b {second} O\n\n").repeat(10))
    };
    let train = corpus(["yes", "no"]);
    let tagger = Recipe::default_for(&train).train(&train).unwrap();
    assert_eq!(
        tagger.tag(&corpus(["no", "yes"])).unwrap()[..2],
        ["O", "B-X"]
    );
}

#[test]
fn names_are_found_in_text_without_case() {
    let names = ["Ada", "Grace", "Alan", "Edsger", "Barbara"];
    let to_sentences = |name: &str| {
        format!(
            "We O\nmet O\n{name} B-PER\ntoday O\n\nWe O\nhad O\nlunch O\ntoday O\n\nThanks O\nto O\n{name} B-PER\n\n"
        )
    };
    let train = read(&names.map(to_sentences).concat().repeat(2));
    let tagger = Recipe::default_for(&train).train(&train).unwrap();
    for text in ["we\nmet\nniklaus\ntoday\n", "WE\nMET\nNIKLAUS\nTODAY\n"] {
        assert_eq!(tagger.tag(&read(text)).unwrap(), ["O", "O", "B-PER", "O"]);
    }
}

/// Seeds 0 to 4 give F from 0.724 to 0.749, so a fall below the floor is a regression and not noise.
#[test]
fn held_out_f_stays_above_its_floor() {
    let train = read(include_str!("../../../../fixtures/med-sample/train.conll"));
    let test = read(include_str!("../../../../fixtures/med-sample/test.conll"));
    let tagger = Recipe::default_for(&train).train(&train).unwrap();
    let f1 = evaluate(&test, &tagger.tag(&test).unwrap())
        .unwrap()
        .scores()
        .overall
        .f1;
    assert!(f1 > 0.71, "{f1}");
}
