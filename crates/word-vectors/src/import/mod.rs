//! Reads an embedding table, and reduces it to [`WordVectors`].

mod projection;
mod text;
#[cfg(feature = "transformers")]
pub(crate) mod transformer;

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use self::projection::Projection;
use crate::pieces::{MAX_PIECE_BYTES, Pieces};
use crate::{Error, WordVectors};

/// The maximum length of a reduced vector.
pub const MAX_DIMENSION: usize = 208;

/// The maximum length of a vector in a source.
pub const MAX_SOURCE_DIMENSION: usize = 16_384;

/// A table keeps at most this many of its source's first rows, which are the most frequent words.
pub const MAX_PIECES: usize = 260_000;

/// A table with many rows gets fewer dimensions, so that it has at most this size.
const MAX_TABLE_BYTES: usize = 25_000_000;

/// Rows are read and projected in chunks of this many.
const CHUNK_ROWS: usize = 256;

/// The projection is fitted to about this many evenly spaced chunks.
const SAMPLE_CHUNK_COUNT: usize = 64;

/// The pieces of a source, with the source's row for each.
#[derive(Default)]
struct SourcePieces {
    pieces: Pieces,
    initial_rows: Vec<usize>,
    continuing_rows: Vec<usize>,
}

impl WordVectors {
    /// Reads a Hugging Face model directory, or a word2vec, GloVe or fastText text file, and reduces its table.
    ///
    /// # Errors
    /// If a file is missing, has another format, or exceeds a limit.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        #[cfg(feature = "transformers")]
        if path.is_dir() {
            return transformer::read_directory(path);
        }
        #[cfg(not(feature = "transformers"))]
        if path.is_dir() {
            return Err(Error::in_file(
                path.display(),
                "reading a model directory needs the feature `transformers`",
            ));
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(|cause| Error::Io {
            file: name.clone(),
            cause,
        })?;
        Self::read_text(&name, file)
    }
}

impl SourcePieces {
    /// Adds a piece, unless it is a duplicate or can occur in no token.
    fn add_piece(&mut self, text: &str, is_initial: bool, source_row: usize) {
        let is_invalid = |one: char| one.is_whitespace() || one == char::REPLACEMENT_CHARACTER;
        if !(1..=MAX_PIECE_BYTES).contains(&text.len()) || text.contains(is_invalid) {
            return;
        }
        let (list, rows) = match is_initial {
            true => (&mut self.pieces.initial, &mut self.initial_rows),
            false => (&mut self.pieces.continuing, &mut self.continuing_rows),
        };
        if list.intern(text) as usize == rows.len() {
            rows.push(source_row);
        }
    }

    /// Reduces the source's rows, of `width` values each, which `read_rows` gives by index range.
    fn reduce(
        self,
        name: &str,
        width: usize,
        read_rows: impl Fn(Range<usize>) -> Result<Vec<f32>, Error> + Sync,
    ) -> Result<WordVectors, Error> {
        let source_rows = [self.initial_rows, self.continuing_rows].concat();
        let Some(row_count) = source_rows.iter().max().map(|last| last + 1) else {
            return Err(Error::in_file(name, "there are no word vectors"));
        };
        let to_chunk = |start| start..row_count.min(start + CHUNK_ROWS);
        let chunks = Vec::from_iter((0..row_count).step_by(CHUNK_ROWS).map(to_chunk));
        let sampled = chunks
            .iter()
            .step_by(chunks.len().div_ceil(SAMPLE_CHUNK_COUNT));
        let sample: Vec<_> = sampled.cloned().map(&read_rows).collect::<Result<_, _>>()?;
        let dimension = (MAX_TABLE_BYTES / source_rows.len())
            .min(MAX_DIMENSION)
            .min(width);
        let projection = Projection::fit(sample.concat(), width, dimension)
            .ok_or_else(|| Error::in_file(name, "all the vectors are equal"))?;
        let projected =
            (chunks.into_par_iter()).map(|chunk| Ok(projection.apply(read_rows(chunk)?)));
        // Collecting all results first makes an error the earliest one, at any thread count.
        let projected: Vec<Vec<u8>> = Vec::from_par_iter(projected)
            .into_iter()
            .collect::<Result<_, Error>>()?;
        let mut rows = Vec::with_capacity(source_rows.len() * dimension);
        for row in source_rows {
            rows.extend_from_slice(
                &projected[row / CHUNK_ROWS][row % CHUNK_ROWS * dimension..][..dimension],
            );
        }
        Ok(WordVectors {
            pieces: self.pieces,
            dimension,
            rows,
        })
    }
}

/// Whether `value` is a number whose square, summed over a row, stays finite.
fn is_valid_value(value: f32) -> bool {
    value.abs() <= 1e15
}
