use crate::scratch::{Scratch, assert_contains_all};

const COLUMNS: &str =
    "-DOCSTART- O\n\nZoë B-PER\nKing I-PER\nBo B-PER\n, O\n=1+1 O\n. O\n\nYes O\n\n";

#[test]
fn every_format_round_trips_to_columns() {
    let scratch = Scratch::new();
    let columns = COLUMNS.replace("=1+1", "said");
    scratch.write("in", &columns);
    for (arguments, file) in [
        ("", "a.csv"),
        ("--output-separator semicolon", "b.csv"),
        ("", "a.conllu"),
        ("--scheme bilou", "a.jsonl"),
        ("--to jsonl-spans", "b.jsonl"),
        ("--to brat", "directory"),
    ] {
        scratch
            .run(&format!("convert in {arguments} -o {file}"))
            .expect_success();
        let back = scratch.run(&format!(
            "convert {file} --scheme iob2 --output-separator space"
        ));
        assert_eq!(back.expect_success(), columns, "{file}");
    }
    assert_eq!(
        scratch.read("directory/document-1.ann"),
        "T1\tPER 0 8\tZoë King\nT2\tPER 9 11\tBo\n"
    );
    scratch.run("convert directory -o c.jsonl").expect_success();
    assert_contains_all(
        &scratch.read("c.jsonl"),
        &[r#"{"start":9,"end":11,"label":"PER","text":"Bo","id":"T2"}"#],
    );
}

#[test]
fn converting_to_io_warns_of_merged_chunks() {
    let outcome = Scratch::new().run_with_stdin(COLUMNS, "convert --scheme io");
    assert_eq!(outcome.expect_success(), COLUMNS.replace("B-", "I-"));
    assert_contains_all(
        &outcome.stderr,
        &["warning: standard input, line 5: IO merges 1 chunk"],
    );
}

#[test]
fn conllu_changes_only_in_its_labels() {
    let text = "# text = al\n1-2\tal\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\ta\tADP\t_\t_\t2\tcase\t_\tNER=B-X\n2\tel\tel\tDET\t_\t_\t0\troot\t_\t_\n\n";
    assert_eq!(
        Scratch::new()
            .run_with_stdin(text, "convert --scheme bioes")
            .expect_success(),
        text.replace("B-X", "S-X")
    );
    let unlabelled = "# c\n1\ta\tb\t_\t_\t_\t_\t_\t_\t_\n";
    assert_eq!(
        Scratch::new()
            .run_with_stdin(unlabelled, "convert")
            .expect_success(),
        unlabelled
    );
}

#[test]
fn text_is_tokenised() {
    assert_eq!(
        Scratch::new()
            .run_with_stdin("Dr. Bo left. Why?", "convert --format text")
            .expect_success(),
        "Dr.\nBo\nleft\n.\n\nWhy\n?\n\n"
    );
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let scratch = Scratch::new();
    scratch
        .write("out", "old")
        .write("brat/a.txt", "Paris-based")
        .write("brat/a.ann", "T1\tLOC 0 50\tParis\n");
    scratch
        .run("convert brat -o out")
        .expect_failure(1, &["a.ann, line 1", "use --drop-bad-spans"]);
    for arguments in [
        "brat/a.ann -o brat/a.txt",
        "brat --to brat -o brat/",
        "brat/a.ann --to brat -o brat",
    ] {
        scratch
            .run(&format!("convert --drop-bad-spans {arguments}"))
            .expect_failure(2, &["both input and output"]);
    }
    assert_eq!(
        [scratch.read("out"), scratch.read("brat/a.txt")],
        ["old", "Paris-based"]
    );
    scratch
        .run_with_stdin(COLUMNS, "convert --to brat")
        .expect_failure(2, &["directory"]);
    scratch
        .run_with_stdin(COLUMNS, "convert -o missing/out")
        .expect_failure(3, &["cannot write missing/out"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    let outcome = scratch
        .write("in", COLUMNS)
        .run_with_closed_stdout("convert in -q");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
}
