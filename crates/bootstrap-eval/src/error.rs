//! The error type.

use std::ops::Range;

use crate::matching::Criterion;
use crate::scores::Mode;

pub(crate) const MAX_SAMPLES: usize = 10_000_000;

/// An error in scoring or resampling. Messages number sentences from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A sentence has more labels on one side than on the other.
    #[error("sentence {} has unequal numbers of labels: {gold} gold, {predicted} predicted", sentence_idx + 1)]
    UnequalLengths {
        /// The number of sentences added before it.
        sentence_idx: usize,
        /// The number of gold labels.
        gold: usize,
        /// The number of predicted labels.
        predicted: usize,
    },
    /// The document IDs do not correspond one to one to the sentences.
    #[error("found {id_count} document IDs for {sentence_count} sentences")]
    DocumentIdCount {
        /// The number of IDs.
        id_count: usize,
        /// The number of sentences, empty ones included.
        sentence_count: usize,
    },
    /// There is nothing to resample.
    #[error("there are no tokens to score")]
    NoTokens,
    /// An interval was asked for a type that occurs on neither side.
    #[error("the type {0:?} is in neither the gold nor the predicted labels")]
    UnknownType(String),
    /// [`Bootstrap::samples`](crate::Bootstrap::samples) is out of range.
    #[error("the number of samples must be from 1 to {MAX_SAMPLES}, not {0}")]
    Samples(usize),
    /// [`Bootstrap::confidence`](crate::Bootstrap::confidence) is out of range.
    #[error("the confidence must lie between 0 and 1, such as 0.9, not {0}")]
    Confidence(f64),
    /// Two systems were not counted in the same way.
    #[error("the two systems were scored in different modes, {0} and {1}")]
    DifferentModes(Mode, Mode),
    /// Two systems were not matched with the gold spans in the same way.
    #[error("the two systems were scored by different criteria, {0} and {1}")]
    DifferentCriteria(Criterion, Criterion),
    /// A span is not a range of its document's text.
    #[error("{location}: the span over the bytes {bytes:?} is not a range of the text")]
    InvalidSpan {
        /// Its side and its document.
        location: String,
        /// The fragment that is out of bounds, reversed or inside a character.
        bytes: Range<usize>,
    },
    /// The gold side, whose name it holds, has no annotated text.
    #[error("{0}: no text has gold spans")]
    NoGoldDocuments(String),
    /// No predicted document has the text of a gold document.
    #[error("{location}: no document of {predicted} has this text{difference}")]
    UnpairedDocument {
        /// The gold side and the document.
        location: String,
        /// The name of the predicted side.
        predicted: String,
        /// A clause on where the most similar text differs; empty if every predicted text is paired.
        difference: String,
    },
    /// Two paired sets of documents differ in their texts or gold spans. Holds the name of each, with its first such
    /// document if that is known.
    #[error("the two systems have different texts or gold spans: compare {} with {}", .0[0], .0[1])]
    DifferentDocuments([String; 2]),
    /// Two paired corpora differ in their tokens or gold chunks. Holds the location of the first difference in
    /// each.
    #[error("the two systems have different tokens or gold labels, first in the sentences at {} and {}", .0[0], .0[1])]
    DifferentTestSets([String; 2]),
    /// Two systems were not scored on the same test set.
    #[error("the two systems were scored on different gold labels, first at sentence {}", sentence_idx + 1)]
    DifferentGold {
        /// The first sentence that one lacks, or whose length or number of gold chunks differs.
        sentence_idx: usize,
    },
}
