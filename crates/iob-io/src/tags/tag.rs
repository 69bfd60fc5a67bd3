/// The letter before the hyphen of a chunk label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    /// Begins a chunk.
    B,
    /// Inside a chunk.
    I,
    /// Ends a chunk.
    E,
    /// A chunk of a single token.
    S,
    /// BMES's name for `I`.
    M,
    /// BILOU's name for `E`.
    L,
    /// BILOU's name for `S`.
    U,
}

impl Prefix {
    /// The capital letter.
    pub fn letter(self) -> char {
        char::from(b"BIESMLU"[self as usize])
    }

    /// Whether a chunk always starts at this token.
    #[inline]
    pub fn opens(self) -> bool {
        matches!(self, Self::B | Self::S | Self::U)
    }

    /// Whether a chunk always ends with this token.
    #[inline]
    pub fn closes(self) -> bool {
        matches!(self, Self::E | Self::L | Self::S | Self::U)
    }

    #[inline]
    pub(crate) fn from_letter(letter: u8) -> Option<Self> {
        Some(match letter.to_ascii_uppercase() {
            b'B' => Self::B,
            b'I' => Self::I,
            b'E' => Self::E,
            b'S' => Self::S,
            b'M' => Self::M,
            b'L' => Self::L,
            b'U' => Self::U,
            _ => return None,
        })
    }

    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The label of a token of this type, such as `B-PER`.
    pub fn label(self, kind: &str) -> String {
        let mut label = String::with_capacity(kind.len() + 2);
        label.push(self.letter());
        if !kind.is_empty() {
            label.push('-');
            label.push_str(kind);
        }
        label
    }
}

/// A parsed label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tag<'a> {
    /// `O`: in no chunk.
    Outside,
    /// Part of a chunk, such as `B-PER` or a bare `B`.
    Chunk {
        /// The token's position in the chunk.
        prefix: Prefix,
        /// The chunk's type; empty for a bare prefix.
        kind: &'a str,
    },
    /// A whole label without a prefix, such as `NOUN`.
    Plain(&'a str),
}

impl<'a> Tag<'a> {
    /// Splits a label at its first hyphen. Prefixes and `O` may be in either case; types are kept as written.
    #[inline]
    pub fn parse(label: &'a str) -> Self {
        let (letter, kind) = match label.as_bytes() {
            [b'O' | b'o'] => return Self::Outside,
            [letter] => (*letter, ""),
            [letter, b'-', _, ..] => (*letter, &label[2..]),
            _ => return Self::Plain(label),
        };
        Prefix::from_letter(letter)
            .map_or(Self::Plain(label), |prefix| Self::Chunk { prefix, kind })
    }

    /// The chunk type or the whole plain label; `None` for `O`.
    #[inline]
    pub fn kind(self) -> Option<&'a str> {
        match self {
            Self::Outside => None,
            Self::Chunk { kind, .. } | Self::Plain(kind) => Some(kind),
        }
    }

    /// The prefix of a chunk label.
    #[inline]
    pub fn prefix(self) -> Option<Prefix> {
        match self {
            Self::Chunk { prefix, .. } => Some(prefix),
            _ => None,
        }
    }

    /// Whether this token belongs to the same chunk as the one before it.
    #[inline]
    pub(crate) fn continues(self, previous: Self) -> bool {
        matches!((previous.prefix(), self.prefix()), (Some(before), Some(after)) if !before.closes() && !after.opens())
            && previous.kind() == self.kind()
    }
}

/// A chunk: the tokens `start..end` of a sentence, and their type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span<'a> {
    /// The first token.
    pub start: usize,
    /// One past the last token.
    pub end: usize,
    /// The type.
    pub kind: &'a str,
}

impl Span<'_> {
    /// Whether `next` starts where this ends and has the same type.
    #[inline]
    pub(crate) fn touches(&self, next: &Span<'_>) -> bool {
        self.end == next.start && self.kind == next.kind
    }
}

/// The chunks of one sentence in any scheme, as conlleval counts them: a label that cannot continue a chunk opens one.
///
/// A plain label is a span of one token. A part-of-speech tag such as `S` cannot be told from a bare prefix here;
/// [`Sentence::spans`](crate::Sentence::spans) knows which it is.
pub fn spans<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<Span<'a>> {
    decode_spans(labels.into_iter().map(Tag::parse))
}

pub(crate) fn decode_spans<'a>(tags: impl Iterator<Item = Tag<'a>>) -> Vec<Span<'a>> {
    decode_chunks(tags)
        .into_iter()
        .map(|(span, _)| span)
        .collect()
}

/// The prefixes and adjacency of a chunk, which determine whether it is valid in a scheme.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct ChunkShape {
    /// `None` for a plain label.
    pub(crate) first: Option<Prefix>,
    /// The [bits](Prefix::bit) of the prefixes between the first and the last.
    pub(crate) inner: u8,
    /// `None` for a single token.
    pub(crate) last: Option<Prefix>,
    pub(crate) adjacency: Adjacency,
}

/// Whether a chunk of the same type ends where a chunk starts, or starts where it ends.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Adjacency {
    pub(crate) previous: bool,
    pub(crate) next: bool,
}

/// Decodes `tags` into spans, each with its [`ChunkShape`].
pub(crate) fn decode_chunks<'a>(
    tags: impl Iterator<Item = Tag<'a>>,
) -> Vec<(Span<'a>, ChunkShape)> {
    let mut chunks: Vec<(Span<'a>, ChunkShape)> = Vec::new();
    let mut previous = Tag::Outside;
    for (start, tag) in tags.enumerate() {
        if let Some(kind) = tag.kind() {
            let end = start + 1;
            match chunks.last_mut() {
                Some((open, shape)) if tag.continues(previous) => {
                    open.end = end;
                    shape.inner |= shape.last.map_or(0, Prefix::bit);
                    shape.last = tag.prefix();
                }
                before => {
                    let span = Span { start, end, kind };
                    let mut shape = ChunkShape {
                        first: tag.prefix(),
                        ..ChunkShape::default()
                    };
                    if let Some((_, other)) = before.filter(|(other, _)| other.touches(&span)) {
                        (other.adjacency.next, shape.adjacency.previous) = (true, true);
                    }
                    chunks.push((span, shape));
                }
            }
        }
        previous = tag;
    }
    chunks
}

/// Whether `field` is `O` or a chunk label, and so probably not a word or a column name.
pub(crate) fn is_chunk_label(field: &str) -> bool {
    match Tag::parse(field.trim()) {
        Tag::Outside => true,
        Tag::Chunk { prefix, kind } => !kind.is_empty() || matches!(prefix, Prefix::B | Prefix::I),
        Tag::Plain(_) => false,
    }
}
