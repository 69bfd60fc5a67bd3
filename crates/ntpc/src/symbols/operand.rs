//! Operands resolved against the sources of a `Tracker`.

use instances::FastMap;
use windowing::Tracker;

use crate::error::Error;
use crate::rules::operand::{Anchor, Operand, OperandSet, Property};

/// An operand resolved to a column, an anchor and a range of offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ResolvedOperand {
    pub(crate) column: Column,
    pub(crate) anchor: Anchor,
    pub(crate) first: isize,
    pub(crate) last: isize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Labels,
    /// The index of a source in the tracker.
    Source(usize),
    Property(Property),
}

impl ResolvedOperand {
    pub(crate) fn resolve_all(
        operand_set: &OperandSet,
        tracker: &Tracker,
    ) -> Result<Vec<Self>, Error> {
        let indices = FastMap::from_iter(tracker.sources().iter().zip(0..));
        let resolve = |operand: &Operand| {
            let (column, anchor, offsets) = match operand {
                Operand::Property(property) => (Column::Property(*property), Anchor::First, 0..=0),
                Operand::Atom(anchor, atom) if atom.source().is_label() => {
                    (Column::Labels, *anchor, atom.offsets())
                }
                Operand::Atom(anchor, atom) => {
                    let make_error = || Error::MissingSource(atom.source().to_string());
                    let source_idx = *indices.get(atom.source()).ok_or_else(make_error)?;
                    (Column::Source(source_idx), *anchor, atom.offsets())
                }
            };
            let (first, last) = offsets.into_inner();
            Ok(Self {
                column,
                anchor,
                first,
                last,
            })
        };
        operand_set.list.iter().map(resolve).collect()
    }
}
