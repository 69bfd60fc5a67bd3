//! `eval` and `compare` resample documents where a file marks enough of them, and report the unit.

use serde_json::json;

use crate::scratch::{Scratch, assert_contains_all};

/// Documents of 25 sentences. With `has_errors`, every sentence of every second document is wrong.
fn make_tagged(document_count: usize, has_errors: bool) -> String {
    String::from_iter((0..document_count).map(|index| {
        let label = if has_errors && index % 2 == 0 {
            "B-Y"
        } else {
            "B-X"
        };
        format!(
            "-DOCSTART- O O\n\n{}",
            format!("a B-X {label}\n\n").repeat(25)
        )
    }))
}

fn remove_markers(text: &str) -> String {
    text.replace("-DOCSTART- O O\n\n", "")
}

#[test]
fn twenty_documents_are_resampled_whole() {
    let scratch = Scratch::new();
    scratch.write("marked", make_tagged(20, true));
    let scores = scratch.run("eval marked --json").parse_json();
    assert_eq!(
        scores["resampling"],
        json!({"unit": "document", "unit_count": 20})
    );
    // The correct documents in a sample are binomial (20, 0.5), with the percentiles 6 and 14.
    assert_eq!(
        [&scores["interval"]["low"], &scores["interval"]["high"]],
        [0.3, 0.7]
    );
    let outcome = scratch.run("eval marked --samples 99 --html page");
    assert_contains_all(outcome.expect_success(), &["99 samples of documents"]);
    assert_contains_all(&scratch.read("page"), &["99 samples of documents"]);
    assert!(
        scratch
            .run("eval marked --json --no-bootstrap")
            .parse_json()["resampling"]
            .is_null()
    );
}

#[test]
fn sentences_are_resampled_with_fewer_documents_or_on_request() {
    let scratch = Scratch::new();
    let marked = make_tagged(20, true);
    scratch
        .write("marked", &marked)
        .write("unmarked", remove_markers(&marked))
        .write("few", make_tagged(19, true) + "-DOCSTART- O O\n\n");
    let evaluate = |arguments| {
        scratch
            .run(&format!("eval {arguments} --json --samples 99"))
            .parse_json()
    };
    assert_eq!(
        evaluate("few")["resampling"],
        json!({"unit": "sentence", "unit_count": 475})
    );
    assert_eq!(
        evaluate("marked --resample-sentences"),
        evaluate("unmarked")
    );
    assert_contains_all(
        scratch.run("eval few --samples 99").expect_success(),
        &["99 samples of sentences"],
    );
    for files in ["marked unmarked", "unmarked marked"] {
        assert_eq!(evaluate(files)["resampling"]["unit"], "document");
    }
    let record = "{\"tokens\": [\"a\"], \"tags\": [\"B-X\"]}\n";
    scratch.write("records.jsonl", record.repeat(500));
    assert_eq!(
        evaluate("records.jsonl unmarked")["resampling"]["unit"],
        "sentence"
    );
    assert_eq!(evaluate("records.jsonl marked"), evaluate("marked"));
}

#[test]
fn compare_swaps_the_documents_that_any_file_marks() {
    let scratch = Scratch::new();
    let perfect = make_tagged(20, false);
    // The systems differ in 50 sentences, which lie in only two documents.
    let ill_formed = make_tagged(4, true) + &make_tagged(16, false);
    scratch
        .write("perfect", &perfect)
        .write("bare-perfect", remove_markers(&perfect))
        .write("flawed", &ill_formed)
        .write("bare-flawed", remove_markers(&ill_formed));
    let compare = |arguments| {
        scratch
            .run(&format!("compare {arguments} --json --samples 999"))
            .parse_json()
    };
    let contrast = compare("perfect flawed");
    assert_eq!(
        contrast["resampling"],
        json!({"unit": "document", "unit_count": 20})
    );
    assert!((contrast["p_value"].as_f64().unwrap() - 0.5).abs() < 0.06);
    for files in [
        "bare-perfect flawed",
        "perfect bare-flawed",
        "bare-perfect bare-flawed --gold perfect",
    ] {
        assert_eq!(compare(files), contrast);
    }
    assert_eq!(
        compare("perfect flawed --resample-sentences")["p_value"],
        0.001
    );
    assert_contains_all(
        scratch
            .run("compare perfect flawed --samples 9")
            .expect_success(),
        &["9 samples of documents"],
    );
}
