//! The CRF beside CRFsuite, with equal features and regularisation.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use chunkwright::{Recipe, evaluate};
use iob_io::Corpus;
use loglinear::{Examples, Settings, Start};
use serde::{Deserialize, Serialize};
use windowing::{Encoder, HeldOut, Labels, Resources, sentence_groups};

use super::Arguments;
use super::harness::job::Job;
use super::harness::table::{Comparison, Goal};
use super::harness::timing::{RUN_COUNT, measure_min_seconds};
use crate::corpora::{self, CONLL_2000, GENIA, MEDMENTIONS};
use crate::peers::crfsuite::Peer;

#[derive(Serialize, Deserialize)]
pub struct CrfJob {
    files: [PathBuf; 2],
    /// Trains until the loss is this low, rather than by the default stopping rule.
    target_loss: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Measurement {
    loss: f64,
    training_seconds: f64,
    tagging_seconds: f64,
    f1: f64,
}

pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let (mut comparison, directory) = (Comparison::default(), tempfile::tempdir()?);
    let peer = Peer {
        python: &arguments.python,
        recipe: "paper",
        model: directory.path().join("model"),
    };
    for source in [GENIA, CONLL_2000, MEDMENTIONS] {
        eprintln!("timing {}", source.name);
        let split = source.read(&arguments.data)?;
        let (training, peer_megabytes) = peer.train(&split.train)?;
        let tagging = peer.tag(&split.test, RUN_COUNT)?;
        let run = |target_loss, n_threads| {
            let files = source.files.map(|file| arguments.data.join(file));
            CrfJob { files, target_loss }.spawn(n_threads)
        };
        let (ours, megabytes) = run(None, 1)?;
        let time_to_peer_loss = |n_threads| {
            let (run, _) = run(Some(training.loss), n_threads)?;
            let seconds = (run.loss <= training.loss).then_some(run.training_seconds);
            anyhow::Ok([seconds.unwrap_or(f64::INFINITY), training.seconds])
        };
        let mut add = |group, values, goal| comparison.add(group, source.name, values, goal);
        let losses = [ours.loss, training.loss];
        add("Final loss", losses, Goal::WithinPercent(0.1));
        let scores = [ours.f1, compute_f1(&split.test, &tagging.labels)?];
        add("Chunk F", scores, Goal::MinDifference(-0.2));
        let times = [ours.training_seconds, training.seconds];
        add("Training, s", times, Goal::MinInverseRatio(3.0));
        add(
            "On to its loss, s",
            time_to_peer_loss(1)?,
            Goal::MinInverseRatio(3.0),
        );
        add(
            "The same on two cores",
            time_to_peer_loss(2)?,
            Goal::MinInverseRatio(5.0),
        );
        add(
            "Peak MB",
            [megabytes, peer_megabytes],
            Goal::MinInverseRatio(1.0),
        );
        let times = [ours.tagging_seconds, tagging.seconds_without_extraction];
        let rates = times.map(|seconds| split.test.n_tokens() as f64 / seconds);
        add("Tokens a second", rates, Goal::MinRatio(5.0));
    }
    Ok(comparison)
}

/// Computes the chunk F of `labels` as a percentage.
pub fn compute_f1(gold: &Corpus, labels: &[impl AsRef<str>]) -> Result<f64> {
    Ok(100.0 * evaluate(gold, labels)?.scores().overall.f1)
}

impl Job for CrfJob {
    const NAME: &str = "crfsuite";
    type Output = Measurement;

    fn run(&self) -> Result<Measurement> {
        let (train, test) = (
            corpora::read(&self.files[0], None)?,
            corpora::read(&self.files[1], None)?,
        );
        let start = Instant::now();
        let mut encoder = Encoder::new(
            &Recipe::paper_features(train.n_columns()),
            &Resources::default(),
        )?;
        let rows = encoder.learn_sparse(&train, HeldOut::default(), 1)?;
        let (labels, sentences) = (Labels::new(&train)?, sentence_groups(&train));
        let mut settings = Settings::default();
        if self.target_loss.is_some() {
            settings.tolerance = 0.0;
        }
        let mut measurement = Measurement::default();
        let crf = settings.fit_crf_with(
            &Examples::new(&rows, &labels.symbols, &sentences)?,
            Start::Cold,
            |progress| {
                measurement.loss = progress.loss;
                if self
                    .target_loss
                    .is_some_and(|target| progress.loss <= target)
                {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        measurement.training_seconds = start.elapsed().as_secs_f64();
        if matches!(crf, Err(loglinear::Error::Cancelled)) {
            return Ok(measurement);
        }
        let crf = crf?;
        let tag = || {
            let symbols = crf.tag(&encoder.encode_sparse(&test)?, &sentence_groups(&test))?;
            anyhow::Ok(
                symbols
                    .into_iter()
                    .filter_map(|label| labels.vocabulary.name(label))
                    .collect::<Vec<_>>(),
            )
        };
        Ok(Measurement {
            tagging_seconds: measure_min_seconds(tag)?,
            f1: compute_f1(&test, &tag()?)?,
            ..measurement
        })
    }
}
