//! The place of the extreme of each short row, four rows side by side.

use bytemuck::cast;

use super::{Locate, Partials, Rank};
use crate::kernels::fold::{Group, MOST_NARROW, Quarters, across, for_length, narrow_columns, sum_of_four};
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, fold_four, inlined, lane_of_four, narrow_masks, u8x16, u32x4, unrolled, written_out};

/// The most values in a short row, which is where the search of long ones draws level. A place has to fit a byte.
const fn short_row<V: Vector>() -> usize {
    match (V::IS_FLOAT, V::LANES) {
        (true, 4) => 200,
        (true, _) => 64,
        (false, _) => 96,
    }
}

// SAFETY, for every block below: that of `Fold`.
impl<V: Vector> Locate<V> {
    /// Gives a result for each row, unless they are few or long, and tells whether it has overlooked no NaN.
    #[inline(always)]
    pub(super) unsafe fn side_by_side(
        &self,
        found: &Partials<V>,
        values: Rows,
        rows: usize,
        cols: usize,
        first: u32,
    ) -> Option<bool> {
        if V::LANES > 4 || rows < 4 || !(2..=short_row::<V>()).contains(&cols) {
            return None;
        }
        let search = if self.ranks_least() { Self::search_for::<true>(cols) } else { Self::search_for::<false>(cols) };
        Some(unsafe { search(self, found, values, rows, cols, first) })
    }

    #[inline(always)]
    fn search_for<const LEAST: bool>(cols: usize) -> unsafe fn(&Self, &Partials<V>, Rows, usize, usize, u32) -> bool {
        let narrow = for_length!(cols, narrow_rows::<V, LEAST>, [2, 3, 4, 5, 6, 7, 8]);
        narrow.filter(|_| V::LANES == 4).unwrap_or(Self::short_rows::<LEAST>)
    }

    /// Does four rows at a time, in one pass and with no branch on the values. There are at least four rows of a
    /// vector or more, which has at most four lanes.
    ///
    /// It overlooks NaN, and returns false if there may have been one.
    #[inline(never)]
    unsafe fn short_rows<const LEAST: bool>(
        &self,
        found: &Partials<V>,
        values: Rows,
        rows: usize,
        cols: usize,
        first: u32,
    ) -> bool {
        let (last, rank, mut sum) = (cols * size_of::<V::Lane>() - 16, self.rank::<LEAST>(), V::zeroed());
        let (found, first) = (found.from(0), u32x4::splat(first));
        // A vector of bytes has a place for each lane of each row, twice if it has 64 bits.
        let leading: u8x16 = cast([if V::LANES == 4 { [0_u8, 1, 2, 3] } else { [0, 0, 1, 1] }; 4]);
        let (trailing, step) = (leading + u8x16::splat((cols - V::LANES) as u8), u8x16::splat(V::LANES as u8));
        let mut quarters = Quarters::new(values, rows);
        loop {
            let four = quarters.rows;
            let read = |at: usize| -> [V; 4] { unrolled(|n| rank.of(unsafe { V::read(four.row(n).add(at)) })) };
            let (mut best, mut places) = (read(0), leading);
            sum = sum + sum_of_four(best);
            let mut take = inlined(
                #[inline(always)]
                |at: usize, here: u8x16| {
                    let next = read(at);
                    places = places.greater_of(Rank::<V, LEAST>::leads_of_four(best, next) & here);
                    best = unrolled(|n| Rank::<V, LEAST>::best(best[n], next[n]));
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

            let extremes = fold_four(best, Rank::<V, LEAST>::best);
            let mut places = places
                | narrow_masks(
                    #[inline(always)]
                    |n| cast::<_, u32x4>(Rank::<V, LEAST>::trails(best[n], lane_of_four(extremes, n))),
                );
            for bits in [16_u32, 8] {
                places = places.lesser_of(cast(cast::<_, u32x4>(places) >> bits));
            }
            unsafe {
                quarters.write(found.places, [cast::<_, u32x4>(places) + first; 2]);
                if found.wants_values {
                    quarters.write(found.values, [rank.flipped(extremes[0]), rank.flipped(extremes[1])]);
                }
            }
            if !quarters.advance() {
                break;
            }
        }
        !sum.has_nan()
    }
}

/// As [`Locate::short_rows`], for rows so short that it pays to give each column of four a vector.
unsafe fn narrow_rows<V: Vector, const LEAST: bool, const COLS: usize>(
    locate: &Locate<V>,
    found: &Partials<V>,
    values: Rows,
    rows: usize,
    _: usize,
    first: u32,
) -> bool {
    let (found, rank, mut sum) = (found.from(0), locate.rank::<LEAST>(), V::zeroed());
    let most = u32x4::splat(first + COLS as u32 - 2);
    let mut group = Group::new(values, rows, 4);
    loop {
        let Group { start, first: row, .. } = group;
        // SAFETY, here and below: that of `Fold`.
        let columns = unsafe { narrow_columns::<V, COLS>(start, values.stride) };
        let (mut leading, mut places) = ([rank.of(columns[0]); MOST_NARROW], most);
        written_out!(for col in ..COLS - 1 => {
            leading[col + 1] = Rank::<V, LEAST>::best(leading[col], rank.of(columns[col + 1]));
        });
        // The place of the first extreme is the number of columns up to which the best trails it. A leader keeps its
        // bits, which more units compare than floats. For the first column, LLVM would pick by bits then too.
        places -= cast::<_, u32x4>(Rank::<V, LEAST>::trails(leading[0], leading[COLS - 1]));
        written_out!(for col in ..COLS - 2 => {
            places += cast::<_, u32x4>(leading[col + 1]).equal(cast(leading[COLS - 1]));
        });
        // A NaN in the first column stays the leader, so it needs no watch.
        sum = sum + across(COLS - 1, |col| columns[col + 1], V::add);
        unsafe {
            places.write(found.places.add(row).cast());
            if found.wants_values {
                rank.flipped(leading[COLS - 1]).write(found.values.add(row).cast());
            }
        }
        if !group.advance() {
            break;
        }
    }
    !sum.has_nan()
}
