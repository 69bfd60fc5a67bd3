//! The trained model, and the dispatch of a query to the trie, the instance base or both.

mod append;
mod batch;
mod editor;
mod fit;
mod layout;

use std::sync::{Mutex, PoisonError};

use instances::{Classifier, Rows, Schema, Symbol};

use self::append::Additions;
use crate::classify::query_classifier::{QueryClassifier, Request, Workspace};
use crate::index::ib2::Ib2Selection;
use crate::index::query::{Query, Scope};
use crate::index::trie::{Trie, TrieMatch};
use crate::search::instance_base::InstanceBase;
use crate::statistics::class_counts::TrainingClasses;
use crate::statistics::features::FeatureStatistics;
use crate::{
    Algorithm, Answer, ClassVotes, Detail, Error, Options, Prediction, Settings, Shortcut,
    SimdLevel, Summary, Training, Vote,
};

pub use editor::Editor;
pub use fit::Progress;
pub use layout::IndexLayout;

/// A trained classifier, which is `Send` and `Sync`. Created by [`Options::fit`], or by
/// [`Learner::fit`](instances::Learner::fit) on [`Settings`].
pub struct Model {
    options: Options,
    training: Training,
    summary: Summary,
    pub(crate) classes: TrainingClasses,
    /// The features in use, in the order of the index. Empty if the model has no index, or comes from
    /// a validation.
    features: Vec<FeatureStatistics>,
    /// `Some` once rows were added to the index.
    additions: Option<Additions>,
    instructions: SimdLevel,
    /// `None` for IGTREE.
    pub(crate) instance_base: Option<InstanceBase>,
    /// `None` for IB1 and IB2.
    trie: Option<Trie>,
    /// For TRIBL and TRIBL2, each stored row's index in `Trie::rows`.
    trie_positions: Vec<u32>,
    selection: Option<Ib2Selection>,
    /// Reusable buffers for [`with_workspace`](Self::with_workspace), which avoid allocation per query.
    workspace_pool: Mutex<Vec<Workspace>>,
}

impl Classifier for Model {
    type Error = Error;

    fn predict(&self, rows: &Rows) -> Result<Vec<Symbol>, Error> {
        Ok(self
            .classify(rows, &Schema::default())?
            .iter()
            .map(|prediction| prediction.class)
            .collect())
    }
}

impl Model {
    /// The class and nearest distance of each row, using all of rayon's threads. `schema` is as for
    /// [`answer`](Self::answer).
    ///
    /// # Errors
    /// As [`answer`](Self::answer).
    pub fn classify(&self, rows: &Rows, schema: &Schema) -> Result<Vec<Prediction>, Error> {
        let votes = [self.settings().vote];
        Ok(self.classify_each(rows, schema, &votes)?.swap_remove(0))
    }

    /// Returns the result of [`classify`](Self::classify) for each of `votes`. The total cost is
    /// about that of the vote with the largest k.
    ///
    /// # Errors
    /// As [`answer`](Self::answer), or if a vote is out of range.
    pub fn classify_each(
        &self,
        rows: &Rows,
        schema: &Schema,
        votes: &[Vote],
    ) -> Result<Vec<Vec<Prediction>>, Error> {
        let request = Request::new(votes, Detail::Class);
        self.classify_batch(rows, schema, request, |answer| answer.prediction())
    }

    /// Returns [`Answer::votes`] for each of `votes` and each row. It shares searches as
    /// [`classify_each`](Self::classify_each) does, and builds no [`Answer::shells`].
    ///
    /// # Errors
    /// As [`classify_each`](Self::classify_each).
    pub fn count_votes_each(
        &self,
        rows: &Rows,
        schema: &Schema,
        votes: &[Vote],
    ) -> Result<Vec<Vec<ClassVotes>>, Error> {
        let request = Request {
            has_shells: false,
            ..Request::new(votes, Detail::Votes)
        };
        self.classify_batch(rows, schema, request, |answer| answer.votes)
    }

    /// Classifies `row` on the calling thread. The numeric and string metrics read the text of its
    /// values from `schema`, which may have grown since training. Other metrics ignore `schema`.
    ///
    /// # Errors
    /// If `row` has a different number of features than the training rows, or a metric cannot read
    /// one of its values.
    pub fn answer(&self, row: &[Symbol], schema: &Schema, detail: Detail) -> Result<Answer, Error> {
        self.check_width(row.len())?;
        let (votes, mut answer) = ([self.settings().vote], Answer::default());
        let request = Request::new(&votes, detail);
        self.with_workspace(|workspace| {
            self.classify_row(row, schema, request, workspace, &mut |result| {
                answer = result
            })
        })?;
        Ok(answer)
    }

    /// [`answer`](Self::answer) for each row, using all of rayon's threads.
    ///
    /// # Errors
    /// As [`answer`](Self::answer).
    pub fn answer_batch(
        &self,
        rows: &Rows,
        schema: &Schema,
        detail: Detail,
    ) -> Result<Vec<Answer>, Error> {
        let votes = [self.settings().vote];
        let mut lists =
            self.classify_batch(rows, schema, Request::new(&votes, detail), |answer| answer)?;
        Ok(lists.swap_remove(0))
    }

    /// The settings that it was trained with.
    pub fn settings(&self) -> &Settings {
        &self.options.settings
    }

    /// The options that it was trained with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The rows that it was trained on, which the indices of neighbours refer to.
    pub fn training(&self) -> &Training {
        &self.training
    }

    /// The indices of the training rows that can be neighbours: all, except under IB2.
    pub fn selected_rows(&self) -> Vec<usize> {
        let is_selected = |&row: &usize| {
            self.selection
                .as_ref()
                .is_none_or(|selection| selection.has_row[row])
        };
        (0..self.training.instances.len())
            .filter(is_selected)
            .collect()
    }

    /// The classes, and each feature's metric and statistics.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The weight of each feature.
    pub fn weights(&self) -> Vec<f64> {
        self.summary
            .features
            .iter()
            .map(|feature| feature.weight)
            .collect()
    }

    /// Selects the SIMD instruction set, for tests and benchmarks.
    #[doc(hidden)]
    pub fn with_simd_level(self, instructions: SimdLevel) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// Creates a model without a trie or an IB2 selection.
    pub(crate) fn from_instance_base(
        options: &Options,
        training: Training,
        summary: Summary,
        classes: TrainingClasses,
        instance_base: Option<InstanceBase>,
    ) -> Self {
        Self {
            options: options.clone(),
            training,
            summary,
            classes,
            features: Vec::new(),
            additions: None,
            instructions: SimdLevel::available()[0],
            instance_base,
            trie: None,
            trie_positions: Vec::new(),
            selection: None,
            workspace_pool: Mutex::default(),
        }
    }

    pub(crate) fn create_classifier<'a>(
        &'a self,
        instance_base: &'a InstanceBase,
        query: Query<'a>,
        request: Request<'a>,
    ) -> QueryClassifier<'a> {
        let whole_rows = self.settings().distance.metric.compares_rows();
        let shortcut = if whole_rows {
            Shortcut::Never
        } else {
            self.options.shortcut
        };
        QueryClassifier {
            options: &self.options,
            training: &self.training,
            summary: &self.summary,
            class_frequencies: &self.classes.frequencies,
            instructions: self.instructions,
            instance_base,
            query,
            shortcut,
            left_out_class: None,
            tile: None,
            request,
        }
    }

    /// Calls `task` with buffers that no other thread uses.
    pub(crate) fn with_workspace<T>(&self, task: impl FnOnce(&mut Workspace) -> T) -> T {
        let lock_pool = || {
            self.workspace_pool
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let mut workspace = lock_pool().pop().unwrap_or_default();
        let result = task(&mut workspace);
        lock_pool().push(workspace);
        result
    }

    fn check_width(&self, found: usize) -> Result<(), Error> {
        let expected = self.summary.features.len();
        (found == expected)
            .then_some(())
            .ok_or(Error::Width { expected, found })
    }

    /// Calls `emit` with the answer for `row` under each vote of `request`, in order.
    fn classify_row(
        &self,
        row: &[Symbol],
        schema: &Schema,
        request: Request<'_>,
        workspace: &mut Workspace,
        emit: &mut dyn FnMut(Answer),
    ) -> Result<(), Error> {
        let mut scope = self.selection.as_ref().map_or(Scope::All, Scope::Selected);
        let (mut depth, mut is_leaf_of_tribl2) = (row.len(), false);
        if let Some(trie) = &self.trie {
            let matched =
                trie.find_longest_match(row, self.training.instances.rows(), &self.summary.order);
            let is_tribl2 = self.options.algorithm == Algorithm::Tribl2;
            if self.instance_base.is_none() || (matched.depth < trie.height && !is_tribl2) {
                request
                    .votes
                    .iter()
                    .for_each(|_| emit(self.build_node_answer(&matched, request.detail)));
                return Ok(());
            }
            let (start, end) = (matched.node.rows.start, matched.node.rows.end);
            (depth, is_leaf_of_tribl2) = (matched.depth, is_tribl2 && matched.depth == trie.height);
            if depth > 0 {
                let rows = &trie.rows[start as usize..end as usize];
                scope = Scope::Node {
                    rows,
                    start,
                    trie_positions: &self.trie_positions,
                    depth,
                };
            }
        }
        if let Some(instance_base) = &self.instance_base {
            let query_values = instance_base.encode_query(row, schema)?;
            let mut classifier = self.create_classifier(
                instance_base,
                Query {
                    row,
                    values: &query_values,
                    scope,
                },
                request,
            );
            if is_leaf_of_tribl2 {
                classifier.shortcut = Shortcut::Always;
            }
            classifier.classify(workspace, &mut |answer| emit(Answer { depth, ..answer }));
        }
        Ok(())
    }

    fn build_node_answer(&self, matched: &TrieMatch<'_>, detail: Detail) -> Answer {
        let Summary {
            classes,
            features,
            order,
            ..
        } = &self.summary;
        let counts = if detail >= Detail::Votes {
            matched.counts
        } else {
            &[]
        };
        Answer {
            class: classes[matched.node.class as usize],
            distance: order[matched.depth..]
                .iter()
                .fold(0.0, |sum, &feature| sum + features[feature].weight),
            tied: matched.node.tied,
            depth: matched.depth,
            is_leaf: self.instance_base.is_none() && !matched.node.is_inner,
            votes: counts
                .iter()
                .map(|entry| (classes[entry.class as usize], f64::from(entry.count)))
                .collect(),
            ..Answer::default()
        }
    }
}
