//! Template, gazetteer and cluster files, and the atoms of rules.

mod common;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use windowing::{Clusters, Gazetteer, MAX_TEMPLATES, Names, Parser, Value, Window};

#[test]
fn templates_display_in_canonical_form() {
    let text = "\u{feff}# German\r\nlemma = column1\r\npos=column2 # tags\r\n\r\n\
        \tword.lower_+1  column1 column2.prefix2:[ -1, 2 ]\rne word:[1,3] => ne\n\
        capitalised.elsewhere( lemma_-1 )#why\ngazetteer(my_list.txt)_1 column7:[2,2]";
    let printed = "lemma = column1\npos = column2\nlower_1 lemma_0 pos.prefix2:[-1,2]\nne_0 word:[1,3]\n\
        capitalised.elsewhere(lemma_-1)_0\ngazetteer(my_list.txt)_1 column7_2\n";
    let window: Window = text.parse().unwrap();
    assert_eq!(window.to_string(), printed);
    assert_eq!(window.n_columns(), 8);
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(Window::from_bytes("t", &utf16).unwrap(), window);
}

#[test]
fn selection_keeps_the_templates_that_the_columns_supply() {
    let window: Window = "word_0\nword_0 pos_1\nchunk_0".parse().unwrap();
    let select = |n_columns| window.clone().select_for_columns(n_columns).to_string();
    assert_eq!([select(0), select(1)], ["word_0\n"; 2]);
    assert_eq!(select(2), "word_0\nword_0 pos_1\n");
}

#[test]
fn template_error_reports_line_column_and_cause() {
    let cases = [
        (
            "word\n\npos wrod_1",
            "3:5: `wrod` is not a column or a step",
        ),
        (
            "word_x",
            "1:6: expected an offset from -255 to 255, found `x`",
        ),
        ("word_256", "1:6: expected an offset"),
        ("word:[3,1]", "1:6: the range runs backwards; write [1,3]"),
        ("word:[1,3", "1:10: expected `]`, but the line ends"),
        ("word[-1]", "1:5: expected a space, found `[-1]`"),
        ("word_0=de", "1:7: a template has no values"),
        (
            "gazetteer(é) suffix0",
            "1:14: `suffix` needs a length from 1 to 64",
        ),
        ("lower.pos", "1:7: a column must come first"),
        (
            "ngrams3.lower",
            "1:9: the step before this one must be the last",
        ),
        (
            "usual(usual(word))",
            "1:7: `elsewhere` and `usual` cannot be nested",
        ),
        (
            "usual(word:[0,1])",
            "1:7: the atom in brackets must have one value",
        ),
        (
            "ngrams2 ngrams3 word:[0,1]",
            "1:17: the ranges and sets up to this one",
        ),
        (
            &"pos ".repeat(17),
            "1:65: a template may have at most 16 atoms",
        ),
        (
            &"lower.".repeat(9),
            "1:49: a source may have at most 8 transforms",
        ),
        (
            &"pos\n".repeat(MAX_TEMPLATES + 1),
            "4097:1: there may be at most 4096",
        ),
        ("word => pos", "1:9: expected `ne`"),
        ("shape = column2", "1:1: `shape` is built in"),
        ("lemma = 2", "1:9: expected a column such as `column3`"),
        ("a = pos\na = chunk", "2:1: `a` already names a column"),
        ("word\nlemma = column2", "2:1: name the columns before"),
        ("# nothing", " there are no templates"),
    ];
    for (text, expected) in cases {
        let message = text.parse::<Window>().unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("templates:{expected}")),
            "{message}"
        );
    }
}

#[test]
fn parser_reads_rule_atoms_and_values() {
    let names = Names::default();
    let mut parser = Parser::new(
        r#"ne_0=I-PER word:[1,3]="a \"b" pos_-1=<pad> => é="\q""#,
        &names,
    );
    let mut conditions = Vec::new();
    while !parser.eat("=>") {
        let atom = parser.atom().unwrap();
        parser.expect("=").unwrap();
        conditions.push((
            atom.source().is_label(),
            atom.offsets(),
            parser.value().unwrap(),
        ));
    }
    let text = |text: &str| Some(text.to_owned());
    assert_eq!(
        conditions,
        [
            (true, 0..=0, text("I-PER")),
            (false, 1..=3, text("a \"b")),
            (false, -1..=-1, None)
        ]
    );
    parser.expect("é=").unwrap();
    assert_eq!(parser.value().unwrap_err().column, 50);
}

#[test]
fn gazetteer_parser_accepts_spreadsheet_exports() {
    let read = |bytes: &[u8]| Gazetteer::from_bytes("g", bytes).map_err(|error| error.to_string());
    let clean = read(b"New York\tLOC\n#metoo\nParis, Texas\tLOC\n").unwrap();
    let untidy = "\u{feff}# places\r\nName\tType\r\n\"Paris, Texas\"\tLOC\t\r\n\t\r\n New\u{a0} York \t LOC\r\n#metoo\t\r\n#metoo";
    assert_eq!(read(untidy.as_bytes()).unwrap(), clean);
    assert_ne!(read(b"New York\tLOC\nParis, Texas\tLOC\n").unwrap(), clean);
    let swapped = String::from_iter((0..10).map(|idx| format!("LOC\tTown{idx}\n")));
    for (bytes, expected) in [
        (&b"Gent\nLi\xe8ge"[..], "g, line 2: this is not UTF-8"),
        (b"a\tb\tc", "g:1:1: too many tabs"),
        (
            "a ".repeat(65).as_bytes(),
            "g:1:1: a phrase must have from 1 to 64",
        ),
        (
            b"New York,LOC\nAnn,PER",
            "g: the fields seem to be separated by",
        ),
        (swapped.as_bytes(), "g: the types seem to come first"),
        (
            b"LOC\tGent\nLOC\tNew York",
            "g: the types seem to come first",
        ),
        (b"\n# none\n", "g: there are no phrases"),
    ] {
        let message = read(bytes).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn clusters_are_read_in_both_layouts() {
    let read =
        |text: &str| Clusters::from_bytes("c", text.as_bytes()).map_err(|error| error.to_string());
    let expected = Clusters::from_iter([("the", "01"), ("#", "011"), ("\"", "1"), ("10", "1")]);
    for text in [
        "01\tthe\t90\n011\t#\t3\n1\t\"\t2\n1\t10\t1\n",
        "word\tcluster\nthe\t01\n#\t011\n\"\t1\n10\t1",
        "# paths\r\n01  the\r\n011 #\r\n\r\n1 \"\r\n1 10",
        "# classes\nthe 01\n# 011\n\"\t1\n10 1\nthe 01",
    ] {
        assert_eq!(read(text).unwrap(), expected, "{text}");
    }
    for (text, expected) in [
        (
            "bits word count\n0 a 1\n1 b 1",
            "c:1:1: expected `bits word count`",
        ),
        ("a,1\nb,2", "c:1:1: expected `word class`"),
        ("a 1\na 2", "c:2:1: `a` is already in another class"),
        ("", "c: there are no words"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..common::config() })]

    #[test]
    fn value_round_trips(parts in vec(select(&["a", "=", "=>", "#", " ", "\"", "\\", "\n", "\u{a0}", "\u{200b}", "<pad>", "é"]), 0..4)) {
        let (value, names) = (parts.concat(), Names::default());
        let line = format!("{} next", Value(Some(&value)));
        let mut parser = Parser::new(&line, &names);
        prop_assert_eq!(parser.value().unwrap(), Some(value));
        prop_assert_eq!(parser.rest(), " next");
        prop_assert_eq!(line.lines().count(), 1);
    }

    #[test]
    fn parsed_template_round_trips(parts in vec(select(&[
        "word ", "pos", "chunk", "é", "lower", "lower.", "usual(ne)", "usual(", ")", "_-1", ":[0,1]", " ", "\n", "=", "pos=column2\n", "é=word\n", "#",
    ]), 1..7)) {
        match parts.concat().parse::<Window>() {
            Ok(window) => prop_assert_eq!(window.to_string().parse::<Window>().unwrap(), window),
            Err(error) => prop_assert!(error.to_string().starts_with("templates:")),
        }
    }
}
