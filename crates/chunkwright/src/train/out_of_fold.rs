//! Predicting a training corpus with taggers that have not seen what they predict.

use std::borrow::Cow;

use iob_io::Corpus;
use windowing::Resources;

use super::limits;
use crate::learners::FoldGroups;
use crate::progress::report;
use crate::tagger::BaseTagger;
use crate::{Error, Observer, Recipe, unobserved};

impl Recipe {
    /// One label for each token of a labelled corpus, from the learner trained on the other folds,
    /// without correction rules.
    /// Documents stay whole if there are enough. With fewer sentences than `n_folds`, each is a fold.
    ///
    /// # Errors
    /// As for [`train_with`](Self::train_with), and if there are fewer than two sentences or folds.
    pub fn held_out(
        &self,
        corpus: &Corpus,
        resources: &Resources,
        n_folds: usize,
        observer: Observer<'_>,
    ) -> Result<Vec<String>, Error> {
        corpus.require_labels()?;
        let corpus = &*limits::split_long_sentences(corpus);
        let parts = FoldGroups::new(corpus);
        let folds = parts.folds(n_folds, self.seed)?;
        let predict = |_, train: &[usize], test: &[usize]| {
            let (train, test) = (parts.select(corpus, train)?, parts.select(corpus, test)?);
            let base = BaseTagger::train(self, &train, resources, &mut unobserved)?;
            let labels = base.tag(&test)?;
            Ok(labels.into_iter().map(Cow::into_owned).collect())
        };
        let total = Some(folds.n_folds());
        folds.par_held_out(predict, |done| report(observer, "fold", done, total))
    }
}
