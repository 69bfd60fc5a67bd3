//! Scores in each mode, against a plain version of conlleval's counting.

use std::collections::BTreeMap;

use bootstrap_eval::{Error, Evaluation, IllFormed, Mode, Score, Scores};
use iob_io::{Scheme, spans};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Sentences = Vec<Vec<(&'static str, &'static str)>>;

fn score_one(mut evaluation: Evaluation, gold: &str, predicted: &str) -> Scores {
    evaluation
        .add(gold.split(' '), predicted.split(' '))
        .unwrap();
    evaluation.scores()
}

fn score_all(mut evaluation: Evaluation, sentences: &Sentences) -> Scores {
    for pairs in sentences {
        let (gold, predicted): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        evaluation.add(gold, predicted).unwrap();
    }
    evaluation.scores()
}

fn counts(score: &Score) -> [u64; 3] {
    [score.gold, score.predicted, score.correct]
}

fn split(label: &str) -> (&str, &str) {
    label.split_once('-').unwrap_or((label, ""))
}

/// Whether a chunk ends, and whether one starts, between two labels.
fn boundary(previous: &str, next: &str) -> (bool, bool) {
    let ((before, old_type), (after, new_type)) = (split(previous), split(next));
    let breaks = "ESO".contains(before) || "BSO".contains(after) || old_type != new_type;
    (breaks && before != "O", breaks && after != "O")
}

/// conlleval's method: walk both columns at once, with `O` between sentences, and remember whether the open chunks
/// have agreed so far. No spans are built.
fn reference(sentences: &Sentences) -> BTreeMap<&'static str, [u64; 3]> {
    let mut by_type = BTreeMap::<_, [u64; 3]>::new();
    let (mut last, mut agreeing) = (("O", "O"), false);
    for &(gold, predicted) in sentences
        .iter()
        .flat_map(|pairs| pairs.iter().chain(&[("O", "O")]))
    {
        let (gold_ends, gold_starts) = boundary(last.0, gold);
        let (predicted_ends, predicted_starts) = boundary(last.1, predicted);
        if agreeing && gold_ends && predicted_ends {
            by_type.entry(split(last.0).1).or_default()[2] += 1;
        }
        agreeing &= !gold_ends && !predicted_ends;
        agreeing |= gold_starts && predicted_starts && split(gold).1 == split(predicted).1;
        if gold_starts {
            by_type.entry(split(gold).1).or_default()[0] += 1;
        }
        if predicted_starts {
            by_type.entry(split(predicted).1).or_default()[1] += 1;
        }
        last = (gold, predicted);
    }
    by_type
}

#[test]
fn a_type_on_one_side_only_has_a_row_of_zeros() {
    let scores = score_one(Evaluation::default(), "B-a B-gold O O", "B-a O B-new B-new");
    let overall = scores.overall;
    assert_eq!(
        [overall.precision, overall.recall, overall.f1],
        [1.0 / 3.0, 0.5, 0.4]
    );
    for (kind, expected) in [("gold", [1, 0, 0]), ("new", [0, 2, 0])] {
        let score = scores.by_type[kind];
        assert_eq!(counts(&score), expected);
        assert_eq!([score.precision, score.recall, score.f1], [0.0; 3]);
    }
    let json = serde_json::to_string(&scores).unwrap();
    assert!(json.starts_with(r#"{"mode":"conlleval","#));
    assert_eq!(serde_json::from_str::<Scores>(&json).unwrap(), scores);
}

#[test]
fn unequal_lengths_are_rejected_and_add_nothing() {
    let mut evaluation = Evaluation::default();
    evaluation.add([], []).unwrap();
    let error = evaluation.add(["B-a", "O"], ["B-a"]).unwrap_err();
    assert_eq!(
        error,
        Error::UnequalLengths {
            sentence_idx: 1,
            gold: 2,
            predicted: 1
        }
    );
    assert!(error.to_string().starts_with("sentence 2 "));
    assert!(evaluation.add(["O"], ["O", "O"]).is_err());
    let scores = evaluation.scores();
    assert_eq!(scores, Evaluation::default().scores());
    assert_eq!((scores.accuracy, scores.overall.f1), (0.0, 0.0));
}

#[test]
fn ill_formed_chunks_are_counted_and_only_strict_mode_discards_them() {
    let (gold, predicted) = ("I-a O B-b I-b B-c", "S-a O B-b I-b E-c");
    let lenient = score_one(
        Evaluation::lenient(Scheme::Iob2, Scheme::Bioes),
        gold,
        predicted,
    );
    let strict = score_one(
        Evaluation::strict(Scheme::Iob2, Scheme::Bioes),
        gold,
        predicted,
    );
    assert_eq!(
        (lenient.mode, counts(&lenient.overall)),
        (Mode::Conlleval, [3, 3, 3])
    );
    assert_eq!(
        (strict.mode, counts(&strict.overall)),
        (Mode::Strict, [2, 1, 0])
    );
    let ill_formed = Some(IllFormed {
        gold: 1,
        predicted: 2,
    });
    assert_eq!([lenient.ill_formed, strict.ill_formed], [ill_formed; 2]);
    assert_eq!(
        score_one(Evaluation::default(), gold, predicted).ill_formed,
        None
    );
}

#[test]
fn the_case_of_a_prefix_does_not_matter_and_that_of_a_type_does() {
    let scores = score_one(Evaluation::default(), "B-a I-a O B-a", "b-a i-a o B-A");
    assert_eq!(
        (counts(&scores.overall), scores.accuracy),
        ([2, 2, 1], 0.75)
    );
}

#[test]
fn labels_without_prefixes_are_scored_per_token() {
    let (gold, predicted) = ("IN IN -LRB- PRP$ O", "IN NOUN -LRB- O O");
    for evaluation in [Evaluation::default(), Evaluation::per_token()] {
        let scores = score_one(evaluation, gold, predicted);
        assert_eq!((counts(&scores.overall), scores.accuracy), ([4, 3, 2], 0.6));
        assert!(scores.by_type.keys().eq(["-LRB-", "IN", "NOUN", "PRP$"]));
    }
    let letters = score_one(Evaluation::per_token(), "I I S", "I I s");
    assert_eq!(
        (counts(&letters.by_type["I"]), letters.correct_tokens),
        ([2, 2, 2], 2)
    );
}

fn sentences() -> impl Strategy<Value = Sentences> {
    let label = || {
        prop::sample::select(&[
            "O", "O", "B-a", "I-a", "I-a", "E-a", "S-a", "B-a-b", "I-a-b", "B", "I",
        ])
    };
    let pair = prop_oneof![label().prop_map(|label| (label, label)), (label(), label())];
    let sentence = prop_oneof![9 => prop::collection::vec(pair.clone(), 0..9), 1 => prop::collection::vec(pair, 60..70)];
    prop::collection::vec(sentence, 0..6)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn counts_equal_those_of_conlleval(sentences in sentences()) {
        let (scores, expected) = (score_all(Evaluation::default(), &sentences), reference(&sentences));
        let by_type = scores.by_type.iter().map(|(kind, score)| (kind.as_str(), counts(score)));
        prop_assert_eq!(&by_type.collect::<BTreeMap<_, _>>(), &expected);
        let totals = [0, 1, 2].map(|idx| expected.values().map(|counts| counts[idx]).sum::<u64>());
        prop_assert_eq!(counts(&scores.overall), totals);
        let Score { precision, recall, f1, .. } = scores.overall;
        prop_assert!((f1 * (precision + recall) - 2.0 * precision * recall).abs() < 1e-12);
        let pairs = sentences.concat();
        prop_assert_eq!(scores.tokens as usize, pairs.len());
        prop_assert_eq!(scores.correct_tokens as usize, pairs.iter().filter(|(a, b)| a == b).count());
    }

    #[test]
    fn the_same_spans_score_the_same_in_any_two_schemes(
        sentences in sentences(),
        // IO, the first, merges neighbouring chunks.
        schemes in prop::array::uniform2(prop::sample::select(&Scheme::ALL[1..])),
    ) {
        let mut evaluation = Evaluation::strict(schemes[0], schemes[1]);
        for pairs in &sentences {
            let gold = schemes[0].encode(&spans(pairs.iter().map(|pair| pair.0)), pairs.len());
            let predicted = schemes[1].encode(&spans(pairs.iter().map(|pair| pair.1)), pairs.len());
            evaluation.add(gold.iter().map(String::as_str), predicted.iter().map(String::as_str)).unwrap();
        }
        let scores = evaluation.scores();
        prop_assert_eq!(scores.by_type, score_all(Evaluation::default(), &sentences).by_type);
        prop_assert_eq!(scores.ill_formed, Some(IllFormed::default()));
    }
}
