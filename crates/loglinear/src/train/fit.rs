//! The `fit_*` methods of [`Settings`].

use std::ops::ControlFlow;

use crate::train::task::Task;
use crate::train::{markov_rows, sgd};
use crate::{
    Algorithm, Crf, Error, Examples, Feedback, JointScorer, Markov, MaxEnt, Progress, Settings,
    Start,
};

impl Settings {
    /// Trains a conditional random field.
    ///
    /// # Errors
    /// [`Error::Setting`] for a setting out of range, and [`Error::TooMany`] if the model would
    /// have over 2³¹ − 1 weights.
    pub fn fit_crf(&self, examples: &Examples<'_>) -> Result<Crf, Error> {
        self.fit_crf_with(examples, Start::Cold, |_| ControlFlow::Continue(()))
    }

    /// Trains from `start`, and calls `progress` after each iteration. The new model does not
    /// inherit allowed transitions.
    ///
    /// # Errors
    /// As [`fit_crf`](Self::fit_crf), or [`Error::Cancelled`] if `progress` breaks.
    pub fn fit_crf_with(
        &self,
        examples: &Examples<'_>,
        start: Start<'_, Crf>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Crf, Error> {
        let task = self.create_crf_task(examples, start)?;
        Ok(Crf::new(task.train(&mut progress)?, None))
    }

    /// Like [`fit_crf_with`](Self::fit_crf_with), and trains `scorer` too. To tag, divide its scores by the
    /// [`temperature`](crate::Stochastic::temperature), and add them to the CRF's for [`Crf::create_lattice`].
    ///
    /// # Errors
    /// As `fit_crf_with`, [`Error::Setting`] unless the algorithm is [`Algorithm::Stochastic`], and [`Error::Length`]
    /// if `scorer` gives the wrong number of scores.
    pub fn fit_crf_jointly(
        &self,
        examples: &Examples<'_>,
        start: Start<'_, Crf>,
        scorer: &mut dyn JointScorer,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Crf, Error> {
        let Algorithm::Stochastic(options) = &self.algorithm else {
            return Err(Error::Setting {
                name: "algorithm",
                expected: "stochastic, for joint training",
            });
        };
        let task = self.create_crf_task(examples, start)?;
        Ok(Crf::new(
            sgd::train(&task, options, Some(scorer), &mut progress)?,
            None,
        ))
    }

    fn create_crf_task<'a>(
        &'a self,
        examples: &Examples<'a>,
        start: Start<'a, Crf>,
    ) -> Result<Task<'a>, Error> {
        let start = start.with_model(start.model().map(|model| &model.parameters));
        Ok(Task {
            has_transitions: true,
            ..Task::new(examples, self, start)?
        })
    }

    /// Trains a CMM or an MEMM. The weights of earlier labels count as transitions in the settings.
    ///
    /// # Errors
    /// As [`fit_crf`](Self::fit_crf), or if `feedback` is out of range.
    pub fn fit_markov(&self, examples: &Examples<'_>, feedback: Feedback) -> Result<Markov, Error> {
        self.fit_markov_with(examples, feedback, Start::Cold, |_| {
            ControlFlow::Continue(())
        })
    }

    /// [`fit_markov`](Self::fit_markov) with the start and progress of
    /// [`fit_crf_with`](Self::fit_crf_with).
    ///
    /// # Errors
    /// As those two, or [`Error::Setting`] if one model is an MEMM and the other is not.
    pub fn fit_markov_with(
        &self,
        examples: &Examples<'_>,
        feedback: Feedback,
        start: Start<'_, Markov>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Markov, Error> {
        markov_rows::train(examples, feedback, self, &start, &mut progress)
    }

    /// Trains a classifier, on independent rows.
    ///
    /// # Errors
    /// As [`fit_crf`](Self::fit_crf).
    pub fn fit_maxent(&self, examples: &Examples<'_>) -> Result<MaxEnt, Error> {
        self.fit_maxent_with(examples, Start::Cold, |_| ControlFlow::Continue(()))
    }

    /// Trains from `start`, and calls `progress` after each iteration.
    ///
    /// # Errors
    /// As [`fit_crf_with`](Self::fit_crf_with).
    pub fn fit_maxent_with(
        &self,
        examples: &Examples<'_>,
        start: Start<'_, MaxEnt>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<MaxEnt, Error> {
        let start = start.with_model(start.model().map(|model| &model.parameters));
        let parameters = Task::new(examples, self, start)?.train(&mut progress)?;
        Ok(MaxEnt::new(parameters))
    }
}
