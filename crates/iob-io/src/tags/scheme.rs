use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::tag::{Adjacency, ChunkShape, decode_chunks};
use crate::error::parse_choice;
use crate::{Error, Prefix, Span, Tag};

/// A way to write chunks as one label a token.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Scheme {
    /// `I` only: neighbouring chunks of one type merge.
    Io,
    /// `B` only where a chunk follows another of its type.
    Iob1,
    /// `B` starts every chunk.
    Iob2,
    /// `E` only where a chunk precedes another of its type.
    Ioe1,
    /// `E` ends every chunk.
    Ioe2,
    /// `B`, `I` and `E`, and `S` for a single token.
    Bioes,
    /// BIOES with `L` for `E` and `U` for `S`.
    Bilou,
    /// BIOES with `M` for `I`.
    Bmes,
}

impl Scheme {
    /// Every scheme.
    pub const ALL: [Self; 8] = [
        Self::Io,
        Self::Iob1,
        Self::Iob2,
        Self::Ioe1,
        Self::Ioe2,
        Self::Bioes,
        Self::Bilou,
        Self::Bmes,
    ];

    /// The scheme that most of these sentences' chunks are written in; `None` if there is no chunk label.
    pub fn detect<'a>(
        sentences: impl IntoIterator<Item = impl IntoIterator<Item = &'a str>>,
    ) -> Option<Self> {
        // On a tie, the more common scheme wins.
        let schemes = [
            Self::Iob2,
            Self::Io,
            Self::Iob1,
            Self::Bioes,
            Self::Bilou,
            Self::Bmes,
            Self::Ioe2,
            Self::Ioe1,
        ];
        // There are few distinct chunk shapes, so count them and check each once.
        let mut counts = FxHashMap::<ChunkShape, usize>::default();
        for labels in sentences {
            for (_, shape) in decode_chunks(labels.into_iter().map(Tag::parse)) {
                *counts.entry(shape).or_default() += 1;
            }
        }
        counts.keys().find(|shape| shape.first.is_some())?;
        schemes.into_iter().min_by_key(|scheme| {
            let mismatches = counts.iter().filter(|(shape, _)| !scheme.writes(shape));
            mismatches.map(|(_, count)| count).sum::<usize>()
        })
    }

    /// The labels of a sentence of `len` tokens. Spans must be in order and must not overlap; what lies past `len` is cut.
    pub fn encode(self, spans: &[Span<'_>], len: usize) -> Vec<String> {
        let mut labels = vec![String::from("O"); len];
        self.for_each_prefix(spans, len, |token_idx, prefix, kind| {
            labels[token_idx] = prefix.label(kind);
        });
        labels
    }

    /// As [`encode`](Self::encode), without allocating: calls `visit` with the index, prefix and type of each token in a span.
    pub fn for_each_prefix<'a>(
        self,
        spans: &[Span<'a>],
        len: usize,
        mut visit: impl FnMut(usize, Prefix, &'a str),
    ) {
        for (span_idx, span) in spans.iter().enumerate() {
            let adjacency = Adjacency {
                previous: spans[..span_idx]
                    .last()
                    .is_some_and(|other| other.touches(span)),
                next: spans
                    .get(span_idx + 1)
                    .is_some_and(|other| span.touches(other)),
            };
            for token_idx in span.start..span.end.min(len) {
                let position = (token_idx == span.start, token_idx + 1 == span.end);
                visit(token_idx, self.prefix_at(position, adjacency), span.kind);
            }
        }
    }

    /// Whether label `next` may follow label `previous`. `None` is the sentence's edge; plain labels count as `O`.
    pub fn allows(self, previous: Option<&str>, next: Option<&str>) -> bool {
        let [previous, next] = [previous, next].map(|label| label.map_or(Tag::Outside, Tag::parse));
        let (before, after) = (previous.prefix(), next.prefix());
        if [before, after]
            .iter()
            .flatten()
            .any(|prefix| !self.prefixes().contains(prefix))
        {
            return false;
        }
        let continues = next.continues(previous);
        let same_type = before.is_some() && after.is_some() && previous.kind() == next.kind();
        let opened = continues || after.is_none_or(Prefix::opens);
        let closed = continues || before.is_none_or(Prefix::closes);
        match self {
            Self::Io => true,
            Self::Iob1 => after != Some(Prefix::B) || same_type,
            Self::Ioe1 => before != Some(Prefix::E) || same_type,
            Self::Iob2 => opened,
            Self::Ioe2 => closed,
            Self::Bioes | Self::Bilou | Self::Bmes => opened && closed,
        }
    }

    /// The prefixes that the scheme uses.
    pub fn prefixes(self) -> &'static [Prefix] {
        use Prefix::{B, E, I, L, M, S, U};
        match self {
            Self::Io => &[I],
            Self::Iob1 | Self::Iob2 => &[B, I],
            Self::Ioe1 | Self::Ioe2 => &[I, E],
            Self::Bioes => &[B, I, E, S],
            Self::Bilou => &[B, I, L, U],
            Self::Bmes => &[B, M, E, S],
        }
    }

    /// The usual name, such as `IOB2`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub(crate) fn label_at(
        self,
        span: &Span<'_>,
        adjacency: Adjacency,
        token_idx: usize,
    ) -> String {
        let position = (token_idx == span.start, token_idx + 1 == span.end);
        self.prefix_at(position, adjacency).label(span.kind)
    }

    /// The prefix of a token that is the first of its chunk, the last, both or neither.
    #[inline]
    fn prefix_at(self, (first, last): (bool, bool), adjacency: Adjacency) -> Prefix {
        match self {
            Self::Iob1 if first && adjacency.previous => Prefix::B,
            Self::Ioe1 if last && adjacency.next => Prefix::E,
            Self::Iob2 if first => Prefix::B,
            Self::Ioe2 if last => Prefix::E,
            // These list their prefixes as first, middle, last, single.
            Self::Bioes | Self::Bilou | Self::Bmes => self.prefixes()[match (first, last) {
                (true, false) => 0,
                (false, false) => 1,
                (false, true) => 2,
                (true, true) => 3,
            }],
            _ => Prefix::I,
        }
    }

    /// Whether the scheme writes a chunk in this way. A plain label fits any.
    #[inline]
    pub(crate) fn writes(self, shape: &ChunkShape) -> bool {
        let prefix = |position| self.prefix_at(position, shape.adjacency);
        shape
            .first
            .is_none_or(|first| first == prefix((true, shape.last.is_none())))
            && shape.last.is_none_or(|last| last == prefix((false, true)))
            && shape.inner & !prefix((false, false)).bit() == 0
    }
}

/// Those of [`spans`](crate::spans) that are written exactly as `scheme` would write them.
pub fn strict_spans<'a>(
    labels: impl IntoIterator<Item = &'a str>,
    scheme: Scheme,
) -> Vec<Span<'a>> {
    let validated = decode_spans_with_validity(labels, scheme).into_iter();
    validated
        .filter_map(|(span, is_well_formed)| is_well_formed.then_some(span))
        .collect()
}

/// All [`spans`](crate::spans), each with whether it is written exactly as `scheme` would write it.
pub fn decode_spans_with_validity<'a>(
    labels: impl IntoIterator<Item = &'a str>,
    scheme: Scheme,
) -> Vec<(Span<'a>, bool)> {
    let chunks = decode_chunks(labels.into_iter().map(Tag::parse)).into_iter();
    chunks
        .map(|(span, shape)| (span, scheme.writes(&shape)))
        .collect()
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut names = Self::ALL.map(|scheme| (scheme.name(), scheme)).to_vec();
        names.extend([
            ("BIO", Self::Iob2),
            ("IOE", Self::Ioe2),
            ("IOBES", Self::Bioes),
            ("BILUO", Self::Bilou),
        ]);
        parse_choice("tag scheme", name, &names)
    }
}
