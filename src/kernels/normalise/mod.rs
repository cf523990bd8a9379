//! Softmax and layer normalisation of adjacent rows, in a few passes while they are in cache.

mod run;

use bytemuck::{cast_slice, cast_slice_mut};
pub(crate) use run::SHORT;
use run::{Run, for_each_run};

use super::math::{Stage, double, single};
use crate::dtype::DType;
use crate::simd::float::Real;
use crate::simd::{f32x4, f64x2};

/// The functions that normalising needs.
trait Functions: Real {
    /// A power of two that makes the squares of the largest values small enough to add up.
    const SHRINK: f64;

    /// 2⁶⁴·eˣ, for x ≤ 0.
    fn lifted_exp(self, stage: &mut Stage) -> Self;
    fn log(self) -> Self;
    fn root(self) -> Self;
}

macro_rules! functions {
    ($($vector:ty, $math:ident, $shrink:expr;)+) => {$(
        impl Functions for $vector {
            const SHRINK: f64 = f64::from_bits((1023 - $shrink) << 52);

            #[inline(always)]
            fn lifted_exp(self, stage: &mut Stage) -> Self { $math::lifted_exp(self, stage) }
            #[inline(always)]
            fn log(self) -> Self { $math::log(self, &mut Stage::whole()) }
            #[inline(always)]
            fn root(self) -> Self { self.sqrt() }
        }
    )+};
}

functions! {
    f32x4, single, 82;
    f64x2, double, 600;
}

/// What to make of each row.
#[derive(Clone, Copy)]
pub(crate) enum Normalisation<'a> {
    Softmax,
    LogSoftmax,
    /// `scale` and `bias` have a value for each column: a whole vector of it, if rows are at most [`SHORT`].
    Layer {
        scale: &'a [u8],
        bias: &'a [u8],
        eps: f64,
    },
}

impl Normalisation<'_> {
    /// The work of an element of `float32`, in the units of [`crate::parallel::threads_for`].
    pub(crate) fn cost(self) -> u64 {
        if matches!(self, Self::Layer { .. }) { 20 } else { 64 }
    }

    /// Normalises rows of `len` elements of `float32` or `float64`.
    pub(crate) fn apply(self, dtype: DType, source: &[u8], target: &mut [u8], len: usize) {
        if dtype == DType::Float64 {
            self.apply_as::<f64x2, 2>(cast_slice(source), cast_slice_mut(target), len);
        } else {
            self.apply_as::<f32x4, 4>(cast_slice(source), cast_slice_mut(target), len);
        }
    }

    fn apply_as<V: Functions, const LANES: usize>(self, source: &[V::Lane], target: &mut [V::Lane], len: usize) {
        let mut run = |kernel: &dyn Fn(Run<'_, V>)| for_each_run::<V, LANES>(source, target, len, kernel);
        match self {
            Self::Softmax => run(&softmax),
            Self::LogSoftmax => run(&log_softmax),
            Self::Layer { scale, bias, eps } => {
                let (scale, bias, share, eps) =
                    (cast_slice(scale), cast_slice(bias), V::of(1.0 / len as f64), V::of(eps));
                run(&|rows| {
                    rows.for_each_row(
                        #[inline(always)]
                        |row| layer_norm(row, scale, bias, share, eps),
                    )
                });
            }
        }
    }
}

/// Passes over NaN, which reaches every result by way of the sum.
#[inline(always)]
fn greatest<V: Functions>(run: &Run<'_, V>) -> V {
    run.fold(V::of(f64::NEG_INFINITY), V::at_least, |at| [run.source(at)])[0]
}

#[inline(always)]
fn total<V: Functions>(row: &Run<'_, V>) -> V {
    row.fold(V::zeroed(), V::add, |at| [row.target(at)])[0]
}

/// Sets the target to the lifted exponentials of how far each value lies below the greatest of its row.
#[inline(never)]
fn weigh<V: Functions>(rows: &Run<'_, V>) {
    rows.for_each_row(
        #[inline(always)]
        |row| {
            let greatest = greatest(&row);
            row.fill(|at| row.source(at) - greatest);
        },
    );
    rows.transform(
        #[inline(always)]
        |x, stage| x.lifted_exp(stage),
    );
}

fn softmax<V: Functions>(rows: Run<'_, V>) {
    weigh(&rows);
    rows.for_each_row(
        #[inline(always)]
        |row| {
            let share = V::of(1.0) / total(&row);
            row.fill(|at| row.target(at) * share);
        },
    );
}

fn log_softmax<V: Functions>(rows: Run<'_, V>) {
    weigh(&rows);
    rows.for_each_row(
        #[inline(always)]
        |row| {
            let (greatest, excess) = (greatest(&row), (total(&row) * V::of(1.0 / (1_u128 << 64) as f64)).log());
            row.fill(|at| row.source(at) - greatest - excess);
        },
    );
}

/// `share` is one over the length of a row.
#[inline(always)]
fn layer_norm<V: Functions>(mut run: Run<'_, V>, scale: &[V::Lane], bias: &[V::Lane], share: V, mut eps: V) {
    let (zero, one, mut is_shrunk) = (V::zeroed(), V::of(1.0), false);
    loop {
        let mean = run.fold(zero, V::add, |at| [run.source(at)])[0] * share;
        // The mean of the distances is the rounding error of `mean`, which matters where that is large.
        let distances = |at| {
            run.fetch_next(at);
            let distance = run.source(at) - mean;
            [distance, distance * distance]
        };
        let [error, squares] = run.fold(zero, V::add, distances).map(|total| total * share);
        let overflowed = !squares.less(V::of(f64::INFINITY));
        if is_shrunk || overflowed.first_set().is_none() {
            let gain = one / ((squares - error * error).at_least(zero) + eps).root();
            let (scale, bias) = (run.beside(scale), run.beside(bias));
            return run.fill(|at| (run.source(at) - mean - error) * gain * scale(at) + bias(at));
        }
        let factor = overflowed.choose(V::of(V::SHRINK), one);
        run.fill(|at| run.source(at) * factor);
        run.continue_in_place();
        // An `eps` that vanished would leave a constant row with 0 / 0.
        (eps, is_shrunk) = ((eps * factor * factor).at_least(eps.at_most(V::of(V::SHRINK) * V::of(1e-12))), true);
    }
}
