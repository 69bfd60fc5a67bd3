//! Scoring a tagger on a test set, over all layers of spans.

use bootstrap_eval::{Criterion, Evaluation, PairedDocuments, Side};
use iob_io::standoff_io::Span;
use iob_io::{Corpus, OffsetUnit};
use rayon::prelude::*;

use crate::score::evaluate_layers;
use crate::{Error, Tagger};

impl Tagger {
    /// Tags `gold` and scores the spans of all layers.
    ///
    /// If `gold` [has offsets](Corpus::has_offsets), each of its texts is tagged as running text and scored by offsets:
    /// its own tokens were cut to fit its spans, and would reveal them.
    ///
    /// # Errors
    /// As for [`tag`](Self::tag), and if `gold` has no labels.
    pub fn evaluate(&self, gold: &Corpus, criterion: Criterion) -> Result<Evaluation, Error> {
        gold.require_labels()?;
        if !gold.has_offsets() {
            return evaluate_layers(gold, &self.tag_layers(gold)?, criterion);
        }
        let mut documents = gold.to_documents();
        let tagged = documents.par_iter_mut().map(|document| {
            let spans = self
                .tag_text(&document.text, OffsetUnit::Bytes)?
                .into_iter();
            document.predicted = Some(
                spans
                    .map(|span| Span::new(span.start..span.end, span.label))
                    .collect(),
            );
            Ok(())
        });
        // Collecting all results first makes an error the earliest one, at any thread count.
        Result::<(), Error>::from_iter(Vec::from_par_iter(tagged))?;
        let paired = PairedDocuments::new(
            Side::from_gold(gold.name(), &documents)?,
            Side::from_predictions("the predictions", &documents)?,
        )?;
        Ok(paired.with_criterion(criterion).evaluate())
    }
}
