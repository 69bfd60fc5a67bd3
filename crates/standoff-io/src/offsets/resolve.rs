//! Decides how a file's offsets count, and converts its spans to bytes.
//!
//! The text that a file quotes for its spans decides first. Without quotes, the unit that has cut the fewest words in
//! the file so far is taken.

use std::ops::Range;

use super::map::{BYTE_ORDER_MARK, Counting, LineEnds, OffsetMap};
use super::unit::OffsetUnit;
use crate::document::span::Span;
use crate::error::{Error, ErrorKind, quote};

const UNITS: [OffsetUnit; 3] = [OffsetUnit::Characters, OffsetUnit::Utf16, OffsetUnit::Bytes];

/// The evidence against a unit from a span's edge that has white space inside it.
const PADDED_EDGE_COST: u64 = 1;
/// The same from an edge inside a word.
const CUT_WORD_COST: u64 = 2;
/// The same from a span that does not fit.
const INVALID_SPAN_COST: u64 = 2 * CUT_WORD_COST;

/// A span as a file gives it: its fragments are not yet bytes.
#[derive(Clone, Debug)]
pub(crate) struct SourceSpan {
    pub(crate) span: Span,
    /// The text that the file quotes for it.
    pub(crate) quoted_text: Option<String>,
    pub(crate) line: usize,
}

/// The spans of one text in bytes, and how their offsets counted.
pub(crate) struct Resolved {
    pub(crate) spans: Vec<Span>,
    pub(crate) invalid_spans: Vec<Error>,
    pub(crate) counting: Counting,
}

#[derive(Clone, Debug)]
pub(crate) struct Resolver {
    fixed_unit: Option<OffsetUnit>,
    /// The evidence so far against each of [`UNITS`].
    costs: [u64; 3],
}

enum OffsetError {
    OutOfBounds,
    Reversed,
    InsideCharacter,
    TextMismatch(Vec<Range<usize>>),
}

impl Resolver {
    pub(crate) fn new(fixed_unit: Option<OffsetUnit>) -> Self {
        Self {
            fixed_unit,
            costs: [0; 3],
        }
    }

    /// Converts `spans` to bytes of `text`. `usual_unit` is the format's, which is taken unless there is evidence against it.
    pub(crate) fn resolve(
        &mut self,
        text: &str,
        spans: Vec<SourceSpan>,
        usual_unit: OffsetUnit,
    ) -> Resolved {
        let mut resolved = Resolved {
            spans: Vec::with_capacity(spans.len()),
            invalid_spans: Vec::new(),
            counting: self.choose_counting(text, &spans, usual_unit),
        };
        let map =
            OffsetMap::with_counting(if spans.is_empty() { "" } else { text }, resolved.counting);
        for source in spans {
            match locate(text, &map, &source) {
                Ok(fragments) => resolved.spans.push(Span {
                    fragments,
                    ..source.span
                }),
                Err(cause) => resolved
                    .invalid_spans
                    .push(describe(text, &map, &source, &cause)),
            }
        }
        resolved
    }

    fn choose_counting(
        &mut self,
        text: &str,
        spans: &[SourceSpan],
        usual_unit: OffsetUnit,
    ) -> Counting {
        let mut units = UNITS.map(|unit| self.fixed_unit.unwrap_or(unit));
        let is_unquoted = |source: &SourceSpan| source.quoted_text.is_none();
        if self.fixed_unit.is_none() && spans.iter().any(is_unquoted) && !text.is_ascii() {
            for (unit, cost) in UNITS.into_iter().zip(&mut self.costs) {
                let map = OffsetMap::new(text, unit);
                *cost += spans
                    .iter()
                    .map(|source| measure_cost(text, &map, source))
                    .sum::<u64>();
            }
        }
        units.sort_by_key(|&unit| {
            let prior_cost = match unit {
                _ if unit == usual_unit => 0,
                OffsetUnit::Bytes => CUT_WORD_COST,
                _ => PADDED_EDGE_COST,
            };
            (self.costs[unit as usize] + prior_cost, prior_cost)
        });

        let mut best = (
            usize::MAX,
            Counting {
                unit: units[0],
                ..Counting::default()
            },
        );
        if spans.iter().all(is_unquoted) {
            return best.1;
        }
        let unit_count = if self.fixed_unit.is_some() || text.is_ascii() {
            1
        } else {
            units.len()
        };
        for counting in list_countings(text, &units[..unit_count]) {
            let map = OffsetMap::with_counting(text, counting);
            let quoted = spans.iter().filter(|source| !is_unquoted(source));
            let error_count = quoted
                .filter(|source| locate(text, &map, source).is_err())
                .count();
            if error_count < best.0 {
                best = (error_count, counting);
            }
            if error_count == 0 {
                break;
            }
        }
        best.1
    }
}

/// The ways to count `text` in `units`, the likeliest first.
fn list_countings(text: &str, units: &[OffsetUnit]) -> Vec<Counting> {
    let changed_ends = match text.contains("\r\n") {
        true => Some(LineEnds::Lf),
        false => text.contains('\n').then_some(LineEnds::Crlf),
    };
    let mut countings = Vec::new();
    for line_ends in [LineEnds::Unchanged].into_iter().chain(changed_ends) {
        for &unit in units {
            let skips = [false]
                .into_iter()
                .chain(text.starts_with(BYTE_ORDER_MARK).then_some(true));
            countings.extend(skips.map(|skips_byte_order_mark| Counting {
                unit,
                line_ends,
                skips_byte_order_mark,
            }));
        }
    }
    countings
}

fn locate(
    text: &str,
    map: &OffsetMap<'_>,
    source: &SourceSpan,
) -> Result<Vec<Range<usize>>, OffsetError> {
    let to_bytes =
        |offsets: &Range<usize>| match (map.to_byte(offsets.start), map.to_byte(offsets.end)) {
            _ if offsets.start > offsets.end => Err(OffsetError::Reversed),
            _ if offsets.end > map.length() => Err(OffsetError::OutOfBounds),
            (Some(start), Some(end)) => Ok(start..end),
            _ => Err(OffsetError::InsideCharacter),
        };
    let fragments = source
        .span
        .fragments
        .iter()
        .map(to_bytes)
        .collect::<Result<Vec<_>, _>>()?;
    match &source.quoted_text {
        Some(quoted) if !matches_quote(text, &fragments, quoted) => {
            Err(OffsetError::TextMismatch(fragments))
        }
        _ => Ok(fragments),
    }
}

/// White space is ignored. So are case and punctuation that was replaced character for character, as published corpora
/// have it, if most characters are the same.
fn matches_quote(text: &str, fragments: &[Range<usize>], quoted: &str) -> bool {
    let found = || {
        fragments
            .iter()
            .flat_map(|bytes| text[bytes.clone()].chars())
    };
    let is_visible = |character: &char| !character.is_whitespace() && *character != BYTE_ORDER_MARK;
    if found()
        .filter(is_visible)
        .eq(quoted.chars().filter(is_visible))
    {
        return true;
    }
    let (mut found, mut equal_count) = (found(), 0);
    let is_similar = quoted.chars().all(|expected| {
        found.next().is_some_and(|character| {
            let is_equal = character.to_lowercase().eq(expected.to_lowercase());
            equal_count += usize::from(is_equal);
            is_equal || !(character.is_alphanumeric() && expected.is_alphanumeric())
        })
    });
    is_similar && found.next().is_none() && equal_count * 2 > quoted.chars().count()
}

fn measure_cost(text: &str, map: &OffsetMap<'_>, source: &SourceSpan) -> u64 {
    let Ok(fragments) = locate(text, map, source) else {
        return INVALID_SPAN_COST;
    };
    let measure_edge = |inside: Option<char>, outside: Option<char>| match inside {
        Some(inside) if inside.is_whitespace() => PADDED_EDGE_COST,
        Some(inside) if is_in_spaced_word(inside) && outside.is_some_and(is_in_spaced_word) => {
            CUT_WORD_COST
        }
        _ => 0,
    };
    let costs = fragments.into_iter().map(|bytes| {
        let (before, covered, after) = (
            &text[..bytes.start],
            &text[bytes.clone()],
            &text[bytes.end..],
        );
        measure_edge(covered.chars().next(), before.chars().next_back())
            + measure_edge(covered.chars().next_back(), after.chars().next())
    });
    costs.sum()
}

/// Whether `character` is a digit or a letter of a script whose names end at spaces. Those of South-East and East Asia do not.
fn is_in_spaced_word(character: char) -> bool {
    character.is_alphanumeric()
        && !matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..)
}

fn describe(text: &str, map: &OffsetMap<'_>, source: &SourceSpan, cause: &OffsetError) -> Error {
    let quoted = source.quoted_text.as_deref().unwrap_or_default();
    let mut kind = ErrorKind::Span;
    let reason = match cause {
        OffsetError::OutOfBounds => format!("runs past the end of the text at {}", map.length()),
        OffsetError::Reversed => "ends before it starts".to_owned(),
        OffsetError::InsideCharacter => "starts or ends inside a character".to_owned(),
        OffsetError::TextMismatch(fragments) => {
            let extend = |bytes: &Range<usize>| bytes.start..text.ceil_char_boundary(bytes.end + 1);
            if matches_quote(text, &Vec::from_iter(fragments.iter().map(extend)), quoted) {
                kind = ErrorKind::InclusiveEnd;
                "has an inclusive end offset: add 1 to it".to_owned()
            } else {
                let found = fragments
                    .iter()
                    .flat_map(|bytes| text[bytes.clone()].chars());
                format!(
                    "covers {}, not {}",
                    quote(&String::from_iter(found.take(100))),
                    quote(quoted)
                )
            }
        }
    };
    let fragments = &source.span.fragments;
    let start = fragments.first().map_or(0, |first| first.start);
    let end = fragments.last().map_or(0, |last| last.end);
    let message = format!("{} at {start}..{end} {reason}", quote(&source.span.label));
    Error::new(kind, message).at_line(source.line)
}
