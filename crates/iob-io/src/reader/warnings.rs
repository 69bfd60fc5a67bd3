//! Warnings about corpora that parse but were probably misread.

use crate::error::format_count;
use crate::tags::label_kind::is_integer;
use crate::tags::tag::is_chunk_label;
use crate::{Corpus, Warning, WarningKind};

/// A single-sentence file with more tokens than this probably lacks sentence breaks.
const MAX_LIKELY_SENTENCE_TOKENS: usize = 2_000;

pub(crate) fn warn_of_empty_tokens(corpus: &mut Corpus) {
    let mut empty = (0..corpus.n_tokens())
        .filter(|&token_idx| corpus.cells.is_empty_at(token_idx * corpus.n_columns));
    if let Some(first) = empty.next() {
        let message = format!(
            "kept {}, first here",
            format_count(1 + empty.count(), "empty token")
        );
        corpus.warn(Warning::new(WarningKind::EmptyToken, message).at_line(corpus.lines[first]));
    }
}

pub(crate) fn warn_of_token_column(corpus: &mut Corpus) {
    if corpus.n_tokens() < 2 || corpus.layout.n_fields < 2 {
        return;
    }
    let mut sentences = corpus
        .sentences()
        .take(100)
        .map(|sentence| sentence.column(0));
    let counts_upward = sentences.clone().all(|tokens| {
        let numbers = tokens.map(|token| token.parse::<u64>().ok());
        numbers.clone().all(|number| number.is_some()) && numbers.is_sorted()
    });
    let message = if counts_upward {
        "the token column just counts upward"
    } else if sentences.all(|mut tokens| tokens.all(is_chunk_label)) {
        "the token column holds labels"
    } else {
        return;
    };
    drop(sentences);
    let warning = Warning::new(WarningKind::TokenColumn, message).at_line(corpus.lines[0]);
    corpus.warn(warning.with_hint("token-column", "say where the tokens are"));
}

pub(crate) fn warn_of_missing_breaks(corpus: &mut Corpus) {
    if corpus.n_sentences() == 1 && corpus.n_tokens() > MAX_LIKELY_SENTENCE_TOKENS {
        let message = format!(
            "all {} tokens are one sentence: no blank line separates them",
            corpus.n_tokens()
        );
        corpus.warn(
            Warning::new(WarningKind::MissingSentenceBreaks, message)
                .with_hint("sentence-column", "name a column that numbers sentences"),
        );
    }
}

/// Integer labels that may include `O` are an error. The others may still be the indices of chunk tags.
pub(crate) fn warn_of_numbered_tags(corpus: &mut Corpus) {
    if corpus.has_labels() && corpus.labels.names.iter().all(|label| is_integer(label)) {
        let message = "the labels are integers, so each token counts alone";
        let warning = Warning::new(WarningKind::BareTypes, message).at_line(corpus.lines[0]);
        corpus.warn(warning.with_hint(
            "label-map",
            "give each its tag, if they stand for chunk tags",
        ));
    }
}
