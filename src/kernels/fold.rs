//! Reduces a rectangle of values along its rows or down its columns.

use std::any::TypeId;
use std::array::from_fn;
use std::marker::PhantomData;

use super::kernel::Rows;
use crate::dtype::{DType, with_number};
use crate::kernels::elementwise::with_wrapping;
use crate::simd::{Number, Vector, fold_lanes};

/// Independent accumulators, to hide the latency of an addition.
const STREAMS: usize = 4;
/// The vectors that an accumulator takes in a row before it is set aside, which bounds rounding drift.
const RUN_OF_VECTORS: usize = 16;

/// One reduction on one type. Its partial results are opaque, and each begins with the result so far.
///
/// The methods are safe to call when `values` has `rows` rows of `cols` aligned elements, neither count being 0,
/// and `partials` has room for the results. `first` is the place of the first value among those being reduced.
pub(crate) trait Fold: Sync {
    /// The bytes in a value.
    fn value_size(&self) -> usize;

    /// The bytes in a partial result.
    fn partial_size(&self) -> usize;

    /// Whether partial results are plain values, which can be folded again.
    fn is_plain(&self) -> bool;

    /// Whether the values have to come in C order.
    fn counts_places(&self) -> bool {
        !self.is_plain()
    }

    /// Whether this is a plain sum.
    fn is_sum(&self) -> bool {
        false
    }

    /// Gives a partial result for each row.
    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize);

    /// Gives a partial result for each column. A plain fold may write them over the first row.
    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize);

    /// Merges `count` partial results with those of the values that come after theirs, in the same allocation.
    unsafe fn merge(&self, partials: *mut u8, later: *const u8, count: usize) {
        // SAFETY: the two lists are rows of plain values.
        unsafe { self.down_columns(partials, Rows::new(partials, later.offset_from(partials)), 2, count, 0) }
    }
}

/// An associative operation with an identity.
pub(crate) trait Combine: Sync + 'static {
    fn identity<T: Number>() -> T;
    fn combine<V: Vector>(a: V, b: V) -> V;
}

macro_rules! folds {
    ($($name:ident, $type:ident, $with:ident: $identity:expr, |$a:ident, $b:ident| $combine:expr;)+) => {$(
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
        }

        pub(crate) fn $name(dtype: DType) -> &'static dyn Fold {
            $with!(dtype, T => &Plain::<<T as Number>::Vector, $type>(PhantomData))
        }
    )+};
}

folds! {
    sum, Sum, with_wrapping: T::from_small(0), |a, b| a + b;
    product, Product, with_wrapping: T::from_small(1), |a, b| a * b;
    maximum, Maximum, with_number: T::LEAST, |a, b| a.maximum(b);
    minimum, Minimum, with_number: T::GREATEST, |a, b| a.minimum(b);
}

struct Plain<V, C>(PhantomData<(V, C)>);

/// Combines all of `values`.
#[inline(always)]
pub(crate) fn fold_run<V: Vector, C: Combine>(values: &[V::Lane]) -> V::Lane {
    let identity = V::splat(C::identity());
    let (grouped, rest) = values.split_at(values.len() - values.len() % (STREAMS * V::LANES));
    let mut total = identity;
    for run in grouped.chunks(RUN_OF_VECTORS * STREAMS * V::LANES) {
        let [a, b, c, d] = run.chunks_exact(STREAMS * V::LANES).fold([identity; STREAMS], |streams, group| {
            from_fn(|stream| C::combine(streams[stream], V::load(&group[stream * V::LANES..])))
        });
        total = C::combine(total, C::combine(C::combine(a, b), C::combine(c, d)));
    }
    let vectors = rest.chunks_exact(V::LANES);
    let lanes = vectors.remainder();
    let total = V::splat(fold_lanes(vectors.map(V::load).fold(total, C::combine), C::combine));
    lanes.iter().map(|&value| V::splat(value)).fold(total, C::combine).lane(0)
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

    fn is_sum(&self) -> bool {
        TypeId::of::<C>() == TypeId::of::<Sum>()
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        for row in 0..rows {
            // SAFETY: the trait's.
            unsafe {
                let values = std::slice::from_raw_parts(values.row(row).cast(), cols);
                *partials.cast::<V::Lane>().add(row) = fold_run::<V, C>(values);
            }
        }
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        let (identity, bytes) = (V::splat(C::identity()), cols * size_of::<V::Lane>());
        let starts = || (0..rows).map(|row| values.row(row));
        let (groups_end, vectors_end) = (bytes - bytes % (16 * STREAMS), bytes - bytes % 16);
        // SAFETY: the trait's. Each column is read in full before it is written.
        unsafe {
            for at in (0..groups_end / (16 * STREAMS)).map(|group| group * 16 * STREAMS) {
                let totals = starts().fold([identity; STREAMS], |totals, start| {
                    from_fn(|stream| C::combine(totals[stream], V::read(start.add(at + 16 * stream))))
                });
                partials.add(at).cast::<[V; STREAMS]>().write_unaligned(totals);
            }
            for at in (groups_end / 16..vectors_end / 16).map(|vector| vector * 16) {
                starts().map(|start| V::read(start.add(at))).fold(identity, C::combine).write(partials.add(at));
            }
            for col in cols - cols % V::LANES..cols {
                let column = starts().map(|start| V::splat(*start.cast::<V::Lane>().add(col)));
                *partials.cast::<V::Lane>().add(col) = column.fold(identity, C::combine).lane(0);
            }
        }
    }
}
