//! Detects the format of a file from its first block.

use super::detect_prose::looks_like_prose;
use crate::input::unsupported::TextFormat;
use crate::layout::conllu;
use crate::options::format::Format;
use crate::tags::tag::is_chunk_label;
use crate::{Error, LabelColumn, ReadOptions};

impl Format {
    /// The format of a file that begins with `start`: the one that `options` name, or else the one that is detected.
    ///
    /// JSON may prove to be Label Studio's, and CSV may prove to hold texts.
    pub(crate) fn resolve(start: &str, options: &ReadOptions) -> Result<Self, Error> {
        let detected = standoff_io::detect_format(start, &options.to_parse_options());
        let detected = detected
            .and_then(Self::from_standoff)
            .filter(|&format| format != Self::TextCsv || reads_text_table(start, options));
        match (options.format, detected) {
            (None, Some(Self::JsonSpans)) => Ok(Self::JsonLines),
            (None, Some(format))
            | (Some(Self::JsonLines | Self::JsonSpans), Some(format @ Self::LabelStudio))
            | (Some(Self::Csv), Some(format @ Self::TextCsv)) => Ok(format),
            (Some(format @ Self::JsonLines), Some(Self::JsonSpans)) => Ok(format),
            (Some(format), _) if format.has_text() => Ok(format),
            (named, _) => match TextFormat::detect(start) {
                Some(format) => Err(format.to_error()),
                None => Ok(named.unwrap_or_else(|| Self::detect(start, options))),
            },
        }
    }

    fn detect(start: &str, options: &ReadOptions) -> Self {
        let is_for_tagging = matches!(options.label_column, LabelColumn::After(_));
        let names_columns = options.separator.is_some()
            || options.header.is_some()
            || options.token_column.is_some()
            || options.feature_columns.is_some();
        if looks_like_json(start) {
            Self::JsonLines
        } else if conllu::is_conllu(start) {
            Self::Conllu
        } else if options.sentence_per_line
            || (is_for_tagging && !names_columns && looks_like_prose(start, options))
        {
            Self::Text
        } else {
            Self::Columns
        }
    }
}

/// Whether a table whose cells are texts is read as documents. If its labels are read and are tags, it is a file with a
/// sentence in each row, which the parser of columns reports.
fn reads_text_table(start: &str, options: &ReadOptions) -> bool {
    let is_unlabelled = matches!(
        options.label_column,
        LabelColumn::After(_) | LabelColumn::None
    );
    let has_tags = || {
        let words = start.split(|mark: char| mark.is_whitespace() || ",;'\"[]".contains(mark));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let is_typed_tag = |word: &str| word.contains('-') && is_chunk_label(word);
        (words.array_windows()).any(|&[left, right]| {
            left == "O" && is_typed_tag(right) || is_typed_tag(left) && right == "O"
        })
    };
    let names_roles = options.sentence_column.is_some() || options.feature_columns.is_some();
    !names_roles && options.header != Some(false) && (is_unlabelled || !has_tags())
}

/// Whether `start` begins with `{"key":`, possibly in an array or after comments or a Markdown fence, which the parser then
/// reports.
fn looks_like_json(start: &str) -> bool {
    let mut start = start.trim_start();
    while ["#", "//", "```"]
        .iter()
        .any(|mark| start.starts_with(mark))
    {
        start = start
            .split_once('\n')
            .map_or("", |(_, rest)| rest.trim_start());
    }
    let record = start.strip_prefix('[').unwrap_or(start).trim_start();
    let after_key = || {
        let key = record.strip_prefix('{')?.trim_start().strip_prefix('"')?;
        Some(key.lines().next()?.split_once('"')?.1.trim_start())
    };
    after_key().is_some_and(|rest| rest.starts_with(':'))
}
