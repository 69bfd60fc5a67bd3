//! Scoring corpora by offsets.

use iob_io::{Corpus, Passage};

use super::side::{choose_predictions, select_gold};
use super::{PairedDocuments, Side};
use crate::error::Error;

impl PairedDocuments {
    /// Pairs the [documents](Corpus::to_documents) of two corpora. Either may consist of labelled tokens.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn from_corpora(gold: &Corpus, predicted: &Corpus) -> Result<Self, Error> {
        let documents = gold.to_documents();
        let gold = Side::from_spans(gold.name(), &documents, &list_lines(gold), select_gold)?;
        let documents = predicted.to_documents();
        let select = choose_predictions(&documents);
        Self::new(
            gold,
            Side::from_spans(predicted.name(), &documents, &list_lines(predicted), select)?,
        )
    }
}

/// The first line of each of the documents of `corpus`.
fn list_lines(corpus: &Corpus) -> Vec<usize> {
    if corpus.has_text() {
        return corpus.passages().iter().map(Passage::line).collect();
    }
    let documents = corpus.documents();
    documents
        .map(|sentences| corpus.sentence(sentences.start).line(0))
        .collect()
}
