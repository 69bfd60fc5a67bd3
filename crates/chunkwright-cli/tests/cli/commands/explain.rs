use crate::samples::{RULE_FILE_HEADER, train_model};
use crate::scratch::assert_contains_all;

const MISLABELLED: &str =
    "the DT O\nliver NN S-person\nfails VB O\n\na DT O\nheart NN S-organ\nheals VB O\n";

#[test]
fn mistakes_are_explained_by_default_whatever_the_gold_scheme() {
    let scratch = train_model("--features paper");
    let outcome = scratch.run_with_stdin(MISLABELLED, "explain model");
    let parts = [
        "line 2: the [liver] fails",
        "B-organ (gold: B-person)",
        "for B-organ over B-person",
        "word_0=liver",
    ];
    assert_contains_all(outcome.expect_success(), &parts);
    assert!(!outcome.stdout.contains("heart"));
}

#[test]
fn tokens_are_selected_by_line_position_or_word() {
    let scratch = train_model("");
    for choice in ["--line 6", "--sentence 2 --token 2", "--word heart"] {
        let json = scratch
            .run_with_stdin(MISLABELLED, &format!("explain model --json {choice}"))
            .parse_json();
        assert_eq!(
            (&json["line"], &json["label"]),
            (&6.into(), &"B-organ".into())
        );
    }
    scratch
        .run_with_stdin(MISLABELLED, "explain model --line 4")
        .expect_failure(1, &["no token"]);
    scratch
        .run_with_stdin("the DT\n", "explain model --mistakes")
        .expect_failure(1, &["labels are missing"]);
    assert_contains_all(
        &scratch
            .run("explain model train --word the --limit 2")
            .stderr,
        &["2 of 5"],
    );
}

#[test]
fn neighbours_votes_and_rules_are_shown_for_running_text() {
    let scratch = train_model("--learner mbl --combination learned2");
    scratch.write(
        "mine",
        format!("{RULE_FILE_HEADER}span.text=heart => type=pump\n"),
    );
    let mut command = scratch.command("explain model --rules mine --text");
    let outcome = crate::scratch::Outcome::capture(command.arg("her heart hurts."));
    let parts = [
        "label: B-pump",
        "0.000  O|B-organ|O  her [heart] hurts .",
        "B-organ from <pad>|O|B-organ at her",
        "combiner rule: ",
        "rule 1 changed B-organ to B-pump: span.text=heart => type=pump",
    ];
    assert_contains_all(outcome.expect_success(), &parts);
}
