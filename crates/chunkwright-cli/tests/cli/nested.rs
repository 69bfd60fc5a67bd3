//! Nested spans through `train`, `tag` and `explain`, and scoring by layers and by offsets.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_contains_all};

const ROWS: &str = "1\tThe\tO\tO\n2\tBank\tB-ORG\tO\n3\tUlm\tI-ORG\tB-LOC\n4\thires\tO\tO\n\n\
    1\tAda\tB-PER\tO\n2\tleft\tO\tO\n3\tUlm\tB-LOC\tO\n\n";

fn count_spans(scores: &Value) -> [u64; 3] {
    ["gold", "predicted", "correct"].map(|field| scores[field].as_u64().unwrap())
}

fn score(scratch: &Scratch, arguments: &str) -> Value {
    scratch
        .run(&format!("eval {arguments} --json --no-bootstrap"))
        .parse_json()
}

#[test]
fn a_second_label_column_is_learned_tagged_and_scored() {
    let scratch = Scratch::new();
    scratch.write("train", ROWS.repeat(12)).write("gold", ROWS);
    scratch.run("train train -o model").expect_success();
    scratch.run("tag model gold -o tagged").expect_success();
    assert!(
        scratch
            .read("tagged")
            .contains("\n3\tUlm\tI-ORG\tB-LOC\tI-ORG\tB-LOC\n")
    );
    scratch.write("words", "The\nBank\nUlm\nhires\n\nAda\nleft\nUlm\n");
    scratch
        .run("tag model words --format columns -o bare")
        .expect_success();
    let quote = |line: &str| match line {
        "" => "\n".to_owned(),
        _ => format!("\"{}\"\n", line.replace('\t', "\"\t\"")),
    };
    scratch
        .run_with_stdin(
            String::from_iter(ROWS.lines().map(quote)),
            "tag model -o quoted",
        )
        .expect_success();
    for files in ["tagged", "quoted", "gold tagged", "gold bare"] {
        let scores = score(&scratch, files);
        assert_eq!(
            (count_spans(&scores), count_spans(&scores["outer"])),
            ([4; 3], [3; 3]),
            "{files}"
        );
    }
    assert_eq!(
        count_spans(&score(&scratch, "tagged --gold-column 3")),
        [3; 3]
    );

    scratch.run("train train --flat -o flat").expect_success();
    scratch.run("tag flat gold -o outer").expect_success();
    assert_eq!(count_spans(&score(&scratch, "outer")), [4, 3, 3]);
    let contrast = scratch
        .run("compare tagged outer --samples 10 --json")
        .parse_json();
    assert_eq!(contrast["second"]["recall"], 0.75);

    let mistaken = ROWS.replace("I-ORG\tB-LOC", "I-ORG\tB-PER");
    let outcome = scratch.run_with_stdin(mistaken, "explain model");
    assert_contains_all(
        outcome.expect_success(),
        &["[Ulm]", "in inner layer 1:\nlabel: B-LOC (gold: B-PER)"],
    );
}

#[test]
fn every_token_format_gets_the_inner_predictions() {
    let scratch = Scratch::new();
    scratch.write("train", ROWS.repeat(12)).write("gold", ROWS);
    scratch.run("train train -o model").expect_success();
    for (name, expected, counts) in [
        ("a.csv", ",label,inner,predicted,predicted_inner\n", [4; 3]),
        ("a.conllu", "Predicted=I-ORG|PredictedInner=B-LOC", [3; 3]),
        (
            "a.jsonl",
            r#""predicted_inner":["O","O","B-LOC","O"]"#,
            [3; 3],
        ),
    ] {
        scratch
            .run(&format!("convert gold -o {name}"))
            .expect_success();
        scratch
            .run(&format!("tag model {name} -o tagged-{name}"))
            .expect_success();
        assert_contains_all(&scratch.read(&format!("tagged-{name}")), &[expected]);
        assert_eq!(
            count_spans(&score(&scratch, &format!("tagged-{name}"))),
            counts,
            "{name}"
        );
    }
}

fn write_record(text: &str, spans: &[(usize, usize, &str)]) -> String {
    let spans = spans
        .iter()
        .map(|(start, end, label)| json!({"start": start, "end": end, "label": label}));
    format!(
        "{}\n",
        json!({"text": text, "spans": Vec::from_iter(spans)})
    )
}

#[test]
fn span_files_are_scored_by_offsets_whatever_their_tokens() {
    let (scratch, text) = (Scratch::new(), "Zoë has left and right earaches.");
    let annotations =
        "T1\tPER 0 3\tZoë\nT2\tPART 8 12;23 26\tleft ear\nT3\tPART 17 26\tright ear\n";
    scratch
        .write("gold/a.txt", format!("{text}\n"))
        .write("gold/a.ann", annotations)
        .write("none.jsonl", write_record(text, &[]))
        .write(
            "some.jsonl",
            write_record(text, &[(0, 3, "PER"), (17, 31, "PART")]),
        )
        .write(
            "tokens",
            "Zoë B-PER\nhas O\nleft O\nand O\nright B-PART\near I-PART\naches. O\n",
        )
        .write("other.jsonl", write_record("Zoë has gone.", &[]));
    for (files, expected) in [
        ("gold gold", [3, 3, 3]),
        ("gold none.jsonl", [3, 0, 0]),
        ("gold some.jsonl", [3, 2, 1]),
        ("gold some.jsonl --overlap", [3, 2, 2]),
        ("gold tokens", [3, 2, 2]),
        ("tokens some.jsonl", [2, 2, 1]),
    ] {
        let scores = score(&scratch, files);
        assert_eq!(
            (count_spans(&scores), &scores["mode"]),
            (expected, &json!("offsets")),
            "{files}"
        );
    }
    let contrast = scratch.run("compare --gold gold some.jsonl none.jsonl --samples 10 --json");
    assert_eq!(contrast.parse_json()["difference"]["observed"], 0.4);
    let page = scratch.run("eval gold some.jsonl --samples 10 --html -");
    assert_contains_all(page.expect_success(), &["boundary", "right ear"]);
    assert!(!page.stderr.contains("warning"), "{}", page.stderr);
    scratch
        .run("eval gold other.jsonl")
        .expect_failure(1, &["gold, document \"a\"", "\"gone.\" in place of"]);
}
