//! Splits a line into fields.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};
use spreadsheet_csv::count_filled_fields;

use crate::limits::build_line_length_error;
use crate::tags::tag::is_chunk_label;
use crate::text::scan::Scanner;
use crate::{Error, ErrorKind, MAX_COLUMNS, MAX_LINE_BYTES, Separator};

pub(crate) const BLANKS: [char; 2] = [' ', '\t'];

/// Splits lines into fields, reusing its buffers.
pub(crate) struct Splitter {
    separator: Separator,
    quotes: bool,
    /// In a space-separated file, an indented row with a chunk label and one field fewer than this has an empty token.
    empty_token_width: usize,
    /// Built lazily at the first quote, since that costs as much as splitting a thousand lines.
    csv: Option<Box<csv_core::Reader>>,
    unquoted: Vec<u8>,
    ranges: Vec<Range<usize>>,
    /// Where each field of a line with quotes ends in that line.
    quoted_ends: Vec<usize>,
}

/// The fields of a line.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    /// The string that `ranges` index. It may extend past the line.
    pub(crate) text: &'a str,
    ranges: &'a [Range<usize>],
}

impl Splitter {
    pub(crate) fn new(separator: Separator, quotes: bool) -> Self {
        Self {
            separator,
            quotes,
            empty_token_width: 0,
            csv: None,
            unquoted: Vec::new(),
            ranges: Vec::new(),
            quoted_ends: Vec::new(),
        }
    }

    /// Reads ` O` as an empty token and its label, in a space-separated file whose rows have `field_count` fields.
    pub(crate) fn with_empty_tokens(mut self, field_count: usize) -> Self {
        self.empty_token_width = field_count;
        self
    }

    /// For [`next_row`](Self::next_row).
    pub(crate) fn scanner<'a>(&self, block: &'a str) -> Scanner<'a> {
        let separators = match self.separator {
            Separator::Space => *b" \t",
            separator => [separator.byte(); 2],
        };
        Scanner::new(block, separators)
    }

    /// The next line and its fields. After the last line, that is an empty one.
    #[inline(always)]
    pub(crate) fn next_row<'a, 'block: 'a>(
        &'a mut self,
        scanner: &mut Scanner<'block>,
    ) -> (&'block str, Result<Row<'a>, Error>) {
        let (mut text, keeps_empty) = (scanner.rest(), self.separator != Separator::Space);
        let (ranges, mut start) = (&mut self.ranges, 0);
        ranges.clear();
        let mut end_field = |end| {
            if start < end || keeps_empty {
                ranges.push(start..end);
            }
            start = end + 1;
        };
        let line = scanner.next_line(&mut end_field).unwrap_or_default();
        end_field(line.len());
        if line.len() > MAX_LINE_BYTES {
            return (line, Err(build_line_length_error(MAX_LINE_BYTES)));
        }
        if ranges.len() + 1 == self.empty_token_width
            && line.starts_with(' ')
            && !keeps_empty
            && ranges
                .last()
                .is_some_and(|last| is_chunk_label(&line[last.clone()]))
        {
            ranges.insert(0, 0..0);
        }
        self.quoted_ends.clear();
        if self.quotes && line.contains('"') {
            let csv = self.csv.get_or_insert_with(|| csv_reader(self.separator));
            match unquote(csv, line, &mut self.unquoted, ranges, &mut self.quoted_ends) {
                Ok(unquoted) => text = unquoted,
                Err(error) => return (line, Err(error)),
            }
        }
        if ranges.len() > MAX_COLUMNS {
            let message = format!("the line has more fields than the limit of {MAX_COLUMNS}");
            return (line, Err(Error::new(ErrorKind::Limit, message)));
        }
        if matches!(self.separator, Separator::Comma | Separator::Semicolon) {
            ranges
                .iter_mut()
                .for_each(|range| trim_padding(text, range));
        }
        (line, Ok(Row { text, ranges }))
    }

    pub(crate) fn split<'a>(&'a mut self, line: &'a str) -> Result<Row<'a>, Error> {
        self.next_row(&mut self.scanner(line)).1
    }

    /// The byte range of field `column` in `line`, including its quotes. Panics if there is no such field.
    pub(crate) fn find_raw_range(
        &mut self,
        line: &str,
        column: usize,
    ) -> Result<Range<usize>, Error> {
        self.split(line)?;
        Ok(match self.quoted_ends.get(column) {
            Some(&end) => {
                self.quoted_ends[..column]
                    .last()
                    .map_or(0, |before| before + 1)..end
            }
            None => self.ranges[column].clone(),
        })
    }
}

impl<'a> Row<'a> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.ranges.len()
    }

    #[inline(always)]
    pub(crate) fn get(self, column: usize) -> &'a str {
        &self.text[self.ranges[column].clone()]
    }

    pub(crate) fn iter(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator {
        (0..self.len()).map(move |column| self.get(column))
    }

    /// The number of fields up to the last that is not blank. Spreadsheets pad rows with empty ones.
    #[inline]
    pub(crate) fn n_filled(self) -> usize {
        count_filled_fields(self.ranges.iter(), |range| {
            self.text.as_bytes()[range.clone()]
                .iter()
                .all(|&byte| is_blank(byte))
        })
    }

    /// Whether it has this many fields, padding aside.
    #[inline]
    pub(crate) fn fits(self, n_fields: usize) -> bool {
        self.len() == n_fields || (self.n_filled()..self.len()).contains(&n_fields)
    }
}

#[inline]
fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// Trims the spaces around a field, as in `the, DT, O`. A field of only spaces is unchanged.
fn trim_padding(text: &str, range: &mut Range<usize>) {
    let field = &text[range.clone()];
    let trimmed = field.trim_matches(' ');
    if !trimmed.is_empty() {
        range.start += field.len() - field.trim_start_matches(' ').len();
        range.end = range.start + trimmed.len();
    }
}

fn csv_reader(separator: Separator) -> Box<csv_core::Reader> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator.byte());
    Box::new(builder.terminator(Terminator::Any(b'\n')).build())
}

fn unquote<'a>(
    csv: &mut csv_core::Reader,
    line: &str,
    output: &'a mut Vec<u8>,
    ranges: &mut Vec<Range<usize>>,
    quoted_ends: &mut Vec<usize>,
) -> Result<&'a str, Error> {
    ranges.clear();
    output.resize(line.len() + 1, 0);
    let (mut start, mut end, mut position) = (0, 0, 0);
    for mut input in [line.as_bytes(), b"\n"] {
        while !input.is_empty() && ranges.len() <= MAX_COLUMNS {
            let (result, n_read, n_written) = csv.read_field(input, &mut output[end..]);
            input = &input[n_read..];
            end += n_written;
            position += n_read;
            if let ReadFieldResult::Field { record_end } = result {
                ranges.push(start..end);
                quoted_ends.push(position - 1);
                start = end;
                if record_end {
                    return Ok(str::from_utf8(&output[..end]).expect("only ASCII was taken out"));
                }
            }
        }
    }
    csv.reset();
    if ranges.len() > MAX_COLUMNS {
        // The caller rejects the row by its width.
        return Ok("");
    }
    Err(Error::new(
        ErrorKind::MalformedRow,
        "a quote is not closed on this line, and a field cannot hold a line break",
    )
    .with_hint("quotes", "say that fields are not quoted"))
}
