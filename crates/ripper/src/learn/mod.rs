//! RIPPER's outer loops: for each class, build rules and then optimise them.

mod description_length;
mod grow;
mod hypergeometric;
mod postprocess;
mod prune;
mod split;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use instances::{Instances, Learner, Schema};

use crate::data::fixed_point::{Costs, Counts, Weight};
use crate::data::row_subset::{RowSubset, TargetClass};
use crate::data::table::{IndexedCondition, TrainingTable};
use crate::learn::description_length::{DescriptionLength, RuleStats};
use crate::learn::grow::Grower;
use crate::learn::postprocess::{CandidateRule, build_rule_set};
use crate::learn::prune::{PruneMetric, prune};
use crate::learn::split::{Split, Splitter};
use crate::{ClassOrder, Error, Progress, RuleSet, Settings};

/// Building stops when the description is this many bits longer than the shortest so far.
const MAX_SURPLUS_BITS: f64 = 64.0;

impl Settings {
    /// Learns from features of the kinds that `schema` gives them, with an optional weight per row.
    /// Calls `progress` before it grows each rule.
    ///
    /// A weight counts as that many rows of evidence, to the nearest 2⁻²⁴, but a row is never
    /// divided between growing and pruning. Rows of weight 0 or with a missing class are skipped.
    ///
    /// # Errors
    /// If a setting or weight is out of range, no row is left, the table is too large, `schema`
    /// does not match the rows, or `progress` breaks.
    pub fn fit_with(
        &self,
        instances: &Instances,
        schema: &Schema,
        weights: Option<&[f64]>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<RuleSet, Error> {
        self.validate()?;
        let table = TrainingTable::new(instances, schema, weights, &self.class_order)?;
        learn_rule_set(&table, self, &mut progress)
    }
}

/// Treats every feature as nominal.
impl Learner for Settings {
    type Model = RuleSet;

    fn fit(&self, instances: &Instances) -> Result<RuleSet, Error> {
        self.fit_with(instances, &Schema::default(), None, |_| {
            ControlFlow::Continue(())
        })
    }
}

fn learn_rule_set(
    table: &TrainingTable,
    settings: &Settings,
    progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<RuleSet, Error> {
    let mut splitter = Splitter::new(table, settings.folds, settings.seed);
    let mut grower = Grower::new(table, settings);
    let costs = Costs::new(settings.loss_ratio);
    let mut remaining = RowSubset::all(table);
    let mut candidates = Vec::new();
    let mut later_weight: Weight = table.classes.iter().map(|class| class.weight).sum();
    let n_classes = table.classes.len() - 1;
    'classes: for (classes_done, class) in table.classes[..n_classes].iter().enumerate() {
        let target = TargetClass::new(table, class);
        later_weight -= class.weight;
        let (positive_cost, later) = costs.apply_costs(Counts {
            positive: class.weight,
            negative: later_weight,
        });
        let bits = DescriptionLength {
            n_conditions: table.n_conditions(),
            false_positive_fraction: positive_cost / (positive_cost + later),
            total: target.count_all(&remaining),
            check_error_rate: settings.check_error_rate,
            costs,
        };
        let mut learner = ClassLearner {
            settings,
            target,
            bits,
            rows: &remaining,
            splitter: &mut splitter,
            grower: &mut grower,
            report: &mut || {
                let flow = progress(Progress {
                    classes_done,
                    n_classes,
                });
                flow.continue_value().ok_or(Error::Cancelled)
            },
        };
        for candidate in learner.learn()? {
            // A rule without conditions takes all rows that are left, as the default does. When
            // common classes can come first, it would prevent rules for the rare ones.
            match settings.class_order {
                _ if !candidate.tests.is_empty() => {}
                ClassOrder::RarestFirst => break 'classes,
                _ => break,
            }
            remaining.members.remove(&candidate.cover);
            candidates.push((candidate, class));
        }
    }
    Ok(build_rule_set(table, candidates, settings))
}

/// Learns the rules of one class from the `rows` that earlier classes' rules leave.
struct ClassLearner<'a, 'table> {
    settings: &'a Settings,
    target: TargetClass<'table>,
    bits: DescriptionLength,
    rows: &'a RowSubset,
    splitter: &'a mut Splitter<'table>,
    grower: &'a mut Grower,
    report: &'a mut dyn FnMut() -> Result<(), Error>,
}

impl ClassLearner<'_, '_> {
    fn learn(&mut self) -> Result<Vec<CandidateRule>, Error> {
        let mut rules = Vec::new();
        self.build_rules(&mut rules, self.rows.clone())?;
        if self.settings.prune {
            for _ in 0..self.settings.passes {
                let uncovered = self.optimise(&mut rules)?;
                self.build_rules(&mut rules, uncovered)?;
                self.prune_by_description_length(&mut rules);
            }
        }
        Ok(rules)
    }

    /// Appends rules for the positives in `uncovered`, the rows that `rules` do not match.
    fn build_rules(
        &mut self,
        rules: &mut Vec<CandidateRule>,
        mut uncovered: RowSubset,
    ) -> Result<(), Error> {
        let mut covered = self.bits.total - self.target.count_all(&uncovered);
        let mut surplus_bits = 0.0_f64;
        while covered.positive < self.bits.total.positive {
            (self.report)()?;
            let rule = self.new_rule(&uncovered);
            let gained = self.target.count_covered(&uncovered, &rule.cover);
            let added_bits = self.bits.exception_bits(covered + gained)
                + self.bits.rule_bits(rule.tests.len())
                - self.bits.exception_bits(covered);
            surplus_bits = (surplus_bits + added_bits).max(0.0);
            if surplus_bits > MAX_SURPLUS_BITS
                || gained.positive == 0
                || self.bits.is_unreliable(gained)
            {
                break;
            }
            covered = covered + gained;
            uncovered.members.remove(&rule.cover);
            rules.push(rule);
        }
        Ok(())
    }

    fn new_rule(&mut self, uncovered: &RowSubset) -> CandidateRule {
        if self.settings.prune {
            let split = self.splitter.split(uncovered);
            self.grow_and_prune(&split, Vec::new(), PruneMetric::Precision)
        } else {
            let tests = self.grower.grow(&self.target, uncovered, Vec::new());
            self.new_candidate(tests)
        }
    }

    /// Replaces each of `rules` in turn by a better variant, if there is one, and returns the
    /// uncovered rows.
    fn optimise(&mut self, rules: &mut Vec<CandidateRule>) -> Result<RowSubset, Error> {
        let mut uncovered = self.rows.clone();
        let mut covered = Counts::default();
        for position in 0..rules.len() {
            if covered.positive == self.bits.total.positive {
                rules.truncate(position);
                break;
            }
            let (rule, later) = (&rules[position], &rules[position + 1..]);
            if self.target.count_covered(&uncovered, &rule.cover).total() == 0 {
                continue;
            }
            (self.report)()?;
            if let Some(variant) = self.find_better_variant(rule, later, covered, &uncovered) {
                rules[position] = variant;
            }
            covered = covered
                + self
                    .target
                    .count_covered(&uncovered, &rules[position].cover);
            uncovered.members.remove(&rules[position].cover);
        }
        Ok(uncovered)
    }

    /// The revision or replacement of `rule`, if one shortens the description. Earlier rules cover
    /// `earlier` and leave `uncovered`.
    fn find_better_variant(
        &mut self,
        rule: &CandidateRule,
        later: &[CandidateRule],
        earlier: Counts,
        uncovered: &RowSubset,
    ) -> Option<CandidateRule> {
        let mut split = self.splitter.split(uncovered);
        for rule in later {
            split.pruning.members.remove(&rule.cover);
        }
        let mut variants = Vec::from(
            [rule.tests.clone(), Vec::new()]
                .map(|start| self.grow_and_prune(&split, start, PruneMetric::Accuracy)),
        );
        variants.retain(|variant| variant.tests != rule.tests);
        if variants.is_empty() {
            return None;
        }
        let cost = |variant: &CandidateRule| {
            let stats = self.collect_stats(uncovered, [variant].into_iter().chain(later));
            self.bits.variant_bits(earlier, stats[0], &stats[1..])
        };
        let (mut best, mut min_bits) = (None, cost(rule));
        for variant in variants {
            let bits = cost(&variant);
            if bits < min_bits {
                (best, min_bits) = (Some(variant), bits);
            }
        }
        best
    }

    /// Deletes, from last to first, the rules that do not shorten the description, or are
    /// unreliable.
    fn prune_by_description_length(&self, rules: &mut Vec<CandidateRule>) {
        let stats = self.collect_stats(self.rows, rules.iter());
        let mut covered = (stats.iter()).fold(Counts::default(), |sum, rule| sum + rule.covered);
        for (position, &stats) in stats.iter().enumerate().rev() {
            if self.bits.deletion_saving(covered, stats).is_some() {
                covered = covered - stats.covered;
                rules.remove(position);
            }
        }
    }

    fn grow_and_prune(
        &mut self,
        split: &Split,
        start: Vec<IndexedCondition>,
        metric: PruneMetric,
    ) -> CandidateRule {
        let grown = self.grower.grow(&self.target, &split.growing, start);
        self.new_candidate(prune(
            &self.target,
            &split.pruning,
            grown,
            metric,
            self.bits.costs,
        ))
    }

    fn new_candidate(&self, tests: Vec<IndexedCondition>) -> CandidateRule {
        let cover = self.target.table.compute_cover(&tests);
        CandidateRule { tests, cover }
    }

    /// The length of each rule, and the rows of `subset` that it is the first to match.
    fn collect_stats<'r>(
        &self,
        subset: &RowSubset,
        rules: impl Iterator<Item = &'r CandidateRule>,
    ) -> Vec<RuleStats> {
        let mut remaining = subset.clone();
        let stats = |rule: &CandidateRule| {
            let covered = self.target.count_covered(&remaining, &rule.cover);
            remaining.members.remove(&rule.cover);
            let length = rule.tests.len();
            RuleStats { length, covered }
        };
        rules.map(stats).collect()
    }
}
