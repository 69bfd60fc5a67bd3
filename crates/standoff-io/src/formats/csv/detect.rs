//! Finds a table's delimiter, its header and its column of texts.

use super::rows::{Row, RowSplitter};
use crate::options::ParseOptions;

const DELIMITERS: [u8; 3] = *b",;\t";
/// The usual names of a column of texts, in order of preference.
const TEXT_COLUMNS: [&str; 14] = [
    "text",
    "content",
    "body",
    "sentence",
    "abstract",
    "note",
    "notes",
    "message",
    "tweet",
    "review",
    "comment",
    "description",
    "document",
    "paragraph",
];
const TOKEN_COLUMNS: [&str; 4] = ["word", "token", "'token", "form"];
const MAX_TITLE_ROWS: usize = 9;
const SAMPLE_ROWS: usize = 100;
/// A row with a longer cell is no header.
const MAX_NAME_WORDS: usize = 8;
/// A column of an unusual name holds texts if most cells have this many words.
const MIN_TEXT_WORDS: usize = 3;
/// In a script without spaces, this many characters count as a word.
const UNSPACED_WORD_CHARACTERS: usize = 4;

pub(super) struct Table {
    pub(super) delimiter: u8,
    /// The first rows of the file.
    pub(super) rows: Vec<Row>,
    /// The index of the header among `rows`, and that of the column of texts.
    pub(super) text_position: Option<(usize, usize)>,
}

/// Whether `start` has a header above a column of texts, most of whose cells are more than a token.
pub(crate) fn starts_file(start: &str, options: &ParseOptions) -> bool {
    let table = Table::detect(start, options);
    let Some((header_idx, column)) = table.text_position else {
        return false;
    };
    let (header, rows) = (&table.rows[header_idx].cells, &table.rows[header_idx + 1..]);
    // A table of tokens may have its sentence or a note beside each.
    let names_tokens = |cell: &str| {
        options.text_field.is_none() && TOKEN_COLUMNS.iter().any(|name| is_named(cell, name))
    };
    let is_name = |cell: &String| {
        count_words(cell) <= MAX_NAME_WORDS && !cell.ends_with('.') && !names_tokens(cell)
    };
    let regular = Vec::from_iter(rows.iter().filter(|row| row.cells.len() == header.len()));
    let cells = Vec::from_iter(
        regular
            .iter()
            .map(|row| &row.cells[column])
            .filter(|cell| !cell.is_empty()),
    );
    let text_count = cells.iter().filter(|cell| count_words(cell) > 1).count();
    // Running text may start with a heading such as `Abstract`, and is then no table of one column.
    let is_table =
        header.len() > 1 || (header[0] == "text" && regular.len() == rows.len() && text_count > 0);
    let has_texts =
        text_count * 2 > cells.len() || (cells.is_empty() && options.text_field.is_none());
    is_table && has_texts && regular.len() * 2 >= rows.len() && header.iter().all(is_name)
}

impl Table {
    /// The reading of `start` that has a column of texts, and the most cells in its header.
    pub(super) fn detect(start: &str, options: &ParseOptions) -> Self {
        let read = |delimiter| Self::read(start, delimiter, options);
        let rank = |table: &Self| {
            let header = table.rows.get(table.text_position.unwrap_or_default().0);
            (
                table.text_position.is_some(),
                header.map(|header| header.cells.len()),
            )
        };
        let others = DELIMITERS[1..]
            .iter()
            .filter(|_| options.delimiter.is_none());
        let first = read(options.delimiter.unwrap_or(DELIMITERS[0]));
        let others = others.map(|&delimiter| read(delimiter));
        others.fold(first, |best, table| {
            if rank(&table) > rank(&best) {
                table
            } else {
                best
            }
        })
    }

    fn read(start: &str, delimiter: u8, options: &ParseOptions) -> Self {
        let (mut splitter, mut rows) = (RowSplitter::new(delimiter), Vec::new());
        for line in start.split_inclusive('\n').chain(["\n"]) {
            if splitter.feed(line, &mut rows).is_err() || rows.len() > SAMPLE_ROWS {
                break;
            }
        }
        let candidates = rows.iter().enumerate().take(MAX_TITLE_ROWS + 1);
        let mut headers = candidates.filter(|(index, row)| *index == 0 || row.cells.len() > 1);
        let named =
            headers.find_map(|(index, row)| Some((index, find_named_column(&row.cells, options)?)));
        let unnamed = || {
            Some((
                0,
                find_prose_column(&rows).filter(|_| options.text_field.is_none())?,
            ))
        };
        Self {
            delimiter,
            text_position: named.or_else(unnamed),
            rows,
        }
    }
}

fn is_named(cell: &str, name: &str) -> bool {
    cell.trim().eq_ignore_ascii_case(name)
}

fn count_words(cell: &str) -> usize {
    let is_unspaced =
        |character: &char| matches!(character, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}');
    (cell.split_whitespace().count())
        .max(cell.chars().filter(is_unspaced).count() / UNSPACED_WORD_CHARACTERS)
}

fn find_named_column(header: &[String], options: &ParseOptions) -> Option<usize> {
    let find = |name: &str| header.iter().position(|cell| is_named(cell, name));
    let find_numbered = |number: &str| {
        number
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
            .filter(|&index| index < header.len())
    };
    let has_suffix = |cell: &String| {
        cell.trim().to_ascii_lowercase().ends_with("_text") && count_words(cell) == 1
    };
    match &options.text_field {
        Some(name) => find(name).or_else(|| find_numbered(name)),
        None => {
            (TEXT_COLUMNS.into_iter().find_map(find)).or_else(|| header.iter().position(has_suffix))
        }
    }
}

/// The column with the most words, if its cells are texts and the first row is a header of plain names.
fn find_prose_column(rows: &[Row]) -> Option<usize> {
    let (header, rows) = rows.split_first()?;
    let is_name = |cell: &String| {
        let is_plain = cell
            .chars()
            .all(|character| character.is_alphanumeric() || "_- ".contains(character));
        is_plain && !cell.starts_with(' ') && count_words(cell) < MIN_TEXT_WORDS
    };
    // The last row of a sample may be cut off.
    let irregular_count = rows
        .iter()
        .filter(|row| row.cells.len() != header.cells.len())
        .count();
    if header.cells.len() < 2
        || !header.cells.iter().all(is_name)
        || irregular_count * 10 > rows.len()
    {
        return None;
    }
    let list_counts = |column: usize| {
        rows.iter()
            .filter_map(move |row| row.cells.get(column))
            .map(|cell| count_words(cell))
    };
    let column =
        (0..header.cells.len()).max_by_key(|&column| list_counts(column).sum::<usize>())?;
    (list_counts(column)
        .filter(|&count| count >= MIN_TEXT_WORDS)
        .count()
        * 2
        > rows.len())
    .then_some(column)
}
