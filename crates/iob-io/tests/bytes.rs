//! Encodings, line ends, compression, limits and streams.

mod common;

use std::io::{Read, Write};

use common::*;
use flate2::{Compression, write::GzEncoder};
use iob_io::{
    Corpus, ErrorKind, MAX_COLUMNS, MAX_LABELS, MAX_LINE_BYTES, MAX_TEXT_BYTES, ReadOptions, Reader,
};

const CLEAN: &str = "-DOCSTART- O\n\nZoë B-PER\nlacht O\n\nin O\nLuik B-LOC\n\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn saved_forms_equal_the_clean_file() {
    let marked = format!("\u{feff}{CLEAN}");
    let (head, tail) = CLEAN.as_bytes().split_at(17);
    for bytes in [
        CLEAN.into(),
        marked.clone().into_bytes(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replacen('\n', "\r\n", 3).into_bytes(),
        CLEAN.replace('\n', "\r\r\n").into_bytes(),
        CLEAN.trim_end().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        gzip(CLEAN.as_bytes()),
        [gzip(head), gzip(tail)].concat(),
        gzip(&utf16(&marked, u16::to_le_bytes)),
    ] {
        check(bytes, "* Zoë=B-PER lacht=O | in=O Luik=B-LOC");
    }
    check("\u{feff}# id = 1\na O\n", "a=O");
}

#[test]
fn files_and_streams_agree() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("corpus.txt");
    let missing = Corpus::read(&path, &ReadOptions::default()).unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Io(std::io::ErrorKind::NotFound));
    assert!(missing.file().ends_with("corpus.txt"));

    std::fs::write(&path, CLEAN).unwrap();
    assert_eq!(
        Corpus::read(&path, &ReadOptions::default()).unwrap(),
        read(CLEAN)
    );
    // A pipe may deliver one byte at first.
    let zipped = gzip(CLEAN.as_bytes());
    let pipe = zipped[..1].chain(&zipped[1..]);
    assert_eq!(
        Corpus::from_reader("-", pipe, &ReadOptions::default()).unwrap(),
        read(CLEAN)
    );
    assert!(matches!(
        read_error(&zipped[..zipped.len() - 12]).kind(),
        ErrorKind::Io(_)
    ));
}

#[test]
fn other_encodings_must_be_named() {
    let latin1 = b"in O\n\nZo\xeb B-PER\n";
    let error = read_error(latin1);
    check_error(&error, ErrorKind::Encoding, 3, Some("encoding"), &["0xEB"]);
    assert!(
        error
            .describe(|name| format!("--{name}"))
            .contains("use --encoding to")
    );
    for name in ["latin1", "Latin-1", "ISO-8859-1", "cp1252"] {
        assert_eq!(
            format_corpus(&read_with(latin1, |options| options.encoding = Some(name.into()))),
            "in=O | Zoë=B-PER"
        );
    }
    assert_eq!(
        read_error_with(latin1, |options| options.encoding = Some("runes".into())).kind(),
        ErrorKind::Option
    );

    let unmarked = utf16(CLEAN, u16::to_le_bytes);
    check_error(
        &read_error(&unmarked),
        ErrorKind::Encoding,
        1,
        Some("encoding"),
        &["0x00"],
    );
    assert_eq!(
        read_with(&unmarked, |options| options.encoding =
            Some("utf-16le".into())),
        read(CLEAN)
    );
    check_error(
        &read_error(b"a O\nb\xc3"),
        ErrorKind::Encoding,
        2,
        Some("encoding"),
        &["0xC3"],
    );
}

#[test]
fn a_lone_carriage_return_is_no_line_end() {
    check_error(
        &read_error("a O\nb O\rc O\r"),
        ErrorKind::Encoding,
        2,
        None,
        &["carriage return"],
    );
}

#[test]
fn limits_reject_even_endless_input() {
    let endless = Corpus::from_reader(
        "in.txt",
        b"a O\n".chain(std::io::repeat(b'x')),
        &ReadOptions::default(),
    );
    check_error(
        &endless.unwrap_err(),
        ErrorKind::Limit,
        2,
        None,
        &["1048576 bytes"],
    );
    assert_eq!(read("x".repeat(MAX_LINE_BYTES) + "\r\n").n_tokens(), 1);
    assert_eq!(
        read_error("x".repeat(MAX_LINE_BYTES + 1) + "\n").kind(),
        ErrorKind::Limit
    );

    assert_eq!(read("x ".repeat(MAX_COLUMNS)).n_columns(), MAX_COLUMNS - 1);
    check_error(
        &read_error("x ".repeat(MAX_COLUMNS + 1)),
        ErrorKind::Limit,
        1,
        None,
        &["4096"],
    );
    assert_eq!(
        read_error(format!("word,tag\n{}", "\"x\",".repeat(MAX_COLUMNS + 1))).kind(),
        ErrorKind::Limit
    );

    let wide = "x,".repeat(MAX_COLUMNS) + "O\n";
    check_error(&read_error(wide), ErrorKind::Limit, 1, None, &["4096"]);

    let zipped = gzip("a O\n".repeat(10_000).as_bytes());
    assert_eq!(
        read_error_with(zipped, |options| options.max_bytes = Some(20_000)).kind(),
        ErrorKind::Limit
    );
    // Only its start is text, so it must be rejected unread.
    let mut sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.write_all(CLEAN.repeat(10_000).as_bytes()).unwrap();
    sparse.as_file().set_len(MAX_TEXT_BYTES as u64 + 1).unwrap();
    assert_eq!(
        Corpus::read(sparse.path(), &ReadOptions::default())
            .unwrap_err()
            .kind(),
        ErrorKind::Limit
    );
}

/// The errors of reading it whole and as a stream.
fn collect_errors(text: &str) -> [iob_io::Error; 2] {
    let mut parts = Reader::new("in.txt", text.as_bytes(), &ReadOptions::default()).unwrap();
    [read_error(text), parts.find_map(Result::err).unwrap()]
}

#[test]
fn too_many_distinct_labels_are_rejected_at_the_first_that_passes_the_limit() {
    let text = String::from_iter((0..=MAX_LABELS).map(|number| format!("a B-{number}\n")));
    for error in collect_errors(&text) {
        check_error(
            &error,
            ErrorKind::Limit,
            MAX_LABELS + 1,
            Some("label-column"),
            &["\"B-65536\""],
        );
    }
}

#[test]
fn a_stream_that_is_buffered_before_parsing_keeps_its_order_and_lines() {
    let note = format!("# note = {}\n", "x".repeat(100_000));
    let text = format!("a O\n\n{}b B-X\n", note.repeat(180));
    let corpus = read(&text);
    assert_eq!(
        (format_corpus(&corpus).as_str(), corpus.sentence(1).line(0)),
        ("a=O | b=B-X", 183)
    );
}

#[test]
fn parts_of_a_stream_add_up_to_the_whole() {
    // Each padding moves the end of the first block: into a character, a line end or a marker.
    let unit = "-DOCSTART- O\r\n\r\nZoë b-PER\r\n中 o\r\n\r\n";
    let filler = format!("{} O\n\n", "x".repeat(1020)).repeat(255);
    for padding in 0..unit.len() {
        let text = " ".repeat(padding) + &filler + &unit.repeat(60) + "-DOCSTART-";
        let whole = read(&text);
        let reader = Reader::new("in.txt", text.as_bytes(), &ReadOptions::default()).unwrap();
        let parts: Vec<_> = reader.map(Result::unwrap).collect();
        assert_eq!((parts.len(), whole.n_tokens()), (2, 375));
        assert_eq!(
            format!(
                "{} | {}",
                format_corpus(&parts[0]),
                format_corpus(&parts[1])
            ),
            format_corpus(&whole)
        );
        assert_eq!(
            parts[0].n_document_markers() + parts[1].n_document_markers(),
            61
        );
        assert_eq!(
            parts[1].sentence(0).line(0),
            whole.sentence(parts[0].n_sentences()).line(0)
        );
    }
}

#[test]
fn a_stream_may_pass_the_size_limit_and_ends_at_its_first_error() {
    let text = format!("{} B-X\ny O\n\n", "x".repeat(1000)).repeat(1000) + "z 0\n";
    let options = options(|options| options.max_bytes = Some(300_000));
    let mut parts: Vec<_> = Reader::new("in.txt", text.as_bytes(), &options)
        .unwrap()
        .collect();
    check_error(
        &parts.pop().unwrap().unwrap_err(),
        ErrorKind::Label,
        3001,
        Some("label-map"),
        &[],
    );
    assert!(parts.len() == 3 && parts.iter().all(Result::is_ok));
}

#[test]
fn rows_may_start_after_the_first_block() {
    check(
        format!("# note = {}\n", "x".repeat(1000)).repeat(300) + "New York\tB-LOC\n",
        "New York=B-LOC",
    );
}
