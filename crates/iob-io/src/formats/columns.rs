//! The single-pass parser for column files, CSV and CoNLL-U, used for both whole files and streams.

use super::Parse;
use super::hash_line::{HashLine, classify_hash_line};
use crate::corpus::labels::Labels;
use crate::error::{format_count, quote};
use crate::layout::conllu::{Id, KeySearch};
use crate::layout::sample::has_extra_fields;
use crate::layout::{Purpose, conllu};
use crate::rows::fields::Row;
use crate::rows::line_kind::{
    DOCUMENT_MARKER, is_document_comment, is_marker, is_sentence_marker, trim_line_start,
};
use crate::rows::misc::{is_prediction_key, unescape_value};
use crate::text::scan::count_lines;
use crate::{
    Corpus, Error, ErrorKind, Format, Layout, ReadOptions, Separator, Warning, WarningKind,
};

pub(crate) struct Parser {
    /// The tokens parsed since the last `take`, with labels not yet normalised.
    corpus: Corpus,
    next_line: usize,
    layout: Layout,
    comments: Option<bool>,
    keeps_labels: bool,
    purpose: Purpose,
    key_search: KeySearch,
    /// The column that stands for MISC's predictions, whose values are escaped.
    escaped_column: Option<usize>,
    is_finished: bool,
    /// The previous row's value in the sentence column, and the last non-empty value in the document column.
    sentence_id: String,
    document_id: String,
    /// The line number of the first skipped title or unmarked comment, and the count of such lines.
    skipped: Option<(usize, usize)>,
}

impl Parse for Parser {
    fn feed(&mut self, block: &str, options: &ReadOptions) -> Result<(), Error> {
        if self.layout.n_fields == 0 {
            self.detect_layout(block, options)?;
        }
        self.reserve(block);
        let mut splitter = self.layout.create_splitter();
        let mut scanner = splitter.scanner(block);
        while !scanner.rest().is_empty() {
            let (line, row) = splitter.next_row(&mut scanner);
            match (self.layout.format, row) {
                (Format::Conllu, row) => self.read_conllu_line(line, row),
                (_, Ok(row)) if self.is_plain_row(line, row) => {
                    self.read_row(row);
                    Ok(())
                }
                (_, row) => self.read_line(line, row),
            }
            .map_err(|error| error.at_line(self.next_line))?;
            self.next_line += 1;
        }
        Ok(())
    }

    fn preview_block(&mut self, block: &str, first_line: usize, options: &ReadOptions) -> bool {
        let needs_next_block = self.key_search.scan_block(block, first_line, options);
        // A tagger writes its attribute on every row, and needs no gold labels.
        let has_predictions = self
            .key_search
            .keys
            .0
            .iter()
            .any(|(key, _)| is_prediction_key(key));
        needs_next_block
            && self.keeps_labels
            && !(self.purpose == Purpose::Rewrite && has_predictions)
    }

    fn select_predictions(&mut self) {
        self.purpose = Purpose::Rewrite;
    }

    fn skip_labels(&mut self) {
        self.keeps_labels = false;
        self.corpus.labels = Labels::default();
    }

    fn finish(&mut self, _: &ReadOptions) {
        self.corpus.end_sentence();
        self.is_finished = true;
    }

    fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    fn next_line(&self) -> usize {
        self.next_line
    }

    fn take(&mut self) -> Result<Corpus, Error> {
        let mut taken = self.corpus.take();
        if !self.is_finished {
            self.corpus = taken.split_off_open();
        }
        taken.layout = self.layout.clone();
        if self.layout.format == Format::Conllu && taken.labels.names == ["_"] {
            taken.labels = Labels::default();
        }
        if let Some((line, count)) = self.skipped.take() {
            let message = format!(
                "skipped {} of title or comment, first here",
                format_count(count, "line")
            );
            taken.warn(Warning::new(WarningKind::SkippedLines, message).at_line(line));
        }
        Ok(taken)
    }
}

impl Parser {
    pub(crate) fn new(name: &str, format: Format, options: &ReadOptions) -> Self {
        Self {
            corpus: Corpus::new(name, 1),
            next_line: 1,
            layout: Layout {
                format,
                ..Layout::default()
            },
            comments: options.comments,
            keeps_labels: true,
            purpose: Purpose::Read,
            key_search: KeySearch::default(),
            escaped_column: None,
            is_finished: false,
            sentence_id: String::new(),
            document_id: String::new(),
            skipped: None,
        }
    }

    fn detect_layout(&mut self, block: &str, options: &ReadOptions) -> Result<(), Error> {
        let (line, purpose) = (self.next_line, self.purpose);
        let layout = match self.layout.format {
            Format::Conllu => {
                Layout::detect_conllu(block, line, &self.key_search.keys, options, purpose)?
            }
            _ => Layout::detect(block, line, options, purpose)?,
        };
        self.layout = Layout {
            n_comments: self.layout.n_comments,
            label_options: options.labels.clone(),
            ..layout
        };
        self.corpus.n_columns = 1 + self.layout.feature_columns.len();
        let key_index = self
            .layout
            .conllu
            .keys
            .iter()
            .position(|key| is_prediction_key(key));
        self.escaped_column = key_index.map(|index| self.layout.n_fields + index);
        if let Some(warning) = self.key_search.build_warning(&self.layout, options) {
            self.corpus.warn(warning);
        }
        Ok(())
    }

    /// Preallocates for `block`. Incremental growth would touch twice as many pages, which dominates on a small file.
    fn reserve(&mut self, block: &str) {
        let (corpus, n_lines) = (&mut self.corpus, count_lines(block) + 1);
        let n_cells = block.len().min(n_lines * corpus.n_columns);
        corpus.cells.reserve(n_cells, block.len());
        corpus.lines.reserve(n_lines);
        corpus.labels.ids.reserve(n_lines);
    }

    fn read_conllu_line(&mut self, line: &str, row: Result<Row<'_>, Error>) -> Result<(), Error> {
        let content = trim_line_start(line, true);
        // Without a leading ID, a row may start with the token `#`.
        let is_row = self.layout.conllu.id != Some(0)
            && self.layout.n_fields > 1
            && !content.starts_with("# ")
            && row.as_ref().is_ok_and(|row| row.fits(self.layout.n_fields));
        if content.starts_with('#') && !is_row {
            self.read_comment(content, true);
            return Ok(());
        }
        let row = row?;
        if row.n_filled() == 0 {
            self.corpus.end_sentence();
            return Ok(());
        }
        let id_column = self.layout.conllu.id.filter(|&column| column < row.len());
        let id = id_column.map(|column| row.get(column));
        match id.map_or(Some(Id::Word), conllu::id) {
            Some(Id::RangeOrEmptyNode) => {}
            Some(Id::Word) if row.fits(self.layout.n_fields) => {
                // The numbering shows where a blank line was lost.
                if id == Some("1") {
                    self.corpus.end_sentence();
                }
                self.read_row(row);
            }
            Some(Id::Word) => return Err(self.build_field_count_error(line, row, false)),
            None => {
                let message = format!(
                    "{} is not a CoNLL-U number such as 3, 3-4 or 5.1",
                    quote(id.unwrap_or_default())
                );
                return Err(Error::new(ErrorKind::MalformedRow, message)
                    .with_hint("format", "read the file as columns, or correct the row"));
            }
        }
        Ok(())
    }

    /// The fast path: true for most token rows, and for no line that [`read_line`](Self::read_line) treats specially.
    #[inline(always)]
    fn is_plain_row(&self, line: &str, row: Row<'_>) -> bool {
        let is_plain =
            |byte| !matches!(byte, b' ' | b'\t' | b';' | b',' | b'"' | b'#' | b'-' | b'<');
        row.len() == self.layout.n_fields
            && self.next_line > self.layout.first_line
            && line.bytes().next().is_some_and(is_plain)
    }

    fn read_line(&mut self, line: &str, row: Result<Row<'_>, Error>) -> Result<(), Error> {
        let content = trim_line_start(line, self.layout.quotes);
        if is_marker(content) {
            self.corpus.start_document();
            return Ok(());
        }
        if is_sentence_marker(content, self.layout.n_fields) {
            self.corpus.end_sentence();
            return Ok(());
        }
        let has_header = !self.layout.header.is_empty();
        if has_header && self.next_line == self.layout.first_line {
            return Ok(());
        }
        let is_title = has_header && self.next_line < self.layout.first_line;
        let has_hash = content.starts_with('#');
        if has_hash && self.is_comment(content, &row)? {
            let layout = &self.layout;
            self.read_comment(
                content,
                layout.is_numbered || layout.sentence_end_column.is_some(),
            );
            return Ok(());
        }
        match row {
            Ok(row) if row.n_filled() == 0 && self.layout.ignores_blank_rows => {}
            Ok(row) if row.n_filled() == 0 => self.corpus.end_sentence(),
            _ if is_title => self.record_skipped_line(),
            Ok(row) if row.fits(self.layout.n_fields) => self.read_row(row),
            Ok(row)
                if self.layout.has_extra_fields
                    && has_extra_fields(row.iter().skip(self.layout.n_fields - 1)) =>
            {
                self.read_row(row)
            }
            Ok(row) if row.iter().any(|field| field == DOCUMENT_MARKER) => {
                self.corpus.start_document()
            }
            Ok(row) => return Err(self.build_field_count_error(line, row, has_hash)),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn read_comment(&mut self, content: &str, marks_documents: bool) {
        self.layout.n_comments += 1;
        if marks_documents && is_document_comment(content) {
            self.corpus.start_document();
        }
    }

    fn is_comment(&mut self, content: &str, row: &Result<Row<'_>, Error>) -> Result<bool, Error> {
        if let Some(comments) = self.comments {
            return Ok(comments);
        }
        let starts_sentence = self.corpus.open_tokens().is_empty();
        let reading = classify_hash_line(
            content,
            row.as_ref().ok().copied(),
            &self.layout,
            starts_sentence,
        )?;
        if matches!(reading, HashLine::UnmarkedComment) {
            self.record_skipped_line();
        }
        Ok(!matches!(reading, HashLine::Row))
    }

    #[inline(always)]
    fn read_row(&mut self, row: Row<'_>) {
        let (layout, corpus) = (&self.layout, &mut self.corpus);
        let token = layout.cell(row, layout.token_column);
        if token == DOCUMENT_MARKER {
            return corpus.start_document();
        }
        if layout.is_header(row) {
            return corpus.end_sentence();
        }
        if let Some(id) = layout.document_column.map(|column| row.get(column))
            && !id.is_empty()
            && id != self.document_id
        {
            id.clone_into(&mut self.document_id);
            corpus.start_document();
        }
        if let Some(id) = layout.sentence_column.map(|column| row.get(column))
            && id != self.sentence_id
        {
            id.clone_into(&mut self.sentence_id);
            if !id.is_empty() {
                corpus.end_sentence();
            }
        }
        if let Some((column, number)) = layout.restart
            && row.get(column).as_bytes() == [b'0' + number]
        {
            corpus.end_sentence();
        }
        corpus.cells.push_from(row.text, token);
        for &column in &layout.feature_columns {
            corpus.cells.push_from(row.text, layout.cell(row, column));
        }
        corpus.lines.push(self.next_line);
        let get_label = |column| match Some(column) == self.escaped_column {
            true => unescape_value(layout.cell(row, column)),
            false => layout.cell(row, column).into(),
        };
        if let Some(column) = layout.label_column.filter(|_| self.keeps_labels) {
            corpus.labels.push(&get_label(column));
        }
        for (index, &column) in layout.layer_columns.iter().enumerate() {
            corpus.push_layer(index, &get_label(column));
        }
        if layout
            .sentence_end_column
            .is_some_and(|column| has_sentence_end(row.get(column)))
        {
            corpus.end_sentence();
        }
    }

    fn record_skipped_line(&mut self) {
        self.skipped.get_or_insert((self.next_line, 0)).1 += 1;
    }

    #[cold]
    fn build_field_count_error(&self, line: &str, row: Row<'_>, has_hash: bool) -> Error {
        let Layout {
            n_fields,
            first_line,
            separator,
            ..
        } = self.layout;
        let found = format_count(
            if row.len() < n_fields {
                row.len()
            } else {
                row.n_filled()
            },
            "field",
        );
        let reason = match self.layout.format == Format::Conllu && self.next_line == first_line {
            true => "for the columns of CoNLL-U or of `# global.columns`".to_owned(),
            false => format!("as on line {first_line}"),
        };
        let mut message = format!(
            "found {found} in {}, expected {n_fields} {reason}",
            quote(line)
        );
        if separator == Separator::Space && row.len() > n_fields {
            message += " (a token or label with a space in it needs a tab-separated file)";
        }
        let error = Error::new(ErrorKind::MalformedRow, message);
        if has_hash {
            error.with_hint("comments", "skip every line that starts with #")
        } else if separator == Separator::Space
            && row.len() > n_fields
            && self.layout.has_chunk_labels
            && !line.contains('\t')
        {
            // No other separator splits this row.
            error
        } else {
            error.with_hint(
                "separator",
                "say what stands between fields, or correct the row",
            )
        }
    }
}

fn has_sentence_end(flags: &str) -> bool {
    flags
        .split('|')
        .any(|flag| flag.trim().eq_ignore_ascii_case("EndOfSentence"))
}
