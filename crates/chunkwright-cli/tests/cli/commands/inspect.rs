use crate::samples::{RULE_FILE_HEADER, repeat_as_documents, train_model};
use crate::scratch::{Scratch, assert_contains_all};

#[test]
fn the_strongest_features_are_listed_for_every_learner() {
    for learner in ["crf", "cmm", "memm", "boost --rounds 30"] {
        let scratch = Scratch::new();
        let command = format!("train - -o model --features paper --learner {learner}");
        scratch
            .run_with_stdin(repeat_as_documents(3), &command)
            .expect_success();
        assert_contains_all(
            scratch.run("inspect model --strongest 2").expect_success(),
            &["252 tokens", "word_0=nurse"],
        );
    }
    let json = train_model("--learner mbl")
        .run("inspect model --json --strongest 3")
        .parse_json();
    assert_eq!(
        (&json["learner"], &json["n_columns"]),
        (&"mbl".into(), &2.into())
    );
    assert_eq!(json["strongest_features"]["*"].as_array().unwrap().len(), 3);
}

#[test]
fn exported_templates_and_rules_round_trip() {
    let scratch = train_model("--learner cmm");
    scratch.write(
        "mine",
        format!("{RULE_FILE_HEADER}span.text=\"a #\" => type=pump\n"),
    );
    scratch
        .run("inspect model --templates -o templates")
        .expect_success();
    scratch
        .run("train train -o second --learner cmm --features templates --rules mine")
        .expect_success();
    assert_eq!(
        scratch.run("inspect second --templates").expect_success(),
        scratch.read("templates")
    );
    assert_eq!(
        scratch.run("inspect second --rules").expect_success(),
        scratch.read("mine")
    );
}

#[test]
fn train_and_inspect_report_the_stored_text() {
    let scratch = train_model("--features paper");
    assert_contains_all(
        scratch.run("inspect model --strongest 1").expect_success(),
        &["rare words are hashed", "word_0=<hashed>"],
    );
    let warning = "holds all its training sentences";
    let outcome = scratch.run("train train -o knn --learner mbl");
    assert_contains_all(&outcome.stderr, &[warning]);
    assert_contains_all(scratch.run("inspect knn").expect_success(), &[warning]);
    assert_eq!(
        scratch.run("inspect knn --json").parse_json()["stored_text"],
        "sentences"
    );
}
