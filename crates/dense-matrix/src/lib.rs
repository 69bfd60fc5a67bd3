#![doc = include_str!("../README.md")]

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

/// The width of a right operand, and so of a product, is a multiple of this.
pub const LANES: usize = 16;

/// The number of rows of a product that are summed at once, in registers.
const TILE: usize = 4;

/// The inner dimension is summed in parts of this length, whose operands fit the first-level cache.
const PART_LEN: usize = 128;

type Block = [f32; LANES];

/// A borrowed matrix in row-major order.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    values: &'a [f32],
    stride: usize,
    width: usize,
}

impl<'a> Matrix<'a> {
    /// The matrix whose rows are each `width` of `values`.
    ///
    /// # Panics
    /// If `width` is 0, or does not divide the number of `values`.
    pub fn new(values: &'a [f32], width: usize) -> Self {
        assert!(
            width > 0 && values.len().is_multiple_of(width),
            "{} values are no rows of width {width}",
            values.len()
        );
        let stride = width;
        Self {
            values,
            stride,
            width,
        }
    }

    /// The first `width` columns.
    ///
    /// # Panics
    /// If `width` is 0, or exceeds the number of columns.
    #[must_use]
    pub fn take_columns(self, width: usize) -> Self {
        assert!((1..=self.width).contains(&width), "invalid width {width}");
        Self { width, ..self }
    }

    /// Adds `self * right` to `out`.
    ///
    /// # Panics
    /// If the shapes do not match.
    pub fn add_product(self, right: &[f32], out: &mut [f32]) {
        let shape = [self.count_rows(), self.width];
        let get_tile = |rows: [usize; TILE], start: usize, len: usize| {
            let rows = rows.map(|row| &self.values[row * self.stride + start..][..len]);
            let [a, b, c, d] = rows;
            (a.iter().zip(b).zip(c).zip(d)).map(|(((&a, &b), &c), &d)| [a, b, c, d])
        };
        dispatch!(Level::new(), simd => add_tiles(simd, shape, get_tile, right, out));
    }

    /// Adds `transpose(self) * right` to `out`.
    ///
    /// # Panics
    /// If the shapes do not match.
    pub fn add_transposed_product(self, right: &[f32], out: &mut [f32]) {
        let shape = [self.width, self.count_rows()];
        let get_tile = |columns: [usize; TILE], start: usize, len: usize| {
            let rows =
                self.values[start * self.stride..][..len * self.stride].chunks_exact(self.stride);
            rows.map(move |row| columns.map(|column| row[column]))
        };
        dispatch!(Level::new(), simd => add_tiles(simd, shape, get_tile, right, out));
    }

    /// The values of the transpose, in row-major order.
    pub fn transpose(self) -> Vec<f32> {
        let get_column = |column| {
            self.values
                .chunks_exact(self.stride)
                .map(move |row| row[column])
        };
        (0..self.width).flat_map(get_column).collect()
    }

    fn count_rows(self) -> usize {
        self.values.len() / self.stride
    }
}

/// The dot product of two slices of equal length, summed in a fixed order.
#[inline]
pub fn compute_dot_product(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let rest = left_rest.iter().zip(right_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}

/// Adds `factor * values` to `out`.
#[inline(always)]
pub fn add_scaled(out: &mut [f32], values: &[f32], factor: f32) {
    for (out, value) in out.iter_mut().zip(values) {
        *out += factor * value;
    }
}

/// Scales `values` to the Euclidean norm `norm`. Zeros stay zeros.
#[inline]
pub fn normalise(values: &mut [f32], norm: f32) {
    let squared_norm = compute_dot_product(values, values);
    if squared_norm > 0.0 {
        let factor = norm / squared_norm.sqrt();
        values.iter_mut().for_each(|value| *value *= factor);
    }
}

/// `get_tile(rows, start, len)` yields the left operand's values in `rows`, for `len` columns from `start`.
#[inline(always)]
fn add_tiles<S: Simd, Tile: Iterator<Item = [f32; TILE]>>(
    simd: S,
    [row_count, inner_len]: [usize; 2],
    get_tile: impl Fn([usize; TILE], usize, usize) -> Tile,
    right: &[f32],
    out: &mut [f32],
) {
    if row_count == 0 || inner_len == 0 {
        return;
    }
    let block_count = right.len() / inner_len / LANES;
    assert_eq!(
        [right.len(), out.len()],
        [inner_len, row_count].map(|count| count * block_count * LANES),
        "the lengths of `right` and `out` do not match the left operand"
    );
    let (right, out): (&[Block], &mut [Block]) = (right.as_chunks().0, out.as_chunks_mut().0);
    let mut part = [[0.0; LANES]; PART_LEN];
    for start in (0..inner_len).step_by(PART_LEN) {
        let part = &mut part[..PART_LEN.min(inner_len - start)];
        for block_idx in 0..block_count {
            for (idx, block) in part.iter_mut().enumerate() {
                *block = right[(start + idx) * block_count + block_idx];
            }
            for first_row in (0..row_count).step_by(TILE) {
                // A partial tile repeats its last row.
                let rows = std::array::from_fn(|idx| (first_row + idx).min(row_count - 1));
                let mut sums = [f32x16::splat(simd, 0.0); TILE];
                for (factors, block) in get_tile(rows, start, part.len()).zip(&*part) {
                    let block = f32x16::load_array_ref(simd, block);
                    for idx in 0..TILE {
                        sums[idx] += block * factors[idx];
                    }
                }
                for (row, sum) in (first_row..row_count).zip(sums) {
                    let out = &mut out[row * block_count + block_idx];
                    *out = (f32x16::load_array_ref(simd, out) + sum).into();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small integers, whose sums are exact in any order.
    fn generate_values(len: usize, seed: usize) -> Vec<f32> {
        Vec::from_iter((0..len).map(|idx| ((idx + seed) * (idx + 3) % 17) as f32 - 8.0))
    }

    #[test]
    fn products_match_the_definition() {
        for (row_count, inner_len, width) in [
            (0, 3, 16),
            (1, 1, 16),
            (5, 7, 32),
            (8, 300, 48),
            (131, 129, 16),
        ] {
            let stride = inner_len + 2;
            let (left, right) = (
                generate_values(row_count * stride, 1),
                generate_values(inner_len * width, 2),
            );
            let initial = generate_values(row_count * width, 3);
            let mut expected = initial.clone();
            for (idx, cell) in expected.iter_mut().enumerate() {
                for inner in 0..inner_len {
                    *cell +=
                        left[idx / width * stride + inner] * right[inner * width + idx % width];
                }
            }
            let (matrix, mut found) = (
                Matrix::new(&left, stride).take_columns(inner_len),
                initial.clone(),
            );
            matrix.add_product(&right, &mut found);
            assert_eq!(found, expected);
            if row_count > 0 {
                let mut found = initial;
                Matrix::new(&matrix.transpose(), row_count)
                    .add_transposed_product(&right, &mut found);
                assert_eq!(found, expected);
            }
        }
    }

    #[test]
    fn vector_operations_match_their_definitions() {
        let (mut left, right) = (generate_values(21, 1), generate_values(21, 2));
        let expected: f32 = left.iter().zip(&right).map(|(a, b)| a * b).sum();
        assert_eq!(compute_dot_product(&left, &right), expected);
        normalise(&mut left, 3.0);
        assert!((compute_dot_product(&left, &left) - 9.0).abs() < 1e-5);
        let mut zeros = [0.0; 2];
        normalise(&mut zeros, 1.0);
        add_scaled(&mut zeros, &[1.0, 2.0], 2.0);
        assert_eq!(zeros, [2.0, 4.0]);
    }
}
