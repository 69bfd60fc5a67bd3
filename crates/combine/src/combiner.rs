use std::ops::ControlFlow;

use instances::{Classifier, Schema, Symbol, Vocabulary};
use ripper::{Condition, Progress, RuleSet};
use serde::{Deserialize, Serialize};

use crate::description::Ngram;
use crate::{Description, Error, NgramPredictions};

/// The settings for learning a [`Combiner`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The features that rules can test. The default is [`Description::Overlap`].
    pub description: Description,
    /// The settings of the rule learner.
    pub ripper: ripper::Settings,
}

/// Learned rules that turn a token's overlapping n-grams into its label.
///
/// Deserialisation rejects inconsistent fields. The caller must check that the
/// [labels](Self::labels) are in its vocabulary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedCombiner")]
pub struct Combiner {
    description: Description,
    n: usize,
    /// The n-grams that rules refer to, stored by value so that later predictions can use different
    /// class numbers.
    ngrams: Vec<Ngram>,
    rules: RuleSet,
}

#[derive(Deserialize)]
struct UncheckedCombiner {
    description: Description,
    n: usize,
    ngrams: Vec<Ngram>,
    rules: RuleSet,
}

impl TryFrom<UncheckedCombiner> for Combiner {
    type Error = Error;

    fn try_from(stored: UncheckedCombiner) -> Result<Self, Error> {
        let UncheckedCombiner {
            description,
            n,
            ngrams,
            rules,
        } = stored;
        if n.is_multiple_of(2) {
            return Err(Error::EvenN(n));
        }
        // `Atoms` has no maximum `n`, but requiring one n-gram of length `n` bounds it by the input
        // size.
        let has_valid_ngrams = match description {
            Description::Atoms => !ngrams.is_empty() && ngrams.iter().all(|ngram| ngram.len() == n),
            Description::Overlap => ngrams.is_empty(),
        };
        let is_nominal = |condition: &Condition| matches!(condition, Condition::Equals { .. });
        if !has_valid_ngrams
            || !rules.conditions().all(is_nominal)
            || description.count_features(n)? != rules.n_features
        {
            return Err(Error::Corrupt(n));
        }
        Ok(Self {
            description,
            n,
            ngrams,
            rules,
        })
    }
}

impl Settings {
    /// Checks the settings, as fitting does.
    ///
    /// # Errors
    /// As [`ripper::Settings::validate`].
    pub fn validate(&self) -> Result<(), Error> {
        Ok(self.ripper.validate()?)
    }

    /// Learns to map `held_out` predictions to the `gold` label of each token.
    ///
    /// `held_out` should come from cross-validation within the training set, because a classifier
    /// makes too few errors on its own training rows.
    ///
    /// # Errors
    /// If there are no tokens, `gold` does not have one known label per token, a setting is out of
    /// range, or n exceeds [`MAX_OVERLAP_N`](crate::MAX_OVERLAP_N) for [`Description::Overlap`].
    pub fn fit(&self, held_out: &NgramPredictions, gold: &[Symbol]) -> Result<Combiner, Error> {
        self.fit_with(held_out, gold, |_| ControlFlow::Continue(()))
    }

    /// Like [`fit`](Self::fit), but calls `progress` before it grows each rule.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or [`Error::Cancelled`] if `progress` breaks.
    pub fn fit_with(
        &self,
        held_out: &NgramPredictions,
        gold: &[Symbol],
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Combiner, Error> {
        let instances = self.description.instances(held_out, gold)?;
        let rules = match self
            .ripper
            .fit_with(&instances, &Schema::default(), None, progress)
        {
            Err(ripper::Error::Cancelled) => return Err(Error::Cancelled),
            rules => rules?,
        };
        Ok(Combiner {
            description: self.description,
            n: held_out.n(),
            ngrams: self.description.collect_atoms(held_out),
            rules,
        })
    }
}

impl Combiner {
    /// Returns one label per token, each a gold label that [`Settings::fit`] received.
    ///
    /// `predictions` must use the same label symbols as in training. Its table of n-gram classes
    /// may differ.
    ///
    /// # Errors
    /// [`Error::NMismatch`] if the n-gram length of `predictions` differs from [`Self::n`].
    pub fn apply(&self, predictions: &NgramPredictions) -> Result<Vec<Symbol>, Error> {
        Ok(self.rules.predict(&self.encode_predictions(predictions)?)?)
    }

    /// For each token, the index in [`Self::rules`] of the rule that assigns its label.
    ///
    /// # Errors
    /// As for [`Self::apply`].
    pub fn find_matching_rules(&self, predictions: &NgramPredictions) -> Result<Vec<usize>, Error> {
        let classified = self
            .rules
            .classify(&self.encode_predictions(predictions)?, &Schema::default())?;
        Ok(classified
            .iter()
            .map(|prediction| prediction.rule)
            .collect())
    }

    fn encode_predictions(&self, predictions: &NgramPredictions) -> Result<instances::Rows, Error> {
        if predictions.n() != self.n {
            return Err(Error::NMismatch {
                expected: self.n,
                found: predictions.n(),
            });
        }
        self.description.encode_rows(predictions, &self.ngrams)
    }

    /// The n-gram length that the combiner was fitted on.
    pub fn n(&self) -> usize {
        self.n
    }

    /// Every label that [`Self::apply`] can return, possibly with duplicates.
    pub fn labels(&self) -> impl Iterator<Item = Symbol> {
        self.rules.outcomes().map(|outcome| outcome.class)
    }

    /// The rules with their counts, one per string and the default last, formatted by
    /// [`RuleSet::describe`].
    pub fn rules(&self, labels: &Vocabulary) -> Vec<String> {
        let schema = self.description.build_schema(self.n, &self.ngrams, labels);
        self.rules.describe(&schema)
    }
}
