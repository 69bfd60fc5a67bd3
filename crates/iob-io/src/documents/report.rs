//! Collects the errors in a file's spans, so that one message describes each kind.

use std::collections::BTreeSet;

use standoff_io::{Document, Entry, Losses};

use crate::error::format_count;
use crate::{
    Corpus, Error, ErrorKind, LabelColumn, LabelOptions, MAX_LAYERS, OffsetUnit, Prefix,
    ReadOptions, Tag, Warning, WarningKind,
};

/// Ends count as inclusive if most spans stop before the last letter of a word, and this many distinct letters are cut off.
/// A suffix such as the genitive `s` gives fewer.
const MIN_CUT_LETTERS: usize = 3;

#[derive(Default)]
pub(crate) struct SpanReport {
    pub(super) discontinuous_count: usize,
    pub(super) blank_count: usize,
    pub(super) too_deep_count: usize,
    pub(super) widened_count: usize,
    /// The `B` label of each type before the label map is applied. Collected only if there is a map.
    source_labels: BTreeSet<String>,
    /// A description of each span that does not fit its text.
    invalid_spans: Vec<String>,
    has_inclusive_end: bool,
    /// What offsets counted, if in any document it was not the unit of the options.
    detected_unit: Option<OffsetUnit>,
    unread: Losses,
    span_count: usize,
    /// The spans that stop before the last letter of a word, and those letters.
    short_span_count: usize,
    cut_letters: BTreeSet<char>,
}

impl SpanReport {
    /// Records the errors of `entry`, which is from `file` if that is not the corpus's, and returns its document with
    /// the label map applied.
    pub(crate) fn accept(
        &mut self,
        entry: Entry,
        file: Option<&str>,
        options: &ReadOptions,
    ) -> Document {
        let Entry {
            mut document,
            unit,
            invalid_spans,
            unread,
            ..
        } = entry;
        for error in invalid_spans {
            self.has_inclusive_end |= error.kind() == standoff_io::ErrorKind::InclusiveEnd;
            self.invalid_spans
                .push(file.map_or_else(|| error.to_string(), |file| format!("{file}, {error}")));
        }
        if unit != options.spans.unit && !document.spans.is_empty() {
            self.detected_unit = Some(unit);
        }
        self.unread.merge(&unread);
        self.count_short_spans(&document);
        self.map_labels(&mut document, &options.labels);
        document
    }

    /// Applies the label map of `options` to the types of the gold and predicted spans. A type that maps to `O` is deleted.
    pub(crate) fn map_labels(&mut self, document: &mut Document, options: &LabelOptions) {
        if options.map.is_empty() {
            return;
        }
        for spans in document.predicted.iter_mut().chain([&mut document.spans]) {
            spans.retain_mut(|span| {
                let label = Prefix::B.label(&span.label);
                let is_kept = options.map_label(&label).is_none_or(|new| {
                    let kind = Tag::parse(&new).kind().unwrap_or(&new);
                    span.label = kind.to_owned();
                    new != "O"
                });
                self.source_labels.insert(label);
                is_kept
            });
        }
    }

    /// Adds its warnings to `corpus` and resets itself, or fails if spans do not fit their texts.
    pub(crate) fn flush(
        &mut self,
        corpus: &mut Corpus,
        options: &ReadOptions,
    ) -> Result<(), Error> {
        let report = std::mem::take(self);
        corpus.layout.detected_unit = report.detected_unit;
        // Input for a model is tagged whatever its gold spans are.
        if !matches!(options.label_column, LabelColumn::After(_)) {
            report
                .check_offsets(corpus, options)
                .map_err(|error| error.in_file(&corpus.name))?;
        }
        let labels = Vec::from_iter(report.source_labels.iter().cloned());
        let is_unmapped = |label: &String| options.labels.map_label(label).is_none();
        if !labels.is_empty() && labels.iter().all(is_unmapped) {
            corpus.check_unused_map(&labels, &options.labels)?;
        }
        for warning in report.list_warnings(corpus) {
            corpus.warn(warning);
        }
        Ok(())
    }

    fn count_short_spans(&mut self, document: &Document) {
        let is_cased = |letter: &char| letter.is_lowercase() || letter.is_uppercase();
        for span in &document.spans {
            let (before, after) = document
                .text
                .split_at_checked(span.extent().end)
                .unwrap_or_default();
            let mut letters = after.chars();
            let cut_letter = letters.next().filter(is_cased);
            let is_inside_word = before.ends_with(char::is_alphanumeric)
                && !letters.next().is_some_and(char::is_alphanumeric);
            self.span_count += 1;
            if let Some(letter) = cut_letter.filter(|_| is_inside_word) {
                self.short_span_count += 1;
                self.cut_letters.insert(letter);
            }
        }
    }

    fn check_offsets(&self, corpus: &Corpus, options: &ReadOptions) -> Result<(), Error> {
        if !self.invalid_spans.is_empty() && !options.spans.drop_bad_spans {
            let error = Error::new(
                ErrorKind::Span,
                self.list_invalid_spans("cannot align", corpus),
            );
            return Err(match self.has_inclusive_end {
                true => error,
                false => error.with_hint("drop-bad-spans", "leave them out"),
            });
        }
        let has_inclusive_ends = self.cut_letters.len() >= MIN_CUT_LETTERS
            && self.short_span_count * 2 > self.span_count;
        if has_inclusive_ends && options.spans.cut_tokens.is_none() {
            let message = format!(
                "{} of {} spans stop before the last letter of a word, so their end offsets seem to be inclusive: add 1 to each",
                self.short_span_count, self.span_count
            );
            return Err(Error::new(ErrorKind::Span, message)
                .with_hint("cut-tokens", "`split` the words, if the offsets are right"));
        }
        Ok(())
    }

    fn list_invalid_spans(&self, verb: &str, corpus: &Corpus) -> String {
        format!(
            "{verb} {} (offsets count {} from 0):\n  {}",
            format_count(self.invalid_spans.len(), "span"),
            self.detected_unit.unwrap_or(corpus.layout.unit),
            self.invalid_spans.join("\n  ")
        )
    }

    fn list_warnings(&self, corpus: &Corpus) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if !self.invalid_spans.is_empty() {
            warnings.push(Warning::new(
                WarningKind::RepairedSpans,
                self.list_invalid_spans("left out", corpus),
            ));
        }
        if self.widened_count > 0 {
            let message = format!(
                "widened {} to whole tokens",
                format_count(self.widened_count, "span")
            );
            warnings.push(Warning::new(WarningKind::RepairedSpans, message));
        }
        if !self.unread.is_empty() {
            let message = format!("did not read {}", self.unread);
            warnings.push(Warning::new(WarningKind::UnreadAnnotations, message));
        }
        let too_deep = format!("overlapping more than {MAX_LAYERS} deep");
        let causes = [
            (self.discontinuous_count, "discontinuous"),
            (self.blank_count, "covering no token"),
            (self.too_deep_count, &too_deep),
        ];
        let total: usize = causes.iter().map(|(count, _)| count).sum();
        if total > 0 {
            let causes = causes.iter().filter(|(count, _)| *count > 0);
            let causes = Vec::from_iter(causes.map(|(count, cause)| format!("{count} {cause}")));
            let message = format!(
                "{} cannot be learned or written as token labels: {}",
                format_count(total, "span"),
                causes.join(", ")
            );
            warnings.push(Warning::new(WarningKind::UnlearnableSpans, message));
        }
        warnings
    }
}
