use standoff_io::{ErrorKind, Format};

use crate::{check_error, describe_spans, read, write};

const COLLECTION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source>Test</source><date/><!-- </document> -->
<document><id>8</id><infon key="year">2001</infon>
<passage><infon key="type">title</infon><offset>0</offset><text>&#946;-Salt &amp; pain</text>
 <annotation id="0"><infon key="type">Chemical</infon><infon key="MESH">C1</infon><location offset="3" length="4"/><text>Salt</text></annotation>
</passage>
<passage><offset>14</offset>
 <sentence><offset>14</offset><text><![CDATA[Hip > knee pain]]></text>
  <annotation id="0"><infon key="type">Disease</infon><location offset="14" length="3"/><location offset="25" length="4"/><text>Hip...pain</text></annotation>
  <relation id="L"><infon key="type">Self</infon><node refid="0" role="a"/></relation>
 </sentence>
 <sentence><offset>30</offset><text>é Gout</text>
  <annotation><infon key="type">Disease</infon><location offset="33" length="4"/><text>Gout</text></annotation>
 </sentence>
</passage>
<relation id="R1"><infon key="relation">CID</infon><infon key="Chemical">C1</infon></relation>
</document>
<document><id>9</id><passage><offset>2</offset><text>Empty</text></passage></document>
</collection>
"#;

#[test]
fn passages_and_sentences_are_joined_at_their_offsets() {
    let documents = read(COLLECTION, Format::BioC);
    let texts = documents
        .iter()
        .map(|document| (document.name.as_str(), document.text.as_str()));
    assert_eq!(
        Vec::from_iter(texts),
        [
            ("8", "β-Salt & pain Hip > knee pain é Gout"),
            ("9", "  Empty")
        ]
    );
    assert_eq!(
        describe_spans(&documents[0]),
        "Chemical:Salt, Disease:Hip pain, Disease:Gout"
    );
    let json = write(&documents, Format::Json).0;
    for kept in [
        r#""year":"2001""#,
        r#""collection":{"source":"Test"}"#,
        r#""id":"0","MESH":"C1""#,
        r#""id":"0@14""#,
        r#""arguments":[["a","0@14"]]"#,
        r#""type":"CID","Chemical":"C1""#,
    ] {
        assert!(json.contains(kept), "{json}");
    }
    assert_eq!(read(&json, Format::Json).len(), 2);
}

#[test]
fn malformed_and_oversized_collections_are_errors() {
    let truncated = &COLLECTION[..COLLECTION.find("<document><id>9").unwrap()];
    check_error(
        truncated,
        Format::BioC,
        ErrorKind::Malformed,
        19,
        "truncated",
    );
    let deep = "<a>".repeat(100);
    for (old, new, kind, line, expected) in [
        (
            "&amp;",
            "&custom;",
            ErrorKind::Malformed,
            5,
            "not predefined",
        ),
        (
            "</sentence>",
            "</passage>",
            ErrorKind::Malformed,
            12,
            "malformed XML",
        ),
        (
            "<offset>2<",
            "<offset>x<",
            ErrorKind::Malformed,
            19,
            "whole number",
        ),
        (
            "<offset>2<",
            "<offset>4000000000<",
            ErrorKind::Limit,
            19,
            "between passages",
        ),
        ("<id>9", &deep, ErrorKind::Limit, 19, "nested deeper"),
        (
            "<text>Salt",
            "<text>Flu",
            ErrorKind::Span,
            6,
            "not \"Flu\", counting from its passage at 0",
        ),
    ] {
        check_error(
            &COLLECTION.replace(old, new),
            Format::BioC,
            kind,
            line,
            expected,
        );
    }
}
