//! Spans and schemes, against worked examples and plain references.

mod common;

use common::*;
use iob_io::{Scheme, Span, WarningKind, spans, strict_spans};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SAME_CHUNKS: [(Scheme, &str); 7] = [
    (Scheme::Iob1, "I-X I-X I-X B-X O I-Y"),
    (Scheme::Iob2, "B-X I-X I-X B-X O B-Y"),
    (Scheme::Ioe1, "I-X I-X E-X I-X O I-Y"),
    (Scheme::Ioe2, "I-X I-X E-X E-X O E-Y"),
    (Scheme::Bioes, "B-X I-X E-X S-X O S-Y"),
    (Scheme::Bilou, "B-X I-X L-X U-X O U-Y"),
    (Scheme::Bmes, "B-X M-X E-X S-X O S-Y"),
];

fn span(start: usize, end: usize, kind: &str) -> Span<'_> {
    Span { start, end, kind }
}

/// Tests every range on its own: it is a chunk if it is joined throughout and at neither end.
fn reference_spans(labels: &[String]) -> Vec<Span<'_>> {
    let joined = |at: usize| {
        (1..labels.len()).contains(&at)
            && labels[at - 1].starts_with(['B', 'I', 'M'])
            && labels[at].starts_with(['I', 'M', 'E', 'L'])
            && labels[at - 1][1..] == labels[at][1..]
    };
    let ranges =
        (0..labels.len()).flat_map(|start| (start + 1..=labels.len()).map(move |end| (start, end)));
    ranges
        .filter(|&(start, end)| {
            labels[start] != "O" && !joined(start) && !joined(end) && (start + 1..end).all(joined)
        })
        .map(|(start, end)| span(start, end, labels[start].get(2..).unwrap_or("")))
        .collect()
}

#[test]
fn every_scheme_writes_the_same_chunks() {
    let chunks = [span(0, 3, "X"), span(3, 4, "X"), span(5, 6, "Y")];
    for (scheme, labels) in SAME_CHUNKS {
        assert_eq!(spans(labels.split(' ')), chunks);
        assert_eq!(strict_spans(labels.split(' '), scheme), chunks);
        assert_eq!(scheme.encode(&chunks, 6).join(" "), labels);
        assert_eq!(Scheme::detect([labels.split(' ')]), Some(scheme));
        assert_eq!(scheme.to_string().to_lowercase().parse(), Ok(scheme));
    }
    assert_eq!(Scheme::detect([["I-X", "I-X", "O"]]), Some(Scheme::Io));
    assert_eq!(
        Scheme::detect([["B-X", "O", "B-X", "O", "I-X"]]),
        Some(Scheme::Iob2)
    );
    assert_eq!(Scheme::detect([["NOUN", "O"]]), None);
}

#[test]
fn ill_formed_chunks_count_unless_strict() {
    let labels = ["I-X", "O", "I-X", "B-Y", "I-X", "I-X"];
    assert_eq!(
        spans(labels),
        [
            span(0, 1, "X"),
            span(2, 3, "X"),
            span(3, 4, "Y"),
            span(4, 6, "X")
        ]
    );
    assert_eq!(strict_spans(labels, Scheme::Iob2), [span(3, 4, "Y")]);
    let unclosed = ["B-X", "I-X", "O", "S-X", "E-X"];
    assert_eq!(
        spans(unclosed),
        [span(0, 2, "X"), span(3, 4, "X"), span(4, 5, "X")]
    );
    assert_eq!(strict_spans(unclosed, Scheme::Bioes), [span(3, 4, "X")]);
    assert_eq!(spans(["IN", "IN"]), [span(0, 1, "IN"), span(1, 2, "IN")]);
}

#[test]
fn converting_to_io_reports_merged_chunks() {
    let corpus = read("a B-X\nb B-X\nc B-Y\n\nd I-Y\n");
    let bioes = corpus.convert(Scheme::Bioes).unwrap();
    assert_eq!(
        (format_corpus(&bioes).as_str(), bioes.warnings()),
        ("a=S-X b=S-X c=S-Y | d=S-Y", &[][..])
    );
    let io = corpus.convert(Scheme::Io).unwrap();
    assert_eq!(format_corpus(&io), "a=I-X b=I-X c=I-Y | d=I-Y");
    assert_eq!(warnings(&io), [(WarningKind::MergedChunks, Some(2))]);
    assert!(io.warnings()[0].message().contains("1 chunk "));
}

#[test]
fn legal_transitions_accept_exactly_what_a_scheme_writes() {
    for scheme in Scheme::ALL {
        let typed = scheme
            .prefixes()
            .iter()
            .flat_map(|prefix| ["X", "Y"].map(|kind| format!("{}-{kind}", prefix.letter())));
        let alphabet: Vec<_> = typed.chain(["O", "U-X", "M-X"].map(String::from)).collect();
        for code in 0..alphabet.len().pow(3) {
            let labels = [0, 1, 2].map(|position| {
                alphabet[code / alphabet.len().pow(position) % alphabet.len()].as_str()
            });
            let padded = [
                None,
                Some(labels[0]),
                Some(labels[1]),
                Some(labels[2]),
                None,
            ];
            let is_legal = padded
                .windows(2)
                .all(|pair| scheme.allows(pair[0], pair[1]));
            assert_eq!(
                is_legal,
                scheme.encode(&spans(labels), 3) == labels,
                "{scheme} {labels:?}"
            );
            assert_eq!(
                is_legal,
                strict_spans(labels, scheme) == spans(labels),
                "{scheme} {labels:?}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spans_equal_the_reference_and_survive_every_scheme(labels in prop::collection::vec("O|[BIIIESMLU](-X|-X|-X-y|)", 0..14)) {
        let found = spans(labels.iter().map(String::as_str));
        prop_assert_eq!(&found, &reference_spans(&labels));
        for (scheme, _) in SAME_CHUNKS {
            let encoded = scheme.encode(&found, labels.len());
            prop_assert_eq!(&strict_spans(encoded.iter().map(String::as_str), scheme), &found);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn the_detected_scheme_has_the_fewest_ill_formed_chunks(labels in prop::collection::vec("O|[BIIIESMLU]-[XXY]", 1..30)) {
        let labels = || labels.iter().map(String::as_str);
        let n_well_formed = |scheme| strict_spans(labels(), scheme).len();
        let best = Scheme::ALL.map(n_well_formed).into_iter().max();
        prop_assert_eq!(Scheme::detect([labels()]).map(n_well_formed).or(Some(0)), best);
    }
}
