//! Start-up time and single-sentence throughput, beside CRFsuite.

use anyhow::Result;

use super::inputs::{NORMAL, ONE_SENTENCE};
use super::{Bench, Interface, find_feature};
use crate::bench::Arguments;
use crate::bench::harness::table::{Comparison, Goal};
use crate::bench::harness::timing::{RUN_COUNT, measure_min_seconds};
use crate::binary::run_and_capture;
use crate::{corpora, peers};

const SCRIPT: &str = "from chunkwright import Tagger, read_corpus
print(Tagger.load('../default.model').tag(read_corpus('test')))";

pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let bench = Bench::new(arguments)?;
    let file = |size, name| bench.inputs.get_directory(size).join(name);
    let peer = peers::crfsuite::Peer {
        python: &arguments.python,
        recipe: "rich",
        model: file(NORMAL, "crfsuite.model"),
    };
    peer.train(&corpora::read(&file(NORMAL, "train"), None)?)?;
    let mut comparison = Comparison::default();
    let milliseconds = |values: [f64; 2]| values.map(|seconds| 1e3 * seconds);

    let mut python = peers::build_python_command(&arguments.python, SCRIPT)?;
    python.current_dir(bench.inputs.get_directory(ONE_SENTENCE));
    let command = bench
        .inputs
        .build_command(ONE_SENTENCE, "tag ../default.model test");
    let mut peer_process = peer.build_tag_command(&file(ONE_SENTENCE, "test"), 1)?;
    let peer_seconds = measure_min_seconds(|| run_and_capture(&mut peer_process))?;
    for (name, mut process) in [("Command", command), ("Python", python)] {
        let values = [
            measure_min_seconds(|| run_and_capture(&mut process))?,
            peer_seconds,
        ];
        let group = "A process that tags one sentence, ms";
        comparison.add(
            group,
            name,
            milliseconds(values),
            Goal::MinInverseRatio(1.0),
        );
    }

    let test = corpora::read(&file(NORMAL, "test"), None)?;
    let one = peer.tag(
        &corpora::read(&file(ONE_SENTENCE, "test"), None)?,
        RUN_COUNT,
    )?;
    let all = peer.tag(&test, RUN_COUNT)?;
    for interface in [Interface::Crate, Interface::Python] {
        let name = format!("{interface:?}");
        let ours = |feature, size| {
            anyhow::Ok(
                bench
                    .measure(&find_feature(feature)?, interface, size, 1)?
                    .0,
            )
        };
        let values = [
            ours("load-and-tag", ONE_SENTENCE)?,
            one.loading_seconds + one.seconds,
        ];
        let group = "Loading a model and tagging one sentence, ms";
        comparison.add(group, &name, milliseconds(values), Goal::None);
        let values = [ours("tag-singly", NORMAL)?, all.seconds];
        let rates = values.map(|seconds| test.n_tokens() as f64 / seconds);
        let group = "One sentence at a time, tokens a second";
        comparison.add(group, &name, rates, Goal::MinRatio(1.0));
    }
    Ok(comparison)
}
