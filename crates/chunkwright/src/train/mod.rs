//! From choices and a corpus to a tagger.

mod choices;
mod incremental;
mod layers;
mod limits;
mod out_of_fold;
mod rules;
mod segmentation;
mod tuning;

use iob_io::Corpus;
use windowing::Resources;

pub use self::rules::learn_rules;
use self::segmentation::SegmentedCorpus;
use crate::tagger::BaseTagger;
use crate::{Error, Observer, Recipe, Source, Tagger, unobserved};

impl Recipe {
    /// Trains a tagger, on all of rayon's threads. It first fits a [segmenter](Tagger::segmenter) to `corpus`, and
    /// cuts raw text again with that.
    ///
    /// # Errors
    /// If the corpus has no labels or lacks a column that the features read, or a setting is out
    /// of range.
    pub fn train(&self, corpus: &Corpus) -> Result<Tagger, Error> {
        self.train_with(corpus, &Resources::default(), &mut unobserved)
    }

    /// [`train`](Self::train) with the gazetteers and clusters that the features name, and progress.
    ///
    /// # Errors
    /// As for `train`, and if a resource is missing or the observer cancels.
    pub fn train_with(
        &self,
        corpus: &Corpus,
        resources: &Resources,
        observer: Observer<'_>,
    ) -> Result<Tagger, Error> {
        self.train_segmented(&SegmentedCorpus::fit(corpus, resources)?, observer)
    }

    fn train_segmented(
        &self,
        segmented: &SegmentedCorpus<'_>,
        observer: Observer<'_>,
    ) -> Result<Tagger, Error> {
        let (corpus, resources) = (&*segmented.corpus, &*segmented.resources);
        let source = Source::of(corpus);
        let corpus = &*limits::split_long_sentences(corpus);
        let base = BaseTagger::train(self, corpus, resources, observer)?;
        let corrector = self.learn_corrector(corpus, resources, observer)?;
        let mut tagger = Tagger {
            sources: vec![source],
            replays: Vec::from_iter(base.build_replay_data(corpus)?),
            base,
            correctors: Vec::from_iter(corrector),
            columns: Vec::new(),
            segmenter: segmented.segmenter.clone(),
            inner_layers: Vec::new(),
        };
        tagger.columns = tagger.learn_columns(corpus, observer)?;
        tagger.inner_layers = tagger.learn_inner_layers(&[], corpus, Some(resources), observer)?;
        Ok(tagger)
    }
}
