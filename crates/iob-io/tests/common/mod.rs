#![allow(dead_code, reason = "each test file uses some of these")]

use iob_io::{Corpus, Error, ErrorKind, ReadOptions, WarningKind};

/// The default options with one change.
pub fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

#[track_caller]
pub fn read(text: impl AsRef<[u8]>) -> Corpus {
    read_with(text, |_| {})
}

#[track_caller]
pub fn read_with(text: impl AsRef<[u8]>, change: impl FnOnce(&mut ReadOptions)) -> Corpus {
    Corpus::from_bytes("in.txt", text.as_ref(), &options(change)).unwrap()
}

#[track_caller]
pub fn read_error(text: impl AsRef<[u8]>) -> Error {
    read_error_with(text, |_| {})
}

#[track_caller]
pub fn read_error_with(text: impl AsRef<[u8]>, change: impl FnOnce(&mut ReadOptions)) -> Error {
    Corpus::from_bytes("in.txt", text.as_ref(), &options(change)).unwrap_err()
}

/// A corpus on one line: `* the/DT=O cat/NN=B-X | ...`, where `*` starts a document.
pub fn format_corpus(corpus: &Corpus) -> String {
    let sentences = corpus.sentences().map(|sentence| {
        let mut labels = sentence.labels();
        let rows = (0..sentence.len()).map(|token_idx| {
            let cells: Vec<_> = (0..corpus.n_columns())
                .map(|column| sentence.cell(token_idx, column))
                .collect();
            cells.join("/")
                + &labels
                    .next()
                    .map_or_else(String::new, |label| format!("={label}"))
        });
        let marker = sentence.starts_document().then(|| "*".to_owned());
        marker.into_iter().chain(rows).collect::<Vec<_>>().join(" ")
    });
    sentences.collect::<Vec<_>>().join(" | ")
}

#[track_caller]
pub fn check(text: impl AsRef<[u8]>, expected: &str) {
    assert_eq!(format_corpus(&read(text)), expected);
}

#[track_caller]
pub fn check_error(
    error: &Error,
    kind: ErrorKind,
    line: usize,
    option: Option<&str>,
    words: &[&str],
) {
    assert_eq!(
        (error.kind(), error.line(), error.option()),
        (kind, Some(line), option),
        "{error}"
    );
    let message = error.to_string();
    assert!(
        message.starts_with(&format!("in.txt, line {line}: ")),
        "{message}"
    );
    for word in words {
        assert!(message.contains(word), "no {word:?} in: {message}");
    }
}

pub fn warnings(corpus: &Corpus) -> Vec<(WarningKind, Option<usize>)> {
    corpus
        .warnings()
        .iter()
        .map(|warning| (warning.kind(), warning.line()))
        .collect()
}
