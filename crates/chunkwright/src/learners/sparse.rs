//! What the adapters of learners with weighted sparse attributes share.

use std::ops::ControlFlow;

use instances::{Groups, SparseRows, Symbol};
use iob_io::{Corpus, Sentence};
use windowing::Encoder;

use super::adapter::{Adapter, LoadContext, Model, StrongestFeatures, TrainingJob};
use crate::explanation::MAX_LISTED;
use crate::label_encoder::LabelEncoder;
use crate::{Error, Explanation, Progress, WeightedFeature};

/// An encoded training corpus.
pub(super) struct SparseTask<'a> {
    pub corpus: &'a Corpus,
    pub encoder: &'a Encoder,
    /// The indices of the sentences that are repeated after those of `corpus`, without their case.
    pub caseless_copies: &'a [usize],
    pub rows: &'a SparseRows,
    pub labels: &'a [Symbol],
    pub sentences: &'a Groups,
    pub labelling: &'a LabelEncoder,
}

/// Takes the unit of progress, the number done and the most there will be.
pub(super) type Reporter<'a> =
    &'a mut dyn FnMut(&'static str, usize, Option<usize>) -> ControlFlow<()>;

/// Encodes the corpus of `job`, calls `fit`, and conceals the result.
pub(super) fn train<M: Model>(
    adapter: &dyn Adapter,
    job: TrainingJob<'_>,
    fit: impl FnOnce(&SparseTask<'_>, Reporter<'_>) -> Result<M, Error>,
) -> Result<Box<dyn Model>, Error> {
    let TrainingJob {
        recipe,
        corpus,
        provenance,
        encoder,
        labelling,
        observer,
        ..
    } = job;
    let (mut labels, caseless_copies) = (
        labelling.learn_sorted(corpus)?,
        &encoder.list_caseless_copies(corpus),
    );
    let copies = caseless_copies.iter().map(|&idx| corpus.sentence(idx));
    copies
        .clone()
        .for_each(|sentence| labels.extend_from_within(sentence.token_range()));
    let sentences = &Groups::from_lengths(corpus.sentences().chain(copies).map(Sentence::len));
    let (rows, frequencies) = &encoder.learn_private(
        corpus,
        provenance,
        recipe.make_list_folds(),
        recipe.min_count,
        recipe.learner.is_stochastic_crf(),
    )?;
    let mut is_cancelled = false;
    let model = fit(
        &SparseTask {
            corpus,
            encoder,
            caseless_copies,
            rows,
            labels: &labels,
            sentences,
            labelling,
        },
        &mut |unit, done, total| {
            let flow = observer(Progress { unit, done, total });
            is_cancelled = flow.is_break();
            flow
        },
    );
    if is_cancelled {
        return Err(Error::Cancelled);
    }
    let data = model?.conceal(encoder, frequencies)?;
    adapter.load(
        data,
        LoadContext {
            recipe,
            encoder,
            labelling,
        },
    )
}

/// Calls `tag` with the rows of a few sentences at a time, and joins the labels.
pub(super) fn decode<E: Into<Error> + Send>(
    encoder: &Encoder,
    corpus: &Corpus,
    tag: impl Fn(&SparseRows, &Groups) -> Result<Vec<Symbol>, E> + Sync,
) -> Result<Vec<Symbol>, Error> {
    let batches: Result<Vec<_>, E> = encoder.map_sparse(corpus, tag)?.into_iter().collect();
    Ok(batches.map_err(Into::into)?.concat())
}

/// Lists in `explanation` the features that add most to the chosen label's lead, and to the rival's.
pub(super) fn list_features(mut leads: Vec<(String, f64)>, explanation: &mut Explanation) {
    leads.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let select = |sign: f64| {
        let signed = leads
            .iter()
            .filter(|(_, weight)| weight * sign > 0.0)
            .take(MAX_LISTED);
        signed
            .cloned()
            .map(|(feature, weight)| WeightedFeature { feature, weight })
            .collect()
    };
    (explanation.features_for, explanation.features_against) = (select(1.0), select(-1.0));
}

/// For each label, the `count` highest of `weights`, each of which is a label, an attribute and its weight.
pub(super) fn rank_attributes(
    weights: impl IntoIterator<Item = (Symbol, Symbol, f64)>,
    encoder: &Encoder,
    labelling: &LabelEncoder,
    count: usize,
) -> StrongestFeatures {
    let mut by_label = vec![Vec::new(); labelling.vocabulary.len()];
    for (label, attribute, weight) in weights {
        by_label[label as usize].push((attribute, weight));
    }
    let rank = |weights| {
        rank_features(weights, count, |attribute| {
            encoder.attribute_name(attribute)
        })
    };
    let labels = labelling.vocabulary.names().map(str::to_owned);
    labels.zip(by_label.into_iter().map(rank)).collect()
}

/// The `count` highest positive `weights`, with the names of their features.
pub(super) fn rank_features(
    mut weights: Vec<(Symbol, f64)>,
    count: usize,
    name: impl Fn(Symbol) -> Option<String>,
) -> Vec<WeightedFeature> {
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let positive = weights.into_iter().take_while(|&(_, weight)| weight > 0.0);
    let named = positive.filter_map(|(symbol, weight)| {
        Some(WeightedFeature {
            feature: name(symbol)?,
            weight,
        })
    });
    named.take(count).collect()
}
