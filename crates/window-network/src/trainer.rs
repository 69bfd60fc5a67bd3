//! Trains a network by minibatch gradient descent on a loss that its caller computes.

use std::ops::Range;

use dense_matrix::{LANES, Matrix};
use instances::{SeededRng, Symbol, create_rng};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::adam::Adam;
use crate::context::{Contexts, TOPIC_WIDTH, WordRows};
use crate::inference::rectify;
use crate::network::{
    COLUMN_COUNT, HIDDEN_WIDTH, POOLED_COLUMNS, TOPIC_COLUMNS, TOPIC_INPUTS, WINDOW,
};
use crate::{Error, INPUT_WIDTH, Network, Tokens};

/// A dropout mask is a slice of a random table, from one of this many positions.
const MASK_POSITIONS: usize = 4096;

/// The learning rate rises to its full value over this many steps.
const WARM_UP_STEPS: usize = 20;

/// How a [`Network`] is trained.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Adam's learning rate. Default: 0.002.
    pub rate: f32,
    /// The share of each weight that a step removes, divided by the learning rate. Default: 0.1.
    pub weight_decay: f32,
    /// The probability that an input is dropped. Default: 0.15.
    pub input_dropout: f32,
    /// The probability that a hidden unit is dropped. Default: 0.15.
    pub hidden_dropout: f32,
    /// The probability that a token's word is replaced by another with the same label, so that a name is learned in
    /// more contexts. Default: 0.2.
    pub replacement: f32,
    /// Seeds the initial weights and all draws. Default: 0.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rate: 0.002,
            weight_decay: 0.1,
            input_dropout: 0.15,
            hidden_dropout: 0.15,
            replacement: 0.2,
            seed: 0,
        }
    }
}

impl Settings {
    /// Checks that each number is from 0 to 0.9.
    ///
    /// # Errors
    /// [`Error::Setting`] for the first that is not.
    pub fn validate(&self) -> Result<(), Error> {
        let numbers = [
            ("rate", self.rate),
            ("weight_decay", self.weight_decay),
            ("input_dropout", self.input_dropout),
            ("hidden_dropout", self.hidden_dropout),
            ("replacement", self.replacement),
        ];
        let invalid = numbers
            .into_iter()
            .find(|(_, value)| !(0.0..=0.9).contains(value));
        invalid.map_or(Ok(()), |(name, _)| Err(Error::Setting(name)))
    }
}

/// A network in training. Call [`score_batch`](Self::score_batch) and [`update_weights`](Self::update_weights) in turn.
pub struct Trainer<'a> {
    settings: Settings,
    contexts: Contexts<'a>,
    classes: &'a [Symbol],
    /// The distinct words of each class.
    replacements: Vec<Vec<Symbol>>,
    pub(crate) network: Network,
    /// For the hidden and the output layer.
    pub(crate) optimisers: [Adam; 2],
    masks: [Vec<f32>; 2],
    random: SeededRng,
    step_count: usize,
    /// One row for each token of the last batch, after dropout.
    inputs: Vec<[f32; COLUMN_COUNT]>,
    hidden: Vec<[f32; HIDDEN_WIDTH]>,
    scores: Vec<f32>,
}

impl<'a> Trainer<'a> {
    /// Prepares to train on `tokens`, whose words are indices in `inputs`, with random weights for `label_count`
    /// labels. A token's word may be [replaced](Settings::replacement) by another of its entry in `classes`, unless that
    /// is [`UNKNOWN`](instances::UNKNOWN).
    ///
    /// # Errors
    /// If a setting is out of range, the lengths differ, or an index is out of range.
    pub fn new(
        settings: Settings,
        inputs: &'a [[f32; INPUT_WIDTH]],
        tokens: Tokens<'a>,
        classes: &'a [Symbol],
        label_count: usize,
    ) -> Result<Self, Error> {
        settings.validate()?;
        let contexts = Contexts::new(
            tokens,
            WordRows {
                values: inputs.as_flattened(),
                stride: INPUT_WIDTH,
            },
        )?;
        Error::check_input(
            classes.len() == tokens.words.len(),
            "`classes` must have one entry for each token",
        )?;
        let mut replacements = vec![Vec::new(); label_count];
        for (&class, &word) in classes.iter().zip(tokens.words) {
            if let Some(words) = replacements.get_mut(class as usize) {
                words.push(word);
            }
        }
        for words in &mut replacements {
            words.sort_unstable();
            words.dedup();
        }
        let mut random = create_rng(settings.seed);
        let mut draw_weights = |row_count: usize, width: usize| {
            let limit = 1.0 / (row_count as f32).sqrt();
            Vec::from_iter(
                (0..row_count * width).map(|_| limit * (2.0 * random.random::<f32>() - 1.0)),
            )
        };
        let network = Network {
            hidden: draw_weights(COLUMN_COUNT, HIDDEN_WIDTH),
            output: draw_weights(HIDDEN_WIDTH, label_count.max(1).next_multiple_of(LANES)),
        };
        let masks = [settings.input_dropout, settings.hidden_dropout].map(|dropout| {
            let draw_factor = |_| f32::from(random.random::<f32>() >= dropout) / (1.0 - dropout);
            Vec::from_iter((0..MASK_POSITIONS + COLUMN_COUNT).map(draw_factor))
        });
        Ok(Self {
            optimisers: [network.hidden.len(), network.output.len()].map(Adam::new),
            settings,
            contexts,
            classes,
            replacements,
            network,
            masks,
            random,
            step_count: 0,
            inputs: Vec::new(),
            hidden: Vec::new(),
            scores: Vec::new(),
        })
    }

    /// Starts from the weights of `earlier`, for the labels that both have.
    pub fn copy_weights(&mut self, earlier: &Network) {
        self.network.hidden.clone_from(&earlier.hidden);
        let width = self.network.score_width();
        for (row, old_row) in self
            .network
            .output
            .chunks_exact_mut(width)
            .zip(earlier.output.chunks_exact(earlier.score_width()))
        {
            row.iter_mut()
                .zip(old_row)
                .for_each(|(weight, old)| *weight = *old);
        }
    }

    /// A row of [`Network::score_width`] scores for each token of `sentences`, under dropout.
    ///
    /// # Panics
    /// Like a slice, if a token is out of range.
    pub fn score_batch(&mut self, sentences: &[Range<usize>]) -> &[f32] {
        self.inputs.clear();
        sentences
            .iter()
            .for_each(|sentence| self.append_inputs(sentence));
        self.hidden.clear();
        self.hidden.resize(self.inputs.len(), [0.0; HIDDEN_WIDTH]);
        Matrix::new(self.inputs.as_flattened(), COLUMN_COUNT)
            .add_product(&self.network.hidden, self.hidden.as_flattened_mut());
        rectify(self.hidden.as_flattened_mut());
        for row in &mut self.hidden {
            apply_dropout(row, &self.masks[1], &mut self.random);
        }
        self.scores.clear();
        self.scores
            .resize(self.inputs.len() * self.network.score_width(), 0.0);
        Matrix::new(self.hidden.as_flattened(), HIDDEN_WIDTH)
            .add_product(&self.network.output, &mut self.scores);
        &self.scores
    }

    /// Takes a step at `rate_factor` times the learning rate. `gradients` has a row for each of `row_indices`, which
    /// ascend: the gradient of the loss for that row of the last batch's scores.
    ///
    /// # Panics
    /// Like a slice, if the lengths differ or a row is out of range.
    pub fn update_weights(&mut self, row_indices: &[usize], gradients: &[f32], rate_factor: f32) {
        self.add_gradients(row_indices, gradients);
        self.step_count += 1;
        let warm_up = self.step_count.min(WARM_UP_STEPS) as f32 / WARM_UP_STEPS as f32;
        let rate = self.settings.rate * rate_factor * warm_up;
        for (optimiser, weights) in self
            .optimisers
            .iter_mut()
            .zip([&mut self.network.hidden, &mut self.network.output])
        {
            optimiser.update_weights(weights, rate, self.settings.weight_decay);
        }
    }

    /// The trained network.
    pub fn finish(self) -> Network {
        self.network
    }

    pub(crate) fn add_gradients(&mut self, row_indices: &[usize], gradients: &[f32]) {
        for (new_idx, &old_idx) in row_indices.iter().enumerate() {
            self.inputs.copy_within(old_idx..=old_idx, new_idx);
            self.hidden.copy_within(old_idx..=old_idx, new_idx);
        }
        let (inputs, hidden) = (
            self.inputs[..row_indices.len()].as_flattened(),
            self.hidden[..row_indices.len()].as_flattened(),
        );
        let ([of_hidden, of_output], width) = (&mut self.optimisers, self.network.score_width());
        Matrix::new(hidden, HIDDEN_WIDTH)
            .add_transposed_product(gradients, &mut of_output.gradient);
        let mut errors = vec![0.0; hidden.len()];
        Matrix::new(gradients, width).add_product(
            &Matrix::new(&self.network.output, width).transpose(),
            &mut errors,
        );
        let scale = 1.0 / (1.0 - self.settings.hidden_dropout);
        for (error, &value) in errors.iter_mut().zip(hidden) {
            *error *= if value > 0.0 { scale } else { 0.0 };
        }
        Matrix::new(inputs, COLUMN_COUNT).add_transposed_product(&errors, &mut of_hidden.gradient);
    }

    fn append_inputs(&mut self, sentence: &Range<usize>) {
        let (contexts, mut topics) = (&self.contexts, Vec::with_capacity(sentence.len()));
        contexts.append_topics::<TOPIC_WIDTH>(sentence.clone(), TOPIC_INPUTS.start, &mut topics);
        for (token_idx, topic) in sentence.clone().zip(topics) {
            let (row, mut start) = (self.inputs.push_mut([0.0; COLUMN_COUNT]), 0);
            for (offset, width) in WINDOW {
                if let Some(inputs) = contexts.get_neighbour(sentence, token_idx, offset) {
                    row[start..start + width].copy_from_slice(&inputs[..width]);
                }
                start += width;
            }
            if let Some(words) = self.replacements.get(self.classes[token_idx] as usize)
                && self.random.random::<f32>() < self.settings.replacement
            {
                let word = words[self.random.random_range(0..words.len() as u32) as usize];
                row[..INPUT_WIDTH].copy_from_slice(contexts.rows.get_row(word));
            }
            if let Some(pooled) = contexts.pool_occurrences(sentence, token_idx) {
                row[POOLED_COLUMNS].copy_from_slice(&pooled);
            }
            row[TOPIC_COLUMNS].copy_from_slice(&topic);
            apply_dropout(row, &self.masks[0], &mut self.random);
            row[COLUMN_COUNT - 1] = 1.0;
        }
    }
}

fn apply_dropout(values: &mut [f32], masks: &[f32], random: &mut SeededRng) {
    let mask = &masks[random.random::<u32>() as usize % MASK_POSITIONS..];
    values
        .iter_mut()
        .zip(mask)
        .for_each(|(value, factor)| *value *= factor);
}
