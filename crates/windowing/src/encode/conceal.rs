//! Training and saving an encoder without the rare text of its corpus.

use std::cmp::Reverse;

use instances::{SparseRows, Symbol};
use iob_io::Corpus;

use crate::encode::Encoder;
use crate::error::Error;
use crate::extract::caseless::{is_cased_word, list_copied_sentences};
use crate::folds::HeldOut;
use crate::privacy::exposure::Exposure;
use crate::privacy::masking::{Provenance, WordHashes};
use crate::privacy::rarity::is_identifier;
use crate::symbols::PADDING;
use crate::symbols::track::Track;

/// The value frequencies that [`Encoder::learn_private`] computes for [`Encoder::conceal`].
#[derive(Clone, Debug)]
pub struct Frequencies {
    /// For each source, one for each of its values.
    exposures: Vec<Vec<Exposure>>,
    /// For each attribute, the bit length of its count, or `None` if it must not be stored.
    ranks: Vec<Option<u8>>,
}

impl Encoder {
    /// As [`learn_sparse`](Self::learn_sparse), but without what a concealed encoder must not hold:
    /// values found only in rare [identifiers](is_identifier), identifiers in `lexicon` and
    /// `entities`, and rare conjunctions that would show a common word beside other text.
    ///
    /// With `trains_on_rare_pairs`, the rows do have those conjunctions, and only [`conceal`](Self::conceal) removes
    /// them. Under dropout they absorb what is particular to one document, which makes the other weights more general.
    ///
    /// # Errors
    /// As for `learn_sparse`, and [`Error::DocumentIndex`] if `provenance` is for another corpus.
    pub fn learn_private(
        &mut self,
        corpus: &Corpus,
        provenance: &Provenance,
        held_out: HeldOut,
        min_count: u32,
        trains_on_rare_pairs: bool,
    ) -> Result<(SparseRows, Frequencies), Error> {
        let quoting = self.find_quoting_atoms();
        // A concealed encoder has a readable conjunction only if that was common in its corpus.
        let was_common = Vec::from_iter(self.attributes.iter().map(|&(template_idx, value)| {
            let has_text =
                |source_idx, symbol| self.tracker.table(source_idx).text(symbol).is_some();
            self.tracker.is_concealed() && self.shows_pair(&quoting, template_idx, value, has_text)
        }));
        let (tracks, exposures) = self.tracker.learn_private(corpus, provenance, held_out)?;
        let mut counts = self.count_values(corpus, &tracks, Some(&provenance.documents));
        let (copies, copy_tracks) = self.copy_caseless_sentences(corpus, &tracks)?;
        for (counts, copy_counts) in
            counts
                .iter_mut()
                .zip(self.count_values(&copies, &copy_tracks, None))
        {
            counts
                .tokens
                .resize(counts.tokens.len().max(copy_counts.tokens.len()), 0);
            // A sum would make a value that occurs once seem more frequent.
            for (count, copy_count) in counts.tokens.iter_mut().zip(copy_counts.tokens) {
                *count = copy_count.max(*count);
            }
        }
        let is_storable = |encoder: &Self, template_idx: u16, value: Symbol, was_common: bool| {
            let exposure = |source_idx: usize, symbol| exposures[source_idx][symbol as usize];
            let is_readable =
                |source_idx, symbol| exposure(source_idx, symbol) == Exposure::Readable;
            let documents = &counts[usize::from(template_idx)].documents;
            let is_common =
                was_common || (documents.get(value as usize)).is_some_and(|one| !one.is_rare());
            let mut parts = encoder.parts(template_idx.into(), &value);
            parts.all(|(source_idx, symbol)| exposure(source_idx, symbol) != Exposure::Omitted)
                && (is_common || !encoder.shows_pair(&quoting, template_idx, value, is_readable))
        };
        for (template_idx, counts) in (0..).zip(&counts) {
            for (value, &count) in (0..).zip(&counts.tokens) {
                if count >= min_count.max(1)
                    && is_storable(self, template_idx, value, trains_on_rare_pairs)
                {
                    self.add_attribute(template_idx, value);
                }
            }
        }
        let rank = |(idx, &(template_idx, value)): (usize, &(u16, Symbol))| {
            let count = counts[usize::from(template_idx)].tokens.get(value as usize);
            is_storable(
                self,
                template_idx,
                value,
                was_common.get(idx) == Some(&true),
            )
            .then(|| count.map_or(0, |count| count.bit_width() as u8))
        };
        let ranks = self.attributes.iter().enumerate().map(rank).collect();
        let mut rows = self.create_row_builder(corpus, &tracks).build_sparse();
        rows.append(
            &self
                .create_row_builder(&copies, &copy_tracks)
                .build_sparse(),
        );
        Ok((rows, Frequencies { exposures, ranks }))
    }

    /// The indices of the sentences of `corpus` whose rows [`learn_private`](Self::learn_private) repeats after those of
    /// the corpus, as [caseless sentences](Self::with_caseless_sentences).
    pub fn list_caseless_copies(&self, corpus: &Corpus) -> Vec<usize> {
        match self.tracker.masks_case() {
            true => list_copied_sentences(corpus),
            false => Vec::new(),
        }
    }

    /// The copied sentences, and their masked part of `tracks`.
    fn copy_caseless_sentences(
        &self,
        corpus: &Corpus,
        tracks: &[Track],
    ) -> Result<(Corpus, Vec<Track>), Error> {
        let indices = self.list_caseless_copies(corpus);
        let ranges = Vec::from_iter(
            indices
                .iter()
                .map(|&idx| corpus.sentence(idx).token_range()),
        );
        let copies = corpus.select(indices)?;
        let mut tracks = Vec::from_iter(tracks.iter().map(|track| track.select_tokens(&ranges)));
        let words = copies.sentences().flat_map(|sentence| sentence.column(0));
        self.tracker
            .mask_case(&mut tracks, &Vec::from_iter(words.map(is_cased_word)));
        Ok((copies, tracks))
    }

    /// Keeps the storable attributes that `is_used`, replaces the text of rare values and of word
    /// lists by hashes, and sorts everything independently of the corpus's order. Returns the old
    /// number of each attribute that is left.
    ///
    /// # Panics
    /// If `frequencies` is not from this encoder's latest [`learn_private`](Self::learn_private).
    pub fn conceal(
        &mut self,
        frequencies: &Frequencies,
        mut is_used: impl FnMut(Symbol) -> bool,
    ) -> Vec<Symbol> {
        let Frequencies { exposures, ranks } = frequencies;
        let make_sort_key = |(attribute, &(template_idx, value)): (Symbol, &(u16, Symbol))| {
            let rank = ranks[attribute as usize].filter(|_| is_used(attribute))?;
            let hash = (self.parts(template_idx.into(), &value)).fold(0, |hash: u64, part| {
                hash.rotate_left(23) ^ u64::from_le_bytes(self.tracker.table(part.0).hash(part.1))
            });
            // Frequent attributes are adjacent, so that their weights share cache lines.
            Some((template_idx, Reverse(rank), hash, attribute))
        };
        let mut keys = Vec::from_iter((0..).zip(&self.attributes).filter_map(make_sort_key));
        keys.sort_unstable();
        let order = Vec::from_iter(keys.into_iter().map(|(.., attribute)| attribute));
        self.select_attributes(&order, |source_idx, symbol| {
            exposures[source_idx][symbol as usize] == Exposure::Readable
        });
        self.tracker.conceal_lists();
        self.tracker.mark_concealed();
        order
    }

    /// Returns the hashes for a [`MaskedCell`](crate::MaskedCell) that replaces `word`. `None` if `word` is an
    /// identifier, or if no template has it as a whole value of `column`.
    pub fn find_word_hashes(&self, column: usize, word: &str) -> Option<WordHashes> {
        self.tracker
            .find_word_hashes(column, word)
            .filter(|_| !is_identifier([word]))
    }

    /// Whether it has been [concealed](Self::conceal), and has learned nothing since.
    pub fn is_concealed(&self) -> bool {
        self.tracker.is_concealed()
    }

    /// For each template, whether each of its atoms quotes text.
    fn find_quoting_atoms(&self) -> Vec<Vec<bool>> {
        let templates = self.window.templates().iter();
        Vec::from_iter(templates.map(|template| {
            Vec::from_iter(
                template
                    .atoms()
                    .iter()
                    .map(|atom| atom.source().quotes_text()),
            )
        }))
    }

    /// Whether a conjunction has two or more parts that quote text, one of which `is_readable`.
    fn shows_pair(
        &self,
        quoting: &[Vec<bool>],
        template_idx: u16,
        value: Symbol,
        is_readable: impl Fn(usize, Symbol) -> bool,
    ) -> bool {
        let parts = self.parts(template_idx.into(), &value);
        let (mut text_count, mut has_readable) = (0, false);
        for ((source_idx, symbol), &quotes) in parts.zip(&quoting[usize::from(template_idx)]) {
            if quotes && symbol != PADDING {
                text_count += 1;
                has_readable |= is_readable(source_idx, symbol);
            }
        }
        text_count > 1 && has_readable
    }
}
