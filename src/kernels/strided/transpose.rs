//! Copies between two sides that disagree on the fastest axis.

use std::mem::MaybeUninit;

use super::{Extent, Rectangle};
use crate::simd::{Vector, covering_starts, transpose, u8x16, unrolled};

pub(crate) const CACHE_WAYS: usize = 8;
/// Addresses that are so far apart fall in the same set of the first-level cache.
pub(super) const WAY_BYTES: usize = 4096;
/// Squares of up to so many lanes go four abreast, which uses up a cache line at once. Larger ones gain nothing.
const MOST_LANES_IN_FOURS: usize = 8;
/// Where that cannot be, small ones go two abreast, as eight rows fit the ways of the cache.
const MOST_PAIRED_LANES: usize = 4;
/// The rows of the block that stands between sides that collide, and the most bytes in each.
pub(crate) const BLOCK_ROWS: usize = 128;
const BLOCK_ROW_BYTES: usize = 256;

/// Whether rows that are `stride` bytes apart compete for a few sets of the first-level cache.
#[inline(always)]
pub(crate) fn collides(stride: isize) -> bool {
    stride % 1024 == 0 || shares_one_set(stride)
}

/// Whether they all fall in one, or sixteen at a time do, as those of 1023 or 1025 `float32` values.
#[inline(never)]
pub(crate) fn shares_one_set(stride: isize) -> bool {
    is_nearly_round(stride, WAY_BYTES, 4)
}

/// Whether `stride` spans one or more of a `period`, give or take `drift`.
#[inline(always)]
pub(crate) fn is_nearly_round(stride: isize, period: usize, drift: usize) -> bool {
    stride.unsigned_abs() > drift && (stride.unsigned_abs() + drift) % period <= 2 * drift
}

#[inline(always)]
#[allow(unsafe_op_in_unsafe_fn)]
unsafe fn square<V: Vector, const LANES: usize>(target: *mut u8, source: *const u8, [down, across]: [isize; 2]) {
    let vectors = transpose::<V, LANES>(unrolled(
        #[inline(always)]
        |col| V::read(source.offset(col as isize * across)),
    ));
    let _: [(); LANES] = unrolled(
        #[inline(always)]
        |row| vectors[row].write(target.offset(row as isize * down)),
    );
}

/// Where the two squares start that cover `axis` from `start` on, and the step between them. The last steps back, and
/// may be alone.
#[inline(always)]
fn pair_at(axis: Extent, start: usize, lanes: usize) -> (usize, Extent) {
    let second = (start + lanes).min(axis.len - lanes);
    let first = start.min(second);
    (first, axis.in_steps(second - first, 1 + usize::from(first < second)))
}

#[allow(unsafe_op_in_unsafe_fn)]
impl Rectangle {
    /// For a source whose fastest axis is the target's slowest: square by square, in registers.
    pub(super) unsafe fn transpose<V: Vector, const LANES: usize>(self) -> Self {
        let (Self { rows, cols, .. }, size) = (self, size_of::<V::Lane>());
        if rows.len >= LANES && cols.len >= LANES {
            let source_collides = collides(cols.source) && cols.len > CACHE_WAYS;
            let target_collides = collides(rows.target) && rows.len > CACHE_WAYS;
            // Eight rows of wide elements use enough of each line at once, and still fit the ways.
            let wants_block = LANES > MOST_PAIRED_LANES || rows.len <= BLOCK_ROWS && shares_one_set(cols.source);
            if source_collides && target_collides && wants_block {
                self.transpose_by_way_of_block::<V, LANES>();
            } else {
                // A sweep goes along rows that collide, not across them. Otherwise it has to be long to repay its start.
                let along_source = !target_collides && (source_collides || rows.len > 2 * cols.len);
                self.transpose_squares::<V, LANES>(along_source, Extent::UNIT);
            }
            self.from(rows.len, 0)
        } else {
            self.transpose_channels(size, Extent::UNIT)
        }
    }

    /// Transposes this matrix, which has a whole square, and the like ones along `batch`.
    pub(super) unsafe fn transpose_batch<V: Vector, const LANES: usize>(self, batch: Extent) {
        for row in (0..self.rows.len).step_by(2 * LANES) {
            for col in (0..self.cols.len).step_by(2 * LANES) {
                let ((row, down), (col, across)) = (pair_at(self.rows, row, LANES), pair_at(self.cols, col, LANES));
                let partners = if across.len > 1 { [across, down] } else { [down, across] };
                self.from(row, col).sweep_squares::<V, LANES>(Extent::UNIT, batch, partners);
            }
        }
    }

    /// Transposes the first square and the like ones `along` an axis, in each of the `bands`. Neither is empty.
    ///
    /// Each goes with a partner if `near` has two places, and that pair with another if `far` has two as well.
    #[inline(never)]
    unsafe fn sweep_squares<V: Vector, const LANES: usize>(
        &self,
        bands: Extent,
        along: Extent,
        [near, far]: [Extent; 2],
    ) {
        let Self { target: mut first_target, source: mut first_source, rows, cols } = *self;
        let (strides, mut bands_left) = ([rows.target, cols.source], bands.len);
        loop {
            let (mut target, mut source) = (first_target, first_source);
            let end = target.wrapping_offset(along.in_steps(along.len, 1).target);
            loop {
                square::<V, LANES>(target, source, strides);
                if LANES <= MOST_LANES_IN_FOURS && near.len > 1 {
                    square::<V, LANES>(target.offset(near.target), source.offset(near.source), strides);
                    if far.len > 1 {
                        let (target, source) = (target.offset(far.target), source.offset(far.source));
                        square::<V, LANES>(target, source, strides);
                        square::<V, LANES>(target.offset(near.target), source.offset(near.source), strides);
                    }
                }
                (target, source) = (target.wrapping_offset(along.target), source.wrapping_offset(along.source));
                if target == end {
                    break;
                }
            }
            first_target = first_target.wrapping_offset(bands.target);
            first_source = first_source.wrapping_offset(bands.source);
            bands_left -= 1;
            if bands_left == 0 {
                break;
            }
        }
    }

    /// Finishes the source's cache lines first if it goes `along_source`, and otherwise the target's.
    ///
    /// Each band of squares goes on through the like matrices along `stack`, which is not empty.
    #[inline(never)]
    pub(super) unsafe fn transpose_squares<V: Vector, const LANES: usize>(self, along_source: bool, stack: Extent) {
        let (outer, inner) = if along_source { (self.cols, self.rows) } else { (self.rows, self.cols) };
        // The rows of four squares have to spread over the sets of the cache, unless they fit its ways.
        let apart = if along_source { outer.source } else { outer.target };
        let takes_fours = 4 * LANES <= CACHE_WAYS
            || LANES <= MOST_LANES_IN_FOURS && !is_nearly_round(apart, 2 * WAY_BYTES / LANES, 16);
        let along = inner.in_steps(LANES, inner.len / LANES);
        let mut line = 0;
        while line < outer.len {
            let (band, partners) = if takes_fours && line + 4 * LANES <= outer.len {
                (4 * LANES, [outer.in_steps(LANES, 2), outer.in_steps(2 * LANES, 2)])
            } else {
                let band = if LANES <= MOST_PAIRED_LANES { outer.len.min(2 * LANES) } else { LANES };
                (band, [outer.in_steps(band - LANES, band.div_ceil(LANES)), Extent::UNIT])
            };
            // Squares that step back are done while their band is in cache.
            let count =
                if inner.len.is_multiple_of(LANES) && stack.len == 1 { ((outer.len - line) / band).max(1) } else { 1 };
            line = line.min(outer.len - band);
            let from = |start: usize| if along_source { self.from(start, line) } else { self.from(line, start) };
            from(0).sweep_squares::<V, LANES>(
                if count > 1 { outer.in_steps(band, count) } else { stack },
                along,
                partners,
            );
            if !inner.len.is_multiple_of(LANES) {
                from(inner.len - LANES).sweep_squares::<V, LANES>(Extent::UNIT, stack, partners);
            }
            line += count * band;
        }
    }

    /// Where the lines of both sides would evict each other half used, a compact block stands between them.
    #[inline(never)]
    unsafe fn transpose_by_way_of_block<V: Vector, const LANES: usize>(self) {
        // A spare line keeps its own rows from colliding.
        const STRIDE: usize = BLOCK_ROW_BYTES + 64;
        let mut block = MaybeUninit::<[u8x16; BLOCK_ROWS * STRIDE / 16]>::uninit();
        let (block, size) = (block.as_mut_ptr().cast::<u8>(), size_of::<V::Lane>());
        let (block_rows, block_cols) = (self.rows.len.min(BLOCK_ROWS), self.cols.len.min(BLOCK_ROW_BYTES / size));
        for row in covering_starts(self.rows.len, block_rows) {
            for col in covering_starts(self.cols.len, block_cols) {
                let (target, source) = self.at(row, col);
                let (rows, cols) = (Extent { len: block_rows, ..self.rows }, Extent { len: block_cols, ..self.cols });
                let into_block = Extent { target: STRIDE as isize, ..rows };
                Self { target: block, source, rows: into_block, cols }
                    .transpose_squares::<V, LANES>(true, Extent::UNIT);
                Self { target, source: block, rows: Extent { source: STRIDE as isize, ..rows }, cols }
                    .copy_rows(block_cols * size);
            }
        }
    }
}
