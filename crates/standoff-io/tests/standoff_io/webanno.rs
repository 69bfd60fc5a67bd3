use standoff_io::{ErrorKind, Format, ParseOptions};

use crate::{check_error, describe_spans, parse_with, read, write};

const EXPORT: &str = "#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_CH=webanno.custom.Coreference|referenceType|referenceRelation
#T_RL=webanno.custom.Link|kind|BT_de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity


#Sentence.id=s1
#Text=😀 Ulm
#Text=Bank\\tgrew
1-1\t0-2\t😀\tSYM\t_\t_\t_\t_\t_\t_\t
1-2\t3-6\tUlm\tNNP\t*[1]|Q3[2]\tORG[1]|LOC\\_CITY[2]\tname[1]\t*->1-1\t_\t_\t
1-3\t7-11\tBank\tNNP\t*[1]\tORG[1]\t_\t_\t_\t_\t
1-4\t12-16\tgrew\tVBD\t_\t_\t_\t_\t_\t_\t

#Text=Bo's a_b
2-1\t18-22\tBo's\tNNP\t_\t_\t_\t_\t_\t_\t
2-1.1\t18-20\tBo\t_\t*\tPER\t_\t_\towns\t1-2[1_0]\t
2-2\t23-26\ta\\_b\tNN\t*\t*\t_\t_\t_\t_\t
";

#[test]
fn stacked_and_sub_token_annotations_are_spans() {
    let document = &read(EXPORT, Format::WebAnno)[0];
    assert_eq!(document.text, "😀 Ulm\nBank\tgrew\n Bo's a_b");
    assert_eq!(
        describe_spans(document),
        "ORG:Ulm\nBank, LOC_CITY:Ulm, PER:Bo, NamedEntity:a_b"
    );
    let json = write(std::slice::from_ref(document), Format::Json).0;
    for kept in [
        r#""identifier":"Q3""#,
        r#"{"from_id":"1","to_id":"2-1.1","type":"owns"}"#,
        r#""id":"s1""#,
    ] {
        assert!(json.contains(kept), "{json}");
    }
    assert_eq!(
        read(&EXPORT.repeat(2), Format::WebAnno),
        [document.clone(), document.clone()]
    );
}

#[test]
fn the_layers_that_are_not_read_are_reported() {
    let mut options = ParseOptions::default();
    let unread = parse_with(EXPORT, Format::WebAnno, &options)[0]
        .unread
        .to_string();
    assert_eq!(
        unread,
        "the layer \"POS\" (6), the chain layer \"Coreference\" (1)"
    );
    options.span_field = Some("pos".to_owned());
    assert_eq!(
        parse_with(EXPORT, Format::WebAnno, &options)[0]
            .document
            .spans
            .len(),
        6
    );
}

#[test]
fn slots_and_featureless_layers_have_their_own_columns() {
    let export = "#FORMAT=WebAnno TSV 3.2\n#T_SP=webanno.custom.Event|sure|ROLE_webanno.custom.Event:args_webanno.custom.Link|webanno.custom.Drug\n\
        #T_SP=webanno.custom.Drug|\n\n\n#Text=take salt\n1-1\t0-4\ttake\ttrue\ttheme\t1-2\t_\n1-2\t5-9\tsalt\t_\t_\t_\t*\n";
    assert_eq!(
        describe_spans(&read(export, Format::WebAnno)[0]),
        "Event:take, Drug:salt"
    );
}

#[test]
fn malformed_rows_are_named() {
    for (old, new, kind, line, expected) in [
        ("\tVBD", "", ErrorKind::Malformed, 14, "found 9 fields"),
        ("12-16", "12", ErrorKind::Malformed, 14, "offsets"),
        ("18-20", "19-22", ErrorKind::Span, 18, "not \"Bo\""),
        (
            "18-22",
            "400000000-400000004",
            ErrorKind::Limit,
            17,
            "between passages",
        ),
    ] {
        check_error(
            &EXPORT.replace(old, new),
            Format::WebAnno,
            kind,
            line,
            expected,
        );
    }
}
