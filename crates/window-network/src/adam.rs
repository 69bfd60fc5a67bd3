//! The Adam optimiser, with decoupled weight decay.

/// The decay rates of the running mean of the gradient, and of its square.
const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;

const EPSILON: f32 = 1e-4;

/// Keeps the running means of an unused weight from becoming subnormal, which is slow.
const MIN_GRADIENT: f32 = 1e-15;

/// The optimiser's state for one matrix of weights.
pub(crate) struct Adam {
    /// The gradient since the last step.
    pub gradient: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    /// Each decay rate to the power of the number of steps.
    powers: [f32; 2],
}

impl Adam {
    pub fn new(len: usize) -> Self {
        Self {
            gradient: vec![0.0; len],
            means: vec![0.0; len],
            squares: vec![0.0; len],
            powers: [1.0; 2],
        }
    }

    /// Updates `weights`, and clears the gradient.
    pub fn update_weights(&mut self, weights: &mut [f32], rate: f32, weight_decay: f32) {
        self.powers = [self.powers[0] * MEAN_DECAY, self.powers[1] * SQUARE_DECAY];
        let step_size = rate * (1.0 - self.powers[1]).sqrt() / (1.0 - self.powers[0]);
        let state = self
            .gradient
            .iter_mut()
            .zip(&mut self.means)
            .zip(&mut self.squares);
        for (weight, ((gradient, mean), square)) in weights.iter_mut().zip(state) {
            let gradient = std::mem::take(gradient) + MIN_GRADIENT;
            *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient;
            *square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient * gradient;
            *weight = *weight * (1.0 - rate * weight_decay)
                - step_size * *mean / (square.sqrt() + EPSILON);
        }
    }
}
