//! The stored rows: one for each distinct training row.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use instances::{Rows, Symbol};
use rustc_hash::FxBuildHasher;

use crate::statistics::class_counts::{ClassCount, TrainingClasses};
use crate::util::jagged_array::JaggedArray;
use crate::vote::Tally;
use crate::{EPSILON, Training};

/// Maps between training rows and stored rows.
pub(crate) struct RowStore {
    /// The training row indices of each stored row, ascending.
    pub members: JaggedArray<u32>,
    pub counts: JaggedArray<ClassCount>,
    /// The stored row of each training row.
    pub of_row: Vec<u32>,
    /// The divisor of each stored row's distances: its exemplar weight plus `EPSILON`.
    pub divisors: Option<Vec<f64>>,
    pub max_divisor: f64,
}

/// The training rows, grouped by equality on the features in use.
pub(crate) struct DistinctRows {
    group_of_row: Vec<u32>,
    pub first_rows: Vec<u32>,
}

impl DistinctRows {
    pub fn new(training: &Training, features: &[usize]) -> Self {
        let instances = &training.instances;
        // Equal rows of different classes can have different exemplar weights, and so different
        // distances.
        let by_class = training.exemplar_weights.is_some();
        let mut keys = Cow::Borrowed(instances.rows());
        if by_class || features.len() < keys.width() {
            let (mut projected, mut key) = (
                Rows::new(features.len() + usize::from(by_class)),
                Vec::new(),
            );
            for (row, &class) in instances.rows().iter().zip(instances.classes()) {
                key.clear();
                key.extend(
                    features
                        .iter()
                        .map(|&feature| row[feature])
                        .chain(by_class.then_some(class)),
                );
                projected
                    .push(&key)
                    .expect("every key is as wide as the table");
            }
            keys = Cow::Owned(projected);
        }
        // The hash table stores only group numbers, not keys, to save memory.
        let (mut groups, mut first_rows) = (HashTable::with_capacity(keys.len()), Vec::new());
        let hash = |key: &[Symbol]| FxBuildHasher.hash_one(key);
        let group_of_row = (0..).zip(keys.iter()).map(|(row, key)| {
            let key_of = |&group: &u32| keys.row(first_rows[group as usize] as usize);
            let entry = groups.entry(
                hash(key),
                |group| key_of(group) == key,
                |group| hash(key_of(group)),
            );
            let group = entry.or_insert_with(|| {
                first_rows.push(row);
                first_rows.len() as u32 - 1
            });
            *group.get()
        });
        Self {
            group_of_row: group_of_row.collect(),
            first_rows,
        }
    }

    /// Returns the stored row of each training row, if the groups are stored in `order`.
    pub fn number_rows(&self, order: &[u32]) -> Vec<u32> {
        let mut stored_of_group = vec![0; order.len()];
        (0..)
            .zip(order)
            .for_each(|(stored, &group)| stored_of_group[group as usize] = stored);
        self.group_of_row
            .iter()
            .map(|&group| stored_of_group[group as usize])
            .collect()
    }
}

impl RowStore {
    /// `of_row` has the stored row of each training row. Returns `None` if it skips a stored row.
    pub fn new(training: &Training, classes: &TrainingClasses, of_row: Vec<u32>) -> Option<Self> {
        let n_stored = *of_row
            .iter()
            .max()
            .filter(|&&max| (max as usize) < of_row.len())? as usize
            + 1;
        let members = JaggedArray::from_pairs(n_stored, of_row.iter().copied().zip(0..));
        let (mut counts, mut tally) = (JaggedArray::new(), Tally::default());
        let count_once = |row: u32| {
            [ClassCount {
                class: classes.of_row[row as usize],
                count: 1,
            }]
        };
        for rows in members.iter() {
            match *rows {
                [] => return None,
                [row] => counts.push(count_once(row)),
                _ => {
                    rows.iter()
                        .for_each(|&row| tally.add(&count_once(row), 1.0));
                    counts.push(tally.drain_counts());
                }
            }
        }
        let divisors = |weights: &Vec<f64>| {
            members
                .iter()
                .map(|rows| weights[rows[0] as usize] + EPSILON)
                .collect()
        };
        let divisors: Option<Vec<f64>> = training.exemplar_weights.as_ref().map(divisors);
        Some(Self {
            counts,
            max_divisor: divisors.iter().flatten().copied().fold(0.0, f64::max),
            members,
            of_row,
            divisors,
        })
    }

    /// Appends a training row of `class` as a stored row of its own, even if an equal one exists.
    pub fn push(&mut self, class: u32) {
        let stored = self.len() as u32;
        self.members.push([self.of_row.len() as u32]);
        self.counts.push([ClassCount { class, count: 1 }]);
        self.of_row.push(stored);
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Returns the index of the first training row of `stored`.
    #[inline]
    pub fn first_row(&self, stored: u32) -> usize {
        self.members[stored as usize][0] as usize
    }

    /// Divides `distance` by the exemplar weight of `stored`, if there is one.
    #[inline]
    pub fn apply_exemplar_weight(&self, distance: f64, stored: u32) -> f64 {
        self.divisors
            .as_ref()
            .map_or(distance, |divisors| distance / divisors[stored as usize])
    }
}
