//! Classifies a line that starts with `#` as a comment or a token row.

use crate::error::quote;
use crate::rows::fields::{BLANKS, Row};
use crate::rows::line_kind::{SEPARATORS, ends_in_label, is_key_value};
use crate::tags::tag::is_chunk_label;
use crate::{Error, ErrorKind, Layout, Separator};

/// How a line that starts with `#` is read.
pub(crate) enum HashLine {
    Row,
    Comment,
    /// A comment only because it does not parse as a row. This causes a warning.
    UnmarkedComment,
}

/// Classifies a line that starts with `#`, when the `comments` option is not set. `row` is `None` if it could not be split.
pub(crate) fn classify_hash_line(
    content: &str,
    row: Option<Row<'_>>,
    layout: &Layout,
    starts_sentence: bool,
) -> Result<HashLine, Error> {
    let is_padded_text =
        |row: &Row<'_>| row.n_filled() == 1 && layout.n_fields > 1 && content.starts_with("# ");
    let fits = row.is_some_and(|row| row.fits(layout.n_fields) && !is_padded_text(&row));
    let is_one_word = !content.contains(BLANKS) && !content.trim_start_matches('#').is_empty();
    let label = row.filter(|_| fits).zip(layout.label_column);
    let has_label = label.map_or_else(
        || ends_in_label(content),
        |(row, column)| is_chunk_label(row.get(column)),
    );
    // KLUE writes `## text`, and MultiCoNER `# id 7 domain=en`.
    let is_marked_text = content.starts_with("## ") || content.starts_with("# id ");
    let starts_with_bare_hash = content.trim_start_matches('#').starts_with(SEPARATORS);
    let is_tabbed_text = layout.separator == Separator::Tab && content.starts_with("# ");
    let build_ambiguity_error = || {
        Error::new(
            ErrorKind::Ambiguous,
            format!("{} reads both as a comment and as a token", quote(content)),
        )
        .with_hint(
            "comments",
            "say whether lines that start with # are comments",
        )
    };
    Ok(match (fits, is_key_value(content)) {
        // A spreadsheet may have put `#REF!` in place of a row's number.
        (true, false) if layout.is_numbered && has_label && !starts_with_bare_hash => HashLine::Row,
        _ if layout.is_numbered => HashLine::Comment,
        (true, _) if !starts_sentence => HashLine::Row,
        (true, true) if has_label => return Err(build_ambiguity_error()),
        (_, true) => HashLine::Comment,
        (true, false) if is_marked_text && layout.separator == Separator::Tab && !has_label => {
            HashLine::Comment
        }
        (true, false)
            if (is_marked_text || is_tabbed_text) && layout.has_chunk_labels && !has_label =>
        {
            HashLine::Comment
        }
        (false, false)
            if is_marked_text && starts_sentence && layout.separator == Separator::Tab =>
        {
            HashLine::Comment
        }
        (true, false)
            if layout.separator == Separator::Space
                && layout.has_chunk_labels
                && !has_label
                && content.starts_with("# ") =>
        {
            return Err(build_ambiguity_error());
        }
        (false, false) if starts_sentence && !has_label && !is_one_word => {
            HashLine::UnmarkedComment
        }
        _ => HashLine::Row,
    })
}
