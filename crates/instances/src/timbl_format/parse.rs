//! Parses each line into symbols.

use std::ops::Range;

use super::fields::Fields;
use super::format::ABSENT;
use super::{LineFormat, LineLayout, TimblTable};
use crate::{Error, Feature, Instances, MAX_TABLE_CELLS, MAX_TABLE_COLUMNS, Rows, Schema, Symbol};

pub(super) struct Parser<'a> {
    layout: LineLayout,
    schema: &'a mut Schema,
    rows: Rows,
    classes: Vec<Symbol>,
    weights: Vec<f64>,
    fields: Fields,
    row: Vec<Symbol>,
    /// In Sparse and Binary, the row of a line that lists nothing.
    default_row: Vec<Symbol>,
}

impl<'a> Parser<'a> {
    pub fn new(layout: LineLayout, schema: &'a mut Schema) -> Self {
        let rows = Rows::new(schema.features.len());
        Self {
            layout,
            schema,
            rows,
            classes: Vec::new(),
            weights: Vec::new(),
            fields: Fields::new(),
            row: Vec::new(),
            default_row: Vec::new(),
        }
    }

    /// Parses `line`, which has no trailing white space, and appends its row.
    pub fn push(&mut self, line: &str) -> Result<(), String> {
        if line.contains('\r') {
            return Err(
                "found a carriage return inside the line: save the file with LF or CRLF line ends"
                    .into(),
            );
        }
        let is_comment = line.trim_ascii_start().starts_with(['%', '@']);
        if self.layout.format.is_none() && LineFormat::detect(line) == Some(LineFormat::Arff) {
            self.layout.format = Some(LineFormat::Arff);
        }
        // Spreadsheets save empty rows and columns as bare commas.
        let line = match self.layout.format.or_else(|| LineFormat::detect(line)) {
            Some(LineFormat::C45 | LineFormat::Arff) => line.trim_end_matches(','),
            _ => line,
        };
        if line.is_empty() || (is_comment && self.layout.format == Some(LineFormat::Arff)) {
            return Ok(());
        }
        let line = if self.layout.has_weights {
            self.parse_weight(line)?
        } else {
            line
        };
        self.layout.format = self.layout.format.or_else(|| LineFormat::detect(line));
        let format = self
            .layout
            .format
            .ok_or("found no commas, spaces or tabs between fields")?;

        let without_period = line.strip_suffix('.').unwrap_or(line);
        let class = match format {
            LineFormat::Columns => {
                self.fields
                    .split(line, |byte| byte == b' ' || byte == b'\t');
                self.fields.ranges.retain(|range| !range.is_empty());
                self.parse_fields(line)
            }
            LineFormat::C45 | LineFormat::Arff => {
                self.fields.split(without_period, |byte| byte == b',');
                if line
                    .bytes()
                    .fold(false, |has_space, byte| has_space | (byte <= b' '))
                {
                    self.fields.trim();
                }
                self.parse_fields(line)
            }
            LineFormat::Tabbed => {
                self.fields.split(line, |byte| byte == b'\t');
                self.parse_fields(line)
            }
            LineFormat::Compact(width) => self
                .fields
                .split_fixed_width(line, width)
                .and_then(|()| self.parse_fields(line)),
            LineFormat::Sparse(n_features) => self.parse_pairs(without_period, n_features),
            LineFormat::Binary(n_features) => self.parse_indices(without_period, n_features),
        };
        let class =
            class.map_err(|problem| format!("{problem}, reading it as {}", format.name()))?;
        if (self.rows.len() + 1) * self.rows.width() > MAX_TABLE_CELLS {
            return Err(format!(
                "the table has more than the limit of {MAX_TABLE_CELLS} cells"
            ));
        }
        self.classes.push(self.schema.classes.intern(class));
        self.rows.push(&self.row).map_err(|error| error.to_string())
    }

    pub fn finish(self) -> Result<TimblTable, Error> {
        Ok(TimblTable {
            instances: Instances::new(self.rows, self.classes)?,
            weights: self.layout.has_weights.then_some(self.weights),
            format: self.layout.format.unwrap_or(LineFormat::Columns),
        })
    }

    /// Records the weight at the end of `line`, and returns the rest of the line.
    fn parse_weight<'l>(&mut self, line: &'l str) -> Result<&'l str, String> {
        let (rest, last) = line.rsplit_once([' ', '\t']).unwrap_or_default();
        let weight = last
            .parse()
            .ok()
            .filter(|weight: &f64| weight.is_finite() && *weight >= 0.0);
        let weight = weight.filter(|_| !rest.trim_ascii().is_empty());
        self.weights
            .push(weight.ok_or("it does not end in a space and a weight of 0 or more")?);
        Ok(rest.trim_ascii_end())
    }

    /// Sets the row from the fields of `line`, and returns the class.
    fn parse_fields<'l>(&mut self, line: &'l str) -> Result<&'l str, String> {
        let found = self.fields.ranges.len();
        if self.schema.features.is_empty() {
            self.set_width(found.max(2) - 1)?;
        }
        let expected = self.rows.width() + 1;
        let class_field = self.layout.class_field.unwrap_or(expected - 1);
        if found != expected {
            return Err(format!(
                "found {found} fields, expected {expected} (the features and the class)"
            ));
        }
        if class_field >= expected {
            return Err(format!(
                "the class is to be field {}, but there are only {expected}",
                class_field + 1
            ));
        }
        if let Some(field) = self.fields.ranges.iter().position(Range::is_empty) {
            return Err(format!(
                "field {} is empty (write a missing value as ?)",
                field + 1
            ));
        }
        self.row.clear();
        self.row.extend(
            self.schema
                .features
                .iter_mut()
                .enumerate()
                .map(|(idx, feature)| {
                    self.fields.intern(
                        line,
                        idx + usize::from(idx >= class_field),
                        idx,
                        &mut feature.values,
                    )
                }),
        );
        Ok(&line[self.fields.ranges[class_field].clone()])
    }

    fn parse_pairs<'l>(&mut self, mut line: &'l str, n_features: usize) -> Result<&'l str, String> {
        self.reset_row(n_features, ABSENT)?;
        while let Some(rest) = line.trim_ascii_start().strip_prefix('(') {
            let (pair, rest) = rest.split_once(')').ok_or("a ( is not closed")?;
            let (number, value) = pair.split_once(',').ok_or("a pair has no comma")?;
            self.set(number, value.trim_ascii())?;
            line = rest;
        }
        Some(line.trim_ascii_start())
            .filter(|class| !class.is_empty())
            .ok_or("there is no class".into())
    }

    fn parse_indices<'l>(&mut self, line: &'l str, n_features: usize) -> Result<&'l str, String> {
        self.reset_row(n_features, "0")?;
        let mut fields = line.split(',');
        let class = fields
            .next_back()
            .map(str::trim_ascii)
            .filter(|class| !class.is_empty());
        fields.try_for_each(|number| self.set(number, "1"))?;
        class.ok_or("there is no class".into())
    }

    fn reset_row(&mut self, n_features: usize, absent: &str) -> Result<(), String> {
        if self.layout.class_field.is_some() {
            return Err("the class can only be the last field".into());
        }
        if self.schema.features.is_empty() {
            self.set_width(n_features)?;
        }
        if self.default_row.is_empty() {
            let features = self.schema.features.iter_mut();
            self.default_row = features
                .map(|feature| feature.values.intern(absent))
                .collect();
        }
        self.row.clone_from(&self.default_row);
        Ok(())
    }

    /// Gives a value to the feature with this number, from 1.
    fn set(&mut self, number: &str, value: &str) -> Result<(), String> {
        let width = self.row.len();
        let parsed = number
            .trim_ascii()
            .parse()
            .ok()
            .filter(|number| (1..=width).contains(number));
        let number: usize = parsed
            .ok_or_else(|| format!("{number:.20?} is not a feature's number from 1 to {width}"))?;
        self.row[number - 1] = self.schema.features[number - 1].values.intern(value);
        Ok(())
    }

    fn set_width(&mut self, width: usize) -> Result<(), String> {
        if width > MAX_TABLE_COLUMNS {
            return Err(format!(
                "{width} features are more than the limit of {MAX_TABLE_COLUMNS}"
            ));
        }
        let feature = |number| Feature {
            name: format!("f{number}"),
            ..Feature::default()
        };
        self.schema.features = (1..=width).map(feature).collect();
        self.rows = Rows::new(width);
        Ok(())
    }
}
