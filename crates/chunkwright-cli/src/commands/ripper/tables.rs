//! Detecting the format of a table, and reading it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueEnum, builder::BoolishValueParser};
use instances::{
    C45Names, DecimalMark, FeatureKind, Table, TableError, TableOptions, TableSchema, UNKNOWN,
    read_arff, read_csv,
};

use crate::common::hints::append_table_hints;
use crate::common::{input, messages};

const COLUMNS_HEADING: &str = "Columns (by name, or by number from 1)";
const READING_HEADING: &str = "Reading (detected unless given)";

#[derive(Args)]
pub struct TableArguments {
    /// The class [default: the last column]
    #[arg(short, long, value_name = "COLUMN", help_heading = COLUMNS_HEADING)]
    class: Option<String>,
    /// The weight of each row
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS_HEADING)]
    weight: Option<String>,
    /// Leave this column out; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS_HEADING)]
    ignore: Vec<String>,
    /// Read this column as names, even if they look like numbers; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS_HEADING)]
    nominal: Vec<String>,
    /// Read this column as numbers; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS_HEADING)]
    numeric: Vec<String>,
    /// Read this column as sets of words; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS_HEADING)]
    set: Vec<String>,
    /// The format of the tables
    #[arg(long, help_heading = READING_HEADING)]
    format: Option<Format>,
    /// The C4.5 names file [default: the one beside a .data or .test file]
    #[arg(long, value_name = "FILE", conflicts_with = "format", help_heading = READING_HEADING)]
    names: Option<PathBuf>,
    /// The text encoding, such as latin1 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME", help_heading = READING_HEADING)]
    encoding: Option<String>,
    /// What separates CSV fields: comma, semicolon, tab, space or any one sign
    #[arg(long, value_name = "NAME", value_parser = parse_separator, help_heading = READING_HEADING)]
    separator: Option<u8>,
    /// The decimal mark in CSV
    #[arg(long, value_name = "point|comma", value_parser = parse_decimal_mark, help_heading = READING_HEADING)]
    decimal: Option<DecimalMark>,
    /// Whether the first CSV row names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true, help_heading = READING_HEADING)]
    header: Option<bool>,
    /// What stands for a missing value in CSV, besides an empty cell [default: ?]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = READING_HEADING)]
    missing: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Arff,
    Csv,
    C45,
}

/// Reads the training table and then the test table, which may rely on the same C4.5 names.
pub struct Reader<'a> {
    arguments: &'a TableArguments,
    names: Option<C45Names>,
}

impl TableArguments {
    /// The C4.5 names file of `table`, if it has one.
    pub fn find_names_file(&self, table: &Path) -> Option<PathBuf> {
        let sibling = table.with_extension("names");
        let is_c45 = match self.format {
            Some(format) => format == Format::C45,
            None => matches!(get_extension(table).as_str(), "data" | "test" | "names"),
        };
        (self.names.clone()).or((is_c45 && sibling.exists()).then_some(sibling))
    }

    fn to_options(&self, like: Option<&TableSchema>) -> TableOptions {
        let kinds = [
            (&self.nominal, FeatureKind::Nominal),
            (&self.numeric, FeatureKind::Numeric),
            (&self.set, FeatureKind::Set),
        ];
        let kinds = (kinds.into_iter())
            .flat_map(|(names, kind)| names.iter().map(move |name| (name.clone(), kind)));
        TableOptions {
            class: self.class.clone(),
            weight: self.weight.clone(),
            ignore: self.ignore.clone(),
            kinds: kinds.collect(),
            like: like.cloned(),
            separator: self.separator,
            decimal: self.decimal,
            header: self.header,
            missing: self.missing.clone(),
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(arguments: &'a TableArguments) -> Self {
        Self {
            arguments,
            names: None,
        }
    }

    /// Reads a table, and logs its size, feature kinds and warnings.
    pub fn read(&mut self, path: &Path, like: Option<&TableSchema>) -> Result<Table> {
        let (arguments, path) = (self.arguments, &resolve_data_file(path));
        let text = input::read_text(path, arguments.encoding.as_deref())?;
        let format = arguments.format.or_else(|| detect_format(path, &text));
        if let Some(names) = arguments
            .find_names_file(path)
            .filter(|_| self.names.is_none())
        {
            let parsed = C45Names::parse(&input::read_text(&names, arguments.encoding.as_deref())?);
            let hint = "if it is only a description, use --format csv";
            self.names = Some(parsed.map_err(|error| {
                make_file_error(&names, format!("{}; {hint}", format_table_error(&error)))
            })?);
        }
        let options = arguments.to_options(like);
        let table = match (format, &self.names) {
            (Some(Format::Arff), _) => read_arff(&text, &options),
            (Some(Format::Csv), _) | (None, None) => read_csv(&text, &options),
            (_, Some(names)) => names.read(&text, &options),
            (_, None) => bail!(
                "{} has no names file beside it; use --names",
                input::format_name(path)
            ),
        };
        let table = table.map_err(|error| make_file_error(path, format_table_error(&error)))?;
        log_table(&input::format_name(path), &table);
        Ok(table)
    }
}

/// Resolves a C4.5 stem or `.names` path to the `.data` file. Any other `path` is returned unchanged.
pub fn resolve_data_file(path: &Path) -> PathBuf {
    let data = path.with_extension("data");
    let is_stem =
        path.extension().is_none() && !input::is_stdio(path) && !path.is_file() && data.exists();
    if is_stem || get_extension(path) == "names" {
        data
    } else {
        path.to_owned()
    }
}

/// Prefixes `error`, which may start with a line number, with the name of `path`.
pub fn make_file_error(path: &Path, error: impl Display) -> anyhow::Error {
    let message = error.to_string();
    let delimiter = if message.starts_with("line ") {
        ','
    } else {
        ':'
    };
    anyhow!("{}{delimiter} {message}", input::format_name(path))
}

fn format_table_error(error: &TableError) -> String {
    append_table_hints(&error.located_message(), &error.hints())
}

fn detect_format(path: &Path, text: &str) -> Option<Format> {
    let first = (text.split(['\n', '\r']).map(str::trim))
        .find(|line| !line.is_empty() && !line.starts_with('%'));
    let keyword = first
        .and_then(|line| line.split_whitespace().next())
        .unwrap_or_default();
    match (
        get_extension(path).as_str(),
        keyword.to_ascii_lowercase().as_str(),
    ) {
        ("arff", _) | (_, "@relation" | "@attribute") => Some(Format::Arff),
        ("csv" | "tsv", _) => Some(Format::Csv),
        _ => None,
    }
}

fn get_extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn log_table(name: &str, table: &Table) {
    let TableSchema { schema, class_name } = &table.heading;
    let count_features = |kind| {
        schema
            .features
            .iter()
            .filter(|feature| feature.kind == kind)
            .count()
    };
    let n_rows = table.instances.len();
    let n_unlabelled = table
        .instances
        .classes()
        .iter()
        .filter(|&&class| class == UNKNOWN)
        .count();
    messages::log_note(format_args!(
        "{name}: {n_rows} rows; {} nominal, {} numeric and {} set-valued features; {}class {class_name:?}",
        count_features(FeatureKind::Nominal),
        count_features(FeatureKind::Numeric),
        count_features(FeatureKind::Set),
        if n_unlabelled == n_rows { "no " } else { "" },
    ));
    for warning in &table.warnings {
        let warning = append_table_hints(warning.message(), warning.hints());
        messages::log_warning(format_args!("{name}: {warning}"));
    }
    if (1..n_rows).contains(&n_unlabelled) {
        messages::log_warning(format_args!(
            "{name}: rows without a class are neither learned from nor scored: {n_unlabelled}"
        ));
    }
}

fn parse_separator(name: &str) -> Result<u8, &'static str> {
    match name.as_bytes() {
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected comma, semicolon, tab, space or one sign"),
    }
}

fn parse_decimal_mark(name: &str) -> Result<DecimalMark, &'static str> {
    match name {
        "point" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("expected point or comma"),
    }
}
