//! The folds whose partial results are plain values: sums, sums of squares, products and extremes.

use std::marker::PhantomData;

use super::columns::down_columns;
use super::ending::{DIVISION, Ending, ROOT, Steps};
use super::rows::{PIECE_BYTES, STREAMS, along_rows};
use super::{BAND, Fold, Patch, Stack};
use crate::dtype::{DType, with_float, with_number};
use crate::kernels::kernel::Rows;
use crate::simd::{Number, Vector, inlined, unrolled};

/// An associative operation with an identity.
pub(crate) trait Combine: Sync + 'static {
    /// What combines its partial results.
    type Again: Combine;
    /// The steps of an [`Ending`] that its loops can take.
    const STEPS: Steps = 0;

    fn identity<T: Number>() -> T;
    fn combine<V: Vector>(a: V, b: V) -> V;

    /// What is combined for each of these values.
    #[inline(always)]
    fn terms<V: Vector>(values: V) -> V {
        values
    }

    /// For an extreme, a quicker `combine` that overlooks a NaN in `b`.
    #[inline(always)]
    fn pick<V: Vector>(_a: V, _b: V) -> Option<V> {
        None
    }
}

/// For sums and products, which wrap alike whatever the sign. Integers are of 32 bits or more.
macro_rules! with_total {
    ($dtype:expr, $T:ident => $body:expr) => {
        match $dtype {
            DType::Int32 | DType::UInt32 => {
                type $T = u32;
                $body
            }
            DType::Int64 | DType::UInt64 => {
                type $T = u64;
                $body
            }
            _ => with_float!($dtype, $T => $body),
        }
    };
}

macro_rules! folds {
    ($($name:ident, $type:ident, $with:ident $(, $steps:ident)?: $identity:expr, |$a:ident, $b:ident| $combine:expr $(, $pick:expr)?;)+) => {$(
        pub(crate) struct $type;

        impl Combine for $type {
            type Again = Self;
            $(const STEPS: Steps = $steps;)?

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
            $with!(dtype, T => &Plain::<<T as Number>::Vector, $type>::UNENDED)
        }
    )+};
}

folds! {
    sum, Sum, with_total, DIVISION: T::from_small(0), |a, b| a + b;
    product, Product, with_total: T::from_small(1), |a, b| a.times(b);
    maximum, Maximum, with_number: T::LEAST, |a, b| a.maximum(b), a.greater_of(b);
    minimum, Minimum, with_number: T::GREATEST, |a, b| a.minimum(b), a.lesser_of(b);
}

/// The sum of the `SQUARES` of the values, or else of those that are not NaN.
struct SumOfTerms<const SQUARES: bool>;

impl<const SQUARES: bool> Combine for SumOfTerms<SQUARES> {
    type Again = Sum;
    const STEPS: Steps = if SQUARES { ROOT } else { 0 };

    #[inline(always)]
    fn identity<T: Number>() -> T {
        Sum::identity()
    }

    #[inline(always)]
    fn combine<V: Vector>(a: V, b: V) -> V {
        Sum::combine(a, b)
    }

    #[inline(always)]
    fn terms<V: Vector>(values: V) -> V {
        if SQUARES { values * values } else { values & values.equal(values) }
    }
}

pub(crate) fn sum_of_squares(dtype: DType) -> &'static dyn Fold {
    with_float!(dtype, T => &Plain::<<T as Number>::Vector, SumOfTerms<true>>::UNENDED)
}

pub(crate) fn sum_of_numbers(dtype: DType) -> &'static dyn Fold {
    with_float!(dtype, T => &Plain::<<T as Number>::Vector, SumOfTerms<false>>::UNENDED)
}

/// The extreme `E` of the values that are not NaN, and its identity if there are none.
struct OfNumbers<E>(PhantomData<E>);

impl<E: Combine> Combine for OfNumbers<E> {
    type Again = E;

    #[inline(always)]
    fn identity<T: Number>() -> T {
        E::identity()
    }

    #[inline(always)]
    fn combine<V: Vector>(a: V, b: V) -> V {
        E::pick(a, b).unwrap_or(a)
    }

    #[inline(always)]
    fn terms<V: Vector>(values: V) -> V {
        Self::combine(V::splat(E::identity()), values)
    }
}

pub(crate) fn greatest_number(dtype: DType) -> &'static dyn Fold {
    with_float!(dtype, T => &Plain::<<T as Number>::Vector, OfNumbers<Maximum>>::UNENDED)
}

pub(crate) fn least_number(dtype: DType) -> &'static dyn Fold {
    with_float!(dtype, T => &Plain::<<T as Number>::Vector, OfNumbers<Minimum>>::UNENDED)
}

struct Plain<'a, V, C>(&'a Ending, PhantomData<(V, C)>);

impl<V, C> Plain<'static, V, C> {
    const UNENDED: Self = Self(&Ending::NONE, PhantomData);
}

#[inline(always)]
pub(super) fn is_extreme<V: Vector, C: Combine>() -> bool {
    C::pick(V::zeroed(), V::zeroed()).is_some()
}

#[inline(always)]
pub(super) fn is_uint8<V: Vector>() -> bool {
    V::LANES == 16 && V::Lane::LEAST == V::Lane::from_small(0)
}

/// The extremes of 64-bit integers would not repay their room in the download.
#[inline(always)]
fn has_stacks<V: Vector, C: Combine>() -> bool {
    V::LANES == 4 || V::LANES == 2 && (V::IS_FLOAT || !is_extreme::<V, C>())
}

impl<V: Vector, C: Combine> Fold for Plain<'_, V, C> {
    fn value_size(&self) -> usize {
        size_of::<V::Lane>()
    }

    fn partial_size(&self) -> usize {
        size_of::<V::Lane>()
    }

    fn again(&self) -> Option<&'static dyn Fold> {
        Some(&Plain::<V, C::Again>::UNENDED)
    }

    fn takes_stacks(&self, _: usize, _: usize) -> bool {
        has_stacks::<V, C>()
    }

    fn least_row(&self) -> usize {
        if V::LANES <= 4 { V::LANES } else { STREAMS * V::LANES }
    }

    fn least_row_in_place(&self) -> usize {
        if V::IS_FLOAT {
            2
        } else if is_uint8::<V>() {
            6
        } else {
            self.least_row()
        }
    }

    fn most_cols(&self) -> usize {
        BAND * BAND * 4 * PIECE_BYTES / size_of::<V::Lane>()
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        // SAFETY: the trait's.
        unsafe { along_rows::<V, C>(&Plain::<V, C>::UNENDED, partials, values, rows, cols, self.0) }
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        // SAFETY: the trait's.
        unsafe { down_columns::<V, C>(partials, values, rows, cols, self.0) }
    }

    unsafe fn down_stack(&self, results: Rows, stack: &Stack) {
        assert!(has_stacks::<V, C>());
        let (rows, identities) = (stack.rows, [V::splat(C::identity()); 4]);
        // A sum may be the second stage of a norm.
        let steps = if C::STEPS == 0 { 0 } else { C::STEPS | ROOT };
        let take = inlined(
            #[inline(always)]
            |totals: [V; 4], next: [V; 4]| unrolled(|n| C::combine(totals[n], C::terms(next[n]))),
        );
        // SAFETY: the trait's.
        unsafe {
            stack.walk::<V, false>(
                results,
                #[inline(always)]
                |columns| stack.ending.of(columns.fold(rows, identities, take), steps),
            )
        }
    }

    unsafe fn finish(&self, results: *mut u8, _: *mut u8, patch: Patch, ending: &Ending) -> bool {
        let applies = V::IS_FLOAT && ending.is_among(C::STEPS);
        if applies {
            // SAFETY: the trait's.
            unsafe { patch.fold(&Plain::<V, C>(ending, PhantomData), results, 0) };
        }
        applies
    }
}
