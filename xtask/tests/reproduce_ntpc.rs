//! `reproduce-ntpc` as a user runs it: without data, on small files laid out like CoNLL-2003, and on a user's own corpus.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn run_xtask(directory: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command
        .arg("reproduce-ntpc")
        .args(arguments)
        .current_dir(directory)
        .output()
        .unwrap()
}

/// Checks the outputs against each other, and returns the results and the printed report.
fn reproduce(directory: &Path, arguments: &[&str]) -> (Value, String) {
    let output = run_xtask(directory, arguments);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let read = |name: &str| fs::read_to_string(directory.join("out/ntpc").join(name)).unwrap();
    let results: Value = serde_json::from_str(&read("results.json")).unwrap();
    assert!(read("report.html").contains("Figure 4"));
    for row in results["rows"].as_array().unwrap() {
        let [language, task] = ["language", "task"].map(|key| row[key].as_str().unwrap());
        let corrected = |mode: &str| &row[mode]["test"]["score"];
        for (system, score) in [
            ("base", &row["base"]),
            ("ntpc", corrected("ntpc")),
            ("spans", corrected("spans")),
        ] {
            let mut evaluation = bootstrap_eval::Evaluation::default();
            let text = read(&format!("predictions/{language}-{task}-{system}.conll"));
            for sentence in text
                .split_terminator("\n\n")
                .filter(|sentence| !sentence.starts_with("-DOCSTART-"))
            {
                let [gold, predicted] = [1, 0].map(|from_end| {
                    sentence
                        .lines()
                        .map(move |row| row.rsplit(' ').nth(from_end).unwrap())
                });
                evaluation.add(gold, predicted).unwrap();
            }
            assert_eq!(
                *score,
                serde_json::to_value(evaluation.scores().overall).unwrap()
            );
        }
        // A curve runs from the base tagger's F to that of all rules.
        let points = row["figures"]["tolerances"][0]["points"]
            .as_array()
            .unwrap();
        assert_eq!(points[0][1], row["base"]["f1"]);
        assert_eq!(points[points.len() - 1][1], corrected("ntpc")["f1"]);
    }
    (results, String::from_utf8(output.stdout).unwrap())
}

/// Writes Latin-1 files in IOB1, in which two entities of different types touch.
fn write_language(directory: &Path, code: &str, columns: fn(&str, &str) -> String) {
    let person = if code == "eng" { "Miller" } else { "Müller" };
    let rows = [
        ("-DOCSTART-", "-X-", "O\n"),
        ("Ada", "NE", "I-PER"),
        (person, "NE", "I-PER"),
        ("Bo", "NE", "B-PER"),
        ("Rom", "NE", "I-LOC"),
        ("ran", "V", "O\n"),
    ];
    let document = String::from_iter(
        rows.map(|(word, pos, label)| format!("{word}{} {label}\n", columns(word, pos))),
    );
    fs::create_dir_all(directory.join("data/conll2003")).unwrap();
    for (part, n_documents) in [("train", 12), ("testa", 2), ("testb", 3)] {
        let bytes = Vec::from_iter(
            document
                .repeat(n_documents)
                .chars()
                .map(|letter| letter as u8),
        );
        fs::write(
            directory.join(format!("data/conll2003/{code}.{part}")),
            bytes,
        )
        .unwrap();
    }
}

#[test]
fn falls_back_to_the_sample_with_a_notice() {
    let directory = tempfile::tempdir().unwrap();
    let (results, report) = reproduce(directory.path(), &[]);
    assert_eq!(results["not_run"].as_array().unwrap().len(), 4);
    assert_eq!(results["rows"][1]["language"], "sample");
    assert!(report.contains("This is not CoNLL data") && report.contains("cargo xtask fetch"));
}

#[test]
fn reads_each_layout_of_conll_2003() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let predictions = |name| {
        fs::read_to_string(directory.join(format!("out/ntpc/predictions/{name}-ntpc.conll")))
            .unwrap()
    };
    write_language(directory, "eng", |_, pos| format!(" {pos} I-NP"));
    write_language(directory, "deu", |word, pos| {
        format!(" {} {pos} I-NC", word.to_lowercase())
    });
    let (results, report) = reproduce(directory, &[]);
    assert_eq!(results["not_run"], serde_json::json!(["ned", "esp"]));
    assert_eq!(report.matches("not run").count(), 4);
    for row in results["rows"].as_array().unwrap() {
        assert_eq!(row["base"]["gold"], 9);
        assert_eq!(row["ntpc"]["development"]["score"]["gold"], 6);
    }
    assert_eq!(results["rows"][0]["base_model"]["paper"]["rounds"], 600);
    assert_eq!(results["other_bases"][0]["base_model"], "stronger");
    assert!(report.contains("Over the stronger one"));
    assert!(predictions("eng-bracketing").contains("\nRom NE B-NE B-NE\n"));
    assert!(
        predictions("deu-classification").contains("\nMüller NE I-PER I-PER\nBo NE B-PER B-PER\n")
    );

    fs::remove_file(directory.join("data/conll2003/eng.testb")).unwrap();
    assert!(
        String::from_utf8_lossy(&run_xtask(directory, &[]).stderr).contains("eng.testb is missing")
    );

    fs::remove_dir_all(directory.join("data")).unwrap();
    write_language(directory, "deu", |_, _| String::new());
    reproduce(directory, &[]);
    assert!(predictions("deu-classification").contains("\nMüller I-PER I-PER\n"));
}

/// With one stump the base model cannot separate three labels, which leaves errors for the rules.
#[test]
fn corrects_a_custom_corpus_with_and_without_pos() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let with_pos = "Ada N B-PER\nsaw V O\nRome N B-LOC\n. P O\n\n";
    let json_lines = concat!(
        r#"{"text": "Ada saw Rome.", "spans": [{"start": 0, "end": 3, "label": "PER"}, "#,
        r#"{"start": 8, "end": 12, "label": "LOC"}]}"#,
        "\n"
    );
    for (extension, record, expected_row) in [
        ("conll", with_pos, "Rome N B-LOC B-LOC\n"),
        ("jsonl", json_lines, "Rome B-LOC B-LOC\n"),
    ] {
        let [train, test] = [("train", 20), ("test", 3)].map(|(stem, record_count)| {
            let name = format!("{stem}.{extension}");
            fs::write(directory.join(&name), record.repeat(record_count)).unwrap();
            name
        });
        let arguments = [
            "--train",
            &train,
            "--test",
            &test,
            "--rounds=1",
            "--paper-only",
        ];
        let (results, report) = reproduce(directory, &arguments);
        assert_eq!(results["other_bases"], serde_json::json!([]));
        assert!(report.contains("Custom classification") && !report.contains("not run"));
        let row = &results["rows"][1];
        assert!(row["base"]["f1"].as_f64().unwrap() < 1.0);
        assert_eq!(row["ntpc"]["test"]["score"]["f1"], 1.0);
        let predictions = directory.join("out/ntpc/predictions/custom-classification-ntpc.conll");
        assert!(
            fs::read_to_string(predictions)
                .unwrap()
                .contains(expected_row)
        );
    }
}

#[test]
fn rejects_a_custom_corpus_without_chunks_or_with_other_columns() {
    let directory = tempfile::tempdir().unwrap();
    for (train, test, expected) in [
        (
            "Ada N B-PER\nran V O\n",
            "Ada B-PER\nran O\n",
            "train has 2 columns before its labels, but test has 1",
        ),
        (
            "Ada NOUN\nran VERB\n",
            "Ada NOUN\nran VERB\n",
            "train has no labels such as I-PER",
        ),
    ] {
        fs::write(directory.path().join("train"), train).unwrap();
        fs::write(directory.path().join("test"), test).unwrap();
        let output = run_xtask(directory.path(), &["--train=train", "--test=test"]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && message.contains(expected),
            "{message}"
        );
    }
}
