//! A table between the offsets of one text and its bytes.

use std::ops::Range;

use super::unit::OffsetUnit;

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// How offsets count a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counting {
    pub(crate) unit: OffsetUnit,
    pub(crate) line_ends: LineEnds,
    /// A byte-order mark at the start of the text does not count.
    pub(crate) skips_byte_order_mark: bool,
}

/// The line ends that a text had when it was annotated. Git and editors change them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LineEnds {
    #[default]
    Unchanged,
    Lf,
    Crlf,
}

pub(crate) struct OffsetMap<'a> {
    text: &'a str,
    /// The byte at which each unit starts, then the text's length. Empty where units are bytes.
    starts: Vec<usize>,
}

impl<'a> OffsetMap<'a> {
    pub(crate) fn new(text: &'a str, unit: OffsetUnit) -> Self {
        let counting = Counting {
            unit,
            ..Counting::default()
        };
        Self::with_counting(text, counting)
    }

    pub(crate) fn with_counting(text: &'a str, counting: Counting) -> Self {
        let mut starts = Vec::new();
        let counts_bytes = counting.unit == OffsetUnit::Bytes || text.is_ascii();
        if !counts_bytes
            || counting.line_ends != LineEnds::Unchanged
            || counting.skips_byte_order_mark
        {
            for (position, character) in text.char_indices() {
                let follows_return = || text[..position].ends_with('\r');
                let unit_count = match (character, counting.line_ends) {
                    (BYTE_ORDER_MARK, _) if position == 0 && counting.skips_byte_order_mark => 0,
                    ('\n', LineEnds::Lf) if follows_return() => 0,
                    ('\n', LineEnds::Crlf) if !follows_return() => {
                        starts.push(position);
                        1
                    }
                    _ => match counting.unit {
                        OffsetUnit::Characters => 1,
                        OffsetUnit::Utf16 => character.len_utf16(),
                        OffsetUnit::Bytes => character.len_utf8(),
                    },
                };
                // The further units of a character map to bytes that are no character boundaries.
                starts.extend(position..position + unit_count);
            }
            starts.push(text.len());
        }
        Self { text, starts }
    }

    /// The length of the text in units.
    pub(crate) fn length(&self) -> usize {
        self.starts.len().checked_sub(1).unwrap_or(self.text.len())
    }

    /// `None` if `offset` is past the end or inside a character.
    pub(crate) fn to_byte(&self, offset: usize) -> Option<usize> {
        let byte = match self.starts.is_empty() {
            true => offset,
            false => *self.starts.get(offset)?,
        };
        self.text.is_char_boundary(byte).then_some(byte)
    }

    pub(crate) fn to_offsets(&self, bytes: &Range<usize>) -> Range<usize> {
        let to_offset = |byte| match self.starts.is_empty() {
            true => byte,
            false => self.starts.partition_point(|&start| start < byte),
        };
        to_offset(bytes.start)..to_offset(bytes.end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn offsets_equal_the_length_of_the_prefix(text in "[aé€😀 \n]{0,8}") {
            for unit in [OffsetUnit::Characters, OffsetUnit::Utf16, OffsetUnit::Bytes] {
                let map = OffsetMap::new(&text, unit);
                let boundaries = (0..=text.len()).filter(|&byte| text.is_char_boundary(byte));
                let pairs = Vec::from_iter(boundaries.map(|byte| (unit.length(&text[..byte]), byte)));
                let found = (0..40).filter_map(|offset| Some((offset, map.to_byte(offset)?)));
                prop_assert_eq!(&Vec::from_iter(found), &pairs);
                for (offset, byte) in pairs {
                    prop_assert_eq!(map.to_offsets(&(0..byte)), 0..offset);
                }
            }
        }
    }
}
