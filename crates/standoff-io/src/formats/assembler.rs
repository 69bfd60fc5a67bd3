//! Rebuilds a text from passages with offsets, for formats that omit what lies between them.

use crate::error::{Error, ErrorKind};
use crate::limits::MAX_PADDING_BYTES;
use crate::offsets::unit::OffsetUnit;

/// Joins the passages of one text after another.
pub(super) struct TextAssembler {
    unit: OffsetUnit,
    text: String,
    /// The length of `text` in `unit`.
    length: usize,
    /// The padding that the rest of the file may still have.
    padding_budget: usize,
}

/// Where a passage starts in the assembled text.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) byte: usize,
    pub(super) offset: usize,
}

impl TextAssembler {
    pub(super) fn new(unit: OffsetUnit) -> Self {
        Self {
            unit,
            text: String::new(),
            length: 0,
            padding_budget: MAX_PADDING_BYTES,
        }
    }

    /// Appends `passage` at `offset`. A gap is filled with `separator` and then spaces. If the text is already longer
    /// than `offset`, the passage follows it after one `separator`.
    pub(super) fn push(
        &mut self,
        offset: usize,
        passage: &str,
        separator: char,
    ) -> Result<Position, Error> {
        let gap = offset.checked_sub(self.length).unwrap_or(1);
        let budget = self.padding_budget.saturating_add(passage.len());
        self.padding_budget = budget.checked_sub(gap).ok_or_else(|| {
            let message = format!(
                "the offset {offset} leaves more text between passages than the limit of {MAX_PADDING_BYTES} bytes"
            );
            Error::new(ErrorKind::Limit, message)
        })?;
        let padding = [separator].into_iter().chain(std::iter::repeat(' '));
        self.text.extend(padding.take(gap));
        let position = Position {
            byte: self.text.len(),
            offset: self.length + gap,
        };
        self.text += passage;
        self.length = position.offset + self.unit.length(passage);
        Ok(position)
    }

    /// Returns the text, and starts the next.
    pub(super) fn take_text(&mut self) -> String {
        self.length = 0;
        std::mem::take(&mut self.text)
    }
}
