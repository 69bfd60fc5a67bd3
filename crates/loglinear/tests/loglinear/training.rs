//! The optima, determinism and input checks of the trainers.

use std::ops::ControlFlow;

use instances::{Groups, SparseRows, UNKNOWN, create_rng};
use loglinear::{Algorithm, Crf, Error, Examples, Feedback, Markov, Progress, Settings, Start};

use crate::reference::{
    Corpus, ReferenceModel, assert_close, log_sum_exp, random_crf, record_losses, seen_pairs,
};

fn converged_settings(c1: f64, c2: f64) -> Settings {
    Settings {
        c1,
        c2,
        tolerance: 1e-7,
        ..Settings::default()
    }
}

/// The loss is the reported one, and no small move of one weight lowers it.
fn assert_optimal(
    reference: &ReferenceModel,
    corpus: &Corpus,
    loss: impl Fn(&ReferenceModel) -> f64,
    reported: f64,
) {
    const STEP: f64 = 0.01;
    let min_value = loss(reference);
    assert_close(reported, min_value, 1e-4);
    for step in [STEP, -STEP] {
        for pair in seen_pairs(corpus) {
            let mut perturbed = reference.clone();
            *perturbed.states.entry(pair).or_default() += step;
            assert!(loss(&perturbed) > min_value - 1e-6, "{pair:?}");
        }
        for idx in 0..reference.transitions.len() {
            let mut perturbed = reference.clone();
            perturbed.transitions[idx] += step;
            assert!(loss(&perturbed) > min_value - 1e-6, "transition {idx}");
        }
    }
}

#[test]
fn training_minimises_the_reference_loss() {
    for (seed, (c1, c2)) in [(0.0, 1.0), (0.0, 0.05), (0.3, 0.1), (0.5, 0.0)]
        .into_iter()
        .enumerate()
    {
        let corpus = Corpus::random(seed as u64, 16, 3, seed % 2 == 1);
        let (settings, mut losses) = (converged_settings(c1, c2), Vec::new());
        let crf = settings
            .fit_crf_with(&corpus.examples(), Start::Cold, record_losses(&mut losses))
            .unwrap();
        assert!(losses.is_sorted_by(|a, b| a > b));
        let loss = |reference: &ReferenceModel| reference.loss(&corpus) + reference.penalty(c1, c2);
        assert_optimal(
            &ReferenceModel::from_crf(&crf),
            &corpus,
            loss,
            losses[losses.len() - 1],
        );
        assert_eq!(
            crf.state_weights().iter().count() < seen_pairs(&corpus).len(),
            c1 > 0.0
        );

        let maxent = settings
            .fit_maxent_with(&corpus.examples(), Start::Cold, record_losses(&mut losses))
            .unwrap();
        assert_optimal(
            &ReferenceModel::new(3, maxent.weights(), &[]),
            &corpus,
            loss,
            losses[losses.len() - 1],
        );
    }
}

#[test]
fn a_classifier_gives_the_softmax_of_its_scores() {
    let corpus = Corpus::random(1, 200, 35, true);
    let settings = Settings {
        max_iterations: Some(4),
        ..Settings::default()
    };
    let mut losses = Vec::new();
    let maxent = settings
        .fit_maxent_with(&corpus.examples(), Start::Cold, record_losses(&mut losses))
        .unwrap();
    let reference = ReferenceModel::new(35, maxent.weights(), &[]);
    let mut loss = reference.penalty(0.0, 1.0);
    for ((row, predicted), &gold) in corpus
        .rows
        .iter()
        .zip(maxent.predict(&corpus.rows))
        .zip(&corpus.labels)
    {
        let scores: Vec<_> = (0..35)
            .map(|label| reference.state_score(row, label))
            .collect();
        let log_partition = log_sum_exp(scores.iter().copied());
        for (probability, score) in maxent.probabilities(row).into_iter().zip(&scores) {
            assert_close(probability.into(), (score - log_partition).exp(), 1e-6);
            assert!(*score <= scores[predicted as usize] + 1e-6);
        }
        loss += log_partition - scores[gold as usize];
    }
    assert_close(losses[4], loss, 1e-3);
}

#[test]
fn the_thread_count_does_not_change_a_model() {
    // Enough for several batches, several coordinate blocks of the optimiser, and several rows for
    // attribute 0.
    let corpus = Corpus::random(2, 2400, 3, false);
    let settings = Settings {
        c1: 0.01,
        max_iterations: Some(3),
        ..Settings::default()
    };
    let train = |n_threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(n_threads)
            .build()
            .unwrap();
        pool.install(|| {
            let mut losses = Vec::new();
            let crf = settings
                .fit_crf_with(&corpus.examples(), Start::Cold, record_losses(&mut losses))
                .unwrap();
            (
                crf.to_data(),
                losses,
                settings
                    .fit_markov(&corpus.examples(), Feedback::Memm)
                    .unwrap()
                    .to_data(),
            )
        })
    };
    let single_threaded = train(1);
    assert!(single_threaded == train(2) && single_threaded == train(5));
    let reference = ReferenceModel::from_crf(&Crf::from_data(single_threaded.0).unwrap());
    assert_close(
        single_threaded.1[3],
        reference.loss(&corpus) + reference.penalty(0.01, 1.0),
        0.01,
    );
}

#[test]
fn settings_select_the_trained_weights() {
    let corpus = Corpus::from_sentences(&[&[(0, 0), (1, 1)], &[(0, 0), (1, 1), (2, 1)], &[(0, 1)]]);
    let weights = |min_freq, all_possible_states, all_possible_transitions| {
        let settings = Settings {
            min_freq,
            all_possible_states,
            all_possible_transitions,
            ..Settings::default()
        };
        let crf = settings.fit_crf(&corpus.examples()).unwrap();
        let states: Vec<_> = crf
            .state_weights()
            .iter()
            .map(|weight| (weight.attribute, weight.label))
            .collect();
        (
            states,
            (0..4)
                .filter(|&idx| crf.transition_weights()[idx] != 0.0)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(
        weights(0.0, false, false),
        (vec![(0, 0), (0, 1), (1, 1), (2, 1)], vec![1, 3])
    );
    assert_eq!(weights(2.0, false, false), (vec![(0, 0), (1, 1)], vec![1]));
    assert_eq!(
        weights(2.0, true, true),
        (vec![(0, 0), (0, 1), (1, 0), (1, 1)], vec![0, 1, 2, 3])
    );
    assert_eq!(weights(9.0, false, false), (vec![], vec![]));
}

#[test]
fn warm_start_reaches_the_same_minimum_from_a_lower_loss() {
    let corpus = Corpus::random(3, 24, 3, false);
    let train = |start| {
        let mut losses = Vec::new();
        converged_settings(0.0, 0.5)
            .fit_crf_with(&corpus.examples(), start, record_losses(&mut losses))
            .unwrap();
        (losses[0], losses[losses.len() - 1])
    };
    let other_c2 = converged_settings(0.0, 1.0)
        .fit_crf(&corpus.examples())
        .unwrap();
    let fewer_labels = Settings::default()
        .fit_crf(&Corpus::random(4, 8, 2, false).examples())
        .unwrap();
    let extreme = random_crf(&mut create_rng(1), 3, 200.0);
    let (cold_start, min_value) = train(Start::Cold);
    assert!(train(Start::Warm(&other_c2)).0 - min_value < 0.1 * (cold_start - min_value));
    for earlier in [&other_c2, &fewer_labels, &extreme] {
        assert_close(train(Start::Warm(earlier)).1, min_value, 1e-3);
    }
}

#[test]
fn extending_a_model_adds_a_label_and_keeps_the_old_ones() {
    let old = Corpus::from_sentences(&[&[(0, 0), (1, 1), (0, 0)][..]; 9]);
    let new = Corpus::from_sentences(&[&[(0, 0), (2, 2)][..]; 9]);
    let both = Corpus::from_sentences(&[&[(0, 0), (1, 1), (0, 0), (2, 2)]]);
    let (settings, no_progress) = (Settings::default(), |_| ControlFlow::Continue(()));
    let earlier = settings.fit_crf(&old.examples()).unwrap();
    let crf = settings
        .fit_crf_with(&new.examples(), Start::Extend(&earlier), no_progress)
        .unwrap();
    assert_eq!(crf.tag(&both.rows, &both.sentences).unwrap(), both.labels);
    assert_eq!(
        crf.state_weights().get(1, 1),
        earlier.state_weights().get(1, 1)
    );

    for feedback in [
        Feedback::Memm,
        Feedback::Cmm {
            history: 2,
            beam_width: 3,
        },
    ] {
        let earlier = settings.fit_markov(&old.examples(), feedback).unwrap();
        let tagger = settings
            .fit_markov_with(
                &new.examples(),
                feedback,
                Start::Extend(&earlier),
                no_progress,
            )
            .unwrap();
        assert_eq!(tagger.tag(&new.rows, &new.sentences).unwrap(), new.labels);
        let for_old_label =
            |tagger: &Markov| tagger.explain(old.rows.row(1), &[0], 1, None).unwrap();
        assert!(for_old_label(&earlier)[0].score > 0.0);
        assert_eq!(for_old_label(&tagger), for_old_label(&earlier));
    }
}

#[test]
fn extension_penalty_grows_with_attribute_frequency() {
    let earlier = Settings::default()
        .fit_crf(&Corpus::random(6, 12, 3, false).examples())
        .unwrap();
    let (corpus, mut losses) = (Corpus::random(7, 12, 3, true), Vec::new());
    let crf = converged_settings(0.0, 1.0)
        .fit_crf_with(
            &corpus.examples(),
            Start::Extend(&earlier),
            record_losses(&mut losses),
        )
        .unwrap();
    let (before, after) = (
        ReferenceModel::from_crf(&earlier),
        ReferenceModel::from_crf(&crf),
    );
    let penalty = |new: f64, old: f64, occurrences: usize| {
        (new - old).powi(2)
            * if old == 0.0 {
                1.0
            } else {
                1.0 + 0.3 * occurrences as f64
            }
    };
    let loss = |reference: &ReferenceModel| {
        let states = reference.states.iter().map(|(pair, &weight)| {
            let occurrences = corpus
                .rows
                .attributes()
                .iter()
                .filter(|&&attribute| attribute == pair.0);
            penalty(
                weight,
                before.states.get(pair).copied().unwrap_or(0.0),
                occurrences.count(),
            )
        });
        let transitions = (0..9).map(|idx| {
            let pairs = corpus
                .sentences
                .iter()
                .flat_map(|rows| corpus.labels[rows].windows(2));
            let occurrences = pairs.filter(|pair| (pair[0] * 3 + pair[1]) as usize == idx);
            penalty(
                reference.transitions[idx],
                before.transitions[idx],
                occurrences.count(),
            )
        });
        reference.loss(&corpus) + states.chain(transitions).sum::<f64>()
    };
    assert_optimal(&after, &corpus, loss, losses[losses.len() - 1]);
}

#[test]
fn edge_case_examples_are_learned() {
    let algorithms = [
        Algorithm::Lbfgs,
        Algorithm::Perceptron { seed: 0 },
        Algorithm::PassiveAggressive { c: 1.0, seed: 0 },
    ];
    for (algorithm, c2) in algorithms
        .into_iter()
        .map(|algorithm| (algorithm, 1.0))
        .chain([(Algorithm::Lbfgs, 0.0)])
    {
        let settings = Settings {
            algorithm,
            c2,
            ..Settings::default()
        };
        let assert_learns = |corpus: &Corpus| {
            let crf =
                Crf::from_data(settings.fit_crf(&corpus.examples()).unwrap().to_data()).unwrap();
            assert_eq!(
                crf.tag(&corpus.rows, &corpus.sentences).unwrap(),
                corpus.labels,
                "{settings:?}"
            );
            let maxent = settings.fit_maxent(&corpus.examples()).unwrap();
            assert_eq!(maxent.predict(&corpus.rows), corpus.labels, "{settings:?}");
        };
        assert_learns(&Corpus::from_sentences(&[&[], &[(0, 0)], &[]]));
        let mut corpus = Corpus::from_sentences(&[&[(0, 0), (0, 0)]]);
        corpus.rows.clear();
        (0..2).for_each(|_| corpus.rows.push([]));
        assert_learns(&corpus);
        let mut corpus = Corpus::from_sentences(&[&[(0, 1), (0, 0)][..]; 6]);
        for size in [1.0, 1e6, 1e15] {
            corpus.rows.clear();
            for &label in &corpus.labels {
                corpus
                    .rows
                    .push_values(&[(0, size * (label as f32 - 0.5)), (1, 0.0), (2, 1e-40)])
                    .unwrap();
            }
            assert_learns(&corpus);
        }
    }
}

#[test]
fn a_sentence_of_five_thousand_tokens_is_learned() {
    let tokens: Vec<_> = (0..5000).map(|idx| (idx % 7, idx % 7 % 3)).collect();
    let corpus = Corpus::from_sentences(&[&tokens]);
    let crf = Settings {
        max_iterations: Some(3),
        ..Settings::default()
    }
    .fit_crf(&corpus.examples())
    .unwrap();
    assert_eq!(
        crf.tag(&corpus.rows, &corpus.sentences).unwrap(),
        corpus.labels
    );
}

#[test]
fn the_callback_can_cancel() {
    let corpus = Corpus::random(5, 30, 3, false);
    for algorithm in [Algorithm::Lbfgs, Algorithm::Perceptron { seed: 0 }] {
        let mut last = 0;
        let stop_at_two = |progress: Progress| {
            last = progress.iteration;
            if last == 2 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let settings = Settings {
            algorithm,
            ..Settings::default()
        };
        let outcome = settings.fit_crf_with(&corpus.examples(), Start::Cold, stop_at_two);
        assert_eq!((outcome.err(), last), (Some(Error::Cancelled), 2));
    }
}

#[test]
fn invalid_examples_and_settings_are_rejected() {
    let mut rows = SparseRows::default();
    assert_eq!(
        Examples::new(&rows, &[], &Groups::from_lengths([0])).err(),
        Some(Error::Empty)
    );
    rows.push([0]);
    assert!(matches!(
        Examples::ungrouped(&rows, &[0, 0]),
        Err(Error::Length { .. })
    ));
    assert!(matches!(
        Examples::new(&rows, &[0], &Groups::from_lengths([2])),
        Err(Error::Length { .. })
    ));
    assert!(matches!(
        Examples::ungrouped(&rows, &[UNKNOWN]),
        Err(Error::TooMany { what: "labels", .. })
    ));
    let examples = Examples::ungrouped(&rows, &[0]).unwrap();
    let rejected_setting = |settings: Settings| match settings.fit_crf(&examples) {
        Err(Error::Setting { name, .. }) => name,
        _ => "nothing",
    };
    assert_eq!(rejected_setting(converged_settings(-1.0, 1.0)), "c1");
    assert_eq!(rejected_setting(converged_settings(0.0, f64::NAN)), "c2");
    assert_eq!(
        rejected_setting(Settings {
            max_iterations: Some(0),
            ..Settings::default()
        }),
        "max_iterations"
    );
    assert_eq!(
        rejected_setting(Settings {
            algorithm: Algorithm::PassiveAggressive { c: 0.0, seed: 0 },
            ..Settings::default()
        }),
        "c"
    );
    rows.push([UNKNOWN]);
    assert!(matches!(
        Examples::ungrouped(&rows, &[0, 0]),
        Err(Error::TooMany {
            what: "attributes",
            ..
        })
    ));
}
