//! The place of the extreme of each short row, four rows side by side.

use bytemuck::cast;

use super::{Locate, Partials, leads_of_four};
use crate::kernels::fold::sum_of_four;
use crate::kernels::kernel::Rows;
use crate::simd::{
    Vector, covering_starts, fold_four, inlined, lane_of_four, narrow_masks, transpose, u8x16, u32x4, unrolled,
    write_four, written_out,
};

/// The most values in a short row. A place has to fit a byte.
const SHORT_ROW: usize = 96;

// SAFETY, for every block below: that of `Fold`.
impl<V: Vector> Locate<V> {
    /// Gives a result for each row, or returns false: where they are few or long, or there may be a NaN.
    #[inline(always)]
    pub(super) unsafe fn side_by_side(
        &self,
        found: &Partials<V>,
        values: Rows,
        rows: usize,
        cols: usize,
        first: u32,
    ) -> bool {
        if V::LANES > 4 || rows < 4 || !(2..=SHORT_ROW).contains(&cols) {
            return false;
        }
        let search = match cols {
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
        unsafe { search(self, found, values, rows, cols, first) }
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
                    places = places.greater_of(leads_of_four(best, next) & here);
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
