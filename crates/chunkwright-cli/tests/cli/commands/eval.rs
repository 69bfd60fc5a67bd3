use crate::scratch::{Outcome, Scratch, assert_contains_all};

/// One correct chunk, and one error of each kind.
const TAGGED: &str = "Ada B-PER B-PER\n<script>alert(1)</script> B-PER O\nsaw O B-LOC\n\nNew B-LOC B-LOC\nYork I-LOC O\nRome B-LOC B-</style>\n";

#[test]
fn one_file_two_files_and_standard_input_give_the_same_scores() {
    let scratch = Scratch::new();
    scratch.write("tagged", "a B-X B-X\nb I-X I-X\n\nc B-Y O\nd B-Y B-Z\n");
    scratch.write("gold", "-DOCSTART- O\n\na B-X\nb I-X\n\nc B-Y\nd B-Y");
    scratch.write("predicted", "a\tB-X\r\nb\tE-X\r\n\r\nc\tO\r\nd\tS-Z\r\n");
    scratch.write(
        "sheet.csv",
        "sentence,word,predicted,gold\n1,a,B-X,B-X\n1,b,I-X,I-X\n2,c,O,B-Y\n2,d,B-Z,B-Y\n",
    );
    for outcome in [
        scratch.run("eval tagged --json"),
        scratch.run("eval gold predicted --json"),
        scratch.run("eval gold tagged --json"),
        scratch.run("eval sheet.csv --gold-column gold --predicted-column -2 --json"),
        scratch.run_with_stdin(scratch.read("tagged"), "eval - --json"),
    ] {
        let scores = outcome.parse_json();
        let figures = ["precision", "recall", "f1", "tokens", "sentences"]
            .map(|name| scores[name].as_f64().unwrap());
        assert_eq!(figures, [0.5, 1.0 / 3.0, 0.4, 4.0, 2.0]);
        assert_eq!(scores["by_type"]["Z"]["f1"], 0.0);
        assert_eq!(scores["by_type"]["X"]["interval"]["high"], 1.0);
    }
}

#[test]
fn the_table_has_intervals_that_no_thread_count_changes() {
    let scratch = Scratch::new();
    scratch.write("tagged", TAGGED);
    let outcome = scratch.run("eval tagged --threads 1");
    assert_contains_all(
        outcome.expect_success(),
        &[
            "90% interval",
            "all types",
            "25.00",
            "conlleval",
            "6 tokens in 2 sentences",
        ],
    );
    assert_contains_all(
        &outcome.stderr,
        &["tagged: 3 columns separated by space; token in 1; gold in 2; prediction in 3"],
    );
    let quiet = scratch.run("eval tagged --threads 3 -q");
    assert_eq!(
        (quiet.expect_success(), quiet.stderr.as_str()),
        (outcome.expect_success(), "")
    );
    assert!(
        !scratch
            .run("eval tagged --no-bootstrap")
            .expect_success()
            .contains("interval")
    );
}

#[test]
fn ill_formed_chunks_are_counted_and_strict_mode_leaves_them_out() {
    let text = "a B-X I-X\nb O O\nc B-X B-X\n";
    let lenient = Scratch::new()
        .run_with_stdin(text, "eval - --json")
        .parse_json();
    assert_eq!(
        (&lenient["f1"], &lenient["ill_formed"]["predicted"]),
        (&1.0.into(), &1.into())
    );
    let strict = Scratch::new()
        .run_with_stdin(text, "eval - --json --strict --scheme iob2")
        .parse_json();
    assert_eq!(
        (&strict["recall"], &strict["mode"]),
        (&0.5.into(), &"strict".into())
    );
}

#[test]
fn plain_labels_and_spans_are_scored_too() {
    let scratch = Scratch::new();
    let tags = scratch
        .run_with_stdin("a IN IN\nb S NN\n", "eval - --json")
        .parse_json();
    assert_eq!(
        (&tags["accuracy"], &tags["mode"]),
        (&0.5.into(), &"tokens".into())
    );
    let record = r#"{"text":"Ada met Bo","spans":[[0,3,"P"],[8,10,"P"]],"predicted":[[0,3,"P"]]}"#;
    assert_eq!(
        scratch.run_with_stdin(record, "eval - --json").parse_json()["recall"],
        0.5
    );
}

#[test]
fn html_shows_each_error_kind_and_escapes_markup() {
    let scratch = Scratch::new();
    scratch
        .write("tagged", TAGGED)
        .run("eval tagged --html page.html")
        .expect_success();
    let page = scratch.read("page.html");
    assert_contains_all(
        &page,
        &[
            "Confusion",
            "Filter by type",
            "alert(1)",
            "<mark>New York <small>LOC",
        ],
    );
    for kind in ["missed", "spurious", "boundary", "type"] {
        assert_eq!(page.matches(&format!("<b>{kind}</b>")).count(), 1);
    }
    assert!(!page.contains("<script"));
    assert_eq!(
        page.matches("</style>").count(),
        page.matches("<style>").count()
    );
    assert_eq!(scratch.run("eval tagged --html -").expect_success(), page);
}

#[test]
fn the_page_stays_small_with_very_many_types_and_long_tokens() {
    let rows = String::from_iter((0..3_000).map(|number| format!("a B-{number} O\n\n")));
    let text = format!("{} B-0 O\n\n{rows}", "x".repeat(5_000));
    let outcome = Scratch::new().run_with_stdin(text, "eval - --no-bootstrap --html -");
    assert_contains_all(
        outcome.expect_success(),
        &["(rarer types)", "561 of 3001 errors", "xx…"],
    );
}

#[test]
fn misaligned_files_are_rejected_with_a_hint() {
    let scratch = Scratch::new();
    scratch
        .write("gold", "a B-X\nb O\n")
        .write("short", "a B-X\n")
        .write("other", "a B-X\nc O\n");
    scratch
        .run("eval gold short")
        .expect_failure(1, &["gold, line 2", "short, line 1"]);
    scratch
        .run("eval gold other")
        .expect_failure(1, &["\"b\"", "\"c\"", "use --by-position"]);
    assert_eq!(
        scratch
            .run("eval gold other --by-position --json")
            .parse_json()["f1"],
        1.0
    );
    scratch
        .run("eval gold")
        .expect_failure(1, &["a gold and a predicted label"]);
    scratch
        .run_with_stdin("", "eval -")
        .expect_failure(1, &["standard input: there are no tokens"]);
    scratch
        .run_with_stdin(b"a O O\n\xe9 O O\n", "eval -")
        .expect_failure(1, &["line 2", "use --encoding"]);
    scratch
        .run_with_stdin("a B-X B-X\nb O 0\n", "eval -")
        .expect_failure(1, &["use --label-map"]);
    scratch
        .run_with_stdin("a B-X B-X\nb O 0\n", "eval - --label-map 0=O")
        .expect_success();
    scratch.run("eval missing").expect_failure(3, &["missing"]);
    scratch
        .run("eval - -")
        .expect_failure(2, &["standard input"]);
    scratch
        .run("eval gold gold --confidence 95")
        .expect_failure(2, &["0.95"]);
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = Scratch::new();
    scratch.write("tagged", TAGGED);
    for arguments in ["eval tagged -o ./tagged", "eval tagged --html tagged"] {
        scratch
            .run(arguments)
            .expect_failure(2, &["both input and output"]);
    }
    let redirected = std::fs::File::open(scratch.path("tagged")).unwrap();
    Outcome::capture(scratch.command("eval - -o tagged").stdin(redirected))
        .expect_failure(2, &["both input and output"]);
    scratch
        .run("eval tagged -o x --html x")
        .expect_failure(2, &["different files"]);
    assert_eq!(scratch.read("tagged"), TAGGED);
}
