//! CoNLL-U, JSON Lines, brat and CSV output.

mod common;

use std::fs;

use common::{
    check, check_error, format_corpus, options, read, read_error, read_error_with, read_with,
    warnings,
};
use iob_io::{
    Alignment, Column, Corpus, CorpusBuilder, CutTokens, ErrorKind, Format, LabelColumn,
    LabelOptions, OffsetUnit, ReadOptions, WarningKind, align,
};
use proptest::prelude::*;

const CONLLU: &str = "# newdoc id = a\n# text = al mar\n1-2\tal\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\ta\tADP\ts\t_\t3\tcase\t_\t_\n\
    2\tel\tel\tDET\td\t_\t3\tdet\t_\t_\n2.1\tx\t_\tVERB\t_\t_\t_\t_\t3:dep\t_\n3\tmar\tmar\tNOUN\tn\t_\t0\troot\t_\tSpaceAfter=No\n\n\
    1\t#\t#\tSYM\tz\t_\t0\troot\t_\t_\n";

fn select_label_column(name: &str) -> LabelColumn {
    LabelColumn::At(Column::Name(name.to_owned()))
}

fn write_to_string(corpus: &Corpus, format: Format) -> String {
    let mut bytes = Vec::new();
    corpus.write_as(&mut bytes, format).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn conllu_ranges_empty_nodes_and_comments_are_no_tokens() {
    let expected = "* a=ADP el=DET mar=NOUN | #=SYM";
    check(CONLLU, expected);
    check(CONLLU.replace('\n', "\t\t\r\n"), expected);
    check(CONLLU.replace('\t', "  "), expected);
    check(CONLLU.replace("\n\n", "\n"), expected);
    let xpos = read_with(CONLLU, |options| {
        options.label_column = select_label_column("xpos")
    });
    assert_eq!(format_corpus(&xpos), "* a=s el=d mar=n | #=z");
    check_error(
        &read_error(CONLLU.replace("\tdet", "")),
        ErrorKind::MalformedRow,
        5,
        Some("separator"),
        &["9 fields"],
    );
    check_error(
        &read_error(CONLLU.replace("2.1", "x")),
        ErrorKind::MalformedRow,
        6,
        Some("format"),
        &["\"x\""],
    );
}

#[test]
fn conllu_labels_may_be_missing_or_in_misc() {
    let error = read("1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n")
        .require_labels()
        .unwrap_err();
    check_error(&error, ErrorKind::NoLabels, 1, Some("label-column"), &[]);
    let expected = "* a/ADP=O el/DET=O mar/NOUN=B-LOC | #/SYM=O";
    check(CONLLU.replace("=No", "=No|NER=B-LOC"), expected);
    let other_key = CONLLU.replace("=No", "=No|name=B-LOC");
    assert_eq!(
        format_corpus(&read_with(other_key, |options| options.label_column =
            select_label_column("name"))),
        expected
    );
}

#[test]
fn json_tokens_take_the_usual_field_names() {
    check(
        "{\"tokens\":[\"Ada\",7],\"tags\":[\"b-PER\",\"O\"]}\n\n{\"tokens\":[],\"tags\":[]}",
        "Ada=B-PER 7=O",
    );
    check(
        "\u{feff} {\"id\" : 1,\"words\":[\"a\"],\"pos\":[\"DT\"],\"ner_tags\":[\"O\"]}\r\n",
        "a/DT=O",
    );
    check(r#"{"tokens":["a"],"upos":["DET"]}"#, "a=DET");
    let own_names = read_with(r#"{"w":["a"],"y":["X"]}"#, |options| {
        options.token_column = Some(Column::Name("w".into()));
        options.label_column = select_label_column("y");
    });
    assert_eq!(format_corpus(&own_names), "a=X");
}

#[test]
fn records_under_a_comment_or_fence_are_not_detected_as_columns() {
    for above in ["// exported today", "# exported\n\n# today", "```json"] {
        let text = format!("{above}\n{{\"tokens\": [\"a\"], \"tags\": [\"O\"]}}\n");
        check_error(
            &read_error(text),
            ErrorKind::MalformedRow,
            1,
            None,
            &["one whole JSON object"],
        );
    }
}

#[test]
fn malformed_records_name_their_line() {
    let first = "{\"tokens\":[\"a\"],\"tags\":[\"O\"]}\n";
    for (second, words) in [
        (
            r#"{"tokens":["a","b"],"tags":["O"]}"#,
            "1 value in \"tags\" for 2 tokens",
        ),
        (r#"{"tokens":["a"],"tags":[null]}"#, "null"),
        (r#"{"tags":["O"]}"#, "no \"tokens\""),
        (r#"{"tokens":["a"],"tags":"O"}"#, "must be a list"),
        (r#"{"tokens":["a"],"#, "one whole JSON object"),
    ] {
        check_error(
            &read_error(format!("{first}{second}")),
            ErrorKind::MalformedRow,
            2,
            None,
            &[words],
        );
    }
    check_error(
        &read_error(r#"{"memo":"a"}"#),
        ErrorKind::NoTokens,
        1,
        Some("token-column"),
        &["memo"],
    );
    let deep = format!(
        "{{\"tokens\":{}{}}}",
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    assert_eq!(read_error(deep).kind(), ErrorKind::MalformedRow);
}

#[test]
fn json_spans_align_with_the_text_in_the_stated_unit() {
    let record = |start: usize, end: usize| {
        format!(
            r#"{{"text":"😀 é Ada King. Go.","spans":[{{"start":{start},"end":{end},"label":"PER"}}]}}"#
        )
    };
    let expected = "* 😀=O é=O Ada=B-PER King=I-PER .=O | Go=O .=O";
    for (unit, start, end) in [
        (OffsetUnit::Characters, 4, 12),
        (OffsetUnit::Characters, 3, 12),
        (OffsetUnit::Utf16, 5, 13),
        (OffsetUnit::Bytes, 8, 16),
    ] {
        let corpus = read_with(record(start, end), |options| options.spans.unit = unit);
        assert_eq!(format_corpus(&corpus), expected);
        assert!(corpus.layout().to_string().contains(&unit.to_string()));
    }
    let halved = read_error_with(record(1, 2), |options| {
        options.spans.unit = OffsetUnit::Utf16
    });
    assert!(halved.message().contains("inside a character"));
    check(
        "{\"text\":\"a\",\"label\":[]}\n{\"text\":\"b\",\"label\":[[0,1,\"X\"]]}",
        "* a=O | * b=B-X",
    );
    check(
        r#"{"text":"a-b","tokens":[{"text":"a"},{"text":"-b"}],"spans":[[0,1,"X"]]}"#,
        "a=B-X -b=O",
    );
    check(r#"{"text":"a","spans":[["0",1.0,"X"]]}"#, "* a=B-X");
    assert_eq!(
        read_error(r#"{"text":"a","spans":[[0,0.5,"X"]]}"#).kind(),
        ErrorKind::MalformedRow
    );
    assert!(!read(r#"{"text":"a","mentions":[[0,1,"X"]]}"#).has_labels());
}

#[test]
fn spans_may_cut_tokens_and_nest_but_must_lie_in_the_text() {
    let records = "{\"text\":\"Paris-based firm\",\"spans\":[[0,5,\"LOC\"]]}\n\
        {\"text\":\"New York Times\",\"spans\":[[0,8,\"LOC\"],[0,14,\"ORG\"],[9,99,\"X\"]]}";
    let error = read_error(records);
    assert_eq!(
        (error.kind(), error.option()),
        (ErrorKind::Span, Some("drop-bad-spans"))
    );
    for words in [
        "in.txt: cannot align 1 span (offsets count characters from 0)",
        "line 2: \"X\" at 9..99 runs past the end of the text at 14",
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
    for (repair, first, warning_count) in [
        (None, "Paris=B-LOC -based=O", 1),
        (Some(CutTokens::Widen), "Paris-based=B-LOC", 2),
    ] {
        let corpus = read_with(records, |options| {
            options.spans.cut_tokens = repair;
            options.spans.drop_bad_spans = true;
        });
        assert_eq!(
            format_corpus(&corpus),
            format!("* {first} firm=O | * New=B-ORG York=I-ORG Times=I-ORG")
        );
        assert_eq!(corpus.sentence(1).layer_spans(1)[0].kind, "LOC");
        assert_eq!(
            warnings(&corpus),
            vec![(WarningKind::RepairedSpans, None); warning_count]
        );
        assert_eq!(corpus.resegment(&Default::default()).unwrap(), corpus);
    }
}

#[test]
fn no_sentence_ends_inside_a_span_on_either_side() {
    let gold = read(r#"{"text":"Wham! Rap is. On.","spans":[[0,9,"SONG"]]}"#);
    let predicted = read(r#"{"text":"Wham! Rap is. On.","spans":[]}"#);
    assert_eq!((gold.n_sentences(), predicted.n_sentences()), (2, 3));
    let (_, predicted) = align(gold, predicted, Alignment::Tokens).unwrap();
    assert_eq!(
        format_corpus(&predicted),
        "* Wham=O !=O Rap=O is=O .=O | On=O .=O"
    );

    let both = read(r#"{"text":"a b","spans":[[0,1,"X"]],"predicted":[[2,3,"Y"]]}"#);
    let (gold, predicted) = both.split_predictions(&LabelOptions::default()).unwrap();
    assert_eq!(
        [format_corpus(&gold), format_corpus(&predicted)],
        ["* a=B-X b=O", "* a=O b=B-Y"]
    );
}

#[test]
fn brat_keeps_its_text_and_names_the_file_of_an_error() {
    let directory = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(directory.path().join(name), text).unwrap();
    let (text, spans) = ("Zoë\r\nKing wrote.\r\n", "T1\tPER 0 3;5 9\tZoë King\n");
    write("b.txt", text);
    write(
        "b.ann",
        &format!("{spans}#1\tAnnotatorNotes T1\tsure\r\n\n"),
    );
    write("a.txt", "Nothing");
    write("a.ann", "");
    let read = |name: &str| Corpus::read(directory.path().join(name), &ReadOptions::default());
    let corpus = read("").unwrap();
    assert_eq!(
        format_corpus(&corpus),
        "* Nothing=O | * Zoë=B-PER King=I-PER wrote=O .=O"
    );
    assert_eq!(warnings(&corpus), []);
    let second = &corpus.to_brat().unwrap()[1];
    assert_eq!(
        [&second.name, &second.text, &second.annotations],
        ["b", text, &format!("{spans}#1\tAnnotatorNotes T1\tsure\n")]
    );

    for (line, words) in [
        (
            "T1\tPER 5 9\tKong",
            "b.ann, line 1: \"PER\" at 5..9 covers \"King\", not \"Kong\"",
        ),
        ("T1\tPER 0 3\tZoë\rT2\tPER 5 9\tKing", "carriage return"),
        ("\nT1\tPER 0\tZoë", "b.ann, line 2: "),
    ] {
        write("b.ann", line);
        let error = read("b.ann").unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    fs::remove_file(directory.path().join("a.txt")).unwrap();
    assert!(read("a.ann").unwrap_err().file().ends_with("a.txt"));
    let stream = options(|options| options.format = Some(Format::Brat));
    assert_eq!(
        Corpus::from_bytes("-", b"", &stream).unwrap_err().kind(),
        ErrorKind::Option
    );
}

#[test]
fn csv_holds_no_formula_and_other_files_keep_their_apostrophes() {
    let corpus = read("=1+1 O\n, O\n-2 O\n'@a B-X\n");
    let text = write_to_string(&corpus, Format::Csv);
    assert_eq!(
        text,
        "sentence_id,'token,label\n1,'=1+1,O\n1,\",\",O\n1,-2,O\n1,''@a,B-X\n"
    );
    assert_eq!(read(text), corpus);
    check("sentence_id,token,label\n1,'=a,O\n", "'=a=O");
}

#[test]
fn a_format_without_feature_columns_warns() {
    let warning = read("a b c O\n")
        .write_as(Vec::new(), Format::Conllu)
        .unwrap();
    assert_eq!(warning.unwrap().kind(), WarningKind::DroppedColumns);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn every_format_reads_back(
        sentences in prop::collection::vec((any::<bool>(), prop::collection::vec(("[a,;\"'=#_é😀-]{1,3}", any::<bool>()), 1..4)), 1..4),
    ) {
        let mut builder = CorpusBuilder::new("built");
        for (starts_document, tokens) in &sentences {
            if *starts_document {
                builder.start_document();
            }
            for (token, is_chunk) in tokens {
                builder.push_token(&[token, "NN"], Some(if *is_chunk { "B-X" } else { "O" })).unwrap();
            }
            builder.end_sentence();
        }
        let corpus = builder.finish().unwrap();
        for format in [Format::Csv, Format::Conllu, Format::JsonLines, Format::JsonSpans] {
            prop_assert_eq!(format_corpus(&read(write_to_string(&corpus, format))), format_corpus(&corpus), "{}", format);
        }
    }
}

const PUBTATOR: &str = "7|t|Salt-free\n7|a|It helps.\n7\t0\t4\tSalt\tChemical\tC1\n\n";

#[test]
fn each_format_of_documents_is_detected_and_gives_the_same_corpus() {
    let task = r#"{"data":{"text":"Salt-free It helps."},"annotations":[{"result":[{"type":"labels","value":{"start":0,"end":4,"labels":["Chemical"]}}]}]}"#;
    for (text, format) in [
        (PUBTATOR, Format::PubTator),
        (&format!("[{task}]"), Format::LabelStudio),
        (
            "<collection><document><id>7</id><passage><offset>0</offset><text>Salt-free It helps.</text><annotation>\
            <infon key='type'>Chemical</infon><location offset='0' length='4'/></annotation></passage></document></collection>",
            Format::BioC,
        ),
        (
            "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.B|value\n\n\n#Text=Salt-free It helps.\n1-1\t0-9\tSalt-free\t_\n1-1.1\t0-4\tSalt\tChemical\n",
            Format::WebAnno,
        ),
        (
            "text,label\nSalt-free It helps.,\"[[0,4,\"\"Chemical\"\"]]\"\n",
            Format::TextCsv,
        ),
        (
            "[\n[\"Salt-free It helps.\",\n{\"entities\":[[0,4,\"Chemical\"]]}]]",
            Format::JsonSpans,
        ),
    ] {
        let corpus = read(text);
        assert_eq!(corpus.layout().format, format);
        assert_eq!(
            format_corpus(&corpus),
            "* Salt=B-Chemical -free=O It=O helps=O .=O"
        );
        let for_model = read_with(text, |options| options.label_column = LabelColumn::After(1));
        assert_eq!(format_corpus(&for_model), "* Salt-free It helps .");
        assert!(
            iob_io::read_text("in.txt", text.as_bytes(), None, 1 << 20).is_err()
                || format == Format::TextCsv
        );
    }
}

#[test]
fn a_long_stream_of_documents_is_read_in_parts() {
    let record = format!(
        "{{\"text\":\"a{}\",\"spans\":[[0,1,\"X\"]]}}",
        " ".repeat(1000)
    );
    let array = format!("[{}]", vec![record; 700].join(","));
    let articles = PUBTATOR
        .replace("helps.", &format!("helps.{}", " ".repeat(1000)))
        .repeat(700);
    for text in [array, articles] {
        let reader = iob_io::Reader::new("in", text.as_bytes(), &ReadOptions::default()).unwrap();
        let counts = Vec::from_iter(reader.map(|part| part.unwrap().passages().len()));
        assert_eq!((counts.len(), counts.iter().sum()), (3, 700));
    }
}

#[test]
fn the_label_map_applies_once_and_before_spans_are_layered() {
    let record = r#"{"text":"a b c","spans":[[0,3,"OUTER"],[0,1,"X"],[4,5,"Y"]]}"#;
    let map =
        [("OUTER", "O"), ("X", "Y"), ("Y", "X")].map(|(old, new)| (old.to_owned(), new.to_owned()));
    let corpus = read_with(record, |options| options.labels.map = map.into());
    assert_eq!(format_corpus(&corpus), "* a=B-Y b=O c=B-X");
    assert_eq!(corpus.to_documents()[0].spans[0].label, "Y");
}

#[test]
fn discontinuous_spans_are_kept_and_counted() {
    let corpus = read(
        r#"{"text":"a b c","spans":[{"fragments":[[0,1],[4,5]],"label":"X"},[1,2,"X"],[2,3,"Y"]]}"#,
    );
    assert_eq!(format_corpus(&corpus), "* a=O b=B-Y c=O");
    assert_eq!(corpus.to_documents()[0].spans.len(), 3);
    let message = corpus.warnings()[0].message();
    assert!(
        message.starts_with("2 spans cannot be learned") && message.contains("1 discontinuous")
    );
}

#[test]
fn inclusive_ends_are_an_error_but_suffixes_are_not() {
    let inclusive = r#"{"text":"Ada, Tim, Joe","spans":[[0,2,"X"],[5,7,"X"],[10,12,"X"]]}"#;
    assert!(read_error(inclusive).message().contains("inclusive"));
    read_with(inclusive, |options| {
        options.spans.cut_tokens = Some(CutTokens::Split)
    });
    let genitives = read(r#"{"text":"Adas Tims Joes","spans":[[0,3,"X"],[5,8,"X"],[10,13,"X"]]}"#);
    assert_eq!(genitives.n_tokens(), 6);
}

#[test]
fn replacing_labels_keeps_the_spans_that_do_not_change() {
    let record = r#"{"text":"a b c","predicted":[{"start":0,"end":3,"label":"X","confidence":0.5},[0,1,"INNER"],[4,5,"Y"]]}"#;
    let reader = iob_io::Reader::new("in", record.as_bytes(), &ReadOptions::default()).unwrap();
    let (part, mut output) = (reader.parts().next().unwrap().unwrap(), Vec::new());
    part.replace(&mut output, &["B-X", "I-X", "B-Z"]).unwrap();
    let spans = read(output).to_documents().remove(0).predicted.unwrap();
    let summaries = spans
        .iter()
        .map(|span| (span.label.as_str(), span.confidence));
    assert_eq!(
        Vec::from_iter(summaries),
        [("X", Some(0.5)), ("INNER", None), ("Z", None)]
    );
}

#[test]
fn concatenated_files_share_a_scheme_but_no_document() {
    let joined = Corpus::concatenate(vec![
        read("a S-X\n\nb O\n"),
        read(""),
        read("c I-X\nd B-X\n"),
        read(PUBTATOR),
    ])
    .unwrap();
    assert!(
        format_corpus(&joined).starts_with("* a=B-X | b=O | * c=B-X d=B-X | * Salt=B-Chemical")
    );
    let texts = Corpus::concatenate(vec![read(PUBTATOR), read(PUBTATOR)]).unwrap();
    assert!(texts.has_offsets() && texts.passages()[1].token_range() == (5..10));
    for other in ["b NN O\nc VB B-X\n", "b NOUN\nc VERB\n"] {
        let error = Corpus::concatenate(vec![read("a B-X\n"), read(other)]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Mismatch);
    }
}
