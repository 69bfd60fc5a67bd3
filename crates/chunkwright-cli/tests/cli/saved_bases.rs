//! Instance bases of every format version load whole and predict as they did in release 0.1.0.

use std::fs;

use crate::scratch::Scratch;

/// The name of each base, the flags that it was saved with, and the flags that it was tested with.
const BASES: [(&str, &str, &str); 5] = [
    ("ib1", "-f train.data -mM:N2,3:I4", "-mM -k3"),
    ("igtree", "-f train.data -a1 -w2", "-a1"),
    ("tribl", "-f train.data -a2 -q1 -w3 -mO:N2,3", "-a2 -q1"),
    ("ib2", "-f train.data -a3 -b10 -mO:N2,3", "-a3 -b10"),
    ("exemplars", "-f weighted.data -s1 -mO:N2,3", "-k3 -dID"),
];

fn copy_base(name: &str, version: u32) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .copy_fixture("saved/v1/timbl/train.data", "train.data")
        .copy_fixture("saved/v1/timbl/test.data", "test.data")
        .copy_fixture(&format!("saved/v{version}/timbl/{name}.base"), "base")
        .copy_fixture(&format!("saved/v1/timbl/{name}.out"), "expected");
    scratch
}

#[test]
fn a_base_of_any_version_gives_the_same_classes_votes_and_distances() {
    for ((name, _, flags), version) in BASES.into_iter().flat_map(|base| [(base, 1), (base, 2)]) {
        let scratch = copy_base(name, version);
        scratch
            .run(&format!(
                "timbl -i base {flags} -t test.data +vdb+di -o out"
            ))
            .expect_success();
        assert_eq!(scratch.read("out"), scratch.read("expected"), "{name}");
    }
}

#[test]
fn a_base_is_written_in_the_layout_of_version_2() {
    for (name, flags, _) in BASES {
        let scratch = copy_base(name, 2);
        let add_weight = |(index, row)| format!("{row} {}\n", 1.0 + f64::from(index % 4) / 2.0);
        let weighted = String::from_iter(
            (0..)
                .zip(scratch.read("train.data").lines())
                .map(add_weight),
        );
        scratch.write("weighted.data", weighted);
        scratch
            .run(&format!("timbl {flags} -I new"))
            .expect_success();
        let [old, new] = ["base", "new"].map(|name| fs::read(scratch.path(name)).unwrap());
        assert!(old == new, "{name}");
    }
}

#[test]
fn a_base_of_a_later_version_is_rejected() {
    let scratch = copy_base("ib1", 2);
    let mut bytes = fs::read(scratch.path("base")).unwrap();
    bytes[12] = 99;
    scratch
        .write("base", bytes)
        .run("timbl -i base -t test.data")
        .expect_failure(1, &["base", "newer", "version 99"]);
}
