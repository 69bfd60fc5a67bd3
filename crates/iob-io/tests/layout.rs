//! Separators, columns, headers, comments and document markers.

mod common;

use common::*;
use iob_io::{Column, ErrorKind, LabelColumn, Separator, WarningKind};

#[test]
fn blank_lines_break_sentences_and_make_no_empty_ones() {
    check("\n\na O\n  \n\n\nb O\n\t\nc O\n\n\n", "a=O | b=O | c=O");
    check("\t\na\tO\n\t\nb\tO\n \t \nc\tO", "a=O | b=O | c=O");
}

#[test]
fn padding_makes_no_columns() {
    check(
        "  the   DT O  \n\tcat NN\tB-X\t\nsat  VB  O\n",
        "the/DT=O cat/NN=B-X sat/VB=O",
    );
    check("the\tO\t\t\ncat\tB-X \t\nsat\tO\n", "the=O cat=B-X sat=O");
}

#[test]
fn only_tabs_separate_in_a_tabbed_file() {
    check(
        "New York\tB-LOC\n \tO\n a \tO\n\"\tO\n\"b\"\tO\n",
        "New York=B-LOC  =O  a =O \"=O \"b\"=O",
    );
    let corpus = read("a\tO\n\tB-X\nb\tO\n");
    assert_eq!(format_corpus(&corpus), "a=O =B-X b=O");
    assert_eq!(warnings(&corpus), [(WarningKind::EmptyToken, Some(2))]);
    assert_eq!(
        format_corpus(&read_with("New York\nis\n", |options| options.separator =
            Some(Separator::Tab))),
        "New York is"
    );
}

#[test]
fn unusual_tokens_are_ordinary_text() {
    let spaces = [
        "\u{a0}",
        "a\u{3000}b",
        "\u{85}",
        "\u{2028}",
        "a\u{ad}b",
        "\u{200b}",
        "\u{c}",
        "👩‍🔬",
        "e\u{301}",
        "İß",
    ];
    let marks = [
        "\"",
        ",",
        ";",
        "\\",
        ":",
        "=",
        "_",
        "-X-",
        "NA",
        "#",
        "#tag",
        "###",
        "1,000",
        "-DOCSTART-s",
        "word",
    ];
    for token in spaces.into_iter().chain(marks) {
        for gap in [' ', '\t'] {
            check(format!("{token}{gap}O\n"), &format!("{token}=O"));
            check(
                format!("{token}{gap}O\nb{gap}O\n\n{token}{gap}O\n"),
                &format!("{token}=O b=O | {token}=O"),
            );
        }
        check(format!("{token}\nb\n"), &format!("{token} b"));
    }
    check(", , O\n, , O\n", ",/,=O ,/,=O");
    check("1,000\n2,5\n", "1,000 2,5");
}

#[test]
fn a_ragged_row_names_both_counts_and_lines() {
    let error = read_error("\nin IN O\nNew York NNP B-LOC\n");
    check_error(
        &error,
        ErrorKind::MalformedRow,
        3,
        None,
        &["found 4 fields", "expected 3", "line 2", "New York"],
    );
    check_error(
        &read_error("a\tO\nb\tO\nc\n"),
        ErrorKind::MalformedRow,
        3,
        Some("separator"),
        &["found 1 field "],
    );
}

#[test]
fn columns_are_selectable() {
    let text = "1\tAnna\tB-PER\tO\n2\tlacht\tO\tO\n\n1\tJa\tO\tO\n";
    let numbers = read_with(text, |options| {
        options.token_column = Some(Column::Index(0))
    });
    assert_eq!(warnings(&numbers), [(WarningKind::TokenColumn, Some(1))]);
    let chosen = read_with(text, |options| {
        options.token_column = Some("2".parse().unwrap());
        options.label_column = LabelColumn::At("-2".parse().unwrap());
    });
    assert_eq!(
        (format_corpus(&chosen).as_str(), chosen.warnings()),
        ("Anna=B-PER lacht=O | Ja=O", &[][..])
    );

    let label_first = "B-PER Anna\nO lacht\n";
    let first = LabelColumn::At(Column::Index(0));
    assert_eq!(
        format_corpus(&read_with(label_first, |options| options.label_column = first)),
        "Anna=B-PER lacht=O"
    );
    assert_eq!(
        format_corpus(&read_with("liver 4 9 B-X\n", |options| options
            .feature_columns =
            Some(vec![]))),
        "liver=B-X"
    );
    let by_name = LabelColumn::At("NER".parse().unwrap());
    assert_eq!(
        format_corpus(&read_with("word ner chunk\na B-X O\n", |options| options
            .label_column =
            by_name)),
        "a=B-X"
    );

    let error = read_error_with(text, |options| {
        options.token_column = Some(Column::Index(4))
    });
    check_error(
        &error,
        ErrorKind::Option,
        1,
        Some("token-column"),
        &["column \"5\"", "4 columns"],
    );
    assert!("0".parse::<Column>().is_err());
}

#[test]
fn input_for_a_model_has_enough_columns_and_no_gold_among_them() {
    let for_model = |text, n_columns| {
        format_corpus(&read_with(text, |options| {
            options.label_column = LabelColumn::After(n_columns)
        }))
    };
    assert_eq!(for_model("cat NN\n", 2), "cat/NN");
    assert_eq!(for_model("cat NN B-X\n", 2), "cat/NN=B-X");
    assert_eq!(for_model("cat NN B-X\n", 1), "cat=B-X");
    for text in ["cat\n", "word tag\ncat B-X\n"] {
        let error = read_error_with(text, |options| options.label_column = LabelColumn::After(2));
        check_error(
            &error,
            ErrorKind::Mismatch,
            1,
            None,
            &["found 1 column", "2 are needed"],
        );
    }
}

#[test]
fn a_header_names_the_columns() {
    for text in [
        "word pos tag\nAnna N B-PER\n",
        "Token\tPOS\tLabel\n\nAnna\tN\tB-PER\n",
        "surface category tag\nAnna N B-PER\n",
        "tag word pos\nB-PER Anna N\n",
        "word tag pos\nAnna B-PER N\n",
        "word,pos,tag,status\nAnna,N,B-PER,checked\n",
        "#\tword\tpos\ttag\n1\tAnna\tN\tB-PER\n",
        "word pos tag\nAnna N B-PER\n\nword pos tag\n",
    ] {
        check(text, "Anna/N=B-PER");
    }
    let titled = read("Word and tag list\n\nword pos tag\nAnna N B-PER\n");
    assert_eq!(format_corpus(&titled), "Anna/N=B-PER");
    assert_eq!(titled.layout().header, ["word", "pos", "tag"]);
    assert_eq!(warnings(&titled), [(WarningKind::SkippedLines, Some(1))]);
    check("word pos\ncat NN\n", "cat=NN");
    check("word NN\ntag NN\n", "word=NN tag=NN");
}

#[test]
fn an_ambiguous_header_needs_the_option() {
    let text = "word POS\nJohn NNP\n's POS\n";
    check_error(
        &read_error(text),
        ErrorKind::Ambiguous,
        1,
        Some("header"),
        &["word POS"],
    );
    assert_eq!(
        format_corpus(&read_with(text, |options| options.header = Some(true))),
        "John=NNP 's=POS"
    );
    assert_eq!(
        read_with(text, |options| options.header = Some(false)).n_tokens(),
        3
    );
    check_error(
        &read_error("the DT\nword tag\ncat NN\n"),
        ErrorKind::Ambiguous,
        2,
        Some("header"),
        &[],
    );

    let foreign = "Wort Klasse\nAnna B-PER\n";
    check_error(
        &read_error(foreign),
        ErrorKind::Label,
        1,
        Some("header"),
        &["Klasse"],
    );
    assert_eq!(
        format_corpus(&read_with(foreign, |options| options.header = Some(true))),
        "Anna=B-PER"
    );
}

#[test]
fn spreadsheet_exports_equal_the_column_file() {
    let expected = read("Anna N B-PER\n, P O\n\" P O\n\n# N O\n; P O\n");
    for text in [
        "Sentence #,Word,POS,Tag\nSentence: 1,Anna,N,B-PER\n,\",\",P,O\n,\"\"\"\",P,O\nSentence: 2,#,N,O\n,;,P,O\n",
        "Sentence: 1,Anna,N,B-PER\nSentence: 1,\",\",P,O\nSentence: 1,\"\"\"\",P,O\nSentence: 2,#,N,O\nSentence: 2,;,P,O\n",
        "sep=;\nsentence_id;word;pos;tag;\n1;Anna;N;B-PER;\n1;,;P;O;\n1;\"\"\"\";P;O;\n2;#;N;O;\n2;\";\";P;O;\n;;;;\n",
        ",word,pos,tag,sentence\n0,Anna,N,B-PER,a\n1,\",\",P,O,a\n2,\"\"\"\",P,O,a\n3,#,N,O,b\n4,;,P,O,b\n",
        "Anna,N,B-PER\n\",\",P,O\n\"\"\"\",P,O\n,,\n# id = 2,,\n#,N,O\n;,P,O\n",
        "Anna, N, B-PER\n\",\", P, O\n\"\"\"\", P, O\n\n#, N, O\n;, P, O\n",
        "Anna\tN\tB-PER\n\",\"\tP\tO\n\"\"\"\"\tP\tO\n\t\t\n#\tN\tO\n;\tP\tO\n",
    ] {
        assert_eq!(
            format_corpus(&read(text)),
            format_corpus(&expected),
            "{text}"
        );
    }
    check(
        "doc_id,sentence,word,tag\na,1,x,O\nb,1,y,O\nb,2,z,O\n",
        "* x=O | * y=O | z=O",
    );
    check("\"-DOCSTART-\",\"O\"\n\"a b\",\"O\"\n", "* a b=O");
    check(
        "sentence,word,tag\n1,x,O\n,,\n1,y,O\n\n2,z,O\n",
        "x=O y=O | z=O",
    );
    let numbered = read_with("s1 a O\ns1 b O\ns2 c O\n", |options| {
        options.sentence_column = Some(Column::Index(0))
    });
    assert_eq!(format_corpus(&numbered), "a=O b=O | c=O");

    let open_quote = "word,tag\n\",O\nb,O\n";
    check_error(
        &read_error(open_quote),
        ErrorKind::MalformedRow,
        2,
        Some("quotes"),
        &["not closed"],
    );
    assert_eq!(
        format_corpus(&read_with(open_quote, |options| options.quotes = Some(false))),
        "\"=O b=O"
    );
}

#[test]
fn what_was_detected_is_shown() {
    let layout = read("# by = me\nsentence;word;pos;tag\n1;a;N;O\n")
        .layout()
        .to_string();
    assert_eq!(
        layout,
        "4 columns separated by semicolon; token in 2; features in 3; label in 4; sentence in 1; CSV quoting; header on line 2; 1 comment"
    );
}

#[test]
fn files_without_labels_or_tokens_are_valid_only_for_tagging() {
    let words = read("a\nb\n\nc\n");
    assert_eq!(
        (format_corpus(&words).as_str(), words.has_labels()),
        ("a b | c", false)
    );
    assert_eq!(
        words.require_labels().unwrap_err().kind(),
        ErrorKind::NoLabels
    );
    for text in [
        "",
        "\n \n",
        "\u{feff}",
        "-DOCSTART- -X- O\n\n# id = 1\n# nothing yet\n",
        "word tag\n",
    ] {
        let empty = read(text);
        assert_eq!(
            (empty.n_sentences(), empty.documents().count()),
            (0, 0),
            "{text}"
        );
        assert_eq!(
            empty.require_labels().unwrap_err().to_string(),
            "in.txt: there are no tokens"
        );
    }
}

#[test]
fn a_hash_starts_a_token_or_a_comment() {
    check(
        "# # O\n5 CD B-NP\n# # O\n\n#tag NN O\n",
        "#/#=O 5/CD=B-NP #/#=O | #tag/NN=O",
    );
    check("# sent_id = 1\n# text = a\na DT x O\n", "a/DT/x=O");
    check("# text = a\tcat\na\tO\n", "a=O");
    let numbered = read_with("#\tsource\t[date]\n1\ta\tO\n2\t#\tO\n", |options| {
        options.token_column = Some(Column::Index(1))
    });
    assert_eq!(format_corpus(&numbered), "a=O #=O");
    let loose = read("# made by hand in May\na O\n");
    assert_eq!(
        (format_corpus(&loose).as_str(), warnings(&loose)),
        ("a=O", vec![(WarningKind::SkippedLines, Some(1))])
    );
    for text in [
        "a N O\n\n#tag\n",
        "a N O\n\n# O\n",
        "a N O\nb N O\n# in the middle\n",
    ] {
        check_error(
            &read_error(text),
            ErrorKind::MalformedRow,
            3,
            Some("comments"),
            &[],
        );
    }
}

#[test]
fn an_ambiguous_comment_needs_the_option() {
    let text = "# label = O\na DT x O\n";
    check_error(
        &read_error(text),
        ErrorKind::Ambiguous,
        1,
        Some("comments"),
        &["# label = O"],
    );
    assert_eq!(
        format_corpus(&read_with(text, |options| options.comments = Some(true))),
        "a/DT/x=O"
    );
    assert_eq!(
        format_corpus(&read_with(text, |options| options.comments = Some(false))),
        "#/label/==O a/DT/x=O"
    );
    check_error(
        &read_error("# first part\na DT O\n"),
        ErrorKind::Ambiguous,
        1,
        Some("comments"),
        &[],
    );
}

#[test]
fn markers_bound_documents_and_sentences() {
    for marker in [
        "-DOCSTART-",
        "-DOCSTART- -X- -X- O",
        "-DOCSTART-\tO",
        "-DOCSTART- (12)\n",
        "\n###MEDLINE:123\n",
        "0 -DOCSTART- O",
    ] {
        let corpus = read(format!(
            "a O\n{marker}\nb O\n\nc O\n{marker}\n{marker}\nd O\n{marker}"
        ));
        assert_eq!(format_corpus(&corpus), "a=O | * b=O | c=O | * d=O");
        assert_eq!(corpus.n_document_markers(), 4);
        assert_eq!(corpus.documents().collect::<Vec<_>>(), [0..1, 1..3, 3..4]);
    }
}

#[test]
fn long_sentences_are_whole() {
    let long = read("a O\n".repeat(1500) + "\nb O\n");
    assert_eq!(
        (
            long.sentence(0).len(),
            long.sentence(1).line(0),
            long.warnings()
        ),
        (1500, 1502, &[][..])
    );
    assert_eq!(read("a\n".repeat(1_100_000)).sentence(0).len(), 1_100_000);
    let unbroken = read("a O\n".repeat(3000));
    assert_eq!(
        (unbroken.sentence(0).len(), warnings(&unbroken)),
        (3000, vec![(WarningKind::MissingSentenceBreaks, None)])
    );
}

#[test]
fn a_ragged_error_names_the_row_that_differs_from_most() {
    let spaced = "-DOCSTART- -X- O\nAda NNP B-First Name\nsings VBZ O\nwell RB O\n";
    let words = ["found 4 fields", "expected 3 as on line 3", "B-First Name"];
    check_error(
        &read_error(spaced),
        ErrorKind::MalformedRow,
        2,
        None,
        &words,
    );
    for doubled in ["a\t\tO\nb\tB-X\nc\tO\n", "a\t\tO\nb\tB-X\n"] {
        let words = ["found 3 fields", "expected 2 as on line 2"];
        check_error(
            &read_error(doubled),
            ErrorKind::MalformedRow,
            1,
            Some("separator"),
            &words,
        );
    }
    let short = read_error("a O\nb NN O\nc NN O\n");
    check_error(
        &short,
        ErrorKind::MalformedRow,
        1,
        Some("separator"),
        &["found 2"],
    );
}

#[test]
fn an_empty_token_is_kept_in_a_space_separated_file() {
    let corpus = read("a B-X\n O\nb B-Y\n");
    assert_eq!(format_corpus(&corpus), "a=B-X =O b=B-Y");
    assert_eq!(warnings(&corpus), [(WarningKind::EmptyToken, Some(2))]);
    check(" O\na B-X\nb O\n", "=O a=B-X b=O");
    check("a NN B-X\n SYM O\nb VB O\n", "a/NN=B-X /SYM=O b/VB=O");
    assert_eq!(read_error("a B-X\n word\nb O\n").line(), Some(2));
}

#[test]
fn sentence_markers_end_sentences() {
    check("a\tN\nb\tV\n<utt>\nc\tN\n<utt>\n", "a=N b=V | c=N");
    check("a\n<utt>\nb\n", "a | b");
    check("<s>\na N\n</s>\n<s>\nb V\n</s>\n", "a=N | b=V");
    check("<s> O\na B-X\n", "<s>=O a=B-X");
    check("<s>\na\n", "<s> a");
}

#[test]
fn marked_text_before_a_sentence_is_a_comment() {
    let corpus = read(
        "## notes : ##\n## columns : CHAR\tTAG\n## s0\t<a:X> #\na\tB-X\n \tO\n#\tO\n\n## s1\t# b\n#\tO\nb\tO\n",
    );
    assert_eq!(format_corpus(&corpus), "a=B-X  =O #=O | #=O b=O");
    assert_eq!(
        (corpus.layout().n_comments, corpus.warnings()),
        (4, &[][..])
    );
    check(
        "# id 9f2\tdomain=en\nthe _ _ O\nold _ _ O\nred _ _ O\nmill _ _ B-X\n",
        "the=O old=O red=O mill=B-X",
    );
    check("## O\na B-X\n", "##=O a=B-X");
}

#[test]
fn files_without_token_rows_are_named() {
    for (text, line, description) in [
        (
            "to port ash\tO B-to I-to\nfares now\tO O\n",
            1,
            "one sentence per row",
        ),
        (
            "text,tags\nto ash,O B-to\ngo now,O O\n",
            2,
            "one sentence per row",
        ),
        (
            "\"['to', 'ash']\",\"['O', 'B-to']\"\n\"['a', 'b', 'c']\",\"['O', 'O', 'O']\"\n",
            1,
            "one sentence per row",
        ),
        (
            "go to ash O O B-to\ngo to port ash O O B-to I-to\n",
            1,
            "one sentence per row",
        ),
        (
            "The/DT cat/NN sat/VBD\nIt/PRP ran/VBD off/RP ./.\n",
            1,
            "one sentence per row",
        ),
        (
            "# unigrams\nU01:%x[0,0]\nU02:%x[0,0]/%x[1,0]\n\nB\n",
            2,
            "CRF++",
        ),
    ] {
        check_error(
            &read_error(text),
            ErrorKind::MalformedRow,
            line,
            None,
            &[description],
        );
    }
}
