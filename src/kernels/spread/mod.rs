//! The fold behind variances: the sum of the squared distances to the mean, in one pass over memory.
//!
//! Each tile takes its distances from a pivot, the mean of an eighth of its values or more, so its squares cancel by
//! three bits at worst. Tiles merge by the formula of Chan, Golub and LeVeque.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::fold::{BAND, Fold, SHORT_ROW_BYTES, bands, fold_rows, fold_terms};
use super::kernel::Rows;
use super::strided::copy_bytes;
use crate::dtype::{DType, with_float};
use crate::simd::float::Real;
use crate::simd::{Number, covering_starts, fold_four, fold_lanes, lane_of_four, last_bytes, unrolled, written_out};

/// The most values of a column that share a pivot, which comes from one band of them.
const MOST_ROWS: usize = 64;
/// The vectors of a row that go down the columns together.
const STREAMS: usize = 2;
/// The vectors of a shorter row all go into its pivot.
const SAMPLED_FROM: usize = 16;
/// Adjacent short rows are read as one of up to this many bytes.
const WIDE_BYTES: usize = 2048;

/// The most rows of `bytes` that are read as one: a power of two, so that their results merge by halves.
fn most_as_one(bytes: usize) -> usize {
    1 << (WIDE_BYTES / bytes).max(1).ilog2()
}

pub(crate) fn squares(dtype: DType) -> &'static dyn Fold {
    with_float!(dtype, T => &Spread::<<T as Number>::Vector>(PhantomData))
}

struct Spread<V>(PhantomData<V>);

/// The sum of squares, and the mean as a pivot and an excess, which have the digits that a large mean would lose.
type Moments<V> = [V; 3];

/// The moments of `count` values, from the sums of their distances to `pivot` and of the squares of those.
#[inline(always)]
fn moments<V: Real>(pivot: V, [distances, squares]: [V; 2], count: V) -> Moments<V> {
    let excess = distances / count;
    // Squares that overflow stay infinite, but an infinite value makes them NaN.
    let correction = (distances * excess).at_most(V::LARGEST) + excess * V::zeroed();
    [(squares - correction).at_least(V::zeroed()), pivot, excess]
}

/// The mean in each lane, of `rows` rows of the vectors that `read` gives.
#[inline(always)]
fn means<V: Real, const N: usize>(band: (Rows, usize), read: impl Fn(*mut u8) -> [V; N]) -> [V; N] {
    let sums = fold_rows(
        band,
        [V::zeroed(); N],
        #[inline(always)]
        |sums, start| {
            let row = read(start);
            unrolled(|n| sums[n] + row[n])
        },
    );
    unrolled(|n| sums[n] / V::of(band.1 as f64))
}

/// The sums in each lane of the distances to `pivots` and of their squares, likewise.
#[inline(always)]
fn sums<V: Real, const N: usize>(band: (Rows, usize), pivots: [V; N], read: impl Fn(*mut u8) -> [V; N]) -> [[V; 2]; N] {
    fold_rows(
        band,
        [[V::zeroed(); 2]; N],
        #[inline(always)]
        |sums, start| {
            let row = read(start);
            let distances: [V; N] = unrolled(|n| row[n] - pivots[n]);
            unrolled(|n| [sums[n][0] + distances[n], sums[n][1] + distances[n] * distances[n]])
        },
    )
}

/// Some partial results: a row for each part of their moments, and then how many values each has taken in.
#[derive(Clone, Copy)]
struct Partials<V>(Rows, PhantomData<V>);

// SAFETY, for every block below: the trait's.
impl<V: Real> Partials<V> {
    const SIZE: usize = size_of::<V::Lane>();

    fn new(start: *const u8, len: usize) -> Self {
        Self(Rows::new(start.cast_mut(), (len * Self::SIZE) as isize), PhantomData)
    }

    fn count(self) -> *mut u32 {
        self.0.row(3).cast()
    }

    #[inline(always)]
    unsafe fn get<const LONE: bool>(self, index: usize) -> Moments<V> {
        let at = |part: usize| self.0.row(part).wrapping_add(index * Self::SIZE);
        unrolled(|part| unsafe { if LONE { V::splat(*at(part).cast()) } else { V::read(at(part)) } })
    }

    /// Sets a vector of results from `index` on, or a `LONE` one.
    #[inline(always)]
    unsafe fn set<const LONE: bool>(self, index: usize, moments: Moments<V>) {
        let at = |part: usize| self.0.row(part).wrapping_add(index * Self::SIZE);
        let _: [(); 3] = unrolled(|part| unsafe {
            if LONE { *at(part).cast() = moments[part].lane(0) } else { moments[part].write(at(part)) }
        });
    }

    /// Sets one result from a line of values that fill no vector.
    #[inline(never)]
    unsafe fn set_from_line(self, index: usize, line: Rows, len: usize) {
        let read = |at: *mut u8| [V::splat(unsafe { *at.cast() })];
        let pivot = means((line, len), read);
        unsafe { self.set::<true>(index, moments(pivot[0], sums((line, len), pivot, read)[0], V::of(len as f64))) }
    }

    /// Sets a result for each of at least four rows of a vector or more, four at a time, about their means.
    #[inline(never)]
    unsafe fn set_from_short_rows(self, values: Rows, rows: usize, cols: usize) {
        let (last, count) = (cols * Self::SIZE - 16, V::of(cols as f64));
        let fresh = last_bytes::<V>(16 - last.wrapping_neg() % 16);
        for first in covering_starts(rows, 4) {
            let start = values.row(first);
            let read = |row: usize, at: usize| unsafe { V::read(start.offset(row as isize * values.stride).add(at)) };
            let (mut totals, mut at): ([V; 4], _) = (unrolled(|row| read(row, last) & fresh), 0);
            while at < last {
                (totals, at) = (unrolled(|row| totals[row] + read(row, at)), at + 16);
            }
            let totals = fold_four(totals, V::add);
            let pivots = [totals[0] / count, totals[1] / count];
            // Two rows at a time leave registers to spare.
            let mut sums = [[V::zeroed(); 4]; 2];
            written_out!(for pair in ..2 => {
                let distance = |n: usize, at: usize| read(2 * pair + n, at) - lane_of_four(pivots, 2 * pair + n);
                let mut distances: [V; 2] = unrolled(#[inline(always)] |n| distance(n, last) & fresh);
                let (mut squares, mut at): ([V; 2], _) = (unrolled(|n| distances[n] * distances[n]), 0);
                while at < last {
                    let next: [V; 2] = unrolled(#[inline(always)] |n| distance(n, at));
                    distances = unrolled(|n| distances[n] + next[n]);
                    (squares, at) = (unrolled(|n| squares[n] + next[n] * next[n]), at + 16);
                }
                [sums[0][2 * pair], sums[0][2 * pair + 1]] = distances;
                [sums[1][2 * pair], sums[1][2 * pair + 1]] = squares;
            });
            let [distances, squares] = [fold_four(sums[0], V::add), fold_four(sums[1], V::add)];
            written_out!(for part in ..4 / V::LANES => {
                let moments = moments(pivots[part], [distances[part], squares[part]], count);
                unsafe { self.set::<false>(first + part * V::LANES, moments) };
            });
        }
    }

    /// Takes in a band, at the strips of two vectors that start in `cols`. The second starts `gap` after the first.
    ///
    /// Between bands the results are plain sums. The last one has the `count` of all rows, and makes them moments.
    #[inline(never)]
    unsafe fn take_band(self, band: (Rows, usize), cols: Range<usize>, gap: usize, afresh: bool, count: Option<usize>) {
        let mut col = cols.start;
        while col < cols.end {
            let read = |row: *mut u8| -> [V; STREAMS] {
                unrolled(|n| unsafe { V::read(row.add((col + n * gap) * Self::SIZE)) })
            };
            let pivots = if afresh { means(band, read) } else { read(self.0.row(1)) };
            let mut totals = sums(band, pivots, read);
            if !afresh {
                let (distances, squares) = (read(self.0.row(2)), read(self.0.row(0)));
                totals = unrolled(|n| [distances[n] + totals[n][0], squares[n] + totals[n][1]]);
            }
            let _: [(); STREAMS] = unrolled(
                #[inline(always)]
                |n| {
                    let so_far = [totals[n][1], pivots[n], totals[n][0]];
                    let parts = count.map_or(
                        so_far,
                        #[inline(always)]
                        |count| moments(pivots[n], totals[n], V::of(count as f64)),
                    );
                    unsafe { self.set::<false>(col + n * gap, parts) }
                },
            );
            col += STREAMS * V::LANES;
        }
    }

    /// Sets a result for each column. Only rows that may be read several as one are more than [`MOST_ROWS`].
    #[inline(never)]
    unsafe fn set_from_tile(self, values: Rows, rows: usize, cols: usize) {
        let bytes = cols * Self::SIZE;
        // Merging the results of a wide row costs as much as a few rows, so two bands of them are left.
        let repaid = if values.stride == bytes as isize { 1 << (rows / (2 * BAND)).max(1).ilog2() } else { 1 };
        let together = most_as_one(bytes).min(repaid);
        unsafe {
            if together == 1 && rows <= MOST_ROWS {
                return self.set_from_columns(values, rows, cols);
            }
            let mut room = MaybeUninit::<[[V; WIDE_BYTES / 16]; 3]>::uninit();
            let mut width = together * cols;
            let mut count = if together > 1 { rows / together } else { rows.div_ceil(2) };
            assert!(width * Self::SIZE <= WIDE_BYTES);
            let wide = Self::new(room.as_mut_ptr().cast(), width);
            if together > 1 {
                wide.set_from_columns(Rows::new(values.start, (together * bytes) as isize), count, width);
            } else {
                wide.set_from_tile(values, count, cols);
            }
            while width > cols {
                width /= 2;
                wide.merge_all(wide.from(width), width, count, count);
                count *= 2;
            }
            if count < rows {
                self.set_from_tile(Rows::new(values.row(count), values.stride), rows - count, cols);
                wide.merge_all(self, cols, count, rows - count);
            }
            (0..3).for_each(|part| copy_bytes(self.0.row(part), wide.0.row(part), bytes));
        }
    }

    /// The same for at most [`MOST_ROWS`], which share their pivots.
    #[inline(never)]
    unsafe fn set_from_columns(self, values: Rows, rows: usize, cols: usize) {
        let (width, last) = (STREAMS * V::LANES, rows.div_ceil(BAND) - 1);
        unsafe {
            if cols < V::LANES {
                let column = |col: usize| Rows::new(values.start.add(col * Self::SIZE), values.stride);
                return (0..cols).for_each(|col| self.set_from_line(col, column(col), rows));
            }
            for (index, band) in bands(values, rows).enumerate() {
                self.take_band(band, 0..cols - cols % width, V::LANES, index == 0, (index == last).then_some(rows));
            }
            if !cols.is_multiple_of(width) {
                // The last strip steps back to end with the row, so it cannot add to what is there.
                let start = cols.saturating_sub(width);
                self.take_band((values, rows), start..start + 1, cols - V::LANES - start, true, Some(rows));
            }
        }
    }

    /// The results from `index` on.
    fn from(self, index: usize) -> Self {
        Self(Rows::new(self.0.start.wrapping_add(index * Self::SIZE), self.0.stride), PhantomData)
    }

    /// Merges `len` results of `count` values each with `later` ones of `more`.
    #[inline(never)]
    unsafe fn merge_all(self, later: Self, len: usize, count: usize, more: usize) {
        let (share, count) = (V::of(more as f64 / (count + more) as f64), V::of(count as f64));
        unsafe {
            for vector in 0..len / V::LANES {
                self.merge::<false>(later, vector * V::LANES, share, count);
            }
            for index in len - len % V::LANES..len {
                self.merge::<true>(later, index, share, count);
            }
        }
    }

    /// `share` is the later values' part of all, and `count` how many came before them.
    #[inline(always)]
    unsafe fn merge<const LONE: bool>(self, later: Self, index: usize, share: V, count: V) {
        unsafe {
            let ([squares, pivot, excess], later) = (self.get::<LONE>(index), later.get::<LONE>(index));
            let gap = (later[1] - pivot) + (later[2] - excess);
            let pull = gap * share;
            self.set::<LONE>(index, [squares + later[0] + gap * pull * count, pivot, excess + pull]);
        }
    }
}

impl<V: Real> Fold for Spread<V> {
    fn value_size(&self) -> usize {
        size_of::<V::Lane>()
    }

    fn partial_size(&self) -> usize {
        4 * size_of::<V::Lane>()
    }

    fn least_row(&self) -> usize {
        3 * V::LANES / 2
    }

    fn most_rows(&self, cols: usize) -> usize {
        MOST_ROWS * most_as_one(cols * size_of::<V::Lane>())
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        let (partials, size) = (Partials::<V>::new(partials, rows), size_of::<V::Lane>());
        let sampled = if cols < SAMPLED_FROM * V::LANES { cols } else { cols / 4 };
        let total = |lanes: V| V::splat(fold_lanes(lanes, V::add));
        // SAFETY: the trait's.
        unsafe {
            *partials.count() = cols as u32;
            if rows >= 4 && (16..SHORT_ROW_BYTES).contains(&(cols * size)) {
                return partials.set_from_short_rows(values, rows, cols);
            }
            for (row, start) in (0..rows).map(|row| (row, values.row(row))) {
                if cols < V::LANES {
                    partials.set_from_line(row, Rows::new(start, size as isize), cols);
                    continue;
                }
                let [sum] = fold_terms(sampled * size, V::zeroed(), V::add, |at| [V::read(start.add(at))]);
                let pivot = total(sum) / V::of(sampled as f64);
                let [distances, squares] = fold_terms(cols * size, V::zeroed(), V::add, |at| {
                    let distance = V::read(start.add(at)) - pivot;
                    [distance, distance * distance]
                });
                partials.set::<true>(row, moments(pivot, [total(distances), total(squares)], V::of(cols as f64)));
            }
        }
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        let partials = Partials::<V>::new(partials, cols);
        // SAFETY: the trait's.
        unsafe {
            *partials.count() = rows as u32;
            partials.set_from_tile(values, rows, cols);
        }
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, len: usize) {
        let (partials, later) = (Partials::<V>::new(partials, len), Partials::<V>::new(later, len));
        // SAFETY: the trait's.
        unsafe {
            partials.merge_all(later, len, *partials.count() as usize, *later.count() as usize);
            *partials.count() += *later.count();
        }
    }
}
