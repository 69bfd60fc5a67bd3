//! Scoring predictions in the way that suits a corpus's labels.

use std::borrow::Cow;

use bootstrap_eval::{Criterion, Evaluation};
use instances::{Groups, Symbol, Vocabulary};
use iob_io::{Corpus, Sentence};

use crate::Error;

/// Scores one predicted label for each token of `gold`, against its outermost layer: by chunks as conlleval counts
/// them, or by tokens if the corpus has no chunks. Intervals resample documents if `gold` marks enough of them.
///
/// # Errors
/// If the corpus has no labels, or another number of tokens.
pub fn evaluate(gold: &Corpus, predicted: &[impl AsRef<str>]) -> Result<Evaluation, Error> {
    gold.require_labels()?;
    if predicted.len() != gold.n_tokens() {
        return Err(Error::Length {
            tokens: gold.n_tokens(),
            labels: predicted.len(),
        });
    }
    count_sentences(gold, Criterion::Exact, |evaluation, sentence| {
        let labels = predicted[sentence.token_range()].iter().map(AsRef::as_ref);
        evaluation.add(sentence.labels(), labels)
    })
}

/// As [`evaluate`], over all layers of `gold` and of `layers`, which has a label for each token in each.
pub(crate) fn evaluate_layers(
    gold: &Corpus,
    layers: &[Vec<Cow<'_, str>>],
    criterion: Criterion,
) -> Result<Evaluation, Error> {
    count_sentences(gold, criterion, |evaluation, sentence| {
        let mut predicted = layers
            .iter()
            .map(|labels| labels[sentence.token_range()].iter().map(AsRef::as_ref));
        let outer = predicted.next().into_iter().flatten();
        evaluation.add_nested(sentence, outer, predicted.flat_map(iob_io::spans))
    })
}

/// Calls `add` with each sentence of `gold`, and sets its documents.
fn count_sentences(
    gold: &Corpus,
    criterion: Criterion,
    add: impl Fn(&mut Evaluation, Sentence<'_>) -> Result<(), bootstrap_eval::Error>,
) -> Result<Evaluation, Error> {
    let mut evaluation = empty_evaluation(gold.scheme().is_some()).with_criterion(criterion);
    gold.sentences()
        .try_for_each(|sentence| add(&mut evaluation, sentence))?;
    let documents = gold.marked_documents().enumerate();
    evaluation.set_documents(
        documents
            .flat_map(|(idx, sentences)| sentences.map(move |_| idx))
            .collect(),
    )?;
    Ok(evaluation)
}

/// The F of label symbols, which is what tuning maximises.
pub(crate) fn f1(
    labels: &Vocabulary,
    has_chunks: bool,
    gold: &[Symbol],
    predicted: &[Symbol],
    sentences: &Groups,
) -> Result<f64, Error> {
    let mut evaluation = empty_evaluation(has_chunks);
    for rows in sentences.iter() {
        evaluation.add(
            names(labels, &gold[rows.clone()]),
            names(labels, &predicted[rows]),
        )?;
    }
    Ok(evaluation.scores().overall.f1)
}

/// The strings of label symbols. Models hand out only symbols of their own vocabulary.
pub(crate) fn names<'a>(
    labels: &'a Vocabulary,
    symbols: &[Symbol],
) -> impl Iterator<Item = &'a str> {
    symbols
        .iter()
        .map(|&symbol| labels.name(symbol).unwrap_or_default())
}

fn empty_evaluation(has_chunks: bool) -> Evaluation {
    if has_chunks {
        Evaluation::default()
    } else {
        Evaluation::per_token()
    }
}
