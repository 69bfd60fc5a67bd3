//! Trains all classifiers of a Markov tagger as one, on rows extended with the previous gold
//! labels.

use instances::{SparseRows, Symbol};

use crate::model::feedback::{History, MAX_HISTORY, count_columns};
use crate::settings::ProgressCallback;
use crate::train::task::Task;
use crate::weights::Parameters;
use crate::{Error, Examples, Feedback, MAX_ATTRIBUTES, Markov, Settings, Start, Weight, Weights};

const UNASSIGNED: Symbol = Symbol::MAX;

/// Assigns an index to each pair of a classifier and an attribute. Indices below `n_history` are
/// reserved for the history attributes.
struct AttributeIndexer {
    n_history: usize,
    /// The classifier and the attribute of each index.
    pairs: Vec<(Symbol, Symbol)>,
    /// The last index assigned to each attribute.
    latest: Vec<Symbol>,
    /// The current classifier, and the length of `pairs` before its first attribute.
    classifier: Symbol,
    classifier_start: usize,
}

impl AttributeIndexer {
    fn intern(&mut self, attribute: Symbol) -> Symbol {
        let latest = &mut self.latest[attribute as usize];
        if *latest == UNASSIGNED || (*latest as usize) < self.classifier_start {
            *latest = self.pairs.len() as Symbol;
            self.pairs.push((self.classifier, attribute));
        }
        *latest + self.n_history as Symbol
    }
}

pub(crate) fn train(
    examples: &Examples<'_>,
    feedback: Feedback,
    settings: &Settings,
    start: &Start<'_, Markov>,
    report: ProgressCallback<'_>,
) -> Result<Markov, Error> {
    let base = start.model();
    let n_labels = examples.n_labels.max(base.map_or(0, Markov::n_labels));
    feedback.check(n_labels)?;
    let n_classifiers = feedback.n_classifiers(n_labels);

    let mut base_weights = vec![Vec::new(); n_classifiers];
    let mut start_weights = Vec::new();
    if let Some(base) = base {
        let is_same_kind = (base.feedback() == Feedback::Memm) == (feedback == Feedback::Memm);
        Error::check_setting(
            is_same_kind,
            "start",
            "a model of the same kind: both CMM or both MEMM",
        )?;
        let columns = count_columns(base.n_labels()) as Symbol;
        for weight in base.states.iter() {
            base_weights[(weight.label / columns) as usize].push(Weight {
                label: weight.label % columns,
                ..weight
            });
        }
        let is_within_history =
            |weight: &Weight| weight.attribute as usize % MAX_HISTORY < feedback.history();
        start_weights.extend(base.history.iter().filter(is_within_history));
    }
    let mut tokens = vec![Vec::new(); n_classifiers];
    for sentence in examples.sentence_rows() {
        for row_idx in sentence.clone() {
            let history = History::from_labels(&examples.labels[sentence.start..row_idx]);
            tokens[feedback.classifier(history)].push((row_idx, history));
        }
    }

    let n_attributes = examples
        .n_attributes
        .max(base.map_or(0, |base| base.states.n_attributes()));
    let n_history = (n_labels + 1) * MAX_HISTORY;
    let mut indexer = AttributeIndexer {
        n_history,
        pairs: Vec::new(),
        latest: vec![UNASSIGNED; n_attributes],
        classifier: 0,
        classifier_start: 0,
    };
    let n_entries = examples.rows.attributes().len() + examples.rows.len() * feedback.history();
    let mut rows = SparseRows::with_capacity(examples.rows.len(), n_entries);
    let mut labels = Vec::with_capacity(examples.rows.len());
    for (classifier, (tokens, base_weights)) in tokens.into_iter().zip(base_weights).enumerate() {
        (indexer.classifier, indexer.classifier_start) =
            (classifier as Symbol, indexer.pairs.len());
        for (row_idx, history) in tokens {
            let row = examples.rows.row(row_idx);
            rows.push_mapped(
                row,
                |attribute| indexer.intern(attribute),
                history.attributes(feedback.history()),
            );
            labels.push(examples.labels[row_idx]);
        }
        let renumbered = |weight: Weight| Weight {
            attribute: indexer.intern(weight.attribute),
            ..weight
        };
        start_weights.extend(base_weights.into_iter().map(renumbered));
        Error::check_limit("attributes", indexer.pairs.len(), MAX_ATTRIBUTES)?;
    }

    let base = base.map(|_| Parameters {
        n_labels,
        states: build_sorted_weights(n_labels, start_weights),
        transitions: Vec::new(),
    });
    let examples = Examples::ungrouped(&rows, &labels)?
        .with_n_labels(n_labels)?
        .with_background(examples.background);
    let task = Task {
        n_history_attributes: n_history,
        ..Task::new(&examples, settings, start.with_model(base.as_ref()))?
    };
    let trained = task.train(report)?.states;

    let columns = count_columns(n_labels);
    let states = trained.iter().filter_map(|weight| {
        let (classifier, attribute) =
            indexer.pairs[(weight.attribute as usize).checked_sub(n_history)?];
        Some(Weight {
            attribute,
            label: classifier * columns as Symbol + weight.label,
            ..weight
        })
    });
    let history = trained
        .iter()
        .take_while(|weight| (weight.attribute as usize) < n_history);
    Ok(Markov::new(
        n_labels,
        feedback,
        build_sorted_weights(n_classifiers * columns, states.collect()),
        Weights::new(n_labels, history),
    ))
}

fn build_sorted_weights(n_labels: usize, mut weights: Vec<Weight>) -> Weights {
    weights.sort_unstable_by_key(|weight| (weight.attribute, weight.label));
    Weights::new(n_labels, weights.into_iter())
}
