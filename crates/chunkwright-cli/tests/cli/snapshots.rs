//! Snapshots of the help texts and of common messages. After an intended change, update them with
//! `INSTA_UPDATE=always cargo test -p chunkwright-cli snapshots`, and review the diff.
//!
//! clap is built without `wrap_help`, so the terminal width has no effect, and insta ignores line endings.

use crate::samples::{build_corpus, train_model};
use crate::scratch::Scratch;

/// Removes what differs between operating systems: the executable's suffix and the text of OS errors.
fn normalise_output(text: &str) -> String {
    let normalise_line = |line: &str| match line.rsplit_once(": ") {
        Some((context, cause)) if cause.contains("(os error ") => {
            format!("{context}: [OS error]\n")
        }
        _ => format!(
            "{}\n",
            line.trim_end().replace("chunkwright.exe", "chunkwright")
        ),
    };
    text.lines().map(normalise_line).collect()
}

/// Snapshots the help of `command` and, recursively, of every subcommand that it lists.
fn assert_help_snapshots(scratch: &Scratch, command: &str) {
    let help = normalise_output(scratch.run(&format!("{command} --help")).expect_success());
    insta::assert_snapshot!(format!("help{}", command.replace(' ', "_")), help);
    let (_, list) = help.split_once("Commands:\n").unwrap_or_default();
    let names = list
        .lines()
        .map_while(|line| line.split_whitespace().next());
    for name in names.filter(|&name| name != "help") {
        assert_help_snapshots(scratch, &format!("{command} {name}"));
    }
}

/// The standard error and the exit code of each command line.
fn record_transcript(scratch: &Scratch, command_lines: &[&str]) -> String {
    let record = |arguments: &&str| {
        let outcome = scratch.run(arguments);
        let (stderr, code) = (normalise_output(&outcome.stderr), outcome.code.unwrap());
        format!("$ chunkwright {arguments}\n{stderr}[exit code {code}]\n\n")
    };
    command_lines.iter().map(record).collect()
}

#[test]
fn help_texts_match_snapshots() {
    assert_help_snapshots(&Scratch::new(), "");
}

#[test]
fn usage_errors_match_snapshot() {
    let scratch = Scratch::new();
    scratch.write("train", build_corpus());
    let command_lines = [
        "trian train",
        "train train",
        "train train -o train",
        "train train -o model -q --learner svm",
        "train train -o model -q -k 3",
        "train train -o model -q --c1 much",
        "train train -o model -q --tau-min 3",
        "train train -o model -q --label-map LOC=place",
        "correct learn train -q --mode tokens --caution 1",
        "eval - -",
        "eval train --confidence 95",
        "convert train --to brat",
        "timbl -f train",
        "timbl -f train -t train -a2",
        "timbl -f train -t train -X tree.xml",
        "tune train -a IB2",
    ];
    insta::assert_snapshot!("usage_errors", record_transcript(&scratch, &command_lines));
}

#[test]
fn input_errors_match_snapshot() {
    let scratch = train_model("");
    let model = std::fs::read(scratch.path("model")).unwrap();
    scratch
        .write("truncated", &model[..100])
        .write("latin1", b"caf\xe9 NN O\n")
        .write(
            "ragged",
            "the DT O\nleft JJ B-organ\nlung I-organ\nfails VB O\n",
        )
        .write("words", "the\nliver\nfails\n\nher\nheart\nrests\n")
        .write("other", build_corpus().replace("liver", "spleen"))
        .write("ill-formed", "the O\nliver I-organ\nand O\nheart B-organ\n")
        .write("empty", "")
        .write("table", "a,x,P\nb,Q\n")
        .write("folds", "missing\n")
        .write("one-class.csv", "size,class\n1,yes\n2,yes\n");
    let command_lines = [
        "train missing -o new",
        "train train -o missing/new",
        "train latin1 -o new",
        "train ragged -o new",
        "train empty -o new",
        "tag train train",
        "tag truncated train",
        "tag model words -q",
        "eval train other -q",
        "validate ill-formed --scheme iob2",
        "timbl -f table -t table",
        "timbl -f latin1 -t latin1",
        "timbl -i model -t table",
        "timbl -f folds -t cross_validate",
        "ripper one-class.csv -q",
        "ripper one-class.csv -q --class outcome",
    ];
    insta::assert_snapshot!("input_errors", record_transcript(&scratch, &command_lines));
}
