//! The adapter of boosted stumps, used from left to right.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use adaboost_mh::{Tagger, TaggerSettings, Tagging, Term};
use instances::{SparseRows, Symbol};
use iob_io::Corpus;
use loglinear::Workspace;
use windowing::{Encoder, Frequencies, Resources, Window, sentence_groups};

use super::adapter::{
    Adapter, DistributionVisitor, ExplainedToken, Inference, LoadContext, Model, ModelData,
    OTHER_LEARNER, StrongestFeatures, TrainingJob, TuningPlan,
};
use super::confidence::LabelDistribution;
use super::sparse;
use crate::label_encoder::LabelEncoder;
use crate::{Choices, Error, Explanation, Learner, Observer, Recipe};

/// What tuning multiplies the number of rounds by. The first wins ties.
const ROUND_FACTORS: [f64; 4] = [1.0, 0.5, 2.0, 4.0];

struct BoostInference<'a> {
    tagger: &'a Tagger,
    rows: SparseRows,
    tagging: Tagging,
}

impl Adapter for TaggerSettings {
    fn name(&self) -> &'static str {
        "boost"
    }

    fn list_options(&self) -> Vec<&'static str> {
        vec!["min_count", "history", "rounds"]
    }

    fn make_recipe(&self, choices: &Choices, corpus: &Corpus) -> Result<Recipe, Error> {
        let mut settings = *self;
        settings.history = choices.history.unwrap_or(settings.history);
        settings.boosting.rounds = choices.rounds.unwrap_or(settings.boosting.rounds);
        let window = match &choices.features {
            Some(features) => features.to_window(corpus.n_columns()),
            None => select_default_templates(corpus.n_columns())?,
        };
        Ok(Recipe::new(window, Learner::Boost(settings)))
    }

    fn write_settings(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} rounds, history {}",
            self.boosting.rounds, self.history
        )
    }

    fn tune(
        &self,
        _: &Recipe,
        _: &Corpus,
        _: &Resources,
        _: Observer<'_>,
    ) -> Result<TuningPlan, Error> {
        let candidates = ROUND_FACTORS.map(|factor| {
            let mut settings = *self;
            settings.boosting.rounds = (settings.boosting.rounds as f64 * factor).ceil() as usize;
            (Learner::Boost(settings), Learner::Boost(settings))
        });
        Ok(TuningPlan::Grid(candidates.into()))
    }

    fn train(&self, job: TrainingJob<'_>) -> Result<Box<dyn Model>, Error> {
        // Boosting always starts cold, so the attributes of an earlier model are dropped.
        job.encoder.retain_attributes(|_| false);
        sparse::train(self, job, |task, report| {
            let report = |progress: adaboost_mh::Progress| {
                report("round", progress.round, Some(self.boosting.rounds))
            };
            let label_count = task.labelling.vocabulary.len();
            Ok(self.fit_with(task.rows, task.labels, label_count, task.sentences, report)?)
        })
    }

    fn load(&self, data: ModelData, context: LoadContext<'_>) -> Result<Box<dyn Model>, Error> {
        let ModelData::Boost(tagger) = data else {
            return Err(OTHER_LEARNER);
        };
        Ok(Box::new(
            match context.find_allowed_transitions(tagger.model().n_labels())? {
                Some(allowed) => tagger.with_allowed(allowed)?,
                None => tagger,
            },
        ))
    }
}

impl Model for Tagger {
    fn decode(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Vec<Symbol>, Error> {
        sparse::decode(encoder, corpus, |rows, sentences| self.tag(rows, sentences))
    }

    fn infer(&self, encoder: &Encoder, corpus: &Corpus) -> Result<Box<dyn Inference + '_>, Error> {
        let rows = encoder.encode_sparse(corpus)?;
        let tagging = self.tag_with_scores(&rows, &sentence_groups(corpus))?;
        Ok(Box::new(BoostInference {
            tagger: self,
            rows,
            tagging,
        }))
    }

    fn to_data(&self) -> ModelData {
        ModelData::Boost(self.clone())
    }

    fn conceal(
        &self,
        encoder: &mut Encoder,
        frequencies: &Frequencies,
    ) -> Result<ModelData, Error> {
        let tested = list_tested_attributes(self);
        let order = encoder.conceal(frequencies, |attribute| tested.contains(&attribute));
        Ok(ModelData::Boost(self.select_attributes(&order)?))
    }

    fn find_strongest_features(
        &self,
        encoder: &Encoder,
        labelling: &LabelEncoder,
        count: usize,
    ) -> StrongestFeatures {
        let weights = list_tested_attributes(self)
            .into_iter()
            .flat_map(|attribute| {
                let scores = self.model().contribution(attribute).unwrap_or_default();
                (0..)
                    .zip(scores)
                    .map(move |(label, &score)| (label, attribute, score))
            });
        sparse::rank_attributes(weights, encoder, labelling, count)
    }
}

impl Inference for BoostInference<'_> {
    fn labels(&self) -> &[Symbol] {
        &self.tagging.labels
    }

    fn visit_distribution(
        &self,
        tokens: Range<usize>,
        _: &mut Workspace,
        visit: DistributionVisitor<'_>,
    ) -> Result<(), Error> {
        let label_count = self.tagger.model().n_labels();
        let scores = &self.tagging.scores[tokens.start * label_count..tokens.end * label_count];
        visit(&LabelDistribution::independent(
            scores
                .chunks(label_count)
                .map(adaboost_mh::probabilities)
                .collect(),
        ))
    }

    fn explain(
        &self,
        token: &ExplainedToken<'_>,
        explanation: &mut Explanation,
    ) -> Result<(), Error> {
        let Some(rival) = token.rival else {
            return Ok(());
        };
        let (earlier, choice) = token.split_labels(self.labels());
        let compute_lead = |scores: &[f64]| scores[choice as usize] - scores[rival as usize];
        let mut leads = vec![("bias".to_owned(), compute_lead(self.tagger.model().bias()))];
        for (term, scores) in self.tagger.explain(self.rows.row(token.row()), earlier)? {
            let name = match term {
                Term::Attribute(attribute) => token.name_attribute(attribute),
                Term::Label { distance, label } => token.name_label(-(distance as isize), label),
                Term::LabelPair(first, last) => format!(
                    "{} {}",
                    token.name_label(-2, first),
                    token.name_label(-1, last)
                ),
            };
            leads.push((name, compute_lead(scores)));
        }
        sparse::list_features(leads, explanation);
        Ok(())
    }
}

/// The attributes of rows, as opposed to earlier labels, that a stump tests.
fn list_tested_attributes(tagger: &Tagger) -> BTreeSet<Symbol> {
    let attributes = tagger.model().stumps().iter().map(|stump| stump.attribute);
    attributes
        .filter(|&one| matches!(tagger.term(one), Some(Term::Attribute(_))))
        .collect()
}

/// The default templates that read at most `n_columns` columns.
fn select_default_templates(n_columns: usize) -> Result<Window, Error> {
    let all: Window = include_str!("../../templates/boost.txt").parse()?;
    Ok(all.select_for_columns(n_columns))
}
