//! The conditional Markov model and the maximum-entropy Markov model.

use fearless_simd::{Level, Simd, dispatch};
use instances::{SparseRow, Symbol};
use serde::{Deserialize, Serialize};

use crate::constraints::check_allowed;
use crate::examples::check_labels;
use crate::model::feedback::{History, MAX_HISTORY, count_columns};
use crate::simd::{Block, Blocks, count_blocks, new_score_row, softmax};
use crate::weights::check_n_labels;
use crate::{Allowed, Contribution, Error, Feedback, Weight, Weights, WeightsData};

/// A trained tagger that labels from left to right with maximum-entropy classifiers, and searches
/// for the labelling with the highest product of their probabilities.
#[derive(Clone, Debug)]
pub struct Markov {
    n_labels: usize,
    feedback: Feedback,
    allowed: Option<Allowed>,
    /// The weights of the attributes, with the columns of all classifiers concatenated.
    pub(crate) states: Weights,
    /// The weights of earlier labels. In an MEMM they are the classifiers' intercepts.
    pub(crate) history: Weights,
    /// The initial score row of each classifier.
    pub(crate) initial_scores: Blocks,
}

/// A [`Markov`] tagger as plain data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkovData {
    /// The number of labels.
    pub n_labels: usize,
    /// The kind of tagger.
    pub feedback: Feedback,
    /// The weights of the attributes. In an MEMM, those that apply after label `p` have their label
    /// indices offset by `p + 1` times `n_labels` rounded up to a multiple of 16.
    pub states: WeightsData,
    /// The weights of earlier labels. Label `p`, with `age` tokens between it and this one, is
    /// attribute `8 * (p + 1) + age`. Before the sentence, `p` is -1.
    pub history: WeightsData,
    /// The transitions that the search is restricted to.
    pub allowed: Option<Allowed>,
}

impl Markov {
    pub(crate) fn new(
        n_labels: usize,
        feedback: Feedback,
        states: Weights,
        history: Weights,
    ) -> Self {
        let row = new_score_row(n_labels);
        let mut initial_scores = Blocks::zeros(feedback.n_classifiers(n_labels) * row.len());
        initial_scores
            .chunks_exact_mut(row.len())
            .for_each(|part| part.copy_from_slice(&row));
        Self {
            n_labels,
            feedback,
            allowed: None,
            states,
            history,
            initial_scores,
        }
    }

    /// The same tagger, but choosing only among labellings that are `allowed`.
    ///
    /// # Errors
    /// [`Error::Length`] if `allowed` has a different number of labels.
    pub fn with_allowed(self, allowed: Allowed) -> Result<Self, Error> {
        check_allowed(&allowed, self.n_labels)?;
        Ok(Self {
            allowed: Some(allowed),
            ..self
        })
    }

    /// The probability of each label for `row`, after the `earlier` labels of its sentence.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there is no such label.
    pub fn probabilities(&self, row: SparseRow<'_>, earlier: &[Symbol]) -> Result<Vec<f32>, Error> {
        let history = self.encode_history(earlier)?;
        let (mut token_scores, mut scores) = (
            self.initial_scores.clone(),
            Blocks::zeros(count_blocks(self.n_labels)),
        );
        Ok(dispatch!(Level::new(), simd => {
            self.states.add_scores(simd, row.iter(), &mut token_scores);
            self.compute_label_scores(simd, &token_scores, history, &mut scores);
            softmax(simd, &scores, self.n_labels)
        }))
    }

    /// The weights of the attributes. An MEMM can have several for one attribute and label: one for
    /// each previous label.
    pub fn state_weights(&self) -> impl Iterator<Item = Weight> {
        let columns = count_columns(self.n_labels) as Symbol;
        self.states.iter().map(move |weight| Weight {
            label: weight.label % columns,
            ..weight
        })
    }

    /// As [`Weights::explain`], for the classifier that applies after the `earlier` labels.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there is no such label.
    pub fn explain(
        &self,
        row: SparseRow<'_>,
        earlier: &[Symbol],
        label: Symbol,
        rival: Option<Symbol>,
    ) -> Result<Vec<Contribution>, Error> {
        check_labels(&[label, rival.unwrap_or(label)], self.n_labels)?;
        let first = (self.feedback.classifier(self.encode_history(earlier)?)
            * count_columns(self.n_labels)) as Symbol;
        Ok(self
            .states
            .explain(row, first + label, rival.map(|rival| first + rival)))
    }

    /// The weight for `label` of each of the `earlier` labels within the model's history length,
    /// the latest first.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there is no such label.
    pub fn history_weights(&self, earlier: &[Symbol], label: Symbol) -> Result<Vec<f32>, Error> {
        check_labels(&[label], self.n_labels)?;
        let attributes = self
            .encode_history(earlier)?
            .attributes(self.feedback.history());
        Ok(attributes
            .map(|attribute| self.history.get(attribute, label))
            .collect())
    }

    fn encode_history(&self, earlier: &[Symbol]) -> Result<History, Error> {
        let recent = &earlier[earlier.len().saturating_sub(MAX_HISTORY)..];
        check_labels(recent, self.n_labels).map(|()| History::from_labels(recent))
    }

    /// Writes to `scores` the label scores after `history`. `token_scores` holds the token's state
    /// scores for every classifier.
    #[inline(always)]
    pub(crate) fn compute_label_scores<S: Simd>(
        &self,
        simd: S,
        token_scores: &[Block],
        history: History,
        scores: &mut [Block],
    ) {
        scores.copy_from_slice(
            &token_scores[self.feedback.classifier(history) * scores.len()..][..scores.len()],
        );
        let attributes = history.attributes(self.feedback.history());
        self.history
            .add_scores(simd, attributes.map(|attribute| (attribute, 1.0)), scores);
    }

    /// The number of labels.
    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    /// The kind of tagger.
    pub fn feedback(&self) -> Feedback {
        self.feedback
    }

    /// The transitions that the search is restricted to.
    pub fn allowed(&self) -> Option<&Allowed> {
        self.allowed.as_ref()
    }

    /// The model as plain data.
    pub fn to_data(&self) -> MarkovData {
        MarkovData {
            n_labels: self.n_labels,
            feedback: self.feedback,
            states: self.states.to_data(),
            history: self.history.to_data(),
            allowed: self.allowed.clone(),
        }
    }

    /// Validates `data` and builds the model.
    ///
    /// # Errors
    /// If `data` is invalid.
    pub fn from_data(data: MarkovData) -> Result<Self, Error> {
        let MarkovData {
            n_labels,
            feedback,
            states,
            history,
            allowed,
        } = data;
        check_n_labels(n_labels)?;
        feedback.check(n_labels)?;
        allowed
            .iter()
            .try_for_each(|allowed| check_allowed(allowed, n_labels))?;
        let columns = count_columns(n_labels);
        let states = Weights::from_data(feedback.n_classifiers(n_labels) * columns, states)?;
        let is_known = |weight: Weight| weight.label as usize % columns < n_labels;
        let known =
            states.iter().all(is_known) && history.counts.len() <= (n_labels + 1) * MAX_HISTORY;
        Error::check_data(known, "a weight's label is out of range")?;
        let history = Weights::from_data(n_labels, history)?;
        Ok(Self {
            allowed,
            ..Self::new(n_labels, feedback, states, history)
        })
    }
}
