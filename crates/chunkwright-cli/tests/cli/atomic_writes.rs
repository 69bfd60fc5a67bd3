//! Every command writes its files atomically and never overwrites an input.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::samples::{RULE_FILE_HEADER, append_gold_as_prediction, build_corpus, train_model};
use crate::scratch::Scratch;

/// Each way to write a file, with the input that it must not destroy.
const WRITERS: [(&str, &str); 15] = [
    ("train train -o OUT", "train"),
    ("train train --from model -o OUT", "model"),
    ("tag model train -o OUT", "train"),
    ("explain model train --word liver -o OUT", "model"),
    ("inspect model -o OUT", "model"),
    ("correct learn tagged -o OUT", "tagged"),
    ("correct apply rules tagged -o OUT", "rules"),
    ("correct apply rules tagged --changes OUT", "tagged"),
    ("eval tagged --html OUT", "tagged"),
    ("compare tagged tagged -o OUT", "tagged"),
    ("convert train -o OUT", "train"),
    ("validate train -o OUT", "train"),
    ("timbl -f table -t table -o OUT", "table"),
    ("ripper table.csv --save OUT", "table.csv"),
    ("timbl -f table -I OUT", "table"),
];

fn prepare_inputs() -> Scratch {
    let scratch = train_model("--features paper");
    scratch
        .write("tagged", append_gold_as_prediction(&build_corpus()))
        .write(
            "rules",
            format!("{RULE_FILE_HEADER}span.text=heart => type=pump\n"),
        )
        .write("table", "a,b,yes\nc,d,no\n")
        .write("table.csv", "sky,sail\nblue,yes\ngrey,no\n")
        .write("old", "old");
    scratch
}

fn read_contents(scratch: &Scratch) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let paths = fs::read_dir(scratch.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect()
}

fn get_mode(scratch: &Scratch, name: &str) -> u32 {
    fs::metadata(scratch.path(name))
        .unwrap()
        .permissions()
        .mode()
        & 0o777
}

#[test]
fn kill_or_full_disk_during_write_leaves_directory_unchanged() {
    let scratch = prepare_inputs();
    let before = read_contents(&scratch);
    for (command, _) in WRITERS {
        let command = command.replace("OUT", "old");
        // Exceeding the file size limit raises SIGXFSZ, or fails the write if that signal is ignored.
        let killed = scratch.run_shell(&format!("ulimit -c 0; ulimit -f 0; exec \"$0\" {command}"));
        assert_eq!(killed.code, None, "{command}: {killed:?}");
        let full = scratch.run_shell(&format!("trap '' XFSZ; ulimit -f 0; \"$0\" {command}"));
        full.expect_failure(3, &["old", "too large"]);
        assert!(read_contents(&scratch) == before, "{command}");
    }
}

#[test]
fn an_input_is_not_overwritten_under_any_name() {
    let scratch = prepare_inputs();
    for (command, input) in WRITERS {
        symlink(input, scratch.path("soft")).unwrap();
        fs::hard_link(scratch.path(input), scratch.path("hard")).unwrap();
        let before = read_contents(&scratch);
        for name in [input, "soft", "hard"] {
            scratch
                .run(&command.replace("OUT", name))
                .expect_failure(2, &["both input and output"]);
        }
        assert!(read_contents(&scratch) == before, "{command}");
        scratch.run_shell("rm soft hard").expect_success();
    }
}

#[test]
fn redirected_input_is_not_overwritten() {
    let scratch = prepare_inputs();
    for script in [
        "-o train < train",
        "train >> train",
        "train -o /dev/stdout >> train",
    ] {
        let outcome = scratch.run_shell(&format!("\"$0\" tag model {script}"));
        outcome.expect_failure(2, &["both input and output"]);
    }
    assert_eq!(scratch.read("train"), build_corpus());
}

#[test]
fn devices_and_pipes_are_written_and_not_replaced() {
    let (scratch, tagged) = (prepare_inputs(), append_gold_as_prediction(&build_corpus()));
    assert_eq!(
        scratch
            .run("tag model train -o /dev/stdout")
            .expect_success(),
        tagged
    );
    scratch
        .run_shell("\"$0\" tag model train -o /dev/stdout >> old")
        .expect_success();
    assert_eq!(scratch.read("old"), format!("old{tagged}"));
    assert_eq!(scratch.run("train train -o /dev/null").expect_success(), "");
    scratch
        .run("tag model train -o /dev/full")
        .expect_failure(3, &["/dev/full", "No space"]);
    let piped = "mkfifo pipe; \"$0\" train train -o pipe & \"$0\" tag pipe train && test -p pipe";
    assert_eq!(scratch.run_shell(piped).expect_success(), tagged);
}

#[test]
fn a_symbolic_link_stays_whether_or_not_its_target_exists() {
    let scratch = prepare_inputs();
    for (link, target) in [("link", "old"), ("dangling", "new")] {
        symlink(target, scratch.path(link)).unwrap();
        scratch
            .run(&format!("tag model train -o {link}"))
            .expect_success();
        assert!(scratch.path(link).is_symlink());
        assert_eq!(
            scratch.read(target),
            append_gold_as_prediction(&build_corpus())
        );
    }
    symlink("loop", scratch.path("loop")).unwrap();
    scratch
        .run("tag model train -o loop")
        .expect_failure(3, &["loop"]);
    scratch
        .run("tag model train -o directory/")
        .expect_failure(3, &["directory/"]);
}

#[test]
fn permissions_are_kept_and_respected() {
    let scratch = prepare_inputs();
    let set = |mode| fs::set_permissions(scratch.path("old"), Permissions::from_mode(mode));
    set(0o444).unwrap();
    scratch
        .run("train train -o old")
        .expect_failure(3, &["old", "read-only"]);
    assert_eq!(scratch.read("old"), "old");
    set(0o600).unwrap();
    scratch.run("train train -o old").expect_success();
    scratch
        .run_shell("umask 027; \"$0\" train train -o new")
        .expect_success();
    assert_eq!(
        [get_mode(&scratch, "old"), get_mode(&scratch, "new")],
        [0o600, 0o640]
    );
}
