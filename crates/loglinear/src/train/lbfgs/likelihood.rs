//! The negative log-likelihood of the examples, with its gradient and curvature.

use std::sync::Mutex;

use fearless_simd::Level;
use fearless_simd::prelude::*;
use instances::Symbol;
use rayon::prelude::*;

use crate::Error;
use crate::chain::forward_backward::ForwardBackward;
use crate::chain::log_space::LogSpace;
use crate::chain::transitions::Transitions;
use crate::simd::{
    Block, Blocks, LANES, LogProduct, exp_row, load, new_score_row, scale, sum, vectorised,
};
use crate::train::layout::ParameterLayout;
use crate::train::lbfgs::batch::{Batch, GradientSums, UNIT};
use crate::train::lbfgs::compiled_examples::CompiledExamples;
use crate::train::lbfgs::optimiser::Objective;
use crate::train::task::{PENALTY_PER_OCCURRENCE, Task};

/// A function of a point that holds the state weights, in the order of [`CompiledExamples`], and
/// then the transition weights.
pub(crate) struct Likelihood<'a> {
    compiled: CompiledExamples,
    labels: &'a [Symbol],
    n_labels: usize,
    level: Level,
    trained_transitions: &'a [bool],
    transition_counts: Vec<f64>,
    /// With `Start::Extend`, a weight is `origin + step_scale * coordinate`. Otherwise both are
    /// empty.
    origin: Vec<f32>,
    step_scales: Vec<f32>,
    /// The weights times `compiled.scales`. Unused if they equal the point.
    scaled_weights: Vec<f32>,
    table: Blocks,
    workers: Vec<Worker>,
}

/// One thread's accumulators and scratch space.
struct Worker {
    states: GradientSums,
    /// The expected count of each transition, in multiples of `1 / UNIT`.
    transitions: Vec<i64>,
    scores: Blocks,
    fixed_point: Blocks<i32>,
    pairs: Blocks,
    chain: ForwardBackward,
}

/// The read-only state that the threads share during one pass over the examples.
struct Pass<'a> {
    labels: &'a [Symbol],
    initial_scores: Blocks,
    point: &'a [f32],
    table: &'a [Block],
    n_labels: usize,
    transitions: Option<Transitions>,
    /// Whether to sum the variances `p (1 - p)` in place of the gradient's `p - gold`.
    curvature: bool,
}

impl<'a> Likelihood<'a> {
    pub fn new(task: &Task<'a>, layout: &'a ParameterLayout) -> Result<Self, Error> {
        let compiled = CompiledExamples::new(task, layout)?;
        let worker = |_| Worker {
            states: compiled.new_sums(),
            transitions: vec![0; layout.transitions.len()],
            scores: Blocks::default(),
            fixed_point: Blocks::default(),
            pairs: Blocks::default(),
            chain: ForwardBackward::default(),
        };
        Ok(Self {
            labels: task.examples.labels,
            n_labels: task.examples.n_labels,
            level: task.level,
            trained_transitions: &layout.trained_transitions,
            transition_counts: if task.has_transitions {
                task.examples.transition_counts()
            } else {
                Vec::new()
            },
            origin: Vec::new(),
            step_scales: Vec::new(),
            scaled_weights: Vec::new(),
            table: compiled.new_table(),
            workers: (0..rayon::current_num_threads().min(compiled.max_useful_threads()))
                .map(worker)
                .collect(),
            compiled,
        })
    }

    /// Returns the point of the weights in `layout`. If `as_origin`, they become the origin, so
    /// that regularisation penalises the distance from them.
    pub fn initialise_point(&mut self, layout: &ParameterLayout, as_origin: bool) -> Vec<f32> {
        let mut point = vec![0.0; self.compiled.point_indices.len()];
        for (weight, &index) in layout.states.iter().zip(&self.compiled.point_indices) {
            point[index as usize] = weight.weight;
        }
        point.extend(&layout.transitions);
        if as_origin {
            let mut occurrences = vec![0.0; self.compiled.point_indices.len()];
            for (weight, &index) in layout.states.iter().zip(&self.compiled.point_indices) {
                occurrences[index as usize] = layout
                    .counts
                    .get(weight.attribute as usize)
                    .map_or(0.0, |&count| count as f32);
            }
            occurrences.extend(self.transition_counts.iter().map(|&count| count as f32));
            let step_scales = |(&weight, occurrences): (&f32, f32)| {
                if weight == 0.0 {
                    1.0
                } else {
                    (1.0 + PENALTY_PER_OCCURRENCE * occurrences).sqrt().recip()
                }
            };
            self.step_scales = point.iter().zip(occurrences).map(step_scales).collect();
            self.origin = point.clone();
            point.fill(0.0);
        }
        point
    }

    /// The state weights, in the layout's order, and the transition weights.
    pub fn extract_weights(&self, point: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let mut weights = point.to_vec();
        to_weights(&mut weights, &self.origin, &self.step_scales);
        let states = self
            .compiled
            .point_indices
            .iter()
            .map(|&index| weights[index as usize]);
        (
            states.collect(),
            weights[self.compiled.point_indices.len()..].to_vec(),
        )
    }

    /// Returns the loss. Writes the sums for the state weights, not yet multiplied by the scales,
    /// and those for the transitions to `totals`.
    fn run_pass(&mut self, point: &[f32], curvature: bool, totals: &mut [f32]) -> f64 {
        let n_states = self.compiled.point_indices.len();
        let mut point = point;
        if !(self.origin.is_empty() && self.compiled.scales.is_empty()) {
            point.clone_into(&mut self.scaled_weights);
            to_weights(&mut self.scaled_weights, &self.origin, &self.step_scales);
            multiply(&mut self.scaled_weights, &self.compiled.scales);
            point = &self.scaled_weights;
        }
        self.compiled.scatter_weights(point, &mut self.table);
        let transitions = &point[n_states..];
        let pass = Pass {
            labels: self.labels,
            initial_scores: new_score_row(self.n_labels),
            point,
            table: &self.table,
            n_labels: self.n_labels,
            transitions: (!transitions.is_empty())
                .then(|| Transitions::new(self.n_labels, transitions)),
            curvature,
        };

        let mut losses = vec![0.0; self.compiled.batches.len()];
        let queue = Mutex::new(self.compiled.batches.iter().zip(&mut losses));
        let (level, blocks, n_labels) = (self.level, self.compiled.blocks, self.n_labels);
        self.workers
            .par_iter_mut()
            .with_max_len(1)
            .for_each(|worker| {
                worker.states.clear();
                worker.transitions.fill(0);
                while let Some((batch, loss)) = queue.lock().ok().and_then(|mut queue| queue.next())
                {
                    *loss = worker
                        .add_batch(level, blocks, &pass, batch)
                        .unwrap_or(f64::INFINITY);
                }
            });

        let (states, transitions) = totals.split_at_mut(n_states);
        self.compiled.reduce_sums(
            &self
                .workers
                .iter()
                .map(|worker| &worker.states)
                .collect::<Vec<_>>(),
            states,
        );
        let mut loss: f64 = losses.iter().sum();
        if let Some(weights) = &pass.transitions {
            for (idx, (total, &count)) in transitions
                .iter_mut()
                .zip(&self.transition_counts)
                .enumerate()
            {
                let fixed_point = self.workers.iter().fold(0i64, |sum, worker| {
                    sum.wrapping_add(worker.transitions[idx])
                });
                let gold = if curvature { 0.0 } else { count };
                let difference = fixed_point as f64 / f64::from(UNIT) - gold;
                *total = if self.trained_transitions[idx] {
                    difference as f32
                } else {
                    0.0
                };
                if count > 0.0 {
                    loss -= count * weights.log_factor(idx / n_labels, idx % n_labels);
                }
            }
        }
        loss
    }
}

impl Objective for Likelihood<'_> {
    fn evaluate(&mut self, point: &[f32], gradient: &mut [f32]) -> f64 {
        let loss = self.run_pass(point, false, gradient);
        multiply(gradient, &self.compiled.scales);
        multiply(gradient, &self.step_scales);
        loss
    }

    fn curvature(&mut self, point: &[f32], diagonal: &mut [f32]) {
        self.run_pass(point, true, diagonal);
        // A transition's expected count overstates its variance.
        diagonal[self.compiled.point_indices.len()..]
            .iter_mut()
            .for_each(|count| *count *= 0.3);
        // Frequent attributes are correlated, so the loss is nearly flat along their linear
        // combinations, and the true diagonal would make those steps far too short. The power 5/8
        // took the fewest iterations on corpora.
        for value in diagonal.iter_mut() {
            let root = value.max(0.0).sqrt();
            *value = 0.7 * root * root.sqrt().sqrt() + 0.01;
        }
        for scales in [&self.compiled.scales, &self.step_scales] {
            multiply(diagonal, scales);
            multiply(diagonal, scales);
        }
    }
}

fn to_weights(point: &mut [f32], origin: &[f32], step_scales: &[f32]) {
    for ((value, origin), step_scales) in point.iter_mut().zip(origin).zip(step_scales) {
        *value = origin + step_scales * *value;
    }
}

fn multiply(values: &mut [f32], factors: &[f32]) {
    values
        .iter_mut()
        .zip(factors)
        .for_each(|(value, factor)| *value *= factor);
}

impl Worker {
    /// Adds a batch to the sums. Returns its loss without the gold transitions, or `None` if the
    /// scores overflow.
    fn add_batch(
        &mut self,
        level: Level,
        blocks: usize,
        pass: &Pass<'_>,
        batch: &Batch,
    ) -> Option<f64> {
        let labels = &pass.labels[batch.tokens.clone()];
        let scores = self.scores.reuse(labels.len() * blocks);
        vectorised!(level, simd, blocks => batch.score(simd, &pass.initial_scores[..blocks], pass.point, pass.table, scores));
        let gold = |(token, &label): (usize, &Symbol)| token * blocks * LANES + label as usize;
        let gold_cells = labels.iter().enumerate().map(gold);
        let gold_score: f64 = gold_cells
            .clone()
            .map(|cell| f64::from(scores.as_flattened()[cell]))
            .sum();

        // From here on `scores` holds probabilities, in multiples of `1 / UNIT`.
        let log_partition = match &pass.transitions {
            Some(transitions) => {
                vectorised!(level, simd, blocks => self.add_sentences(simd, blocks, pass.n_labels, transitions, &batch.lengths))?
            }
            None => {
                vectorised!(level, simd, blocks => normalise_rows(simd, blocks, scores, self.pairs.reuse(blocks)))
            }
        };
        if !log_partition.is_finite() {
            return None;
        }

        let scores = &mut *self.scores;
        let terms = scores.as_flattened_mut();
        if pass.curvature {
            terms
                .iter_mut()
                .for_each(|term| *term *= 1.0 - *term / UNIT);
        } else {
            gold_cells.for_each(|cell| terms[cell] -= UNIT);
        }
        let fixed_point = self.fixed_point.reuse(scores.len());
        vectorised!(level, simd, blocks => batch.add_terms(simd, blocks, scores, pass.curvature, fixed_point, &mut self.states));
        Some(log_partition - gold_score)
    }

    /// Turns the scores of sentences into marginals, and adds up the expected transitions. Returns
    /// the sum of the log partitions, with the highest transition weight taken as 0.
    #[inline(always)]
    fn add_sentences<S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        n_labels: usize,
        transitions: &Transitions,
        lengths: &[usize],
    ) -> Option<f64> {
        let Self {
            chain,
            transitions: sums,
            ..
        } = self;
        let mut add_pair = |idx: usize, count: f64| {
            sums[idx] = sums[idx].wrapping_add((count * f64::from(UNIT) + 0.5) as i64)
        };
        let factors = &transitions.factors;
        let pairs = self.pairs.reuse(factors.forward.len());
        pairs.fill([0.0; LANES]);
        let (mut scores, mut log_partition) = (&mut *self.scores, 0.0);
        for length in lengths {
            let sentence = scores.split_off_mut(..length * blocks)?;
            if let Some(log_sum) = chain.run(simd, blocks, transitions, sentence) {
                chain.add_pair_counts(simd, blocks, transitions, pairs);
                log_partition += log_sum;
            } else {
                let exact = LogSpace::default().run(
                    n_labels,
                    &transitions.scores,
                    sentence,
                    &mut chain.marginals,
                    &mut add_pair,
                )?;
                log_partition += exact - (length - 1) as f64 * f64::from(transitions.max_weight);
            }
            for (out, marginals) in sentence.iter_mut().zip(chain.marginals.iter()) {
                *out = (load(simd, marginals) * UNIT).into();
            }
        }
        for (from, row) in pairs.chunks_exact(blocks).take(n_labels).enumerate() {
            for (to, pair) in row.as_flattened()[..n_labels].iter().enumerate() {
                add_pair(
                    from * n_labels + to,
                    f64::from(pair * factors.get(from, to)),
                );
            }
        }
        Some(log_partition)
    }
}

/// Converts the `scores` of independent tokens to probabilities, and returns the sum of the log
/// partitions. `row` is scratch space.
#[inline(always)]
fn normalise_rows<S: Simd>(simd: S, blocks: usize, scores: &mut [Block], row: &mut [Block]) -> f64 {
    let (mut shift, mut total) = (0.0, LogProduct::ONE);
    let row = &mut row[..blocks];
    for scores in scores.chunks_exact_mut(blocks) {
        row.copy_from_slice(scores);
        shift += f64::from(exp_row(simd, row, scores));
    }
    for scores in scores.chunks_exact_mut(blocks) {
        let sum = sum(simd, scores);
        total.multiply(sum);
        scale(simd, scores, UNIT / sum);
    }
    shift + total.log()
}
