//! Splits a byte stream into blocks of whole lines of text.

use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;
use memchr::{memchr_iter, memrchr, memrchr2};

use super::decode::{BLOCK_BYTES, Decoder};
use crate::limits::{build_line_length_error, check_size};
use crate::text::scan::count_lines;
use crate::{Error, ErrorKind, Format, MAX_LINE_BYTES, MAX_RECORD_BYTES, ReadOptions};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// A block of running text has at most about this many characters that can end a token. The memory for tagging grows
/// with tokens, of which punctuation has five times as many per byte as prose.
const MAX_BLOCK_SEPARATORS: usize = 1 << 16;

pub(crate) struct BlockReader<'a> {
    decoder: Decoder<Box<dyn Read + 'a>>,
    /// The block last returned, followed by the start of an incomplete line.
    text: String,
    block_end: usize,
    format: Format,
    pub(crate) is_gzip: bool,
}

impl<'a> BlockReader<'a> {
    pub(crate) fn new(mut input: impl Read + 'a, encoding: Option<&str>) -> Result<Self, Error> {
        let mut start = Vec::new();
        input.by_ref().take(2).read_to_end(&mut start)?;
        let is_gzip = start == GZIP_MAGIC;
        let input = Cursor::new(start).chain(input);
        let input: Box<dyn Read> = if is_gzip {
            Box::new(MultiGzDecoder::new(input))
        } else {
            Box::new(input)
        };
        Ok(Self {
            decoder: Decoder::new(input, encoding)?,
            text: String::with_capacity(BLOCK_BYTES + BLOCK_BYTES / 8),
            block_end: 0,
            format: Format::Columns,
            is_gzip,
        })
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.decoder.is_finished && self.block_end == self.text.len()
    }

    /// Records may be longer than rows, and running text need not have line ends at all.
    pub(crate) fn set_format(&mut self, format: Format) {
        self.format = format;
    }

    /// Peeks at the first block. Its line ends are not checked until [`check_line_ends`](Self::check_line_ends).
    pub(crate) fn start(&mut self) -> Result<&str, Error> {
        self.decoder.append_block(&mut self.text, 1)?;
        Ok(&self.text)
    }

    /// All remaining text, with the byte-order mark of UTF-8, which brat counts. Its size is added to `byte_count`,
    /// which must stay within the size limit.
    pub(crate) fn read_to_end(
        &mut self,
        options: &ReadOptions,
        byte_count: &mut u64,
    ) -> Result<String, Error> {
        let (mut text, mut line) = (String::new(), 1);
        while let Some(block) = self.next_block(line)? {
            *byte_count += block.len() as u64;
            check_size(*byte_count, options)?;
            line += count_lines(block);
            text += block;
        }
        if self.decoder.has_utf8_byte_order_mark() {
            text.insert(0, '\u{feff}');
        }
        Ok(text)
    }

    /// The next lines, of which the first has the number `first_line`. Running text is split at any white space, or
    /// anywhere if a whole block has none.
    pub(crate) fn next_block(&mut self, first_line: usize) -> Result<Option<&str>, Error> {
        self.text.drain(..self.block_end);
        if self.format == Format::JsonLines || self.format.to_standoff().is_some() {
            // Their parsers take blocks that end anywhere. A last carriage return waits for its successor to be checked.
            while self.text.len() < 2 && !self.decoder.is_finished {
                self.decode_more(first_line)?;
            }
            let is_held = self.text.ends_with('\r') && !self.decoder.is_finished;
            self.block_end = self.text.len() - usize::from(is_held);
            return Ok(Some(&self.text[..self.block_end]).filter(|block| !block.is_empty()));
        }
        let limit = match self.format {
            Format::Columns | Format::Csv | Format::Conllu => MAX_LINE_BYTES,
            _ => MAX_RECORD_BYTES,
        };
        let mut n_searched = 0;
        self.block_end = loop {
            let unsearched = &self.text.as_bytes()[n_searched..];
            let last = if self.is_running_text() {
                memrchr2(b'\n', b' ', unsearched)
            } else {
                memrchr(b'\n', unsearched)
            };
            match last {
                _ if self.decoder.is_finished => break self.text.len(),
                Some(position) => break n_searched + position + 1,
                None if self.is_running_text() && self.text.len() > BLOCK_BYTES => {
                    break self.text.len();
                }
                None if self.text.len() > limit + 1 => {
                    return Err(build_line_length_error(limit).at_line(first_line));
                }
                None => n_searched = self.text.len(),
            }
            self.decode_more(first_line)?;
        };
        if self.is_running_text() {
            self.block_end = limit_token_count(&self.text[..self.block_end]);
        }
        Ok(Some(&self.text[..self.block_end]).filter(|block| !block.is_empty()))
    }

    fn is_running_text(&self) -> bool {
        matches!(self.format, Format::Text | Format::Brat)
    }

    fn decode_more(&mut self, first_line: usize) -> Result<(), Error> {
        // Recheck the last byte: a carriage return there could not be classified without its successor.
        let n_checked = self.text.len().saturating_sub(1);
        self.decoder.append_block(&mut self.text, first_line)?;
        self.check_line_ends(n_checked, first_line)
    }

    /// Fails if a carriage return from the byte `start` on ends no line, in a format where it cannot be part of a text.
    pub(crate) fn check_line_ends(&self, start: usize, first_line: usize) -> Result<(), Error> {
        if self.is_running_text()
            || matches!(
                self.format,
                Format::TextCsv | Format::BioC | Format::LabelStudio
            )
        {
            return Ok(());
        }
        let text = self.text.as_bytes();
        let mut returns = memchr_iter(b'\r', &text[start..]).map(|idx| start + idx);
        let position = returns.find(|idx| !matches!(text.get(idx + 1), None | Some(b'\n' | b'\r')));
        position.map_or(Ok(()), |position| {
            let message =
                "found a carriage return inside the line: save the file with LF or CRLF line ends";
            Err(Error::new(ErrorKind::Encoding, message)
                .at_line(first_line + count_lines(&self.text[..position])))
        })
    }
}

/// Returns the length of the start of `block` that stays within [`MAX_BLOCK_SEPARATORS`]. It ends at white space if it can.
fn limit_token_count(block: &str) -> usize {
    const CHUNK_BYTES: usize = 4096;
    // The first byte of a character counts, unless that is an ASCII letter or digit, or has two bytes.
    let is_separator =
        |byte: &&u8| (byte.is_ascii() && !byte.is_ascii_alphanumeric()) || **byte >= 0xE0;
    let mut separator_count = 0;
    let excess_chunk = block.as_bytes().chunks(CHUNK_BYTES).position(|chunk| {
        separator_count += chunk.iter().filter(is_separator).count();
        separator_count > MAX_BLOCK_SEPARATORS
    });
    excess_chunk.map_or(block.len(), |chunk_idx| {
        let end = block.floor_char_boundary(chunk_idx * CHUNK_BYTES);
        memrchr2(b'\n', b' ', &block.as_bytes()[..end]).map_or(end, |position| position + 1)
    })
}
