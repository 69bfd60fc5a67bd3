//! The correction rules of a tagger.

use std::borrow::Cow;

use instances::Vocabulary;
use iob_io::{Corpus, Scheme, spans};
use ntpc::{Change, Correction, Corrector, Counts, Rules};
use windowing::Labels;

use crate::{Error, FiredRule, Tagger};

impl Tagger {
    /// The same tagger with more rules, which apply after any that it has. They may be written for
    /// another tag scheme.
    ///
    /// # Errors
    /// If only one of the two is for chunks.
    pub fn with_rules(mut self, mut corrector: Corrector) -> Result<Self, Error> {
        let kind = |scheme: Option<Scheme>| scheme.map_or("plain labels", |_| "chunks");
        let (rules, model) = (kind(corrector.rules().scheme()), kind(self.scheme()));
        if rules != model {
            return Err(Error::RuleKind { rules, model });
        }
        if self.base.encoder.is_concealed() {
            corrector.conceal_lists();
        }
        self.correctors.push(corrector);
        Ok(self)
    }

    /// The same tagger without correction rules.
    pub fn without_rules(mut self) -> Self {
        self.correctors.clear();
        self
    }

    /// Its sets of correction rules, in the order in which they apply.
    pub fn rules(&self) -> impl Iterator<Item = &Rules> {
        self.correctors.iter().map(Corrector::rules)
    }

    /// Applies the rules to the learner's labels.
    pub(crate) fn correct(
        &self,
        corpus: &Corpus,
        labels: &mut [Cow<'_, str>],
    ) -> Result<Vec<FiredRule>, Error> {
        let mut all_fired = Vec::new();
        for corrector in self.correctors.iter().filter(|_| corpus.n_tokens() > 0) {
            let schemes = self.scheme().zip(corrector.rules().scheme());
            let schemes = schemes.filter(|(own, theirs)| own != theirs);
            if let Some((_, theirs)) = schemes {
                convert(corpus, labels, theirs);
            }
            let correction =
                corrector.apply(corpus, &intern_labels(labels.iter().map(AsRef::as_ref)))?;
            for rule in describe_changes(corrector.rules(), &correction) {
                labels[rule.token_idx] = Cow::Owned(rule.to.clone());
                all_fired.push(rule);
            }
            if let Some((own, _)) = schemes {
                convert(corpus, labels, own);
            }
        }
        Ok(all_fired)
    }
}

pub(crate) fn describe_changes(rules: &Rules, correction: &Correction) -> Vec<FiredRule> {
    let precision = |Counts {
                         corrections,
                         errors,
                     }| {
        (f64::from(corrections) + 1.0) / (f64::from(corrections) + f64::from(errors) + 2.0)
    };
    let describe = |change: &Change| {
        let rule = rules.get(change.rule_idx)?;
        Some(FiredRule {
            token_idx: change.token_idx,
            number: change.rule_idx + 1,
            rule: rule.to_string(),
            from: correction.name(change.from).to_owned(),
            to: correction.name(change.to).to_owned(),
            confidence: rule.counts().map_or(1.0, precision),
        })
    };
    correction.changes.iter().filter_map(describe).collect()
}

fn convert(corpus: &Corpus, labels: &mut [Cow<'_, str>], scheme: Scheme) {
    for sentence in corpus.sentences() {
        let labels = &mut labels[sentence.token_range()];
        let converted = scheme.encode(&spans(labels.iter().map(AsRef::as_ref)), labels.len());
        for (label, converted) in labels.iter_mut().zip(converted) {
            *label = Cow::Owned(converted);
        }
    }
}

pub(crate) fn intern_labels<'a>(labels: impl Iterator<Item = &'a str>) -> Labels {
    let mut vocabulary = Vocabulary::default();
    let symbols = labels.map(|label| vocabulary.intern(label)).collect();
    Labels {
        vocabulary,
        symbols,
    }
}
