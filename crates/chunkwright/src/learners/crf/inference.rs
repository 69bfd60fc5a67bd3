//! A CRF's scores for one corpus, from which confidences and explanations are computed.

use std::ops::Range;
use std::sync::OnceLock;

use instances::{SparseRows, Symbol};
use iob_io::Corpus;
use loglinear::{Workspace, compute_row_width};
use windowing::Encoder;

use super::CrfModel;
use crate::learners::adapter::{DistributionVisitor, ExplainedToken, Inference};
use crate::learners::{LabelDistribution, loglinear_common as common, sparse};
use crate::{Error, Explanation, Lead};

/// A smaller remainder of a lead is a rounding error, and no bonus of the document pass.
const MIN_DOCUMENT_LEAD: f64 = 1e-3;

pub(super) struct CrfInference<'a> {
    model: &'a CrfModel,
    labels: Vec<Symbol>,
    /// A padded row for each token.
    scores: Vec<f32>,
    /// The network's part of `scores`; empty without a network.
    network_scores: Vec<f32>,
    /// The tokens' attributes, once an explanation has needed them.
    rows: OnceLock<SparseRows>,
}

impl<'a> CrfInference<'a> {
    pub fn new(model: &'a CrfModel, encoder: &Encoder, corpus: &Corpus) -> Result<Self, Error> {
        let batches = model.map_batches(encoder, corpus, |batch, _| {
            Ok((
                batch.labels,
                batch.scores.to_vec(),
                batch.network_scores.to_vec(),
            ))
        })?;
        let mut inference = Self {
            model,
            labels: Vec::new(),
            scores: Vec::new(),
            network_scores: Vec::new(),
            rows: OnceLock::new(),
        };
        for (labels, scores, network_scores) in batches {
            inference.labels.extend(labels);
            inference.scores.extend(scores);
            inference.network_scores.extend(network_scores);
        }
        Ok(inference)
    }

    fn get_scores(&self, tokens: Range<usize>) -> &[f32] {
        let width = compute_row_width(self.model.crf.n_labels());
        &self.scores[tokens.start * width..tokens.end * width]
    }

    /// Splits the lead of `labels[0]` over `labels[1]` at the token `row`, of which `features` is from its attributes.
    fn split_lead(&self, row: usize, labels: [Symbol; 2], features: f64) -> Lead {
        let width = compute_row_width(self.model.crf.n_labels());
        let get_lead = |scores: &[f32]| {
            let [own, other] = labels.map(|label| scores.get(row * width + label as usize));
            Some(f64::from(own? - other?))
        };
        let vectors = get_lead(&self.network_scores);
        let document =
            get_lead(&self.scores).map(|total| total - features - vectors.unwrap_or(0.0));
        Lead {
            features,
            vectors,
            document: document.filter(|lead| {
                self.model.document_pass.is_some() && lead.abs() >= MIN_DOCUMENT_LEAD
            }),
        }
    }
}

impl Inference for CrfInference<'_> {
    fn labels(&self) -> &[Symbol] {
        &self.labels
    }

    fn visit_distribution(
        &self,
        tokens: Range<usize>,
        workspace: &mut Workspace,
        visit: DistributionVisitor<'_>,
    ) -> Result<(), Error> {
        let token_count = tokens.len();
        let mut lattice = self
            .model
            .crf
            .create_lattice(self.get_scores(tokens), workspace)?;
        visit(&LabelDistribution::joint(token_count, lattice.posterior()?))
    }

    fn explain(
        &self,
        token: &ExplainedToken<'_>,
        explanation: &mut Explanation,
    ) -> Result<(), Error> {
        let Some(rival) = token.rival else {
            return Ok(());
        };
        let (crf, (earlier, choice)) = (&self.model.crf, token.split_labels(&self.labels));
        let rows = match self.rows.get() {
            Some(rows) => rows,
            None => {
                let rows = token.encoder.encode_sparse(token.corpus)?;
                self.rows.get_or_init(|| rows)
            }
        };
        let states = crf
            .state_weights()
            .explain(rows.row(token.row()), choice, Some(rival));
        let mut leads = common::name_contributions(token, states);
        let mut lead = self.split_lead(
            token.row(),
            [choice, rival],
            leads.iter().map(|lead| lead.1).sum(),
        );
        let state_count = leads.len();
        let get_weight = |(from, to): (Symbol, Symbol)| {
            f64::from(crf.transition_weights()[from as usize * crf.n_labels() + to as usize])
        };
        let before = earlier
            .last()
            .map(|&label| (-1, label, (label, choice), (label, rival)));
        let next = self.labels[token.sentence.clone()].get(token.token_idx + 1);
        let after = next.map(|&label| (1, label, (choice, label), (rival, label)));
        for (offset, label, own, other) in before.into_iter().chain(after) {
            // If the transition is forbidden, `rival` would come with another neighbouring label.
            if token.labelling.allows(Some(other.0), Some(other.1)) {
                leads.push((
                    token.name_label(offset, Some(label)),
                    get_weight(own) - get_weight(other),
                ));
            }
        }
        lead.features += leads[state_count..].iter().map(|lead| lead.1).sum::<f64>();
        explanation.lead = lead.vectors.or(lead.document).map(|_| lead);
        sparse::list_features(leads, explanation);
        Ok(())
    }
}
