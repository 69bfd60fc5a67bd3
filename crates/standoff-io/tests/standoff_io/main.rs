//! Each format against examples in the form of its specification, and conversions between the formats.

mod bioc;
mod brat;
mod conversion;
mod csv;
mod json;
mod label_studio;
mod offsets;
mod pubtator;
mod webanno;

use standoff_io::{
    Document, Entry, Error, ErrorKind, Format, ParseOptions, Parser, Span, Writer, detect_format,
    parse_documents,
};

fn parse_blocks<'a>(
    blocks: impl Iterator<Item = &'a str>,
    format: Format,
    options: &ParseOptions,
) -> Result<Vec<Entry>, Error> {
    let (mut parser, mut entries) = (Parser::new(format, options), Vec::new());
    for block in blocks {
        entries.extend(parser.feed(block)?);
    }
    entries.extend(parser.finish()?);
    Ok(entries)
}

fn parse_with(text: &str, format: Format, options: &ParseOptions) -> Vec<Entry> {
    parse_blocks([text].into_iter(), format, options).unwrap()
}

/// Checks that `text` is detected as `format`, and reads the same in blocks of one character and with CRLF.
#[track_caller]
fn read(text: &str, format: Format) -> Vec<Document> {
    let options = ParseOptions::default();
    assert_eq!(detect_format(text, &options), Some(format));
    let in_blocks = parse_blocks(text.split_inclusive(|_| true), format, &options).unwrap();
    assert_eq!(in_blocks, parse_with(text, format, &options));
    let documents = parse_documents(text, format).unwrap();
    if format != Format::Csv {
        let windows_text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(parse_documents(&windows_text, format).unwrap(), documents);
    }
    documents
}

/// The output, and the losses as they are displayed.
fn write(documents: &[Document], format: Format) -> (String, String) {
    let mut output = Vec::new();
    let mut writer = Writer::new(format, &mut output).unwrap();
    documents
        .iter()
        .for_each(|document| writer.write(document).unwrap());
    let losses = writer.finish().unwrap().to_string();
    (String::from_utf8(output).unwrap(), losses)
}

/// The gold spans as `PER:Ada, LOC:Ghent`.
fn describe_spans(document: &Document) -> String {
    let describe = |span: &Span| format!("{}:{}", span.label, span.extract_text(&document.text));
    Vec::from_iter(document.spans.iter().map(describe)).join(", ")
}

#[track_caller]
fn check_error(text: &str, format: Format, kind: ErrorKind, line: usize, expected: &str) {
    let error = parse_documents(text, format).unwrap_err();
    assert_eq!((error.kind(), error.line()), (kind, Some(line)), "{error}");
    assert!(error.message().contains(expected), "{error}");
}
