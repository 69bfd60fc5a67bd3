//! The syntax tree of templates, atoms and sources.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::limits::{MAX_CHARACTER_NGRAMS, MAX_NEIGHBOURS};

/// A per-token feature expression, such as `word`, `lower.suffix3` or `gazetteer(places)`.
///
/// It is parsed, displayed and serialised as text, with the built-in column names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Source {
    pub(crate) input: Input,
    pub(crate) transforms: Vec<Transform>,
    pub(crate) terminal_step: Option<TerminalStep>,
}

/// A source at an offset or over a range of offsets, such as `pos_-1` or `word:[1,3]`.
///
/// It is parsed, displayed and serialised as text, with the built-in column names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Atom {
    pub(crate) source: Source,
    pub(crate) first: isize,
    pub(crate) last: isize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Input {
    Column(usize),
    Label,
    /// The white space before the token.
    Spacing,
}

/// A conjunction of atoms: its value for a token is one value of each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Template {
    pub(crate) atoms: Vec<Atom>,
}

/// A string-to-string step of a source. The empty string means "no value".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Transform {
    Lower,
    Prefix(usize),
    Suffix(usize),
    Shape,
    FullShape,
    Length,
    Capitalised,
    Cluster(String),
    VectorClass,
    Bias,
}

/// The last step of a source, which yields a set or reads more than the token's own string.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TerminalStep {
    Captype,
    Ngrams(usize),
    Lexicon,
    Entities,
    Gazetteer(String),
    Elsewhere(Box<Atom>),
    Usual(Box<Atom>),
}

impl Source {
    /// Whether this is plain `ne`, the token's current label.
    pub fn is_label(&self) -> bool {
        self.input == Input::Label && self.transforms.is_empty() && self.terminal_step.is_none()
    }

    /// Whether it depends on the current labels at all, as `ne.prefix1` and `usual(ne_0)` do too.
    pub fn reads_labels(&self) -> bool {
        self.parts().any(|part| part.input == Input::Label)
    }

    /// Whether it reads other sentences of the token's [segment](crate::pieces).
    pub fn reads_document(&self) -> bool {
        self.get_inner_source().is_some()
    }

    /// Whether each token has exactly one value.
    pub fn is_single(&self) -> bool {
        self.max_values() == 1
    }

    /// The number of feature columns that a corpus must have.
    pub fn n_columns(&self) -> usize {
        let required = self.parts().map(|part| match part.input {
            Input::Column(column) => column.saturating_add(1),
            Input::Label | Input::Spacing => 0,
        });
        required.max().unwrap_or(0)
    }

    /// Whether it is single-valued and depends only on the cells of the token's sentence.
    pub fn is_local(&self) -> bool {
        matches!(self.input, Input::Column(_))
            && matches!(self.terminal_step, None | Some(TerminalStep::Captype))
    }

    /// Whether it reads `lexicon`, `entities` or `vectorclass`, which are built from the training corpus.
    pub fn reads_training(&self) -> bool {
        self.reads_training_list()
            || self
                .parts()
                .any(|part| part.transforms.contains(&Transform::VectorClass))
    }

    pub(crate) fn reads_training_list(&self) -> bool {
        self.parts().any(|part| {
            matches!(
                part.terminal_step,
                Some(TerminalStep::Lexicon | TerminalStep::Entities)
            )
        })
    }

    pub(crate) fn max_values(&self) -> usize {
        match self.terminal_step {
            Some(TerminalStep::Ngrams(_)) => MAX_CHARACTER_NGRAMS,
            Some(TerminalStep::Elsewhere(_)) => 2 * MAX_NEIGHBOURS,
            _ => 1,
        }
    }

    /// Yields `self`, then the argument of `elsewhere` or `usual`, if any. Arguments do not nest further.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.get_inner_source())
    }

    fn get_inner_source(&self) -> Option<&Self> {
        match &self.terminal_step {
            Some(TerminalStep::Elsewhere(atom) | TerminalStep::Usual(atom)) => Some(&atom.source),
            _ => None,
        }
    }
}

impl Atom {
    /// The source that it reads.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The offsets from the current token at which it reads; negative is to the left.
    pub fn offsets(&self) -> RangeInclusive<isize> {
        self.first..=self.last
    }

    /// Whether each token has exactly one value: one offset of a single-valued source.
    pub fn is_single(&self) -> bool {
        self.max_values() == 1
    }

    pub(crate) fn max_values(&self) -> usize {
        (self.first.abs_diff(self.last) + 1) * self.source.max_values()
    }
}

impl Template {
    /// From 1 to [`MAX_ATOMS`](crate::MAX_ATOMS) atoms.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// Whether each token has exactly one value.
    pub fn is_single(&self) -> bool {
        self.atoms.iter().all(Atom::is_single)
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lower => write!(out, "lower"),
            Self::Prefix(n) => write!(out, "prefix{n}"),
            Self::Suffix(n) => write!(out, "suffix{n}"),
            Self::Shape => write!(out, "shape"),
            Self::FullShape => write!(out, "fullshape"),
            Self::Length => write!(out, "length"),
            Self::Capitalised => write!(out, "capitalised"),
            Self::Cluster(name) => write!(out, "cluster({name})"),
            Self::VectorClass => write!(out, "vectorclass"),
            Self::Bias => write!(out, "bias"),
        }
    }
}
