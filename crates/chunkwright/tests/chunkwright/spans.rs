//! Spans, their confidences and their offsets.

use chunkwright::Recipe;
use iob_io::OffsetUnit;

use crate::support::{corpus, corrector, read, recipes, sentences};

#[test]
fn every_learner_is_more_confident_where_training_labels_agree() {
    let disputed = sentences("organ", &["patient"]) + &sentences("person", &["patient"]);
    let corpus = read(&(sentences("organ", &["liver", "left lung"]).repeat(2) + &disputed));
    let input =
        read("the DT O\nleft NN O\nlung NN O\nfails VB O\n\nthe DT O\npatient NN O\nfails VB O\n");
    for recipe in recipes() {
        let tagger = recipe.train(&corpus).unwrap();
        let tagging = tagger.tag_spans(&input).unwrap();
        assert_eq!(tagging.labels, tagger.tag(&input).unwrap());
        let (sure, unsure) = (&tagging.spans[0][0], &tagging.spans[1][0]);
        assert_eq!((sure.start, sure.end, sure.label.as_str()), (1, 3, "organ"));
        assert!(
            (0.85..=1.0).contains(&sure.confidence),
            "{} {sure:?}",
            recipe.learner
        );
        assert!(
            (0.35..0.7).contains(&unsure.confidence),
            "{} {unsure:?}",
            recipe.learner
        );
    }
}

#[test]
fn a_span_that_a_rule_made_has_its_precision() {
    let rules =
        "span.text=liver => type=food corrections=7 errors=1\nspan.text=\"left lung\" => end-1";
    let tagger = recipes()[0].train(&corpus()).unwrap();
    let input = read(&sentences("organ", &["liver", "left lung", "heart"]));
    let own = tagger.tag_spans(&input).unwrap().spans[2][0].confidence;
    let tagger = tagger.with_rules(corrector(rules)).unwrap();
    let spans = tagger.tag_spans(&input).unwrap().spans;
    assert_eq!(
        [0, 1, 2].map(|idx| spans[idx][0].confidence),
        [0.8, 1.0, own]
    );
}

#[test]
fn each_plain_label_is_a_span_with_its_marginal() {
    let corpus = read("the DT\nI I\nI I\nliver NN\n\nS S\nthe DT\n");
    let recipe = Recipe {
        features: Recipe::paper_features(1),
        ..recipes().remove(0)
    };
    let tagger = recipe.train(&corpus).unwrap();
    let spans = tagger.tag_spans(&corpus).unwrap().spans.remove(0);
    assert_eq!(spans.len(), 4);
    for span in spans {
        let best = tagger
            .explain(&corpus, 0, span.start)
            .unwrap()
            .candidates
            .remove(0);
        assert!(best.label == span.label && (best.probability - span.confidence).abs() < 1e-4);
    }
}

#[test]
fn offsets_slice_the_text_in_every_unit() {
    let recipe = Recipe {
        column_taggers: true,
        ..recipes().remove(0)
    };
    let tagger = recipe.train(&corpus()).unwrap();
    let text = "\u{feff}😀 the liver fails.\r\n\r\n\r\n  é the left  lung heals. A nurse rests";
    for unit in [OffsetUnit::Characters, OffsetUnit::Utf16, OffsetUnit::Bytes] {
        let spans = tagger.tag_text(text, unit).unwrap();
        assert!(
            spans.len() >= 3 && spans.iter().any(|span| span.text == "left  lung"),
            "{spans:?}"
        );
        for span in spans {
            let range = span.start..span.end;
            let found = match unit {
                OffsetUnit::Characters => String::from_iter(&Vec::from_iter(text.chars())[range]),
                OffsetUnit::Utf16 => {
                    String::from_utf16(&Vec::from_iter(text.encode_utf16())[range]).unwrap()
                }
                OffsetUnit::Bytes => text[range].to_owned(),
            };
            assert_eq!(found, span.text);
        }
    }
    assert_eq!(tagger.tag_text(" \n", OffsetUnit::Bytes).unwrap(), []);
}
