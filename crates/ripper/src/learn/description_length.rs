//! The description length, in bits, of one class's rules and their errors.

use crate::data::fixed_point::{Costs, Counts};

/// Probabilities are capped at `1 - EPSILON`, and those up to `EPSILON` cost no bits, so every
/// length is finite.
const EPSILON: f64 = 1e-6;

pub struct DescriptionLength {
    /// The number of conditions that a rule can choose from.
    pub n_conditions: usize,
    /// The fraction of errors that are expected to be false positives.
    pub false_positive_fraction: f64,
    /// The rows that the class's rules are learned on.
    pub total: Counts,
    /// Whether a rule that is mostly wrong is deleted regardless of the description length.
    pub check_error_rate: bool,
    pub costs: Costs,
}

/// The statistics that determine a rule's description length.
#[derive(Clone, Copy, Debug)]
pub struct RuleStats {
    pub length: usize,
    /// The rows for which it is the first to match.
    pub covered: Counts,
}

impl DescriptionLength {
    /// The bits for a rule of `length` conditions, halved because conditions are redundant.
    pub fn rule_bits(&self, length: usize) -> f64 {
        if length == 0 {
            return 0.0;
        }
        let mut bits = (length as f64).log2();
        if length > 1 {
            bits += 2.0 * bits.log2();
        }
        0.5 * (bits + subset_bits(self.n_conditions as f64, length as f64, length as f64))
    }

    /// The bits for the errors of rules that cover `covered` between them.
    pub fn exception_bits(&self, covered: Counts) -> f64 {
        let (true_positives, false_positives) = self.costs.apply_costs(covered);
        let (false_negatives, true_negatives) = self.costs.apply_costs(self.total - covered);
        let covered = true_positives + false_positives;
        let uncovered = false_negatives + true_negatives;
        let errors = false_positives + false_negatives;
        let fraction = self.false_positive_fraction;
        let expected = if covered > uncovered {
            (fraction * errors, false_negatives)
        } else {
            (false_positives, (1.0 - fraction) * errors)
        };
        (covered + uncovered + 1.0).log2()
            + subset_bits(covered, false_positives, expected.0)
            + subset_bits(uncovered, false_negatives, expected.1)
    }

    /// Whether a rule that covers these rows is rejected for its errors alone.
    pub fn is_unreliable(&self, covered: Counts) -> bool {
        self.check_error_rate && self.costs.is_mostly_wrong(covered)
    }

    /// The bits saved by deleting `rule` from rules that cover `covered`, if it should be deleted.
    /// Its rows count as uncovered afterwards, even those that a later rule matches.
    pub fn deletion_saving(&self, covered: Counts, rule: RuleStats) -> Option<f64> {
        self.deletion_saving_from(self.exception_bits(covered), covered, rule)
    }

    /// The same, given the `exceptions` of `covered`.
    fn deletion_saving_from(
        &self,
        exceptions: f64,
        covered: Counts,
        rule: RuleStats,
    ) -> Option<f64> {
        let saving =
            exceptions + self.rule_bits(rule.length) - self.exception_bits(covered - rule.covered);
        (saving >= 0.0 || self.is_unreliable(rule.covered)).then_some(saving)
    }

    /// The cost of having `rule` between rules that cover `earlier` and the `later` ones, once
    /// those that it makes redundant are deleted. Only differences between variants of a rule are
    /// meaningful.
    pub fn variant_bits(&self, earlier: Counts, rule: RuleStats, later: &[RuleStats]) -> f64 {
        let mut covered =
            (later.iter()).fold(earlier + rule.covered, |sum, rule| sum + rule.covered);
        let (mut savings, mut exceptions) = (0.0, self.exception_bits(covered));
        for &rule in later {
            if let Some(saving) = self.deletion_saving_from(exceptions, covered, rule) {
                savings += saving;
                covered = covered - rule.covered;
                exceptions = self.exception_bits(covered);
            }
        }
        exceptions - savings + self.rule_bits(rule.length)
    }
}

/// The bits that identify `chosen` of `size` items, given an `expected` count.
fn subset_bits(size: f64, chosen: f64, expected: f64) -> f64 {
    if size == 0.0 {
        return 0.0;
    }
    let probability = (expected / size).min(1.0 - EPSILON);
    let for_others = -(size - chosen) * (1.0 - probability).log2();
    if probability > EPSILON {
        for_others - chosen * probability.log2()
    } else {
        for_others
    }
}
