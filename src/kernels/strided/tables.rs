//! Transposes where a side is adjacent along several short axes, which tables of offsets make into one long one.

use super::transpose::WAY_BYTES;
use super::{CACHE_WAYS, Extent, by_size, shares_one_set};
use crate::layout::MAX_RANK;
use crate::simd::{Vector, covering_starts, transpose, u8x16, u16x8, u32x4, u64x2, unrolled, written_out};

/// The most elements in a run.
const MOST: usize = 64;
/// Runs of this many elements transpose well as they are.
const LONG_ENOUGH: usize = 16;

/// Elements that are adjacent on one side of a copy, and their offsets on the other.
struct Run {
    len: usize,
    offsets: [isize; MOST],
}

impl Run {
    /// Repeats the run `count` times, `stride` bytes apart.
    fn extend(&mut self, count: usize, stride: isize) {
        for index in self.len..self.len * count {
            self.offsets[index] = self.offsets[index - self.len] + stride;
        }
        self.len *= count;
    }

    /// How many of its first elements fall in the same set of the cache as the very first.
    fn crowd(&self) -> usize {
        let is_wide = self.offsets[self.len - 1].unsigned_abs() >= CACHE_WAYS * WAY_BYTES;
        let first = if is_wide { &self.offsets[..MOST / 2] } else { &[] };
        1 + first.iter().filter(|&&offset| shares_one_set(offset)).count()
    }
}

/// A block of a copy: `rows` are adjacent in the source, and `cols` in the target.
pub(super) struct Tables {
    rows: Run,
    cols: Run,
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
        let single = || Run { len: 1, offsets: [0; MOST] };
        let (mut tables, mut spans) = (Self { rows: single(), cols: single(), abreast: 1 }, [1; MAX_RANK]);
        let mut grow = |run: &mut Run, strides: fn(&Extent) -> [isize; 2]| {
            let follows = |&axis: &usize| spans[axis] == 1 && strides(&extents[axis])[0] == (run.len * size) as isize;
            let Some(axis) = (0..extents.len()).find(follows) else { return false };
            let len = extents[axis].len;
            spans[axis] = len.div_ceil(len.div_ceil(MOST / run.len));
            run.extend(spans[axis], strides(&extents[axis])[1]);
            spans[axis] > 1
        };
        let mut grow_side = |tables: &mut Self, is_rows: bool| match is_rows {
            true => grow(&mut tables.rows, |extent| [extent.source, extent.target]),
            false => grow(&mut tables.cols, |extent| [extent.target, extent.source]),
        };
        // Where both runs could take an axis, the shorter has it.
        loop {
            let rows_first = tables.rows.len < tables.cols.len;
            if !(grow_side(&mut tables, rows_first) || grow_side(&mut tables, !rows_first)) {
                break;
            }
        }
        let is_better = tables.rows.len.min(tables.cols.len) >= (shorter + 1).max(16 / size);
        if is_better {
            if size == 4 && tables.cols.crowd() >= 2 * CACHE_WAYS {
                tables.abreast = if tables.rows.crowd() >= CACHE_WAYS { 2 } else { 4 };
            }
            tables.repeat(size, target, source, extents, &spans);
        }
        is_better
    }

    /// Transposes each block along `extents`, of which a block has `spans`.
    unsafe fn repeat(&self, size: usize, target: *mut u8, source: *const u8, extents: &[Extent], spans: &[usize]) {
        let [outer, inner @ ..] = extents else {
            return match self.abreast {
                1 => by_size!(size, self.singly(target, source)),
                _ => self.block::<u32x4, 4, 4>(target, source),
            };
        };
        for start in covering_starts(outer.len, spans[0]).map(|start| start as isize) {
            self.repeat(
                size,
                target.offset(start * outer.target),
                source.offset(start * outer.source),
                inner,
                &spans[1..],
            );
        }
    }

    #[inline(always)]
    unsafe fn singly<V: Vector, const LANES: usize>(&self, target: *mut u8, source: *const u8) {
        self.block::<V, LANES, 1>(target, source)
    }

    /// Transposes one block, with at most `ABREAST` squares together.
    #[inline(never)]
    unsafe fn block<V: Vector, const LANES: usize, const ABREAST: usize>(&self, target: *mut u8, source: *const u8) {
        let (size, last_row, last_col) = (size_of::<V::Lane>(), self.rows.len - LANES, self.cols.len - LANES);
        let band = self.abreast.clamp(1, ABREAST) * LANES;
        for first in (0..self.rows.len).step_by(band) {
            let (mut col, height) = (0, band.min(self.rows.len - first));
            loop {
                let (target, across) = (target.add(col * size), self.cols.offsets.as_ptr().add(col));
                let sources: [isize; LANES] = unrolled(|n| *across.add(n));
                written_out!(for place in ..ABREAST => {
                    if place == 0 || place * LANES < height {
                        let row = last_row.min(first + place * LANES);
                        let (source, down) = (source.add(row * size), self.rows.offsets.as_ptr().add(row));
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
