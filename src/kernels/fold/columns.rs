//! A plain fold down each column.

use super::plain::is_extreme;
use super::{BAND, Combine, Ending, bands, fold_rows, sum_of_four};
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, inlined, unrolled};

/// The vectors of a row that go down the columns together.
const ABREAST: usize = 4;

/// [`Fold::down_columns`](super::Fold::down_columns) of the fold that combines by `C`, and then the `ending`.
#[inline(always)]
pub(super) unsafe fn down_columns<V: Vector, C: Combine>(
    partials: *mut u8,
    values: Rows,
    rows: usize,
    cols: usize,
    ending: &Ending,
) {
    let (identity, bytes) = (V::splat(C::identity()), cols * size_of::<V::Lane>());
    let (grouped, is_extreme) = (bytes - bytes % (16 * ABREAST), is_extreme::<V, C>());
    let (mut afresh, mut bands_left) = (true, rows.div_ceil(BAND));
    // SAFETY: the caller's. Each column is read in full before it is written.
    unsafe {
        for band in bands(values, rows) {
            bands_left -= 1;
            let ending = if bands_left == 0 { ending } else { &Ending::NONE };
            // The last vector steps back over others, so it is read before they are written.
            let last = bytes.checked_sub(16).filter(|_| !bytes.is_multiple_of(16));
            let column = inlined(
                #[inline(always)]
                |at: usize| {
                    let total = down::<V, C>(band, identity, |start| V::read(start.add(at)));
                    ending.of([if afresh { total } else { C::combine(V::read(partials.add(at)), total) }], C::STEPS)[0]
                },
            );
            let tail = last.map(column);
            if !(is_extreme && fold_band::<V, C, true>(partials, band, grouped, afresh, ending)) {
                fold_band::<V, C, false>(partials, band, grouped, afresh && !is_extreme, ending);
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
                *partials.cast::<V::Lane>().add(col) =
                    ending.of([down::<V, C>(band, earlier, lane)], C::STEPS)[0].lane(0);
            }
            afresh = false;
        }
    }
}

/// Combines `total` with what `read` gives for each of some rows.
#[inline(always)]
fn down<V: Vector, C: Combine>((values, rows): (Rows, usize), mut total: V, read: impl Fn(*mut u8) -> V) -> V {
    for row in 0..rows {
        total = C::combine(total, C::terms(read(values.row(row))));
    }
    total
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
    &ending: &Ending,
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
                (unrolled(|n| picked(n).unwrap_or(C::combine(totals[n], C::terms(next[n])))), sum + sum_of_four(next))
            },
        );
        if !PICKS && !afresh {
            let earlier = group(target);
            totals = unrolled(|n| C::combine(earlier[n], totals[n]));
        }
        // SAFETY: as above.
        unsafe { target.cast::<[V; ABREAST]>().write_unaligned(ending.of(totals, C::STEPS)) };
        at += 16 * ABREAST;
    }
    !PICKS || !sum.has_nan()
}
