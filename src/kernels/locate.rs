//! The folds behind `argmin` and `argmax`: the place of the first extreme, or of the first NaN.

use std::marker::PhantomData;

use super::fold::{Combine, Fold, Maximum, Minimum, fold_run};
use super::kernel::Rows;
use crate::dtype::{DType, with_number};
use crate::simd::{Number, Vector};

/// The most rows of [`Fold::down_columns`]: their numbers have to fit a lane of any type.
pub(crate) const MAX_ROWS: usize = 127;
/// A row is searched in blocks of this many vectors, and only the best block is read twice.
const BLOCK_OF_VECTORS: usize = 64;

pub(crate) fn maximum(dtype: DType) -> &'static dyn Fold {
    with_number!(dtype, T => &Locate::<<T as Number>::Vector, Maximum>(PhantomData))
}

pub(crate) fn minimum(dtype: DType) -> &'static dyn Fold {
    with_number!(dtype, T => &Locate::<<T as Number>::Vector, Minimum>(PhantomData))
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Found<T> {
    place: u32,
    value: T,
}

struct Locate<V, C>(PhantomData<(V, C)>);

impl<V: Vector, C: Combine> Locate<V, C> {
    /// Where `later` takes the lead from `best`.
    #[inline(always)]
    fn beats(later: V, best: V) -> V {
        !(C::combine(best, later).equal(best) | best.nan_mask())
    }

    #[inline(always)]
    fn lane_beats(later: V::Lane, best: V::Lane) -> bool {
        Self::beats(V::splat(later), V::splat(best)).first_set().is_some()
    }

    /// The first place of `extreme`, which is among `values`.
    #[inline(always)]
    fn place_of(extreme: V::Lane, values: &[V::Lane]) -> usize {
        let matches = |vector: V| (vector.equal(V::splat(extreme)) | vector.nan_mask()).first_set();
        let mut vectors = values.chunks_exact(V::LANES).map(V::load).enumerate();
        vectors.find_map(|(index, vector)| Some(index * V::LANES + matches(vector)?)).unwrap_or_else(|| {
            let mut tail = values.len() - values.len() % V::LANES..values.len();
            tail.find(|&place| matches(V::splat(values[place])).is_some()).unwrap_or(0)
        })
    }

    /// The extreme of each lane over `rows`, and the row that has it.
    #[inline(always)]
    fn best_rows(rows: impl Iterator<Item = V>) -> (V, V) {
        let (mut best, mut best_row, mut row) = (V::splat(C::identity()), V::zeroed(), V::zeroed());
        for vector in rows {
            best_row = Self::beats(vector, best).choose(row, best_row);
            best = C::combine(best, vector);
            row = row + V::splat(V::Lane::from_small(1));
        }
        (best, best_row)
    }
}

impl<V: Vector, C: Combine> Fold for Locate<V, C> {
    fn value_size(&self) -> usize {
        size_of::<V::Lane>()
    }

    fn partial_size(&self) -> usize {
        size_of::<Found<V::Lane>>()
    }

    fn is_plain(&self) -> bool {
        false
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize) {
        let block_len = BLOCK_OF_VECTORS * V::LANES;
        for row in 0..rows {
            // SAFETY: the trait's.
            let values: &[V::Lane] = unsafe { std::slice::from_raw_parts(values.row(row).cast(), cols) };
            let (mut value, mut start) = (C::identity(), 0);
            for (block, extreme) in values.chunks(block_len).map(fold_run::<V, C>).enumerate() {
                if Self::lane_beats(extreme, value) {
                    (value, start) = (extreme, block * block_len);
                }
            }
            let place = (first + start + Self::place_of(value, &values[start..])) as u32;
            // SAFETY: the trait's.
            unsafe { *partials.cast::<Found<V::Lane>>().add(row) = Found { place, value } };
        }
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize) {
        debug_assert!(rows <= MAX_ROWS);
        let column = |col: usize| (0..rows).map(move |row| values.row(row).wrapping_add(col * size_of::<V::Lane>()));
        // SAFETY: the trait's.
        unsafe {
            let record = |col: usize, lanes: usize, (best, best_row): (V, V)| {
                for lane in 0..lanes {
                    let place = (first + best_row.lane(lane).to_small()) as u32;
                    *partials.cast::<Found<V::Lane>>().add(col + lane) = Found { place, value: best.lane(lane) };
                }
            };
            for col in (0..cols / V::LANES).map(|vector| vector * V::LANES) {
                record(col, V::LANES, Self::best_rows(column(col).map(|at| V::read(at))));
            }
            for col in cols - cols % V::LANES..cols {
                record(col, 1, Self::best_rows(column(col).map(|at| V::splat(*at.cast()))));
            }
        }
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, count: usize) {
        for index in 0..count {
            // SAFETY: the trait's.
            let (best, later) = unsafe {
                (&mut *partials.cast::<Found<V::Lane>>().add(index), *later.cast::<Found<V::Lane>>().add(index))
            };
            if Self::lane_beats(later.value, best.value) {
                *best = later;
            }
        }
    }
}
