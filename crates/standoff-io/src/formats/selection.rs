//! Chooses the spans to write in formats that cannot mark spans as rejected or predicted.

use crate::document::Document;
use crate::document::span::Span;
use crate::losses::Losses;

/// The gold spans that are not rejected; `None` if the document is unannotated or rejected.
pub(super) fn select_gold<'a>(
    document: &'a Document,
    losses: &mut Losses,
) -> Option<Vec<&'a Span>> {
    let is_annotated = document.is_annotated || !document.spans.is_empty();
    let spans = document.spans.iter().filter(|span| !span.is_rejected());
    let spans = (is_annotated && !document.is_rejected()).then(|| Vec::from_iter(spans));
    losses.add(
        "rejected spans",
        document.spans.len() - spans.as_ref().map_or(0, Vec::len),
    );
    spans
}

/// For a format with one list of spans: the gold spans, or else the predicted ones.
pub(super) fn select_spans<'a>(document: &'a Document, losses: &mut Losses) -> Vec<&'a Span> {
    let spans = match (select_gold(document, losses), &document.predicted) {
        (Some(gold), predicted) => {
            losses.add(
                "predicted spans beside gold spans",
                predicted.as_ref().map_or(0, Vec::len),
            );
            gold
        }
        (None, Some(predicted)) => predicted.iter().collect(),
        (None, None) => {
            losses.add(
                "the difference between an unannotated document and one without spans",
                1,
            );
            Vec::new()
        }
    };
    losses.add(
        "confidences",
        spans
            .iter()
            .filter(|span| span.confidence.is_some())
            .count(),
    );
    spans
}

/// Counts the fields of `document` except its name and those in `kept`.
pub(super) fn count_lost_fields(document: &Document, kept: &[&str], losses: &mut Losses) {
    let kept = Vec::from_iter(kept.iter().copied().chain(document.find_name_field()));
    losses.add_fields("field", &document.fields, &kept);
}
