//! Evaluates sources over a corpus, producing a `Track` of symbols for each.

pub(crate) mod caseless;
pub(crate) mod context;
pub(crate) mod distinct_cells;
pub(crate) mod gazetteer_check;
pub(crate) mod interned_corpus;
pub(crate) mod occurrences;
pub(crate) mod plan;
pub(crate) mod sentence_bounds;
pub(crate) mod single_token;
pub(crate) mod terminal_steps;
pub(crate) mod transform;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use instances::{FastMap, Symbol, UNKNOWN, Vocabulary};
use iob_io::{Corpus, Matching};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::extract::caseless::{CASELESS_NAME, find_caseless_tokens};
use crate::extract::context::ExtractionContext;
use crate::extract::interned_corpus::InternedCorpus;
use crate::extract::plan::{Plan, Step};
use crate::extract::sentence_bounds::SentenceBounds;
use crate::extract::transform::TransformChain;
use crate::folds::HeldOut;
use crate::privacy::exposure::{Exposure, decide_exposures};
use crate::privacy::masking::{Provenance, WordHashes};
use crate::resources::class_tables::ClassTables;
use crate::resources::phrase_trie::{FoldCounts, PhraseTrie};
use crate::resources::{Resources, get_resource};
use crate::segments::compute_min_jobs_per_thread;
use crate::symbols::lookup::ReadOnlyLookup;
use crate::symbols::track::Track;
use crate::symbols::value_table::ValueTable;
use crate::template::source::{Source, TerminalStep};

/// Extracts a [`Track`] for each of its sources. It owns their vocabularies, lexicons, gazetteers and clusters.
///
/// The methods' `predicted_labels` has the current label of each token, which `ne` reads. The corpus's own
/// labels are read only by `entities`, and only in training.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "TrackerV2")]
pub struct Tracker {
    sources: Vec<Source>,
    /// One for each source.
    values: Vec<ValueTable>,
    /// One for each of the plan's lists.
    phrases: Vec<PhraseTrie>,
    class_tables: ClassTables,
    matching: Matching,
    /// Whether each value that has text is known to be common.
    is_concealed: bool,
    /// Whether case-dependent values are masked in caseless sentences.
    masks_case: bool,
    #[serde(skip)]
    plan: Plan,
}

impl Tracker {
    /// Creates a tracker for the distinct `sources`, with no values and a copy of the `resources` that they
    /// name.
    ///
    /// # Errors
    /// [`Error::Resource`] if a named resource is missing.
    pub fn new<'a>(
        sources: impl IntoIterator<Item = &'a Source>,
        resources: &Resources,
    ) -> Result<Self, Error> {
        Self::with_matching(sources, resources, Matching::default())
    }

    /// Like [`new`](Self::new), with `matching` as the string normalisation.
    ///
    /// # Errors
    /// As for `new`.
    pub fn with_matching<'a>(
        sources: impl IntoIterator<Item = &'a Source>,
        resources: &Resources,
        matching: Matching,
    ) -> Result<Self, Error> {
        let sources = Vec::from_iter(IndexSet::<_>::from_iter(sources).into_iter().cloned());
        let class_tables = ClassTables::new(&sources, resources, matching)?;
        let plan = Plan::new(&sources);
        let mut phrases = vec![PhraseTrie::new(); plan.lists.len()];
        for (source, phrases) in plan.lists.iter().zip(&mut phrases) {
            if let Some(TerminalStep::Gazetteer(name)) = &source.terminal_step {
                let mut chain = TransformChain::new(&source.transforms, &class_tables);
                for (phrase, kind) in
                    &get_resource(&resources.gazetteers, "gazetteer", name)?.entries
                {
                    let phrase = matching.apply(phrase);
                    let words = phrase.split(' ');
                    phrases.add(words.map(|word| chain.apply(word).to_owned()), kind);
                }
            }
        }
        let values = vec![ValueTable::new(); sources.len()];
        Ok(Self {
            sources,
            values,
            phrases,
            class_tables,
            matching,
            is_concealed: false,
            masks_case: false,
            plan,
        })
    }

    /// The distinct sources, in the order of their tracks.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Adds the values, lower-case words and entities of a training `corpus`, and returns its tracks, in which
    /// `lexicon` and `entities` are held out. Existing symbols do not change.
    ///
    /// # Errors
    /// If `corpus` lacks a column, or labels that `entities` needs; if a source reads `ne` and
    /// `predicted_labels` does not have one label per token; or if `held_out.n_folds` is below 2.
    pub fn learn(
        &mut self,
        corpus: &Corpus,
        predicted_labels: Option<&[&str]>,
        held_out: HeldOut,
    ) -> Result<Vec<Track>, Error> {
        Ok(self
            .learn_values(corpus, predicted_labels, held_out, None)?
            .0)
    }

    /// Like [`learn`](Self::learn), but lists omit identifiers. Also returns the exposure of each source's
    /// values.
    pub(crate) fn learn_private(
        &mut self,
        corpus: &Corpus,
        provenance: &Provenance,
        held_out: HeldOut,
    ) -> Result<(Vec<Track>, Vec<Vec<Exposure>>), Error> {
        let (indexed, n_tokens) = (provenance.documents.token_count(), corpus.n_tokens());
        if indexed != n_tokens {
            return Err(Error::DocumentIndex { indexed, n_tokens });
        }
        self.learn_values(corpus, None, held_out, Some(provenance))
    }

    /// Without `provenance`, no exposures are computed.
    fn learn_values(
        &mut self,
        corpus: &Corpus,
        predicted_labels: Option<&[&str]>,
        held_out: HeldOut,
        provenance: Option<&Provenance>,
    ) -> Result<(Vec<Track>, Vec<Vec<Exposure>>), Error> {
        self.class_tables.fit_vector_classes(corpus, self.matching);
        let interned = InternedCorpus::new(
            corpus,
            predicted_labels,
            &self.plan,
            &self.class_tables,
            self.matching,
        )?;
        let mut fold_of_sentence = Vec::new();
        if self.plan.lists.iter().any(Source::reads_training_list) {
            fold_of_sentence = held_out.assign_folds(corpus)?;
        }
        let (lists, is_private) = (&self.plan.lists, provenance.is_some());
        let held_out = build_phrase_lists(
            &interned,
            lists,
            &mut self.phrases,
            &fold_of_sentence,
            is_private,
        )?;
        let bounds = SentenceBounds::new(corpus);
        let context =
            ExtractionContext::new(&self.plan, &interned, &bounds, &self.phrases, &held_out);
        let mut rare_identifiers = BTreeMap::new();
        for (source, documents) in self
            .sources
            .iter()
            .filter_map(|source| Some((source.value_source(), &provenance?.documents)))
        {
            (rare_identifiers.entry(source.input))
                .or_insert_with(|| interned.get_cells(source).find_rare_identifiers(documents));
        }
        let was_concealed = std::mem::take(&mut self.is_concealed);
        let learn_source = |(source, step, values): (&Source, &Step, &mut ValueTable)| {
            let old_symbols = (0..values.len() as Symbol).filter(|_| was_concealed);
            let was_readable =
                Vec::from_iter(old_symbols.map(|symbol| values.text(symbol).is_some()));
            let mut track = context.extract_track(step, |value: &str| values.intern(value));
            let mut exposures = match provenance {
                None => Vec::new(),
                Some(_) if !source.has_open_values() => vec![Exposure::Readable; values.len()],
                Some(Provenance { documents, .. }) => {
                    // Count a value at the token that it comes from, not at the tokens where `elsewhere` reports
                    // it.
                    let origins = match *step {
                        Step::Document { inner_idx, .. } => {
                            &context.extract_track(&Step::Inner(inner_idx), ReadOnlyLookup(values))
                        }
                        _ => &track,
                    };
                    let is_rare_identifier = &rare_identifiers[&source.value_source().input];
                    decide_exposures(
                        values,
                        origins,
                        documents,
                        is_rare_identifier,
                        &was_readable,
                    )
                }
            };
            // Masked cells are restored last: their documents are synthetic, so they must not make a value
            // common.
            if let Some(provenance) = provenance {
                provenance.unmask(source, values, &mut track);
                exposures.resize(values.len(), Exposure::Hashed);
            }
            if self.masks_case && source.depends_on_case() {
                let symbol = values.intern(CASELESS_NAME) as usize;
                exposures.resize(values.len(), Exposure::Hashed);
                exposures[symbol] = Exposure::Readable;
            }
            (track, exposures)
        };
        // Each source has its own value table, so symbols do not depend on thread scheduling.
        let jobs = (&self.sources, &self.plan.steps, &mut self.values).into_par_iter();
        let (mut tracks, exposures): (Vec<_>, _) = jobs
            .with_min_len(compute_min_jobs_per_thread(corpus))
            .map(learn_source)
            .unzip();
        if self.masks_case {
            self.mask_case(&mut tracks, &find_caseless_tokens(corpus));
        }
        Ok((tracks, exposures))
    }

    /// Returns the tracks of a non-training `corpus`, using the full lexicons and gazetteers.
    ///
    /// # Errors
    /// If `corpus` lacks a column, or a source reads `ne` and `predicted_labels` does not have one label per
    /// token.
    pub fn extract_tracks(
        &self,
        corpus: &Corpus,
        predicted_labels: Option<&[&str]>,
    ) -> Result<Vec<Track>, Error> {
        let is_caseless = self.masks_case.then(|| find_caseless_tokens(corpus));
        self.extract_selected_tracks(
            corpus,
            predicted_labels,
            |_| true,
            &is_caseless.unwrap_or_default(),
        )
    }

    /// Like [`extract_tracks`](Self::extract_tracks), but a source whose index is not `is_selected` gets an empty track.
    pub(crate) fn extract_selected_tracks(
        &self,
        corpus: &Corpus,
        predicted_labels: Option<&[&str]>,
        is_selected: impl Fn(usize) -> bool + Sync,
        is_caseless: &[bool],
    ) -> Result<Vec<Track>, Error> {
        let interned = InternedCorpus::new(
            corpus,
            predicted_labels,
            &self.plan,
            &self.class_tables,
            self.matching,
        )?;
        let bounds = SentenceBounds::new(corpus);
        let context = ExtractionContext::new(&self.plan, &interned, &bounds, &self.phrases, &[]);
        let extract = |(source_idx, (step, values))| match is_selected(source_idx) {
            true => context.extract_track(step, ReadOnlyLookup(values)),
            false => Track::from_symbols(Vec::new()),
        };
        let jobs = (&self.plan.steps, &self.values).into_par_iter().enumerate();
        let mut tracks = Vec::from_par_iter(
            jobs.with_min_len(compute_min_jobs_per_thread(corpus))
                .map(extract),
        );
        self.mask_case(&mut tracks, is_caseless);
        Ok(tracks)
    }

    /// For each source, the text of those values in `corpus` that are stored as hashes.
    pub(crate) fn recover_hashed_values(
        &self,
        corpus: &Corpus,
    ) -> Result<Vec<FastMap<Symbol, String>>, Error> {
        let interned =
            InternedCorpus::new(corpus, None, &self.plan, &self.class_tables, self.matching)?;
        let bounds = SentenceBounds::new(corpus);
        let context = ExtractionContext::new(&self.plan, &interned, &bounds, &self.phrases, &[]);
        let recover = |(step, values): (&Step, &ValueTable)| {
            let mut texts = FastMap::default();
            context.extract_track(step, |value: &str| {
                if let Some(symbol) = values.get(value).filter(|&one| values.text(one).is_none()) {
                    texts.entry(symbol).or_insert_with(|| value.to_owned());
                }
                UNKNOWN
            });
            texts
        };
        Ok(self
            .plan
            .steps
            .iter()
            .zip(&self.values)
            .map(recover)
            .collect())
    }

    /// Computes the symbol of a [local](Source::is_local) source at `token_idx` of `sentence`, without building
    /// a track. Returns [`UNKNOWN`] for any other source.
    ///
    /// # Panics
    /// Like a slice, if there is no such source, token or column.
    pub fn symbol_at(
        &self,
        source_idx: usize,
        sentence: iob_io::Sentence<'_>,
        token_idx: usize,
    ) -> Symbol {
        self.sources[source_idx].symbol_at(
            &self.values[source_idx],
            self.matching,
            &self.class_tables,
            sentence,
            token_idx,
        )
    }

    /// The values of one source. The first is [`PADDING`](crate::PADDING).
    ///
    /// # Panics
    /// Like a slice, if `source_idx` is out of range.
    pub fn values(&self, source_idx: usize) -> &Vocabulary {
        self.values[source_idx].vocabulary()
    }

    /// The normalisation under which values are compared.
    pub fn matching(&self) -> Matching {
        self.matching
    }

    /// Interns `value`, such as one in a rule, so that later tracks have its symbol and not [`UNKNOWN`].
    ///
    /// # Panics
    /// Like a slice, if `source_idx` is out of range.
    pub fn intern(&mut self, source_idx: usize, value: &str) -> Symbol {
        self.values[source_idx].intern(&self.matching.apply(value))
    }

    /// Replaces the words of all lists by their hashes, sorts the lists, and removes
    /// [identifiers](crate::is_identifier) from those that were drawn from training data.
    pub fn conceal_lists(&mut self) {
        let lists = (&self.plan.lists, &mut self.phrases).into_par_iter();
        lists.for_each(|(source, phrases)| {
            *phrases = phrases.to_concealed(source.reads_training_list())
        });
    }

    pub(crate) fn find_word_hashes(&self, column: usize, word: &str) -> Option<WordHashes> {
        let (word, mut hashes) = (self.matching.apply(word), [None; 2]);
        for (source, values) in self.sources.iter().zip(&self.values) {
            if let Some((_, form_idx)) = source.find_word_form().filter(|form| form.0 == column) {
                let mut chain = TransformChain::new(&source.transforms, &self.class_tables);
                hashes[form_idx] = values
                    .get(chain.apply(&word))
                    .map(|symbol| values.hash(symbol));
            }
        }
        (hashes != [None; 2]).then_some(WordHashes(hashes))
    }

    pub(crate) fn table(&self, source_idx: usize) -> &ValueTable {
        &self.values[source_idx]
    }

    pub(crate) fn replace_tables(&mut self, values: Vec<ValueTable>) {
        self.values = values;
    }

    pub(crate) fn masks_case(&self) -> bool {
        self.masks_case
    }

    pub(crate) fn set_masks_case(&mut self, masks_case: bool) {
        self.masks_case = masks_case;
    }

    pub(crate) fn is_concealed(&self) -> bool {
        self.is_concealed
    }

    pub(crate) fn mark_concealed(&mut self) {
        self.is_concealed = true;
    }

    /// Sets the lists to those of `earlier`, which has the same sources, plus the words and chunks of `corpus`.
    pub(crate) fn extend_lists(&mut self, earlier: &Self, corpus: &Corpus) -> Result<(), Error> {
        let interned =
            InternedCorpus::new(corpus, None, &self.plan, &self.class_tables, self.matching)?;
        let (mut phrases, one_fold) = (earlier.phrases.clone(), vec![0; corpus.n_sentences()]);
        build_phrase_lists(&interned, &self.plan.lists, &mut phrases, &one_fold, true)?;
        self.phrases = phrases;
        self.conceal_lists();
        Ok(())
    }

    pub(crate) fn clear_training_lexicons(&mut self) {
        for (source, phrases) in self.plan.lists.iter().zip(&mut self.phrases) {
            if source.reads_training_list() {
                *phrases = PhraseTrie::new();
            }
        }
    }

    /// Returns a copy with the same sources and resources but empty value tables, so that
    /// [`intern`](Self::intern) can add only the values that a model needs.
    pub fn without_values(&self) -> Self {
        Self {
            sources: self.sources.clone(),
            values: vec![ValueTable::new(); self.sources.len()],
            phrases: self.phrases.clone(),
            class_tables: self.class_tables.clone(),
            matching: self.matching,
            is_concealed: false,
            masks_case: self.masks_case,
            plan: self.plan.clone(),
        }
    }
}

/// The saved layout of a [`Tracker`] in format version 2.
#[derive(Deserialize)]
pub(crate) struct TrackerV2 {
    pub sources: Vec<Source>,
    pub values: Vec<ValueTable>,
    pub phrases: Vec<PhraseTrie>,
    pub class_tables: ClassTables,
    pub matching: Matching,
    pub is_concealed: bool,
    pub masks_case: bool,
}

impl TryFrom<TrackerV2> for Tracker {
    type Error = &'static str;

    fn try_from(
        TrackerV2 {
            sources,
            values,
            phrases,
            class_tables,
            matching,
            is_concealed,
            masks_case,
        }: TrackerV2,
    ) -> Result<Self, Self::Error> {
        let plan = Plan::new(&sources);
        let is_valid = (values.len(), phrases.len()) == (sources.len(), plan.lists.len())
            && phrases.iter().all(PhraseTrie::is_valid)
            && class_tables.covers(&sources);
        let tracker = Self {
            sources,
            values,
            phrases,
            class_tables,
            matching,
            is_concealed,
            masks_case,
            plan,
        };
        is_valid.then_some(tracker).ok_or(
            "the value tables, phrase tries or cluster tables do not match the feature sources",
        )
    }
}

/// Adds the lower-case words and the chunks of the corpus to the `phrases` of those `lists` that read them.
/// Returns each list's counts by fold.
fn build_phrase_lists<'a>(
    interned: &InternedCorpus<'_>,
    lists: &[Source],
    phrases: &mut [PhraseTrie],
    fold_of_sentence: &'a [usize],
    skips_identifiers: bool,
) -> Result<Vec<FoldCounts<'a>>, Error> {
    let corpus = interned.corpus;
    if corpus.n_tokens() > 0
        && lists
            .iter()
            .any(|list| list.terminal_step == Some(TerminalStep::Entities))
    {
        corpus.require_labels()?;
    }
    let collect = |(source, phrases)| {
        let mut counts = FoldCounts::new(fold_of_sentence);
        interned.collect_phrases(source, phrases, &mut counts, skips_identifiers);
        counts
    };
    let jobs = (lists, phrases).into_par_iter();
    Ok(jobs
        .with_min_len(compute_min_jobs_per_thread(corpus))
        .map(collect)
        .collect())
}
