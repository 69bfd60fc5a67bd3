//! Checks a corpus against the size limits and against a tag scheme.

use crate::error::quote;
use crate::limits::{MAX_LABELS, MAX_SENTENCE_TOKENS, check_size};
use crate::tags::scheme::Scheme;
use crate::tags::tag::decode_chunks;
use crate::{Corpus, Error, ErrorKind, LabelKind, ReadOptions, Tag, Warning, WarningKind};

impl Corpus {
    /// A message for each chunk that is not written as `scheme` would write it. Plain labels have none.
    pub fn ill_formed(&self, scheme: Scheme) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for sentence in self
            .sentences()
            .filter(|_| self.label_kind == Some(LabelKind::Chunks))
        {
            let labels: Vec<_> = sentence.labels().collect();
            let chunks = decode_chunks(sentence.labels().map(Tag::parse));
            for (span, shape) in chunks.iter().filter(|(_, shape)| !scheme.writes(shape)) {
                let warning = (span.start..span.end).find_map(|token_idx| {
                    let expected = scheme.label_at(span, shape.adjacency, token_idx);
                    (labels[token_idx] != expected).then(|| {
                        let [token, found, expected] =
                            [sentence.cell(token_idx, 0), labels[token_idx], &expected].map(quote);
                        let message = format!("{token} has {found} where {scheme} has {expected}");
                        Warning::new(WarningKind::IllFormed, message)
                            .in_file(&self.name)
                            .at_line(sentence.line(token_idx))
                    })
                });
                warnings.extend(warning);
            }
        }
        warnings
    }

    pub(crate) fn check_size_limit(&self, n_bytes: usize) -> Result<(), Error> {
        let n_bytes = (self.cells.text().len() + n_bytes) as u64;
        check_size(n_bytes, &ReadOptions::default()).map_err(|error| error.in_file(&self.name))
    }

    /// Checks the number of labels, and the length of each sentence from this one on, the open one included.
    pub(crate) fn check_limits(&self, first_sentence: usize) -> Result<(), Error> {
        let sentences =
            (first_sentence..self.n_sentences()).map(|index| self.sentence(index).token_range());
        let too_long = (sentences.chain([self.open_tokens()]))
            .find(|tokens| tokens.len() > MAX_SENTENCE_TOKENS);
        let (token_idx, error) = if let Some(tokens) = too_long {
            let message = format!(
                "the sentence that starts here is longer than the limit of {MAX_SENTENCE_TOKENS} tokens: put a blank line after each sentence"
            );
            (tokens.start, Error::new(ErrorKind::Limit, message))
        } else if let Some(label) = self.labels.names.get(MAX_LABELS)
            && let Some(token_idx) = self.labels.iter().position(|other| other == label)
        {
            let message = format!(
                "with {}, there are more distinct labels than the limit of {MAX_LABELS}",
                quote(label)
            );
            let error = Error::new(ErrorKind::Limit, message);
            (
                token_idx,
                error.with_hint("label-column", "name another column, or `none`"),
            )
        } else {
            return Ok(());
        };
        Err(error.in_file(&self.name).at_line(self.lines[token_idx]))
    }
}
