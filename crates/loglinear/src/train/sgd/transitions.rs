//! The transition weights in stochastic training, which are updated less often than the state weights.

use super::Trainer;
use crate::Error;
use crate::chain::transitions::Transitions;
use crate::constraints::check_allowed;
use crate::simd::LANES;

/// With more labels, transitions that are not allowed are skipped. With fewer they cost little, and training against
/// them regularises the state weights.
const MAX_UNCONSTRAINED_LABELS: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub weight: f32,
    /// The gradient since the last update, excluding `pairs`.
    pub gradient: f32,
    pub accumulator: f32,
}

impl Trainer<'_> {
    /// Gives the weight minus infinity to the transitions that are neither allowed nor in the examples.
    pub(super) fn forbid_transitions(&mut self) -> Result<(), Error> {
        let (examples, n_labels) = (&self.task.examples, self.task.examples.n_labels);
        let Some(allowed) = examples
            .allowed
            .filter(|_| self.task.has_transitions && n_labels > MAX_UNCONSTRAINED_LABELS)
        else {
            return Ok(());
        };
        check_allowed(allowed, n_labels)?;
        let are_allowed = (0..n_labels).flat_map(|from| allowed.after(Some(from)));
        for ((transition, is_allowed), count) in self
            .transitions
            .iter_mut()
            .zip(are_allowed)
            .zip(examples.transition_counts())
        {
            if !is_allowed && count == 0.0 {
                transition.weight = f32::NEG_INFINITY;
            }
        }
        self.compiled = compile_transitions(n_labels, &self.transitions);
        Ok(())
    }

    pub(super) fn update_transitions(&mut self, rate: f32) {
        let n_labels = self.task.examples.n_labels;
        for (from, row) in self.transitions.chunks_exact_mut(n_labels).enumerate() {
            let pairs = self.pairs[from * self.blocks..].as_flattened();
            for (to, transition) in row.iter_mut().enumerate() {
                let expected = pairs[to] * self.compiled.factors.get(from, to);
                let gradient = std::mem::take(&mut transition.gradient) + expected;
                transition.accumulator += gradient * gradient;
                transition.weight -= rate * gradient / transition.accumulator.sqrt();
            }
        }
        self.pairs.fill([0.0; LANES]);
        self.compiled = compile_transitions(n_labels, &self.transitions);
    }
}

pub(super) fn compile_transitions(n_labels: usize, transitions: &[Transition]) -> Transitions {
    let weights = Vec::from_iter(transitions.iter().map(|transition| transition.weight));
    Transitions::new(n_labels, &weights)
}
