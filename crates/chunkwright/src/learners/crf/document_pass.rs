//! The second pass over a document, which favours the labels that the first pass gave the same text elsewhere in it.
//!
//! It adds three kinds of bonus to the scores. Their sizes were chosen on the development sets of four corpora.

use std::ops::Range;

use instances::{FastMap, Groups, Symbol, UNKNOWN, Vocabulary};
use iob_io::Prefix;

use super::words::Word;
use crate::label_encoder::LabelEncoder;
use crate::learners::parse_tags;

/// For a type, from one other occurrence of a capitalised word that has it.
const NAME_BONUS: f32 = 0.75;

/// For the labels of a span, from one other occurrence of its words that is such a span.
const PHRASE_BONUS: f32 = 0.75;

/// For the type of the words that an abbreviation in brackets follows, at that and its later occurrences.
const ABBREVIATION_BONUS: f32 = 1.5;

/// Longer spans seldom recur.
const MAX_PHRASE_TOKENS: usize = 8;

/// The first word of a long form is at most this many tokens further back than its abbreviation has characters.
const MAX_SKIPPED_TOKENS: usize = 3;

/// The type of `O`.
const OUTSIDE: usize = 0;

/// What the pass knows of a model's labels.
pub(super) struct DocumentPass {
    labels: Vec<Label>,
    labels_of_type: Vec<Vec<Symbol>>,
}

#[derive(Clone, Copy)]
struct Label {
    type_idx: usize,
    opens: bool,
    closes: bool,
}

/// Whole segments after the first pass. All but `words` and `segments` have an entry or a row for each token.
pub(super) struct DecodedText<'a> {
    pub words: &'a [Word],
    pub symbols: &'a [Symbol],
    pub groups: &'a [Symbol],
    pub sentences: &'a Groups,
    /// The sentence indices of each segment.
    pub segments: &'a [Range<usize>],
    pub labels: &'a [Symbol],
}

/// The scores of a [`DecodedText`], and the tokens at which a bonus went against the decoded label.
struct Bonuses<'a> {
    pass: &'a DocumentPass,
    text: &'a DecodedText<'a>,
    scores: &'a mut [f32],
    width: usize,
    is_contested: Vec<bool>,
}

/// The occurrences of a phrase as a span of one type.
struct Phrase {
    first_start: usize,
    count: usize,
}

impl DocumentPass {
    pub fn new(labelling: &LabelEncoder) -> Self {
        let mut types = Vocabulary::default();
        types.reserve("O");
        let labels = Vec::from_iter(parse_tags(labelling).into_iter().map(|tag| {
            Label {
                type_idx: tag
                    .kind()
                    .map_or(OUTSIDE, |kind| types.intern(kind) as usize),
                opens: tag.prefix().is_none_or(Prefix::opens),
                closes: tag.prefix().is_none_or(Prefix::closes),
            }
        }));
        let mut labels_of_type = vec![Vec::new(); types.len()];
        for (symbol, label) in (0..).zip(&labels) {
            labels_of_type[label.type_idx].push(symbol);
        }
        Self {
            labels,
            labels_of_type,
        }
    }

    /// Adds the bonuses to `scores`. Returns for each token whether its sentence may now have another best labelling.
    pub fn add_bonuses(&self, text: &DecodedText<'_>, scores: &mut [f32]) -> Vec<bool> {
        let mut bonuses = Bonuses {
            pass: self,
            text,
            scores,
            width: loglinear::compute_row_width(self.labels.len()),
            is_contested: vec![false; text.labels.len()],
        };
        bonuses.add_for_names();
        for segment in text.segments {
            let sentences = segment.clone().map(|idx| text.sentences.rows(idx));
            bonuses.add_for_phrases(sentences.clone());
            bonuses.add_for_abbreviations(sentences);
        }
        bonuses.is_contested
    }
}

impl Bonuses<'_> {
    fn add_for_names(&mut self) {
        let grouped = self
            .text
            .groups
            .iter()
            .zip(0..)
            .filter(|(group, _)| **group != UNKNOWN);
        let mut members = Vec::from_iter(
            grouped
                .map(|(&group, token_idx)| (group, self.get_label(token_idx).type_idx, token_idx)),
        );
        members.sort_unstable();
        for group in members.chunk_by(|a, b| a.0 == b.0) {
            for voters in group
                .chunk_by(|a, b| a.1 == b.1)
                .filter(|voters| voters[0].1 != OUTSIDE)
            {
                for &(_, own_type, token_idx) in group {
                    let vote_count = voters.len() - usize::from(own_type == voters[0].1);
                    self.add_for_type(
                        token_idx,
                        voters[0].1,
                        NAME_BONUS * weigh_votes(vote_count, group.len() - 1),
                    );
                }
            }
        }
    }

    fn add_for_phrases(&mut self, sentences: impl Iterator<Item = Range<usize>> + Clone) {
        let mut phrases: FastMap<u64, Vec<Phrase>> = FastMap::default();
        // For each first word of a phrase, a bit for each length.
        let mut lengths: FastMap<u64, u32> = FastMap::default();
        for sentence in sentences.clone() {
            let mut start = sentence.start;
            for end in sentence.start + 1..=sentence.end {
                if self.continues_span(&sentence, end) {
                    continue;
                }
                let span = std::mem::replace(&mut start, end)..end;
                let type_idx = self.get_label(span.start).type_idx;
                if type_idx != OUTSIDE && span.len() <= MAX_PHRASE_TOKENS {
                    *lengths.entry(self.get_word(span.start).hash).or_default() |= 1 << span.len();
                    let readings = phrases.entry(self.hash_phrase(span.clone())).or_default();
                    match readings
                        .iter_mut()
                        .find(|one| self.get_label(one.first_start).type_idx == type_idx)
                    {
                        Some(reading) => reading.count += 1,
                        None => readings.push(Phrase {
                            first_start: span.start,
                            count: 1,
                        }),
                    }
                }
            }
        }
        for sentence in sentences.filter(|_| !phrases.is_empty()) {
            for start in sentence.clone() {
                let Some(&length_bits) = lengths
                    .get(&self.get_word(start).hash)
                    .filter(|_| !self.continues_span(&sentence, start))
                else {
                    continue;
                };
                for end in start + 1..=sentence.end.min(start + MAX_PHRASE_TOKENS) {
                    // A phrase within a longer span is no evidence against that.
                    if length_bits >> (end - start) & 1 == 1
                        && !self.continues_span(&sentence, end)
                        && let Some(readings) = phrases.get(&self.hash_phrase(start..end))
                    {
                        self.add_for_readings(&sentence, start..end, readings);
                    }
                }
            }
        }
    }

    fn add_for_readings(
        &mut self,
        sentence: &Range<usize>,
        span: Range<usize>,
        readings: &[Phrase],
    ) {
        let is_whole = (span.start + 1..span.end).all(|idx| self.continues_span(sentence, idx));
        let own_type = if is_whole {
            self.get_label(span.start).type_idx
        } else {
            OUTSIDE
        };
        let other_count =
            readings.iter().map(|one| one.count).sum::<usize>() - usize::from(own_type != OUTSIDE);
        for reading in readings {
            let vote_count = reading.count
                - usize::from(self.get_label(reading.first_start).type_idx == own_type);
            let bonus = PHRASE_BONUS * weigh_votes(vote_count, other_count);
            for (token_idx, &label) in span.clone().zip(&self.text.labels[reading.first_start..]) {
                self.scores[token_idx * self.width + label as usize] += bonus;
                self.is_contested[token_idx] |= label != self.text.labels[token_idx];
            }
        }
    }

    fn add_for_abbreviations(&mut self, sentences: impl Iterator<Item = Range<usize>>) {
        let mut types: FastMap<u64, usize> = FastMap::default();
        for sentence in sentences {
            for token_idx in sentence.clone() {
                let word = *self.get_word(token_idx);
                if word.abbreviation_len == 0 {
                    continue;
                }
                let first_idx = token_idx
                    .saturating_sub(1 + usize::from(word.abbreviation_len) + MAX_SKIPPED_TOKENS);
                let is_defined = (sentence.start + 2..sentence.end - 1).contains(&token_idx)
                    && self.get_word(token_idx - 1).initial == '('
                    && matches!(self.get_word(token_idx + 1).initial, ')' | ';' | ',')
                    && (first_idx.max(sentence.start)..token_idx - 1)
                        .any(|idx| self.get_word(idx).initial == word.initial);
                if is_defined {
                    types.insert(word.hash, self.get_label(token_idx - 2).type_idx);
                }
                if let Some(&type_idx) = types.get(&word.hash) {
                    self.add_for_type(token_idx, type_idx, ABBREVIATION_BONUS);
                }
            }
        }
    }

    fn add_for_type(&mut self, token_idx: usize, type_idx: usize, bonus: f32) {
        for &label in &self.pass.labels_of_type[type_idx] {
            self.scores[token_idx * self.width + label as usize] += bonus;
        }
        self.is_contested[token_idx] |= type_idx != self.get_label(token_idx).type_idx;
    }

    /// Whether the token at `token_idx` is in `sentence`, and in the same span as the one before it.
    #[inline]
    fn continues_span(&self, sentence: &Range<usize>, token_idx: usize) -> bool {
        (sentence.start + 1..sentence.end).contains(&token_idx) && {
            let [left, right] = [self.get_label(token_idx - 1), self.get_label(token_idx)];
            !left.closes && !right.opens && left.type_idx == right.type_idx
        }
    }

    fn hash_phrase(&self, tokens: Range<usize>) -> u64 {
        tokens.fold(0, |hash: u64, idx| {
            hash.rotate_left(23).wrapping_add(self.get_word(idx).hash)
        })
    }

    #[inline]
    fn get_label(&self, token_idx: usize) -> Label {
        self.pass.labels[self.text.labels[token_idx] as usize]
    }

    #[inline]
    fn get_word(&self, token_idx: usize) -> &Word {
        &self.text.words[self.text.symbols[token_idx] as usize]
    }
}

/// `vote_count / voter_count^0.75`: the share of the votes, and a little more for many voters.
fn weigh_votes(vote_count: usize, voter_count: usize) -> f32 {
    let root = (voter_count.max(1) as f32).sqrt();
    vote_count as f32 / (root * root.sqrt())
}
