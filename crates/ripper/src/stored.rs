//! The layout in which a [`RuleSet`] is saved in a binary file, apart from the public type.
//!
//! A released layout never changes: a new format version gets new types.

use instances::Symbol;
use serde::{Deserialize, Serialize};

use crate::{Condition, Error, Outcome, Rule, RuleSet};

/// A [`RuleSet`] as saved since format version 1. Convert with `From` and `TryFrom`, which
/// [validates](RuleSet::validate) the rules.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleSetV1 {
    n_features: usize,
    rules: Vec<RuleV1>,
    #[serde(with = "OutcomeV1")]
    default: Outcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct RuleV1 {
    conditions: Vec<StoredCondition>,
    #[serde(with = "OutcomeV1")]
    outcome: Outcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredCondition(#[serde(with = "ConditionV1")] Condition);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Condition")]
enum ConditionV1 {
    Equals { feature: usize, value: Symbol },
    AtLeast { feature: usize, threshold: f64 },
    AtMost { feature: usize, threshold: f64 },
    Contains { feature: usize, element: Symbol },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome")]
struct OutcomeV1 {
    class: Symbol,
    counts: Vec<(Symbol, f64)>,
}

impl From<&RuleSet> for RuleSetV1 {
    fn from(set: &RuleSet) -> Self {
        let store = |rule: &Rule| RuleV1 {
            conditions: rule
                .conditions
                .iter()
                .copied()
                .map(StoredCondition)
                .collect(),
            outcome: rule.outcome.clone(),
        };
        Self {
            n_features: set.n_features,
            rules: set.rules.iter().map(store).collect(),
            default: set.default.clone(),
        }
    }
}

impl TryFrom<RuleSetV1> for RuleSet {
    type Error = Error;

    fn try_from(stored: RuleSetV1) -> Result<Self, Error> {
        let restore = |rule: RuleV1| Rule {
            conditions: rule.conditions.iter().map(|stored| stored.0).collect(),
            outcome: rule.outcome,
        };
        let set = Self {
            n_features: stored.n_features,
            rules: stored.rules.into_iter().map(restore).collect(),
            default: stored.default,
        };
        set.validate().map(|()| set)
    }
}
