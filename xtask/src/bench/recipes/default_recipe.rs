//! The default recipe beside CRFsuite's `rich` one.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use chunkwright::{Choices, Tagger, unobserved};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{CorpusName, measure_first_call, read_size_in_megabytes};
use crate::bench::Arguments;
use crate::bench::crfsuite::compute_f1;
use crate::bench::harness::job::Job;
use crate::bench::harness::table::{Comparison, Goal};
use crate::bench::harness::timing::{RUN_COUNT, measure_min_seconds, measure_seconds};
use crate::binary::run_and_capture;
use crate::corpora;
use crate::peers::crfsuite::{Peer, SCRIPT, write_temporary_corpus};

const CHUNK_F: &str = "Chunk F";

/// Copies of the test file to tag in one run, so that model loading does not dominate the time.
const COPY_COUNT: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct RecipeJob {
    files: [PathBuf; 2],
    model: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Measurement {
    f1: f64,
    training_seconds: f64,
    tagging_seconds: f64,
    loading_seconds: f64,
}

pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let (options, binary, directory) = (
        &arguments.recipes,
        arguments.binary.resolve_path()?,
        tempfile::tempdir()?,
    );
    let (mut comparison, mut scores) = (Comparison::default(), Vec::new());
    for &corpus in CorpusName::value_variants()
        .iter()
        .filter(|&&name| options.is_selected(name))
    {
        let source = corpus.source();
        eprintln!("timing {}", source.name);
        let split = source.read(&arguments.data)?;
        let files = source.files.map(|file| arguments.data.join(file));

        let peer = Peer {
            python: &arguments.python,
            recipe: "rich",
            model: options.find_peer_model(directory.path(), SCRIPT, &files[0])?,
        };
        let (mut peer_seconds, mut peer_megabytes, mut goal) = (f64::NAN, f64::NAN, Goal::None);
        if !peer.model.exists() {
            let (training, megabytes) = peer.train(&split.train)?;
            (peer_seconds, peer_megabytes, goal) =
                (training.seconds, megabytes, Goal::MinInverseRatio(1.0));
        }
        let tagging = peer.tag(&split.test, RUN_COUNT)?;

        let model = directory.path().join("model");
        let copies = directory.path().join("copies");
        fs::write(
            &copies,
            [&fs::read(&files[1])?[..], b"\n"]
                .concat()
                .repeat(COPY_COUNT),
        )?;
        let [mut tag_once, mut tag_copies] = [&files[1], &copies].map(|file| {
            let mut command = Command::new(binary);
            command.args(["tag", "--threads=1"]).args([&model, file]);
            command
        });
        let sizes = || {
            anyhow::Ok([
                read_size_in_megabytes(&model)?,
                read_size_in_megabytes(&peer.model)?,
            ])
        };
        let job = RecipeJob {
            files,
            model: model.clone(),
        };
        let (ours, megabytes) = job.spawn(1)?;
        let seconds_per_copy =
            measure_min_seconds(|| run_and_capture(&mut tag_copies))? / COPY_COUNT as f64;
        let peer_input = write_temporary_corpus(&split.test)?;
        let mut peer_once = peer.build_tag_command(peer_input.path(), 1)?;
        let once = [
            measure_min_seconds(|| run_and_capture(&mut tag_once))?,
            measure_min_seconds(|| run_and_capture(&mut peer_once))?,
        ];

        let mut add = |group, values, goal| comparison.add(group, source.name, values, goal);
        let both_f1 = [ours.f1, compute_f1(&split.test, &tagging.labels)?];
        add(CHUNK_F, both_f1, Goal::MinDifference(-0.3));
        add("Training, s", [ours.training_seconds, peer_seconds], goal);
        for (group, seconds, min_ratio) in [
            ("Tokens a second: the crate", ours.tagging_seconds, 10.0),
            ("Tokens a second: the command", seconds_per_copy, 15.0),
        ] {
            let rates = [seconds, tagging.seconds].map(|time| split.test.n_tokens() as f64 / time);
            add(group, rates, Goal::MinRatio(min_ratio));
        }
        add(
            "A process for the test file, ms",
            once.map(|time| 1e3 * time),
            Goal::None,
        );
        add("Peak MB", [megabytes, peer_megabytes], Goal::None);
        add("Model, MB", sizes()?, Goal::None);
        let loading = [ours.loading_seconds, tagging.loading_seconds];
        add("Loading, ms", loading.map(|time| 1e3 * time), Goal::None);
        // F on WNUT-17 is so low that its difference would dominate the mean.
        if corpus != CorpusName::Wnut17 {
            scores.push(both_f1);
        }
    }
    if scores.len() > 1 {
        let sums = [0, 1].map(|side| scores.iter().map(|both| both[side]).sum::<f64>());
        let means = sums.map(|sum| sum / scores.len() as f64);
        comparison.add(
            CHUNK_F,
            "Mean, without WNUT-17",
            means,
            Goal::MinDifference(2.0),
        );
    }
    Ok(comparison)
}

impl Job for RecipeJob {
    const NAME: &str = "default-recipe";
    type Output = Measurement;

    /// Trains as `chunkwright train` does without options, column taggers included.
    fn run(&self) -> Result<Measurement> {
        let train = corpora::read(&self.files[0], None)?;
        let test = corpora::read(&self.files[1], None)?;
        let (tagger, training_seconds) =
            measure_seconds(|| Choices::default().train(&train, &mut unobserved));
        tagger?.save(&self.model)?;
        let loading_seconds = measure_min_seconds(|| Tagger::load(&self.model))?;
        let tagger = Tagger::load(&self.model)?;
        Ok(Measurement {
            tagging_seconds: measure_first_call(&self.model, |tagger| tagger.tag(&test).map(drop))?,
            f1: compute_f1(&test, &tagger.tag(&test)?)?,
            training_seconds,
            loading_seconds,
        })
    }
}
