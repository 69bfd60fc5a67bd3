use standoff_io::{
    Document, ErrorKind, Format, Losses, ParseOptions, Span, format_brat, parse_brat,
};

use crate::{describe_spans, read, write};

fn parse(text: &str, annotations: &str) -> Document {
    let entry = parse_brat("a", text.to_owned(), annotations, &ParseOptions::default());
    entry.unwrap().into_document().unwrap()
}

#[test]
fn every_kind_of_line_survives_json() {
    let text = "Zoë\nKing joined North and South Labs.";
    let annotations = "T1\tPER 0 3;4 8\tZoë King\nA1\tFamous T1\nN1\tReference T1 Wiki:12\tZoë King\n\
        #1\tAnnotatorNotes T1\tcheck this\n#2\tAnnotatorNotes T1\tdone\n\
        T4\tORG 16 21;32 36\tNorth Labs\nA2\tSize T4 Large\nT5\tJoin 9 15\tjoined\n\
        R1\tMember Arg1:T1 Arg2:T4\nE1\tJoin:T5 Agent:T1 Group:T4\nA3\tNegated E1\n*\tAlias T1 T4\n#9\tStatus T0\tfinal\n";
    let document = parse(text, annotations);
    assert_eq!(
        describe_spans(&document),
        "PER:Zoë\nKing, ORG:North Labs, Join:joined"
    );
    let from_json = read(&write(&[document], Format::Json).0, Format::Json);
    let mut losses = Losses::default();
    assert_eq!(
        format_brat(&from_json[0], &mut losses).unwrap(),
        annotations
    );
    assert_eq!(
        (from_json[0].name.as_str(), losses),
        ("a", Losses::default())
    );
}

#[test]
fn the_quotes_show_how_a_byte_order_mark_and_line_ends_were_counted() {
    for (text, start, expected_text) in [
        ("\u{feff}a\nBo", 3, "\u{feff}a\nBo"),
        ("\u{feff}a\nBo", 2, "a\nBo"),
        ("a\r\nBo", 2, "a\r\nBo"),
        ("a\nBo", 3, "a\nBo"),
    ] {
        let document = parse(
            text,
            &format!("\u{feff}T1 PER {start} {} Bo\r\n", start + 2),
        );
        assert_eq!(
            (document.text.as_str(), describe_spans(&document).as_str()),
            (expected_text, "PER:Bo")
        );
    }
}

#[test]
fn other_identifiers_are_replaced_in_relations_too() {
    let record = r#"{"text":"a b","x":1,"spans":[{"start":0,"end":1,"label":"X","id":"k","score":0.5,"box":{}},{"start":2,"end":3,"label":"Y","id":1},{"start":0,"end":3,"label":"Z","id":2,"answer":"reject"}],"relations":[{"from_id":"k","to_id":1,"type":"R"},{"from_id":1,"to_id":2,"type":"R"}]}"#;
    let mut losses = Losses::default();
    let annotations = format_brat(&read(record, Format::Json)[0], &mut losses).unwrap();
    assert_eq!(
        annotations,
        "T2\tX 0 1\ta\nT1\tY 2 3\tb\nR1\tR Arg1:T2 Arg2:T1\n"
    );
    assert_eq!(
        losses.to_string(),
        "the field \"x\" (1), rejected spans (1), confidences (1), relations (1), identifiers that are not brat's (1), the attribute \"box\" (1)"
    );
}

#[test]
fn malformed_lines_and_unwritable_spans_are_errors() {
    for line in ["T1\tPER 0\ta", "X1\tPER 0 1", "Title"] {
        let error = parse_brat(
            "a",
            "a".into(),
            &format!("\n{line}"),
            &ParseOptions::default(),
        )
        .unwrap_err();
        assert_eq!(
            (error.kind(), error.line()),
            (ErrorKind::Malformed, Some(2))
        );
    }
    for (span, kind) in [
        (Span::new(0..2, "A B"), ErrorKind::Unwritable),
        (Span::new(0..1, "A"), ErrorKind::Span),
    ] {
        let error =
            format_brat(&Document::new("é", vec![span]), &mut Losses::default()).unwrap_err();
        assert_eq!(error.kind(), kind);
    }
}
