//! JSON Lines records through `train`, `tag` and `eval`.

use crate::scratch::Scratch;
use serde_json::Value;

fn parse_records(text: &str) -> Vec<Value> {
    let records = text.lines().map(serde_json::from_str);
    records.collect::<Result<_, _>>().unwrap()
}

/// A model that was trained on a tagged file whose predictions are all wrong.
fn train_on_tagged_file() -> Scratch {
    let scratch = Scratch::new();
    let record = r#"{"tokens":["Ada","wrote"],"tags":["B-PER","O"],"predicted":["O","B-LOC"]}"#;
    scratch
        .write("tagged", format!("{record}\n").repeat(20))
        .run("train tagged -o model")
        .expect_success();
    scratch
}

#[test]
fn train_learns_the_gold_field_and_eval_scores_the_predictions() {
    let scratch = train_on_tagged_file();
    let tagged = scratch.run_with_stdin(r#"{"tokens":["Ada","wrote"]}"#, "tag model");
    assert_eq!(
        tagged.parse_json()["predicted"],
        serde_json::json!(["B-PER", "O"])
    );
    scratch.run("tag model tagged -o retagged").expect_success();
    for (files, expected) in [
        ("tagged", 0.0),
        ("tagged --gold-column tags", 0.0),
        ("retagged tagged", 0.0),
        ("retagged", 1.0),
        ("tagged retagged", 1.0),
    ] {
        let scores = scratch.run(&format!("eval {files} --json")).parse_json();
        assert_eq!(scores["f1"], expected, "{files}");
    }
}

#[test]
fn tag_writes_every_record_and_eval_scores_only_the_gold_ones() {
    let scratch = train_on_tagged_file();
    let records = r#"{"text":"Ada wrote","spans":[[4,9,"LOC"]],"answer":"reject"}
{"text":"Ada wrote"}
{"text":"Ada wrote","entities":[[0,3,"PER"]],"answer":"accept"}
"#;
    scratch.write("gold", records);
    for options in ["", "--label-column entities"] {
        scratch
            .run(&format!("tag model gold -o out {options}"))
            .expect_success();
        let mut tagged = parse_records(&scratch.read("out"));
        for record in &mut tagged {
            let predicted = record.as_object_mut().unwrap().remove("predicted");
            assert_eq!(predicted.unwrap()[0]["text"], "Ada");
        }
        assert_eq!(tagged, parse_records(records));
    }
    for files in ["out", "gold out"] {
        let scores = scratch.run(&format!("eval {files} --json")).parse_json();
        assert_eq!(scores["f1"], 1.0, "{files}");
    }
}
