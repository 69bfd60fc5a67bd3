//! Decodes bytes to UTF-8 text.

use std::io::Read;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use memchr::{memchr, memchr_iter};

use super::unsupported::{
    TextFormat, build_format_error, check_magic_number, has_control_bytes, measure_json_value,
};
use crate::error::quote;
use crate::text::scan::count_lines;
use crate::{Error, ErrorKind};

/// Small enough to stay in cache between decoding and parsing, large enough to detect a layout from.
pub(crate) const BLOCK_BYTES: usize = 1 << 18;

/// A block is decoded in segments of this size, since the page faults of a larger buffer cost more than the decoding.
const SEGMENT_BYTES: usize = 1 << 14;

/// The text of a whole file, which messages call `name`.
///
/// `encoding` is a name such as `latin1`. The default is UTF-8, and a byte-order mark overrides both.
///
/// ```
/// assert_eq!(iob_io::read_text("towns", &b"Li\xe8ge"[..], Some("latin1"), 100)?, "Liège");
/// assert_eq!(iob_io::read_text("towns", &b"Gent\nLi\xe8ge"[..], None, 100).unwrap_err().line(), Some(2));
/// # Ok::<(), iob_io::Error>(())
/// ```
///
/// # Errors
/// If the input fails, is not text in the encoding, is a format such as JSON or XML, or has more than `max_bytes` as UTF-8.
pub fn read_text(
    name: &str,
    input: impl Read,
    encoding: Option<&str>,
    max_bytes: usize,
) -> Result<String, Error> {
    let read = || {
        let (mut decoder, mut text) = (Decoder::new(input, encoding)?, String::new());
        while !decoder.is_finished {
            decoder.append_block(&mut text, 1)?;
            if text.len() > max_bytes {
                let message = format!("the file is larger than the limit of {max_bytes} bytes");
                return Err(Error::new(ErrorKind::Limit, message));
            }
        }
        check_plain_text(&text)?;
        Ok(text)
    };
    read().map_err(|error| error.in_file(name))
}

fn check_plain_text(text: &str) -> Result<(), Error> {
    let start = text[..text.floor_char_boundary(BLOCK_BYTES)].trim_start();
    let description = match TextFormat::detect(start) {
        Some(format) => format.description,
        None if start.starts_with("{\"") && measure_json_value(start).is_some() => "JSON",
        None => return Ok(()),
    };
    let advice = "convert it to plain text, with one row or entry a line";
    Err(build_format_error(description, advice))
}

pub(crate) struct Decoder<R> {
    input: R,
    decoder: encoding_rs::Decoder,
    bytes: Vec<u8>,
    decoded: String,
    /// Whether the input starts with a byte-order mark; `None` before the first segment.
    has_byte_order_mark: Option<bool>,
    pub(crate) is_finished: bool,
}

impl<R: Read> Decoder<R> {
    pub(crate) fn new(input: R, encoding: Option<&str>) -> Result<Self, Error> {
        Ok(Self {
            input,
            decoder: encoding.map_or(Ok(UTF_8), find_encoding)?.new_decoder(),
            bytes: Vec::with_capacity(SEGMENT_BYTES),
            decoded: String::new(),
            has_byte_order_mark: None,
            is_finished: false,
        })
    }

    pub(crate) fn has_utf8_byte_order_mark(&self) -> bool {
        self.has_byte_order_mark == Some(true) && self.decoder.encoding() == UTF_8
    }

    /// Adds the next block to `text`, whose first line has the number `first_line`.
    pub(crate) fn append_block(
        &mut self,
        text: &mut String,
        first_line: usize,
    ) -> Result<(), Error> {
        for _ in 0..BLOCK_BYTES / SEGMENT_BYTES {
            if !self.is_finished {
                self.append_segment(text, first_line)?;
            }
        }
        Ok(())
    }

    fn append_segment(&mut self, text: &mut String, first_line: usize) -> Result<(), Error> {
        self.bytes.clear();
        self.decoded.clear();
        let mut input = self.input.by_ref().take(SEGMENT_BYTES as u64);
        self.is_finished = input.read_to_end(&mut self.bytes)? < SEGMENT_BYTES;
        if self.has_byte_order_mark.is_none() {
            check_magic_number(&self.bytes)?;
            self.has_byte_order_mark = Some(Encoding::for_bom(&self.bytes).is_some());
        }
        let (decoder, decoded, start) = (&mut self.decoder, &mut self.decoded, text.len());
        let capacity = decoder.max_utf8_buffer_length_without_replacement(self.bytes.len());
        decoded.reserve(capacity.expect("a piece is far smaller than the address space"));
        let (result, n_read) =
            decoder.decode_to_string_without_replacement(&self.bytes, decoded, self.is_finished);
        text.push_str(decoded);

        let name = decoder.encoding().name();
        let (position, byte) = match (memchr(0, decoded.as_bytes()), result) {
            (Some(position), _) => (start + position, Some(0)),
            (None, DecoderResult::Malformed(n_bad, n_after)) => {
                // The bad sequence may have begun in the segment before.
                let index = n_read.checked_sub(usize::from(n_bad + n_after));
                (text.len(), index.map(|index| self.bytes[index]))
            }
            (None, _) => return Ok(()),
        };
        let found = byte.map_or_else(String::new, |byte| format!(": found the byte {byte:#04X}"));
        Err(self
            .build_encoding_error(format!("this is not {name} text{found}"))
            .at_line(first_line + count_lines(&text[..position])))
    }

    /// Names the `encoding` option only if some encoding could decode the current segment.
    fn build_encoding_error(&self, message: String) -> Error {
        let decodes_as = |encoding: &'static Encoding| {
            let (text, has_errors) = encoding.decode_without_bom_handling(&self.bytes);
            memchr_iter(0, &self.bytes).count() > 1
                && !has_errors
                && text.contains([' ', '\t', '\n'])
                && !has_control_bytes(text.as_bytes())
        };
        let purpose = if self.has_byte_order_mark == Some(true) {
            let cause = "its byte-order mark sets that encoding, so save the file again as UTF-8";
            return Error::new(ErrorKind::Encoding, format!("{message}; {cause}"));
        } else if !has_control_bytes(&self.bytes) {
            "name its encoding, such as latin1"
        } else if decodes_as(UTF_16LE) {
            "name its encoding, probably utf-16le"
        } else if decodes_as(UTF_16BE) {
            "name its encoding, probably utf-16be"
        } else {
            let cause = "the file is binary or corrupt, so export the data again as UTF-8 text";
            return Error::new(ErrorKind::Encoding, format!("{message}; {cause}"));
        };
        Error::new(ErrorKind::Encoding, message).with_hint("encoding", purpose)
    }
}

fn find_encoding(name: &str) -> Result<&'static Encoding, Error> {
    // The standard's labels lack common spellings such as `latin-1` and `utf_16`.
    [
        name.to_owned(),
        name.replace('_', "-"),
        name.replace(['-', '_'], ""),
    ]
    .iter()
    .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
    .ok_or_else(|| {
        Error::new(
            ErrorKind::Option,
            format!("{} is not a known encoding", quote(name)),
        )
        .with_hint("encoding", "name one such as utf-8, latin1 or utf-16le")
    })
}
