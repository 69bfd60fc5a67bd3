//! Turns JSON Lines into a JSON array while they are written.

use std::io::{self, Write};

/// Writes the JSON Lines that it is given as one array, with an element a line. Blank lines are dropped.
pub struct ArrayWriter<W: Write> {
    output: W,
    has_elements: bool,
    is_in_line: bool,
}

impl<W: Write> ArrayWriter<W> {
    /// An empty array. Nothing is written yet.
    pub fn new(output: W) -> Self {
        Self {
            output,
            has_elements: false,
            is_in_line: false,
        }
    }

    /// Closes the array.
    ///
    /// # Errors
    /// If the output fails.
    pub fn finish(mut self) -> io::Result<()> {
        let end = if self.has_elements { "\n]\n" } else { "[]\n" };
        self.output.write_all(end.as_bytes())?;
        self.output.flush()
    }
}

impl<W: Write> Write for ArrayWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (index, piece) in bytes.split(|&byte| byte == b'\n').enumerate() {
            self.is_in_line &= index == 0;
            if !self.is_in_line && !piece.trim_ascii().is_empty() {
                let separator = if self.has_elements { b",\n" } else { b"[\n" };
                self.output.write_all(separator)?;
                (self.has_elements, self.is_in_line) = (true, true);
            }
            if self.is_in_line {
                self.output.write_all(piece)?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
