//! Learns token rules as in the paper: scores each candidate once, and keeps those within the thresholds.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use instances::Symbol;

use crate::error::Error;
use crate::learn::candidates::{Candidate, RarityFilter, generate_candidates};
use crate::learn::progress::{ProgressCallback, par_map_templates};
use crate::learn::settings::Settings;
use crate::matching::context::MatchContext;
use crate::matching::inverted_index::InvertedIndex;
use crate::rules::Action;

/// `gold` uses the same symbols as `context.labels`.
pub(super) fn learn_token_rules(
    settings: &Settings,
    context: &MatchContext<'_>,
    index: &InvertedIndex,
    templates: &[Vec<usize>],
    gold: &[Symbol],
    filter: Option<RarityFilter<'_>>,
    on_progress: ProgressCallback<'_>,
) -> Result<Vec<Candidate>, Error> {
    let predicted_labels = &context.labels;
    let wrong = (0..gold.len()).filter(|&token_idx| gold[token_idx] != predicted_labels[token_idx]);
    let corrective_actions =
        Vec::from_iter(wrong.map(|token_idx| (token_idx, Action::Set(gold[token_idx]))));

    let is_within_error_limit = |candidate: &mut Candidate| {
        let Candidate {
            conditions,
            action,
            counts,
        } = candidate;
        let max_errors = settings
            .epsilon_max
            .unwrap_or(u32::MAX)
            .min(counts.corrections - 1);
        let search = index.for_each_match(context, conditions, |token_idx| {
            let is_error = [predicted_labels[token_idx], gold[token_idx]]
                .iter()
                .all(|&label| Action::Set(label) != *action);
            counts.errors += u32::from(is_error);
            if counts.errors > max_errors {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        search.is_continue()
    };
    let mut selected = par_map_templates(templates, on_progress, |template| {
        let mut candidates = generate_candidates(
            context,
            template,
            &corrective_actions,
            settings.tau_min,
            filter,
        );
        candidates.retain_mut(is_within_error_limit);
        candidates
    })?;
    selected.sort_by_key(|Candidate { counts, .. }| (Reverse(counts.corrections), counts.errors));
    Ok(selected)
}
