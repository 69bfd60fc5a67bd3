//! Clusters a feature's value groups into at most 64 *codes*, so that one byte shuffle looks up a
//! lower bound for 64 rows. The clusters affect only speed, never a result.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use prefetch_index::prefetch_index;

use crate::distance::exact::ClassProbability;
use crate::util::simd::PREFETCH_DISTANCE;

/// The maximum number of codes per feature: the table size of one byte shuffle.
pub(crate) const N_CODES: usize = 64;

/// The maximum number of keys per feature, so that a 16-bit offset addresses 64 bytes for each.
pub(crate) const MAX_KEYS: usize = 1024;

/// A value group as input to the clustering.
#[derive(Clone, Copy)]
pub(crate) struct Point<'a> {
    /// The caller's index of the group.
    pub id: u32,
    /// The fraction of the training rows that it covers.
    pub mass: f32,
    /// Empty if the group is compared by identity.
    pub distribution: &'a [ClassProbability],
    /// A number normalised to its feature's range, from 0 to 1.
    pub position: f32,
}

/// The property by which points are clustered.
#[derive(Clone, Copy)]
pub(crate) enum Similarity {
    /// Their distributions over this many classes, where they have one.
    Distribution(usize),
    /// Their positions, by which the points are sorted.
    Position,
    /// Their adjacency in the input order.
    Order,
}

/// A binary tree over the codes. Node numbers below [`N_CODES`] are the codes themselves, and
/// `N_CODES + i` is `internal_nodes[i]`.
pub(crate) struct Codebook {
    /// The points of code c end at `ends[c]`.
    pub ends: Vec<usize>,
    /// The points of key i end at `key_ends[i]`. Every code is a run of keys.
    pub key_ends: Vec<usize>,
    /// Children come before their parents.
    pub internal_nodes: Vec<InternalNode>,
    /// The first [`N_CODES`] nodes that splitting created. Children precede their parents.
    pub regions: Vec<Region>,
    pub splits: Vec<Split>,
}

pub(crate) struct Region {
    pub node: u8,
    codes: Range<u8>,
}

pub(crate) struct InternalNode {
    pub children: [u8; 2],
    /// The first child holds `codes.start..middle`.
    pub middle: u8,
    pub codes: Range<u8>,
    /// The typical difference between a value of one child and a value of the other.
    pub separation: f32,
    /// The fraction of the training rows that it covers.
    pub mass: f32,
}

/// The division of a cluster in two. Cluster 0 has all points, and split i creates the clusters
/// 2i + 1 and 2i + 2.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    pub cluster: u32,
    /// The number of points in the first part.
    pub n_first: u32,
    /// See [`InternalNode::separation`].
    pub separation: f32,
}

/// A cluster during tree construction.
struct Cluster {
    points: Range<usize>,
    /// The first child's index (the second follows it), and their separation.
    split: Option<(usize, f32)>,
}

/// Splits `points` into at most `n_keys` clusters, each time the one with the largest loss. Reorders
/// them so that each cluster is a contiguous range, and points with a distribution come first.
pub(crate) fn cluster_points(
    points: &mut [Point<'_>],
    similarity: Similarity,
    n_keys: usize,
) -> Vec<Split> {
    let (mut leaves, mut splits) = (BinaryHeap::from([(0, 0, 0, points.len())]), Vec::new());
    while splits.len() + 1 < n_keys
        && let Some((_, cluster, start, end)) = leaves.pop()
    {
        if end - start < 2 {
            continue;
        }
        let (n_first, separation) = split_cluster(&mut points[start..end], similarity);
        let children = [start..start + n_first, start + n_first..end];
        for (child, range) in (2 * splits.len() as u32 + 1..).zip(children) {
            // The bits of non-negative numbers sort as the numbers do.
            let loss = estimate_loss(&points[range.clone()], similarity)
                .abs()
                .to_bits();
            leaves.push((loss, child, range.start, range.end));
        }
        splits.push(Split {
            cluster,
            n_first: n_first as u32,
            separation,
        });
    }
    // Loops over the distributions of consecutive groups then have predictable lengths.
    for (_, _, start, end) in leaves {
        points[start..end].sort_by_key(|point| Reverse(point.distribution.len()));
    }
    splits
}

impl Codebook {
    /// Applies `splits` to the groups, which have `masses`. The first splits make the codes, and all
    /// make the keys. Returns `None` if a split is impossible.
    pub fn new(masses: &[f32], splits: Vec<Split>) -> Option<Self> {
        let mut clusters = vec![Cluster {
            points: 0..masses.len(),
            split: None,
        }];
        let mut key_ends = vec![masses.len()];
        for split in &splits {
            let first_child = clusters.len();
            let cluster = clusters.get_mut(split.cluster as usize)?;
            let Range { start, end } = cluster.points;
            if cluster.split.is_some() || !(1..end - start).contains(&(split.n_first as usize)) {
                return None;
            }
            let middle = start + split.n_first as usize;
            cluster.split = Some((first_child, split.separation));
            key_ends.push(middle);
            clusters.extend([start..middle, middle..end].map(|points| Cluster {
                points,
                split: None,
            }));
        }
        key_ends.sort_unstable();
        let mut codebook = Self {
            ends: Vec::new(),
            key_ends,
            internal_nodes: Vec::new(),
            regions: Vec::new(),
            splits,
        };
        codebook.add_subtree(&clusters, masses, 0);
        (codebook.key_ends.len() <= MAX_KEYS).then_some(codebook)
    }

    /// Yields the groups of each key.
    pub fn iter_keys(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(&0).chain(&self.key_ends);
        starts.zip(&self.key_ends).map(|(&start, &end)| start..end)
    }

    /// Returns two small regions that together cover the bit set `codes`, which must not be empty.
    pub fn find_covering_regions(&self, codes: u64) -> [u8; 2] {
        let ends = |codes: u64| (codes.trailing_zeros() as u8, codes.ilog2() as u8);
        let (first, last) = ends(codes);
        let halves = self
            .find_common_ancestor(first, last)
            .map_or([codes; 2], |node| {
                let above = codes >> node.middle << node.middle;
                [codes ^ above, above]
            });
        halves.map(ends).map(|(first, last)| {
            let is_insufficient = |region: &&Region| !contains_range(&region.codes, first, last);
            self.regions.iter().take_while(is_insufficient).count() as u8
        })
    }

    /// Returns the lowest internal node that covers the codes `first..=last`, or `None` for a
    /// single code.
    pub fn find_common_ancestor(&self, first: u8, last: u8) -> Option<&InternalNode> {
        let mut internal_nodes = self.internal_nodes.iter();
        (first < last)
            .then(|| internal_nodes.find(|node| contains_range(&node.codes, first, last)))?
    }

    /// Numbers a cluster's subtree from left to right, and returns its node.
    fn add_subtree(&mut self, clusters: &[Cluster], masses: &[f32], idx: usize) -> u8 {
        let (start, cluster) = (self.ends.len() as u8, &clusters[idx]);
        let node = if let Some((child, separation)) =
            cluster.split.filter(|&(child, _)| child < 2 * N_CODES - 1)
        {
            let first = self.add_subtree(clusters, masses, child);
            let middle = self.ends.len() as u8;
            let children = [first, self.add_subtree(clusters, masses, child + 1)];
            let codes = start..self.ends.len() as u8;
            self.internal_nodes.push(InternalNode {
                children,
                middle,
                codes,
                separation,
                mass: masses[cluster.points.clone()].iter().sum(),
            });
            (N_CODES + self.internal_nodes.len() - 1) as u8
        } else {
            self.ends.push(cluster.points.end);
            start
        };
        if idx < N_CODES {
            self.regions.push(Region {
                node,
                codes: start..self.ends.len() as u8,
            });
        }
        node
    }
}

fn contains_range(codes: &Range<u8>, first: u8, last: u8) -> bool {
    codes.start <= first && last < codes.end
}

/// Estimates the loss in bound tightness from giving `points` one code. It is 0 for a single point.
fn estimate_loss(points: &[Point<'_>], similarity: Similarity) -> f32 {
    let mass: f32 = points.iter().map(|point| point.mass).sum();
    match similarity {
        Similarity::Position => {
            mass * mass * (points[points.len() - 1].position - points[0].position)
        }
        Similarity::Distribution(n_classes)
            if points.iter().any(|point| !point.distribution.is_empty()) =>
        {
            let centroid = compute_centroid(points.iter(), n_classes);
            let spread: f32 = points
                .iter()
                .map(|point| point.centroid_weight() * point.compute_distance(&centroid))
                .sum();
            mass * spread / points.iter().map(Point::centroid_weight).sum::<f32>()
        }
        // The probability that a query and a row have different values of this cluster.
        _ => {
            mass * mass
                - points
                    .iter()
                    .map(|point| point.mass * point.mass)
                    .sum::<f32>()
        }
    }
}

impl Point<'_> {
    /// The point's weight in a centroid. A cluster's outliers determine its bound, so the square
    /// root raises the weight of rare groups.
    fn centroid_weight(&self) -> f32 {
        self.mass.sqrt()
    }

    /// MVDM to a dense class distribution.
    fn compute_distance(&self, centroid: &[f32]) -> f32 {
        let overlap = |entry: &ClassProbability| {
            (entry.probability as f32).min(centroid[entry.class as usize])
        };
        1.0 - self.distribution.iter().map(overlap).sum::<f32>()
    }
}

/// Returns the weighted mean of the distributions of `points`.
fn compute_centroid<'a>(points: impl Iterator<Item = &'a Point<'a>>, n_classes: usize) -> Vec<f32> {
    let (mut centroid, mut total) = (vec![0.0; n_classes], 0.0);
    for point in points {
        let centroid_weight = point.centroid_weight();
        total += centroid_weight;
        for entry in point.distribution {
            centroid[entry.class as usize] += centroid_weight * entry.probability as f32;
        }
    }
    centroid.iter_mut().for_each(|sum| *sum /= total);
    centroid
}

/// Reorders two or more points into two clusters. Returns the size of the first, and their separation.
fn split_cluster(points: &mut [Point<'_>], similarity: Similarity) -> (usize, f32) {
    let n_classes = match similarity {
        Similarity::Distribution(n_classes) => n_classes,
        Similarity::Position => return split_at_mean(points),
        Similarity::Order => return (split_at_half_mass(points), 1.0),
    };
    let n_distributions = points
        .iter()
        .filter(|point| !point.distribution.is_empty())
        .count();
    if n_distributions == points.len() {
        return split_by_two_means(points, n_classes);
    }
    if n_distributions > 0 {
        points.sort_by_key(|point| point.distribution.is_empty());
        return (n_distributions, 1.0);
    }
    // All pairs are equally far apart, so only balance matters.
    points.sort_by(|a, b| b.mass.total_cmp(&a.mass));
    (split_at_half_mass(points), 1.0)
}

fn split_at_half_mass(points: &[Point<'_>]) -> usize {
    let mut remaining_mass = points.iter().map(|point| point.mass).sum::<f32>() / 2.0;
    let n_first = points.iter().take_while(|point| {
        remaining_mass -= point.mass;
        remaining_mass + point.mass / 2.0 > 0.0
    });
    n_first.count().clamp(1, points.len() - 1)
}

fn split_at_mean(points: &[Point<'_>]) -> (usize, f32) {
    let mean = |points: &[Point<'_>]| {
        let add =
            |(sum, mass), point: &Point<'_>| (sum + point.mass * point.position, mass + point.mass);
        let (sum, mass) = points.iter().fold((0.0, 0.0), add);
        sum / mass
    };
    let middle = mean(points);
    let n_first = points
        .partition_point(|point| point.position < middle)
        .clamp(1, points.len() - 1);
    (
        n_first,
        (mean(&points[n_first..]) - mean(&points[..n_first])).abs(),
    )
}

fn split_by_two_means(points: &mut [Point<'_>], n_classes: usize) -> (usize, f32) {
    const N_ITERATIONS: usize = 4;
    // Initialise with a split on the class whose probability varies most.
    let mean = compute_centroid(points.iter(), n_classes);
    let mut upper_variances = vec![0.0; n_classes];
    for point in points.iter() {
        for entry in point.distribution {
            let class = entry.class as usize;
            upper_variances[class] +=
                point.centroid_weight() * (entry.probability as f32 - mean[class]).max(0.0).powi(2);
        }
    }
    let split_class = (0..n_classes)
        .max_by(|&a, &b| f32::total_cmp(&upper_variances[a], &upper_variances[b]))
        .unwrap_or(0);
    let above = |entry: &ClassProbability| {
        entry.class as usize == split_class && entry.probability as f32 > mean[split_class]
    };
    let prefetch = |point: &Point<'_>| prefetch_index(point.distribution, 0);
    let mut n_first = partition(points, prefetch, |point| {
        point.distribution.iter().any(above)
    });
    let mut separation = 0.0;
    for _ in 0..N_ITERATIONS {
        let [first, second] = [&points[..n_first], &points[n_first..]]
            .map(|side| compute_centroid(side.iter(), n_classes));
        separation = first
            .iter()
            .zip(&second)
            .map(|(a, b)| (a - b).abs())
            .sum::<f32>()
            / 2.0;
        n_first = partition(points, prefetch, |point| {
            point.compute_distance(&first) < point.compute_distance(&second)
        });
    }
    (n_first, separation)
}

/// Moves the `items` that satisfy `predicate` to the front. Returns the split index, clamped so
/// that neither side is empty. Calls `prefetch` [`PREFETCH_DISTANCE`] items ahead.
pub(crate) fn partition<T>(
    items: &mut [T],
    prefetch: impl Fn(&T),
    predicate: impl Fn(&T) -> bool,
) -> usize {
    let mut n_passed = 0;
    for idx in 0..items.len() {
        prefetch(&items[(idx + PREFETCH_DISTANCE).min(items.len() - 1)]);
        let passes = predicate(&items[idx]);
        // An unconditional swap avoids an unpredictable branch.
        items.swap(idx, n_passed);
        n_passed += usize::from(passes);
    }
    n_passed.clamp(1, items.len() - 1)
}
