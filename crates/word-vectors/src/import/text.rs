//! The text format of word2vec, GloVe and fastText: on each line a word and its numbers.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use unicode_normalization::UnicodeNormalization;

use super::{MAX_PIECES, MAX_SOURCE_DIMENSION, SourcePieces, is_valid_value};
use crate::{Error, WordVectors};

const MAX_LINE_BYTES: usize = 1 << 20;

/// Reading stops after this many numbers, which take 1 GiB.
const MAX_VALUES: usize = 1 << 28;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

const FORMAT: &str =
    "each line must hold a word and its numbers, as in a word2vec, GloVe or fastText text file";

impl WordVectors {
    /// Reads a word2vec, GloVe or fastText text file, which may be gzipped. `name` is for error messages.
    ///
    /// # Errors
    /// If the input has another format, or its vectors differ in length.
    pub fn read_text(name: &str, input: impl Read) -> Result<Self, Error> {
        let to_error = |error| Error::in_file(name, error);
        let mut input = BufReader::new(input);
        let input: Box<dyn Read> = match input.fill_buf().map_err(to_error)?.starts_with(GZIP_MAGIC)
        {
            true => Box::new(MultiGzDecoder::new(input)),
            false => Box::new(input),
        };
        let mut input = BufReader::new(DecodeReaderBytesBuilder::new().build(input));
        let (mut table, mut bytes) = (TextTable::default(), Vec::new());
        for line_number in 1.. {
            bytes.clear();
            let mut limited = input.by_ref().take(MAX_LINE_BYTES as u64 + 1);
            let is_full = table.row_count == MAX_PIECES || table.values.len() >= MAX_VALUES;
            if is_full || limited.read_until(b'\n', &mut bytes).map_err(to_error)? == 0 {
                break;
            }
            table.parse_line(&bytes).map_err(|cause| Error::Line {
                file: name.to_owned(),
                line: line_number,
                cause,
            })?;
        }
        let TextTable {
            mut source,
            values,
            width,
            row_count,
        } = table;
        // A few capitals occur in any table, in placeholders such as `UNK`.
        let words = source.pieces.initial.names();
        let capitalised_count = words
            .filter(|word| word.contains(char::is_uppercase))
            .count();
        source.pieces.is_lower_case = capitalised_count <= row_count / 1000;
        source.reduce(name, width, |rows| {
            Ok(values[rows.start * width..rows.end * width].to_vec())
        })
    }
}

#[derive(Default)]
struct TextTable {
    source: SourcePieces,
    values: Vec<f32>,
    /// 0 before the first line.
    width: usize,
    row_count: usize,
}

impl TextTable {
    /// Adds a line's vector, or returns why the line is invalid.
    fn parse_line(&mut self, bytes: &[u8]) -> Result<(), String> {
        if bytes.len() > MAX_LINE_BYTES {
            return Err(format!("the line is longer than 1 MiB; {FORMAT}"));
        }
        // word2vec cuts long words at a byte count, even within a character.
        let line = String::from_utf8_lossy(bytes);
        if line.trim_ascii_end().contains('\r') && str::from_utf8(bytes).is_ok() {
            return Err(
                "lines end in a carriage return alone; save the file with LF or CRLF".to_owned(),
            );
        }
        let fields = Vec::from_iter(line.split_ascii_whitespace());
        let Some((word, numbers)) = fields.split_first() else {
            return Ok(());
        };
        let is_number = |field: &&str| field.parse::<f32>().is_ok();
        let describe_error =
            |cause: String| match str::from_utf8(bytes).is_err() || bytes.contains(&0) {
                true => format!("this is binary data, such as a .bin or .zip file; {FORMAT}"),
                false => format!("{cause}; {FORMAT}"),
            };
        if self.width == 0 {
            let header = match (word.parse::<u64>(), numbers) {
                (Ok(_), [width]) => width.parse().ok(),
                _ => None,
            };
            self.width = header.unwrap_or(numbers.len());
            if !(2..=MAX_SOURCE_DIMENSION).contains(&self.width) {
                let width = self.width;
                return Err(describe_error(format!(
                    "a vector has {width} numbers, not from 2 to {MAX_SOURCE_DIMENSION}"
                )));
            } else if header.is_some() {
                return Ok(());
            }
        }
        // GloVe has words with spaces in them, and fastText has words that are white space. No token matches them.
        let is_unusable = match numbers.len().checked_sub(self.width) {
            Some(excess) => excess > 0 && !numbers[..excess].iter().all(is_number),
            None => fields.len() == self.width && line.starts_with([' ', '\t', '\x0c']),
        };
        if is_unusable && fields[fields.len() - self.width..].iter().all(is_number) {
            return Ok(());
        } else if numbers.len() != self.width {
            return Err(describe_error(format!(
                "expected {} numbers, found {}",
                self.width,
                numbers.len()
            )));
        }
        for field in numbers {
            let value = field.parse().ok().filter(|&value| is_valid_value(value));
            self.values.push(value.ok_or_else(|| {
                let excerpt =
                    String::from_iter(field.chars().take(40).flat_map(char::escape_debug));
                describe_error(format!(
                    "`{excerpt}` is not a finite number with a decimal point"
                ))
            })?);
        }
        self.source
            .add_piece(&String::from_iter(word.nfc()), true, self.row_count);
        self.row_count += 1;
        Ok(())
    }
}
