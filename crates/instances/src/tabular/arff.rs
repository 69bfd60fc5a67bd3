//! Weka's ARFF format, dense or sparse.

use std::borrow::Cow;

use super::build::build_table;
use super::error::quote_truncated;
use super::grid::{Column, Grid, check_width, lines};
use super::{DecimalMark, Table, TableError, TableOptions};
use crate::limits::MAX_TABLE_COLUMNS;
use crate::{FeatureKind, Symbol, UNKNOWN};

#[derive(PartialEq)]
enum Token<'a> {
    Bare(&'a str),
    Quoted(Cow<'a, str>),
    Open,
    Close,
}

/// Reads ARFF: nominal, numeric, string and date attributes, sparse rows, and row weights in braces.
/// Strings and dates are nominal.
///
/// # Errors
/// The first error, with its line.
pub fn read_arff(text: &str, options: &TableOptions) -> Result<Table, TableError> {
    let (mut grid, mut tokens) = (Grid::default(), Vec::new());
    let mut lines = lines(text);
    loop {
        let Some((content, line)) = lines.next() else {
            return Err(TableError::new(
                "there is no @data line, so this is not a whole ARFF file",
            ));
        };
        let is_data = tokenize(content, &mut tokens)
            .and_then(|()| parse_declaration(&mut grid, &tokens, line));
        if is_data.map_err(|error| error.at_line(line))? {
            break;
        }
    }
    // A small file of sparse rows can stand for a huge table.
    let sparse_rows = lines
        .clone()
        .filter(|line| line.0.trim_start().starts_with('{'));
    grid.check_rows(sparse_rows.count())?;
    let mut zeros = None;
    for (content, line) in lines {
        let pushed = tokenize(content, &mut tokens)
            .and_then(|()| push(&mut grid, &tokens, &mut zeros, line));
        pushed.map_err(|error| error.at_line(line))?;
    }
    let options = TableOptions {
        decimal: Some(DecimalMark::Point),
        ..options.clone()
    };
    build_table(grid, &options)
}

/// Parses a header line, and returns whether it was `@data`.
fn parse_declaration(grid: &mut Grid, tokens: &[Token], line: usize) -> Result<bool, TableError> {
    let Some((keyword, rest)) = tokens.split_first() else {
        return Ok(false);
    };
    match (keyword.text().to_ascii_lowercase().as_str(), rest) {
        ("@relation", _) => {}
        ("@data", []) if !grid.columns.is_empty() => return Ok(true),
        ("@attribute", [name, Token::Open, values @ .., Token::Close]) => {
            grid.add_column(Column::closed(
                name.text(),
                values.iter().map(Token::text),
                line,
            ))?;
        }
        ("@attribute", [name, kind, ..]) => {
            let kind = match kind.text().to_ascii_lowercase().as_str() {
                "numeric" | "real" | "integer" => FeatureKind::Numeric,
                "string" => FeatureKind::Nominal,
                "date" => {
                    let warning = format!(
                        "the dates in column {} are read as names, without their order",
                        quote_truncated(name.text())
                    );
                    grid.warnings.push(super::TableWarning::new(warning));
                    FeatureKind::Nominal
                }
                _ => {
                    return Err(TableError::new(format!(
                        "the type of {} is {}, but must be numeric, string, date or {{values}} on one line; a name with spaces needs quotes",
                        quote_truncated(name.text()),
                        quote_truncated(kind.text())
                    )));
                }
            };
            grid.add_column(Column::new(name.text(), Some(kind)))?;
        }
        (found, _) => {
            return Err(TableError::new(format!(
                "expected @attribute with a name and a type, or after those @data, but found {}",
                quote_truncated(found)
            )));
        }
    }
    Ok(false)
}

/// Appends a data row. `zeros` caches the default row of sparse rows.
fn push(
    grid: &mut Grid,
    tokens: &[Token],
    zeros: &mut Option<Vec<Symbol>>,
    line: usize,
) -> Result<(), TableError> {
    let tokens = match tokens {
        [] => return Ok(()),
        [row @ .., Token::Open, weight, Token::Close] if !row.is_empty() => {
            let number = weight
                .text()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite() && *number >= 0.0);
            grid.weights.resize(grid.n_rows(), 1.0);
            grid.weights.push(number.ok_or_else(|| {
                TableError::new(format!(
                    "the weight {} is not a number of 0 or more",
                    quote_truncated(weight.text())
                ))
            })?);
            row
        }
        row => row,
    };
    let (cells, is_sparse) = match tokens {
        [Token::Open, pairs @ .., Token::Close] => (pairs, true),
        cells => (cells, false),
    };
    if cells
        .iter()
        .any(|cell| matches!(cell, Token::Open | Token::Close))
    {
        return Err(TableError::new(
            "found a brace that is not closed or needs quotes",
        ));
    }
    if !is_sparse {
        return grid.push_row(cells.iter().map(Token::cell), line);
    }
    let start = grid.cells.len();
    let zero = |column: &mut Column| match column.kind {
        Some(FeatureKind::Numeric) => column.intern(Some("0"), line).unwrap_or(UNKNOWN),
        _ if column.is_closed && !column.values.is_empty() => 0,
        _ => UNKNOWN,
    };
    grid.cells
        .extend(&*zeros.get_or_insert_with(|| grid.columns.iter_mut().map(zero).collect()));
    grid.lines.push(line);
    let mut min_index = 0;
    for pair in cells.chunks(2) {
        let position = pair[0].text().parse().ok();
        let (Some(position), [_, cell]) = (
            position.filter(|position| (min_index..grid.columns.len()).contains(position)),
            pair,
        ) else {
            return Err(TableError::new(format!(
                "at {}: a sparse row holds pairs of a column and a value, with columns ascending from 0 to {}",
                quote_truncated(pair[0].text()),
                grid.columns.len() - 1
            )));
        };
        grid.cells[start + position] = grid.columns[position].intern(cell.cell(), line)?;
        min_index = position + 1;
    }
    Ok(())
}

impl Token<'_> {
    fn text(&self) -> &str {
        match self {
            Self::Bare(text) => text,
            Self::Quoted(text) => text,
            Self::Open => "{",
            Self::Close => "}",
        }
    }

    fn cell(&self) -> Option<&str> {
        (*self != Self::Bare("?")).then(|| self.text())
    }
}

/// As in Weka, both commas and white space separate tokens, and `%` starts a comment.
fn tokenize<'a>(line: &'a str, tokens: &mut Vec<Token<'a>>) -> Result<(), TableError> {
    tokens.clear();
    let mut rest = line;
    while let Some(first) = rest.bytes().next() {
        let length = match first {
            b'%' => break,
            b',' | b' ' | b'\t' => 1,
            b'{' | b'}' => {
                tokens.push(if first == b'{' {
                    Token::Open
                } else {
                    Token::Close
                });
                1
            }
            b'\'' | b'"' => {
                let (text, length) = unquote(rest, char::from(first)).ok_or_else(|| {
                    TableError::new(format!(
                        "the quote in {} is not closed",
                        quote_truncated(rest)
                    ))
                })?;
                tokens.push(Token::Quoted(text));
                length
            }
            _ => {
                let end = rest
                    .bytes()
                    .position(|byte| matches!(byte, b',' | b' ' | b'\t' | b'{' | b'}' | b'%'));
                let length = end.unwrap_or(rest.len());
                tokens.push(Token::Bare(&rest[..length]));
                length
            }
        };
        rest = &rest[length..];
        // A sparse row has two tokens a column. Only a declaration of values may be longer.
        if tokens.len() > 2 * MAX_TABLE_COLUMNS + 5 && !tokens[0].text().starts_with('@') {
            check_width(tokens.len())?;
        }
    }
    Ok(())
}

/// The text between the quotes that `literal` starts with, and the length including them.
fn unquote(literal: &str, quote: char) -> Option<(Cow<'_, str>, usize)> {
    let end = 1 + literal[1..].find([quote, '\\'])?;
    if literal[end..].starts_with(quote) {
        return Some((Cow::Borrowed(&literal[1..end]), end + 1));
    }
    let (mut text, mut letters) = (literal[1..end].to_owned(), literal[end..].chars());
    loop {
        match letters.next()? {
            '\\' => text.push(match letters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                escaped => escaped,
            }),
            letter if letter == quote => {
                return Some((Cow::Owned(text), literal.len() - letters.as_str().len()));
            }
            letter => text.push(letter),
        }
    }
}
