//! Stochastic gradient descent on the likelihood, with dropout and a margin.

mod transitions;

use std::ops::Range;

use fearless_simd::prelude::*;
use instances::{Groups, Symbol};

use self::transitions::{Transition, compile_transitions};
use crate::chain::forward_backward::ForwardBackward;
use crate::chain::log_space::LogSpace;
use crate::chain::transitions::Transitions;
use crate::settings::ProgressCallback;
use crate::simd::{Block, Blocks, LANES, count_blocks, load, new_score_row, vectorised};
use crate::train::dropout::{Dropout, RetainedAttributes};
use crate::train::layout::MAX_CELLS;
use crate::train::task::{PENALTY_PER_OCCURRENCE, Task};
use crate::weights::Parameters;
use crate::{
    Error, Examples, JointScorer, MAX_WEIGHT, Progress, Start, Stochastic, Weight, Weights,
};

/// Dropout is drawn for about this many tokens at a time, in parallel with training on the previous
/// batch.
const TOKENS_PER_BATCH: usize = 512;

/// A token whose gold label has a probability above `1 - MIN_ERROR` updates no state weight. After
/// a few epochs, that is most tokens.
const MIN_ERROR: f32 = 0.01;

/// The initial value of AdaGrad's sums of squared gradients. It keeps a rare attribute's steps
/// small.
const INITIAL_ACCUMULATOR: f32 = 10.0;

/// Transition gradients accumulate over this many tokens, because each update costs one `exp` per
/// transition.
const TOKENS_PER_TRANSITION_STEP: usize = 256;

/// With many labels, transition gradients accumulate over this many tokens for each label.
const TOKENS_PER_LABEL_STEP: usize = 4;

/// A token's scores are summed in registers, one block after another, if it has at most this many.
const MAX_REGISTER_BLOCKS: usize = 4;

/// Multiplies the learning rate of transitions, which are updated less often.
const TRANSITION_RATE_FACTOR: f32 = 2.0;

/// With `Start::Extend`, scales the steps of the weights that pair a base attribute with a base
/// label. Larger values lost up to a quarter of the F on the old task.
const BASE_STEP_SCALE: f32 = 0.05;

/// An attribute is pruned unless one of its weights exceeds `MIN_PEAK_RATIO * min_weight`. That
/// removes a seventh of a model at no cost in F; 5 cost half a point.
const MIN_PEAK_RATIO: f32 = 3.0;

pub(crate) fn train(
    task: &Task<'_>,
    options: &Stochastic,
    mut scorer: Option<&mut dyn JointScorer>,
    report: ProgressCallback<'_>,
) -> Result<Parameters, Error> {
    let sentences = task.sentences();
    let counts = count_attributes(task)?;
    let mut dropout = Dropout::new(
        task.examples.rows,
        &counts,
        options,
        scorer
            .as_ref()
            .map_or(0.0, |scorer| scorer.solo_probability()),
    );
    let mut trainer = Trainer::new(task, options, counts);
    trainer.forbid_transitions()?;
    for iteration in 1..=task.settings.iteration_limit() {
        let order = sentences.shuffled(options.seed.wrapping_add(iteration as u64));
        // Within the pool, no batch waits for a thread to wake.
        let loss =
            rayon::scope(|_| trainer.run_epoch(&mut dropout, &mut scorer, &sentences, &order))?;
        Progress { iteration, loss }.notify(report)?;
    }
    Ok(trainer.finish())
}

struct Trainer<'a> {
    task: &'a Task<'a>,
    options: &'a Stochastic,
    blocks: usize,
    /// The number of tokens trained on in all epochs, and since the last transition update.
    n_trained_tokens: usize,
    n_pending_tokens: usize,
    /// For each gold label, the row of margins that a token's scores start from.
    margins: Blocks,
    /// With `Start::Extend`, the base model's attribute count, and their step scale for each label.
    n_base_attributes: usize,
    step_scales: Blocks,
    /// For each attribute, what its gradient in an auxiliary sentence is multiplied by.
    auxiliary_scales: Vec<f32>,
    /// A row of weights for each attribute.
    states: Blocks,
    /// For each attribute, the sum of its squared gradients so far. One sum for the whole row keeps
    /// the weights of unlikely labels small, so that most can be pruned.
    state_accumulators: Vec<f32>,
    /// At `from * n_labels + to`.
    transitions: Vec<Transition>,
    compiled: Transitions,
    /// The expected transition counts since the last update, from
    /// [`ForwardBackward::add_pair_counts`].
    pairs: Blocks,
    scores: Blocks,
    chain: ForwardBackward,
    /// For a [`JointScorer`]: the indices of the batch's rows that have a gradient, and those gradients.
    updated_rows: Vec<usize>,
    gradients: Vec<Block>,
}

impl<'a> Trainer<'a> {
    fn new(task: &'a Task<'a>, options: &'a Stochastic, counts: Vec<u32>) -> Self {
        let (examples, n_labels) = (&task.examples, task.examples.n_labels);
        let (blocks, base) = (count_blocks(n_labels), task.start.model());
        let n_attributes = counts.len();
        let mut states = Blocks::zeros(n_attributes * blocks);
        let mut state_accumulators = vec![INITIAL_ACCUMULATOR; n_attributes];
        let untrained = Transition {
            weight: 0.0,
            gradient: 0.0,
            accumulator: INITIAL_ACCUMULATOR,
        };
        let mut transitions = vec![
            untrained;
            if task.has_transitions {
                n_labels * n_labels
            } else {
                0
            }
        ];
        if let Some(base) = base {
            let temperature = options.temperature as f32;
            for Weight {
                attribute,
                label,
                weight,
            } in base.states.iter()
            {
                let attribute = attribute as usize;
                states[attribute * blocks..].as_flattened_mut()[label as usize] =
                    weight * temperature;
                if matches!(task.start, Start::Extend(_)) {
                    state_accumulators[attribute] =
                        INITIAL_ACCUMULATOR + PENALTY_PER_OCCURRENCE * counts[attribute] as f32;
                }
            }
            let rows = base.transitions.chunks_exact(base.n_labels);
            for (row, weights) in transitions.chunks_exact_mut(n_labels).zip(rows) {
                for (transition, weight) in row.iter_mut().zip(weights) {
                    transition.weight = weight * temperature;
                }
            }
        }
        let (mut n_base_attributes, mut step_scales) = (0, Blocks::zeros(blocks));
        if let Start::Extend(base) = task.start {
            n_base_attributes = base.states.n_attributes();
            step_scales.fill([1.0; LANES]);
            step_scales.as_flattened_mut()[..base.n_labels].fill(BASE_STEP_SCALE);
        }
        let compiled = compile_transitions(n_labels, &transitions);
        Self {
            task,
            options,
            blocks,
            n_trained_tokens: 0,
            n_pending_tokens: 0,
            margins: build_margins(n_labels, examples.background, options),
            n_base_attributes,
            step_scales,
            auxiliary_scales: compute_auxiliary_scales(&task.examples, &counts),
            states,
            state_accumulators,
            transitions,
            pairs: Blocks::zeros(compiled.factors.forward.len()),
            compiled,
            scores: Blocks::default(),
            chain: ForwardBackward::default(),
            updated_rows: Vec::new(),
            gradients: Vec::new(),
        }
    }

    /// Trains on the sentences in `order`, and returns their loss.
    fn run_epoch(
        &mut self,
        dropout: &mut Dropout<'_>,
        scorer: &mut Option<&mut dyn JointScorer>,
        sentences: &Groups,
        order: &[usize],
    ) -> Result<f64, Error> {
        let batch_size = scorer
            .as_ref()
            .map_or(TOKENS_PER_BATCH, |scorer| scorer.batch_size().max(1));
        let batch_len = (batch_size.saturating_mul(order.len())).div_ceil(sentences.n_rows());
        let mut batches = order
            .chunks(batch_len)
            .map(|batch| batch.iter().map(|&idx| sentences.rows(idx)));
        let (mut current, mut retained, mut next_retained) = (
            None,
            RetainedAttributes::default(),
            RetainedAttributes::default(),
        );
        let mut loss = 0.0;
        loop {
            let next = batches.next();
            let (result, _) = rayon::join(
                || current.map(|batch| self.train_batch(batch, &retained, scorer, &mut loss)),
                || {
                    next.clone()
                        .map(|batch| dropout.apply_dropout(batch, &mut next_retained))
                },
            );
            result.transpose()?;
            if next.is_none() {
                return Ok(loss);
            }
            current = next;
            std::mem::swap(&mut retained, &mut next_retained);
        }
    }

    /// Trains on `sentences`, and adds their loss to `loss`.
    fn train_batch(
        &mut self,
        sentences: impl Iterator<Item = Range<usize>>,
        retained: &RetainedAttributes,
        scorer: &mut Option<&mut dyn JointScorer>,
        loss: &mut f64,
    ) -> Result<(), Error> {
        let (task, blocks) = (self.task, self.blocks);
        let n_tokens = task.examples.rows.len();
        let total = task.settings.iteration_limit() as f64 * n_tokens as f64;
        let step_tokens =
            TOKENS_PER_TRANSITION_STEP.max(TOKENS_PER_LABEL_STEP * task.examples.n_labels);
        let (sentences, mut starts) = (Vec::from_iter(sentences), &retained.starts[..]);
        let joint_scores = scorer.as_mut().map(|scorer| scorer.score_batch(&sentences));
        if let Some(scores) = joint_scores {
            Error::check_length(
                "scores of the joint scorer",
                (starts.len() - 1) * blocks * LANES,
                scores.len(),
            )?;
        }
        for sentence in sentences {
            let gold = &task.examples.labels[sentence.clone()];
            let rate = (self.options.rate * (1.0 - self.n_trained_tokens as f64 / total)) as f32;
            let first_row = retained.starts.len() - starts.len();
            let joint = joint_scores.map(|scores| (first_row, scores.as_chunks().0));
            *loss += vectorised!(task.level, simd, blocks => self.train_sentence(simd, blocks, (&retained.entries, starts), joint, sentence, rate));
            starts = &starts[gold.len()..];
            self.n_trained_tokens += gold.len();
            self.n_pending_tokens += gold.len();
            let ends_epoch = self.n_trained_tokens.is_multiple_of(n_tokens);
            if task.has_transitions && (self.n_pending_tokens >= step_tokens || ends_epoch) {
                self.update_transitions(TRANSITION_RATE_FACTOR * rate);
                self.n_pending_tokens = 0;
            }
        }
        if let Some(scorer) = scorer {
            let rate_factor = (1.0 - self.n_trained_tokens as f64 / total) as f32;
            scorer.update_weights(
                &self.updated_rows,
                self.gradients.as_flattened(),
                rate_factor,
            );
            self.updated_rows.clear();
            self.gradients.clear();
        }
        Ok(())
    }

    /// Takes one gradient step on the state weights, and returns the sentence's loss. Token `t` has
    /// the attributes `entries[starts[t]..starts[t + 1]]`. `joint` has the index of the sentence's first row
    /// in its batch, and the batch's scores from a [`JointScorer`].
    #[inline(always)]
    fn train_sentence<S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        (entries, starts): (&[(Symbol, f32)], &[usize]),
        joint: Option<(usize, &[Block])>,
        sentence: Range<usize>,
        rate: f32,
    ) -> f64 {
        let is_auxiliary = sentence.start >= self.task.examples.first_auxiliary_row;
        let gold = &self.task.examples.labels[sentence];
        let n_labels = self.task.examples.n_labels;
        let tokens = starts
            .array_windows()
            .map(|&[start, end]| &entries[start..end])
            .zip(gold);
        let (states, scores) = (&mut *self.states, self.scores.reuse(gold.len() * blocks));
        for ((retained, &label), scores) in tokens.clone().zip(scores.chunks_exact_mut(blocks)) {
            // Many labels are summed a whole row at a time, which reads memory in order.
            if blocks > MAX_REGISTER_BLOCKS {
                scores.copy_from_slice(&self.margins[label as usize * blocks..][..blocks]);
                for &(attribute, value) in retained {
                    for (out, weights) in scores
                        .iter_mut()
                        .zip(&states[attribute as usize * blocks..])
                    {
                        *out = (load(simd, out) + load(simd, weights) * value).into();
                    }
                }
                continue;
            }
            for (idx, out) in scores.iter_mut().enumerate() {
                let mut sum = load(simd, &self.margins[label as usize * blocks + idx]);
                for &(attribute, value) in retained {
                    sum += load(simd, &states[attribute as usize * blocks + idx]) * value;
                }
                *out = sum.into();
            }
        }
        if let Some((first_row, joint_scores)) = joint {
            for (out, added) in scores.iter_mut().zip(&joint_scores[first_row * blocks..]) {
                *out = (load(simd, out) + load(simd, added)).into();
            }
        }

        let (chain, compiled) = (&mut self.chain, &self.compiled);
        let log_partition = if let Some(log_sum) = chain.run(simd, blocks, compiled, scores) {
            if gold.len() > 1 && !is_auxiliary {
                chain.add_pair_counts(simd, blocks, compiled, &mut self.pairs);
            }
            Some(log_sum + (gold.len() - 1) as f64 * f64::from(compiled.max_weight))
        } else {
            let add_pair = |idx: usize, count| {
                if !is_auxiliary {
                    self.transitions[idx].gradient += count as f32
                }
            };
            LogSpace::default().run(
                n_labels,
                &compiled.scores,
                scores,
                &mut chain.marginals,
                add_pair,
            )
        };
        let Some(log_partition) = log_partition else {
            return f64::INFINITY;
        };
        for &[from, to] in gold.array_windows().filter(|_| !is_auxiliary) {
            self.transitions[from as usize * n_labels + to as usize].gradient -= 1.0;
        }

        for (token_idx, ((retained, &label), errors)) in tokens
            .zip(chain.marginals.chunks_exact_mut(blocks))
            .enumerate()
        {
            let gold_cell = &mut errors.as_flattened_mut()[label as usize];
            *gold_cell -= 1.0;
            let error = -*gold_cell;
            if error < MIN_ERROR {
                continue;
            }
            if let Some((first_row, _)) = joint.filter(|_| !is_auxiliary) {
                errors.as_flattened_mut()[n_labels..].fill(0.0);
                self.updated_rows.push(first_row + token_idx);
                self.gradients.extend_from_slice(errors);
            }
            for &(attribute, value) in retained {
                let value = if is_auxiliary {
                    value * self.auxiliary_scales[attribute as usize]
                } else {
                    value
                };
                let accumulator = &mut self.state_accumulators[attribute as usize];
                *accumulator += (error * value) * (error * value);
                let step_size = rate * value / accumulator.sqrt();
                let row = &mut states[attribute as usize * blocks..][..blocks];
                for (idx, (block, errors)) in row.iter_mut().zip(&*errors).enumerate() {
                    let mut step = load(simd, errors) * step_size;
                    if (attribute as usize) < self.n_base_attributes {
                        step *= load(simd, &self.step_scales[idx]);
                    }
                    *block = (load(simd, block) - step).into();
                }
            }
        }
        log_partition - compiled.scores.path_score(scores, gold)
    }

    fn finish(self) -> Parameters {
        let (n_labels, min_weight) = (self.task.examples.n_labels, self.options.min_weight as f32);
        let apply_temperature =
            |weight: f32| (weight / self.options.temperature as f32).clamp(-MAX_WEIGHT, MAX_WEIGHT);
        let rows = self.states.chunks_exact(self.blocks).zip(0..);
        let rows = rows.filter(|(row, _)| {
            let mut weights = row.as_flattened()[..n_labels].iter();
            weights.any(|weight| weight.abs() > MIN_PEAK_RATIO * min_weight)
        });
        let states = rows.flat_map(|(row, attribute)| {
            let weights = row.as_flattened()[..n_labels].iter().zip(0..);
            weights
                .filter(|(weight, _)| weight.abs() > min_weight)
                .map(move |(&weight, label)| Weight {
                    attribute,
                    label,
                    weight: apply_temperature(weight),
                })
        });
        let weights = self.transitions.iter().map(|transition| transition.weight);
        let forbidden_weight = weights
            .filter(|weight| weight.is_finite())
            .fold(0.0, f32::min);
        Parameters {
            n_labels,
            states: Weights::new_quantised(n_labels, apply_temperature(min_weight), states),
            transitions: self
                .transitions
                .iter()
                .map(|transition| {
                    apply_temperature(if transition.weight.is_finite() {
                        transition.weight
                    } else {
                        forbidden_weight
                    })
                })
                .collect(),
        }
    }
}

/// The number of occurrences of each attribute, with 0 for those that only the base model has.
fn count_attributes(task: &Task<'_>) -> Result<Vec<u32>, Error> {
    let n_base = task
        .start
        .model()
        .map_or(0, |base| base.states.n_attributes());
    let n_attributes = task.examples.n_attributes.max(n_base);
    let width = count_blocks(task.examples.n_labels) * LANES;
    Error::check_limit("weights", n_attributes.saturating_mul(width), MAX_CELLS)?;
    let mut counts = vec![0u32; n_attributes];
    for &attribute in task.examples.rows.attributes() {
        counts[attribute as usize] = counts[attribute as usize].saturating_add(1);
    }
    Ok(counts)
}

/// For each attribute, the square of the share of its `counts` that is in auxiliary rows.
fn compute_auxiliary_scales(examples: &Examples<'_>, counts: &[u32]) -> Vec<f32> {
    let mut scales = vec![0.0; counts.len()];
    for row_idx in examples.first_auxiliary_row..examples.rows.len() {
        for &attribute in examples.rows.row(row_idx).attributes() {
            scales[attribute as usize] += 1.0 / counts[attribute as usize] as f32;
        }
    }
    scales.iter().map(|share| share * share).collect()
}

fn build_margins(n_labels: usize, background: Option<Symbol>, options: &Stochastic) -> Blocks {
    let mut wrong = new_score_row(n_labels);
    for (margin, label) in wrong.as_flattened_mut()[..n_labels].iter_mut().zip(0..) {
        let miss = if background == Some(label) {
            options.miss_margin
        } else {
            0.0
        };
        *margin = (options.margin + miss) as f32;
    }
    let mut margins = Blocks::zeros(n_labels * wrong.len());
    for (gold, row) in margins.chunks_exact_mut(wrong.len()).enumerate() {
        row.copy_from_slice(&wrong);
        row.as_flattened_mut()[gold] = 0.0;
    }
    margins
}
