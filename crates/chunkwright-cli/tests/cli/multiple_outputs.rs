//! A closed pipe or a shared path on one output never truncates another output.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;

use crate::samples::{RULE_FILE_HEADER, append_gold_as_prediction, build_corpus};
use crate::scratch::{Outcome, Scratch, assert_contains_all};

/// Every output that goes to a pipe below is larger than its buffer, or is flushed before a file is written.
fn prepare_inputs() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("train", build_corpus())
        .write("small", append_gold_as_prediction(&build_corpus()))
        .write(
            "tagged",
            append_gold_as_prediction(&build_corpus()).repeat(300),
        )
        .write(
            "rules",
            format!("{RULE_FILE_HEADER}span.text=heart => type=pump\n"),
        )
        .write("table", "a,b,yes\nc,d,no\n")
        .write("list", "-t table -o -\n-t table -k3 -o file\n")
        .write("table.csv", "sky,sail\nblue,yes\ngrey,no\n");
    scratch
}

fn open_closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn a_file_is_complete_although_standard_output_and_standard_error_are_closed() {
    let scratch = prepare_inputs();
    for arguments in [
        "correct apply rules tagged -o file --changes -",
        "correct apply rules tagged -o file --changes /dev/stdout",
        "correct apply rules tagged -o file --changes /dev/stderr",
        "correct apply rules tagged --changes file",
        "correct apply rules small -o /dev/stdout --changes file",
        "correct learn small -o file",
        "eval small --samples 9 --html - -o file",
        "eval small --samples 9 --html file",
        "compare small small --samples 9 -o file",
        "convert small -o file",
        "train train --features paper -o file",
        "ripper table.csv --save - --predictions file",
        "ripper table.csv --save file --predictions -",
        "timbl -f table -t table -W - -o file",
        "timbl -f table -t table -I /dev/stdout -o file",
        "timbl -f table -W - -I file",
        "timbl -f table -t @list",
    ] {
        let status = scratch.command(arguments).output().unwrap().status;
        assert!(status.success(), "{arguments}");
        let expected = fs::read(scratch.path("file")).unwrap();
        scratch.write("file", "old");
        let mut command = scratch.command(arguments);
        command
            .stdout(open_closed_pipe())
            .stderr(open_closed_pipe());
        assert_eq!(Outcome::capture(&mut command).code, Some(0), "{arguments}");
        assert!(
            fs::read(scratch.path("file")).unwrap() == expected,
            "{arguments}"
        );
    }
}

#[test]
fn the_labels_are_complete_when_head_reads_one_change() {
    let scratch = prepare_inputs();
    scratch.write("fixed", "old");
    let outcome =
        scratch.run_shell("\"$0\" correct apply rules tagged -o fixed --changes - | head -1");
    assert_eq!(outcome.expect_success().lines().count(), 1);
    assert_contains_all(&outcome.stderr, &["labels changed: 1200"]);
    let expected = scratch
        .read("tagged")
        .replace("heart NN B-organ B-organ", "heart NN B-organ B-pump");
    assert!(scratch.read("fixed") == expected);
}

#[test]
fn infinite_input_stops_when_all_outputs_are_closed() {
    let scratch = prepare_inputs();
    for outputs in ["", "--changes /dev/fd/3 3>&4"] {
        let script = format!(
            "{{ yes 'heart B-organ\n' | {{ timeout 60 \"$0\" correct apply rules {outputs}; echo $? > code; }} | head -1; }} 4>&2"
        );
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_chunkwright")]);
        let outcome = Outcome::capture(
            command
                .current_dir(scratch.path(""))
                .stderr(open_closed_pipe()),
        );
        assert_eq!(
            (outcome.expect_success(), scratch.read("code").as_str()),
            ("heart B-pump\n", "0\n")
        );
    }
}

#[test]
fn error_after_closed_pipe_is_reported() {
    let scratch = prepare_inputs();
    scratch
        .write("ragged", scratch.read("tagged").repeat(9) + "one\n")
        .write("file", "old");
    scratch
        .run_with_closed_stdout("correct apply rules ragged -o file --changes - --threads 1")
        .expect_failure(1, &["ragged"]);
    assert_eq!(scratch.read("file"), "old");
}

#[test]
fn two_outputs_cannot_be_one_file_under_any_names() {
    let scratch = prepare_inputs();
    scratch.write("directory/other", "");
    symlink("file", scratch.path("link")).unwrap();
    for exists in [false, true] {
        if exists {
            scratch.write("file", "old");
        }
        for command in [
            "correct apply rules small -o file --changes OTHER",
            "eval small -o file --html OTHER",
            "ripper table.csv --save file --predictions OTHER",
            "timbl -f table -t table -o file -W OTHER",
            "timbl -f table -I file -W OTHER",
        ] {
            for other in ["file", "./file", "directory/../file", "link"] {
                scratch
                    .run(&command.replace("OTHER", other))
                    .expect_failure(2, &["file"]);
                let contents = fs::read_to_string(scratch.path("file")).ok();
                assert_eq!(contents.as_deref(), exists.then_some("old"), "{command}");
            }
        }
    }
}

#[test]
fn a_redirection_or_a_pipe_counts_as_an_output() {
    let scratch = prepare_inputs();
    for script in [
        "eval small --html file > file",
        "ripper table.csv --save /dev/stdout > file",
        "timbl -f table -t table -o file > file",
        "correct apply rules small --changes file > file",
        "correct apply rules small --changes /dev/stdout",
    ] {
        scratch
            .run_shell(&format!("\"$0\" {script}"))
            .expect_failure(2, &["same"]);
    }
    scratch
        .run_shell("\"$0\" eval small --html - > file")
        .expect_success();
    assert!(scratch.read("file").starts_with("<!DOCTYPE html>"));
    scratch
        .run("correct apply rules small -o /dev/null --changes /dev/null")
        .expect_success();
}

#[test]
fn timbl_rejects_colliding_outputs_before_it_writes_any() {
    let scratch = prepare_inputs();
    let table = scratch.read("table");
    scratch
        .write("a/fold", &table)
        .write("b/fold", &table)
        .write("folds", "a/fold\nb/fold\n")
        .write("same-name", "-t table\n-t table +vdb\n")
        .write("later-input", "-t table -o a/fold\n-t a/fold -o first\n")
        .write("earlier-input", "-t a/fold -o first\n-t table -o a/fold\n");
    let count_entries = || fs::read_dir(scratch.path("")).unwrap().count();
    let entry_count = count_entries();
    for (arguments, message) in [
        ("-f table -t @same-name", "same file, table.IB1.O.gr.k1.out"),
        ("-f folds -t cross_validate -O .", "same file, ./fold.cv"),
        ("-f table -t table -o out.% +%", "same file, out.%"),
        (
            "-f table -t table -a1 -I base -o base.wgt",
            "same file, base.wgt",
        ),
        ("-f table -t @later-input", "both input and output"),
        ("-f table -t @earlier-input", "both input and output"),
    ] {
        scratch
            .run(&format!("timbl {arguments}"))
            .expect_failure(2, &[message]);
        assert_eq!(
            (count_entries(), &scratch.read("a/fold")),
            (entry_count, &table)
        );
    }
}

#[test]
fn timbl_saves_once_for_a_list_of_tests_and_reads_weights_of_an_earlier_test() {
    let scratch = prepare_inputs();
    scratch.write(
        "list",
        "-t table -o first -W own\n-t table -o second -w own\n-t table -o third\n",
    );
    for _ in 0..2 {
        scratch
            .run("timbl -f table -t @list -I base -W weights")
            .expect_success();
    }
    scratch
        .run("timbl -i base -w weights -t table -o fourth")
        .expect_success();
    for name in ["first", "second", "third", "fourth"] {
        assert_eq!(scratch.read(name), "a,b,yes,yes\nc,d,no,no\n");
    }
}
