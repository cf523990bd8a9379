//! Means, variances, norms and `logsumexp`.

use super::reducer::Reducer;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Value, reduce_partly};
use crate::error::{Result, ensure};
use crate::kernels::elementwise::{Kernels, arithmetic, float, logic};
use crate::kernels::fold::{self, Ending};
use crate::kernels::spread;
use crate::layout::Order;
use crate::ops::destination::store;

/// The second stage of a variance is several folds, which only so many values repay, and so many in each of its parts.
const LEAST_IN_STAGES: usize = 1 << 15;
const LEAST_FIRST_VALUES: usize = 24;
/// Fewer bytes do not repay the steps that their exact squares need.
const LEAST_EXACT: usize = 1 << 15;

impl Reducer<'_> {
    /// The dtype of the result, and `x` as far as that rounds it.
    fn in_floats(&mut self, x: Value) -> Result<(DType, Value)> {
        let dtype = self.options.dtype.unwrap_or(x.dtype.float_or_double());
        ensure!(dtype.is_float(), DType, "computes in floats, not in {dtype}");
        Ok((dtype, if x.dtype.is_float() { self.as_asked(x) } else { x }))
    }

    /// `total` over the count of the values, less that of the `nans` and `ddof`.
    fn per_number(&mut self, total: Value, nans: Value, ddof: f64) -> Value {
        // With none left the total is 0 too, and the quotient NaN.
        let dtype = if ddof == 0.0 { DType::Int32 } else { DType::Float64 };
        let all = self.program.constant(self.count as f64 - ddof, dtype);
        let mut left = self.program.apply(arithmetic::subtract, &[all, nans], dtype);
        if ddof != 0.0 {
            // With no freedom left NumPy's `nan` functions give NaN, where the others divide by 0.
            let zero = self.program.constant(0, dtype);
            let is_spent = self.program.compute(logic::less_equal, &[left, zero], dtype, DType::Bool);
            left = self.replace(Some(is_spent), f64::NAN, left);
        }
        self.program.apply(float::divide, &[total, left], total.dtype)
    }

    /// The mean of `x` as `dtype`, but for where `mask` has it NaN, and how many are.
    fn mean_of_numbers(&mut self, x: Value, mask: Value, dtype: DType) -> Result<(Value, Value)> {
        let (total, nans) = (self.fold(fold::sum_of_numbers, x, dtype, 0)?, self.total(mask, DType::Int32)?);
        Ok((self.per_number(total, nans, 0.0), nans))
    }

    /// Computes `x`, which has one value for each result, so that later folds do not compute it again.
    fn settled(&mut self, x: Value) -> Result<Value> {
        let array = store(self.program, x, &self.axes.reduce_shape(self.shape, true), None)?;
        Ok(self.program.input(array))
    }

    pub(super) fn mean(&mut self, x: Value, skips_nans: bool) -> Result<Value> {
        let (dtype, x) = self.in_floats(x)?;
        let computed = dtype.computed_as();
        let ending = Ending::new(self.count as f64, false, computed);
        let mean = match self.nans(x, skips_nans) {
            Some(mask) => self.mean_of_numbers(x, mask, computed)?.0,
            None if x.dtype.is_float() => self.fold_and_end(fold::sum, x, computed, 0, &ending)?,
            None => self.total(x, computed).map(|total| self.end(total, &ending))?,
        };
        Ok(self.program.cast(mean, dtype))
    }

    /// The variance, or its root.
    pub(super) fn spread(&mut self, x: Value, root: bool, skips_nans: bool) -> Result<Value> {
        let (dtype, x) = self.in_floats(x)?;
        let computed = dtype.computed_as();
        let result = if let Some(mask) = self.nans(x, skips_nans) {
            // A value at the mean adds nothing to the squares.
            let (mean, nans) = self.mean_of_numbers(x, mask, computed)?;
            let (mean, numbers) = (self.settled(mean)?, self.program.cast(x, computed));
            let filled = self.program.select(mask, mean, numbers);
            let squares = self.squared_distances(filled, computed, &Ending::NONE)?;
            let variance = self.per_number(squares, nans, self.options.ddof);
            self.end(variance, &Ending::new(1.0, root, computed))
        } else {
            let freedom = (self.count as f64 - self.options.ddof).max(0.0);
            self.squared_distances(x, computed, &Ending::new(freedom, root, computed))?
        };
        Ok(self.program.cast(result, dtype))
    }

    /// What `ending` makes of the sum of the squared distances from `x` to its mean, as `dtype`.
    fn squared_distances(&mut self, x: Value, dtype: DType, ending: &Ending) -> Result<Value> {
        if let Some(squares) = self.exact_sum_of_squares(x)? {
            let squares = self.about_the_mean(x, squares).map(|squares| self.program.cast(squares, dtype))?;
            return Ok(self.end(squares, ending));
        }
        let is_large = self.shape.iter().product::<usize>() >= LEAST_IN_STAGES;
        let Some(first) = self.first_axes(x).filter(|first| is_large && first.span(self.shape) >= LEAST_FIRST_VALUES)
        else {
            return self.fold_and_end(spread::squares, x, dtype, 0, ending);
        };
        let (x, shape) = (self.program.cast(x, dtype), first.reduce_shape(self.shape, true));
        let moments = reduce_partly(self.program, x, self.shape, first, spread::squares(dtype), dtype, 3)?;
        let mut list =
            |row| moments.section(0, row..row + 1)?.reshaped(&shape, Order::C).map(|list| self.program.input(list));
        let (squares, pivots, excesses) = (list(0)?, list(1)?, list(2)?);
        let rows = self.program.constant(first.span(self.shape) as f64, dtype);
        // The means of the parts keep their digits as distances from one of the pivots.
        let mut rest = Reducer::new(self.program, squares, &shape, self.axes, self.options);
        let origin = rest.fold(fold::maximum, pivots, dtype, 0)?;
        let gaps = rest.program.apply(arithmetic::subtract, &[pivots, origin], dtype);
        let means = rest.program.apply(arithmetic::add, &[gaps, excesses], dtype);
        let (within, between) = (rest.total(squares, dtype)?, rest.fold(spread::squares, means, dtype, 0)?);
        let between = self.program.apply(arithmetic::multiply, &[between, rows], dtype);
        let squares = self.program.apply(arithmetic::add, &[within, between], dtype);
        Ok(self.end(squares, ending))
    }

    /// The sum of the squares of `x` as `float64`, if they are many bytes. As integers they fill the vectors better.
    fn exact_sum_of_squares(&mut self, x: Value) -> Result<Option<Value>> {
        let are_many = |array: &NDArray| array.size() >= LEAST_EXACT && self.count >= fold::LEAST_BYTES;
        if x.dtype != DType::UInt8 || !self.program.input_of(x).is_some_and(are_many) {
            return Ok(None);
        }
        let squares = self.program.apply(arithmetic::square, &[x], DType::UInt16);
        self.total(squares, DType::Float64).map(Some)
    }

    /// The sum of the squared distances to the mean, from the exact sum of the `squares` of whole `x`.
    fn about_the_mean(&mut self, x: Value, squares: Value) -> Result<Value> {
        let (sum, count) = (self.total(x, DType::Float64)?, self.program.constant(self.count as f64, DType::Float64));
        let mut apply = |kernel: Kernels, operands: &[Value]| self.program.apply(kernel, operands, DType::Float64);
        // The distances to the whole number nearest the mean are exact, and what is then left cancels by a bit at most.
        let mean = apply(float::divide, &[sum, count]);
        let pivot = apply(float::round, &[mean]);
        let whole = apply(arithmetic::multiply, &[pivot, count]);
        let distances = apply(arithmetic::subtract, &[sum, whole]);
        let both = apply(arithmetic::add, &[sum, distances]);
        let surplus = apply(arithmetic::multiply, &[pivot, both]);
        let squares = apply(arithmetic::subtract, &[squares, surplus]);
        let excess = apply(float::divide, &[distances, count]);
        let correction = apply(arithmetic::multiply, &[distances, excess]);
        Ok(apply(arithmetic::subtract, &[squares, correction]))
    }

    pub(super) fn log_sum_exp(&mut self, x: Value) -> Result<Value> {
        let (dtype, x) = self.in_floats(x)?;
        let computed = dtype.computed_as();
        let greatest = self.fold(fold::maximum, x, computed, 0)?;
        // Subtracting an infinity would give NaN, and the sum is right without it.
        let is_infinite = self.program.compute(logic::is_infinite, &[greatest], computed, DType::Bool);
        let shift = self.replace(Some(is_infinite), 0.0, greatest);
        let shift = self.settled(shift)?;
        let shifted = self.program.apply(arithmetic::subtract, &[x, shift], computed);
        let weights = self.program.apply(float::exp, &[shifted], computed);
        let total = self.total(weights, computed)?;
        let excess = self.program.apply(float::log, &[total], computed);
        let result = self.program.apply(arithmetic::add, &[shift, excess], computed);
        Ok(self.program.cast(result, dtype))
    }

    pub(super) fn norm(&mut self, x: Value) -> Result<Value> {
        let ((dtype, x), ord) = (self.in_floats(x)?, self.options.ord);
        ensure!(!ord.is_nan(), Argument, "ord is NaN");
        let computed = dtype.computed_as();
        let sizes = self.program.apply(arithmetic::absolute, &[x], computed);
        let norm = match ord {
            0.0 => self.count_nonzero(x)?,
            1.0 => self.total(sizes, computed)?,
            2.0 => match self.exact_sum_of_squares(x)? {
                Some(total) => self.program.apply(float::sqrt, &[total], computed),
                None => self.fold_and_end(fold::sum_of_squares, x, computed, 0, &Ending::new(1.0, true, computed))?,
            },
            f64::INFINITY => self.fold(fold::maximum, sizes, computed, 0)?,
            f64::NEG_INFINITY => self.extreme(sizes, false, false)?,
            _ => {
                let [there, back] = [ord, 1.0 / ord].map(|exponent| self.program.constant(exponent, computed));
                let powers = self.program.apply(float::power, &[sizes, there], computed);
                let total = self.total(powers, computed)?;
                self.program.apply(float::power, &[total, back], computed)
            }
        };
        Ok(self.program.cast(norm, dtype))
    }
}
