//! Building, changing and writing corpora.

mod common;

use common::*;
use iob_io::{Corpus, CorpusBuilder, ErrorKind, ReadOptions, Separator};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Documents of sentences of rows, each a token, a feature and a label.
type Documents = Vec<Vec<Vec<(String, String, String)>>>;

fn build(documents: &Documents) -> Corpus {
    let mut builder = CorpusBuilder::new("in.txt");
    for document in documents {
        builder.start_document();
        for sentence in document {
            for (token, feature, label) in sentence {
                builder.push_token(&[token, feature], Some(label)).unwrap();
            }
            builder.end_sentence();
        }
    }
    builder.finish().unwrap()
}

fn documents(cell: &'static str) -> impl Strategy<Value = Documents> {
    use prop::collection::vec;
    vec(vec(vec((cell, cell, "O|[BI]-[XY]"), 1..4), 0..3), 0..3)
}

fn write_to_string(corpus: &Corpus) -> String {
    let mut bytes = Vec::new();
    corpus.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn predictions_follow_the_gold_label() {
    let corpus = read("-DOCSTART-\na B-X\nb O\n")
        .with_column(["DT", "NN"])
        .unwrap();
    assert_eq!(
        write_to_string(&corpus),
        "-DOCSTART- -X- O\n\na DT B-X\nb NN O\n\n"
    );
    let mut bytes = Vec::new();
    corpus.write_predictions(&mut bytes, ["O", "B-Y"]).unwrap();
    assert_eq!(bytes, b"-DOCSTART- -X- O O\n\na DT B-X O\nb NN O B-Y\n\n");
    assert_eq!(
        corpus
            .write_predictions(&mut bytes, ["O"])
            .unwrap_err()
            .kind(),
        ErrorKind::Mismatch
    );
    assert_eq!(
        corpus.with_column(["a", "b", "c"]).unwrap_err().to_string(),
        "in.txt: 3 values for 2 tokens"
    );
}

#[test]
fn tabs_are_kept_or_chosen_when_needed() {
    assert_eq!(write_to_string(&read("a\tO\n")), "a\tO\n\n");
    assert_eq!(
        write_to_string(&read("word,tag\nNew York,B-X\n")),
        "New York\tB-X\n\n"
    );
    assert_eq!(
        write_to_string(&read("a O\n").with_column([""]).unwrap()),
        "a\t\tO\n\n"
    );
}

#[test]
fn a_token_that_would_not_read_back_is_named_and_nothing_is_written() {
    for (token, separator) in [
        ("a\tb", None),
        ("a\nb", None),
        ("a\r", None),
        ("-DOCSTART-", None),
        ("a\0", None),
        ("a b", Some(Separator::Space)),
    ] {
        let row = |token: &str| (token.to_owned(), "N".to_owned(), "O".to_owned());
        let corpus = build(&vec![vec![
            vec![row("x")],
            vec![row("y"), row(token), row("z")],
        ]]);
        let mut bytes = Vec::new();
        let error = corpus.write_with(&mut bytes, separator, None).unwrap_err();
        check_error(
            &error,
            ErrorKind::Unwritable,
            5,
            None,
            &[&format!("{token:?}")],
        );
        assert!(bytes.is_empty());
    }
}

#[test]
fn the_builder_rejects_rows_of_another_shape() {
    let mut builder = CorpusBuilder::new("in.txt");
    assert!(builder.push_token(&[], None).is_err());
    builder.push_token(&["a"], Some("b-X")).unwrap();
    check_error(
        &builder.push_token(&["b", "N"], Some("O")).unwrap_err(),
        ErrorKind::MalformedRow,
        2,
        None,
        &["2 cells", "1 cell "],
    );
    assert!(builder.push_token(&["b"], None).is_err());
    assert_eq!(format_corpus(&builder.finish().unwrap()), "a=B-X");
}

#[test]
fn a_selection_keeps_documents_and_lines() {
    let corpus = read("-DOCSTART-\na O\n\nb O\n\nc O\n-DOCSTART-\nd O\n\ne B-X\n");
    let selected = std::thread::spawn(move || corpus.select([1, 2, 4]))
        .join()
        .unwrap()
        .unwrap();
    assert_eq!(format_corpus(&selected), "* b=O | c=O | * e=B-X");
    assert_eq!(selected.sentence(2).line(0), 10);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn awkward_cells_are_written_and_read_back(documents in documents("[a1#=,;\" é\u{a0}]{0,2}")) {
        let corpus = build(&documents);
        prop_assert_eq!(read(write_to_string(&corpus)), corpus);
    }

    #[test]
    fn reading_equals_splitting_each_line(documents in documents("[a-z1#=,;\"é]{1,3}"), gap in " {1,3}|\t", end in "\r?\n") {
        let mut text = String::new();
        for document in &documents {
            text += &format!("-DOCSTART-{end}");
            for sentence in document {
                text.extend(sentence.iter().map(|(token, feature, label)| format!("{token}{gap}{feature}{gap}{label}{end}")));
                text += &end;
            }
        }
        prop_assert_eq!(read(text), build(&documents));
    }

    #[test]
    fn any_text_is_read_or_rejected_with_its_line(text in "(word|tag|sentence|id|-DOCSTART-|B-é|[O1é#=,;\" \t\n\n]){0,24}") {
        match Corpus::from_bytes("in.txt", text.as_bytes(), &ReadOptions::default()) {
            Ok(corpus) => for sentence in corpus.sentences() {
                let line = text.lines().nth(sentence.line(0) - 1).unwrap();
                prop_assert!(line.replace('"', "").contains(&sentence.cell(0, 0).replace('"', "")));
            },
            Err(error) => prop_assert!(error.line().is_some_and(|line| line <= text.lines().count()), "{error}"),
        }
    }
}
