//! One base tagger on one task, corrected in both modes and scored.

use anyhow::Result;
use bootstrap_eval::{Bootstrap, Comparison, Score, compare};
use chunkwright::Recipe;
use iob_io::{Corpus, LabelOptions};
use ntpc::{Correction, Corrector, Counts, Mode, Rules, Settings, Templates};
use serde::Serialize;
use windowing::{Labels, Resources};

use super::base_models::BaseModel;
use super::dataset::Dataset;
use super::figures::Figures;
use crate::corpora::Split;
use crate::reproduce::{Context, evaluate_by_sentence};

/// The folds whose held-out predictions the rules are learned from. The paper does not give its n.
pub const N_FOLDS: usize = 5;
const TOP_RULES: usize = 10;

#[derive(Serialize)]
pub struct Row {
    pub language: &'static str,
    pub task: &'static str,
    pub learner: &'static str,
    pub base_model: BaseModel,
    /// The uncorrected tagger on the test set.
    pub base: Score,
    /// The paper's method.
    pub ntpc: Corrected,
    pub spans: Corrected,
    /// Only over the paper's base model.
    pub figures: Option<Figures>,
    /// The language and the task, as tables name them.
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    labels: Vec<String>,
}

#[derive(Serialize)]
pub struct Corrected {
    pub n_rules: usize,
    pub top_rules: Vec<(String, Counts)>,
    pub test: Gain,
    pub development: Option<Gain>,
}

/// The corrected score, and its F less the base tagger's.
#[derive(Serialize)]
pub struct Gain {
    pub score: Score,
    #[serde(flatten)]
    pub comparison: Comparison,
    #[serde(skip)]
    labels: Vec<String>,
}

/// A labelled corpus with a base tagger's predictions.
pub struct TaggedCorpus<'a> {
    pub corpus: &'a Corpus,
    pub predicted: Labels,
}

pub fn run(
    context: &mut Context,
    dataset: &Dataset,
    task: &'static str,
    base_model: BaseModel,
) -> Result<Row> {
    let dataset = &dataset.convert(base_model.select_scheme())?;
    let Context { stages, seed, .. } = context;
    let (Split { train, test, .. }, seed) = (&dataset.split, *seed);
    let recipe = Recipe {
        seed,
        ..base_model.build_recipe(train)?
    };
    let (learner, no_resources) = (recipe.learner.name(), &Resources::default());
    let stage_name = base_model.format_stage_name();
    let stage = |step| format!("{} {task} {stage_name} {step}", dataset.code);

    // Figure 2 needs the base model's labels for its own training data.
    let resubstitution = matches!(base_model, BaseModel::Paper { .. }).then_some(train);
    let (on_test, on_development, on_training) = stages.run(&stage("train"), |observer| {
        let tagger = recipe.train_with(train, no_resources, observer)?;
        let tag = |corpus| {
            tagger
                .tag(corpus)
                .map(|labels| Vec::from_iter(labels.into_iter().map(String::from)))
        };
        Ok((
            tag(test)?,
            dataset.development.as_ref().map(tag).transpose()?,
            resubstitution.map(tag).transpose()?,
        ))
    })?;
    let held_out = stages.run(&stage("folds"), |observer| {
        recipe.held_out(train, no_resources, N_FOLDS, observer)
    })?;
    let (held_out, test) = (
        TaggedCorpus::new(train, &held_out)?,
        TaggedCorpus::new(test, &on_test)?,
    );
    let tagged = |corpus: Option<_>, labels: Option<Vec<String>>| {
        corpus
            .zip(labels)
            .map(|(corpus, labels)| TaggedCorpus::new(corpus, &labels))
            .transpose()
    };
    let (development, resubstitution) = (
        tagged(dataset.development.as_ref(), on_development)?,
        tagged(resubstitution, on_training)?,
    );

    let bootstrap = Bootstrap {
        seed,
        ..Bootstrap::default()
    };
    let build_settings = |mode| Settings {
        templates: Some(Templates::built_in_with_word_lists(mode, train.n_columns())),
        n_folds: N_FOLDS,
        seed,
        ..Settings::new(mode)
    };
    let correct = |mode| -> Result<Corrected> {
        let corrector = held_out.learn(&build_settings(mode))?;
        let top_rules = corrector.rules().iter().take(TOP_RULES);
        Ok(Corrected {
            n_rules: corrector.rules().len(),
            top_rules: top_rules
                .map(|rule| (rule.to_string(), rule.counts().unwrap_or_default()))
                .collect(),
            test: test.compute_gain(&corrector, &bootstrap)?,
            development: development
                .as_ref()
                .map(|set| set.compute_gain(&corrector, &bootstrap))
                .transpose()?,
        })
    };
    Ok(Row {
        language: dataset.code,
        task,
        learner,
        base_model,
        title: format!("{} {task}", dataset.title),
        base: evaluate_by_sentence(test.corpus, &on_test)?
            .scores()
            .overall,
        ntpc: correct(Mode::Tokens)?,
        spans: correct(Mode::Spans)?,
        figures: resubstitution
            .map(|resubstitution| {
                Figures::new(
                    &build_settings(Mode::Tokens),
                    &held_out,
                    &resubstitution,
                    &test,
                )
            })
            .transpose()?,
        labels: on_test,
    })
}

impl Row {
    /// Each system's labels for the test set.
    pub fn predictions(&self) -> [(&str, &[String]); 3] {
        [
            ("base", &self.labels),
            ("ntpc", &self.ntpc.test.labels),
            ("spans", &self.spans.test.labels),
        ]
    }
}

impl<'a> TaggedCorpus<'a> {
    pub fn new(corpus: &'a Corpus, labels: &[impl AsRef<str>]) -> Result<Self> {
        let relabelled =
            corpus.with_labels(labels.iter().map(AsRef::as_ref), &LabelOptions::default())?;
        Ok(Self {
            corpus,
            predicted: Labels::new(&relabelled)?,
        })
    }

    /// Learns rules from these predictions, and compiles them.
    pub fn learn(&self, settings: &Settings) -> Result<Corrector> {
        self.compile(self.learn_rules(settings)?)
    }

    pub fn learn_rules(&self, settings: &Settings) -> Result<Rules> {
        Ok(settings.fit(self.corpus, &self.predicted, &Resources::default())?)
    }

    /// Compiles `rules` with the word lists of this corpus.
    pub fn compile(&self, rules: Rules) -> Result<Corrector> {
        Ok(Corrector::new(
            rules,
            &Resources::default(),
            Some(self.corpus),
        )?)
    }

    pub fn correct(&self, corrector: &Corrector) -> Result<Correction> {
        Ok(corrector.apply(self.corpus, &self.predicted)?)
    }

    /// The predictions as strings.
    pub fn names(&self) -> Vec<&str> {
        let Labels {
            vocabulary,
            symbols,
        } = &self.predicted;
        symbols
            .iter()
            .filter_map(|&symbol| vocabulary.name(symbol))
            .collect()
    }

    fn compute_gain(&self, corrector: &Corrector, bootstrap: &Bootstrap) -> Result<Gain> {
        let labels = Vec::from_iter(self.correct(corrector)?.names().map(str::to_owned));
        let (before, after) = (
            evaluate_by_sentence(self.corpus, &self.names())?,
            evaluate_by_sentence(self.corpus, &labels)?,
        );
        Ok(Gain {
            score: after.scores().overall,
            comparison: compare(&after, &before, bootstrap)?,
            labels,
        })
    }
}
