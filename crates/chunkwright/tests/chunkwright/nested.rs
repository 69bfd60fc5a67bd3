//! Inner layers: training, prediction, extension, explanations and privacy.

use bootstrap_eval::Criterion;
use chunkwright::{Choices, OffsetUnit, ReadOptions, Tagger, unobserved};
use iob_io::standoff_io::{Document, Span};
use iob_io::{Corpus, Scheme};

use crate::support::{corpus, read, recipes, sentences};

/// Sentences with a `kind` in an organ, and the same word outside any chunk.
fn write_nested(kind: &str, words: &[&str]) -> String {
    let write = |word: &&str| {
        format!(
            "a DT O O\nnote NN O O\non IN O O\nthe DT O O\n{word} JJ B-organ B-{kind}\nlung NN I-organ O\nheals VB O O\n\n\
             the DT O O\n{word} JJ O O\nnurse NN B-person O\nrests VB O O\n\n\
             the DT O O\ngall NN B-organ O\nbladder NN I-organ O\nfails VB O O\n\n"
        )
    };
    String::from_iter(words.iter().map(write)).repeat(6)
}

fn train(corpus: &Corpus) -> Tagger {
    Choices::default().train(corpus, &mut unobserved).unwrap()
}

#[track_caller]
fn assert_reproduces(tagger: &Tagger, gold: &Corpus) {
    let expected = (0..gold.n_layers()).map(|depth| gold.encode_layer(depth, Scheme::Iob2));
    assert_eq!(
        tagger.tag_layers(gold).unwrap(),
        Vec::from_iter(expected),
        "{}",
        tagger.recipe().learner.name()
    );
}

#[test]
fn every_learner_predicts_an_inner_layer_after_a_round_trip() {
    let gold = read(&write_nested("side", &["left", "right"]));
    for recipe in recipes() {
        let bytes = recipe.train(&gold).unwrap().to_bytes().unwrap();
        let tagger = Tagger::from_reader(&*bytes).unwrap();
        assert_reproduces(&tagger, &gold);
        let spans = tagger.tag_spans(&gold).unwrap().spans;
        let [outer, inner] = &spans[0][..] else {
            panic!("{:?}", spans[0]);
        };
        assert_eq!(
            (inner.start, inner.end, &*inner.label, inner.layer),
            (4, 5, "side", 1)
        );
        assert!(outer.layer == 0 && 0.0 < inner.confidence && inner.confidence <= 1.0);
    }
}

#[test]
fn inner_layers_leave_the_outer_layer_unchanged() {
    let nested = read(&write_nested("side", &["left"]));
    let (layered, flat) = (
        train(&nested),
        train(&nested.clone().without_inner_layers()),
    );
    assert_eq!((layered.n_layers(), flat.n_layers()), (2, 1));
    let recall = |tagger: &Tagger| {
        tagger
            .evaluate(&nested, Criterion::Exact)
            .unwrap()
            .scores()
            .overall
            .recall
    };
    assert_eq!((recall(&layered), recall(&flat)), (1.0, 0.75));
    let mut spans = layered.tag_spans(&corpus()).unwrap().spans;
    spans
        .iter_mut()
        .for_each(|spans| spans.retain(|span| span.layer == 0));
    assert_eq!(spans, flat.tag_spans(&corpus()).unwrap().spans);
}

#[test]
fn deep_and_crossing_spans_are_learned_from_text() {
    let text = "We saw the Bank of New Ulm staff canteen there today.";
    let spans = [
        (11..26, "org"),
        (19..26, "city"),
        (23..26, "name"),
        (27..40, "room"),
        (3..15, "crossing"),
    ];
    let document = Document::new(
        text,
        spans.map(|(bytes, label)| Span::new(bytes, label)).into(),
    );
    let gold = Corpus::from_documents("gold", vec![document; 8], &ReadOptions::default()).unwrap();
    let tagger = train(&gold);
    let scores = tagger.evaluate(&gold, Criterion::Exact).unwrap().scores();
    assert_eq!((scores.overall.correct, scores.overall.f1), (40, 1.0));
    let found = tagger.tag_text(text, OffsetUnit::Bytes).unwrap();
    let found = Vec::from_iter(found.iter().map(|span| (&*span.text, &*span.label)));
    let expected = [
        ("saw the Bank", "crossing"),
        ("Bank of New Ulm", "org"),
        ("New Ulm", "city"),
        ("Ulm", "name"),
        ("staff canteen", "room"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn extending_adds_layers_and_types_and_keeps_the_earlier_ones() {
    let extend = |tagger: &Tagger, corpus: &Corpus| tagger.extend(corpus, &mut unobserved).unwrap();
    let sides = read(&write_nested("side", &["left", "right"]));
    let colours = read(&write_nested("colour", &["black", "pink"]));
    let layered = extend(&train(&corpus()), &sides);
    assert_reproduces(&layered, &sides);
    let both = extend(&layered, &colours);
    assert_reproduces(&both, &colours);
    assert_eq!(both.summary().inner_layers[0].labels, ["colour", "side"]);
    let after_flat = extend(&layered, &read(&sentences("drug", &["aspirin"])));
    assert_reproduces(&after_flat, &sides);
}

#[test]
fn summaries_and_explanations_cover_inner_layers() {
    let gold = read(&write_nested("side", &["left"]));
    let tagger = train(&gold);
    assert!(
        tagger
            .summary()
            .to_string()
            .contains("\ninner 1:  side, inside organ\n")
    );
    assert!(!tagger.strongest_features(3)["inner1:S-side"].is_empty());

    let explanations = tagger
        .explain_all(&gold, &[(0, 0), (0, 4), (1, 2)])
        .unwrap();
    let inner_counts = Vec::from_iter(explanations.iter().map(|outer| outer.inner.len()));
    assert_eq!(inner_counts, [0, 1, 0]);
    let inner = &explanations[1].inner[0];
    assert_eq!(
        (&*inner.label, inner.gold.as_deref(), inner.token_idx),
        ("B-side", Some("B-side"), 4)
    );
    assert!(!inner.features_for.is_empty());
    assert!(
        explanations[1]
            .to_string()
            .contains("in inner layer 1:\nlabel: B-side\n")
    );
}

#[test]
fn an_inner_layer_conceals_the_values_of_one_long_document() {
    let marker = "-DOCSTART- -X- O O\n\n";
    let private = write_nested("side", &["zyxwvutsr"]).repeat(100);
    let gold = read(&format!("{marker}{private}{marker}nothing NN O O\n\n"));
    let recipe = &recipes()[0];
    let bytes = recipe.train(&gold).unwrap().to_bytes().unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("zyxwvutsr"));
    assert_reproduces(&Tagger::from_reader(&*bytes).unwrap(), &gold);
}
