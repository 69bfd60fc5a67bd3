//! The reduced and quantised table, and the vector of a word.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::MAX_DIMENSION;
use crate::pieces::Pieces;

/// A table of word pieces with one byte for each dimension. Dimensions are in descending order of variance, so the
/// first ones are a shorter vector.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "StoredVectors")]
pub struct WordVectors {
    pub(crate) pieces: Pieces,
    pub(crate) dimension: usize,
    /// A row of `i8` for each piece.
    #[serde(with = "serde_bytes")]
    pub(crate) rows: Vec<u8>,
}

#[derive(Deserialize)]
struct StoredVectors {
    pieces: Pieces,
    dimension: usize,
    #[serde(with = "serde_bytes")]
    rows: Vec<u8>,
}

/// How many pieces three spellings of a word have. A common spelling has few, and 0 means that none is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PieceCounts {
    /// For the word as it is written.
    pub written: usize,
    /// For the word in lower case.
    pub lower_case: usize,
    /// For the word with only its first letter in upper case.
    pub capitalised: usize,
}

impl WordVectors {
    /// The length of a vector.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The number of words and word pieces in the table.
    pub fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    /// Writes the vector of `word` to `out`, with the norm 1, or zeros if no piece of it is known. A shorter `out` gets
    /// the first dimensions, and a longer one is padded with zeros.
    ///
    /// The vector sums the pieces of the word as it is written, in lower case and capitalised. Long pieces, and
    /// spellings with few pieces, weigh most.
    pub fn write_vector(&self, word: &str, out: &mut [f32]) -> PieceCounts {
        let lower_case = word.to_lowercase();
        let mut characters = lower_case.chars();
        let first = characters.next().into_iter().flat_map(char::to_uppercase);
        let capitalised = String::from_iter(first.chain(characters));
        let mut spellings = [(word, 2.0), (&*lower_case, 1.0), (&*capitalised, 1.0)];
        // Most words are written in one of the other two ways, which then needs no second lookup.
        let same_idx = (1..3).find(|&idx| spellings[idx].0 == word);
        if let Some(idx) = same_idx {
            spellings[idx].1 += std::mem::take(&mut spellings[0].1);
        }
        out.fill(0.0);
        let mut found = Vec::with_capacity(16);
        let counts = spellings.map(|(spelling, weight): (&str, f32)| {
            let start = found.len();
            if weight > 0.0 {
                let push = |row_idx, len| found.push((row_idx, weight * len as f32));
                self.pieces.split_word(spelling, push);
            }
            let count = found.len() - start;
            found[start..]
                .iter_mut()
                .for_each(|piece| piece.1 /= count as f32);
            count
        });
        for (row_idx, weight) in found {
            for (out, &value) in out.iter_mut().zip(self.get_row(row_idx)) {
                *out += weight * f32::from(value as i8);
            }
        }
        dense_matrix::normalise(out, 1.0);
        PieceCounts {
            written: counts[same_idx.unwrap_or(0)],
            lower_case: counts[1],
            capitalised: counts[2],
        }
    }

    /// A copy with at most the first `dimension` dimensions.
    pub(crate) fn truncate(&self, dimension: usize) -> Self {
        let dimension = dimension.min(self.dimension);
        let rows = self.rows.chunks_exact(self.dimension);
        Self {
            pieces: self.pieces.clone(),
            dimension,
            rows: rows.flat_map(|row| &row[..dimension]).copied().collect(),
        }
    }

    fn get_row(&self, row_idx: usize) -> &[u8] {
        &self.rows[row_idx * self.dimension..][..self.dimension]
    }
}

impl TryFrom<StoredVectors> for WordVectors {
    type Error = &'static str;

    fn try_from(
        StoredVectors {
            pieces,
            dimension,
            rows,
        }: StoredVectors,
    ) -> Result<Self, Self::Error> {
        if !(1..=MAX_DIMENSION).contains(&dimension) || rows.len() != pieces.len() * dimension {
            return Err("the table of word vectors does not match its vocabulary");
        }
        Ok(Self {
            pieces,
            dimension,
            rows,
        })
    }
}

impl fmt::Debug for WordVectors {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("WordVectors")
            .field("piece_count", &self.piece_count())
            .field("dimension", &self.dimension)
            .finish()
    }
}
