use crate::samples::{
    RULE_FILE_HEADER, append_gold_as_prediction, build_corpus, build_sentences,
    repeat_as_documents, train_model,
};
use crate::scratch::{Scratch, assert_contains_all};

#[test]
fn every_learner_takes_its_options_and_learns() {
    for (options, settings) in [
        ("", "crf"),
        ("--features paper", "crf (L-BFGS, c1 0, c2 1)"),
        (
            "--features rich --c1 0 --iterations 30 --scheme bilou",
            "c1 0, c2 0.1, at most 30",
        ),
        ("--algorithm perceptron --tune", "perceptron"),
        ("--learner memm", "memm"),
        (
            "--learner cmm --history 1 --beam-width 3",
            "history 1, beam 3",
        ),
        (
            "--learner MBL -k 1 --metric overlap --decay exponential:2 --ngram 5",
            "5-grams, viterbi",
        ),
        ("--learner mbl --combination learned2", "learned2"),
        ("--learner boost --rounds 80", "80 rounds"),
    ] {
        let scratch = Scratch::new();
        let outcome =
            scratch.run_with_stdin(build_corpus(), &format!("train - -o model {options}"));
        assert_eq!(outcome.expect_success(), "");
        assert_contains_all(
            &outcome.stderr,
            &[settings, "20 sentences", "organ person", "saved:"],
        );
        assert_eq!(
            scratch
                .run_with_stdin(build_corpus(), "tag model")
                .expect_success(),
            append_gold_as_prediction(&build_corpus()),
            "{options}"
        );
    }
}

#[test]
fn plain_labels_need_no_other_columns() {
    let text = build_corpus().replace(" O\n", "\n");
    let rows = text
        .lines()
        .map(|line| Vec::from_iter(line.split(' ').take(2)).join(" ") + "\n");
    let text: String = rows.collect();
    for options in ["", "--learner boost --rounds 40"] {
        let scratch = Scratch::new();
        scratch
            .run_with_stdin(&text, &format!("train - -o model {options}"))
            .expect_success();
        assert_eq!(
            scratch.run_with_stdin(&text, "tag model").expect_success(),
            append_gold_as_prediction(&text)
        );
    }
}

#[test]
fn invalid_options_are_reported() {
    let scratch = train_model("");
    for (options, code, part) in [
        (
            "--learner svm",
            2,
            "--learner with one of crf, memm, cmm, mbl, boost",
        ),
        (
            "-k 3",
            2,
            "k is not a setting of crf; use --learner with mbl",
        ),
        ("--algorithm perceptron --c2 1", 2, "--algorithm with lbfgs"),
        ("--c2=-1", 2, "c2"),
        ("--learner mbl --ngram 2", 2, "odd"),
        ("--learner mbl --tune -k 3", 2, "--tune"),
        ("--iterations 0", 2, "--iterations"),
        ("--folds 1", 2, "--folds"),
        ("--tau-min 3", 2, "--rule-mode with tokens"),
        ("--from model --c1 1", 2, "--from"),
        ("--features ritch", 3, "paper, rich or a template file"),
        ("--features train", 1, "train:1:"),
    ] {
        scratch
            .run(&format!("train train -o new {options}"))
            .expect_failure(code, &[part]);
        assert!(!scratch.path("new").exists());
    }
}

#[test]
fn the_output_is_checked_before_the_input_is_read() {
    let scratch = Scratch::new();
    scratch
        .write("ragged", "a O\nb c O\n")
        .write("directory/file", "");
    scratch
        .run("train ragged -o missing/model")
        .expect_failure(3, &["missing/model"]);
    scratch
        .run("train ragged -o directory")
        .expect_failure(3, &["directory"]);
    scratch
        .run("train ragged -o ./ragged")
        .expect_failure(2, &["both input and output"]);
}

#[test]
fn a_corpus_without_tokens_or_labels_leaves_the_old_model() {
    let scratch = train_model("");
    let old = std::fs::read(scratch.path("model")).unwrap();
    for (text, part) in [
        ("", "no tokens"),
        ("-DOCSTART-\n\n", "no tokens"),
        ("the\nliver\n", "labels are missing"),
    ] {
        scratch
            .run_with_stdin(text, "train - -o model")
            .expect_failure(1, &[part]);
    }
    assert!(std::fs::read(scratch.path("model")).unwrap() == old);
}

#[test]
fn too_small_corpus_is_reported() {
    let scratch = Scratch::new();
    let outcome = scratch.run_with_stdin("the O\nend O\n", "train - -o model");
    assert_contains_all(
        &outcome.stderr,
        &["every token has the label \"O\"", "saved:"],
    );
    let outcome = scratch.run_with_stdin("the O\nliver B-organ\n", "train - -o model --correct");
    outcome.expect_failure(1, &["needs at least two"]);
}

#[cfg(target_os = "linux")]
#[test]
fn oversized_corpus_is_rejected_in_bounded_time_and_memory() {
    let rows = |n, row: fn(usize) -> String| String::from_iter((0..n).map(row));
    let scratch = train_model("");
    for (text, part) in [
        (
            rows(3000, |index| format!("w{} word{index}\n\n", index % 7)),
            "look like words; use --label-column",
        ),
        (
            rows(12_000, |index| format!("w{index} L{}\n\n", index % 5000)),
            "5000 different labels, and",
        ),
        (rows(9, |_| "a ".repeat(300) + "O\n"), "300 columns"),
    ] {
        scratch.write("big", text);
        let learners =
            ["crf", "memm", "cmm", "mbl", "boost"].map(|name| format!("--learner {name}"));
        for options in learners.iter().map(String::as_str).chain(["--from model"]) {
            let limits = "ulimit -v 500000; ulimit -t 10";
            let script = format!("{limits}; \"$0\" --threads 1 train big -o new {options}");
            scratch.run_shell(&script).expect_failure(1, &[part]);
        }
    }
}

#[test]
fn word_lists_are_used_and_saved_though_no_template_names_them() {
    let people = build_sentences("person", &["nurse", "doctor", "aunt"]);
    let text = build_sentences("organ", &["liver", "heart", "lung"]) + &people;
    let classes = "liver\torgan\nheart\torgan\nlung\torgan\nspleen\torgan\nnurse\tperson\ndoctor\tperson\naunt\tperson\njudge\tperson\n";
    let unseen = build_sentences("organ", &["spleen"]) + &build_sentences("person", &["judge"]);
    for option in [
        "--gazetteer 2024-list.tsv",
        "--clusters brown=2024-list.tsv",
    ] {
        let scratch = Scratch::new();
        scratch.write("2024-list.tsv", classes);
        scratch
            .run_with_stdin(
                &text,
                &format!("train - -o model --features paper {option}"),
            )
            .expect_success();
        std::fs::remove_file(scratch.path("2024-list.tsv")).unwrap();
        assert_eq!(
            scratch
                .run_with_stdin(&unseen, "tag model")
                .expect_success(),
            append_gold_as_prediction(&unseen)
        );
    }
}

#[test]
fn vectors_are_saved_in_the_model_and_explained() {
    let text = build_sentences("organ", &["liver", "heart", "lung"])
        + &build_sentences("person", &["nurse", "doctor", "aunt"]);
    let unseen = build_sentences("organ", &["spleen"]) + &build_sentences("person", &["judge"]);
    let vectors = "8 3\nliver 9 0 1\nheart 9 1 0\nlung 8 0 0\nspleen 9 0 0\nnurse 0 9 1\ndoctor 1 9 0\naunt 0 8 0\njudge 0 9 0\n";
    let scratch = Scratch::new();
    scratch
        .write("train.conll", text)
        .write("test.conll", &unseen)
        .write("words.vec", vectors);
    let train = |options: &str| scratch.run(&format!("train train.conll {options}"));
    train("-o words.vec --vectors words.vec").expect_failure(2, &["words.vec"]);
    train("-o model --vectors missing.vec").expect_failure(3, &["missing.vec"]);
    train("-o model --vectors train.conll").expect_failure(1, &["train.conll:1:", "word2vec"]);
    let outcome = train("-o model --vectors words.vec");
    assert_contains_all(
        &outcome.stderr,
        &["vectors:  8 words and pieces, 3 dimensions"],
    );
    std::fs::remove_file(scratch.path("words.vec")).unwrap();
    assert_eq!(
        scratch.run("tag model test.conll").expect_success(),
        append_gold_as_prediction(&unseen)
    );
    let explanation = scratch.run("explain model test.conll --line 2");
    assert_contains_all(explanation.expect_success(), &["lead over", ", vectors +"]);
}

#[test]
fn incremental_training_adds_a_type() {
    let more = build_sentences("drug", &["aspirin", "folic acid"]);
    let both = build_corpus() + &more;
    for learner in ["crf", "memm", "cmm", "mbl", "boost --rounds 80"] {
        let scratch = train_model(&format!("--learner {learner}"));
        scratch
            .write("more", &more)
            .run("train more -o new --from model")
            .expect_success();
        assert_eq!(
            scratch.run_with_stdin(&both, "tag new").expect_success(),
            append_gold_as_prediction(&both)
        );
        assert_contains_all(
            scratch.run("inspect new").expect_success(),
            &["train, 20", "more, 8", "drug organ person"],
        );
    }
}

#[test]
fn learned_and_given_rules_are_saved_in_the_model() {
    let scratch = Scratch::new();
    scratch
        .write("train", repeat_as_documents(10))
        .write("pos", "pos_0\n")
        .write("shapes", "ne_0 word_0\n");
    scratch.write(
        "mine",
        format!("{RULE_FILE_HEADER}span.text=heart => type=pump\n"),
    );
    // Parts of speech alone cannot tell people from organs.
    scratch.run("train train -o model --features pos --mode tokens --rule-templates shapes --tau-min 2 --rules mine").expect_success();
    let expected = append_gold_as_prediction(&build_corpus())
        .replace("heart NN B-organ B-organ", "heart NN B-organ B-pump");
    assert_eq!(
        scratch
            .run_with_stdin(build_corpus(), "tag model")
            .expect_success(),
        expected
    );
    assert_contains_all(
        scratch
            .run_with_stdin(build_corpus(), "tag model --no-rules")
            .expect_success(),
        &["nurse NN B-person B-organ"],
    );
}
