use std::ops::Range;

use standoff_io::{Document, Span};

use super::*;
use crate::{Analyse, MistakeKind, Score, Unit};

const TEXT: &str = "The Bank of Ulm hires.\r\nLeft and right hands hurt.";

/// A span over the first occurrence of each of `parts`.
fn find_span(text: &str, parts: &[&str], label: &str) -> Span {
    let find = |part: &&str| text.find(part).map(|start| start..start + part.len());
    Span {
        fragments: parts.iter().map(|part| find(part).unwrap()).collect(),
        ..Span::new(0..0, label)
    }
}

fn annotate(text: &str, spans: &[(&[&str], &str)]) -> Document {
    let spans = spans
        .iter()
        .map(|(parts, label)| find_span(text, parts, label));
    Document::new(text, spans.collect())
}

fn build_gold() -> Document {
    let spans: [(&[&str], &str); 4] = [
        (&["Bank of Ulm"], "ORG"),
        (&["Ulm"], "LOC"),
        (&["Left", "hands"], "PART"),
        (&["right hands"], "PART"),
    ];
    annotate(TEXT, &spans)
}

fn pair(gold: &[Document], predicted: &[Document]) -> Result<PairedDocuments, Error> {
    PairedDocuments::new(
        Side::from_gold("gold", gold)?,
        Side::from_predictions("predicted", predicted)?,
    )
}

fn get_counts(score: Score) -> [u64; 3] {
    [score.gold, score.predicted, score.correct]
}

fn count(paired: &PairedDocuments) -> [u64; 3] {
    get_counts(paired.summary(None).unwrap().overall.score)
}

#[test]
fn nested_and_discontinuous_spans_need_their_exact_fragments() {
    let spans: [(&[&str], &str); 5] = [
        (&[" Bank of Ulm "], "ORG"),
        (&["Bank", "of Ulm"], "ORG"),
        (&["Ul"], "LOC"),
        (&["Left and right hands"], "PART"),
        (&["right hands"], "PART"),
    ];
    let paired = pair(&[build_gold()], &[annotate(TEXT, &spans)]).unwrap();
    assert_eq!(count(&paired), [4, 4, 2]);
    assert_eq!(
        get_counts(paired.summary(None).unwrap().outer.unwrap()),
        [2, 2, 1]
    );
    let mistakes = paired.analyse().mistakes;
    let kinds = Vec::from_iter(mistakes.iter().map(|mistake| mistake.kind()));
    assert_eq!(kinds, [MistakeKind::Boundary; 2]);
    let excerpt = paired.excerpt(&mistakes[0], 1);
    assert_eq!(excerpt.tokens, ["of", "Ul", "m", "hires."]);
    assert_eq!(
        (excerpt.mistake.gold[0].end, excerpt.is_truncated),
        (3, [true; 2])
    );
    assert_eq!(count(&paired.with_criterion(Criterion::Overlap)), [4, 4, 4]);
}

#[test]
fn texts_may_differ_in_white_space_order_and_division() {
    let other = annotate("Zoë sang.", &[(&["Zoë"], "PER")]);
    let gold = [build_gold(), other.clone()];
    let first = annotate(
        "\u{feff}The Bank\nof  Ulm hires.\n",
        &[(&["Bank\nof  Ulm"], "ORG")],
    );
    let second = annotate(
        "Left and right hands hurt.",
        &[(&["Left", "hands"], "PART")],
    );
    let split = [first.clone(), second.clone(), other.clone()];
    assert_eq!(count(&pair(&gold, &split).unwrap()), [5, 3, 3]);
    assert_eq!(count(&pair(&split, &gold).unwrap()), [3, 5, 3]);

    let rename = |document: Document| Document {
        name: "a".into(),
        ..document
    };
    let reordered = [
        other.clone(),
        rename(first),
        rename(second),
        Document::from_text("More."),
    ];
    let paired = pair(&gold, &reordered).unwrap();
    assert_eq!((count(&paired), paired.unscored_count()), ([5, 3, 3], 1));

    let joined = annotate("Hi Zoë sang.", &[(&["Hi Zoë"], "PER")]);
    let paired = pair(&[annotate("Hi", &[(&["Hi"], "PER")]), other], &[joined]).unwrap();
    assert_eq!(count(&paired), [2, 1, 0]);
    assert_eq!(
        paired.excerpt(&paired.analyse().mistakes[0], 5).tokens,
        ["Hi"]
    );
}

#[test]
fn equal_texts_pair_by_name() {
    let build = |name: &str, spans| Document {
        name: name.into(),
        ..annotate("Ada", spans)
    };
    let [first, second] = [build("a", &[(&["Ada"], "PER")]), build("b", &[])];
    let paired = pair(&[first.clone(), second.clone()], &[second, first]).unwrap();
    assert_eq!(count(&paired), [1, 1, 1]);
}

#[test]
fn errors_name_the_document() {
    let error = pair(&[build_gold()], &[annotate("The Bank of Bonn", &[])]).unwrap_err();
    let expected = "gold, document 1: no document of predicted has this text; the most similar is at document 1, \
        with \"Bonn\" in place of \"Ulm hires.\\r\\nLeft and right han\"";
    assert_eq!(error.to_string(), expected);
    for bytes in [0..9, 0..1, Range { start: 2, end: 0 }] {
        let invalid = Document::new("é", vec![Span::new(bytes, "X")]);
        assert!(matches!(
            pair(&[invalid], &[]),
            Err(Error::InvalidSpan { .. })
        ));
    }
    let error = pair(&[Document::from_text("Ada")], &[]).unwrap_err();
    assert_eq!(error, Error::NoGoldDocuments("gold".into()));
}

#[test]
fn systems_are_compared_on_documents_in_any_order() {
    let build = |index: usize, label| annotate(&format!("Ada has {index}."), &[(&["Ada"], label)]);
    let mut gold = Vec::from_iter((0..20).map(|index| build(index, "PER")));
    let wrong = Vec::from_iter((0..20).map(|index| build(index, ["PER", "LOC"][index % 2])));
    let first = pair(&gold, &gold).unwrap();
    gold.reverse();
    let bootstrap = Bootstrap {
        samples: 500,
        ..Bootstrap::default()
    };
    let contrast = first
        .contrast(&pair(&gold, &wrong).unwrap(), &bootstrap)
        .unwrap();
    assert_eq!(contrast.comparison.difference.observed, 0.5);
    assert!(contrast.comparison.p_value < 0.02);
    assert_eq!(contrast.resampling.unit, Unit::Document);
    let error = first
        .contrast(&pair(&wrong, &gold).unwrap(), &bootstrap)
        .unwrap_err();
    assert!(error.to_string().contains("gold, document 2"), "{error}");
}
