//! Reference implementations of the models, and seeded data for them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{ControlFlow, Range};

use instances::{Groups, SeededRng, SparseRow, SparseRows, Symbol, create_rng};
use loglinear::{Allowed, Crf, CrfData, Entries, Examples, Progress, Weights, WeightsData};
use rand::RngExt;

pub struct Corpus {
    pub rows: SparseRows,
    pub labels: Vec<Symbol>,
    pub sentences: Groups,
}

impl Corpus {
    /// Each row has attribute 0, one that usually encodes its label, and one of many that is noise.
    pub fn random(seed: u64, n_sentences: usize, n_labels: Symbol, has_values: bool) -> Self {
        let mut random = create_rng(seed);
        let sentences = Groups::from_lengths((0..n_sentences).map(|idx| (idx + 1) % 4));
        let (mut rows, mut labels) = (SparseRows::default(), Vec::new());
        for _ in 0..sentences.n_rows() {
            let label = random.random_range(0..n_labels);
            let cue = if random.random_bool(0.8) {
                label
            } else {
                random.random_range(0..n_labels)
            };
            let noise = 1 + n_labels + random.random_range(0..n_sentences as Symbol);
            let value: f32 = if has_values {
                random.random_range(-3.0..3.0)
            } else {
                1.0
            };
            rows.push_values(&[(0, 1.0), (1 + cue, value.abs()), (noise, value)])
                .unwrap();
            labels.push(label);
        }
        Self {
            rows,
            labels,
            sentences,
        }
    }

    /// From sentences of one attribute and one label a token.
    pub fn from_sentences(sentences: &[&[(Symbol, Symbol)]]) -> Self {
        let tokens = sentences.concat();
        let mut rows = SparseRows::default();
        tokens.iter().for_each(|token| rows.push([token.0]));
        Self {
            rows,
            labels: tokens.iter().map(|token| token.1).collect(),
            sentences: Groups::from_lengths(sentences.iter().map(|sentence| sentence.len())),
        }
    }

    pub fn examples(&self) -> Examples<'_> {
        Examples::new(&self.rows, &self.labels, &self.sentences).unwrap()
    }
}

pub fn seen_pairs(corpus: &Corpus) -> BTreeSet<(Symbol, Symbol)> {
    let tokens = corpus.rows.iter().zip(&corpus.labels);
    tokens
        .flat_map(|(row, &label)| row.iter().map(move |(attribute, _)| (attribute, label)))
        .collect()
}

/// A progress callback that appends each loss to `losses`.
pub fn record_losses(losses: &mut Vec<f64>) -> impl FnMut(Progress) -> ControlFlow<()> {
    |progress| {
        losses.push(progress.loss);
        ControlFlow::Continue(())
    }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        found == expected || (found - expected).abs() <= tolerance,
        "found {found}, expected {expected}"
    );
}

pub fn all_labellings(n_labels: usize, len: usize) -> Vec<Vec<Symbol>> {
    let labelling = |number: usize| {
        (0..len as u32).map(move |t| (number / n_labels.pow(t) % n_labels) as Symbol)
    };
    (0..n_labels.pow(len as u32))
        .map(|number| labelling(number).collect())
        .collect()
}

pub fn log_sum_exp(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let max = values.clone().fold(f64::NEG_INFINITY, f64::max);
    max + values.map(|value| (value - max).exp()).sum::<f64>().ln()
}

/// A table that forbids some transitions, and a test of whole labellings against it.
pub fn random_allowed(
    random: &mut SeededRng,
    n_labels: usize,
    probability: f64,
) -> (Allowed, impl Fn(&[Symbol]) -> bool + use<>) {
    let table: Vec<bool> = (0..(n_labels + 1).pow(2))
        .map(|_| random.random_bool(probability))
        .collect();
    let index = |label: Option<Symbol>| label.map_or(0, |label| label as usize + 1);
    let allows = move |from, to| table[index(from) * (n_labels + 1) + index(to)];
    let allowed = Allowed::from_fn(n_labels, &allows);
    (allowed, move |labels: &[Symbol]| {
        let label = |t: usize| labels.get(t).copied();
        labels.is_empty()
            || (0..=labels.len()).all(|t| allows(t.checked_sub(1).and_then(label), label(t)))
    })
}

/// A CRF whose attribute 0 has a weight for every label, and whose others have fewer and fewer.
pub fn random_crf(random: &mut SeededRng, n_labels: usize, max_weight: f32) -> Crf {
    let (mut counts, mut entries) = (Vec::new(), Vec::new());
    for attribute in 0..8 {
        let labels: Vec<_> = (0..n_labels as Symbol)
            .filter(|_| random.random_ratio(1, 1 + 2 * attribute))
            .collect();
        counts.push(labels.len() as u32);
        let weighted = |label| (label, random.random_range(-max_weight..=max_weight));
        entries.extend(labels.into_iter().map(weighted));
    }
    let entries = Entries::Exact(entries);
    let states = WeightsData { counts, entries };
    let transitions = (0..n_labels * n_labels)
        .map(|_| random.random_range(-max_weight..=max_weight))
        .collect();
    Crf::from_data(CrfData {
        n_labels,
        states,
        transitions,
        allowed: None,
    })
    .unwrap()
}

/// Rows for [`random_crf`], with some attributes that it does not know.
pub fn random_rows(random: &mut SeededRng, len: usize) -> SparseRows {
    let mut rows = SparseRows::default();
    for _ in 0..len {
        let entries: Vec<_> = (0..random.random_range(0..5))
            .map(|_| (random.random_range(0..10), random.random_range(-1.0..2.0)))
            .collect();
        rows.push_values(&entries).unwrap();
    }
    rows
}

#[derive(Clone)]
pub struct ReferenceModel {
    pub n_labels: usize,
    pub states: BTreeMap<(Symbol, Symbol), f64>,
    pub transitions: Vec<f64>,
}

impl ReferenceModel {
    pub fn new(n_labels: usize, states: &Weights, transitions: &[f32]) -> Self {
        Self {
            n_labels,
            states: states
                .iter()
                .map(|w| ((w.attribute, w.label), f64::from(w.weight)))
                .collect(),
            transitions: transitions.iter().copied().map(f64::from).collect(),
        }
    }

    pub fn from_crf(crf: &Crf) -> Self {
        Self::new(
            crf.n_labels(),
            crf.state_weights(),
            crf.transition_weights(),
        )
    }

    pub fn state_score(&self, row: SparseRow<'_>, label: Symbol) -> f64 {
        let term = |(attribute, value)| {
            self.states.get(&(attribute, label)).unwrap_or(&0.0) * f64::from(value)
        };
        row.iter().map(term).sum()
    }

    pub fn transition(&self, from: Symbol, to: Symbol) -> f64 {
        self.transitions
            .get(from as usize * self.n_labels + to as usize)
            .copied()
            .unwrap_or(0.0)
    }

    pub fn score(&self, rows: &SparseRows, sentence: Range<usize>, labels: &[Symbol]) -> f64 {
        let states = sentence
            .zip(labels)
            .map(|(row_idx, &label)| self.state_score(rows.row(row_idx), label));
        states
            .chain(
                labels
                    .windows(2)
                    .map(|pair| self.transition(pair[0], pair[1])),
            )
            .sum()
    }

    /// The negative log-likelihood.
    pub fn loss(&self, corpus: &Corpus) -> f64 {
        let loss = |sentence: Range<usize>| {
            let score = |labels: &[Symbol]| self.score(&corpus.rows, sentence.clone(), labels);
            let scores: Vec<_> = all_labellings(self.n_labels, sentence.len())
                .iter()
                .map(|labels| score(labels))
                .collect();
            log_sum_exp(scores.into_iter()) - score(&corpus.labels[sentence.clone()])
        };
        corpus.sentences.iter().map(loss).sum()
    }

    pub fn penalty(&self, c1: f64, c2: f64) -> f64 {
        self.states
            .values()
            .chain(&self.transitions)
            .map(|w| c1 * w.abs() + c2 * w * w)
            .sum()
    }
}
