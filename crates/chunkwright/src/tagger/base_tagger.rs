//! Features, a trained learner and its labels: a tagger without rules or column taggers.

use std::borrow::Cow;
use std::sync::Arc;

use instances::Symbol;
use iob_io::{Corpus, CorpusBuilder};
use serde::Deserialize;
use windowing::{Encoder, HeldOut, Provenance, Resources};

use super::batches::par_map_batches;
use super::stored::BaseTaggerV2;
use crate::label_encoder::LabelEncoder;
use crate::learners::{Inference, LoadContext, Model, ModelData, TrainingJob};
use crate::{Error, Observer, Recipe};

#[derive(Clone, Deserialize)]
#[serde(try_from = "BaseTaggerV2")]
pub(crate) struct BaseTagger {
    pub recipe: Recipe,
    pub labelling: LabelEncoder,
    pub encoder: Encoder,
    pub model: Arc<dyn Model>,
}

impl BaseTagger {
    pub fn train(
        recipe: &Recipe,
        corpus: &Corpus,
        resources: &Resources,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        let mut encoder = Encoder::new(&recipe.features, resources)?.with_caseless_sentences(
            recipe.caseless_sentences && !recipe.learner.adapter().keeps_examples(),
        );
        let mut labelling = LabelEncoder::new(corpus, recipe.scheme);
        let model = recipe.learner.adapter().train(TrainingJob {
            recipe,
            corpus,
            provenance: &Provenance::new(corpus),
            encoder: &mut encoder,
            labelling: &mut labelling,
            vectors: resources.vectors.as_ref(),
            earlier: None,
            is_large_batch: false,
            observer,
        })?;
        Ok(Self {
            recipe: recipe.clone(),
            labelling,
            encoder,
            model: model.into(),
        })
    }

    /// A copy that holds every value as a hash, for a tagger whose corpus is no longer known.
    pub fn to_concealed(&self) -> Result<Self, Error> {
        let (mut encoder, empty) = (self.encoder.clone(), CorpusBuilder::new("").finish()?);
        let (_, frequencies) =
            encoder.learn_private(&empty, &Provenance::default(), HeldOut::default(), 1, false)?;
        let data = self.model.conceal(&mut encoder, &frequencies)?;
        Self::from_parts(self.recipe.clone(), self.labelling.clone(), encoder, data)
    }

    /// Checks that the parts fit, since they may come from a file.
    pub fn from_parts(
        recipe: Recipe,
        labelling: LabelEncoder,
        encoder: Encoder,
        data: ModelData,
    ) -> Result<Self, Error> {
        let context = LoadContext {
            recipe: &recipe,
            encoder: &encoder,
            labelling: &labelling,
        };
        let model = recipe.learner.adapter().load(data, context)?.into();
        Ok(Self {
            recipe,
            labelling,
            encoder,
            model,
        })
    }

    pub fn infer(&self, corpus: &Corpus) -> Result<Box<dyn Inference + '_>, Error> {
        self.model.infer(&self.encoder, corpus)
    }

    pub fn tag(&self, corpus: &Corpus) -> Result<Vec<Cow<'_, str>>, Error> {
        let steps = par_map_batches(corpus, |step| self.model.decode(&self.encoder, step))?;
        Ok(self.write(corpus, &steps.concat()))
    }

    /// The model's labels in the scheme of the training corpus.
    pub fn write(&self, corpus: &Corpus, symbols: &[Symbol]) -> Vec<Cow<'_, str>> {
        let repair = self.recipe.well_formed && self.model.needs_repair();
        let mut labels = Vec::with_capacity(symbols.len());
        for sentence in corpus.sentences() {
            self.labelling
                .write(&symbols[sentence.token_range()], repair, &mut labels);
        }
        labels
    }
}
