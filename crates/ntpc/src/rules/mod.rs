//! Rules and templates as plain data, and their file formats.

pub(crate) mod column_check;
pub(crate) mod file;
pub(crate) mod mode;
pub(crate) mod operand;
pub(crate) mod templates;
pub(crate) mod text_file;

use std::fmt;

use iob_io::Scheme;
use serde::{Deserialize, Serialize};
use windowing::{Matching, Names, Source, Value};

use crate::labels::is_valid_label;
use crate::rules::mode::Mode;
use crate::rules::operand::{Operand, OperandSet};

/// An ordered list of rules. It is parsed, displayed and serialised as the text of a rule file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Rules {
    pub(crate) mode: Mode,
    /// `None` for plain labels.
    pub(crate) scheme: Option<Scheme>,
    /// Follows from the format version of the rule file.
    pub(crate) matching: Matching,
    pub(crate) names: Names,
    /// The operands that the rules use, in order of first use.
    pub(crate) operand_set: OperandSet,
    pub(crate) entries: Vec<RuleEntry>,
}

/// One of [`Rules`]. It prints in the paper's notation, without its counts.
#[derive(Clone, Copy, Debug)]
pub struct Rule<'a> {
    rules: &'a Rules,
    entry: &'a RuleEntry,
}

/// The effect of a rule on the predictions that it was learned from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// The number of tokens or spans that it corrected: the paper's τ.
    pub corrections: u32,
    /// For a token rule, the number of changes to a wrong label: the paper's ε. For a span rule, the number of
    /// changes that broke a correct span or added a wrong one.
    pub errors: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RuleEntry {
    /// Pairs of an index into `Rules::operand_set` and the expected value; `None` is padding.
    pub(crate) conditions: Vec<(usize, Option<String>)>,
    pub(crate) action: Action<String>,
    pub(crate) counts: Option<Counts>,
}

/// What a rule does, with labels and types as strings or as symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action<Name> {
    /// Gives a token this label, or a span this type.
    Set(Name),
    Move(Move),
}

/// A shift of one edge of a span, in tokens to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Move {
    Start(i8),
    End(i8),
}

impl Move {
    /// The number of leading entries of [`Self::ALL`] that shift by at most two tokens.
    pub(crate) const N_SHORT: usize = 8;

    /// All moves with their names, in order of increasing distance.
    pub(crate) const ALL: [(Self, &str); 12] = [
        (Self::Start(-1), "start-1"),
        (Self::End(1), "end+1"),
        (Self::Start(1), "start+1"),
        (Self::End(-1), "end-1"),
        (Self::Start(-2), "start-2"),
        (Self::End(2), "end+2"),
        (Self::Start(2), "start+2"),
        (Self::End(-2), "end-2"),
        (Self::Start(-3), "start-3"),
        (Self::End(3), "end+3"),
        (Self::Start(3), "start+3"),
        (Self::End(-3), "end-3"),
    ];
}

impl<Name> Action<Name> {
    pub(crate) fn map<Other>(&self, rename: impl FnOnce(&Name) -> Other) -> Action<Other> {
        match self {
            Self::Set(name) => Action::Set(rename(name)),
            Self::Move(shift) => Action::Move(*shift),
        }
    }
}

impl Rules {
    /// The unit that the rules match and change.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The tag scheme of the predictions that they take and give; `None` for plain labels.
    pub fn scheme(&self) -> Option<Scheme> {
        self.scheme
    }

    /// The number of rules.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns the rule at the 0-based index `rule_idx`.
    pub fn get(&self, rule_idx: usize) -> Option<Rule<'_>> {
        let entry = self.entries.get(rule_idx)?;
        Some(Rule { rules: self, entry })
    }

    /// The rules, in the order in which they apply.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Rule<'_>> {
        self.entries.iter().map(|entry| Rule { rules: self, entry })
    }

    /// A copy with only the first `n_rules`.
    pub fn first(&self, n_rules: usize) -> Self {
        let mut first = Self::new(self.mode, self.scheme, self.names.clone());
        first.matching = self.matching;
        for entry in self.entries.iter().take(n_rules) {
            let conditions = entry.conditions.iter();
            let conditions =
                conditions.map(|(idx, value)| (&self.operand_set.list[*idx], value.clone()));
            first.push(conditions, entry.action.clone(), entry.counts);
        }
        first
    }

    /// The number of feature columns that a corpus must have.
    pub fn n_columns(&self) -> usize {
        self.operand_set
            .tracked_sources()
            .map(Source::n_columns)
            .fold(1, usize::max)
    }

    /// Whether a rule reads `lexicon` or `entities`, which are built from the training corpus.
    pub fn needs_training(&self) -> bool {
        self.operand_set
            .tracked_sources()
            .any(Source::reads_training)
    }

    /// Whether the span type `name` also parses as a prefixed label, as `B-cell` does.
    pub(crate) fn looks_prefixed(&self, name: &str) -> bool {
        self.mode == Mode::Spans
            && self.scheme.is_some()
            && name.contains('-')
            && is_valid_label(name, self.scheme)
    }

    pub(crate) fn new(mode: Mode, scheme: Option<Scheme>, names: Names) -> Self {
        Self {
            mode,
            scheme,
            matching: Matching::default(),
            names,
            operand_set: OperandSet::default(),
            entries: Vec::new(),
        }
    }

    pub(crate) fn push<'a>(
        &mut self,
        conditions: impl Iterator<Item = (&'a Operand, Option<String>)>,
        action: Action<String>,
        counts: Option<Counts>,
    ) {
        let conditions = conditions
            .map(|(operand, value)| (self.operand_set.intern(operand), value))
            .collect();
        self.entries.push(RuleEntry {
            conditions,
            action,
            counts,
        });
    }
}

impl Rule<'_> {
    /// `None` if its line has no counts.
    pub fn counts(self) -> Option<Counts> {
        self.entry.counts
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (operand_idx, value) in &self.entry.conditions {
            let operand = self.rules.operand_set.list[*operand_idx].format(&self.rules.names);
            write!(out, "{operand}={} ", Value(value.as_deref()))?;
        }
        match &self.entry.action {
            Action::Set(name) => {
                let mut value = Value(Some(name)).to_string();
                if self.rules.looks_prefixed(name) && !value.starts_with('"') {
                    value = format!("\"{}\"", name.replace('\\', "\\\\"));
                }
                write!(out, "=> {}={value}", self.rules.mode.get_action_keyword())
            }
            Action::Move(Move::Start(by)) => write!(out, "=> start{by:+}"),
            Action::Move(Move::End(by)) => write!(out, "=> end{by:+}"),
        }
    }
}
