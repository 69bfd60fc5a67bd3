use std::io::Write;

use serde_json::Value;

use crate::samples::{
    RULE_FILE_HEADER, append_gold_as_prediction, build_corpus, build_sentences, train_model,
};
use crate::scratch::{Scratch, assert_contains_all};

#[test]
fn rows_are_copied_with_a_label_appended() {
    let scratch = train_model("");
    for (input, output) in [
        ("", ""),
        ("-DOCSTART-\n\n# id = 1\n", "-DOCSTART-\n\n# id = 1\n"),
        ("the DT\nliver NN", "the DT O\nliver NN B-organ\n"),
        (
            "\u{feff}the\tDT\r\nliver\tNN\r\n\r\n",
            "the\tDT\tO\r\nliver\tNN\tB-organ\r\n\r\n",
        ),
        (
            "the DT B-wrong\nliver NN _\n",
            "the DT B-wrong O\nliver NN _ B-organ\n",
        ),
        (
            "word;pos\nthe;DT\nliver;NN\n",
            "word;pos;predicted\nthe;DT;O\nliver;NN;B-organ\n",
        ),
        (
            "{\"tokens\":[\"the\",\"liver\"],\"pos\":[\"DT\",\"NN\"]}\n",
            "{\"tokens\":[\"the\",\"liver\"],\"pos\":[\"DT\",\"NN\"],\"predicted\":[\"O\",\"B-organ\"]}\n",
        ),
    ] {
        assert_eq!(
            scratch.run_with_stdin(input, "tag model").expect_success(),
            output
        );
    }
}

#[test]
fn gzip_utf16_and_latin1_give_the_same_labels() {
    let (scratch, text) = (train_model(""), build_corpus());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let utf16 = Vec::from_iter(
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let latin1 = Vec::from_iter(text.chars().map(|letter| letter as u8));
    scratch
        .run_with_stdin(&latin1, "tag model")
        .expect_failure(1, &["--encoding"]);
    for (bytes, options) in [
        (gzip.finish().unwrap(), ""),
        (utf16, ""),
        (latin1, "--encoding latin1"),
    ] {
        assert_eq!(
            scratch
                .run_with_stdin(bytes, &format!("tag model {options}"))
                .expect_success(),
            append_gold_as_prediction(&text)
        );
    }
}

#[test]
fn unusual_tokens_round_trip_through_the_model_file() {
    let odd = [
        "\"",
        ",",
        "\\",
        ":",
        "=",
        "_",
        "-X-",
        "NA",
        "<pad>",
        "#",
        "a\u{a0}b",
        "İß",
        "👩‍👩‍👧",
        "e\u{301}",
        "a b",
        "\u{2028}",
    ];
    let rows = odd
        .iter()
        .enumerate()
        .map(|(index, token)| format!("a\tO\n{token}\tB-t{index}\n\n"));
    let text = String::from_iter(rows).repeat(3);
    for options in ["--features rich", "--learner mbl -k 1"] {
        let scratch = Scratch::new();
        scratch
            .run_with_stdin(&text, &format!("train - -o model {options}"))
            .expect_success();
        let outcome = scratch.run_with_stdin(&text, "tag model");
        let rows = outcome
            .expect_success()
            .split('\n')
            .filter(|row| !row.is_empty());
        let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.split('\t'))));
        assert_eq!(rows.len(), odd.len() * 6);
        assert!(rows.iter().all(|row| row[1] == row[2]), "{rows:?}");
    }
}

#[test]
fn a_long_sentence_is_labelled_to_its_end() {
    let scratch = train_model("");
    let text = build_corpus().replace("\n\n", "\n").repeat(30);
    assert_eq!(
        scratch.run_with_stdin(&text, "tag model").expect_success(),
        append_gold_as_prediction(&text)
    );
    let long = scratch.run_with_stdin(
        "the liver fails and ".repeat(400),
        "tag model --format text",
    );
    let confidence = long.parse_json()["spans"][0]["confidence"]
        .as_f64()
        .unwrap();
    assert!(confidence > 0.1 && confidence <= 1.0);
}

#[test]
fn conllu_keeps_its_ranges_and_comments() {
    let scratch = Scratch::new();
    let row =
        |id: &str, word: &str, tag: &str| format!("{id}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n");
    let (range, empty) = (row("1-2", "del", "_"), row("2.1", "x", "_"));
    let text = format!(
        "# text = del\n{range}{}{}{empty}\n",
        row("1", "de", "ADP"),
        row("2", "el", "DET")
    );
    scratch
        .write("ud.conllu", text.repeat(3))
        .run("train ud.conllu -o model")
        .expect_success();
    let outcome = scratch.run("tag model ud.conllu");
    assert_contains_all(
        outcome.expect_success(),
        &[
            "# text = del\n",
            &range,
            &empty,
            "_\tPredicted=ADP\n",
            "_\tPredicted=DET\n",
        ],
    );
}

#[test]
fn missing_columns_are_an_error_unless_they_are_to_be_predicted() {
    let scratch = train_model("--features rich");
    let words = "the\nliver\nfails\n";
    scratch
        .run_with_stdin(words, "tag model")
        .expect_failure(1, &["1 column", "2 are needed", "--predict-columns"]);
    scratch
        .run_with_stdin(words, "tag model --label-column none")
        .expect_failure(1, &["reads 2", "has 1", "--predict-columns"]);
    scratch
        .run_with_stdin("{\"tokens\":[\"a\"]}", "tag model")
        .expect_failure(1, &["2 are needed by the model", "--predict-columns"]);
    assert_eq!(
        scratch
            .run_with_stdin(words, "tag model --predict-columns")
            .expect_success(),
        "the O\nliver B-organ\nfails O\n"
    );
}

#[test]
fn gold_column_is_never_read_as_a_feature() {
    let scratch = train_model("--features rich");
    for gold in [
        "the O\nliver B-organ\n",
        "the O\nfails O\n",
        "the O O\nliver S-organ O\n",
    ] {
        scratch.run_with_stdin(gold, "tag model").expect_failure(
            1,
            &[
                "standard input, line 1",
                "reads 2",
                "has 1",
                "--predict-columns",
            ],
        );
    }
    let outcome = scratch.run_with_stdin(
        "the O\nliver B-person\nfails O\n",
        "tag model --predict-columns",
    );
    assert_eq!(
        outcome.expect_success(),
        "the O O\nliver B-person B-organ\nfails O O\n"
    );
}

#[test]
fn running_text_gives_spans_with_offsets() {
    let text = "Her Zoë rests. The left lung fails.";
    for options in [
        "",
        "--learner mbl",
        "--learner cmm",
        "--learner boost --rounds 60",
    ] {
        let scratch = train_model(options);
        let plain = scratch.run_with_stdin(text, "tag model").parse_json();
        let record = scratch
            .run_with_stdin(format!("{{\"text\":\"{text}\"}}"), "tag model")
            .parse_json();
        assert_eq!(plain["spans"], record["predicted"]);
        let spans = plain["spans"].as_array().unwrap();
        let brief = |span: &Value| {
            format!(
                "{} {} {} {}",
                span["start"], span["end"], span["label"], span["text"]
            )
        };
        let expected = [r#"4 7 "person" "Zoë""#, r#"19 28 "organ" "left lung""#];
        assert_eq!(
            Vec::from_iter(spans.iter().map(brief)),
            expected,
            "{options}"
        );
        assert!(
            spans
                .iter()
                .all(|span| (0.1..=1.0).contains(&span["confidence"].as_f64().unwrap()))
        );
    }
}

#[test]
fn unpredictable_column_is_reported() {
    let text = "Her nurse rests a while.";
    let scratch = train_model("--features rich --no-column-taggers");
    scratch
        .run_with_stdin(text, "tag model")
        .expect_failure(1, &["cannot predict column 2", "without a tagger"]);
    let lemmas =
        String::from_iter((0..200).map(|index| format!("w{index} l{index} B-x\nof of O\n\n")));
    let outcome = scratch.run_with_stdin(lemmas, "train - -o model --features paper");
    assert_contains_all(&outcome.stderr, &["no running text", "201 values"]);
    scratch
        .run_with_stdin(text, "tag model")
        .expect_failure(1, &["cannot predict column 2", "201 values"]);
}

#[test]
fn feature_values_that_look_unannotated_are_predicted_too() {
    let scratch = Scratch::new();
    let text = build_corpus()
        .replace(" DT ", " _ ")
        .replace(" VB ", " - ")
        .replace(" NN ", " B-NP ");
    scratch
        .run_with_stdin(&text, "train - -o model --features paper")
        .expect_success();
    assert_eq!(
        scratch
            .run_with_stdin(&text, "tag model --predict-columns")
            .expect_success(),
        append_gold_as_prediction(&text)
    );
}

#[test]
fn a_rule_file_applies_in_any_scheme_but_not_to_plain_labels() {
    let scratch = train_model("");
    let rule = "span.text=\"left lung\" => type=lobe\n";
    scratch.write("bioes", RULE_FILE_HEADER.replace("IOB2", "BIOES") + rule);
    scratch.write("plain", RULE_FILE_HEADER.replace("IOB2", "plain") + rule);
    let text = build_sentences("lobe", &["left lung"]);
    assert_eq!(
        scratch
            .run_with_stdin(&text, "tag model --rules bioes")
            .expect_success(),
        append_gold_as_prediction(&text)
    );
    scratch
        .run_with_stdin(&text, "tag model --rules plain")
        .expect_failure(1, &["plain: the rules are for plain labels"]);
}

#[test]
fn model_file_errors_have_distinct_messages() {
    let scratch = train_model("");
    let model = std::fs::read(scratch.path("model")).unwrap();
    let changed =
        |location: usize, byte: u8| [&model[..location], &[byte], &model[location + 1..]].concat();
    for (bytes, part) in [
        (model[..model.len() / 2].to_vec(), "cut off"),
        (changed(200, !model[200]), "damaged"),
        (changed(23, 0x7f), "damaged"),
        (changed(8, b'X'), "not a tagger model"),
        (changed(12, 99), "newer"),
        (build_corpus().into_bytes(), "not a Chunkwright"),
    ] {
        scratch.write("bad", bytes);
        for command in [
            "tag bad train",
            "explain bad train",
            "inspect bad",
            "train train -o new --from bad",
        ] {
            scratch.run(command).expect_failure(1, &["bad: ", part]);
        }
    }
    scratch
        .run("tag missing train")
        .expect_failure(3, &["missing"]);
    scratch.run("tag . train").expect_failure(3, &["directory"]);
}

#[test]
fn output_goes_to_a_closed_pipe_quietly_and_never_over_an_input() {
    let scratch = train_model("");
    let outcome = scratch.run_with_closed_stdout("tag model train -q");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    scratch
        .run("tag model train -o model")
        .expect_failure(2, &["both input and output"]);
    scratch
        .run_with_stdin("a DT\nb\n", "tag model -o out")
        .expect_failure(1, &[]);
    assert!(!scratch.path("out").exists());
}

/// The sample corpus with each row rewritten from its number in its sentence, its word, its POS and its label.
fn rewrite_rows(format_row: impl Fn(usize, &str, &str, &str) -> String) -> String {
    let mut text = String::new();
    for sentence in build_corpus().split_terminator("\n\n") {
        for (number, row) in (1..).zip(sentence.lines()) {
            let fields = Vec::from_iter(row.split(' '));
            text += &(format_row(number, fields[0], fields[1], fields[2]) + "\n");
        }
        text.push('\n');
    }
    text
}

/// Trains on `text`, tags it and returns the output with the scores of that output.
fn train_tag_and_score(scratch: &Scratch, text: &str, options: &str) -> (String, Value) {
    scratch
        .run_with_stdin(text, &format!("train - -o model {options}"))
        .expect_success();
    let tagged = scratch
        .run_with_stdin(text, "tag model")
        .expect_success()
        .to_owned();
    let scores = scratch
        .run_with_stdin(&tagged, "eval - --json --no-bootstrap")
        .parse_json();
    (tagged, scores)
}

fn list_scored_types(scores: &Value) -> Vec<&str> {
    let by_type = scores["by_type"].as_object().unwrap();
    by_type.keys().map(String::as_str).collect()
}

#[test]
fn eval_scores_the_trained_column_at_any_index() {
    let get_inner = |word: &str| if word == "lung" { "B-part" } else { "O" };
    let get_annotator = |label: &str| if label == "O" { "-" } else { "kim" };
    let two_layers = rewrite_rows(|number, word, _, label| {
        format!("{number}\t{word}\t{label}\t{}", get_inner(word))
    });
    let annotated = rewrite_rows(|number, word, _, label| {
        format!("{number}\t{word}\t{label}\t-\t{}", get_annotator(label))
    });
    let unlabelled = rewrite_rows(|number, word, _, _| format!("{number}\t{word}"));
    let expected = rewrite_rows(|number, word, _, label| format!("{number}\t{word}\t{label}"));
    let scratch = Scratch::new();
    for (text, options) in [(&two_layers, "--label-column 3"), (&annotated, "")] {
        let get_outer = |scores: Value| match &scores["outer"] {
            Value::Null => scores,
            outer => outer.clone(),
        };
        let (tagged, scores) = train_tag_and_score(&scratch, text, options);
        assert_eq!(get_outer(scores)["f1"], 1.0);
        assert_eq!(
            scratch
                .run_with_stdin(&unlabelled, "tag model")
                .expect_success(),
            expected
        );

        scratch.write(
            "rules",
            format!("{RULE_FILE_HEADER}span.text=\"heart\" => type=O\n"),
        );
        let corrected = scratch.run_with_stdin(&tagged, "correct apply rules");
        scratch
            .write("gold", text)
            .write("corrected", corrected.expect_success());
        for arguments in ["eval corrected --json", "eval gold corrected --json"] {
            assert_eq!(
                get_outer(scratch.run(arguments).parse_json())["recall"],
                0.8
            );
        }
    }
    let (_, scores) = train_tag_and_score(&scratch, &two_layers, "--label-column 4");
    assert_eq!(
        (list_scored_types(&scores), &scores["f1"]),
        (vec!["part"], &1.0.into())
    );
}

#[test]
fn training_on_tagged_output_stops_until_the_gold_column_is_named() {
    let tagged =
        append_gold_as_prediction(&build_corpus()).replacen("B-person B-person", "B-person O", 1);
    let scratch = Scratch::new();
    scratch
        .run_with_stdin(&tagged, "train - -o model")
        .expect_failure(1, &["line 1", "columns 3", "and 4", "--label-column"]);
    let outcome = scratch.run_with_stdin(&tagged, "train - -o model --label-column 3");
    assert_contains_all(&outcome.stderr, &["features in 2; label in 3"]);
    assert_eq!(
        scratch
            .run_with_stdin(build_corpus(), "tag model")
            .expect_success(),
        append_gold_as_prediction(&build_corpus())
    );
}

#[test]
fn tagged_conllu_is_valid_and_can_be_scored_and_corrected() {
    for (key, options) in [("ner", ""), ("name", "--label-column name")] {
        let text = rewrite_rows(|number, word, pos, label| {
            let range = if number == 1 {
                "1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n"
            } else {
                ""
            };
            format!("{range}{number}\t{word}\t_\t{pos}\t_\t_\t0\tdep\t_\t{key}={label}")
        });
        let scratch = Scratch::new();
        let (tagged, scores) = train_tag_and_score(&scratch, &text, options);
        let mut rows = tagged.lines().filter(|row| !row.is_empty());
        assert!(rows.all(|row| row.split('\t').count() == 10));
        assert_eq!(list_scored_types(&scores), ["organ", "person"]);
        assert_eq!(scores["f1"], 1.0);

        scratch.write(
            "rules",
            format!("{RULE_FILE_HEADER}span.text=\"heart\" => type=O\n"),
        );
        let corrected = scratch.run_with_stdin(&tagged, "correct apply rules");
        assert_contains_all(
            corrected.expect_success(),
            &[&format!("\t{key}=B-organ|Predicted=O\n")],
        );
        assert_eq!(
            scratch
                .run_with_stdin(corrected.expect_success(), "eval - --json")
                .parse_json()["recall"],
            0.8
        );
    }
}

#[test]
fn a_misc_key_that_is_not_read_is_named_with_its_flag() {
    let text = "1\tAda\t_\tPROPN\t_\t_\t0\troot\t_\tname=B-PER\n";
    let outcome = Scratch::new().run_with_stdin(text, "convert --to columns");
    assert_eq!(outcome.expect_success(), "Ada\tPROPN\n\n");
    assert_contains_all(&outcome.stderr, &["line 1", "--label-column name"]);
}

#[test]
fn training_rejects_a_label_map_that_matches_no_label() {
    Scratch::new()
        .run_with_stdin(
            build_corpus(),
            "train - -o model --label-map B-gene=B-protein",
        )
        .expect_failure(2, &["label map has no effect"]);
}
