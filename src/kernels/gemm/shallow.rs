//! Products with so few terms in a sum that the bookkeeping of a strip would cost as much as its arithmetic.
//!
//! Tiles are of adjacent rows and go straight to `c`, in the order of memory. Their sums are those of a strip.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::matrix::{read, write};
use super::micro::{Dot, Fold, PANEL_VECTORS, tile};
use super::{Factor, Matrix};
use crate::kernels::cursor::Cursor;
use crate::kernels::fold::{across, for_length};
use crate::simd::{unrolled, written_out};

/// The most columns of `a`.
pub(super) const MOST_DEPTH: usize = 16;
/// The most coordinates of a point, or channels of a pixel.
const POINT: usize = 4;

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
    let mut padded = [T::Vector::zeroed(); PANEL_VECTORS];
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
    let points = for_length!(a.columns, transform::<T>, [2, 3, 4]).filter(|_| vectors * T::LANES == POINT);
    // SAFETY: the tiles lie within the block.
    unsafe {
        if let Some::<unsafe fn(&Block<'_, T>, usize) -> usize>(transform) = points {
            return [transform(&block, narrow_rows), c.columns];
        }
        match vectors {
            1 => [block.sweep::<4, 1>(narrow_rows, 1), c.columns],
            2 => [block.sweep::<4, 2>(narrow_rows, 1), c.columns],
            3 => [block.sweep::<2, 3>(narrow_rows, 1), c.columns],
            PANEL_VECTORS => [block.sweep::<2, PANEL_VECTORS>(narrow_rows, 1), c.columns],
            _ => [block.sweep::<2, PANEL_VECTORS>(c.rows, panels), panels * PANEL_VECTORS * T::LANES],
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

/// Does as many of `rows` as make pairs, where those of `b` are so few and short that they stay in registers.
unsafe fn transform<T: Factor, const DEPTH: usize>(block: &Block<'_, T>, rows: usize) -> usize {
    let (&Block { a, packed, bias, c }, zero) = (block, T::Vector::zeroed());
    // SAFETY, here and below: the caller's.
    let vectors = |row: *const T| -> [T::Vector; 2] { unrolled(|n| unsafe { read(row.add(n * T::LANES % POINT)) }) };
    let lines: [_; DEPTH] = unrolled(|step| vectors(packed.as_ptr().wrapping_add(step * POINT)));
    // To end with +0 gives the sum that starts from it.
    let bias = bias.map_or([zero; 2], |bias| vectors(bias.as_ptr()));
    let bias: [_; 2] = unrolled(|n| bias[n] + zero);
    let (mut source, mut target) = (a.at(0, 0), c.at(0, 0));
    for _ in 0..rows / 2 {
        written_out!(for _row in ..2 => {
            let factors: [_; DEPTH] = unrolled(|step| unsafe { *source.add(step) }.splat());
            written_out!(for n in ..POINT / T::LANES => {
                let sum = across(DEPTH, |step| factors[step] * lines[step][n], |a, b| a + b);
                unsafe { write(target.add(n * T::LANES), sum + bias[n]) };
            });
            (source, target) = (source.wrapping_offset(a.row_stride), target.wrapping_offset(c.row_stride));
        });
    }
    rows - rows % 2
}
