//! The perceptron and passive-aggressive learning.

use instances::{Groups, Symbol};
use loglinear::{Algorithm, Settings, Start};

use crate::reference::{
    Corpus, ReferenceModel, all_labellings, assert_close, record_losses, seen_pairs,
};

/// Online learning of one sentence, with the average taken over whole copies of the weights.
fn reference_train_online(corpus: &Corpus, max_step: Option<f64>, epochs: usize) -> ReferenceModel {
    let (len, gold) = (corpus.labels.len(), &corpus.labels);
    let states = seen_pairs(corpus)
        .into_iter()
        .map(|pair| (pair, 0.0))
        .collect();
    let zero = ReferenceModel {
        n_labels: 3,
        states,
        transitions: vec![0.0; 9],
    };
    let add = |reference: &mut ReferenceModel, other: &ReferenceModel, factor: f64| {
        let others = other.states.values().chain(&other.transitions);
        reference
            .states
            .values_mut()
            .chain(&mut reference.transitions)
            .zip(others)
            .for_each(|(a, b)| *a += factor * b);
    };
    let counts = |labels: &[Symbol]| {
        let mut counts = zero.clone();
        for (row, &label) in corpus.rows.iter().zip(labels) {
            for (attribute, value) in row.iter() {
                counts
                    .states
                    .entry((attribute, label))
                    .and_modify(|count| *count += f64::from(value));
            }
        }
        labels
            .windows(2)
            .for_each(|pair| counts.transitions[(pair[0] * 3 + pair[1]) as usize] += 1.0);
        counts
    };
    let (mut weights, mut average) = (zero.clone(), zero.clone());
    for _ in 0..epochs {
        let score = |labels: &[Symbol]| weights.score(&corpus.rows, 0..len, labels);
        let predicted = all_labellings(3, len)
            .into_iter()
            .min_by(|a, b| score(b).total_cmp(&score(a)))
            .unwrap();
        let wrong = predicted.iter().zip(gold).filter(|(a, b)| a != b).count() as f64;
        let mut difference = counts(gold);
        add(&mut difference, &counts(&predicted), -1.0);
        let hinge_loss = score(&predicted) - score(gold) + wrong.sqrt();
        let step = max_step.map_or(1.0, |c| (hinge_loss / difference.penalty(0.0, 1.0)).min(c));
        add(&mut weights, &difference, step);
        add(&mut average, &weights, 1.0 / epochs as f64);
    }
    average
}

#[test]
fn online_trainers_match_reference() {
    for (seed, max_step) in [(1, None), (2, Some(1.0)), (3, Some(0.01))] {
        let mut corpus = Corpus::random(seed, 3, 3, true);
        (corpus.labels, corpus.sentences) = (vec![2, 1, 1, 0, 2, 0], Groups::from_lengths([6]));
        let algorithm = max_step.map_or(Algorithm::Perceptron { seed }, |c| {
            Algorithm::PassiveAggressive { c, seed }
        });
        let (settings, mut losses) = (
            Settings {
                algorithm,
                max_iterations: Some(4),
                ..Settings::default()
            },
            Vec::new(),
        );
        let crf = settings
            .fit_crf_with(&corpus.examples(), Start::Cold, record_losses(&mut losses))
            .unwrap();
        assert!(losses[1] > 0.0);
        let expected = reference_train_online(&corpus, max_step, losses.len());
        for (&(attribute, label), &weight) in &expected.states {
            assert_close(
                crf.state_weights().get(attribute, label).into(),
                weight,
                1e-4,
            );
        }
        for (&found, &weight) in crf.transition_weights().iter().zip(&expected.transitions) {
            assert_close(found.into(), weight, 1e-4);
        }
    }
}
