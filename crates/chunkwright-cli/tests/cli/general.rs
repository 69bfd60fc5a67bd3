use crate::scratch::{Scratch, assert_contains_all};

#[test]
fn every_command_has_examples_in_its_help() {
    let scratch = Scratch::new();
    let help = scratch.run("--help");
    let (_, commands) = help.expect_success().split_once("Commands:\n").unwrap();
    let names: Vec<_> = commands
        .lines()
        .map_while(|line| line.split_whitespace().next())
        .filter(|&name| name != "help")
        .collect();
    assert!(names.contains(&"completions"));
    for name in names {
        assert_contains_all(
            scratch.run(&format!("{name} --help")).expect_success(),
            &["Example"],
        );
    }
}

#[test]
fn completions_list_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Scratch::new().run(&format!("completions {shell}"));
        assert_contains_all(script.expect_success(), &["chunkwright", "threads"]);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let outcome = Scratch::new().run_with_closed_stdout("completions bash");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
}

#[test]
fn invalid_command_line_exits_with_code_2() {
    for threads in [0, 100_000] {
        let outcome = Scratch::new().run(&format!("completions bash --threads {threads}"));
        outcome.expect_failure(2, &["--threads"]);
    }
}
