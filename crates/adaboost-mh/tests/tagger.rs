//! The left-to-right tagger.

mod common;

use adaboost_mh::{Allowed, Error, Tagger, TaggerSettings, Term};
use common::generate_zipf_rows;
use instances::{Groups, SparseRows, Symbol};

fn train(
    rows: &SparseRows,
    labels: &[Symbol],
    sentences: &Groups,
    history: usize,
) -> Result<Tagger, Error> {
    let mut settings = TaggerSettings {
        history,
        ..TaggerSettings::default()
    };
    settings.boosting.rounds = 60;
    settings.fit(rows, labels, 3, sentences)
}

fn repeat_row(n_rows: usize, attributes: &[Symbol]) -> SparseRows {
    let mut rows = SparseRows::default();
    (0..n_rows).for_each(|_| rows.push(attributes.iter().copied()));
    rows
}

/// Trains a tagger on a label cycle that only the last two labels determine.
fn train_cycle_tagger() -> Tagger {
    let labels = [0, 0, 1, 2].repeat(6);
    train(
        &repeat_row(24, &[0]),
        &labels,
        &Groups::from_lengths([12, 12]),
        2,
    )
    .unwrap()
}

#[test]
fn history_is_predicted_and_stops_at_sentence_ends() {
    let sentences = Groups::from_lengths([3, 0, 6]);
    // Attributes 2 and 3 are new, and have the numbers that previous labels have in the model.
    for attributes in [&[0][..], &[0, 2, 3]] {
        let tagging = train_cycle_tagger().tag(&repeat_row(9, attributes), &sentences);
        assert_eq!(tagging.unwrap(), [0, 0, 1, 0, 0, 1, 2, 0, 0]);
    }
}

#[test]
fn tagging_satisfies_allowed_transitions() {
    // Label 1 must be followed by 2 and then 0, and only 0 may end a sentence.
    let allowed = |from, to| match from {
        Some(1) => to == Some(2),
        Some(2) => to == Some(0),
        _ => to != Some(2),
    };
    let (rows, sentences) = (repeat_row(12, &[0]), Groups::from_lengths([3, 4, 5]));
    let tag = |allowed| {
        train_cycle_tagger()
            .with_allowed(allowed)?
            .tag(&rows, &sentences)
    };
    let labels = tag(Allowed::from_fn(3, allowed)).unwrap();
    assert_eq!(labels, [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0]);
    assert_eq!(
        tag(Allowed::from_fn(3, |_, to| to.is_some())),
        Err(Error::NoPath { length: 3 })
    );
    assert!(matches!(
        tag(Allowed::from_fn(2, allowed)),
        Err(Error::Length { .. })
    ));
}

#[test]
fn explanations_name_the_history_and_add_up_to_the_scores() {
    let (rows, labels) = generate_zipf_rows(1, 200, 10, 3);
    let sentences = Groups::from_lengths([5; 40]);
    for (history, tagger) in [
        (0, train(&rows, &labels, &sentences, 0).unwrap()),
        (3, train(&rows, &labels, &sentences, 3).unwrap()),
        (2, train_cycle_tagger()),
    ] {
        let tagging = tagger.tag_with_scores(&rows, &sentences).unwrap();
        for (row_idx, scores) in tagging.scores.chunks(3).enumerate() {
            let previous = &tagging.labels[row_idx / 5 * 5..row_idx];
            let back = |distance: usize| previous.iter().nth_back(distance - 1).copied();
            let reasons = tagger.explain(rows.row(row_idx), previous).unwrap();
            for &(term, _) in &reasons {
                assert!(match term {
                    Term::Attribute(attribute) =>
                        rows.row(row_idx).attributes().contains(&attribute),
                    Term::Label { distance, label } =>
                        distance <= history && label == back(distance),
                    Term::LabelPair(far, near) => (far, near) == (back(2), back(1)),
                });
            }
            for (label, score) in scores.iter().enumerate() {
                let added: f64 = reasons.iter().map(|(_, scores)| scores[label]).sum();
                assert!((tagger.model().bias()[label] + added - score).abs() < 1e-9);
            }
        }
    }
}

#[test]
fn thread_count_and_serialisation_do_not_change_results() {
    let (rows, labels) = generate_zipf_rows(2, 400, 5, 3);
    let sentences = Groups::from_lengths([8; 50]);
    let run = |n_threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(n_threads)
            .build();
        pool.unwrap().install(|| {
            let tagger = train(&rows, &labels, &sentences, 2).unwrap();
            (tagger.tag_with_scores(&rows, &sentences).unwrap(), tagger)
        })
    };
    let (tagging, tagger) = run(1);
    let bytes = postcard::to_stdvec(&tagger).unwrap();
    let decoded = postcard::from_bytes(&bytes).unwrap();
    assert_eq!((tagging, decoded), run(3));
}

#[test]
fn invalid_input_is_rejected() {
    let (rows, one, two) = (
        repeat_row(2, &[0]),
        Groups::from_lengths([1]),
        Groups::from_lengths([2]),
    );
    assert!(matches!(
        train(&rows, &[0, 1], &one, 2),
        Err(Error::Length { .. })
    ));
    assert!(matches!(
        train(&rows, &[0, 1], &two, 17),
        Err(Error::Range { .. })
    ));
    assert!(matches!(
        train(&rows, &[Symbol::MAX, 1], &two, 2),
        Err(Error::Label { .. })
    ));
    let tagger = train_cycle_tagger();
    assert!(matches!(tagger.tag(&rows, &one), Err(Error::Length { .. })));
    assert!(matches!(
        tagger.explain(rows.row(0), &[3]),
        Err(Error::Label { .. })
    ));

    let mut stored = serde_json::to_value(&tagger).unwrap();
    stored[0]["length"] = 99.into();
    let error = serde_json::from_value::<Tagger>(stored).unwrap_err();
    assert!(error.to_string().contains("history"));
}
