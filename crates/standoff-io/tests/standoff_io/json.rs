use standoff_io::{ErrorKind, Format, MAX_DOCUMENT_BYTES};

use crate::{check_error, describe_spans, read, write};

#[test]
fn every_record_form_gives_the_same_spans() {
    for text in [
        r#"{"text":"Ada in Ulm","spans":[{"start":0,"end":3,"label":"PER"},{"start":7,"end":10,"label":"LOC"}]}"#,
        r#"[{"text":"Ada in Ulm","label":[[0,3,"PER"],["7",10.0,"LOC"]]}]"#,
        "{\n \"text\": \"Ada in Ulm\",\n \"ents\": [[0, 3, \"PER\"],\n [7, 10, \"LOC\"]]\n}\n",
        "[\n [\n  \"Ada in Ulm\",\n  {\"entities\": [[0, 3, \"PER\"], [7, 10, \"LOC\"]]}\n ]\n]\n",
        r#"["Ada in Ulm", {"entities": [[0, 3, "PER"], [7, 10, "LOC"]]}]"#,
        r#"{"classes":["PER"],"annotations":[["Ada in Ulm",{"entities":[[0,3,"PER"],[7,10,"LOC"]]}],null]}"#,
        r#"{"text":"Ada in Ulm","entities":{"start":[0,7],"end":[3,10],"label":["PER","LOC"]}}"#,
        r#"{"text":"Ada in Ulm","entities":[{"span":[0,3],"type":"PER"},{"offsets":[[7,10]],"type":"LOC"}]}"#,
        r#"[{"memo":"Ada in Ulm","by":"Ada","names":[{"start":0,"end":3,"text":"Ada","labels":["PER"]},{"start":7,"end":10,"labels":["LOC"]}]}]"#,
    ] {
        let documents = read(text, Format::Json);
        assert_eq!(
            Vec::from_iter(documents.iter().map(describe_spans)),
            ["PER:Ada, LOC:Ulm"],
            "{text}"
        );
    }
}

#[test]
fn a_record_without_spans_is_annotated_only_if_it_says_so() {
    let records = r#"{"text":"a","label":[{"start":0,"end":1,"labels":["X"]}]}
{"text":"b"}
{"text":"c","label":[]}
{"text":"d","answer":"accept"}
{"text":"e","annotator":1,"annotation_id":4}
{"text":"f","annotator":"","annotation_id":""}
{"text":"g","entities":{"start":[],"end":[],"label":[]}}"#;
    let flags = read(records, Format::Json)
        .into_iter()
        .map(|document| document.is_annotated);
    assert_eq!(
        Vec::from_iter(flags),
        [true, false, true, true, true, false, true]
    );
}

#[test]
fn fields_attributes_and_relations_are_written_back_unchanged() {
    let record = r#"{"text":"é left arm","id":123456789012345678901,"meta":{"z":1.50,"a":["x \" y"]},"tags":["news"],"spans":[{"start":0,"end":10,"label":"X","text":"é arm","fragments":[[0,1],[7,10]],"confidence":0.25,"id":1,"kb":"Q5"}],"predicted":[],"relations":[{"id":9,"from_id":1,"to_id":1,"type":"R","sure":true}]}"#;
    let documents = read(record, Format::Json);
    assert_eq!(documents[0].name, "123456789012345678901");
    assert_eq!(
        write(&documents, Format::Json),
        (format!("{record}\n"), String::new())
    );
}

#[test]
fn a_field_whose_name_the_format_needs_is_renamed() {
    let documents = read(
        r#"{"text":"a","label":[[0,1,"X"]],"spans":3}"#,
        Format::Json,
    );
    assert!(
        write(&documents, Format::Json)
            .0
            .contains(r#""source_spans":3,"spans":[{"#)
    );
}

#[test]
fn errors_name_the_line_inside_an_array() {
    for (text, line, expected) in [
        (
            "[\n{\"text\":\"a\"}\n{\"text\":\"b\"}]",
            3,
            "expected a comma",
        ),
        (
            "[\n{\"text\":\"a\"},\n{\"text\":\n\"b\" 1}]",
            4,
            "not valid JSON",
        ),
        ("[\n{\"text\":\"a\"},\n", 3, "truncated"),
        ("[{\"text\":\"a\"},\n7]", 2, "expected a JSON object"),
        (
            "[{\"text\":\"a\"},\n{\"text\":\"b\",\"spans\":[[0,1]]}]",
            2,
            "needs a start",
        ),
        ("{\"text\":\"a\"}\n\n{\"text\":", 3, "one whole JSON object"),
    ] {
        check_error(text, Format::Json, ErrorKind::Malformed, line, expected);
    }
}

#[test]
fn a_record_is_limited_in_size_but_not_in_nesting() {
    let long = format!("{{\"text\":\"{}\"}}", "a".repeat(MAX_DOCUMENT_BYTES));
    check_error(&long, Format::Json, ErrorKind::Limit, 1, "16777216");
    let deep = format!(
        "[{{\"text\":\"a\",\"meta\":{}{}}}]",
        "[".repeat(50_000),
        "]".repeat(50_000)
    );
    assert_eq!(
        read(&deep, Format::Json)[0].fields["meta"].as_json().len(),
        100_000
    );
}
