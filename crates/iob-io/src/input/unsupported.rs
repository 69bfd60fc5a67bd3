//! Errors for file formats that are recognised but not read.

use serde::de::IgnoredAny;

use crate::{Error, ErrorKind};

const EXPORT_TABLE: &str = "export it as CSV or, if it has lists of tokens, as JSON Lines";
const EXTRACT: &str = "extract it first; only gzip is read directly";
const SAVE_AS_TEXT: &str = "save its content as plain text or CSV";
const CONVERT_SPANS: &str = r#"convert it to JSON Lines, one record a line, such as {"text": "Ada wrote", "spans": [[0, 3, "PER"]]}"#;
const DETECT_FORMAT: &str =
    "it is read only as a corpus of its own format, so name no other format";
const CONVERT_RECORDS: &str = r#"write JSON Lines, one object a line, such as {"tokens": ["Ada"], "tags": ["B-PER"]} or {"text": "Ada", "spans": [[0, 3, "PER"]]}"#;

/// The magic numbers, the description and the advice of each binary format.
#[rustfmt::skip]
const BINARY_FORMATS: [(&[&[u8]], &str, &str); 12] = [
    (&[b"CHUNKWRT"], "a Chunkwright model", "check the order of the arguments"),
    (&[b"PAR1"], "a Parquet file", EXPORT_TABLE),
    (&[b"ARROW1\0", b"\xff\xff\xff\xff"], "an Arrow file", EXPORT_TABLE),
    (&[b"SQLite format 3\0"], "an SQLite database", EXPORT_TABLE),
    (&[b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"], "a Python pickle", EXPORT_TABLE),
    (&[b"\x78\x9c"], "zlib data, such as a spaCy DocBin (.spacy)", CONVERT_SPANS),
    (&[b"PK\x03\x04"], "a zip archive, such as an Excel (.xlsx) or Word (.docx) file", "save a spreadsheet as CSV or a document as plain text, or extract the archive"),
    (&[b"\xd0\xcf\x11\xe0"], "an Excel (.xls) or Word (.doc) file", SAVE_AS_TEXT),
    (&[b"%PDF-"], "a PDF file", SAVE_AS_TEXT),
    (&[b"{\\rtf"], "an RTF file", SAVE_AS_TEXT),
    (&[b"BZh", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"], "compressed with bzip2, xz, zstd or 7-Zip", EXTRACT),
    (&[b"version https://git-lfs"], "a Git LFS pointer", "fetch the data with `git lfs pull`"),
];

/// A magic number of fewer bytes could start a token, such as the gene name `PAR1`.
const MIN_DISTINCTIVE_MAGIC_BYTES: usize = 5;
const TAR_MAGIC_OFFSET: usize = 257;

/// A text format that is not read as rows or as plain text.
#[derive(Clone, Copy)]
pub(crate) struct TextFormat {
    pub(crate) description: &'static str,
    advice: &'static str,
    /// Tests the start of a file, without leading white space.
    is_match: fn(&str) -> bool,
}

/// The more specific formats come first.
const TEXT_FORMATS: [TextFormat; 9] = [
    TextFormat {
        description: "WebAnno TSV",
        advice: "export the project from WebAnno or INCEpTION as WebAnno TSV 3, and name no other format",
        is_match: |start| {
            start.starts_with("#FORMAT=WebAnno") || start.starts_with("# de.tudarmstadt.ukp.")
        },
    },
    TextFormat {
        description: "a PubTator file",
        advice: DETECT_FORMAT,
        is_match: |start| {
            let id = get_first_line(start).split_once("|t|").map(|(id, _)| id);
            id.is_some_and(|id| start.contains(&format!("\n{id}|a|")) || id.parse::<u64>().is_ok())
        },
    },
    TextFormat {
        description: "BioC XML",
        advice: DETECT_FORMAT,
        is_match: |start| {
            is_xml(start) && start.contains("<collection") && start.contains("<passage")
        },
    },
    TextFormat {
        description: "XML or HTML",
        advice: CONVERT_SPANS,
        is_match: is_xml,
    },
    TextFormat {
        description: "a Label Studio JSON export",
        advice: DETECT_FORMAT,
        is_match: |start| is_json_array(start) && start.contains("\"from_name\""),
    },
    TextFormat {
        description: "a JSON array of objects",
        advice: DETECT_FORMAT,
        is_match: |start| is_json_array(start) && start[1..].trim_start().starts_with('{'),
    },
    TextFormat {
        description: "a JSON array",
        advice: CONVERT_RECORDS,
        is_match: is_json_array,
    },
    TextFormat {
        description: "pretty-printed JSON",
        advice: DETECT_FORMAT,
        is_match: |start| {
            start.starts_with('{')
                && measure_json_value(start).is_some_and(|length| {
                    start[..length].trim_end().contains('\n') && start[..length].contains("\":")
                })
        },
    },
    TextFormat {
        description: "a Python literal",
        advice: CONVERT_RECORDS,
        is_match: |start| {
            let line = get_first_line(start);
            let is_dict = line.trim_start_matches('[').starts_with("{'") && line.contains("': ");
            is_dict
                || ["[('", "[(\"", "[[('"]
                    .iter()
                    .any(|prefix| line.starts_with(prefix))
        },
    },
];

impl TextFormat {
    /// The unsupported text format of a file that begins with `start`.
    pub(crate) fn detect(start: &str) -> Option<Self> {
        let start = start.trim_start();
        TEXT_FORMATS
            .into_iter()
            .find(|format| (format.is_match)(start))
    }

    pub(crate) fn to_error(self) -> Error {
        build_format_error(self.description, self.advice)
    }
}

/// Fails if `start`, the first bytes of a file, has the magic number of a binary format.
pub(crate) fn check_magic_number(start: &[u8]) -> Result<(), Error> {
    let is_match = |magic: &&[u8]| {
        start.starts_with(magic)
            && (magic.len() >= MIN_DISTINCTIVE_MAGIC_BYTES
                || !magic.is_ascii()
                || has_control_bytes(start))
    };
    let tar_header = start.get(TAR_MAGIC_OFFSET - 1..).unwrap_or_default();
    if tar_header.starts_with(b"\0ustar") {
        return Err(build_format_error("a tar archive", EXTRACT));
    }
    let mut formats = BINARY_FORMATS.iter();
    match formats.find(|(magics, ..)| magics.iter().any(is_match)) {
        Some((_, description, advice)) => Err(build_format_error(description, advice)),
        None => Ok(()),
    }
}

/// The error for a record of an annotation tool, by the names of its fields.
pub(crate) fn identify_record(has_field: impl Fn(&str) -> bool) -> Option<Error> {
    let description = if has_field("content") && has_field("annotation") {
        "a Dataturks export (with inclusive end offsets)"
    } else if has_field("passages") || has_field("documents") && has_field("infons") {
        "BioC JSON"
    } else {
        return None;
    };
    Some(build_format_error(description, CONVERT_SPANS))
}

/// Whether there is a byte that text in an ASCII-compatible encoding does not have.
pub(crate) fn has_control_bytes(bytes: &[u8]) -> bool {
    // Escape (0x1B) occurs in ISO-2022 text, and substitute (0x1A) ends DOS text files.
    bytes
        .iter()
        .any(|byte| matches!(byte, 0..=0x08 | 0x0e..=0x19))
}

pub(crate) fn build_format_error(description: &str, advice: &str) -> Error {
    let message = format!("this is {description}, which is not a supported input: {advice}");
    Error::new(ErrorKind::Format, message).at_line(1)
}

/// The length of the JSON value that `start` begins with and that ends a line; all of `start` if the value is truncated.
pub(crate) fn measure_json_value(start: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>();
    match values.next()? {
        Ok(_) => Some(values.byte_offset()).filter(|&end| get_first_line(&start[end..]).is_empty()),
        Err(error) => error.is_eof().then_some(start.len()),
    }
}

/// A column of tokens such as `[`, `1`, `]` is valid JSON too, but has no string.
fn is_json_array(start: &str) -> bool {
    start.starts_with('[')
        && measure_json_value(start).is_some_and(|length| start[..length].matches('"').count() > 1)
}

/// A declaration, or a first line of markup whose element is closed. `<s>` marks sentences in column files.
fn is_xml(start: &str) -> bool {
    let line = get_first_line(start);
    let Some(tag) = line.strip_prefix('<') else {
        return false;
    };
    let name = tag.split([' ', '\t', '>']).next().unwrap_or_default();
    let is_declaration = tag.starts_with("?xml version")
        || (name.eq_ignore_ascii_case("!DOCTYPE") && line.ends_with(['>', '[']));
    is_declaration || (name != "s" && line.ends_with('>') && start.contains(&format!("</{name}>")))
}

fn get_first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim()
}
