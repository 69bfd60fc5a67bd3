//! Selects the few labels that the decoder considers for each token.

use instances::Symbol;

use super::{Decoder, Distribution, EDGE, MAX_WINDOW_LABELLINGS, WILDCARD};

/// The candidate labels at each position of a sentence that is padded on both sides, so that the
/// window of token `t` starts at position `t`.
#[derive(Default)]
pub(super) struct Candidates {
    /// `stride` entries for each position, best first. A padding position has only [`EDGE`].
    labels: Vec<Symbol>,
    /// For each entry of `labels`, its probability summed over the windows that cover the position.
    masses: Vec<f64>,
    counts: Vec<usize>,
    stride: usize,
    /// A ring buffer with the masses of the `order` positions under the current window.
    accumulators: Vec<MassAccumulator>,
}

/// Sums the probabilities of labels, at a cost that depends only on the labels in use.
#[derive(Clone, Default)]
struct MassAccumulator {
    masses: Vec<f64>,
    used_labels: Vec<Symbol>,
}

impl Candidates {
    /// Replaces the content with the candidates of `sentence`.
    pub fn rebuild(&mut self, decoder: &Decoder, sentence: &[Distribution]) {
        let (order, padding) = (decoder.order, decoder.order / 2);
        let position_count = sentence.len() + 2 * padding;
        self.stride = decoder.settings.max_candidates;
        self.labels.clear();
        self.labels.resize(position_count * self.stride, EDGE);
        self.masses.resize(position_count * self.stride, 0.0);
        self.counts.clear();
        self.counts.resize(position_count, 1);
        self.accumulators.resize_with(order, || MassAccumulator {
            masses: vec![0.0; decoder.allowed.n_labels()],
            used_labels: Vec::new(),
        });
        for position in 0..position_count {
            if let Some(distribution) = sentence.get(position) {
                for (ngram, probability) in decoder.normalise(distribution) {
                    for (accumulator, &label) in self.accumulators.iter_mut().zip(ngram) {
                        accumulator.add(label, probability);
                    }
                }
            }
            // No later window covers this position.
            if (padding..padding + sentence.len()).contains(&position) {
                self.select_labels(position, decoder.outside);
            }
            self.accumulators[0].clear();
            self.accumulators.rotate_left(1);
        }
        (0..sentence.len()).for_each(|start| self.prune_window(start, order));
    }

    /// The candidates at `position`.
    pub fn get(&self, position: usize) -> &[Symbol] {
        &self.labels[position * self.stride..][..self.counts[position]]
    }

    /// The number of labellings of the `length` positions from `start`.
    pub fn count_labellings(&self, start: usize, length: usize) -> usize {
        self.counts[start..][..length].iter().product()
    }

    /// Takes `outside`, and then the labels with the most mass. Ties go to the lower symbol.
    fn select_labels(&mut self, position: usize, outside: Option<Symbol>) {
        let MassAccumulator {
            masses,
            used_labels,
        } = &mut self.accumulators[0];
        let get_mass = |label: Symbol| masses[label as usize];
        used_labels.sort_unstable_by(|&a, &b| get_mass(b).total_cmp(&get_mass(a)).then(a.cmp(&b)));
        let others = (used_labels.iter().copied()).filter(|&label| Some(label) != outside);
        let start = position * self.stride;
        // A token without any evidence gets the first label.
        self.labels[start] = 0;
        for (rank, label) in (0..self.stride).zip(outside.into_iter().chain(others)) {
            self.labels[start + rank] = label;
            self.masses[start + rank] = get_mass(label);
            self.counts[position] = rank + 1;
        }
    }

    /// Drops the weakest candidates until the window has at most [`MAX_WINDOW_LABELLINGS`].
    fn prune_window(&mut self, start: usize, order: usize) {
        while self.count_labellings(start, order) > MAX_WINDOW_LABELLINGS {
            let get_last_mass =
                |position: usize| self.masses[position * self.stride + self.counts[position] - 1];
            let weakest = (start..start + order)
                .filter(|&position| self.counts[position] > 2)
                .min_by(|&a, &b| get_last_mass(a).total_cmp(&get_last_mass(b)))
                .expect("two candidates at each position are within the limit");
            self.counts[weakest] -= 1;
        }
    }
}

impl MassAccumulator {
    fn add(&mut self, label: Symbol, probability: f64) {
        if label < WILDCARD && probability > 0.0 {
            let mass = &mut self.masses[label as usize];
            if *mass == 0.0 {
                self.used_labels.push(label);
            }
            *mass += probability;
        }
    }

    fn clear(&mut self) {
        for label in self.used_labels.drain(..) {
            self.masses[label as usize] = 0.0;
        }
    }
}
