//! The network that scores labels from pretrained word vectors, and its training together with the CRF.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use instances::{Symbol, UNKNOWN};
use iob_io::Matching;
use loglinear::{Algorithm, Crf, Examples, JointScorer, Settings, Start};
use serde::{Deserialize, Serialize};
use window_network::{INPUT_WIDTH, Network, Tokens, Trainer};
use windowing::{is_cased_word, pieces};
use word_vectors::WordVectors;

use super::words::WordIndex;
use crate::Error;
use crate::learners::sparse::SparseTask;

/// A word's inputs start with this many flags, and go on with its vector.
const FLAG_COUNT: usize = INPUT_WIDTH - word_vectors::MAX_DIMENSION;

/// The norm of a word's vector. With the most dimensions, a value is then about 0.5.
const VECTOR_NORM: f32 = 7.2;

/// A batch has about one in this many tokens of the corpus, within [`BATCH_SIZES`].
const BATCHES_PER_EPOCH: usize = 200;
const BATCH_SIZES: [usize; 2] = [8, 256];

/// Without sentences that it must label alone, the network would learn little, as the attributes fit the data sooner.
const SOLO_PROBABILITY: f64 = 0.5;

/// What the learning rate is multiplied by when a trained network learns from more data.
const EXTENSION_RATE_FACTOR: f32 = 0.1;

/// A trained network, and the vectors that it reads.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct VectorNetwork {
    pub(super) network: Network,
    pub(super) vectors: Arc<WordVectors>,
}

/// What training a network needs besides the examples.
pub(super) struct NetworkJob<'a> {
    pub settings: window_network::Settings,
    pub vectors: &'a Arc<WordVectors>,
    pub earlier: Option<&'a Network>,
}

struct Scorer<'a> {
    trainer: Trainer<'a>,
    batch_size: usize,
    rate_factor: f32,
}

impl NetworkJob<'_> {
    /// Trains the network and a CRF with `settings`, whose `examples` are those of `task`.
    pub fn fit(
        &self,
        task: &SparseTask<'_>,
        (settings, examples, start): (&Settings, &Examples<'_>, Start<'_, Crf>),
        report: impl FnMut(loglinear::Progress) -> ControlFlow<()>,
    ) -> Result<(Crf, VectorNetwork), Error> {
        let (corpus, matching, mut index) =
            (task.corpus, task.encoder.matching(), WordIndex::default());
        let words = corpus.sentences().flat_map(|sentence| sentence.column(0));
        let mut symbols =
            index.add_tokens(words, &task.encoder.find_caseless_tokens(corpus), matching);
        let copied_words =
            (task.caseless_copies.iter()).flat_map(|&idx| corpus.sentence(idx).column(0));
        let is_caseless = Vec::from_iter(copied_words.clone().map(is_cased_word));
        symbols.extend(index.add_tokens(copied_words, &is_caseless, matching));
        let to_tokens = |segment: Range<usize>| {
            task.sentences.rows(segment.start).start..task.sentences.rows(segment.end - 1).end
        };
        let groups = index.group_names(&symbols, pieces(corpus).into_iter().map(to_tokens));
        let inputs = compute_inputs(self.vectors, &index, 0..index.words.len(), matching);

        // Only the words of spans are exchanged, and no word of a caseless sentence.
        let outside = task.labelling.vocabulary.get("O");
        let classes = Vec::from_iter(task.labels.iter().zip(&symbols).map(
            |(&label, &word): (&Symbol, _)| {
                let is_fixed = outside.is_none_or(|outside| label == outside)
                    || index.words[word as usize].is_caseless;
                if is_fixed { UNKNOWN } else { label }
            },
        ));
        let tokens = Tokens {
            words: &symbols,
            groups: &groups,
            sentences: task.sentences,
        };
        let mut scorer = Scorer {
            trainer: Trainer::new(
                self.settings,
                &inputs,
                tokens,
                &classes,
                task.labelling.vocabulary.len(),
            )?,
            batch_size: (symbols.len() / BATCHES_PER_EPOCH).clamp(BATCH_SIZES[0], BATCH_SIZES[1]),
            rate_factor: self.earlier.map_or(1.0, |_| EXTENSION_RATE_FACTOR),
        };
        let temperature = match settings.algorithm {
            Algorithm::Stochastic(options) => options.temperature as f32,
            _ => 1.0,
        };
        if let Some(mut earlier) = self.earlier.cloned() {
            earlier.scale_scores(temperature);
            scorer.trainer.copy_weights(&earlier);
        }
        let crf = settings.fit_crf_jointly(examples, start, &mut scorer, report)?;
        let mut network = scorer.trainer.finish();
        network.scale_scores(1.0 / temperature);
        let vectors = self.vectors.clone();
        Ok((crf, VectorNetwork { network, vectors }))
    }
}

impl JointScorer for Scorer<'_> {
    fn batch_size(&self) -> usize {
        self.batch_size
    }

    fn solo_probability(&self) -> f64 {
        SOLO_PROBABILITY
    }

    fn score_batch(&mut self, sentences: &[Range<usize>]) -> &[f32] {
        self.trainer.score_batch(sentences)
    }

    fn update_weights(&mut self, row_indices: &[usize], gradients: &[f32], rate_factor: f32) {
        self.trainer
            .update_weights(row_indices, gradients, self.rate_factor * rate_factor);
    }
}

/// The network's inputs for the words of `index` at `word_indices`.
pub(super) fn compute_inputs(
    vectors: &WordVectors,
    index: &WordIndex,
    word_indices: Range<usize>,
    matching: Matching,
) -> Vec<[f32; INPUT_WIDTH]> {
    let mut rows = vec![[0.0; INPUT_WIDTH]; word_indices.len()];
    for (row, word_idx) in rows.iter_mut().zip(word_indices) {
        let (mut text, is_caseless) = (
            matching.apply(index.get_text(word_idx)),
            index.words[word_idx].is_caseless,
        );
        if is_caseless {
            text = text.to_lowercase().into();
        }
        let (flags, vector) = row.split_at_mut(FLAG_COUNT);
        let counts = vectors.write_vector(&text, vector);
        vector.iter_mut().for_each(|value| *value *= VECTOR_NORM);
        let has_lower_case = text.contains(char::is_lowercase);
        let has_later_capital = text.chars().skip(1).any(char::is_uppercase);
        let values: [bool; FLAG_COUNT] = [
            text.starts_with(char::is_uppercase),
            has_later_capital && !has_lower_case,
            has_later_capital && has_lower_case,
            has_lower_case && !is_caseless && !text.contains(char::is_uppercase),
            is_caseless,
            text.contains(char::is_numeric),
            !text.contains(char::is_alphanumeric),
            text.len() > 1 && text.contains('-'),
            text.starts_with(['@', '#']),
            counts.written == 1,
            counts.written == 2,
            counts.written > 3,
            counts.lower_case == 1,
            counts.capitalised == 1,
            counts.lower_case < counts.capitalised,
            counts.lower_case > counts.capitalised,
        ];
        flags.copy_from_slice(&values.map(f32::from));
    }
    rows
}
