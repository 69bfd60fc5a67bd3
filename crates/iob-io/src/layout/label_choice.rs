//! Choosing the label among the columns of a file.

use super::header::Role;
use super::layer::{Relation, is_placeholder};
use super::profile::{Content, Profile};
use crate::error::quote;
use crate::tags::tag::is_chunk_label;
use crate::{Error, ErrorKind, LabelKind, Layout};

/// The label column, and why another column would fit too.
pub(crate) struct LabelChoice<'a> {
    pub(crate) label: &'a Profile<'a>,
    pub(crate) conflict: Option<Conflict<'a>>,
}

/// An alternative assignment of the label column.
#[derive(Clone, Copy)]
pub(crate) enum Conflict<'a> {
    /// This earlier column has the same labels: either may be gold, and the other a prediction.
    SameLabels(&'a Profile<'a>),
    /// This column has other values, which may be the labels.
    OtherLabels(&'a Profile<'a>),
    /// This column has spans in a notation that is not read.
    Brackets(&'a Profile<'a>),
}

/// `columns` are all that may be label or feature, in order. `is_numbered` says that numbering precedes the token,
/// and `kind` is the kind of label that the options ask for.
pub(crate) fn choose_label<'a>(
    columns: &[&'a Profile<'a>],
    is_numbered: bool,
    kind: Option<LabelKind>,
) -> Option<LabelChoice<'a>> {
    let is_candidate = |profile: &&Profile| !matches!(profile.role, Role::Layer | Role::Prediction);
    let candidates = Vec::from_iter(columns.iter().copied().filter(is_candidate));
    let ends_in_plain_labels = kind == Some(LabelKind::Plain)
        && candidates
            .last()
            .is_some_and(|last| last.content == Content::Values);
    let chunks = choose_chunks(&candidates).filter(|_| !ends_in_plain_labels);
    let choice = chunks.or_else(|| choose_plain(&candidates, is_numbered));
    let Some(prediction) = find_last(columns, |profile| profile.role == Role::Prediction) else {
        return choice;
    };
    // If a column is named as the prediction, another is gold only if its name or its values indicate it.
    let is_gold =
        |profile: &Profile| profile.role == Role::Label || has_same_labels(profile, prediction);
    let label = (choice.map(|choice| choice.label))
        .filter(|label| is_gold(label))
        .or_else(|| find_last(&candidates, is_gold));
    Some(LabelChoice {
        label: label.unwrap_or(prediction),
        conflict: None,
    })
}

/// Whether `other` has the same labels as `label`, and so would leak the label as a feature.
pub(crate) fn has_same_labels(other: &Profile, label: &Profile) -> bool {
    match (other.content, label.content) {
        (Content::Outside, Content::Chunks | Content::Outside | Content::Sparse) => true,
        (Content::Chunks, Content::Outside) => !other.layer.is_syntactic(),
        (Content::Chunks, Content::Chunks) if other.column < label.column => {
            label.layer.relate_to(&other.layer) != Relation::Unrelated
        }
        (Content::Chunks, Content::Chunks) => {
            other.layer.relate_to(&label.layer) != Relation::Unrelated
        }
        (Content::Chunks, Content::Sparse)
        | (Content::Sparse, Content::Chunks | Content::Sparse) => {
            other.layer.shares_types(&label.layer)
        }
        (_, Content::Chunks | Content::Outside) => false,
        _ => other.layer.has_same_values(&label.layer),
    }
}

/// The column after `label` that a tagger may have written. Only scoring and correction use it.
pub(crate) fn find_prediction<'a>(
    columns: &[&'a Profile<'a>],
    label: &Profile,
    last_column: usize,
) -> Option<&'a Profile<'a>> {
    if let Some(named) = find_last(columns, |profile| profile.role == Role::Prediction) {
        return Some(named).filter(|named| named.column != label.column);
    }
    let (&last, others) = columns.split_last()?;
    if last.column != last_column || last.column == label.column || last.role == Role::Layer {
        return None;
    }
    let has_values =
        |other: &&Profile| last.layer.count_cells_in(&other.layer) * 2 > last.cells().len();
    let is_prediction = last.has_chunk_labels() || others.iter().any(has_values);
    is_prediction.then_some(last)
}

impl LabelChoice<'_> {
    /// The error for an operation that requires an unambiguous label column, if there is a conflict.
    pub(crate) fn build_error(&self, layout: &Layout) -> Option<Error> {
        let describe = |profile: &Profile| {
            let example = profile.layer.spans().first().map_or(0, |span| span.start);
            let cell = profile.cells().get(example).copied().unwrap_or_default();
            format!(
                "{} ({})",
                layout.describe_column(profile.column),
                quote(cell)
            )
        };
        let label = describe(self.label);
        let message = match self.conflict? {
            Conflict::SameLabels(other) => format!(
                "columns {} and {label} have the same kind of labels, and either may be gold",
                describe(other)
            ),
            Conflict::OtherLabels(other) => format!(
                "the labels may be in column {} or in column {label}",
                describe(other)
            ),
            Conflict::Brackets(other) => format!(
                "column {} has spans in bracket notation, which must be converted to chunk labels such as B-PER",
                describe(other)
            ),
        };
        let error = Error::new(ErrorKind::Ambiguous, message).at_line(layout.first_line);
        Some(error.with_hint("label-column", "name the column with the labels"))
    }
}

fn choose_chunks<'a>(columns: &[&'a Profile<'a>]) -> Option<LabelChoice<'a>> {
    let last = *columns.last()?;
    let mut chunk_columns =
        (columns.iter().copied()).filter(|profile| profile.content == Content::Chunks);
    let (mut label, mut conflict) = (chunk_columns.next()?, None);
    for next in chunk_columns {
        let is_last = next.column == last.column;
        let names = (label.role == Role::Label, next.role == Role::Label);
        match (next.layer.relate_to(&label.layer), names) {
            (Relation::Unrelated, _) if label.layer.is_syntactic() => {
                (label, conflict) = (next, None)
            }
            (_, (true, false)) => {}
            (_, (false, true)) | (Relation::Outer, _) => (label, conflict) = (next, None),
            (Relation::Unrelated, _) => {
                (label, conflict) = (next, (!is_last).then_some(Conflict::OtherLabels(label)))
            }
            (Relation::Parallel, _) if is_last => {
                (label, conflict) = (next, Some(Conflict::SameLabels(label)))
            }
            (Relation::Parallel | Relation::Inner, _) => {}
        }
    }
    if label.layer.is_syntactic() && label.column != last.column {
        // Entities after syntactic chunks may have no prefixes, or no span in the sample.
        let is_entities = matches!(last.content, Content::Outside | Content::Sparse)
            && !last.layer.shares_types(&label.layer)
            && (last.content == Content::Sparse
                || label.role != Role::Label
                || last.role == Role::Label);
        if is_entities {
            (label, conflict) = (last, None);
        } else if last.role == Role::Label && last.content == Content::Values {
            conflict = Some(Conflict::OtherLabels(last));
        }
    }
    // A column with malformed labels is not preferred to a last column that is all `O`.
    let is_valid = |cell: &&str| is_chunk_label(cell) || is_placeholder(cell);
    if last.content == Content::Outside
        && label.role == Role::Unknown
        && !label.cells().iter().all(is_valid)
        && columns.len() == 2
    {
        (label, conflict) = (last, Some(Conflict::SameLabels(label)));
    }
    Some(LabelChoice { label, conflict })
}

fn choose_plain<'a>(columns: &[&'a Profile<'a>], is_numbered: bool) -> Option<LabelChoice<'a>> {
    let last = *columns.last()?;
    let is_varied =
        |profile: &Profile| matches!(profile.content, Content::Values | Content::Sparse);
    let is_outside = |profile: &Profile| profile.content == Content::Outside;
    // A single constant is the label only so that the error can say that there is one label.
    let is_fallback = |profile: &Profile| {
        profile.content == Content::Constant || profile.is_degenerate_by_chance()
    };
    let label = find_last(columns, |profile| {
        profile.role == Role::Label && is_outside(profile)
    })
    .or(Some(last).filter(|last| is_outside(last) && last.role != Role::Feature))
    .or_else(|| find_last(columns, |profile| profile.role == Role::Label))
    .or_else(|| find_last(columns, is_varied))
    .or_else(|| find_last(columns, is_outside))
    .or_else(|| find_last(columns, is_fallback))?;

    let others = Vec::from_iter(columns.iter().copied().filter(|other| {
        other.column != label.column && is_varied(other) && other.role != Role::Feature
    }));
    let is_named = label.role != Role::Unknown;
    let same = columns.iter().copied().find(|other| {
        other.column < label.column
            && is_varied(other)
            && (!is_named || other.role == Role::Label)
            && has_same_labels(other, label)
    });
    // By convention the label is the last column, but that does not hold for numbered tables with several candidates.
    let is_uncertain = label.column != last.column || (is_numbered && others.len() > 1);
    let conflict = match (
        same,
        find_last(&others, Profile::has_brackets),
        others.last(),
    ) {
        (Some(same), ..) => Some(Conflict::SameLabels(same)),
        _ if is_named || is_outside(label) => None,
        _ if label.has_brackets() => Some(Conflict::Brackets(label)),
        (_, Some(brackets), _) => Some(Conflict::Brackets(brackets)),
        (_, _, Some(other)) if is_uncertain => Some(Conflict::OtherLabels(other)),
        _ => None,
    };
    Some(LabelChoice { label, conflict })
}

fn find_last<'a>(
    columns: &[&'a Profile<'a>],
    predicate: impl Fn(&Profile<'a>) -> bool,
) -> Option<&'a Profile<'a>> {
    columns.iter().copied().rfind(|profile| predicate(profile))
}
