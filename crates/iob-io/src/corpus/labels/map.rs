//! Applying [`LabelOptions::map`], and finding maps that have no effect.

use std::borrow::Cow;

use crate::error::quote;
use crate::tags::label_kind::fold_label;
use crate::tags::tag::is_chunk_label;
use crate::{Corpus, Error, ErrorKind, LabelKind, LabelOptions, Tag, Warning, WarningKind};

impl LabelOptions {
    /// The replacement for `label`: its own entry or else, for a chunk label, the entry of its type.
    pub(crate) fn map_label(&self, label: &str) -> Option<Cow<'_, str>> {
        if let Some(new) = self.map.get(label) {
            return Some(new.into());
        }
        let Tag::Chunk { prefix, kind } = Tag::parse(label) else {
            return None;
        };
        // The entry 0=O corrects a label, so it must not delete chunks of the type 0.
        if self.kind == Some(LabelKind::Plain) || matches!(kind, "" | "0") {
            return None;
        }
        match self.map.get(kind.trim_start())?.as_str() {
            "O" => Some("O".into()),
            new if new.is_empty() || is_chunk_label(new) => None,
            new => Some(prefix.label(new).into()),
        }
    }
}

impl Corpus {
    /// Checks a map that matches none of `labels`.
    ///
    /// One map serves several files, as in scoring, so it is an error only if an entry misspells a label.
    pub(crate) fn check_unused_map(
        &mut self,
        labels: &[String],
        options: &LabelOptions,
    ) -> Result<(), Error> {
        let mut names = Vec::from_iter(labels.iter().map(|label| label.trim()));
        names.extend(labels.iter().filter_map(|label| Tag::parse(label).kind()));
        let is_already_mapped = options.map.iter().any(|(old, new)| {
            // Nearly every file has `O`, so it says nothing about an entry that deletes a type.
            names.contains(&new.as_str()) && (new != "O" || old == "0")
        });
        if is_already_mapped {
            return Ok(());
        }
        let near_match = options.map.keys().find_map(|old| {
            let key = fold_label(old)?;
            let is_similar = |name: &&&str| fold_label(name).as_ref() == Some(&key);
            Some((old, names.iter().find(is_similar)?))
        });
        if let Some((old, label)) = near_match {
            let message = format!(
                "the label map has no effect: it has {}, but the labels have {}",
                quote(old),
                quote(label)
            );
            return Err(Error::new(ErrorKind::Option, message)
                .in_file(&self.name)
                .with_hint("label-map", "give labels exactly as the file writes them"));
        }
        let message = format!(
            "the label map has no effect: it matches none of the labels {}",
            quote(&labels.join(", "))
        );
        self.warn(Warning::new(WarningKind::UnusedLabelMap, message));
        Ok(())
    }
}
