//! The fold behind variances: the sum of the squared distances to the mean, in one pass over memory.
//!
//! Each tile takes its distances from a pivot, the mean of a quarter of its values, so its squares cancel by two bits
//! at worst. Tiles merge by the formula of Chan, Golub and LeVeque.

use std::marker::PhantomData;

use super::fold::{Fold, fold_terms};
use super::kernel::Rows;
use crate::dtype::{DType, with_float};
use crate::simd::float::Real;
use crate::simd::{Number, fold_lanes, unrolled};

/// The most values that are summed in one chain, which bounds rounding drift.
const MOST_ROWS: usize = 64;
/// The vectors of a row that go down the columns together.
const STREAMS: usize = 2;
/// Fewer values than this all go into their pivot.
const SAMPLED_FROM: usize = 16;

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

/// The moments of each lane, from `rows` rows of the vectors that `read` gives.
#[inline(always)]
fn down<V: Real, const N: usize>(values: Rows, rows: usize, read: impl Fn(*mut u8) -> [V; N]) -> [Moments<V>; N] {
    let sampled = if rows < SAMPLED_FROM { rows } else { rows / 4 };
    let (mut pivots, mut start) = ([V::zeroed(); N], values.start);
    for _ in 0..sampled {
        let row = read(start);
        (pivots, start) = (unrolled(|n| pivots[n] + row[n]), start.wrapping_offset(values.stride));
    }
    pivots = unrolled(|n| pivots[n] / V::of(sampled as f64));
    let (mut sums, mut start) = ([[V::zeroed(); 2]; N], values.start);
    for _ in 0..rows {
        let row = read(start);
        let distances: [V; N] = unrolled(|n| row[n] - pivots[n]);
        sums = unrolled(|n| [sums[n][0] + distances[n], sums[n][1] + distances[n] * distances[n]]);
        start = start.wrapping_offset(values.stride);
    }
    unrolled(
        #[inline(always)]
        |n| moments(pivots[n], sums[n], V::of(rows as f64)),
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
        unsafe { self.set::<true>(index, down(line, len, |at| [V::splat(*at.cast())])[0]) }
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
        8 * V::LANES
    }

    fn most_rows(&self) -> usize {
        MOST_ROWS
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        let (partials, size) = (Partials::<V>::new(partials, rows), size_of::<V::Lane>());
        let sampled = if cols < SAMPLED_FROM * V::LANES { cols } else { cols / 4 };
        let total = |lanes: V| V::splat(fold_lanes(lanes, V::add));
        // SAFETY: the trait's.
        unsafe {
            *partials.count() = cols as u32;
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
        let (partials, size) = (Partials::<V>::new(partials, cols), size_of::<V::Lane>());
        // SAFETY: the trait's. The last vectors step back to end with the row.
        unsafe {
            *partials.count() = rows as u32;
            let Some(last) = cols.checked_sub(V::LANES) else {
                let column = |col: usize| Rows::new(values.start.add(col * size), values.stride);
                return (0..cols).for_each(|col| partials.set_from_line(col, column(col), rows));
            };
            for strip in 0..cols.div_ceil(STREAMS * V::LANES) {
                let firsts: [usize; STREAMS] = unrolled(|n| ((strip * STREAMS + n) * V::LANES).min(last));
                let found: [_; STREAMS] = down(values, rows, |row| unrolled(|n| V::read(row.add(firsts[n] * size))));
                let _: [(); STREAMS] = unrolled(
                    #[inline(always)]
                    |n| partials.set::<false>(firsts[n], found[n]),
                );
            }
        }
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, len: usize) {
        let (partials, later) = (Partials::<V>::new(partials, len), Partials::<V>::new(later, len));
        // SAFETY: the trait's.
        unsafe {
            let (count, more) = (f64::from(*partials.count()), f64::from(*later.count()));
            let (share, count) = (V::of(more / (count + more)), V::of(count));
            *partials.count() += *later.count();
            for vector in 0..len / V::LANES {
                partials.merge::<false>(later, vector * V::LANES, share, count);
            }
            for index in len - len % V::LANES..len {
                partials.merge::<true>(later, index, share, count);
            }
        }
    }
}
