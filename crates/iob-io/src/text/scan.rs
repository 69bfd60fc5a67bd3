//! Finding the line ends and the separators of a block in one pass.
//!
//! Fields are a few bytes long, so a vector search per field has too much start-up cost, and a byte loop mispredicts at
//! each field's end. Instead, 64 bytes at a time are converted to a bit mask, whose set bits are consumed in order.

use memchr::memchr_iter;

const WIDTH: usize = u64::BITS as usize;

/// Iterates over the lines and separators of a block.
pub(crate) struct Scanner<'a> {
    text: &'a str,
    separators: [u8; 2],
    line_start: usize,
    /// A bit for each unconsumed separator or line feed in the `WIDTH` bytes before `n_scanned`.
    delimiter_mask: u64,
    n_scanned: usize,
}

/// A block's lines, without their line ends.
pub(crate) fn lines(block: &str) -> impl Iterator<Item = &str> {
    let mut scanner = Scanner::for_lines(block);
    std::iter::from_fn(move || scanner.next_line(|_| {}))
}

impl<'a> Scanner<'a> {
    /// The separators must be ASCII, and may be the same.
    pub(crate) fn new(text: &'a str, separators: [u8; 2]) -> Self {
        Self {
            text,
            separators,
            line_start: 0,
            delimiter_mask: 0,
            n_scanned: 0,
        }
    }

    pub(crate) fn for_lines(text: &'a str) -> Self {
        Self::new(text, [b'\n'; 2])
    }

    /// The block from the start of the next line.
    #[inline]
    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.line_start..]
    }

    /// The next line without its terminator. Calls `separator_at` with the offset of each separator in the line.
    #[inline(always)]
    pub(crate) fn next_line(&mut self, mut separator_at: impl FnMut(usize)) -> Option<&'a str> {
        let (bytes, start) = (self.text.as_bytes(), self.line_start);
        if start == bytes.len() {
            return None;
        }
        let mut end = self.next_delimiter();
        while bytes.get(end).is_some_and(|&byte| byte != b'\n') {
            separator_at(end - start);
            end = self.next_delimiter();
        }
        self.line_start = bytes.len().min(end + 1);
        while end > start && bytes[end - 1] == b'\r' {
            end -= 1;
        }
        Some(&self.text[start..end])
    }

    /// The next separator or line feed, or else the end of the text.
    #[inline(always)]
    fn next_delimiter(&mut self) -> usize {
        while self.delimiter_mask == 0 {
            if self.n_scanned >= self.text.len() {
                return self.text.len();
            }
            self.delimiter_mask =
                compute_delimiter_mask(&self.text.as_bytes()[self.n_scanned..], self.separators);
            self.n_scanned += WIDTH;
        }
        let position = self.n_scanned - WIDTH + self.delimiter_mask.trailing_zeros() as usize;
        self.delimiter_mask &= self.delimiter_mask - 1;
        position
    }
}

/// A bit for each of the first `WIDTH` bytes that is a separator or a line feed.
fn compute_delimiter_mask(bytes: &[u8], [first, second]: [u8; 2]) -> u64 {
    // Multiplying by this gathers the low bits of a word's eight bytes in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let Some(bytes) = bytes.first_chunk::<WIDTH>() else {
        let mut padded = [0; WIDTH];
        padded[..bytes.len()].copy_from_slice(bytes);
        return compute_delimiter_mask(&padded, [first, second]);
    };
    let mut flags = [0; WIDTH];
    for (flag, &byte) in flags.iter_mut().zip(bytes) {
        *flag = u8::from((byte == b'\n') | (byte == first) | (byte == second));
    }
    let words = flags.as_chunks().0.iter().rev();
    words.fold(0, |delimiter_mask, &word| {
        delimiter_mask << 8 | u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56
    })
}

/// The number of line ends.
pub(crate) fn count_lines(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}
