use serde_json::json;

use crate::scratch::{Scratch, assert_contains_all};

fn write_sailing_table() -> Scratch {
    let scratch = Scratch::new();
    for name in [
        "train.csv",
        "test.csv",
        "format-1.rules",
        "format-1.predictions.csv",
    ] {
        scratch.copy_fixture(&format!("sailing/{name}"), name);
    }
    scratch
}

#[test]
fn prints_rules_and_the_accuracy_that_the_predictions_have() {
    let scratch = write_sailing_table();
    let command = "ripper train.csv --set crew --test test.csv -x 5";
    assert_contains_all(
        scratch.run(command).expect_success(),
        &[
            "(crew ~ skipper)",
            "otherwise => stay",
            "Cross-validation accuracy",
            "Test accuracy",
            "precision",
        ],
    );
    let report = scratch
        .run(&format!("{command} --json --predictions out.csv"))
        .parse_json();
    let answers = scratch.read("out.csv");
    let is_correct = |line: &&str| line.split(',').nth(1) == line.split(',').nth(4);
    let correct_count = answers.lines().filter(is_correct).count();
    assert!(correct_count > 20);
    assert_eq!(report["accuracy"], json!(correct_count as f64 / 30.0));
    assert_eq!(
        (&report["accuracy_on"], &report["cross_validation"]["rows"]),
        (&json!("test"), &json!(150.0))
    );
    let rules = report["rules"].as_array().unwrap();
    assert_eq!(
        rules
            .iter()
            .map(|rule| rule["covered"].as_f64().unwrap())
            .sum::<f64>(),
        150.0
    );
    assert_eq!(
        scratch
            .run(&format!("{command} --json --threads 1"))
            .parse_json(),
        report
    );
}

#[test]
fn rules_saved_in_format_1_predict_as_they_did() {
    let scratch = write_sailing_table();
    let outcome = scratch.run("ripper --load format-1.rules --test test.csv --predictions -");
    assert_eq!(
        outcome.expect_success(),
        scratch.read("format-1.predictions.csv")
    );
}

#[test]
fn loaded_rules_predict_like_learned_rules_including_unlabelled_rows() {
    let scratch = write_sailing_table();
    let fresh = scratch
        .run("ripper train.csv --set crew -P --test test.csv --save my.rules --predictions -");
    assert_eq!(
        scratch
            .run("ripper --load my.rules --test test.csv --predictions -")
            .expect_success(),
        fresh.expect_success()
    );
    let new = "Tomorrow\ncrew;wind;sky;temperature\ndog skipper;15,5;fog;12\n";
    assert_contains_all(
        scratch
            .run_with_stdin(new, "ripper --load format-1.rules --test - --predictions -")
            .expect_success(),
        &["\n1,race,0."],
    );
    assert!(
        scratch
            .run_with_stdin(new, "ripper train.csv --test - --json")
            .parse_json()["accuracy"]
            .is_null()
    );
}

#[test]
fn every_format_and_encoding_gives_the_same_rules() {
    let scratch = write_sailing_table();
    let csv = scratch.read("train.csv");
    let rows = csv.split_once('\n').unwrap().1.replace(",,", ",?,");
    let quote = |row: &str| format!("'{}'\n", row.replace(',', "','")).replace("'?'", "?");
    let header = "@relation r\n@attribute sky string\n@attribute wind real\n@attribute temperature real\n\
                  @attribute crew string\n@attribute plan string\n@data\n";
    let dutch = format!(
        "\u{feff}Zeilen;;;;\n{}",
        csv.replace(',', ";").replace('.', ",")
    )
    .replace('\n', "\r\n");
    scratch
        .write("weka", header.to_owned() + &rows.lines().map(quote).collect::<String>())
        .write("dutch.csv", Vec::from_iter(dutch.encode_utf16().flat_map(u16::to_le_bytes)))
        .write("c45.data", &rows)
        .write("c45.names", "plan.\nsky: symbolic.\nwind: continuous.\ntemperature: continuous.\ncrew: set.\nplan: symbolic.");
    let expected = scratch
        .run("ripper train.csv --set crew --json")
        .parse_json();
    for table in [
        "weka --set crew",
        "dutch.csv --set 4",
        "c45.data",
        "c45.names",
        "c45",
    ] {
        assert_eq!(
            scratch.run(&format!("ripper {table} --json")).parse_json(),
            expected,
            "{table}"
        );
    }
}

#[test]
fn options_reach_the_learner() {
    let scratch = write_sailing_table();
    let rules = |options: &str| {
        scratch
            .run(&format!("ripper train.csv --set crew --json {options}"))
            .parse_json()["rules"]
            .take()
    };
    assert_eq!(rules("--max-rules 1").as_array().unwrap().len(), 2);
    assert_eq!(rules("--first cruise")[0]["class"], "cruise");
    assert_eq!(rules("--first race")[0]["class"], "race");
    assert_eq!(rules("--commonest-first")[0]["class"], "stay");
    let plain = rules("");
    for options in [
        "-P",
        "-N 100",
        "--max-conditions 1",
        "--max-total-conditions 2",
        "--loss-ratio 0.01",
        "--weight 3",
        "--ignore wind",
        "-c sky",
    ] {
        assert_ne!(rules(options), plain, "{options}");
    }
}

#[test]
fn formulas_are_escaped_in_predictions() {
    let table = "kind,plan\n".to_owned() + &"a,=1+1\nb,-1\nb,-1\n".repeat(9);
    let outcome = Scratch::new().run_with_stdin(table, "ripper - --predictions -");
    assert_contains_all(outcome.expect_success(), &["\n1,'=1+1,", "\n2,-1,"]);
}

#[test]
fn errors_have_file_and_line_and_leave_outputs_unchanged() {
    let scratch = write_sailing_table();
    let saved = scratch.read("format-1.rules");
    scratch
        .write("latin.csv", b"a,b\ncaf\xe9,x\nthee,y\n")
        .write("vague.csv", "a;b\n1,234;x\n5;y\n")
        .write("prose.data", "1,x\n2,x\n")
        .write("prose.names", "About this table.\nIt is small.\n")
        .write("newer.rules", saved.replacen('1', "2", 1));
    for (arguments, code, parts) in [
        (
            "latin.csv --save format-1.rules",
            1,
            &["latin.csv, line 2", "--encoding"][..],
        ),
        ("vague.csv", 1, &["vague.csv, line 2", "--decimal"]),
        ("prose.data", 1, &["prose.names, line 2", "--format csv"]),
        (
            "train.csv --test vague.csv",
            1,
            &["vague.csv", "no column \"sky\""],
        ),
        (
            "--load newer.rules",
            1,
            &["newer.rules, line 1", "format \"2\""],
        ),
        ("--load train.csv", 1, &["not a saved rule set"]),
        ("train.csv -x 151", 1, &["150 rows"]),
        ("train.csv --first swim", 2, &["\"swim\"", "\"race\""]),
        ("train.csv --loss-ratio 0", 2, &["loss ratio"]),
        ("train.csv --save train.csv", 2, &["both input and output"]),
        (
            "prose.data --save prose.names",
            2,
            &["both input and output"],
        ),
        (
            "train.csv --save out --predictions ./out",
            2,
            &["the same file"],
        ),
        ("--load format-1.rules -P", 2, &["--no-prune"]),
        ("absent.csv", 3, &["absent.csv"]),
    ] {
        scratch
            .run(&format!("ripper {arguments}"))
            .expect_failure(code, parts);
    }
    assert_eq!(scratch.read("format-1.rules"), saved);
    for arguments in [
        "latin.csv --encoding latin1",
        "vague.csv --decimal comma",
        "prose.data --format csv",
    ] {
        assert_contains_all(
            scratch.run(&format!("ripper {arguments}")).expect_success(),
            &["otherwise"],
        );
    }
}

#[test]
fn codes_with_leading_zeros_are_distinct() {
    let scratch = Scratch::new();
    scratch.write(
        "codes.csv",
        format!("zip,area\n{}", "0123,a\n123,b\n".repeat(20)),
    );
    let outcome = scratch.run("ripper codes.csv --test codes.csv --json");
    assert_eq!(outcome.parse_json()["accuracy"], json!(1.0));
    assert_contains_all(&outcome.stderr, &["1 nominal", "use --numeric"]);
}

#[test]
fn non_tabular_file_is_reported() {
    let scratch = Scratch::new();
    scratch.write("book.xlsx", b"PK\x03\x04\x14\0").write(
        "rows.jsonl",
        "{\"sky\":\"sun\",\"plan\":\"sail\"}\n".repeat(3),
    );
    scratch
        .run("ripper book.xlsx")
        .expect_failure(1, &["Excel", "as CSV"]);
    scratch
        .run("ripper rows.jsonl")
        .expect_failure(1, &["this is JSON"]);
}
