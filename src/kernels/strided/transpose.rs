//! Copies between two sides that disagree on the fastest axis.

use std::mem::MaybeUninit;

use super::{Extent, Rectangle};
use crate::simd::{Vector, covering_starts, transpose, u8x16, unrolled};

/// Rows this many bytes apart, or a multiple, compete for a few sets of the first-level cache.
const COLLIDING_STRIDE: isize = 1024;
const CACHE_WAYS: usize = 8;

#[allow(unsafe_op_in_unsafe_fn)]
impl Rectangle {
    /// For a source whose fastest axis is the target's slowest: square by square, in registers.
    pub(super) unsafe fn transpose<V: Vector, const LANES: usize>(self) -> Self {
        let Self { rows, cols, .. } = self;
        if rows.len >= LANES && cols.len >= LANES {
            let collides = |stride: isize| stride % COLLIDING_STRIDE == 0;
            match (collides(cols.source) && cols.len > CACHE_WAYS, collides(rows.target) && rows.len > CACHE_WAYS) {
                // Wider squares use enough of each line at once.
                (true, true) if LANES == 2 => self.transpose_by_way_of_block::<V, LANES>(),
                (true, false) => self.transpose_squares::<V, LANES>(true),
                _ => self.transpose_squares::<V, LANES>(false),
            }
            self.from(rows.len, 0)
        } else if rows.len < LANES && cols.source >= rows.len as isize * rows.source {
            // Short columns are read past their end, which the last few do not allow.
            let squares = cols.len.saturating_sub((LANES - 1) / rows.len) / LANES;
            let (mut target, mut source) = self.at(0, 0);
            for _ in 0..squares {
                self.square::<V, LANES>(target, source, rows.len, LANES);
                (target, source) = (target.add(16), source.wrapping_offset(LANES as isize * cols.source));
            }
            self.from(0, squares * LANES)
        } else if cols.len < LANES && self.target_is_dense() {
            // Short rows are written past their end, likewise.
            let squares = rows.len.saturating_sub((LANES - 1) / cols.len) / LANES;
            let (mut target, mut source) = self.at(0, 0);
            for _ in 0..squares {
                self.square::<V, LANES>(target, source, LANES, cols.len);
                (target, source) = (target.wrapping_offset(LANES as isize * rows.target), source.add(16));
            }
            self.from(squares * LANES, 0)
        } else {
            self
        }
    }

    /// Transposes one square, of which only the first `rows` and `cols` are there.
    #[inline(always)]
    unsafe fn square<V: Vector, const LANES: usize>(
        &self,
        target: *mut u8,
        source: *const u8,
        rows: usize,
        cols: usize,
    ) {
        let vectors = transpose::<V, LANES>(unrolled(
            #[inline(always)]
            |col| V::read(source.offset(col.min(cols - 1) as isize * self.cols.source)),
        ));
        #[allow(clippy::needless_range_loop)]
        for row in 0..LANES {
            if row < rows {
                vectors[row].write(target.offset(row as isize * self.rows.target));
            }
        }
    }

    /// Finishes the source's cache lines first if it goes `along_source`, and otherwise the target's.
    #[inline(never)]
    unsafe fn transpose_squares<V: Vector, const LANES: usize>(self, along_source: bool) {
        let (outer, inner) = if along_source { (self.cols, self.rows) } else { (self.rows, self.cols) };
        let walk = Self { rows: outer, cols: inner, ..self };
        for line in covering_starts(outer.len, LANES) {
            let ((mut target, mut source), last) = (walk.at(line, 0), walk.at(line, inner.len - LANES));
            for _ in 1..inner.len.div_ceil(LANES) {
                self.square::<V, LANES>(target, source, LANES, LANES);
                target = target.offset(LANES as isize * inner.target);
                source = source.offset(LANES as isize * inner.source);
            }
            self.square::<V, LANES>(last.0, last.1, LANES, LANES);
        }
    }

    /// Where the lines of both sides would evict each other half used, a compact block stands between them.
    #[inline(never)]
    unsafe fn transpose_by_way_of_block<V: Vector, const LANES: usize>(self) {
        const BLOCK_BYTES: usize = 16 * 1024;
        const BLOCK_ROW_BYTES: usize = 512;
        let mut block = MaybeUninit::<[u8x16; BLOCK_BYTES / 16]>::uninit();
        let (block, size) = (block.as_mut_ptr().cast::<u8>(), size_of::<V::Lane>());
        let block_cols = self.cols.len.min(BLOCK_ROW_BYTES / size);
        let block_rows = self.rows.len.min(BLOCK_BYTES / (block_cols * size));
        let row_bytes = block_cols * size;
        for row in covering_starts(self.rows.len, block_rows) {
            for col in covering_starts(self.cols.len, block_cols) {
                let (target, source) = self.at(row, col);
                let (rows, cols) = (Extent { len: block_rows, ..self.rows }, Extent { len: block_cols, ..self.cols });
                let into_block = Extent { target: row_bytes as isize, ..rows };
                Self { target: block, source, rows: into_block, cols }.transpose_squares::<V, LANES>(true);
                Self { target, source: block, rows: Extent { source: row_bytes as isize, ..rows }, cols }
                    .copy_rows(row_bytes);
            }
        }
    }
}
