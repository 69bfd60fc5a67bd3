//! The CMM and the MEMM.

use std::ops::ControlFlow;

use instances::{Allowed, SparseRows, Symbol, create_rng};
use loglinear::{Error, Examples, Feedback, Markov, Settings, Start, Workspace};

use crate::reference::{
    Corpus, all_labellings, assert_close, random_allowed, random_rows, record_losses,
};

const WIDE_CMM: Feedback = Feedback::Cmm {
    history: 2,
    beam_width: 1000,
};

fn underfit_settings() -> Settings {
    Settings {
        c2: 0.1,
        max_iterations: Some(5),
        ..Settings::default()
    }
}

/// On little data, this makes models so confident that the search prunes hypotheses.
fn overfit_settings() -> Settings {
    Settings {
        c2: 0.001,
        max_iterations: Some(50),
        ..Settings::default()
    }
}

fn log_probability(tagger: &Markov, rows: &SparseRows, labels: &[Symbol]) -> f64 {
    let step =
        |t: usize| tagger.probabilities(rows.row(t), &labels[..t]).unwrap()[labels[t] as usize];
    (0..labels.len()).map(|t| f64::from(step(t)).ln()).sum()
}

#[test]
fn markov_equals_maxent_with_history_attributes() {
    let corpus = Corpus::random(1, 30, 3, true);
    // All three labels and the start, in each position of the history, come before the attributes.
    for feedback in [Feedback::Memm, WIDE_CMM] {
        let (mut rows, mut histories) = (SparseRows::default(), Vec::new());
        for sentence in corpus.sentences.iter() {
            for row_idx in sentence.clone() {
                let earlier = &corpus.labels[sentence.start..row_idx];
                let back = |age| earlier.iter().rev().nth(age).map_or(0, |label| label + 1);
                let row = corpus.rows.row(row_idx);
                match feedback {
                    Feedback::Memm => {
                        rows.push_mapped(row, |attribute| 8 + attribute * 4 + back(0), [back(0)])
                    }
                    Feedback::Cmm { .. } => {
                        rows.push_mapped(row, |attribute| 8 + attribute, [back(0), 4 + back(1)])
                    }
                }
                histories.push(earlier);
            }
        }
        let settings = Settings {
            tolerance: 0.0,
            all_possible_transitions: false,
            ..Settings::default()
        };
        let reference = settings
            .fit_maxent(&Examples::ungrouped(&rows, &corpus.labels).unwrap())
            .unwrap();
        let tagger = settings.fit_markov(&corpus.examples(), feedback).unwrap();
        for (row_idx, earlier) in histories.into_iter().enumerate() {
            let (row, expected) = (
                corpus.rows.row(row_idx),
                reference.probabilities(rows.row(row_idx)),
            );
            let found = tagger.probabilities(row, earlier).unwrap();
            found
                .iter()
                .zip(expected)
                .for_each(|(&a, b)| assert_close(a.into(), b.into(), 2e-3));

            let attributes: f32 = tagger
                .explain(row, earlier, 1, Some(0))
                .unwrap()
                .iter()
                .map(|part| part.score)
                .sum();
            let history = |label| {
                tagger
                    .history_weights(earlier, label)
                    .unwrap()
                    .iter()
                    .sum::<f32>()
            };
            assert_close(
                (attributes + history(1) - history(0)).into(),
                (found[1] / found[0]).ln().into(),
                1e-4,
            );
        }
    }
}

#[test]
fn wide_beam_is_exact_and_narrow_beam_satisfies_constraints() {
    let mut workspace = Workspace::default();
    for (feedback, n_labels, len, settings, n_sentences) in [
        (Feedback::Memm, 3, 4, underfit_settings(), 60),
        (WIDE_CMM, 3, 4, underfit_settings(), 60),
        (Feedback::Memm, 3, 4, overfit_settings(), 4),
        (WIDE_CMM, 3, 4, overfit_settings(), 4),
        (Feedback::Memm, 17, 2, underfit_settings(), 60),
        (WIDE_CMM, 17, 2, underfit_settings(), 60),
    ] {
        let corpus = Corpus::random(2, n_sentences, n_labels as Symbol, false);
        let tagger = settings
            .fit_markov(
                &corpus.examples().with_n_labels(n_labels).unwrap(),
                feedback,
            )
            .unwrap();
        for seed in 0..120 / n_labels as u64 {
            let mut random = create_rng(seed);
            let rows = random_rows(&mut random, len);
            let (allowed, well_formed) =
                random_allowed(&mut random, n_labels, if seed % 2 == 0 { 1.0 } else { 0.5 });
            let tagger = tagger.clone().with_allowed(allowed).unwrap();
            let labellings = all_labellings(n_labels, len)
                .into_iter()
                .filter(|labels| well_formed(labels));
            let found = tagger.tag_sentence(&rows, 0..len, &mut workspace);
            let Some(best) = labellings
                .map(|labels| log_probability(&tagger, &rows, &labels))
                .reduce(f64::max)
            else {
                assert_eq!(found, Err(Error::NoPath));
                continue;
            };
            let found = found.unwrap();
            assert!(well_formed(found));
            assert_close(log_probability(&tagger, &rows, found), best, 1e-4);
            let mut narrow = tagger.to_data();
            if let Feedback::Cmm { beam_width, .. } = &mut narrow.feedback {
                *beam_width = 1;
            }
            assert!(well_formed(
                Markov::from_data(narrow)
                    .unwrap()
                    .tag_sentence(&rows, 0..len, &mut workspace)
                    .unwrap()
            ));
        }
    }
}

#[test]
fn pruning_keeps_a_best_path_with_an_improbable_prefix() {
    let corpus = Corpus::random(6, 200, 2, false);
    // The first token strongly favours label 0, and the second more strongly favours label 1.
    let mut rows = SparseRows::default();
    rows.push_values(&[(1, 10.0)]).unwrap();
    rows.push_values(&[(2, 20.0)]).unwrap();
    let never_changing = Allowed::from_fn(2, |from, to| from.zip(to).is_none_or(|(a, b)| a == b));
    for feedback in [Feedback::Memm, WIDE_CMM] {
        let tagger = underfit_settings()
            .fit_markov(&corpus.examples(), feedback)
            .unwrap();
        let tagger = tagger.with_allowed(never_changing.clone()).unwrap();
        assert!(log_probability(&tagger, &rows, &[1]) < -10.0);
        let mut workspace = Workspace::default();
        assert_eq!(
            tagger.tag_sentence(&rows, 0..2, &mut workspace).unwrap(),
            [1, 1]
        );
    }
}

fn reference_beam_search(
    tagger: &Markov,
    rows: &SparseRows,
    history: usize,
    width: usize,
) -> Vec<Symbol> {
    let mut beam = vec![(0.0, Vec::new())];
    for t in 1..=rows.len() {
        let mut longer = Vec::new();
        for (score, labels) in beam.drain(..) {
            let probabilities = tagger.probabilities(rows.row(t - 1), &labels).unwrap();
            for (label, probability) in (0..).zip(probabilities) {
                longer.push((
                    score + f64::from(probability).ln(),
                    [&labels[..], &[label]].concat(),
                ));
            }
        }
        longer.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (score, labels) in longer {
            let recent = &labels[t.saturating_sub(history)..];
            if beam.len() < width && !beam.iter().any(|hypothesis| hypothesis.1.ends_with(recent)) {
                beam.push((score, labels));
            }
        }
    }
    beam.swap_remove(0).1
}

#[test]
fn beam_search_matches_reference() {
    let mut workspace = Workspace::default();
    for (settings, n_sentences) in [(underfit_settings(), 80), (overfit_settings(), 8)] {
        let corpus = Corpus::random(3, n_sentences, 4, false);
        let cmms = [(1, 1), (2, 2), (3, 3), (8, 4)].map(|(history, beam_width)| {
            (
                Feedback::Cmm {
                    history,
                    beam_width,
                },
                history,
                beam_width,
            )
        });
        for (feedback, history, width) in cmms.into_iter().chain([(Feedback::Memm, 1, 4)]) {
            let tagger = settings.fit_markov(&corpus.examples(), feedback).unwrap();
            for seed in 0..100 {
                let rows = random_rows(&mut create_rng(seed), 30);
                let found = tagger.tag_sentence(&rows, 0..30, &mut workspace).unwrap();
                let expected = reference_beam_search(&tagger, &rows, history, width);
                assert_close(
                    log_probability(&tagger, &rows, found),
                    log_probability(&tagger, &rows, &expected),
                    1e-4,
                );
            }
        }
    }
}

#[test]
fn warm_start_begins_at_the_previous_loss() {
    let corpus = Corpus::random(4, 40, 17, false);
    for feedback in [Feedback::Memm, WIDE_CMM] {
        let (mut cold, mut warm) = (Vec::new(), Vec::new());
        let earlier = underfit_settings()
            .fit_markov_with(
                &corpus.examples(),
                feedback,
                Start::Cold,
                record_losses(&mut cold),
            )
            .unwrap();
        underfit_settings()
            .fit_markov_with(
                &corpus.examples(),
                feedback,
                Start::Warm(&earlier),
                record_losses(&mut warm),
            )
            .unwrap();
        assert_close(warm[0], cold[5], 1e-3);
    }
}

#[test]
fn invalid_feedback_is_rejected() {
    let corpus = Corpus::random(5, 4, 2, false);
    let examples = corpus.examples();
    for (history, beam_width) in [(0, 1), (9, 1), (1, 0), (1, usize::MAX)] {
        assert!(
            underfit_settings()
                .fit_markov(
                    &examples,
                    Feedback::Cmm {
                        history,
                        beam_width
                    }
                )
                .is_err()
        );
    }
    let too_many =
        underfit_settings().fit_markov(&examples.with_n_labels(2000).unwrap(), Feedback::Memm);
    assert!(matches!(too_many, Err(Error::TooMany { .. })));
    let memm = underfit_settings()
        .fit_markov(&examples, Feedback::Memm)
        .unwrap();
    let mixed =
        underfit_settings().fit_markov_with(&examples, WIDE_CMM, Start::Warm(&memm), |_| {
            ControlFlow::Continue(())
        });
    assert!(matches!(mixed, Err(Error::Setting { name: "start", .. })));
    assert!(matches!(
        memm.probabilities(corpus.rows.row(0), &[2]),
        Err(Error::OutOfRange { .. })
    ));
}
