//! The moments of each column.

use std::hint::black_box;
use std::mem::MaybeUninit;

use super::{Partials, moments};
use crate::kernels::fold::{BAND, Group, MOST_RESULTS, bands, fold_rows};
use crate::kernels::kernel::Rows;
use crate::kernels::strided::copy_bytes;
use crate::simd::float::Real;
use crate::simd::{unrolled, written_out};

/// The most values of a column that share a pivot, which comes from one band of them.
const MOST_ROWS: usize = 128;
/// The vectors of a row that go down the columns together. The sums and pivots of more would not fit the registers.
const STREAMS: usize = 3;
/// Adjacent short rows are read as one of up to this many bytes.
const WIDE_BYTES: usize = 2048;

/// The most rows of `bytes` that are read as one: a power of two, so that their results merge by halves.
fn most_as_one(bytes: usize) -> usize {
    1 << (WIDE_BYTES / bytes).max(1).ilog2()
}

/// The most rows of `bytes` in a tile.
pub(super) fn most_rows(bytes: usize) -> usize {
    MOST_ROWS * most_as_one(bytes)
}

/// The sum in each lane of the vectors that `read` gives for the rows of a band.
#[inline(always)]
fn totals<V: Real, const N: usize>(band: (Rows, usize), read: impl Fn(*mut u8) -> [V; N]) -> [V; N] {
    fold_rows(
        band,
        [V::of(-0.0); N],
        #[inline(always)]
        |sums, start| {
            let row = read(start);
            unrolled(|n| sums[n] + row[n])
        },
    )
}

/// The sums in each lane of the distances to `pivots` and of their squares, likewise. To add to −0 takes no step.
#[inline(always)]
fn sums<V: Real, const N: usize>(band: (Rows, usize), pivots: [V; N], read: impl Fn(*mut u8) -> [V; N]) -> [[V; 2]; N] {
    fold_rows(
        band,
        [[V::of(-0.0); 2]; N],
        #[inline(always)]
        |sums, start| {
            let row = read(start);
            let distances: [V; N] = unrolled(|n| row[n] - pivots[n]);
            unrolled(|n| [sums[n][0] + distances[n], sums[n][1] + distances[n] * distances[n]])
        },
    )
}

// SAFETY, for every block below: that of `Fold`.
impl<V: Real> Partials<V> {
    /// Takes in a band, in strips of `N` vectors, of which the last steps back to end with the row.
    ///
    /// Between bands each strip has its pivots and plain sums side by side in `running`, where they do not compete for
    /// the cache as rows of them would. The last band has the `count` of all rows, and sets the results. The bands in
    /// the `MIDDLE` have a loop of their own, which has registers enough.
    #[inline(never)]
    unsafe fn take_band<const N: usize, const MIDDLE: bool>(
        self,
        band: (Rows, usize),
        cols: usize,
        running: *mut V,
        afresh: bool,
        count: Option<usize>,
    ) {
        let mut running = running.cast::<([V; N], [[V; 2]; N])>();
        let count = count.filter(|_| !MIDDLE).map(|count| V::of(count as f64));
        // To store plain zeros LLVM would call the host's `memset`.
        let (rows, zero) = (V::of(band.1 as f64), black_box(V::zeroed()));
        let mut group = Group::new(Rows::new(band.0.start, Self::SIZE as isize), cols, N * V::LANES);
        loop {
            let Group { start, first: col, .. } = group;
            let band = (Rows::new(start, band.0.stride), band.1);
            unsafe {
                let read = |row: *mut u8| -> [V; N] { unrolled(|n| V::read(row.add(16 * n))) };
                if afresh && !MIDDLE {
                    let totals = totals(band, read);
                    *running = (unrolled(|n| totals[n] / rows), [[zero; 2]; N]);
                }
                let pivots = (*running).0;
                let (more, earlier) = (sums(band, pivots, read), (*running).1);
                let totals: [[V; 2]; N] = unrolled(|n| [earlier[n][0] + more[n][0], earlier[n][1] + more[n][1]]);
                if let Some(count) = count {
                    written_out!(for n in ..N => {
                        self.set::<false>(col + n * V::LANES, moments(pivots[n], totals[n], count));
                    });
                } else {
                    (*running).1 = totals;
                }
                running = running.add(1);
            }
            if !group.advance() {
                break;
            }
        }
    }

    /// Sets a result for each column. Only rows that may be read several as one are more than [`MOST_ROWS`].
    #[inline(never)]
    pub(super) unsafe fn set_from_tile(self, values: Rows, rows: usize, cols: usize) {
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
    pub(super) unsafe fn set_from_columns(self, values: Rows, rows: usize, cols: usize) {
        let mut running = MaybeUninit::<[[V; 3]; MOST_RESULTS / 2 + STREAMS]>::uninit();
        let last = rows.div_ceil(BAND) - 1;
        assert!(cols <= MOST_RESULTS);
        unsafe {
            if cols < V::LANES {
                let column = |col: usize| Rows::new(values.start.add(col * Self::SIZE), values.stride);
                return (0..cols).for_each(|col| self.set_from_line(col, column(col), rows));
            }
            for (index, band) in bands(values, rows).enumerate() {
                let take = match (cols < STREAMS * V::LANES, index == 0 || index == last) {
                    (true, _) => Self::take_band::<1, false>,
                    (false, true) => Self::take_band::<STREAMS, false>,
                    (false, false) => Self::take_band::<STREAMS, true>,
                };
                take(self, band, cols, running.as_mut_ptr().cast(), index == 0, (index == last).then_some(rows));
            }
        }
    }
}
