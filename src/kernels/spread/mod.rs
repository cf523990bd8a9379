//! The fold behind variances: the sum of the squared distances to the mean, in one pass over memory.
//!
//! Each tile takes its distances from a pivot, the mean of a sixteenth of its values or more, so its squares cancel by
//! four bits at worst. A tall one takes a smaller sample, and checks afterwards. Columns near zero may lose as many
//! bits again, as they square their values as they are. Tiles merge by the formula of Chan, Golub and LeVeque.

mod columns;
mod rows;
mod stacks;
mod tiles;

use std::marker::PhantomData;

use super::fold::{BAND, Fold, Patch, Stack};
use super::kernel::Rows;
use crate::dtype::{DType, with_float};
use crate::simd::float::Real;
use crate::simd::{Number, unrolled};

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

/// Some partial results: a row for each part of their moments, and then how many values each has taken in.
///
/// With no stride between those rows, only the sums of squares are wanted.
#[derive(Clone, Copy)]
struct Partials<V>(Rows, PhantomData<V>);

// SAFETY, for every block below: the trait's.
impl<V: Real> Partials<V> {
    const SIZE: usize = size_of::<V::Lane>();

    fn new(start: *const u8, len: usize) -> Self {
        Self(Rows::new(start.cast_mut(), (len * Self::SIZE) as isize), PhantomData)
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

    /// Sets a vector of results from `index` on, or a `LONE` one.
    #[inline(always)]
    unsafe fn set<const LONE: bool>(self, index: usize, moments: Moments<V>) {
        let at = |part: usize| self.0.row(part).wrapping_add(index * Self::SIZE);
        self.for_each_part(
            #[inline(always)]
            |part| unsafe {
                if LONE { *at(part).cast() = moments[part].lane(0) } else { moments[part].write(at(part)) }
            },
        );
    }

    /// Has `write` store each part of the moments that is wanted.
    #[inline(always)]
    fn for_each_part(self, write: impl Fn(usize)) {
        write(0);
        if self.0.stride != 0 {
            write(1);
            write(2);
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
        unsafe { self.set::<true>(index, moments(pivot, sums, count)) }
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

    unsafe fn finish(&self, results: *mut u8, _: *mut u8, Patch { values, rows, cols, along_rows }: Patch) -> bool {
        let squares = Partials::<V>::new(results, 0);
        // SAFETY: the trait's.
        unsafe {
            match along_rows {
                true => squares.set_from_rows(values, rows, cols),
                false if rows <= 2 * BAND => squares.set_from_columns(values, rows, cols, false),
                false => return false,
            }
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
