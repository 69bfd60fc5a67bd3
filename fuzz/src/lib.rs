//! Helpers shared by the fuzz targets.

mod corpora;
mod tables;

use iob_io::{Corpus, ReadOptions};

pub use corpora::{check_corpus, check_stream, read_options};
pub use tables::{check_symbols, check_table};

/// Choices that an input's first two bytes make. `00` takes the first of each.
pub struct Choices(usize);

impl Choices {
    /// The choices and the rest of the input.
    pub fn of(input: &[u8]) -> (Self, &[u8]) {
        let (start, rest) = input.split_first_chunk().unwrap_or((b"00", b""));
        let number = u16::from_le_bytes(start.map(|byte| byte ^ b'0'));
        (Self(number.into()), rest)
    }

    /// Takes the next choice.
    pub fn among<T: Clone>(&mut self, values: &[T]) -> T {
        let value = values[self.0 % values.len()].clone();
        self.0 /= values.len();
        value
    }
}

/// Splits `input` into files at `===` lines. Missing files are empty.
pub fn files<const N: usize>(input: &[u8]) -> [&str; N] {
    let text = str::from_utf8(input).unwrap_or_default();
    let mut files = text.splitn(N, "===\n");
    [(); N].map(|()| files.next().unwrap_or_default())
}

/// A few sentences of two columns, with chunks and awkward tokens.
pub fn sentences() -> Corpus {
    let text = "Ada NNP B-PER\nKing NNP I-PER\nsaw VBD O\nNew NNP B-LOC\nYork NNP I-LOC\n\n\
        İß-2 NN B-LOC\n\n-DOCSTART- -X- O\n\n\" \" O\nAda NNP B-PER\nAda NNP B-PER\n<pad> NN O\n👩‍👧 SYM O\n";
    Corpus::from_bytes("sentences", text.as_bytes(), &ReadOptions::default()).unwrap()
}
