//! Selects the state and transition weights to train.

use instances::Symbol;

use crate::train::task::Task;
use crate::weights::ExactWeights;
use crate::{Error, Start, Weight};

/// The maximum number of weights or matrix cells, which have 32-bit indices.
pub(crate) const MAX_CELLS: usize = i32::MAX as usize;

/// The weights to train, with their initial values.
pub(crate) struct ParameterLayout {
    pub states: ExactWeights,
    /// At `from * n_labels + to`. Empty for a classifier.
    pub transitions: Vec<f32>,
    /// Which of `transitions` are trained. The others stay 0.
    pub trained_transitions: Vec<bool>,
    /// How often each attribute is listed in the examples.
    pub counts: Vec<usize>,
}

/// The sum of the magnitudes of an attribute's values with a label.
struct Frequency {
    attribute: Symbol,
    label: Symbol,
    sum: f32,
}

impl ParameterLayout {
    pub fn new(task: &Task<'_>) -> Result<Self, Error> {
        let (n_labels, settings) = (task.examples.n_labels, task.settings);
        let base = task.start.model();
        let extends = matches!(task.start, Start::Extend(_));
        let (mut frequencies, counts) = count_frequencies(task);
        if let Start::Extend(base) = task.start {
            let to_frequency = |Weight {
                                    attribute, label, ..
                                }| Frequency {
                attribute,
                label,
                sum: f32::INFINITY,
            };
            frequencies.extend(base.states.iter().map(to_frequency));
        }
        // The stable sort merges the ascending runs from `count_frequencies`.
        frequencies.sort_by_key(|pair| pair.attribute);

        let mut pairs: Vec<(Symbol, Symbol)> = Vec::with_capacity(frequencies.len());
        for seen in frequencies.chunk_by(|a, b| a.attribute == b.attribute) {
            let attribute = seen[0].attribute;
            let is_history = (attribute as usize) < task.n_history_attributes;
            let total = || seen.iter().map(|pair| f64::from(pair.sum)).sum::<f64>();
            let has_all_labels = if is_history {
                settings.all_possible_transitions
            } else {
                settings.all_possible_states && total() >= settings.min_freq
            };
            if has_all_labels {
                pairs.extend((0..n_labels as Symbol).map(|label| (attribute, label)));
            } else {
                let frequent = seen
                    .iter()
                    .filter(|pair| f64::from(pair.sum) >= settings.min_freq);
                pairs.extend(frequent.map(|pair| (attribute, pair.label)));
            }
            Error::check_limit("weights", pairs.len(), MAX_CELLS)?;
        }
        drop(frequencies);
        if extends {
            pairs.sort_unstable();
            pairs.dedup();
        }
        let states = pairs.into_iter().map(|(attribute, label)| {
            let weight = base.map_or(0.0, |base| base.states.get(attribute, label));
            Weight {
                attribute,
                label,
                weight,
            }
        });

        let (mut transitions, mut trained_transitions) = (Vec::new(), Vec::new());
        if task.has_transitions {
            for (idx, count) in task.examples.transition_counts().into_iter().enumerate() {
                let (from, to) = (idx / n_labels, idx % n_labels);
                let base = base.filter(|base| from.max(to) < base.n_labels);
                let weight = base.map_or(0.0, |base| base.transitions[from * base.n_labels + to]);
                let frequent = count > 0.0 && count >= settings.min_freq;
                let trained =
                    settings.all_possible_transitions || frequent || (extends && weight != 0.0);
                transitions.push(if trained { weight } else { 0.0 });
                trained_transitions.push(trained);
            }
        }
        Ok(Self {
            states: ExactWeights::new(n_labels, states),
            transitions,
            trained_transitions,
            counts,
        })
    }
}

/// The observed attribute-label pairs, sorted by label and then by attribute, and the count of each
/// attribute.
fn count_frequencies(task: &Task<'_>) -> (Vec<Frequency>, Vec<usize>) {
    let examples = &task.examples;
    // Taking one label at a time needs one sum for each attribute, and none for each pair.
    let mut rows_by_label = vec![Vec::new(); examples.n_labels];
    for (row_idx, &label) in examples.labels.iter().enumerate() {
        rows_by_label[label as usize].push(row_idx);
    }
    let mut counts = vec![0; examples.n_attributes];
    let mut totals = vec![(0usize, 0.0f64); examples.n_attributes];
    let (mut frequencies, mut seen) = (Vec::new(), Vec::new());
    for (row_indices, label) in rows_by_label.iter().zip(0..) {
        for &row_idx in row_indices {
            for (attribute, value) in examples.rows.row(row_idx).iter() {
                let (count, sum) = &mut totals[attribute as usize];
                if *count == 0 {
                    seen.push(attribute);
                }
                *count += 1;
                *sum += f64::from(value.abs());
            }
        }
        seen.sort_unstable();
        for attribute in seen.drain(..) {
            let (count, sum) = std::mem::take(&mut totals[attribute as usize]);
            counts[attribute as usize] += count;
            frequencies.push(Frequency {
                attribute,
                label,
                sum: sum as f32,
            });
        }
    }
    (frequencies, counts)
}
