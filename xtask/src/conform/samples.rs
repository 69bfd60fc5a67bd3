//! The tables that cases are sampled from, and their rows in each input format.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::corpora::{self, format_fetch_command};
use crate::peers::timbl::{DIMIN, format_windows};

/// The features, then the class.
pub type Row = Vec<String>;

pub struct SampleTable {
    pub name: &'static str,
    pub rows: Vec<Row>,
}

const UCI: [&str; 6] = ["credit.g", "iris", "mushroom", "nursery", "soybean", "vote"];
const CORPORA: [(&str, &str); 2] = [
    ("genia", "genia/genia.test"),
    ("conll2000", "conll2000/test.txt"),
];

/// Samples are drawn from this many windows, so that words recur in them.
const N_WINDOWS: usize = 2000;

/// Values are truncated to this length, TiMBL's limit for a Compact field.
const MAX_VALUE_LENGTH: usize = 32;

pub fn load_tables(data: &Path) -> Result<Vec<SampleTable>> {
    let dimin = fs::read_to_string(format!("{DIMIN}.train"))
        .context("cannot read dimin; install Debian's package `timbl`")?;
    let mut tables = vec![parse_table("dimin", dimin.lines(), ',')];
    for name in UCI {
        let path = data.join(format!("uci/{name}.arff"));
        let text = fs::read_to_string(&path).with_context(|| {
            format!(
                "cannot read {}; get it with `{}`",
                path.display(),
                format_fetch_command(data)
            )
        })?;
        tables.push(parse_table(
            name,
            text.lines()
                .filter(|line| line.contains(',') && !line.starts_with(['%', '@'])),
            ',',
        ));
    }
    for (name, file) in CORPORA {
        let windows = format_windows(&corpora::read(&data.join(file), None)?);
        tables.push(parse_table(
            name,
            windows.iter().take(N_WINDOWS).map(String::as_str),
            ' ',
        ));
    }
    Ok(tables)
}

/// Replaces the special characters of every format, so that any table can be written in any format.
fn parse_table<'a>(
    name: &'static str,
    lines: impl Iterator<Item = &'a str>,
    separator: char,
) -> SampleTable {
    let sanitise = |character: char| match character {
        ' ' | ',' | '\\' | '(' | ')' | '%' | '@' => char::from(b'A' + character as u8 % 26),
        _ if !character.is_ascii() => '~',
        _ => character,
    };
    let row = |line: &str| {
        line.split(separator)
            .map(|field| {
                field
                    .trim()
                    .chars()
                    .take(MAX_VALUE_LENGTH)
                    .map(sanitise)
                    .collect()
            })
            .collect()
    };
    SampleTable {
        name,
        rows: lines.map(row).collect(),
    }
}

/// A row without its line end. `length` is that of a Compact field.
pub fn format_row(row: &[String], format: &str, length: usize) -> String {
    let (class, values) = (&row[row.len() - 1], &row[..row.len() - 1]);
    let present = (1..).zip(values).filter(|(_, value)| *value != "0");
    match format {
        "Columns" => row.join(" "),
        "Tabbed" => row.join("\t"),
        "Compact" => row
            .iter()
            .map(|field| format!("{field:_>length$}"))
            .collect(),
        "Sparse" => {
            present
                .map(|(number, value)| format!("({number},{value})"))
                .collect::<String>()
                + class
        }
        "Binary" => {
            present
                .map(|(number, _)| format!("{number},"))
                .collect::<String>()
                + class
                + "."
        }
        _ => row.join(",") + ".",
    }
}
