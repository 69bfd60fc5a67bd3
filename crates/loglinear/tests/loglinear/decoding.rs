//! CRF decoding and posterior probabilities.

use std::collections::BTreeSet;

use instances::{Groups, SparseRows, Symbol, UNKNOWN, create_rng};
use loglinear::{Allowed, Error, Workspace};
use rand::RngExt;

use crate::reference::{
    ReferenceModel, all_labellings, assert_close, log_sum_exp, random_allowed, random_crf,
    random_rows,
};

#[test]
fn inference_matches_enumeration() {
    let (mut workspace, mut n_impossible) = (Workspace::default(), 0);
    for seed in 0..210 {
        let mut random = create_rng(seed);
        let (n_labels, len) =
            [(1, 3), (2, 7), (3, 5), (5, 1), (5, 4), (17, 2), (33, 2)][seed as usize % 7];
        // With 0 all paths tie; 80 exceeds the range that `f32` can scale.
        let max_weight = [0.0, 1.0, 4.0, 20.0, 80.0][seed as usize % 5];
        let (allowed, well_formed) =
            random_allowed(&mut random, n_labels, if seed % 2 == 0 { 1.0 } else { 0.7 });
        let crf = random_crf(&mut random, n_labels, max_weight)
            .with_allowed(allowed)
            .unwrap();
        let (reference, rows) = (
            ReferenceModel::from_crf(&crf),
            random_rows(&mut random, len + 1),
        );
        let mut lattice = crf.lattice(&rows, 1..len + 1, &mut workspace).unwrap();
        let mut labellings = all_labellings(n_labels, len);
        labellings.retain(|labels| well_formed(labels));
        if seed % 3 == 0 {
            let (token, label) = (
                random.random_range(0..len),
                random.random_range(0..n_labels as Symbol),
            );
            lattice.fix(token, label).unwrap();
            labellings.retain(|labels| labels[token] == label);
        }
        if labellings.is_empty() {
            n_impossible += 1;
            assert_eq!(lattice.n_best(2), Err(Error::NoPath));
            assert_eq!(lattice.posterior().err(), Some(Error::NoPath));
            continue;
        }
        let score = |labels: &[Symbol]| reference.score(&rows, 1..len + 1, labels);
        let mut paths: Vec<_> = labellings
            .into_iter()
            .map(|labels| (score(&labels), labels))
            .collect();
        paths.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tolerance = 1e-5 * f64::from(max_weight).max(1.0);

        let found = lattice.n_best(40).unwrap();
        assert_eq!(found[0].labels, lattice.best().unwrap());
        assert_eq!(
            found
                .iter()
                .map(|path| &path.labels)
                .collect::<BTreeSet<_>>()
                .len(),
            paths.len().min(40)
        );
        for (path, expected) in found.iter().zip(&paths) {
            assert_close(path.score, expected.0, tolerance);
            assert_close(score(&path.labels), expected.0, tolerance);
        }

        let log_partition = log_sum_exp(paths.iter().map(|path| path.0));
        let probability = |predicate: &dyn Fn(&[Symbol]) -> bool| -> f64 {
            paths
                .iter()
                .filter(|path| predicate(&path.1))
                .map(|path| (path.0 - log_partition).exp())
                .sum()
        };
        let posterior = lattice.posterior().unwrap();
        assert_close(posterior.log_partition(), log_partition, tolerance);
        for (token, marginals) in posterior.marginals().enumerate() {
            assert_eq!(marginals.len(), n_labels);
            for (&marginal, label) in marginals.iter().zip(0..) {
                assert_close(
                    f64::from(marginal),
                    probability(&|labels| labels[token] == label),
                    1e-5,
                );
            }
        }
        for (_, labels) in paths.iter().take(3) {
            let start = random.random_range(0..len);
            let span = start..random.random_range(start..len) + 1;
            let expected = probability(&|other| other[span.clone()] == labels[span.clone()]);
            assert_close(
                posterior
                    .span_probability(start, &labels[span.clone()])
                    .unwrap(),
                expected,
                1e-5,
            );
            let accepts = |token: usize, label: Symbol| label % 2 == labels[token] % 2;
            let expected =
                probability(&|other| span.clone().all(|token| accepts(token, other[token])));
            assert_close(
                posterior.probability(span, accepts).unwrap(),
                expected,
                1e-5,
            );
        }
    }
    assert!((1..60).contains(&n_impossible));
}

#[test]
fn five_thousand_tokens_do_not_underflow() {
    for max_weight in [3.0, 60.0] {
        let mut random = create_rng(1);
        let (crf, rows) = (
            random_crf(&mut random, 4, max_weight),
            random_rows(&mut random, 5000),
        );
        let reference = ReferenceModel::from_crf(&crf);
        let first = [0, 1, 2, 3].map(|label| reference.state_score(rows.row(0), label));
        let run_recurrence = |join: fn([f64; 4]) -> f64| {
            join(rows.iter().skip(1).fold(first, |earlier, row| {
                let into = |to| {
                    join(
                        [0, 1, 2, 3]
                            .map(|from| earlier[from as usize] + reference.transition(from, to)),
                    )
                };
                [0, 1, 2, 3].map(|to| into(to) + reference.state_score(row, to))
            }))
        };
        let mut workspace = Workspace::default();
        let mut lattice = crf.lattice(&rows, 0..5000, &mut workspace).unwrap();
        let best = run_recurrence(|scores| scores.into_iter().fold(f64::MIN, f64::max));
        assert_close(lattice.n_best(1).unwrap()[0].score, best, 0.01);
        let posterior = lattice.posterior().unwrap();
        assert_close(
            posterior.log_partition(),
            run_recurrence(|scores| log_sum_exp(scores.into_iter())),
            0.01,
        );
        for marginals in posterior.marginals() {
            assert_close(marginals.iter().sum::<f32>().into(), 1.0, 1e-5);
        }
    }
}

#[test]
fn batch_tagging_equals_sentence_tagging() {
    let mut random = create_rng(2);
    let sentences = Groups::from_lengths((0..100).map(|idx| idx % 6));
    let (crf, rows) = (
        random_crf(&mut random, 20, 2.0),
        random_rows(&mut random, sentences.n_rows()),
    );
    let mut workspace = Workspace::default();
    let one_by_one = sentences.iter().flat_map(|sentence| {
        crf.tag_sentence(&rows, sentence, &mut workspace)
            .unwrap()
            .to_vec()
    });
    assert_eq!(
        crf.tag(&rows, &sentences).unwrap(),
        one_by_one.collect::<Vec<_>>()
    );
}

#[test]
fn contributions_sum_to_the_margin_and_are_sorted_by_magnitude() {
    let crf = random_crf(&mut create_rng(3), 3, 2.0);
    let mut rows = SparseRows::default();
    rows.push((0..8).chain([UNKNOWN]));
    let (reference, row) = (ReferenceModel::from_crf(&crf), rows.row(0));
    let parts = crf.state_weights().explain(row, 1, Some(2));
    let total: f32 = parts.iter().map(|part| part.score).sum();
    assert_close(
        total.into(),
        reference.state_score(row, 1) - reference.state_score(row, 2),
        1e-5,
    );
    assert!(parts.len() > 1 && parts.is_sorted_by(|a, b| a.score.abs() >= b.score.abs()));
}

#[test]
fn an_empty_sentence_has_one_labelling() {
    let (crf, mut workspace) = (random_crf(&mut create_rng(4), 3, 1.0), Workspace::default());
    let mut lattice = crf
        .lattice(&SparseRows::default(), 0..0, &mut workspace)
        .unwrap();
    assert_eq!(lattice.n_best(3).unwrap().len(), 1);
    assert_eq!(lattice.n_best(0).unwrap(), []);
    let posterior = lattice.posterior().unwrap();
    assert_eq!(
        (posterior.log_partition(), posterior.marginals().len()),
        (0.0, 0)
    );
}

#[test]
fn out_of_range_indices_are_errors() {
    let mut random = create_rng(5);
    let (crf, rows, mut workspace) = (
        random_crf(&mut random, 3, 1.0),
        random_rows(&mut random, 2),
        Workspace::default(),
    );
    let missing = |what, index, len| Some(Error::OutOfRange { what, index, len });
    assert_eq!(
        crf.lattice(&rows, 1..3, &mut workspace).err(),
        missing("row", 2, 2)
    );
    let mut lattice = crf.lattice(&rows, 0..2, &mut workspace).unwrap();
    assert_eq!(lattice.fix(2, 0).err(), missing("token", 2, 2));
    assert_eq!(lattice.fix(0, 3).err(), missing("label", 3, 3));
    assert_eq!(lattice.score(&[0, 7]).err(), missing("label", 7, 3));
    assert!(matches!(lattice.score(&[0]), Err(Error::Length { .. })));
    let posterior = lattice.posterior().unwrap();
    assert_eq!(
        posterior.span_probability(1, &[0, 0]).err(),
        missing("token", 2, 2)
    );
    assert!(posterior.span_probability(usize::MAX, &[0]).is_err());
    assert!(matches!(
        crf.tag(&rows, &Groups::from_lengths([3])),
        Err(Error::Length { .. })
    ));
    assert!(matches!(
        crf.with_allowed(Allowed::from_fn(2, |_, _| true)),
        Err(Error::Length { .. })
    ));
}

#[test]
fn spans_of_the_best_path_have_their_posterior_probabilities() {
    let (mut workspace, mut uncertain_count) = (Workspace::default(), 0);
    for seed in 0..120 {
        let mut random = create_rng(seed);
        let n_labels = [2, 5, 17, 33][seed as usize % 4];
        let crf = random_crf(&mut random, n_labels, [1.0, 4.0, 20.0][seed as usize % 3]);
        // Transitions that are weak beside the state weights give short neighbourhoods.
        let mut data = crf.to_data();
        data.transitions
            .iter_mut()
            .for_each(|weight| *weight /= [1.0, 8.0][seed as usize / 60]);
        let crf = loglinear::Crf::from_data(data).unwrap();
        let rows = random_rows(&mut random, 90);
        let spans = [0..1, 1..3, 30..34, 36..37, 70..72, 89..90];
        let mut lattice = crf.lattice(&rows, 0..90, &mut workspace).unwrap();
        let (labels, mut found) = (
            lattice.best().unwrap().to_vec(),
            spans.map(|span| (span, 0.0)),
        );
        lattice.set_span_probabilities(&labels, &mut found).unwrap();
        let posterior = lattice.posterior().unwrap();
        for (span, probability) in found {
            let expected = posterior
                .probability(span, |token, label| labels[token] == label)
                .unwrap();
            assert!(
                (probability - expected).abs() < 2e-5,
                "seed {seed}: {probability} for {expected}"
            );
            uncertain_count += usize::from(expected < 0.9);
        }
    }
    assert!(uncertain_count > 100);
}
