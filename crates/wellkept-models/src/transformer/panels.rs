//! Multiplies small matrices of floats. At a sentence's size, `rten` takes longer to prepare than to multiply.

use fearless_simd::{Level, dispatch, prelude::*};

/// The columns of a panel: two of the widest vectors.
const PANEL: usize = 32;

/// With two vectors for each, the most sums that fit AVX2's registers.
const ROWS_AT_ONCE: usize = 6;

/// The right side of a product, cut into panels of columns. The last is filled up with zeros.
#[derive(Default)]
pub(crate) struct Panels {
    /// The rows of one panel after those of another.
    rows: Vec<[f32; PANEL]>,
    height: usize,
}

/// A matrix whose rows may be parts of longer ones.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub values: &'a [f32],
    /// From the start of one row to that of the next.
    pub stride: usize,
    pub count: usize,
    pub width: usize,
}

impl<'a> Rows<'a> {
    pub fn new(values: &'a [f32], width: usize) -> Self {
        Self { values, stride: width, count: values.len() / width, width }
    }

    #[inline(always)]
    fn row(self, number: usize) -> &'a [f32] {
        &self.values[number * self.stride..][..self.width]
    }
}

impl Panels {
    /// The length of a row of a product that has this many columns before it is filled up.
    pub fn padded(columns: usize) -> usize {
        columns.next_multiple_of(PANEL)
    }

    pub fn set_rows(&mut self, rows: Rows<'_>) {
        self.reset(rows.count, rows.width);
        for number in 0..rows.count {
            let (whole, rest) = rows.row(number).as_chunks();
            for (panel, values) in whole.iter().enumerate() {
                self.rows[panel * self.height + number] = *values;
            }
            if !rest.is_empty() {
                self.rows[whole.len() * self.height + number][..rest.len()].copy_from_slice(rest);
            }
        }
    }

    pub fn set_columns(&mut self, columns: Rows<'_>) {
        self.reset(columns.width, columns.count);
        for number in 0..columns.count {
            let panel = &mut self.rows[number / PANEL * self.height..];
            for (row, &value) in panel.iter_mut().zip(columns.row(number)) {
                row[number % PANEL] = value;
            }
        }
    }

    fn reset(&mut self, height: usize, width: usize) {
        self.height = height;
        self.rows.clear();
        self.rows.resize(width.div_ceil(PANEL) * height, [0.0; PANEL]);
    }

    /// Overwrites `product` with `left` times this matrix, in [padded](Self::padded) rows.
    pub fn multiply(&self, left: Rows<'_>, product: &mut [f32]) {
        let width = self.rows.len() / self.height * PANEL;
        dispatch!(Level::new(), simd => for (number, panel) in self.rows.chunks(self.height).enumerate() {
            let product = &mut product[number * PANEL..];
            match left.count.checked_sub(ROWS_AT_ONCE) {
                // The last tile may repeat rows, which is quicker than taking the rest one by one.
                Some(last) => for first in (0..left.count).step_by(ROWS_AT_ONCE) {
                    tile::<_, ROWS_AT_ONCE>(simd, left, first.min(last), panel, product, width);
                },
                None => for first in 0..left.count {
                    tile::<_, 1>(simd, left, first, panel, product, width);
                },
            }
        });
    }
}

/// Multiplies `N` rows of `left`, from `first` on, by one panel.
#[inline(always)]
fn tile<S: Simd, const N: usize>(
    simd: S,
    left: Rows<'_>,
    first: usize,
    panel: &[[f32; PANEL]],
    product: &mut [f32],
    width: usize,
) {
    let lanes = S::f32s::LEN;
    let mut rows = [left.values; N];
    for (number, row) in rows.iter_mut().enumerate() {
        *row = &left.row(first + number)[..panel.len()];
    }
    for column in (0..PANEL).step_by(2 * lanes) {
        let mut sums = [[S::f32s::splat(simd, 0.0); 2]; N];
        for step in 0..panel.len() {
            let low = S::f32s::from_slice(simd, &panel[step][column..][..lanes]);
            let high = S::f32s::from_slice(simd, &panel[step][column + lanes..][..lanes]);
            for (sums, row) in sums.iter_mut().zip(&rows) {
                *sums = [low.mul_add(row[step], sums[0]), high.mul_add(row[step], sums[1])];
            }
        }
        for (number, [low, high]) in sums.iter().enumerate() {
            let product = &mut product[(first + number) * width + column..];
            low.store_slice(&mut product[..lanes]);
            high.store_slice(&mut product[lanes..][..lanes]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transformer::noise;

    #[test]
    fn matrices_of_any_size_are_multiplied() {
        for (count, depth, width) in [(1, 1, 1), (5, 26, 33), (6, 32, 32), (13, 7, 70)] {
            let (left, right) = (noise(count * (depth + 3)), noise(depth * width));
            let left = Rows { values: &left, stride: depth + 3, count, width: depth };
            let column = |column| right.iter().skip(column).step_by(width);
            let columns: Vec<f32> = (0..width).flat_map(column).copied().collect();
            let (mut by_rows, mut by_columns) = (Panels::default(), Panels::default());
            by_rows.set_rows(Rows::new(&right, width));
            by_columns.set_columns(Rows::new(&columns, depth));
            assert_eq!(by_rows.rows, by_columns.rows);

            let mut product = vec![9.0; count * Panels::padded(width)];
            by_rows.multiply(left, &mut product);
            for (row, product) in product.chunks(Panels::padded(width)).enumerate() {
                for (place, found) in product[..width].iter().enumerate() {
                    let exact: f32 =
                        left.row(row).iter().zip(column(place)).map(|(a, b)| a * b).sum();
                    assert!((exact - found).abs() < 1e-5);
                }
            }
        }
    }
}
