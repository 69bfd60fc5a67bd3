//! Compares the cached inference and the gradients with plain definitions.

use instances::{Groups, Symbol, UNKNOWN, create_rng};
use rand::RngExt;

use crate::network::{
    HIDDEN_WIDTH, POOLED_OFFSETS, POOLED_WIDTH, TOPIC_INPUTS, TOPIC_RADIUS, WINDOW,
};
use crate::{Error, INPUT_WIDTH, Network, Settings, Tokens, Trainer, WordTable};

const LABEL_COUNT: usize = 19;

struct Text {
    inputs: Vec<[f32; INPUT_WIDTH]>,
    words: Vec<Symbol>,
    groups: Vec<Symbol>,
    sentences: Groups,
}

impl Text {
    fn generate(lengths: &[usize]) -> Self {
        let (mut random, sentences) =
            (create_rng(1), Groups::from_lengths(lengths.iter().copied()));
        let words = Vec::from_iter((0..sentences.n_rows()).map(|_| random.random_range(0..110)));
        Self {
            inputs: Vec::from_iter(
                (0..110).map(|_| std::array::from_fn(|_| random.random_range(-1.0..1.0))),
            ),
            groups: Vec::from_iter(
                words
                    .iter()
                    .map(|&word| if word < 60 { word / 10 } else { UNKNOWN }),
            ),
            words,
            sentences,
        }
    }

    fn get_tokens(&self) -> Tokens<'_> {
        Tokens {
            words: &self.words,
            groups: &self.groups,
            sentences: &self.sentences,
        }
    }

    fn create_trainer(&self) -> Trainer<'_> {
        let settings = Settings {
            input_dropout: 0.0,
            hidden_dropout: 0.0,
            replacement: 0.0,
            ..Settings::default()
        };
        Trainer::new(
            settings,
            &self.inputs,
            self.get_tokens(),
            &self.words,
            LABEL_COUNT,
        )
        .unwrap()
    }

    /// One input of the word at `offset` from a token, or 0 outside its sentence.
    fn get_input(&self, token_idx: usize, offset: isize, column: usize) -> Option<f64> {
        let (sentence, other_idx) = (
            self.sentences.iter().find(|one| one.contains(&token_idx))?,
            token_idx.wrapping_add_signed(offset),
        );
        sentence
            .contains(&other_idx)
            .then(|| self.inputs[self.words[other_idx] as usize][column].into())
    }

    fn compute_reference_scores(&self, network: &Network, token_idx: usize) -> Vec<f64> {
        let mut row = Vec::new();
        for (offset, width) in WINDOW {
            row.extend(
                (0..width).map(|column| self.get_input(token_idx, offset, column).unwrap_or(0.0)),
            );
        }
        let group = self.groups[token_idx];
        let others = Vec::from_iter(
            (0..self.words.len())
                .filter(|&idx| idx != token_idx && group != UNKNOWN && self.groups[idx] == group),
        );
        for offset in POOLED_OFFSETS {
            row.extend((0..POOLED_WIDTH).map(|column| {
                let sum: f64 = others
                    .iter()
                    .flat_map(|&idx| self.get_input(idx, offset, column))
                    .sum();
                sum / (others.len().max(1) as f64).powf(0.75)
            }));
        }
        row.extend(TOPIC_INPUTS.map(|column| {
            let radius = TOPIC_RADIUS as isize;
            let values = Vec::from_iter(
                (-radius..=radius).flat_map(|offset| self.get_input(token_idx, offset, column)),
            );
            0.5 * values.iter().sum::<f64>() / (values.len() as f64).sqrt()
        }));
        row.push(1.0);
        let multiply = |row: &[f64], weights: &[f32], width: usize| {
            Vec::from_iter((0..width).map(|to| {
                (row.iter().enumerate())
                    .map(|(from, value)| value * f64::from(weights[from * width + to]))
                    .sum::<f64>()
            }))
        };
        let hidden = Vec::from_iter(
            multiply(&row, &network.hidden, HIDDEN_WIDTH)
                .iter()
                .map(|value| value.max(0.0)),
        );
        multiply(&hidden, &network.output, network.score_width())
    }
}

#[test]
fn training_and_inference_give_the_reference_scores() {
    let text = Text::generate(&[1, 2, 40, 0, 70, 5, 12, 0]);
    let mut trainer = text.create_trainer();
    let trained = trainer
        .score_batch(&Vec::from_iter(text.sentences.iter()))
        .to_vec();
    let (network, mut table) = (trainer.finish(), WordTable::default());
    network.add_words(&text.inputs[..7], &mut table);
    network.add_words(&text.inputs[7..], &mut table);
    let mut inferred = vec![0.0; trained.len()];
    network
        .add_scores(&table, text.get_tokens(), &mut inferred)
        .unwrap();
    let expected =
        (0..text.words.len()).flat_map(|idx| text.compute_reference_scores(&network, idx));
    assert_eq!(inferred.len(), 130 * 32);
    for ((trained, inferred), expected) in trained.into_iter().zip(inferred).zip(expected) {
        assert!(
            (f64::from(trained) - expected).abs() < 1e-4
                && (f64::from(inferred) - expected).abs() < 1e-4
        );
    }
}

#[test]
fn gradients_match_finite_differences() {
    let text = Text::generate(&[9, 14]);
    let (mut trainer, mut random) = (text.create_trainer(), create_rng(2));
    let row_indices = [1, 2, 8, 15, 22];
    let gradients =
        Vec::from_iter((0..row_indices.len() * 32).map(|_| random.random_range(-1.0..1.0f32)));
    trainer.score_batch(&Vec::from_iter(text.sentences.iter()));
    trainer.add_gradients(&row_indices, &gradients);
    let compute_loss = |network: &Network| {
        let scores = row_indices
            .iter()
            .flat_map(|&idx| text.compute_reference_scores(network, idx));
        scores
            .zip(&gradients)
            .map(|(score, &factor)| score * f64::from(factor))
            .sum::<f64>()
    };
    let loss = compute_loss(&trainer.network);
    for layer_idx in (0..40).map(|trial| trial % 2) {
        let (mut changed, gradient) = (
            trainer.network.clone(),
            &trainer.optimisers[layer_idx].gradient,
        );
        let idx = random.random_range(0..gradient.len());
        [&mut changed.hidden, &mut changed.output][layer_idx][idx] += 1e-4;
        let expected = (compute_loss(&changed) - loss) / 1e-4;
        assert!(
            (f64::from(gradient[idx]) - expected).abs() < 2e-3,
            "{} for {expected}",
            gradient[idx]
        );
    }
}

#[test]
fn invalid_input_and_saved_weights_are_errors() {
    let text = Text::generate(&[9]);
    let mut network = text.create_trainer().finish();
    let result = network.add_scores(&WordTable::default(), text.get_tokens(), &mut [0.0; 9 * 32]);
    assert_eq!(result, Err(Error::Input("a word has no inputs")));
    assert_eq!(
        Settings {
            rate: f32::NAN,
            ..Settings::default()
        }
        .validate(),
        Err(Error::Setting("rate"))
    );
    let reload = |network: &Network| {
        postcard::from_bytes::<Network>(&postcard::to_stdvec(network).unwrap()).ok()
    };
    assert_eq!(reload(&network).as_ref(), Some(&network));
    network.output.pop();
    assert_eq!(reload(&network), None);
}
