//! Text with spans in each format of `standoff-io`. The first byte chooses the format, and the second a block size.

#![no_main]

use iob_io::standoff_io::{
    Document, Entry, Error, Format, Losses, ParseOptions, Parser, Writer, format_brat, parse_brat,
    parse_documents,
};

const FORMATS: [Format; 5] = [
    Format::Json,
    Format::PubTator,
    Format::BioC,
    Format::WebAnno,
    Format::Csv,
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[choice, block_size], bytes)) = input.split_first_chunk() else {
        return;
    };
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    let format = FORMATS[usize::from(choice.wrapping_sub(b'0')) % FORMATS.len()];
    let Ok(entries) = parse_in_blocks(text, format, usize::MAX) else {
        return;
    };
    let in_blocks = parse_in_blocks(text, format, usize::from(block_size) + 4);
    // XML may have a byte-order mark only at its start.
    if !text.contains('\u{feff}') {
        assert_eq!(in_blocks.as_ref(), Ok(&entries));
    }
    for entry in entries
        .iter()
        .filter(|entry| entry.document.text.len() < 10_000)
    {
        check_document(&entry.document);
    }
});

fn parse_in_blocks(mut text: &str, format: Format, block_size: usize) -> Result<Vec<Entry>, Error> {
    let (mut parser, mut entries) = (Parser::new(format, &ParseOptions::default()), Vec::new());
    while !text.is_empty() {
        let block;
        (block, text) = text.split_at(text.floor_char_boundary(block_size));
        entries.extend(parser.feed(block)?);
    }
    entries.extend(parser.finish()?);
    Ok(entries)
}

/// The spans fit the text, and each format that takes the document reads it back.
fn check_document(document: &Document) {
    document.check_spans().unwrap();
    if let Ok(annotations) = format_brat(document, &mut Losses::default())
        && !document.fields.contains_key("brat_lines")
    {
        let entry = parse_brat(
            "a",
            document.text.clone(),
            &annotations,
            &ParseOptions::default(),
        );
        entry.and_then(Entry::into_document).expect(&annotations);
    }
    for format in [Format::Json, Format::LabelStudio, Format::PubTator] {
        let mut output = Vec::new();
        let mut writer = Writer::new(format, &mut output).unwrap();
        if writer.write(document).is_err() {
            continue;
        }
        writer.finish().unwrap();
        // A field that is passed through may have a name that means something to the reader.
        let is_plain = document
            .fields
            .keys()
            .all(|name| ["id", "sections", "collection"].contains(&name.as_str()));
        let output = String::from_utf8(output).unwrap();
        let read = parse_documents(&output, format);
        if is_plain || format == Format::PubTator {
            let read = read.expect(&output);
            assert_eq!(
                read[0].text.chars().count(),
                document.text.chars().count(),
                "{output}"
            );
        }
    }
}
