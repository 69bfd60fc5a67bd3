//! The choice between token rules and span rules.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// The unit that rules match and change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// The paper's method: a rule relabels one token, and is selected if it makes almost no errors.
    Tokens,
    /// A rule retypes, moves, drops or adds a whole span, and may read the rest of the document. It is selected
    /// if a lower bound on its precision is high enough to raise F.
    #[default]
    Spans,
}

impl Mode {
    /// The keyword between a rule's `=>` and its new value.
    pub(crate) fn get_action_keyword(self) -> &'static str {
        ["ne", "type"][self as usize]
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut modes = [Self::Tokens, Self::Spans].into_iter();
        let mode = modes.find(|mode| name.eq_ignore_ascii_case(&mode.to_string()));
        mode.ok_or_else(|| Error::Settings("the mode must be `tokens` or `spans`".to_owned()))
    }
}
