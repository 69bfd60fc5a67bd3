//! Joint decoding: the well-formed labelling that agrees best with every token's whole distribution
//! over n-grams.

mod candidates;
mod lattice;
mod posterior;
mod settings;

use instances::{Allowed, Groups, Symbol};

use self::lattice::Lattice;
pub use self::posterior::Posterior;
pub use self::settings::ViterbiSettings;
use crate::Error;
use crate::error::{check_length, check_table};

/// The most labels of an n-gram that a [`Decoder`] compares. Of a longer one it takes the middle part.
pub const MAX_DECODER_ORDER: usize = 7;

/// The most labellings of one window that a [`Decoder`] scores. Past it, the candidates with the
/// least weight are dropped. With the default settings that happens only for n above 5.
pub const MAX_WINDOW_LABELLINGS: usize = 3125;

/// One token's n-gram classes, each with a weight such as its votes or its probability. The weights
/// need not add up to 1.
pub type Distribution = Vec<(Symbol, f64)>;

/// Stands for a label at a position outside the sentence.
const EDGE: Symbol = Symbol::MAX;

/// Pads a unigram to a trigram, and matches every label.
const WILDCARD: Symbol = Symbol::MAX - 1;

/// Decodes sentences from [`Distribution`]s over a fixed table of n-gram classes.
#[derive(Clone, Debug)]
pub struct Decoder {
    settings: ViterbiSettings,
    /// The number of positions in a window. It is at least 3, so that a window holds a transition.
    order: usize,
    /// `order` entries for each class: a label, [`EDGE`] or [`WILDCARD`].
    table: Vec<Symbol>,
    allowed: Allowed,
    outside: Option<Symbol>,
    /// `exp(-outside_penalty)`.
    outside_weight: f64,
}

impl Decoder {
    /// `table` has `n` entries for each n-gram class, left to right: a label, or `None` for a position
    /// outside the sentence. `allowed` says which labellings are well formed. `outside` is the label of
    /// tokens outside every chunk, if there is one.
    ///
    /// # Errors
    /// If a setting is out of range, `n` is even, the length of `table` is not a multiple of `n`, or
    /// a label in `table` or `outside` is not one of `allowed`'s.
    pub fn new(
        settings: ViterbiSettings,
        n: usize,
        table: &[Option<Symbol>],
        allowed: Allowed,
        outside: Option<Symbol>,
    ) -> Result<Self, Error> {
        settings.validate()?;
        check_table(n, table)?;
        let label_count = allowed.n_labels();
        let mut labels = table.iter().chain([&outside]).flatten();
        if let Some(&label) = labels.find(|&&label| label as usize >= label_count) {
            return Err(Error::Label { label, label_count });
        }
        if label_count == 0 {
            return Err(Error::NoLabelling);
        }
        let order = n.clamp(3, MAX_DECODER_ORDER);
        let crop = |ngram: &[Option<Symbol>], position: usize| {
            let index = (position + n / 2).checked_sub(order / 2);
            let label = index.and_then(|index| ngram.get(index));
            label.map_or(WILDCARD, |label| label.unwrap_or(EDGE))
        };
        let table = (table.chunks(n))
            .flat_map(|ngram| (0..order).map(move |position| crop(ngram, position)))
            .collect();
        Ok(Self {
            settings,
            order,
            table,
            allowed,
            outside,
            outside_weight: (-settings.outside_penalty).exp(),
        })
    }

    /// The best labelling of each of `sentences`, from one distribution for each token.
    ///
    /// # Errors
    /// If there is not one distribution for each token, a class is not in the table, or a weight is
    /// negative or not finite. [`Error::NoLabelling`] if no sequence of a sentence's candidates is well
    /// formed, which cannot happen if a sentence of outside labels is.
    pub fn decode(
        &self,
        distributions: &[Distribution],
        sentences: &Groups,
    ) -> Result<Vec<Symbol>, Error> {
        check_length("distributions", sentences.n_rows(), distributions.len())?;
        self.check_distributions(distributions)?;
        let mut labels = Vec::with_capacity(distributions.len());
        let mut lattice = Lattice::default();
        for tokens in sentences.iter() {
            lattice.rebuild(self, &distributions[tokens]);
            lattice.append_best_path(&mut labels)?;
        }
        Ok(labels)
    }

    /// The probabilities of the labellings of one `sentence`.
    ///
    /// # Errors
    /// As [`decode`](Self::decode).
    pub fn compute_posterior(&self, sentence: &[Distribution]) -> Result<Posterior, Error> {
        self.check_distributions(sentence)?;
        let mut lattice = Lattice::default();
        lattice.rebuild(self, sentence);
        Posterior::new(lattice, self.settings.temperature, self.allowed.n_labels())
    }

    fn check_distributions(&self, distributions: &[Distribution]) -> Result<(), Error> {
        let class_count = self.table.len() / self.order;
        for (token, distribution) in distributions.iter().enumerate() {
            let mut total = 0.0;
            for &(class, weight) in distribution {
                if class as usize >= class_count {
                    return Err(Error::Class { token, class });
                }
                total += weight;
                if weight < 0.0 || !total.is_finite() {
                    return Err(Error::Weight { token, weight });
                }
            }
        }
        Ok(())
    }

    /// The n-gram and the probability of each class of `distribution` that has any weight.
    fn normalise<'a>(
        &'a self,
        distribution: &'a Distribution,
    ) -> impl Iterator<Item = (&'a [Symbol], f64)> {
        let total: f64 = distribution.iter().map(|&(_, weight)| weight).sum();
        let classes = distribution.iter().filter(|&&(_, weight)| weight > 0.0);
        classes.map(move |&(class, weight)| {
            let ngram = &self.table[class as usize * self.order..][..self.order];
            (ngram, weight / total)
        })
    }

    /// Whether `to` may follow `from`. Either may be [`EDGE`].
    fn allows(&self, from: Symbol, to: Symbol) -> bool {
        match (from, to) {
            (EDGE, EDGE) => true,
            (EDGE, _) => self.allowed.after(None)[to as usize],
            (_, EDGE) => self.allowed.last()[from as usize],
            _ => self.allowed.after(Some(from as usize))[to as usize],
        }
    }
}
