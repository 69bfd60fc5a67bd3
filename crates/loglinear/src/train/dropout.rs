//! Dropout of each token's attributes, drawn anew in each epoch.

use std::ops::Range;

use instances::{SeededRng, SparseRow, SparseRows, Symbol, create_rng};
use rand::{Rng, RngExt};

use crate::Stochastic;

/// An attribute is rare if it occurs at most this often in the examples.
const MAX_RARE_COUNT: u32 = 20;

/// Draws dropout masks. They do not depend on the weights, so another thread can draw them ahead of
/// training.
pub(crate) struct Dropout<'a> {
    rows: &'a SparseRows,
    /// An attribute is retained if its random byte is at least this.
    min_draw: u8,
    rare_dropout: f64,
    /// The probability that a sentence loses all its attributes.
    sentence_dropout: f64,
    is_rare: Vec<bool>,
    random: SeededRng,
    draws: Vec<u8>,
}

/// The attributes of a batch of tokens that survive dropout.
#[derive(Default)]
pub(crate) struct RetainedAttributes {
    /// The tokens' entries, concatenated and followed by unused capacity.
    pub entries: Vec<(Symbol, f32)>,
    /// The start offset of each token in `entries`, followed by the end offset of the last.
    pub starts: Vec<usize>,
}

impl<'a> Dropout<'a> {
    /// `counts` holds the number of occurrences of each attribute in `rows`.
    pub fn new(
        rows: &'a SparseRows,
        counts: &[u32],
        options: &Stochastic,
        sentence_dropout: f64,
    ) -> Self {
        Self {
            rows,
            min_draw: (options.dropout * 256.0) as u8,
            rare_dropout: options.rare_dropout,
            sentence_dropout,
            is_rare: counts
                .iter()
                .map(|&count| count <= MAX_RARE_COUNT)
                .collect(),
            random: create_rng(options.seed),
            draws: Vec::new(),
        }
    }

    /// Draws a mask for `sentences`, and writes the surviving attributes to `retained`.
    pub fn apply_dropout(
        &mut self,
        sentences: impl Iterator<Item = Range<usize>>,
        retained: &mut RetainedAttributes,
    ) {
        retained.starts.clear();
        let mut end = 0;
        for sentence in sentences {
            if self.sentence_dropout > 0.0 && self.random.random::<f64>() < self.sentence_dropout {
                retained.starts.extend(sentence.map(|_| end));
                continue;
            }
            for row in sentence.map(|row_idx| self.rows.row(row_idx)) {
                let len = row.attributes().len();
                self.draws.resize(len, 0);
                self.random.fill_bytes(&mut self.draws);
                if retained.entries.len() < end + len {
                    retained.entries.resize(end + len, (0, 0.0));
                }
                retained.starts.push(end);
                let out = &mut retained.entries[end..];
                end += if self.random.random_bool(self.rare_dropout) {
                    let is_rare = &self.is_rare[..];
                    write_retained(row, &self.draws, self.min_draw, out, |attribute| {
                        !is_rare[attribute as usize]
                    })
                } else {
                    write_retained(row, &self.draws, self.min_draw, out, |_| true)
                };
            }
        }
        retained.starts.push(end);
    }
}

/// Writes the retained attributes to `out`, scaled by the inverse retention probability, and
/// returns their count.
#[inline]
fn write_retained(
    row: SparseRow<'_>,
    draws: &[u8],
    min_draw: u8,
    out: &mut [(Symbol, f32)],
    is_eligible: impl Fn(Symbol) -> bool,
) -> usize {
    let scale = 256.0 / (256.0 - f32::from(min_draw));
    let mut n_retained = 0;
    // A branch on the draw would be mispredicted half the time.
    for ((attribute, value), &draw) in row.iter().zip(draws) {
        out[n_retained] = (attribute, value * scale);
        n_retained += usize::from((draw >= min_draw) & is_eligible(attribute));
    }
    n_retained
}
