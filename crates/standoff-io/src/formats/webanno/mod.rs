//! WebAnno TSV 3: a header that declares layers, then each sentence's text and a row for each of its tokens.

mod body;
mod cell;
mod schema;

use self::body::Body;
use self::schema::Schema;
use super::Parse;
use super::assembler::TextAssembler;
use crate::entry::Entry;
use crate::error::{Error, ErrorKind, quote};
use crate::lines::{LineBuffer, trim_line_end};
use crate::offsets::unit::OffsetUnit;
use crate::options::ParseOptions;

const FORMAT_PREFIX: &str = "#FORMAT=WebAnno TSV 3";

pub(crate) struct WebAnnoParser {
    lines: LineBuffer,
    options: ParseOptions,
    assembler: TextAssembler,
    open: Option<(Schema, Body)>,
}

pub(crate) fn starts_file(start: &str) -> bool {
    start.starts_with(FORMAT_PREFIX)
}

impl WebAnnoParser {
    pub(crate) fn new(options: &ParseOptions) -> Self {
        Self {
            lines: LineBuffer::default(),
            options: options.clone(),
            assembler: TextAssembler::new(options.unit.unwrap_or(OffsetUnit::Utf16)),
            open: None,
        }
    }
}

impl Parse for WebAnnoParser {
    fn feed(&mut self, block: &str, is_last: bool) -> Result<Vec<Entry>, Error> {
        let Self {
            lines,
            options,
            assembler,
            open,
        } = self;
        let mut entries = Vec::new();
        lines.feed(block, is_last, |number, line| {
            let line = trim_line_end(line);
            if starts_file(line) {
                // Each of several concatenated files is a document.
                if let Some((schema, body)) = open.replace((Schema::default(), Body::new(number))) {
                    entries.push(body.finish(&schema, assembler, options)?);
                }
                return Ok(());
            }
            match open {
                _ if line.trim().is_empty() => Ok(()),
                Some((schema, body)) if line.starts_with("#T_") && !body.has_rows() => {
                    schema.declare_layer(line)
                }
                Some((schema, body)) => body.read_line(line, number, schema, assembler),
                None => {
                    let message = format!("expected {FORMAT_PREFIX:?}, but found {}", quote(line));
                    Err(Error::new(ErrorKind::Unsupported, message))
                }
            }
        })?;
        if let Some((schema, body)) = open.take_if(|_| is_last) {
            entries.push(body.finish(&schema, assembler, options)?);
        }
        Ok(entries)
    }
}
