//! Scoring one corpus against another.

use iob_io::{Alignment, Corpus, LabelKind, LabelOptions, Scheme, align};

use crate::bootstrap::Bootstrap;
use crate::documents::PairedDocuments;
use crate::error::Error;
use crate::evaluation::{Evaluation, list_inner_spans};
use crate::matching::Criterion;
use crate::summary::{Contrast, Summary};
use crate::units::Partition;

/// Aligned gold and predicted corpora, with their scoring mode.
#[derive(Clone, Debug)]
pub struct Paired {
    gold: Corpus,
    predicted: Corpus,
    /// The gold scheme and the predicted scheme; `None` for plain labels.
    schemes: Option<[Scheme; 2]>,
    is_strict: bool,
    criterion: Criterion,
    ignores_documents: bool,
}

impl Paired {
    /// Pairs two corpora, to be counted as conlleval does or, if they have plain labels, by tokens.
    ///
    /// # Errors
    /// If they do not [`align`].
    pub fn new(
        gold: Corpus,
        predicted: Corpus,
        alignment: Alignment,
    ) -> Result<Self, iob_io::Error> {
        align(gold, predicted, alignment).map(Self::from_aligned)
    }

    /// Pairs the last two columns of one corpus.
    ///
    /// # Errors
    /// As for [`Corpus::split_predictions`].
    pub fn from_columns(corpus: Corpus, options: &LabelOptions) -> Result<Self, iob_io::Error> {
        corpus.split_predictions(options).map(Self::from_aligned)
    }

    /// Whether to leave out the chunks that break their side's scheme.
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// When a predicted chunk is correct.
    #[must_use]
    pub fn with_criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }
    }

    /// Scores only the outermost layer of each side.
    #[must_use]
    pub fn without_inner_layers(self) -> Self {
        Self {
            gold: self.gold.without_inner_layers(),
            predicted: self.predicted.without_inner_layers(),
            ..self
        }
    }

    /// Whether to resample sentences even if a corpus marks enough documents.
    #[must_use]
    pub fn ignore_documents(self, ignores_documents: bool) -> Self {
        Self {
            ignores_documents,
            ..self
        }
    }

    /// Uses `scheme` for both sides instead of the detected schemes. It has no effect on plain labels.
    #[must_use]
    pub fn with_scheme(self, scheme: Scheme) -> Self {
        Self {
            schemes: self.schemes.map(|_| [scheme; 2]),
            ..self
        }
    }

    /// The gold corpus.
    pub fn gold(&self) -> &Corpus {
        &self.gold
    }

    /// The predicted corpus.
    pub fn predicted(&self) -> &Corpus {
        &self.predicted
    }

    /// The same spans and settings as documents, for comparison with a system that is scored by offsets.
    ///
    /// # Errors
    /// If the two corpora were aligned by position and have different tokens.
    pub fn to_documents(&self) -> Result<PairedDocuments, Error> {
        let paired = PairedDocuments::from_corpora(&self.gold, &self.predicted)?;
        Ok(paired
            .with_criterion(self.criterion)
            .ignore_documents(self.ignores_documents))
    }

    /// The counts of each sentence, with the documents of a corpus that marks at least
    /// [`MIN_DOCUMENT_COUNT`](crate::MIN_DOCUMENT_COUNT). If both do, those of the one that marks fewer.
    pub fn evaluate(&self) -> Evaluation {
        let mut evaluation = self.create_evaluation().with_criterion(self.criterion);
        for (gold, predicted) in self.gold.sentences().zip(self.predicted.sentences()) {
            evaluation
                .add_nested(gold, predicted.labels(), list_inner_spans(predicted))
                .expect("aligned sentences have equal lengths");
        }
        if !self.ignores_documents {
            let candidates = [&self.gold, &self.predicted].map(list_document_ids);
            let partition = Partition::select(&evaluation, candidates.iter().map(Vec::as_slice));
            evaluation.document_ids = partition.into_document_ids();
        }
        evaluation
    }

    /// The scores overall and by type, with intervals if `bootstrap` is given.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn summary(&self, bootstrap: Option<&Bootstrap>) -> Result<Summary, Error> {
        self.evaluate().summarise(bootstrap)
    }

    /// Tests the difference between this system's score and that of `other`.
    ///
    /// # Errors
    /// If their gold labels differ, they are counted in different ways, or a setting is out of range.
    pub fn contrast(&self, other: &Self, bootstrap: &Bootstrap) -> Result<Contrast, Error> {
        self.check_same_gold(other)?;
        Contrast::new(&self.evaluate(), &other.evaluate(), bootstrap)
    }

    pub(crate) fn create_evaluation(&self) -> Evaluation {
        match self.schemes {
            None => Evaluation::per_token(),
            Some([gold, predicted]) if self.is_strict => Evaluation::strict(gold, predicted),
            Some([gold, predicted]) => Evaluation::lenient(gold, predicted),
        }
    }

    fn from_aligned((gold, predicted): (Corpus, Corpus)) -> Self {
        let has_chunks = [&gold, &predicted]
            .iter()
            .all(|side| side.label_kind() == Some(LabelKind::Chunks));
        let (first, second) = (gold.scheme(), predicted.scheme());
        // A side without a chunk fits any scheme.
        let schemes =
            [first.or(second), second.or(first)].map(|scheme| scheme.unwrap_or(Scheme::Iob2));
        Self {
            gold,
            predicted,
            schemes: has_chunks.then_some(schemes),
            is_strict: false,
            criterion: Criterion::Exact,
            ignores_documents: false,
        }
    }

    fn check_same_gold(&self, other: &Self) -> Result<(), Error> {
        let sides = [&self.gold, &other.gold];
        let differs = |&index: &usize| {
            let [ours, theirs] =
                sides.map(|gold| (index < gold.n_sentences()).then(|| gold.sentence(index)));
            ours.zip(theirs).is_none_or(|(ours, theirs)| {
                !ours.column(0).eq(theirs.column(0)) || ours.all_spans() != theirs.all_spans()
            })
        };
        let Some(index) = (0..self.gold.n_sentences().max(other.gold.n_sentences())).find(differs)
        else {
            return Ok(());
        };
        Err(Error::DifferentTestSets(sides.map(
            |gold| match gold.sentences().nth(index) {
                Some(sentence) => format!("{}, line {}", gold.name(), sentence.line(0)),
                None => format!("the end of {}", gold.name()),
            },
        )))
    }
}

/// The document index of each sentence.
fn list_document_ids(corpus: &Corpus) -> Vec<usize> {
    let documents = corpus.marked_documents().enumerate();
    documents
        .flat_map(|(document_idx, sentences)| sentences.map(move |_| document_idx))
        .collect()
}
