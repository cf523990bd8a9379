//! The moments of each column.

use std::hint::black_box;
use std::mem::MaybeUninit;

use super::Partials;
use crate::kernels::fold::{BAND, Group, MOST_RESULTS, bands, fold_rows};
use crate::kernels::kernel::Rows;
use crate::simd::float::Real;
use crate::simd::{inlined, unrolled, written_out};

/// The most values of a column that share a pivot, which comes from one band of them or from two.
pub(super) const MOST_ROWS: usize = 256;
/// Of more rows, the second band is as tall as the first.
const MOST_FOR_ONE_BAND: usize = BAND * BAND;
/// A tile of this many rows may take bands unshifted. A shorter one would have too few left to gain by it.
const LEAST_FOR_UNSHIFTED: usize = 80;
/// Such bands lose digits to the squares of their pivots, so those add up to at most this many times the tile's own.
const MOST_LOST: f64 = 16.0;
/// The vectors of a row that go down the columns together.
const STREAMS: usize = 2;

/// What `N` vectors of columns keep between bands. Side by side, these do not compete for the cache as rows would.
struct Strip<V, const N: usize> {
    pivots: [V; N],
    /// Of the distances to those, and of their squares.
    sums: [[V; 2]; N],
}

/// Has `take` see each strip of a row: its start, its first column, and its place in `running`.
///
/// The last steps back to end with the row.
#[inline(always)]
fn for_each_strip<V: Real, const N: usize>(
    row: *mut u8,
    cols: usize,
    mut running: *mut Strip<V, N>,
    take: impl Fn(*mut u8, usize, *mut Strip<V, N>),
) {
    let mut group = Group::new(Rows::new(row, size_of::<V::Lane>() as isize), cols, N * V::LANES);
    loop {
        take(group.start, group.first, running);
        running = running.wrapping_add(1);
        if !group.advance() {
            break;
        }
    }
}

// SAFETY, for every block below: that of `Fold`, and `running` has room for the strips.

/// Starts each strip with pivots: the sums of a band, on top of those that it has if it `goes_on`, over `count`.
///
/// In one loop with the sums, those would have to wait for the division.
#[inline(never)]
unsafe fn take_pivots<V: Real, const N: usize>(
    (band, rows): (Rows, usize),
    goes_on: bool,
    count: usize,
    cols: usize,
    running: *mut Strip<V, N>,
) {
    // To store plain zeros LLVM would call the host's `memset`.
    let (count, zero) = (V::of(count as f64), black_box(V::zeroed()));
    for_each_strip(
        band.start,
        cols,
        running,
        #[inline(always)]
        |start, _, strip| unsafe {
            let totals = fold_rows(
                (Rows { start, ..band }, rows),
                if goes_on { (*strip).pivots } else { [zero; N] },
                #[inline(always)]
                |totals, row| unrolled(|n| totals[n] + V::read(row.add(16 * n))),
            );
            *strip = Strip { pivots: unrolled(|n| totals[n] / count), sums: [[zero; 2]; N] };
        },
    );
}

#[inline(always)]
fn add<V: Real, const N: usize>(a: [[V; 2]; N], b: [[V; 2]; N]) -> [[V; 2]; N] {
    unrolled(|n| [a[n][0] + b[n][0], a[n][1] + b[n][1]])
}

/// The sums of each vector's `distance`, and of its square, down a strip of a band. As in [`fold_rows`], each row has
/// loads of its own.
#[inline(always)]
unsafe fn sums_of_band<V: Real, const N: usize>(
    (band, rows): (Rows, usize),
    distance: impl Fn(usize, V) -> V,
) -> [[V; 2]; N] {
    let terms = inlined(
        #[inline(always)]
        |row: *mut u8| -> [[V; 2]; N] {
            let distances: [V; N] = unrolled(|n| distance(n, unsafe { V::read(row.add(16 * n)) }));
            unrolled(|n| [distances[n], distances[n] * distances[n]])
        },
    );
    let (mut row, mut sums) = (band.start, terms(band.start));
    if rows.is_multiple_of(2) {
        row = row.wrapping_offset(band.stride);
        sums = add(sums, terms(row));
    }
    // Rows go in pairs, as one chain of sums would only just keep up with the adders.
    written_out!(for pair in ..BAND / 2 - 1 => {
        if rows <= 2 * pair + 2 {
            return sums;
        }
        let upper = row.wrapping_offset(band.stride);
        row = upper.wrapping_offset(band.stride);
        sums = add(sums, add(terms(upper), terms(row)));
    });
    sums
}

/// Adds a band to the sums of each strip.
///
/// The adders bound this. An `UNSHIFTED` band takes the pivots off its sums and not its values, a fifth less work.
#[inline(never)]
unsafe fn take_band<V: Real, const N: usize, const UNSHIFTED: bool>(
    (band, rows): (Rows, usize),
    cols: usize,
    running: *mut Strip<V, N>,
) {
    let count = V::of(rows as f64);
    for_each_strip(
        band.start,
        cols,
        running,
        #[inline(always)]
        |start, _, strip| unsafe {
            let pivots = (*strip).pivots;
            let mut sums = sums_of_band(
                (Rows { start, ..band }, rows),
                #[inline(always)]
                |n, value| if UNSHIFTED { value } else { value - pivots[n] },
            );
            if UNSHIFTED {
                sums = unrolled(
                    #[inline(always)]
                    |n| {
                        let ([total, squares], pivot) = (sums[n], (*strip).pivots[n]);
                        let distances = total - pivot * count;
                        // Squares that overflow stay infinite.
                        [distances, squares - (pivot * (total + distances)).at_most(V::LARGEST)]
                    },
                );
            }
            (*strip).sums = add((*strip).sums, sums);
        },
    );
}

/// Whether the squares so far allow for so many unshifted `rows` in every column. Later ones only add to them.
#[inline(always)]
unsafe fn are_near_zero<V: Real, const N: usize>(rows: usize, cols: usize, running: *mut Strip<V, N>) -> bool {
    let weight = V::of(rows as f64 / MOST_LOST);
    (0..cols.div_ceil(N * V::LANES)).all(|strip| {
        let Strip { pivots, sums } = unsafe { &*running.add(strip) };
        let are_far: [V; N] = unrolled(|n| sums[n][1].less(pivots[n] * pivots[n] * weight));
        are_far.into_iter().fold(V::zeroed(), V::bitor).first_set().is_none()
    })
}

impl<V: Real> Partials<'_, V> {
    /// Sets a result for each column from the `running` sums of `count` rows.
    #[inline(never)]
    unsafe fn set_from_strips<const N: usize>(self, cols: usize, running: *mut Strip<V, N>, count: usize) {
        let count = V::of(count as f64);
        for_each_strip(
            std::ptr::null_mut(),
            cols,
            running,
            #[inline(always)]
            |_, col, strip| unsafe { self.set::<false, N>(col, (*strip).pivots, (*strip).sums, count) },
        );
    }

    /// Sets a result for each column of a lone band, in one pass. Its first and last rows give the pivots.
    #[inline(never)]
    unsafe fn set_from_band(self, band: Rows, rows: usize, cols: usize) {
        let (count, half) = (V::of(rows as f64), V::of(0.5));
        for_each_strip::<V, STREAMS>(
            band.start,
            cols,
            std::ptr::null_mut(),
            #[inline(always)]
            |start, col, _| unsafe {
                let band = Rows { start, ..band };
                let read = |row: usize, n: usize| V::read(band.row(row).add(16 * n));
                let pivots: [V; STREAMS] = unrolled(|n| read(0, n) * half + read(rows - 1, n) * half);
                let sums = sums_of_band::<V, STREAMS>(
                    (band, rows),
                    #[inline(always)]
                    |n, value| value - pivots[n],
                );
                self.set::<false, STREAMS>(col, pivots, sums, count);
            },
        );
    }

    /// Sets a result for each column, in strips of `N` vectors.
    #[inline(always)]
    unsafe fn set_in_strips<const N: usize>(
        self,
        values: Rows,
        rows: usize,
        cols: usize,
        has_pivots: bool,
        running: *mut Strip<V, N>,
    ) {
        let (mut is_unshifted, mut unshifted_bands) = (false, 0);
        unsafe {
            for (index, band) in bands(values, rows).enumerate() {
                if index == 0 {
                    // One band after the other keeps their rows streaming.
                    let has_two = !has_pivots && rows > MOST_FOR_ONE_BAND;
                    let first = if has_pivots { (Rows::new(self.pivots(), 0), 1) } else { band };
                    take_pivots(first, false, if has_two { 1 } else { first.1 }, cols, running);
                    if has_two {
                        take_pivots((Rows { start: values.row(1), ..band.0 }, band.1), true, 2 * band.1, cols, running);
                    }
                }
                if N == STREAMS && rows >= LEAST_FOR_UNSHIFTED && index.is_power_of_two() {
                    // The answer stands for as many bands again.
                    is_unshifted = are_near_zero((unshifted_bands + index) * BAND, cols, running);
                }
                if N == STREAMS && is_unshifted {
                    take_band::<V, N, true>(band, cols, running);
                    unshifted_bands += 1;
                } else {
                    take_band::<V, N, false>(band, cols, running);
                }
            }
            self.set_from_strips(cols, running, rows);
        }
    }

    /// Sets a result for each column of at most [`MOST_ROWS`], or of more if it already `has_pivots`.
    #[inline(never)]
    pub(super) unsafe fn set_from_columns(self, values: Rows, rows: usize, cols: usize, has_pivots: bool) {
        let mut running = MaybeUninit::<[[V; 3]; MOST_RESULTS / 2 + STREAMS]>::uninit();
        assert!(cols <= MOST_RESULTS);
        unsafe {
            if cols < V::LANES {
                let column = |col: usize| Rows::new(values.start.add(col * Self::SIZE), values.stride);
                return (0..cols).for_each(|col| self.set_from_line(col, column(col), rows));
            }
            if cols < STREAMS * V::LANES {
                self.set_in_strips::<1>(values, rows, cols, has_pivots, running.as_mut_ptr().cast());
            } else if rows <= BAND && !has_pivots {
                self.set_from_band(values, rows, cols);
            } else {
                self.set_in_strips::<STREAMS>(values, rows, cols, has_pivots, running.as_mut_ptr().cast());
            }
        }
    }
}
