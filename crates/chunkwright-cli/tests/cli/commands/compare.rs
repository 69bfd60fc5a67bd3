use crate::scratch::{Scratch, assert_contains_all};

fn write_system_outputs() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("good", "a B-X B-X\n\n".repeat(40));
    scratch.write("poor", "a B-X B-X\n\na B-X B-Y\n\n".repeat(20));
    scratch.write("gold", "a B-X\n\n".repeat(40));
    scratch
}

#[test]
fn p_value_is_small_for_a_large_difference_and_one_for_none() {
    let scratch = write_system_outputs();
    let lead = scratch
        .run("compare good poor --json --samples 999")
        .parse_json();
    assert_eq!(
        (&lead["difference"]["observed"], &lead["p_value"]),
        (&0.5.into(), &0.001.into())
    );
    assert!(lead["difference"]["low"].as_f64().unwrap() > 0.3);
    assert_eq!(
        scratch
            .run("compare good poor --gold gold --json --samples 999")
            .parse_json(),
        lead
    );
    assert_eq!(
        scratch
            .run("compare poor poor --json --samples 99")
            .parse_json()["p_value"],
        1.0
    );
    assert_contains_all(
        scratch
            .run("compare poor good --samples 999")
            .expect_success(),
        &["-50.00 F", "90% interval", "0.0010"],
    );
}

#[test]
fn systems_must_share_their_gold_labels() {
    let scratch = write_system_outputs();
    scratch.write("other", "a B-X B-X\n\na B-Y B-Y\n\n".repeat(20));
    scratch
        .run("compare good other")
        .expect_failure(1, &["good, line 3 and other, line 3"]);
    scratch.write("short", "a B-X B-X\n");
    scratch
        .run("compare good short")
        .expect_failure(1, &["good, line 3 and the end of short"]);
}
