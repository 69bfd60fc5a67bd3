//! `chunkwright inspect`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use windowing::Value;

use crate::common::output::OutputArguments;
use crate::common::{messages, model};

const EXAMPLES: &str = "\
Examples:
  chunkwright inspect ner.model --strongest 5
  chunkwright inspect ner.model --templates -o templates.txt
  chunkwright inspect ner.model --rules";

/// Show how a model was made, and what is in it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A model from `chunkwright train`
    model: PathBuf,
    /// Also list the N strongest features of each label
    #[arg(long, value_name = "N", conflicts_with_all = ["templates", "rules", "combiner"])]
    strongest: Option<usize>,
    /// Write only its feature templates, as a file for `train --features`
    #[arg(long, group = "form")]
    templates: bool,
    /// Write only its correction rules, as a rule file
    #[arg(long, group = "form")]
    rules: bool,
    /// Write only the learned rules that combine its class n-grams
    #[arg(long, group = "form")]
    combiner: bool,
    /// Write it all as JSON
    #[arg(long, group = "form")]
    json: bool,
    #[command(flatten)]
    output: OutputArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let mut output = arguments.output.create(&[&arguments.model])?;
    let tagger = model::load_tagger(&arguments.model)?;
    let summary = tagger.summary();
    let strongest = arguments
        .strongest
        .map(|count| tagger.strongest_features(count));
    if arguments.templates {
        write!(output, "{}", tagger.recipe().features)?;
    } else if arguments.rules {
        match tagger.rules().count() {
            0 => messages::log_note("the model has no correction rules"),
            1 => {}
            count => messages::log_warning(format_args!(
                "these are {count} rule files, one after the other"
            )),
        }
        tagger
            .rules()
            .try_for_each(|rules| write!(output, "{rules}"))?;
    } else if arguments.combiner {
        if summary.combiner_rules.is_empty() {
            messages::log_note("the model has no learned combiner");
        }
        summary
            .combiner_rules
            .iter()
            .try_for_each(|rule| writeln!(output, "{rule}"))?;
    } else if arguments.json {
        let mut json = serde_json::to_value(summary)?;
        if let Some(strongest) = strongest {
            json["strongest_features"] = serde_json::to_value(strongest)?;
        }
        writeln!(output, "{json:#}")?;
    } else {
        write!(output, "{summary}")?;
        for (label, features) in strongest.unwrap_or_default() {
            writeln!(output, "\n{}", Value(Some(&label)))?;
            for entry in features {
                writeln!(output, "  {:.3}  {}", entry.weight, entry.feature)?;
            }
        }
    }
    output.finish()
}
