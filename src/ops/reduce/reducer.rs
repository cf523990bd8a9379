//! The reductions that are one fold.

use super::parts::find_by_parts;
use super::runs::Runs;
use super::{Reduce, Reduction};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Program, Value, reduce};
use crate::error::{Result, ensure};
use crate::kernels::elementwise::{arithmetic, float, logic};
use crate::kernels::fold::{self, Ending, Fold};
use crate::kernels::{locate, nonzero};
use crate::layout::{AxisSet, Dims};

/// The flags of a mask that are looked at before a fold of them all, which cannot stop early.
const GLANCE: usize = 2048;

/// Folds values of a program over some axes, and hands the results back as values that broadcast against them.
pub(super) struct Reducer<'a> {
    pub(super) program: &'a mut Program,
    pub(super) options: &'a Reduce<'a>,
    pub(super) shape: &'a [usize],
    pub(super) axes: AxisSet,
    /// How many values go into each result.
    pub(super) count: usize,
    /// Those of the array that is reduced, from which every value that is folded comes.
    runs: Option<Runs>,
}

type Folds = fn(DType) -> &'static dyn Fold;

impl<'a> Reducer<'a> {
    pub(super) fn new(
        program: &'a mut Program,
        x: Value,
        shape: &'a [usize],
        axes: AxisSet,
        options: &'a Reduce<'a>,
    ) -> Self {
        Self { runs: Runs::of(program, x, shape, axes), program, options, shape, axes, count: axes.span(shape) }
    }

    /// Folds `x` as `dtype`, a type that kernels compute in. A fold of nothing is `identity`.
    pub(super) fn fold(&mut self, folds: Folds, x: Value, dtype: DType, identity: i32) -> Result<Value> {
        self.fold_and_end(folds, x, dtype, identity, &Ending::NONE)
    }

    /// What `ending` makes of that.
    pub(super) fn fold_and_end(
        &mut self,
        folds: Folds,
        x: Value,
        dtype: DType,
        identity: i32,
        ending: &Ending,
    ) -> Result<Value> {
        if self.count == 0 {
            let identity = self.program.constant(identity, dtype);
            return Ok(self.end(identity, ending));
        }
        let (x, fold) = (self.program.cast(x, dtype), folds(dtype));
        self.fold_in_stages(fold, x, dtype, self.first_axes(x).zip(fold.again()), ending)
    }

    /// Takes an `ending` that no fold has taken.
    pub(super) fn end(&mut self, mut total: Value, ending: &Ending) -> Value {
        if let Some(divisor) = ending.divisor() {
            let divisor = self.program.constant(divisor, total.dtype);
            total = self.program.apply(float::divide, &[total, divisor], total.dtype);
        }
        if ending.takes_root() { self.program.apply(float::sqrt, &[total], total.dtype) } else { total }
    }

    pub(super) fn first_axes(&self, x: Value) -> Option<AxisSet> {
        self.runs?.first_axes(self.program.input_of(x).is_none())
    }

    /// Has `first` fold `x` into `dtype`. With `stages` it takes only those axes, and that other fold the rest.
    fn fold_in_stages(
        &mut self,
        first: &dyn Fold,
        x: Value,
        dtype: DType,
        stages: Option<(AxisSet, &dyn Fold)>,
        ending: &Ending,
    ) -> Result<Value> {
        let (axes, first_ending) = stages.map_or((self.axes, ending), |(axes, _)| (axes, &Ending::NONE));
        let folded = reduce(self.program, x, self.shape, axes, first, first_ending, dtype)?;
        let (shape, folded) = (Dims::from_slice(folded.shape()), self.program.input(folded));
        let Some((_, then)) = stages else { return Ok(folded) };
        let mut rest = Reducer::new(self.program, folded, &shape, self.axes, self.options);
        rest.fold_in_stages(then, folded, dtype, rest.first_axes(folded).zip(Some(then)), ending)
    }

    /// The sum of `x` as `dtype`, a type that kernels compute in.
    pub(super) fn total(&mut self, x: Value, dtype: DType) -> Result<Value> {
        let are_short_rows = self.count < fold::SHORT_BYTE_ROW && self.runs.is_some_and(Runs::are_rows);
        if matches!(x.dtype, DType::Bool | DType::UInt8) && are_short_rows {
            let total = self.fold_in_stages(fold::sum_of_short_rows(x.dtype), x, DType::Int32, None, &Ending::NONE)?;
            return Ok(self.program.cast(total, dtype));
        }
        // Narrow integers fill the vectors better in 32 bits, where their sum is exact if it cannot overflow.
        let greatest = if x.dtype == DType::Bool { 1 } else { 1_u64 << (8 * x.dtype.itemsize().min(4)) };
        let is_narrow = !x.dtype.is_float() && greatest * self.count as u64 <= i32::MAX as u64;
        // A sum in 32 bits of values that have as many is a plain one.
        if !x.dtype.is_float() && x.dtype.itemsize() <= if dtype.is_float() || dtype.itemsize() == 8 { 4 } else { 2 } {
            let first = self.first_axes(x).filter(|first| first.span(self.shape) >= fold::LEAST_BYTES);
            let are_short =
                self.runs.is_some_and(|runs| runs.are_short_for_bytes()) && (is_narrow || x.dtype.itemsize() == 4);
            if first.is_some() || self.count >= fold::LEAST_BYTES && !are_short {
                let stages = first.zip(Some(fold::sum(DType::UInt64)));
                let total = self.fold_in_stages(fold::sum_of_bytes(x.dtype), x, DType::Int64, stages, &Ending::NONE)?;
                return Ok(self.program.cast(total, dtype));
            }
        }
        let total = self.fold(fold::sum, x, if is_narrow { DType::Int32 } else { at_least_32_bits(dtype) }, 0)?;
        Ok(self.program.cast(total, dtype))
    }

    /// `x` in the dtype that was asked for.
    pub(super) fn as_asked(&mut self, x: Value) -> Value {
        self.program.cast(x, self.options.dtype.unwrap_or(x.dtype))
    }

    pub(super) fn sum(&mut self, x: Value) -> Result<Value> {
        let dtype = self.options.dtype.unwrap_or(x.dtype.of_sum());
        if dtype == DType::Bool {
            return self.truth(x, false);
        }
        let x = self.as_asked(x);
        let total = self.total(x, dtype.computed_as())?;
        Ok(self.program.cast(total, dtype))
    }

    pub(super) fn sum_of_numbers(&mut self, x: Value) -> Result<Value> {
        if x.dtype.is_float() && self.options.dtype.is_none() {
            let total = self.fold(fold::sum_of_numbers, x, x.dtype.computed_as(), 0)?;
            return Ok(self.program.cast(total, x.dtype));
        }
        let x = if x.dtype.is_float() { self.nans_to_zero(x) } else { x };
        self.sum(x)
    }

    fn nans_to_zero(&mut self, x: Value) -> Value {
        let (zero, computed) = (self.program.constant(0, x.dtype), self.program.cast(x, x.dtype.computed_as()));
        self.program.apply(arithmetic::if_nan, &[computed, zero, computed], x.dtype)
    }

    pub(super) fn product(&mut self, x: Value) -> Result<Value> {
        let (dtype, x) = (self.options.dtype.unwrap_or(x.dtype.of_sum()), self.as_asked(x));
        let product = self.fold(fold::product, x, at_least_32_bits(dtype.computed_as()), 1)?;
        Ok(self.program.cast(product, dtype))
    }

    /// Whether all values are true, or any is.
    pub(super) fn truth(&mut self, x: Value, of_all: bool) -> Result<Value> {
        if self.glance(x, !of_all).is_some() {
            return Ok(self.program.constant(i32::from(!of_all), DType::Bool));
        }
        let bytes = self.program.truth(x).reinterpreted(DType::UInt8);
        let extreme =
            self.fold(if of_all { fold::minimum } else { fold::maximum }, bytes, DType::UInt8, of_all.into())?;
        Ok(self.program.cast(extreme, DType::Bool))
    }

    /// The place of the first flag that `is_set`, or is not, if `x` is a mask with one result and has it near its start.
    fn glance(&self, x: Value, is_set: bool) -> Option<usize> {
        let mask = self.whole(x).filter(|mask| x.dtype == DType::Bool && mask.is_c_contiguous())?;
        nonzero::first_in_blocks(&mask.elements()[..self.count.min(GLANCE)], is_set)
    }

    /// The array that `x` is, if all of it goes into one result.
    fn whole(&self, x: Value) -> Option<&NDArray> {
        let is_whole = |array: &&NDArray| array.size() == self.count && array.shape() == self.shape;
        self.program.input_of(x).filter(|array| array.dtype() == x.dtype).filter(is_whole)
    }

    pub(super) fn count_nonzero(&mut self, x: Value) -> Result<Value> {
        let truths = self.program.truth(x);
        self.total(truths, DType::Int32)
    }

    fn check_not_empty(&self) -> Result<()> {
        ensure!(self.count > 0, Shape, "there are no values along the reduced axes of shape {:?}", self.shape);
        Ok(())
    }

    pub(super) fn extreme(&mut self, x: Value, greatest: bool, skips_nans: bool) -> Result<Value> {
        self.check_not_empty()?;
        let x = self.as_asked(x);
        if x.dtype == DType::Bool {
            return self.truth(x, !greatest);
        }
        let computed = x.dtype.computed_as();
        if !skips_nans || !computed.is_float() {
            let folds = if greatest { fold::maximum } else { fold::minimum };
            return self.fold(folds, x, computed, 0).map(|extreme| self.program.cast(extreme, x.dtype));
        }
        let worst = self.program.constant(if greatest { f64::NEG_INFINITY } else { f64::INFINITY }, computed);
        let extreme = self.fold(if greatest { fold::greatest_number } else { fold::least_number }, x, computed, 0)?;
        // Only where the worst has won can all values be NaN, so the second pass is rare.
        let is_worst = self.program.compute(logic::equal, &[extreme, worst], computed, DType::Bool);
        let any_worst =
            Reduction::Any.run(self.program, is_worst, &self.axes.reduce_shape(self.shape, true), &Reduce::ALL)?;
        let nans = self.nans(x, any_worst.item()?.to_f64() != 0.0);
        let all_nans = nans.map(|nans| self.truth(nans, true)).transpose()?;
        let extreme = self.replace(all_nans, f64::NAN, extreme);
        Ok(self.program.cast(extreme, x.dtype))
    }

    pub(super) fn locate(&mut self, x: Value, greatest: bool) -> Result<Value> {
        self.check_not_empty()?;
        let found = self.whole(x).map_or(Ok(None), |array| find_by_parts(array, greatest))?;
        if let Some(place) = found.or(self.glance(x, greatest)) {
            return Ok(self.program.constant(place as i32, DType::Int32));
        }
        let x = self.program.cast(x, x.dtype.computed_as());
        let mut run =
            |fold: &dyn Fold| reduce(self.program, x, self.shape, self.axes, fold, &Ending::NONE, DType::Int32);
        let places = locate::with_fold(x.dtype, greatest, &mut run)?;
        Ok(self.program.input(places))
    }

    /// Where `x` is NaN, if that is `wanted` and it can be.
    pub(super) fn nans(&mut self, x: Value, wanted: bool) -> Option<Value> {
        let computed = x.dtype.computed_as();
        (wanted && computed.is_float()).then(|| self.program.compute(logic::is_nan, &[x], computed, DType::Bool))
    }

    /// `x`, with `replacement` wherever `mask` is true.
    pub(super) fn replace(&mut self, mask: Option<Value>, replacement: f64, x: Value) -> Value {
        mask.map_or(x, |mask| {
            let replacement = self.program.constant(replacement, x.dtype);
            self.program.select(mask, replacement, x)
        })
    }
}

/// A total of narrower integers is the low bits of one in `int32`, so they need no folds of their own.
fn at_least_32_bits(dtype: DType) -> DType {
    if dtype.itemsize() < 4 { DType::Int32 } else { dtype }
}
