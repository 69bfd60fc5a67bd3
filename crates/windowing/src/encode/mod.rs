//! Encodes corpora as fixed-width or sparse rows.

pub(crate) mod attribute_names;
pub(crate) mod columns;
pub(crate) mod compiled_template;
pub(crate) mod conceal;
pub(crate) mod rows;
pub(crate) mod template_reader;

use instances::{Groups, Rows, Schema, SparseRows, Symbol, UNKNOWN, Vocabulary};
use iob_io::{Corpus, Matching};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::encode::compiled_template::CompiledTemplate;
use crate::encode::rows::RowBuilder;
use crate::encode::template_reader::{TemplateReader, split_into_blocks};
use crate::error::Error;
use crate::extract::Tracker;
use crate::extract::sentence_bounds::SentenceBounds;
use crate::folds::HeldOut;
use crate::limits::MAX_TEMPLATES;
use crate::privacy::rarity::{DocumentCount, DocumentIndex};
use crate::resources::Resources;
use crate::segments::compute_min_jobs_per_thread;
use crate::symbols::track::Track;
use crate::symbols::tuple_interner::TupleInterner;
use crate::symbols::value_table::ValueTable;
use crate::symbols::{HASHED_NAME, PADDING};
use crate::template::Window;
use crate::template::names::Value;
use crate::template::source::Source;

/// The number of tokens per block when one template is read for a whole corpus.
const BLOCK_TOKENS: usize = 1024;

/// A [`Window`] with its resources and the values seen in training. It encodes each token as a row: fixed-width,
/// with a value for each template, or sparse, with the IDs of its attributes.
///
/// An attribute is a template with one of its values.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "EncoderFields<Tracker>")]
pub struct Encoder {
    window: Window,
    tracker: Tracker,
    /// One for each template. Only conjunctions use theirs: a single atom uses the symbols of its source.
    tuples: Vec<TupleInterner>,
    /// The template and the value of each attribute.
    attributes: Vec<(u16, Symbol)>,
    #[serde(skip)]
    features: Vec<CompiledTemplate>,
}

/// How often each value of one template occurs.
#[derive(Default)]
struct ValueCounts {
    tokens: Vec<u32>,
    /// Empty unless the template is a conjunction and documents are counted.
    documents: Vec<DocumentCount>,
}

impl Encoder {
    /// Creates an encoder with no values, and a copy of the `resources` that `window` names.
    ///
    /// # Errors
    /// If the window is empty or too large, reads labels, or names a resource that is missing.
    pub fn new(window: &Window, resources: &Resources) -> Result<Self, Error> {
        let templates = window.templates();
        if !(1..=MAX_TEMPLATES).contains(&templates.len()) {
            return Err(Error::WindowSize(templates.len()));
        }
        let mut atoms = templates.iter().flat_map(|template| template.atoms());
        if let Some(atom) = atoms.find(|atom| atom.source().reads_labels()) {
            return Err(Error::LabelAtom(window.names().atom(atom)));
        }
        let tracker = Tracker::new(window.sources(), resources)?;
        Ok(Self {
            features: compile_templates(window, &tracker)
                .expect("the tracker has the window's sources"),
            window: window.clone(),
            tracker,
            tuples: create_interners(window),
            attributes: Vec::new(),
        })
    }

    /// With `true`, a sentence that is all in lower case or all in capitals gets the value `<caseless>` from each source
    /// that depends on case. So that a model learns such values, [`learn_private`](Self::learn_private) also encodes
    /// [some other sentences](Self::list_caseless_copies) in this way.
    #[must_use]
    pub fn with_caseless_sentences(mut self, masks_case: bool) -> Self {
        self.tracker.set_masks_case(masks_case);
        self
    }

    /// [`new`](Self::new) without resources, then [`learn`](Self::learn) with the default folds.
    ///
    /// # Errors
    /// As for `new` and `learn`.
    pub fn fit(window: &Window, corpus: &Corpus) -> Result<(Self, Rows), Error> {
        let mut encoder = Self::new(window, &Resources::default())?;
        let rows = encoder.learn(corpus, HeldOut::default())?;
        Ok((encoder, rows))
    }

    /// Interns the new values of a training `corpus`, and returns its fixed-width rows. Existing symbols do not
    /// change.
    ///
    /// # Errors
    /// As for [`encode`](Self::encode) and [`Tracker::learn`].
    pub fn learn(&mut self, corpus: &Corpus, held_out: HeldOut) -> Result<Rows, Error> {
        self.require_single_values()?;
        let tracks = self.tracker.learn(corpus, None, held_out)?;
        self.count_values(corpus, &tracks, None);
        self.create_row_builder(corpus, &tracks).build_fixed_width()
    }

    /// Adds the new attributes that occur at least `min_count` times in a training `corpus`, and returns its
    /// sparse rows. Existing attribute IDs do not change, which allows a warm start.
    ///
    /// # Errors
    /// As for [`Tracker::learn`].
    pub fn learn_sparse(
        &mut self,
        corpus: &Corpus,
        held_out: HeldOut,
        min_count: u32,
    ) -> Result<SparseRows, Error> {
        let tracks = self.tracker.learn(corpus, None, held_out)?;
        for (template_idx, counts) in (0..).zip(self.count_values(corpus, &tracks, None)) {
            for (value, count) in (0..).zip(counts.tokens) {
                if count >= min_count.max(1) {
                    self.add_attribute(template_idx, value);
                }
            }
        }
        Ok(self.create_row_builder(corpus, &tracks).build_sparse())
    }

    /// The fixed-width rows of a corpus, with [`UNKNOWN`] for values that training did not have.
    ///
    /// # Errors
    /// If a template can have several values, or reads a column that the corpus lacks.
    pub fn encode(&self, corpus: &Corpus) -> Result<Rows, Error> {
        self.require_single_values()?;
        let tracks = self.tracker.extract_tracks(corpus, None)?;
        self.create_row_builder(corpus, &tracks).build_fixed_width()
    }

    /// The sparse rows of a corpus: the known attributes of each token.
    ///
    /// # Errors
    /// [`Error::Columns`] if the window reads a column that the corpus lacks.
    pub fn encode_sparse(&self, corpus: &Corpus) -> Result<SparseRows, Error> {
        let tracks = self.tracker.extract_tracks(corpus, None)?;
        Ok(self.create_row_builder(corpus, &tracks).build_sparse())
    }

    /// Calls `visit` in parallel with the sparse rows of each batch of sentences, and returns the results in
    /// order. Each batch is still in the CPU cache when visited, and the rows of the whole corpus are never in
    /// memory at once.
    ///
    /// # Errors
    /// As for [`encode_sparse`](Self::encode_sparse).
    pub fn map_sparse<T: Send>(
        &self,
        corpus: &Corpus,
        visit: impl Fn(&SparseRows, &Groups) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let tracks = self.tracker.extract_tracks(corpus, None)?;
        let builder = self.create_row_builder(corpus, &tracks);
        Ok(builder.map_batches(&builder.split_into_batches(), visit))
    }

    /// Clears the `lexicon` and `entities` lists, before training on a corpus that contains all their entries.
    pub fn clear_training_lexicons(&mut self) {
        self.tracker.clear_training_lexicons();
    }

    /// Sets the `lexicon` and `entities` lists to those of `earlier` plus the words and chunks of
    /// `corpus`, in [concealed](Self::conceal) form. An `earlier` encoder with another window changes nothing.
    ///
    /// # Errors
    /// As for [`Tracker::learn`].
    pub fn extend_lists(&mut self, earlier: &Self, corpus: &Corpus) -> Result<(), Error> {
        if self.tracker.sources() != earlier.tracker.sources() {
            return Ok(());
        }
        self.tracker.extend_lists(&earlier.tracker, corpus)
    }

    /// The normalisation under which values are compared.
    pub fn matching(&self) -> Matching {
        self.tracker.matching()
    }

    /// The window.
    pub fn window(&self) -> &Window {
        &self.window
    }

    /// The number of attributes.
    pub fn n_attributes(&self) -> usize {
        self.attributes.len()
    }

    /// Keeps the attributes for which `is_used` is true, renumbered from 0 in the same order, and removes all
    /// values that they do not need. This invalidates fixed-width rows encoded earlier.
    pub fn retain_attributes(&mut self, mut is_used: impl FnMut(Symbol) -> bool) {
        let all = 0..self.attributes.len() as Symbol;
        self.select_attributes(&Vec::from_iter(all.filter(|&id| is_used(id))), |_, _| true);
    }

    /// Keeps the attributes in `order`, numbered by their index there, and the values that they
    /// need. A source's value keeps its text if `keeps_text`.
    fn select_attributes(&mut self, order: &[Symbol], keeps_text: impl Fn(usize, Symbol) -> bool) {
        let mut tables = vec![ValueTable::new(); self.tracker.sources().len()];
        let (mut tuples, mut retained, mut tuple) =
            (create_interners(&self.window), Vec::new(), Vec::new());
        for &attribute in order {
            let (template_idx, value) = self.attributes[attribute as usize];
            tuple.clear();
            tuple.extend(
                self.parts(template_idx.into(), &value)
                    .map(|(source_idx, symbol)| {
                        let old_table = self.tracker.table(source_idx);
                        tables[source_idx].copy_value(
                            old_table,
                            symbol,
                            keeps_text(source_idx, symbol),
                        )
                    }),
            );
            retained.push((
                template_idx,
                intern(&mut tuples[usize::from(template_idx)], &tuple),
            ));
        }
        self.tracker.replace_tables(tables);
        (self.tuples, self.attributes) = (tuples, Vec::new());
        self.features.iter_mut().for_each(CompiledTemplate::clear);
        for (template_idx, value) in retained {
            self.add_attribute(template_idx, value);
        }
    }

    /// The values of template `template_idx` in fixed-width rows. Single atoms of one source share a vocabulary;
    /// the name of a conjunction's value is its atoms' values joined by spaces.
    ///
    /// # Panics
    /// Like a slice, if `template_idx` is out of range.
    pub fn values(&self, template_idx: usize) -> &Vocabulary {
        let feature = &self.features[template_idx];
        if let [source_idx] = Vec::from_iter(feature.source_indices())[..] {
            return self.tracker.values(source_idx);
        }
        feature.value_names.get_or_init(|| {
            let mut names = Vocabulary::default();
            for value in 0..self.tuples[template_idx].len() as Symbol {
                let parts = self.parts(template_idx, &value);
                names.intern(
                    &Vec::from_iter(parts.map(|part| self.part_name(part).to_string())).join(" "),
                );
            }
            names
        })
    }

    /// Builds a schema from the names of all templates and values, and `classes`.
    pub fn schema(&self, classes: Vocabulary) -> Schema {
        let templates = self.window.templates().iter().enumerate();
        let features = templates.map(|(template_idx, template)| instances::Feature {
            name: self.window.names().template(template),
            values: self.values(template_idx).clone(),
            kind: instances::FeatureKind::Nominal,
        });
        Schema {
            features: features.collect(),
            classes,
        }
    }

    /// The source and the symbol of each atom in a template's value.
    fn parts<'a>(
        &'a self,
        template_idx: usize,
        value: &'a Symbol,
    ) -> impl Iterator<Item = (usize, Symbol)> {
        let tuples = &self.tuples[template_idx];
        let symbols = match tuples.arity() {
            1 => std::slice::from_ref(value),
            _ => tuples.tuple(*value),
        };
        self.features[template_idx]
            .source_indices()
            .zip(symbols.iter().copied())
    }

    fn part_name(&self, (source_idx, symbol): (usize, Symbol)) -> Value<'_> {
        let text = self.tracker.table(source_idx).text(symbol);
        Value((symbol != PADDING).then(|| text.unwrap_or(HASHED_NAME)))
    }

    fn add_attribute(&mut self, template_idx: u16, value: Symbol) {
        let feature = &mut self.features[usize::from(template_idx)];
        if feature.add_attribute(value, self.attributes.len() as Symbol) {
            self.attributes.push((template_idx, value));
        }
    }

    fn require_single_values(&self) -> Result<(), Error> {
        match self
            .window
            .templates()
            .iter()
            .find(|template| !template.is_single())
        {
            Some(template) => Err(Error::SeveralValues(self.window.names().template(template))),
            None => Ok(()),
        }
    }

    /// Interns new conjunction values, and counts each value of each template. Each template has its own
    /// interner, so IDs do not depend on thread scheduling.
    fn count_values(
        &mut self,
        corpus: &Corpus,
        tracks: &[Track],
        documents: Option<&DocumentIndex>,
    ) -> Vec<ValueCounts> {
        let bounds = SentenceBounds::new(corpus);
        let count = |(feature, tuples): (&mut CompiledTemplate, &mut TupleInterner)| {
            feature.value_names.take();
            let (mut reader, mut counts) =
                (TemplateReader::new(tracks, &bounds), ValueCounts::default());
            let documents = documents.filter(|_| tuples.arity() > 1);
            for block in split_into_blocks(0..corpus.n_tokens(), BLOCK_TOKENS) {
                reader.learn(feature, tuples, block.clone());
                let values = reader.values.iter().filter(|&&value| value != UNKNOWN);
                for value in values.map(|&value| value as usize) {
                    if counts.tokens.len() <= value {
                        counts.tokens.resize(value + 1, 0);
                    }
                    counts.tokens[value] += 1;
                }
                if let Some(documents) = documents {
                    counts
                        .documents
                        .resize(tuples.len(), DocumentCount::default());
                    for (&token_offset, &value) in reader.token_offsets.iter().zip(&reader.values) {
                        let count = &mut counts.documents[value as usize];
                        documents.count_occurrence(block.start + token_offset as usize, count);
                    }
                }
            }
            counts
        };
        let jobs = (&mut self.features, &mut self.tuples).into_par_iter();
        jobs.with_min_len(compute_min_jobs_per_thread(corpus))
            .map(count)
            .collect()
    }

    fn create_row_builder<'a>(&'a self, corpus: &'a Corpus, tracks: &'a [Track]) -> RowBuilder<'a> {
        RowBuilder {
            features: &self.features,
            tuples: &self.tuples,
            corpus,
            tracks,
            bounds: SentenceBounds::new(corpus),
        }
    }

    fn from_stored(
        EncoderFields {
            window,
            tracker,
            tuples,
            attributes,
        }: EncoderFields<Tracker>,
    ) -> Option<Self> {
        let features = compile_templates(&window, &tracker)?;
        let is_known = |(source_idx, &symbol): (usize, &Symbol)| {
            (symbol as usize) < tracker.table(source_idx).len()
        };
        let is_consistent = |(feature, tuples): (&CompiledTemplate, &TupleInterner)| {
            tuples.arity() == feature.source_indices().count()
                && tuples
                    .iter()
                    .all(|tuple| feature.source_indices().zip(tuple).all(is_known))
        };
        if features.len() != tuples.len()
            || !features.iter().zip(&tuples).all(is_consistent)
            || tracker.sources().iter().any(Source::reads_labels)
        {
            return None;
        }
        let n_values = features
            .iter()
            .zip(&tuples)
            .map(|(feature, tuples)| match tuples.arity() {
                1 => feature
                    .source_indices()
                    .map(|idx| tracker.table(idx).len())
                    .sum(),
                _ => tuples.len(),
            });
        let n_values: Vec<usize> = n_values.collect();
        let mut encoder = Self {
            window,
            tracker,
            tuples,
            attributes: Vec::with_capacity(attributes.len()),
            features,
        };
        for &(template_idx, value) in &attributes {
            n_values
                .get(usize::from(template_idx))
                .filter(|&&n| (value as usize) < n)?;
            encoder.add_attribute(template_idx, value);
        }
        (encoder.attributes.len() == attributes.len()).then_some(encoder)
    }
}

/// The fields of an encoder, which differ between versions only in the tracker `T`.
#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
pub(crate) struct EncoderFields<T> {
    pub window: Window,
    pub tracker: T,
    pub tuples: Vec<TupleInterner>,
    pub attributes: Vec<(u16, Symbol)>,
}

impl TryFrom<EncoderFields<Tracker>> for Encoder {
    type Error = &'static str;

    fn try_from(stored: EncoderFields<Tracker>) -> Result<Self, Self::Error> {
        Self::from_stored(stored)
            .ok_or("the feature encoder's attributes or conjunctions do not match its templates")
    }
}

impl PartialEq for Encoder {
    fn eq(&self, other: &Self) -> bool {
        (&self.window, &self.tracker, &self.tuples, &self.attributes)
            == (
                &other.window,
                &other.tracker,
                &other.tuples,
                &other.attributes,
            )
    }
}

impl Eq for Encoder {}

/// `None` if the tracker lacks one of the window's sources.
fn compile_templates(window: &Window, tracker: &Tracker) -> Option<Vec<CompiledTemplate>> {
    let source_indices = tracker.sources().iter().zip(0..).collect();
    window
        .templates()
        .iter()
        .map(|template| CompiledTemplate::new(template, &source_indices))
        .collect()
}

fn create_interners(window: &Window) -> Vec<TupleInterner> {
    window
        .templates()
        .iter()
        .map(|template| TupleInterner::new(template.atoms().len()))
        .collect()
}

fn intern(tuples: &mut TupleInterner, tuple: &[Symbol]) -> Symbol {
    match tuple {
        [symbol] => *symbol,
        _ => tuples.intern(tuple),
    }
}
