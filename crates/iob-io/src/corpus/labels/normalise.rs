//! Validates and normalises a label column. Each distinct label is checked once.

use std::borrow::Cow;

use super::Labels;
use crate::error::{format_count, quote};
use crate::tags::label_kind::{
    LabelKind, has_multiple_labels, is_bare_type, is_integer, is_unannotated, lacks_type,
    suggest_label,
};
use crate::{
    Corpus, Error, ErrorKind, Format, LabelOptions, Prefix, Sentence, Tag, Warning, WarningKind,
};

impl Corpus {
    /// Applies the label map of `options`, validates the labels and converts them to canonical form.
    pub(crate) fn normalise_labels(self, options: &LabelOptions) -> Result<Self, Error> {
        let corpus = self.normalise_label_column(options)?;
        let corpus = corpus.read_inner_columns(options)?;
        if options.skip_unannotated {
            corpus.without_unannotated()
        } else {
            Ok(corpus)
        }
    }

    pub(super) fn normalise_label_column(mut self, options: &LabelOptions) -> Result<Self, Error> {
        self.check_limits(0)?;
        if self.labels.ids.is_empty() {
            return Ok(self);
        }
        let written = std::mem::take(&mut self.labels);
        // Labels that a caller passes in memory get only the checks that need no reading option.
        let is_from_file = self.label_kind.is_none()
            && (self.layout.label_column.is_some() || self.layout.format == Format::Brat);
        let replacements: Vec<Option<Cow<'_, str>>> = (written.names.iter())
            .map(|name| options.map_label(name.trim()))
            .collect();
        if is_from_file
            && !options.map.is_empty()
            && replacements.iter().all(Option::is_none)
            && !self.maps_inner_label(options)
        {
            self.check_unused_map(&written.names, options)?;
        }
        let mapped: Vec<(&str, bool)> = (written.names.iter().zip(&replacements))
            .map(|(name, new)| (new.as_deref().unwrap_or(name.trim()), new.is_some()))
            .collect();
        let detected = options
            .kind
            .unwrap_or_else(|| LabelKind::detect(mapped.iter().map(|&(name, _)| name)));
        let kind = if options.runs_as_chunks {
            LabelKind::Chunks
        } else {
            detected
        };

        let mut new_ids = Vec::with_capacity(mapped.len());
        let mut runs = Vec::with_capacity(mapped.len());
        for (id, &(name, is_trusted)) in (0..).zip(&mapped) {
            let is_skipped = options.skip_unannotated && is_unannotated(name);
            let is_run = options.runs_as_chunks && is_bare_type(name, detected);
            if !(is_trusted || is_skipped || is_run)
                && let Some(error) = self.find_label_error(&written, id, name, kind)
            {
                return Err(error);
            }
            let normal = match Tag::parse(name) {
                _ if is_run => Prefix::I.label(name),
                Tag::Outside if kind == LabelKind::Chunks => "O".to_owned(),
                Tag::Chunk {
                    prefix,
                    kind: chunk_type,
                } if kind == LabelKind::Chunks => prefix.label(chunk_type.trim_start()),
                _ => name.to_owned(),
            };
            new_ids.push(self.labels.intern(&normal));
            runs.push(is_run.then(|| self.labels.intern(&Prefix::B.label(name))));
        }
        let mut ids = written.ids;
        let run_starts = match options.runs_as_chunks {
            true => self.find_run_starts(|token_idx| runs[ids[token_idx] as usize]),
            false => Vec::new(),
        };
        ids.iter_mut().for_each(|id| *id = new_ids[*id as usize]);
        for (token_idx, id) in run_starts {
            ids[token_idx] = id;
        }
        self.labels.ids = ids;
        self.label_kind = Some(kind);
        if kind == LabelKind::Plain && options.kind.is_none() {
            if is_from_file {
                self.check_integer_labels()?;
            }
            self.warn_of_bare_types();
        }
        Ok(self)
    }

    /// The first token of each run of a bare type, with its `B` label.
    fn find_run_starts(&self, opening_label: impl Fn(usize) -> Option<u32>) -> Vec<(usize, u32)> {
        let mut starts = Vec::new();
        for sentence in self.sentences() {
            let mut previous = None;
            for token_idx in sentence.token_range() {
                let opening = opening_label(token_idx);
                starts.extend(
                    opening
                        .filter(|_| opening != previous)
                        .map(|id| (token_idx, id)),
                );
                previous = opening;
            }
        }
        starts
    }

    fn find_label_error(
        &self,
        written: &Labels,
        id: u32,
        label: &str,
        kind: LabelKind,
    ) -> Option<Error> {
        const MAP_HINT: (&str, &str) = ("label-map", "say what it means");
        let (reason, mut hint) =
            if label.is_empty() || (kind == LabelKind::Chunks && is_unannotated(label)) {
                (
                    "probably means not annotated".to_owned(),
                    (
                        "skip-unannotated",
                        "leave such sentences out of training and scoring",
                    ),
                )
            } else if kind == LabelKind::Plain {
                return None;
            } else if has_multiple_labels(label) {
                (
                    "contains several labels".to_owned(),
                    ("label-map", "choose one"),
                )
            } else if let Tag::Plain(_) = Tag::parse(label) {
                (
                    format!(
                        "occurs among chunk labels and {}",
                        format_label_suggestion(label)
                    ),
                    MAP_HINT,
                )
            } else {
                return None;
            };
        let first = written.ids.iter().position(|&other| other == id)?;
        let count = written.ids.iter().filter(|&&other| other == id).count();
        if (first, count) == (0, 1) && hint == MAP_HINT && is_bare_type(label, kind) {
            hint = (
                "header",
                "read this row as column names, or a label map to say what it means",
            );
        }
        let message = format!(
            "the label {} ({}, first here) {reason}",
            quote(label),
            format_count(count, "time")
        );
        let error = Error::new(ErrorKind::Label, message).in_file(&self.name);
        Some(error.at_line(self.lines[first]).with_hint(hint.0, hint.1))
    }

    fn warn_of_bare_types(&mut self) {
        if self.labels.outside.is_none() {
            return;
        }
        let Some((token_idx, label)) = self
            .labels
            .iter()
            .enumerate()
            .find(|&(_, label)| label != "O")
        else {
            return;
        };
        let message = format!(
            "labels such as {} have no prefix, so each token counts alone",
            quote(label)
        );
        let warning = Warning::new(WarningKind::BareTypes, message).at_line(self.lines[token_idx]);
        self.warn(warning.with_hint("runs-as-chunks", "read each run of one label as a chunk"));
    }

    /// Drops each sentence with an unannotated token. Dropping only the token would create false windows and chunks.
    fn without_unannotated(self) -> Result<Self, Error> {
        let has_gap = |sentence: &Sentence<'_>| sentence.labels().any(is_unannotated);
        let Some(line) = self
            .sentences()
            .find(has_gap)
            .map(|sentence| sentence.line(0))
        else {
            return Ok(self);
        };
        let mut corpus = self.without_sentences(|sentence, _| has_gap(&sentence))?;
        let n_skipped = self.n_sentences() - corpus.n_sentences();
        let message = format!(
            "left out {} with unannotated tokens, first here",
            format_count(n_skipped, "sentence")
        );
        corpus.warn(Warning::new(WarningKind::Unannotated, message).at_line(line));
        Ok(corpus)
    }
}

fn format_label_suggestion(label: &str) -> String {
    if label == "0" {
        "probably means the letter \"O\"".to_owned()
    } else if is_integer(label) {
        "is probably the index of a tag".to_owned()
    } else if lacks_type(label) {
        "has probably lost its type".to_owned()
    } else if let Some(suggestion) = suggest_label(label) {
        format!("probably means {}", quote(&suggestion))
    } else {
        format!(
            "probably means {} or {}",
            quote(&Prefix::B.label(label)),
            quote(&Prefix::I.label(label))
        )
    }
}
