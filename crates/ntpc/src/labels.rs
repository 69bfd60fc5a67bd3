//! Validation and lookup of predicted labels.

use std::ops::Range;

use instances::Symbol;
use iob_io::{Corpus, Scheme, Tag};
use windowing::Labels;

use crate::error::Error;

/// Whether `label` is a canonical label of `scheme`. With `None` (plain labels), every label is valid.
pub(crate) fn is_valid_label(label: &str, scheme: Option<Scheme>) -> bool {
    let is_written = |prefix: iob_io::Prefix, scheme: Scheme| {
        scheme.prefixes().contains(&prefix) && label.starts_with(prefix.letter())
    };
    scheme.is_none_or(|scheme| {
        label == "O"
            || Tag::parse(label)
                .prefix()
                .is_some_and(|prefix| is_written(prefix, scheme))
    })
}

/// Checks that `predicted` has one label per token of `corpus`, each valid in `scheme`.
pub(crate) fn check_predictions(
    corpus: &Corpus,
    predicted: &Labels,
    scheme: Option<Scheme>,
) -> Result<(), Error> {
    let (n_tokens, n_labels) = (corpus.n_tokens(), predicted.symbols.len());
    if n_tokens != n_labels {
        return Err(Error::Length {
            corpus: corpus.name().to_owned(),
            n_tokens,
            n_labels,
        });
    }
    let is_valid = Vec::from_iter(
        predicted
            .vocabulary
            .names()
            .map(|label| is_valid_label(label, scheme)),
    );
    let is_invalid = |&symbol: &Symbol| is_valid.get(symbol as usize) != Some(&true);
    let Some(token_idx) = predicted.symbols.iter().position(is_invalid) else {
        return Ok(());
    };
    let label = predicted.vocabulary.name(predicted.symbols[token_idx]);
    let sentence = corpus
        .sentences()
        .find(|sentence| token_idx < sentence.token_range().end);
    Err(match (label, scheme, sentence) {
        (Some(label), Some(scheme), Some(sentence)) => Error::Scheme {
            corpus: corpus.name().to_owned(),
            line: sentence.line(token_idx - sentence.token_range().start),
            label: label.to_owned(),
            scheme,
        },
        _ => Error::Symbol(token_idx),
    })
}

/// Yields the label strings of `tokens`. `labels` must have passed [`check_predictions`].
pub(crate) fn get_label_names(labels: &Labels, tokens: Range<usize>) -> impl Iterator<Item = &str> {
    labels.symbols[tokens]
        .iter()
        .map(|&symbol| labels.vocabulary.name(symbol).unwrap_or_default())
}
