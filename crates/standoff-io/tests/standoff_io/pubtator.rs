use standoff_io::{ErrorKind, Format};

use crate::{check_error, describe_spans, read, write};

const ARTICLES: &str = "31|t|Salt | pepper\n31|a|Hip and knee pain.\n31\t0\t4\tSalt\tChemical\tC1\n\
    31\t14\t31\tHip and knee pain\tDisease\tD1|D2\thip pain|knee pain\n31\tCID\tC1\tD1\tNovel\n\n32|t|Only a title\n32|a|\n\n";

#[test]
fn articles_survive_json() {
    let documents = read(&format!("\n{ARTICLES}"), Format::PubTator);
    assert_eq!(documents[0].text, "Salt | pepper Hip and knee pain.");
    assert_eq!(
        describe_spans(&documents[0]),
        "Chemical:Salt, Disease:Hip and knee pain"
    );
    let from_json = read(&write(&documents, Format::Json).0, Format::Json);
    assert_eq!(
        write(&from_json, Format::PubTator),
        (ARTICLES.to_owned(), String::new())
    );
    assert_eq!(
        read(&ARTICLES.replace("\n\n", "\n"), Format::PubTator),
        documents
    );
}

#[test]
fn a_text_of_several_lines_keeps_its_offsets() {
    let record =
        r#"{"text":"A\nb\tc\n9|t|d","spans":[[2,5,"X"],{"fragments":[[0,1],[4,5]],"label":"Y"}]}"#;
    let (output, losses) = write(&read(record, Format::Json), Format::PubTator);
    assert_eq!(output, "1|t|A\n1|a|b\tc 9|t|d\n1\t2\t5\tb c\tX\t-\n\n");
    assert_eq!(
        losses,
        "line breaks, which become spaces (2), discontinuous spans (1)"
    );
}

#[test]
fn malformed_lines_are_named() {
    for (line, expected) in [
        ("1\t0\t1\ta", "a mention needs"),
        ("1 0 1 a X C1", "separated by tabs"),
        ("2\t0\t1\ta\tX", "the identifier \"2\""),
    ] {
        check_error(
            &format!("1|t|a\n{line}\n"),
            Format::PubTator,
            ErrorKind::Malformed,
            2,
            expected,
        );
    }
}
