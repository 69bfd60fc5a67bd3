//! Learning correction rules, on top of a learner or from the output of any other tagger.

use iob_io::Corpus;
use ntpc::{Corrector, Rules};
use windowing::Resources;

use crate::tagger::intern_labels;
use crate::{Error, Observer, Progress, Recipe};

/// Learns rules from `gold`'s labels and one prediction for each token, by a tagger that was not
/// trained on it.
///
/// # Errors
/// As for [`ntpc::Settings::fit`].
pub fn learn_rules(
    settings: &ntpc::Settings,
    gold: &Corpus,
    predicted: &[impl AsRef<str>],
    resources: &Resources,
) -> Result<Rules, Error> {
    let predicted = intern_labels(predicted.iter().map(AsRef::as_ref));
    Ok(settings.fit(gold, &predicted, resources)?)
}

impl Recipe {
    /// `None` if the recipe asks for no rules, or none is good enough.
    pub(crate) fn learn_corrector(
        &self,
        corpus: &Corpus,
        resources: &Resources,
        observer: Observer<'_>,
    ) -> Result<Option<Corrector>, Error> {
        let Some(settings) = &self.correction else {
            return Ok(None);
        };
        let held_out = self.held_out(corpus, resources, settings.n_folds, observer)?;
        // Built-in templates must not make the model ask for more columns than its learner does.
        let n_columns = match settings.rules.templates {
            Some(_) => corpus.n_columns(),
            None => self.features.n_columns(),
        };
        let corpus = &corpus.with_first_columns(n_columns);
        let predicted = intern_labels(held_out.iter().map(AsRef::as_ref));
        let report = |progress: ntpc::Progress| {
            observer(Progress {
                unit: "template",
                done: progress.templates_done,
                total: Some(progress.n_templates),
            })
        };
        let rules = match settings
            .rules
            .fit_private(corpus, &predicted, resources, report)
        {
            Err(ntpc::Error::Cancelled) => return Err(Error::Cancelled),
            rules => rules?,
        };
        if rules.is_empty() {
            return Ok(None);
        }
        let mut corrector = Corrector::new(rules, resources, Some(corpus))?;
        corrector.conceal_lists();
        Ok(Some(corrector))
    }
}
