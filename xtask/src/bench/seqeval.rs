//! `chunkwright eval` beside seqeval, on one core.

use std::collections::BTreeMap;
use std::fs::File;
use std::process::Command;

use anyhow::{Result, ensure};
use bootstrap_eval::{Score, Summary};
use iob_io::{Corpus, Separator};
use rand::RngExt;
use serde::Deserialize;

use super::Arguments;
use super::harness::table::{Comparison, Goal};
use super::harness::timing::measure_min_seconds;
use crate::binary::run_and_capture;
use crate::{corpora, peers};

/// The test file of each corpus.
const FILES: [&str; 9] = [
    "conll2000/test.txt",
    "conll2002/esp.testb",
    "conll2002/ned.testb",
    "genia/genia.test",
    "genia/Genia4EReval2.iob2",
    "medmentions/mm12.test",
    "ncbi-disease/test.tsv",
    "ud-dutch-alpino/nl_alpino-ud-test.conllu",
    "wnut17/emerging.test.annotated",
];
/// The fraction of tokens that get another token's label, which makes ill-formed chunks too.
const NOISE_RATE: f64 = 0.1;

/// Precision, recall, F and the number of gold chunks.
type Metrics = [f64; 4];

#[derive(Deserialize)]
struct PeerScores {
    overall: Metrics,
    by_type: BTreeMap<String, Metrics>,
    /// Reading the file, and `classification_report`.
    seconds: f64,
}

/// Fails if any metric differs from seqeval's.
pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let (mut comparison, directory) = (Comparison::default(), tempfile::tempdir()?);
    let path = directory.path().join("tagged");
    for file in FILES {
        let gold = corpora::read_fetched(&arguments.data, file)?;
        let predicted = add_label_noise(&gold);
        gold.write_with(File::create(&path)?, Some(Separator::Tab), Some(&predicted))?;

        let script = include_str!("../peers/seqeval_scores.py");
        let mut script = peers::build_python_command(&arguments.python, script)?;
        script
            .arg(&path)
            .arg(gold.scheme().map_or("plain", |_| "chunks"));
        let (peer, _) = peers::run(&script, Some("PyPI's seqeval"))?.parse_json::<PeerScores>()?;

        let mut eval = Command::new(arguments.binary.resolve_path()?);
        eval.args(["eval", "--json", "--no-bootstrap", "--threads=1"])
            .arg(&path);
        check_metrics(
            file,
            &serde_json::from_slice(&run_and_capture(&mut eval)?)?,
            &peer,
        )?;
        let times = [
            measure_min_seconds(|| run_and_capture(&mut eval))?,
            peer.seconds,
        ]
        .map(|seconds| 1e3 * seconds);
        let name = format!("`{file}`");
        comparison.add("Scoring, ms", &name, times, Goal::MinInverseRatio(20.0));
    }
    Ok(comparison)
}

fn add_label_noise(gold: &Corpus) -> Vec<&str> {
    let labels: Vec<_> = gold
        .sentences()
        .flat_map(|sentence| sentence.labels())
        .collect();
    let mut rng = instances::create_rng(1);
    let noisy = |&label| {
        if rng.random_bool(NOISE_RATE) {
            labels[rng.random_range(..labels.len())]
        } else {
            label
        }
    };
    labels.iter().map(noisy).collect()
}

fn check_metrics(file: &str, ours: &Summary, peer: &PeerScores) -> Result<()> {
    ensure!(
        ours.by_type.keys().eq(peer.by_type.keys()),
        "{file}: seqeval finds other types"
    );
    let types = ours
        .by_type
        .iter()
        .zip(peer.by_type.values())
        .map(|((kind, row), values)| (kind.as_str(), row.score, values));
    for (kind, score, values) in types.chain([("all types", ours.overall.score, &peer.overall)]) {
        let Score {
            precision,
            recall,
            f1,
            gold,
            ..
        } = score;
        let ours = [precision, recall, f1, gold as f64];
        ensure!(
            ours.iter()
                .zip(values)
                .all(|(&ours, &peer)| is_close(ours, peer)),
            "{file}, {kind}: we have {ours:?} and seqeval {values:?}"
        );
    }
    Ok(())
}

fn is_close(ours: f64, peer: f64) -> bool {
    (ours - peer).abs() < 1e-12
}
