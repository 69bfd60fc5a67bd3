//! Cuts a stream of CSV into rows.

use csv_core::{ReadRecordResult, ReaderBuilder};

use crate::error::Error;
use crate::limits::check_size;

pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
}

/// Cuts a stream into rows. A quoted cell may hold line breaks. Blank rows are skipped.
pub(super) struct RowSplitter {
    reader: csv_core::Reader,
    bytes: Vec<u8>,
    byte_count: usize,
    ends: Vec<usize>,
    cell_count: usize,
    /// The line at the input's position, and the one on which the open row starts.
    line: usize,
    row_line: Option<usize>,
}

impl RowSplitter {
    pub(super) fn new(delimiter: u8) -> Self {
        Self {
            reader: ReaderBuilder::new().delimiter(delimiter).build(),
            bytes: vec![0; 1024],
            byte_count: 0,
            ends: vec![0; 16],
            cell_count: 0,
            line: 1,
            row_line: None,
        }
    }

    pub(super) fn feed(&mut self, block: &str, rows: &mut Vec<Row>) -> Result<(), Error> {
        let mut input = block.as_bytes();
        while !input.is_empty() {
            let (bytes, ends) = (
                &mut self.bytes[self.byte_count..],
                &mut self.ends[self.cell_count..],
            );
            let (result, read_count, byte_count, cell_count) =
                self.reader.read_record(input, bytes, ends);
            for &byte in &input[..read_count] {
                self.line += usize::from(byte == b'\n');
                if !matches!(byte, b'\n' | b'\r') {
                    self.row_line.get_or_insert(self.line);
                }
            }
            input = &input[read_count..];
            self.byte_count += byte_count;
            self.cell_count += cell_count;
            let size = self.byte_count + self.cell_count * size_of::<String>();
            check_size("row", size, self.row_line.unwrap_or(self.line))?;
            match result {
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record => rows.extend(
                    Some(self.take_row())
                        .filter(|row| row.cells.iter().any(|cell| !cell.trim().is_empty())),
                ),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
            }
        }
        Ok(())
    }

    /// Ends the last row.
    pub(super) fn finish(&mut self, rows: &mut Vec<Row>) -> Result<(), Error> {
        self.feed("\n", rows)?;
        self.row_line.map_or(Ok(()), |line| {
            Err(Error::malformed("a quote in this row is never closed").at_line(line))
        })
    }

    fn take_row(&mut self) -> Row {
        let ends = &self.ends[..std::mem::take(&mut self.cell_count)];
        let starts = [0].into_iter().chain(ends.iter().copied());
        let cells = starts
            .zip(ends)
            .map(|(start, &end)| String::from_utf8_lossy(&self.bytes[start..end]).into_owned());
        self.byte_count = 0;
        Row {
            cells: cells.collect(),
            line: self.row_line.take().unwrap_or(self.line),
        }
    }
}
