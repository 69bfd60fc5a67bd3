//! The spans that span rules describe, their properties, and what an action does to one.

pub(crate) mod document_stats;
pub(crate) mod segment;

use std::ops::Range;

use instances::Symbol;
use iob_io::Corpus;
use strum::{EnumCount, VariantArray};
use windowing::{Matching, pieces};

use crate::rules::operand::Property;
use crate::rules::{Action, Move};
use crate::spans::document_stats::DocumentStats;
use crate::spans::segment::{ChunkReader, Segment};
use crate::symbols::OUTSIDE;
use crate::symbols::operand::{Column, ResolvedOperand};
use crate::targets::{NO_TARGET, Targets};

/// The predicted chunks and the candidate spans outside them, with their properties.
pub(crate) struct SpanTable {
    pub(crate) targets: Targets,
    /// For each property, one value per target. Empty if no operand reads it, except for type and origin.
    properties: [Vec<Symbol>; Property::COUNT],
}

/// The effect of an action: all spans in `region` are replaced by one span over `tokens` of type `kind`.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) region: Range<usize>,
    pub(crate) tokens: Range<usize>,
    pub(crate) kind: Symbol,
}

impl SpanTable {
    /// `get_text_symbol` gives the symbol of a span's text.
    pub(crate) fn new(
        corpus: &Corpus,
        mut reader: ChunkReader<'_>,
        operands: &[ResolvedOperand],
        matching: Matching,
        mut get_text_symbol: impl FnMut(&str) -> Symbol,
    ) -> Self {
        let mut table = Self {
            targets: Targets::with_tokens(corpus.n_tokens()),
            properties: Default::default(),
        };
        let is_requested = std::array::from_fn(|idx| {
            operands
                .iter()
                .any(|operand| operand.column == Column::Property(Property::VARIANTS[idx]))
        });
        for sentence_indices in pieces(corpus) {
            let segment = Segment::new(corpus, sentence_indices, &mut reader, matching);
            let first_target = table.targets.list.len();
            segment.find_spans(|(tokens, kind), origin, (sentence_idx, sentence)| {
                table.targets.push(tokens, *sentence_idx, sentence);
                table.properties[Property::Type as usize].push(kind);
                table.properties[Property::Origin as usize].push(origin as Symbol);
            });
            table.compute_properties(&segment, first_target, is_requested, &mut get_text_symbol);
        }
        table
    }

    pub(crate) fn property(&self, property: Property) -> &[Symbol] {
        &self.properties[property as usize]
    }

    pub(crate) fn types(&self) -> &[Symbol] {
        self.property(Property::Type)
    }

    /// Returns `None` if `action` would change nothing, cross the sentence boundary or empty the span. An edge
    /// that moves into another chunk absorbs all of it.
    pub(crate) fn compute_edit(&self, target_idx: usize, action: Action<Symbol>) -> Option<Edit> {
        let (target, types) = (self.targets.list[target_idx], self.types());
        let (old, kind) = (target.tokens(), types[target_idx]);
        let shift = match action {
            Action::Set(new) => {
                return (new != kind).then(|| Edit {
                    region: old.clone(),
                    tokens: old,
                    kind: new,
                });
            }
            Action::Move(_) if kind == OUTSIDE => return None,
            Action::Move(shift) => shift,
        };
        let mut tokens = apply_move(&old, shift, &target.sentence())?;
        let other_chunk = |token_idx: usize| {
            let other = self.targets.of_token[token_idx];
            let is_chunk = other != NO_TARGET
                && other as usize != target_idx
                && types[other as usize] != OUTSIDE;
            is_chunk.then(|| self.targets.list[other as usize].tokens())
        };
        tokens.start = other_chunk(tokens.start).map_or(tokens.start, |other| other.start);
        tokens.end = other_chunk(tokens.end - 1).map_or(tokens.end, |other| other.end);
        Some(Edit {
            region: old.start.min(tokens.start)..old.end.max(tokens.end),
            tokens,
            kind,
        })
    }

    /// Computes the requested properties of the targets of `segment`, which start at `first_target`.
    fn compute_properties(
        &mut self,
        segment: &Segment<'_>,
        first_target: usize,
        is_requested: [bool; Property::COUNT],
        get_text_symbol: &mut impl FnMut(&str) -> Symbol,
    ) {
        let [types, others @ ..] = &mut self.properties;
        let (targets, kinds) = (&self.targets.list[first_target..], &types[first_target..]);
        let texts = Vec::from_iter(targets.iter().map(|target| segment.text(target.tokens())));
        let document = DocumentStats::new(&texts, kinds);
        let cap_count = |count: usize| count.min(3) as Symbol;
        let find_known_move = |idx: usize| {
            let (tokens, sentence) = (targets[idx].tokens(), targets[idx].sentence());
            let is_known = |&(shift, _): &(Move, _)| {
                apply_move(&tokens, shift, &sentence)
                    .is_some_and(|moved| document.is_chunk(segment.text(moved)))
            };
            let moves = if kinds[idx] == OUTSIDE {
                &[]
            } else {
                &Move::ALL[..Move::N_SHORT]
            };
            moves.iter().position(is_known).unwrap_or(Move::ALL.len()) as Symbol
        };
        let mut buffer = String::new();
        for (&property, values) in Property::VARIANTS[1..].iter().zip(others) {
            let all = 0..targets.len();
            match property {
                _ if !is_requested[property as usize] => {}
                Property::Type | Property::Origin => {}
                Property::Text => values.extend(all.map(|idx| {
                    get_text_symbol(segment.join_words(targets[idx].tokens(), &mut buffer))
                })),
                Property::Size => values.extend(all.map(|idx| cap_count(texts[idx].len()))),
                Property::DocumentType => {
                    values.extend(all.map(|idx| document.find_most_frequent_type(idx).0))
                }
                Property::DocumentVotes => {
                    values.extend(all.map(|idx| cap_count(document.find_most_frequent_type(idx).1)))
                }
                Property::DocumentSame => {
                    values.extend(all.map(|idx| cap_count(document.count_same_type(idx))))
                }
                Property::DocumentLonger => {
                    values.extend(all.map(|idx| document.find_type_of_longer(idx)))
                }
                Property::DocumentShorter => {
                    values.extend(all.map(|idx| document.find_type_of_shorter(idx)))
                }
                Property::DocumentMove => values.extend(all.map(find_known_move)),
            }
        }
    }
}

fn apply_move(tokens: &Range<usize>, shift: Move, sentence: &Range<usize>) -> Option<Range<usize>> {
    let (start, end) = match shift {
        Move::Start(by) => (tokens.start.checked_add_signed(by.into())?, tokens.end),
        Move::End(by) => (tokens.start, tokens.end.checked_add_signed(by.into())?),
    };
    (sentence.start <= start && start < end && end <= sentence.end).then_some(start..end)
}

/// Reserves `region` and returns `true`, unless it overlaps a reserved token: the first rule to change a token
/// wins.
pub(crate) fn try_reserve_range(is_reserved: &mut [bool], region: Range<usize>) -> bool {
    let region = &mut is_reserved[region];
    let is_free = !region.contains(&true);
    if is_free {
        region.fill(true);
    }
    is_free
}
