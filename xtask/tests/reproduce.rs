//! `reproduce-med` as a user runs it, on a part of the embedded sample.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

const SYSTEMS: [&str; 8] = [
    "baseline",
    "handcrafted",
    "learned1",
    "learned2",
    "cmm",
    "memm",
    "crf",
    "viterbi",
];

/// Writes the first sentences of the sample as `train` and the next ten as `test`.
fn write_corpus(directory: &Path, n_sentences: usize) {
    let mut sentences =
        include_str!("../../fixtures/med-sample/train.conll").split_inclusive("\n\n");
    fs::write(
        directory.join("train"),
        sentences.by_ref().take(n_sentences).collect::<String>(),
    )
    .unwrap();
    fs::write(
        directory.join("test"),
        sentences.take(10).collect::<String>(),
    )
    .unwrap();
}

fn run_xtask(directory: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(arguments.split(' '))
        .current_dir(directory)
        .output()
        .unwrap()
}

/// Returns `results.json` without what varies between runs, and whether each stage was resumed.
fn reproduce(directory: &Path, options: &str) -> (Value, Vec<bool>) {
    let output = run_xtask(
        directory,
        &format!("reproduce-med --train train --test test {options}"),
    );
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(String::from_utf8_lossy(&output.stdout).contains("Corpus: train and test"));
    let mut results: Value =
        serde_json::from_slice(&fs::read(directory.join("out/med/results.json")).unwrap()).unwrap();
    results["threads"].take();
    let stages = results["stages"].take();
    (
        results,
        stages
            .as_array()
            .unwrap()
            .iter()
            .map(|stage| stage["resumed"] == true)
            .collect(),
    )
}

#[test]
fn writes_every_output_and_resumes_only_stages_with_the_same_inputs() {
    let directory = tempfile::tempdir().unwrap();
    let (directory, out) = (directory.path(), directory.path().join("out/med"));
    write_corpus(directory, 14);
    let (results, resumed) = reproduce(directory, "--threads 1");
    assert!(!resumed.contains(&true));
    assert_eq!(results["corpus"]["name"], "train and test");
    let page = fs::read_to_string(out.join("report.html")).unwrap();
    for expected in [
        "Corpus: train and test",
        "Voted class trigrams score",
        "Viterbi (our addition)",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
    let (systems, trigrams) = (&results["systems"], &results["ngram_lengths"][1]);
    assert_eq!(systems.as_array().unwrap().len(), SYSTEMS.len());
    assert_eq!(trigrams["vote"], systems[1]["scores"]["overall"]["f1"]);
    assert_eq!(trigrams["viterbi"], systems[7]["scores"]["overall"]["f1"]);
    for (name, system) in SYSTEMS.iter().zip(results["systems"].as_array().unwrap()) {
        let text = fs::read_to_string(out.join(format!("predictions/{name}.conll"))).unwrap();
        let mut evaluation = bootstrap_eval::Evaluation::default();
        for sentence in text
            .split_terminator("\n\n")
            .filter(|sentence| !sentence.starts_with("-DOCSTART-"))
        {
            let column = |from_end| {
                sentence
                    .lines()
                    .map(move |row| row.rsplit(' ').nth(from_end).unwrap())
            };
            evaluation.add(column(1), column(0)).unwrap();
        }
        assert_eq!(system["name"], *name);
        assert_eq!(
            system["scores"],
            serde_json::to_value(evaluation.scores()).unwrap()
        );
    }

    fs::write(out.join("stages/tune-unigrams"), "interrupted").unwrap();
    let (again, resumed) = reproduce(directory, "--threads 3");
    assert_eq!(again, results);
    assert!(!resumed[0] && !resumed[1..].contains(&false));

    assert!(!reproduce(directory, "--seed 1").1.contains(&true));
    write_corpus(directory, 13);
    assert!(!reproduce(directory, "--seed 1").1.contains(&true));
}

#[test]
fn missing_or_invalid_data_is_reported() {
    let directory = tempfile::tempdir().unwrap();
    write_corpus(directory.path(), 5);
    fs::write(directory.path().join("words"), "De O\nlever B-body_part\n").unwrap();
    for (arguments, message) in [
        (
            "reproduce-genia",
            "genia.train is missing; get it with `cargo xtask fetch`",
        ),
        (
            "reproduce-med --train train --test words",
            "train has 2 columns before its labels, but words has 1",
        ),
    ] {
        let output = run_xtask(directory.path(), arguments);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && stderr.contains(message),
            "{stderr}"
        );
    }
}
