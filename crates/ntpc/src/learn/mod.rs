//! Learns rules from gold labels and held-out predictions.

pub(crate) mod candidates;
pub(crate) mod progress;
pub(crate) mod settings;
pub(crate) mod spans;
pub(crate) mod tokens;

use std::ops::ControlFlow;

use iob_io::{Corpus, LabelKind, Scheme};
use windowing::{DocumentIndex, HeldOut, Labels, Resources, Tracker};

use crate::error::Error;
use crate::labels::{check_predictions, get_label_names};
use crate::learn::candidates::RarityFilter;
use crate::learn::progress::{Progress, ProgressCallback};
use crate::learn::settings::Settings;
use crate::limits::MAX_RULES;
use crate::matching::context::{MatchContext, Sources};
use crate::matching::inverted_index::InvertedIndex;
use crate::rules::Rules;
use crate::rules::mode::Mode;
use crate::rules::operand::OperandSet;
use crate::rules::templates::Templates;
use crate::spans::SpanTable;
use crate::spans::segment::ChunkReader;
use crate::symbols::operand::ResolvedOperand;
use crate::symbols::{SymbolTables, remap_labels};
use crate::targets::Targets;

impl Settings {
    /// Learns from the gold labels of `corpus` and one prediction for each token.
    ///
    /// The predictions must come from models that were not trained on these sentences. The rules
    /// take the predictions' tag scheme. `resources` has what the templates name, if anything.
    ///
    /// # Errors
    /// If a setting is out of range, the corpus lacks labels or a column, a resource is missing,
    /// or the predictions are not one a token in one scheme.
    pub fn fit(
        &self,
        corpus: &Corpus,
        predicted: &Labels,
        resources: &Resources,
    ) -> Result<Rules, Error> {
        self.fit_with(corpus, predicted, resources, |_| ControlFlow::Continue(()))
    }

    /// Learns, and calls `progress` after every few templates.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or [`Error::Cancelled`] if `progress` breaks.
    pub fn fit_with(
        &self,
        corpus: &Corpus,
        predicted: &Labels,
        resources: &Resources,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Rules, Error> {
        self.learn(corpus, predicted, resources, None, &mut progress)
    }

    /// As [`fit_with`](Self::fit_with), but a rule that names a value of the corpus, such as a word,
    /// must make corrections in at least [`windowing::MIN_DOCUMENTS`] documents.
    ///
    /// # Errors
    /// As `fit_with`.
    pub fn fit_private(
        &self,
        corpus: &Corpus,
        predicted: &Labels,
        resources: &Resources,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Rules, Error> {
        let documents = DocumentIndex::new(corpus);
        self.learn(
            corpus,
            predicted,
            resources,
            Some(&documents),
            &mut progress,
        )
    }

    fn learn(
        &self,
        corpus: &Corpus,
        predicted: &Labels,
        resources: &Resources,
        documents: Option<&DocumentIndex>,
        on_progress: ProgressCallback<'_>,
    ) -> Result<Rules, Error> {
        self.validate()?;
        corpus.require_labels()?;
        check_predictions(corpus, predicted, None)?;
        let scheme = detect_scheme(corpus, predicted);
        check_predictions(corpus, predicted, scheme)?;
        let gold = match scheme {
            Some(scheme) => Labels::new(&corpus.convert(scheme)?)?,
            None => Labels::new(corpus)?,
        };

        let templates = self.templates.clone().unwrap_or_else(|| {
            let mut templates = Templates::built_in(self.mode, corpus.n_columns());
            if resources.vectors.is_some() {
                templates.add_vector_templates(self.mode);
            }
            templates
        });
        let mut operand_set = OperandSet::default();
        let indexed_templates = templates.templates.iter().map(|template| {
            template
                .iter()
                .map(|operand| operand_set.intern(operand))
                .collect()
        });
        let indexed_templates: Vec<Vec<usize>> = indexed_templates.collect();
        let mut tracker = Tracker::new(operand_set.tracked_sources(), resources)?;
        let predicted_labels = Vec::from_iter(get_label_names(predicted, 0..corpus.n_tokens()));
        let tracks = tracker.learn(
            corpus,
            Some(&predicted_labels),
            HeldOut {
                n_folds: self.n_folds,
                seed: self.seed,
            },
        )?;

        let operands = ResolvedOperand::resolve_all(&operand_set, &tracker)?;
        let mut symbol_tables = SymbolTables::new();
        for name in predicted.vocabulary.names().chain(gold.vocabulary.names()) {
            symbol_tables.labels.intern(name);
        }
        let labels = remap_labels(predicted, &symbol_tables.labels);
        let sources = Sources::Tracks(&tracks);
        let filter = documents.map(|documents| RarityFilter {
            documents,
            operand_set: &operand_set,
        });

        let (found, action_names) = match self.mode {
            Mode::Tokens => {
                let index =
                    InvertedIndex::new(&labels, symbol_tables.labels.len(), &tracker, &tracks);
                let context = MatchContext {
                    operands: &operands,
                    targets: &Targets::from_tokens(corpus),
                    labels,
                    sources,
                    spans: None,
                };
                let gold = remap_labels(&gold, &symbol_tables.labels);
                (
                    tokens::learn_token_rules(
                        self,
                        &context,
                        &index,
                        &indexed_templates,
                        &gold,
                        filter,
                        on_progress,
                    )?,
                    &symbol_tables.labels,
                )
            }
            Mode::Spans => {
                let (is_plain, mut gold_chunks) = (scheme.is_none(), Vec::new());
                let mut reader = ChunkReader::new(&gold, is_plain, &mut symbol_tables.types);
                for sentence in corpus.sentences() {
                    reader.read(sentence.token_range(), &mut gold_chunks);
                }
                let reader = ChunkReader::new(predicted, is_plain, &mut symbol_tables.types);
                let chunks =
                    SpanTable::new(corpus, reader, &operands, tracker.matching(), |text| {
                        symbol_tables.texts.intern(text)
                    });
                let context = MatchContext {
                    operands: &operands,
                    targets: &chunks.targets,
                    labels,
                    sources,
                    spans: Some(&chunks),
                };
                let learner =
                    spans::SpanRuleLearner::new(self, corpus, &chunks, &gold_chunks, is_plain)?;
                (
                    learner.learn(&context, &indexed_templates, filter, on_progress)?,
                    &symbol_tables.types,
                )
            }
        };

        let mut rules = Rules::new(self.mode, scheme, templates.names);
        for rule in found.iter().take(MAX_RULES) {
            let conditions = rule.conditions.iter().map(|&(operand_idx, symbol)| {
                let value = symbol_tables.get_value(&tracker, operands[operand_idx].column, symbol);
                (&operand_set.list[operand_idx], value.map(str::to_owned))
            });
            let name = |&symbol: &_| action_names.name(symbol).unwrap_or_default().to_owned();
            rules.push(conditions, rule.action.map(name), Some(rule.counts));
        }
        Ok(rules)
    }
}

/// The scheme that the predictions are written in; `None` if the gold labels are plain.
fn detect_scheme(corpus: &Corpus, predicted: &Labels) -> Option<Scheme> {
    corpus
        .label_kind()
        .filter(|&kind| kind == LabelKind::Chunks)?;
    let detected = Scheme::detect(
        corpus
            .sentences()
            .map(|sentence| get_label_names(predicted, sentence.token_range())),
    );
    Some(match (detected, corpus.scheme()) {
        // IOB1 and IOE1 are indistinguishable from IO until two chunks of one type are adjacent.
        (Some(Scheme::Io), Some(gold @ (Scheme::Iob1 | Scheme::Ioe1))) => gold,
        (detected, gold) => detected.or(gold).unwrap_or(Scheme::Iob2),
    })
}
