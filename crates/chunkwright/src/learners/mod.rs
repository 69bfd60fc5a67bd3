//! One adapter for each learner, and their registration.
//!
//! A learner's module implements the traits of [`adapter`]. It is registered here, in
//! [`list_learners`] and [`Learner::adapter`].

mod adapter;
mod boost;
mod confidence;
mod crf;
mod fold_groups;
mod knn;
mod loglinear_common;
mod markov;
mod sparse;

use std::fmt;

use loglinear::Feedback;

pub(crate) use self::adapter::{
    Adapter, ExplainedToken, Inference, LoadContext, Model, ModelData, TrainingJob, TuningPlan,
};
pub(crate) use self::confidence::{LabelDistribution, parse_tags};
pub(crate) use self::fold_groups::FoldGroups;
pub use self::knn::{KnnPredictions, NgramTask};
use crate::Learner;

/// One value for each name that the option `learner` takes. The first is the default.
pub(crate) fn list_learners() -> [Learner; 5] {
    [
        Learner::Crf(Default::default()),
        Learner::Markov(Feedback::Memm, Default::default()),
        Learner::Markov(Learner::CMM, Default::default()),
        Learner::Memory(Default::default()),
        Learner::Boost(Default::default()),
    ]
}

impl Learner {
    /// `crf`, `cmm`, `memm`, `mbl` or `boost`.
    pub fn name(&self) -> &'static str {
        self.adapter().name()
    }

    pub(crate) fn adapter(&self) -> Box<dyn Adapter + '_> {
        match self {
            Self::Crf(settings) => Box::new(crf::CrfAdapter(settings)),
            Self::Markov(feedback, settings) => {
                Box::new(markov::MarkovAdapter(*feedback, settings))
            }
            Self::Memory(settings) => Box::new(*settings),
            Self::Boost(settings) => Box::new(*settings),
        }
    }
}

impl fmt::Display for Learner {
    /// The main settings, in one line.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.adapter().write_settings(out)
    }
}
