//! Saves the costly parts of an index, and restores a model from them.
//!
//! The types here are a saved format, decoupled from those of the index. A released one never changes.

use instances::{Instances, Schema, Symbol};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::append::compute_row_capacity;
use crate::index::features::codebook::Split;
use crate::index::features::feature_column::FeatureColumn;
use crate::index::features::grouping::Grouping;
use crate::index::partition::{Node, Partition, SplitRule};
use crate::search::instance_base::InstanceBase;
use crate::statistics::class_counts::{ClassCount, Numbering, TrainingClasses};
use crate::statistics::features::{FeatureStatistics, TrainingStatistics};
use crate::util::jagged_array::JaggedArray;
use crate::{Algorithm, Error, Model, Options, Training};

/// What training computes for an index: the class counts and the clusters of each feature's values,
/// and the blocks of rows. Get one from [`Model::to_layout`], save it beside the training rows, and
/// pass it to [`Options::fit_from_layout`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexLayout {
    /// Of the indexed rows and their classes.
    checksum: u64,
    min_frequency: u32,
    has_exemplar_weights: bool,
    /// In the order of the index.
    features: Vec<FeatureLayout>,
    stored_of_row: Vec<u32>,
    block_starts: Vec<u32>,
    tree: Vec<TreeNode>,
    ranked_features: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct FeatureLayout {
    feature: usize,
    /// The effective metric's code in TiMBL's `-m` flag.
    metric: String,
    /// Each value's symbol, group and number of classes.
    values: Vec<(Symbol, u32, u32)>,
    /// The `(class, count)` pairs of each value in turn.
    counts: Vec<(u32, u32)>,
    /// Each split's cluster, and the size of its first part.
    splits: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum TreeNode {
    Block(u32),
    /// The feature, the first code of the second child, and that child.
    Split(usize, u8, u32),
}

impl Model {
    /// Returns the layout of the index. There is none for IGTREE, the cosine and the dot product, or
    /// for a model from a validation.
    pub fn to_layout(&self) -> Option<IndexLayout> {
        if let Some(additions) = &self.additions {
            return Some(additions.layout.clone());
        }
        let instance_base = self
            .instance_base
            .as_ref()
            .filter(|_| !self.features.is_empty())?;
        let index = instance_base.get_index()?;
        let partition = &index.blocks.partition;
        let save_node = |node: &Node| match *node {
            Node::Block(block) => TreeNode::Block(block),
            Node::Split { rule, second } => TreeNode::Split(rule.feature, rule.middle, second),
        };
        let features = self.features.iter().zip(&index.caches);
        Some(IndexLayout {
            checksum: compute_checksum(&self.training.instances),
            min_frequency: self.settings().distance.min_frequency,
            has_exemplar_weights: self.training.exemplar_weights.is_some(),
            features: features
                .map(|(feature_stats, cache)| FeatureLayout::new(feature_stats, &cache.column))
                .collect(),
            stored_of_row: instance_base.store.of_row.clone(),
            block_starts: partition.starts.clone(),
            tree: partition.tree.iter().map(save_node).collect(),
            ranked_features: partition.ranked_features.clone(),
        })
    }
}

impl Options {
    /// Returns the model that [`fit`](Self::fit) does, without counting or clustering again.
    /// `training` may have a few rows appended to those of `layout`, as by an
    /// [`Editor`](crate::Editor). If it has other rows, or the metrics differ, `layout` is ignored.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn fit_from_layout(
        &self,
        training: impl Into<Training>,
        schema: &Schema,
        layout: &IndexLayout,
    ) -> Result<Model, Error> {
        let mut training = training.into();
        self.validate_for(&training)?;
        let (n_indexed, n_rows) = (layout.row_count(), training.instances.len());
        let max_rows = if self.algorithm == Algorithm::Ib1 {
            compute_row_capacity(n_indexed)
        } else {
            n_indexed
        };
        if n_indexed == 0 || !(n_indexed..=max_rows).contains(&n_rows) {
            return self.fit(training, schema);
        }
        let added = training.select_range(n_indexed..n_rows);
        if n_indexed < n_rows {
            training = training.select_range(0..n_indexed);
        }
        if let Some((stats, instance_base)) = layout.restore(self, &training, schema) {
            let mut model =
                Model::finish_training(self, training, stats, Some(instance_base), schema, |_| {
                    Ok(())
                })?;
            if model.try_append(&added, schema) {
                return Ok(model);
            }
            training = model.training;
        }
        training.append(&added)?;
        self.fit(training, schema)
    }
}

impl IndexLayout {
    /// The number of indexed training rows.
    pub(super) fn row_count(&self) -> usize {
        self.stored_of_row.len()
    }

    /// Returns `None` if this is not a layout of `training` under `options`.
    fn restore(
        &self,
        options: &Options,
        training: &Training,
        schema: &Schema,
    ) -> Option<(TrainingStatistics, InstanceBase)> {
        let distance = options.settings.distance;
        let mut used = Vec::from_iter(self.features.iter().map(|saved| saved.feature));
        used.sort_unstable();
        if options.algorithm == Algorithm::IgTree
            || distance.metric.compares_rows()
            || distance.min_frequency != self.min_frequency
            || training.exemplar_weights.is_some() != self.has_exemplar_weights
            || !options
                .iter_used_features(training.instances.rows().width())
                .eq(used)
            || compute_checksum(&training.instances) != self.checksum
        {
            return None;
        }
        let classes =
            TrainingClasses::new(training.instances.classes(), Numbering::FirstAppearance);
        let features = (self.features.par_iter())
            .map(|saved| saved.restore_statistics(options, &classes, schema));
        let features = features.collect::<Option<_>>()?;
        let stats = TrainingStatistics::from_features(options, classes, features);
        let columns =
            (self.features.par_iter().zip(&stats.features)).map(|(saved, feature_stats)| {
                saved.restore_column(feature_stats, &stats.classes, self.min_frequency, schema)
            });
        let columns = columns.collect::<Option<_>>()?;
        let restore_node = |node: &TreeNode| match *node {
            TreeNode::Block(block) => Node::Block(block),
            TreeNode::Split(feature, middle, second) => Node::Split {
                rule: SplitRule { feature, middle },
                second,
            },
        };
        let partition = Partition {
            starts: self.block_starts.clone(),
            tree: self.tree.iter().map(restore_node).collect(),
            ranked_features: self.ranked_features.clone(),
        };
        let of_row = self.stored_of_row.clone();
        let instance_base = InstanceBase::from_parts(
            training,
            &stats.classes,
            distance.metric,
            columns,
            partition,
            of_row,
        )?;
        Some((stats, instance_base))
    }
}

impl FeatureLayout {
    fn new(feature_stats: &FeatureStatistics, column: &FeatureColumn) -> Self {
        let values = feature_stats
            .symbols
            .iter()
            .zip(feature_stats.counts.iter());
        let (counts, splits) = (feature_stats.counts.items(), &column.codebook.splits);
        Self {
            feature: feature_stats.feature,
            metric: feature_stats.metric.code().to_owned(),
            values: values
                .map(|(&symbol, counts)| (symbol, column.find_group(symbol), counts.len() as u32))
                .collect(),
            counts: counts
                .iter()
                .map(|entry| (entry.class, entry.count))
                .collect(),
            splits: splits
                .iter()
                .map(|split| (split.cluster, split.n_first))
                .collect(),
        }
    }

    fn restore_statistics(
        &self,
        options: &Options,
        classes: &TrainingClasses,
        schema: &Schema,
    ) -> Option<FeatureStatistics> {
        let (mut counts, mut remaining) = (JaggedArray::new(), &self.counts[..]);
        let mut unassigned_rows = classes.frequencies.clone();
        for &(_, _, n_classes) in &self.values {
            let pairs = remaining.split_off(..n_classes as usize)?;
            if pairs.is_empty() || !pairs.is_sorted_by(|a, b| a.0 < b.0) {
                return None;
            }
            for &(class, count) in pairs {
                let unassigned = unassigned_rows
                    .get_mut(class as usize)
                    .filter(|_| count > 0)?;
                *unassigned = unassigned.checked_sub(count)?;
            }
            counts.push(
                pairs
                    .iter()
                    .map(|&(class, count)| ClassCount { class, count }),
            );
        }
        if unassigned_rows.iter().any(|&count| count > 0) {
            return None;
        }
        let symbols = self.values.iter().map(|&(symbol, ..)| symbol).collect();
        FeatureStatistics::new(self.feature, symbols, counts, options, classes, schema).ok()
    }

    fn restore_column(
        &self,
        feature_stats: &FeatureStatistics,
        classes: &TrainingClasses,
        min_frequency: u32,
        schema: &Schema,
    ) -> Option<FeatureColumn> {
        if feature_stats.feature != self.feature || feature_stats.metric.code() != self.metric {
            return None;
        }
        // Only partitioning reads the separations.
        let restore_split = |&(cluster, n_first)| Split {
            cluster,
            n_first,
            separation: 0.0,
        };
        let grouping = Grouping {
            group_of_value: self.values.iter().map(|&(_, group, _)| group).collect(),
            splits: self.splits.iter().map(restore_split).collect(),
        };
        FeatureColumn::new(
            feature_stats,
            &feature_stats.read_strings(schema).ok()?,
            classes,
            min_frequency,
            grouping,
        )
    }
}

/// A hash that tells one table from another. It is saved, so it must never change.
fn compute_checksum(instances: &Instances) -> u64 {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let rows = instances.rows().iter().zip(instances.classes());
    rows.fold(1, |hash, (row, &class)| {
        mix(
            hash,
            row.iter().fold(mix(1, class.into()), |hash, &symbol| {
                mix(hash, symbol.into())
            }),
        )
    })
}
