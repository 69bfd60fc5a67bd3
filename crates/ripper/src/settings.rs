//! Training settings and progress reports.

use instances::Symbol;
use serde::{Deserialize, Serialize};

use crate::Error;

/// How rules are learned. The defaults are JRip's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// One row in this many is held out to prune each rule (JRip's `-F`). Default 3.
    pub folds: usize,
    /// A rule stops growing when its best condition keeps fewer positive rows, by weight (`-N`).
    /// Default 2.
    pub min_positives: f64,
    /// The number of optimisation passes (`-O`). Default 2.
    pub passes: usize,
    /// Seeds the splits into growing and pruning rows (`-S`). Default 1.
    pub seed: u64,
    /// Whether a rule that is wrong on half its rows or more is rejected (off: `-E`). Default on.
    pub check_error_rate: bool,
    /// Whether rules are pruned and optimised (off: `-P`). Default on.
    pub prune: bool,
    /// The order in which classes get their rules.
    pub class_order: ClassOrder,
    /// The cost of a false positive relative to a false negative, from 10⁻⁶ to 10⁶. Values above 1
    /// favour precision, and values below 1 recall. Default 1.
    pub loss_ratio: f64,
    /// The maximum number of conditions in one rule.
    pub max_conditions: Option<usize>,
    /// The maximum number of conditions in all rules together. The least useful rules are deleted
    /// to meet it.
    pub max_total_conditions: Option<usize>,
    /// The maximum number of rules, excluding the default. The least useful are deleted to meet it.
    pub max_rules: Option<usize>,
}

/// The order in which classes get their rules. The last gets none, and is normally the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClassOrder {
    /// By ascending weight, as in JRip.
    #[default]
    RarestFirst,
    /// By descending weight.
    CommonestFirst,
    /// These classes, and then the others from the rarest.
    Given(Vec<Symbol>),
}

/// The state of learning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The number of classes whose rules are finished.
    pub classes_done: usize,
    /// The number of classes that get rules: all but the last.
    pub n_classes: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            folds: 3,
            min_positives: 2.0,
            passes: 2,
            seed: 1,
            check_error_rate: true,
            prune: true,
            class_order: ClassOrder::RarestFirst,
            loss_ratio: 1.0,
            max_conditions: None,
            max_total_conditions: None,
            max_rules: None,
        }
    }
}

impl Settings {
    /// Checks the settings, as learning does.
    ///
    /// # Errors
    /// For the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        if self.folds < 2 {
            return Err(Error::Folds(self.folds));
        }
        if !(0.0..).contains(&self.min_positives) {
            return Err(Error::MinPositives(self.min_positives));
        }
        if !(1e-6..=1e6).contains(&self.loss_ratio) {
            return Err(Error::LossRatio(self.loss_ratio));
        }
        Ok(())
    }
}
