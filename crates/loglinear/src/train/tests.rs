//! Tests of internals: the gradient, and the SIMD instruction sets.

use std::ops::ControlFlow;

use fearless_simd::Level;
use instances::{Groups, SparseRows, Symbol, create_rng};
use rand::RngExt;

use crate::train::layout::ParameterLayout;
use crate::train::lbfgs::likelihood::Likelihood;
use crate::train::lbfgs::optimiser::Objective;
use crate::train::task::Task;
use crate::{Algorithm, Examples, Settings, Start, Stochastic, Workspace};

/// Sentences with one attribute in every row, a few common ones and many rare ones.
fn generate_examples(
    n_sentences: usize,
    n_labels: Symbol,
    has_values: bool,
) -> (SparseRows, Vec<Symbol>, Groups) {
    let mut random = create_rng(3);
    let sentences = Groups::from_lengths((0..n_sentences).map(|idx| 1 + idx % 7));
    let (mut rows, mut labels) = (SparseRows::default(), Vec::new());
    for _ in 0..sentences.n_rows() {
        let attributes = [
            0,
            random.random_range(1..4),
            random.random_range(4..4 + 2 * n_sentences as Symbol),
        ];
        let value = |attribute| {
            (
                attribute,
                if has_values {
                    random.random_range(-2.0..2.0)
                } else {
                    1.0
                },
            )
        };
        rows.push_values(&attributes.map(value)).unwrap();
        labels.push(random.random_range(0..n_labels));
    }
    (rows, labels, sentences)
}

#[test]
fn the_gradient_matches_finite_differences() {
    // The largest weights need the log-space fallback.
    let cases = [
        (3, false, true, 1.0),
        (18, true, true, 1.0),
        (35, true, false, 1.0),
        (3, false, true, 90.0),
    ];
    for (n_labels, has_values, has_transitions, max_weight) in cases {
        let (rows, labels, sentences) = generate_examples(7, n_labels, has_values);
        let (examples, settings) = (
            Examples::new(&rows, &labels, &sentences).unwrap(),
            Settings::default(),
        );
        let task = Task {
            has_transitions,
            ..Task::new(&examples, &settings, Start::Cold).unwrap()
        };
        let layout = ParameterLayout::new(&task).unwrap();
        let mut likelihood = Likelihood::new(&task, &layout).unwrap();
        let mut random = create_rng(4);
        let mut point = likelihood.initialise_point(&layout, false);
        point.fill_with(|| random.random_range(-max_weight..max_weight));
        let (mut gradient, mut unused) = (point.clone(), point.clone());
        likelihood.evaluate(&point, &mut gradient);
        for idx in (0..point.len()).filter(|&idx| idx < layout.states.len() + 9 || idx % 11 == 0) {
            const STEP: f32 = 1.0 / 64.0;
            let [above, below] = [STEP, -STEP].map(|step| {
                let mut perturbed = point.clone();
                perturbed[idx] += step;
                likelihood.evaluate(&perturbed, &mut unused)
            });
            let slope = (above - below) as f32 / (2.0 * STEP);
            assert!(
                (slope - gradient[idx]).abs() < 3e-3,
                "{n_labels} labels, weight {idx}: {slope} and {}",
                gradient[idx]
            );
        }
    }
}

fn list_simd_levels() -> Vec<Level> {
    let mut list_simd_levels = vec![Level::new(), Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        list_simd_levels.extend(Level::new().as_avx2().map(Level::Avx2));
        list_simd_levels.extend(Level::new().as_sse4_2().map(Level::Sse4_2));
    }
    list_simd_levels.dedup_by_key(|level| std::mem::discriminant(level));
    list_simd_levels
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let passive_aggressive = Algorithm::PassiveAggressive { c: 1.0, seed: 1 };
    let cases = [
        (5, false, Algorithm::Lbfgs),
        (18, true, Algorithm::Lbfgs),
        (35, true, passive_aggressive),
        (18, true, Algorithm::Stochastic(Stochastic::default())),
    ];
    for (n_labels, has_values, algorithm) in cases {
        let (rows, labels, sentences) = generate_examples(14, n_labels, has_values);
        let examples = Examples::new(&rows, &labels, &sentences).unwrap();
        let settings = Settings {
            algorithm,
            c1: 0.1,
            max_iterations: Some(5),
            ..Settings::default()
        };
        let mut crf = settings.fit_crf(&examples).unwrap();
        let mut outcome = |level| {
            let trained = [true, false].map(|has_transitions| {
                let task = Task {
                    has_transitions,
                    level,
                    ..Task::new(&examples, &settings, Start::Cold).unwrap()
                };
                let parameters = task.train(&mut |_| ControlFlow::Continue(())).unwrap();
                (parameters.states.to_data(), parameters.transitions)
            });
            crf.level = level;
            let mut workspace = Workspace::default();
            let mut lattice = crf.lattice(&rows, 0..rows.len(), &mut workspace).unwrap();
            let marginals: Vec<f32> = lattice
                .posterior()
                .unwrap()
                .marginals()
                .flatten()
                .copied()
                .collect();
            (trained, marginals, lattice.n_best(3).unwrap())
        };
        let outcomes: Vec<_> = list_simd_levels().into_iter().map(&mut outcome).collect();
        assert!(outcomes[0].0[0].0.counts.iter().any(|&count| count > 0));
        assert!(outcomes.iter().all(|other| *other == outcomes[0]));
    }
}
