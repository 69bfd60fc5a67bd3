//! The training options by name. The command builds its flags from this table, and Python its keyword arguments.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::str::FromStr;

use ntpc::{Mode, Templates};
use windowing::Window;

use super::{Choices, Features, make_option_error};
use crate::{CorrectionSettings, Error};

/// One option of training.
#[derive(Clone, Copy, Debug)]
pub struct TrainingOption {
    /// Its name as a Python keyword, such as `beam_width`.
    pub keyword: &'static str,
    /// What help calls its value, such as `N`. `None` for a switch, whose value is `true` or `false`.
    pub value_name: Option<&'static str>,
    /// Where help lists it.
    pub group: OptionGroup,
    /// One line of help.
    pub help: &'static str,
    /// Whether `Choices` has a value for it. Always false for the options of every learner.
    is_given: fn(&Choices) -> bool,
    set: fn(&mut Draft, &OsStr) -> Result<(), String>,
}

/// A section of the training options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionGroup {
    /// For any learner.
    General,
    /// For `crf`, `memm` and `cmm`.
    Loglinear,
    /// For `mbl`.
    Knn,
    /// For `cmm` and `boost`.
    LeftToRight,
    /// Whether and how a tagger gets held-out predictions to learn correction rules from.
    Correction,
    /// How correction rules are learned, also from another tagger's output.
    Rules,
}

/// [`Choices`] whose files have not been read, and whose rule settings have not been combined.
#[derive(Default)]
struct Draft {
    choices: Choices,
    features: Option<OsString>,
    correct: bool,
    folds: Option<usize>,
    rule_mode: Option<Mode>,
    rule_templates: Option<OsString>,
    tau_min: Option<u32>,
    epsilon_max: Option<u32>,
    caution: Option<f64>,
}

/// Declares an option named after its field. The first word says where the field is and how it is set.
macro_rules! option {
    (learner $field:ident, $($rest:tt)*) => {
        option!(@ $field, |choices| choices.$field.is_some(),
            |draft, value| parse_value(value).map(|value| draft.choices.$field = Some(value)), $($rest)*)
    };
    (choices $field:ident, $($rest:tt)*) => {
        option!(@ $field, |_| false,
            |draft, value| parse_value(value).map(|value| draft.choices.$field = value), $($rest)*)
    };
    (optional $field:ident, $($rest:tt)*) => {
        option!(@ $field, |_| false,
            |draft, value| parse_value(value).map(|value| draft.choices.$field = Some(value)), $($rest)*)
    };
    (draft $field:ident, $($rest:tt)*) => {
        option!(@ $field, |_| false,
            |draft, value| parse_value(value).map(|value| draft.$field = Some(value)), $($rest)*)
    };
    (path $field:ident, $($rest:tt)*) => {
        option!(@ $field, |_| false, |draft, value| {
            draft.$field = Some(value.to_owned());
            Ok(())
        }, $($rest)*)
    };
    (@ $field:ident, $is_given:expr, $set:expr, $value_name:expr, $group:ident, $help:literal) => {
        TrainingOption {
            keyword: stringify!($field),
            value_name: $value_name,
            group: OptionGroup::$group,
            help: $help,
            is_given: $is_given,
            set: $set,
        }
    };
}

/// Every training option but the word lists, in the order of the help text.
#[rustfmt::skip]
pub static TRAINING_OPTIONS: &[TrainingOption] = &[
    option!(optional learner, Some("NAME"), General, "crf, memm, cmm, mbl (nearest neighbours) or boost [default: crf]"),
    option!(path features, Some("paper|rich|FILE"), General, "The feature templates [default: the best for the learner]"),
    option!(choices tune, None, General, "Choose the learner's settings on the training data first"),
    option!(optional scheme, Some("NAME"), General, "Learn chunks in this scheme, such as IOB2 or BIOES; output keeps the corpus's own"),
    option!(learner min_count, Some("N"), General, "Leave out features that occur fewer times"),
    option!(choices no_column_taggers, None, General, "Do not bundle the taggers that predict feature columns for running text"),
    option!(choices flat, None, General, "Learn only the outermost of nested spans, so that predictions never overlap"),
    option!(choices seed, Some("N"), General, "Decides all samples, folds and orders [default: 0]"),
    option!(learner algorithm, Some("NAME"), Loglinear, "stochastic, lbfgs, perceptron or passive-aggressive [stochastic for crf, unless with --c1, --c2 or --features paper|rich; else lbfgs]"),
    option!(learner c1, Some("X"), Loglinear, "The strength of L1 regularisation [0 with --features paper, else 0.1]"),
    option!(learner c2, Some("X"), Loglinear, "The strength of L2 regularisation [1 with --features paper, else 0.1]"),
    option!(learner iterations, Some("N"), Loglinear, "The most iterations or passes [lbfgs: to convergence with --features paper, else 100]"),
    option!(learner k, Some("N"), Knn, "The number of nearest distances that vote [19 for viterbi from 1,000 tokens, else 11]"),
    option!(learner metric, Some("NAME"), Knn, "overlap, mvdm, jeffrey or jensen-shannon [default: mvdm]"),
    option!(learner weighting, Some("NAME"), Knn, "none, gain-ratio, information-gain, chi-squared or shared-variance [default: gain-ratio]"),
    option!(learner decay, Some("NAME"), Knn, "none, inverse-distance, inverse-linear or exponential:ALPHA [inverse-linear for viterbi from 1,000 tokens, else inverse-distance]"),
    option!(learner min_frequency, Some("N"), Knn, "Compare rarer values by overlap [default: 2]"),
    option!(learner ngram, Some("N"), Knn, "The odd number of labels in a class [default: 3]"),
    option!(learner combination, Some("NAME"), Knn, "How n-grams become one label: viterbi, middle, vote (or handcrafted), learned1 or learned2 [default: viterbi]"),
    option!(learner outside_penalty, Some("X"), Knn, "viterbi: what each O costs; a higher value trades precision for recall [default: 1.5]"),
    option!(learner history, Some("N"), LeftToRight, "The number of earlier labels that are features [default: 2]"),
    option!(learner beam_width, Some("N"), LeftToRight, "cmm: the partial labellings that the search keeps [default: 10]"),
    option!(learner rounds, Some("N"), LeftToRight, "boost: the number of stumps [default: 1500]"),
    option!(@ correct, |_| false, |draft, value| parse_value(value).map(|value| draft.correct = value),
        None, Correction, "Learn rules that correct the learner's held-out mistakes (NTPC); the next options imply it"),
    option!(draft folds, Some("N"), Correction, "The learner is trained this many more times to find those mistakes [default: 5]"),
    option!(draft rule_mode, Some("MODE"), Rules, "What a rule changes: spans, or tokens as in the NTPC paper [default: spans]"),
    option!(path rule_templates, Some("FILE"), Rules, "The shapes that rules may have [default: built in]"),
    option!(draft tau_min, Some("N"), Rules, "Token rules: each needs more corrections than this [default: 15]"),
    option!(draft epsilon_max, Some("N"), Rules, "Token rules: each may make this many errors [default: 0]"),
    option!(draft caution, Some("X"), Rules, "Span rules: take each one's precision this many standard errors low"),
];

impl TrainingOption {
    /// Its name as in messages and flags, such as `beam-width`.
    pub fn name(&self) -> String {
        self.keyword.replace('_', "-")
    }

    pub(crate) fn is_given(&self, choices: &Choices) -> bool {
        (self.is_given)(choices)
    }
}

impl Choices {
    /// The choices that options from [`TRAINING_OPTIONS`] with their values as text stand for.
    /// `read_file` gets an option's keyword and a path, and gives the file's name for messages and its bytes.
    ///
    /// # Errors
    /// [`Error::Choice`] for a value that does not parse or an option that the rule mode lacks, the
    /// errors of reading templates, and any error of `read_file`.
    pub fn from_options<'a, E: From<Error>>(
        values: impl IntoIterator<Item = (&'a TrainingOption, &'a OsStr)>,
        mut read_file: impl FnMut(&str, &OsStr) -> Result<(String, Vec<u8>), E>,
    ) -> Result<Self, E> {
        let (mut draft, mut implies_correction) = (Draft::default(), false);
        for (option, value) in values {
            let expected = option
                .value_name
                .map_or("true or false", |_| "another value");
            (option.set)(&mut draft, value).map_err(|cause| {
                make_option_error(
                    option.name(),
                    format!("invalid value {value:?}: {cause}"),
                    expected,
                )
            })?;
            implies_correction |= option.value_name.is_some()
                && matches!(option.group, OptionGroup::Correction | OptionGroup::Rules);
        }
        if let Some(value) = &draft.features {
            draft.choices.features = Some(match value.to_str().and_then(Features::named) {
                Some(built_in) => built_in,
                None => {
                    let (name, bytes) = read_file("features", value)?;
                    Features::Templates(Window::from_bytes(&name, &bytes).map_err(Error::from)?)
                }
            });
        }
        if draft.correct || implies_correction {
            let mut rules = draft.make_rule_settings()?;
            if let Some(path) = &draft.rule_templates {
                let (name, bytes) = read_file("rule_templates", path)?;
                let templates = Templates::from_bytes(&name, &bytes, rules.mode);
                rules.templates = Some(templates.map_err(Error::from)?);
            }
            let n_folds = draft.folds.unwrap_or(CorrectionSettings::default().n_folds);
            draft.choices.correction = Some(CorrectionSettings { rules, n_folds });
        }
        Ok(draft.choices)
    }
}

impl Draft {
    fn make_rule_settings(&self) -> Result<ntpc::Settings, Error> {
        let mut settings = ntpc::Settings::new(self.rule_mode.unwrap_or_default());
        match settings.mode {
            Mode::Spans if self.tau_min.or(self.epsilon_max).is_some() => {
                let message = "tau-min and epsilon-max are settings of token rules";
                return Err(make_option_error("rule-mode", message, "tokens"));
            }
            Mode::Tokens if self.caution.is_some() => {
                let message = "caution is a setting of span rules";
                return Err(make_option_error("rule-mode", message, "spans"));
            }
            _ => {}
        }
        settings.tau_min = self.tau_min.unwrap_or(settings.tau_min);
        settings.epsilon_max = self.epsilon_max.or(settings.epsilon_max);
        settings.caution = self.caution.unwrap_or(settings.caution);
        Ok(settings)
    }
}

fn parse_value<T: FromStr<Err: Display>>(value: &OsStr) -> Result<T, String> {
    (value.to_string_lossy().parse()).map_err(|cause: T::Err| cause.to_string())
}
