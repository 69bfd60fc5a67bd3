//! The formats, and the options for parsing them.

use std::fmt;

use crate::offsets::unit::OffsetUnit;

/// A format that stores documents in one stream. brat's pairs of files have [`parse_brat`](crate::parse_brat) and
/// [`format_brat`](crate::format_brat).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// JSON records of text with spans. They are read from lines or arrays, and written as lines.
    Json,
    /// Label Studio's tasks. Reading is the same as for [`Json`](Self::Json), which takes tasks too.
    LabelStudio,
    /// PubTator's titles, abstracts and mentions.
    PubTator,
    /// BioC XML. It is not written.
    BioC,
    /// WebAnno TSV 3. It is not written.
    WebAnno,
    /// A table with a header and a document in each row. It is not written.
    Csv,
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Json => "JSON Lines",
            Self::LabelStudio => "Label Studio JSON",
            Self::PubTator => "PubTator",
            Self::BioC => "BioC XML",
            Self::WebAnno => "WebAnno TSV",
            Self::Csv => "CSV of texts",
        })
    }
}

/// How to parse documents. What is `None` is detected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParseOptions {
    /// What offsets count.
    pub unit: Option<OffsetUnit>,
    /// The JSON field, Label Studio `data` key or CSV column with the text.
    pub text_field: Option<String>,
    /// The JSON field, CSV column, Label Studio `from_name`, or WebAnno layer or feature with the spans.
    pub span_field: Option<String>,
    /// Passes the spans of JSON records and CSV rows through as fields, unread and unchecked.
    pub skips_spans: bool,
    /// The ASCII character that separates the fields of CSV.
    pub delimiter: Option<u8>,
}
