//! Loading a model, with the options that change what it does.

use std::path::{Path, PathBuf};

use anyhow::Context;
use chunkwright::{Columns, Tagger};
use clap::Args;

use super::input;
use super::rules::{RULES_HEADING, RuleResourceArguments};

// Flatten this into a subcommand's arguments.
#[derive(Args)]
pub struct ModelArguments {
    /// A model from `chunkwright train`
    model: PathBuf,
    /// Read only the tokens, and let the model predict the feature columns, such as POS
    #[arg(long)]
    predict_columns: bool,
    /// Apply this rule file after the model; may be repeated
    #[arg(long, value_name = "FILE", help_heading = RULES_HEADING)]
    rules: Vec<PathBuf>,
    /// Leave out the rules that are in the model
    #[arg(long, help_heading = RULES_HEADING)]
    no_rules: bool,
    #[command(flatten)]
    rule_resources: RuleResourceArguments,
}

impl ModelArguments {
    /// Every file that [`load`](Self::load) reads.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let files = [&self.model].into_iter().chain(&self.rules);
        files
            .map(PathBuf::as_path)
            .chain(self.rule_resources.paths())
    }

    pub fn load(&self) -> anyhow::Result<Tagger> {
        if self.rules.is_empty() && self.rule_resources.paths().next().is_some() {
            let message = "a model holds its own word lists; others are only for --rules";
            return Err(super::exit_code::make_usage_error(message));
        }
        let mut tagger = load_tagger(&self.model)?;
        if self.no_rules {
            tagger = tagger.without_rules();
        }
        for path in &self.rules {
            let corrector = self.rule_resources.load_corrector(path)?;
            tagger = tagger
                .with_rules(corrector)
                .with_context(|| input::format_name(path))?;
        }
        Ok(tagger)
    }

    pub fn get_column_source(&self) -> Columns {
        if self.predict_columns {
            Columns::Predicted
        } else {
            Columns::Given
        }
    }
}

pub fn load_tagger(path: &Path) -> anyhow::Result<Tagger> {
    Tagger::from_reader(input::open_file(path)?).with_context(|| input::format_name(path))
}
