//! Fits to raw text with spans.
//!
//! Spans show only where a token must end and where a sentence must not. So the fixed rules are overridden in as few
//! contexts as possible: each selected feature must repair enough spans to justify all the boundaries that it changes.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::characters::is_word_character;
use crate::sentences::lines::LineBreaks;
use crate::sentences::{TokenizedText, stops};
use crate::tokens::runs::{CLASS_FEATURE_COUNT, WordRuns};
use crate::tokens::{is_single_run, split_words, tokenize_with_weights};
use crate::weights::{Feature, RULE_SCORE, Weights};

/// A text and the byte ranges of its spans.
type Document<'a> = (&'a str, Vec<Range<usize>>);

/// A split in the wrong context costs little, so the most general template is preferred.
const TOKEN_SELECTION: Selection = Selection {
    changes_per_error: 100,
    specific_template_cost: 25,
    weight: 2 * RULE_SCORE as i16,
};
const SENTENCE_SELECTION: Selection = Selection {
    changes_per_error: 300,
    specific_template_cost: 0,
    weight: -2 * RULE_SCORE as i16,
};
/// A corpus needs this many line breaks to show that every one ends a sentence.
const MIN_LINE_BREAKS: usize = 20;
/// The most features that override the fixed rules, for tokens and for sentences.
const MAX_SELECTED_FEATURES: usize = 256;

/// The costs of selecting a feature, counted in changed boundaries.
struct Selection {
    /// The worth of one repaired span.
    changes_per_error: i64,
    /// The further cost of a feature of any template but the first.
    specific_template_cost: i64,
    /// The weight of each selected feature.
    weight: i16,
}

/// Boundaries that have the same features.
#[derive(Clone, Copy, Default)]
struct Counts {
    total: i64,
    /// Those at which the fixed rules break a span.
    errors: i64,
}

pub(crate) fn fit_token_weights(documents: &[Document<'_>]) -> Weights {
    let mut groups = FxHashMap::<Vec<Feature>, Counts>::default();
    let mut runs = WordRuns::default();
    for (text, spans) in documents {
        let edges = find_edges(text, spans);
        for word in split_words(text).filter(|word| !is_single_run(&text[word.clone()])) {
            runs.visit_boundaries(text, word, |boundary| {
                if !boundary.is_rule_split {
                    let is_edge = edges.binary_search(&boundary.offset).is_ok();
                    count_boundary(
                        &mut groups,
                        &boundary.features[..CLASS_FEATURE_COUNT],
                        is_edge,
                    );
                }
            });
        }
    }
    select_features(groups, TOKEN_SELECTION)
}

/// Returns the sorted offsets at which a token must end. If a span has an edge at a mark between two words, as in
/// `Ward:East`, both sides of the mark count, so that the other word is a clean token too. A hyphen stays with
/// that word, as in `-induced`.
fn find_edges(text: &str, spans: &[Range<usize>]) -> Vec<usize> {
    let mut edges = Vec::new();
    for edge in spans.iter().flat_map(|span| [span.start, span.end]) {
        let Some((before, after)) = text.split_at_checked(edge) else {
            continue;
        };
        let measure_mark = |mark: Option<char>, beyond: Option<char>| match (mark, beyond) {
            (Some(mark), Some(beyond))
                if beyond.is_alphanumeric()
                    && !is_word_character(mark)
                    && !mark.is_whitespace()
                    && mark != '-' =>
            {
                mark.len_utf8()
            }
            _ => 0,
        };
        let (mut before, mut after) = (before.chars().rev(), after.chars());
        let start = edge - measure_mark(before.next(), before.next());
        edges.extend([start, edge, edge + measure_mark(after.next(), after.next())]);
    }
    edges.sort_unstable();
    edges
}

pub(crate) fn fit_sentences(
    documents: &[Document<'_>],
    token_weights: &Weights,
) -> (Weights, LineBreaks) {
    let policies = [LineBreaks::All, LineBreaks::Unwrapped, LineBreaks::None];
    let mut line_counts = [Counts::default(); 3];
    let mut groups = FxHashMap::default();
    for (text, spans) in documents {
        let tokens = &tokenize_with_weights(text, token_weights);
        let (text, is_inside_span) = (
            TokenizedText { text, tokens },
            mark_span_continuations(tokens, spans),
        );
        for (policy, counts) in policies.iter().zip(&mut line_counts) {
            for token_idx in policy.find_sentence_starts(text) {
                counts.add(is_inside_span[token_idx]);
            }
        }
        for (token_idx, &is_error) in is_inside_span.iter().enumerate().skip(1) {
            if let Some(stop) = stops::find_stop(text, token_idx).filter(|stop| stop.is_rule_split)
            {
                count_boundary(
                    &mut groups,
                    &stop.compute_features()[..stops::SPAN_FEATURE_COUNT],
                    is_error,
                );
            }
        }
    }
    let span_count: usize = documents.iter().map(|(_, spans)| spans.len()).sum();
    let [all, unwrapped, none] = line_counts;
    // One span in 500 may be lost, since an annotation can include a line break by accident.
    let max_errors = none.errors + span_count as i64 / 500;
    let line_breaks =
        if all.errors == none.errors && all.total - none.total >= MIN_LINE_BREAKS as i64 {
            LineBreaks::All
        } else if unwrapped.errors <= max_errors {
            LineBreaks::Unwrapped
        } else {
            LineBreaks::None
        };
    (select_features(groups, SENTENCE_SELECTION), line_breaks)
}

/// Returns, for each token, whether a span contains both it and the previous token.
fn mark_span_continuations(tokens: &[Range<usize>], spans: &[Range<usize>]) -> Vec<bool> {
    let mut spans = Vec::from_iter(spans);
    spans.sort_unstable_by_key(|span| span.start);
    let (mut spans, mut max_end, mut previous_end) = (spans.into_iter().peekable(), 0, 0);
    let is_continuation = |token: &Range<usize>| {
        while let Some(span) = spans.next_if(|span| span.start < previous_end) {
            max_end = max_end.max(span.end);
        }
        previous_end = token.end;
        max_end > token.start
    };
    tokens.iter().map(is_continuation).collect()
}

impl Counts {
    fn add(&mut self, is_error: bool) {
        self.total += 1;
        self.errors += i64::from(is_error);
    }
}

fn count_boundary(
    groups: &mut FxHashMap<Vec<Feature>, Counts>,
    features: &[Feature],
    is_error: bool,
) {
    match groups.get_mut(features) {
        Some(counts) => counts.add(is_error),
        None => groups.entry(features.to_vec()).or_default().add(is_error),
    }
}

/// Greedily selects the features with the highest gain. Each must repair more than half an error.
fn select_features(groups: FxHashMap<Vec<Feature>, Counts>, selection: Selection) -> Weights {
    let Selection {
        changes_per_error,
        specific_template_cost,
        weight,
    } = selection;
    /// A feature that occurs with an error.
    struct Candidate {
        gain: i64,
        template_idx: usize,
        group_indices: Vec<usize>,
    }
    let get_gain = |counts: &Counts| counts.errors * changes_per_error - counts.total;
    let mut groups = Vec::from_iter(groups);
    let mut candidates = FxHashMap::<Feature, Candidate>::default();
    for (features, _) in groups.iter().filter(|(_, counts)| counts.errors > 0) {
        for (template_idx, &feature) in features.iter().enumerate() {
            candidates.insert(
                feature,
                Candidate {
                    gain: -specific_template_cost * i64::from(template_idx > 0),
                    template_idx,
                    group_indices: Vec::new(),
                },
            );
        }
    }
    for (group_idx, (features, counts)) in groups.iter().enumerate() {
        for feature in features {
            candidates.entry(*feature).and_modify(|candidate| {
                candidate.gain += get_gain(counts);
                candidate.group_indices.push(group_idx);
            });
        }
    }
    // On a tie, the earlier and more general template wins.
    let rank =
        |(&feature, one): (&Feature, &Candidate)| (one.gain, Reverse(one.template_idx), feature);
    let mut selected = Vec::new();
    while selected.len() < MAX_SELECTED_FEATURES
        && let Some((gain, _, feature)) = candidates.iter().map(rank).max()
        && 2 * gain > changes_per_error
        && let Some(best) = candidates.remove(&feature)
    {
        selected.push((feature, weight));
        for group_idx in best.group_indices {
            let (features, counts) = std::mem::take(&mut groups[group_idx]);
            for feature in features {
                candidates
                    .entry(feature)
                    .and_modify(|candidate| candidate.gain -= get_gain(&counts));
            }
        }
    }
    selected.into()
}
