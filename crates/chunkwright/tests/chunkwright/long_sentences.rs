//! Training on a file without sentence breaks.

use chunkwright::{Choices, Features, unobserved};

use crate::support::{labels, read, sentences};

#[test]
fn a_long_file_without_sentence_breaks_trains() {
    let rows = sentences("organ", &["liver", "left lung", "upper left lung"]).replace("\n\n", "\n");
    let corpus = read(&rows.repeat(1800));
    assert!(corpus.n_sentences() == 1 && corpus.n_tokens() > 100_000);
    let choices = Choices {
        features: Some(Features::Templates(
            "word_0\nword_-1\nentities".parse().unwrap(),
        )),
        iterations: Some(1),
        ..Choices::default()
    };
    let tagger = choices.train(&corpus, &mut unobserved).unwrap();
    assert_eq!(tagger.sources()[0].n_sentences, 1);
    let test = read(&rows);
    assert_eq!(tagger.tag(&test).unwrap(), labels(&test));
}

#[test]
fn cutting_keeps_chunks_and_documents_whole() {
    let long = "a O\nb B-x\nc I-x\nd I-x\ne B-x\n".repeat(2);
    let corpus = read(&format!(
        "-DOCSTART- O\n\n{long}\n-DOCSTART- O\n\nf O\ng O\nh O\n"
    ));
    let split = corpus.split_long_sentences(3, 2);
    assert_eq!(
        Vec::from_iter(split.sentences().map(|one| one.len())),
        [4, 2, 3, 1, 3]
    );
    assert_eq!(Vec::from_iter(split.documents()), [0..4, 4..5]);
    assert_eq!(labels(&split), labels(&corpus));
}
