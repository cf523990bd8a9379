//! Copies of many small matrices, each of which would cost more to set up than to move.

use std::hint::black_box;

use super::channels::{shuffle_rows, shuffle_table};
use super::{Extent, Rectangle, by_size, collides};
use crate::simd::{Vector, swizzle, u8x16, u16x8, u32x4, u64x2};

/// The most elements in a matrix that is not worth a transpose of its own, and the most squares of vectors.
pub(super) const SMALL_MATRIX: usize = 64;
const FEW_SQUARES: usize = 16;
/// Small matrices are copied a piece of each at a time, in batches of this many bytes, which stay in cache.
const BATCH_BYTES: usize = 16 * 1024;
const MOST_IN_BATCH: usize = 128;
/// Transposed rows of fewer bytes may go on through all matrices, where the target has those side by side.
const SHORT_ROW: usize = 256;
/// The fewest matrices that repay the tables of [`Rectangle::shuffle_matrices`].
const LEAST_SHUFFLED: usize = 32;

// A rectangle here is the first matrix, and the others lie along `stack`.
#[allow(unsafe_op_in_unsafe_fn)]
impl Rectangle {
    #[inline(never)]
    pub(super) unsafe fn copy_stack(mut self, size: usize, mut stack: Extent) {
        if self.is_turned_image(size, stack) {
            return self.turn_image(stack);
        }
        let done = self.copy_with_spills(size, stack);
        (self, stack.len) = (self.moved(stack, done), stack.len - done);
        if [self.rows.source, self.cols.target] == [size as isize; 2] && self.rows.len > 1 {
            self = self.transpose_channels(size, stack);
        }
        if self.rows.len * self.cols.len == 0 {
            return;
        }
        if self.is_small_transpose(size) {
            by_size!(size, self.copy_small_matrices(stack));
        } else if self.goes_on_through(size, stack) {
            by_size!(size, self.transpose_squares(false, stack));
        } else if self.repeats_one_row(size) {
            self.replicate_first_row(size, stack);
        } else if self.rows.len < stack.len && self.has_few_short_rows(size) {
            // Each row goes with its like in the other matrices.
            let len = self.batch_len(size);
            for first in (0..stack.len).step_by(len) {
                let (matrix, rows) = (self.moved(stack, first), Extent { len: len.min(stack.len - first), ..stack });
                (0..self.rows.len).for_each(|row| Self { rows, ..matrix.from(row, 0) }.copy_as(size));
            }
        } else {
            (0..stack.len).for_each(|index| self.moved(stack, index).copy_as(size));
        }
    }

    /// The matrix that is `count` further along `stack`.
    #[inline(always)]
    pub(super) fn moved(self, stack: Extent, count: usize) -> Self {
        let (target, source) = Self { rows: stack, ..self }.at(count, 0);
        Self { target, source, ..self }
    }

    /// Vectors may reach into later matrices: in the source, and in a target that is dense. Returns how many are done.
    #[inline(always)]
    unsafe fn copy_with_spills(self, size: usize, stack: Extent) -> usize {
        let (Self { rows, cols, .. }, step) = (self, size as isize);
        if cols.target != step || rows.len.min(cols.len) < 2 || stack.target <= 0 {
            return 0;
        }
        let is_dense = self.target_is_dense() && stack.target == rows.len as isize * rows.target;
        let done = if is_dense { self.shuffle_pixels_of_stack(size, stack) } else { 0 };
        if done > 0 || stack.source <= 0 {
            return done;
        }
        let span = (rows.len - 1) * rows.source.unsigned_abs() + (cols.len - 1) * cols.source.unsigned_abs() + size;
        let lies_in_vector = is_dense && span <= 16 && rows.source.min(cols.source) >= 0 && rows.target <= 16;
        if lies_in_vector && stack.target <= 16 && stack.len >= LEAST_SHUFFLED {
            self.shuffle_matrices(size, stack, span)
        } else if lies_in_vector && rows.source == 0 {
            self.fill_with_rows(size, stack)
        } else if rows.source == step {
            self.transpose_narrow_matrices(size, stack, is_dense)
        } else {
            0
        }
    }

    /// The shuffle that fills a vector with rows, from one that starts with the source's first element.
    #[inline(always)]
    fn table(&self, size: usize) -> u8x16 {
        shuffle_table(size, self.rows.target as usize, [self.rows.source, self.cols.source], 0)
    }

    /// For matrices that fit a vector on both sides, and have `span` bytes in the source.
    #[inline(always)]
    unsafe fn shuffle_matrices(self, size: usize, stack: Extent, span: usize) -> usize {
        let places = |strides| shuffle_table(1, stack.target as usize, strides, 0);
        let table = places([stack.source, 0]) + swizzle(self.table(size), places([0, 1]));
        shuffle_rows(self.target, self.source, stack, span, table)
    }

    /// For matrices that repeat a row which fits a vector on both sides.
    #[inline(never)]
    unsafe fn fill_with_rows(self, size: usize, stack: Extent) -> usize {
        let (Self { mut target, mut source, rows, .. }, count) = (self, stack.followed_by(16));
        // V8 would divide anew for each matrix.
        let (table, step) = (self.table(size), black_box(16 - 16 % rows.target as usize));
        for _ in 0..count {
            let (vector, end) = (swizzle(u8x16::read(source), table), target.offset(stack.target));
            while target < end {
                vector.write(target);
                target = target.add(step);
            }
            (target, source) = (end, source.offset(stack.source));
        }
        count
    }

    /// How many matrices make a batch.
    fn batch_len(&self, size: usize) -> usize {
        (BATCH_BYTES / size / (self.rows.len * self.cols.len)).min(MOST_IN_BATCH)
    }

    /// Rows that are not runs have quick ways as a matrix, so there it has to be smaller.
    fn has_few_short_rows(&self, size: usize) -> bool {
        let len = self.batch_len(size);
        self.rows.len < len / 2 && (self.cols.source == size as isize || len == MOST_IN_BATCH)
    }

    /// Whether it is a transpose that has whole squares of elements of `size`, which are wider than a byte.
    #[inline(always)]
    fn has_squares(&self, size: usize) -> bool {
        let Self { rows, cols, .. } = *self;
        size > 1 && rows.len.min(cols.len) * size >= 16 && [rows.source, cols.target] == [size as isize; 2]
    }

    /// Whether it is a transpose whose rows collide in the target, and are short but go on in the next matrix.
    ///
    /// 16-bit rows that collide on both sides are better off with a block.
    #[inline(always)]
    fn goes_on_through(&self, size: usize, stack: Extent) -> bool {
        let row_bytes = self.cols.len * size;
        let goes_on = stack.target == row_bytes as isize && row_bytes < SHORT_ROW && stack.len > 0;
        goes_on && self.has_squares(size) && collides(self.rows.target) && (size > 2 || !collides(self.cols.source))
    }

    fn is_small_transpose(&self, size: usize) -> bool {
        let most = if self.has_squares(size) { FEW_SQUARES * (16 / size).pow(2) } else { SMALL_MATRIX };
        self.cols.source.unsigned_abs() > size && self.rows.len * self.cols.len <= most
    }

    /// The inner loop runs across a batch of matrices.
    #[inline(never)]
    unsafe fn copy_small_matrices<V: Vector, const LANES: usize>(self, stack: Extent) {
        let (Self { rows, cols, .. }, size) = (self, size_of::<V::Lane>());
        let len = self.batch_len(size).min(MOST_IN_BATCH / 2);
        for first in (0..stack.len).step_by(len) {
            let (matrix, batch) = (self.moved(stack, first), Extent { len: len.min(stack.len - first), ..stack });
            if self.has_squares(size) {
                matrix.transpose_batch::<V, LANES>(batch);
            } else {
                (0..rows.len)
                    .for_each(|row| Self { rows: cols, cols: batch, ..matrix.from(row, 0) }.copy_each::<V::Lane>());
            }
        }
    }
}
