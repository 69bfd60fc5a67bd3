//! Principal component analysis of a table, and quantisation.

use dense_matrix::{LANES, Matrix, add_scaled, compute_dot_product, normalise};
use rand::RngExt;

/// The steps of orthogonal iteration. Neighbouring components may still be mixed, which does no harm.
const ITERATION_COUNT: usize = 12;

/// A component with less than this share of the variance is rounding noise.
const MIN_VARIANCE: f32 = 1e-7;

/// The root mean square of quantised values. Those beyond 127 are clipped.
const QUANTISED_RMS: f32 = 18.0;

/// Centres a row, scales it to the norm 1, and maps it to its first principal components.
pub(super) struct Projection {
    mean: Vec<f32>,
    /// A row for each source dimension, padded to a multiple of [`LANES`].
    matrix: Vec<f32>,
    dimension: usize,
}

impl Projection {
    /// `None` if the rows of `sample` have no variance.
    pub fn fit(mut sample: Vec<f32>, width: usize, dimension: usize) -> Option<Self> {
        let row_count = sample.len() / width;
        let mut sums = vec![0.0; width];
        for row in sample.chunks_exact(width) {
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, &value)| *sum += f64::from(value));
        }
        let mean = Vec::from_iter(sums.iter().map(|sum| (sum / row_count as f64) as f32));
        standardise_rows(&mut sample, &mean);
        let padded_width = width.next_multiple_of(LANES);
        let sample = pad_rows(&sample, width);
        let mut covariance = vec![0.0; padded_width * padded_width];
        Matrix::new(&sample, padded_width).add_transposed_product(&sample, &mut covariance);
        covariance
            .iter_mut()
            .for_each(|value| *value /= row_count as f32);

        let (mut components, variances) = find_components(&covariance, padded_width, dimension);
        // Dividing by the fourth root of the variance is halfway to whitening.
        let deviations = Vec::from_iter(variances.iter().map(|variance| variance.sqrt()));
        let rms = (deviations.iter().sum::<f32>() / dimension as f32).sqrt();
        for (component, deviation) in components.chunks_exact_mut(padded_width).zip(deviations) {
            let norm = if deviation > 0.0 {
                QUANTISED_RMS / rms / deviation.sqrt()
            } else {
                0.0
            };
            normalise(component, norm);
        }
        let matrix = Matrix::new(&components, padded_width)
            .take_columns(width)
            .transpose();
        (rms > 0.0).then(|| Self {
            mean,
            matrix: pad_rows(&matrix, dimension),
            dimension,
        })
    }

    /// The quantised projection of each of `rows`, as the bits of `i8` values.
    pub fn apply(&self, mut rows: Vec<f32>) -> Vec<u8> {
        standardise_rows(&mut rows, &self.mean);
        let (width, padded) = (self.mean.len(), self.dimension.next_multiple_of(LANES));
        let mut projected = vec![0.0; rows.len() / width * padded];
        Matrix::new(&rows, width).add_product(&self.matrix, &mut projected);
        let mut bytes = Vec::with_capacity(projected.len());
        for row in projected.chunks_exact(padded) {
            let quantise = |&value: &f32| (value + 0.5f32.copysign(value)) as i8 as u8;
            bytes.extend(row[..self.dimension].iter().map(quantise));
        }
        bytes
    }
}

fn standardise_rows(rows: &mut [f32], mean: &[f32]) {
    for row in rows.chunks_exact_mut(mean.len()) {
        add_scaled(row, mean, -1.0);
        normalise(row, 1.0);
    }
}

/// Pads each row of `width` values with zeros to a multiple of [`LANES`].
fn pad_rows(rows: &[f32], width: usize) -> Vec<f32> {
    let padded_width = width.next_multiple_of(LANES);
    let mut padded = vec![0.0; rows.len() / width * padded_width];
    for (out, row) in padded
        .chunks_exact_mut(padded_width)
        .zip(rows.chunks_exact(width))
    {
        out[..width].copy_from_slice(row);
    }
    padded
}

/// The first `count` eigenvectors of `covariance` as rows, and their eigenvalues.
fn find_components(covariance: &[f32], width: usize, count: usize) -> (Vec<f32>, Vec<f32>) {
    let mut random = instances::create_rng(0);
    let mut components = Vec::from_iter((0..count * width).map(|_| random.random::<f32>() - 0.5));
    let mut variances = vec![0.0; count];
    for _ in 0..ITERATION_COUNT {
        let mut next = vec![0.0; components.len()];
        Matrix::new(&components, width).add_product(covariance, &mut next);
        for (idx, variance) in variances.iter_mut().enumerate() {
            let (earlier, component) = next[..(idx + 1) * width].split_at_mut(idx * width);
            for other in earlier.chunks_exact(width) {
                add_scaled(component, other, -compute_dot_product(component, other));
            }
            *variance = compute_dot_product(component, component).sqrt();
            if *variance < MIN_VARIANCE {
                *variance = 0.0;
            }
            normalise(component, if *variance > 0.0 { 1.0 } else { 0.0 });
        }
        components = next;
    }
    (components, variances)
}
