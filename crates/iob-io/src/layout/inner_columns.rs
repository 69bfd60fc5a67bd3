//! Label columns whose chunks are nested in those of a neighbouring column, as in GermEval.

use super::header::Role;
use super::label_choice::has_same_labels;
use super::layer::Relation;
use super::profile::{Content, Profile};
use crate::{Layout, MAX_LAYERS};

/// A column of labels, and the column that holds the layer directly inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Nesting {
    pub(crate) outer: usize,
    pub(crate) inner: usize,
}

impl Layout {
    /// The fields that hold the inner layers of the field `outer`, from the outermost.
    pub(crate) fn list_inner_columns(&self, outer: usize) -> Vec<usize> {
        let find_inner = |&outer: &usize| {
            let nesting = self.nestings.iter().find(|nesting| nesting.outer == outer);
            nesting.map(|nesting| nesting.inner)
        };
        let chain = std::iter::successors(Some(outer), find_inner);
        chain.take(MAX_LAYERS).skip(1).collect()
    }

    /// The fields that hold the inner layers of the labels, from the outermost.
    pub fn inner_columns(&self) -> Vec<usize> {
        (self.label_column).map_or_default(|label| self.list_inner_columns(label))
    }
}

/// Finds the neighbours among `columns` of which one is an inner layer of the other.
///
/// A column of nothing but `O` counts as a layer of the column before it, since inner spans are rare.
pub(crate) fn find_nestings(columns: &[&Profile<'_>]) -> Vec<Nesting> {
    let mut nestings: Vec<Nesting> = Vec::new();
    for &[left, right] in columns.array_windows() {
        if left.column + 1 != right.column {
            continue;
        }
        let is_left_inner = nestings
            .last()
            .is_some_and(|last| last.inner == left.column);
        let is_unnamed = |profile: &Profile| matches!(profile.role, Role::Unknown | Role::Label);
        let (outer, inner) = match (left.content, right.content) {
            _ if right.role == Role::Inner => (left, right),
            _ if !is_unnamed(right) || left.layer.is_syntactic() => continue,
            (Content::Chunks, Content::Outside) => (left, right),
            (Content::Outside, Content::Outside) if is_left_inner => (left, right),
            (Content::Chunks, Content::Chunks) => match right.layer.relate_to(&left.layer) {
                Relation::Inner => (left, right),
                // After an inner layer, a wider column is a tagger's outer layer.
                Relation::Outer if !is_left_inner && is_unnamed(left) => (right, left),
                _ => continue,
            },
            _ => continue,
        };
        nestings.push(Nesting {
            outer: outer.column,
            inner: inner.column,
        });
    }
    nestings
}

/// The columns that may be the label or the prediction: `columns` without the inner layers that the header names, and
/// without those of a tagger's output, which follow its outer layer at the end of the row. `all_columns` also has
/// those that an option names as features or as gold.
pub(crate) fn remove_inner_columns<'a>(
    columns: &[&'a Profile<'a>],
    nestings: &[Nesting],
    all_columns: &[&Profile<'_>],
) -> Vec<&'a Profile<'a>> {
    let is_trailing = |profile: &&&Profile| {
        (nestings.iter()).any(|one| one.inner == profile.column && one.outer < one.inner)
    };
    let outer_count = columns.len() - columns.iter().rev().take_while(is_trailing).count();
    let follows_gold = match &columns[..outer_count] {
        [.., outer] => all_columns.iter().any(|gold| {
            let is_its_layer =
                |one: &Nesting| (one.outer, one.inner) == (outer.column, gold.column);
            gold.column < outer.column
                && gold.has_chunk_labels()
                && has_same_labels(gold, outer)
                && !nestings.iter().any(is_its_layer)
        }),
        [] => false,
    };
    let kept = if follows_gold {
        &columns[..outer_count]
    } else {
        columns
    };
    let kept = kept.iter().filter(|profile| profile.role != Role::Inner);
    kept.copied().collect()
}
