//! Text with spans through `convert`, `tag` and `train`.

use serde_json::{Value, json};

use crate::samples::{build_corpus, train_model};
use crate::scratch::{Scratch, assert_contains_all};

const RECORD: &str = r#"{"text":"the left lung-tip","id":"n1","meta":{"w":3},"spans":[{"start":4,"end":13,"label":"organ","text":"left lung","confidence":0.5,"id":"T7"},{"start":9,"end":13,"label":"part","text":"lung"}]}"#;

fn parse_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn convert_keeps_everything_or_says_what_is_lost() {
    let scratch = Scratch::new();
    let records = format!("{RECORD}\n{{\"text\":\"unseen\"}}\n");
    scratch.write("in.jsonl", &records);
    let same = scratch.run("convert in.jsonl -q");
    assert_eq!(
        (same.expect_success(), same.stderr.as_str()),
        (records.as_str(), "")
    );
    scratch
        .run("convert in.jsonl --to label-studio -o tasks.json")
        .expect_success();
    assert_eq!(
        scratch
            .run("convert tasks.json --to jsonl-spans")
            .expect_success(),
        records
    );

    let brat = scratch.run("convert in.jsonl --to brat -o out");
    assert_contains_all(
        &brat.stderr,
        &["brat cannot hold the field \"meta\" (1), confidences (1)"],
    );
    assert_eq!(
        scratch.read("out/n1.ann"),
        "T7\torgan 4 13\tleft lung\nT1\tpart 9 13\tlung\n"
    );
    let columns = scratch.run("convert in.jsonl --to columns");
    assert_contains_all(&columns.stderr, &["columns cannot hold", "\"meta\""]);
    scratch
        .run("convert in.jsonl -o out.xml")
        .expect_failure(2, &["cannot be written"]);
}

#[test]
fn names_cannot_leave_the_directory_or_replace_each_other() {
    let scratch = Scratch::new();
    let records =
        ["../a", "b", "B"].map(|id| json!({"id": id, "text": id, "spans": []}).to_string());
    scratch
        .run_with_stdin(records.join("\n"), "convert --to brat -o out")
        .expect_success();
    let texts = ["_._a", "b", "B-2"].map(|name| scratch.read(&format!("out/{name}.txt")));
    assert_eq!(texts, ["../a", "b", "B"]);
}

#[test]
fn tag_keeps_the_name_and_fields_of_each_document() {
    let scratch = train_model("");
    (scratch.write(
        "notes.csv",
        "id,text\n07,\"the liver fails, a\nheart heals.\"\n8,\n",
    ))
    .write("texts/a.txt", "the liver fails.\n\nher heart hurts.")
    .write("texts/b.txt", "a nurse rests.")
    .write(
        "array.json",
        r#"[{"id":1,"text":"the liver fails."},{"id":2,"text":""}]"#,
    );
    let rows = parse_lines(scratch.run("tag model notes.csv").expect_success());
    assert_eq!(
        [&rows[0]["id"], &rows[0]["spans"][0]["text"], &rows[1]["id"]],
        ["07", "liver", "8"]
    );
    let texts = scratch.run("tag model texts");
    assert_eq!(
        texts.expect_success(),
        scratch
            .run("tag model texts/a.txt texts/b.txt")
            .expect_success()
    );
    let texts = parse_lines(&texts.stdout);
    assert_eq!([&texts[0]["doc_id"], &texts[1]["doc_id"]], ["a", "b"]);
    assert_eq!(texts[0]["spans"][1]["start"], 22);
    scratch
        .run("tag model array.json -o out.json")
        .expect_success();
    let array: Value = serde_json::from_str(&scratch.read("out.json")).unwrap();
    assert_eq!(
        (&array[0]["predicted"][0]["text"], &array[1]["predicted"]),
        (&json!("liver"), &json!([]))
    );
    scratch
        .run("tag model texts -o texts/b.txt")
        .expect_failure(2, &["both input and output"]);
}

#[test]
fn tag_writes_the_format_that_the_output_names() {
    let scratch = train_model("");
    scratch
        .write("a.txt", "\u{feff}the liver fails.\n")
        .write("other.txt", "mine")
        .write("in.jsonl", RECORD);
    scratch.run("tag model a.txt -o a.ann").expect_success();
    assert_eq!(scratch.read("a.ann"), "T1\torgan 5 10\tliver\n");
    scratch
        .run("tag model a.txt -o a.ann")
        .expect_failure(2, &["--replace"]);
    scratch
        .run("tag model a.txt -o a.ann --replace")
        .expect_success();
    scratch
        .run("tag model a.txt -o other.ann")
        .expect_failure(2, &["other.txt holds another text"]);
    scratch
        .run("tag model a.txt in.jsonl -o two.ann")
        .expect_failure(2, &["there are 2"]);

    scratch
        .run("tag model in.jsonl a.txt -o out.pubtator")
        .expect_success();
    assert_contains_all(
        &scratch.read("out.pubtator"),
        &[
            "n1|t|the left lung-tip\nn1|a|\n",
            "\na\t5\t10\tliver\torgan\t-\n",
        ],
    );
    let tasks = scratch
        .run("tag model a.ann --to label-studio")
        .parse_json();
    let result = &tasks[0]["predictions"][0]["result"][0];
    assert!(result["score"].is_f64() && result["value"]["labels"] == json!(["organ"]));
    assert_eq!(tasks[0]["annotations"][0]["result"][0]["id"], "T1");

    scratch.run("tag model a.txt -o out.conll").expect_success();
    assert_eq!(
        scratch.read("out.conll"),
        "the O\nliver B-organ\nfails O\n. O\n\n"
    );
    scratch.run("tag model train -o out.jsonl").expect_success();
    let records = parse_lines(&scratch.read("out.jsonl"));
    assert_eq!(
        [&records[0]["tags"][1], &records[0]["predicted"][1]],
        ["B-organ"; 2]
    );
}

#[test]
fn train_takes_several_files_in_several_formats() {
    let scratch = Scratch::new();
    scratch
        .write("train", build_corpus())
        .write("in.jsonl", RECORD);
    scratch
        .run("convert train --to brat -o brat")
        .expect_success();
    scratch
        .run("train brat in.jsonl -o model --label-map person=human")
        .expect_success();
    let tagged = scratch
        .run_with_stdin("a nurse heals.", "tag model")
        .parse_json();
    assert_eq!(tagged["spans"][0]["label"], "human");
    scratch
        .run("train train in.jsonl -o model")
        .expect_failure(1, &["in.jsonl: it has 0 feature columns"]);
}
