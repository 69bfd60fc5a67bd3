//! Whole corpora: mistakes, confusion and intervals by type.

use bootstrap_eval::{Bootstrap, Evaluation, MistakeKind, Paired};
use iob_io::{Corpus, ReadOptions};
use proptest::prelude::*;

const LABELS: [&str; 6] = ["O", "O", "B-X", "I-X", "B-Y", "I-Y"];

fn paired(text: &str) -> Paired {
    let options = ReadOptions::default();
    let corpus = Corpus::from_bytes("in", text.as_bytes(), &options).unwrap();
    Paired::from_columns(corpus, &options.labels).unwrap()
}

#[test]
fn overlapping_chunks_are_one_mistake() {
    let paired =
        paired("a B-X O\nb O B-X\nc B-X B-Y\nd B-X B-X\ne I-X B-Y\nf B-Y I-Y\ng B-X B-X\n");
    let analysis = paired.analyse();
    let found: Vec<_> = analysis
        .mistakes
        .iter()
        .map(|mistake| (mistake.kind(), mistake.gold.len(), mistake.predicted.len()))
        .collect();
    use MistakeKind::{Boundary, Missed, Spurious, Type};
    assert_eq!(
        found,
        [
            (Missed, 1, 0),
            (Spurious, 0, 1),
            (Type, 1, 1),
            (Boundary, 2, 2)
        ]
    );
    assert_eq!(analysis.confusion.get(Some("X"), Some("Y")), 1);
    assert_eq!(analysis.confusion.get(Some("X"), None), 2);
}

#[test]
fn only_the_most_frequent_of_very_many_types_get_intervals() {
    let rare = String::from_iter((0..1_200).map(|number| format!("a B-{number} O\n")));
    let bootstrap = Bootstrap {
        samples: 2,
        ..Bootstrap::default()
    };
    let summary = paired(&(rare + "a B-Z B-Z\n"))
        .summary(Some(&bootstrap))
        .unwrap();
    let n_intervals = summary
        .by_type
        .values()
        .flat_map(|row| row.interval)
        .count();
    assert_eq!((summary.by_type.len(), n_intervals), (1_201, 1_000));
    assert!(summary.by_type["Z"].interval.is_some());
}

fn sentences(min_length: usize) -> impl Strategy<Value = Vec<Vec<(&'static str, &'static str)>>> {
    let label = || prop::sample::select(&LABELS[..]);
    prop::collection::vec(
        prop::collection::vec((label(), label()), min_length..6),
        1..8,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn the_analysis_accounts_for_every_chunk_that_is_scored(sentences in sentences(1), is_strict: bool) {
        let rows = |sentence: &Vec<_>| sentence.iter().map(|(gold, predicted)| format!("a {gold} {predicted}\n")).collect::<String>();
        let paired = paired(&sentences.iter().map(rows).collect::<Vec<_>>().join("\n")).strict(is_strict);
        let (summary, analysis) = (paired.summary(None).unwrap(), paired.analyse());
        let score = summary.overall.score;
        let wrong = analysis.mistakes.iter().fold((0, 0), |sum, mistake| (sum.0 + mistake.gold.len() as u64, sum.1 + mistake.predicted.len() as u64));
        prop_assert_eq!(wrong, (score.gold - score.correct, score.predicted - score.correct));
        for (kind, row) in &summary.by_type {
            let kind = Some(kind.as_str());
            let counts = analysis.confusion.count_by_class()[&kind];
            prop_assert_eq!((counts.actual, counts.predicted), (row.score.gold, row.score.predicted));
            prop_assert_eq!(counts.true_positives, row.score.correct);
        }
    }

    #[test]
    fn batched_type_intervals_equal_individual_ones(sentences in sentences(0)) {
        let mut evaluation = Evaluation::default();
        for sentence in &sentences {
            evaluation.add(sentence.iter().map(|pair| pair.0), sentence.iter().map(|pair| pair.1)).unwrap();
        }
        let bootstrap = Bootstrap { samples: 40, ..Bootstrap::default() };
        let intervals = evaluation.type_intervals(&bootstrap).unwrap();
        prop_assert!(intervals.keys().eq(evaluation.scores().by_type.keys()));
        for (kind, interval) in intervals {
            prop_assert_eq!(interval, evaluation.type_interval(&kind, &bootstrap).unwrap());
        }
    }
}
