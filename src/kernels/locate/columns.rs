//! The place of the extreme of each column.

use std::hint::black_box;
use std::mem::MaybeUninit;

use bytemuck::cast;

use super::{Locate, Partials, Rank, beats};
use crate::kernels::fold::sum_of_four;
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, inlined, narrow_masks, u8x16, u16x8, u32x4, unrolled, written_out};

/// The number of a row has to fit a byte.
const MOST_ROWS: usize = 255;
/// The vectors of a row that go down the columns together, as a strip: one cache line.
const ABREAST: usize = 4;
/// The values in a tile of long rows. More rows at once than that allows would outrun the prefetcher.
const TILE: usize = 32 * 1024;

/// How many adjacent rows of `cols` values of `size` bytes are read as one, so that a few columns fill the vectors.
fn rows_as_one(cols: usize, size: usize) -> usize {
    if cols < 32 { (512 / cols).min(64) / size } else { 1 }
}

pub(super) fn most_rows(cols: usize, size: usize) -> usize {
    (MOST_ROWS * rows_as_one(cols, size)).min(TILE / cols)
}

/// The best values of a strip so far, and a byte for the row of each, or two if it has 64 bits.
#[derive(Clone, Copy)]
struct Leaders<V> {
    values: [V; ABREAST],
    rows: [u8x16; ABREAST],
}

impl<V: Vector> Leaders<V> {
    /// How many of the vectors of `rows` are in use.
    const ROW_VECTORS: usize = V::LANES.div_ceil(4);

    /// Unless it is `CAREFUL`, this overlooks NaN.
    #[inline(always)]
    fn taking<const CAREFUL: bool, const LEAST: bool>(self, next: [V; ABREAST], row: u8x16) -> Self {
        let Self { values, rows } = self;
        let leads: [V; ABREAST] =
            unrolled(
                |n| if CAREFUL { beats(next[n], values[n]) } else { Rank::<V, LEAST>::trails(values[n], next[n]) },
            );
        let narrowed = inlined(
            #[inline(always)]
            |part: usize| match V::LANES {
                2 | 4 if !CAREFUL => Rank::<V, LEAST>::leads_of_four(values, next),
                2 => narrow_masks(
                    #[inline(always)]
                    |n| cast::<V, u32x4>(leads[n]),
                ),
                lanes => narrow_masks(
                    #[inline(always)]
                    |n| leads[(part * 16 / lanes + n) % ABREAST],
                ),
            },
        );
        Self {
            values: unrolled(|n| {
                if CAREFUL { values[n].maximum(next[n]) } else { Rank::<V, LEAST>::best(values[n], next[n]) }
            }),
            rows: unrolled(
                #[inline(always)]
                |part| if part < Self::ROW_VECTORS { rows[part].greater_of(row & narrowed(part)) } else { rows[part] },
            ),
        }
    }

    /// Writes the results of the vectors that start at `firsts`.
    #[inline(always)]
    unsafe fn record(self, found: &Partials<V>, firsts: [usize; ABREAST], first: u32) {
        written_out!(for n in ..ABREAST => {
            // SAFETY, here and below: the caller's.
            unsafe { self.values[n].write(found.values.add(firsts[n]).cast()) };
            written_out!(for quad in ..Self::ROW_VECTORS => {
                let (index, target) = (n * Self::ROW_VECTORS + quad, found.places.wrapping_add(firsts[n] + 4 * quad));
                let wide: u16x8 = cast(self.rows[index / 4].interleave(u8x16::ZERO)[index / 2 % 2]);
                let places = cast::<_, u32x4>(wide.interleave(u16x8::ZERO)[index % 2]) + u32x4::splat(first);
                if V::LANES == 2 {
                    unsafe { target.cast::<[u32; 2]>().write([places.lane(0), places.lane(2)]) };
                } else {
                    unsafe { places.write(target.cast()) };
                }
            });
        });
    }
}

// SAFETY, for every block here: that of `Fold`.
impl<V: Vector> Locate<V> {
    /// Gives a result for each column.
    #[inline(never)]
    pub(super) unsafe fn in_columns(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: u32) {
        unsafe {
            if cols < V::LANES || rows > MOST_ROWS {
                self.few_columns(found, values, rows, cols, first);
            } else {
                self.many_columns(found, values, rows, cols, first);
            }
        }
    }

    /// Does at least a vector of columns.
    #[inline(never)]
    unsafe fn many_columns(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: u32) {
        unsafe {
            let quick = if self.ranks_least() { Self::strips::<false, true> } else { Self::strips::<false, false> };
            if !quick(self, found, values, rows, cols, first) {
                self.strips::<true, false>(found, values, rows, cols, first);
            }
        }
    }

    /// The same. Unless it is `CAREFUL` it overlooks NaN, and returns false if there may have been one.
    #[inline(never)]
    unsafe fn strips<const CAREFUL: bool, const LEAST: bool>(
        &self,
        found: &Partials<V>,
        values: Rows,
        rows: usize,
        cols: usize,
        first: u32,
    ) -> bool {
        // V8 would build a constant anew in each round of the loop.
        let (found, rank, one, mut sum) =
            (found.from(0), self.rank::<LEAST>(), black_box(u8x16::splat(1)), V::zeroed());
        for col in (0..cols.div_ceil(ABREAST * V::LANES)).map(|strip| strip * ABREAST * V::LANES) {
            // The last vectors step back to end with the row.
            let firsts: [usize; ABREAST] = unrolled(|n| (col + n * V::LANES).min(cols - V::LANES));
            let read = inlined(
                #[inline(always)]
                |start: *mut u8| -> [V; ABREAST] {
                    let values: [V; ABREAST] =
                        unrolled(|n| unsafe { V::read(start.cast::<V::Lane>().add(firsts[n]).cast()) });
                    unrolled(|n| if CAREFUL { values[n] ^ rank.flip } else { rank.of(values[n]) })
                },
            );
            let (mut start, mut row) = (values.start, u8x16::ZERO);
            let mut leaders = Leaders { values: read(start), rows: [row; ABREAST] };
            sum = sum + sum_of_four(leaders.values);
            for _ in 1..rows {
                (start, row) = (start.wrapping_offset(values.stride), row + one);
                let next = read(start);
                (leaders, sum) = (leaders.taking::<CAREFUL, LEAST>(next, row), sum + sum_of_four(next));
            }
            leaders.values = unrolled(|n| rank.flipped(leaders.values[n]));
            unsafe { leaders.record(&found, firsts, first) };
        }
        CAREFUL || sum.nan_mask().first_set().is_none()
    }

    /// Does a few columns. Where it can, it reads several rows as one, and then looks only at the leaders of those.
    unsafe fn few_columns(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: u32) {
        let (size, mut room) = (size_of::<V::Lane>(), MaybeUninit::<[[V; 128]; 5]>::uninit());
        let together = rows_as_one(cols, size);
        let long_rows = if values.stride == (cols * size) as isize { rows / together } else { 0 };
        let wide = Partials::<V>::new(room.as_mut_ptr().cast(), together * cols);
        let leaders = if long_rows > 0 { together } else { 0 };
        if long_rows > 0 {
            let values = Rows::new(values.start, values.stride * together as isize);
            unsafe { self.many_columns(&wide, values, long_rows, together * cols, 0) };
        }
        for col in 0..cols {
            let read = |row: usize| V::splat(unsafe { *values.row(row).cast::<V::Lane>().add(col) }) ^ self.flip;
            let leader = |member: usize| unsafe { *wide.places.add(member * cols + col) as usize * together + member };
            let (mut best, mut best_value) = (0, read(0));
            for candidate in 0..leaders + rows - long_rows * together {
                let row =
                    if candidate < leaders { leader(candidate) } else { long_rows * together + candidate - leaders };
                let value = read(row);
                let [ahead, behind] =
                    [beats(value, best_value), beats(best_value, value)].map(|mask| mask.first_set().is_some());
                if ahead | (!behind & (row < best)) {
                    (best, best_value) = (row, value);
                }
            }
            unsafe { found.set(col, first as usize, (best_value.lane(0), best)) };
        }
    }
}
