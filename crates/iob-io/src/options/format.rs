//! The file formats and their names.

use std::path::Path;
use std::str::FromStr;

use crate::Error;
use crate::error::{parse_choice, parse_variant};

/// A way to store a corpus.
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
pub enum Format {
    /// One token a row. On reading, CSV is recognised too.
    #[default]
    Columns,
    /// Columns with a header and a sentence number, separated by commas.
    Csv,
    /// CoNLL-U, as in Universal Dependencies.
    Conllu,
    /// JSON Lines of tokens with tags. On reading, spans are recognised too.
    #[strum(serialize = "jsonl")]
    JsonLines,
    /// JSON Lines of text with spans.
    #[strum(serialize = "jsonl-spans")]
    JsonSpans,
    /// brat's standoff files: `NAME.txt` with `NAME.ann`.
    Brat,
    /// Running text without labels.
    Text,
    /// Label Studio's JSON tasks. Its JSON-MIN is read as JSON records.
    #[strum(serialize = "label-studio")]
    LabelStudio,
    /// PubTator's titles, abstracts and mentions.
    PubTator,
    /// BioC XML. It is only read.
    BioC,
    /// WebAnno TSV 3, as INCEpTION exports it. It is only read.
    WebAnno,
    /// CSV with a header and a text in each row. It is only read.
    #[strum(serialize = "text-csv")]
    TextCsv,
}

const STANDOFF_FORMATS: [(Format, standoff_io::Format); 6] = [
    (Format::JsonSpans, standoff_io::Format::Json),
    (Format::LabelStudio, standoff_io::Format::LabelStudio),
    (Format::PubTator, standoff_io::Format::PubTator),
    (Format::BioC, standoff_io::Format::BioC),
    (Format::WebAnno, standoff_io::Format::WebAnno),
    (Format::TextCsv, standoff_io::Format::Csv),
];

impl Format {
    /// Whether it holds text, whose spans are offsets, instead of tokens with labels.
    pub fn has_text(self) -> bool {
        !matches!(
            self,
            Self::Columns | Self::Csv | Self::Conllu | Self::JsonLines
        )
    }

    /// The format of `standoff-io` that reads it as a stream of documents.
    pub(crate) fn to_standoff(self) -> Option<standoff_io::Format> {
        STANDOFF_FORMATS
            .iter()
            .find(|(own, _)| *own == self)
            .map(|&(_, other)| other)
    }

    pub(crate) fn from_standoff(format: standoff_io::Format) -> Option<Self> {
        STANDOFF_FORMATS
            .iter()
            .find(|(_, other)| *other == format)
            .map(|&(own, _)| own)
    }

    /// The format that the extension of `path` indicates, if any.
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "conll" | "iob" | "iob2" | "bio" | "tsv" | "txt" => Some(Self::Columns),
            "csv" => Some(Self::Csv),
            "conllu" => Some(Self::Conllu),
            "jsonl" | "ndjson" | "json" => Some(Self::JsonLines),
            "ann" => Some(Self::Brat),
            "pubtator" => Some(Self::PubTator),
            "xml" | "bioc" => Some(Self::BioC),
            _ => None,
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let aliases = [
            ("conll", Self::Columns),
            ("conll-u", Self::Conllu),
            ("labelstudio", Self::LabelStudio),
            ("label_studio", Self::LabelStudio),
        ];
        parse_choice("format", name, &aliases).or_else(|_| parse_variant("format", name))
    }
}
