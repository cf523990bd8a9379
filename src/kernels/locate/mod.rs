//! The folds behind `argmin` and `argmax`: the place of the first extreme, or of the first NaN.
//!
//! Flipping some bits of each value makes either a search for the greatest float or signed integer.

mod bits;
mod columns;
mod held_rows;
mod nans;
mod rows;
mod short_rows;
mod stacks;

use bytemuck::{cast, pod_read_unaligned};

use super::fold::{Ending, Fold, Patch, Stack};
use super::kernel::Rows;
use crate::dtype::{DType, Kind};
use crate::simd::{Number, Vector, covering_starts, narrow_masks, u8x16, u32x4};

/// Has `run` use the fold for the place of the `greatest` value of `dtype`, or of the least.
pub(crate) fn with_fold<R>(dtype: DType, greatest: bool, run: &mut dyn FnMut(&dyn Fold) -> R) -> R {
    let sign = 1_u64 << (8 * dtype.itemsize() - 1);
    let reversal = if dtype.is_float() { sign } else { u64::MAX };
    let flip =
        if dtype.kind() == Kind::Signed || dtype.is_float() { 0 } else { sign } ^ if greatest { 0 } else { reversal };
    macro_rules! search {
        ($lane:ty) => {{
            let flip = pod_read_unaligned(&flip.to_le_bytes()[..size_of::<$lane>()]);
            run(&Locate { flip: <$lane as Number>::Vector::splat(flip) })
        }};
    }
    match (dtype.itemsize(), dtype.is_float()) {
        (1, _) => search!(i8),
        (2, _) => search!(i16),
        (4, false) => search!(i32),
        (4, true) => search!(f32),
        (_, false) => search!(i64),
        (_, true) => search!(f64),
    }
}

struct Locate<V> {
    flip: V,
}

/// A value, flipped, and its place.
type Found<V> = (<V as Vector>::Lane, usize);

/// Some partial results: their places, and then their values, flipped.
struct Partials<V: Vector> {
    places: *mut u32,
    values: *mut V::Lane,
    /// There is room for the values even if not.
    wants_values: bool,
}

impl<V: Vector> Partials<V> {
    /// The room for a place, which keeps the values aligned.
    const PLACE_SIZE: usize = if V::LANES > 4 { 4 } else { size_of::<V::Lane>() };

    fn new(start: *const u8, len: usize) -> Self {
        let start = start.cast_mut();
        Self { places: start.cast(), values: start.wrapping_add(len * Self::PLACE_SIZE).cast(), wants_values: true }
    }

    /// The results from `index` on.
    #[inline(always)]
    fn from(&self, index: usize) -> Self {
        Self { places: self.places.wrapping_add(index), values: self.values.wrapping_add(index), ..*self }
    }

    /// Sets a result, whose place counts from `first`.
    ///
    /// # Safety
    /// There is room for it.
    #[inline(always)]
    unsafe fn set(&self, index: usize, first: usize, (value, place): Found<V>) {
        // SAFETY: the caller's.
        unsafe { (*self.values.add(index), *self.places.add(index)) = (value, (first + place) as u32) };
    }

    /// Takes in `len` results of other values, which may lie anywhere among its own.
    ///
    /// # Safety
    /// Both have so many.
    #[inline(never)]
    unsafe fn join(&self, other: &Self, len: usize) {
        let (own, other) = (self.from(0), other.from(0));
        // SAFETY: the caller's.
        unsafe {
            if V::LANES == 4 && len >= 4 {
                return covering_starts(len, 4).for_each(|index| {
                    let values = [own.values, other.values].map(|values| V::read(values.add(index).cast()));
                    let places = [own.places, other.places].map(|places| u32x4::read(places.add(index).cast()));
                    let (behind, ahead) = (beats(values[1], values[0]), beats(values[0], values[1]));
                    behind.choose(values[1], values[0]).write(own.values.add(index).cast());
                    let place = (places[0] | cast::<V, u32x4>(behind)).lesser_of(places[1] | cast::<V, u32x4>(ahead));
                    place.write(own.places.add(index).cast());
                });
            }
            for index in 0..len {
                let values = [own.values, other.values].map(|values| V::splat(*values.add(index)));
                let (behind, ahead) = (beats(values[1], values[0]), beats(values[0], values[1]));
                let mask = |lanes: V| cast::<V, u32x4>(lanes).lane(0);
                *own.values.add(index) = behind.choose(values[1], values[0]).lane(0);
                *own.places.add(index) =
                    (*own.places.add(index) | mask(behind)).min(*other.places.add(index) | mask(ahead));
            }
        }
    }
}

/// Where `later` takes the lead from `best`.
#[inline(always)]
fn beats<V: Vector>(later: V, best: V) -> V {
    !(later.less_equal(best) | best.nan_mask())
}

/// How the quick loops, which overlook NaN, compare values.
///
/// They flip integers as they read them. For floats each has an instance for the `LEAST`, which saves them that step.
#[derive(Clone, Copy)]
struct Rank<V, const LEAST: bool> {
    flip: V,
}

impl<V: Vector> Locate<V> {
    /// The value at a `place` of a row, flipped, in every lane.
    ///
    /// # Safety
    /// The row has that place.
    #[inline(always)]
    unsafe fn value_at(&self, row: *const u8, place: usize) -> V {
        // SAFETY: the caller's.
        V::splat(unsafe { *row.cast::<V::Lane>().add(place) }) ^ self.flip
    }

    /// Whether the quick loops are to be those for the `LEAST`.
    #[inline(always)]
    fn ranks_least(&self) -> bool {
        V::IS_FLOAT && self.flip.first_set().is_some()
    }

    #[inline(always)]
    fn rank<const LEAST: bool>(&self) -> Rank<V, LEAST> {
        Rank { flip: self.flip }
    }
}

impl<V: Vector, const LEAST: bool> Rank<V, LEAST> {
    /// Values from memory, in the form in which they are compared.
    #[inline(always)]
    fn of(self, values: V) -> V {
        if V::IS_FLOAT { values } else { values ^ self.flip }
    }

    /// Values that are in that form, as a partial result has them.
    #[inline(always)]
    fn flipped(self, values: V) -> V {
        if LEAST { values ^ self.flip } else { values }
    }

    #[inline(always)]
    fn best(early: V, late: V) -> V {
        if LEAST { early.lesser_of(late) } else { early.greater_of(late) }
    }

    #[inline(always)]
    fn trails(values: V, others: V) -> V {
        if LEAST { others.less(values) } else { values.less(others) }
    }

    /// Where four vectors of at most four lanes take the lead from `best`, as 16 mask bytes.
    #[inline(always)]
    fn leads_of_four(best: [V; 4], next: [V; 4]) -> u8x16 {
        let bits = cast::<V, u32x4>;
        if V::LANES == 4 {
            // Some processors compare floats in the units that add and pick them, and have others to spare for bits.
            !narrow_masks(
                #[inline(always)]
                |n| bits(best[n]).equal(bits(Self::best(best[n], next[n]))),
            )
        } else {
            narrow_masks(
                #[inline(always)]
                |n| bits(Self::trails(best[n], next[n])),
            )
        }
    }
}

impl<V: Vector> Fold for Locate<V> {
    fn value_size(&self) -> usize {
        size_of::<V::Lane>()
    }

    fn partial_size(&self) -> usize {
        Partials::<V>::PLACE_SIZE + size_of::<V::Lane>()
    }

    fn counts_places(&self) -> bool {
        true
    }

    fn takes_stacks(&self, rows: usize, cols: usize) -> bool {
        Self::is_best_in_stack(rows, cols)
    }

    fn least_row(&self) -> usize {
        if V::LANES <= 4 { 2 } else { rows::GROUP / size_of::<V::Lane>() }
    }

    fn least_row_in_place(&self) -> usize {
        if V::LANES <= 4 { 2 } else { V::LANES + 1 }
    }

    fn most_cols(&self) -> usize {
        rows::most_cols(size_of::<V::Lane>())
    }

    fn rows_together(&self, along_rows: bool, cols: usize) -> usize {
        if along_rows { 1 } else { columns::rows_as_one(cols, size_of::<V::Lane>()) }
    }

    fn most_rows(&self, cols: usize) -> usize {
        columns::most_rows(cols, size_of::<V::Lane>())
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize) {
        // SAFETY: the trait's.
        unsafe { self.in_rows(&Partials::new(partials, rows), values, rows, cols, first) }
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize) {
        // SAFETY: the trait's.
        unsafe { self.in_columns(&Partials::new(partials, cols), values, rows, cols, first as u32) }
    }

    unsafe fn down_stack(&self, results: Rows, stack: &Stack) {
        // SAFETY: the trait's.
        unsafe { self.in_stack(results, stack) }
    }

    unsafe fn finish(&self, results: *mut u8, room: *mut u8, patch: Patch, _: &Ending) -> bool {
        let Patch { values, rows, cols, along_rows } = patch;
        let found = Partials { places: results.cast(), wants_values: false, ..Partials::new(room, 0) };
        // SAFETY: the trait's.
        unsafe {
            if along_rows {
                self.in_rows(&found, values, rows, cols, 0)
            } else {
                self.in_columns(&found, values, rows, cols, 0)
            }
        };
        true
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, len: usize) {
        // SAFETY: the trait's.
        unsafe { Partials::<V>::new(partials, len).join(&Partials::new(later, len), len) }
    }
}
