//! Lines that are not tokens: document markers, sentence markers and comments.

use crate::tags::tag::is_chunk_label;

pub(crate) const DOCUMENT_MARKER: &str = "-DOCSTART-";
pub(crate) const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

/// `line` without leading spaces and tabs and, if `quotes` is set, opening quotes.
#[inline]
pub(crate) fn trim_line_start(line: &str, quotes: bool) -> &str {
    let skipped = line
        .bytes()
        .take_while(|&byte| byte == b' ' || byte == b'\t' || (quotes && byte == b'"'));
    &line[skipped.count()..]
}

#[inline]
pub(crate) fn is_marker(content: &str) -> bool {
    let ends_field =
        |rest: &str| rest.is_empty() || rest.starts_with(SEPARATORS) || rest.starts_with('"');
    content
        .strip_prefix(DOCUMENT_MARKER)
        .is_some_and(ends_field)
        || content.starts_with("###MEDLINE:")
}

/// Mbt's `<utt>`, or a tag of the vertical format. In a file of one column, `<s>` and `</s>` are tokens.
pub(crate) fn is_sentence_marker(content: &str, field_count: usize) -> bool {
    match content.trim_end_matches(SEPARATORS) {
        "<utt>" => true,
        "<s>" | "</s>" => field_count != 1,
        _ => false,
    }
}

/// `# newdoc`, or HIPE's `# hipe2022:document_id = ...`.
pub(crate) fn is_document_comment(content: &str) -> bool {
    let text = content.trim_start_matches(['#', ' ']);
    let key = text.split(" =").next().unwrap_or_default();
    text.starts_with("newdoc") || key.rsplit(':').next() == Some("document_id")
}

/// `# key = value`, where the value may be missing.
pub(crate) fn is_key_value(content: &str) -> bool {
    let text = content
        .strip_prefix("# ")
        .unwrap_or_default()
        .trim_start_matches(' ');
    text.contains(" = ") || text.ends_with(" =")
}

pub(crate) fn ends_in_label(line: &str) -> bool {
    let last_word = line.rsplit(SEPARATORS).find(|word| !word.is_empty());
    last_word.is_some_and(|word| is_chunk_label(word.trim_matches('"')))
}
