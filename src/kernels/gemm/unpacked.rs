//! Register tiles that read `b` where it lies, for products in which too few rows would repay packing it.

use std::array::from_fn;

use bytemuck::Zeroable;

use super::matrix::{read, write};
use super::micro::PANEL_VECTORS;
use super::product::{Batch, Product};
use super::tiled::{panel_width, threads_for};
use super::{Factor, Matrix, piece, shallow};
use crate::kernels::cursor::Cursor;
use crate::parallel;
use crate::simd::{unrolled, written_out};

/// A `b` that spans no more stays in the first-level cache.
const MOST_BYTES: usize = 24 * 1024;
/// With more rows in `a`, packing costs next to nothing.
const MOST_ROWS: usize = 256;
/// The least vector multiplications in a task.
const TASK_STEPS: usize = 4096;

/// Whether `product` is small, and laid out as [`compute`] wants.
pub(super) fn suits<T: Factor>(product: &Product<'_, T>) -> bool {
    let Product { a, b, bias, c } = product;
    let span = b.row_stride.unsigned_abs().max(b.columns).saturating_mul(b.rows);
    [a, b, c, bias.as_ref().unwrap_or(c)].iter().all(|matrix| matrix.column_stride == 1)
        && b.columns.is_multiple_of(panel_width::<T>())
        && b.rows > shallow::MOST_DEPTH
        && span <= MOST_BYTES / size_of::<T>()
        && a.rows <= MOST_ROWS
}

/// Computes a batch that [`suits`], with no scratch.
pub(super) fn run<'a, T: Factor>(batch: &Batch<'a, T>) {
    let (Product { b, c, .. }, threads) = (batch.first, threads_for(batch));
    let is_split = threads > 1 && batch.len() < 4 * threads;
    let rows = if is_split { 2 * TASK_STEPS.div_ceil(2 * b.rows * b.columns / T::LANES) } else { c.rows };
    let blocks = c.rows.div_ceil(rows);
    parallel::for_each(batch.len() * blocks, threads, |task| {
        let Product { a, b, bias, c } = batch.get(task / blocks);
        let part = |of: Matrix<'a, T>| of.block(piece(task % blocks, rows, of.rows), 0..of.columns);
        // SAFETY: each task has its own rows of a `c`, and `Batch::new` lets us write those.
        unsafe { compute(&Product { a: part(a), b, bias: bias.map(part), c: part(c) }, Start::Zero) };
    });
}

/// What the sums start from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Zero,
    /// What `c` holds.
    Earlier,
}

/// Computes one product. Each sum is rounded as in a strip.
///
/// # Safety
/// The shapes agree, `a` has columns, and `b` has whole panels. All rows are contiguous. `c` is the caller's to write.
#[inline(never)]
pub(super) unsafe fn compute<T: Factor>(product: &Product<'_, T>, start: Start) {
    let rows = product.a.rows;
    // SAFETY: the caller's.
    unsafe {
        (0..rows / 2).for_each(|pair| tiles::<T, 2>(product, 2 * pair, start));
        if rows % 2 == 1 {
            tiles::<T, 1>(product, rows - 1, start);
        }
    }
}

/// Computes `ROWS` rows from `first` on.
///
/// # Safety
/// As for [`compute`], and these rows exist.
#[inline(never)]
unsafe fn tiles<T: Factor, const ROWS: usize>(product: &Product<'_, T>, first: usize, start: Start) {
    let Product { a, b, bias, c } = *product;
    let rows = |of: Matrix<'_, T>| -> [*mut T; ROWS] { from_fn(|row| of.at(first + row, 0)) };
    let (scales, targets, origin) = (rows(a), rows(c), Cursor::new());
    let mut column = 0;
    while column < b.columns {
        // SAFETY: `c` and the bias have this panel.
        let vector = |row: *mut T, index: usize| unsafe { read(row.add(column).add(index * T::LANES)) };
        let mut sums: [[_; PANEL_VECTORS]; ROWS] = match start {
            Start::Zero => [[T::Vector::zeroed(); PANEL_VECTORS]; ROWS],
            Start::Earlier => unrolled(|row| unrolled(|index| vector(targets[row], index))),
        };
        let (mut line, mut depth, mut cursor) = (b.at(0, 0).wrapping_add(column), a.columns, origin);
        'depth: loop {
            written_out!(for step in ..2 * T::LANES => {
                // SAFETY: `step` is below `depth`, and `line` is in that row of `b`, a panel or more from its end.
                let vectors: [_; PANEL_VECTORS] = from_fn(|index| unsafe { read(line.add(index * T::LANES)) });
                for row in 0..ROWS {
                    // SAFETY: likewise.
                    let scale = unsafe { *scales[row].wrapping_byte_add(cursor.bytes).add(step) }.splat();
                    sums[row] = from_fn(|index| sums[row][index] + scale * vectors[index]);
                }
                if depth == step + 1 {
                    break 'depth;
                }
                line = line.wrapping_offset(b.row_stride);
            });
            cursor.advance(32);
            depth -= 2 * T::LANES;
        }
        if let Some(bias) = bias {
            sums = unrolled(|row| unrolled(|index| sums[row][index] + vector(bias.at(first + row, 0), index)));
        }
        written_out!(for row in ..ROWS => {
            written_out!(for index in ..PANEL_VECTORS => {
                // SAFETY: `c` has this panel.
                unsafe { write(targets[row].add(column).add(index * T::LANES), sums[row][index]) };
            });
        });
        column += panel_width::<T>();
    }
}
