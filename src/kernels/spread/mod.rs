//! The fold behind variances: the sum of the squared distances to the mean, in one pass over memory.
//!
//! Each tile takes its distances from a pivot, the mean of a sixteenth of its values or more, so its squares cancel by
//! four bits at worst. A tall one takes a smaller sample, and checks afterwards. Columns near zero may lose as many
//! bits again, as they square their values as they are. Tiles merge by the formula of Chan, Golub and LeVeque.

mod columns;
mod outcome;
mod rows;
mod stacks;
mod tiles;

use std::marker::PhantomData;

use outcome::Outcome;

use super::fold::{BAND, Ending, Fold, Patch, Stack};
use super::kernel::Rows;
use crate::dtype::{DType, with_float};
use crate::simd::float::Real;
use crate::simd::{Number, unrolled, written_out};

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
    [less_correction(squares, distances, excess), pivot, excess]
}

/// `squares - distances * excess`, and at least 0. Squares that overflow stay infinite, but an infinite value makes NaN.
#[inline(always)]
fn less_correction<V: Real>(squares: V, distances: V, excess: V) -> V {
    #[allow(clippy::eq_op)]
    let zero_or_nan = distances - distances;
    zero_or_nan.greater_of(squares - (distances * excess).at_most(V::LARGEST))
}

/// Some partial results: a row for each part of their moments, and then how many values each has taken in.
///
/// With an outcome there is one row, for that alone.
#[derive(Clone, Copy)]
struct Partials<'a, V>(Rows, Option<&'a Outcome<V>>);

// SAFETY, for every block below: the trait's.
impl<V: Real> Partials<'_, V> {
    const SIZE: usize = size_of::<V::Lane>();

    fn new(start: *const u8, len: usize) -> Self {
        Self(Rows::new(start.cast_mut(), (len * Self::SIZE) as isize), None)
    }

    fn pivots(self) -> *mut u8 {
        self.0.row(1)
    }

    fn count(self) -> *mut u32 {
        self.0.row(3).cast()
    }

    #[inline(always)]
    unsafe fn get<const LONE: bool>(self, index: usize) -> Moments<V> {
        let at = |part: usize| self.0.row(part).wrapping_add(index * Self::SIZE);
        unrolled(|part| unsafe { if LONE { V::splat(*at(part).cast()) } else { V::read(at(part)) } })
    }

    /// Sets one part of a vector of results from `index` on, or of a `LONE` one.
    #[inline(always)]
    unsafe fn set_part<const LONE: bool>(self, part: usize, index: usize, lanes: V) {
        let at = self.0.row(part).wrapping_add(index * Self::SIZE);
        unsafe { if LONE { *at.cast() = lanes.lane(0) } else { lanes.write(at) } }
    }

    #[inline(always)]
    unsafe fn set_moments<const LONE: bool>(self, index: usize, moments: Moments<V>) {
        written_out!(for part in ..3 => { unsafe { self.set_part::<LONE>(part, index, moments[part]) } });
    }

    /// Sets `N` vectors of results from `index` on, or a `LONE` one, from the arguments of [`moments`].
    #[inline(always)]
    unsafe fn set<const LONE: bool, const N: usize>(self, index: usize, pivots: [V; N], sums: [[V; 2]; N], count: V) {
        unsafe {
            match self.1 {
                Some(outcome) if LONE => self.set_part::<true>(0, index, outcome.weighted(sums[0])),
                Some(outcome) => outcome.set(self.0.start, index, sums),
                None => {
                    written_out!(for n in ..N => {
                        self.set_moments::<LONE>(index + n * V::LANES, moments(pivots[n], sums[n], count));
                    });
                }
            }
        }
    }

    /// Sets one result from a line of values that fill no vector.
    #[inline(never)]
    unsafe fn set_from_line(self, index: usize, line: Rows, len: usize) {
        let values = || (0..len).map(|index| V::splat(unsafe { *line.row(index).cast() }));
        let count = V::of(len as f64);
        let pivot = values().fold(V::zeroed(), V::add) / count;
        let add = |[distances, squares]: [V; 2], distance: V| [distances + distance, squares + distance * distance];
        let sums = values().map(|value| value - pivot).fold([V::zeroed(); 2], add);
        unsafe { self.set::<true, 1>(index, [pivot], [sums], count) }
    }

    /// The results from `index` on.
    fn from(self, index: usize) -> Self {
        Self(Rows::new(self.0.start.wrapping_add(index * Self::SIZE), self.0.stride), self.1)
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
            self.set_moments::<LONE>(index, [squares + later[0] + gap * pull * count, pivot, excess + pull]);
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

    fn takes_stacks(&self, _: usize, _: usize) -> bool {
        true
    }

    fn least_row(&self) -> usize {
        3 * V::LANES / 2
    }

    fn least_row_in_place(&self) -> usize {
        2
    }

    fn most_cols(&self) -> usize {
        self.most_rows(1)
    }

    fn most_rows(&self, cols: usize) -> usize {
        tiles::most_rows(cols * size_of::<V::Lane>())
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        let partials = Partials::<V>::new(partials, rows);
        // SAFETY: the trait's.
        unsafe {
            *partials.count() = cols as u32;
            partials.set_from_rows(values, rows, cols);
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

    unsafe fn down_stack(&self, results: Rows, stack: &Stack) {
        // SAFETY: the trait's.
        unsafe { stacks::down_stack::<V>(results, stack) }
    }

    unsafe fn finish(&self, results: *mut u8, _: *mut u8, patch: Patch, ending: &Ending) -> bool {
        let Patch { values, rows, cols, along_rows } = patch;
        let (len, count, most) = if along_rows { (rows, cols, rows::LONG_ROW) } else { (cols, rows, 2 * BAND) };
        // A lone result does not repay the set-up, and has to have the bits of the host's shortcut.
        if count > most || len == 1 {
            return false;
        }
        let outcome = Outcome::<V>::new(count, ending);
        let list = Partials(Rows::new(results, 0), Some(&outcome));
        // SAFETY: the trait's.
        unsafe {
            match along_rows {
                true => list.set_from_rows(values, rows, cols),
                false => list.set_from_columns(values, rows, cols, false),
            }
            outcome.catch_up(results, len);
        }
        true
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
