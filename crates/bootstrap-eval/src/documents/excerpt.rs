//! The errors of paired documents, and the text around each.

use std::ops::Range;

use iob_io::Span;

use super::PairedDocuments;
use super::alignment::find_words;
use crate::error_analysis::{Analyse, Analysis, Excerpt, SpanError};

/// The context of an error has at most this many bytes for each word that is asked for.
const MAX_BYTES_PER_WORD: usize = 64;

impl Analyse for PairedDocuments {
    fn names(&self) -> [&str; 2] {
        self.names.each_ref().map(String::as_str)
    }

    fn analyse(&self) -> Analysis<'_> {
        let mut analysis = Analysis::default();
        for (text_idx, (gold, predicted)) in self.gold.iter().zip(&self.predicted).enumerate() {
            analysis.add_items(text_idx, gold, predicted, |span| Span {
                start: span.start,
                end: span.end,
                kind: &span.kind,
            });
        }
        analysis
    }

    /// Its tokens are the words between white space, split where a span of `mistake` starts or ends.
    fn excerpt<'a>(&'a self, mistake: &SpanError<'a>, context_count: usize) -> Excerpt<'a> {
        let source = &self.texts[mistake.sentence_idx];
        let (text, extent) = (&*source.text, mistake.extent());
        let reach = context_count.saturating_mul(MAX_BYTES_PER_WORD);
        let end = extent.end.min(text.len());
        let window = text.floor_char_boundary(extent.start.saturating_sub(reach))
            ..text.ceil_char_boundary(end.saturating_add(reach));
        let spans = mistake.gold.iter().chain(&mistake.predicted);
        let mut edges = Vec::from_iter(spans.flat_map(|span| [span.start, span.end.min(end)]));
        edges.extend([window.start, window.end]);
        edges.sort_unstable();
        let tokens = Vec::from_iter(edges.array_windows().flat_map(|&[start, end]| {
            find_words(&text[start..end]).map(move |word| start + word.start..start + word.end)
        }));
        let find_token = |byte| tokens.partition_point(|token: &Range<usize>| token.start < byte);
        let mut excerpt = Excerpt::new(
            source.location.clone(),
            &mistake.map_offsets(find_token),
            (tokens.len(), context_count),
            |token_idx| &text[tokens[token_idx].clone()],
        );
        excerpt.is_truncated[0] |= window.start > 0;
        excerpt.is_truncated[1] |= window.end < text.len();
        excerpt
    }
}
