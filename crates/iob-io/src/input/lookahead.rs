//! Buffers blocks so that they can be inspected before they are parsed.

use std::collections::VecDeque;

use super::block_reader::BlockReader;
use crate::text::scan::count_lines;
use crate::{Error, ErrorKind};

pub(crate) struct Lookahead<'a> {
    pub(crate) source: BlockReader<'a>,
    pending: VecDeque<String>,
    current: String,
}

impl<'a> Lookahead<'a> {
    pub(crate) fn new(source: BlockReader<'a>) -> Self {
        Self {
            source,
            pending: VecDeque::new(),
            current: String::new(),
        }
    }

    /// Passes each block and the number of its first line to `inspect`, while that returns true and no more than
    /// `max_bytes` are buffered. [`next_block`](Self::next_block) returns the same blocks afterwards.
    pub(crate) fn inspect_blocks(
        &mut self,
        max_bytes: usize,
        mut inspect: impl FnMut(&str, usize) -> bool,
    ) -> Result<(), Error> {
        let (mut byte_count, mut line) = (0, 1);
        while let Some(block) = self.source.next_block(line)? {
            self.pending
                .push_back(copy_block(block).map_err(|error| error.at_line(line))?);
            byte_count += block.len();
            if !inspect(block, line) || byte_count > max_bytes {
                break;
            }
            line += count_lines(block);
        }
        Ok(())
    }

    /// As [`BlockReader::next_block`].
    pub(crate) fn next_block(&mut self, first_line: usize) -> Result<Option<&str>, Error> {
        let Some(block) = self.pending.pop_front() else {
            return self.source.next_block(first_line);
        };
        self.current = block;
        Ok(Some(&self.current))
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.pending.is_empty() && self.source.is_finished()
    }
}

/// Copies `block`, returning an error instead of aborting if the allocation fails.
pub(crate) fn copy_block(block: &str) -> Result<String, Error> {
    let mut text = String::new();
    let full = |_| {
        Error::new(
            ErrorKind::Limit,
            "more text to hold at once than there is memory for",
        )
    };
    text.try_reserve_exact(block.len()).map_err(full)?;
    Ok(text + block)
}
