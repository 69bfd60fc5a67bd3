//! Generates candidate rules by instantiating a template at each error of the predictions.

use instances::{FastMap, Symbol};
use smallvec::SmallVec;
use windowing::{DocumentCount, DocumentIndex};

use crate::matching::context::{Condition, MatchContext};
use crate::rules::operand::OperandSet;
use crate::rules::templates::MAX_CANDIDATES_PER_ERROR;
use crate::rules::{Action, Counts};

/// Limits the distinct values of one operand, to avoid quadratic time on extremely long spans.
const MAX_VALUES: usize = 1024;

/// A target index, and an action that corrects that target.
pub(super) type CorrectiveAction = (usize, Action<Symbol>);

pub(super) struct Candidate {
    pub(super) conditions: Vec<Condition>,
    pub(super) action: Action<Symbol>,
    pub(super) counts: Counts,
}

/// Rejects rules that name values of the corpus and make all their corrections in few documents.
#[derive(Clone, Copy)]
pub(super) struct RarityFilter<'a> {
    pub(super) documents: &'a DocumentIndex,
    pub(super) operand_set: &'a OperandSet,
}

/// The rules of a template that make more than `tau_min` corrections, in order of first
/// appearance. Their errors are not counted yet.
pub(super) fn generate_candidates(
    context: &MatchContext<'_>,
    template: &[usize],
    corrective_actions: &[CorrectiveAction],
    tau_min: u32,
    filter: Option<RarityFilter<'_>>,
) -> Vec<Candidate> {
    let filter = filter.filter(|filter| {
        template
            .iter()
            .any(|&idx| filter.operand_set.list[idx].has_open_values())
    });
    type Key = (SmallVec<Symbol, 8>, Action<Symbol>);
    let mut seen = FastMap::<Key, (usize, u32, DocumentCount)>::with_capacity_and_hasher(
        corrective_actions.len(),
        Default::default(),
    );
    let mut sets = vec![Vec::new(); template.len()];
    for &(target_idx, action) in corrective_actions {
        for (set, &operand_idx) in sets.iter_mut().zip(template) {
            collect_values(context, operand_idx, target_idx, set);
        }
        let n_choices = sets
            .iter()
            .fold(1, |product: usize, set| product.saturating_mul(set.len()));
        // Ranges were checked in the template, but sets of values and long spans can still multiply past the limit.
        for mut choice in 0..n_choices.min(MAX_CANDIDATES_PER_ERROR) {
            let values = sets.iter().map(|set| match set[..] {
                [only] => only,
                _ => {
                    let value = set[choice % set.len()];
                    choice /= set.len();
                    value
                }
            });
            let order = seen.len();
            let entry = seen.entry((values.collect(), action));
            let (_, count, documents) = entry.or_insert((order, 0, DocumentCount::default()));
            *count += 1;
            if let Some(filter) = filter {
                let token_idx = context.targets.list[target_idx].tokens().start;
                filter.documents.count_occurrence(token_idx, documents);
            }
        }
    }
    let mut frequent = Vec::from_iter(seen.into_iter().filter(|&(_, (_, count, documents))| {
        count > tau_min && (filter.is_none() || !documents.is_rare())
    }));
    frequent.sort_unstable_by_key(|&(_, (order, ..))| order);
    let candidates = frequent
        .into_iter()
        .map(|((values, action), (_, corrections, _))| Candidate {
            conditions: template.iter().copied().zip(values).collect(),
            action,
            counts: Counts {
                corrections,
                errors: 0,
            },
        });
    candidates.collect()
}

/// Sets `found` to the distinct values of the operand at the target, from left to right.
fn collect_values(
    context: &MatchContext<'_>,
    operand_idx: usize,
    target_idx: usize,
    found: &mut Vec<Symbol>,
) {
    found.clear();
    context.any(operand_idx, target_idx, |symbol| {
        if !found.contains(&symbol) {
            found.push(symbol);
        }
        found.len() == MAX_VALUES
    });
}
