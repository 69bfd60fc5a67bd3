//! Learns span rules greedily: selects the rule with the greatest lower bound on its gain in F, and repeats on the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use instances::{Folds, Groups, Symbol};
use iob_io::Corpus;
use windowing::find_fold_groups;

use crate::error::Error;
use crate::learn::candidates::{Candidate, CorrectiveAction, RarityFilter, generate_candidates};
use crate::learn::progress::{ProgressCallback, par_map_templates};
use crate::learn::settings::Settings;
use crate::matching::context::MatchContext;
use crate::matching::rule_trie::RuleTrie;
use crate::rules::{Action, Counts, Move};
use crate::spans::segment::Chunk;
use crate::spans::{Edit, SpanTable, try_reserve_range};
use crate::symbols::OUTSIDE;
use crate::targets::NO_TARGET;

/// A candidate needs more corrections than this.
const TAU_MIN: u32 = 4;

/// Scores span edits against the gold chunks.
pub(super) struct SpanRuleLearner<'a> {
    chunks: &'a SpanTable,
    /// The end and the type of the gold chunk that starts at each token.
    gold: Vec<Option<(usize, Symbol)>>,
    /// For each target, whether it equals a gold chunk.
    is_correct: Vec<bool>,
    fold_of_token: Vec<u8>,
    n_folds: usize,
    caution: f64,
    is_plain: bool,
    /// The F of the predictions.
    f1: f64,
}

#[derive(Clone)]
struct RuleMatch {
    region: Range<usize>,
    /// All zero if one wrong span becomes another.
    counts: Counts,
}

impl<'a> SpanRuleLearner<'a> {
    pub(super) fn new(
        settings: &Settings,
        corpus: &Corpus,
        chunks: &'a SpanTable,
        gold_chunks: &[Chunk],
        is_plain: bool,
    ) -> Result<Self, Error> {
        let types = chunks.types();
        let mut gold = vec![None; corpus.n_tokens()];
        for (tokens, kind) in gold_chunks {
            gold[tokens.start] = Some((tokens.end, *kind));
        }
        let targets = chunks
            .targets
            .list
            .iter()
            .map(|target| target.tokens())
            .zip(types);
        let is_correct = Vec::from_iter(
            targets.map(|(tokens, &kind)| gold[tokens.start] == Some((tokens.end, kind))),
        );
        let n_predicted = types
            .iter()
            .filter(|&&kind| is_plain || kind != OUTSIDE)
            .count();
        let n_correct = is_correct.iter().filter(|&&is_correct| is_correct).count();
        Ok(Self {
            chunks,
            gold,
            is_correct,
            fold_of_token: assign_folds(settings, corpus)?,
            n_folds: settings.n_folds,
            caution: settings.caution,
            is_plain,
            f1: 2.0 * n_correct as f64 / (n_predicted + gold_chunks.len()).max(1) as f64,
        })
    }

    /// Returns the selected rules in order. Their `Action::Set` values are type symbols.
    pub(super) fn learn(
        &self,
        context: &MatchContext<'_>,
        templates: &[Vec<usize>],
        filter: Option<RarityFilter<'_>>,
        on_progress: ProgressCallback<'_>,
    ) -> Result<Vec<Candidate>, Error> {
        let corrective_actions = self.corrective_actions();
        let mut is_reserved = vec![false; self.gold.len()];
        let accepted = par_map_templates(templates, on_progress, |template| {
            let candidates =
                generate_candidates(context, template, &corrective_actions, TAU_MIN, filter);
            let matches = self.find_matches(context, &candidates);
            let validated =
                candidates
                    .into_iter()
                    .zip(matches)
                    .filter_map(|(candidate, matches)| {
                        let (gain, _) =
                            self.cross_validate(candidate.action, matches.as_ref()?, &is_reserved)?;
                        Some((gain, candidate, matches?))
                    });
            validated.collect()
        })?;

        // Lazy greedy selection: a gain is recomputed only when it reaches the top of the heap. Positive floats
        // have the same order as their bits.
        let mut queue = BinaryHeap::from_iter(
            accepted
                .iter()
                .enumerate()
                .map(|(idx, (gain, ..))| (gain.to_bits(), Reverse(idx))),
        );
        let mut selected = Vec::new();
        while let Some((old_gain, Reverse(idx))) = queue.pop() {
            let (_, candidate, matches) = &accepted[idx];
            match self.cross_validate(candidate.action, matches, &is_reserved) {
                Some((gain, _)) if gain.to_bits() < old_gain => {
                    queue.push((gain.to_bits(), Reverse(idx)))
                }
                Some((_, counts)) => {
                    matches.iter().for_each(|rule_match| {
                        _ = try_reserve_range(&mut is_reserved, rule_match.region.clone())
                    });
                    selected.push(Candidate {
                        conditions: candidate.conditions.clone(),
                        action: candidate.action,
                        counts,
                    });
                }
                None => {}
            }
        }
        Ok(selected)
    }

    fn corrective_actions(&self) -> Vec<CorrectiveAction> {
        let mut corrective_actions = Vec::new();
        for (target_idx, target) in self
            .chunks
            .targets
            .list
            .iter()
            .enumerate()
            .filter(|&(idx, _)| !self.is_correct[idx])
        {
            let mut actions =
                Vec::from_iter(self.gold[target.tokens().start].map(|(_, kind)| Action::Set(kind)));
            if !self.is_plain {
                actions.push(Action::Set(OUTSIDE));
                actions.extend(Move::ALL.map(|(shift, _)| Action::Move(shift)));
            }
            actions.retain(|&action| {
                self.chunks
                    .compute_edit(target_idx, action)
                    .is_some_and(|edit| self.score_edit(target_idx, &edit).corrections > 0)
            });
            corrective_actions.extend(actions.into_iter().map(|action| (target_idx, action)));
        }
        corrective_actions
    }

    fn score_edit(&self, target_idx: usize, edit: &Edit) -> Counts {
        let covered = &self.chunks.targets.of_token[edit.region.clone()];
        let breaks_correct_span = covered
            .iter()
            .any(|&target| target != NO_TARGET && self.is_correct[target as usize]);
        let is_drop = edit.kind == OUTSIDE && !self.is_plain;
        let is_new = self.chunks.types()[target_idx] == OUTSIDE && !self.is_plain;
        let is_correction = !breaks_correct_span
            && (is_drop || self.gold[edit.tokens.start] == Some((edit.tokens.end, edit.kind)));
        Counts {
            corrections: is_correction.into(),
            errors: (breaks_correct_span || (is_new && !is_correction)).into(),
        }
    }

    /// Returns the matches of each candidate; `None` if it has at least as many errors as corrections.
    fn find_matches(
        &self,
        context: &MatchContext<'_>,
        candidates: &[Candidate],
    ) -> Vec<Option<Vec<RuleMatch>>> {
        let mut matches = vec![Some(Vec::new()); candidates.len()];
        let mut n_errors = vec![0; candidates.len()];
        let conditions = candidates.iter().map(|candidate| &candidate.conditions[..]);
        RuleTrie::new(context.operands, conditions.enumerate()).for_each_match(
            context,
            |idx, target_idx| {
                if let Some(found) = &mut matches[idx]
                    && let Some(edit) = self.chunks.compute_edit(target_idx, candidates[idx].action)
                {
                    let counts = self.score_edit(target_idx, &edit);
                    found.push(RuleMatch {
                        region: edit.region,
                        counts,
                    });
                    n_errors[idx] += counts.errors;
                    if n_errors[idx] >= candidates[idx].counts.corrections {
                        matches[idx] = None;
                    }
                }
            },
        );
        matches
    }

    /// Returns the lower bound on a rule's gain and its counts, over the matches outside reserved tokens.
    /// Returns `None` unless the validated gain is positive.
    ///
    /// A fold's matches count as validation data only if the other folds alone would have selected the rule, so
    /// no match validates a rule that it helped to select.
    fn cross_validate(
        &self,
        action: Action<Symbol>,
        matches: &[RuleMatch],
        is_reserved: &[bool],
    ) -> Option<(f64, Counts)> {
        let (mut by_fold, mut total) = (vec![Counts::default(); self.n_folds], Counts::default());
        for rule_match in matches
            .iter()
            .filter(|rule_match| !is_reserved[rule_match.region.clone()].contains(&true))
        {
            add_counts(
                &mut by_fold[usize::from(self.fold_of_token[rule_match.region.start])],
                rule_match.counts,
            );
            add_counts(&mut total, rule_match.counts);
        }
        let mut validation = Counts::default();
        for fold in by_fold {
            let others = Counts {
                corrections: total.corrections - fold.corrections,
                errors: total.errors - fold.errors,
            };
            if others.corrections > TAU_MIN && self.compute_gain_lower_bound(action, others) > 0.0 {
                add_counts(&mut validation, fold);
            }
        }
        let gain = self.compute_gain_lower_bound(action, validation);
        (gain > 0.0).then_some((gain, total))
    }

    /// The change in F, up to a constant factor, if precision is at the low end of its Wilson interval.
    ///
    /// F = 2 correct / (predicted + gold), so an extra correct span gains 2 and any extra span costs F. Dropping
    /// a wrong span thus gains F, and dropping a correct one loses 2 - F.
    fn compute_gain_lower_bound(&self, action: Action<Symbol>, counts: Counts) -> f64 {
        let (good, bad, z) = (
            f64::from(counts.corrections),
            f64::from(counts.errors),
            self.caution,
        );
        let n = good + bad;
        if counts.corrections == 0 {
            return 0.0;
        }
        let precision =
            (good + z * z / 2.0 - z * (good * bad / n + z * z / 4.0).sqrt()) / (n + z * z);
        let is_drop = action == Action::Set(OUTSIDE) && !self.is_plain;
        let (gain, loss) = if is_drop {
            (self.f1, 2.0 - self.f1)
        } else {
            (2.0, 2.0)
        };
        n * (precision * gain - (1.0 - precision) * loss)
    }
}

fn add_counts(total: &mut Counts, more: Counts) {
    total.corrections += more.corrections;
    total.errors += more.errors;
}

/// Returns the fold index of each token of `corpus`.
fn assign_folds(settings: &Settings, corpus: &Corpus) -> Result<Vec<u8>, Error> {
    let groups = find_fold_groups(corpus, settings.n_folds);
    let mut fold_of_token = vec![0; corpus.n_tokens()];
    if groups.len() > 1 {
        let lengths = groups
            .iter()
            .map(|group| group.clone().map(|idx| corpus.sentence(idx).len()).sum());
        let folds = Folds::new(
            &Groups::from_lengths(lengths),
            settings.n_folds.min(groups.len()),
            settings.seed,
        )?;
        fold_of_token =
            folds.held_out(|fold, _, rows| Ok::<_, Error>(vec![fold as u8; rows.len()]))?;
    }
    Ok(fold_of_token)
}
