//! The options that shape the rules. The short ones are JRip's.

use anyhow::Result;
use clap::Args;
use instances::Vocabulary;
use ripper::{ClassOrder, Settings};

use crate::common::exit_code;

const HEADING: &str = "Learning";

#[derive(Args)]
pub struct LearningArguments {
    /// Hold out one row in N to prune each rule
    #[arg(short = 'F', long, value_name = "N", default_value_t = Settings::default().folds, value_parser = parse_fold_count, help_heading = HEADING)]
    prune_folds: usize,
    /// Stop growing a rule that would keep fewer positive rows
    #[arg(short = 'N', long, value_name = "N", default_value_t = Settings::default().min_positives, help_heading = HEADING)]
    min_positives: f64,
    /// Optimise the rules this many times
    #[arg(short = 'O', long, value_name = "N", default_value_t = Settings::default().passes, help_heading = HEADING)]
    passes: usize,
    /// Decides every random split
    #[arg(short = 'S', long, value_name = "N", default_value_t = Settings::default().seed, help_heading = HEADING)]
    seed: u64,
    /// Keep rules that are wrong on half their rows or more
    #[arg(short = 'E', long, help_heading = HEADING)]
    no_error_check: bool,
    /// Neither prune nor optimise
    #[arg(short = 'P', long, help_heading = HEADING)]
    no_prune: bool,
    /// Learn the commonest class first [default: the rarest]
    #[arg(long, help_heading = HEADING)]
    commonest_first: bool,
    /// Learn this class before the others; may be repeated
    #[arg(long, value_name = "CLASS", conflicts_with = "commonest_first", allow_hyphen_values = true, help_heading = HEADING)]
    first: Vec<String>,
    /// What a false positive costs beside a false negative: above 1 for precision, below for recall
    #[arg(long, value_name = "RATIO", default_value_t = Settings::default().loss_ratio, help_heading = HEADING)]
    loss_ratio: f64,
    /// The most conditions in one rule
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_conditions: Option<usize>,
    /// The most conditions in all rules together
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_total_conditions: Option<usize>,
    /// The most rules, besides the default
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_rules: Option<usize>,
}

impl LearningArguments {
    pub fn to_settings(&self, classes: &Vocabulary) -> Result<Settings> {
        let find_class = |name: &String| {
            let list_classes = || classes.names().take(20).collect::<Vec<_>>();
            (classes.get(name)).ok_or_else(|| {
                exit_code::make_usage_error(format!(
                    "--first {name:?} is not among the classes {:?}",
                    list_classes()
                ))
            })
        };
        let settings = Settings {
            folds: self.prune_folds,
            min_positives: self.min_positives,
            passes: self.passes,
            seed: self.seed,
            check_error_rate: !self.no_error_check,
            prune: !self.no_prune,
            class_order: match self.first.as_slice() {
                [] if self.commonest_first => ClassOrder::CommonestFirst,
                [] => ClassOrder::RarestFirst,
                names => ClassOrder::Given(names.iter().map(find_class).collect::<Result<_>>()?),
            },
            loss_ratio: self.loss_ratio,
            max_conditions: self.max_conditions,
            max_total_conditions: self.max_total_conditions,
            max_rules: self.max_rules,
        };
        settings
            .validate()
            .map_err(|error| exit_code::make_usage_error(error.to_string()))?;
        Ok(settings)
    }
}

pub fn parse_fold_count(text: &str) -> Result<usize, &'static str> {
    (text.parse().ok().filter(|&number| number >= 2)).ok_or("expected a whole number of 2 or more")
}
