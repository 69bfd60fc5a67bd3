//! Input size limits. Exceeding one fails with [`ErrorKind::Limit`].

use crate::error::{Error, ErrorKind};

/// The largest JSON record, CSV row, PubTator or BioC document, and line of WebAnno TSV, in bytes of UTF-8.
pub const MAX_DOCUMENT_BYTES: usize = 1 << 24;

/// BioC and WebAnno TSV omit the text between passages. The white space that replaces it may exceed the size of the
/// passages by this many bytes in a file.
pub const MAX_PADDING_BYTES: usize = 1 << 24;

/// The deepest nesting of XML elements in a BioC document.
pub const MAX_XML_DEPTH: usize = 16;

/// `what` names the unit that has `byte_count` bytes and starts on `line`.
pub(crate) fn check_size(what: &str, byte_count: usize, line: usize) -> Result<(), Error> {
    if byte_count > MAX_DOCUMENT_BYTES {
        let message = format!("the {what} is longer than the limit of {MAX_DOCUMENT_BYTES} bytes");
        return Err(Error::new(ErrorKind::Limit, message).at_line(line));
    }
    Ok(())
}
