//! Compiles rules and applies them to predictions.

pub(crate) mod correction;

use std::ops::ControlFlow;

use instances::{Symbol, UNKNOWN};
use iob_io::{Corpus, Span};
use serde::{Deserialize, Serialize};
use windowing::{HeldOut, Labels, Resources, Source, Track, Tracker};

use crate::apply::correction::Correction;
use crate::error::Error;
use crate::labels::{check_predictions, get_label_names};
use crate::matching::context::{Condition, MatchContext, Sources};
use crate::matching::inverted_index::InvertedIndex;
use crate::matching::rule_trie::RuleTrie;
use crate::rules::mode::Mode;
use crate::rules::{Action, RuleEntry, Rules};
use crate::spans::segment::ChunkReader;
use crate::spans::{SpanTable, try_reserve_range};
use crate::symbols::operand::{Column, ResolvedOperand};
use crate::symbols::{OUTSIDE, SymbolTables, remap_labels};
use crate::targets::Targets;

/// With at least this many tokens per span, computing source values on demand is faster than extracting whole
/// tracks.
const MIN_TOKENS_PER_SPAN: usize = 3;

/// Rules together with the word lists that they read, ready to apply. It is validated when it is decoded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "CorrectorV2")]
pub struct Corrector {
    rules: Rules,
    /// Has only the sources that the rules read, and of those only the values that they name.
    tracker: Tracker,
    #[serde(skip)]
    operands: Vec<ResolvedOperand>,
    #[serde(skip)]
    symbol_tables: SymbolTables,
    /// One for each rule.
    #[serde(skip)]
    compiled: Vec<CompiledRule>,
    /// Empty for token rules.
    #[serde(skip)]
    trie: RuleTrie,
}

/// A rule with its values resolved to symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
struct CompiledRule {
    /// `None` if a condition is unsatisfiable.
    conditions: Option<Vec<Condition>>,
    action: Action<Symbol>,
}

/// The saved layout of a [`Corrector`] in format version 2.
#[derive(Deserialize)]
pub(crate) struct CorrectorV2 {
    pub rules: Rules,
    pub tracker: Tracker,
}

impl TryFrom<CorrectorV2> for Corrector {
    type Error = Error;

    fn try_from(CorrectorV2 { rules, tracker }: CorrectorV2) -> Result<Self, Error> {
        let operands = ResolvedOperand::resolve_all(&rules.operand_set, &tracker)?;
        let mut symbol_tables = SymbolTables::new();
        let compile = |entry: &RuleEntry| {
            let conditions = entry.conditions.iter().map(|(operand_idx, value)| {
                let symbol =
                    symbol_tables.intern(&tracker, operands[*operand_idx].column, value.as_deref());
                Some((*operand_idx, symbol?))
            });
            CompiledRule {
                conditions: conditions.collect(),
                action: entry.action.map(|name| match rules.mode {
                    Mode::Tokens => symbol_tables.labels.intern(name),
                    Mode::Spans => symbol_tables.types.intern(name),
                }),
            }
        };
        let compiled = Vec::from_iter(rules.entries.iter().map(compile));
        let span_rules = iter_satisfiable(&compiled).filter(|_| rules.mode == Mode::Spans);
        let trie = RuleTrie::new(&operands, span_rules);
        Ok(Self {
            rules,
            tracker,
            operands,
            symbol_tables,
            compiled,
            trie,
        })
    }
}

impl Corrector {
    /// `resources` has the gazetteers and cluster tables that the rules name, if any. `training` is
    /// the labelled corpus, which is read only if the rules [need it](Rules::needs_training).
    ///
    /// # Errors
    /// If one of those is missing.
    pub fn new(
        rules: Rules,
        resources: &Resources,
        training: Option<&Corpus>,
    ) -> Result<Self, Error> {
        let mut tracker = Tracker::with_matching(
            rules.operand_set.tracked_sources(),
            resources,
            rules.matching,
        )?;
        if let Some(source) = rules
            .operand_set
            .tracked_sources()
            .find(|source| source.reads_training())
        {
            let training = training.ok_or_else(|| Error::NeedsTraining(source.to_string()))?;
            // Only the word lists are used, and they do not depend on the predicted labels.
            tracker.learn(
                training,
                Some(&vec![""; training.n_tokens()]),
                HeldOut::default(),
            )?;
            tracker = tracker.without_values();
            // Concealing drops identifiers, which would change what a version 1 rule file predicts.
            if rules.matching != windowing::Matching::Exact {
                tracker.conceal_lists();
            }
        }
        let operands = ResolvedOperand::resolve_all(&rules.operand_set, &tracker)?;
        for (operand_idx, value) in rules.entries.iter().flat_map(|entry| &entry.conditions) {
            if let (Column::Source(source_idx), Some(value)) =
                (operands[*operand_idx].column, value)
            {
                tracker.intern(source_idx, value);
            }
        }
        Self::try_from(CorrectorV2 { rules, tracker })
    }

    /// Replaces the words of its lists by hashes, as [`Tracker::conceal_lists`] does. The rules stay text.
    pub fn conceal_lists(&mut self) {
        self.tracker.conceal_lists();
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Applies all rules in order to one prediction for each token. The corpus's own labels are not read.
    ///
    /// # Errors
    /// If the corpus lacks a column that a rule reads, there is not one prediction a token, or one
    /// is not a label of the rules' scheme.
    pub fn apply(&self, corpus: &Corpus, predicted: &Labels) -> Result<Correction, Error> {
        check_predictions(corpus, predicted, self.rules.scheme)?;
        let mut correction = Correction {
            labels: predicted.clone(),
            changes: Vec::new(),
        };
        match self.rules.mode {
            _ if self.rules.is_empty() => {}
            Mode::Tokens => self.apply_to_tokens(corpus, predicted, &mut correction)?,
            Mode::Spans => self.apply_to_spans(corpus, predicted, &mut correction)?,
        }
        Ok(correction)
    }

    /// Each rule first finds all its matches and then changes them together. Later rules see the changes.
    fn apply_to_tokens(
        &self,
        corpus: &Corpus,
        predicted: &Labels,
        correction: &mut Correction,
    ) -> Result<(), Error> {
        let (targets, tracks) = (
            Targets::from_tokens(corpus),
            self.extract_tracks(corpus, predicted)?,
        );
        let labels = &self.symbol_tables.labels;
        let mut context = MatchContext {
            operands: &self.operands,
            targets: &targets,
            labels: remap_labels(predicted, labels),
            sources: Sources::Tracks(&tracks),
            spans: None,
        };
        let mut index = InvertedIndex::new(&context.labels, labels.len(), &self.tracker, &tracks);
        let mut found = Vec::new();
        for (rule_idx, conditions) in iter_satisfiable(&self.compiled) {
            let Action::Set(label) = self.compiled[rule_idx].action else {
                continue;
            };
            _ = index.for_each_match(&context, conditions, |token_idx| {
                found.extend((context.labels[token_idx] != label).then_some(token_idx));
                ControlFlow::Continue(())
            });
            if !found.is_empty() {
                found.sort();
                index.relabel(&mut context, &found, label);
                let label = correction
                    .labels
                    .vocabulary
                    .intern(labels.name(label).unwrap_or_default());
                for token_idx in found.drain(..) {
                    correction.set(token_idx, label, rule_idx, false);
                }
            }
        }
        // Repairs come last, so that each rule sees the same labels as in the paper's method.
        if let Some(scheme) = self.rules.scheme {
            for change in correction.changes.clone().iter().rev() {
                let target = targets.list[change.token_idx];
                correction.rewrite_prefixes(
                    scheme,
                    &target.sentence(),
                    &target.tokens(),
                    None,
                    change.rule_idx,
                );
            }
        }
        Ok(())
    }

    /// Every rule matches against the original predictions, and the first rule to change a token wins.
    fn apply_to_spans(
        &self,
        corpus: &Corpus,
        predicted: &Labels,
        correction: &mut Correction,
    ) -> Result<(), Error> {
        let (scheme, mut types) = (self.rules.scheme, self.symbol_tables.types.clone());
        let reader = ChunkReader::new(predicted, scheme.is_none(), &mut types);
        let get_text_symbol = |text: &str| self.symbol_tables.texts.get(text).unwrap_or(UNKNOWN);
        let chunks = SpanTable::new(
            corpus,
            reader,
            &self.operands,
            self.tracker.matching(),
            get_text_symbol,
        );

        let mut is_reserved = vec![false; corpus.n_tokens()];
        for (rule_idx, target_idx) in self.find_span_matches(corpus, predicted, &chunks)? {
            let edit = chunks.compute_edit(target_idx, self.compiled[rule_idx].action);
            let Some(edit) =
                edit.filter(|edit| try_reserve_range(&mut is_reserved, edit.region.clone()))
            else {
                continue;
            };
            let (start, kind) = (edit.region.start, types.name(edit.kind).unwrap_or_default());
            if let Some(scheme) = scheme {
                let span = (edit.kind != OUTSIDE).then_some(Span {
                    start: edit.tokens.start - start,
                    end: edit.tokens.end - start,
                    kind,
                });
                let sentence = chunks.targets.list[target_idx].sentence();
                correction.rewrite_prefixes(
                    scheme,
                    &sentence,
                    &edit.region,
                    Some(span.as_slice()),
                    rule_idx,
                );
            } else {
                let label = correction.labels.vocabulary.intern(kind);
                correction.set(start, label, rule_idx, false);
            }
        }
        Ok(())
    }

    /// Returns the sorted `(rule_idx, target_idx)` pairs of all matches.
    fn find_span_matches(
        &self,
        corpus: &Corpus,
        predicted: &Labels,
        chunks: &SpanTable,
    ) -> Result<Vec<(usize, usize)>, Error> {
        let is_available =
            |source: &Source| source.is_local() && source.n_columns() <= corpus.n_columns();
        let is_sparse = MIN_TOKENS_PER_SPAN * chunks.targets.list.len() <= corpus.n_tokens();
        let tracks;
        let sources = if is_sparse && self.tracker.sources().iter().all(is_available) {
            Sources::OnDemand(&self.tracker, corpus)
        } else {
            tracks = self.extract_tracks(corpus, predicted)?;
            Sources::Tracks(&tracks)
        };
        let context = MatchContext {
            operands: &self.operands,
            targets: &chunks.targets,
            labels: remap_labels(predicted, &self.symbol_tables.labels),
            sources,
            spans: Some(chunks),
        };
        let mut matches = Vec::new();
        self.trie.for_each_match(&context, |rule_idx, target_idx| {
            matches.push((rule_idx, target_idx))
        });
        matches.sort_unstable();
        Ok(matches)
    }

    fn extract_tracks(&self, corpus: &Corpus, predicted: &Labels) -> Result<Vec<Track>, Error> {
        let reads_labels = self.tracker.sources().iter().any(Source::reads_labels);
        let predicted_labels =
            reads_labels.then(|| Vec::from_iter(get_label_names(predicted, 0..corpus.n_tokens())));
        Ok(self
            .tracker
            .extract_tracks(corpus, predicted_labels.as_deref())?)
    }
}

/// Yields the index and the conditions of each satisfiable rule.
fn iter_satisfiable(rules: &[CompiledRule]) -> impl Iterator<Item = (usize, &[Condition])> {
    let indexed = rules.iter().enumerate();
    indexed.filter_map(|(rule_idx, rule)| Some((rule_idx, rule.conditions.as_deref()?)))
}
