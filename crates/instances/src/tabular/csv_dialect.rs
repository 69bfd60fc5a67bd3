//! Reads CSV records, and detects the separator, titles, header and width from the first ones.

use ::csv::{Reader, ReaderBuilder, StringRecord};
use spreadsheet_csv::{count_filled_fields, find_modal_width};

use super::error::quote_truncated;
use super::grid::check_width;
use super::number_format::ParsedNumber;
use super::{TableError, TableOptions};

/// In rising order of preference: commas also occur in numbers and text.
const SEPARATORS: [u8; 4] = *b",|;\t";
/// The dialect is detected from this many records, or from fewer that contain `SAMPLE_FIELDS` fields.
const SAMPLE_RECORDS: usize = 1000;
const SAMPLE_FIELDS: usize = 1 << 20;

pub struct CsvDialect {
    pub separator: u8,
    /// The first text above the table, with its line.
    pub title: Option<(String, usize)>,
    /// The line of the header, or without one of the first row.
    pub first_line: usize,
    pub header: Option<Vec<String>>,
    pub width: usize,
}

/// Records that are not blank, with their lines.
type Sample = Vec<(StringRecord, usize)>;

pub struct Records<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    record: StringRecord,
    /// The byte and the line at which the last record starts.
    start: usize,
    line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(separator)
            .has_headers(false)
            .flexible(true);
        Self {
            text,
            reader: builder.from_reader(text.as_bytes()),
            record: StringRecord::new(),
            start: 0,
            line: 1,
        }
    }

    /// The next record and its line.
    pub fn next(&mut self) -> Result<Option<(&StringRecord, usize)>, TableError> {
        // The reader's own line count misses blank lines and carriage returns.
        let (bytes, end) = (self.text.as_bytes(), self.reader.position().byte() as usize);
        let start = end
            + bytes[end..]
                .iter()
                .take_while(|byte| matches!(byte, b'\n' | b'\r'))
                .count();
        let ends_line = |&position: &usize| match bytes[position] {
            b'\r' => !matches!(bytes.get(position + 1), Some(b'\n' | b'\r')),
            byte => byte == b'\n',
        };
        self.line += (self.start..start).filter(ends_line).count();
        self.start = start;
        match self.reader.read_record(&mut self.record) {
            Ok(is_read) => Ok(is_read.then_some((&self.record, self.line))),
            Err(error) => Err(TableError::new(error.to_string()).at_line(self.line)),
        }
    }

    /// Whether the last record has its quotes in pairs. The reader lets an open one run to the end.
    pub fn has_balanced_quotes(&self) -> bool {
        let record = &self.text.as_bytes()[self.start..self.reader.position().byte() as usize];
        record
            .iter()
            .filter(|&&byte| byte == b'"')
            .count()
            .is_multiple_of(2)
    }
}

/// Trims `field`. In `a, "b"` the leading space stops the CSV parser from unquoting, so this also removes those quotes.
#[inline]
pub fn trim_cell(field: &str) -> &str {
    let trimmed = field.trim();
    let unquoted = || trimmed.strip_prefix('"')?.strip_suffix('"');
    field
        .starts_with(' ')
        .then(unquoted)
        .flatten()
        .unwrap_or(trimmed)
}

/// The number of fields up to the last that is not blank.
pub fn count_filled(record: &StringRecord) -> usize {
    count_filled_fields(0..record.len(), |index| {
        trim_cell(&record[index]).is_empty()
    })
}

impl CsvDialect {
    pub fn detect(text: &str, options: &TableOptions) -> Result<Self, TableError> {
        // Excel's way to name the separator.
        let declared_separator = match text.as_bytes() {
            [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => Some(*separator),
            _ => None,
        };
        let given = options
            .separator
            .or(declared_separator)
            .map(|separator| vec![separator]);
        let mut samples = Vec::new();
        for separator in given.unwrap_or(SEPARATORS.to_vec()) {
            samples.push((
                separator,
                read_sample(text, separator, declared_separator.is_some())?,
            ));
        }
        let count_modal_rows = |(_, sample): &(u8, Sample)| {
            let lengths = sample
                .iter()
                .filter(|record| count_filled(&record.0) > 1)
                .map(|record| record.0.len());
            find_modal_width(lengths).map_or(0, |mode| mode.row_count)
        };
        let (separator, sample) = samples
            .into_iter()
            .max_by_key(count_modal_rows)
            .unwrap_or_default();
        let modal_width = find_modal_width(sample.iter().map(|record| count_filled(&record.0)))
            .ok_or_else(|| TableError::new("the table has no rows"))?
            .width;
        if sample.iter().all(|record| record.0.len() < 2) {
            return Err(TableError::new("found only one column")
                .at_line(sample[0].1)
                .with_hint("separator", "name what stands between the fields"));
        }
        let n_titles = count_title_rows(&sample, modal_width, options);
        let (titles, table) = sample.split_at(n_titles);
        let (top, first_line) = (&table[0].0, table[0].1);
        let has_header = match options.header {
            Some(has_header) => has_header,
            None => {
                is_header(top, &table[1..], options).map_err(|error| error.at_line(first_line))?
            }
        };
        let widest = table
            .iter()
            .map(|record| count_filled(&record.0))
            .max()
            .unwrap_or(0);
        // A padded header has capacity for columns without a name.
        let width = if has_header {
            count_filled(top).max(top.len().min(widest))
        } else {
            modal_width
        };
        Ok(Self {
            separator,
            title: (titles.first()).map(|(title, line)| {
                (
                    title
                        .iter()
                        .map(trim_cell)
                        .collect::<Vec<_>>()
                        .join(" ")
                        .trim()
                        .to_owned(),
                    *line,
                )
            }),
            first_line,
            header: has_header.then(|| {
                top.iter()
                    .take(count_filled(top))
                    .map(|field| trim_cell(field).to_owned())
                    .collect()
            }),
            width,
        })
    }
}

fn read_sample(text: &str, separator: u8, skips_first_line: bool) -> Result<Sample, TableError> {
    let (mut records, mut sample, mut n_fields) = (Records::new(text, separator), Vec::new(), 0);
    while sample.len() < SAMPLE_RECORDS
        && n_fields < SAMPLE_FIELDS
        && let Some((record, line)) = records.next()?
    {
        check_width(record.len()).map_err(|error| error.at_line(line))?;
        if count_filled(record) > 0 && !(skips_first_line && line == 1) {
            n_fields += record.len();
            sample.push((record.clone(), line));
        }
    }
    Ok(sample)
}

/// The number of records above a table whose rows have `modal_width` fields.
fn count_title_rows(sample: &Sample, modal_width: usize, options: &TableOptions) -> usize {
    let is_title = |(record, _): &&(StringRecord, usize)| {
        let n_cells = record
            .iter()
            .filter(|field| !trim_cell(field).is_empty())
            .count();
        let is_short = n_cells == 1 || count_filled(record) <= modal_width.div_ceil(2);
        (modal_width > 1 && is_short) || trim_cell(&record[0]).starts_with("# ")
    };
    let count = sample[..sample.len() - 1]
        .iter()
        .take_while(is_title)
        .count();
    // `# of rooms,size,kind` is no comment if a row follows it.
    let ends_in_header = count > 0
        && count_filled(&sample[count - 1].0) == modal_width
        && trim_cell(&sample[count - 1].0[0]).starts_with("# ")
        && is_header(&sample[count].0, &sample[count + 1..], options) != Ok(true);
    count - usize::from(ends_in_header)
}

/// Whether `top` names the columns of `body`, or is a row like those.
fn is_header(
    top: &StringRecord,
    body: &[(StringRecord, usize)],
    options: &TableOptions,
) -> Result<bool, TableError> {
    if let Some(heading) = &options.like {
        let mut names = heading
            .schema
            .features
            .iter()
            .take(10)
            .map(|feature| &feature.name);
        if names.all(|name| top.iter().any(|field| trim_cell(field) == name)) {
            return Ok(true);
        }
    }
    let missing = options.missing.as_deref().unwrap_or("?");
    let is_known = |text: &&str| !text.is_empty() && *text != missing;
    let body = body
        .iter()
        .map(|record| &record.0)
        .filter(|record| *record != top);
    let body: Vec<&StringRecord> = body.collect();
    let (mut n_known, mut n_fitting, mut is_last_repeated) = (0, 0, false);
    for (position, text) in top
        .iter()
        .map(trim_cell)
        .enumerate()
        .filter(|field| is_known(&field.1))
    {
        let mut below = body
            .iter()
            .filter_map(|record| record.get(position))
            .map(trim_cell)
            .filter(is_known);
        let mut parsed_values = below
            .clone()
            .map(ParsedNumber::parse)
            .filter(|&parsed| parsed != ParsedNumber::Missing);
        let is_numeric = parsed_values
            .next()
            .is_some_and(|first| first.is_number() && parsed_values.all(ParsedNumber::is_number));
        if is_numeric && ParsedNumber::parse(text) == ParsedNumber::Text {
            return Ok(true);
        }
        is_last_repeated = below.any(|other| other == text);
        n_known += 1;
        n_fitting += usize::from(is_numeric || is_last_repeated);
    }
    match (is_last_repeated, 2 * n_fitting > n_known) {
        (false, false) => Ok(true),
        (true, true) => Ok(false),
        _ if n_fitting == n_known => Ok(false),
        _ => {
            let row = top.iter().collect::<Vec<_>>().join(", ");
            Err(TableError::new(format!(
                "{} could be a header or a row",
                quote_truncated(&row)
            ))
            .with_hint("header", "say which"))
        }
    }
}
