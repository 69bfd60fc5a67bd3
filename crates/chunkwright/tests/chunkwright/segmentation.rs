//! A tagger cuts new text as its training corpus was cut.

use chunkwright::{Choices, Recipe, Tagger, unobserved};
use iob_io::standoff_io::{Document, Span};
use iob_io::{Corpus, OffsetUnit, ReadOptions, Segmenter};
use windowing::Gazetteer;

use crate::support::read;

const TOWNS: [&str; 4] = ["Leeds", "York", "Derby", "Bath"];

/// Documents whose spans of type `kind` start inside the tokens of the fixed rules.
fn build_forms(field: &str, kind: &str) -> Corpus {
    let to_document = |town: &&str| {
        let start = field.len() + 1;
        let span = Span::new(start..start + town.len(), kind);
        Document::new(format!("{field}:{town}\nSeen by staff"), vec![span])
    };
    let documents = Vec::from_iter(TOWNS.repeat(3).iter().map(to_document));
    Corpus::from_documents("forms", documents, &ReadOptions::default()).unwrap()
}

fn train(corpus: &Corpus) -> Tagger {
    let tagger = Choices::default().train(corpus, &mut unobserved).unwrap();
    Tagger::from_reader(&tagger.to_bytes().unwrap()[..]).unwrap()
}

fn find_spans(tagger: &Tagger, text: &str) -> Vec<String> {
    let spans = tagger.tag_text(text, OffsetUnit::Characters).unwrap();
    Vec::from_iter(spans.into_iter().map(|span| span.text))
}

#[test]
fn a_model_of_raw_text_finds_spans_inside_words() {
    let tagger = train(&build_forms("Town", "town"));
    assert_eq!(find_spans(&tagger, "Town:Derby\nSeen by staff"), ["Derby"]);
    assert!(tagger.summary().templates.contains(&"spacing_0".to_owned()));
    // Tokens without text get an inferred spacing.
    assert_eq!(
        tagger.tag(&read("Town\n:\nYork\n")).unwrap(),
        ["O", "O", "B-town"]
    );

    let sentences = tagger
        .tokenize("É:Bath\nSeen", OffsetUnit::Characters)
        .unwrap();
    let offsets = sentences
        .iter()
        .map(|tokens| Vec::from_iter(tokens.iter().map(|token| token.start..token.end)));
    assert_eq!(
        offsets.flatten().collect::<Vec<_>>(),
        [0..1, 1..2, 2..6, 7..11]
    );
    assert_eq!(sentences.len(), 2);

    let extended = tagger
        .extend(&build_forms("Born", "origin"), &mut unobserved)
        .unwrap();
    assert_eq!(extended.segmenter(), tagger.segmenter());
    assert_eq!(find_spans(&extended, "Born:York\nSeen by staff"), ["York"]);
}

#[test]
fn a_model_of_columns_cuts_text_like_its_rows() {
    let rows = "a O\nflu B-ill\n- O\nlike O\ncase O\n\nthe O\ngout B-ill\n- O\nfree O\nyears O\n\n";
    let tagger = train(&read(&rows.repeat(6)));
    assert_eq!(find_spans(&tagger, "a gout-like case"), ["gout"]);
    assert!(!tagger.summary().templates.contains(&"spacing_0".to_owned()));
}

#[test]
fn only_spans_with_numbers_get_the_wider_context() {
    let has_wide_context = |text: &str| {
        let document = Document::new(text, vec![Span::new(5..text.len(), "value")]);
        let corpus = Corpus::from_documents("form", [document], &ReadOptions::default()).unwrap();
        Recipe::default_for(&corpus)
            .features
            .to_string()
            .contains("lower:[-10,-5]")
    };
    assert!(has_wide_context("Born 3 May") && !has_wide_context("Born in May"));
}

#[test]
fn gazetteer_phrases_are_cut_like_the_text() {
    let mut choices = Choices::default();
    let gazetteer = Gazetteer::from_bytes("fields", b"Town:York\n").unwrap();
    choices
        .resources
        .gazetteers
        .insert("fields".to_owned(), gazetteer);
    // Training rejects a gazetteer that matches nothing.
    assert!(
        choices
            .train(&build_forms("Town", "town"), &mut unobserved)
            .is_ok()
    );
    assert!(
        choices
            .train(&build_forms("City", "town"), &mut unobserved)
            .is_err()
    );
}

#[test]
fn a_version_1_model_keeps_its_rules() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/models/crf.model"
    );
    let tagger = Tagger::load(path).unwrap();
    let saved = Tagger::from_reader(&tagger.to_bytes().unwrap()[..]).unwrap();
    assert_eq!(saved.segmenter(), &Segmenter::version_1());
    assert_eq!(
        saved
            .tokenize("Klacht: koorts\nDuur: kort", OffsetUnit::Bytes)
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_long_text_is_tagged_in_parts_with_the_same_spans() {
    let tagger = train(&build_forms("Town", "town"));
    let form = format!("Town:Derby\nSeen by é{}\n", " ".repeat(1000));
    let spans = tagger
        .tag_text(&form.repeat(700), OffsetUnit::Characters)
        .unwrap();
    let expected = (0..700)
        .map(|idx| idx * form.chars().count())
        .map(|start| (start + 5, start + 10));
    assert!(spans.iter().map(|span| (span.start, span.end)).eq(expected));
}
