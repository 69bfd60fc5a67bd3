//! Pairing gold labels with predictions.

use crate::error::{format_count, quote};
use crate::{Corpus, Error, ErrorKind, LabelKind, Passage};

/// What two corpora must share to be scored against each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alignment {
    /// The same tokens in the same sentences.
    #[default]
    Tokens,
    /// Sentences of the same lengths, whatever their tokens.
    Position,
}

/// Checks that gold and predicted corpora pair up sentence by sentence, and gives them back in that order.
///
/// Document markers may differ. Sentences that one side left out as unannotated are left out of the other. If
/// `predicted` was read from a file with gold and predicted labels, its labels become the predictions.
///
/// # Errors
/// If either has no tokens or labels, only one has chunks, or they differ in more than `alignment` allows.
pub fn align(
    mut gold: Corpus,
    predicted: Corpus,
    alignment: Alignment,
) -> Result<(Corpus, Corpus), Error> {
    // If two columns could be the labels, both corpora use the last, which is the documented default.
    gold.layout.ambiguity = None;
    let mut predicted = predicted.into_predictions(&gold)?;
    if gold.skipped != predicted.skipped
        && gold.n_sentences() + gold.skipped.len()
            == predicted.n_sentences() + predicted.skipped.len()
    {
        gold = gold.without_sentences(|_, source_index| {
            predicted.skipped.binary_search(&source_index).is_ok()
        })?;
        predicted = predicted.without_sentences(|_, source_index| {
            gold.skipped.binary_search(&source_index).is_ok()
        })?;
    }
    gold.require_labels()?;
    predicted.require_labels()?;
    // The reader segments running text and never ends a sentence inside a span, so two annotations of one text can have
    // different breaks.
    let is_tokenised_by_reader = |corpus: &Corpus| {
        corpus.has_text()
            && corpus
                .passages
                .iter()
                .all(|passage| !passage.has_own_tokens)
    };
    let list_token_ranges = |corpus: &Corpus| {
        corpus
            .passages
            .iter()
            .map(Passage::token_range)
            .collect::<Vec<_>>()
    };
    if is_tokenised_by_reader(&gold)
        && is_tokenised_by_reader(&predicted)
        && list_token_ranges(&gold) == list_token_ranges(&predicted)
    {
        gold.keep_shared_breaks(&predicted);
        predicted.keep_shared_breaks(&gold);
    }
    let differs = |&token_idx: &usize| gold.cell(token_idx, 0) != predicted.cell(token_idx, 0);
    let mismatch = |summary: String, token_idx: usize| {
        let [here, there] = [&gold, &predicted].map(|corpus| describe_token(corpus, token_idx));
        let [line, other_line] =
            [&gold, &predicted].map(|corpus| corpus.lines[token_idx.min(corpus.n_tokens() - 1)]);
        let message = format!(
            "{summary}: {here} here, but {there} at {}, line {other_line}",
            predicted.name
        );
        Error::new(ErrorKind::Mismatch, message)
            .in_file(&gold.name)
            .at_line(line)
    };

    let unequal = gold
        .sentences()
        .zip(predicted.sentences())
        .find(|(left, right)| left.len() != right.len());
    let shared = match unequal {
        Some((left, right)) => Some(left.start..left.end.min(right.end)),
        None => (gold.n_tokens() != predicted.n_tokens())
            .then(|| 0..gold.n_tokens().min(predicted.n_tokens())),
    };
    if let Some(shared) = shared {
        let token_idx = (0..shared.end).find(|token_idx| {
            (alignment == Alignment::Tokens || shared.contains(token_idx)) && differs(token_idx)
        });
        return Err(mismatch(
            "gold and prediction differ in length or sentence breaks".to_owned(),
            token_idx.unwrap_or(shared.end),
        ));
    }
    let mut different = (0..gold.n_tokens()).filter(differs);
    if alignment == Alignment::Tokens
        && let Some(first) = different.next()
    {
        let summary = format!(
            "gold and prediction differ in {}, first",
            format_count(1 + different.count(), "token")
        );
        return Err(mismatch(summary, first)
            .with_hint("by-position", "pair the rows whatever their tokens"));
    }
    for (plain, chunked) in [(&gold, &predicted), (&predicted, &gold)] {
        if plain.label_kind == Some(LabelKind::Plain) && chunked.scheme().is_some() {
            let example = plain
                .labels
                .iter()
                .find(|&label| label != "O")
                .unwrap_or_default();
            let message = format!(
                "one of gold and prediction marks chunks, but the other has plain labels such as {}",
                quote(example)
            );
            return Err(Error::new(ErrorKind::Mismatch, message)
                .in_file(&plain.name)
                .with_hint(
                    "runs-as-chunks",
                    "read runs as chunks, if that column holds labels",
                ));
        }
    }
    Ok((gold, predicted))
}

fn describe_token(corpus: &Corpus, token_idx: usize) -> String {
    if token_idx == corpus.n_tokens() {
        format!(
            "the end of the file after {}",
            quote(corpus.cell(token_idx - 1, 0))
        )
    } else if corpus
        .sentences()
        .any(|sentence| sentence.start == token_idx)
    {
        format!("{} starting a sentence", quote(corpus.cell(token_idx, 0)))
    } else {
        quote(corpus.cell(token_idx, 0))
    }
}
