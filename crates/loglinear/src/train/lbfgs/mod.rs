//! Batch training: L-BFGS or OWL-QN on the negative log-likelihood.

mod batch;
mod compiled_examples;
pub(super) mod likelihood;
pub(super) mod optimiser;

use self::likelihood::Likelihood;
use crate::settings::ProgressCallback;
use crate::train::layout::ParameterLayout;
use crate::train::task::Task;
use crate::{Error, Start};

/// The state weights, in the layout's order, and the transition weights.
pub(super) fn train(
    task: &Task<'_>,
    layout: &ParameterLayout,
    report: ProgressCallback<'_>,
) -> Result<(Vec<f32>, Vec<f32>), Error> {
    let mut likelihood = Likelihood::new(task, layout)?;
    let mut point = likelihood.initialise_point(layout, matches!(task.start, Start::Extend(_)));
    optimiser::minimise(
        &mut likelihood,
        &mut point,
        task.settings,
        task.level,
        report,
    )?;
    Ok(likelihood.extract_weights(&point))
}
