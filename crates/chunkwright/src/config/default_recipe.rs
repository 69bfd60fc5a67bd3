//! The recipe for users who choose nothing.

use instances::FastMap;
use iob_io::{Corpus, Scheme, Sentence};
use loglinear::{Algorithm, Settings, Stochastic};
use windowing::{Window, is_caseless_sentence};

use crate::{Learner, Recipe};

const TOKEN_TEMPLATES: &str = include_str!("../../templates/default.txt");
const POS_TEMPLATES: &str = include_str!("../../templates/default-pos.txt");
const TEXT_TEMPLATES: &str = include_str!("../../templates/default-text.txt");
const NUMBER_TEMPLATES: &str = include_str!("../../templates/default-numbers.txt");

/// The most token and feature columns that training takes. Each gets templates, and a tagger of its own.
pub(crate) const MAX_COLUMNS: usize = 256;

/// A smaller corpus needs more passes, and cannot spare the attributes that it has only once.
const SMALL_TOKENS: usize = 5_000;

/// Without a background label, the margin makes a model less overconfident.
const PLAIN_TEMPERATURE: f64 = 1.5;

/// Training keeps a weight for each attribute and label. For each such number of tokens times
/// labels, an attribute must occur once more, which holds memory to about a gigabyte.
const CELLS_PER_COUNT: usize = 50_000_000;

/// Beside a network, attributes are dropped more often, and a missed span costs more.
const NETWORK_DROPOUT: f64 = 0.5;
const NETWORK_MISS_MARGIN: f64 = 3.5;

/// A network gets further passes over a small corpus, until it has seen this many tokens.
const NETWORK_TOKEN_VISITS: usize = 500_000;
const MAX_NETWORK_PASSES: usize = 25;

impl Recipe {
    /// An accurate recipe that needs nothing but `corpus`: a CRF over BIOES labels, trained with
    /// dropout and a margin. It depends only on the corpus's numbers of columns, labels and tokens,
    /// and on whether it has chunks and how many, case, raw text, and many spans with numbers.
    pub fn default_for(corpus: &Corpus) -> Self {
        let n_tokens = corpus.n_tokens();
        let (passes, min_count) = if n_tokens < SMALL_TOKENS {
            (30, 1)
        } else {
            (
                10,
                2 + n_tokens.saturating_mul(n_labels(corpus)) / CELLS_PER_COUNT,
            )
        };
        let mut options = Stochastic::default();
        if corpus.scheme().is_none() {
            options.temperature = PLAIN_TEMPERATURE;
        }
        let settings = Settings {
            algorithm: Algorithm::Stochastic(options),
            max_iterations: Some(passes),
            ..Settings::default()
        };
        Self {
            scheme: Some(Scheme::Bioes),
            min_count: min_count as u32,
            caseless_sentences: has_mostly_cased_sentences(corpus),
            document_pass: has_sparse_chunks(corpus),
            ..Self::new(features(corpus), Learner::Crf(settings))
        }
    }

    /// [`default_for`](Self::default_for) with a network over word vectors, which training takes from its resources.
    pub fn with_vectors_for(corpus: &Corpus) -> Self {
        let mut recipe = Self::default_for(corpus);
        recipe.network = Some(window_network::Settings::default());
        if let Learner::Crf(Settings {
            algorithm: Algorithm::Stochastic(options),
            max_iterations,
            ..
        }) = &mut recipe.learner
        {
            (options.dropout, options.miss_margin) = (NETWORK_DROPOUT, NETWORK_MISS_MARGIN);
            *max_iterations = (*max_iterations).max(Some(
                (NETWORK_TOKEN_VISITS / corpus.n_tokens().max(1)).min(MAX_NETWORK_PASSES),
            ));
        }
        recipe
    }
}

fn features(corpus: &Corpus) -> Window {
    let n_columns = corpus.n_columns();
    let mut text = Window::rich(n_columns).to_string() + TOKEN_TEMPLATES;
    if corpus.is_segmented_text() {
        text += TEXT_TEMPLATES;
        if has_numeric_spans(corpus) {
            text += NUMBER_TEMPLATES;
        }
    }
    if n_columns > 1 {
        text += POS_TEMPLATES;
    }
    text += &Window::symmetric(2..n_columns.min(MAX_COLUMNS), 1).to_string();
    text.parse()
        .expect("the built-in templates are well formed")
}

/// Whether more than a fifth of the spans have a token that starts with a digit.
fn has_numeric_spans(corpus: &Corpus) -> bool {
    let (mut span_count, mut numeric_count) = (0, 0);
    for sentence in corpus.sentences() {
        for span in sentence.spans() {
            let is_number = |token_idx| sentence.cell(token_idx, 0).starts_with(char::is_numeric);
            numeric_count += usize::from((span.start..span.end).any(is_number));
            span_count += 1;
        }
    }
    5 * numeric_count > span_count
}

/// A model of text that is mostly in one case does not rely on case anyway.
fn has_mostly_cased_sentences(corpus: &Corpus) -> bool {
    2 * corpus
        .sentences()
        .filter(|&sentence| is_caseless_sentence(sentence))
        .count()
        < corpus.n_sentences()
}

/// Whether most tokens are outside every chunk, as with entities. A syntactic chunk says little about its words elsewhere.
fn has_sparse_chunks(corpus: &Corpus) -> bool {
    let labels = corpus.sentences().flat_map(Sentence::labels);
    corpus.scheme().is_some()
        && 2 * labels.filter(|&label| label == "O").count() > corpus.n_tokens()
}

fn n_labels(corpus: &Corpus) -> usize {
    let labels = corpus.sentences().flat_map(Sentence::labels);
    FastMap::from_iter(labels.map(|label| (label, ()))).len()
}
