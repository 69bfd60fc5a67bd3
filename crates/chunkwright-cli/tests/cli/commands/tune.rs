use crate::scratch::Scratch;

/// The class follows the size of a number that never repeats, so only a numeric metric can find it.
fn write_table() -> Scratch {
    let scratch = Scratch::new();
    let row = |index: usize| {
        format!(
            "{},w{},{}\n",
            index * 37 % 120,
            index % 7,
            index * 37 % 120 / 40
        )
    };
    scratch.write("table", (0..120).map(row).collect::<String>());
    scratch
}

#[test]
fn tuned_flags_are_more_accurate_than_defaults() {
    let scratch = write_table();
    let result = scratch.run("tune table -m :N1 --json").parse_json();
    assert_eq!(result["rounds"][0]["settings"], 925);
    let n_correct = |flags: &str| {
        scratch
            .run(&format!(
                "timbl -f table -t leave_one_out -o out +% {flags}"
            ))
            .expect_success();
        scratch
            .read("out.%")
            .lines()
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    assert!(n_correct(result["flags"].as_str().unwrap()) > 95.0);
    assert!(n_correct("") < 60.0);
}

#[test]
fn a_fixed_metric_or_a_tree_narrows_the_grid() {
    let scratch = write_table();
    assert_eq!(
        scratch.run("tune table -m N:I2 --json").parse_json()["rounds"][0]["settings"],
        185
    );
    assert!(
        scratch
            .run("tune table -a IGTREE")
            .expect_success()
            .starts_with("-a1 -mO -w")
    );
}

#[test]
fn one_class_or_another_algorithm_is_rejected() {
    Scratch::new()
        .run_with_stdin("a,X\nb,X\n", "tune -")
        .expect_failure(1, &["same class"]);
    write_table()
        .run("tune table -a IB2")
        .expect_failure(2, &["IB1, IGTREE and TRIBL2"]);
}
