use standoff_io::{Document, ErrorKind, Format, ParseOptions, Span};

use crate::{check_error, describe_spans, parse_with, read, write};

const EXPORT: &str = r#"[
{"id":1,"annotations":[],"predictions":[],"data":{"body":"Unseen","url":"https://example.org/a-long-address"}},
{"id":2,"project":5,"data":{"body":"Ada\nKing met Bo","source":"mail"},"annotations":[
 {"id":6,"was_cancelled":true,"result":[]},
 {"id":7,"completed_by":3,"result":[
  {"id":"a","from_name":"ner","to_name":"body","type":"labels","origin":"manual","value":{"start":0,"end":8,"text":"Ada\\nKing","labels":["PER","VIP"]}},
  {"id":"b","from_name":"ner","to_name":"body","type":"labels","value":{"start":13,"end":15,"text":"Bo","labels":["PER"]}},
  {"from_id":"a","to_id":"b","type":"relation","direction":"right","labels":["met"]},
  {"from_name":"mood","to_name":"body","type":"choices","value":{"choices":["calm"]}}]}],
 "predictions":[{"model_version":"v1","result":[{"from_name":"ner","to_name":"body","type":"labels","score":0.5,"value":{"start":0,"end":3,"labels":["PER"]}}]}]},
{"id":3,"data":{"body":"Nothing"},"annotations":[{"result":[]}]},
{"id":4,"data":{"body":"Skipped"},"annotations":[{"was_cancelled":true,"result":[]}]}
]"#;

#[test]
fn an_export_keeps_its_tasks_through_json() {
    let documents = read(EXPORT, Format::LabelStudio);
    let summaries = documents
        .iter()
        .map(|document| (document.name.as_str(), document.is_annotated));
    assert_eq!(
        Vec::from_iter(summaries),
        [("1", false), ("2", true), ("3", true), ("4", false)]
    );
    assert_eq!(documents[0].text, "Unseen");
    assert_eq!(
        describe_spans(&documents[1]),
        "PER:Ada\nKing, VIP:Ada\nKing, PER:Bo"
    );
    assert_eq!(
        documents[1].predicted.as_ref().unwrap()[0].confidence,
        Some(0.5)
    );
    let from_json = read(&write(&documents, Format::Json).0, Format::Json);
    let (tasks, losses) = write(&from_json, Format::LabelStudio);
    assert_eq!(
        (read(&tasks, Format::LabelStudio), losses),
        (documents, String::new())
    );
    for kept in [
        r#""labels":["PER","VIP"]"#,
        r#""choices":["calm"]"#,
        r#""completed_by":3"#,
        r#""project":5"#,
    ] {
        assert!(tasks.contains(kept), "{tasks}");
    }
}

#[test]
fn predictions_use_the_control_names_of_the_project() {
    let mut document = read(EXPORT, Format::LabelStudio).remove(0);
    document.predicted = Some(vec![Span::new(0..2, "X")]);
    assert!(
        write(&[document], Format::LabelStudio)
            .0
            .contains(r#""from_name":"ner","to_name":"body""#)
    );
    let document = Document {
        name: "n".to_owned(),
        predicted: Some(vec![Span {
            confidence: Some(0.75),
            ..Span::new(3..5, "X")
        }]),
        ..Document::from_text("é Bo")
    };
    let expected = r#"{"data":{"text":"é Bo","doc_id":"n"},"predictions":[{"result":[{"from_name":"label","to_name":"text","type":"labels","value":{"start":2,"end":4,"text":"Bo","labels":["X"]},"score":0.75}]}]}"#;
    assert_eq!(
        write(&[document], Format::LabelStudio).0,
        format!("[\n{expected}\n]\n")
    );
    assert_eq!(write(&[], Format::LabelStudio).0, "[]\n");
}

#[test]
fn the_ground_truth_or_else_the_last_annotation_is_read() {
    let format_annotation = |label: &str, is_truth: bool| {
        format!(
            r#"{{"ground_truth":{is_truth},"result":[{{"type":"labels","value":{{"start":0,"end":1,"labels":["{label}"]}}}}]}}"#
        )
    };
    for (is_truth, expected) in [(true, "A:a"), (false, "B:a")] {
        let (first, second) = (
            format_annotation("A", is_truth),
            format_annotation("B", false),
        );
        let task = format!(r#"{{"data":{{"text":"a"}},"completions":[{first},{second}]}}"#);
        let entry = &parse_with(&task, Format::LabelStudio, &ParseOptions::default())[0];
        assert_eq!(describe_spans(&entry.document), expected);
        assert_eq!(
            entry.unread.to_string(),
            "further annotations of a task (1)"
        );
    }
}

#[test]
fn tasks_without_a_plain_text_are_errors() {
    let task =
        r#"[{"data":{"html":"<p>a</p>"},"annotations":[{"result":[{"type":"hypertextlabels"}]}]}]"#;
    check_error(
        task,
        Format::LabelStudio,
        ErrorKind::Unsupported,
        1,
        "hypertextlabels",
    );
    check_error(
        r#"[{"data":{"n":1}}]"#,
        Format::LabelStudio,
        ErrorKind::MissingText,
        1,
        "\"text\"",
    );
}
