use proptest::prelude::*;
use standoff_io::{
    Document, Format, Losses, ParseOptions, Span, format_brat, parse_brat, parse_documents,
};

use crate::write;

/// The offsets in characters and the labels of the spans that cover more than white space.
fn list_spans(document: &Document) -> Vec<(Vec<[usize; 2]>, &str)> {
    let count = |byte: usize| document.text[..byte].chars().count();
    let spans = document.spans.iter().map(|span| {
        let fragments = span.normalise_fragments(&document.text).into_iter();
        (
            Vec::from_iter(fragments.map(|bytes| [count(bytes.start), count(bytes.end)])),
            span.label.as_str(),
        )
    });
    spans
        .filter(|(fragments, _)| !fragments.is_empty())
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: prop::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spans_survive_every_format_or_are_reported(
        text in "[abn\\\\é😀|\"; \t\r\n]{1,12}",
        edges in prop::collection::vec((prop::array::uniform4(0..40usize), any::<bool>()), 0..4),
    ) {
        let build_span = |(edges, is_discontinuous): ([usize; 4], bool)| {
            let mut edges = edges.map(|edge| text.floor_char_boundary(edge % (text.len() + 1)));
            edges.sort_unstable();
            let mut span = Span::new(edges[0]..edges[1], "X");
            span.fragments.extend(is_discontinuous.then_some(edges[2]..edges[3]));
            span
        };
        let documents = [Document::new(&text, edges.into_iter().map(build_span).collect())];
        let expected = list_spans(&documents[0]);
        prop_assert_eq!(&parse_documents(&write(&documents, Format::Json).0, Format::Json).unwrap(), &documents);

        let annotations = format_brat(&documents[0], &mut Losses::default()).unwrap();
        let entry = parse_brat("a", text.clone(), &annotations, &ParseOptions::default()).unwrap();
        let from_brat = entry.into_document().unwrap();
        prop_assert_eq!(&list_spans(&from_brat), &expected);

        let continuous = Vec::from_iter(expected.iter().filter(|(fragments, _)| fragments.len() == 1).cloned());
        for format in [Format::LabelStudio, Format::PubTator] {
            let (output, losses) = write(&documents, format);
            let read = parse_documents(&output, format).unwrap();
            prop_assert_eq!(&list_spans(&read[0]), &continuous, "{}", output);
            prop_assert!(continuous == expected || losses.contains("discontinuous"));
            prop_assert!(read[0].text == text || losses.contains("line breaks"));
        }
    }
}
