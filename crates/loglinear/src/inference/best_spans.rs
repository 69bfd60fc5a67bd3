//! The probabilities of spans of the best path, from forward-backward over their neighbourhoods only.
//!
//! A token whose label is certain separates a chain into independent parts. So the tokens around a span are examined
//! outwards, until every path that avoids the best label at all of them has a negligible probability.

use std::ops::Range;

use instances::Symbol;

use crate::simd::{Block, LANES, count_blocks};
use crate::{Crf, Error, Lattice, Posterior, Workspace};

/// A neighbourhood ends once the best path leads each path that avoids it by this score, beyond the cost of the
/// two transitions by which such a path could join the best one and leave it again.
const SEPARATING_LEAD: f32 = 14.0;

impl Lattice<'_> {
    /// Sets the probability that the tokens of each of the ascending `spans` have their `labels`, which are the
    /// [best](Self::best) labels of the sentence.
    ///
    /// The probabilities agree with [`Posterior::span_probability`] to about 0.00001, and take less time.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if a span is empty or exceeds the sentence, and as for [`score`](Self::score).
    pub fn set_span_probabilities(
        &mut self,
        labels: &[Symbol],
        spans: &mut [(Range<usize>, f64)],
    ) -> Result<(), Error> {
        self.check_labels(labels)?;
        let (crf, blocks) = (self.crf, count_blocks(self.crf.n_labels()));
        let Workspace {
            scores,
            posterior: buffers,
            ..
        } = self.workspace;
        for (span, _) in &*spans {
            Error::check_index("token", span.start, span.end)?;
            Error::check_index("token", span.end - 1, labels.len())?;
        }
        let min_lead =
            SEPARATING_LEAD + 2.0 * (crf.transitions.max_weight - crf.transitions.min_weight);
        // The number of `tokens`, which run away from a span, that separate it from the rest.
        let count_context = |tokens: &mut dyn Iterator<Item = usize>| {
            let mut lead = 0.0;
            let is_required = |&token: &usize| {
                let is_required = lead < min_lead;
                if is_required {
                    lead += crf.compute_lead(&scores[token * blocks..][..blocks], labels, token);
                }
                is_required
            };
            tokens.take_while(is_required).count()
        };
        let mut remaining = spans;
        while let Some((first, _)) = remaining.first() {
            let start = first.start - count_context(&mut (0..first.start).rev());
            // Spans share a neighbourhood unless the tokens between them separate them.
            let (mut end, mut span_count) = (first.end, 0);
            for (span_idx, (span, _)) in remaining.iter().enumerate() {
                let limit = remaining
                    .get(span_idx + 1)
                    .map_or(labels.len(), |(next, _)| next.start);
                end = end.max(span.end);
                end += count_context(&mut (end..limit));
                span_count += 1;
                if end < limit {
                    break;
                }
            }
            let (group, rest) = remaining.split_at_mut(span_count);
            let posterior = Posterior::new(crf, &scores[start * blocks..end * blocks], buffers)?;
            for (span, probability) in group {
                Error::check_index("token", start, span.start + 1)?;
                *probability =
                    posterior.span_probability(span.start - start, &labels[span.clone()])?;
            }
            remaining = rest;
        }
        Ok(())
    }
}

impl Crf {
    /// A lower bound on what the best path, `labels`, gains at `token` over a path with another label there. `row` has
    /// the token's scores.
    fn compute_lead(&self, row: &[Block], labels: &[Symbol], token: usize) -> f32 {
        let label = labels[token] as usize;
        let mut rivals = [f32::NEG_INFINITY; LANES];
        for (block_idx, block) in row.iter().enumerate() {
            let own_lane = label.wrapping_sub(block_idx * LANES) as u32;
            for (lane, (rival, &score)) in (0..).zip(rivals.iter_mut().zip(block)) {
                *rival = if lane != own_lane && score > *rival {
                    score
                } else {
                    *rival
                };
            }
        }
        let rival =
            rivals.into_iter().fold(
                f32::NEG_INFINITY,
                |max, score| if score > max { score } else { max },
            );
        let transition_deficit = token.checked_sub(1).map_or(0.0, |previous| {
            self.transitions.max_weight
                - self
                    .transitions
                    .scores
                    .get(labels[previous] as usize, label)
        });
        row.as_flattened()[label] - rival - transition_deficit
    }
}
