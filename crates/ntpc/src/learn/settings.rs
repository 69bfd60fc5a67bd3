//! The hyperparameters of rule learning.

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::rules::mode::Mode;
use crate::rules::operand::Operand;
use crate::rules::templates::Templates;

/// The settings of rule learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Whether to learn token rules or span rules.
    pub mode: Mode,
    /// `None` for the mode's [built-in](Templates::built_in) ones, with some for `vectorclass` if there are word vectors.
    pub templates: Option<Templates>,
    /// A token rule needs more corrections than this; 15 by default.
    pub tau_min: u32,
    /// A token rule may make this many errors; 0 by default, and `None` for no limit. It must
    /// always make more corrections than errors.
    pub epsilon_max: Option<u32>,
    /// The z-score of the Wilson lower bound on a span rule's precision. From 0 to 10; 0.5 by default.
    pub caution: f64,
    /// The number of folds for validating span rules, and for holding out `lexicon` and `entities`. From 2 to
    /// 100; 5 by default.
    pub n_folds: usize,
    /// The seed of those folds.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Mode::default())
    }
}

impl Settings {
    /// The defaults, in the given mode.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            templates: None,
            tau_min: 15,
            epsilon_max: Some(0),
            caution: 0.5,
            n_folds: 5,
            seed: 0,
        }
    }

    /// Checks the settings, as fitting does.
    ///
    /// # Errors
    /// [`Error::Settings`] if one is out of range, or a template does not suit the mode.
    pub fn validate(&self) -> Result<(), Error> {
        let mut operand_set = self
            .templates
            .iter()
            .flat_map(|templates| templates.templates.iter().flatten());
        let message = if !(0.0..=10.0).contains(&self.caution) {
            format!("the caution must be from 0 to 10, not {}", self.caution)
        } else if !(2..=100).contains(&self.n_folds) {
            format!("there must be from 2 to 100 folds, not {}", self.n_folds)
        } else if let Some(operand) =
            operand_set.find(|operand| self.mode == Mode::Tokens && Operand::needs_spans(operand))
        {
            format!(
                "`{}` describes a span, so it needs the mode `spans`",
                operand.format(&Default::default())
            )
        } else {
            return Ok(());
        };
        Err(Error::Settings(message))
    }
}
