//! The training tokens of the memory-based learner, as they are saved.

use combine::Combiner;
use instances::{Rows, Symbol, Vocabulary};
use iob_io::Corpus;
use serde::{Deserialize, Serialize};
use windowing::{Encoder, Labels};

use super::task::NgramTask;
use crate::Error;
use crate::label_encoder::LabelEncoder;
use crate::learners::fold_groups::FoldGroups;

/// The training tokens, which are saved beside the layout of their index.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct KnnExamples {
    /// The features of each token, token after token.
    values: Vec<Symbol>,
    labels: Vec<Symbol>,
    parts: FoldGroups,
    /// The tokens' text, for explanations.
    pub words: Vec<Symbol>,
    pub word_names: Vocabulary,
    pub combiner: Option<Combiner>,
}

impl KnnExamples {
    pub fn add(&mut self, corpus: &Corpus, rows: &Rows, labels: &[Symbol]) {
        rows.iter()
            .for_each(|row| self.values.extend_from_slice(row));
        self.labels.extend_from_slice(labels);
        self.parts.append(FoldGroups::new(corpus));
        for sentence in corpus.sentences() {
            self.words
                .extend(sentence.column(0).map(|word| self.word_names.intern(word)));
        }
    }

    /// The index has a table as long as a feature's largest value, so a file must not choose that.
    pub fn check_values(&self, encoder: &Encoder) -> Result<(), Error> {
        let templates = 0..encoder.window().templates().len();
        let sizes = Vec::from_iter(templates.map(|idx| encoder.values(idx).len()));
        let is_valid = |row: &[Symbol]| {
            row.iter()
                .zip(&sizes)
                .all(|(&value, &size)| (value as usize) < size)
        };
        if self.values.len() == self.labels.len() * sizes.len()
            && self.values.chunks(sizes.len().max(1)).all(is_valid)
        {
            return Ok(());
        }
        Err(Error::Inconsistent(
            "invalid model: a stored example has a value that its template lacks",
        ))
    }

    pub fn to_task(&self, n: usize, labelling: &LabelEncoder) -> Result<NgramTask, Error> {
        let width = self
            .values
            .len()
            .checked_div(self.labels.len())
            .unwrap_or(0);
        let is_label = |&label: &Symbol| (label as usize) < labelling.vocabulary.len();
        if width == 0 || self.words.len() != self.labels.len() || !self.labels.iter().all(is_label)
        {
            return Err(Error::Inconsistent(
                "invalid model: its stored examples and their labels differ in number or range",
            ));
        }
        let mut rows = Rows::with_capacity(width, self.labels.len());
        self.values
            .chunks(width)
            .try_for_each(|row| rows.push(row))?;
        let labels = Labels {
            vocabulary: labelling.vocabulary.clone(),
            symbols: self.labels.clone(),
        };
        NgramTask::from_rows(
            rows,
            labels,
            self.parts.clone(),
            n,
            labelling.schemes.map(|schemes| schemes.learned),
        )
    }
}
