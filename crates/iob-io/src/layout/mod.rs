//! The [`Layout`] of a file, and its detection from a sample of rows.

pub(crate) mod conllu;
mod detect;
pub(crate) mod header;
mod inner_columns;
mod label_choice;
pub(crate) mod layer;
mod non_tabular;
mod profile;
mod roles;
pub(crate) mod sample;
mod sample_row;

use std::fmt;

use spreadsheet_csv::unescape_formula;

use self::inner_columns::Nesting;
use crate::error::{format_count, quote};
use crate::rows::fields::{Row, Splitter};
use crate::rows::misc::get_attribute;
use crate::{
    Column, CutTokens, Error, ErrorKind, Format, LabelOptions, OffsetUnit, ReadOptions, Separator,
};

/// The token column's name in CSV whose formulas are escaped. Cells are unescaped only under this header.
pub(crate) const ESCAPED_TOKEN_HEADER: &str = "'token";

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A corpus, whose labels are gold if the file tells them from predictions.
    Read,
    /// Writing the file back with its predictions replaced.
    Rewrite,
}

/// How a file was read: what was detected, and what the options set. Columns count from 0 here and from 1 in its display.
///
/// In CoNLL-U, a column from `n_fields` on stands for an attribute of MISC.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The format. A CSV file counts as columns.
    pub format: Format,
    /// What offsets count, in a format that has them.
    pub unit: OffsetUnit,
    /// What separates fields.
    pub separator: Separator,
    /// Whether fields are quoted as in CSV.
    pub quotes: bool,
    /// The fields in each row; 0 if there is no row.
    pub n_fields: usize,
    /// The names in the header; empty without one. For JSON Lines, the fields that are read.
    pub header: Vec<String>,
    /// The token's field.
    pub token_column: usize,
    /// The features' fields.
    pub feature_columns: Vec<usize>,
    /// The label's field.
    pub label_column: Option<usize>,
    /// The gold label's field, once [`Corpus::split_predictions`](crate::Corpus::split_predictions) has taken the label as a prediction.
    pub gold_column: Option<usize>,
    /// The field that numbers sentences.
    pub sentence_column: Option<usize>,
    /// The field that numbers documents.
    pub document_column: Option<usize>,
    /// The lines read as comments.
    pub n_comments: usize,
    /// The header or the first row, which sets `n_fields`. Any other text above it is a title.
    pub(crate) first_line: usize,
    /// Every row starts with a number, so no row starts with `#`.
    pub(crate) is_numbered: bool,
    /// Some column has chunk labels.
    pub(crate) has_chunk_labels: bool,
    /// Rows inside a chunk may have further fields, which are not read.
    pub(crate) has_extra_fields: bool,
    /// A field that has `EndOfSentence` on the last token of a sentence.
    pub(crate) sentence_end_column: Option<usize>,
    /// A running number's field, and its value on the first token of a sentence.
    pub(crate) restart: Option<(usize, u8)>,
    /// The further fields with labels, which the corpus keeps for scoring.
    pub(crate) layer_columns: Vec<usize>,
    /// Which of the label column and the layers are nested in each other.
    pub(crate) nestings: Vec<Nesting>,
    /// The layer that scoring takes as the predictions, where the label is gold.
    pub(crate) prediction_column: Option<usize>,
    /// The file names a column as a prediction.
    pub(crate) has_named_prediction: bool,
    /// An earlier layer with the same labels as the label column.
    pub(crate) parallel_column: Option<usize>,
    /// The options name feature columns.
    pub(crate) has_explicit_features: bool,
    /// Why the label column is uncertain. Scoring and correction can do without it, and training cannot.
    pub(crate) ambiguity: Option<Error>,
    /// How to normalise a layer that becomes the labels.
    pub(crate) label_options: LabelOptions,
    /// The header or an option names a sentence column, so that column alone says where sentences end.
    pub(crate) ignores_blank_rows: bool,
    pub(crate) conllu: ConlluColumns,
    /// Cells that a spreadsheet would evaluate are escaped with an apostrophe.
    pub(crate) escapes_formulas: bool,
    /// Each sentence before the first document marker is a document of its own.
    pub(crate) has_independent_sentences: bool,
    /// The labels were made from the spans of the passages' documents, to which the label map is already applied.
    pub(crate) has_document_labels: bool,
    /// What the offsets in the file counted, if that is not `unit`.
    pub(crate) detected_unit: Option<OffsetUnit>,
    /// The options under which text was cut.
    pub(crate) sentence_per_line: bool,
    pub(crate) cut_tokens: Option<CutTokens>,
}

impl Layout {
    pub(crate) fn for_text(format: Format, options: &ReadOptions) -> Self {
        Self {
            format,
            unit: options.spans.unit,
            sentence_per_line: options.sentence_per_line,
            cut_tokens: options.spans.cut_tokens,
            ..Self::default()
        }
    }

    pub(crate) fn create_splitter(&self) -> Splitter {
        let splitter = Splitter::new(self.separator, self.quotes);
        match self.format {
            Format::Conllu => splitter,
            _ => splitter.with_empty_tokens(self.n_fields),
        }
    }

    /// The value of `column` in `row`: a field, unescaped if necessary, or an attribute of MISC.
    #[inline(always)]
    pub(crate) fn cell<'a>(&self, row: Row<'a>, column: usize) -> &'a str {
        match self.get_misc_key(column) {
            Some((misc, key)) => get_attribute(row.get(misc), key).unwrap_or("O"),
            None if self.escapes_formulas => unescape_formula(row.get(column)),
            None => row.get(column),
        }
    }

    /// The field of MISC and the key in it, if `column` stands for an attribute.
    #[inline(always)]
    pub(crate) fn get_misc_key(&self, column: usize) -> Option<(usize, &str)> {
        let key = self.conllu.keys.get(column.checked_sub(self.n_fields)?)?;
        Some((self.conllu.misc?, key))
    }

    /// A column as messages name it.
    pub(crate) fn describe_column(&self, column: usize) -> String {
        let is_json = matches!(self.format, Format::JsonLines | Format::JsonSpans);
        match (self.header.get(column), self.get_misc_key(column)) {
            (Some(name), _) if is_json => quote(name),
            (_, Some((misc, key))) => format!("{} ({key})", misc + 1),
            _ => (column + 1).to_string(),
        }
    }

    /// Whether a row is the header. Joined files repeat it.
    #[inline(always)]
    pub(crate) fn is_header(&self, row: Row<'_>) -> bool {
        let is_name = |(name, field): (&String, &str)| {
            name == field.trim() || (self.escapes_formulas && field == ESCAPED_TOKEN_HEADER)
        };
        !self.header.is_empty() && self.header.iter().zip(row.iter()).all(is_name)
    }

    pub(crate) fn resolve(&self, column: &Column, option: &'static str) -> Result<usize, Error> {
        let index = match column {
            Column::Index(index) => Some(*index),
            Column::FromEnd(index) => (self.n_fields - 1).checked_sub(*index),
            Column::Name(name) => self
                .header
                .iter()
                .position(|known| known.to_lowercase() == name.to_lowercase()),
        };
        let is_attribute =
            |index| matches!(column, Column::Name(_)) && self.get_misc_key(index).is_some();
        index
            .filter(|&index| index < self.n_fields || is_attribute(index))
            .ok_or_else(|| {
                let names = if self.header.is_empty() {
                    "no header".to_owned()
                } else {
                    format!("the names {}", quote(&self.header.join(", ")))
                };
                let message = format!(
                    "there is no column {}: the file has {} and {names}",
                    quote(&column.to_string()),
                    format_count(self.n_fields, "column")
                );
                Error::new(ErrorKind::Option, message).with_hint(option, "choose one of them")
            })
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = format_count(self.n_fields, "column");
        let unit = self.detected_unit.unwrap_or(self.unit);
        match self.format {
            Format::Columns | Format::Csv => {
                write!(formatter, "{columns} separated by {}", self.separator)?
            }
            Format::Conllu => write!(formatter, "CoNLL-U of {columns}")?,
            Format::JsonLines => write!(formatter, "JSON Lines")?,
            Format::Brat => write!(formatter, "brat with offsets in {unit}")?,
            Format::Text => write!(formatter, "running text with offsets in {unit}")?,
            other => {
                let name = other.to_standoff().unwrap_or(standoff_io::Format::Json);
                write!(formatter, "{name} with offsets in {unit}")?
            }
        }
        let is_json = matches!(self.format, Format::JsonLines | Format::JsonSpans);
        let prediction = self.prediction_column.filter(|_| self.has_named_prediction);
        let list_layers = |outer: Option<usize>| {
            let inner = outer.map(|outer| self.list_inner_columns(outer));
            Vec::from_iter(outer.into_iter().chain(inner.into_iter().flatten()))
        };
        let [gold, label, prediction] =
            [self.gold_column, self.label_column, prediction].map(list_layers);
        let is_other = |column: &usize| !label.contains(column) && !prediction.contains(column);
        let other_layers = Vec::from_iter(self.layer_columns.iter().copied().filter(is_other));
        let parts = [
            ("token", std::slice::from_ref(&self.token_column)),
            ("features", &self.feature_columns),
            ("gold", &gold),
            (self.gold_column.map_or("label", |_| "prediction"), &label),
            ("prediction", &prediction),
            ("other labels", &other_layers),
            ("sentence", self.sentence_column.as_slice()),
            ("document", self.document_column.as_slice()),
        ];
        for (name, columns) in parts
            .into_iter()
            .filter(|(_, columns)| !columns.is_empty() && self.n_fields > 0)
        {
            let numbers =
                Vec::from_iter(columns.iter().map(|&column| self.describe_column(column)));
            write!(formatter, "; {name} in {}", numbers.join(", "))?;
        }
        if self.quotes {
            write!(formatter, "; CSV quoting")?;
        }
        if !self.header.is_empty() && !is_json {
            write!(formatter, "; header on line {}", self.first_line)?;
        }
        if self.n_comments > 0 {
            write!(formatter, "; {}", format_count(self.n_comments, "comment"))?;
        }
        Ok(())
    }
}

/// The indices of the CoNLL-U columns that the reader and the writer need.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ConlluColumns {
    pub(crate) id: Option<usize>,
    pub(crate) misc: Option<usize>,
    /// The field called `CHUNKWRIGHT:PREDICTED`.
    pub(crate) prediction: Option<usize>,
    /// The attributes of MISC that count as the columns from `Layout::n_fields` on.
    pub(crate) keys: Vec<String>,
}
