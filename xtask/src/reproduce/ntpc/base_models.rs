//! The base taggers whose output the rules correct.

use std::num::NonZeroUsize;

use anyhow::Result;
use chunkwright::{Choices, Features, Recipe};
use iob_io::{Corpus, Scheme};
use serde::Serialize;
use windowing::Window;

/// The boosting rounds of [`BaseModel::Paper`]. The paper does not give its number.
pub const PAPER_ROUNDS: NonZeroUsize = NonZeroUsize::new(600).unwrap();
const PAPER_TEMPLATES: &str = include_str!("paper_base.txt");

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BaseModel {
    /// Boosted stumps over single features, as the paper describes them.
    Paper {
        rounds: usize,
    },
    /// The boosted tagger of `chunkwright train`, whose features include conjunctions.
    Stronger,
    Crf,
    /// Voted class trigrams over the features of their paper.
    Trigrams,
}

impl BaseModel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Paper { .. } => "paper's boost",
            Self::Stronger => "stronger boost",
            Self::Crf => "CRF",
            Self::Trigrams => "trigrams",
        }
    }

    /// Names its cached stages, so it includes every setting that an option can change.
    pub fn format_stage_name(self) -> String {
        match self {
            Self::Paper { rounds } => format!("paper {rounds}"),
            _ => self.name().to_lowercase(),
        }
    }

    /// The scheme of the predictions that rules read and change.
    ///
    /// The paper's example rules give `I-` labels to the first token of a name, so they are in IOB1.
    pub fn select_scheme(self) -> Scheme {
        match self {
            Self::Paper { .. } => Scheme::Iob1,
            _ => Scheme::Iob2,
        }
    }

    /// The recipe for `train`, without column taggers.
    pub fn build_recipe(self, train: &Corpus) -> Result<Recipe> {
        let choose = |learner: &str, features, scheme| Choices {
            learner: Some(learner.to_owned()),
            features,
            scheme: Some(scheme),
            no_column_taggers: true,
            ..Choices::default()
        };
        let scheme = self.select_scheme();
        let choices = match self {
            Self::Paper { rounds } => {
                let window = PAPER_TEMPLATES.parse::<Window>()?;
                let features = Features::Templates(window.select_for_columns(train.n_columns()));
                Choices {
                    rounds: Some(rounds),
                    ..choose("boost", Some(features), scheme)
                }
            }
            Self::Stronger => choose("boost", None, scheme),
            Self::Crf => choose("crf", Some(Features::Rich), Scheme::Bioes),
            Self::Trigrams => Choices {
                combination: Some("vote".to_owned()),
                ..choose("mbl", Some(Features::Paper), scheme)
            },
        };
        let mut recipe = choices.recipe(train)?;
        // The paper's classifier chooses each label freely.
        recipe.well_formed &= !matches!(self, Self::Paper { .. });
        Ok(recipe)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_base_has_no_conjunctions() {
        let window: Window = PAPER_TEMPLATES.parse().unwrap();
        for template in window.templates() {
            assert_eq!(template.atoms().len(), 1, "{template:?}");
        }
    }
}
