//! The options for reading a corpus.

pub(crate) mod format;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use standoff_io::ParseOptions;

use crate::error::{parse_choice, parse_variant};
use crate::{Error, ErrorKind, Format, LabelKind, OffsetUnit, Segmenter};

/// How to read a corpus. What is `None` is detected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The format. Running text is detected only in [input for a model](LabelColumn::After).
    pub format: Option<Format>,
    /// An encoding such as `latin1`. The default is UTF-8, and a byte-order mark overrides both.
    pub encoding: Option<String>,
    /// What separates fields.
    pub separator: Option<Separator>,
    /// Whether fields are quoted as in CSV. Never so with [`Separator::Space`].
    pub quotes: Option<bool>,
    /// Whether a row names the columns.
    pub header: Option<bool>,
    /// Whether every line that starts with `#` is a comment, or none is.
    pub comments: Option<bool>,
    /// The tokens: by default the column that the header calls so, or the first that is not numbering or a constant.
    pub token_column: Option<Column>,
    /// The features: by default the columns between token and label, without numbering, constants and further labels.
    pub feature_columns: Option<Vec<Column>>,
    /// The labels.
    pub label_column: LabelColumn,
    /// A column whose value changes where a sentence starts.
    pub sentence_column: Option<Column>,
    /// How to read the labels.
    pub labels: LabelOptions,
    /// How to read spans that are given as offsets.
    pub spans: SpanOptions,
    /// Takes `spans.unit` as given even if it is the default. Otherwise only another unit is, and the default is detected.
    pub fixes_offset_unit: bool,
    /// Takes a running text as one document that is named after its file, instead of a passage for each paragraph.
    pub text_as_document: bool,
    /// Takes each line of a text as one sentence.
    pub sentence_per_line: bool,
    /// Splits text into tokens and sentences. A model supplies its own.
    pub segmenter: Segmenter,
    /// The feature values and plain labels that a model knows, sorted. They tell its rows from short lines of text.
    pub known_cells: Vec<String>,
    /// A lower limit than [`MAX_TEXT_BYTES`](crate::MAX_TEXT_BYTES).
    pub max_bytes: Option<usize>,
}

impl ReadOptions {
    /// The options that apply to the formats of text with spans.
    pub(crate) fn to_parse_options(&self) -> ParseOptions {
        let is_unit_fixed = self.fixes_offset_unit || self.spans.unit != OffsetUnit::default();
        ParseOptions {
            unit: is_unit_fixed.then_some(self.spans.unit),
            text_field: self.token_column.as_ref().map(Column::to_string),
            span_field: match &self.label_column {
                LabelColumn::At(column) => Some(column.to_string()),
                _ => None,
            },
            skips_spans: matches!(self.label_column, LabelColumn::After(_)),
            delimiter: self.separator.map(Separator::byte),
        }
    }
}

/// How to check and normalise labels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelOptions {
    /// Whether labels mark chunks; detected if `None`.
    pub kind: Option<LabelKind>,
    /// Replacements for source labels. The replacement values are not validated.
    pub map: BTreeMap<String, String>,
    /// Reads each run of one bare type, such as `PER PER`, as a chunk.
    pub runs_as_chunks: bool,
    /// Skips the sentences in which a label is `-`, `_` or empty.
    pub skip_unannotated: bool,
}

/// How to read spans that are given as offsets. By default, any that does not fit its text is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpanOptions {
    /// What offsets count; see [`ReadOptions::fixes_offset_unit`]. Tagging writes them in this unit.
    pub unit: OffsetUnit,
    /// What to do where a span starts or ends inside a token. By default it is split.
    pub cut_tokens: Option<CutTokens>,
    /// Skips the spans that run past their text or differ from the text that the file quotes.
    pub drop_bad_spans: bool,
}

/// A repair for a span that starts or ends inside a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CutTokens {
    /// Splits the token there.
    Split,
    /// Widens the span to the whole token.
    Widen,
}

impl FromStr for CutTokens {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        parse_choice(
            "repair",
            name,
            &[("split", Self::Split), ("widen", Self::Widen)],
        )
    }
}

/// What separates the fields of a row.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Separator {
    /// Any run of spaces and tabs.
    #[default]
    Space,
    /// Each tab.
    Tab,
    /// Each comma.
    Comma,
    /// Each semicolon.
    Semicolon,
}

/// A column of a file. As text: a number from 1, a negative number from the end, or a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// Counted from the left; the first is 0.
    Index(usize),
    /// Counted from the right; the last is 0.
    FromEnd(usize),
    /// Named in the header, in any case; or a CoNLL-U column, an attribute of its MISC, or a JSON field.
    Name(String),
}

/// Where the labels are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum LabelColumn {
    /// The column with chunk labels, or else the one that the header names, or else the last.
    #[default]
    Auto,
    /// There are no labels.
    None,
    /// This column.
    At(Column),
    /// Input for a model that takes this many columns, the token included: as for `Auto`, if a column is left.
    After(usize),
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        b" \t,;"[self as usize]
    }
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut all = <Self as strum::VariantArray>::VARIANTS.iter().copied();
        all.find(|separator| name.as_bytes() == [separator.byte()])
            .map_or_else(|| parse_variant("separator", name), Ok)
    }
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(formatter, "{}", index.saturating_add(1)),
            Self::FromEnd(index) => write!(formatter, "-{}", index.saturating_add(1)),
            Self::Name(name) => formatter.write_str(name),
        }
    }
}

impl FromStr for Column {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().parse::<isize>() {
            Ok(0) => Err(Error::new(
                ErrorKind::Option,
                "columns are counted from 1, or from -1 for the last",
            )),
            Ok(number @ 1..) => Ok(Self::Index(number.unsigned_abs() - 1)),
            Ok(number) => Ok(Self::FromEnd(number.unsigned_abs() - 1)),
            Err(_) => Ok(Self::Name(text.trim().to_owned())),
        }
    }
}
