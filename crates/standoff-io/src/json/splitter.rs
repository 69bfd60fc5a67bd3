//! Cuts a stream of JSON into records, whether they are lines, elements of an array or pretty-printed objects.

use serde::de::IgnoredAny;

use super::{SAMPLE_RECORDS, TEXT};
use crate::document::fields::{Json, ObjectBuilder};
use crate::error::{Error, quote};
use crate::limits::check_size;
use crate::lines::LineBuffer;

/// The layout is detected once this many bytes are fed, so that it does not depend on where blocks end.
const DETECTION_BYTES: usize = 1 << 16;

/// The text of one record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceRecord {
    /// The line that it starts on, from 1.
    pub line: usize,
    /// A line of JSON Lines as it is, which may be blank, or else the record without white space between its tokens.
    /// It ends in a line feed. spaCy's pair `[text, {...}]` has become an object.
    pub text: String,
}

/// Cuts a stream of JSON into records. It checks only what separates them.
#[derive(Default)]
pub struct Splitter {
    layout: Layout,
}

enum Layout {
    Undetected(String),
    Lines(LineBuffer),
    Values(ValueScanner),
}

impl Default for Layout {
    fn default() -> Self {
        Self::Undetected(String::new())
    }
}

impl Splitter {
    /// The records that are complete after `block`. `is_last` marks the end of the stream.
    ///
    /// # Errors
    /// If a record exceeds [`MAX_DOCUMENT_BYTES`](crate::MAX_DOCUMENT_BYTES), or an array is malformed or truncated.
    pub fn feed(&mut self, block: &str, is_last: bool) -> Result<Vec<SourceRecord>, Error> {
        let mut records = Vec::new();
        self.feed_into(block, is_last, &mut records)?;
        Ok(records)
    }

    fn feed_into(
        &mut self,
        block: &str,
        is_last: bool,
        records: &mut Vec<SourceRecord>,
    ) -> Result<(), Error> {
        match &mut self.layout {
            Layout::Undetected(start) => {
                *start += block;
                if start.len() < DETECTION_BYTES && !is_last {
                    return Ok(());
                }
                let start = std::mem::take(start);
                self.layout =
                    match has_record_lines(&start[..start.floor_char_boundary(DETECTION_BYTES)]) {
                        true => Layout::Lines(LineBuffer::default()),
                        false => Layout::Values(ValueScanner::default()),
                    };
                self.feed_into(&start, is_last, records)
            }
            Layout::Lines(buffer) => buffer.feed(block, is_last, |number, line| {
                push_record(number, line.to_owned(), records);
                Ok(())
            }),
            Layout::Values(scanner) => scanner.feed(block, is_last, records),
        }
    }
}

/// The first [`SAMPLE_RECORDS`] records that are complete in `start`, the beginning of a file, before any error.
pub fn sample_records(start: &str) -> Vec<SourceRecord> {
    let mut records = Vec::new();
    let _ = Splitter::default().feed_into(start, true, &mut records);
    records.retain(|record| !record.text.trim().is_empty());
    records.truncate(SAMPLE_RECORDS);
    records
}

/// Whether the records in `start`, the beginning of a file, are the elements of an array.
pub fn starts_array(start: &str) -> bool {
    start.trim_start().starts_with('[') && !has_record_lines(start)
}

/// Whether `start` begins with `{"key":` or `["text", {`, possibly in an array, or with an empty array.
pub(crate) fn starts_records(start: &str) -> bool {
    let elements = start.strip_prefix('[').map(str::trim_start);
    let starts_record = |text: &str| {
        let key = text.strip_prefix('{').and_then(skip_string);
        key.is_some_and(|rest| rest.starts_with(':')) || starts_pair(text)
    };
    starts_record(start)
        || elements.is_some_and(|rest| {
            starts_record(rest) || (rest.trim_end() == "]" && start.starts_with("[]"))
        })
}

fn starts_pair(text: &str) -> bool {
    let rest = text.strip_prefix('[').and_then(skip_string);
    let second = rest.and_then(|rest| rest.strip_prefix(','));
    second.is_some_and(|second| second.trim_start().starts_with('{'))
}

/// What follows the JSON string at the start of `text`.
fn skip_string(text: &str) -> Option<&str> {
    let text = Some(text.trim_start()).filter(|text| text.starts_with('"'))?;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(text[values.byte_offset()..].trim_start())
}

/// Whether `start` is JSON Lines. A malformed first record counts as a line, so that its error shows the line.
fn has_record_lines(start: &str) -> bool {
    let start = start.trim_start_matches('\u{feff}').trim_start();
    if let Some(elements) = start.strip_prefix('[') {
        return elements.trim_start().starts_with('"');
    }
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>();
    let length = match values.next() {
        Some(Ok(_)) => values.byte_offset(),
        Some(Err(error)) if error.is_eof() => start.len(),
        _ => return true,
    };
    !start.starts_with('{') || !start[..length].trim_end().contains('\n')
}

fn push_record(line: usize, mut text: String, records: &mut Vec<SourceRecord>) {
    if let Some(objects) = convert_pairs(&text) {
        let texts = objects.iter().map(|object| format!("{object}\n"));
        return records.extend(texts.map(|text| SourceRecord { line, text }));
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
    records.push(SourceRecord { line, text });
}

/// The objects for spaCy's pair `[text, {...}]`, or for the pairs in `{"classes": [...], "annotations": [...]}`.
fn convert_pairs(record: &str) -> Option<Vec<Json>> {
    let convert = |pair: &Json| {
        let [text, annotations] = <[Json; 2]>::try_from(pair.to_list()?).ok()?;
        text.to_str()?;
        let mut object = ObjectBuilder::default();
        Some(
            object
                .push(TEXT, text)
                .extend(&annotations.to_object()?, &[TEXT])
                .finish(),
        )
    };
    let record = record.trim_start();
    if record.starts_with('[') {
        return Some(vec![convert(&Json::parse(record)?)?]);
    }
    record
        .strip_prefix('{')?
        .trim_start()
        .strip_prefix("\"classes\"")?;
    let pairs = Json::parse(record)?
        .to_object()?
        .get("annotations")?
        .to_list()?;
    let objects: Vec<_> = pairs
        .iter()
        .filter(|pair| !pair.is_null())
        .map(convert)
        .collect::<Option<_>>()?;
    Some(objects).filter(|objects| !objects.is_empty())
}

/// Finds the objects at the top level and the elements of top-level arrays, by matching brackets.
#[derive(Default)]
struct ValueScanner {
    /// The part of the open record that was in earlier blocks.
    pending: String,
    record_line: usize,
    finished_line_count: usize,
    /// The number of open brackets in the record.
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    position: Position,
}

/// What was last seen outside a record.
#[derive(Clone, Copy, Default, PartialEq)]
enum Position {
    #[default]
    TopLevel,
    ArrayStart,
    AfterElement,
    AfterComma,
}

impl ValueScanner {
    fn feed(
        &mut self,
        block: &str,
        is_last: bool,
        records: &mut Vec<SourceRecord>,
    ) -> Result<(), Error> {
        let mut record_start = 0;
        for (index, byte) in block.bytes().enumerate() {
            self.finished_line_count += usize::from(byte == b'\n');
            if self.depth == 0 {
                if block.is_char_boundary(index) {
                    self.scan_separator(&block[index..])?;
                }
                record_start = index;
            } else if self.is_in_string {
                self.is_in_string = byte != b'"' || self.is_escaped;
                self.is_escaped = byte == b'\\' && !self.is_escaped;
            } else {
                match byte {
                    b'"' => self.is_in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }
                if self.depth == 0 {
                    self.extend_record(&block[record_start..=index])?;
                    self.finish_record(records)?;
                }
            }
        }
        if self.depth > 0 {
            self.extend_record(&block[record_start..])?;
        }
        if is_last && self.depth > 0 {
            self.finish_record(records)?;
        }
        if is_last && self.position != Position::TopLevel {
            let error =
                Error::malformed("the JSON array has no closing bracket: the file is truncated");
            return Err(error.at_line(self.finished_line_count + 1));
        }
        Ok(())
    }

    /// Handles the first character of `rest`, which is outside any record.
    fn scan_separator(&mut self, rest: &str) -> Result<(), Error> {
        use Position::{AfterComma, AfterElement, ArrayStart, TopLevel};
        let line = self.finished_line_count + 1;
        self.position = match (self.position, rest.chars().next().unwrap_or(' ')) {
            (position, ' ' | '\t' | '\r' | '\n' | '\u{feff}') => position,
            (TopLevel, '[') => ArrayStart,
            (position @ (TopLevel | ArrayStart | AfterComma), '{' | '[') => {
                (self.depth, self.record_line) = (1, line);
                if position == TopLevel {
                    TopLevel
                } else {
                    AfterElement
                }
            }
            (AfterElement, ',') => AfterComma,
            (ArrayStart | AfterElement | AfterComma, ']') => TopLevel,
            (position, _) => {
                let expected = if position == AfterElement {
                    "a comma"
                } else {
                    "a JSON object"
                };
                let found = quote(rest.lines().next().unwrap_or_default());
                return Err(
                    Error::malformed(format!("expected {expected}, but found {found}"))
                        .at_line(line),
                );
            }
        };
        Ok(())
    }

    fn extend_record(&mut self, piece: &str) -> Result<(), Error> {
        check_size("record", self.pending.len() + piece.len(), self.record_line)?;
        self.pending += piece;
        Ok(())
    }

    fn finish_record(&mut self, records: &mut Vec<SourceRecord>) -> Result<(), Error> {
        let text = std::mem::take(&mut self.pending);
        if let Err(cause) = serde_json::from_str::<IgnoredAny>(&text) {
            let message = format!(
                "the record is not valid JSON: {}",
                super::record::describe_cause(&cause)
            );
            return Err(Error::malformed(message)
                .at_line(self.record_line + cause.line().saturating_sub(1)));
        }
        push_record(
            self.record_line,
            Json::from_valid(&text).to_string(),
            records,
        );
        Ok(())
    }
}
