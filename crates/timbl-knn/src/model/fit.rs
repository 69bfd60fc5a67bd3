//! Builds a model from options and training rows.

use std::ops::ControlFlow;

use instances::{Instances, Learner, Schema};

use crate::classify::query_classifier::{Request, Workspace};
use crate::index::ib2::Ib2Selection;
use crate::index::query::{Query, Scope};
use crate::index::trie::Trie;
use crate::search::instance_base::InstanceBase;
use crate::statistics::class_counts::Numbering;
use crate::statistics::features::TrainingStatistics;
use crate::{Algorithm, Answer, Detail, Error, Model, Options, Settings, Summary, Training};

/// The last training stage that has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The feature weights are computed.
    WeightsComputed,
    /// The index is built.
    IndexBuilt,
    /// IB2 has processed this many training rows.
    RowsClassified(usize),
}

impl Learner for Settings {
    type Model = Model;

    fn fit(&self, instances: &Instances) -> Result<Model, Error> {
        Options::from(*self).fit(instances.clone(), &Schema::default())
    }
}

impl Options {
    /// Trains a model. The numeric and string metrics read the text of values from `schema`.
    ///
    /// # Errors
    /// If there are no rows, or an option is out of range or incompatible with the data.
    pub fn fit(&self, training: impl Into<Training>, schema: &Schema) -> Result<Model, Error> {
        self.fit_with(training, schema, |_| ControlFlow::Continue(()))
    }

    /// Like [`fit`](Self::fit), but calls `progress` after each stage.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or [`Error::Cancelled`] if `progress` breaks.
    pub fn fit_with(
        &self,
        training: impl Into<Training>,
        schema: &Schema,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Model, Error> {
        let training = training.into();
        let stats = TrainingStatistics::new(self, &training, schema, Numbering::FirstAppearance)?;
        Model::new(self, training, stats, schema, progress)
    }

    /// Computes the feature weights and statistics of `training`, without building an index.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn summarise(&self, training: &Training, schema: &Schema) -> Result<Summary, Error> {
        let stats = TrainingStatistics::new(self, training, schema, Numbering::FirstAppearance)?;
        Ok(stats.to_summary(training.instances.rows().width()))
    }
}

impl Model {
    pub(crate) fn new(
        options: &Options,
        training: Training,
        stats: TrainingStatistics,
        schema: &Schema,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Self, Error> {
        let mut report = |stage| progress(stage).continue_value().ok_or(Error::Cancelled);
        report(Progress::WeightsComputed)?;
        let has_instance_base = options.algorithm != Algorithm::IgTree;
        let instance_base =
            has_instance_base.then(|| InstanceBase::new(&training, &stats, options, schema, true));
        Self::finish_training(
            options,
            training,
            stats,
            instance_base.transpose()?,
            schema,
            report,
        )
    }

    /// Builds the trie or selects rows, as the algorithm requires.
    pub(super) fn finish_training(
        options: &Options,
        training: Training,
        stats: TrainingStatistics,
        instance_base: Option<InstanceBase>,
        schema: &Schema,
        mut report: impl FnMut(Progress) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let summary = stats.to_summary(training.instances.rows().width());
        let mut model =
            Self::from_instance_base(options, training, summary, stats.classes, instance_base);
        if model
            .instance_base
            .as_ref()
            .and_then(InstanceBase::get_index)
            .is_some()
        {
            model.features = stats.features;
            model
                .features
                .iter_mut()
                .for_each(|feature_stats| feature_stats.of_row = Vec::new());
        }
        if !matches!(options.algorithm, Algorithm::Ib1 | Algorithm::Ib2 { .. }) {
            model.build_trie();
        }
        report(Progress::IndexBuilt)?;
        if let (Algorithm::Ib2 { bootstrap }, Some(instance_base)) =
            (options.algorithm, &model.instance_base)
        {
            let (classes, mut workspace) = (&model.classes.of_row, Workspace::default());
            model.selection = Some(Ib2Selection::select(
                &instance_base.store,
                classes,
                bootstrap,
                |selection, row_idx| {
                    report(Progress::RowsClassified(row_idx))?;
                    model.is_misclassified(
                        instance_base,
                        selection,
                        row_idx,
                        schema,
                        &mut workspace,
                    )
                },
            )?);
        }
        Ok(model)
    }

    /// Disables layouts and incremental additions, which assume the usual numbering and order.
    pub(crate) fn without_statistics(self) -> Self {
        Self {
            features: Vec::new(),
            ..self
        }
    }

    fn build_trie(&mut self) {
        let (rows, order) = (self.training().instances.rows(), &self.summary().order);
        let Options {
            algorithm,
            tie_seed,
            ..
        } = *self.options();
        let trie = Trie::new(rows, &self.classes, order, algorithm, tie_seed);
        if let Some(InstanceBase { store, .. }) = &self.instance_base {
            self.trie_positions = vec![0; store.len()];
            for (position, &row) in (0..).zip(&trie.rows) {
                self.trie_positions[store.of_row[row as usize] as usize] = position;
            }
        }
        self.trie = Some(trie);
    }

    /// Whether the rows in `selection` misclassify the training row at `row_idx`.
    fn is_misclassified(
        &self,
        instance_base: &InstanceBase,
        selection: &Ib2Selection,
        row_idx: usize,
        schema: &Schema,
        workspace: &mut Workspace,
    ) -> Result<bool, Error> {
        let (instances, mut is_misclassified) = (&self.training().instances, false);
        let (row, class) = (instances.rows().row(row_idx), instances.classes()[row_idx]);
        let query = Query {
            row,
            values: &instance_base.encode_query(row, schema)?,
            scope: Scope::Selected(selection),
        };
        let votes = [self.settings().vote];
        let classifier =
            self.create_classifier(instance_base, query, Request::new(&votes, Detail::Class));
        let mut compare_class = |answer: Answer| is_misclassified = answer.class != class;
        classifier.classify(workspace, &mut compare_class);
        Ok(is_misclassified)
    }
}
