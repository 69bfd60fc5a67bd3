//! Splits a line into fields and interns them, with few branches to mispredict.

use std::ops::Range;

use crate::{Symbol, Vocabulary};

/// A field of fewer bytes than this fits in a key, with its length.
const KEY_BYTES: usize = 16;

/// The base-2 logarithm of the number of cache slots.
const CACHE_BITS: u32 = 14;

/// The fields of one line.
pub(super) struct Fields {
    pub ranges: Vec<Range<usize>>,
    ends: Vec<usize>,
    /// The line, and then enough zeros to read a key at any field.
    padded: Vec<u8>,
    /// A direct-mapped cache; a slot has the two halves of a key, then its feature and symbol. A hit is several
    /// times faster than hashing and comparing strings.
    cache: Vec<[u64; 3]>,
}

impl Fields {
    pub fn new() -> Self {
        Self {
            ranges: Vec::new(),
            ends: Vec::new(),
            padded: Vec::new(),
            cache: vec![[0; 3]; 1 << CACHE_BITS],
        }
    }

    /// Splits `line` at each separator, which must be ASCII.
    #[inline]
    pub fn split(&mut self, line: &str, is_separator: impl Fn(u8) -> bool) {
        self.start(line);
        self.ends.resize(self.ends.len().max(line.len() + 1), 0);
        let (ends, mut n_ends) = (&mut self.ends[..], 0);
        for (idx, byte) in line.bytes().enumerate() {
            ends[n_ends] = idx;
            n_ends += usize::from(is_separator(byte));
        }
        ends[n_ends] = line.len();
        let mut start = 0;
        self.ranges.extend(
            ends[..=n_ends]
                .iter()
                .map(|&end| std::mem::replace(&mut start, end + 1)..end),
        );
    }

    /// Splits `line` into fields of `width` characters.
    pub fn split_fixed_width(&mut self, line: &str, width: usize) -> Result<(), String> {
        let length = line.chars().count();
        if width == 0 || !length.is_multiple_of(width) {
            return Err(format!(
                "its {length} characters are not a whole number of fields of {width}"
            ));
        }
        self.start(line);
        let starts = line.char_indices().map(|(start, _)| start).step_by(width);
        let ends = starts.clone().skip(1).chain([line.len()]);
        self.ranges
            .extend(starts.zip(ends).map(|(start, end)| start..end));
        Ok(())
    }

    /// Trims the white space around each field.
    pub fn trim(&mut self) {
        for range in &mut self.ranges {
            let rest = self.padded[range.clone()].trim_ascii_start();
            range.start = range.end - rest.len();
            range.end = range.start + rest.trim_ascii_end().len();
        }
    }

    /// The symbol of a field that is not empty, among the `values` of the feature with this index.
    #[inline]
    pub fn intern(
        &mut self,
        line: &str,
        field: usize,
        feature: usize,
        values: &mut Vocabulary,
    ) -> Symbol {
        let range = self.ranges[field].clone();
        let length = range.end - range.start;
        let Some(&bytes) = self.padded[range.start..]
            .first_chunk()
            .filter(|_| length < KEY_BYTES)
        else {
            return values.intern(&line[range]);
        };
        let key = u128::from_le_bytes(bytes) << (8 * (KEY_BYTES - length)) | length as u128;
        let (low, high, feature) = (key as u64, (key >> 64) as u64, feature as u64);
        let mixed = (low.rotate_left(13) ^ high.swap_bytes()).wrapping_add(feature << 40);
        let slot = &mut self.cache
            [(mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize];
        if (slot[0] ^ low) | (slot[1] ^ high) | (slot[2] >> 32 ^ feature) != 0 {
            *slot = [
                low,
                high,
                feature << 32 | u64::from(values.intern(&line[range])),
            ];
        }
        slot[2] as Symbol
    }

    fn start(&mut self, line: &str) {
        self.ranges.clear();
        self.padded.clear();
        self.padded.extend_from_slice(line.as_bytes());
        self.padded.extend_from_slice(&[0; KEY_BYTES]);
    }
}
