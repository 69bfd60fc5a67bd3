//! L-BFGS, which becomes OWL-QN when there is L1 regularisation.
//!
//! The initial inverse Hessian is a diagonal `D` from the objective's curvature. The two-loop
//! recursion runs on a small table of dot products, so an iteration reads the history only twice:
//! once for the new dot products and once to sum the direction.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rayon::prelude::*;

use crate::settings::ProgressCallback;
use crate::simd::load;
use crate::{Error, Progress, Settings};

/// The number of correction pairs in the history.
const HISTORY_LEN: usize = 10;

/// The number of coordinates per parallel task. Block sums are reduced in a fixed order.
const BLOCK_LEN: usize = 2048;

/// The number of iterations over which the decrease in loss is compared with `tolerance`.
const CONVERGENCE_WINDOW: usize = 10;

/// The Armijo constant: the fraction of the predicted decrease that a step must achieve.
const SUFFICIENT_DECREASE: f64 = 1e-4;

const MAX_BACKTRACKS: usize = 20;

/// A smooth convex function, without the regularisation.
pub(crate) trait Objective {
    /// The value, which is infinite if it overflows, and its gradient.
    fn evaluate(&mut self, point: &[f32], gradient: &mut [f32]) -> f64;

    /// A positive estimate of the curvature along each coordinate.
    fn curvature(&mut self, point: &[f32], diagonal: &mut [f32]);
}

/// Moves `point` to the minimum of the objective plus the regularisation.
pub(crate) fn minimise(
    objective: &mut dyn Objective,
    point: &mut Vec<f32>,
    settings: &Settings,
    level: Level,
    report: ProgressCallback<'_>,
) -> Result<(), Error> {
    let mut optimiser = Optimiser::new(std::mem::take(point), settings, level);
    let mut loss = optimiser.try_step(objective, 0.0).0;
    optimiser.accept_step();
    let mut losses = vec![loss];
    Progress { iteration: 0, loss }.notify(report)?;
    for iteration in 1..=settings.iteration_limit() {
        // At 1, 4, 16, 64 and so on: a new diagonal perturbs the history, so it must be rare.
        if iteration.is_power_of_two() && iteration.ilog2() % 2 == 0 {
            optimiser.update_preconditioner(objective);
        }
        let new_loss = optimiser.take_step(objective, loss).or_else(|| {
            // If the line search fails, clear the history and retry along the preconditioned
            // gradient.
            let had_history = !std::mem::take(&mut optimiser.order).is_empty();
            had_history
                .then(|| optimiser.take_step(objective, loss))
                .flatten()
        });
        let Some(new_loss) = new_loss else {
            break;
        };
        loss = new_loss;
        Progress { iteration, loss }.notify(report)?;
        losses.push(loss);
        if iteration >= CONVERGENCE_WINDOW
            && losses[iteration - CONVERGENCE_WINDOW] - loss <= settings.tolerance * loss
        {
            break;
        }
    }
    *point = optimiser.point;
    Ok(())
}

struct Optimiser {
    c1: f32,
    c2: f32,
    level: Level,
    point: Vec<f32>,
    /// The objective's gradient at `point`.
    gradient: Vec<f32>,
    trial: Vec<f32>,
    trial_gradient: Vec<f32>,
    blocks: Vec<CoordinateBlock>,
    /// The slots of the history that are in use, oldest first.
    order: Vec<usize>,
    /// `s[i] · y[j]` for `i` no newer than `j`, and `y[i] · D y[j]`, by slot.
    step_dot_change: [[f64; HISTORY_LEN]; HISTORY_LEN],
    change_dot_change: [[f64; HISTORY_LEN]; HISTORY_LEN],
    /// The dot products of the history with the pseudo-gradient.
    dots: Dots,
}

/// Up to [`BLOCK_LEN`] coordinates of the optimiser's internal vectors.
struct CoordinateBlock {
    /// `s`: the steps taken.
    steps: [Vec<f32>; HISTORY_LEN],
    /// `y`: the change in the gradient over each step.
    changes: [Vec<f32>; HISTORY_LEN],
    /// `D`.
    diagonal: Vec<f32>,
    /// The gradient of the regularised loss or, where L1 is not differentiable, its minimum-norm
    /// subgradient.
    pseudo_gradient: Vec<f32>,
    direction: Vec<f32>,
}

/// For a vector `v` and each slot: `s · v` and `y · D v`.
type Dots = [[f64; 2]; HISTORY_LEN];

impl Optimiser {
    fn new(point: Vec<f32>, settings: &Settings, level: Level) -> Self {
        let block = |part: &[f32]| {
            let zeros = || vec![0.0; part.len()];
            CoordinateBlock {
                steps: std::array::from_fn(|_| zeros()),
                changes: std::array::from_fn(|_| zeros()),
                diagonal: zeros(),
                pseudo_gradient: zeros(),
                direction: zeros(),
            }
        };
        Self {
            c1: settings.c1 as f32,
            c2: settings.c2 as f32,
            level,
            gradient: vec![0.0; point.len()],
            trial: vec![0.0; point.len()],
            trial_gradient: vec![0.0; point.len()],
            blocks: point.par_chunks(BLOCK_LEN).map(block).collect(),
            point,
            order: Vec::new(),
            step_dot_change: Default::default(),
            change_dot_change: Default::default(),
            dots: Default::default(),
        }
    }

    /// Takes `D` from the curvature at the point, and recomputes the dot products that depend on
    /// it.
    fn update_preconditioner(&mut self, objective: &mut dyn Objective) {
        objective.curvature(&self.point, &mut self.trial_gradient);
        let (c2, level, order) = (self.c2, self.level, &self.order);
        let blocks = self
            .blocks
            .par_iter_mut()
            .zip(self.trial_gradient.par_chunks(BLOCK_LEN));
        let parts = blocks.map(|(block, curvature)| {
            for (diagonal, curvature) in block.diagonal.iter_mut().zip(curvature) {
                *diagonal = 1.0 / (curvature + 2.0 * c2).max(f32::MIN_POSITIVE);
            }
            let mut dots = [Dots::default(); HISTORY_LEN + 1];
            dispatch!(level, simd => {
                for &slot in order {
                    dots[slot] = block.compute_dots(simd, order, &block.changes[slot]);
                }
                dots[HISTORY_LEN] = block.compute_dots(simd, order, &block.pseudo_gradient);
            });
            dots
        });
        let dots = sum_dots(parts.collect());
        self.change_dot_change = std::array::from_fn(|slot| dots[slot].map(|dot| dot[1]));
        self.dots = dots[HISTORY_LEN];
    }

    /// Runs one backtracking line search, and returns the new loss if it is below `loss`.
    fn take_step(&mut self, objective: &mut dyn Objective, loss: f64) -> Option<f64> {
        let descent = self.find_direction();
        if descent <= 0.0 || !descent.is_finite() {
            return None;
        }
        // No loss is below 0, so a longer step would predict an impossible decrease.
        let mut length = (2.0 * loss / descent).min(1.0);
        for _ in 0..MAX_BACKTRACKS {
            let (trial_loss, predicted_change) = self.try_step(objective, length as f32);
            if trial_loss < loss && trial_loss <= loss + SUFFICIENT_DECREASE * predicted_change {
                self.accept_step();
                return Some(trial_loss);
            }
            if predicted_change.abs() < f64::from(f32::EPSILON) * loss {
                break;
            }
            // Quadratic interpolation from `loss`, `predicted_change` and `trial_loss`.
            let fraction = -predicted_change / (2.0 * (trial_loss - loss - predicted_change));
            length *= if fraction > 0.1 {
                fraction.min(0.5)
            } else {
                0.1
            };
        }
        None
    }

    /// Sets the direction, and returns the rate at which the loss falls along it.
    fn find_direction(&mut self) -> f64 {
        let (order, sy, yy) = (&self.order, &self.step_dot_change, &self.change_dot_change);
        let gamma = order.last().map_or(1.0, |&new| sy[new][new] / yy[new][new]);
        // The direction is -(gamma D (slope - sum(alpha y)) + sum(delta s)).
        let (mut alpha, mut delta) = ([0.0; HISTORY_LEN], [0.0; HISTORY_LEN]);
        for (age, &i) in order.iter().enumerate().rev() {
            let newer: f64 = order[age + 1..].iter().map(|&j| alpha[j] * sy[i][j]).sum();
            alpha[i] = (self.dots[i][0] - newer) / sy[i][i];
        }
        for (age, &i) in order.iter().enumerate() {
            let all: f64 = order.iter().map(|&j| alpha[j] * yy[i][j]).sum();
            let older: f64 = order[..age].iter().map(|&j| delta[j] * sy[j][i]).sum();
            delta[i] = alpha[i] - (gamma * (self.dots[i][1] - all) + older) / sy[i][i];
        }
        let (level, has_l1) = (self.level, self.c1 > 0.0);
        let parts = self.blocks.par_iter_mut().zip(self.point.par_chunks(BLOCK_LEN)).map(|(block, point)| {
            dispatch!(level, simd => {
                let direction = &mut block.direction[..];
                direction.copy_from_slice(&block.pseudo_gradient);
                for &slot in order {
                    add_multiple(direction, -alpha[slot] as f32, &block.changes[slot]);
                }
                for (value, diagonal) in direction.iter_mut().zip(&block.diagonal) {
                    *value *= -gamma as f32 * diagonal;
                }
                for &slot in order {
                    add_multiple(direction, -delta[slot] as f32, &block.steps[slot]);
                }
                if has_l1 {
                    // A weight at 0 moves only against its pseudo-gradient.
                    let values = direction.iter_mut().zip(&block.pseudo_gradient);
                    for ((value, &slope), &weight) in values.zip(point) {
                        *value = if (weight == 0.0) & (*value * slope >= 0.0) { 0.0 } else { *value };
                    }
                }
                -dot(simd, direction, &block.pseudo_gradient)
            })
        });
        parts.collect::<Vec<_>>().iter().sum()
    }

    /// Evaluates the point `length` along the direction. Returns the loss there, and the
    /// first-order prediction of its change.
    fn try_step(&mut self, objective: &mut dyn Objective, length: f32) -> (f64, f64) {
        let (c1, c2, level) = (self.c1, self.c2, self.level);
        let points = self
            .point
            .par_chunks(BLOCK_LEN)
            .zip(self.trial.par_chunks_mut(BLOCK_LEN));
        let parts = self.blocks.par_iter().zip(points).map(|(block, (point, trial))| {
            dispatch!(level, simd => {
                let scratch = &mut [0.0; BLOCK_LEN][..point.len()];
                for (idx, (&weight, direction)) in point.iter().zip(&block.direction).enumerate() {
                    let moved = weight + length * direction;
                    // With L1, a weight stops at 0 before it changes sign.
                    trial[idx] = if (c1 > 0.0) & (moved * weight < 0.0) { 0.0 } else { moved };
                    scratch[idx] = trial[idx] - weight;
                }
                let predicted_change = dot(simd, scratch, &block.pseudo_gradient);
                for (factor, &weight) in scratch.iter_mut().zip(&*trial) {
                    *factor = c1.copysign(weight) + c2 * weight;
                }
                (dot(simd, scratch, trial), predicted_change)
            })
        });
        let parts: Vec<(f64, f64)> = parts.collect();
        let (penalty, predicted_change) = parts
            .iter()
            .fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
        (
            objective.evaluate(&self.trial, &mut self.trial_gradient) + penalty,
            predicted_change,
        )
    }

    /// Moves to `trial`, and stores the step in the history, replacing the oldest if that is full.
    fn accept_step(&mut self) {
        let new = (0..HISTORY_LEN)
            .find(|slot| !self.order.contains(slot))
            .unwrap_or_else(|| self.order.remove(0));
        self.order.push(new);
        let (c1, c2, level, order) = (self.c1, self.c2, self.level, &self.order);
        let parts = self.blocks.par_iter_mut().enumerate().map(|(block_idx, block)| {
            let len = block.pseudo_gradient.len();
            let [point, gradient, trial, trial_gradient] =
                [&self.point, &self.gradient, &self.trial, &self.trial_gradient].map(|all| &all[block_idx * BLOCK_LEN..][..len]);
            dispatch!(level, simd => {
                let (steps, changes) = (&mut block.steps[new][..len], &mut block.changes[new][..len]);
                for idx in 0..len {
                    steps[idx] = trial[idx] - point[idx];
                    let change = trial_gradient[idx] - gradient[idx] + 2.0 * c2 * steps[idx];
                    // Weights that L1 keeps at 0 are outside the active set.
                    changes[idx] = if (c1 > 0.0) & (steps[idx] == 0.0) & (trial[idx] == 0.0) { 0.0 } else { change };
                }
                let slopes = block.pseudo_gradient.iter_mut().zip(trial);
                for ((slope, &weight), gradient) in slopes.zip(trial_gradient) {
                    let smooth = gradient + 2.0 * c2 * weight;
                    let at_zero = (smooth.abs() - c1).max(0.0).copysign(smooth);
                    *slope = if weight == 0.0 { at_zero } else { smooth + c1.copysign(weight) };
                }
                [block.compute_dots(simd, order, &block.changes[new]), block.compute_dots(simd, order, &block.pseudo_gradient)]
            })
        });
        let [with_change, with_gradient] = sum_dots(parts.collect());
        self.dots = with_gradient;
        for &slot in order {
            self.step_dot_change[slot][new] = with_change[slot][0];
            self.change_dot_change[slot][new] = with_change[slot][1];
            self.change_dot_change[new][slot] = with_change[slot][1];
        }
        // A step without positive curvature would make the estimate of the Hessian indefinite.
        if !with_change[new]
            .iter()
            .all(|&dot| dot > 0.0 && dot.is_finite())
        {
            self.order.pop();
        }
        std::mem::swap(&mut self.point, &mut self.trial);
        std::mem::swap(&mut self.gradient, &mut self.trial_gradient);
    }
}

impl CoordinateBlock {
    #[inline(always)]
    fn compute_dots<S: Simd>(&self, simd: S, slots: &[usize], vector: &[f32]) -> Dots {
        let scaled = &mut [0.0; BLOCK_LEN][..vector.len()];
        for ((scaled, value), diagonal) in scaled.iter_mut().zip(vector).zip(&self.diagonal) {
            *scaled = value * diagonal;
        }
        let mut dots = Dots::default();
        for &slot in slots {
            dots[slot] = [
                dot(simd, &self.steps[slot], vector),
                dot(simd, &self.changes[slot], scaled),
            ];
        }
        dots
    }
}

fn sum_dots<const N: usize>(parts: Vec<[Dots; N]>) -> [Dots; N] {
    let mut total = [Dots::default(); N];
    for part in &parts {
        let sums = total.as_flattened_mut().as_flattened_mut();
        sums.iter_mut()
            .zip(part.as_flattened().as_flattened())
            .for_each(|(sum, dot)| *sum += dot);
    }
    total
}

#[inline(always)]
fn add_multiple(values: &mut [f32], factor: f32, other: &[f32]) {
    for (value, other) in values.iter_mut().zip(other) {
        *value += factor * other;
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks(), b.as_chunks());
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        sums += load(simd, a) * load(simd, b);
    }
    let rest: f64 = a_rest
        .iter()
        .zip(b_rest)
        .map(|(a, b)| f64::from(a * b))
        .sum();
    f64::from(sums.reduce_sum()) + rest
}
