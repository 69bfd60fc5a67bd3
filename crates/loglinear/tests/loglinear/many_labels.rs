//! The fast paths for many BIOES labels, and scores that come from outside the CRF.

use std::ops::{ControlFlow, Range};

use instances::{Groups, SparseRows, Symbol, UNKNOWN, create_rng};
use loglinear::{
    Algorithm, Allowed, Crf, Error, Examples, JointScorer, Settings, Start, Stochastic, Workspace,
    compute_row_width,
};
use rand::RngExt;

use crate::reference::{assert_close, log_sum_exp, random_crf};

/// Label 0 is `O`, and then come all labels with `B`, with `E`, with `I` and with `S`.
fn create_bioes(type_count: usize) -> Allowed {
    let parse = |label: Option<Symbol>| match label.unwrap_or(0) as usize {
        0 => (b'S', 0),
        label => (b"BEIS"[(label - 1) / type_count], (label - 1) % type_count),
    };
    Allowed::from_fn(4 * type_count + 1, |from, to| {
        match (parse(from), parse(to)) {
            ((b'B' | b'I', from), (b'I' | b'E', to)) => from == to,
            ((b'E' | b'S', _), (b'B' | b'S', _)) => true,
            _ => false,
        }
    })
}

/// The plain recurrence over all pairs of labels, where `reduce` is the maximum or the log-sum-exp.
fn compute_reference_total(crf: &Crf, scores: &[f32], reduce: fn(Vec<f64>) -> f64) -> f64 {
    let (n_labels, allowed) = (crf.n_labels(), crf.allowed().unwrap());
    let mut totals = vec![(None, 0.0)];
    for row in scores.chunks(compute_row_width(n_labels)) {
        let extend = |to: usize| {
            let sources = totals.iter().filter(|&&(from, _)| allowed.after(from)[to]);
            let get_weight = |from: Option<usize>| {
                from.map_or(0.0, |from| crf.transition_weights()[from * n_labels + to])
            };
            let paths = Vec::from_iter(
                sources.map(|&(from, total)| total + f64::from(get_weight(from) + row[to])),
            );
            (!paths.is_empty()).then(|| (Some(to), reduce(paths)))
        };
        totals = (0..n_labels).filter_map(extend).collect();
    }
    reduce(
        totals
            .iter()
            .filter(|(label, _)| allowed.last()[label.unwrap()])
            .map(|last| last.1)
            .collect(),
    )
}

fn create_settings(epochs: usize) -> Settings {
    Settings {
        algorithm: Algorithm::Stochastic(Stochastic::default()),
        max_iterations: Some(epochs),
        ..Settings::default()
    }
}

#[test]
fn sparse_decoding_matches_the_plain_recurrences() {
    for seed in 0..24 {
        let (mut random, type_count) = (create_rng(seed), [8, 13, 27][seed as usize % 3]);
        let crf = random_crf(&mut random, 4 * type_count + 1, 3.0)
            .with_allowed(create_bioes(type_count))
            .unwrap();
        let limit = [0.1, 2.0, 6.0, 12.0][seed as usize % 4];
        let scores = Vec::from_iter(
            (0..9 * compute_row_width(crf.n_labels())).map(|_| random.random_range(-limit..limit)),
        );
        let workspace = &mut Workspace::default();
        let mut lattice = crf.create_lattice(&scores, workspace).unwrap();
        let best = lattice.best().unwrap().to_vec();
        let expected = compute_reference_total(&crf, &scores, |paths| {
            paths.into_iter().fold(f64::MIN, f64::max)
        });
        assert_close(lattice.score(&best).unwrap(), expected, 1e-3);
        let expected =
            compute_reference_total(&crf, &scores, |paths| log_sum_exp(paths.into_iter()));
        assert_close(lattice.posterior().unwrap().log_partition(), expected, 1e-3);
    }
}

/// Sentences of `O`, a span of two tokens and a span of one, in which each token's attribute is its label.
fn generate_spans(type_count: Symbol) -> (SparseRows, Vec<Symbol>, Groups) {
    let to_sentence = |kind| [0, kind, type_count + kind, 3 * type_count + kind];
    let (labels, mut rows) = (
        Vec::from_iter((1..=type_count).flat_map(to_sentence)),
        SparseRows::default(),
    );
    labels.iter().for_each(|&label| rows.push([label]));
    (
        rows,
        labels,
        Groups::from_lengths(vec![4; type_count as usize]),
    )
}

#[test]
fn training_within_the_allowed_transitions_fits_even_an_ill_formed_example() {
    let ((rows, mut labels, sentences), allowed) = (generate_spans(17), create_bioes(17));
    labels[1] = 0;
    let examples = Examples::new(&rows, &labels, &sentences)
        .unwrap()
        .with_allowed(Some(&allowed));
    let mut losses = Vec::new();
    let crf = create_settings(30)
        .fit_crf_with(
            &examples,
            Start::Cold,
            crate::reference::record_losses(&mut losses),
        )
        .unwrap();
    assert!(losses.iter().all(|loss| loss.is_finite()));
    let crf = Crf::from_data(crf.to_data())
        .unwrap()
        .with_allowed(allowed)
        .unwrap();
    assert_eq!(crf.tag(&rows, &sentences).unwrap()[4..], labels[4..]);
}

#[test]
fn sums_by_template_equal_the_weights() {
    let (rows, labels, sentences) = generate_spans(5);
    let quantised = create_settings(30)
        .fit_crf(&Examples::new(&rows, &labels, &sentences).unwrap())
        .unwrap();
    let mut random = create_rng(0);
    for crf in [quantised, random_crf(&mut random, 40, 2.0)] {
        let (width, workspace) = (compute_row_width(crf.n_labels()), &mut Workspace::default());
        let (mut scores, mut expected) = (vec![1.0; 3 * width], vec![1.0; 3 * width]);
        let mut sums = crf.sum_weights(&mut scores, workspace).unwrap();
        // Together, and in the last case alone, the attributes would overflow 16 bits.
        for count in [1, 200, 200, 200, 900] {
            let row_indices = Vec::from_iter((0..count).map(|idx| [0, 2, 2, 2][idx % 4]));
            let attributes = Vec::from_iter(
                (0..count).map(|_| [0, 0, 0, 6, 900, UNKNOWN][random.random_range(0..6)]),
            );
            sums.add_attributes(&row_indices, &attributes, count)
                .unwrap();
            for (row_idx, attribute) in row_indices.into_iter().zip(attributes) {
                for label in 0..crf.n_labels() {
                    expected[row_idx as usize * width + label] +=
                        f64::from(crf.state_weights().get(attribute, label as Symbol));
                }
            }
        }
        assert!(matches!(
            sums.add_attributes(&[3], &[0], 1),
            Err(Error::OutOfRange { .. })
        ));
        drop(sums);
        for idx in (0..scores.len()).filter(|idx| idx % width < crf.n_labels()) {
            assert_close(scores[idx].into(), expected[idx], 0.1);
        }
    }
}

/// A free row of scores for each example row.
struct RowTable {
    scores: Vec<[f32; 16]>,
    batch_rows: Vec<usize>,
    batch_scores: Vec<[f32; 16]>,
}

impl JointScorer for RowTable {
    fn batch_size(&self) -> usize {
        8
    }

    fn solo_probability(&self) -> f64 {
        0.5
    }

    fn score_batch(&mut self, sentences: &[Range<usize>]) -> &[f32] {
        self.batch_rows = sentences.iter().cloned().flatten().collect();
        self.batch_scores = self
            .batch_rows
            .iter()
            .map(|&row| self.scores[row])
            .collect();
        self.batch_scores.as_flattened()
    }

    fn update_weights(&mut self, row_indices: &[usize], gradients: &[f32], rate_factor: f32) {
        for (&idx, gradient) in row_indices.iter().zip(gradients.chunks(16)) {
            let row = self.scores[self.batch_rows[idx]].iter_mut();
            row.zip(gradient)
                .for_each(|(score, gradient)| *score -= rate_factor * gradient);
        }
    }
}

#[test]
fn a_joint_scorer_learns_from_all_but_auxiliary_rows() {
    let (rows, labels, sentences) = generate_spans(3);
    let examples = Examples::new(&rows, &labels, &sentences)
        .unwrap()
        .with_auxiliary_rows(8);
    let mut table = RowTable {
        scores: vec![[0.0; 16]; 12],
        batch_rows: Vec::new(),
        batch_scores: Vec::new(),
    };
    let mut fit = |settings: Settings| {
        settings.fit_crf_jointly(&examples, Start::Cold, &mut table, |_| {
            ControlFlow::Continue(())
        })
    };
    assert!(matches!(
        fit(Settings::default()),
        Err(Error::Setting { .. })
    ));
    let crf = fit(create_settings(30)).unwrap();
    let workspace = &mut Workspace::default();
    let mut lattice = crf
        .create_lattice(table.scores[4..8].as_flattened(), workspace)
        .unwrap();
    assert_eq!(lattice.best().unwrap(), &labels[4..8]);
    assert_eq!(table.scores[8..], [[0.0; 16]; 4]);
    assert!(crf.state_weights().get(labels[9], labels[9]) > 0.0);
}
