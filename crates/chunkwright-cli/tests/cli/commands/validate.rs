use crate::scratch::{Scratch, assert_contains_all};

#[test]
fn valid_file_is_summarised() {
    let outcome = Scratch::new().run_with_stdin("word,tag\na,S-X\nb,B-Y\nc,E-Y\n", "validate");
    let words = outcome
        .expect_success()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    assert_contains_all(
        &words,
        &[
            "separated by comma",
            "tokens 3 sentences 1",
            "BIOES chunks X 1 Y 1",
        ],
    );
}

#[test]
fn every_file_is_checked_and_every_ill_formed_chunk_listed() {
    let scratch = Scratch::new();
    scratch
        .write("ragged", "a O\nb c O\n")
        .write("stray", "a I-X\nb B-Y\nc I-Z\n")
        .write("sound", "a B-X\n");
    let outcome = scratch.run("validate ragged stray sound --scheme iob2");
    outcome.expect_failure(
        1,
        &[
            "ragged, line 2",
            "stray: chunks that are ill-formed in IOB2: 2",
        ],
    );
    assert_contains_all(
        &outcome.stdout,
        &[
            "stray, line 1: \"a\" has \"I-X\" where IOB2 has \"B-X\"",
            "stray, line 3",
            "sound",
        ],
    );
    scratch
        .run("convert stray --scheme iob2 -o repaired")
        .expect_success();
    scratch
        .run("validate repaired --scheme iob2")
        .expect_success();
    scratch
        .run_with_stdin("a NN\n", "validate --scheme iob2")
        .expect_failure(1, &["no chunk labels"]);
    assert_eq!(
        scratch
            .run_with_closed_stdout("validate stray --scheme iob2")
            .code,
        Some(1)
    );
}

#[test]
fn json_has_the_totals_and_each_file() {
    let scratch = Scratch::new();
    scratch
        .write("columns", "-DOCSTART- O\n\na B-X\nb I-X\n\nc B-Y\n")
        .write(
            "records",
            "{\"tokens\":[\"a\"],\"tags\":[\"B-X\"]}\n".repeat(3),
        )
        .write("ragged", "a O\nb c O\n");
    let get_counts = |summary: &serde_json::Value| {
        ["documents", "sentences", "tokens", "spans"].map(|key| summary[key].as_u64().unwrap())
    };
    assert_eq!(
        get_counts(&scratch.run("validate columns --json").parse_json()),
        [1, 2, 3, 2]
    );
    let both = scratch.run("validate columns records --json").parse_json();
    assert_eq!(get_counts(&both), [4, 5, 6, 5]);
    assert_eq!(get_counts(&both["files"][1]), [3, 3, 3, 3]);
    assert_eq!(both["types"], serde_json::json!({"X": 4, "Y": 1}));

    let failed = scratch.run("validate ragged columns --json");
    failed.expect_failure(1, &["ragged, line"]);
    let summary: serde_json::Value = serde_json::from_str(&failed.stdout).unwrap();
    assert_eq!(summary["files"][0]["file"], "columns");
    assert_contains_all(summary["errors"][0].as_str().unwrap(), &["ragged, line"]);
}

#[test]
fn types_that_differ_only_in_case_or_punctuation_are_reported() {
    let scratch = Scratch::new();
    scratch
        .write("train", "a B-PER\nb B-per\nc B-art-work\nd B-LOC\n")
        .write("test", "a B-ART_WORK\n")
        .write("plain", "a PRP\nb PRP$\nc ,\nd .\n");
    assert_eq!(
        scratch.run("validate train test plain --json").parse_json()["similar_types"],
        serde_json::json!([["ART_WORK", "art-work"], ["PER", "per"]])
    );
    assert_contains_all(
        scratch.run("validate train").expect_success(),
        &["case or punctuation: \"PER\" (1), \"per\" (1); use --label-map"],
    );
    let merged = scratch
        .run("validate train --label-map per=PER --json")
        .parse_json();
    assert_eq!(merged["types"]["PER"], 2);
    assert_eq!(merged["similar_types"], serde_json::json!([]));
}

#[test]
fn one_label_map_has_several_entries_and_must_match_a_label() {
    let (scratch, text) = (Scratch::new(), "a 1\nb 0\n");
    scratch
        .run_with_stdin(text, "validate")
        .expect_failure(1, &["line 2", "use --label-map"]);
    let summary = scratch
        .run_with_stdin(text, "validate --label-map 0=O,1=B-X --json")
        .parse_json();
    assert_eq!(summary["types"], serde_json::json!({"X": 1}));
    scratch
        .run_with_stdin("a B-X\n", "validate --label-map Y=Z")
        .expect_failure(2, &["matches no label"]);
}

#[test]
fn a_comma_ends_a_map_entry_only_after_its_replacement() {
    let scratch = Scratch::new();
    for (label, map) in [
        ("B-P,B-Q", "0=O,B-P,B-Q=B-X,"),
        (",", ",=B-X,0=O"),
        ("=", "0=O,==B-X"),
        ("Case=Acc,Nom", r"Case=Acc\,Nom=B-X,0=O"),
    ] {
        let arguments = format!("validate --json --separator tab --label-map {map}");
        let summary = scratch
            .run_with_stdin(format!("a\t{label}\nb\t0\n"), &arguments)
            .parse_json();
        assert_eq!(summary["types"], serde_json::json!({"X": 1}), "{map}");
    }
    for (map, expected) in [("0=O,B-X", "\"B-X\" is not OLD=NEW"), ("0=O,0=B-X", "both")] {
        let arguments = format!("validate --label-map {map}");
        scratch
            .run_with_stdin("a 0\n", &arguments)
            .expect_failure(2, &[expected]);
    }
}
