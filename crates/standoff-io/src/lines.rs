//! Assembles lines from blocks of text that may end anywhere.

use crate::error::Error;
use crate::limits::check_size;

#[derive(Default)]
pub(crate) struct LineBuffer {
    /// The start of a line whose end has not been fed.
    pending: String,
    finished_count: usize,
}

impl LineBuffer {
    /// Calls `visit` with the number and the text of each line that ends in `block`, its line end included.
    pub(crate) fn feed(
        &mut self,
        block: &str,
        is_last: bool,
        mut visit: impl FnMut(usize, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for piece in block.split_inclusive('\n') {
            self.pending += piece;
            let length = self.pending.trim_end_matches(['\n', '\r']).len();
            check_size(
                "line",
                length.max(self.pending.len().saturating_sub(2)),
                self.finished_count + 1,
            )?;
            if piece.ends_with('\n') {
                self.finish_line(&mut visit)?;
            }
        }
        if is_last && !self.pending.is_empty() {
            self.finish_line(&mut visit)?;
        }
        Ok(())
    }

    fn finish_line(
        &mut self,
        visit: &mut impl FnMut(usize, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.finished_count += 1;
        let number = self.finished_count;
        // Concatenated files have a byte-order mark at the start of any line.
        let result = visit(number, self.pending.trim_start_matches('\u{feff}'));
        self.pending.clear();
        result.map_err(|error| error.at_line(number))
    }
}

/// `line` without its line end.
pub(crate) fn trim_line_end(line: &str) -> &str {
    line.trim_end_matches(['\n', '\r'])
}

pub(crate) fn count_lines(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}
