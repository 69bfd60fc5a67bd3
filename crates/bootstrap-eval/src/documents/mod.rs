//! Scoring spans by their offsets in a text, whatever its tokens.

mod alignment;
mod corpora;
mod count;
mod excerpt;
mod offset_span;
mod side;
#[cfg(test)]
mod tests;

use self::alignment::{TextAlignment, align_texts, is_blank};
use self::offset_span::OffsetSpan;
pub use self::side::Side;
use self::side::Text;
use crate::bootstrap::Bootstrap;
use crate::error::Error;
use crate::matching::Criterion;
use crate::summary::{Contrast, Summary};

/// The number of characters that a message quotes from a text.
const QUOTED_CHARACTERS: usize = 30;

/// Gold and predicted spans on the same texts. Spans may cut words, nest, overlap and be discontinuous.
///
/// White space at the edges of a span does not count, and neither does a repetition of a span.
#[derive(Clone, Debug)]
pub struct PairedDocuments {
    /// The names of the gold and the predicted [`Side`].
    names: [String; 2],
    texts: Vec<Text>,
    /// The sorted spans of each text.
    gold: Vec<Vec<OffsetSpan>>,
    predicted: Vec<Vec<OffsetSpan>>,
    unscored_count: usize,
    criterion: Criterion,
    ignores_documents: bool,
}

impl PairedDocuments {
    /// Pairs documents by their texts, which may differ in white space and in where they are divided into documents.
    /// Documents may come in any order. Predicted documents without a gold one are not scored.
    ///
    /// # Errors
    /// If there is no gold text, or one is not among the predicted texts.
    pub fn new(gold: Side, predicted: Side) -> Result<Self, Error> {
        if gold.texts.is_empty() {
            return Err(Error::NoGoldDocuments(gold.name));
        }
        let alignment = align_texts(&gold.texts, &predicted.texts);
        if let Some(&gold_idx) = alignment.unpaired[0].first() {
            return Err(build_unpaired_error(
                &gold, gold_idx, &predicted, &alignment,
            ));
        }
        Ok(Self {
            predicted: alignment.transfer_spans(&gold.texts, &predicted.texts, &predicted.spans),
            names: [gold.name, predicted.name],
            texts: gold.texts,
            gold: gold.spans,
            unscored_count: alignment.unpaired[1].len(),
            criterion: Criterion::Exact,
            ignores_documents: false,
        })
    }

    /// When a predicted span is correct. For [`Criterion::Overlap`], a discontinuous span includes its gaps.
    #[must_use]
    pub fn with_criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }
    }

    /// Whether to resample sentences even if there are enough documents.
    #[must_use]
    pub fn ignore_documents(self, ignores_documents: bool) -> Self {
        Self {
            ignores_documents,
            ..self
        }
    }

    /// The number of predicted documents that are left out because no gold document has their text.
    pub fn unscored_count(&self) -> usize {
        self.unscored_count
    }

    /// The scores overall and by type, with intervals if `bootstrap` is given.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn summary(&self, bootstrap: Option<&Bootstrap>) -> Result<Summary, Error> {
        self.evaluate().summarise(bootstrap)
    }

    /// Tests the difference between this system's score and that of `other`, on the documents of this one.
    ///
    /// # Errors
    /// If their texts or gold spans differ, they have different criteria, or a setting is out of range.
    pub fn contrast(&self, other: &Self, bootstrap: &Bootstrap) -> Result<Contrast, Error> {
        let alignment = align_texts(&self.texts, &other.texts);
        let transfer = |spans| alignment.transfer_spans(&self.texts, &other.texts, spans);
        let gold = transfer(&other.gold);
        let [own_unpaired, other_unpaired] = alignment
            .unpaired
            .each_ref()
            .map(|all| all.first().copied());
        let different = (0..gold.len()).find(|&index| gold[index] != self.gold[index]);
        let own_idx = own_unpaired.or(different);
        if own_idx.or(other_unpaired).is_some() {
            let locate = |paired: &Self, index: Option<usize>| match index {
                Some(index) => format!("{}, {}", paired.names[0], paired.texts[index].location),
                None => paired.names[0].clone(),
            };
            return Err(Error::DifferentDocuments([
                locate(self, own_idx),
                locate(other, other_unpaired),
            ]));
        }
        let second = Self {
            names: other.names.clone(),
            texts: self.texts.clone(),
            predicted: transfer(&other.predicted),
            gold,
            ..*other
        };
        Contrast::new(&self.evaluate(), &second.evaluate(), bootstrap)
    }
}

/// Quotes the first difference from the unpaired predicted text that starts most like the gold text at `gold_idx`.
fn build_unpaired_error(
    gold: &Side,
    gold_idx: usize,
    predicted: &Side,
    alignment: &TextAlignment,
) -> Error {
    fn list_visible(text: &Text) -> impl Iterator<Item = (usize, char)> {
        text.text
            .char_indices()
            .filter(|&(_, character)| !is_blank(character))
    }
    let text = &gold.texts[gold_idx];
    let count_shared = |other: &&Text| {
        let pairs = list_visible(text).zip(list_visible(other));
        pairs
            .take_while(|(ours, theirs)| ours.1 == theirs.1)
            .count()
    };
    let candidates = alignment.unpaired[1]
        .iter()
        .rev()
        .map(|&index| &predicted.texts[index]);
    let difference = candidates.max_by_key(count_shared).map_or_default(|other| {
        let shared_count = count_shared(&other);
        let [ours, theirs] = [text, other].map(|one| match list_visible(one).nth(shared_count) {
            Some((byte, _)) => format!(
                "{:?}",
                String::from_iter(one.text[byte..].chars().take(QUOTED_CHARACTERS))
            ),
            None => "its end".to_owned(),
        });
        format!(
            "; the most similar is at {}, with {theirs} in place of {ours}",
            other.location
        )
    });
    Error::UnpairedDocument {
        location: format!("{}, {}", gold.name, text.location),
        predicted: predicted.name.clone(),
        difference,
    }
}
