//! The inputs that pool several words: a wide window, and the neighbours of a word's other occurrences.

use std::ops::Range;

use dense_matrix::add_scaled;
use instances::{Groups, Symbol, UNKNOWN};

use crate::Error;
use crate::network::{POOLED_OFFSETS, POOLED_WIDTH, TOPIC_INPUTS, TOPIC_RADIUS};

const GROUP_WIDTH: usize = POOLED_OFFSETS.len() * POOLED_WIDTH;
pub(crate) const TOPIC_WIDTH: usize = TOPIC_INPUTS.end - TOPIC_INPUTS.start;

/// A text as the network reads it.
#[derive(Clone, Copy, Debug)]
pub struct Tokens<'a> {
    /// For each token, the index of its word's inputs.
    pub words: &'a [Symbol],
    /// For each token, a number that it shares with the other occurrences of the same name in its document, or
    /// [`UNKNOWN`]. The numbers are below the number of tokens.
    pub groups: &'a [Symbol],
    /// The tokens of each sentence.
    pub sentences: &'a Groups,
}

/// The first inputs of each word, in rows of `stride` values.
#[derive(Clone, Copy)]
pub(crate) struct WordRows<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

/// The tokens of a text with their inputs, and the sums of each group's neighbours.
pub(crate) struct Contexts<'a> {
    pub tokens: Tokens<'a>,
    pub rows: WordRows<'a>,
    groups: Vec<(u32, [f32; GROUP_WIDTH])>,
}

impl<'a> WordRows<'a> {
    #[inline(always)]
    pub fn get_row(self, word: Symbol) -> &'a [f32] {
        &self.values[word as usize * self.stride..][..self.stride]
    }
}

impl<'a> Contexts<'a> {
    pub fn new(tokens: Tokens<'a>, rows: WordRows<'a>) -> Result<Self, Error> {
        let token_count = tokens.sentences.n_rows();
        Error::check_input(
            [tokens.words.len(), tokens.groups.len()] == [token_count; 2],
            "`words` and `groups` must have one entry for each token",
        )?;
        let word_count = rows.values.len() / rows.stride;
        Error::check_input(
            tokens
                .words
                .iter()
                .all(|&word| (word as usize) < word_count),
            "a word has no inputs",
        )?;
        let group_count = tokens
            .groups
            .iter()
            .map(|group| group.wrapping_add(1) as usize)
            .max()
            .unwrap_or(0);
        Error::check_input(
            group_count <= token_count,
            "a group's number is not below the number of tokens",
        )?;
        let mut contexts = Self {
            tokens,
            rows,
            groups: Vec::new(),
        };
        let mut groups = vec![(0, [0.0; GROUP_WIDTH]); group_count];
        for sentence in tokens.sentences.iter() {
            for token_idx in sentence
                .clone()
                .filter(|&idx| tokens.groups[idx] != UNKNOWN)
            {
                let (count, sums) = &mut groups[tokens.groups[token_idx] as usize];
                *count += 1;
                contexts.add_neighbours(&sentence, token_idx, 1.0, sums);
            }
        }
        contexts.groups = groups;
        Ok(contexts)
    }

    /// The inputs of the word at `offset` from a token, unless that is outside its `sentence`.
    #[inline(always)]
    pub fn get_neighbour(
        &self,
        sentence: &Range<usize>,
        token_idx: usize,
        offset: isize,
    ) -> Option<&'a [f32]> {
        let other_idx = token_idx.wrapping_add_signed(offset);
        sentence
            .contains(&other_idx)
            .then(|| self.rows.get_row(self.tokens.words[other_idx]))
    }

    /// The pooled neighbours of the token's other occurrences, if it has any.
    #[inline(always)]
    pub fn pool_occurrences(
        &self,
        sentence: &Range<usize>,
        token_idx: usize,
    ) -> Option<[f32; GROUP_WIDTH]> {
        let &(count, mut sums) = self
            .groups
            .get(self.tokens.groups[token_idx] as usize)
            .filter(|group| group.0 > 1)?;
        self.add_neighbours(sentence, token_idx, -1.0, &mut sums);
        // A power of 0.75, between a mean and a sum, lets more occurrences weigh a little more.
        let root = ((count - 1) as f32).sqrt();
        let factor = 1.0 / (root * root.sqrt());
        Some(sums.map(|sum| sum * factor))
    }

    /// Appends for each token of `sentence` the sum over its wide window of `N` values of the words' rows.
    #[inline(always)]
    pub fn append_topics<const N: usize>(
        &self,
        sentence: Range<usize>,
        first_column: usize,
        out: &mut Vec<[f32; N]>,
    ) {
        let words = &self.tokens.words[sentence];
        let (mut sum, mut window) = ([0.0; N], 0..0);
        for token_idx in 0..words.len() {
            while window.end < words.len().min(token_idx + TOPIC_RADIUS + 1) {
                add_scaled(
                    &mut sum,
                    &self.rows.get_row(words[window.end])[first_column..][..N],
                    1.0,
                );
                window.end += 1;
            }
            if token_idx > TOPIC_RADIUS {
                add_scaled(
                    &mut sum,
                    &self.rows.get_row(words[window.start])[first_column..][..N],
                    -1.0,
                );
                window.start += 1;
            }
            let factor = 0.5 / (window.len() as f32).sqrt();
            out.push(sum.map(|value| value * factor));
        }
    }

    #[inline(always)]
    fn add_neighbours(
        &self,
        sentence: &Range<usize>,
        token_idx: usize,
        factor: f32,
        sums: &mut [f32; GROUP_WIDTH],
    ) {
        for (offset, sums) in POOLED_OFFSETS
            .into_iter()
            .zip(sums.as_chunks_mut::<POOLED_WIDTH>().0)
        {
            if let Some(inputs) = self.get_neighbour(sentence, token_idx, offset) {
                add_scaled(sums, &inputs[..POOLED_WIDTH], factor);
            }
        }
    }
}
