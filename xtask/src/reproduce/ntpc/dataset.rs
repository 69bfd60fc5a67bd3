//! The corpora of one language, in the columns and labels that the experiment reads.

use anyhow::{Result, ensure};
use iob_io::{Corpus, LabelOptions, Scheme, Tag};

use crate::corpora::Split;

/// One language's sentences: words, their parts of speech if there are any, and labels.
pub struct Dataset {
    /// The prefix of its files of predictions.
    pub code: &'static str,
    /// Its name in tables.
    pub title: &'static str,
    pub split: Split,
    pub development: Option<Corpus>,
}

impl Dataset {
    /// Keeps the tokens, their parts of speech and the outer layer of labels.
    pub fn new(
        code: &'static str,
        title: &'static str,
        split: Split,
        development: Option<Corpus>,
    ) -> Result<Self> {
        let pos_column = find_pos_column(&split.train);
        let column_count = split.train.n_columns();
        let dataset = Self {
            code,
            title,
            split,
            development,
        };
        dataset.map_corpora(|corpus| {
            let name = corpus.name();
            ensure!(
                corpus.scheme().is_some(),
                "{name} has no labels such as I-PER"
            );
            ensure!(
                corpus.n_columns() == column_count,
                "{name} has {} columns before its labels, but the training set has {column_count}",
                corpus.n_columns()
            );
            // `select` drops the source text, so that training cannot tokenise it differently.
            let words = corpus
                .select(0..corpus.n_sentences())?
                .with_first_columns(1);
            let labels = corpus.sentences().flat_map(|sentence| sentence.labels());
            let words = words.with_labels(labels, &LabelOptions::default())?;
            let Some(column) = pos_column else {
                return Ok(words);
            };
            Ok(words.with_column(
                corpus
                    .sentences()
                    .flat_map(|sentence| sentence.column(column)),
            )?)
        })
    }

    pub fn sample() -> Result<Self> {
        Self::new("sample", "Sample", Split::sample()?, None)
    }

    /// For bracketing: every entity has the type `NE`. IOB2 keeps neighbouring ones apart.
    pub fn without_types(&self) -> Result<Self> {
        self.map_corpora(|corpus| {
            let corpus = corpus.convert(Scheme::Iob2)?;
            let labels = corpus.sentences().flat_map(|sentence| sentence.labels());
            let labels = labels.map(|label| {
                Tag::parse(label)
                    .prefix()
                    .map_or("O", |prefix| if prefix.opens() { "B-NE" } else { "I-NE" })
            });
            Ok(corpus.with_labels(labels, &LabelOptions::default())?)
        })
    }

    /// The same chunks in `scheme`.
    pub fn convert(&self, scheme: Scheme) -> Result<Self> {
        self.map_corpora(|corpus| Ok(corpus.convert(scheme)?))
    }

    /// The test set as a column file, with the chunks of `labels` in its own scheme as the last column.
    pub fn format_predictions(&self, labels: &[String]) -> Result<Vec<u8>> {
        let test = &self.split.test;
        // IO cannot separate adjacent chunks, and is otherwise the same as IOB1.
        let scheme = test.scheme().filter(|&scheme| scheme != Scheme::Io);
        let labels = Vec::from_iter(test.sentences().flat_map(|sentence| {
            let spans = iob_io::spans(labels[sentence.token_range()].iter().map(String::as_str));
            scheme
                .unwrap_or(Scheme::Iob1)
                .encode(&spans, sentence.len())
        }));
        let mut content = Vec::new();
        test.write_predictions(&mut content, labels.iter().map(String::as_str))?;
        Ok(content)
    }

    /// What stages depend on besides the split.
    pub fn development_text(&self) -> Result<String> {
        let mut text = Vec::new();
        if let Some(development) = &self.development {
            development.write(&mut text)?;
        }
        Ok(String::from_utf8(text)?)
    }

    fn map_corpora(&self, transform: impl Fn(&Corpus) -> Result<Corpus>) -> Result<Self> {
        let Split { name, train, test } = &self.split;
        Ok(Self {
            split: Split {
                name: name.clone(),
                train: transform(train)?,
                test: transform(test)?,
            },
            development: self.development.as_ref().map(transform).transpose()?,
            ..*self
        })
    }
}

/// The first column after the words that does not hold lemmas, which CoNLL-2003 German has before
/// its parts of speech. A column holds lemmas if most of its cells start with their word's initial.
fn find_pos_column(corpus: &Corpus) -> Option<usize> {
    let get_initial = |cell: &str| cell.chars().flat_map(char::to_lowercase).next();
    (1..corpus.n_columns()).find(|&column| {
        let match_count = corpus
            .sentences()
            .flat_map(|sentence| sentence.column(0).zip(sentence.column(column)))
            .filter(|&(word, cell)| get_initial(word) == get_initial(cell))
            .count();
        2 * match_count <= corpus.n_tokens()
    })
}
