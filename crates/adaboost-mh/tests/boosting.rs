//! The classifier against its definition.

mod common;
mod reference;

use std::ops::ControlFlow;

use adaboost_mh::{Error, Model, Settings, probabilities};
use common::generate_zipf_rows;
use instances::{SparseRows, Symbol, UNKNOWN};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn with_rounds(rounds: usize) -> Settings {
    Settings {
        rounds,
        ..Settings::default()
    }
}

fn build_rows<Row: AsRef<[Symbol]>>(lists: impl IntoIterator<Item = Row>) -> SparseRows {
    let mut rows = SparseRows::default();
    lists
        .into_iter()
        .for_each(|list| rows.push(list.as_ref().iter().copied()));
    rows
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    let close = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 1e-7);
    assert!(close, "{found:?} is not {expected:?}");
}

fn check_against_reference(
    rows: &SparseRows,
    labels: &[Symbol],
    n_labels: usize,
    settings: Settings,
) {
    let mut zs = Vec::new();
    let model = settings.fit_with(rows, labels, n_labels, |progress| {
        zs.push(progress.z);
        ControlFlow::Continue(())
    });
    let model = model.unwrap();
    let expected = reference::train(rows, labels, n_labels, settings.rounds, settings.smoothing);
    assert_eq!(model.stumps().len(), expected.len());
    for (idx, (stump, round)) in model.stumps().iter().zip(&expected).enumerate() {
        assert_eq!(stump.attribute, round.attribute, "round {idx}");
        assert_close(&[zs[idx]], &[round.z]);
        assert_close(&stump.absent, &round.outputs[0]);
        assert_close(&stump.present, &round.outputs[1]);
    }
    for row in rows.iter().take(20) {
        let output = |round: &reference::Round, label: usize| {
            round.outputs[usize::from(row.attributes().contains(&round.attribute))][label]
        };
        let score = |label| expected.iter().map(|round| output(round, label)).sum();
        assert_close(
            &model.scores(row),
            &(0..n_labels).map(score).collect::<Vec<_>>(),
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Small tables are full of ties, duplicate attributes, complements and labels that never
    /// occur.
    #[test]
    fn small_tables_match_the_reference(
        table in vec((vec(0..12u32, 1..6), 0..9u32), 1..30),
        n_labels in 1..10u32,
        smoothing in 0.2..4.0,
    ) {
        let rows = build_rows(table.iter().map(|row| &row.0));
        let labels: Vec<_> = table.iter().map(|row| row.1 % n_labels).collect();
        check_against_reference(&rows, &labels, n_labels as usize, Settings { rounds: 15, smoothing });
    }
}

#[test]
fn long_runs_with_rare_attributes_match_the_reference() {
    for (seed, n_labels, smoothing) in [(1, 2, 1.0), (2, 3, 0.01), (3, 5, 10.0), (4, 26, 1.0)] {
        let (rows, labels) = generate_zipf_rows(seed, 600, 10, n_labels);
        check_against_reference(
            &rows,
            &labels,
            n_labels,
            Settings {
                rounds: 200,
                smoothing,
            },
        );
    }
}

#[test]
fn single_stump_matches_closed_form() {
    // Each pair weighs 1/6, as does ε. Attributes 3 and 5 are duplicate attributes, and 4 is their
    // complement.
    let rows = build_rows([&[5, 3][..], &[3, 5], &[4]]);
    let model = with_rounds(1).fit(&rows, &[0, 0, 1], 2).unwrap();
    let (three, two) = (3f64.ln() / 2.0, 2f64.ln() / 2.0);
    assert_eq!(model.stumps()[0].attribute, 3);
    assert_close(&model.stumps()[0].present, &[three, -three]);
    assert_close(model.bias(), &[-two, two]);
    assert_close(&probabilities(&model.scores(rows.row(0))), &[0.75, 0.25]);
    assert_eq!(model.contribution(5), None);
    assert_eq!(model.predict(&build_rows([[3], [UNKNOWN]])), [0, 1]);

    let mut valued = SparseRows::default();
    valued.push_values(&[(3, -2.5)]).unwrap();
    valued.push_values(&[(3, 0.0)]).unwrap();
    assert_eq!(model.predict(&valued), [0, 1]);
}

#[test]
fn the_loss_bound_is_the_exponential_loss() {
    let (rows, labels) = generate_zipf_rows(4, 300, 6, 3);
    let mut bound = 0.0;
    let model = with_rounds(100).fit_with(&rows, &labels, 3, |progress| {
        bound = progress.loss_bound;
        ControlFlow::Continue(())
    });
    let model = model.unwrap();
    let mut loss = 0.0;
    for (row, &gold) in rows.iter().zip(&labels) {
        for (label, score) in (0..).zip(model.scores(row)) {
            loss += if label == gold { -score } else { score }.exp() / 900.0;
        }
    }
    assert_close(&[bound], &[loss]);
    assert_eq!(
        model.stumps()[..7],
        *with_rounds(7).fit(&rows, &labels, 3).unwrap().stumps()
    );
}

#[test]
fn separable_data_and_unused_labels_do_not_overflow() {
    let rows = build_rows([[0], [1], [2], [0]]);
    for smoothing in [1e-6, 1.0] {
        let settings = Settings {
            rounds: 3000,
            smoothing,
        };
        let model = settings.fit(&rows, &[0, 1, 2, 0], 4).unwrap();
        assert_eq!(model.predict(&rows), [0, 1, 2, 0]);
    }
    assert_close(&probabilities(&[-900.0, -900.0, -2000.0]), &[0.5, 0.5, 0.0]);
}

#[test]
fn training_can_be_cancelled() {
    let mut last = 0;
    let result = with_rounds(9).fit_with(&build_rows([[0], [1]]), &[0, 1], 2, |progress| {
        last = progress.round;
        if last == 3 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    assert_eq!((result, last), (Err(Error::Cancelled), 3));
}

#[test]
fn errors_name_the_invalid_input() {
    let check = |settings: Settings, row: &[Symbol], labels: &[Symbol], n_labels, cause: &str| {
        let error = settings
            .fit(&build_rows([row]), labels, n_labels)
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    };
    check(with_rounds(0), &[0], &[0], 1, "rounds must be from 1");
    check(
        Settings {
            rounds: 1,
            smoothing: f64::NAN,
        },
        &[0],
        &[0],
        1,
        "smoothing",
    );
    check(with_rounds(1), &[0], &[], 1, "expected 1 labels, found 0");
    check(with_rounds(1), &[0], &[2], 2, "label 2 is not");
    check(with_rounds(1), &[0], &[0], 5000, "number of labels");
    check(with_rounds(1), &[], &[0], 1, "no row has an attribute");
    check(with_rounds(1), &[UNKNOWN], &[0], 1, "attribute index");
}

#[test]
fn corrupt_models_are_rejected() {
    let decode = |n_labels: usize, attribute: Symbol, output: f64| {
        let stump = json!({"attribute": attribute, "present": [output], "absent": [0.0]});
        let model =
            serde_json::from_value::<Model>(json!({"n_labels": n_labels, "stumps": [stump]}));
        model.map_err(|error| error.to_string())
    };
    assert_eq!(decode(1, 7, 0.5).unwrap().contribution(7), Some(&[0.5][..]));
    assert!(decode(0, 7, 0.5).unwrap_err().contains("number of labels"));
    assert!(
        decode(2, 7, 0.5)
            .unwrap_err()
            .contains("outputs of a stump")
    );
    assert!(
        decode(1, UNKNOWN, 0.5)
            .unwrap_err()
            .contains("attribute index")
    );
    assert!(decode(1, 7, 1e9).unwrap_err().contains("stump's output"));
}
