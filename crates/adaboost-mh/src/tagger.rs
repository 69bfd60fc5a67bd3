//! Labels sentences from left to right, with the previous labels as attributes.

use std::ops::{ControlFlow, Range};

use instances::{FastMap, Groups, SparseRow, SparseRows, Symbol};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::attributes::{count_attributes, present_attributes};
use crate::error::{check_attribute, check_count, check_labels, check_length};
use crate::model::find_best_label;
use crate::{Allowed, Error, MAX_HISTORY, Model, Progress, Settings};

/// How to train a [`Tagger`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TaggerSettings {
    /// The settings of the classifier.
    pub boosting: Settings,
    /// How many previous labels are attributes, up to [`MAX_HISTORY`]. From 2, which is the
    /// default, the last two are also an attribute together.
    pub history: usize,
}

/// A trained sequence tagger. It is validated when it is deserialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Tagger {
    history: History,
    model: Model,
    allowed: Option<Allowed>,
}

type Stored = (History, Model, Option<Allowed>);

/// The result of tagging.
#[derive(Clone, Debug, PartialEq)]
pub struct Tagging {
    /// The label of each row.
    pub labels: Vec<Symbol>,
    /// For each row in turn, the score of every label, given the labels chosen before it.
    pub scores: Vec<f64>,
}

/// What an attribute of a tagger's model stands for. A label of `None` lies before the sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// An attribute of the token's row.
    Attribute(Symbol),
    /// An earlier token's label.
    Label {
        /// How many tokens earlier, from 1.
        distance: usize,
        /// The label.
        label: Option<Symbol>,
    },
    /// The last two labels, in the order of the sentence.
    LabelPair(Option<Symbol>, Option<Symbol>),
}

/// Numbers the previous labels after the rows' own attributes: by distance, and then the pairs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct History {
    first_attribute: usize,
    length: usize,
}

impl Default for TaggerSettings {
    fn default() -> Self {
        Self {
            boosting: Settings::default(),
            history: 2,
        }
    }
}

impl TaggerSettings {
    /// Checks the settings, as fitting does.
    ///
    /// # Errors
    /// [`Error::Range`] for the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        check_count("the history", self.history, 0, MAX_HISTORY)?;
        self.boosting.validate()
    }

    /// Trains on sentences, with the true labels as each token's history.
    ///
    /// # Errors
    /// As [`Settings::fit`], or if `sentences` do not cover the rows exactly.
    pub fn fit(
        &self,
        rows: &SparseRows,
        labels: &[Symbol],
        n_labels: usize,
        sentences: &Groups,
    ) -> Result<Tagger, Error> {
        self.fit_with(rows, labels, n_labels, sentences, |_| {
            ControlFlow::Continue(())
        })
    }

    /// Trains, and calls `progress` after each round.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or [`Error::Cancelled`] if `progress` breaks.
    pub fn fit_with(
        &self,
        rows: &SparseRows,
        labels: &[Symbol],
        n_labels: usize,
        sentences: &Groups,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Tagger, Error> {
        self.validate()?;
        check_length("labels", rows.len(), labels.len())?;
        check_length("rows in the sentences", rows.len(), sentences.n_rows())?;
        check_labels(labels, n_labels)?;
        let history = History {
            first_attribute: count_attributes(rows)?,
            length: self.history,
        };

        let n_entries = rows.attributes().len() + rows.len() * (self.history + 1);
        let mut extended = SparseRows::with_capacity(rows.len(), n_entries);
        for sentence in sentences.iter() {
            for row_idx in sentence.clone() {
                let previous = &labels[sentence.start..row_idx];
                extended.push(history.attributes(rows.row(row_idx), previous, n_labels));
            }
        }
        let model = self
            .boosting
            .fit_with(&extended, labels, n_labels, progress)?;
        Tagger::try_from((history, model, None))
    }
}

impl Tagger {
    /// The same tagger, but choosing only among labellings that are `allowed`.
    ///
    /// # Errors
    /// [`Error::Length`] if `allowed` has a different number of labels.
    pub fn with_allowed(self, allowed: Allowed) -> Result<Self, Error> {
        Self::try_from((self.history, self.model, Some(allowed)))
    }

    /// The same tagger for rows that have the attributes in `order`, each numbered by its index
    /// there. Any other attribute counts as absent.
    ///
    /// # Errors
    /// [`Error::Range`] if `order` has too many attributes.
    pub fn select_attributes(&self, order: &[Symbol]) -> Result<Self, Error> {
        let new_indices = FastMap::from_iter(order.iter().copied().zip(0..));
        let mut stumps = self.model.stumps().to_vec();
        for stump in &mut stumps {
            let history_idx = (stump.attribute as usize).checked_sub(self.history.first_attribute);
            match (history_idx, new_indices.get(&stump.attribute)) {
                (Some(idx), _) => stump.attribute = (order.len() + idx) as Symbol,
                (None, Some(&attribute)) => stump.attribute = attribute,
                (None, None) => (stump.attribute, stump.present) = (0, stump.absent.clone()),
            }
        }
        let history = History {
            first_attribute: order.len(),
            ..self.history
        };
        let model = Model::new(self.model.n_labels(), stumps)?;
        Self::try_from((history, model, self.allowed.clone()))
    }

    /// Gives each token in turn its best label, on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// [`Error::Length`] if the sentences do not cover the rows, and [`Error::NoPath`] if the
    /// allowed transitions leave a sentence no labelling.
    pub fn tag(&self, rows: &SparseRows, sentences: &Groups) -> Result<Vec<Symbol>, Error> {
        Ok(self.tag_with_scores(rows, sentences)?.labels)
    }

    /// [`tag`](Self::tag), with the scores of every token.
    ///
    /// # Errors
    /// As [`tag`](Self::tag).
    pub fn tag_with_scores(&self, rows: &SparseRows, sentences: &Groups) -> Result<Tagging, Error> {
        let n_labels = self.model.n_labels();
        check_length("rows in the sentences", rows.len(), sentences.n_rows())?;
        let longest = sentences.iter().map(|sentence| sentence.len()).max();
        let endings = |allowed: &Allowed| allowed.compute_reachable_labels(longest.unwrap_or(0));
        let endings = self.allowed.as_ref().map(endings).unwrap_or_default();

        let tag_sentence = |hits: &mut Vec<u32>, sentence: Range<usize>| {
            let length = sentence.len();
            let mut labels = Vec::<Symbol>::with_capacity(length);
            let mut scores = vec![0.0; length * n_labels];
            for (row_idx, scores) in sentence.zip(scores.chunks_exact_mut(n_labels)) {
                let attributes = self
                    .history
                    .attributes(rows.row(row_idx), &labels, n_labels);
                self.model.score_into(attributes, hits, scores);
                let best = match &self.allowed {
                    None => find_best_label(scores, |_| true),
                    Some(allowed) => {
                        let may_follow = allowed.after(labels.last().map(|&label| label as usize));
                        let can_complete = &endings[(length - labels.len()).min(endings.len()) - 1];
                        find_best_label(scores, |label| may_follow[label] && can_complete[label])
                    }
                };
                labels.push(best.ok_or(Error::NoPath { length })?);
            }
            Ok((labels, scores))
        };
        let tagged: Vec<Result<_, Error>> = (0..sentences.len())
            .into_par_iter()
            .map_init(Vec::new, |hits, idx| {
                tag_sentence(hits, sentences.rows(idx))
            })
            .collect();

        let mut tagging = Tagging {
            labels: Vec::with_capacity(rows.len()),
            scores: Vec::with_capacity(rows.len() * n_labels),
        };
        for sentence in tagged {
            let (labels, scores) = sentence?;
            tagging.labels.extend(labels);
            tagging.scores.extend(scores);
        }
        Ok(tagging)
    }

    /// The terms that contribute to a token's scores beyond the model's [bias](Model::bias), each
    /// with its contribution to every label. `previous` holds the labels of the sentence before the
    /// token.
    ///
    /// # Errors
    /// If `previous` holds a label that the model does not have.
    pub fn explain(
        &self,
        row: SparseRow<'_>,
        previous: &[Symbol],
    ) -> Result<Vec<(Term, &[f64])>, Error> {
        let n_labels = self.model.n_labels();
        let previous = &previous[previous.len().saturating_sub(self.history.length)..];
        check_labels(previous, n_labels)?;
        let mut attributes: Vec<_> = self.history.attributes(row, previous, n_labels).collect();
        attributes.sort_unstable();
        attributes.dedup();
        let part = |attribute| Some((self.term(attribute)?, self.model.contribution(attribute)?));
        Ok(attributes.into_iter().filter_map(part).collect())
    }

    /// The classifier. [`term`](Self::term) tells what its stumps test.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// What an attribute of the [`model`](Self::model) stands for, if anything.
    pub fn term(&self, attribute: Symbol) -> Option<Term> {
        let Some(idx) = (attribute as usize).checked_sub(self.history.first_attribute) else {
            return Some(Term::Attribute(attribute));
        };
        let n_codes = self.model.n_labels() + 1;
        let decode = |code: usize| (code as Symbol).checked_sub(1);
        let (group, label) = (idx / n_codes, decode(idx % n_codes));
        match group.checked_sub(self.history.length) {
            None => Some(Term::Label {
                distance: group + 1,
                label,
            }),
            Some(code) => (self.history.length >= 2 && code < n_codes)
                .then(|| Term::LabelPair(decode(code), label)),
        }
    }
}

impl History {
    /// The attributes of a token whose sentence has the labels `previous` before it.
    fn attributes(
        self,
        row: SparseRow<'_>,
        previous: &[Symbol],
        n_labels: usize,
    ) -> impl Iterator<Item = Symbol> {
        // Code 0 lies before the sentence.
        let code = |offset: usize| {
            previous
                .iter()
                .nth_back(offset)
                .map_or(0, |&label| label as usize + 1)
        };
        let encode = move |group: usize, code: usize| {
            (self.first_attribute + group * (n_labels + 1) + code) as Symbol
        };
        let singles = (0..self.length).map(move |offset| encode(offset, code(offset)));
        let pair = (self.length >= 2).then(|| encode(self.length + code(1), code(0)));
        // An attribute that training never saw must not collide with a history attribute.
        let row_attributes = present_attributes(row)
            .filter(move |&attribute| (attribute as usize) < self.first_attribute);
        row_attributes.chain(singles).chain(pair)
    }
}

impl TryFrom<Stored> for Tagger {
    type Error = Error;

    fn try_from((history, model, allowed): Stored) -> Result<Self, Error> {
        check_count("the history", history.length, 0, MAX_HISTORY)?;
        check_attribute(history.first_attribute)?;
        if let Some(allowed) = &allowed {
            check_length(
                "labels in the allowed transitions",
                model.n_labels(),
                allowed.n_labels(),
            )?;
        }
        Ok(Self {
            history,
            model,
            allowed,
        })
    }
}

impl From<Tagger> for Stored {
    fn from(tagger: Tagger) -> Self {
        (tagger.history, tagger.model, tagger.allowed)
    }
}
