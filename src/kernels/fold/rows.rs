//! A plain fold along each row.

use std::array::from_fn;
use std::mem::MaybeUninit;

use super::byte_rows::{self, SHORT_BYTE_ROW};
use super::narrow::{across, for_length, narrow_columns};
use super::plain::{is_extreme, is_uint8};
use super::walks::{Group, Quarters, masked};
use super::{Combine, Ending, Fold, MOST_COLS, SHORT_ROW_BYTES, sum_of_four};
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, fold_four, fold_lanes, inlined, last_bytes, u8x16, unrolled};

/// A longer row is read as rows of this many bytes.
pub(super) const PIECE_BYTES: usize = 2048;
/// Independent accumulators, to hide the latency of an addition.
pub(super) const STREAMS: usize = 4;
/// The vectors that an accumulator takes in a row before it is set aside, which bounds rounding drift.
const RUN_OF_VECTORS: usize = 16;

/// [`Fold::along_rows`] of `fold`, which combines by `C`, and then the `ending`.
#[inline(always)]
pub(super) unsafe fn along_rows<V: Vector, C: Combine>(
    fold: &dyn Fold,
    partials: *mut u8,
    values: Rows,
    rows: usize,
    cols: usize,
    ending: &Ending,
) {
    if V::LANES == 4 && V::IS_FLOAT && rows >= 4 {
        let narrow: Option<unsafe fn(*mut u8, Rows, usize, &Ending)> =
            for_length!(cols, narrow_rows::<V, C>, [2, 3, 4, 5, 6]);
        if let Some(narrow) = narrow {
            // SAFETY: the caller's.
            return unsafe { narrow(partials, values, rows, ending) };
        }
    }
    if V::LANES <= 4 && rows >= 4 && (16..SHORT_ROW_BYTES).contains(&(cols * size_of::<V::Lane>())) {
        // SAFETY: the caller's.
        unsafe {
            if !(is_extreme::<V, C>() && fold_short_rows::<V, C, true>(partials, values, rows, cols, ending)) {
                fold_short_rows::<V, C, false>(partials, values, rows, cols, ending);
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
            // SAFETY: the caller's.
            unsafe { fold_four_rows::<V, C>(results, starts, cols * size_of::<V::Lane>(), ending) }
        });
        if is_done {
            return;
        }
    }
    let are_short_bytes = is_uint8::<V>() && cols < SHORT_BYTE_ROW;
    // SAFETY: the caller's.
    let done = if are_short_bytes { unsafe { byte_rows::extremes::<C>(partials, values, rows, cols) } } else { 0 };
    for row in done..rows {
        // SAFETY: the caller's.
        unsafe {
            let (result, start) = (partials.cast::<V::Lane>().add(row), values.row(row));
            if cols > MOST_COLS {
                fold_long_row(fold, result.cast(), start, cols);
            } else {
                *result = fold_run::<V, C>(std::slice::from_raw_parts(start.cast(), cols));
            }
        }
    }
    if V::IS_FLOAT && C::STEPS != 0 {
        // SAFETY: the caller's.
        unsafe { ending.apply(partials, rows) };
    }
}

/// Folds at least four rows, for vectors of four lanes.
unsafe fn narrow_rows<V: Vector, C: Combine, const COLS: usize>(
    results: *mut u8,
    values: Rows,
    rows: usize,
    &ending: &Ending,
) {
    let mut group = Group::new(values, rows, 4);
    loop {
        let Group { start, first, .. } = group;
        // SAFETY: the caller's.
        unsafe {
            let columns = narrow_columns::<V, COLS>(start, values.stride);
            let total = finished::<V, C>(across(COLS, |col| C::terms(columns[col]), C::combine));
            ending.of([total], C::STEPS)[0].write(results.add(4 * first));
        }
        if !group.advance() {
            break;
        }
    }
}

/// A sum starts from +0, even if every value is −0.
#[inline(always)]
fn finished<V: Vector, C: Combine>(total: V) -> V {
    if is_extreme::<V, C>() { total } else { C::combine(V::splat(C::identity()), total) }
}

#[inline(always)]
fn fold_groups<V: Vector, C: Combine>(grouped: &[V::Lane]) -> V {
    let identity = V::splat(C::identity());
    let mut total = identity;
    for run in grouped.chunks(RUN_OF_VECTORS * STREAMS * V::LANES) {
        let [a, b, c, d] = run.chunks_exact(STREAMS * V::LANES).fold([identity; STREAMS], |streams, group| {
            from_fn(|stream| C::combine(streams[stream], C::terms(V::load(&group[stream * V::LANES..]))))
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
    let suspects = if sum.has_nan() { grouped } else { &[] };
    Some(suspects.chunks_exact(V::LANES).fold(extremes, |extremes, lanes| extremes | V::load(lanes).nan_mask()))
}

/// Combines all of `values`.
#[inline(always)]
fn fold_run<V: Vector, C: Combine>(values: &[V::Lane]) -> V::Lane {
    let (grouped, rest) = values.split_at(values.len() - values.len() % (STREAMS * V::LANES));
    let total = pick_from_groups::<V, C>(grouped).unwrap_or_else(|| fold_groups::<V, C>(grouped));
    let vectors = rest.chunks_exact(V::LANES);
    let lanes = vectors.remainder();
    let total = V::splat(fold_lanes(vectors.map(V::load).map(C::terms).fold(total, C::combine), C::combine));
    lanes.iter().map(|&value| C::terms(V::splat(value))).fold(total, C::combine).lane(0)
}

/// Combines the lanes of each of four vectors, which have at most four, as [`fold_four`] does.
#[inline(always)]
fn finished_four<V: Vector, C: Combine>(totals: [V; 4], join: impl Fn(V, V) -> V + Copy, ending: &Ending) -> [V; 2] {
    let four = fold_four(totals, join);
    ending.of([finished::<V, C>(four[0]), finished::<V, C>(four[1])], C::STEPS)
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
    &ending: &Ending,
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
    let mut quarters = Quarters::new(values, rows);
    loop {
        let four = quarters.rows;
        // SAFETY: the caller's.
        unsafe {
            let mut read = inlined(
                #[inline(always)]
                |at: usize| {
                    let next: [V; 4] = unrolled(|row| C::terms(V::read(four.row(row).add(at))));
                    sum = sum + sum_of_four(next);
                    next
                },
            );
            let (heads, tails, mut at) = (read(0), read(last), 16);
            let mut totals: [V; 4] = unrolled(|row| {
                join(heads[row], if is_idempotent { tails[row] } else { masked(tails[row], fresh, identity) })
            });
            while at < last {
                let next = read(at);
                totals = unrolled(|row| join(totals[row], next[row]));
                at += 16;
            }
            quarters.write(results.cast(), finished_four::<V, C>(totals, join, &ending));
        }
        if !quarters.advance() {
            break;
        }
    }
    !PICKS || !sum.has_nan()
}

/// Folds four rows of at least two vectors together, as memory serves several streams better than one.
///
/// Returns false where an extreme may have overlooked a NaN.
#[inline(always)]
unsafe fn fold_four_rows<V: Vector, C: Combine>(
    results: [*mut u8; 4],
    starts: [*mut u8; 4],
    bytes: usize,
    ending: &Ending,
) -> bool {
    let identity = V::splat(C::identity());
    let (is_extreme, join) = (is_extreme::<V, C>(), |a, b| C::pick(a, b).unwrap_or(C::combine(a, b)));
    // SAFETY: the caller's.
    let read = |row: usize, at: usize| C::terms(unsafe { V::read(starts[row].add(at)) });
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
        totals = unrolled(|row| C::combine(totals[row], masked(read(row, at + fresh - 16), kept, identity)));
        at += 16;
    }
    let four = finished_four::<V, C>(totals, C::combine, ending);
    // SAFETY: the caller's.
    let _: [(); 4] = unrolled(|row| unsafe { *results[row].cast() = four[row / V::LANES].lane(row % V::LANES) });
    !is_extreme || !sum.has_nan()
}

/// Folds a row of more than [`MOST_COLS`] values as several streams.
#[inline(never)]
unsafe fn fold_long_row(fold: &dyn Fold, result: *mut u8, row: *mut u8, cols: usize) {
    let mut folded = MaybeUninit::<[u8x16; 2 * PIECE_BYTES / 16]>::uninit();
    let (folded, size) = (folded.as_mut_ptr().cast::<u8>(), fold.value_size());
    let (pieces, piece) = (Rows::new(row, PIECE_BYTES as isize), PIECE_BYTES / size);
    let Some(again) = fold.again() else { unreachable!() };
    // SAFETY: the caller's, and there is room for one piece and what is left over.
    unsafe {
        fold.down_columns(folded, pieces, cols / piece, piece, 0);
        if !cols.is_multiple_of(piece) {
            fold.down_columns(folded.add(PIECE_BYTES), Rows::new(pieces.row(cols / piece), 0), 1, cols % piece, 0);
        }
        again.along_rows(result, Rows::new(folded, 0), 1, piece + cols % piece, 0);
    }
}
