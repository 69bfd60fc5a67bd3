//! Stochastic gradient descent.

use instances::{Groups, SparseRows, Symbol, UNKNOWN, create_rng};
use loglinear::{Algorithm, Crf, Entries, Error, Examples, Settings, Start, Stochastic, Workspace};

use crate::reference::{
    Corpus, ReferenceModel, all_labellings, assert_close, log_sum_exp, random_crf, random_rows,
    record_losses,
};

/// No dropout, margin or pruning.
const UNREGULARISED: Stochastic = Stochastic {
    rate: 0.2,
    dropout: 0.0,
    rare_dropout: 0.0,
    margin: 0.0,
    miss_margin: 0.0,
    min_weight: 0.0,
    temperature: 1.0,
    seed: 0,
};

fn settings(options: Stochastic, epochs: usize) -> Settings {
    Settings {
        algorithm: Algorithm::Stochastic(options),
        max_iterations: Some(epochs),
        ..Settings::default()
    }
}

fn train(corpus: &Corpus, options: Stochastic, epochs: usize) -> Crf {
    settings(options, epochs)
        .fit_crf(&corpus.examples())
        .unwrap()
}

/// The weights and losses from one sentence of three labels, with 0 as the background. The
/// expectations come from a list of all labellings.
fn reference_train_sgd(
    corpus: &Corpus,
    options: Stochastic,
    epochs: usize,
) -> (ReferenceModel, Vec<f64>) {
    let (len, gold) = (corpus.labels.len(), &corpus.labels);
    let mut reference = ReferenceModel {
        n_labels: 3,
        states: Default::default(),
        transitions: vec![0.0; 9],
    };
    let (mut state_squares, mut transition_squares, mut losses) =
        ([10.0; 99], [10.0; 9], Vec::new());
    let labellings = all_labellings(3, len);
    for epoch in 0..epochs {
        let rate = options.rate * (1.0 - epoch as f64 / epochs as f64);
        let score = |labels: &Vec<Symbol>| {
            let wrong = labels.iter().zip(gold).filter(|(a, b)| a != b);
            let margins = wrong
                .map(|(&label, _)| options.margin + f64::from(label == 0) * options.miss_margin);
            reference.score(&corpus.rows, 0..len, labels) + margins.sum::<f64>()
        };
        let log_partition = log_sum_exp(labellings.iter().map(score));
        losses.push(log_partition - score(gold));
        let (mut errors, mut pairs) = (vec![[0.0; 3]; len], [0.0; 9]);
        let probabilities = labellings
            .iter()
            .map(|labels| (labels, (score(labels) - log_partition).exp()));
        for (labels, probability) in probabilities.chain([(gold, -1.0)]) {
            for (errors, &label) in errors.iter_mut().zip(labels) {
                errors[label as usize] += probability;
            }
            for pair in labels.windows(2) {
                pairs[(pair[0] * 3 + pair[1]) as usize] += probability;
            }
        }
        for ((row, errors), &label) in corpus.rows.iter().zip(errors).zip(gold) {
            for (attribute, value) in row.iter().filter(|_| errors[label as usize] <= -0.01) {
                let (value, squares) = (f64::from(value), &mut state_squares[attribute as usize]);
                *squares += (errors[label as usize] * value).powi(2);
                for (error, label) in errors.iter().zip(0..) {
                    *reference.states.entry((attribute, label)).or_default() -=
                        rate * error * value / squares.sqrt();
                }
            }
        }
        for (idx, gradient) in pairs.into_iter().enumerate() {
            transition_squares[idx] += gradient * gradient;
            reference.transitions[idx] -= 2.0 * rate * gradient / transition_squares[idx].sqrt();
        }
    }
    (reference, losses)
}

#[test]
fn sgd_matches_reference() {
    // The largest margin needs the log-space fallback.
    for (seed, margin, miss_margin) in [(1, 0.0, 0.0), (2, 2.0, 3.0), (3, 90.0, 90.0)] {
        let mut corpus = Corpus::random(seed, 3, 3, true);
        (corpus.labels, corpus.sentences) = (vec![2, 1, 1, 0, 2, 0], Groups::from_lengths([6]));
        let options = Stochastic {
            margin,
            miss_margin,
            temperature: 2.0,
            ..UNREGULARISED
        };
        let (examples, mut losses) = (corpus.examples().with_background(Some(0)), Vec::new());
        let crf = settings(options, 4)
            .fit_crf_with(&examples, Start::Cold, record_losses(&mut losses))
            .unwrap();
        let (expected, expected_losses) = reference_train_sgd(&corpus, options, 4);
        for (&(attribute, label), &weight) in &expected.states {
            assert_close(
                crf.state_weights().get(attribute, label).into(),
                weight / 2.0,
                1e-3,
            );
        }
        for (&found, &weight) in crf.transition_weights().iter().zip(&expected.transitions) {
            assert_close(found.into(), weight / 2.0, 1e-3);
        }
        for (epoch, &loss) in expected_losses.iter().enumerate() {
            assert_close(losses[epoch], loss, 1e-3);
        }
    }
}

#[test]
fn dropout_drops_the_configured_fraction() {
    // Each token has two attributes of its own, which get weights only if they survive dropout.
    let mut rows = SparseRows::default();
    (0..2000).for_each(|token| rows.push([2 * token, 2 * token + 1]));
    let labels = Vec::from_iter((0..2000).map(|token| token % 2));
    let examples = Examples::ungrouped(&rows, &labels).unwrap();
    for (dropout, rare_dropout, both_dropped) in
        [(0.0, 0.0, 0.0), (0.5, 0.0, 0.25), (0.0, 0.3, 0.3)]
    {
        let options = Stochastic {
            dropout,
            rare_dropout,
            ..UNREGULARISED
        };
        let model = settings(options, 1).fit_maxent(&examples).unwrap();
        let is_dropped = |&attribute: &Symbol| model.weights().get(attribute, 0) == 0.0;
        let dropped = rows
            .iter()
            .filter(|row| row.attributes().iter().all(is_dropped));
        assert!((dropped.count() as f64 / 2000.0 - both_dropped).abs() < 0.04);
    }
}

#[test]
fn seed_determines_the_model_and_small_weights_are_pruned() {
    let corpus = Corpus::random(1, 60, 18, false);
    let data = |seed, min_weight| {
        train(
            &corpus,
            Stochastic {
                seed,
                min_weight,
                dropout: 0.4,
                ..UNREGULARISED
            },
            3,
        )
        .to_data()
    };
    assert_eq!(data(1, 0.0), data(1, 0.0));
    assert_ne!(data(1, 0.0), data(2, 0.0));
    let [all, rounded] = [0.0, 0.05].map(|min_value| Crf::from_data(data(1, min_value)).unwrap());
    let (all, rounded) = (all.state_weights(), rounded.state_weights());
    assert!((1..all.iter().count()).contains(&rounded.iter().count()));
    for one in all.iter() {
        let mut row = (0..18).map(|label| all.get(one.attribute, label));
        let is_kept = one.weight.abs() > 0.05 && row.any(|weight| weight.abs() > 0.15);
        let expected = f32::from(is_kept) * (one.weight / 0.05).round() * 0.05;
        assert_eq!(rounded.get(one.attribute, one.label), expected);
    }
}

#[test]
fn quantised_scores_match_reference() {
    for (seed, n_labels) in (0..).zip([1, 5, 16, 17, 33, 49, 70]) {
        let mut random = create_rng(seed);
        let mut data = random_crf(&mut random, n_labels, 1.0).to_data();
        let Entries::Exact(exact) = data.states.entries else {
            panic!("not exact");
        };
        let steps = |(label, weight): (Symbol, f32)| [label as u8, (weight * 128.0) as i8 as u8];
        data.states.entries = Entries::Rounded {
            step: 0.25,
            entries: exact.into_iter().flat_map(steps).collect(),
        };
        let crf = Crf::from_data(data).unwrap();
        let reloaded = Crf::from_data(crf.to_data()).unwrap();
        assert!(
            reloaded
                .state_weights()
                .iter()
                .eq(crf.state_weights().iter())
        );
        // The long row would overflow a sum of 16 bits.
        let mut units = SparseRows::default();
        units.push([0; 600]);
        units.push([3, 7, 8, 0, UNKNOWN]);
        units.push([]);
        for rows in [units, random_rows(&mut random, 3)] {
            let workspace = &mut Workspace::default();
            let lattice = crf.lattice(&rows, 0..3, workspace).unwrap();
            for labels in (0..n_labels as Symbol).map(|label| [label; 3]) {
                let expected = ReferenceModel::from_crf(&crf).score(&rows, 0..3, &labels);
                assert_close(lattice.score(&labels).unwrap(), expected, 1e-4);
            }
        }
    }
}

#[test]
fn extension_keeps_weights_of_absent_attributes() {
    let options = Stochastic {
        temperature: 2.0,
        ..UNREGULARISED
    };
    let old = train(&Corpus::from_sentences(&[&[(0, 0), (5, 1)]]), options, 10);
    let new = Corpus::from_sentences(&[&[(0, 0), (1, 2)]]);
    let (settings, start) = (settings(options, 10), Start::Extend(&old));
    let crf = settings
        .fit_crf_with(&new.examples(), start, record_losses(&mut Vec::new()))
        .unwrap();
    assert_eq!(crf.state_weights().get(5, 1), old.state_weights().get(5, 1));
    assert!(crf.state_weights().get(5, 1) > 0.0);
    assert_eq!(crf.tag(&new.rows, &new.sentences).unwrap(), new.labels);
}

#[test]
fn out_of_range_settings_are_rejected() {
    let invalid_options = [
        Stochastic {
            rate: f64::NAN,
            ..UNREGULARISED
        },
        Stochastic {
            dropout: 1.0,
            ..UNREGULARISED
        },
        Stochastic {
            rare_dropout: -0.1,
            ..UNREGULARISED
        },
        Stochastic {
            temperature: 0.0,
            ..UNREGULARISED
        },
    ];
    for options in invalid_options {
        assert!(matches!(
            settings(options, 1).validate(),
            Err(Error::Setting { .. })
        ));
    }
}
