//! The in-memory [`Corpus`] and its operations, independent of file formats.

pub(crate) mod align;
pub(crate) mod builder;
mod edit;
pub(crate) mod labels;
pub(crate) mod nested;
pub(crate) mod passage;
mod predictions;
pub(crate) mod sentence;
mod spacing;
mod split;
pub(crate) mod string_arena;
mod validate;

use std::ops::Range;

use self::labels::Labels;
use self::nested::InnerSpans;
use self::spacing::SpacingColumn;
use self::string_arena::StringArena;
use crate::error::format_count;
use crate::{Error, ErrorKind, Format, LabelKind, Layout, Passage, Scheme, Sentence, Warning};

/// Sentences of tokens, each token with the same feature columns and perhaps a label.
///
/// Two corpora are equal if their cells, labels, sentences and documents are, whatever files they came from.
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) name: String,
    pub(crate) n_columns: usize,
    /// In row-major order.
    pub(crate) cells: StringArena,
    /// Each token's line.
    pub(crate) lines: Vec<usize>,
    pub(crate) spacing: SpacingColumn,
    /// The first token of each sentence, then the end of the last.
    pub(crate) bounds: Vec<usize>,
    /// For each document marker, the number of sentences before it.
    pub(crate) markers: Vec<usize>,
    pub(crate) labels: Labels,
    /// The spans that are nested in those of `labels`.
    pub(crate) inner_spans: InnerSpans,
    /// The labels of each of the layout's `layer_columns`, as they are written.
    pub(crate) layers: Vec<Labels>,
    /// `None` without labels.
    pub(crate) label_kind: Option<LabelKind>,
    /// The sentences left out as unannotated, by their index in the file.
    pub(crate) skipped: Vec<usize>,
    pub(crate) passages: Vec<Passage>,
    pub(crate) layout: Layout,
    pub(crate) warnings: Vec<Warning>,
}

impl Corpus {
    /// The name that messages use: the path, for a file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of tokens.
    pub fn n_tokens(&self) -> usize {
        self.lines.len()
    }

    /// The number of sentences.
    pub fn n_sentences(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The token column and the feature columns. The label is not counted.
    pub fn n_columns(&self) -> usize {
        self.n_columns
    }

    /// The number of document markers, those of empty documents included.
    pub fn n_document_markers(&self) -> usize {
        self.markers.len()
    }

    /// Whether there are tokens and they have labels.
    pub fn has_labels(&self) -> bool {
        self.label_kind.is_some()
    }

    /// Whether the labels mark chunks; `None` without labels.
    pub fn label_kind(&self) -> Option<LabelKind> {
        self.label_kind
    }

    /// The scheme that the labels fit best; `None` without chunks.
    pub fn scheme(&self) -> Option<Scheme> {
        self.label_kind.filter(|&kind| kind == LabelKind::Chunks)?;
        let detect = || Scheme::detect(self.sentences().map(Sentence::labels));
        *self.labels.scheme.get_or_init(detect)
    }

    /// How its file was read.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The warnings from reading or converting it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The sentences in order.
    pub fn sentences(
        &self,
    ) -> impl ExactSizeIterator<Item = Sentence<'_>> + DoubleEndedIterator + Clone {
        (0..self.n_sentences()).map(|index| self.sentence(index))
    }

    /// One sentence. Panics if there is no such sentence.
    #[inline]
    pub fn sentence(&self, index: usize) -> Sentence<'_> {
        Sentence {
            corpus: self,
            index,
            start: self.bounds[index],
            end: self.bounds[index + 1],
        }
    }

    /// The sentence indices of each document that has any: the context that a tagger may use.
    ///
    /// Without markers a column file is one document, whereas each token record of JSON Lines is a document of its own.
    pub fn documents(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        let n_independent = match self.markers.first() {
            _ if !self.layout.has_independent_sentences => 0,
            Some(&first_marker) => first_marker,
            None => self.n_sentences(),
        };
        let marked = self.marked_documents();
        (0..n_independent)
            .map(|index| index..index + 1)
            .chain(marked.filter(move |range| range.start >= n_independent))
    }

    /// The sentence indices of each non-empty range between document markers. Without markers there is one range.
    pub fn marked_documents(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        let starts = [0].into_iter().chain(self.markers.iter().copied());
        let ends = self.markers.iter().copied().chain([self.n_sentences()]);
        starts
            .zip(ends)
            .map(|(start, end)| start..end)
            .filter(|range| !range.is_empty())
    }

    /// Checks that the corpus can serve for training or scoring.
    ///
    /// # Errors
    /// If there are no tokens or no labels, or if two columns of its file fit as the labels.
    pub fn require_labels(&self) -> Result<(), Error> {
        self.require_label_column()?;
        self.check_ambiguity()
    }

    /// Checks that there are tokens with labels, whether or not another column would fit as well.
    pub(crate) fn require_label_column(&self) -> Result<(), Error> {
        let error = if self.n_tokens() == 0 {
            Error::new(ErrorKind::NoTokens, "there are no tokens")
        } else if !self.has_labels() {
            let missing = |message| Error::new(ErrorKind::NoLabels, message).at_line(self.lines[0]);
            match self.layout.format {
                Format::Columns | Format::Csv if self.layout.token_column > 0 => missing(
                    "labels are missing: numbering and offsets are neither tokens nor labels",
                )
                .with_hint("token-column", "name the tokens, if they are those numbers"),
                Format::Columns | Format::Csv if self.layout.n_fields > 1 => {
                    missing("labels are missing").with_hint("label-column", "say where they are")
                }
                Format::Columns | Format::Csv => {
                    missing("labels are missing: each row needs a token and a label")
                        .with_hint("separator", "say what stands between them")
                }
                Format::Text | Format::Brat => {
                    missing("labels are missing: this was read as running text")
                }
                Format::LabelStudio => missing("labels are missing: no task has an annotation"),
                _ => missing("labels are missing").with_hint("label-column", "say where they are"),
            }
        } else {
            return Ok(());
        };
        Err(error.in_file(&self.name))
    }

    pub(crate) fn new(name: &str, n_columns: usize) -> Self {
        Self {
            name: name.to_owned(),
            n_columns,
            cells: StringArena::with_capacity(0, 0),
            lines: Vec::new(),
            spacing: SpacingColumn::default(),
            bounds: vec![0],
            markers: Vec::new(),
            labels: Labels::default(),
            inner_spans: InnerSpans::default(),
            layers: Vec::new(),
            label_kind: None,
            skipped: Vec::new(),
            passages: Vec::new(),
            layout: Layout::default(),
            warnings: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn cell(&self, token_idx: usize, column: usize) -> &str {
        assert!(column < self.n_columns, "no such column in this corpus");
        self.cells.get(token_idx * self.n_columns + column)
    }

    pub(crate) fn row(&self, token_idx: usize) -> impl Iterator<Item = &str> {
        (0..self.n_columns).map(move |column| self.cell(token_idx, column))
    }

    pub(crate) fn push_cells<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        cells.for_each(|cell| self.cells.push(cell));
    }

    /// The number of markers before a sentence.
    pub(crate) fn document_number(&self, sentence_idx: usize) -> usize {
        self.markers
            .partition_point(|&marker| marker <= sentence_idx)
    }

    /// The sentences that start among these tokens.
    pub(crate) fn sentences_in(&self, tokens: Range<usize>) -> Range<usize> {
        let first_from = |token_idx| self.bounds.partition_point(|&bound| bound < token_idx);
        first_from(tokens.start)..first_from(tokens.end)
    }

    /// Returns the contents, leaving an empty corpus with the same columns and layout.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, self.empty_like())
    }

    /// The tokens after the last sentence break.
    pub(crate) fn open_tokens(&self) -> Range<usize> {
        self.bounds[self.n_sentences()]..self.n_tokens()
    }

    pub(crate) fn end_sentence(&mut self) {
        if !self.open_tokens().is_empty() {
            self.bounds.push(self.n_tokens());
        }
    }

    pub(crate) fn start_document(&mut self) {
        self.end_sentence();
        self.markers.push(self.n_sentences());
    }

    pub(crate) fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning.in_file(&self.name));
    }

    pub(crate) fn collect_per_token<'a>(
        &self,
        cells: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<&'a str>, Error> {
        let cells: Vec<_> = cells.into_iter().collect();
        self.check_length(cells.len())?;
        Ok(cells)
    }

    pub(crate) fn check_length(&self, n_values: usize) -> Result<(), Error> {
        if n_values != self.n_tokens() {
            let message = format!(
                "{} for {}",
                format_count(n_values, "value"),
                format_count(self.n_tokens(), "token")
            );
            return Err(Error::new(ErrorKind::Mismatch, message).in_file(&self.name));
        }
        Ok(())
    }

    pub(crate) fn empty_like(&self) -> Self {
        Self {
            layout: self.layout.clone(),
            ..Self::new(&self.name, self.n_columns)
        }
    }
}

impl PartialEq for Corpus {
    fn eq(&self, other: &Self) -> bool {
        (&self.cells, &self.bounds, &self.markers) == (&other.cells, &other.bounds, &other.markers)
            && self.labels.iter().eq(other.labels.iter())
            && self.inner_spans == other.inner_spans
    }
}

impl Eq for Corpus {}
