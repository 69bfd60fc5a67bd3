//! Reading TiMBL's tables and list files.

use std::path::Path;

use encoding_rs::Encoding;
use instances::{Instances, LineFormat, LineLayout, Schema, TimblTable, read_lines};

use crate::error::Error;
use crate::flags::table::TableArguments;
use crate::host::Host;

/// The minimum row count at which a first row that differs from all others suggests a header.
const MIN_ROWS_FOR_HEADER_WARNING: usize = 20;

/// Reads a table without exemplar weights, as `-f` does.
///
/// # Errors
/// If the file cannot be read, is malformed or has no rows, or all rows have the same class.
pub fn read_training_table(
    host: &dyn Host,
    arguments: &TableArguments,
    path: &Path,
) -> Result<(Instances, Schema), Error> {
    let mut schema = Schema::default();
    let table = read_table(host, arguments, path, None, false, &mut schema)?;
    if schema.classes.len() < 2 {
        return Err(make_input_error(path, "all rows have the same class"));
    }
    Ok((table.instances, schema))
}

/// Reads a table with at least one row. `default_format` applies unless `arguments` names a format.
pub fn read_table(
    host: &dyn Host,
    arguments: &TableArguments,
    path: &Path,
    default_format: Option<LineFormat>,
    has_weights: bool,
    schema: &mut Schema,
) -> Result<TimblTable, Error> {
    let format = arguments
        .parse_format()
        .map_err(|message| Error::Usage(message.into()))?;
    let layout = LineLayout {
        format: format.or(default_format),
        class_field: arguments.class_field.map(|number| number - 1),
        has_weights,
    };
    let is_first_table = schema.features.is_empty();
    let text = host.read_text(path, arguments.encoding.map(Encoding::name))?;
    let table = read_lines(text.as_bytes(), layout, schema).map_err(|error| match error {
        instances::Error::Line { .. } if layout.format.is_none() => {
            make_input_error(path, &format!("{error}; -F names another format"))
        }
        error => make_input_error(path, &error.to_string()),
    })?;
    if table.instances.is_empty() {
        return Err(make_input_error(path, "there are no rows"));
    }
    if is_first_table && starts_with_header(&table.instances) {
        let name = format_input_name(path);
        host.warn(&format!(
            "{name}: the first line looks like a header, but is read as a row"
        ));
    }
    Ok(table)
}

/// Returns the trimmed, non-blank lines of a file with their line numbers.
pub fn read_list(
    host: &dyn Host,
    path: &Path,
    encoding: Option<&'static Encoding>,
) -> Result<Vec<(usize, String)>, Error> {
    let text = host.read_text(path, encoding.map(Encoding::name))?;
    let lines = (1..).zip(text.lines().map(|line| line.trim().to_owned()));
    Ok(lines.filter(|(_, line)| !line.is_empty()).collect())
}

fn make_input_error(path: &Path, message: &str) -> Error {
    Error::Input(format!("{}: {message}", format_input_name(path)))
}

fn format_input_name(path: &Path) -> String {
    if path.as_os_str() == "-" {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

/// Whether the first row's class and all its values occur nowhere else.
fn starts_with_header(instances: &Instances) -> bool {
    let rows = instances.rows().iter().zip(instances.classes());
    let is_unique = |(first, first_class): (&[_], _)| {
        rows.clone()
            .skip(1)
            .all(|(row, class)| class != first_class && row.iter().zip(first).all(|(a, b)| a != b))
    };
    instances.len() >= MIN_ROWS_FOR_HEADER_WARNING && rows.clone().next().is_some_and(is_unique)
}
