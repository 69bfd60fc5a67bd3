use standoff_io::{ErrorKind, Format, ParseOptions, detect_format};

use crate::{check_error, describe_spans, read, write};

#[test]
fn each_row_is_a_document_with_its_cells_as_strings() {
    let expected = "{\"text\":\"Hi, \\\"Bo\\\"\\nBye\",\"id\":\"007\"}\n{\"text\":\"A 5\\\" pipe\",\"id\":\"8\"}\n{\"text\":\"\",\"id\":\"9\"}\n";
    for delimiter in [",", ";", "\t"] {
        let table = "id|Text\r\n007|\"Hi, \"\"Bo\"\"\nBye\"\r\n|\r\n8|A 5\" pipe|\r\n9|"
            .replace('|', delimiter);
        assert_eq!(write(&read(&table, Format::Csv), Format::Json).0, expected);
    }
}

#[test]
fn the_header_may_follow_titles_and_have_an_unusual_name() {
    for table in [
        "sep=;\nExport of May;\nid;text\n1;Ada left early\n",
        "id,utterance\r1,Ada left early\r",
    ] {
        let documents = read(table, Format::Csv);
        assert_eq!(
            Vec::from_iter(documents.iter().map(|document| &document.text)),
            ["Ada left early"]
        );
    }
    assert_eq!(read("id,text\n", Format::Csv), []);
}

#[test]
fn a_cell_may_hold_spans() {
    let table = "note,label\nAda left,\"[[0, 3, \"\"PER\"\"]]\"\nNot seen,\n";
    let documents = read(table, Format::Csv);
    assert_eq!(
        (
            describe_spans(&documents[0]).as_str(),
            documents[1].is_annotated
        ),
        ("PER:Ada", false)
    );
}

#[test]
fn tokens_and_running_text_are_no_table_of_texts() {
    for text in [
        "id,text\n1,Ada\n2,left\n",
        "Abstract\nWe did it.\n",
        "First, text, then the rest of it.\nOne, two three, four\n",
    ] {
        assert_eq!(
            detect_format(text, &ParseOptions::default()),
            None,
            "{text}"
        );
    }
}

#[test]
fn malformed_rows_are_named() {
    check_error(
        "id,text\n1,\"a\nb\"\n2,c, d\n",
        Format::Csv,
        ErrorKind::Malformed,
        4,
        "found 3 fields",
    );
    check_error(
        "id,text\n\n1,\"a\n2,b\n",
        Format::Csv,
        ErrorKind::Malformed,
        3,
        "never closed",
    );
    check_error(
        "id,x\n1,a\n",
        Format::Csv,
        ErrorKind::MissingText,
        1,
        "id, x",
    );
}
