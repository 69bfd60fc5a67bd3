//! Recognising text files that split into fields but do not have one token in each row.

use super::sample_row::SampleRow;
use crate::error::quote;
use crate::rows::fields::BLANKS;
use crate::tags::tag::is_chunk_label;
use crate::{Error, ErrorKind};

const LIST_PUNCTUATION: [char; 6] = [' ', ',', '[', ']', '\'', '"'];

/// Rejects a sample in which most rows are feature templates or whole sentences.
pub(crate) fn check_token_rows(lines: &[(usize, &str)], rows: &[SampleRow]) -> Result<(), Error> {
    let reject = |line, text: &str, description| {
        let message = format!("{} {description}", quote(text));
        Err(Error::new(ErrorKind::MalformedRow, message).at_line(line))
    };
    // A lone `B` is a template too.
    let templates = || lines.iter().filter(|(_, text)| text.len() > 1);
    let is_template =
        |(_, text): &&(usize, &str)| text.starts_with(['U', 'B', '*']) && text.contains("%x[");
    if templates().filter(is_template).count() * 2 > templates().count()
        && let Some(&(line, text)) = templates().find(is_template)
    {
        return reject(
            line,
            text,
            "is a CRF++ feature template: this file is not a corpus",
        );
    }

    let has_varied_widths = rows.iter().any(|row| row.n_filled != rows[0].n_filled);
    let is_sentence =
        |row: &&SampleRow| has_label_list(row) || (has_varied_widths && has_inline_labels(row));
    if rows.iter().filter(is_sentence).count() * 2 >= rows.len()
        && let Some(row) = rows.iter().find(is_sentence)
    {
        let description = "is a whole sentence with its labels: the file has one sentence per row, \
            and must have one token per row or be JSON Lines of \"tokens\" and \"tags\"";
        return reject(row.line, &row.filled().join(" "), description);
    }
    Ok(())
}

/// Whether one field lists several chunk labels, and another has several words.
fn has_label_list(row: &SampleRow) -> bool {
    let is_label_list = |field: &String| {
        let mut items = field
            .split(LIST_PUNCTUATION)
            .filter(|item| !item.is_empty());
        items.clone().all(is_chunk_label) && items.nth(1).is_some()
    };
    let fields = row.filled();
    let has_words = |field: &String| field.trim().contains(BLANKS) && !is_label_list(field);
    fields.iter().any(has_words) && fields.iter().any(is_label_list)
}

/// Whether the fields are `word/LABEL` pairs, or words followed by as many chunk labels.
fn has_inline_labels(row: &SampleRow) -> bool {
    let fields = row.filled();
    let (words, labels) = fields.split_at(fields.len() / 2);
    let is_pair = |field: &String| field.len() > 2 && field.contains(['/', '|']);
    fields.len() > 2
        && (fields.iter().all(is_pair)
            || (fields.len() > 5
                && words.len() == labels.len()
                && labels.iter().all(|label| is_chunk_label(label))
                && !is_chunk_label(&words[words.len() - 1])))
}
