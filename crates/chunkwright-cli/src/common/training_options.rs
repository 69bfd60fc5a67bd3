//! The flags of `train` and `correct learn` that come from [`TRAINING_OPTIONS`].

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chunkwright::{Choices, Features, OptionGroup, TRAINING_OPTIONS, TrainingOption};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use super::input;
use super::rules::RULES_HEADING;

/// All training options, for `train`.
pub type TaggerOptions = TrainingOptions<false>;
/// The options of [`OptionGroup::Rules`], for `correct learn`.
pub type RuleOptions = TrainingOptions<true>;

/// The options on the command line, with their unparsed values.
pub struct TrainingOptions<const RULES_ONLY: bool>(Vec<(&'static TrainingOption, OsString)>);

impl<const RULES_ONLY: bool> TrainingOptions<RULES_ONLY> {
    /// The template files that the options name.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let files = self
            .0
            .iter()
            .filter(|(option, value)| match option.keyword {
                "features" => value.to_str().and_then(Features::named).is_none(),
                _ => takes_file(option),
            });
        files.map(|(_, value)| Path::new(value))
    }

    /// Parses the values and reads the template files. `RULES_ONLY` implies `--correct`.
    pub fn parse_choices(&self) -> Result<Choices> {
        let implied = TRAINING_OPTIONS
            .iter()
            .filter(|option| RULES_ONLY && option.keyword == "correct");
        let given = self
            .0
            .iter()
            .map(|(option, value)| (*option, value.as_os_str()));
        let values = given.chain(implied.map(|option| (option, OsStr::new("true"))));
        Choices::from_options(values, |keyword, path| {
            let mut bytes = input::read_bytes(path.as_ref(), ntpc::MAX_FILE_BYTES);
            if keyword == "features" {
                bytes = bytes.context("--features takes paper, rich or a template file");
            }
            Ok((input::format_name(path.as_ref()), bytes?))
        })
    }

    fn list_options() -> impl Iterator<Item = &'static TrainingOption> {
        (TRAINING_OPTIONS.iter()).filter(|option| !RULES_ONLY || option.group == OptionGroup::Rules)
    }
}

impl<const RULES_ONLY: bool> Args for TrainingOptions<RULES_ONLY> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::list_options().map(build_flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const RULES_ONLY: bool> FromArgMatches for TrainingOptions<RULES_ONLY> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let get_value = |option: &'static TrainingOption| {
            let is_given = option.value_name.is_some() || matches.get_flag(option.keyword);
            let value = matches.get_raw(option.keyword)?.next()?;
            is_given.then(|| (option, value.to_owned()))
        };
        Ok(Self(Self::list_options().filter_map(get_value).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

fn build_flag(option: &TrainingOption) -> Arg {
    let heading = match option.group {
        OptionGroup::General => None,
        OptionGroup::Loglinear => Some("For crf, memm and cmm"),
        OptionGroup::Knn => Some("For mbl"),
        OptionGroup::LeftToRight => Some("For cmm and boost"),
        OptionGroup::Correction | OptionGroup::Rules => Some(RULES_HEADING),
    };
    let flag = Arg::new(option.keyword)
        .long(option.name())
        .help(option.help)
        .help_heading(heading);
    let flag = match option.value_name {
        None => flag.action(ArgAction::SetTrue),
        // The `PathBuf` parser makes shells complete file names.
        Some(name) if takes_file(option) => {
            flag.value_name(name).value_parser(value_parser!(PathBuf))
        }
        Some(name) => flag.value_name(name),
    };
    match option.keyword {
        "k" => flag.short('k'),
        "outside_penalty" => flag.allow_negative_numbers(true),
        "rule_mode" => flag.visible_alias("mode"),
        _ => flag,
    }
}

fn takes_file(option: &TrainingOption) -> bool {
    option.value_name.is_some_and(|name| name.ends_with("FILE"))
}
