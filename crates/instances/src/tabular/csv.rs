//! Reads CSV as spreadsheets export it and as it is typed by hand.

use super::build::build_table;
use super::csv_dialect::{CsvDialect, Records, count_filled, trim_cell};
use super::error::quote_truncated;
use super::grid::{Column, Grid, check_width};
use super::{Table, TableError, TableOptions, TableWarning};

/// Reads CSV. The separator, a title above the table, the header, the decimal mark and the numeric
/// columns are found from the text unless `options` give them. Without a header the columns are
/// called `f1`, `f2` and so on.
///
/// # Errors
/// The first error or ambiguity, with its line.
pub fn read_csv(text: &str, options: &TableOptions) -> Result<Table, TableError> {
    let text = text.trim_start_matches('\u{feff}');
    let dialect = CsvDialect::detect(text, options)?;
    let missing = options.missing.as_deref().unwrap_or("?");
    let mut grid = Grid::default();
    grid.may_use_decimal_comma = dialect.separator != b',';
    if let Some((title, line)) = &dialect.title {
        (grid.warnings).push(TableWarning::new(format!(
            "skipped {} on line {line}, and any other lines above the table, as a title",
            quote_truncated(title)
        )));
    }
    let header = dialect.header.as_deref();
    let name = |position: usize| {
        header
            .and_then(|names| names.get(position))
            .filter(|name| !name.is_empty())
    };
    for position in 0..dialect.width {
        let name = name(position)
            .cloned()
            .unwrap_or_else(|| format!("f{}", position + 1));
        (grid.add_column(Column::new(&name, None)))
            .map_err(|error| error.at_line(dialect.first_line))?;
    }

    let mut records = Records::new(text, dialect.separator);
    while let Some((record, line)) = records.next()? {
        check_width(record.len()).map_err(|error| error.at_line(line))?;
        let filled = count_filled(record);
        // Files that were joined repeat their header.
        let is_header = |names: &[String]| record.iter().take(filled).map(trim_cell).eq(names);
        if line < dialect.first_line || filled == 0 || header.is_some_and(is_header) {
            continue;
        }
        // Spreadsheets pad rows with empty cells.
        let n_fields = record.len().min(filled.max(dialect.width));
        let cells = (0..n_fields).map(|position| Some(trim_cell(&record[position])));
        grid.push_row(
            cells.map(|cell| cell.filter(|cell| !cell.is_empty() && *cell != missing)),
            line,
        )?;
        if record[n_fields - 1].contains(['\n', '\r']) && !records.has_balanced_quotes() {
            return Err(TableError::new("a quote is not closed").at_line(line));
        }
    }

    for (position, column) in grid.columns.iter_mut().enumerate() {
        // Pandas and R write the row numbers under no name.
        let is_index = header.is_some() && position == 0;
        if name(position).is_none() && (is_index || column.values.is_empty()) {
            column.is_ignored = true;
            if !column.values.is_empty() {
                grid.warnings.push(TableWarning::new(
                    "left out the first column, which has no name",
                ));
            }
        }
    }
    build_table(grid, options)
}
