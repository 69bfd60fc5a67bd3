//! The input of a training run, shared by all models and algorithms.

use std::borrow::Cow;

use fearless_simd::Level;
use instances::Groups;

use crate::weights::Parameters;
use crate::{Error, Examples, Settings, Start};

/// With `Start::Extend`, each occurrence of a base weight in the new examples raises its L2 penalty
/// by this fraction. It stands in for the old examples, in which the same attributes were probably
/// frequent. On held-out sentences this prevented three quarters of the forgetting.
pub(crate) const PENALTY_PER_OCCURRENCE: f32 = 0.3;

/// The examples, settings and initial weights of one training run.
pub(crate) struct Task<'a> {
    pub examples: Examples<'a>,
    pub settings: &'a Settings,
    pub start: Start<'a, Parameters>,
    /// Whether neighbouring labels are joined by transition weights.
    pub has_transitions: bool,
    /// Attributes below this index encode previous labels, and follow the settings for transitions.
    pub n_history_attributes: usize,
    pub level: Level,
}

impl<'a> Task<'a> {
    /// A task for a classifier, without transitions.
    pub fn new(
        examples: &Examples<'a>,
        settings: &'a Settings,
        start: Start<'a, Parameters>,
    ) -> Result<Self, Error> {
        settings.validate()?;
        Ok(Self {
            examples: examples.with_n_labels(start.model().map_or(0, |model| model.n_labels))?,
            settings,
            start,
            has_transitions: false,
            n_history_attributes: 0,
            level: Level::new(),
        })
    }

    /// The groups of rows whose labels depend on each other. For a classifier, each row is a group.
    pub fn sentences(&self) -> Cow<'a, Groups> {
        match self.examples.sentences.filter(|_| self.has_transitions) {
            Some(sentences) => Cow::Borrowed(sentences),
            None => Cow::Owned(Groups::from_lengths(std::iter::repeat_n(
                1,
                self.examples.rows.len(),
            ))),
        }
    }
}
