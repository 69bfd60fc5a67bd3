//! Splits very long sentences, such as a whole file without sentence breaks.

use std::borrow::Cow;

use crate::{Corpus, LabelKind, Sentence};

impl Corpus {
    /// The same tokens and labels, with each sentence of more than `max_tokens` split into sentences
    /// of about `part_tokens`. No split falls inside a chunk. Borrows `self` if no sentence is too long.
    pub fn split_long_sentences(&self, max_tokens: usize, part_tokens: usize) -> Cow<'_, Self> {
        if self
            .sentences()
            .all(|sentence| sentence.len() <= max_tokens)
        {
            return Cow::Borrowed(self);
        }
        let mut bounds = vec![0];
        for sentence in self.sentences() {
            if sentence.len() > max_tokens {
                bounds.extend(self.find_cuts(sentence, part_tokens.max(1)));
            }
            bounds.push(sentence.token_range().end);
        }
        // The scheme is detected on the whole sentences, and the copy keeps it.
        _ = self.scheme();
        let mut split = self.clone();
        for marker in &mut split.markers {
            *marker = bounds.partition_point(|&bound| bound < self.bounds[*marker]);
        }
        split.bounds = bounds;
        Cow::Owned(split)
    }

    /// The corpus's token indices at which new sentences start within `sentence`.
    fn find_cuts(&self, sentence: Sentence<'_>, part_tokens: usize) -> Vec<usize> {
        let has_chunks = self.label_kind == Some(LabelKind::Chunks);
        let spans = if has_chunks {
            sentence.spans()
        } else {
            Vec::new()
        };
        let (mut cuts, mut cut) = (Vec::new(), 0);
        loop {
            cut += part_tokens;
            let next_span = spans.get(spans.partition_point(|span| span.end <= cut));
            cut = next_span
                .filter(|span| span.start < cut)
                .map_or(cut, |span| span.end);
            if cut >= sentence.len() {
                return cuts;
            }
            cuts.push(sentence.token_range().start + cut);
        }
    }
}
