//! The first rows of a file, and separator detection from them.

use spreadsheet_csv::find_modal_width;

use super::header;
use super::sample_row::SampleRow;
use crate::rows::fields::{BLANKS, Splitter};
use crate::rows::line_kind::{
    DOCUMENT_MARKER, ends_in_label, is_key_value, is_marker, is_sentence_marker, trim_line_start,
};
use crate::tags::label_kind::has_multiple_labels;
use crate::tags::tag::is_chunk_label;
use crate::text::scan::lines;
use crate::{ReadOptions, Separator};

pub(crate) const SAMPLE_LINES: usize = 500;

/// Numbered lines that are probably rows: not blank, not markers and not comments.
pub(crate) struct Sample<'a> {
    pub(crate) lines: Vec<(usize, &'a str)>,
}

impl<'a> Sample<'a> {
    pub(crate) fn new(
        block: &'a str,
        first_line: usize,
        comments: Option<bool>,
        max_lines: usize,
    ) -> Self {
        let sample = |takes_hash_line: &dyn Fn(&str) -> bool| -> Vec<_> {
            let is_row = |&(_, line): &(usize, &str)| {
                let start = trim_line_start(line, line.starts_with("\"# "));
                let has_marker = is_marker(trim_line_start(line, true))
                    || (start.starts_with('<') && is_sentence_marker(start, 0))
                    || line.split(BLANKS).any(|word| word == DOCUMENT_MARKER);
                !start.is_empty()
                    && !has_marker
                    && (!start.starts_with('#') || takes_hash_line(start))
            };
            (first_line..)
                .zip(lines(block))
                .filter(is_row)
                .take(max_lines)
                .collect()
        };
        // Lines with `#` cannot be classified before the field count is known, so they are sampled only if there are no others.
        let mut lines =
            sample(&|line| comments == Some(false) || header::starts_with_number_sign(line));
        if lines.is_empty() && comments.is_none() {
            lines = sample(&|line| {
                !is_key_value(line) && (ends_in_label(line) || !line.starts_with("# "))
            });
        }
        Self { lines }
    }

    /// The rows split at `separator`, without those that are blank or cannot be split.
    pub(crate) fn rows(
        &self,
        separator: Separator,
        options: &ReadOptions,
    ) -> impl Iterator<Item = SampleRow> {
        self.split_rows(Splitter::new(
            separator,
            self.has_quotes(separator, options),
        ))
    }

    pub(crate) fn split_rows(&self, mut splitter: Splitter) -> impl Iterator<Item = SampleRow> {
        self.lines.iter().filter_map(move |&(line, text)| {
            let row = splitter.split(text).ok().filter(|row| row.n_filled() > 0)?;
            Some(SampleRow::new(line, row))
        })
    }

    pub(crate) fn has_quotes(&self, separator: Separator, options: &ReadOptions) -> bool {
        match separator {
            Separator::Space => false,
            Separator::Comma | Separator::Semicolon => options.quotes.unwrap_or(true),
            // A quote is an ordinary token here, unless only a CSV writer can have put it there.
            Separator::Tab => options.quotes.unwrap_or_else(|| {
                let quotes_last_field = |line: &str| line.ends_with('"') && line.contains("\t\"");
                let escapes_a_quote =
                    |line: &str| line.split('\t').any(|field| field == "\"\"\"\"");
                self.count(quotes_last_field) * 2 > self.lines.len()
                    || (self.count(escapes_a_quote) > 0
                        && self.count(|line| line.matches('"').count() % 2 == 1) == 0)
            }),
        }
    }

    /// Detects the separator of a file without a recognised header.
    pub(crate) fn detect_separator(&self, options: &ReadOptions) -> Separator {
        let has_interior = |line: &str, blank| line.trim_matches(BLANKS).contains(blank);
        let n_tabbed = self.count(|line| has_interior(line, '\t'));
        let n_spaced = self.count(|line| has_interior(line, ' ') && !has_interior(line, '\t'));
        let has_only_empty_tokens = n_spaced == 0 && self.count(|line| !line.contains('\t')) == 0;
        if (n_tabbed > 0 && n_tabbed >= n_spaced)
            || (has_only_empty_tokens && !self.lines.is_empty())
        {
            return Separator::Tab;
        }
        let mut csv = [Separator::Semicolon, Separator::Comma].into_iter();
        csv.find(|&separator| self.is_csv(separator, options))
            .unwrap_or(Separator::Space)
    }

    /// Commas are also tokens and parts of tokens, so nearly every row must have one, and not by chance.
    fn is_csv(&self, separator: Separator, options: &ReadOptions) -> bool {
        let is_supermajority = |count: usize| count > 0 && count * 4 >= self.lines.len() * 3;
        let delimiter = char::from(separator.byte());
        let n_empty =
            self.count(|line| line.len() > 1 && line.chars().all(|other| other == delimiter));
        if !is_supermajority(self.count(|line| line.contains(delimiter))) {
            return false;
        }
        let rows: Vec<_> = self
            .rows(separator, options)
            .filter(|row| row.n_filled > 1)
            .collect();
        let labelled = rows.iter().filter(|row| is_chunk_label(row.last())).count();
        let spaced: Vec<_> = self.rows(Separator::Space, options).collect();
        let spaces_fit = spaced
            .iter()
            .all(|row| row.n_filled > 1 && row.n_filled == spaced[0].n_filled);
        if spaces_fit {
            // Either a field holds the space, as in `Sentence: 1,a,O`, or one follows each comma.
            let ends_in_label =
                |row: &SampleRow| is_chunk_label(row.last()) || has_multiple_labels(row.last());
            let follows_delimiter = |row: &SampleRow| {
                row.fields[row.n_filled - 2]
                    .strip_suffix(delimiter)
                    .is_some_and(|field| !field.is_empty())
            };
            is_supermajority(labelled)
                && (!spaced.iter().any(ends_in_label)
                    || (spaced.len() > 1 && spaced.iter().all(follows_delimiter)))
        } else {
            let is_number = |line: &str| {
                line.chars()
                    .all(|other| other.is_ascii_digit() || other == delimiter)
            };
            !rows.is_empty()
                && is_supermajority(rows.len() + n_empty)
                && !is_supermajority(self.count(is_number))
        }
    }

    fn count(&self, test: impl Fn(&str) -> bool) -> usize {
        self.lines.iter().filter(|(_, line)| test(line)).count()
    }
}

/// The number of fields that most rows fit. The first row decides a tie, unless it has a doubled separator.
pub(crate) fn find_field_count(rows: &[SampleRow], has_header: bool) -> usize {
    let widest = rows.iter().map(|row| row.n_filled).max().unwrap_or(0);
    let Some(first) = rows.first() else { return 0 };
    let of_first = widest.min(first.fields.len());
    let count_fitting = |field_count| rows.iter().filter(|row| row.fits(field_count)).count();
    if has_header || count_fitting(of_first) == rows.len() {
        return of_first;
    }
    let other_widths = rows
        .iter()
        .map(|row| row.n_filled)
        .filter(|&width| width != of_first);
    let modal_width = find_modal_width(other_widths).map_or(of_first, |mode| mode.width);
    let has_gap = first.filled().iter().skip(1).any(String::is_empty);
    match count_fitting(modal_width) + usize::from(has_gap) > count_fitting(of_first) {
        true => modal_width,
        false => of_first,
    }
}

/// The number of fields up to the label, if only rows inside a chunk have more: MultiNERD appends links to them.
pub(crate) fn find_width_before_extra_fields(rows: &[SampleRow]) -> Option<usize> {
    let width = rows
        .iter()
        .map(|row| row.n_filled)
        .min()
        .filter(|&width| width > 1)?;
    let is_regular = |row: &SampleRow| match row.n_filled == width {
        true => is_chunk_label(row.last()),
        false => has_extra_fields(row.filled().iter().skip(width - 1).map(String::as_str)),
    };
    let has_ragged_row = rows
        .iter()
        .any(|row| row.fields.len() != rows[0].fields.len());
    (has_ragged_row && rows.iter().any(|row| row.n_filled > width) && rows.iter().all(is_regular))
        .then_some(width)
}

/// Whether `fields` are a chunk label other than `O`, then several fields that are no labels.
pub(crate) fn has_extra_fields<'a>(mut fields: impl ExactSizeIterator<Item = &'a str>) -> bool {
    fields.len() > 2
        && fields
            .next()
            .is_some_and(|label| label != "O" && is_chunk_label(label))
        && fields.next().is_some_and(|remark| !is_chunk_label(remark))
}
