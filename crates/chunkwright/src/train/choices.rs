//! From a user's choices to a recipe, for every front end alike.

use std::borrow::Cow;

use iob_io::Corpus;
use windowing::Window;

use super::limits;
use super::segmentation::SegmentedCorpus;
use crate::config::{make_option_error, parse_optional_name};
use crate::learners::{Adapter, list_learners};
use crate::{Choices, Error, Learner, Observer, Recipe, TRAINING_OPTIONS, Tagger};

/// The templates for a gazetteer and for a cluster table that no template names. Prefixes cut
/// Brown paths.
const GAZETTEER: &str = "@_-1\n@_0\n@_1\nlower.@_0\n";
const CLUSTERS: &str = "@_-1\n@_0\n@_1\nlower.@_0\n@.prefix4_0\n@.prefix6_0\n@.prefix10_0\n";

const VECTOR_TEMPLATES: &str = include_str!("../../templates/vector-classes.txt");

impl Choices {
    /// The recipe for `corpus`, before any tuning.
    ///
    /// # Errors
    /// [`Error::Choice`] for an unknown name or an option that does not suit the learner.
    pub fn recipe(&self, corpus: &Corpus) -> Result<Recipe, Error> {
        let learners = list_learners().map(|learner| (learner.name(), learner));
        let learner = parse_optional_name("learner", &self.learner, &learners)?;
        let adapter = learner.as_ref().unwrap_or(&learners[0].1).adapter();
        self.check_options_apply(&*adapter)?;
        let mut recipe = adapter.make_recipe(self, corpus)?;
        recipe.features = self.with_resources(recipe.features, recipe.network.is_some())?;
        recipe.scheme = self.scheme.or(recipe.scheme);
        recipe.min_count = self.min_count.unwrap_or(recipe.min_count);
        recipe.seed = self.seed;
        recipe.column_taggers = !self.no_column_taggers;
        recipe.correction = self.correction.clone().or(recipe.correction);
        if let Some(correction) = &mut recipe.correction {
            correction.rules.seed = self.seed;
            if correction.n_folds < 2 {
                return Err(make_option_error(
                    "folds",
                    "rules need held-out predictions",
                    "2 or more",
                ));
            }
        }
        Ok(recipe)
    }

    /// Tunes the [`recipe`](Self::recipe) if that was asked for, and trains it.
    ///
    /// # Errors
    /// As for `recipe` and [`Recipe::train_with`], and [`Error::Limit`] for a corpus with too many
    /// labels or columns. A gazetteer with no phrase that occurs in `corpus` is an error too.
    pub fn train(&self, corpus: &Corpus, observer: Observer<'_>) -> Result<Tagger, Error> {
        limits::check(corpus)?;
        let mut recipe = self.recipe(corpus)?;
        let mut segmented = SegmentedCorpus::fit(corpus, &self.resources)?;
        if self.flat {
            segmented.corpus = Cow::Owned(segmented.corpus.into_owned().without_inner_layers());
        }
        let (corpus, resources) = (&*segmented.corpus, &*segmented.resources);
        resources.check_gazetteers(&recipe.features, corpus)?;
        if self.tune {
            recipe.learner = recipe.tune(corpus, resources, observer)?.settings;
        }
        recipe.train_segmented(&segmented, observer)
    }

    /// Rejects an option that `adapter`'s learner does not take.
    fn check_options_apply(&self, adapter: &dyn Adapter) -> Result<(), Error> {
        let mut given = TRAINING_OPTIONS
            .iter()
            .filter(|option| option.is_given(self));
        let Some(option) = given.find(|option| !adapter.list_options().contains(&option.keyword))
        else {
            return Ok(());
        };
        let mut owners = Vec::from(list_learners());
        owners.retain(|learner| learner.adapter().list_options().contains(&option.keyword));
        let owners = Vec::from_iter(owners.iter().map(Learner::name)).join(" or ");
        let message = format!("{} is not a setting of {}", option.name(), adapter.name());
        Err(make_option_error("learner", message, owners))
    }

    /// `window`, with templates for each gazetteer and cluster table that nothing reads yet, and for word vectors unless
    /// the recipe `has_network`.
    fn with_resources(&self, window: Window, has_network: bool) -> Result<Window, Error> {
        let mut text = window.to_string();
        let of_rules = self
            .correction
            .as_ref()
            .and_then(|settings| settings.rules.templates.as_ref());
        let of_rules = of_rules.map(ToString::to_string).unwrap_or_default();
        let gazetteers = self
            .resources
            .gazetteers
            .keys()
            .map(|name| ("gazetteer", "gazetteer", name, GAZETTEER));
        let clusters = self
            .resources
            .clusters
            .keys()
            .map(|name| ("clusters", "cluster", name, CLUSTERS));
        for (option, step, name, templates) in gazetteers.chain(clusters) {
            let step = format!("{step}({name})");
            if step.parse::<windowing::Source>().is_err() {
                let message = format!("a template cannot name {name:?}");
                return Err(make_option_error(
                    option,
                    message,
                    "a name of letters and digits",
                ));
            }
            if !text.contains(&step) && !of_rules.contains(&step) {
                text += &templates.replace('@', &step);
            }
        }
        if self.resources.vectors.is_some() && !has_network && !text.contains("vectorclass") {
            text += VECTOR_TEMPLATES;
        }
        Ok(text.parse()?)
    }
}
