use crate::samples::{RULE_FILE_HEADER, append_gold_as_prediction, build_corpus};
use crate::scratch::{Scratch, assert_contains_all};

/// The output of a tagger that labels every `nurse` as `organ`.
fn build_tagged_corpus() -> String {
    append_gold_as_prediction(&build_corpus())
        .replace("nurse NN B-person B-person", "nurse NN B-person B-organ")
}

#[test]
fn rules_of_either_mode_correct_the_last_column() {
    for mode in ["spans", "tokens"] {
        let scratch = Scratch::new();
        let documents = format!("-DOCSTART- -X- O O\n\n{}", build_tagged_corpus()).repeat(12);
        let learned = scratch.run_with_stdin(
            documents,
            &format!("correct learn - -o rules --mode {mode}"),
        );
        assert_eq!(learned.expect_success(), "");
        assert_contains_all(&learned.stderr, &["from 80.00 to 100.00"]);
        let outcome = scratch.run_with_stdin(
            build_tagged_corpus(),
            "correct apply rules - -o fixed --changes -",
        );
        assert_eq!(
            scratch.read("fixed"),
            append_gold_as_prediction(&build_corpus())
        );
        assert_eq!(outcome.expect_success().lines().count(), 4);
        assert_contains_all(
            outcome.expect_success(),
            &["line 66: nurse B-organ -> B-person by rule 1: "],
        );
    }
}

#[test]
fn csv_format_is_preserved() {
    let scratch = Scratch::new();
    scratch.write(
        "rules",
        format!("{RULE_FILE_HEADER}span.text=\",\" => type=O\n"),
    );
    let outcome = scratch.run_with_stdin(
        "word,tag\r\nAda,B-x\r\n\",\",B-x\r\n",
        "correct apply rules",
    );
    assert_eq!(
        outcome.expect_success(),
        "word,tag\r\nAda,B-x\r\n\",\",O\r\n"
    );
    assert_eq!(
        scratch
            .run_with_stdin("", "correct apply rules")
            .expect_success(),
        ""
    );
}

#[test]
fn predictions_without_mistakes_give_a_warning_and_no_rules() {
    let scratch = Scratch::new();
    let outcome = scratch.run_with_stdin(
        append_gold_as_prediction(&build_corpus()),
        "correct learn - -o rules",
    );
    assert_contains_all(&outcome.stderr, &["warning: no rule"]);
    assert_eq!(
        scratch
            .run_with_stdin(build_tagged_corpus(), "correct apply rules")
            .expect_success(),
        build_tagged_corpus()
    );
}

#[test]
fn missing_inputs_are_reported() {
    let scratch = Scratch::new();
    scratch
        .write("tagged", build_tagged_corpus())
        .write("train", build_corpus());
    scratch.write(
        "rules",
        format!("{RULE_FILE_HEADER}first.entities=B-person span.type=organ => type=person\n"),
    );
    scratch
        .run_with_stdin("a O\nb B-x\n", "correct learn -")
        .expect_failure(1, &["a gold and a predicted label"]);
    scratch
        .run("correct apply rules tagged")
        .expect_failure(2, &["--training"]);
    assert_eq!(
        scratch
            .run("correct apply rules tagged --training train")
            .expect_success(),
        append_gold_as_prediction(&build_corpus())
    );
    scratch
        .run_with_stdin("a\nb\n", "correct apply rules --training train")
        .expect_failure(1, &["labels are missing"]);
    scratch
        .run("correct apply tagged rules")
        .expect_failure(1, &["tagged:1:", "ntpc-rules 1"]);
    scratch
        .run("correct apply rules tagged --changes -")
        .expect_failure(2, &["--changes"]);
}

#[test]
fn rules_that_read_a_feature_need_it() {
    let scratch = Scratch::new();
    scratch.write("rules", format!("{RULE_FILE_HEADER}pos_0=VB => type=O\n"));
    scratch
        .run_with_stdin("a O\nb B-x\n", "correct apply rules")
        .expect_failure(1, &["2 columns"]);
    let outcome = scratch.run_with_stdin("a O O\nb B-x B-x\n", "correct apply rules");
    outcome.expect_failure(1, &["column 2", "\"VB\"", "holds labels"]);
    assert_eq!(outcome.stdout, "");
    scratch
        .run_with_stdin(build_tagged_corpus(), "correct apply rules")
        .expect_success();
}
