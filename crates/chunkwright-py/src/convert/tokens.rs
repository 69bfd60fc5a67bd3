//! Sentences of tokens, from lists or from a file, as a corpus.

use std::sync::Arc;

use instances::Groups;
use iob_io::{Corpus, CorpusBuilder, LabelOptions};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use super::labels::Labels;
use super::location::{Location, as_string};
use crate::errors::to_corpus_error;

/// The columns of a token, stored inline up to four.
type Cells<T> = SmallVec<T, 4>;

pub struct Tokens {
    location: Location,
    pub corpus: Arc<Corpus>,
    /// The length of every sentence, including the empty ones that `corpus` omits.
    pub lengths: Vec<usize>,
}

impl Tokens {
    /// `documents` has a name for each sentence, which changes where a document starts. If it is
    /// `None`, the sentences of a list are independent of each other.
    pub fn read(sentences: &Bound<'_, PyAny>, documents: &Bound<'_, PyAny>) -> PyResult<Self> {
        let location = Location::of_argument("tokens");
        if let Ok(read) = sentences.cast::<super::corpus::Corpus>() {
            if !documents.is_none() {
                return Err(Location::of_argument("documents").error("a Corpus has its own"));
            }
            let corpus = Arc::clone(&read.get().0);
            let lengths = corpus.sentences().map(|sentence| sentence.len()).collect();
            return Ok(Self {
                location,
                corpus,
                lengths,
            });
        }
        let starts = find_document_starts(documents)?;
        let (mut builder, mut lengths) = (CorpusBuilder::new("tokens"), Vec::new());
        if starts.is_none() {
            builder.set_independent_sentences();
        }
        location.for_each(sentences, "a list of sentences", |location, sentence| {
            if starts.as_ref().and_then(|starts| starts.get(lengths.len())) == Some(&true) {
                builder.start_document();
            }
            let expected = "a list of tokens for each sentence";
            let push = |location, token| push_token(&mut builder, location, &token);
            lengths.push(location.for_each(&sentence, expected, push)?);
            builder.end_sentence();
            Ok(())
        })?;
        if let Some(starts) = starts {
            check_document_count(starts.len(), lengths.len())?;
        }
        Ok(Self {
            location,
            corpus: Arc::new(builder.finish().map_err(to_corpus_error)?),
            lengths,
        })
    }

    pub fn sentences(&self) -> Groups {
        Groups::from_lengths(self.lengths.iter().copied())
    }

    /// These tokens with `labels`, checked and normalised like a file's.
    pub fn with_labels(&self, labels: &Labels, options: &LabelOptions) -> PyResult<Corpus> {
        (labels.location).check_lengths(&labels.lengths, self.location, &self.lengths)?;
        let labelled = self.corpus.with_labels(labels.iter(), options);
        labelled.map_err(|error| {
            self.locate_line(labels.location, error.line())
                .error(error.message())
        })
    }

    /// Checks that each token has the columns that a model reads.
    pub fn require_columns(&self, required_count: usize, hint: &str) -> PyResult<()> {
        let found = self.corpus.n_columns();
        if found >= required_count || self.corpus.n_tokens() == 0 {
            return Ok(());
        }
        let location = self.locate_line(self.location, Some(self.corpus.sentence(0).line(0)));
        Err(location.error(format!(
            "the model reads {required_count} columns, but this has {found}; give each token as a tuple{hint}"
        )))
    }

    /// The location in `argument` of the token on `line` of the corpus.
    pub fn locate_line(&self, argument: Location, line: Option<usize>) -> Location {
        argument.of_line(&self.corpus, &self.sentences(), line)
    }
}

/// Checks that the argument `documents` has a name for each sentence.
pub fn check_document_count(name_count: usize, sentence_count: usize) -> PyResult<()> {
    if name_count == sentence_count {
        return Ok(());
    }
    Err(Location::of_argument("documents")
        .error(format!("{name_count} names for {sentence_count} sentences")))
}

fn push_token(
    builder: &mut CorpusBuilder,
    location: Location,
    token: &Bound<'_, PyAny>,
) -> PyResult<()> {
    const EXPECTED: &str = "a token as a str, or as a tuple of str";
    let mut push = |cells: &[&str]| {
        (builder.push_token(cells, None)).map_err(|error| location.error(error.message()))
    };
    let mut cells = Cells::new();
    if let Ok(tuple) = token.cast_exact::<PyTuple>() {
        cells.extend(tuple);
    } else if as_string(token).is_some() {
        return push(&[location.extract_text(token, EXPECTED)?]);
    } else {
        location.for_each(token, EXPECTED, |_, cell| {
            cells.push(cell);
            Ok(())
        })?;
    }
    let mut texts = Cells::new();
    for cell in &cells {
        texts.push(location.extract_text(cell, EXPECTED)?);
    }
    push(&texts)
}

fn find_document_starts(documents: &Bound<'_, PyAny>) -> PyResult<Option<Vec<bool>>> {
    if documents.is_none() {
        return Ok(None);
    }
    let (mut starts, mut previous) = (Vec::new(), None);
    let expected = "a document's name or number for each sentence";
    Location::of_argument("documents").for_each(documents, expected, |_, name| {
        starts.push(previous.take().map_or(Ok(false), |other| name.ne(other))?);
        previous = Some(name);
        Ok(())
    })?;
    Ok(Some(starts))
}
