//! The labels that a model learns, and the way back to those of its user.

use std::borrow::Cow;
use std::sync::OnceLock;

use instances::{Symbol, Vocabulary};
use iob_io::{Corpus, Prefix, Scheme, Span, Tag, spans};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::file::stored::SchemeV1;
use crate::score::names;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LabelEncoder {
    /// The labels as the model knows them.
    pub vocabulary: Vocabulary,
    /// `None` if the labels are not chunks.
    pub schemes: Option<Schemes>,
    /// For each label, those of its type in the output scheme, so that tagging makes no strings.
    #[serde(skip)]
    outputs: OnceLock<Vec<Vec<(Prefix, String)>>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Schemes {
    #[serde(with = "SchemeV1")]
    pub learned: Scheme,
    #[serde(with = "SchemeV1")]
    pub output: Scheme,
}

impl LabelEncoder {
    pub fn new(corpus: &Corpus, learned: Option<Scheme>) -> Self {
        let schemes = corpus.scheme().map(|output| Schemes {
            learned: learned.unwrap_or(output),
            output,
        });
        Self {
            vocabulary: Vocabulary::default(),
            schemes,
            outputs: OnceLock::new(),
        }
    }

    /// Each token's label in the learned scheme. New labels join the vocabulary.
    pub fn learn(&mut self, corpus: &Corpus) -> Result<Vec<Symbol>, Error> {
        corpus.require_labels()?;
        self.outputs.take();
        let own_scheme = corpus.scheme();
        let mut symbols = Vec::with_capacity(corpus.n_tokens());
        match self.schemes {
            None if own_scheme.is_some() => {
                return Err(Error::Extension(
                    "its labels are not chunks, but the new ones are",
                ));
            }
            Some(Schemes { learned, .. }) if own_scheme != Some(learned) => {
                for sentence in corpus.sentences() {
                    if own_scheme.is_none() && sentence.labels().any(|label| label != "O") {
                        return Err(Error::Extension(
                            "its labels are chunks, but the new ones are not",
                        ));
                    }
                    let labels = learned.encode(&sentence.spans(), sentence.len());
                    symbols.extend(labels.iter().map(|label| self.vocabulary.intern(label)));
                }
            }
            _ => symbols.extend(
                corpus
                    .sentences()
                    .flat_map(|sentence| sentence.labels())
                    .map(|label| self.vocabulary.intern(label)),
            ),
        }
        if self.schemes.is_some() {
            // With it, every sentence has a well-formed labelling.
            self.vocabulary.intern("O");
        }
        Ok(symbols)
    }

    /// As [`learn`](Self::learn), but new labels are numbered `O` first and then in sorted order,
    /// so that the vocabulary does not show the order of the corpus.
    pub fn learn_sorted(&mut self, corpus: &Corpus) -> Result<Vec<Symbol>, Error> {
        let mut unsorted = self.clone();
        let symbols = unsorted.learn(corpus)?;
        let mut labels = Vec::from_iter(unsorted.vocabulary.names());
        labels.sort_unstable_by_key(|&label| (label != "O", label));
        labels
            .into_iter()
            .for_each(|label| _ = self.vocabulary.intern(label));
        self.outputs.take();
        let renumbered = Vec::from_iter(
            (unsorted.vocabulary.names()).map(|label| self.vocabulary.intern(label)),
        );
        Ok(symbols
            .into_iter()
            .map(|symbol| renumbered[symbol as usize])
            .collect())
    }

    /// A label as the model knows it.
    pub fn name(&self, label: Symbol) -> &str {
        self.vocabulary.name(label).unwrap_or_default()
    }

    /// The chunks in one sentence's labels or, if labels are plain, each that is not `O`.
    pub fn spans<'a>(&self, labels: &'a [impl AsRef<str>]) -> Vec<Span<'a>> {
        let labels = labels.iter().map(AsRef::as_ref);
        if self.schemes.is_some() {
            return spans(labels);
        }
        let labelled = labels.enumerate().filter(|&(_, kind)| kind != "O");
        let span = |(start, kind)| Span {
            start,
            end: start + 1,
            kind,
        };
        labelled.map(span).collect()
    }

    /// Whether one label may follow another. `None` is the sentence's edge.
    pub fn allows(&self, previous: Option<Symbol>, next: Option<Symbol>) -> bool {
        let name = |label: Option<Symbol>| self.vocabulary.name(label?);
        self.schemes
            .is_none_or(|schemes| schemes.learned.allows(name(previous), name(next)))
    }

    /// Appends one sentence's labels in the output scheme. With `repair`, they are made well
    /// formed even if they are in that scheme already.
    pub fn write<'a>(&'a self, symbols: &[Symbol], repair: bool, out: &mut Vec<Cow<'a, str>>) {
        let labels = names(&self.vocabulary, symbols);
        match self.schemes {
            Some(Schemes { learned, output }) if repair || learned != output => {
                let (start, outputs) = (out.len(), self.outputs(output));
                out.resize(start + symbols.len(), Cow::Borrowed("O"));
                output.for_each_prefix(&spans(labels), symbols.len(), |idx, prefix, _| {
                    for (other, label) in &outputs[symbols[idx] as usize] {
                        if *other == prefix {
                            out[start + idx] = Cow::Borrowed(label);
                        }
                    }
                });
            }
            _ => out.extend(labels.map(Cow::Borrowed)),
        }
    }

    fn outputs(&self, scheme: Scheme) -> &[Vec<(Prefix, String)>] {
        let of_label = |label| {
            let kind = Tag::parse(label).kind().unwrap_or_default();
            let prefixes = scheme.prefixes().iter();
            Vec::from_iter(prefixes.map(|&prefix| (prefix, prefix.label(kind))))
        };
        self.outputs
            .get_or_init(|| self.vocabulary.names().map(of_label).collect())
    }
}
