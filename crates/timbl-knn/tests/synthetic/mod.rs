//! Seeded data sets with the skewed value frequencies of text windows.

use instances::{Feature, Instances, Rows, Schema, create_rng};
use rand::RngExt;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub width: usize,
    pub n_values: u32,
    pub n_classes: u32,
}

pub fn generate_instances(shape: Shape, n_rows: usize, seed: u64) -> Instances {
    let mut rng = create_rng(seed);
    let (mut rows, mut classes) = (Rows::new(shape.width), Vec::new());
    for _ in 0..n_rows {
        let mut value = || f64::from(shape.n_values + 1).powf(rng.random()) as u32 - 1;
        let row: Vec<u32> = (0..shape.width).map(|_| value()).collect();
        // The class depends on one random feature, with a bias towards low indices.
        let source_feature = rng
            .random_range(0..shape.width)
            .min(rng.random_range(0..shape.width));
        classes.push((row[source_feature] + u32::from(rng.random_bool(0.2))) % shape.n_classes);
        rows.push(&row).unwrap();
    }
    Instances::new(rows, classes).unwrap()
}

/// Generates the text of each value, and of two more that occur only in queries. For a feature that
/// satisfies `is_numeric`, all but the last are numbers. Other values are short strings over four
/// characters.
pub fn generate_schema(shape: Shape, is_numeric: impl Fn(usize) -> bool, seed: u64) -> Schema {
    let mut rng = create_rng(seed);
    let mut schema = Schema::default();
    for feature_idx in 0..shape.width {
        let mut feature = Feature::default();
        let n_values = shape.n_values as usize;
        while feature.values.len() < n_values + 2 {
            let name = if is_numeric(feature_idx) && feature.values.len() <= n_values {
                (f64::from(rng.random_range(0..3 * shape.n_values + 3)) / 4.0 - 2.0).to_string()
            } else {
                (0..rng.random_range(0..9))
                    .map(|_| ['a', 'b', 'é', '語'][rng.random_range(0..4)])
                    .collect()
            };
            feature.values.intern(&name);
        }
        schema.features.push(feature);
    }
    schema
}
