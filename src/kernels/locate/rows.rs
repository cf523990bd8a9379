//! The place of the extreme of each row.

use std::mem::MaybeUninit;
use std::ops::Range;

use bytemuck::cast;

use super::{Locate, Partials, beats};
use crate::kernels::fold::sum_of_four;
use crate::kernels::kernel::{CHUNK, Rows};
use crate::simd::{
    Vector, covering_starts, fold_four, inlined, lane_of_four, narrow_masks, transpose, u8x16, u32x4, unrolled,
    write_four, written_out,
};

/// The values that are searched with no branch in between: a bit for each.
const STRETCH: usize = 64;
/// A long row is folded in blocks of this many values, and only the best block is read twice.
const BLOCK: usize = 256;
/// Rows of up to this many values are searched side by side, with a byte for a place.
const SHORT_ROW: usize = 256;
/// The most blocks in a row.
const MOST_BLOCKS: usize = 64;
pub(super) const MOST_COLS: usize = MOST_BLOCKS * BLOCK;

/// The first place of `extreme`, which is among `values`.
#[inline(always)]
fn place_of<V: Vector>(extreme: V::Lane, values: &[V::Lane]) -> usize {
    let wanted = V::splat(extreme);
    if values.len() < CHUNK || wanted.nan_mask().first_set().is_some() {
        let is_other = |value: V::Lane| value != extreme && value.partial_cmp(&value).is_some();
        return values.iter().take_while(|&&value| is_other(value)).count();
    }
    let (last, mut start) = (values.len() - CHUNK, 0);
    loop {
        let (mut matches, end) = (0_u64, values.len().min(start + STRETCH));
        let mut next = start;
        while next < end {
            let chunk = values[next.min(last)..].as_ptr();
            // SAFETY: a whole chunk lies there.
            let mask = narrow_masks(|part| unsafe { V::read(chunk.add(part * V::LANES).cast()) }.equal(wanted));
            matches |= u64::from(mask.to_bitmask()) << (next.min(last) - start);
            next += CHUNK;
        }
        if matches != 0 || end == values.len() {
            return start + matches.trailing_zeros() as usize;
        }
        start = end.min(last);
    }
}

// SAFETY, for every block below: that of `Fold`.
impl<V: Vector> Locate<V> {
    /// Gives a result for each row.
    #[inline(never)]
    pub(super) unsafe fn in_rows(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: usize) {
        unsafe {
            if cols > 2 * BLOCK {
                return self.long_rows(found, values, rows, cols, first);
            }
            if V::LANES <= 4 && rows >= 4 && (2..=SHORT_ROW).contains(&cols) {
                let side_by_side = match cols {
                    _ if V::LANES == 2 => Self::short_rows,
                    2 => Self::narrow_rows::<2>,
                    3 => Self::narrow_rows::<3>,
                    4 => Self::narrow_rows::<4>,
                    5 => Self::narrow_rows::<5>,
                    6 => Self::narrow_rows::<6>,
                    7 => Self::narrow_rows::<7>,
                    8 => Self::narrow_rows::<8>,
                    _ => Self::short_rows,
                };
                if side_by_side(self, found, values, rows, cols, first as u32) {
                    return;
                }
            }
            self.extremes.along_rows(found.values.cast(), values, rows, cols, 0);
            for row in 0..rows {
                self.search(found.from(row), *found.values.add(row), values.row(row), 0..cols, first);
            }
        }
    }

    #[inline(always)]
    fn flipped(&self, value: V::Lane) -> V::Lane {
        (V::splat(value) ^ self.flip).lane(0)
    }

    /// Records the first place of `extreme` `within` a row, as the first of the results.
    #[inline(never)]
    unsafe fn search(&self, found: Partials<V>, extreme: V::Lane, row: *mut u8, within: Range<usize>, first: usize) {
        unsafe {
            let rest = std::slice::from_raw_parts(row.cast::<V::Lane>().add(within.start), within.len());
            *found.places = (first + within.start + place_of::<V>(extreme, rest)) as u32;
            *found.values = self.flipped(extreme);
        }
    }

    /// Gives the extreme of each block of one long row, or of several, which are then read together, block by block.
    unsafe fn fold_blocks(&self, extremes: *mut V::Lane, values: Rows, rows: usize, cols: usize) {
        let blocks = Rows::new(values.start, (BLOCK * size_of::<V::Lane>()) as isize);
        let done = if rows == 1 { cols / BLOCK } else { 0 };
        unsafe {
            if done > 0 {
                self.extremes.along_rows(extremes.cast(), blocks, done, BLOCK, 0);
            }
            for block in done..cols.div_ceil(BLOCK) {
                let (values, len) = (Rows::new(blocks.row(block), values.stride), BLOCK.min(cols - block * BLOCK));
                self.extremes.along_rows(extremes.add(block * rows).cast(), values, rows, len, 0);
            }
        }
    }

    /// The greatest of the extremes of some `blocks`, and where the first block that has it starts.
    #[inline(always)]
    fn best_block(&self, blocks: usize, extreme_of: impl Fn(usize) -> V::Lane) -> (V::Lane, usize) {
        let mut best = (extreme_of(0), 0);
        for block in 1..blocks {
            let extreme = extreme_of(block);
            let leads = beats(V::splat(extreme) ^ self.flip, V::splat(best.0) ^ self.flip).first_set().is_some();
            best = std::hint::select_unpredictable(leads, (extreme, block * BLOCK), best);
        }
        best
    }

    /// Does rows of several blocks: four at a time, one from each quarter, and then those that are left over.
    unsafe fn long_rows(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: usize) {
        let mut room = [MaybeUninit::<V::Lane>::uninit(); 4 * MOST_BLOCKS];
        let (extremes, quarter) = (room.as_mut_ptr().cast::<V::Lane>(), rows / 4);
        assert!(cols <= MOST_COLS);
        for group in 0..quarter + rows % 4 {
            let (leader, members) = if group < quarter { (group, 4) } else { (3 * quarter + group, 1) };
            unsafe {
                let together = Rows::new(values.row(leader), values.stride.wrapping_mul(quarter as isize));
                self.fold_blocks(extremes, together, members, cols);
                for member in 0..members {
                    let extreme_of = |block: usize| *extremes.add(block * members + member);
                    let (extreme, start) = self.best_block(cols.div_ceil(BLOCK), extreme_of);
                    self.search(
                        found.from(leader + member * quarter),
                        extreme,
                        together.row(member),
                        start..cols,
                        first,
                    );
                }
            }
        }
    }

    /// As [`short_rows`](Self::short_rows), for rows so short that it pays to give each column of four a vector.
    unsafe fn narrow_rows<const COLS: usize>(
        &self,
        found: &Partials<V>,
        values: Rows,
        rows: usize,
        _: usize,
        first: u32,
    ) -> bool {
        let (found, flip, first, mut sum) = (found.from(0), self.flip, u32x4::splat(first), V::zeroed());
        for row in covering_starts(rows, 4) {
            let starts: [usize; 4] = unrolled(|n| n.wrapping_mul(values.stride as usize));
            let start = values.row(row);
            let (mut leading, mut total, mut places) = ([V::zeroed(); 8], V::zeroed(), first);
            let at = |n: usize, col: usize| start.wrapping_add(starts[n]).wrapping_add(4 * col);
            let mut squares = [[V::zeroed(); 4]; 2];
            written_out!(for square in ..COLS / 4 => {
                squares[square] = transpose(unrolled(|n| unsafe { V::read(at(n, 4 * square)) }));
            });
            written_out!(for col in ..COLS => {
                let column = flip ^ if col < COLS - COLS % 4 {
                    squares[col / 4][col % 4]
                } else {
                    cast::<[u32; 4], V>(unrolled(|n| unsafe { *at(n, col).cast() }))
                };
                (leading[col], total) = match col.checked_sub(1) {
                    Some(before) => (leading[before].greater_of(column), total + column),
                    None => (column, column),
                };
            });
            // The place of the first extreme is the number of columns up to which the best is less.
            written_out!(for col in ..COLS - 1 => {
                places -= cast::<_, u32x4>(leading[col].less(leading[COLS - 1]));
            });
            sum = sum + total;
            unsafe {
                places.write(found.places.add(row).cast());
                leading[COLS - 1].write(found.values.add(row).cast());
            }
        }
        sum.nan_mask().first_set().is_none()
    }

    /// Does four rows at a time, in one pass and with no branch on the values. There are at least four rows of a
    /// vector or more, which has at most four lanes.
    ///
    /// It overlooks NaN, and returns false if there may have been one.
    #[inline(never)]
    unsafe fn short_rows(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: u32) -> bool {
        let (last, flip, mut sum) = (cols * size_of::<V::Lane>() - 16, self.flip, V::zeroed());
        let (found, first) = (found.from(0), u32x4::splat(first));
        // A vector of bytes has a place for each lane of each row, twice if it has 64 bits.
        let leading: u8x16 = cast([if V::LANES == 4 { [0_u8, 1, 2, 3] } else { [0, 0, 1, 1] }; 4]);
        let (trailing, step) = (leading + u8x16::splat((cols - V::LANES) as u8), u8x16::splat(V::LANES as u8));
        for row in covering_starts(rows, 4) {
            let start = values.row(row);
            let starts: [usize; 4] = unrolled(|n| n.wrapping_mul(values.stride as usize));
            let read = |at: usize| -> [V; 4] {
                unrolled(|n| unsafe { V::read(start.wrapping_add(starts[n]).add(at)) } ^ flip)
            };
            let (mut best, mut places) = (read(0), leading);
            sum = sum + sum_of_four(best);
            let mut take = inlined(
                #[inline(always)]
                |at: usize, here: u8x16| {
                    let next = read(at);
                    places = places.greater_of(
                        narrow_masks(
                            #[inline(always)]
                            |n| cast::<_, u32x4>(best[n].less(next[n])),
                        ) & here,
                    );
                    best = unrolled(|n| best[n].greater_of(next[n]));
                    sum = sum + sum_of_four(next);
                },
            );
            let (mut at, mut here) = (16, leading);
            while at < last {
                here += step;
                take(at, here);
                at += 16;
            }
            take(last, trailing);

            let extremes = fold_four(best, V::greater_of);
            let mut places = places
                | narrow_masks(
                    #[inline(always)]
                    |n| cast::<_, u32x4>(best[n].less(lane_of_four(extremes, n))),
                );
            for bits in [16_u32, 8] {
                places = places.lesser_of(cast(cast::<_, u32x4>(places) >> bits));
            }
            unsafe {
                (cast::<_, u32x4>(places) + first).write(found.places.add(row).cast());
                write_four(found.values.add(row).cast(), extremes);
            }
        }
        sum.nan_mask().first_set().is_none()
    }
}
