//! Finds the predicted documents that hold the text of each gold document, and moves spans between the two.
//!
//! Formats disagree about line ends, byte-order marks and where a document ends, so texts are compared without their
//! white space. A *compact* offset counts the bytes that remain.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{OffsetSpan, Text};

/// Consecutive documents of each side, as indices, whose joined texts are the same.
pub(super) struct TextGroup {
    gold: Vec<usize>,
    other: Vec<usize>,
}

/// The result of [`align_texts`].
pub(super) struct TextAlignment {
    groups: Vec<TextGroup>,
    /// The gold documents and the other documents that are in no group, in order.
    pub unpaired: [Vec<usize>; 2],
}

/// How one pass of [`align_texts`] joins a side's unpaired documents.
#[derive(Clone, Copy, PartialEq)]
enum Joining {
    /// Neighbours with one name, which must be the other side's too.
    SharedName,
    /// All of them.
    All,
    /// Neighbours with one name.
    OwnName,
    /// None.
    None,
}

/// Pairs documents by name and text, then as one text, then by text alone. Equal texts pair in order.
pub(super) fn align_texts(gold: &[Text], other: &[Text]) -> TextAlignment {
    let mut alignment = TextAlignment {
        groups: Vec::new(),
        unpaired: [gold, other].map(|texts| (0..texts.len()).collect()),
    };
    for joining in [
        Joining::SharedName,
        Joining::All,
        Joining::OwnName,
        Joining::None,
    ] {
        let mut candidates = FxHashMap::<_, VecDeque<_>>::default();
        for (key, indices) in join_texts(other, &alignment.unpaired[1], joining) {
            candidates.entry(key).or_default().push_back(indices);
        }
        let mut is_paired = [gold, other].map(|texts| vec![false; texts.len()]);
        for (key, gold) in join_texts(gold, &alignment.unpaired[0], joining) {
            if let Some(other) = candidates.get_mut(&key).and_then(VecDeque::pop_front) {
                for (flags, indices) in is_paired.iter_mut().zip([gold, other]) {
                    indices.iter().for_each(|&index| flags[index] = true);
                }
                let (gold, other) = (gold.to_vec(), other.to_vec());
                alignment.groups.push(TextGroup { gold, other });
            }
        }
        for (unpaired, flags) in alignment.unpaired.iter_mut().zip(is_paired) {
            unpaired.retain(|&index| !flags[index]);
        }
    }
    alignment
}

/// Each run of `indices` that `joining` gives, after its key: a name and the compact text.
fn join_texts<'a>(
    texts: &'a [Text],
    indices: &'a [usize],
    joining: Joining,
) -> impl Iterator<Item = ((&'a str, String), &'a [usize])> {
    let runs = indices.chunk_by(move |&a, &b| match joining {
        Joining::All => true,
        Joining::None => false,
        _ => !texts[a].name.is_empty() && texts[a].name == texts[b].name,
    });
    runs.filter_map(move |run| {
        let name = match joining {
            Joining::SharedName => Some(&*texts[run[0]].name).filter(|name| !name.is_empty())?,
            _ => "",
        };
        let words = run
            .iter()
            .flat_map(|&index| texts[index].text.split(is_blank));
        Some(((name, words.collect()), run))
    })
}

pub(super) fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// The byte ranges of the maximal runs of characters that are not blank.
pub(super) fn find_words(text: &str) -> impl DoubleEndedIterator<Item = Range<usize>> {
    let words = text.split(is_blank).filter(|word| !word.is_empty());
    words.map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        start..start + word.len()
    })
}

impl TextAlignment {
    /// For each of the `gold` texts, the `spans` of the `other` texts that start in it, sorted and in its own offsets.
    pub fn transfer_spans(
        &self,
        gold: &[Text],
        other: &[Text],
        spans: &[Vec<OffsetSpan>],
    ) -> Vec<Vec<OffsetSpan>> {
        let mut transferred = vec![Vec::new(); gold.len()];
        for group in &self.groups {
            if let ([gold_idx], [other_idx]) = (&group.gold[..], &group.other[..])
                && gold[*gold_idx].text == other[*other_idx].text
            {
                transferred[*gold_idx].clone_from(&spans[*other_idx]);
                continue;
            }
            let (source, target) = (
                list_words(other, &group.other),
                list_words(gold, &group.gold),
            );
            for &other_idx in &group.other {
                for span in &spans[other_idx] {
                    let to_compact = |byte| find_compact_offset(&source, other_idx, byte);
                    let (gold_idx, _) = find_byte(&target, to_compact(span.start));
                    let text = &gold[gold_idx].text;
                    // A span that continues in the next gold document ends beyond this one, and so equals no gold span.
                    let to_byte = |compact| match find_byte(&target, compact) {
                        (index, byte) if index == gold_idx => byte,
                        _ => text.len(),
                    };
                    let fragments = span.fragments().map(|bytes| {
                        to_byte(to_compact(bytes.start))..to_byte(to_compact(bytes.end - 1)) + 1
                    });
                    transferred[gold_idx].extend(OffsetSpan::new(fragments, &span.kind));
                }
            }
            for &gold_idx in &group.gold {
                transferred[gold_idx].sort_unstable();
            }
        }
        transferred
    }
}

/// Where a word of a group of texts starts.
struct Word {
    text_idx: usize,
    byte: usize,
    compact: usize,
}

fn list_words(texts: &[Text], indices: &[usize]) -> Vec<Word> {
    let (mut words, mut compact) = (Vec::new(), 0);
    for &text_idx in indices {
        for bytes in find_words(&texts[text_idx].text) {
            let byte = bytes.start;
            words.push(Word {
                text_idx,
                byte,
                compact,
            });
            compact += bytes.len();
        }
    }
    words
}

/// The compact offset of a `byte` that is in a word.
fn find_compact_offset(words: &[Word], text_idx: usize, byte: usize) -> usize {
    let word =
        &words[words.partition_point(|word| (word.text_idx, word.byte) <= (text_idx, byte)) - 1];
    word.compact + byte - word.byte
}

/// The text and the byte at a `compact` offset.
fn find_byte(words: &[Word], compact: usize) -> (usize, usize) {
    let word = &words[words.partition_point(|word| word.compact <= compact) - 1];
    (word.text_idx, word.byte + compact - word.compact)
}
