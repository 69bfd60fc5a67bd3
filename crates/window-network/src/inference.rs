//! Scores tokens. Most of the hidden layer's input depends on one word and its offset, and is computed once a word.

use dense_matrix::{Matrix, add_scaled};
use fearless_simd::{Level, dispatch};

use crate::context::{Contexts, TOPIC_WIDTH, WordRows};
use crate::network::{
    COLUMN_COUNT, HIDDEN_WIDTH, POOLED_COLUMNS, POOLED_WIDTH, TOPIC_COLUMNS, TOPIC_INPUTS, WINDOW,
};
use crate::{Error, INPUT_WIDTH, Network, Tokens};

/// A word's row starts with the inputs that are pooled. Then comes its hidden input at each offset, and that for the
/// wide window.
const PRODUCT_COUNT: usize = WINDOW.len() + 1;
const ROW_WIDTH: usize = POOLED_WIDTH + PRODUCT_COUNT * HIDDEN_WIDTH;

/// Words and tokens are multiplied about this many at a time, which stay in the cache.
const BATCH_LEN: usize = 96;

/// What one [`Network`] has computed for the words of a text.
#[derive(Clone, Debug, Default)]
pub struct WordTable(Vec<f32>);

impl WordTable {
    /// The size of its rows in bytes.
    pub fn byte_count(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

impl Network {
    /// Appends to `table` a word for each row of `inputs`.
    pub fn add_words(&self, inputs: &[[f32; INPUT_WIDTH]], table: &mut WordTable) {
        let mut products = Vec::new();
        for inputs in inputs.chunks(BATCH_LEN) {
            products.clear();
            products.resize(PRODUCT_COUNT * inputs.len(), [0.0; HIDDEN_WIDTH]);
            let (matrix, mut start) = (Matrix::new(inputs.as_flattened(), INPUT_WIDTH), 0);
            for ((_, width), out) in WINDOW
                .into_iter()
                .zip(products.chunks_exact_mut(inputs.len()))
            {
                matrix.take_columns(width).add_product(
                    self.get_hidden_rows(start..start + width),
                    out.as_flattened_mut(),
                );
                start += width;
            }
            let topics = Vec::from_iter(inputs.iter().flat_map(|row| &row[TOPIC_INPUTS]).copied());
            Matrix::new(&topics, TOPIC_WIDTH).add_product(
                self.get_hidden_rows(TOPIC_COLUMNS),
                products[WINDOW.len() * inputs.len()..].as_flattened_mut(),
            );
            for (word_idx, row) in inputs.iter().enumerate() {
                add_scaled(
                    &mut products[word_idx],
                    self.get_hidden_rows(COLUMN_COUNT - 1..COLUMN_COUNT),
                    1.0,
                );
                table.0.extend_from_slice(&row[..POOLED_WIDTH]);
                for product in products[word_idx..].iter().step_by(inputs.len()) {
                    table.0.extend_from_slice(product);
                }
            }
        }
    }

    /// Adds to `scores` a row of [`score_width`](Self::score_width) scores for each of `tokens`, whose words are
    /// indices in `table`.
    ///
    /// # Errors
    /// [`Error::Input`] if the lengths differ, or an index is out of range.
    pub fn add_scores(
        &self,
        table: &WordTable,
        tokens: Tokens<'_>,
        scores: &mut [f32],
    ) -> Result<(), Error> {
        let contexts = Contexts::new(
            tokens,
            WordRows {
                values: &table.0,
                stride: ROW_WIDTH,
            },
        )?;
        Error::check_input(
            scores.len() == tokens.words.len() * self.score_width(),
            "`scores` must have one row for each token",
        )?;
        dispatch!(Level::new(), _simd => self.add_context_scores(&contexts, scores));
        Ok(())
    }

    #[inline(always)]
    fn add_context_scores(&self, contexts: &Contexts<'_>, mut scores: &mut [f32]) {
        let (tokens, mut hidden) = (contexts.tokens, Vec::<[f32; HIDDEN_WIDTH]>::new());
        let (mut pooled, mut pooled_indices, mut products) = (Vec::new(), Vec::new(), Vec::new());
        for sentence in tokens.sentences.iter() {
            let first_idx = hidden.len();
            contexts.append_topics(sentence.clone(), ROW_WIDTH - HIDDEN_WIDTH, &mut hidden);
            for (row_idx, token_idx) in (first_idx..).zip(sentence.clone()) {
                if let Some(inputs) = contexts.pool_occurrences(&sentence, token_idx) {
                    pooled.push(inputs);
                    pooled_indices.push(row_idx);
                }
                let mut sum = hidden[row_idx];
                for (idx, (offset, _)) in WINDOW.into_iter().enumerate() {
                    if let Some(row) = contexts.get_neighbour(&sentence, token_idx, offset) {
                        add_scaled(
                            &mut sum,
                            &row[POOLED_WIDTH + idx * HIDDEN_WIDTH..][..HIDDEN_WIDTH],
                            1.0,
                        );
                    }
                }
                hidden[row_idx] = sum;
            }
            if hidden.len() < BATCH_LEN && sentence.end < tokens.words.len() {
                continue;
            }
            products.resize(pooled.len(), [0.0; HIDDEN_WIDTH]);
            Matrix::new(pooled.as_flattened(), POOLED_COLUMNS.len()).add_product(
                self.get_hidden_rows(POOLED_COLUMNS),
                products.as_flattened_mut(),
            );
            for (idx, product) in pooled_indices.drain(..).zip(products.drain(..)) {
                add_scaled(&mut hidden[idx], &product, 1.0);
            }
            rectify(hidden.as_flattened_mut());
            let batch_scores;
            (batch_scores, scores) = scores.split_at_mut(hidden.len() * self.score_width());
            Matrix::new(hidden.as_flattened(), HIDDEN_WIDTH)
                .add_product(&self.output, batch_scores);
            hidden.clear();
            pooled.clear();
        }
    }
}

#[inline(always)]
pub(crate) fn rectify(values: &mut [f32]) {
    for value in values {
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
}
