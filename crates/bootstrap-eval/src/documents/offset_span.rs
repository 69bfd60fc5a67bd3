//! A span of text in the form in which it is compared.

use std::ops::Range;

use iob_io::{Span, assign_layers};

use super::alignment::is_blank;
use crate::matching::Item;

/// A span whose fragments start and end in characters that are not blank. Offsets count bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OffsetSpan {
    pub start: usize,
    pub end: usize,
    pub kind: String,
    /// The start and end of each part that a discontinuous span omits.
    gaps: Vec<(usize, usize)>,
}

impl Item for OffsetSpan {
    fn extent(&self) -> Span<'_> {
        Span {
            start: self.start,
            end: self.end,
            kind: &self.kind,
        }
    }
}

impl OffsetSpan {
    /// `None` without `fragments`, which are in order.
    pub fn new(mut fragments: impl Iterator<Item = Range<usize>>, kind: &str) -> Option<Self> {
        let Range { start, mut end } = fragments.next()?;
        let gaps = fragments.map(|next| (std::mem::replace(&mut end, next.end), next.start));
        Some(Self {
            gaps: gaps.collect(),
            start,
            end,
            kind: kind.to_owned(),
        })
    }

    /// The distinct `spans` that cover more than white space, sorted. The error is a fragment that is no range of `text`.
    pub fn normalise_all(
        spans: &[standoff_io::Span],
        text: &str,
    ) -> Result<Vec<Self>, Range<usize>> {
        let mut fragments = spans.iter().flat_map(|span| &span.fragments);
        if let Some(invalid) = fragments.find(|&bytes| text.get(bytes.clone()).is_none()) {
            return Err(invalid.clone());
        }
        let trim = |bytes: Range<usize>| {
            let covered = text[bytes.clone()].trim_start_matches(is_blank);
            let start = bytes.end - covered.len();
            (!covered.is_empty()).then(|| start..start + covered.trim_end_matches(is_blank).len())
        };
        let mut normalised = Vec::from_iter(spans.iter().filter_map(|span| {
            let fragments = span.normalise_fragments(text).into_iter();
            Self::new(fragments.filter_map(trim), &span.label)
        }));
        normalised.sort_unstable();
        normalised.dedup();
        Ok(normalised)
    }

    pub fn fragments(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = [self.start]
            .into_iter()
            .chain(self.gaps.iter().map(|gap| gap.1));
        let ends = self.gaps.iter().map(|gap| gap.0).chain([self.end]);
        starts.zip(ends).map(|(start, end)| start..end)
    }

    /// Those of the sorted `spans` whose extents form the outermost layer.
    pub fn select_outer(spans: &[Self]) -> Vec<Self> {
        let layers = assign_layers(spans.iter().map(Self::extent)).layers;
        let is_outer = |span: &&Self| layers[0].binary_search(&span.extent()).is_ok();
        spans.iter().filter(is_outer).cloned().collect()
    }
}
