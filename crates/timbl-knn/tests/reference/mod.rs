//! Brute-force reference implementations of every algorithm.

mod metrics;
mod weights;

use std::collections::BTreeMap;

use instances::{Schema, Symbol};
use timbl_knn::{Algorithm, Answer, Decay, Metric, Options, Shell, Shortcut, Training, Weighting};

const EPSILON: f64 = f64::EPSILON;

/// Shells: distances, and the training rows at each.
type Shells = Vec<(f64, Vec<usize>)>;

#[derive(Clone)]
pub struct Reference<'a> {
    options: &'a Options,
    training: &'a Training,
    schema: &'a Schema,
    classes: Vec<Symbol>,
    /// For each feature, its values in order of first appearance.
    values: Vec<Vec<Symbol>>,
    metrics: Vec<Metric>,
    /// The features in use, in the order in which their terms are added.
    order: Vec<usize>,
    /// The rows that can be neighbours.
    pub rows: Vec<usize>,
    class_counts: Vec<f64>,
    /// For each feature and value, its count in each class.
    tables: Vec<BTreeMap<Symbol, Vec<f64>>>,
    pub weights: Vec<f64>,
}

fn collect_distinct(items: impl Iterator<Item = Symbol>) -> Vec<Symbol> {
    let mut seen = std::collections::BTreeSet::new();
    items.filter(|&item| seen.insert(item)).collect()
}

fn is_numeric(metric: Metric) -> bool {
    matches!(metric, Metric::Numeric | Metric::Euclidean) || is_whole_row(metric)
}

fn is_whole_row(metric: Metric) -> bool {
    matches!(metric, Metric::Cosine | Metric::DotProduct)
}

impl<'a> Reference<'a> {
    pub fn new(options: &'a Options, training: &'a Training, schema: &'a Schema) -> Self {
        let (rows, global) = (training.instances.rows(), options.settings.distance.metric);
        let features = 0..rows.width();
        let mut this = Self {
            options,
            training,
            schema,
            classes: collect_distinct(training.instances.classes().iter().copied()),
            values: features
                .clone()
                .map(|feature| collect_distinct(rows.iter().map(|row| row[feature])))
                .collect(),
            metrics: features
                .clone()
                .map(|feature| options.metric(feature))
                .collect(),
            order: features
                .clone()
                .filter(|&feature| options.metric(feature) != Metric::Ignore)
                .collect(),
            rows: (0..rows.len()).collect(),
            class_counts: Vec::new(),
            tables: Vec::new(),
            weights: Vec::new(),
        };
        for feature in
            features.filter(|&feature| is_numeric(options.metric(feature)) && !is_whole_row(global))
        {
            let values = &this.values[feature];
            if values.len() == 1
                || values
                    .iter()
                    .any(|&value| this.parse_number(feature, value).is_none())
            {
                this.metrics[feature] = if is_numeric(global) {
                    Metric::Overlap
                } else {
                    global
                };
            }
        }
        this.compute_statistics();
        let rank = |feature: usize| match options.algorithm {
            Algorithm::Ib1 | Algorithm::Ib2 { .. } => {
                this.compute_weight(feature, Weighting::GainRatio)
                    / this.values[feature].len() as f64
            }
            _ => this.weights[feature],
        };
        let mut ranked: Vec<_> = this
            .order
            .iter()
            .map(|&feature| (rank(feature), feature))
            .collect();
        ranked.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap());
        this.order = ranked.into_iter().map(|(_, feature)| feature).collect();

        if let Algorithm::Ib2 { bootstrap } = options.algorithm {
            this.rows.truncate(bootstrap);
            for row_idx in bootstrap..rows.len() {
                if this.classify(rows.row(row_idx)).class != this.class(row_idx) {
                    this.rows.push(row_idx);
                }
            }
        }
        this
    }

    /// Recomputes the statistics without `row_idx`. The order of classes, values and features is
    /// unchanged.
    pub fn without_row(&self, row_idx: usize) -> Self {
        let mut this = self.clone();
        this.rows.remove(row_idx);
        this.compute_statistics();
        this
    }

    pub fn classify(&self, query: &[Symbol]) -> Answer {
        let (mut node, mut depth) = (self.rows.clone(), 0);
        let height = match self.options.algorithm {
            Algorithm::Ib1 | Algorithm::Ib2 { .. } => return self.classify_ib1(query, &node, None),
            Algorithm::Tribl { levels } => levels,
            _ => self.order.len(),
        };
        let is_igtree = self.options.algorithm == Algorithm::IgTree;
        while depth < height {
            let child = self.find_child(&node, depth, query);
            if child.is_empty()
                || (is_igtree
                    && !self.survives_pruning(&child, depth + 1, self.find_default_class(&node)))
            {
                break;
            }
            (node, depth) = (child, depth + 1);
        }
        if !is_igtree && (depth == height || self.options.algorithm == Algorithm::Tribl2) {
            return self.classify_ib1(query, &node, Some(depth));
        }
        let votes = self.tally_votes(&vec![(0.0, node.clone())], 1, Decay::None);
        Answer {
            class: self.find_default_class(&node),
            distance: self.order[depth..]
                .iter()
                .fold(0.0, |sum, &feature| sum + self.weights[feature]),
            depth,
            is_leaf: is_igtree
                && !self.survives_pruning(&node, depth, self.find_default_class(&node)),
            tied: self.select_winner(&votes).1,
            votes,
            ..Answer::default()
        }
    }

    fn compute_statistics(&mut self) {
        self.class_counts = vec![0.0; self.classes.len()];
        self.tables = vec![BTreeMap::new(); self.values.len()];
        for &row_idx in &self.rows {
            let class = self.class_idx(self.class(row_idx));
            self.class_counts[class] += 1.0;
            for (table, &value) in self
                .tables
                .iter_mut()
                .zip(self.training.instances.rows().row(row_idx))
            {
                table
                    .entry(value)
                    .or_insert_with(|| vec![0.0; self.classes.len()])[class] += 1.0;
            }
        }
        self.weights = vec![0.0; self.values.len()];
        for &feature in &self.order {
            self.weights[feature] =
                self.compute_weight(feature, self.options.settings.distance.weighting);
        }
        if self.options.diversify {
            let min_weight = self
                .order
                .iter()
                .map(|&feature| self.weights[feature])
                .fold(f64::MAX, f64::min);
            self.order.iter().for_each(|&feature| {
                self.weights[feature] = self.weights[feature] - min_weight + EPSILON
            });
        }
    }

    fn compute_weight(&self, feature: usize, weighting: Weighting) -> f64 {
        if let Some(weights) = &self.options.weights {
            return weights[feature];
        }
        let counted = self.values[feature]
            .iter()
            .filter_map(|&value| Some((value, self.tables[feature].get(&value)?.clone())));
        let table = if is_numeric(self.metrics[feature]) {
            let numbers =
                counted.map(|(value, counts)| (self.parse_number(feature, value).unwrap(), counts));
            weights::merge_into_bins(numbers.collect(), self.options.n_bins)
        } else {
            counted.map(|(_, counts)| counts).collect()
        };
        weights::compute_weight(weighting, &table, &self.class_counts)
    }

    fn row(&self, row_idx: usize) -> &'a [Symbol] {
        self.training.instances.rows().row(row_idx)
    }

    fn class(&self, row_idx: usize) -> Symbol {
        self.training.instances.classes()[row_idx]
    }

    fn class_idx(&self, class: Symbol) -> usize {
        self.classes
            .iter()
            .position(|&known| known == class)
            .unwrap()
    }

    fn get_value_text(&self, feature: usize, value: Symbol) -> &str {
        self.schema.features[feature].values.name(value).unwrap()
    }

    fn parse_number(&self, feature: usize, value: Symbol) -> Option<f64> {
        self.get_value_text(feature, value).parse().ok()
    }

    fn is_exact_match(&self, row_idx: usize, query: &[Symbol]) -> bool {
        self.order
            .iter()
            .all(|&feature| self.row(row_idx)[feature] == query[feature])
    }

    /// The exemplar weight of the first row with the same values and class as `row_idx`.
    fn exemplar_weight(&self, row_idx: usize) -> Option<f64> {
        let weights = self.training.exemplar_weights.as_ref()?;
        let is_same = |&other: &usize| {
            self.class(other) == self.class(row_idx)
                && self.is_exact_match(other, self.row(row_idx))
        };
        (0..=row_idx).find(is_same).map(|first| weights[first])
    }

    fn find_child(&self, node: &[usize], depth: usize, query: &[Symbol]) -> Vec<usize> {
        let feature = self.order[depth];
        node.iter()
            .copied()
            .filter(|&row_idx| self.row(row_idx)[feature] == query[feature])
            .collect()
    }

    fn find_default_class(&self, node: &[usize]) -> Symbol {
        self.select_winner(&self.tally_votes(&vec![(0.0, node.to_vec())], 1, Decay::None))
            .0
    }

    /// Whether `node` or a descendant has a default class other than `class`.
    fn survives_pruning(&self, node: &[usize], depth: usize, class: Symbol) -> bool {
        let mut children = node
            .iter()
            .map(|&row_idx| self.find_child(node, depth, self.row(row_idx)));
        let mut seen = std::collections::BTreeSet::new();
        self.find_default_class(node) != class
            || (depth < self.order.len()
                && children.any(|child| {
                    seen.insert(child[0]) && self.survives_pruning(&child, depth + 1, class)
                }))
    }

    /// IB1 among `rows`, which a tree may have matched to some depth.
    fn classify_ib1(&self, query: &[Symbol], rows: &[usize], depth: Option<usize>) -> Answer {
        let mut shells = self.compute_shells(query, rows, &self.order[depth.unwrap_or(0)..]);
        let (mut k, decay) = (
            self.options.settings.vote.k,
            self.options.settings.vote.decay,
        );
        let rule = match self.options.shortcut {
            _ if self.options.algorithm == Algorithm::Tribl2 && depth == Some(self.order.len()) => {
                Shortcut::Always
            }
            _ if is_whole_row(self.options.settings.distance.metric) => Shortcut::Never,
            rule => rule,
        };
        let exact_matches: Vec<usize> = rows
            .iter()
            .copied()
            .filter(|&row_idx| self.is_exact_match(row_idx, query))
            .collect();
        let shortcut = !exact_matches.is_empty()
            && (rule == Shortcut::Always || (rule == Shortcut::AtOne && k == 1));
        if shortcut {
            (shells[0].1, k) = (exact_matches.clone(), 1);
        }
        let mut votes = self.tally_votes(&shells, k, if shortcut { Decay::None } else { decay });
        for (class, votes) in votes.iter_mut().filter(|_| shortcut) {
            let class_row = exact_matches
                .iter()
                .find(|&&row_idx| self.class(row_idx) == *class)
                .unwrap();
            *votes = self.exemplar_weight(*class_row).unwrap_or(*votes);
        }
        let ((mut class, tied), mut n_voting) = (self.select_winner(&votes), k);
        if tied && (!shortcut || (rule == Shortcut::AtOne && depth.is_none())) {
            k += 1;
            let second_votes = self.tally_votes(&shells, k, decay);
            if let (second, false) = self.select_winner(&second_votes) {
                (class, votes, n_voting) = (second, second_votes, k);
            }
        }
        shells.truncate(k);
        let shell = |(distance, rows): (f64, Vec<usize>)| {
            let counts = self.tally_votes(&vec![(0.0, rows.clone())], 1, Decay::None);
            Shell {
                distance,
                counts: counts
                    .into_iter()
                    .map(|(class, count)| (class, count as u32))
                    .collect(),
                rows,
            }
        };
        Answer {
            class,
            distance: shells[0].0,
            tied,
            depth: depth.unwrap_or(query.len()),
            is_leaf: true,
            votes,
            n_voting: n_voting.min(shells.len()),
            shells: shells.into_iter().map(shell).collect(),
        }
    }

    fn compute_shells(&self, query: &[Symbol], rows: &[usize], features: &[usize]) -> Shells {
        let differences: Vec<_> = features
            .iter()
            .map(|&feature| self.compute_differences(feature, query[feature]))
            .collect();
        let distance = |&row_idx: &usize| {
            let row = self.row(row_idx);
            let product = |a: &[Symbol], b: &[Symbol]| {
                let parse_number =
                    |feature, value| self.parse_number(feature, value).unwrap_or(0.0);
                features.iter().fold(0.0, |sum, &f| {
                    sum + parse_number(f, a[f]) * parse_number(f, b[f]) * self.weights[f]
                })
            };
            let terms = features.iter().zip(&differences);
            let sum = terms.fold(0.0, |sum, (&feature, differences)| {
                sum + differences[&row[feature]] * self.weights[feature]
            });
            let distance = match self.options.settings.distance.metric {
                _ if features.is_empty() => 0.0,
                Metric::Cosine => {
                    1.0 - product(query, row)
                        / ((product(query, query) * product(row, row)).sqrt() + EPSILON)
                }
                Metric::DotProduct => (2147483647.0 - product(query, row)) / 2147483647.0,
                Metric::Euclidean => f64::sqrt(sum),
                _ => sum,
            };
            (
                self.exemplar_weight(row_idx)
                    .map_or(distance, |weight| distance / (weight + EPSILON)),
                row_idx,
            )
        };
        let mut all: Vec<(f64, usize)> = rows.iter().map(distance).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut shells = Shells::new();
        for (distance, row_idx) in all {
            match shells.last_mut() {
                Some((first, rows)) if distance - *first < EPSILON => rows.push(row_idx),
                _ => shells.push((distance, vec![row_idx])),
            }
        }
        shells.iter_mut().for_each(|(_, rows)| rows.sort_unstable());
        shells
    }

    /// The difference from `test` to each stored value of a feature.
    fn compute_differences(&self, feature: usize, test: Symbol) -> BTreeMap<Symbol, f64> {
        let (table, metric) = (&self.tables[feature], self.metrics[feature]);
        let distribution = |value: Symbol| {
            let total: f64 = table.get(&value)?.iter().sum();
            let is_frequent = total >= f64::from(self.options.settings.distance.min_frequency);
            is_frequent.then(|| {
                table[&value]
                    .iter()
                    .map(|count| count / total)
                    .collect::<Vec<_>>()
            })
        };
        let numbers = || {
            table
                .keys()
                .filter(|_| is_numeric(metric))
                .filter_map(|&value| self.parse_number(feature, value))
        };
        let range = numbers().fold(f64::MIN, f64::max) - numbers().fold(f64::MAX, f64::min);
        let numeric_difference = |value| {
            let difference =
                self.parse_number(feature, test)? - self.parse_number(feature, value)?;
            (range > 0.0).then(|| (difference / range).abs())
        };
        let difference = |value: Symbol| match metric {
            _ if value == test => Some(0.0),
            Metric::Mvdm | Metric::Jeffrey | Metric::JensenShannon => {
                Some(metrics::compute_distribution_difference(
                    metric,
                    &distribution(test)?,
                    &distribution(value)?,
                ))
            }
            Metric::Numeric => numeric_difference(value),
            Metric::Euclidean => numeric_difference(value)
                .map(|numeric_difference| numeric_difference * numeric_difference),
            Metric::Levenshtein => Some(metrics::compute_levenshtein(
                self.get_value_text(feature, test),
                self.get_value_text(feature, value),
            )),
            Metric::Dice => Some(metrics::compute_dice(
                self.get_value_text(feature, test),
                self.get_value_text(feature, value),
            )),
            _ => None,
        };
        table
            .keys()
            .map(|&value| (value, difference(value).unwrap_or(1.0)))
            .collect()
    }

    fn tally_votes(&self, shells: &Shells, k: usize, decay: Decay) -> Vec<(Symbol, f64)> {
        let mut votes = vec![None; self.classes.len()];
        for (idx, (distance, rows)) in shells.iter().take(k).enumerate() {
            let weight = match decay {
                Decay::InverseDistance => 1.0 / (distance.max(0.0) + EPSILON),
                Decay::InverseLinear if idx > 0 && shells.len() >= k => {
                    (shells[k - 1].0 - distance) / (shells[k - 1].0 - shells[0].0)
                }
                Decay::None | Decay::InverseLinear => 1.0,
                Decay::Exponential { alpha, beta } => {
                    Some((-alpha * distance.max(0.0).powf(beta)).exp())
                        .filter(|&weight| weight > 0.0)
                        .unwrap_or(EPSILON)
                }
            };
            for (votes, &class) in votes.iter_mut().zip(&self.classes) {
                let count = rows
                    .iter()
                    .filter(|&&row_idx| self.class(row_idx) == class)
                    .count();
                if count > 0 {
                    *votes = Some(votes.unwrap_or(0.0) + count as f64 * weight);
                }
            }
        }
        self.classes
            .iter()
            .zip(votes)
            .filter_map(|(&class, votes)| Some((class, votes?)))
            .collect()
    }

    /// The winner, and whether it was tied.
    fn select_winner(&self, votes: &[(Symbol, f64)]) -> (Symbol, bool) {
        let frequency = |class| self.class_counts[self.class_idx(class)];
        let (mut winner, mut max_votes, mut tied) = (0, f64::NEG_INFINITY, false);
        for &(class, votes) in votes {
            if votes > max_votes {
                (winner, max_votes, tied) = (class, votes, false);
            } else if max_votes - votes < EPSILON {
                tied = true;
                if frequency(class) > frequency(winner) {
                    winner = class;
                }
            }
        }
        (winner, tied)
    }
}
