//! Transposes where a side is adjacent along several short axes, which tables of offsets make into one long one.

use super::run::{Blocks, Run};
use super::transpose::WAY_BYTES;
use super::{CACHE_WAYS, Extent, by_size, shares_one_set};
use crate::simd::{Vector, transpose, u8x16, u16x8, u32x4, u64x2, unrolled, written_out};

/// The most elements in a run.
const MOST: usize = 64;
/// Runs of this many elements transpose well as they are.
const LONG_ENOUGH: usize = 16;

impl Run<'_> {
    /// How many of its first elements fall in the same set of the cache as the very first.
    fn crowd(&self) -> usize {
        let is_wide = self.offsets[self.len - 1].unsigned_abs() >= CACHE_WAYS * WAY_BYTES;
        let first = if is_wide { &self.offsets[..MOST / 2] } else { &[] };
        1 + first.iter().filter(|&&offset| shares_one_set(offset)).count()
    }
}

/// A block of a copy: `rows` are adjacent in the source, and `cols` in the target.
pub(super) struct Tables {
    rows: usize,
    cols: usize,
    /// The offsets of the rows in the target, and of the columns in the source.
    down: [isize; MOST],
    across: [isize; MOST],
    /// How many squares of 32-bit elements go together. Where the source's lines crowd the cache, they have to be
    /// used at once.
    abreast: usize,
}

#[allow(unsafe_op_in_unsafe_fn)]
impl Tables {
    /// Does the copy, if joining axes makes a better rectangle than the last two `extents` do.
    ///
    /// # Safety
    /// As for [`super::copy`].
    #[inline(never)]
    pub(super) unsafe fn transpose(size: usize, target: *mut u8, source: *const u8, extents: &[Extent]) -> bool {
        let [.., rows, cols] = extents else { return false };
        let shorter = rows.len.min(cols.len);
        if [rows.source, cols.target] != [size as isize; 2] || shorter >= LONG_ENOUGH.max(16 / size) {
            return false;
        }
        let mut tables = Self { rows: 1, cols: 1, down: [0; MOST], across: [0; MOST], abreast: 1 };
        let [mut rows, mut cols] = [&mut tables.down, &mut tables.across].map(|offsets| Run { len: 1, offsets });
        let mut blocks = Blocks::new(size, extents);
        // Where both runs could take an axis, the shorter has it.
        loop {
            let rows_first = rows.len < cols.len;
            let mut grow = |is_rows: bool| blocks.grow(if is_rows { &mut rows } else { &mut cols }, is_rows);
            if !(grow(rows_first) || grow(!rows_first)) {
                break;
            }
        }
        if rows.len.min(cols.len) < (shorter + 1).max(16 / size) {
            return false;
        }
        (tables.rows, tables.cols) = (rows.len, cols.len);
        if size == 4 && cols.crowd() >= 2 * CACHE_WAYS {
            tables.abreast = if rows.crowd() >= CACHE_WAYS { 2 } else { 4 };
        }
        blocks.visit(0, target, source, &|target, source| match tables.abreast {
            1 => by_size!(size, tables.singly(target, source)),
            _ => tables.block::<u32x4, 4, 4>(target, source),
        });
        true
    }

    #[inline(always)]
    unsafe fn singly<V: Vector, const LANES: usize>(&self, target: *mut u8, source: *const u8) {
        self.block::<V, LANES, 1>(target, source)
    }

    /// Transposes one block, with at most `ABREAST` squares together.
    #[inline(never)]
    unsafe fn block<V: Vector, const LANES: usize, const ABREAST: usize>(&self, target: *mut u8, source: *const u8) {
        let (size, last_row, last_col) = (size_of::<V::Lane>(), self.rows - LANES, self.cols - LANES);
        let band = self.abreast.clamp(1, ABREAST) * LANES;
        for first in (0..self.rows).step_by(band) {
            let (mut col, height) = (0, band.min(self.rows - first));
            loop {
                let (target, across) = (target.add(col * size), self.across.as_ptr().add(col));
                let sources: [isize; LANES] = unrolled(|n| *across.add(n));
                written_out!(for place in ..ABREAST => {
                    if place == 0 || place * LANES < height {
                        let row = last_row.min(first + place * LANES);
                        let (source, down) = (source.add(row * size), self.down.as_ptr().add(row));
                        let vectors = transpose::<V, LANES>(unrolled(
                            #[inline(always)]
                            |n| V::read(source.offset(sources[n])),
                        ));
                        let _: [(); LANES] = unrolled(
                            #[inline(always)]
                            |n| vectors[n].write(target.offset(*down.add(n))),
                        );
                    }
                });
                if col == last_col {
                    break;
                }
                col = last_col.min(col + LANES);
            }
        }
    }
}
