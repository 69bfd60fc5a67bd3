//! TiMBL's input formats: one row a line, with no header, quoting or types.

mod fields;
mod format;
mod parse;

use std::io::{BufRead, Read};

use self::parse::Parser;
use crate::limits::MAX_LINE_BYTES;
use crate::{Error, Instances, Schema};

pub use format::LineFormat;

/// How the lines of a table are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineLayout {
    /// By default the first line shows whether it is C4.5, ARFF or Columns.
    pub format: Option<LineFormat>,
    /// The class's field, from 0. By default the last.
    pub class_field: Option<usize>,
    /// Whether each line ends in white space and a number.
    pub has_weights: bool,
}

/// What [`read_lines`] read.
#[derive(Clone, Debug, PartialEq)]
pub struct TimblTable {
    /// The rows.
    pub instances: Instances,
    /// The number at the end of each line, if the layout has one.
    pub weights: Option<Vec<f64>>,
    /// The format that was given or found.
    pub format: LineFormat,
}

/// Reads a UTF-8 table in one of TiMBL's formats. Blank lines are skipped.
///
/// New values are added to `schema`, so read training and test data with the same one. If it has
/// no features yet, the first row sets their number.
///
/// # Errors
/// A line that cannot be read, is too long or does not fit the layout, with its number.
pub fn read_lines(
    mut input: impl BufRead,
    layout: LineLayout,
    schema: &mut Schema,
) -> Result<TimblTable, Error> {
    let (mut parser, mut buffer) = (Parser::new(layout, schema), String::new());
    for line in 1.. {
        buffer.clear();
        match input
            .by_ref()
            .take(MAX_LINE_BYTES as u64 + 1)
            .read_line(&mut buffer)
        {
            Ok(0) => break,
            Ok(length) if length > MAX_LINE_BYTES => {
                let problem = format!("longer than the limit of {MAX_LINE_BYTES} bytes");
                return Err(Error::Line { line, problem });
            }
            Ok(_) => {}
            Err(cause) => return Err(Error::Read { line, cause }),
        }
        // Files that were joined end to end can have a byte-order mark on any line.
        let text = buffer.trim_start_matches('\u{feff}').trim_ascii_end();
        if !text.is_empty() {
            parser
                .push(text)
                .map_err(|problem| Error::Line { line, problem })?;
        }
    }
    parser.finish()
}

/// [`read_lines`] for the Columns format: fields separated by spaces or tabs, class last.
///
/// # Errors
/// As [`read_lines`].
pub fn read_columns(input: impl BufRead, schema: &mut Schema) -> Result<Instances, Error> {
    let layout = LineLayout {
        format: Some(LineFormat::Columns),
        ..LineLayout::default()
    };
    Ok(read_lines(input, layout, schema)?.instances)
}
