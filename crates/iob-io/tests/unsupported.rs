//! Files in formats that are not read.

mod common;

use common::*;
use iob_io::{ErrorKind, Format, LabelColumn, Separator, read_text};

#[test]
fn binary_formats_are_named_in_any_encoding() {
    let tar = [b"a.txt".as_slice(), &[0; 252], b"ustar\0"].concat();
    for (bytes, expected) in [
        (b"PAR1\x15\x04\x15".as_slice(), "Parquet"),
        (b"ARROW1\0\0", "Arrow"),
        (b"\xff\xff\xff\xff\x78\0\0\0", "Arrow"),
        (b"\x78\x9c\xed\x5d", "spaCy"),
        (b"CHUNKWRTtagr\x01\0", "Chunkwright model"),
        (b"PK\x03\x04\x14\0", ".xlsx"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\x80\x04\x95", "pickle"),
        (b"\xfd7zXZ\0\0", "xz"),
        (&tar, "tar archive"),
    ] {
        let as_latin1 = read_error_with(bytes, |options| options.encoding = Some("latin1".into()));
        let as_text = read_text("in.txt", bytes, None, 1000).unwrap_err();
        for error in [read_error(bytes), as_latin1, as_text] {
            check_error(&error, ErrorKind::Format, 1, None, &[expected]);
        }
    }
}

#[test]
fn the_encoding_option_is_named_only_where_it_helps() {
    check_error(
        &read_error(b"\x89PNG\r\n\x1a\n\0\0\0\r"),
        ErrorKind::Encoding,
        1,
        None,
        &["binary"],
    );
    check_error(
        &read_error(b"\xef\xbb\xbfZo\xeb O\n"),
        ErrorKind::Encoding,
        1,
        None,
        &["byte-order mark"],
    );
    check_error(
        &read_error(b"\0a\0 \0O\0\n"),
        ErrorKind::Encoding,
        1,
        Some("encoding"),
        &["utf-16be"],
    );
}

#[test]
fn text_formats_are_named_whatever_the_options() {
    let truncated = format!("[{}[\"a\"]]", "[\"a\"],".repeat(60_000));
    for (text, expected) in [
        ("#FORMAT=WebAnno TSV 2\n", "WebAnno"),
        ("<doc id=\"1\">\n<w>Ada</w>\n</doc>\n", "XML"),
        ("<!DOCTYPE html>\n<p>Ada\n", "HTML"),
        (r#"[[{"text":"Ada","ner":"S-PER"}]]"#, "JSON array"),
        (&truncated, "JSON array"),
        ("[('Ada', {'entities': []})]\n", "Python literal"),
        ("{'tokens': ['Ada']}\n", "Python literal"),
    ] {
        for error in [
            read_error(text),
            read_error_with(text, |options| options.separator = Some(Separator::Tab)),
            read_error_with(text, |options| options.label_column = LabelColumn::After(1)),
            read_text("in.txt", text.as_bytes(), None, 1 << 20).unwrap_err(),
        ] {
            check_error(&error, ErrorKind::Format, 1, None, &[]);
        }
        assert!(read_error(text).message().contains(expected), "{expected}");
        assert!(read_with(text, |options| options.format = Some(Format::Text)).n_tokens() > 0);
    }
    for (record, expected) in [
        (
            r#"{"content":"Ada","annotation":[{"points":[]}]}"#,
            "Dataturks",
        ),
        (r#"{"id":"1","passages":[]}"#, "BioC JSON"),
    ] {
        check_error(&read_error(record), ErrorKind::Format, 1, None, &[expected]);
    }
}

#[test]
fn a_first_token_may_look_like_the_start_of_another_format() {
    for token in [
        "[", "{", "<", "<s>", "<b>", "<?xml", "[]", "[\"", "PAR1", "BZh",
    ] {
        for separator in [' ', '\t'] {
            let text = format!("{token}{separator}O\n</b>{separator}B-X\n");
            check(text, &format!("{token}=O </b>=B-X"));
        }
    }
    check("[\nsic\n]\n", "[ sic ]");
    check("{\n}\n", "{ }");
    check("<s>\nAda\n</s>\n", "<s> Ada </s>");
}

#[test]
fn a_stray_null_byte_is_not_detected_as_utf16() {
    check_error(
        &read_error("ab \0O\nc O\n"),
        ErrorKind::Encoding,
        1,
        None,
        &["corrupt"],
    );
}
