//! Merges a feature's values into groups, and clusters the groups.

use std::cmp::Reverse;

use instances::FastMap;
use smallvec::SmallVec;

use crate::Metric;
use crate::distance::exact::{ClassProbability, compute_distribution};
use crate::index::features::codebook::{
    MAX_KEYS, N_CODES, Point, Similarity, Split, cluster_points,
};
use crate::statistics::class_counts::{ClassCount, TrainingClasses, sum_counts};
use crate::statistics::features::FeatureStatistics;
use crate::util::jagged_array::JaggedArray;

/// More keys than one for this many rows would cost more to cluster than they save.
const ROWS_PER_KEY: usize = 32;

/// The parameters for merging values into groups.
#[derive(Clone, Copy)]
pub(crate) struct GroupingRules {
    /// A value with a lower frequency has no distribution.
    pub min_frequency: u32,
    /// False for leave-one-out, where removing a row changes its values' distributions, so that
    /// values with equal distributions must remain separate groups.
    pub merges_equal_distributions: bool,
}

/// The groups of a feature's values, numbered in the order of their clusters.
pub(crate) struct Grouping {
    pub group_of_value: Vec<u32>,
    pub splits: Vec<Split>,
}

impl Grouping {
    /// `strings` has the text of each value, if the metric compares strings.
    pub fn new(
        feature_stats: &FeatureStatistics,
        strings: &[&str],
        classes: &TrainingClasses,
        rules: GroupingRules,
    ) -> Self {
        let distributions: JaggedArray<ClassProbability> = (feature_stats.counts.iter())
            .map(|counts| {
                compute_value_distribution(counts, feature_stats.metric, rules.min_frequency)
            })
            .collect();
        let n_rows = classes.of_row.len();
        let (mut points, point_of_value) = create_points(
            &distributions,
            feature_stats,
            n_rows,
            rules.merges_equal_distributions,
        );
        let similarity = order_points(&mut points, feature_stats, strings, classes.len());
        let n_keys = if feature_stats.metric.compares_distributions() {
            (n_rows / ROWS_PER_KEY).clamp(N_CODES, MAX_KEYS)
        } else {
            N_CODES
        };
        let splits = cluster_points(&mut points, similarity, n_keys);
        let mut group_of_point = vec![0; points.len()];
        (0..)
            .zip(&points)
            .for_each(|(group, point)| group_of_point[point.id as usize] = group);
        Self {
            group_of_value: point_of_value
                .iter()
                .map(|&point| group_of_point[point as usize])
                .collect(),
            splits,
        }
    }
}

/// Yields the distribution of a value with these `counts`, or nothing if it is compared by identity.
pub(crate) fn compute_value_distribution(
    counts: &[ClassCount],
    metric: Metric,
    min_frequency: u32,
) -> impl Iterator<Item = ClassProbability> {
    let has_distribution = metric.compares_distributions() && sum_counts(counts) >= min_frequency;
    compute_distribution(if has_distribution { counts } else { &[] })
}

/// Returns one point per value group, and the point index of each value.
fn create_points<'a>(
    distributions: &'a JaggedArray<ClassProbability>,
    feature_stats: &FeatureStatistics,
    n_rows: usize,
    merges_equal_distributions: bool,
) -> (Vec<Point<'a>>, Vec<u32>) {
    let mut points = Vec::new();
    let mut point_of_distribution = FastMap::<SmallVec<(u32, u64), 2>, u32>::default();
    let point_of_value =
        distributions
            .iter()
            .zip(feature_stats.counts.iter())
            .map(|(distribution, counts)| {
                let next = points.len() as u32;
                let key = distribution
                    .iter()
                    .map(|entry| (entry.class, entry.probability.to_bits()));
                let id = if distribution.is_empty() || !merges_equal_distributions {
                    next
                } else {
                    *point_of_distribution.entry(key.collect()).or_insert(next)
                };
                if id == next {
                    points.push(Point {
                        id,
                        mass: 0.0,
                        distribution,
                        position: 0.0,
                    });
                }
                points[id as usize].mass += sum_counts(counts) as f32 / n_rows as f32;
                id
            });
    let point_of_value = point_of_value.collect();
    (points, point_of_value)
}

/// Sorts numbers by value and strings by length. Returns the similarity to cluster `points` by.
fn order_points(
    points: &mut Vec<Point<'_>>,
    feature_stats: &FeatureStatistics,
    strings: &[&str],
    n_classes: usize,
) -> Similarity {
    if let [min, .., max] = feature_stats.ascending[..] {
        let offset_from_min = |value: u32| {
            feature_stats.numbers[value as usize] - feature_stats.numbers[min as usize]
        };
        let with_position = |&value: &u32| Point {
            position: (offset_from_min(value) / offset_from_min(max)) as f32,
            ..points[value as usize]
        };
        *points = feature_stats.ascending.iter().map(with_position).collect();
        Similarity::Position
    } else if feature_stats.metric.compares_strings() {
        points.sort_by_cached_key(|point| {
            let value = point.id as usize;
            (
                strings[value].chars().count(),
                Reverse(sum_counts(&feature_stats.counts[value])),
            )
        });
        Similarity::Order
    } else {
        Similarity::Distribution(n_classes)
    }
}
