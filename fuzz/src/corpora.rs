//! Invariants of any corpus that parses.

use iob_io::{
    Column, Corpus, CutTokens, Format, LabelColumn, LabelKind, OffsetUnit, ReadOptions, Reader,
    Scheme, Separator, Span, Warning, WarningKind,
};

use crate::Choices;

/// The defaults with up to two changes, and the rest of the input.
pub fn read_options(input: &[u8]) -> (ReadOptions, &[u8]) {
    const CHANGES: [fn(&mut ReadOptions); 28] = [
        |_| {},
        |options| options.format = Some(Format::Text),
        |options| options.format = Some(Format::Csv),
        |options| options.encoding = Some("latin1".into()),
        |options| options.separator = Some(Separator::Tab),
        |options| options.separator = Some(Separator::Space),
        |options| options.quotes = Some(true),
        |options| options.quotes = Some(false),
        |options| options.header = Some(true),
        |options| options.header = Some(false),
        |options| options.comments = Some(true),
        |options| options.comments = Some(false),
        |options| options.token_column = Some(Column::Index(1)),
        |options| options.feature_columns = Some(vec![Column::FromEnd(1)]),
        |options| options.label_column = LabelColumn::At(Column::Name("label".into())),
        |options| options.label_column = LabelColumn::None,
        |options| options.label_column = LabelColumn::After(1),
        |options| options.label_column = LabelColumn::After(2),
        |options| options.sentence_column = Some(Column::Index(0)),
        |options| options.labels.kind = Some(LabelKind::Plain),
        |options| options.labels.runs_as_chunks = true,
        |options| options.labels.skip_unannotated = true,
        |options| options.spans.unit = OffsetUnit::Utf16,
        |options| options.spans.unit = OffsetUnit::Bytes,
        |options| options.spans.cut_tokens = Some(CutTokens::Split),
        |options| options.spans.cut_tokens = Some(CutTokens::Widen),
        |options| options.spans.drop_bad_spans = true,
        |options| options.sentence_per_line = true,
    ];
    let ((mut choices, rest), mut options) = (Choices::of(input), ReadOptions::default());
    for _ in 0..2 {
        choices.among(&CHANGES)(&mut options);
    }
    (options, rest)
}

/// Reads a file whole and in parts, and writes the parts back with labels.
pub fn check_stream(bytes: &[u8], options: &ReadOptions) {
    let Ok(reader) = Reader::new("input", bytes, options) else {
        return;
    };
    let mut streamed = Vec::new();
    for part in reader.parts().flatten() {
        let labels = vec!["B-X"; part.corpus().n_tokens()];
        let _ = part.append_with_confidence(std::io::sink(), &labels, |_, _| 0.5);
        let _ = part.replace(std::io::sink(), &labels);
        streamed.extend(tokens(part.corpus()));
    }
    if let Ok(corpus) = Corpus::from_bytes("input", bytes, options) {
        // A stream for a model has no labels, so it skips no sentences.
        let mut kinds = corpus.warnings().iter().map(Warning::kind);
        let skips = options.labels.skip_unannotated
            || kinds.any(|kind| {
                matches!(
                    kind,
                    WarningKind::Unannotated | WarningKind::RejectedRecords
                )
            });
        assert!(skips || streamed == tokens(&corpus));
        check_corpus(&corpus);
    }
}

/// Converts a corpus to each scheme and format.
pub fn check_corpus(corpus: &Corpus) {
    let _ = (corpus.layout().to_string(), corpus.to_brat());
    let _ = corpus.clone().split_predictions(&Default::default());
    if let Some(own) = corpus.scheme() {
        let _ = corpus.ill_formed(own);
        for scheme in [Scheme::Iob1, Scheme::Ioe1, Scheme::Bioes] {
            let converted = corpus.convert(scheme).unwrap();
            assert_eq!(spans(&converted), spans(corpus));
            assert_eq!(converted.ill_formed(scheme), []);
        }
    }
    for format in [
        Format::Columns,
        Format::Csv,
        Format::Conllu,
        Format::JsonLines,
        Format::JsonSpans,
    ] {
        let mut text = Vec::new();
        if corpus.n_tokens() > 0 && corpus.write_as(&mut text, format).is_ok() {
            check_reads_back(corpus, &text, format);
        }
    }
}

fn check_reads_back(corpus: &Corpus, text: &[u8], format: Format) {
    let shown = String::from_utf8_lossy(text);
    let mut options = ReadOptions::default();
    options.labels.kind = corpus.label_kind();
    if !corpus.has_labels() {
        options.label_column = LabelColumn::None;
    }
    if format == Format::JsonSpans && !corpus.passages().is_empty() {
        // Source text is tokenised again, so it needs the same span repairs.
        options.spans.cut_tokens = Some(CutTokens::Split);
        options.labels.kind = None;
        let _ = Corpus::from_bytes("output", text, &options);
        return;
    }
    if format == Format::JsonSpans && corpus.label_kind() == Some(LabelKind::Plain) {
        // Spans read as chunks.
        options.label_column = LabelColumn::None;
    }
    let read = Corpus::from_bytes("output", text, &options)
        .unwrap_or_else(|error| panic!("{format}: {error}\n{shown}"));
    assert_eq!(tokens(&read), tokens(corpus), "{format}:\n{shown}");
    // To CoNLL-U, a column of `_` is no labels.
    // Of gold and predicted columns without a header, the last is read.
    let has_predictions = corpus.layout().to_string().contains("; prediction in");
    if read.has_labels() && !(has_predictions && format == Format::Columns) {
        assert_eq!(spans(&read), spans(corpus), "{format}:\n{shown}");
    }
}

fn tokens(corpus: &Corpus) -> Vec<Vec<String>> {
    let sentences = corpus.sentences();
    Vec::from_iter(sentences.map(|sentence| sentence.column(0).map(str::to_owned).collect()))
}

fn spans(corpus: &Corpus) -> Vec<Vec<Span<'_>>> {
    Vec::from_iter(corpus.sentences().map(|sentence| sentence.spans()))
}
