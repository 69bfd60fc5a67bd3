//! The rule set: its types, validation, classification and text forms.

pub(crate) mod classify;
mod display;
mod lexer;
mod text_format;

use instances::{Symbol, UNKNOWN};
use serde::{Deserialize, Serialize};

use crate::Error;

/// An ordered list of rules. The first that matches a row classifies it.
///
/// Deserialising fails if [`Self::validate`] does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedRuleSet")]
pub struct RuleSet {
    /// The width of the rows that the rules apply to.
    pub n_features: usize,
    /// The rules, in the order in which they are tried.
    pub rules: Vec<Rule>,
    /// The outcome of rows that no rule matches.
    pub default: Outcome,
}

/// Conditions that must all hold, and their outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The conditions, in the order in which they were grown.
    pub conditions: Vec<Condition>,
    /// The class, and its training counts.
    pub outcome: Outcome,
}

/// A test of one feature. A missing value fails every test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    /// The feature has this value.
    Equals {
        /// The column, from 0.
        feature: usize,
        /// The value.
        value: Symbol,
    },
    /// The feature's number is the threshold or more.
    AtLeast {
        /// The column, from 0.
        feature: usize,
        /// A value of the training rows.
        threshold: f64,
    },
    /// The feature's number is the threshold or less.
    AtMost {
        /// The column, from 0.
        feature: usize,
        /// A value of the training rows.
        threshold: f64,
    },
    /// The feature's set has this element.
    Contains {
        /// The column, from 0.
        feature: usize,
        /// The word's symbol among the feature's values.
        element: Symbol,
    },
}

/// A rule's class, with the class counts of the training rows for which it is the first to match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The commonest class among those rows, after allowing for the loss ratio.
    pub class: Symbol,
    /// The weight of each class among them, by ascending symbol.
    pub counts: Vec<(Symbol, f64)>,
}

impl Condition {
    /// The column that it tests.
    pub fn feature(self) -> usize {
        match self {
            Self::Equals { feature, .. }
            | Self::AtLeast { feature, .. }
            | Self::AtMost { feature, .. }
            | Self::Contains { feature, .. } => feature,
        }
    }

    fn is_valid(self) -> bool {
        match self {
            Self::Equals { value, .. } | Self::Contains { element: value, .. } => value != UNKNOWN,
            Self::AtLeast { threshold, .. } | Self::AtMost { threshold, .. } => {
                threshold.is_finite()
            }
        }
    }
}

impl Outcome {
    /// The weight of the rows of one class.
    pub fn count(&self, class: Symbol) -> f64 {
        self.sum_counts(|other| other == class)
    }

    /// The weight of all its rows.
    pub fn covered(&self) -> f64 {
        self.sum_counts(|_| true)
    }

    /// The weight of those that have another class.
    pub fn wrong(&self) -> f64 {
        self.sum_counts(|class| class != self.class)
    }

    /// Laplace's estimate of the probability that `class` is correct: (correct + 1) / (covered +
    /// 2).
    pub fn confidence(&self) -> f64 {
        (self.count(self.class) + 1.0) / (self.covered() + 2.0)
    }

    fn sum_counts(&self, predicate: impl Fn(Symbol) -> bool) -> f64 {
        // An empty `sum` would be -0.
        let selected = self.counts.iter().filter(|count| predicate(count.0));
        selected.fold(0.0, |sum, count| sum + count.1)
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.class != UNKNOWN
            && self.counts.is_sorted_by(|left, right| left.0 < right.0)
            && (self.counts.iter()).all(|count| count.0 != UNKNOWN && count.1 >= 0.0)
            && self.covered().is_finite()
    }
}

impl RuleSet {
    /// Checks rules that were stored or edited.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a feature out of range, [`UNKNOWN`] as a value or class, or an
    /// invalid threshold or count.
    pub fn validate(&self) -> Result<(), Error> {
        let is_valid = |test: &Condition| test.feature() < self.n_features && test.is_valid();
        if !self.conditions().all(is_valid) {
            return Err(Error::Invalid(
                "a condition has an invalid feature, value or threshold",
            ));
        }
        if !self.outcomes().all(Outcome::is_valid) {
            return Err(Error::Invalid("a rule has an invalid class or count"));
        }
        Ok(())
    }

    /// The conditions of all rules.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.rules.iter().flat_map(|rule| &rule.conditions)
    }

    /// The outcome of each rule, and then the default.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        (self.rules.iter().map(|rule| &rule.outcome)).chain([&self.default])
    }
}

#[derive(Deserialize)]
struct UncheckedRuleSet {
    n_features: usize,
    rules: Vec<Rule>,
    default: Outcome,
}

impl TryFrom<UncheckedRuleSet> for RuleSet {
    type Error = Error;

    fn try_from(stored: UncheckedRuleSet) -> Result<Self, Error> {
        let set = Self {
            n_features: stored.n_features,
            rules: stored.rules,
            default: stored.default,
        };
        set.validate().map(|()| set)
    }
}
