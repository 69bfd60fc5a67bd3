//! Training: builds a [`Task`] for each kind of model, and runs the selected [`Algorithm`] on it.

mod dropout;
mod fit;
mod joint;
mod layout;
mod lbfgs;
mod markov_rows;
mod online;
mod sgd;
mod task;
#[cfg(test)]
mod tests;

pub use self::joint::JointScorer;
use self::layout::ParameterLayout;
use self::task::Task;
use crate::settings::ProgressCallback;
use crate::weights::Parameters;
use crate::{Algorithm, Error, MAX_WEIGHT, Weight, Weights};

impl Task<'_> {
    fn train(&self, report: ProgressCallback<'_>) -> Result<Parameters, Error> {
        match self.settings.algorithm {
            Algorithm::Lbfgs => self.train_layout(|layout| lbfgs::train(self, layout, report)),
            Algorithm::Perceptron { seed } => {
                self.train_layout(|layout| online::train(self, layout, None, seed, report))
            }
            Algorithm::PassiveAggressive { c, seed } => {
                self.train_layout(|layout| online::train(self, layout, Some(c), seed, report))
            }
            Algorithm::Stochastic(options) => sgd::train(self, &options, None, report),
        }
    }

    /// Builds the [`ParameterLayout`], calls `train` on it, and keeps the non-zero weights.
    fn train_layout(
        &self,
        train: impl FnOnce(&mut ParameterLayout) -> Result<(Vec<f32>, Vec<f32>), Error>,
    ) -> Result<Parameters, Error> {
        let mut layout = ParameterLayout::new(self)?;
        let (states, transitions) = train(&mut layout)?;
        let clamp = |weight: f32| weight.clamp(-MAX_WEIGHT, MAX_WEIGHT);
        let states = layout
            .states
            .iter()
            .zip(states)
            .filter(|(_, weight)| *weight != 0.0);
        let states = states.map(|(pair, weight)| Weight {
            weight: clamp(weight),
            ..pair
        });
        let n_labels = self.examples.n_labels;
        Ok(Parameters {
            n_labels,
            states: Weights::new(n_labels, states),
            transitions: transitions.into_iter().map(clamp).collect(),
        })
    }
}
