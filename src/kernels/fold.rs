//! Reduces a rectangle of values along its rows or down its columns.

use std::array::from_fn;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::kernel::Rows;
use super::strided::copy_bytes;
use crate::dtype::{DType, with_number};
use crate::kernels::elementwise::with_wrapping;
use crate::simd::{
    Number, Vector, covering_starts, fold_four, fold_lanes, inlined, last_bytes, u8x16, unrolled, write_four,
};

/// The rows that go down their columns together. Memory serves this many streams best, and more defeat the cache.
pub(crate) const BAND: usize = 8;
/// The vectors of a row that go down the columns together.
const ABREAST: usize = 4;
/// The most values of a row that are folded as one stream.
const MOST_COLS: usize = 4096;
/// A longer row is read as rows of this many bytes.
const PIECE_BYTES: usize = 2048;
/// Independent accumulators, to hide the latency of an addition.
const STREAMS: usize = 4;
/// The vectors that an accumulator takes in a row before it is set aside, which bounds rounding drift.
const RUN_OF_VECTORS: usize = 16;
/// Rows of fewer bytes are folded side by side, and share the work of combining their lanes.
pub(super) const SHORT_ROW_BYTES: usize = 512;

/// A rectangle of values, and the way in which it is to be folded.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub(crate) values: Rows,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) along_rows: bool,
}

impl Patch {
    /// Gives a partial result for each row or column.
    ///
    /// # Safety
    /// As for the methods of [`Fold`].
    #[inline(never)]
    pub(crate) unsafe fn fold(self, fold: &dyn Fold, partials: *mut u8, first: usize) {
        let Self { values, rows, cols, along_rows } = self;
        // SAFETY: the caller's.
        unsafe {
            if along_rows {
                fold.along_rows(partials, values, rows, cols, first)
            } else {
                fold.down_columns(partials, values, rows, cols, first)
            }
        }
    }
}

/// One reduction on one type. A list of its partial results is opaque, but begins with the results so far.
///
/// The methods are safe to call when `values` has `rows` rows of `cols` aligned elements, neither count being 0,
/// and `partials` has room for the results. `first` is the place of the first value among those being reduced.
pub(crate) trait Fold: Sync {
    /// The bytes in a value.
    fn value_size(&self) -> usize;

    /// The bytes in a partial result.
    fn partial_size(&self) -> usize;

    /// Whether partial results are plain values, which can be folded again.
    fn is_plain(&self) -> bool {
        false
    }

    /// Whether the values have to come in C order.
    fn counts_places(&self) -> bool {
        false
    }

    /// Rows of fewer values than this are better transposed, and folded down columns.
    fn least_row(&self) -> usize {
        0
    }

    /// The most columns of [`along_rows`](Self::along_rows).
    fn most_cols(&self) -> usize {
        MOST_COLS
    }

    /// The most rows of [`down_columns`](Self::down_columns), for so many columns.
    fn most_rows(&self, _cols: usize) -> usize {
        usize::MAX
    }

    /// Gives a partial result for each row.
    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize);

    /// Gives a partial result for each column. A plain fold may write them over the first row.
    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize);

    /// Gives the results alone, of a patch that has all their values, with room for partial ones. Or it does nothing,
    /// and returns false.
    unsafe fn finish(&self, _results: *mut u8, _room: *mut u8, _patch: Patch) -> bool {
        false
    }

    /// Merges `count` partial results with those of the values that come after theirs, in the same allocation.
    unsafe fn merge(&self, partials: *mut u8, later: *const u8, count: usize) {
        // SAFETY: the two lists are rows of plain values.
        unsafe { self.down_columns(partials, Rows::new(partials, later.offset_from(partials)), 2, count, 0) }
    }
}

/// Cuts `rows` rows into bands, whose rows lie far apart, so that each goes on through memory in the next band.
pub(super) fn bands(values: Rows, rows: usize) -> impl Iterator<Item = (Rows, usize)> {
    let apart = rows.div_ceil(BAND);
    let stride = values.stride.wrapping_mul(apart as isize);
    (0..apart).map(move |first| (Rows::new(values.row(first), stride), (rows - first).div_ceil(apart)))
}

/// Folds at least one row, by where each starts. Each row of a band has instructions of its own, as a processor
/// prefetches for a load only if that moves by a constant stride.
#[inline(always)]
pub(super) fn fold_rows<A>((values, mut rows): (Rows, usize), mut total: A, take: impl Fn(A, *mut u8) -> A) -> A {
    let mut start = values.start;
    macro_rules! take_rows {
        ($($row:literal)+) => {$(
            total = take(total, start);
            if rows == $row {
                return total;
            }
            start = start.wrapping_offset(values.stride);
        )+};
    }
    loop {
        take_rows!(1 2 3 4 5 6 7 8);
        rows -= BAND;
    }
}

/// Combines, lane by lane, the `N` terms that each vector of a run of at least 16 `bytes` gives.
///
/// `term` gets a vector's place in bytes. The last one steps back, so it may see an element twice. That counts once.
#[inline(always)]
pub(super) fn fold_terms<V: Vector, const N: usize>(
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
        totals = join(totals, term(at + fresh - 16).map(|term| last_bytes::<V>(fresh).choose(term, identity)));
        at += 16;
    }
    totals
}

/// An associative operation with an identity.
pub(crate) trait Combine: Sync + 'static {
    fn identity<T: Number>() -> T;
    fn combine<V: Vector>(a: V, b: V) -> V;

    /// For an extreme, a quicker `combine` that overlooks a NaN in `b`.
    #[inline(always)]
    fn pick<V: Vector>(_a: V, _b: V) -> Option<V> {
        None
    }
}

macro_rules! folds {
    ($($name:ident, $type:ident, $with:ident: $identity:expr, |$a:ident, $b:ident| $combine:expr $(, $pick:expr)?;)+) => {$(
        pub(crate) struct $type;

        impl Combine for $type {
            #[inline(always)]
            fn identity<T: Number>() -> T {
                $identity
            }

            #[inline(always)]
            fn combine<V: Vector>($a: V, $b: V) -> V {
                $combine
            }

            $(#[inline(always)]
            fn pick<V: Vector>($a: V, $b: V) -> Option<V> {
                Some($pick)
            })?
        }

        pub(crate) fn $name(dtype: DType) -> &'static dyn Fold {
            $with!(dtype, T => &Plain::<<T as Number>::Vector, $type>(PhantomData))
        }
    )+};
}

folds! {
    sum, Sum, with_wrapping: T::from_small(0), |a, b| a + b;
    product, Product, with_wrapping: T::from_small(1), |a, b| a.times(b);
    maximum, Maximum, with_number: T::LEAST, |a, b| a.maximum(b), a.greater_of(b);
    minimum, Minimum, with_number: T::GREATEST, |a, b| a.minimum(b), a.lesser_of(b);
}

struct Plain<V, C>(PhantomData<(V, C)>);

#[inline(always)]
fn is_extreme<V: Vector, C: Combine>() -> bool {
    C::pick(V::zeroed(), V::zeroed()).is_some()
}

/// A sum of the values watches for NaN, at one instruction a vector.
#[inline(always)]
pub(super) fn sum_of_four<V: Vector>([a, b, c, d]: [V; 4]) -> V {
    (a + b) + (c + d)
}

#[inline(always)]
fn fold_groups<V: Vector, C: Combine>(grouped: &[V::Lane]) -> V {
    let identity = V::splat(C::identity());
    let mut total = identity;
    for run in grouped.chunks(RUN_OF_VECTORS * STREAMS * V::LANES) {
        let [a, b, c, d] = run.chunks_exact(STREAMS * V::LANES).fold([identity; STREAMS], |streams, group| {
            from_fn(|stream| C::combine(streams[stream], V::load(&group[stream * V::LANES..])))
        });
        total = C::combine(total, C::combine(C::combine(a, b), C::combine(c, d)));
    }
    total
}

/// The extremes of the lanes, if `C` is one.
#[inline(always)]
fn pick_from_groups<V: Vector, C: Combine>(grouped: &[V::Lane]) -> Option<V> {
    let identity = V::splat(C::identity());
    let (mut streams, mut sum) = ([C::pick(identity, identity)?; STREAMS], V::zeroed());
    for group in grouped.chunks_exact(STREAMS * V::LANES) {
        let [a, b, c, d]: [V; STREAMS] = unrolled(|stream| V::load(&group[stream * V::LANES..]));
        streams = [C::pick(streams[0], a)?, C::pick(streams[1], b)?, C::pick(streams[2], c)?, C::pick(streams[3], d)?];
        sum = sum + sum_of_four([a, b, c, d]);
    }
    let extremes = C::pick(C::pick(streams[0], streams[1])?, C::pick(streams[2], streams[3])?)?;
    // Opposite infinities make the sum NaN too, so the values have the last word.
    let suspects = if sum.nan_mask().first_set().is_some() { grouped } else { &[] };
    Some(suspects.chunks_exact(V::LANES).fold(extremes, |extremes, lanes| extremes | V::load(lanes).nan_mask()))
}

/// Combines all of `values`.
#[inline(always)]
fn fold_run<V: Vector, C: Combine>(values: &[V::Lane]) -> V::Lane {
    let (grouped, rest) = values.split_at(values.len() - values.len() % (STREAMS * V::LANES));
    let total = pick_from_groups::<V, C>(grouped).unwrap_or_else(|| fold_groups::<V, C>(grouped));
    let vectors = rest.chunks_exact(V::LANES);
    let lanes = vectors.remainder();
    let total = V::splat(fold_lanes(vectors.map(V::load).fold(total, C::combine), C::combine));
    lanes.iter().map(|&value| V::splat(value)).fold(total, C::combine).lane(0)
}

/// Combines the lanes of each of four vectors, which have at most four, and writes the results side by side.
#[inline(always)]
unsafe fn write_totals<V: Vector, C: Combine>(target: *mut u8, totals: [V; 4], join: impl Fn(V, V) -> V + Copy) {
    let four = fold_four(totals, join);
    // A sum starts from +0, even if every value is −0.
    let finish = |total: V| if is_extreme::<V, C>() { total } else { C::combine(V::splat(C::identity()), total) };
    // SAFETY: the caller's.
    unsafe { write_four(target, [finish(four[0]), finish(four[1])]) }
}

/// Folds rows of at least a vector, four at a time. There are at least four, and a vector has at most four lanes.
///
/// If it `PICKS`, it overlooks NaN, and returns false where there may have been one.
#[inline(always)]
unsafe fn fold_short_rows<V: Vector, C: Combine, const PICKS: bool>(
    results: *mut u8,
    values: Rows,
    rows: usize,
    cols: usize,
) -> bool {
    let (identity, size) = (V::splat(C::identity()), size_of::<V::Lane>());
    let (last, is_idempotent) = (cols * size - 16, is_extreme::<V, C>());
    let fresh = last_bytes::<V>((16 - last.wrapping_neg() % 16).min(last));
    let (join, mut sum) = (
        inlined(
            #[inline(always)]
            |a, b| C::pick(a, b).filter(|_| PICKS).unwrap_or(C::combine(a, b)),
        ),
        V::zeroed(),
    );
    for first in covering_starts(rows, 4) {
        // SAFETY: the caller's.
        unsafe {
            let start = values.row(first);
            let mut read = inlined(
                #[inline(always)]
                |at: usize| {
                    let next: [V; 4] = unrolled(|row| V::read(start.offset(row as isize * values.stride).add(at)));
                    sum = sum + sum_of_four(next);
                    next
                },
            );
            let (heads, tails, mut at) = (read(0), read(last), 16);
            let mut totals: [V; 4] = unrolled(|row| {
                join(heads[row], if is_idempotent { tails[row] } else { fresh.choose(tails[row], identity) })
            });
            while at < last {
                let next = read(at);
                totals = unrolled(|row| join(totals[row], next[row]));
                at += 16;
            }
            write_totals::<V, C>(results.add(first * size), totals, join);
        }
    }
    !PICKS || sum.nan_mask().first_set().is_none()
}

/// Folds four rows of at least two vectors together, as memory serves several streams better than one.
///
/// Returns false where an extreme may have overlooked a NaN.
#[inline(always)]
unsafe fn fold_four_rows<V: Vector, C: Combine>(results: [*mut u8; 4], starts: [*mut u8; 4], bytes: usize) -> bool {
    let identity = V::splat(C::identity());
    let (is_extreme, join) = (is_extreme::<V, C>(), |a, b| C::pick(a, b).unwrap_or(C::combine(a, b)));
    // SAFETY: the caller's.
    let read = |row: usize, at: usize| unsafe { V::read(starts[row].add(at)) };
    let (mut totals, mut sum, mut at, paired) = ([identity; 4], V::zeroed(), 0, bytes - bytes % 32);
    while at < paired {
        let (mut runs, end) = ([identity; 4], paired.min(at + 32 * RUN_OF_VECTORS));
        while at < end {
            let (a, b): ([V; 4], [V; 4]) = (unrolled(|row| read(row, at)), unrolled(|row| read(row, at + 16)));
            sum = sum + (((a[0] + b[0]) + (a[1] + b[1])) + ((a[2] + b[2]) + (a[3] + b[3])));
            runs = unrolled(|row| join(runs[row], join(a[row], b[row])));
            at += 32;
        }
        totals = unrolled(|row| join(totals[row], runs[row]));
    }
    while at < bytes {
        let fresh = (bytes - at).min(16);
        let kept = last_bytes::<V>(fresh);
        totals = unrolled(|row| C::combine(totals[row], kept.choose(read(row, at + fresh - 16), identity)));
        at += 16;
    }
    let mut folded = [identity; 2];
    // SAFETY: the caller's, and two vectors have room for four results.
    unsafe {
        write_totals::<V, C>(folded.as_mut_ptr().cast(), totals, C::combine);
        let _: [(); 4] = unrolled(|row| *results[row].cast() = *folded.as_ptr().cast::<V::Lane>().add(row));
    }
    !is_extreme || sum.nan_mask().first_set().is_none()
}

/// Folds the first `bytes` of some rows, which are whole groups of vectors, into `partials` or `afresh`.
///
/// If it `PICKS`, it overlooks NaN, and returns false where there may have been one.
#[inline(always)]
unsafe fn fold_band<V: Vector, C: Combine, const PICKS: bool>(
    partials: *mut u8,
    (values, rows): (Rows, usize),
    bytes: usize,
    afresh: bool,
) -> bool {
    let (identity, mut sum, mut at) = (V::splat(C::identity()), V::zeroed(), 0);
    // SAFETY: the caller's. Each column is read in full before it is written.
    let group = |start: *mut u8| -> [V; ABREAST] { unrolled(|n| unsafe { V::read(start.add(16 * n)) }) };
    while at < bytes {
        let (start, target) = (values.start.wrapping_add(at), partials.wrapping_add(at));
        let mut totals = if PICKS { group(if afresh { start } else { target }) } else { [identity; ABREAST] };
        (totals, sum) = fold_rows(
            (Rows { start, ..values }, rows),
            (totals, sum),
            #[inline(always)]
            |(totals, sum), start| {
                let next = group(start);
                let picked = |n: usize| C::pick(totals[n], next[n]).filter(|_| PICKS);
                (unrolled(|n| picked(n).unwrap_or(C::combine(totals[n], next[n]))), sum + sum_of_four(next))
            },
        );
        if !PICKS && !afresh {
            let earlier = group(target);
            totals = unrolled(|n| C::combine(earlier[n], totals[n]));
        }
        // SAFETY: as above.
        unsafe { target.cast::<[V; ABREAST]>().write_unaligned(totals) };
        at += 16 * ABREAST;
    }
    !PICKS || sum.nan_mask().first_set().is_none()
}

/// Folds a row of more than [`MOST_COLS`] values as several streams.
#[inline(never)]
unsafe fn fold_long_row(fold: &dyn Fold, result: *mut u8, row: *mut u8, cols: usize) {
    let mut folded = MaybeUninit::<[u8x16; 2 * PIECE_BYTES / 16]>::uninit();
    let (folded, size) = (folded.as_mut_ptr().cast::<u8>(), fold.value_size());
    let (pieces, piece) = (Rows::new(row, PIECE_BYTES as isize), PIECE_BYTES / size);
    // SAFETY: the caller's, and there is room for one piece and what is left over.
    unsafe {
        fold.down_columns(folded, pieces, cols / piece, piece, 0);
        copy_bytes(folded.add(PIECE_BYTES), pieces.row(cols / piece), cols % piece * size);
        fold.along_rows(result, Rows::new(folded, 0), 1, piece + cols % piece, 0);
    }
}

impl<V: Vector, C: Combine> Fold for Plain<V, C> {
    fn value_size(&self) -> usize {
        size_of::<V::Lane>()
    }

    fn partial_size(&self) -> usize {
        size_of::<V::Lane>()
    }

    fn is_plain(&self) -> bool {
        true
    }

    unsafe fn finish(&self, results: *mut u8, _: *mut u8, patch: Patch) -> bool {
        // SAFETY: the trait's.
        unsafe { patch.fold(self, results, 0) };
        true
    }

    fn least_row(&self) -> usize {
        if V::LANES <= 4 { V::LANES } else { STREAMS * V::LANES }
    }

    fn most_cols(&self) -> usize {
        BAND * BAND * 4 * PIECE_BYTES / size_of::<V::Lane>()
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        if V::LANES <= 4 && rows >= 4 && (16..SHORT_ROW_BYTES).contains(&(cols * size_of::<V::Lane>())) {
            // SAFETY: the trait's.
            unsafe {
                if !(is_extreme::<V, C>() && fold_short_rows::<V, C, true>(partials, values, rows, cols)) {
                    fold_short_rows::<V, C, false>(partials, values, rows, cols);
                }
            }
            return;
        }
        if V::LANES <= 4 && rows >= 4 && cols <= MOST_COLS && cols >= 2 * V::LANES {
            // The rows of a group lie far apart, so that each goes on through memory in the next group.
            let quarter = rows.div_ceil(4);
            let is_done = (0..quarter).all(|first| {
                let members: [usize; 4] = unrolled(|part| (first + part * quarter).min(rows - 1));
                let results = unrolled(|part| partials.wrapping_add(members[part] * size_of::<V::Lane>()));
                let starts = unrolled(|part| values.row(members[part]));
                // SAFETY: the trait's.
                unsafe { fold_four_rows::<V, C>(results, starts, cols * size_of::<V::Lane>()) }
            });
            if is_done {
                return;
            }
        }
        for row in 0..rows {
            // SAFETY: the trait's.
            unsafe {
                let (result, start) = (partials.cast::<V::Lane>().add(row), values.row(row));
                if cols > MOST_COLS {
                    fold_long_row(self, result.cast(), start, cols);
                } else {
                    *result = fold_run::<V, C>(std::slice::from_raw_parts(start.cast(), cols));
                }
            }
        }
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        let (identity, bytes) = (V::splat(C::identity()), cols * size_of::<V::Lane>());
        let (grouped, is_extreme) = (bytes - bytes % (16 * ABREAST), is_extreme::<V, C>());
        let mut afresh = true;
        // SAFETY: the trait's. Each column is read in full before it is written.
        unsafe {
            for band @ (values, rows) in bands(values, rows) {
                let starts = || (0..rows).map(|row| values.row(row));
                // The last vector steps back over others, so it is read before they are written.
                let last = bytes.checked_sub(16).filter(|_| !bytes.is_multiple_of(16));
                let column = |at: usize| {
                    let total = starts().map(|start| V::read(start.add(at))).fold(identity, C::combine);
                    if afresh { total } else { C::combine(V::read(partials.add(at)), total) }
                };
                let tail = last.map(column);
                if !(is_extreme && fold_band::<V, C, true>(partials, band, grouped, afresh)) {
                    fold_band::<V, C, false>(partials, band, grouped, afresh && !is_extreme);
                }
                for at in (grouped / 16..bytes / 16).map(|vector| vector * 16) {
                    column(at).write(partials.add(at));
                }
                if let Some(tail) = tail {
                    tail.write(partials.add(bytes - 16));
                }
                for col in 0..if bytes < 16 { cols } else { 0 } {
                    let lane = |start: *mut u8| V::splat(*start.cast::<V::Lane>().add(col));
                    let earlier = if afresh { identity } else { lane(partials) };
                    *partials.cast::<V::Lane>().add(col) = starts().map(lane).fold(earlier, C::combine).lane(0);
                }
                afresh = false;
            }
        }
    }
}
