//! C4.5's pair of files: `.names` declares the columns, and `.data` or `.test` holds the rows.

use std::borrow::Cow;

use super::build::build_table;
use super::error::quote_truncated;
use super::grid::{Column, Grid, check_width, lines};
use super::{DecimalMark, Table, TableError, TableOptions};
use crate::FeatureKind;

/// The declarations of a C4.5 `.names` file.
#[derive(Clone, Debug)]
pub struct C45Names {
    /// The declared columns, without rows.
    grid: Grid,
}

/// A list such as `yes, no.`, or one with a name such as `age: continuous.`
#[derive(Default)]
struct Entry<'a> {
    name: Option<Cow<'a, str>>,
    words: Vec<Cow<'a, str>>,
    line: usize,
}

impl C45Names {
    /// Parses the classes, or the name of the class column as in C5.0, and then each column:
    /// `continuous`, a list of values, `discrete N`, `symbolic`, `set`, `label` or `ignore`.
    ///
    /// # Errors
    /// The first error, with its line.
    pub fn parse(text: &str) -> Result<Self, TableError> {
        let mut entries = parse_entries(text).into_iter();
        let classes = entries
            .next()
            .ok_or_else(|| TableError::new("the names file declares nothing"))?;
        if classes.name.is_some() {
            return Err(
                TableError::new("expected the classes first, such as `yes, no.`")
                    .at_line(classes.line),
            );
        }
        let mut grid = Grid::default();
        for entry in entries {
            (column(&entry).and_then(|column| grid.add_column(column)))
                .map_err(|error| error.at_line(entry.line))?;
        }
        if let [name] = &classes.words[..] {
            grid.class = grid.position(name);
        }
        if grid.class.is_none() {
            let mut name = "class".to_owned();
            while grid.position(&name).is_some() {
                name.push('_');
            }
            grid.class = Some(grid.columns.len());
            grid.add_column(Column::closed(
                &name,
                classes.words.iter().map(|word| &**word),
                classes.line,
            ))?;
        }
        Ok(Self { grid })
    }

    /// Reads rows of values separated by commas, each with an optional full stop. `?` is missing.
    ///
    /// # Errors
    /// The first error, with its line.
    pub fn read(&self, text: &str, options: &TableOptions) -> Result<Table, TableError> {
        let (mut grid, mut cells) = (self.grid.clone(), Vec::new());
        for (mut rest, line) in lines(text) {
            cells.clear();
            loop {
                let (cell, end) = next_word(&mut rest, |byte, after| {
                    byte == b',' || (byte == b'.' && is_at_line_end(after))
                });
                let is_empty_line = cells.is_empty() && cell.is_empty() && end.is_none();
                cells.extend((!is_empty_line).then_some(cell));
                check_width(cells.len()).map_err(|error| error.at_line(line))?;
                if end != Some(b',') {
                    break;
                }
            }
            if !cells.is_empty() {
                let known = cells
                    .iter()
                    .map(|cell| Some(&**cell).filter(|cell| !matches!(*cell, "?" | "")));
                grid.push_row(known, line)?;
            }
        }
        let options = TableOptions {
            decimal: Some(DecimalMark::Point),
            ..options.clone()
        };
        build_table(grid, &options)
    }
}

fn column(entry: &Entry) -> Result<Column, TableError> {
    let (Some(name), [first, others @ ..]) = (&entry.name, &entry.words[..]) else {
        let found = entry
            .name
            .iter()
            .chain(&entry.words)
            .next()
            .map_or("", |word| word);
        let message = format!(
            "expected `name: type.` or `name: value, value.`, but found {}",
            quote_truncated(found)
        );
        return Err(TableError::new(message));
    };
    let open = |kind| Column::new(name, Some(kind));
    Ok(match first.to_ascii_lowercase().as_str() {
        _ if !others.is_empty() => {
            Column::closed(name, entry.words.iter().map(|word| &**word), entry.line)
        }
        "continuous" => open(FeatureKind::Numeric),
        "set" => open(FeatureKind::Set),
        "symbolic" => open(FeatureKind::Nominal),
        word if word.starts_with("discrete") => open(FeatureKind::Nominal),
        "ignore" | "label" => Column {
            is_ignored: true,
            ..open(FeatureKind::Nominal)
        },
        _ => Column::closed(name, [&**first].into_iter(), entry.line),
    })
}

/// An entry ends at a full stop before a blank, or with a line that does not end in a comma or colon.
fn parse_entries(text: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut entry) = (Vec::new(), Entry::default());
    for (mut rest, line) in lines(text) {
        while !is_at_line_end(rest) {
            if entry.line == 0 {
                entry.line = line;
            }
            let takes_name = entry.name.is_none() && entry.words.is_empty();
            let (word, end) = next_word(&mut rest, |byte, after| match byte {
                b':' => takes_name,
                b'.' => is_at_line_end(after) || after.starts_with([' ', '\t']),
                _ => byte == b',',
            });
            match end {
                Some(b':') => entry.name = Some(word),
                _ if word.is_empty() => {}
                _ => entry.words.push(word),
            }
            if matches!(end, None | Some(b'.')) {
                entries.push(std::mem::take(&mut entry));
            }
        }
    }
    entries.extend((entry.line > 0).then_some(entry));
    entries
}

/// Whether `rest` is blank or a `|` comment.
fn is_at_line_end(rest: &str) -> bool {
    matches!(rest.trim_start().bytes().next(), None | Some(b'|'))
}

/// Consumes a word from `rest`, and the byte for which `ends(byte, following_text)` is true. The word also ends with
/// the line or at a `|` comment. A backslash escapes the next character.
fn next_word<'a>(
    rest: &mut &'a str,
    ends: impl Fn(u8, &str) -> bool,
) -> (Cow<'a, str>, Option<u8>) {
    let (line, mut is_escaped) = (*rest, false);
    let stop = line.bytes().enumerate().find(|&(position, byte)| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        !was_escaped
            && (byte == b'|' || (byte.is_ascii_punctuation() && ends(byte, &line[position + 1..])))
    });
    let word = line[..stop.map_or(line.len(), |stop| stop.0)].trim();
    let stop = stop.filter(|stop| stop.1 != b'|');
    *rest = stop.map_or("", |stop| &line[stop.0 + 1..]);
    let word = if word.contains('\\') {
        let parts: Vec<String> = word
            .split("\\\\")
            .map(|part| part.replace('\\', ""))
            .collect();
        Cow::Owned(parts.join("\\"))
    } else {
        Cow::Borrowed(word)
    };
    (word, stop.map(|stop| stop.1))
}
