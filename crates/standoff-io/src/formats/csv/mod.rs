//! A table with a header and a document in each row. A row is read like a JSON record of its cells.

mod detect;
mod rows;

use self::detect::Table;
pub(crate) use self::detect::starts_file;
use self::rows::{Row, RowSplitter};
use super::Parse;
use super::records::RecordDecoder;
use crate::document::fields::{Fields, Json, insert_unique};
use crate::entry::Entry;
use crate::error::{Error, ErrorKind, quote};
use crate::json::{GOLD_FIELDS, PREDICTED, SourceRecord};
use crate::options::ParseOptions;

/// The table is detected once this many bytes are fed.
const DETECTION_BYTES: usize = 1 << 17;
/// Each row repeats the names of the columns in its fields, so longer ones would multiply the size.
const MAX_NAME_BYTES: usize = 256;

pub(crate) struct CsvParser {
    options: ParseOptions,
    /// The text from which the table is detected.
    start: String,
    body: Option<Body>,
}

struct Body {
    splitter: RowSplitter,
    names: Vec<String>,
    decoder: RecordDecoder,
    /// The title rows that no entry has reported yet.
    title_row_count: usize,
    /// The rows up to the header that are not skipped yet.
    leading_row_count: usize,
}

impl CsvParser {
    pub(crate) fn new(options: &ParseOptions) -> Self {
        Self {
            options: options.clone(),
            start: String::new(),
            body: None,
        }
    }
}

impl Parse for CsvParser {
    fn feed(&mut self, block: &str, is_last: bool) -> Result<Vec<Entry>, Error> {
        let Some(body) = &mut self.body else {
            self.start += block;
            if self.start.len() < DETECTION_BYTES && !is_last {
                return Ok(Vec::new());
            }
            let start = std::mem::take(&mut self.start);
            self.body = Some(Body::new(
                Table::detect(&start, &self.options),
                &self.options,
            )?);
            return self.feed(&start, is_last);
        };
        let mut rows = Vec::new();
        body.splitter.feed(block, &mut rows)?;
        if is_last {
            body.splitter.finish(&mut rows)?;
        }
        let rows = rows
            .iter()
            .skip(std::mem::take(&mut body.leading_row_count));
        let records = rows.map(|row| format_row(&body.names, row, &self.options));
        let mut entries = body
            .decoder
            .decode_all(&records.collect::<Result<Vec<_>, _>>()?)?;
        if let Some(first) = entries.first_mut() {
            first.unread.add(
                "rows above the header",
                std::mem::take(&mut body.title_row_count),
            );
        }
        Ok(entries)
    }
}

impl Body {
    fn new(table: Table, options: &ParseOptions) -> Result<Self, Error> {
        let Some((header_idx, column)) = table.text_position else {
            let name = options.text_field.as_deref().unwrap_or("text");
            let header = table
                .rows
                .first()
                .map(|header| header.cells.join(", "))
                .unwrap_or_default();
            let message = format!(
                "there is no column {}: the header has {}",
                quote(name),
                quote(&header)
            );
            return Err(Error::new(ErrorKind::MissingText, message).at_line(1));
        };
        let header = &table.rows[header_idx];
        if header.cells.iter().any(|name| name.len() > MAX_NAME_BYTES) {
            let message =
                format!("the name of a column is longer than the limit of {MAX_NAME_BYTES} bytes");
            return Err(Error::new(ErrorKind::Limit, message).at_line(header.line));
        }
        let names = Vec::from_iter(header.cells.iter().map(|cell| cell.trim().to_owned()));
        let options = ParseOptions {
            text_field: Some(names[column].clone()),
            ..options.clone()
        };
        Ok(Self {
            splitter: RowSplitter::new(table.delimiter),
            names,
            decoder: RecordDecoder::new(&options),
            title_row_count: header_idx,
            leading_row_count: header_idx + 1,
        })
    }
}

/// A JSON object of the cells. They are strings, except for a list in a column of spans.
fn format_row(names: &[String], row: &Row, options: &ParseOptions) -> Result<SourceRecord, Error> {
    let extra_cells = row.cells.get(names.len()..);
    if extra_cells.is_none_or(|cells| cells.iter().any(|cell| !cell.is_empty())) {
        let message = format!(
            "found {} fields, but the header has {}: a text that holds the delimiter needs quotes",
            row.cells.len(),
            names.len()
        );
        return Err(Error::malformed(message).at_line(row.line));
    }
    let mut fields = Fields::new();
    for (name, cell) in names.iter().zip(&row.cells) {
        let has_spans = name == PREDICTED
            || GOLD_FIELDS.contains(&name.as_str())
            || options.span_field.as_ref() == Some(name);
        let list = (has_spans && cell.starts_with('[')).then(|| Json::parse(cell));
        if !(name.is_empty() && cell.is_empty()) {
            insert_unique(
                &mut fields,
                name,
                list.flatten().unwrap_or_else(|| cell.as_str().into()),
            );
        }
    }
    Ok(SourceRecord {
        line: row.line,
        text: Json::from_object(&fields).to_string(),
    })
}
