//! Corpora that training rejects at once, where a learner would run for hours or out of memory.

use std::borrow::Cow;

use instances::Vocabulary;
use iob_io::{Corpus, Sentence};
use loglinear::MAX_LABELS;

use crate::config::MAX_COLUMNS;
use crate::{Error, Hint};

/// Learners take a step for each sentence and folds keep sentences whole, so a longer one is cut
/// into sentences of about [`PART_TOKENS`] for training.
const MAX_SENTENCE_TOKENS: usize = windowing::SEGMENT_TOKENS;
const PART_TOKENS: usize = 100;

/// Up to this many distinct labels are never suspected of being words.
const FEW_LABELS: usize = 256;

/// A real tag set has more tokens for each label, or else far fewer labels than words.
const MIN_TOKENS_PER_LABEL: usize = 20;

/// Checks that a corpus has labels, and that a learner can be expected to finish it.
pub(crate) fn check(corpus: &Corpus) -> Result<(), Error> {
    corpus.require_labels()?;
    let (name, n_columns) = (corpus.name(), corpus.n_columns());
    let n_labels = count_distinct(corpus.sentences().flat_map(Sentence::labels));
    let are_words = n_labels > FEW_LABELS
        && n_labels * MIN_TOKENS_PER_LABEL > corpus.n_tokens()
        && 2 * n_labels
            > count_distinct(corpus.sentences().flat_map(|sentence| sentence.column(0)));
    let label_hint = || Hint::new("label-column", "to say where the labels are");
    let (cause, hint) = if are_words {
        let n_tokens = corpus.n_tokens();
        (
            format!("{n_labels} different labels for {n_tokens} tokens look like words"),
            label_hint(),
        )
    } else if n_labels > MAX_LABELS {
        (
            format!("{n_labels} different labels, and training takes at most {MAX_LABELS}"),
            label_hint(),
        )
    } else if n_columns > MAX_COLUMNS {
        let hint = Hint::new("feature-columns", "to choose some");
        (
            format!("{n_columns} columns, and training takes at most {MAX_COLUMNS}"),
            hint,
        )
    } else {
        return Ok(());
    };
    Err(Error::Limit {
        message: format!("{name}: {cause}"),
        hint: Some(hint),
    })
}

/// The corpus as learners see it: with no sentence much longer than [`MAX_SENTENCE_TOKENS`], unless a chunk is.
pub(crate) fn split_long_sentences(corpus: &Corpus) -> Cow<'_, Corpus> {
    corpus.split_long_sentences(MAX_SENTENCE_TOKENS, PART_TOKENS)
}

fn count_distinct<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    let mut distinct = Vocabulary::default();
    cells.for_each(|cell| _ = distinct.intern(cell));
    distinct.len()
}
