//! Hierarchical word classes, from recursive two-means clustering of a corpus's words.

use std::collections::BTreeSet;

use dense_matrix::{add_scaled, compute_dot_product, normalise};
use instances::Vocabulary;
use serde::{Deserialize, Serialize};

use crate::WordVectors;

/// Classes are computed from this many dimensions, which keeps a model that needs only them small.
const DIMENSION: usize = 64;

/// The maximum length of a class's path.
const MAX_DEPTH: usize = 10;

/// A smaller class is not split, so that no stored direction is that of one or two words.
const MIN_SPLIT_SIZE: usize = 16;

const ITERATION_COUNT: usize = 6;

/// Gives any word a class: a path of `0` and `1` in a binary tree, like a Brown cluster. A prefix of the path is a
/// coarser class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WordClasses {
    vectors: WordVectors,
    /// The mean of the clustered words' vectors, times 127. It is subtracted from each.
    mean: Vec<i8>,
    /// The root is at index 1, and the children of node `n` are at `2 * n` and `2 * n + 1`. A leaf has no normal.
    normals: Vec<Vec<i8>>,
}

impl WordClasses {
    /// Classes over `vectors` that are not [fitted](Self::fit) yet, and so are all empty.
    pub fn new(vectors: &WordVectors) -> Self {
        Self {
            vectors: vectors.truncate(DIMENSION),
            mean: Vec::new(),
            normals: Vec::new(),
        }
    }

    /// Whether [`fit`](Self::fit) has been called.
    pub fn is_fitted(&self) -> bool {
        !self.normals.is_empty()
    }

    /// Clusters the distinct `words`, such as those of a training corpus. Their order does not matter, and none is stored.
    pub fn fit<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) {
        let mut distinct = Vocabulary::default();
        words.into_iter().for_each(|word| _ = distinct.intern(word));
        let words = BTreeSet::from_iter(distinct.names());
        self.mean.clear();
        let mut points = Vec::from_iter(words.iter().filter_map(|word| self.compute_point(word)));
        if points.len() >= MIN_SPLIT_SIZE {
            self.mean = quantise(compute_mean(&points).map(|value| value * f32::from(i8::MAX)));
            points.iter_mut().for_each(|point| self.centre_point(point));
        }
        let mut normals = vec![Vec::new(); 1 << MAX_DEPTH];
        let mut pending = vec![(1, points)];
        while let Some((node, points)) = pending.pop() {
            if node < normals.len() && points.len() >= MIN_SPLIT_SIZE {
                normals[node] = find_normal(&points);
                let (right, left) = points
                    .into_iter()
                    .partition(|point| is_right(&normals[node], point));
                pending.extend([(2 * node, left), (2 * node + 1, right)]);
            }
        }
        self.normals = normals;
    }

    /// Appends the class of `word` to `out`, or nothing if no piece of the word is known.
    pub fn write_class(&self, word: &str, out: &mut String) {
        let (Some(point), mut node) = (self.compute_point(word), 1) else {
            return;
        };
        while let Some(normal) = self.normals.get(node).filter(|normal| !normal.is_empty()) {
            let is_right = is_right(normal, &point);
            out.push(if is_right { '1' } else { '0' });
            node = 2 * node + usize::from(is_right);
        }
    }

    fn compute_point(&self, word: &str) -> Option<[f32; DIMENSION]> {
        let mut point = [0.0; DIMENSION];
        self.vectors.write_vector(word, &mut point);
        (point != [0.0; DIMENSION]).then(|| {
            self.centre_point(&mut point);
            point
        })
    }

    fn centre_point(&self, point: &mut [f32; DIMENSION]) {
        add_scaled(point, &dequantise(&self.mean), -1.0 / f32::from(i8::MAX));
        normalise(point, 1.0);
    }
}

fn is_right(normal: &[i8], point: &[f32; DIMENSION]) -> bool {
    compute_dot_product(&dequantise(normal), point) > 0.0
}

fn quantise(values: [f32; DIMENSION]) -> Vec<i8> {
    Vec::from(values.map(|value| value.round() as i8))
}

fn dequantise(steps: &[i8]) -> [f32; DIMENSION] {
    let mut values = [0.0; DIMENSION];
    values
        .iter_mut()
        .zip(steps)
        .for_each(|(value, &steps)| *value = steps.into());
    values
}

fn compute_mean(points: &[[f32; DIMENSION]]) -> [f32; DIMENSION] {
    let mut mean = [0.0; DIMENSION];
    for point in points {
        add_scaled(&mut mean, point, 1.0 / points.len() as f32);
    }
    mean
}

/// The quantised normal of the plane between two spherical means of `points`.
fn find_normal(points: &[[f32; DIMENSION]]) -> Vec<i8> {
    let mean = compute_mean(points);
    // The first split is at the mean, across the direction of one point.
    let mut normal = points[0];
    add_scaled(&mut normal, &mean, -1.0);
    let mut threshold = compute_dot_product(&normal, &mean);
    for _ in 0..ITERATION_COUNT {
        let mut sums = [[0.0; DIMENSION]; 2];
        for point in points {
            let side = usize::from(compute_dot_product(&normal, point) > threshold);
            add_scaled(&mut sums[side], point, 1.0);
        }
        sums.iter_mut().for_each(|sum| normalise(sum, 1.0));
        (normal, threshold) = (sums[1], 0.0);
        add_scaled(&mut normal, &sums[0], -1.0);
    }
    normalise(&mut normal, f32::from(i8::MAX));
    quantise(normal)
}
