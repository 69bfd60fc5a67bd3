use std::process::Command;

use crate::scratch::{Outcome, Scratch, assert_contains_all};

const TRAIN: &str = "a,x,P\na,y,Q\nb,y,Q\nb,z,R\na,x,Q\nc,z,R\n";
const TEST: &str = "a,x,P\nb,x,Z\nd,d,R\n";

fn write_tables() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("train", TRAIN).write("test", TEST);
    scratch
}

/// The output file of a test with these flags.
fn run_and_read_output(scratch: &Scratch, flags: &str) -> String {
    scratch
        .run(&format!("timbl -t test -o out {flags}"))
        .expect_success();
    scratch.read("out")
}

#[test]
fn writes_votes_and_distances_under_the_default_name() {
    let scratch = write_tables();
    let outcome = scratch.run("timbl -f train -t test +vdb+di +%");
    assert_contains_all(
        outcome.expect_success(),
        &[
            "overall accuracy:        0.000000  (0/3), of which 1 exact matches \n",
            "There were 2 ties of which 0 (0.00%) were correctly resolved\n",
        ],
    );
    assert_eq!(
        scratch.read("test.IB1.O.gr.k1.out"),
        "a,x,P,Q { P 1.00000, Q 2.00000 }        0.0000000000000\n\
         b,x,Z,Q { P 1.00000, Q 2.00000, R 1.00000 }        0.45688765264106\n\
         d,d,R,Q { P 1.00000, Q 3.00000, R 2.00000 }        1.1671975704982\n"
    );
    assert_eq!(
        scratch.read("test.IB1.O.gr.k1.%"),
        "0\ntested 3 lines \ncorrect 0 lines \n"
    );
}

#[test]
fn default_output_name_encodes_the_flags() {
    let scratch = write_tables();
    scratch
        .write("in/train", TRAIN)
        .write("in/test", TEST)
        .write("results/note", "");
    for (flags, name) in [
        (
            "-t test -m M:I1 -L2 -w ig -k 3 -dED1 +x",
            "test.IB1.M:I1.L2.ig.k3.ED1.X.out",
        ),
        ("-q1 -t test -a TRIBL", "test.TRIBL-1.O.gr.k1.out"),
        ("-t test -a1 -w0", "test.IGTree.nw.out"),
        ("-t leave_one_out --sloppy", "train.LOO.O.gr.k1.out"),
        (
            "-P in -O results -t test -a3 -b2",
            "results/test.IB2.O.gr.k1.out",
        ),
    ] {
        scratch
            .run(&format!("timbl {flags} -f train"))
            .expect_success();
        assert!(scratch.path(name).exists(), "{name}");
    }
}

#[test]
fn output_fields_have_timbl_formats() {
    let scratch = write_tables();
    for (flags, part) in [
        (
            "+vdb+cf -G1:0.5",
            "a,x,P,Q [0.555556] { P 0.333333, Q 0.555556, R 0.111111 }\n",
        ),
        (
            "+vdb -k2 -dID",
            "a,x,P,Q { P 4.50360e+15, Q 4.50360e+15 }\n",
        ),
        ("+vdb -k3 --Beam=1", "a,x,P,Q { Q 3.00000 }\n"),
        ("-a1 +D +vdi+md", "d,d,R,Q        1.1671975704982 0:N\n"),
        ("+vk", "# k=2\t{ Q 1.00000, R 1.00000 }\n"),
        (
            "+vn -mO:I1",
            "# k=2, 4 Neighbor(s) at distance: \t0.71030991785715\n#\t-*-,y, -*-\n#\t-*-,z, -*-\n",
        ),
        ("+vn+db", "#\ta,x,{ P 1.00000, Q 1.00000 }\n"),
        ("-T1", "x,P,a,a\n"),
    ] {
        assert_contains_all(
            &run_and_read_output(&scratch, &format!("-f train {flags}")),
            &[part],
        );
    }
}

#[test]
fn class_without_true_positives_lowers_the_macro_average() {
    let scratch = write_tables();
    let outcome = scratch
        .write("test", "a,x,P\nb,z,R\n")
        .run("timbl -f train -t test +vcm+cs+s");
    assert!(
        outcome
            .expect_success()
            .starts_with("Scores per Value Class:")
    );
    assert_contains_all(
        outcome.expect_success(),
        &["macroav: 0.333333\n", "     P |      0      1      0 \n"],
    );
}

#[test]
fn saved_weights_and_models_give_the_same_predictions() {
    let scratch = write_tables();
    for (algorithm, flags) in [("-a0 -k2", "-mO:I1"), ("-a1", "-w2"), ("-a2 -q1", "-w0")] {
        let direct = run_and_read_output(&scratch, &format!("-f train +vdi {algorithm} {flags}"));
        scratch
            .run(&format!("timbl -f train -I base {algorithm} {flags}"))
            .expect_success();
        assert_eq!(
            run_and_read_output(&scratch, &format!("-i base +vdi {algorithm}")),
            direct
        );
    }
    assert_contains_all(
        &scratch.read("base.wgt"),
        &["# gr\n# Fea.\tWeight\n1\t0.456887652641058\n"],
    );
    assert_eq!(
        run_and_read_output(&scratch, "-f train +vdi -w base.wgt:sv"),
        run_and_read_output(&scratch, "-f train +vdi -w4")
    );
    scratch.write("own", "2 Ignore\r\n1 0.25\r\n");
    assert_contains_all(
        &run_and_read_output(&scratch, "-f train +vdi -w own"),
        &["d,d,R,Q        0.25000000000000\n"],
    );
}

#[test]
fn folds_and_lists_of_tests_each_get_their_output() {
    let scratch = write_tables();
    scratch
        .write("folds", "one\r\ntwo\n\nthree\n")
        .write("one", "a X\n")
        .write("two", "a Y\nb Z\n")
        .write("three", "b Z\n");
    scratch
        .run("timbl -f folds -t cross_validate -w0")
        .expect_success();
    assert_eq!(scratch.read("two.cv"), "a Y X\nb Z Z\n");
    assert_eq!(
        scratch.read("two.cv.%"),
        "50\ntested 2 lines \ncorrect 1 lines \n"
    );

    scratch
        .write("list", "-t test -k2 -o first\n-t train -mM\n")
        .run("timbl -f train -t @list")
        .expect_success();
    assert_eq!(
        scratch.read("first"),
        run_and_read_output(&scratch, "-f train -k2")
    );
    assert!(scratch.path("train.IB1.M.gr.k1.out").exists());
}

#[test]
fn exemplar_weights_divide_distances() {
    let scratch = Scratch::new();
    scratch
        .write("train", "a P 1\nb Q 4\n")
        .write("test", "c ?\n");
    assert_eq!(
        run_and_read_output(&scratch, "-f train -s1 +vdi"),
        "c ? Q        0.25000000000000\n"
    );
    scratch.write("test", "c ? 9\n");
    assert_eq!(
        run_and_read_output(&scratch, "-f train -s0 +vdi"),
        "c ? P        1.0000000000000\n"
    );
}

#[test]
fn other_encodings_are_read_and_written_back() {
    let scratch = Scratch::new();
    scratch
        .write("train", b"th\xe9 P\ncaf\xe9 Q\n")
        .write("test", b"caf\xe9 ?\n");
    scratch
        .run("timbl -f train -t test")
        .expect_failure(1, &["train, line 1", "--encoding"]);
    scratch
        .run("timbl -f train -t test -o out --encoding=latin1")
        .expect_success();
    assert_eq!(
        std::fs::read(scratch.path("out")).unwrap(),
        b"caf\xe9 ? Q\n"
    );
}

#[cfg(unix)]
#[test]
fn symlink_named_timbl_runs_the_subcommand() {
    let scratch = write_tables();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_chunkwright"), scratch.path("timbl")).unwrap();
    let mut command = Command::new(scratch.path("timbl"));
    command
        .args("-q 1 -a2 -f train -t test -o linked".split(' '))
        .current_dir(scratch.path(""));
    Outcome::capture(&mut command).expect_success();
    assert_eq!(
        scratch.read("linked"),
        run_and_read_output(&scratch, "-f train -a2 -q1")
    );
}

#[test]
fn output_is_written_when_stdout_is_closed() {
    let scratch = write_tables();
    scratch
        .run_with_closed_stdout("timbl -f train -t test -o out")
        .expect_success();
    assert_eq!(scratch.read("out").lines().count(), 3);
}

#[test]
fn invalid_flags_and_files_are_reported() {
    let scratch = write_tables();
    scratch
        .write("ragged", "a,x,P\nb,Q\n")
        .write("old", "# Status: complete\n")
        .write("short", "1 0.5\n")
        .write("empty", "\n");
    for (flags, code, part) in [
        (
            "-f train -t test -X tree.xml",
            2,
            "-X: this flag is not supported",
        ),
        ("-f train -t test --Treeorder=DO", 2, "not supported"),
        ("-f train -t test +vdb+p", 2, "\"p\" is not supported"),
        ("-f train -t test -mO:N1:M1", 2, "feature 1 has two metrics"),
        ("-f train -t test -a2", 2, "-q"),
        ("-f train -t test -q1", 2, "-q needs TRIBL"),
        ("-f missing -t test -mC:M1", 2, "compare whole rows"),
        ("-f train -t test -k", 2, "needs a value"),
        ("-f train -t test -F Sparse", 2, "-N"),
        ("-f train -t test -o train", 2, "both input and output"),
        ("-f train -I train", 2, "both input and output"),
        ("-f train", 2, "nothing to do"),
        ("-f train -t test -mO:N3", 1, "feature 3"),
        (
            "-f train -t ragged",
            1,
            "ragged: line 2: found 2 fields, expected 3",
        ),
        ("-f train -t empty", 1, "no rows"),
        ("-f train -t test -w short", 1, "no gr weight for feature 2"),
        ("-i old -t test", 1, "retrain"),
        ("-i train -t test", 1, "not a Chunkwright instance base"),
        ("-i missing -t test", 3, "missing"),
    ] {
        scratch
            .run(&format!("timbl {flags}"))
            .expect_failure(code, &[part]);
    }
    assert_eq!(scratch.read("train"), TRAIN);
}

#[test]
fn header_and_non_numeric_value_cause_warnings() {
    let rows: String = (0..30)
        .map(|index| format!("{index},{}\n", index % 2))
        .collect();
    let outcome = Scratch::new()
        .write("train", format!("age,class\n{rows}"))
        .run("timbl -f train -t leave_one_out -mN");
    assert_contains_all(
        &outcome.stderr,
        &[
            "looks like a header",
            "feature 1 has a value that is no number",
        ],
    );
}
