//! The left side of a condition: an atom of the template language, or a property of a span.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use strum::{AsRefStr, EnumCount, VariantArray};
use windowing::{Atom, Names, Parser, Source, SyntaxError};

use crate::limits::MAX_SOURCES;
use crate::rules::mode::Mode;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Atom(Anchor, Atom),
    Property(Property),
}

/// The token of a span from which an atom's offsets count. For a single token all three are equivalent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Anchor {
    /// Negative offsets count from the first token, positive ones from the last, and 0 is any token.
    Whole,
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, AsRefStr, EnumCount, VariantArray)]
pub(crate) enum Property {
    #[strum(serialize = "span.type")]
    Type,
    #[strum(serialize = "span.origin")]
    Origin,
    #[strum(serialize = "span.text")]
    Text,
    #[strum(serialize = "span.size")]
    Size,
    #[strum(serialize = "doc.type")]
    DocumentType,
    #[strum(serialize = "doc.votes")]
    DocumentVotes,
    #[strum(serialize = "doc.same")]
    DocumentSame,
    #[strum(serialize = "doc.longer")]
    DocumentLonger,
    #[strum(serialize = "doc.shorter")]
    DocumentShorter,
    #[strum(serialize = "doc.move")]
    DocumentMove,
}

impl Operand {
    pub(crate) fn parse(parser: &mut Parser<'_>, mode: Mode) -> Result<Self, SyntaxError> {
        let start = parser.clone();
        let operand = if parser.eat("first.") {
            Self::Atom(Anchor::First, parser.atom()?)
        } else if parser.eat("last.") {
            Self::Atom(Anchor::Last, parser.atom()?)
        } else if ["span.", "doc."]
            .iter()
            .any(|stem| parser.rest().starts_with(stem))
        {
            let found = Property::VARIANTS
                .iter()
                .find(|name| parser.eat(name.as_ref()));
            Self::Property(found.copied().ok_or_else(|| {
                let names =
                    Vec::from_iter(Property::VARIANTS.iter().map(Property::as_ref)).join(", ");
                start.error(format!(
                    "this is not a property of a span; they are {names}"
                ))
            })?)
        } else {
            Self::Atom(Anchor::Whole, parser.atom()?)
        };
        if mode == Mode::Tokens && operand.needs_spans() {
            return Err(start.error("this describes a span, so it needs the mode `spans`"));
        }
        Ok(operand)
    }

    pub(crate) fn needs_spans(&self) -> bool {
        !matches!(self, Self::Atom(Anchor::Whole, _))
    }

    pub(crate) fn source(&self) -> Option<&Source> {
        match self {
            Self::Atom(_, atom) => Some(atom.source()),
            Self::Property(_) => None,
        }
    }

    /// Whether its values are made from the characters of the corpus.
    pub(crate) fn has_open_values(&self) -> bool {
        *self == Self::Property(Property::Text)
            || self.source().is_some_and(Source::has_open_values)
    }

    /// Its source, unless that is plain `ne`, which this crate evaluates without a `Tracker`.
    pub(crate) fn tracked_source(&self) -> Option<&Source> {
        self.source().filter(|source| !source.is_label())
    }

    pub(crate) fn format(&self, names: &Names) -> String {
        match self {
            Self::Atom(anchor, atom) => {
                ["", "first.", "last."][*anchor as usize].to_owned() + &names.atom(atom)
            }
            Self::Property(property) => property.as_ref().to_owned(),
        }
    }
}

/// Assigns indices to distinct operands, so that each is resolved once however many rules share it.
#[derive(Clone, Debug, Default, Eq)]
pub(crate) struct OperandSet {
    pub(crate) list: IndexSet<Operand, FxBuildHasher>,
    sources: FxHashSet<Source>,
}

/// Rules refer to operands by index, so order matters, which it does not to `IndexSet`'s equality.
impl PartialEq for OperandSet {
    fn eq(&self, other: &Self) -> bool {
        self.list.as_slice() == other.list.as_slice()
    }
}

impl OperandSet {
    pub(crate) fn intern(&mut self, operand: &Operand) -> usize {
        self.list.get_index_of(operand).unwrap_or_else(|| {
            self.sources.extend(operand.source().cloned());
            self.list.insert_full(operand.clone()).0
        })
    }

    /// Enforces `MAX_SOURCES`, because each source needs an array as long as the corpus. `parser` locates the
    /// error.
    pub(crate) fn check_size(&self, parser: &Parser<'_>) -> Result<(), SyntaxError> {
        if self.sources.len() > MAX_SOURCES {
            return Err(parser.error(format!(
                "a file may read at most {MAX_SOURCES} sources, such as `word` or `suffix3`"
            )));
        }
        Ok(())
    }

    pub(crate) fn tracked_sources(&self) -> impl Iterator<Item = &Source> {
        self.list.iter().filter_map(Operand::tracked_source)
    }
}
