//! The layout of the layers, and the trained weights.

use std::ops::Range;

use dense_matrix::LANES;
use serde::{Deserialize, Serialize};

/// The number of values that describe a word. The most informative come first, because neighbours are read in part.
pub const INPUT_WIDTH: usize = 224;

pub(crate) const HIDDEN_WIDTH: usize = 64;

/// Each offset from a token, with the number of inputs that are read from the word there.
pub(crate) const WINDOW: [(isize, usize); 5] =
    [(0, INPUT_WIDTH), (-1, 64), (1, 64), (-2, 32), (2, 32)];

/// The offsets whose inputs are pooled over a word's other occurrences.
pub(crate) const POOLED_OFFSETS: [isize; 4] = [-2, -1, 1, 2];

/// The inputs that are pooled from each of these offsets.
pub(crate) const POOLED_WIDTH: usize = 32;

/// The inputs that are summed over a wide window, and its radius.
pub(crate) const TOPIC_INPUTS: Range<usize> = 16..48;
pub(crate) const TOPIC_RADIUS: usize = 10;

/// The positions of the parts of a token's input: the window, these two, and a constant 1.
pub(crate) const POOLED_COLUMNS: Range<usize> = {
    let start = WINDOW[0].1 + WINDOW[1].1 + WINDOW[2].1 + WINDOW[3].1 + WINDOW[4].1;
    start..start + POOLED_OFFSETS.len() * POOLED_WIDTH
};
pub(crate) const TOPIC_COLUMNS: Range<usize> =
    POOLED_COLUMNS.end..POOLED_COLUMNS.end + TOPIC_INPUTS.end - TOPIC_INPUTS.start;
pub(crate) const COLUMN_COUNT: usize = TOPIC_COLUMNS.end + 1;

const MAX_WEIGHT: f32 = 1e6;

/// A trained network with one hidden layer of rectified linear units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredNetwork")]
pub struct Network {
    /// A row of hidden weights for each column of a token's input.
    pub(crate) hidden: Vec<f32>,
    /// A padded row of label weights for each hidden unit.
    pub(crate) output: Vec<f32>,
}

#[derive(Deserialize)]
struct StoredNetwork {
    hidden: Vec<f32>,
    output: Vec<f32>,
}

impl Network {
    /// The number of scores for a token: the number of labels, rounded up to a multiple of 16.
    pub fn score_width(&self) -> usize {
        self.output.len() / HIDDEN_WIDTH
    }

    /// Multiplies all its scores by `factor`.
    pub fn scale_scores(&mut self, factor: f32) {
        self.output.iter_mut().for_each(|weight| *weight *= factor);
    }

    /// The hidden weights of some `columns` of a token's input.
    pub(crate) fn get_hidden_rows(&self, columns: Range<usize>) -> &[f32] {
        &self.hidden[columns.start * HIDDEN_WIDTH..columns.end * HIDDEN_WIDTH]
    }
}

impl TryFrom<StoredNetwork> for Network {
    type Error = &'static str;

    fn try_from(StoredNetwork { hidden, output }: StoredNetwork) -> Result<Self, Self::Error> {
        let is_valid = hidden.len() == COLUMN_COUNT * HIDDEN_WIDTH
            && !output.is_empty()
            && output.len().is_multiple_of(HIDDEN_WIDTH * LANES)
            && hidden
                .iter()
                .chain(&output)
                .all(|weight| weight.abs() <= MAX_WEIGHT);
        is_valid
            .then_some(Self { hidden, output })
            .ok_or("the network's weights have the wrong shape, or are out of range")
    }
}
