//! The integration tests, in one binary.

mod fit_to_spans;
mod fit_to_tokens;
mod fixed_rules;
mod properties;

use text_segmenter::Segmenter;

/// Returns each sentence of `text`, with a space between its tokens.
fn split_text(segmenter: &Segmenter, text: &str) -> Vec<String> {
    let tokens = segmenter.tokenize(text);
    let words = Vec::from_iter(tokens.iter().map(|bytes| &text[bytes.clone()]));
    let sentences = segmenter.split_sentences(text, &tokens).into_iter();
    sentences.map(|range| words[range].join(" ")).collect()
}

/// Fits to `sentences`, whose tokens are separated by spaces, each repeated `copy_count` times.
fn fit_to_lines(sentences: &[&str], copy_count: usize) -> Segmenter {
    Segmenter::fit_to_tokens(
        sentences
            .repeat(copy_count)
            .iter()
            .map(|line| line.split(' ')),
    )
}

/// Fits to `texts`, in which `[` and `]` mark the spans.
fn fit_to_marked(texts: &[&str]) -> Segmenter {
    let plain_texts = Vec::from_iter(texts.iter().map(|text| text.replace(['[', ']'], "")));
    let find_spans = |marked: &&str| {
        let marks = marked.match_indices(['[', ']']).enumerate();
        let edges = Vec::from_iter(marks.map(|(mark_idx, (offset, _))| offset - mark_idx));
        Vec::from_iter(edges.chunks(2).map(|pair| pair[0]..pair[1]))
    };
    let documents = plain_texts
        .iter()
        .map(String::as_str)
        .zip(texts.iter().map(find_spans));
    Segmenter::fit_to_spans(&Vec::from_iter(documents))
}
