//! Checking labels, and pairing gold with predictions.

mod common;

use common::*;
use iob_io::{
    Alignment, ErrorKind, LabelKind, LabelOptions, ReadOptions, Scheme, WarningKind, align,
};

#[test]
fn prefixes_are_normalised_and_types_kept() {
    check(
        "a o\nb b-PER\nc i-per\nd B-creative-work\ne I-ARGM-LOC\n",
        "a=O b=B-PER c=I-per d=B-creative-work e=I-ARGM-LOC",
    );
    let bare = read("a b\nb i\nc o\nd B\n");
    assert_eq!(format_corpus(&bare), "a=B b=I c=O d=B");
    assert_eq!(
        bare.sentence(0)
            .spans()
            .iter()
            .map(|span| (span.start, span.end, span.kind))
            .collect::<Vec<_>>(),
        [(0, 2, ""), (3, 4, "")]
    );
}

#[test]
fn labels_without_prefixes_are_whole() {
    let tags = [
        "NOUN", "IN", "PRP$", "-LRB-", "0", "_", "-", "B", "I", "o", "S-PRO",
    ];
    let corpus = read(tags.map(|tag| format!("w {tag}\n")).concat());
    assert_eq!(
        (corpus.label_kind(), corpus.scheme(), corpus.warnings()),
        (Some(LabelKind::Plain), None, &[][..])
    );
    assert_eq!(
        corpus
            .sentence(0)
            .spans()
            .iter()
            .map(|span| span.kind)
            .collect::<Vec<_>>(),
        tags
    );
    assert_eq!(
        corpus.convert(Scheme::Iob2).unwrap_err().kind(),
        ErrorKind::Label
    );
    let forced = read_with("a b-x\nb PER\n", |options| {
        options.labels.kind = Some(LabelKind::Plain)
    });
    assert_eq!(format_corpus(&forced), "a=b-x b=PER");
}

#[test]
fn bare_types_are_chunks_on_request() {
    let text = "em O\nRio LOCAL\nAna PESSOA\nLima PESSOA\n\nEva PESSOA\n";
    let per_token = read(text);
    assert_eq!(per_token.sentence(0).spans().len(), 3);
    assert_eq!(warnings(&per_token), [(WarningKind::BareTypes, Some(2))]);
    assert_eq!(per_token.warnings()[0].option(), Some("runs-as-chunks"));
    let runs = read_with(text, |options| options.labels.runs_as_chunks = true);
    assert_eq!(
        format_corpus(&runs),
        "em=O Rio=B-LOCAL Ana=B-PESSOA Lima=I-PESSOA | Eva=B-PESSOA"
    );
}

#[test]
fn typos_among_chunk_labels_are_rejected_unless_mapped() {
    for (typo, meaning) in [
        ("0", "letter \"O\""),
        ("B-", "lost its type"),
        ("B_PER", "means \"B-PER\""),
        ("PER-B", "means \"B-PER\""),
        ("PER", "\"B-PER\" or \"I-PER\""),
        ("B-person,B-group", "several labels"),
        ("O|B-group", "several labels"),
    ] {
        let text = format!("a B-LOC\nb {typo}\nc O\nd {typo}\n");
        check_error(
            &read_error(&text),
            ErrorKind::Label,
            2,
            Some("label-map"),
            &[typo, "2 times", meaning],
        );
        let mapped = read_with(&text, |options| {
            options.labels.map = [(typo.into(), "B-X".into())].into()
        });
        assert_eq!(format_corpus(&mapped), "a=B-LOC b=B-X c=O d=B-X");
    }
    for text in [
        "a O\nb B_PER\nc I_PER\n",
        "a O\nb PER-B\n",
        "a B\nb 0\n",
        "a O\nb O,B-X\n",
    ] {
        check_error(
            &read_error(text),
            ErrorKind::Label,
            2,
            Some("label-map"),
            &[],
        );
    }
    check("a B-T017,T020\n", "a=B-T017,T020");
}

#[test]
fn unannotated_tokens_are_never_outside() {
    for gap in ["-", "_", ""] {
        let text = format!("a\tB-X\n\nb\t{gap}\nc\tO\n\nd\tO\n");
        check_error(
            &read_error(&text),
            ErrorKind::Label,
            3,
            Some("skip-unannotated"),
            &["not annotated"],
        );
        let gold = read_with(&text, |options| options.labels.skip_unannotated = true);
        assert_eq!(warnings(&gold), [(WarningKind::Unannotated, Some(3))]);
        for predicted in ["a O\n\nb O\nc O\n\nd B-X\n", "a O\n\nd B-X\n"] {
            let (gold, predicted) =
                align(gold.clone(), read(predicted), Alignment::Tokens).unwrap();
            assert_eq!(
                [format_corpus(&gold), format_corpus(&predicted)],
                ["a=B-X | d=O", "a=O | d=B-X"]
            );
        }
    }
    let skip = LabelOptions {
        skip_unannotated: true,
        ..LabelOptions::default()
    };
    let both = read_with("a O _\n\nb _ O\n\nc O B-X\n", |options| {
        options.labels = skip.clone()
    });
    let (gold, predicted) = both.split_predictions(&skip).unwrap();
    assert_eq!(
        [format_corpus(&gold), format_corpus(&predicted)],
        ["c=O", "c=B-X"]
    );
}

#[test]
fn two_files_equal_two_columns() {
    let options = LabelOptions::default();
    let one_file = read("a N b-X S-X\nb N O O\n")
        .split_predictions(&options)
        .unwrap();
    let two_files = align(
        read("a N B-X\nb N O\n"),
        read("a N S-X\nb N O\n"),
        Alignment::Tokens,
    )
    .unwrap();
    assert_eq!(one_file, two_files);
    assert_eq!(
        one_file.0.sentence(0).spans(),
        one_file.1.sentence(0).spans()
    );
    assert!(
        align(
            read("-DOCSTART- O\na O\n-DOCSTART- O\nb O\n"),
            read("a O\n\nb O\n"),
            Alignment::Tokens
        )
        .is_ok()
    );

    let split_error = |text| read(text).split_predictions(&options).unwrap_err();
    check_error(
        &split_error("a B-X O\nb 0 O\n"),
        ErrorKind::Label,
        2,
        Some("label-map"),
        &[],
    );
    assert_eq!(split_error("a O\n").kind(), ErrorKind::NoLabels);
    assert_eq!(split_error("a NN B-X\n").kind(), ErrorKind::Mismatch);
}

#[test]
fn a_difference_in_shape_names_both_locations() {
    for alignment in [Alignment::Tokens, Alignment::Position] {
        let error =
            |predicted| align(read("a O\nb O\n\nc O\n"), read(predicted), alignment).unwrap_err();
        let check = |predicted, line, words| {
            check_error(&error(predicted), ErrorKind::Mismatch, line, None, words)
        };
        check(
            "\n\na O\nb O\n",
            4,
            &["\"c\"", "end of the file after \"b\"", "line 4"][..],
        );
        check(
            "a O\nb O\nc O\n",
            4,
            &["\"c\" starting a sentence here", "\"c\" at in.txt, line 3"],
        );
        check("b O\n\nc O\n", 1, &["\"a\"", "\"b\""]);
        check(
            "a O\nb O\n\nc O\n\nd O\n",
            4,
            &["end of the file", "\"d\"", "line 6"],
        );
    }
}

#[test]
fn different_tokens_pair_only_by_position() {
    let (gold, predicted) = (read("a O\n& O\n< O\n"), read("\na O\n&amp; O\n&lt; O\n"));
    let error = align(gold.clone(), predicted.clone(), Alignment::Tokens).unwrap_err();
    check_error(
        &error,
        ErrorKind::Mismatch,
        2,
        Some("by-position"),
        &["2 tokens", "\"&\"", "\"&amp;\"", "line 3"],
    );
    assert!(align(gold, predicted, Alignment::Position).is_ok());
}

#[test]
fn the_scheme_follows_what_is_appended() {
    let mut corpus = read("a I-X\n");
    assert_eq!(corpus.scheme(), Some(iob_io::Scheme::Io));
    corpus.append(&read("a B-X\nb O\nc B-X\n")).unwrap();
    assert_eq!(corpus.scheme(), Some(iob_io::Scheme::Iob2));
}

#[test]
fn a_space_before_the_type_is_padding() {
    check("Ada\tB- PER\nKing\tI-PER\n", "Ada=B-PER King=I-PER");
}

#[test]
fn a_run_is_no_chunk_if_its_label_would_then_have_multiple_labels() {
    let error = read_error_with("a\tPER,B-LOC\nb\tO\n", |options| {
        options.labels.runs_as_chunks = true
    });
    assert_eq!((error.kind(), error.line()), (ErrorKind::Label, Some(1)));
}

fn set_map(entries: &[(&str, &str)]) -> impl FnOnce(&mut ReadOptions) {
    let entries = entries.iter().map(|&(old, new)| (old.into(), new.into()));
    move |options| options.labels.map = entries.collect()
}

#[test]
fn integer_labels_need_a_map_or_a_kind() {
    for text in [
        "Ada 1\nKing 2\nwrote 0\n",
        "word,tag\nAda,1\nKing,2\nwrote,0\n",
        r#"{"tokens":["Ada","King","wrote"],"ner_tags":[1,2,0]}"#,
    ] {
        let error = read_error(text);
        assert_eq!(
            (error.kind(), error.option()),
            (ErrorKind::Ambiguous, Some("label-map"))
        );
        assert!(error.to_string().contains("`label-kind` to `plain`"));
        let mapped = read_with(
            text,
            set_map(&[("0", "O"), ("1", "B-X"), ("2", "I-X"), ("3", "B-Y")]),
        );
        assert_eq!(format_corpus(&mapped), "Ada=B-X King=I-X wrote=O");
        assert_eq!(warnings(&mapped), []);
        let classes = read_with(text, |options| options.labels.kind = Some(LabelKind::Plain));
        assert_eq!(format_corpus(&classes), "Ada=1 King=2 wrote=0");
        let partial = read_error_with(text, set_map(&[("0", "O"), ("1", "B-X")]));
        assert!(partial.message().contains("index of a tag"), "{partial}");
    }
    for (text, outside) in [
        ("a 2\nb 1\nc 1\n", "\"1\""),
        ("a PER\nb 0\nc 0\n", "\"0\""),
        ("a 1.0\nb 0.0\nc -100\n", "\"0.0\""),
    ] {
        check_error(
            &read_error(text),
            ErrorKind::Ambiguous,
            2,
            Some("label-map"),
            &[outside],
        );
    }
    check(r#"{"tokens":["a","b"],"pos_tags":[0,1]}"#, "a=0 b=1");
}

#[test]
fn a_map_entry_for_a_type_applies_to_every_prefix() {
    let text = "a B-Per\nb I-Per\nc B-MISC\nd B-0\ne 0\n";
    let mapped = read_with(text, set_map(&[("Per", "PER"), ("MISC", "O"), ("0", "O")]));
    assert_eq!(format_corpus(&mapped), "a=B-PER b=I-PER c=O d=B-0 e=O");
}

#[test]
fn a_map_without_effect_is_reported() {
    let text = "a B-PER\nb O\n";
    let near_match = read_error_with(text, set_map(&[("b_per", "B-NAME")]));
    assert_eq!(
        (near_match.kind(), near_match.option()),
        (ErrorKind::Option, Some("label-map"))
    );
    let unused = read_with(text, set_map(&[("B-LOC", "O")]));
    assert_eq!(warnings(&unused), [(WarningKind::UnusedLabelMap, None)]);
    // Predictions already have the labels that the gold file is mapped to.
    for entry in [("B_PER", "B-PER"), ("0", "O")] {
        assert_eq!(warnings(&read_with(text, set_map(&[entry]))), []);
    }
}

#[test]
fn integer_labels_have_two_hints() {
    let error =
        iob_io::Corpus::from_bytes("", b"a 0\nb 1\nc 0\n", &Default::default()).unwrap_err();
    let options = Vec::from_iter(error.hints().iter().map(|hint| hint.option));
    assert_eq!(options, ["label-map", "label-kind"]);
    let suffix = "2=I-PER; for classes such as part-of-speech ids, set `label-kind` to `plain`";
    assert!(error.to_string().ends_with(suffix), "{error}");
}
