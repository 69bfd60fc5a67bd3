//! An averaged perceptron with a margin, in integer arithmetic.
//!
//! It starts from the decisions of the fixed rules, so a corpus that agrees with them produces no weights.

use rustc_hash::FxHashMap;

use crate::weights::{Feature, RULE_SCORE, Weights, get_rule_score};

/// Examples beyond this number are ignored, which bounds time and memory.
const MAX_EXAMPLES: usize = 400_000;
const EPOCH_COUNT: usize = 5;
/// A feature that occurs less often gets no weight.
const MIN_FEATURE_COUNT: u32 = 2;
/// The change of a weight in one update.
const STEP_SIZE: i32 = RULE_SCORE / 16;
/// An average weight of a smaller magnitude is dropped.
const MIN_WEIGHT: i64 = STEP_SIZE as i64;

/// Labelled boundaries with `N` features each.
#[derive(Default)]
pub(crate) struct Examples<const N: usize> {
    examples: Vec<Example<N>>,
    feature_indices: FxHashMap<Feature, u32>,
    /// Each distinct feature, with its number of occurrences.
    features: Vec<(Feature, u32)>,
}

struct Example<const N: usize> {
    feature_indices: [u32; N],
    is_rule_split: bool,
    is_split: bool,
}

impl<const N: usize> Examples<N> {
    pub(crate) fn is_full(&self) -> bool {
        self.examples.len() >= MAX_EXAMPLES
    }

    pub(crate) fn push(&mut self, features: &[Feature; N], is_rule_split: bool, is_split: bool) {
        if self.is_full() {
            return;
        }
        let feature_indices = features.map(|feature| {
            let index = *self.feature_indices.entry(feature).or_insert_with(|| {
                self.features.push((feature, 0));
                self.features.len() as u32 - 1
            });
            self.features[index as usize].1 += 1;
            index
        });
        self.examples.push(Example {
            feature_indices,
            is_rule_split,
            is_split,
        });
    }

    pub(crate) fn fit_weights(&self) -> Weights {
        let to_step_size =
            |&(_, count): &(Feature, u32)| STEP_SIZE * i32::from(count >= MIN_FEATURE_COUNT);
        let step_sizes = Vec::from_iter(self.features.iter().map(to_step_size));
        let mut weights = vec![0_i32; step_sizes.len()];
        // The sum of each update times its time step, from which the averages follow.
        let mut timed_updates = vec![0_i64; step_sizes.len()];
        let step_count = (EPOCH_COUNT * self.examples.len()) as i64;
        for time in 0..step_count {
            // A prime stride above `MAX_EXAMPLES` visits each example once in an epoch, in a scattered order.
            let example = &self.examples[(time * 1_000_003 % self.examples.len() as i64) as usize];
            let indices = example.feature_indices.map(|index| index as usize);
            let correction: i32 = indices.iter().map(|&index| weights[index]).sum();
            let sign = if example.is_split { 1 } else { -1 };
            if sign * (get_rule_score(example.is_rule_split) + correction) < RULE_SCORE {
                for index in indices {
                    weights[index] += sign * step_sizes[index];
                    timed_updates[index] += i64::from(sign * step_sizes[index]) * time;
                }
            }
        }
        let to_pair = |(index, &(feature, _)): (usize, &(Feature, u32))| {
            let average = i64::from(weights[index]) - timed_updates[index] / step_count;
            let weight = average.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            (average.abs() >= MIN_WEIGHT).then_some((feature, weight))
        };
        Vec::from_iter(self.features.iter().enumerate().filter_map(to_pair)).into()
    }
}
