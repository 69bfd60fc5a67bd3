//! Detects the separator, header and field count of a column file, then assigns its columns.

use super::header::HEADER_ROWS;
use super::non_tabular::check_token_rows;
use super::profile::Profile;
use super::roles::needs_more_rows;
use super::sample::{SAMPLE_LINES, Sample, find_field_count, find_width_before_extra_fields};
use super::sample_row::SampleRow;
use super::{ESCAPED_TOKEN_HEADER, Purpose, header};
use crate::rows::fields::Splitter;
use crate::{Error, Format, Layout, ReadOptions, Separator};

impl Layout {
    /// Detects the layout from the start of `block`. If that has no row, `n_fields` is 0.
    pub(crate) fn detect(
        block: &str,
        first_line: usize,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Self, Error> {
        let sample = Sample::new(block, first_line, options.comments, SAMPLE_LINES);
        let has_named_header = |&separator: &Separator| {
            let rows: Vec<_> = sample
                .rows(separator, options)
                .take(HEADER_ROWS + 1)
                .collect();
            options.header != Some(false) && header::find_named(&rows).is_some()
        };
        let all = [
            Separator::Tab,
            Separator::Semicolon,
            Separator::Comma,
            Separator::Space,
        ];
        let separator = (options.separator)
            .or_else(|| all.into_iter().find(has_named_header))
            .unwrap_or_else(|| match sample.detect_separator(options) {
                Separator::Space if options.format == Some(Format::Csv) => Separator::Comma,
                separator => separator,
            });
        let mut layout = Self {
            separator,
            quotes: sample.has_quotes(separator, options),
            ..Self::default()
        };

        let rows: Vec<_> = sample.rows(separator, options).collect();
        check_token_rows(&sample.lines, &rows)?;
        let header_idx = header::find(&rows, options.header)?;
        let rows = &rows[header_idx.unwrap_or(0)..];
        let Some(first) = rows.first() else {
            return Ok(layout);
        };
        let base_width =
            find_width_before_extra_fields(rows).filter(|_| separator == Separator::Tab);
        layout.has_extra_fields = base_width.is_some();
        layout.n_fields =
            base_width.unwrap_or_else(|| find_field_count(rows, header_idx.is_some()));
        let first = (rows.iter().find(|row| row.fits(layout.n_fields))).unwrap_or(first);
        layout.first_line = first.line;
        if layout.n_fields == 1 && options.separator.is_none() {
            // CSV with too many columns cannot be split, and must not pass for a column of tokens.
            for separator in [Separator::Comma, Separator::Semicolon] {
                let mut splitter = Splitter::new(separator, false);
                splitter
                    .split(&first.fields[0])
                    .map_err(|error| error.at_line(first.line))?;
            }
        }
        if header_idx.is_some() {
            layout.header = first.fields[..layout.n_fields]
                .iter()
                .map(|name| name.trim().to_owned())
                .collect();
            if let Some(name) = layout
                .header
                .iter_mut()
                .find(|name| *name == ESCAPED_TOKEN_HEADER)
            {
                name.remove(0);
                layout.escapes_formulas = true;
            }
        }

        let is_truncated = sample.lines.len() == SAMPLE_LINES;
        let mut rows = layout.select_rows(&sample);
        let mut profiles = layout.profile_columns(&rows);
        if is_truncated && needs_more_rows(&profiles) {
            drop(profiles);
            rows = layout.select_rows(&Sample::new(
                block,
                first_line,
                options.comments,
                usize::MAX,
            ));
            profiles = layout.profile_columns(&rows);
        }
        layout.has_chunk_labels = profiles.iter().any(Profile::has_chunk_labels);
        layout.is_numbered = layout.n_fields > 2
            && rows.len() > 1
            && rows.iter().all(|row| row.fields[0].parse::<u64>().is_ok());
        let has_blank_rows = rows
            .array_windows()
            .any(|[previous, row]| !row.follows(previous));
        layout
            .assign_columns(profiles, has_blank_rows, options, purpose)
            .map_err(|error| error.at_line(first.line))?;
        Ok(layout)
    }

    /// The rows of `sample` that hold a token.
    fn select_rows(&self, sample: &Sample<'_>) -> Vec<SampleRow> {
        let is_token_row = |row: &SampleRow| {
            let is_header = || {
                row.line <= self.first_line
                    || (self.header.iter().enumerate())
                        .all(|(column, name)| name == row.cell(column))
            };
            (self.has_extra_fields || row.fits(self.n_fields))
                && (self.header.is_empty() || !is_header())
        };
        let rows = sample.split_rows(self.create_splitter());
        rows.filter(is_token_row).collect()
    }
}
