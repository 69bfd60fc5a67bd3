//! Adding examples or labels to a trained tagger.

use iob_io::{Corpus, LabelKind};
use ntpc::Corrector;
use windowing::Provenance;

use super::limits;
use crate::file::LazyDecoded;
use crate::learners::TrainingJob;
use crate::tagger::{BaseTagger, FeatureColumn, ReplayData, build_replay_corpus};
use crate::{Error, Observer, Source, Tagger};

/// A batch is large unless the earlier corpora have at least this many times its tokens.
const LARGE_BATCH_RATIO: usize = 3;

impl Tagger {
    /// A tagger that has also learned from `corpus`, which may bring new labels. The memory-based
    /// learner keeps all old examples. The others train on `corpus` together with generated sentences
    /// made of the old common words and chunks. The segmenter, rules and column taggers stay, and the
    /// rare text that a model of format version 1 holds is concealed.
    ///
    /// # Errors
    /// As for [`Recipe::train_with`](crate::Recipe::train_with), and if only one of the two has chunks.
    pub fn extend(&self, corpus: &Corpus, observer: Observer<'_>) -> Result<Self, Error> {
        limits::check(corpus)?;
        let corpus = &corpus.resegment(&self.segmenter)?;
        let source = Source::of(corpus);
        let corpus = &self.ensure_feature_columns(corpus)?;
        let corpus = &*limits::split_long_sentences(corpus);
        let (mut base, mut replays) = (self.base.clone(), self.replays.clone());
        let (n_columns, seed) = (base.n_columns(), self.recipe().seed);
        let kind = self
            .scheme()
            .map_or(LabelKind::Plain, |_| LabelKind::Chunks);
        let sizes = self.sources().iter().map(|source| source.n_tokens);
        let is_large_batch =
            corpus.n_tokens() > sizes.fold(0, usize::saturating_add) / LARGE_BATCH_RATIO;
        if base.needs_replay() {
            // Once mixed with the old ones, labels of the wrong kind would no longer show.
            base.labelling.clone().learn(corpus)?;
            for old in replays.iter_mut().filter(|_| !base.encoder.is_concealed()) {
                *old = LazyDecoded::new(&old.decode()?.conceal(&base.encoder, kind, seed)?)?;
            }
            let (examples, provenance) =
                build_replay_corpus(&replays, corpus, n_columns, kind, seed)?;
            // Each old chunk comes again, and must be held out of the lists as a new one is.
            base.encoder.clear_training_lexicons();
            base.retrain(&examples, &provenance, is_large_batch, observer)?;
            // The generated sentences have only the common chunks; the old lists have the rare ones too.
            base.encoder.extend_lists(&self.base.encoder, corpus)?;
        } else {
            base.retrain(corpus, &Provenance::new(corpus), is_large_batch, observer)?;
        }
        replays.extend(base.build_replay_data(corpus)?);
        let mut correctors = self.correctors.clone();
        correctors.iter_mut().for_each(Corrector::conceal_lists);
        Ok(Self {
            sources: [self.sources(), &[source]].concat(),
            base,
            replays,
            correctors,
            segmenter: self.segmenter.clone(),
            inner_layers: self.learn_inner_layers(&self.inner_layers, corpus, None, observer)?,
            columns: Result::from_iter(self.columns.iter().map(FeatureColumn::to_concealed))?,
        })
    }
}

impl BaseTagger {
    /// What it must remember of a training corpus, unless it keeps the examples themselves.
    pub fn build_replay_data(
        &self,
        corpus: &Corpus,
    ) -> Result<Option<LazyDecoded<ReplayData>>, Error> {
        let replay =
            (self.needs_replay()).then(|| ReplayData::new(corpus, &self.encoder, |_| true));
        Ok(replay.as_ref().map(LazyDecoded::new).transpose()?)
    }

    fn needs_replay(&self) -> bool {
        !self.recipe.learner.adapter().keeps_examples()
    }

    fn retrain(
        &mut self,
        corpus: &Corpus,
        provenance: &Provenance,
        is_large_batch: bool,
        observer: Observer<'_>,
    ) -> Result<(), Error> {
        let model = self.recipe.learner.adapter().train(TrainingJob {
            recipe: &self.recipe,
            corpus,
            provenance,
            encoder: &mut self.encoder,
            labelling: &mut self.labelling,
            vectors: None,
            earlier: Some(&*self.model),
            is_large_batch,
            observer,
        })?;
        self.model = model.into();
        Ok(())
    }

    fn n_columns(&self) -> usize {
        self.encoder.window().n_columns().max(1)
    }
}
