//! A labelled part of a text.

use std::borrow::Cow;
use std::ops::Range;

use super::fields::{Fields, Json, has_negative_answer};

/// A labelled part of a text. It may cut words, and nest in or overlap other spans.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    /// Its byte ranges in the text: one, or several for a discontinuous span.
    pub fragments: Vec<Range<usize>>,
    /// Its type.
    pub label: String,
    /// Its identifier, such as brat's `T1`.
    pub id: Option<Json>,
    /// A model's confidence in it. Never NaN.
    pub confidence: Option<f64>,
    /// Its other properties.
    pub attributes: Fields,
}

impl Eq for Span {}

impl Span {
    /// A continuous span over `bytes`.
    pub fn new(bytes: Range<usize>, label: impl Into<String>) -> Self {
        Self {
            fragments: vec![bytes],
            label: label.into(),
            ..Self::default()
        }
    }

    /// Whether its attribute `answer` is `reject` or `ignore`, as in Prodigy.
    pub fn is_rejected(&self) -> bool {
        has_negative_answer(&self.attributes)
    }

    /// The bytes from its lowest start to its highest end.
    pub fn extent(&self) -> Range<usize> {
        let start = self.fragments.iter().map(|fragment| fragment.start).min();
        let end = self.fragments.iter().map(|fragment| fragment.end).max();
        start.unwrap_or(0)..end.unwrap_or(0)
    }

    /// Its fragments in `text`, joined by spaces. A fragment that is not a range of `text` is empty.
    pub fn extract_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let slice = |fragment: &Range<usize>| text.get(fragment.clone()).unwrap_or_default();
        match self.fragments.as_slice() {
            [fragment] => slice(fragment).into(),
            fragments => Vec::from_iter(fragments.iter().map(slice)).join(" ").into(),
        }
    }

    /// Its one byte range in `text`; `None` if it is discontinuous.
    pub(crate) fn find_continuous_range(&self, text: &str) -> Option<Range<usize>> {
        match self.fragments.as_slice() {
            [only] => Some(only.clone()),
            _ => <[_; 1]>::try_from(self.normalise_fragments(text))
                .ok()
                .map(|[only]| only),
        }
    }

    /// The byte ranges that it covers in `text`, in the form in which spans are learned and compared: sorted, without white
    /// space at their edges, and merged where only white space separates them.
    ///
    /// There is one range unless the span is discontinuous, and none if it covers only white space.
    pub fn normalise_fragments(&self, text: &str) -> Vec<Range<usize>> {
        let trim = |fragment: &Range<usize>| {
            let covered = text.get(fragment.clone())?.trim_start();
            let start = fragment.end - covered.len();
            (!covered.is_empty()).then(|| start..start + covered.trim_end().len())
        };
        let mut ranges = Vec::from_iter(self.fragments.iter().filter_map(trim));
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, previous| {
            let gap = text.get(previous.end..next.start).unwrap_or_default();
            let is_adjacent = gap.trim_start().is_empty();
            if is_adjacent {
                previous.end = previous.end.max(next.end);
            }
            is_adjacent
        });
        ranges
    }
}
