//! Operations that derive a corpus from another: selecting, appending and converting.

use std::ops::Range;

use super::labels::Labels;
use super::string_arena::StringArena;
use crate::error::format_count;
use crate::{
    Corpus, Error, ErrorKind, LabelKind, LabelOptions, Passage, Scheme, Sentence, Warning,
    WarningKind,
};

impl Corpus {
    /// A copy with one more feature column, after the others.
    ///
    /// # Errors
    /// If there is not one cell for each token.
    pub fn with_column<'a>(&self, cells: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        let cells = self.collect_per_token(cells)?;
        let n_bytes: usize = cells.iter().map(|cell| cell.len()).sum();
        self.check_size_limit(n_bytes)?;
        let n_columns = self.n_columns + 1;
        let mut wider =
            StringArena::with_capacity(cells.len() * n_columns, self.cells.text().len() + n_bytes);
        for (token_idx, cell) in cells.into_iter().enumerate() {
            self.row(token_idx)
                .for_each(|old| wider.push_from(self.cells.text(), old));
            wider.push(cell);
        }
        Ok(self.with_cells(wider, n_columns))
    }

    /// A copy with only the first `n_columns` columns, and at least the token.
    pub fn with_first_columns(&self, n_columns: usize) -> Self {
        let n_columns = n_columns.max(1);
        if n_columns >= self.n_columns {
            return self.clone();
        }
        self.with_cells(
            self.cells.first_columns(self.n_columns, n_columns),
            n_columns,
        )
    }

    /// A copy with other labels, checked and normalised like a file's.
    ///
    /// # Errors
    /// If there is not one label for each token, or one is malformed.
    pub fn with_labels<'a>(
        &self,
        labels: impl IntoIterator<Item = &'a str>,
        options: &LabelOptions,
    ) -> Result<Self, Error> {
        let mut corpus = self.clone();
        corpus.labels = self.collect_per_token(labels)?.into_iter().collect();
        corpus.clear_layers();
        corpus.without_inner_layers().normalise_labels(options)
    }

    /// A corpus of these sentences, in this order. Sentences of different documents stay in different documents.
    ///
    /// # Errors
    /// If repeats make it larger than [`MAX_TEXT_BYTES`](crate::MAX_TEXT_BYTES). Panics if there is no such sentence.
    pub fn select(&self, sentence_indices: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        let mut selected = self.empty_like();
        let mut previous_document = 0;
        for index in sentence_indices {
            let document = self.document_number(index);
            if document != previous_document {
                selected.start_document();
            }
            previous_document = document;
            selected.copy_tokens(self, self.sentence(index).token_range());
            selected.end_sentence();
            selected.check_size_limit(0)?;
        }
        selected.label_kind = self.label_kind.filter(|_| selected.n_tokens() > 0);
        selected.warnings.clone_from(&self.warnings);
        Ok(selected)
    }

    /// Adds the sentences of the next part of the same stream. Its first continues the last document, unless it has a marker.
    ///
    /// # Errors
    /// If the rows differ in shape, or the corpus grows larger than [`MAX_TEXT_BYTES`](crate::MAX_TEXT_BYTES).
    pub fn append(&mut self, next: &Self) -> Result<(), Error> {
        if next.n_tokens() == 0 {
            return Ok(());
        }
        if self.n_tokens() == 0 {
            self.clone_from(next);
            return Ok(());
        }
        if (self.n_columns, self.has_labels()) != (next.n_columns, next.has_labels()) {
            let error = Error::new(
                ErrorKind::MalformedRow,
                "the rows before this have other columns",
            );
            return Err(error.at_line(next.lines[0]).in_file(&next.name));
        }
        self.append_sentences(next)
    }

    /// Adds the sentences, markers and passages of `next`, whose rows have the same shape.
    pub(crate) fn append_sentences(&mut self, next: &Self) -> Result<(), Error> {
        self.check_size_limit(next.cells.text().len())?;
        self.labels.scheme.take();
        let has_same_layers = self.layers.len() == next.layers.len();
        let shift = self.n_tokens();
        self.passages
            .extend(next.passages.iter().map(|passage| Passage {
                first_token: shift + passage.first_token,
                ..passage.clone()
            }));
        for sentence in next.sentences() {
            if sentence.starts_document() {
                self.start_document();
            }
            self.copy_tokens(next, sentence.token_range());
            self.end_sentence();
        }
        if !has_same_layers {
            self.clear_layers();
        }
        Ok(())
    }

    /// A copy with the same chunks written in `scheme`. Chunks that IO merges are counted in its warnings.
    ///
    /// # Errors
    /// If the labels are missing or are not chunk labels.
    pub fn convert(&self, scheme: Scheme) -> Result<Self, Error> {
        if self.n_tokens() > 0 {
            self.require_label_column()?;
        }
        if self.label_kind == Some(LabelKind::Plain) {
            let message =
                format!("the labels have no chunk prefixes, so they cannot be written as {scheme}");
            return Err(Error::new(ErrorKind::Label, message)
                .in_file(&self.name)
                .with_hint("runs-as-chunks", "read each run of one label as a chunk"));
        }
        let mut converted = self.clone();
        converted.labels = Labels::default();
        let mut merged_lines = Vec::new();
        for sentence in self.sentences() {
            let spans = sentence.spans();
            for label in scheme.encode(&spans, sentence.len()) {
                converted.labels.push(&label);
            }
            let merged = spans
                .array_windows()
                .filter(|[left, right]| scheme == Scheme::Io && left.touches(right));
            merged_lines.extend(merged.map(|[_, right]| sentence.line(right.start)));
        }
        if let Some(&line) = merged_lines.first() {
            let message = format!(
                "IO merges {} with the chunk before, first here",
                format_count(merged_lines.len(), "chunk")
            );
            converted.warn(Warning::new(WarningKind::MergedChunks, message).at_line(line));
        }
        Ok(converted)
    }

    /// Removes the sentence breaks that `other`, a corpus of the same tokens, does not have.
    pub(crate) fn keep_shared_breaks(&mut self, other: &Self) {
        self.labels.scheme.take();
        let starts: Vec<_> = self
            .markers
            .iter()
            .map(|&marker| self.bounds[marker])
            .collect();
        self.bounds
            .retain(|bound| other.bounds.binary_search(bound).is_ok());
        self.markers = starts
            .into_iter()
            .map(|start| self.sentences_in(0..start).end)
            .collect();
    }

    /// Moves what follows the last finished sentence, markers included, to a new corpus.
    pub(crate) fn split_off_open(&mut self) -> Self {
        let open = self.open_tokens();
        let mut rest = self.empty_like();
        rest.copy_tokens(self, open.clone());
        let n_kept = self
            .markers
            .partition_point(|&marker| marker < self.n_sentences());
        rest.markers = vec![0; self.markers.drain(n_kept..).len()];
        self.cells.truncate(open.start * self.n_columns);
        self.lines.truncate(open.start);
        self.inner_spans.truncate(open.start);
        for labels in self.layers.iter_mut().chain([&mut self.labels]) {
            labels.ids.truncate(open.start);
        }
        rest
    }

    /// Drops each sentence for which `is_dropped(sentence, source_index)` is true, and records its index in `skipped`.
    pub(crate) fn without_sentences(
        &self,
        is_dropped: impl Fn(Sentence<'_>, usize) -> bool,
    ) -> Result<Self, Error> {
        let source_indices =
            (0..).filter(|source_index| self.skipped.binary_search(source_index).is_err());
        let (dropped, kept): (Vec<_>, Vec<_>) = self
            .sentences()
            .zip(source_indices)
            .partition(|&(sentence, source_index)| is_dropped(sentence, source_index));
        let mut corpus = self.select(kept.iter().map(|(sentence, _)| sentence.index))?;
        corpus.skipped.extend(
            self.skipped
                .iter()
                .chain(dropped.iter().map(|(_, source_index)| source_index)),
        );
        corpus.skipped.sort_unstable();
        Ok(corpus)
    }

    fn with_cells(&self, cells: StringArena, n_columns: usize) -> Self {
        Self {
            name: self.name.clone(),
            n_columns,
            cells,
            lines: self.lines.clone(),
            spacing: self.spacing.clone(),
            bounds: self.bounds.clone(),
            markers: self.markers.clone(),
            labels: self.labels.clone(),
            inner_spans: self.inner_spans.clone(),
            layers: self.layers.clone(),
            label_kind: self.label_kind,
            skipped: self.skipped.clone(),
            passages: self.passages.clone(),
            layout: self.layout.clone(),
            warnings: self.warnings.clone(),
        }
    }

    pub(super) fn copy_tokens(&mut self, source: &Self, tokens: Range<usize>) {
        let cells = tokens.start * self.n_columns..tokens.end * self.n_columns;
        self.cells.extend_from(&source.cells, cells);
        (self.inner_spans).extend_from(&source.inner_spans, tokens.clone(), self.lines.len());
        (self.spacing).extend_from(&source.spacing, tokens.clone(), self.lines.len());
        self.lines.extend(&source.lines[tokens.clone()]);
        for (index, layer) in source.layers.iter().enumerate() {
            let labels = tokens.clone().map_while(|token_idx| layer.get(token_idx));
            labels.for_each(|label| self.push_layer(index, label));
        }
        let labels = tokens.map_while(|token_idx| source.labels.get(token_idx));
        labels.for_each(|label| self.labels.push(label));
    }
}
