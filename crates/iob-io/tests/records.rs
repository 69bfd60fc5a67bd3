//! Which JSON records are gold, and which of them share a document.

mod common;

use common::*;
use iob_io::{
    Alignment, Column, Corpus, ErrorKind, Format, LabelColumn, ReadOptions, Reader, WarningKind,
    align,
};

const ANSWERS: &str = r#"{"text":"May came","spans":[[0,3,"PER"]],"answer":"reject"}
{"text":"Ada met Bo","spans":[[0,3,"PER"],{"start":4,"end":7,"label":"X","answer":"reject"}],"answer":"accept"}
{"text":"Ask Cy","spans":[],"answer":"ignore"}
{"text":"Rain","answer":"accept"}
{"text":"Di left"}
"#;

fn convert(corpus: &Corpus, format: Format) -> String {
    let mut bytes = Vec::new();
    corpus.write_as(&mut bytes, format).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn rejected_ignored_and_unannotated_records_are_skipped() {
    let corpus = read(ANSWERS);
    assert_eq!(format_corpus(&corpus), "* Ada=B-PER met=O Bo=O | * Rain=O");
    assert_eq!(
        warnings(&corpus),
        [
            (WarningKind::RejectedRecords, Some(1)),
            (WarningKind::Unannotated, Some(5))
        ]
    );
    assert!(corpus.warnings()[0].message().contains("2 records"));
    for labels in ["", r#","tags":null"#, r#","tags":[ ]"#, r#","tags":"""#] {
        check(
            format!("{{\"tokens\":[\"a\"]{labels}}}\n{{\"tokens\":[\"b\"],\"tags\":[\"O\"]}}"),
            "b=O",
        );
    }
}

#[test]
fn input_for_a_model_keeps_every_record() {
    let corpus = read_with(ANSWERS, |options| {
        options.label_column = LabelColumn::After(1)
    });
    assert_eq!((corpus.n_sentences(), warnings(&corpus)), (5, vec![]));
}

#[test]
fn separate_predictions_for_omitted_records_are_skipped_on_request() {
    let predicted = ["May came", "Ada met Bo", "Ask Cy", "Rain", "Di left"]
        .map(|text| format!("{{\"text\":\"{text}\",\"spans\":[]}}\n"))
        .concat();
    let error = align(read(ANSWERS), read(&predicted), Alignment::Tokens).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    let gold = read_with(ANSWERS, |options| options.labels.skip_unannotated = true);
    let (_, predicted) = align(gold, read(predicted), Alignment::Tokens).unwrap();
    assert_eq!(format_corpus(&predicted), "* Ada=O met=O Bo=O | * Rain=O");
}

#[test]
fn an_empty_or_missing_field_does_not_hide_a_filled_one() {
    check(
        r#"{"text":"a","label":[],"entities":[[0,1,"X"]]}"#,
        "* a=B-X",
    );
    check(
        r#"{"text":"a","tags":["news"],"spans":[[0,1,"X"]]}"#,
        "* a=B-X",
    );
    let records = r#"{"text":"a","spans":[[0,1,"X"]]}
{"text":"b","entities":[[0,1,"Y"]]}
{"text":"c","spans":[],"ents":[[0,1,"Z"]]}
{"text":"d","entities":[]}
{"text":"e","spans":[[0,1,"X"]],"ents":[{"start":0,"end":1,"label":"X"}]}"#;
    check(records, "* a=B-X | * b=B-Y | * c=B-Z | * d=O | * e=B-X");
    let named = read_with(records, |options| {
        options.label_column = LabelColumn::At(Column::Name("entities".into()))
    });
    assert_eq!(format_corpus(&named), "* b=B-Y | * d=O");
    check(
        r#"{"tokens":["a"],"ner_tags":["B-X"],"chunk_tags":["B-NP"]}
{"tokens":["b"],"chunk_tags":["B-NP"]}
{"tokens":["c"],"labels":["B-Y"]}"#,
        "a=B-X | c=B-Y",
    );
}

#[test]
fn labels_in_two_fields_or_in_an_unsupported_shape_are_errors() {
    for record in [
        r#"{"text":"a","spans":[[0,1,"X"]],"entities":[[0,1,"Y"]]}"#,
        r#"{"text":"a","spans":[],"mentions":[[0,1,"Y"]]}"#,
    ] {
        check_error(
            &read_error(record),
            ErrorKind::Ambiguous,
            1,
            Some("label-column"),
            &["\"spans\""],
        );
    }
    for (record, expected) in [
        (
            r#"{"text":"a","entities":{"X":[[0,1]]}}"#,
            "object of lists",
        ),
        (
            r#"{"text":"a","spans":[],"ents":"[[0, 1, \"X\"]]"}"#,
            "string that contains a list",
        ),
        (
            r#"{"tokens":[{"text":"a","ner":"S-X"}]}"#,
            "its own \"ner\"",
        ),
    ] {
        check_error(
            &read_error(record),
            ErrorKind::MalformedRow,
            1,
            None,
            &[expected],
        );
    }
}

#[test]
fn gold_labels_may_start_after_the_sample() {
    let text = "{\"text\":\"a\"}\n".repeat(600) + r#"{"text":"b","spans":[[0,1,"X"]]}"#;
    let corpus = read(text);
    assert_eq!(format_corpus(&corpus), "* b=B-X");
    assert_eq!(warnings(&corpus), [(WarningKind::Unannotated, Some(1))]);
    assert!(corpus.warnings()[0].message().contains("600 records"));
}

#[test]
fn a_copy_of_the_gold_field_is_no_feature() {
    check(r#"{"tokens":["a"],"pos":["DT"],"tags":["DT"]}"#, "a=DT");
}

#[test]
fn the_hint_for_a_misplaced_span_fits_its_cause() {
    for (span, option, expected) in [
        (
            r#"{"start":2,"end":4,"label":"X","text":"Ada"}"#,
            None,
            "inclusive end",
        ),
        (
            r#"{"start":2,"end":5,"label":"X","text":"Bob"}"#,
            Some("drop-bad-spans"),
            "not \"Bob\"",
        ),
    ] {
        let error = read_error(format!(r#"{{"text":"é Ada ran","spans":[{span}]}}"#));
        assert_eq!(error.option(), option, "{error}");
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn token_records_are_independent_unless_documents_are_given() {
    let record = |id: &str| format!("{{{id}\"tokens\":[\"a\"]}}\n");
    let independent = read(record("").repeat(3));
    assert_eq!(Vec::from_iter(independent.documents()), [0..1, 1..2, 2..3]);
    assert_eq!(
        (
            independent.n_document_markers(),
            independent.marked_documents().count()
        ),
        (0, 1)
    );
    assert_eq!(independent.select([2, 0]).unwrap().documents().count(), 2);

    let id = "\"doc_id\":7,";
    let mixed = read(["", "", id, id, "", ""].map(record).concat());
    assert_eq!(
        Vec::from_iter(mixed.documents()),
        [0..1, 1..2, 2..4, 4..5, 5..6]
    );
}

#[test]
fn parts_of_a_stream_have_the_documents_of_the_whole() {
    let token = "a".repeat(1000);
    let text = ["", "\"doc_id\":1,", ""]
        .map(|id| format!("{{{id}\"tokens\":[\"{token}\"]}}\n").repeat(600))
        .concat();
    let reader = Reader::new("in.txt", text.as_bytes(), &ReadOptions::default()).unwrap();
    let mut parts = reader.map(Result::unwrap);
    let mut joined = parts.next().unwrap();
    for part in parts {
        if (601..=1200).contains(&part.sentence(0).line(0)) {
            assert!(part.documents().next().unwrap().len() > 1);
        }
        joined.append(&part).unwrap();
    }
    assert_eq!(joined.documents().count(), 1201);
    assert!(joined.documents().eq(read(&text).documents()));
}

#[test]
fn columns_keep_their_documents_through_json_lines() {
    for columns in [
        "a O\n\nb B-X\n\n",
        "a O\n\nb O\n\n-DOCSTART- O\n\nc O\n\nd B-X\n\n",
    ] {
        for format in [Format::JsonLines, Format::JsonSpans] {
            let records = read(convert(&read(columns), format));
            assert_eq!(convert(&records, Format::Columns), columns);
        }
    }
}

#[test]
fn answers_and_parts_of_speech_may_be_padded() {
    let records = r#"{"tokens":["a"],"pos":["DT"],"tags":["O"],"answer":" Reject"}
{"tokens":["b"],"pos":[" NN "],"tags":["O"]}"#;
    check(records, "b/NN=O");
}

const TAGGED: &str = r#"{"tokens":["Ada","x"],"pos":["NNP","SYM"],"tags":["B-PER","O"],"predicted":["O","B-LOC"]}
{"tokens":["Bo"],"pos":["NNP"],"predicted":["B-PER"]}
{"tokens":["May"],"pos":["NNP"],"tags":["B-PER"],"predicted":["O"],"answer":"reject"}
"#;

#[test]
fn a_tagged_file_has_its_gold_field_as_the_labels() {
    let corpus = read(TAGGED);
    corpus.require_labels().unwrap();
    assert_eq!(format_corpus(&corpus), "Ada/NNP=B-PER x/SYM=O");
    let without_features = read_with(TAGGED, |options| options.feature_columns = Some(vec![]));
    assert_eq!(format_corpus(&without_features), "Ada=B-PER x=O");
    check(
        r#"{"tokens":["a"],"pos":["DT"],"predicted":["NN"]}"#,
        "a=DT",
    );
    check(
        r#"{"tokens":["a"],"pos":["DT"],"predicted":["B-X"]}"#,
        "a/DT=B-X",
    );
    let for_model = read_with(TAGGED, |options| {
        options.label_column = LabelColumn::After(2)
    });
    assert_eq!(
        format_corpus(&for_model),
        "Ada/NNP x/SYM | Bo/NNP | May/NNP"
    );
}

#[test]
fn scoring_a_tagged_file_uses_its_predictions_also_after_conversion() {
    let converted =
        [Format::JsonLines, Format::JsonSpans].map(|format| convert(&read(TAGGED), format));
    for text in [TAGGED, &converted[0], &converted[1]] {
        let one_file = read(text).split_predictions(&Default::default()).unwrap();
        let two_files = align(read(text), read(text), Alignment::Tokens).unwrap();
        for (gold, predicted) in [one_file, two_files] {
            assert_eq!(format_corpus(&gold), "Ada/NNP=B-PER x/SYM=O");
            assert_eq!(format_corpus(&predicted), "Ada/NNP=O x/SYM=B-LOC");
        }
    }
}

#[test]
fn relabelling_covers_every_record() {
    let read_part = |text: &str, options: &ReadOptions| {
        let reader = Reader::new("in.txt", text.as_bytes(), options).unwrap();
        format_corpus(reader.parts().next().unwrap().unwrap().corpus())
    };
    assert_eq!(
        read_part(TAGGED, &ReadOptions::default()),
        "Ada/NNP=O x/SYM=B-LOC | Bo/NNP=B-PER | May/NNP=O"
    );
    let named =
        options(|options| options.label_column = LabelColumn::At(Column::Name("spans".into())));
    assert_eq!(read_part(ANSWERS, &named).matches('*').count(), 5);
}
