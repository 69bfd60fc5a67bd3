//! The first pass over the training data: each feature's values, metric and weight, and the feature
//! order.

use instances::{Rows, Schema, Symbol};
use rayon::prelude::*;

use crate::statistics::chi_squared::compute_chi_squared;
use crate::statistics::class_counts::{ClassCount, Numbering, TrainingClasses, nonzero_counts};
use crate::statistics::feature_weights::{
    Gain, ValueEntropy, compute_bin_ends, compute_entropy, compute_moments,
    compute_shared_variance, diversify_weights,
};
use crate::util::jagged_array::JaggedArray;
use crate::util::value_text::{get_bounded_value_text, get_value_text, parse_number};
use crate::{Algorithm, Error, Metric, Options, Training, Weighting};

/// The number of features that one pass over the rows extracts: one cache line of each row.
const FEATURES_PER_PASS: usize = 16;

/// Statistics of a model's training data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The classes, in order of first appearance.
    pub classes: Vec<Symbol>,
    /// The entropy of the class, in bits.
    pub entropy: f64,
    /// One entry for each feature.
    pub features: Vec<FeatureSummary>,
    /// The features that are not ignored, in the order in which they are matched and summed.
    pub order: Vec<usize>,
}

/// Statistics of one feature. They are 0 for an ignored feature.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FeatureSummary {
    /// The effective metric. A feature with a numeric metric that is constant or has a non-numeric
    /// value falls back to the global metric, or to overlap if that is numeric too.
    pub metric: Metric,
    /// The effective weight.
    pub weight: f64,
    /// The number of distinct values.
    pub n_values: usize,
    /// The information gain.
    pub information_gain: f64,
    /// The gain ratio.
    pub gain_ratio: f64,
}

pub(crate) struct TrainingStatistics {
    pub classes: TrainingClasses,
    /// The features that are not ignored, in the order in which they are matched and summed.
    pub features: Vec<FeatureStatistics>,
}

/// The distinct values of one feature, with their class counts and the feature's weight.
pub(crate) struct FeatureStatistics {
    pub feature: usize,
    pub metric: Metric,
    pub weight: f64,
    gain: Gain,
    /// The value of each row. Empty for IGTREE, and once a model is built.
    pub of_row: Vec<u32>,
    pub symbols: Vec<Symbol>,
    pub counts: JaggedArray<ClassCount>,
    /// Empty if the metric compares numbers, whose weight comes from bins.
    entropies: Vec<ValueEntropy>,
    /// Empty unless the metric compares numbers.
    pub numbers: Vec<f64>,
    /// The value indices, sorted by ascending number.
    pub ascending: Vec<u32>,
}

impl TrainingStatistics {
    pub fn new(
        options: &Options,
        training: &Training,
        schema: &Schema,
        numbering: Numbering,
    ) -> Result<Self, Error> {
        options.validate_for(training)?;
        let rows = training.instances.rows();
        let classes = TrainingClasses::new(training.instances.classes(), numbering);
        let used = Vec::from_iter(options.iter_used_features(rows.width()));
        let columns = used
            .par_chunks(FEATURES_PER_PASS)
            .flat_map(|features| extract_columns(rows, features));
        let features = columns.map(|(feature, mut of_row)| {
            let symbols = numbering.renumber(&mut of_row);
            let counts = classes.count_by_group(symbols.len(), &of_row);
            let mut feature_stats =
                FeatureStatistics::new(feature, symbols, counts, options, &classes, schema)?;
            if options.algorithm != Algorithm::IgTree {
                feature_stats.of_row = of_row;
            }
            Ok(feature_stats)
        });
        // Collect in order first, so that the reported error does not depend on thread scheduling.
        let features = features
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_, Error>>()?;
        Ok(Self::from_features(options, classes, features))
    }

    /// Finishes the weights of `features`, and sorts them.
    pub fn from_features(
        options: &Options,
        classes: TrainingClasses,
        mut features: Vec<FeatureStatistics>,
    ) -> Self {
        let order = finish_weights(options, &mut features);
        let mut unsorted = Vec::from_iter(features.into_iter().map(Some));
        let features = order
            .iter()
            .filter_map(|&idx| unsorted[idx].take())
            .collect();
        Self { classes, features }
    }

    /// `width` is the number of features, including the ignored ones.
    pub fn to_summary(&self, width: usize) -> Summary {
        Summary::new(&self.classes, self.features.iter(), width)
    }
}

impl Summary {
    /// `used` yields the features that are not ignored, in the order in which they are summed.
    pub(crate) fn new<'a>(
        classes: &TrainingClasses,
        used: impl Iterator<Item = &'a FeatureStatistics>,
        width: usize,
    ) -> Self {
        let ignored = FeatureSummary {
            metric: Metric::Ignore,
            ..FeatureSummary::default()
        };
        let (mut features, mut order) = (vec![ignored; width], Vec::new());
        for feature_stats in used {
            order.push(feature_stats.feature);
            features[feature_stats.feature] = FeatureSummary {
                metric: feature_stats.metric,
                weight: feature_stats.weight,
                n_values: feature_stats.symbols.len(),
                information_gain: feature_stats.gain.information,
                gain_ratio: feature_stats.gain.ratio,
            };
        }
        Self {
            classes: classes.symbols.clone(),
            entropy: compute_entropy(
                classes.frequencies.iter().copied(),
                classes.of_row.len() as f64,
            ),
            features,
            order,
        }
    }
}

/// Diversifies the weights of `features` if `options` ask for it. Returns the indices of `features`
/// in the order in which they are matched and summed.
pub(crate) fn finish_weights(options: &Options, features: &mut [FeatureStatistics]) -> Vec<usize> {
    if options.diversify {
        let mut weights = Vec::from_iter(features.iter().map(|feature_stats| feature_stats.weight));
        diversify_weights(&mut weights);
        (features.iter_mut().zip(weights))
            .for_each(|(feature_stats, weight)| feature_stats.weight = weight);
    }
    let sort_key = |feature_stats: &FeatureStatistics| match (options.algorithm, &options.weights) {
        (Algorithm::IgTree | Algorithm::Tribl { .. } | Algorithm::Tribl2, _) => {
            feature_stats.weight
        }
        (_, Some(_)) => feature_stats.weight / feature_stats.symbols.len() as f64,
        (_, None) => feature_stats.gain.ratio / feature_stats.symbols.len() as f64,
    };
    let mut order = Vec::from_iter(0..features.len());
    order.sort_by(|&a, &b| {
        let (a, b) = (&features[a], &features[b]);
        sort_key(b)
            .total_cmp(&sort_key(a))
            .then(a.feature.cmp(&b.feature))
    });
    order
}

impl FeatureStatistics {
    /// Computes the metric and weight of `feature`, whose values are `symbols` with `counts`.
    pub fn new(
        feature: usize,
        symbols: Vec<Symbol>,
        counts: JaggedArray<ClassCount>,
        options: &Options,
        classes: &TrainingClasses,
        schema: &Schema,
    ) -> Result<Self, Error> {
        let mut feature_stats = Self {
            feature,
            metric: options.metric(feature),
            weight: 0.0,
            gain: Gain::default(),
            of_row: Vec::new(),
            symbols,
            counts,
            entropies: Vec::new(),
            numbers: Vec::new(),
            ascending: Vec::new(),
        };
        feature_stats.parse_values(schema, options.settings.distance.metric)?;
        if !feature_stats.metric.compares_numbers() {
            feature_stats.entropies = feature_stats.counts.iter().map(ValueEntropy::new).collect();
        }
        feature_stats.compute_weight(options, classes)?;
        Ok(feature_stats)
    }

    /// Appends the value `symbol`, with no rows yet. A numeric feature needs its `number`.
    pub fn push_value(&mut self, symbol: Symbol, number: Option<f64>) {
        if let Some(number) = number {
            let position = (self.ascending)
                .partition_point(|&value| self.numbers[value as usize].total_cmp(&number).is_le());
            self.ascending.insert(position, self.symbols.len() as u32);
            self.numbers.push(number);
        } else {
            self.entropies.push(ValueEntropy::new(&[]));
        }
        self.symbols.push(symbol);
        self.counts.push([]);
    }

    /// Counts one more row with `value` and `class`. The weight is stale until
    /// [`compute_weight`](Self::compute_weight) is called.
    pub fn count_row(&mut self, value: usize, class: u32) {
        match self.counts[value].binary_search_by_key(&class, |entry| entry.class) {
            Ok(position) => self.counts.get_mut(value)[position].count += 1,
            Err(position) => self
                .counts
                .insert(value, position, ClassCount { class, count: 1 }),
        }
        if let Some(entropy) = self.entropies.get_mut(value) {
            *entropy = ValueEntropy::new(&self.counts[value]);
        }
    }

    /// Returns the class counts of each bin. `ends` holds the bins' end indices in `ascending`.
    pub fn count_classes_by_bin(
        &self,
        ends: &[usize],
        classes: &TrainingClasses,
    ) -> JaggedArray<ClassCount> {
        let (mut bins, mut cells, mut start) = (JaggedArray::new(), vec![0; classes.len()], 0);
        for &end in ends {
            for entry in self.ascending[start..end]
                .iter()
                .flat_map(|&value| &self.counts[value as usize])
            {
                cells[entry.class as usize] += entry.count;
            }
            bins.push(nonzero_counts(&cells));
            cells.fill(0);
            start = end;
        }
        bins
    }

    /// Returns the text of each value, or nothing unless the metric compares strings.
    pub fn read_strings<'a>(&self, schema: &'a Schema) -> Result<Vec<&'a str>, Error> {
        let symbols = self
            .symbols
            .iter()
            .filter(|_| self.metric.compares_strings());
        symbols
            .map(|&symbol| get_bounded_value_text(schema, self.feature, symbol))
            .collect()
    }

    /// Fills `numbers` from `schema`, or checks the strings. A numeric metric that does not apply to the
    /// values is replaced by a symbolic one.
    fn parse_values(&mut self, schema: &Schema, global: Metric) -> Result<(), Error> {
        let feature = self.feature;
        if self.metric.compares_numbers() {
            for &symbol in &self.symbols {
                let text = get_value_text(schema, feature, symbol)?;
                match parse_number(text) {
                    Some(number) => self.numbers.push(number),
                    None if global.compares_rows() => {
                        return Err(Error::NotANumber {
                            feature,
                            value: text.into(),
                        });
                    }
                    None => break,
                }
            }
            let varies = self.numbers.iter().any(|&number| number != self.numbers[0]);
            if self.numbers.len() == self.symbols.len() && (varies || global.compares_rows()) {
                let mut sorted: Vec<(f64, u32)> = self.numbers.iter().copied().zip(0..).collect();
                sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
                self.ascending = sorted.into_iter().map(|(_, value)| value).collect();
            } else {
                self.numbers.clear();
                let is_symbolic = !global.compares_numbers() && global != Metric::Ignore;
                self.metric = if is_symbolic { global } else { Metric::Overlap };
            }
        }
        self.read_strings(schema).map(drop)
    }

    pub fn compute_weight(
        &mut self,
        options: &Options,
        classes: &TrainingClasses,
    ) -> Result<(), Error> {
        let is_numeric = self.metric.compares_numbers();
        let bins = is_numeric.then(|| {
            self.count_classes_by_bin(
                &compute_bin_ends(self.symbols.len(), options.n_bins),
                classes,
            )
        });
        let contingency_table = bins.as_ref().unwrap_or(&self.counts);
        let n_rows = classes.of_row.len() as f64;
        let chi_squared =
            || compute_chi_squared(contingency_table.iter(), &classes.frequencies, n_rows);
        let bin_entropies = bins
            .as_ref()
            .map(|bins| Vec::from_iter(bins.iter().map(ValueEntropy::new)));
        self.gain = Gain::from_values(
            bin_entropies.as_ref().unwrap_or(&self.entropies),
            &classes.frequencies,
        );
        self.weight = match (&options.weights, options.settings.distance.weighting) {
            // Adding 0.0 normalises -0.0, which `total_cmp` would order below 0.0.
            (Some(weights), _) => weights[self.feature] + 0.0,
            (_, Weighting::None) => 1.0,
            (_, Weighting::GainRatio) => self.gain.ratio,
            (_, Weighting::InformationGain) => self.gain.information,
            (_, Weighting::ChiSquared) => chi_squared(),
            (_, Weighting::SharedVariance) => compute_shared_variance(
                chi_squared(),
                contingency_table.len(),
                classes.len(),
                n_rows,
            ),
            (_, Weighting::StandardDeviation) if is_numeric => {
                (compute_moments(&self.numbers, &self.counts).1 / n_rows).sqrt()
            }
            (_, Weighting::StandardDeviation) if self.symbols.len() == 1 => 0.0,
            (_, Weighting::StandardDeviation) => return Err(Error::NotNumeric(self.feature)),
        };
        Ok(())
    }
}

/// Returns each of `features` with its column of `rows`.
fn extract_columns(rows: &Rows, features: &[usize]) -> Vec<(usize, Vec<Symbol>)> {
    const ROWS_IN_CACHE: usize = 128;
    let mut columns: Vec<_> = features
        .iter()
        .map(|&feature| (feature, Vec::with_capacity(rows.len())))
        .collect();
    for first in (0..rows.len()).step_by(ROWS_IN_CACHE) {
        for (feature, cells) in &mut columns {
            cells.extend(
                (first..rows.len().min(first + ROWS_IN_CACHE)).map(|row| rows.row(row)[*feature]),
            );
        }
    }
    columns
}
