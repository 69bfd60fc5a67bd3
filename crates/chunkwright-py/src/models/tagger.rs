//! Whole pipelines, on the command's model files.

use std::path::PathBuf;
use std::sync::Arc;

use chunkwright::{Error, Explanation, ScoredSpan, TextSpan, TextToken};
use instances::Vocabulary;
use iob_io::{Corpus, Format, LabelOptions, OffsetUnit, ReadOptions, Sentence};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use rayon::prelude::*;

use super::corrector::Corrector;
use crate::convert::labels::{Labels, to_label_lists};
use crate::convert::location::Location;
use crate::convert::resources::ResourceFiles;
use crate::convert::tokens::Tokens;
use crate::convert::training_options::OptionValues;
use crate::errors::{to_corpus_error, to_model_error, to_pipeline_error, to_value_error};
use crate::jobs::{self, CancellationToken};
use crate::metrics::{Evaluation, to_criterion};

/// Running text has about this many bytes a token.
const BYTES_PER_TOKEN: usize = 4;

/// A span's start, end, type, text and confidence.
type Span = (usize, usize, String, String, f64);

/// The label, the explanation as text, and as JSON.
type ExplanationFields = (String, String, String);

#[pyclass(frozen, module = "chunkwright._native")]
pub struct Tagger(Arc<chunkwright::Tagger>);

/// Sentences, the names of their documents, and whether to predict their feature columns.
#[derive(FromPyObject)]
struct Input<'py>(Bound<'py, PyAny>, Bound<'py, PyAny>, bool);

/// Sentences, the names of their documents, and their labels unless the sentences have their own.
#[derive(FromPyObject)]
struct Examples<'py>(
    Bound<'py, PyAny>,
    Bound<'py, PyAny>,
    Option<Bound<'py, PyAny>>,
);

#[pymethods]
impl Tagger {
    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        // Loading can build an index in parallel, so it needs the pool, which needs its own copy.
        let bytes = bytes.to_vec();
        Self::build_in_pool(py, move |_| {
            chunkwright::Tagger::from_reader(&*bytes).map_err(to_model_error)
        })
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        self.run(py, |tagger, _| {
            Ok((tagger.to_bytes().map_err(to_model_error)?,))
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Self::build_in_pool(py, |_| {
            chunkwright::Tagger::load(path).map_err(to_pipeline_error)
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.run(py, |tagger, _| tagger.save(path).map_err(to_pipeline_error))
    }

    #[staticmethod]
    fn train(
        examples: Examples<'_>,
        options: &Bound<'_, PyDict>,
        resources: ResourceFiles,
    ) -> PyResult<Self> {
        let (values, corpus) = (OptionValues::from_dict(options)?, examples.read()?);
        Self::build_in_pool(options.py(), move |cancellation| {
            let mut choices = values.parse()?;
            choices.resources = resources.read()?;
            (choices.train(&corpus, &mut |_| cancellation.to_control_flow()))
                .map_err(to_pipeline_error)
        })
    }

    fn extend(&self, py: Python<'_>, examples: Examples<'_>) -> PyResult<Self> {
        let (tagger, corpus) = (Arc::clone(&self.0), examples.read()?);
        Self::build_in_pool(py, move |cancellation| {
            (tagger.extend(&corpus, &mut |_| cancellation.to_control_flow()))
                .map_err(to_pipeline_error)
        })
    }

    fn with_rules(&self, py: Python<'_>, corrector: &Corrector) -> PyResult<Self> {
        let (tagger, corrector) = (Arc::clone(&self.0), (*corrector.0).clone());
        Self::build_in_pool(py, move |_| {
            // Other threads may be using this one, and only its bytes can be copied.
            let copy =
                (tagger.to_bytes()).and_then(|bytes| chunkwright::Tagger::from_reader(&*bytes));
            copy.map_err(to_model_error)?
                .with_rules(corrector)
                .map_err(to_pipeline_error)
        })
    }

    fn labels<'py>(&self, py: Python<'py>, input: Input<'py>) -> PyResult<Vec<Bound<'py, PyList>>> {
        let (tokens, predicts_columns) = self.read(&input)?;
        let (corpus, mut names) = (Arc::clone(&tokens.corpus), Vocabulary::default());
        let (names, symbols) =
            self.run_sized(py, corpus.n_tokens(), move |tagger, cancellation| {
                let labels =
                    tag_in_batches(tagger, &corpus, predicts_columns, cancellation, |batch| {
                        tagger.tag(batch)
                    })?;
                let symbols = Vec::from_iter(labels.map(|label| names.intern(&label)));
                Ok((names, symbols))
            })?;
        to_label_lists(py, &names, &symbols, &tokens.sentences())
    }

    fn spans(&self, py: Python<'_>, input: Input<'_>) -> PyResult<Vec<Vec<Span>>> {
        let (tokens, predicts_columns) = self.read(&input)?;
        self.run_sized(py, tokens.corpus.n_tokens(), move |tagger, cancellation| {
            let tag = |batch: &Corpus| {
                let scored = batch.sentences().zip(tagger.tag_spans(batch)?.spans);
                Ok(scored
                    .map(|(sentence, spans)| to_token_spans(sentence, spans))
                    .collect())
            };
            let mut sentence_spans =
                tag_in_batches(tagger, &tokens.corpus, predicts_columns, cancellation, tag)?;
            let next = |&length: &usize| (length > 0).then(|| sentence_spans.next()).flatten();
            Ok(tokens
                .lengths
                .iter()
                .map(next)
                .map(Option::unwrap_or_default)
                .collect())
        })
    }

    fn text_spans(&self, texts: &Bound<'_, PyAny>) -> PyResult<Vec<Vec<Span>>> {
        let mut owned = Vec::new();
        Location::of_texts("texts").for_each(texts, "a list of texts", |location, text| {
            owned.push(location.extract_text(&text, "a text as a str")?.to_owned());
            Ok(())
        })?;
        let span = |span: TextSpan| (span.start, span.end, span.label, span.text, span.confidence);
        let size = owned.iter().map(String::len).sum::<usize>() / BYTES_PER_TOKEN;
        self.run_sized(texts.py(), size, move |tagger, cancellation| {
            let tag = |text: &String| {
                cancellation.check()?;
                let spans = tagger.tag_text(text, OffsetUnit::Characters)?;
                Ok(spans.into_iter().map(span).collect())
            };
            collect_results(owned.par_iter().map(tag).collect())
        })
    }

    fn tokenize(&self, text: &Bound<'_, PyAny>) -> PyResult<Vec<Vec<(usize, usize, String)>>> {
        let owned = Location::of_argument("text")
            .extract_text(text, "a text as a str")?
            .to_owned();
        self.run_sized(
            text.py(),
            owned.len() / BYTES_PER_TOKEN,
            move |tagger, _| {
                let sentences = tagger
                    .tokenize(&owned, OffsetUnit::Characters)
                    .map_err(to_pipeline_error)?;
                let to_tuples = |tokens: Vec<TextToken>| {
                    tokens
                        .into_iter()
                        .map(|token| (token.start, token.end, token.text))
                        .collect()
                };
                Ok(sentences.into_iter().map(to_tuples).collect())
            },
        )
    }

    fn evaluate(
        &self,
        py: Python<'_>,
        gold: &crate::convert::corpus::Corpus,
        overlap: bool,
    ) -> PyResult<Evaluation> {
        let gold = Arc::clone(&gold.0);
        self.run(py, move |tagger, _| {
            let evaluation = tagger.evaluate(&gold, to_criterion(overlap));
            Ok(evaluation.map_err(to_pipeline_error)?.into())
        })
    }

    fn explain(
        &self,
        input: Input<'_>,
        sentence: usize,
        token: usize,
    ) -> PyResult<ExplanationFields> {
        let (tokens, predicts_columns) = self.read(&input)?;
        if tokens
            .lengths
            .get(sentence)
            .is_none_or(|&length| token >= length)
        {
            let message = format!("there is no token {token} in sentence {sentence}");
            return Err(PyIndexError::new_err(message));
        }
        let sentence = tokens.lengths[..sentence]
            .iter()
            .filter(|&&length| length > 0)
            .count();
        self.run(input.0.py(), move |tagger, _| {
            let predicted = predicts_columns.then(|| tagger.predict_columns(&tokens.corpus));
            let predicted = predicted.transpose().map_err(to_pipeline_error)?;
            to_explanation_fields(tagger.explain(
                predicted.as_ref().unwrap_or(&tokens.corpus),
                sentence,
                token,
            ))
        })
    }

    /// Explains the token that holds the character at `offset`.
    fn explain_text(
        &self,
        py: Python<'_>,
        text: String,
        offset: usize,
    ) -> PyResult<ExplanationFields> {
        self.run(py, move |tagger, _| {
            let options = ReadOptions {
                format: Some(Format::Text),
                ..ReadOptions::default()
            };
            let options = tagger.read_options(&options, chunkwright::Columns::Given);
            let corpus = Corpus::from_bytes("the text", text.as_bytes(), &options);
            let corpus = corpus.map_err(to_corpus_error)?;
            let (sentence, token) = find_token(&corpus, offset).ok_or_else(|| {
                PyIndexError::new_err(format!("there is no token at character {offset}"))
            })?;
            to_explanation_fields(tagger.explain(&corpus, sentence, token))
        })
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        self.run(py, |tagger, _| Ok(tagger.summary().to_string()))
    }

    #[getter]
    fn n_columns(&self) -> usize {
        self.0.n_columns()
    }

    #[getter]
    fn n_layers(&self) -> usize {
        self.0.n_layers()
    }

    /// The columns of its training data, whether or not it reads them.
    #[getter]
    fn n_training_columns(&self) -> usize {
        let of_sources = self.0.sources().iter().map(|source| source.n_columns);
        of_sources.fold(self.0.n_columns(), usize::max)
    }
}

impl Tagger {
    fn build_in_pool(
        py: Python<'_>,
        work: impl FnOnce(&CancellationToken) -> PyResult<chunkwright::Tagger> + Send + 'static,
    ) -> PyResult<Self> {
        Ok(Self(Arc::new(jobs::run(py, work)?)))
    }

    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&chunkwright::Tagger, &CancellationToken) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        self.run_sized(py, usize::MAX, work)
    }

    fn run_sized<T: Send + 'static>(
        &self,
        py: Python<'_>,
        n_tokens: usize,
        work: impl FnOnce(&chunkwright::Tagger, &CancellationToken) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let tagger = Arc::clone(&self.0);
        jobs::run_sized(py, n_tokens, move |cancellation| {
            work(&tagger, cancellation)
        })
    }

    fn read(
        &self,
        Input(sentences, documents, predicts_columns): &Input<'_>,
    ) -> PyResult<(Tokens, bool)> {
        let tokens = Tokens::read(sentences, documents)?;
        if !predicts_columns && tokens.corpus.passages().is_empty() {
            tokens.require_columns(self.0.n_columns(), ", or pass predict_columns=True")?;
        }
        Ok((tokens, *predicts_columns))
    }
}

impl Examples<'_> {
    fn read(&self) -> PyResult<Arc<Corpus>> {
        let tokens = Tokens::read(&self.0, &self.1)?;
        let Some(labels) = &self.2 else {
            return Ok(tokens.corpus);
        };
        let labels = Labels::read("labels", labels)?;
        tokens
            .with_labels(&labels, &LabelOptions::default())
            .map(Arc::new)
    }
}

/// Applies `tag` to `corpus` in batches, checking `cancellation` before each.
fn tag_in_batches<T: Send>(
    tagger: &chunkwright::Tagger,
    corpus: &Corpus,
    predicts_columns: bool,
    cancellation: &CancellationToken,
    tag: impl Fn(&Corpus) -> Result<Vec<T>, Error> + Sync,
) -> PyResult<impl Iterator<Item = T>> {
    let tagged = chunkwright::par_map_batches(corpus, |batch| {
        cancellation.check()?;
        if predicts_columns {
            tag(&tagger.predict_columns(batch)?)
        } else {
            tag(batch)
        }
    });
    Ok(tagged.map_err(to_pipeline_error)?.into_iter().flatten())
}

/// Returns the first error by index. Rayon's own choice would depend on the thread count.
fn collect_results<T>(results: Vec<Result<T, Error>>) -> PyResult<Vec<T>> {
    Result::from_iter(results).map_err(to_pipeline_error)
}

fn to_token_spans(sentence: Sentence<'_>, spans: Vec<ScoredSpan>) -> Vec<Span> {
    let span = |span: ScoredSpan| {
        let words = Vec::from_iter((span.start..span.end).map(|idx| sentence.cell(idx, 0)));
        (
            span.start,
            span.end,
            span.label,
            words.join(" "),
            span.confidence,
        )
    };
    spans.into_iter().map(span).collect()
}

/// The sentence and token index of the character at `offset` in running text.
fn find_token(corpus: &Corpus, offset: usize) -> Option<(usize, usize)> {
    let mut tokens = corpus.passages().iter().flat_map(|passage| {
        let offsets = passage.token_offsets(OffsetUnit::Characters).into_iter();
        offsets.map(|token| passage.offset() + token.start..passage.offset() + token.end)
    });
    let token_idx = tokens.position(|token| token.contains(&offset))?;
    let mut sentences = corpus.sentences().map(Sentence::token_range).enumerate();
    let (sentence_idx, tokens) = sentences.find(|(_, tokens)| tokens.contains(&token_idx))?;
    Some((sentence_idx, token_idx - tokens.start))
}

fn to_explanation_fields(explanation: Result<Explanation, Error>) -> PyResult<ExplanationFields> {
    let explanation = explanation.map_err(to_pipeline_error)?;
    let json = serde_json::to_string(&explanation).map_err(to_value_error)?;
    Ok((explanation.label.clone(), explanation.to_string(), json))
}
