use crate::scratch::Scratch;

#[test]
fn the_walkthrough_shows_real_output() {
    let scratch = Scratch::new();
    for name in ["train.conll", "test.conll"] {
        scratch.copy_fixture(&format!("med-sample/{name}"), name);
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/walkthrough.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let blocks = page
        .split("```")
        .filter_map(|block| block.strip_prefix("console\n"));
    let steps = Vec::from_iter(blocks.flat_map(|block| block.split("$ ").skip(1)));
    assert!(steps.len() > 5);
    for step in steps {
        let (command, expected) = step.split_once('\n').unwrap();
        match command.split_once(' ').unwrap() {
            ("cat", name) => _ = scratch.write(name, expected),
            (_, arguments) => assert_eq!(
                scratch.run(arguments).expect_success(),
                expected,
                "{command}"
            ),
        }
    }
}
