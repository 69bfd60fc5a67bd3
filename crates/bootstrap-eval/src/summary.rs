//! The complete results of scoring one system, and of comparing two.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bootstrap::{Bootstrap, Interval};
use crate::error::Error;
use crate::evaluation::Evaluation;
use crate::matching::Criterion;
use crate::scores::{IllFormed, Mode, Score};
use crate::significance::{Comparison, compare_units};
use crate::units::{Partition, Resampling};

/// All figures of one system, as `chunkwright eval --json` prints them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The micro-average over all types.
    #[serde(flatten)]
    pub overall: ScoreWithInterval,
    /// The number of tokens.
    pub tokens: u64,
    /// The number of sentences.
    pub sentences: u64,
    /// The share of tokens whose labels agree as they are written.
    pub accuracy: f64,
    /// What was counted.
    pub mode: Mode,
    /// When a predicted span is correct.
    #[serde(default)]
    pub criterion: Criterion,
    /// The score of the outermost layer of each side, if either side has nested spans.
    pub outer: Option<Score>,
    /// The gold scheme and the predicted one; `None` for plain labels and offsets.
    pub schemes: Option<[String; 2]>,
    /// The chunks that break those schemes.
    pub ill_formed: Option<IllFormed>,
    /// How the intervals were drawn, if they were.
    pub bootstrap: Option<Bootstrap>,
    /// Whether the intervals resample sentences or documents; `None` without intervals.
    pub resampling: Option<Resampling>,
    /// Every type that was counted on either side.
    pub by_type: BTreeMap<String, ScoreWithInterval>,
}

/// A score and, if it was resampled, the interval of the bootstrap's measure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreWithInterval {
    /// The score on the test set.
    #[serde(flatten)]
    pub score: Score,
    /// Its confidence interval.
    pub interval: Option<Interval>,
}

/// Two systems on one test set, as `chunkwright compare --json` prints them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// The first system's score minus the second's, and its significance.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// How the samples were drawn.
    pub bootstrap: Bootstrap,
    /// Whether the interval and the p-value resample sentences or documents.
    pub resampling: Resampling,
    /// The first system, without intervals.
    pub first: Summary,
    /// The second system, without intervals.
    pub second: Summary,
}

impl Evaluation {
    /// The scores overall and by type, with intervals if `bootstrap` is given.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn summarise(&self, bootstrap: Option<&Bootstrap>) -> Result<Summary, Error> {
        let scores = self.scores();
        let interval = bootstrap
            .map(|bootstrap| self.interval(bootstrap))
            .transpose()?;
        let intervals = bootstrap
            .map(|bootstrap| self.type_intervals(bootstrap))
            .transpose()?
            .unwrap_or_default();
        let attach_interval = |(kind, score): (String, Score)| {
            let interval = intervals.get(&kind).copied();
            (kind, ScoreWithInterval { score, interval })
        };
        Ok(Summary {
            overall: ScoreWithInterval {
                score: scores.overall,
                interval,
            },
            tokens: scores.tokens,
            sentences: scores.sentences,
            accuracy: scores.accuracy,
            mode: scores.mode,
            criterion: self.criterion,
            outer: self
                .is_nested
                .then(|| Score::from_counts([self.outer].into_iter())),
            schemes: self
                .schemes
                .map(|schemes| schemes.map(|scheme| scheme.to_string())),
            ill_formed: scores.ill_formed,
            bootstrap: bootstrap.copied(),
            resampling: bootstrap.map(|_| self.resampling()),
            by_type: scores.by_type.into_iter().map(attach_interval).collect(),
        })
    }
}

impl Contrast {
    pub(crate) fn new(
        first: &Evaluation,
        second: &Evaluation,
        bootstrap: &Bootstrap,
    ) -> Result<Self, Error> {
        let partition = Partition::select_for_pair(first, second);
        Ok(Self {
            comparison: compare_units(first, second, &partition, bootstrap)?,
            resampling: partition.resampling,
            bootstrap: *bootstrap,
            first: first.summarise(None)?,
            second: second.summarise(None)?,
        })
    }
}
