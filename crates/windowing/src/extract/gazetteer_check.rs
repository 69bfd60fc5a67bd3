//! Checks that each gazetteer matches the training corpus.

use iob_io::Corpus;

use crate::error::Error;
use crate::extract::Tracker;
use crate::folds::HeldOut;
use crate::resources::Resources;
use crate::template::Window;
use crate::template::source::{Source, TerminalStep};
use crate::text_file::format_excerpt;

impl Resources {
    /// Checks that each gazetteer that `window` reads has a phrase that occurs in the training `corpus`. Without
    /// one, a learner cannot give the gazetteer a weight.
    ///
    /// # Errors
    /// [`Error::UnmatchedGazetteer`] for the first that has none, and as for [`Tracker::learn`].
    pub fn check_gazetteers(&self, window: &Window, corpus: &Corpus) -> Result<(), Error> {
        for (name, gazetteer) in &self.gazetteers {
            let terminal_step = Some(TerminalStep::Gazetteer(name.clone()));
            let sources = window.sources().map(Source::value_source);
            let mut tracker = Tracker::new(
                sources.filter(|source| source.terminal_step == terminal_step),
                self,
            )?;
            let source_count = tracker.learn(corpus, None, HeldOut::default())?.len();
            // Without a match, a source's only values are padding and `not-inGaz`.
            if source_count > 0 && (0..source_count).all(|idx| tracker.table(idx).len() <= 2) {
                let first_phrase = gazetteer
                    .entries
                    .first()
                    .map(|(phrase, _)| format_excerpt(phrase));
                return Err(Error::UnmatchedGazetteer {
                    name: name.clone(),
                    corpus: corpus.name().to_owned(),
                    example: first_phrase.unwrap_or_default(),
                });
            }
        }
        Ok(())
    }
}
