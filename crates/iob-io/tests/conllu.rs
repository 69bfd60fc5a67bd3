//! CoNLL-U Plus, the attributes of MISC, and predictions in CoNLL-U.

mod common;

use common::*;
use iob_io::{Column, ErrorKind, LabelColumn, LabelOptions, ReadOptions, Reader, WarningKind};

/// One sentence whose words have these MISC fields.
fn build_sentence(first_misc: &str, second_misc: &str) -> String {
    format!(
        "1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\t_\tDET\td|x\t_\t2\tdet\t_\t{first_misc}\n\
        2\tb\t_\tNOUN\tn y\t_\t0\troot\t_\t{second_misc}\n\n"
    )
}

fn write_labels(text: &str, label_column: LabelColumn, labels: [&str; 2]) -> String {
    let appends = label_column != LabelColumn::Auto;
    let options = options(|options| options.label_column = label_column);
    let mut output = Vec::new();
    for part in Reader::new("in.txt", text.as_bytes(), &options)
        .unwrap()
        .parts()
    {
        let part = part.unwrap();
        let labels = labels.repeat(part.corpus().n_sentences());
        match appends {
            true => part.append(&mut output, &labels).unwrap(),
            false => part.replace(&mut output, &labels).unwrap(),
        }
    }
    String::from_utf8(output).unwrap()
}

fn tag(text: &str, labels: [&str; 2]) -> String {
    write_labels(text, LabelColumn::After(1), labels)
}

#[track_caller]
fn list_scored_labels(text: &str) -> [String; 2] {
    let (gold, predicted) = read(text)
        .split_predictions(&LabelOptions::default())
        .unwrap();
    [gold, predicted].map(|corpus| Vec::from_iter(corpus.sentence(0).labels()).join(","))
}

#[test]
fn declared_columns_are_read_by_name() {
    let rows = "1-2\tam\t_\t_\n1\tan\tADP\tO\n2\tdem\tDET\tO\n3\tMain\tPROPN\tB-LOC\n";
    let text = format!("# global.columns = ID FORM UPOS X:ENTITY\n# sent_id = 1\n{rows}");
    check(&text, "an/ADP=O dem/DET=O Main/PROPN=B-LOC");
    let upos = read_with(&text, |options| {
        options.label_column = LabelColumn::At(Column::Name("upos".into()))
    });
    assert_eq!(format_corpus(&upos), "an=ADP dem=DET Main=PROPN");
    check(
        "# global.columns = MISC FORM\nner=B-X\t#\n_\tb\n",
        "#=B-X b=O",
    );
    check(
        "#global.columns=FORM LEMMA UPOS\n#\t#\tSYM\nb\tb\tX\n",
        "#=SYM b=X",
    );
    let error = read_error(text.replace("\tDET", ""));
    check_error(
        &error,
        ErrorKind::MalformedRow,
        5,
        Some("separator"),
        &["found 3"],
    );
}

#[test]
fn the_chunk_key_is_found_in_any_case_and_anywhere() {
    for (key, sentence_count) in [("ner", 0), ("Ner", 300), ("NER", 9_000)] {
        let text = build_sentence("_", "SpaceAfter=No").repeat(sentence_count)
            + &build_sentence("_", &format!("A=1|{key}=B-X"));
        let corpus = read(&text);
        assert!(
            format_corpus(&corpus).ends_with("a/DET=O b/NOUN=B-X"),
            "{key}"
        );
        assert_eq!(corpus.n_sentences(), sentence_count + 1);

        let mut parts = Reader::new("in.txt", text.as_bytes(), &ReadOptions::default()).unwrap();
        let mut streamed = parts.next().unwrap().unwrap();
        parts.for_each(|part| streamed.append(&part.unwrap()).unwrap());
        assert!(streamed == corpus);
    }
    let text = build_sentence("ner=O", "NER=B-X");
    let replaced = write_labels(&text, LabelColumn::Auto, ["B-Y", "O"]);
    assert_eq!(replaced, build_sentence("ner=B-Y", "NER=O"));
}

#[test]
fn another_key_with_chunk_labels_is_named_and_read_on_request() {
    let text = build_sentence("_", "_").repeat(9_000) + &build_sentence("_", "name=B-X");
    let corpus = read(&text);
    assert!(format_corpus(&corpus).ends_with("a=DET b=NOUN"));
    assert_eq!(
        warnings(&corpus),
        [(WarningKind::DroppedColumns, Some(36_003))]
    );
    let warning = &corpus.warnings()[0];
    assert_eq!(warning.hints()[0].value.as_deref(), Some("name"));
    let hint = "; use the option `label-column name` to read them";
    assert_eq!(warning.to_string(), warning.located_message() + hint);
    let select = |key: &str| LabelColumn::At(Column::Name(key.into()));
    let corpus = read_with(&text, |options| options.label_column = select("NAME"));
    assert!(format_corpus(&corpus).ends_with("a/DET=O b/NOUN=B-X") && corpus.warnings().is_empty());
    let error = read_error_with(&text, |options| options.label_column = select("nmae"));
    check_error(
        &error,
        ErrorKind::Option,
        2,
        Some("label-column"),
        &["nmae"],
    );
}

#[test]
fn predictions_are_an_attribute_that_is_scored_against_its_own_column() {
    let text = build_sentence("_", "NER=B-X");
    let tagged = tag(&text, ["B-X", "O"]);
    assert_eq!(
        tagged,
        build_sentence("Predicted=B-X", "NER=B-X|Predicted=O")
    );
    assert_eq!(list_scored_labels(&tagged), ["O,B-X", "B-X,O"]);
    check(&tagged, "a/DET=O b/NOUN=B-X");
    let expected = build_sentence("Predicted=O", "NER=B-X|Predicted=B-Y");
    assert_eq!(tag(&tagged, ["O", "B-Y"]), expected);
    assert_eq!(
        write_labels(&tagged, LabelColumn::Auto, ["O", "B-Y"]),
        expected
    );

    let scored = |text: &str, labels| list_scored_labels(&tag(text, labels));
    assert_eq!(scored(&text, ["DET", "DET"]), ["DET,NOUN", "DET,DET"]);
    assert_eq!(scored(&text, ["d|x", r"\p n"]), ["d|x,n y", r"d|x,\p n"]);
    let other_key = build_sentence("name=O", "name=B-X");
    assert_eq!(scored(&other_key, ["O", "O"]), ["O,B-X", "O,O"]);
    assert_eq!(
        scored(&build_sentence("_", "_"), ["X", "Y"]),
        ["DET,NOUN", "X,Y"]
    );
}

#[test]
fn a_file_without_misc_gets_a_declared_column() {
    let tagged = tag(
        "# global.columns = ID FORM X:NE\n1-2\tab\t_\n1\ta\tO\n2\tb\tB-X\n\n",
        ["B-X", "O"],
    );
    let build_expected = |first, second| {
        format!(
            "# global.columns = ID FORM X:NE CHUNKWRIGHT:PREDICTED\n1-2\tab\t_\t_\n1\ta\tO\t{first}\n2\tb\tB-X\t{second}\n\n"
        )
    };
    assert_eq!(tagged, build_expected("B-X", "O"));
    assert_eq!(list_scored_labels(&tagged), ["O,B-X", "B-X,O"]);
    assert_eq!(tag(&tagged, ["O", "O"]), build_expected("O", "O"));
    assert_eq!(
        write_labels(&tagged, LabelColumn::Auto, ["O", "O"]),
        build_expected("O", "O")
    );
}

#[test]
fn predictions_in_an_eleventh_field_are_scored() {
    let rows = |first, second| {
        format!("1\ta\t_\tDET\t_\t_\t_\t_\t_\t{first}\n2\tb\t_\tNOUN\t_\t_\t_\t_\t_\t{second}\n")
    };
    assert_eq!(
        list_scored_labels(&rows("_\tDET", "_\tX")),
        ["DET,NOUN", "DET,X"]
    );
    let xpos = rows("_\td", "_\td")
        .replace("DET\t_", "DET\td")
        .replace("NOUN\t_", "NOUN\tn");
    assert_eq!(list_scored_labels(&xpos), ["d,n", "d,d"]);
    let chunks = rows("NER=O\tB-X", "NER=B-X\tB-X");
    assert_eq!(list_scored_labels(&chunks), ["O,B-X", "B-X,B-X"]);
}
