//! Classifies label strings: chunk labels, plain labels and malformed variants.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use super::tag::is_chunk_label;
use crate::error::parse_choice;
use crate::{Error, Prefix, Tag};

/// What a column of labels stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelKind {
    /// Chunks in some [`Scheme`](crate::Scheme).
    Chunks,
    /// A class for each token, such as its part of speech.
    Plain,
}

impl LabelKind {
    /// Classifies `labels` as a set: `B` is a prefix together with `I` and `O`, but a class together with `NOUN`.
    pub fn detect<'a>(labels: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut has_outside, mut has_chunks, mut has_classes) = (false, false, false);
        for label in labels {
            match Tag::parse(label) {
                Tag::Chunk {
                    prefix: Prefix::B | Prefix::I,
                    kind,
                } if !kind.is_empty() => return Self::Chunks,
                Tag::Outside => has_outside = true,
                _ if is_chunk_label(label)
                    || has_multiple_labels(label)
                    || suggest_label(label).is_some() =>
                {
                    has_chunks = true
                }
                // These labels indicate neither kind.
                Tag::Chunk { .. } => {}
                _ if label == "0" || is_unannotated(label) => {}
                _ => has_classes = true,
            }
        }
        if (has_chunks || has_outside) && !has_classes {
            Self::Chunks
        } else {
            Self::Plain
        }
    }

    /// The groups of two or more `types` that differ only in case or punctuation, such as `PER` and `Per.`, in sorted order.
    pub fn group_similar_types<'a>(types: impl IntoIterator<Item = &'a str>) -> Vec<Vec<&'a str>> {
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for name in types {
            if let Some(key) = fold_label(name) {
                groups.entry(key).or_default().insert(name);
            }
        }
        let similar = groups.into_values().filter(|group| group.len() > 1);
        similar.map(Vec::from_iter).collect()
    }
}

impl FromStr for LabelKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        parse_choice(
            "kind of label",
            name,
            &[("chunks", Self::Chunks), ("plain", Self::Plain)],
        )
    }
}

pub(crate) fn is_unannotated(label: &str) -> bool {
    matches!(label, "" | "-" | "_")
}

/// Whether `label` is a type without a prefix, rather than `O`, a chunk label or a misspelt chunk label.
pub(crate) fn is_bare_type(label: &str, among: LabelKind) -> bool {
    match Tag::parse(label) {
        Tag::Outside => false,
        Tag::Chunk { .. } => among == LabelKind::Plain,
        Tag::Plain(_) => {
            !(label == "0"
                || is_unannotated(label)
                || lacks_type(label)
                || has_multiple_labels(&Prefix::B.label(label))
                || suggest_label(label).is_some())
        }
    }
}

pub(crate) fn lacks_type(label: &str) -> bool {
    matches!(label.as_bytes(), &[letter, b'-'] if Prefix::from_letter(letter).is_some())
}

/// Whether `label` lists several labels, as `B-person,B-group` does.
pub(crate) fn has_multiple_labels(label: &str) -> bool {
    let parts = label.split([',', ';', '|', ' ']);
    let is_label = |part: &&str| *part == "O" || (part.len() > 2 && is_chunk_label(part));
    parts.filter(is_label).nth(1).is_some()
}

/// The correction of a misspelt chunk label: `B-PER` for `B_PER` or `PER-B`.
pub(crate) fn suggest_label(label: &str) -> Option<String> {
    const JOINERS: [char; 8] = ['-', '_', ':', '.', ' ', '\u{2011}', '\u{2013}', '\u{2014}'];
    let swapped = label
        .rsplit_once(JOINERS)
        .map(|(kind, letter)| (letter, kind));
    [label.split_once(JOINERS), swapped]
        .into_iter()
        .flatten()
        .find_map(|(letter, kind)| {
            let kind = kind.trim_start_matches(JOINERS);
            let &[letter] = letter.as_bytes() else {
                return None;
            };
            Some(
                Prefix::from_letter(letter)
                    .filter(|_| !kind.is_empty())?
                    .label(kind),
            )
        })
}

/// A label in lower case without punctuation; `None` if it has no letter or digit.
///
/// Symbols are kept, since `PRP` and `PRP$` are different parts of speech.
pub(crate) fn fold_label(label: &str) -> Option<String> {
    let is_kept = |character: &char| character.is_alphanumeric() || "$+*<=>".contains(*character);
    let characters = label.chars().filter(is_kept).flat_map(char::to_lowercase);
    label
        .contains(char::is_alphanumeric)
        .then(|| characters.collect())
}

/// Whether `label` is an integer, perhaps as a data frame writes it: `3`, `-100` or `3.0`.
pub(crate) fn is_integer(label: &str) -> bool {
    let digits = label.strip_suffix(".0").unwrap_or(label);
    digits.parse::<i64>().is_ok()
}
