//! Builds the final rule set: merges bounds, enforces the size limits and counts the outcomes.

use crate::data::bitset::SparseBitSet;
use crate::data::fixed_point::{Costs, to_f64};
use crate::data::row_subset::RowSubset;
use crate::data::table::{Class, IndexedCondition, TrainingTable};
use crate::{Condition, Outcome, Rule, RuleSet, Settings};

/// A rule under construction, with all table entries that it matches.
pub struct CandidateRule {
    pub tests: Vec<IndexedCondition>,
    pub cover: SparseBitSet,
}

/// Builds the rule set from `candidates`, each paired with the class that it was grown for.
pub fn build_rule_set(
    table: &TrainingTable,
    mut candidates: Vec<(CandidateRule, &Class)>,
    settings: &Settings,
) -> RuleSet {
    loop {
        let set = assemble_rule_set(table, &candidates, Costs::new(settings.loss_ratio));
        let mut to_drop = select_rules_to_drop(&set, settings);
        if to_drop.is_empty() {
            return set;
        }
        // A deleted rule's rows pass to later rules, so count again before deleting the rest.
        to_drop.truncate(to_drop.len().div_ceil(2));
        to_drop.sort_unstable();
        for &rule_idx in to_drop.iter().rev() {
            candidates.remove(rule_idx);
        }
    }
}

fn assemble_rule_set(
    table: &TrainingTable,
    candidates: &[(CandidateRule, &Class)],
    costs: Costs,
) -> RuleSet {
    let mut remaining = RowSubset::all(table);
    let rule = |(candidate, grown_for): &(CandidateRule, &Class)| {
        let mut covered = remaining.clone();
        covered.members.retain(&candidate.cover);
        remaining.members.remove(&candidate.cover);
        Rule {
            conditions: merge_bounds(candidate.tests.iter().map(|&test| table.condition(test))),
            outcome: compute_outcome(
                table,
                &covered,
                grown_for,
                costs.false_negative / costs.false_positive,
            ),
        }
    };
    let rules = candidates.iter().map(rule).collect();
    // The costs are swapped for the default, since predicting any other class is a positive.
    let last = &table.classes[table.classes.len() - 1];
    RuleSet {
        n_features: table.n_features,
        rules,
        default: compute_outcome(
            table,
            &remaining,
            last,
            costs.false_positive / costs.false_negative,
        ),
    }
}

/// Replaces an earlier bound with a later one of the same feature and direction, which is always
/// tighter.
fn merge_bounds(grown: impl Iterator<Item = Condition>) -> Vec<Condition> {
    let mut conditions = Vec::new();
    for condition in grown {
        let is_looser = |earlier: &&mut Condition| match (**earlier, condition) {
            (Condition::AtLeast { .. }, Condition::AtLeast { feature, .. })
            | (Condition::AtMost { .. }, Condition::AtMost { feature, .. }) => {
                earlier.feature() == feature
            }
            _ => false,
        };
        match conditions.iter_mut().find(is_looser) {
            Some(earlier) => *earlier = condition,
            None => conditions.push(condition),
        }
    }
    conditions
}

/// The commonest class in `covered`, with the rows of `grown_for` counting `bias` times. Ties go to
/// `grown_for`, and then to the class that is learned later.
fn compute_outcome(
    table: &TrainingTable,
    covered: &RowSubset,
    grown_for: &Class,
    bias: f64,
) -> Outcome {
    let count = |class: &Class| {
        (
            class.symbol,
            to_f64(covered.sum_weights(covered.class_words(class))),
        )
    };
    let mut counts: Vec<_> = (table
        .classes
        .iter()
        .map(count)
        .filter(|count| count.1 > 0.0))
    .collect();
    let others = (counts.iter().copied()).filter(|count| count.0 != grown_for.symbol);
    let (class, _) = (others.chain([(grown_for.symbol, count(grown_for).1 * bias)]))
        .max_by(|left, right| left.1.total_cmp(&right.1))
        .unwrap_or((grown_for.symbol, 0.0));
    counts.sort_unstable_by_key(|count| count.0);
    Outcome { class, counts }
}

/// The indices of the rules to delete to meet the limits in `settings`, least useful first.
fn select_rules_to_drop(set: &RuleSet, settings: &Settings) -> Vec<usize> {
    let length = |rule_idx: usize| set.rules[rule_idx].conditions.len();
    let max_rules = settings.max_rules.unwrap_or(usize::MAX);
    let max_total = settings.max_total_conditions.unwrap_or(usize::MAX);
    let mut order: Vec<usize> = (0..set.rules.len()).collect();
    let (mut n_rules, mut total) = (order.len(), (0..order.len()).map(length).sum::<usize>());
    // The weight that a rule classifies correctly beyond the default: per condition if `max_total`
    // is exceeded, and otherwise per rule.
    let utility = |rule_idx: usize| {
        let outcome = &set.rules[rule_idx].outcome;
        let size = if total > max_total {
            length(rule_idx)
        } else {
            1
        };
        (outcome.count(outcome.class) - outcome.count(set.default.class)) / size as f64
    };
    order.sort_by(|&left, &right| utility(left).total_cmp(&utility(right)));
    order.retain(|&rule_idx| {
        let is_over_limit = n_rules > max_rules || total > max_total;
        (n_rules, total) = (n_rules - 1, total - length(rule_idx));
        is_over_limit
    });
    order
}
