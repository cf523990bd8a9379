//! Products with so few terms in a sum that the bookkeeping of a strip would cost as much as its arithmetic.
//!
//! Tiles are of adjacent rows and go straight to `c`, in the order of memory. Their sums are those of a strip.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::matrix::{read, write};
use super::micro::{Dot, Fold, PANEL_VECTORS, tile};
use super::{Factor, Matrix};
use crate::kernels::cursor::Cursor;
use crate::simd::{unrolled, written_out};

/// The most columns of `a`.
pub(super) const MOST_DEPTH: usize = 16;

/// [`Dot`] in less code.
struct ShortDot;

impl<T: Factor> Fold<T> for ShortDot {
    const UNROLL: usize = T::LANES;

    #[inline(always)]
    fn step(sum: T::Vector, a: T::Vector, b: T::Vector) -> T::Vector {
        <Dot as Fold<T>>::step(sum, a, b)
    }
}

/// Computes whole tiles of `c` from its first row and column on, and returns how many rows and columns they span.
///
/// # Safety
/// `packed` has the columns of `b` as panels. The other rows are contiguous, and `c` is the caller's to write.
pub(super) unsafe fn compute<T: Factor>(
    a: Matrix<'_, T>,
    packed: &[T],
    bias: Option<Matrix<'_, T>>,
    c: Matrix<'_, T>,
) -> [usize; 2] {
    let (panels, vectors) = (c.columns / (PANEL_VECTORS * T::LANES), c.columns.div_ceil(T::LANES));
    let mut padded = [T::Vector::zeroed(); 2];
    let bias = match bias {
        None => None,
        Some(bias) if bias.row_stride != 0 => return [0, 0],
        Some(bias) if vectors > padded.len() => Some(bias.row(0)),
        Some(bias) => {
            bias.block(0..1, 0..bias.columns).copy_into(cast_slice_mut(&mut padded), 0);
            Some(cast_slice(&padded))
        }
    };
    // The last vector of a row may spill into the next row, which is written later.
    let narrow_rows = match vectors * T::LANES - c.columns {
        0 => c.rows,
        spill if spill <= c.columns && c.row_stride == c.columns as isize => c.rows - 1,
        _ => 0,
    };
    let block = Block { a, packed, bias, c };
    // SAFETY: the tiles lie within the block.
    unsafe {
        match vectors {
            1 => [block.sweep::<4, 1>(narrow_rows, 1), c.columns],
            2 => [block.sweep::<4, 2>(narrow_rows, 1), c.columns],
            _ if panels > 0 => [block.sweep::<2, PANEL_VECTORS>(c.rows, panels), panels * PANEL_VECTORS * T::LANES],
            _ => [0, 0],
        }
    }
}

struct Block<'a, T> {
    a: Matrix<'a, T>,
    packed: &'a [T],
    /// What is added to each row, in whole vectors.
    bias: Option<&'a [T]>,
    c: Matrix<'a, T>,
}

impl<T: Factor> Block<'_, T> {
    /// Does as many of `rows` as fill tiles, and returns that count.
    #[inline(never)]
    unsafe fn sweep<const ROWS: usize, const VECTORS: usize>(&self, rows: usize, panels: usize) -> usize {
        let Self { a, packed, bias, c } = *self;
        let (width, cursor) = (VECTORS * T::LANES, Cursor::new());
        let (mut source, mut target) = (a.at(0, 0).cast_const(), c.at(0, 0));
        for _ in 0..rows / ROWS {
            let sources: [_; ROWS] = unrolled(|row| source.wrapping_offset(row as isize * a.row_stride));
            let (mut panel, mut column) = (packed.as_ptr(), 0);
            loop {
                // SAFETY: the caller's.
                unsafe {
                    let mut sums = tile::<T, ShortDot, ROWS, VECTORS>(&sources, panel, a.columns, cursor);
                    if let Some(bias) = bias {
                        written_out!(for index in ..VECTORS => {
                            let bias = read(bias.as_ptr().add(column + index * T::LANES));
                            written_out!(for row in ..ROWS => { sums[row][index] = sums[row][index] + bias });
                        });
                    }
                    written_out!(for row in ..ROWS => {
                        let start = target.offset(row as isize * c.row_stride).add(column);
                        written_out!(for index in ..VECTORS => { write(start.add(index * T::LANES), sums[row][index]) });
                    });
                }
                (panel, column) = (panel.wrapping_add(a.columns * width), column + width);
                if VECTORS < PANEL_VECTORS || column == panels * width {
                    break;
                }
            }
            source = source.wrapping_offset(a.row_stride.wrapping_mul(ROWS as isize));
            target = target.wrapping_offset(c.row_stride.wrapping_mul(ROWS as isize));
        }
        rows - rows % ROWS
    }
}
