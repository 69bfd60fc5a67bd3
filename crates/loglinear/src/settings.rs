//! Training settings, initialisation and progress reports.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use crate::Error;

/// How a model is trained. The loss is CRFsuite's: the negative log-likelihood of all examples,
/// plus `c1` times the sum of the weights' magnitudes, plus `c2` times the sum of their squares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The trainer. Default: [`Algorithm::Lbfgs`].
    pub algorithm: Algorithm,
    /// The strength of L1 regularisation, which makes most weights 0. Default: 0.
    pub c1: f64,
    /// The strength of L2 regularisation. Default: 1.
    pub c2: f64,
    /// The maximum number of iterations or, for an online trainer, epochs. Default: `None`, which
    /// is 1,000 iterations or 20 epochs.
    pub max_iterations: Option<usize>,
    /// L-BFGS stops when ten iterations together lower the loss by less than this fraction of it.
    /// Default: 0.0001.
    pub tolerance: f64,
    /// An attribute has no weight for a label unless the magnitudes of its values with that label
    /// sum to at least this. The same holds for the count of a transition. Default: 0.
    pub min_freq: f64,
    /// Gives an attribute a weight for every label, and not only for those seen with it.
    /// `min_freq` then applies to the attribute's sum over all labels. Default: false.
    pub all_possible_states: bool,
    /// Gives every pair of labels a weight, however rare. Default: true.
    pub all_possible_transitions: bool,
}

/// A training algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Algorithm {
    /// Minimises the loss with L-BFGS or, if `c1` is not 0, OWL-QN.
    Lbfgs,
    /// The averaged perceptron. It ignores `c1` and `c2`, runs on one thread, and gives
    /// probabilities that are not calibrated.
    Perceptron {
        /// Seeds the order of the sentences in each epoch.
        seed: u64,
    },
    /// Averaged passive-aggressive learning (PA-I), with the square root of the number of wrong
    /// labels as the margin. The remarks on the perceptron hold for it too.
    PassiveAggressive {
        /// The maximum step size. CRFsuite's default is 1.
        c: f64,
        /// Seeds the order of the sentences in each epoch.
        seed: u64,
    },
    /// Stochastic gradient descent on the likelihood, regularised by dropout. It uses up to two
    /// threads, trains a weight for every attribute and label, and reads no other setting but
    /// `max_iterations`.
    Stochastic(Stochastic),
}

/// The initial weights. An earlier model must number its attributes and labels as the examples do;
/// the examples may have more of both.
#[derive(Debug)]
pub enum Start<'a, Model> {
    /// From weights of 0.
    Cold,
    /// From an earlier model's weights. L-BFGS reaches the same optimum as from a cold start, in
    /// fewer iterations if the data and settings are similar.
    Warm(&'a Model),
    /// From an earlier model whose examples are not available. All its weights are kept, and `c1`
    /// and `c2` penalise the change in each weight. For an earlier weight whose attribute or
    /// transition occurs `n` times in the new examples, the change counts `sqrt(1 + 0.3 n)` times.
    ///
    /// The new examples must label the old types too. Training on old and new together is more
    /// accurate.
    Extend(&'a Model),
}

/// The state of training after an iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The number of completed iterations. The first report, before any step of L-BFGS, has 0.
    pub iteration: usize,
    /// The loss. For the perceptron and passive-aggressive learning, the number of wrong labels in
    /// the last epoch.
    pub loss: f64,
}

/// The caller's progress callback.
pub(crate) type ProgressCallback<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

impl Progress {
    pub(crate) fn notify(self, report: ProgressCallback<'_>) -> Result<(), Error> {
        report(self).continue_value().ok_or(Error::Cancelled)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Lbfgs,
            c1: 0.0,
            c2: 1.0,
            max_iterations: None,
            tolerance: 1e-4,
            min_freq: 0.0,
            all_possible_states: false,
            all_possible_transitions: true,
        }
    }
}

impl Settings {
    /// Checks the settings, as training does.
    ///
    /// # Errors
    /// [`Error::Setting`] for the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let numbers = [
            ("c1", self.c1),
            ("c2", self.c2),
            ("tolerance", self.tolerance),
            ("min_freq", self.min_freq),
        ];
        for (name, value) in numbers {
            Error::check_setting(
                (0.0..=1e15).contains(&value),
                name,
                "a number from 0 to 1e15",
            )?;
        }
        if let Algorithm::PassiveAggressive { c, .. } = self.algorithm {
            Error::check_setting(c > 0.0 && c <= 1e15, "c", "more than 0 and at most 1e15")?;
        }
        if let Algorithm::Stochastic(options) = &self.algorithm {
            options.validate()?;
        }
        Error::check_setting(
            self.max_iterations != Some(0),
            "max_iterations",
            "at least 1",
        )
    }

    pub(crate) fn iteration_limit(&self) -> usize {
        let default = if self.algorithm == Algorithm::Lbfgs {
            1000
        } else {
            20
        };
        self.max_iterations.unwrap_or(default)
    }
}

impl<'a, Model> Start<'a, Model> {
    /// The earlier model.
    pub fn model(&self) -> Option<&'a Model> {
        match *self {
            Self::Cold => None,
            Self::Warm(model) | Self::Extend(model) => Some(model),
        }
    }

    /// The same variant with `other` as its model, or `Cold` if `other` is `None`.
    pub fn with_model<'b, Other>(&self, other: Option<&'b Other>) -> Start<'b, Other> {
        match (self, other) {
            (Self::Warm(_), Some(other)) => Start::Warm(other),
            (Self::Extend(_), Some(other)) => Start::Extend(other),
            _ => Start::Cold,
        }
    }
}

/// The settings of [`Algorithm::Stochastic`]. The defaults suit some
/// dozens of overlapping attributes a token, each with the value 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stochastic {
    /// AdaGrad's learning rate at the start. It decays linearly to 0. Default: 0.35.
    pub rate: f64,
    /// The probability that an attribute of a token is dropped in an epoch, so that strong
    /// attributes do not leave the others untrained. Default: 0.4.
    pub dropout: f64,
    /// The probability that, in an epoch, a token loses every attribute that occurs 20 times or
    /// fewer, as an unseen word would. Default: 0.3.
    pub rare_dropout: f64,
    /// The cost added in training to the score of each wrong label (softmax-margin). Default: 2.
    pub margin: f64,
    /// The additional cost if the wrong label is the
    /// [background](crate::Examples::with_background), which favours recall. Default: 3.
    pub miss_margin: f64,
    /// The pruning threshold. Weights of a smaller magnitude are removed, and so are attributes
    /// with no weight above `3 * min_weight`. Unless it is 0, a model of up to 256 labels
    /// quantises the other weights to one byte each, in steps of `min_weight` or of the largest
    /// weight over 127, whichever is larger. Default: 0.05.
    pub min_weight: f64,
    /// The divisor of the trained weights. It changes no ranking, but corrects the overconfidence
    /// that `margin` causes. Default: 2.
    pub temperature: f64,
    /// Seeds the sentence order and the dropout. Default: 0.
    pub seed: u64,
}

impl Default for Stochastic {
    fn default() -> Self {
        Self {
            rate: 0.35,
            dropout: 0.4,
            rare_dropout: 0.3,
            margin: 2.0,
            miss_margin: 3.0,
            min_weight: 0.05,
            temperature: 2.0,
            seed: 0,
        }
    }
}

impl Stochastic {
    fn validate(&self) -> Result<(), Error> {
        let check = |name, value, (min, max, expected)| {
            Error::check_setting((min..=max).contains(&value), name, expected)
        };
        let probability = (0.0, 0.9, "a number from 0 to 0.9");
        let score = (0.0, 100.0, "a number from 0 to 100");
        let factor = (1e-6, 100.0, "a number from 0.000001 to 100");
        check("rate", self.rate, factor)?;
        check("dropout", self.dropout, probability)?;
        check("rare_dropout", self.rare_dropout, probability)?;
        check("margin", self.margin, score)?;
        check("miss_margin", self.miss_margin, score)?;
        check("min_weight", self.min_weight, score)?;
        check("temperature", self.temperature, factor)
    }
}
