//! Writes CoNLL-U. The parser in `columns` reads it.

use std::fmt::Write;

use crate::error::quote;
use crate::rows::misc::CHUNK_KEY;
use crate::{Corpus, Error, ErrorKind, LabelKind};

impl Corpus {
    /// Returns the CoNLL-U text and the number of columns written. Plain labels go to UPOS; otherwise the first feature
    /// does, and chunk labels go to MISC.
    pub(crate) fn format_conllu(&self) -> Result<(String, usize), Error> {
        let is_plain = self.label_kind == Some(LabelKind::Plain);
        let n_columns = if is_plain { 1 } else { self.n_columns.min(2) };
        let mut text = String::new();
        for sentence in self.sentences() {
            if sentence.starts_document() {
                text += "# newdoc\n";
            }
            for (number, token_idx) in (1..).zip(sentence.token_range()) {
                let form = self.cell(token_idx, 0);
                let label = self.labels.get(token_idx);
                let feature = (n_columns > 1).then(|| self.cell(token_idx, 1));
                let upos = label.filter(|_| is_plain).or(feature).unwrap_or("_");
                let chunk = label.filter(|_| !is_plain);
                let bad = ([form, upos].into_iter().chain(chunk))
                    .find(|cell| cell.contains(['\t', '\n', '\r']))
                    .or(chunk.filter(|label| label.contains('|')));
                if let Some(cell) = bad {
                    let message = format!(
                        "cannot write {}: it contains a separator or a line break",
                        quote(cell)
                    );
                    return Err(
                        Error::new(ErrorKind::Unwritable, message).at_line(self.lines[token_idx])
                    );
                }
                let misc =
                    chunk.map_or_else(|| "_".to_owned(), |label| format!("{CHUNK_KEY}={label}"));
                let _ = writeln!(text, "{number}\t{form}\t_\t{upos}\t_\t_\t_\t_\t_\t{misc}");
            }
            text.push('\n');
        }
        Ok((text, n_columns))
    }
}
