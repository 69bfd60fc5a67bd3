use standoff_io::{ErrorKind, Format, OffsetUnit, ParseOptions};

use crate::{check_error, describe_spans, parse_with, read};

#[track_caller]
fn check_spans(records: &str, expected: &[&str]) {
    assert_eq!(
        Vec::from_iter(read(records, Format::Json).iter().map(describe_spans)),
        expected
    );
}

#[test]
fn doccano_counts_utf16_unless_the_words_show_otherwise() {
    let text = r#""text":"😀😀😀😀 Ida saw Bo""#;
    check_spans(
        &format!(r#"{{{text},"label":[[9,12,"X"]],"Comments":[]}}"#),
        &["X:Ida"],
    );
    check_spans(
        &format!(r#"{{{text},"entities":[{{"start_offset":9,"end_offset":12,"label":"X"}}]}}"#),
        &["X:Ida"],
    );
    check_spans(&format!(r#"{{{text},"label":[[9,12,"X"]]}}"#), &["X:saw"]);
    check_spans(
        r#"{"text":"😀 Ingrid left","label":[[2,8,"X"]],"Comments":[]}"#,
        &["X:Ingrid"],
    );
}

#[test]
fn a_later_record_settles_an_ambiguous_one() {
    let records = r#"{"text":"😀😀😀😀 Ida saw Bo","spans":[[9,12,"X"]]}
{"text":"😀 Ingrid left","spans":[[3,9,"X"]]}"#;
    check_spans(records, &["X:Ida", "X:Ingrid"]);
}

#[test]
fn a_span_inside_a_word_is_no_reason_to_change_the_unit() {
    check_spans(
        r#"{"text":"für Kölnfans","spans":[[4,8,"X"]]}"#,
        &["X:Köln"],
    );
    check_spans(
        r#"{"text":"😀東京に住む。","spans":[[1,3,"X"]]}"#,
        &["X:東京"],
    );
}

#[test]
fn quoted_text_settles_the_unit_unless_one_is_given() {
    let format_record = |start: usize, end: usize| {
        format!(
            r#"{{"text":"😀 é\r\nAda","spans":[{{"start":{start},"end":{end},"label":"X","text":"Ada"}}]}}"#
        )
    };
    for start in [4, 5, 6, 9] {
        check_spans(&format_record(start, start + 3), &["X:Ada"]);
    }
    let options = ParseOptions {
        unit: Some(OffsetUnit::Characters),
        ..ParseOptions::default()
    };
    assert_eq!(
        parse_with(&format_record(9, 12), Format::Json, &options)[0]
            .invalid_spans
            .len(),
        1
    );
}

#[test]
fn a_quote_may_differ_in_punctuation_but_not_in_position() {
    let format_record = |start: usize, end: usize, quoted: &str| {
        format!(
            r#"{{"text":"a 'big' cat","spans":[{{"start":{start},"end":{end},"label":"X","text":"{quoted}"}}]}}"#
        )
    };
    check_spans(&format_record(2, 11, " big  Cat"), &["X:'big' cat"]);
    for (record, kind, expected) in [
        (
            format_record(2, 5, "big"),
            ErrorKind::Span,
            "covers \"'bi\", not \"big\"",
        ),
        (
            format_record(3, 5, "big"),
            ErrorKind::InclusiveEnd,
            "inclusive",
        ),
        (
            format_record(3, 50, "big"),
            ErrorKind::Span,
            "past the end of the text at 11",
        ),
        (
            format_record(5, 3, "big"),
            ErrorKind::Span,
            "ends before it starts",
        ),
    ] {
        check_error(&record, Format::Json, kind, 1, expected);
    }
}
