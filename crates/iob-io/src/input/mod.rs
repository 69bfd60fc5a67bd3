//! Converts a byte stream to blocks of text: decompression, decoding and rejection of unsupported formats.

pub(crate) mod block_reader;
pub(crate) mod decode;
pub(crate) mod lookahead;
pub(crate) mod unsupported;
