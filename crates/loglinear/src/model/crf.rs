//! The linear-chain conditional random field.

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use crate::chain::sparse_step::SparseStep;
use crate::chain::transitions::Transitions;
use crate::constraints::{check_allowed, mask_disallowed};
use crate::simd::{Blocks, new_score_row};
use crate::weights::{Parameters, check_n_labels, check_weights};
use crate::{Allowed, Error, Weights, WeightsData};

/// A trained linear-chain conditional random field.
///
/// A labelling's score is the sum of the state weights of each token's attributes, times their
/// values, and of the transition weights between neighbouring labels.
#[derive(Clone, Debug)]
pub struct Crf {
    pub(crate) parameters: Parameters,
    allowed: Option<Allowed>,
    pub(crate) level: Level,
    pub(crate) initial_scores: Blocks,
    /// The transition weights, with minus infinity for those not allowed.
    pub(crate) transitions: Transitions,
    pub(crate) sparse_step: Option<SparseStep>,
}

/// A [`Crf`] as plain data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CrfData {
    /// The number of labels.
    pub n_labels: usize,
    /// The weights of the attributes.
    pub states: WeightsData,
    /// The weight of each pair of labels, at `from * n_labels + to`.
    pub transitions: Vec<f32>,
    /// The transitions that decoding is restricted to.
    pub allowed: Option<Allowed>,
}

impl Crf {
    pub(crate) fn new(parameters: Parameters, allowed: Option<Allowed>) -> Self {
        let n_labels = parameters.n_labels;
        let mut transitions = parameters.transitions.clone();
        if let Some(allowed) = &allowed {
            for (from, row) in transitions.chunks_exact_mut(n_labels).enumerate() {
                mask_disallowed(row, allowed.after(Some(from)));
            }
        }
        let transitions = Transitions::new(n_labels, &transitions);
        Self {
            parameters,
            allowed,
            level: Level::new(),
            initial_scores: new_score_row(n_labels),
            sparse_step: SparseStep::new(n_labels, &transitions.scores),
            transitions,
        }
    }

    /// The same model, but giving no probability to labellings that are not `allowed`.
    ///
    /// # Errors
    /// [`Error::Length`] if `allowed` has a different number of labels.
    pub fn with_allowed(self, allowed: Allowed) -> Result<Self, Error> {
        check_allowed(&allowed, self.n_labels())?;
        Ok(Self::new(self.parameters, Some(allowed)))
    }

    /// The number of labels.
    pub fn n_labels(&self) -> usize {
        self.parameters.n_labels
    }

    /// The weights of the attributes.
    pub fn state_weights(&self) -> &Weights {
        &self.parameters.states
    }

    /// The weight of each pair of labels, at `from * n_labels + to`.
    pub fn transition_weights(&self) -> &[f32] {
        &self.parameters.transitions
    }

    /// The transitions that decoding is restricted to.
    pub fn allowed(&self) -> Option<&Allowed> {
        self.allowed.as_ref()
    }

    /// The model as plain data.
    pub fn to_data(&self) -> CrfData {
        CrfData {
            n_labels: self.n_labels(),
            states: self.parameters.states.to_data(),
            transitions: self.parameters.transitions.clone(),
            allowed: self.allowed.clone(),
        }
    }

    /// Validates `data` and builds the model.
    ///
    /// # Errors
    /// [`Error::Corrupt`] or [`Error::Length`] if `data` is invalid.
    pub fn from_data(data: CrfData) -> Result<Self, Error> {
        let CrfData {
            n_labels,
            states,
            transitions,
            allowed,
        } = data;
        check_n_labels(n_labels)?;
        Error::check_data(
            transitions.len() == n_labels * n_labels,
            "the transition weights are not square",
        )?;
        check_weights(&transitions)?;
        allowed
            .iter()
            .try_for_each(|allowed| check_allowed(allowed, n_labels))?;
        let states = Weights::from_data(n_labels, states)?;
        Ok(Self::new(
            Parameters {
                n_labels,
                states,
                transitions,
            },
            allowed,
        ))
    }
}
