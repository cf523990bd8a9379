//! The place of the extreme of each column.

use std::hint::black_box;
use std::mem::MaybeUninit;

use bytemuck::cast;

use super::{Locate, Partials, Rank, beats};
use crate::kernels::fold::{BAND, Group, MOST_RESULTS, bands_apart, sum_of_four};
use crate::kernels::kernel::Rows;
use crate::kernels::strided::collides;
use crate::simd::{Vector, inlined, narrow_masks, u8x16, u16x8, u32x4, unrolled, written_out};

/// The number of a row has to fit a byte.
const MOST_ROWS: usize = 255;
/// The vectors of a row that go down the columns together, as a strip: one cache line.
const ABREAST: usize = 4;
/// Short rows are read as one of up to this many values, whose leaders are then joined by halves.
const WIDE_ROW: usize = 128;
/// Or of a quarter as many, in a tile of up to this many values.
const SMALL_TILE: usize = 6144;
/// Or of more than either, if that leaves [`REPAYING_ROWS`]. At just under 2 KB they have tall bands.
const WIDEST_BYTES: usize = 2000;
const REPAYING_ROWS: usize = 64;
/// A tile of no more bytes is one band: it is over before several streams would gain anything.
const ONE_BAND_BYTES: usize = 32 * 1024;

/// The rows of a band. Taller ones halve the joins, but memory serves so many streams well only if they are long, and
/// rows that lie whole kilobytes apart would crowd each other out of the cache.
fn band_height(stride: isize) -> usize {
    if stride.unsigned_abs() > 1024 && !collides(stride) { 2 * BAND - 1 } else { BAND }
}

/// The most rows of `cols` values of `size` bytes that are read as one, so that a few columns fill the vectors.
pub(super) fn rows_as_one(cols: usize, size: usize) -> usize {
    // Narrower values are joined one by one, which would cost more than tall bands save.
    (if size < 4 { WIDE_ROW } else { WIDEST_BYTES / size } / cols).max(1)
}

/// How many of so many `rows` are.
fn rows_together(rows: usize, cols: usize, size: usize) -> usize {
    match rows_as_one(cols, size) {
        most if rows >= REPAYING_ROWS * most => most,
        // The joins, and the rows that are left over, would take longer than the few rows of a small tile.
        _ if size == 4 && rows * cols <= SMALL_TILE => (WIDE_ROW / 4 / cols).max(rows.div_ceil(MOST_ROWS)),
        _ => (WIDE_ROW / cols).min(WIDE_ROW / 2).max(rows.div_ceil(MOST_ROWS)),
    }
}

pub(super) fn most_rows(cols: usize, size: usize) -> usize {
    MOST_ROWS * rows_as_one(cols, size)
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

    /// Where `next` takes the lead from `best`, in the bytes of `rows`. Unless it is `CAREFUL`, this overlooks NaN.
    #[inline(always)]
    fn leads<const CAREFUL: bool, const LEAST: bool>(best: [V; ABREAST], next: [V; ABREAST]) -> [u8x16; ABREAST] {
        let leads: [V; ABREAST] =
            unrolled(|n| if CAREFUL { beats(next[n], best[n]) } else { Rank::<V, LEAST>::trails(best[n], next[n]) });
        unrolled(
            #[inline(always)]
            |part| match V::LANES {
                _ if part >= Self::ROW_VECTORS => u8x16::ZERO,
                2 => narrow_masks(
                    #[inline(always)]
                    |n| cast::<V, u32x4>(leads[n]),
                ),
                lanes => narrow_masks(
                    #[inline(always)]
                    |n| leads[(part * 16 / lanes + n) % ABREAST],
                ),
            },
        )
    }

    #[inline(always)]
    fn best<const CAREFUL: bool, const LEAST: bool>(best: [V; ABREAST], next: [V; ABREAST]) -> [V; ABREAST] {
        unrolled(|n| if CAREFUL { best[n].maximum(next[n]) } else { Rank::<V, LEAST>::best(best[n], next[n]) })
    }

    /// Takes in a row that comes `step` after the last. Between these calls, `rows` count back from the last row.
    #[inline(always)]
    fn taking<const CAREFUL: bool, const LEAST: bool>(self, next: [V; ABREAST], step: u8x16) -> Self {
        let mut leads = Self::leads::<CAREFUL, LEAST>(self.values, next);
        if V::LANES <= 4 && !CAREFUL {
            leads[0] = Rank::<V, LEAST>::leads_of_four(self.values, next);
        }
        // LLVM would turn plain sums into products of bytes, which are slow.
        let rows = unrolled(|part| self.rows[part].saturating_add(step) & !leads[part]);
        Self { values: Self::best::<CAREFUL, LEAST>(self.values, next), rows }
    }

    /// Takes in the leaders of rows that lie anywhere among its own.
    #[inline(always)]
    fn joining<const CAREFUL: bool, const LEAST: bool>(self, other: Self) -> Self {
        let behind = Self::leads::<CAREFUL, LEAST>(self.values, other.values);
        let ahead = Self::leads::<CAREFUL, LEAST>(other.values, self.values);
        let rows = unrolled(|part| (self.rows[part] | behind[part]).lesser_of(other.rows[part] | ahead[part]));
        Self { values: Self::best::<CAREFUL, LEAST>(self.values, other.values), rows }
    }

    /// Keeps the vectors that are in use at `room`.
    #[inline(always)]
    unsafe fn keep(self, room: *mut Self) {
        // SAFETY: the caller's.
        written_out!(for n in ..ABREAST => { unsafe { (*room).values[n] = self.values[n] } });
        written_out!(for part in ..Self::ROW_VECTORS => { unsafe { (*room).rows[part] = self.rows[part] } });
    }

    #[inline(always)]
    unsafe fn kept(room: *const Self) -> Self {
        // SAFETY: the caller's.
        unsafe { Self { values: (*room).values, rows: unrolled(|part| (*room).rows[part % Self::ROW_VECTORS]) } }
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
        let mut running = MaybeUninit::<[Leaders<V>; MOST_RESULTS / (2 * ABREAST)]>::uninit();
        let running = running.as_mut_ptr().cast();
        assert!(cols <= MOST_RESULTS);
        // A band ends at the address of its last row, which rows that repeat would all have.
        let rows = if values.stride == 0 { 1 } else { rows };
        unsafe {
            let quick = if self.ranks_least() { Self::in_bands::<false, true> } else { Self::in_bands::<false, false> };
            if cols < ABREAST * V::LANES || !quick(self, found, (values, rows), cols, running, first) {
                self.in_bands::<true, false>(found, (values, rows), cols, running, first);
            }
        }
    }

    /// The same, with room for the leaders of each strip between bands.
    ///
    /// Unless it is `CAREFUL` it needs a whole strip, overlooks NaN, and returns false if there may have been one.
    #[inline(never)]
    unsafe fn in_bands<const CAREFUL: bool, const LEAST: bool>(
        &self,
        found: &Partials<V>,
        (values, rows): (Rows, usize),
        cols: usize,
        room: *mut Leaders<V>,
        first: u32,
    ) -> bool {
        let (found, rank, mut sum) = (found.from(0), self.rank::<LEAST>(), V::zeroed());
        let (size, width) =
            (size_of::<V::Lane>(), if CAREFUL { cols.min(ABREAST * V::LANES) } else { ABREAST * V::LANES });
        // The last vectors of a narrow strip step back to end with it.
        let within: [usize; ABREAST] = unrolled(|n| (n * V::LANES).min(width - V::LANES));
        let read = inlined(
            #[inline(always)]
            |start: *mut u8| -> [V; ABREAST] {
                let values: [V; ABREAST] = unrolled(|n| unsafe { V::read(start.add(within[n] * size)) });
                unrolled(|n| if CAREFUL { values[n] ^ rank.flip } else { rank.of(values[n]) })
            },
        );
        let height = band_height(values.stride);
        let apart = if rows * cols * size <= ONE_BAND_BYTES { 1 } else { rows.div_ceil(height) };
        for (number, (band, rows)) in bands_apart(values, rows, apart).enumerate() {
            // V8 would build these anew for each strip.
            let [bottom, step] = black_box([number + (rows - 1) * apart, apart].map(|row| u8x16::splat(row as u8)));
            let (mut strip, mut running) = (Group::new(Rows::new(band.start, size as isize), cols, width), room);
            loop {
                let (mut start, end) = (strip.start, Rows { start: strip.start, ..band }.row(rows - 1));
                let mut leaders = Leaders { values: read(start), rows: [u8x16::ZERO; ABREAST] };
                sum = sum + sum_of_four(leaders.values);
                'rows: loop {
                    // As in `fold_rows`, each row of a band has loads of its own, even in a tall one.
                    written_out!(for _half in ..if CAREFUL { 1 } else { 2 } => {
                        written_out!(for _row in ..if CAREFUL { 1 } else { BAND - 1 } => {
                            if start == end {
                                break 'rows;
                            }
                            start = start.wrapping_offset(band.stride);
                            let next = read(start);
                            (leaders, sum) = (leaders.taking::<CAREFUL, LEAST>(next, step), sum + sum_of_four(next));
                        });
                    });
                }
                leaders.rows = unrolled(|part| bottom - leaders.rows[part]);
                unsafe {
                    if number > 0 {
                        leaders = leaders.joining::<CAREFUL, LEAST>(Leaders::kept(running));
                    }
                    if number + 1 < apart {
                        leaders.keep(running);
                    } else {
                        leaders.values = unrolled(|n| rank.flipped(leaders.values[n]));
                        leaders.record(&found.from(strip.first), within, first);
                    }
                    running = running.add(1);
                }
                if !strip.advance() {
                    break;
                }
            }
        }
        CAREFUL || !sum.has_nan()
    }

    /// Does a few columns. Where it can, it reads several rows as one, and then looks only at the leaders of those.
    unsafe fn few_columns(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: u32) {
        let (size, mut room) = (size_of::<V::Lane>(), MaybeUninit::<[V; 2 * WIDEST_BYTES / 16]>::uninit());
        let (together, are_adjacent) = (rows_together(rows, cols, size), values.stride == (cols * size) as isize);
        let long_rows = if are_adjacent || cols >= V::LANES { rows / together } else { 0 };
        let wide = Partials::<V>::new(room.as_mut_ptr().cast(), together * cols);
        let leaders = if long_rows > 0 { together } else { 0 };
        // Where rows have gaps between them, each member of the long rows is a stretch of the tile instead.
        let (step, member_step) = if are_adjacent { (together, 1) } else { (1, long_rows) };
        for member in (0..leaders).step_by(step) {
            let values = Rows::new(values.row(member * member_step), values.stride.wrapping_mul(step as isize));
            unsafe { self.many_columns(&wide.from(member * cols), values, long_rows, step * cols, 0) };
        }
        unsafe { number_rows(wide.places, leaders, cols, step, member_step) };
        let mut left = leaders;
        while left > 1 {
            let kept = left.div_ceil(2);
            unsafe { wide.join(&wide.from(kept * cols), (left - kept) * cols) };
            left = kept;
        }
        for col in 0..cols {
            let at = |row: usize| (unsafe { self.value_at(values.row(row), col) }.lane(0), row);
            let leader =
                if left > 0 { unsafe { (*wide.values.add(col), *wide.places.add(col) as usize) } } else { at(0) };
            let best = (long_rows * together..rows).fold(leader, |best, row| Self::better(best, at(row)));
            unsafe { found.set(col, first as usize, best) };
        }
    }
}

/// Turns the `places` of each member of the long rows into numbers of short ones.
#[inline(never)]
unsafe fn number_rows(mut places: *mut u32, members: usize, cols: usize, step: usize, member_step: usize) {
    for member in 0..members {
        for _ in 0..cols {
            // SAFETY: the caller's.
            unsafe { (*places, places) = (*places * step as u32 + (member * member_step) as u32, places.add(1)) };
        }
    }
}
