//! Converts a grid of text to features, classes and weights.

use std::mem::take;

use super::error::quote_truncated;
use super::grid::{Column, Grid};
use super::number_format::{ParsedNumber, find_code, parse_values, resolve_numbers};
use super::warnings::collect_warnings;
use super::{Table, TableError, TableOptions, TableSchema, TableWarning};
use crate::{FastMap, Feature, FeatureKind, Instances, Rows, Symbol, UNKNOWN, Vocabulary};

/// A class column with more values than this, and more than half the row count, is an error.
const MAX_LIKELY_CLASSES: usize = 100;

/// The indices of the grid's columns, by role.
struct Roles {
    features: Vec<usize>,
    class: Option<usize>,
    weight: Option<usize>,
}

/// For each column of the grid, the number of each value if the column is numeric.
type Numbers = Vec<Option<Vec<Option<f64>>>>;

pub fn build_table(mut grid: Grid, options: &TableOptions) -> Result<Table, TableError> {
    if grid.n_rows() == 0 {
        return Err(TableError::new("the table has no rows"));
    }
    let (roles, mut heading) = match &options.like {
        Some(heading) => (
            match_training_roles(&mut grid, heading, options)?,
            heading.clone(),
        ),
        None => assign_training_roles(&mut grid, options)?,
    };
    mark_code_columns(&mut grid, &roles);
    let numbers = read_numbers(&grid, &roles, options)?;
    let weights = compute_weights(&mut grid, roles.weight, &numbers)?;

    let mut symbol_maps = Vec::new();
    for (feature, &position) in heading.schema.features.iter_mut().zip(&roles.features) {
        let numbers = numbers[position].as_deref();
        symbol_maps.push(intern_values(&mut grid.columns[position], numbers, feature));
    }
    let map_symbol =
        |symbol_map: &[Symbol], cell: Symbol| *symbol_map.get(cell as usize).unwrap_or(&UNKNOWN);
    let classes = match roles.class {
        Some(position) => {
            let symbol_map = merge_vocabulary(
                take(&mut grid.columns[position].values),
                &mut heading.schema.classes,
            );
            (grid
                .cells_of(position)
                .map(|cell| map_symbol(&symbol_map, cell)))
            .collect()
        }
        None => vec![UNKNOWN; grid.n_rows()],
    };
    let internal = |error: crate::Error| TableError::new(error.to_string());
    let mut rows = Rows::with_capacity(roles.features.len(), grid.n_rows());
    let mut row = Vec::new();
    for cells in grid.cells.chunks(grid.columns.len()) {
        row.clear();
        let sources = symbol_maps.iter().zip(&roles.features);
        row.extend(sources.map(|(symbol_map, &position)| map_symbol(symbol_map, cells[position])));
        rows.push(&row).map_err(internal)?;
    }
    let instances = Instances::new(rows, classes).map_err(internal)?;
    (grid.warnings).extend(collect_warnings(
        &heading,
        &instances,
        options.like.as_ref(),
    ));
    Ok(Table {
        heading,
        instances,
        weights,
        warnings: grid.warnings,
    })
}

/// The roles and the heading of a table to learn from.
fn assign_training_roles(
    grid: &mut Grid,
    options: &TableOptions,
) -> Result<(Roles, TableSchema), TableError> {
    for (name, kind) in &options.kinds {
        let position = find_column(grid, name)?;
        grid.columns[position].kind = Some(*kind);
    }
    for name in &options.ignore {
        let position = find_column(grid, name)?;
        grid.columns[position].is_ignored = true;
    }
    let named = |name: &Option<String>| {
        name.as_ref()
            .map(|name| find_column(grid, name))
            .transpose()
    };
    let weight = named(&options.weight)?;
    let is_free =
        |position: &usize| !grid.columns[*position].is_ignored && Some(*position) != weight;
    let mut features: Vec<usize> = (0..grid.columns.len()).filter(is_free).collect();
    let class = named(&options.class)?
        .or(grid.class)
        .or(features.last().copied());
    features.retain(|&position| Some(position) != class);
    let Some(class) = class.filter(|_| !features.is_empty() && class != weight) else {
        return Err(TableError::new(
            "the table needs a column for the class and another for a feature",
        ));
    };
    let (class_name, n_classes) = (
        grid.columns[class].name.clone(),
        grid.columns[class].values.len(),
    );
    if n_classes > MAX_LIKELY_CLASSES.max(grid.n_rows() / 2) {
        return Err(TableError::new(format!(
            "column {} has {n_classes} values in {} rows, so it holds measurements or names rather than classes",
            quote_truncated(&class_name),
            grid.n_rows()
        ))
        .with_hint("class", "name the class column"));
    }
    let mut heading = TableSchema {
        class_name,
        ..TableSchema::default()
    };
    heading
        .schema
        .features
        .extend(features.iter().map(|&position| Feature {
            name: grid.columns[position].name.clone(),
            kind: grid.columns[position].kind.unwrap_or_default(),
            ..Feature::default()
        }));
    let class = Some(class);
    Ok((
        Roles {
            features,
            class,
            weight,
        },
        heading,
    ))
}

/// The roles in a table that should have the columns of `heading`.
fn match_training_roles(
    grid: &mut Grid,
    heading: &TableSchema,
    options: &TableOptions,
) -> Result<Roles, TableError> {
    let folded = grid.columns.iter().map(|column| column.name.to_lowercase());
    let folded: FastMap<String, usize> = folded.zip(0..).collect();
    let position = |name: &str| {
        grid.position(name)
            .or_else(|| folded.get(&name.to_lowercase()).copied())
    };
    let features = heading.schema.features.iter().map(|feature| {
        position(&feature.name).ok_or_else(|| {
            let name = quote_truncated(&feature.name);
            TableError::new(format!(
                "there is no column {name}, which the training table has"
            ))
        })
    });
    let roles = Roles {
        features: features.collect::<Result<_, _>>()?,
        class: position(&heading.class_name),
        weight: (options.weight.as_ref()).and_then(|name| find_column(grid, name).ok()),
    };
    let mut used: Vec<usize> = (roles
        .features
        .iter()
        .copied()
        .chain(roles.class)
        .chain(roles.weight))
    .collect();
    used.sort_unstable();
    if let Some(pair) = used.windows(2).find(|pair| pair[0] == pair[1]) {
        let name = quote_truncated(&grid.columns[pair[0]].name);
        return Err(TableError::new(format!(
            "column {name} stands for two columns of the training table"
        )));
    }
    for (feature, &position) in heading.schema.features.iter().zip(&roles.features) {
        grid.columns[position].kind = Some(feature.kind);
    }
    Ok(roles)
}

fn find_column(grid: &Grid, name: &str) -> Result<usize, TableError> {
    let columns = &grid.columns;
    let numbered = || {
        name.parse::<usize>()
            .ok()?
            .checked_sub(1)
            .filter(|&position| position < columns.len())
    };
    let folded = || {
        columns
            .iter()
            .position(|column| column.name.eq_ignore_ascii_case(name))
    };
    grid.position(name)
        .or_else(folded)
        .or_else(numbered)
        .ok_or_else(|| {
            let names: Vec<String> = columns
                .iter()
                .take(20)
                .map(|column| quote_truncated(&column.name))
                .collect();
            let more = if names.len() < columns.len() {
                ", ..."
            } else {
                ""
            };
            TableError::new(format!(
                "there is no column {}, only {}{more}",
                quote_truncated(name),
                names.join(", ")
            ))
        })
}

/// Makes each undeclared column of codes nominal, since as numbers `01234` and `1234` would be one value.
fn mark_code_columns(grid: &mut Grid, roles: &Roles) {
    for &position in &roles.features {
        let column = &mut grid.columns[position];
        if column.kind.is_none()
            && let Some(code) = find_code(column)
        {
            let message = format!(
                "column {} is nominal because {} has leading zeros",
                quote_truncated(&column.name),
                quote_truncated(code)
            );
            grid.warnings
                .push(TableWarning::new(message).with_hint("numeric", "read it as numbers"));
            column.kind = Some(FeatureKind::Nominal);
        }
    }
}

fn read_numbers(grid: &Grid, roles: &Roles, options: &TableOptions) -> Result<Numbers, TableError> {
    let mut parsed_columns = vec![None; grid.columns.len()];
    for position in roles.features.iter().copied().chain(roles.weight) {
        let column = &grid.columns[position];
        let is_declared_numeric =
            column.kind == Some(FeatureKind::Numeric) || Some(position) == roles.weight;
        if is_declared_numeric || column.kind.is_none() {
            parsed_columns[position] = parse_values(column, is_declared_numeric)?;
        }
    }
    // A column whose decimal mark is ambiguous uses that of the other columns, if they agree.
    let find_decimal_mark =
        |parsed_values: &Vec<ParsedNumber>| parsed_values.iter().find_map(|parsed| parsed.mark());
    let mut marks = parsed_columns
        .iter()
        .flatten()
        .filter_map(find_decimal_mark);
    let common = marks
        .next()
        .filter(|&first| marks.all(|mark| mark == first));
    let read = |(column, parsed_values): (&Column, &Option<Vec<ParsedNumber>>)| {
        let read = parsed_values.as_ref().map(|parsed_values| {
            let mark = options
                .decimal
                .or(find_decimal_mark(parsed_values))
                .or(common);
            resolve_numbers(column, parsed_values, mark, !grid.may_use_decimal_comma)
        });
        read.transpose()
    };
    grid.columns.iter().zip(&parsed_columns).map(read).collect()
}

/// The format's own weights times those in the weight column.
fn compute_weights(
    grid: &mut Grid,
    position: Option<usize>,
    numbers: &Numbers,
) -> Result<Option<Vec<f64>>, TableError> {
    if grid.weights.is_empty() && position.is_none() {
        return Ok(None);
    }
    let mut weights = take(&mut grid.weights);
    weights.resize(grid.n_rows(), 1.0);
    if let Some(position) = position {
        let (column, numbers) = (
            &grid.columns[position],
            numbers[position].as_deref().unwrap_or_default(),
        );
        for (row_idx, (weight, cell)) in weights.iter_mut().zip(grid.cells_of(position)).enumerate()
        {
            match numbers.get(cell as usize) {
                Some(Some(number)) if *number >= 0.0 && (*weight * number).is_finite() => {
                    *weight *= number
                }
                Some(_) => {
                    return Err(column
                        .build_value_error(cell, "but a weight is a finite number of 0 or more"));
                }
                None => {
                    let message = format!(
                        "column {} gives this row no weight",
                        quote_truncated(&column.name)
                    );
                    return Err(TableError::new(message).at_line(grid.lines[row_idx]));
                }
            }
        }
    }
    Ok(Some(weights))
}

/// Adds a column's values to `feature`, and returns the symbol that each has there.
fn intern_values(
    column: &mut Column,
    numbers: Option<&[Option<f64>]>,
    feature: &mut Feature,
) -> Vec<Symbol> {
    let values = take(&mut column.values);
    let Some(numbers) = numbers else {
        return match feature.kind {
            FeatureKind::Set => values
                .names()
                .map(|words| feature.intern_set(words))
                .collect(),
            _ => merge_vocabulary(values, &mut feature.values),
        };
    };
    feature.kind = FeatureKind::Numeric;
    let is_plain =
        |(text, number): (&str, &Option<f64>)| number.is_some() && text.parse().ok() == *number;
    if values.names().zip(numbers).all(is_plain) {
        return merge_vocabulary(values, &mut feature.values);
    }
    let intern = |number: &Option<f64>| {
        number.map_or(UNKNOWN, |number| feature.values.intern(&number.to_string()))
    };
    numbers.iter().map(intern).collect()
}

fn merge_vocabulary(values: Vocabulary, into: &mut Vocabulary) -> Vec<Symbol> {
    if into.is_empty() {
        *into = values;
        return (0..into.len() as Symbol).collect();
    }
    values.names().map(|name| into.intern(name)).collect()
}
