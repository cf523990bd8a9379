//! Ways through the values that every kind of fold shares.

use std::array::from_fn;

use super::BAND;
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, last_bytes, unrolled, written_out};

/// Cuts `rows` rows into bands, whose rows lie far apart, so that each goes on through memory in the next band.
pub(crate) fn bands(values: Rows, rows: usize) -> impl Iterator<Item = (Rows, usize)> {
    bands_apart(values, rows, rows.div_ceil(BAND))
}

/// The same for so many bands, which is how far `apart` the rows of each lie.
pub(crate) fn bands_apart(values: Rows, rows: usize, apart: usize) -> impl Iterator<Item = (Rows, usize)> {
    let stride = values.stride.wrapping_mul(apart as isize);
    let (least, longer) = (rows / apart, rows % apart);
    (0..apart).map(move |first| (Rows::new(values.row(first), stride), least + usize::from(first < longer)))
}

/// Folds the rows of one of those bands, by where each starts. Each has instructions of its own, as a processor
/// prefetches for a load only if that moves by a constant stride.
#[inline(always)]
pub(crate) fn fold_rows<A>((values, rows): (Rows, usize), mut total: A, take: impl Fn(A, *mut u8) -> A) -> A {
    let mut start = values.start;
    written_out!(for row in ..BAND - 1 => {
        total = take(total, start);
        if rows == row + 1 {
            return total;
        }
        start = start.wrapping_offset(values.stride);
    });
    take(total, start)
}

/// Some adjacent rows, on a walk whose last group steps back to end with the last row.
///
/// It is no iterator, as V8 moves nothing out of a loop that has its exit at the top.
pub(crate) struct Group {
    pub(crate) start: *mut u8,
    /// The number of its first row.
    pub(crate) first: usize,
    stride: isize,
    size: usize,
    last: usize,
}

impl Group {
    /// The first `size` of `rows` rows, which are no fewer.
    #[inline(always)]
    pub(crate) fn new(values: Rows, rows: usize, size: usize) -> Self {
        Self { start: values.start, first: 0, stride: values.stride, size, last: rows - size }
    }

    /// Becomes the next group, if there is one.
    #[inline(always)]
    pub(crate) fn advance(&mut self) -> bool {
        self.move_to(self.first + self.size);
        if self.first > self.last {
            std::hint::cold_path();
            let is_partial = self.first - self.last < self.size;
            self.move_to(self.last);
            return is_partial;
        }
        true
    }

    #[inline(always)]
    fn move_to(&mut self, first: usize) {
        self.start = self.start.wrapping_offset(self.stride.wrapping_mul(first.wrapping_sub(self.first) as isize));
        self.first = first;
    }
}

/// Four rows, one from each quarter of a tile, so that each goes on through memory in the next step.
///
/// The quarters overlap by the rows that are left over.
pub(crate) struct Quarters {
    pub(crate) rows: Rows,
    /// The number of the first row, and how far apart the four are.
    first: usize,
    apart: usize,
    stride: isize,
    steps: usize,
}

impl Quarters {
    /// The first four of `rows` rows. If those are fewer, the four are the same.
    #[inline(always)]
    pub(crate) fn new(values: Rows, rows: usize) -> Self {
        let apart = rows / 4;
        let four = Rows::new(values.start, values.stride.wrapping_mul(apart as isize));
        Self { rows: four, first: 0, apart, stride: values.stride, steps: rows - 3 * apart }
    }

    /// Becomes the next four, if there are more.
    #[inline(always)]
    pub(crate) fn advance(&mut self) -> bool {
        (self.rows.start, self.first) = (self.rows.start.wrapping_offset(self.stride), self.first + 1);
        self.first < self.steps
    }

    /// What [`write`](Self::write) has left in a `list`.
    ///
    /// # Safety
    /// The list has a lane for each row of the tile.
    #[inline(always)]
    pub(crate) unsafe fn read<V: Vector>(&self, list: *const V::Lane) -> [V; 2] {
        // SAFETY: the caller's.
        let four: [V::Lane; 4] = unrolled(|row| unsafe { *list.add(self.first + row * self.apart) });
        [V::load(&four), V::load(&four[4 - V::LANES..])]
    }

    /// Writes the results of [`fold_four`](crate::simd::fold_four) to the places of these rows in a `list`.
    ///
    /// # Safety
    /// The list has room for a lane for each row of the tile.
    #[inline(always)]
    pub(crate) unsafe fn write<V: Vector>(&self, list: *mut V::Lane, four: [V; 2]) {
        written_out!(for row in ..4 => {
            // SAFETY: the caller's.
            unsafe { *list.add(self.first + row * self.apart) = four[row / V::LANES].lane(row % V::LANES) };
        });
    }
}

/// Combines, lane by lane, the `N` terms that each vector of a run of at least 16 `bytes` gives.
///
/// `term` gets a vector's place in bytes. The last one steps back, so it may see an element twice. That counts once.
#[inline(always)]
pub(crate) fn fold_terms<V: Vector, const N: usize>(
    bytes: usize,
    identity: V,
    combine: impl Fn(V, V) -> V,
    term: impl Fn(usize) -> [V; N],
) -> [V; N] {
    let join = |a: [V; N], b: [V; N]| from_fn(|n| combine(a[n], b[n]));
    // Rounding drifts with the length of a chain, so a long run is summed in stretches of about its root.
    let stretch = 1024_usize.max(8 << (bytes.ilog2() / 2));
    let (mut totals, mut at, grouped) = ([identity; N], 0, bytes - bytes % 64);
    while at < grouped {
        let (mut sums, end) = ([identity; N], grouped.min(at + stretch));
        while at < end {
            let first = join(term(at), term(at + 16));
            sums = join(sums, join(first, join(term(at + 32), term(at + 48))));
            at += 64;
        }
        totals = join(totals, sums);
    }
    while at < bytes {
        let fresh = (bytes - at).min(16);
        totals = join(totals, term(at + fresh - 16).map(|term| masked(term, last_bytes(fresh), identity)));
        at += 16;
    }
    totals
}

/// `identity` in the lanes that `mask` leaves out. Unlike `choose`, this is one instruction where that is zero.
#[inline(always)]
pub(super) fn masked<V: Vector>(values: V, mask: V, identity: V) -> V {
    (values & mask) | (identity ^ (identity & mask))
}

/// A sum of the values watches for NaN, at one instruction a vector.
#[inline(always)]
pub(crate) fn sum_of_four<V: Vector>([a, b, c, d]: [V; 4]) -> V {
    (a + b) + (c + d)
}
