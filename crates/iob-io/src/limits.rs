//! Input size limits. Exceeding one fails with [`ErrorKind::Limit`].

use crate::{Error, ErrorKind, ReadOptions};

/// The longest line of columns, CSV or CoNLL-U, in bytes of UTF-8.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// The longest JSON record, CSV row of a text, or document of PubTator or BioC, in bytes of UTF-8.
pub const MAX_RECORD_BYTES: usize = standoff_io::MAX_DOCUMENT_BYTES;

/// The maximum number of fields in a row.
pub const MAX_COLUMNS: usize = 4096;

/// The maximum number of tokens in a sentence. A row takes at least two bytes, so a file within [`MAX_TEXT_BYTES`] needs no
/// breaks.
pub const MAX_SENTENCE_TOKENS: usize = MAX_TEXT_BYTES / 2;

/// The maximum number of distinct labels in a corpus.
pub const MAX_LABELS: usize = 1 << 16;
/// The most layers of nested spans, the outermost included.
pub const MAX_LAYERS: usize = 8;

/// The maximum amount of text that is held at once, in bytes after decompressing and decoding.
pub const MAX_TEXT_BYTES: usize = 1 << 30;

/// The maximum number of bytes that a stream buffers before a sentence ends.
pub(crate) const MAX_PART_BYTES: usize = 1 << 26;

pub(crate) fn get_size_limit(options: &ReadOptions) -> usize {
    options.max_bytes.unwrap_or(usize::MAX).min(MAX_TEXT_BYTES)
}

pub(crate) fn check_size(n_bytes: u64, options: &ReadOptions) -> Result<(), Error> {
    let limit = get_size_limit(options);
    if n_bytes > limit as u64 {
        let message = format!("more text to hold at once than the limit of {limit} bytes");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(())
}

pub(crate) fn build_line_length_error(limit: usize) -> Error {
    let message = format!("the line is longer than the limit of {limit} bytes");
    Error::new(ErrorKind::Limit, message)
}
