//! The distance between two arrays along some axes, as reductions of the engine.

use super::widening::narrowed;
use crate::array::NDArray;
use crate::dtype::{DType, with_float};
use crate::engine::{Program, Value};
use crate::error::{Result, named};
use crate::kernels::distance::{Metric, Real, power_for, row_by_row, small_distance, suits_rows};
use crate::kernels::elementwise::{arithmetic, float, logic};
use crate::layout::{AxisSet, Dims, Order, broadcast_shapes, checked_size};
use crate::ops::destination::{check_out, store};
use crate::ops::operand::{Operand, common_dtype};
use crate::ops::reduce::{Reduce, Reduction};
use crate::simd::{Vector, f32x4};

/// The least cosine distance that `1 − similarity` gives to 1e-4 in `float32`.
const LEAST_PLAIN_COSINE: f64 = 0.05;
/// A longer vector keeps more digits in the engine, which sums pairwise.
const LONGEST_QUERY: usize = 4096;

impl NDArray {
    /// The distance to `other`, which broadcasts, along the axes of `options`: `float64` for integers.
    ///
    /// ```
    /// use ndlane::{Metric, NDArray};
    ///
    /// let points = NDArray::from_slice(&[1.0, 1.0, 4.0, 5.0], &[2, 2])?;
    /// assert_eq!(points.distance(1.0, Metric::Euclidean, 1)?.to_vec::<f64>()?, [0.0, 5.0]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn distance<'a>(
        &self,
        other: impl Into<Operand>,
        metric: Metric,
        options: impl Into<Reduce<'a>>,
    ) -> Result<NDArray> {
        Self::distance_operands([self.into(), other.into()], metric, &options.into())
    }

    /// The same, where the first operand may be weak too.
    pub(crate) fn distance_operands(operands: [Operand; 2], metric: Metric, options: &Reduce<'_>) -> Result<NDArray> {
        named("distance", || {
            let shape = broadcast_shapes(operands[0].shape(), operands[1].shape())?;
            checked_size(&shape)?;
            let axes = options.axes.resolve(shape.len())?;
            let (common, result_shape) = (common_dtype(&operands), axes.reduce_shape(&shape, options.keepdims));
            let dtype = options.dtype.unwrap_or(common.float_or_double()).require_float()?;
            options.out.map(|out| check_out(out, &result_shape, dtype)).transpose()?;
            let [a, b] =
                operands.map(|operand| operand.into_typed(if metric == Metric::Hamming { common } else { dtype }));
            let (arrays, computed) = ([a?, b?], dtype.computed_as());
            let is_whole = axes.span(&shape) == arrays[0].size() && arrays[0].dtype() == dtype;
            if let Some(distance) = is_whole.then(|| of_two_runs(&arrays[0], &arrays[1], metric)).flatten() {
                return narrowed(NDArray::full(&result_shape, distance, dtype, Order::C)?, dtype, options.out);
            }
            let arrays_dtype = arrays[0].dtype().promote(arrays[1].dtype()).float_or_double();
            let are_computed = arrays.iter().all(|array| array.dtype() == computed);
            let mut pair =
                Pair { program: Program::default(), arrays, shape: &shape, axes, computed, is_spoilt: false };
            // The engine compares integers as they are.
            let is_as_cdist = dtype == arrays_dtype && (metric != Metric::Hamming || are_computed);
            let mut distances = match pair.as_query().filter(|_| is_as_cdist) {
                Some((rows, query, depth)) => {
                    let [rows, query] =
                        [rows, query].map(|array| array.reshaped(&[array.size() / depth, depth], Order::C));
                    rows?.cdist(query?, metric, 1, None)?
                }
                None if dtype == computed && are_computed && pair.are_matching_rows(metric) => {
                    let [a, b] = &pair.arrays;
                    with_float!(dtype, T => NDArray::build(&result_shape, dtype, |out: &mut [T]| {
                        row_by_row(metric, a.elements(), b.elements(), out);
                        Ok(())
                    }))?
                }
                None => pair.measure(metric)?,
            };
            if pair.is_spoilt {
                pair.computed = DType::Float64;
                distances = pair.measure(metric)?;
            }
            narrowed(distances.reshaped(&result_shape, Order::C)?, dtype, options.out)
        })
    }
}

/// The distance between all of two arrays, if they are small, contiguous and of one shape and float type.
pub(super) fn of_two_runs(a: &NDArray, b: &NDArray, metric: Metric) -> Option<f64> {
    let are_alike = a.dtype() == b.dtype() && a.shape() == b.shape() && a.is_c_contiguous() && b.is_c_contiguous();
    are_alike.then(|| small_distance(metric, a.dtype(), a.elements(), b.elements()))?
}

/// Two arrays that broadcast to `shape`, and how to fold them.
struct Pair<'a> {
    program: Program,
    arrays: [NDArray; 2],
    shape: &'a [usize],
    axes: AxisSet,
    computed: DType,
    /// Whether `float32` has overflowed, underflowed or cancelled.
    is_spoilt: bool,
}

impl Pair<'_> {
    /// The rows, the vector and its length, if this is one vector against contiguous rows, which `cdist` reads only once.
    fn as_query(&self) -> Option<(&NDArray, &NDArray, usize)> {
        let ([a, b], along) = (&self.arrays, &self.shape[self.axes.iter().next()?..]);
        let ([rows, query], depth) = (if a.size() > b.size() { [a, b] } else { [b, a] }, self.axes.span(self.shape));
        let is_vector = query.shape().ends_with(along) && query.size() == depth && (1..=LONGEST_QUERY).contains(&depth);
        let are_rows = rows.size() > depth && rows.shape() == self.shape && rows.is_c_contiguous();
        (is_vector && are_rows).then_some((rows, query, depth))
    }

    /// Whether each distance is between a contiguous row of each, and is best measured outside the engine.
    fn are_matching_rows(&self, metric: Metric) -> bool {
        let (depth, first) = (self.axes.span(self.shape), self.axes.iter().next().unwrap_or(0));
        let is_plain = |array: &NDArray| array.shape() == self.shape && array.is_c_contiguous();
        let are_last = self.shape[first..].iter().product::<usize>() == depth;
        (2..=LONGEST_QUERY).contains(&depth)
            && suits_rows(metric, depth * self.computed.itemsize())
            && are_last
            && self.arrays[0].size() > 0
            && self.arrays.iter().all(is_plain)
    }

    /// The distances, with the reduced axes as unit ones.
    fn measure(&mut self, metric: Metric) -> Result<NDArray> {
        let (computed, shape) = (self.computed, self.shape);
        let [a, b] = self.arrays.clone().map(|array| self.program.input(array));
        let distances = match metric {
            Metric::Euclidean | Metric::SqEuclidean => {
                let squares = self.program.apply(arithmetic::squared_difference, &[a, b], computed);
                let total = self.sum_within(squares, shape, f32::SAFE_SQUARES)?;
                let total = self.program.input(total);
                if metric == Metric::Euclidean { self.program.apply(float::sqrt, &[total], computed) } else { total }
            }
            Metric::Manhattan | Metric::Chebyshev => {
                let gaps = self.program.apply(arithmetic::subtract, &[a, b], computed);
                let ord = if metric == Metric::Manhattan { 1.0 } else { f64::INFINITY };
                return self.fold(Reduction::Norm, gaps, shape, ord);
            }
            Metric::Dot => {
                let products = self.program.apply(arithmetic::multiply, &[a, b], computed);
                self.total(products)?
            }
            Metric::Hamming => {
                let unequal = self.program.compute(
                    logic::not_equal,
                    &[a, b],
                    a.dtype.promote(b.dtype).computed_as(),
                    DType::Bool,
                );
                let count = self.total(unequal)?;
                let len = self.program.constant(self.axes.span(shape) as f64, computed);
                self.program.apply(float::divide, &[count, len], computed)
            }
            Metric::Jaccard => self.jaccard(a, b)?,
            Metric::Cosine | Metric::CosineSimilarity => self.cosine(a, b, metric == Metric::Cosine)?,
        };
        let distances = store(&mut self.program, distances, &self.axes.reduce_shape(shape, true), None)?;
        if metric == Metric::Cosine {
            self.expect_within(&distances, [LEAST_PLAIN_COSINE, f64::INFINITY]);
        }
        Ok(distances)
    }

    /// 1 − Σmin / Σmax, without the subtraction.
    fn jaccard(&mut self, a: Value, b: Value) -> Result<Value> {
        let gaps = self.program.apply(arithmetic::subtract, &[a, b], self.computed);
        let gaps = self.program.apply(arithmetic::absolute, &[gaps], self.computed);
        let greater = self.program.apply(arithmetic::maximum, &[a, b], self.computed);
        let finite = [f64::NEG_INFINITY, f64::INFINITY];
        let totals = [self.sum_within(gaps, self.shape, finite)?, self.sum_within(greater, self.shape, finite)?];
        let [gap, union] = totals.map(|total| self.program.input(total));
        let ratio = self.program.apply(float::divide, &[gap, union], self.computed);
        Ok(self.unless_zero(gap, ratio, 0.0))
    }

    fn cosine(&mut self, a: Value, b: Value, is_distance: bool) -> Result<Value> {
        let computed = self.computed;
        let [minus_one, zero, half, one, two] =
            [-1.0, 0.0, 0.5, 1.0, 2.0].map(|value| self.program.constant(value, computed));
        let [(a, a_norms), (b, b_norms)] = [self.with_norm(0, a)?, self.with_norm(1, b)?];
        let norms = [&a_norms, &b_norms].map(|norms| self.program.input(norms.clone()));
        let both_norms = self.program.apply(arithmetic::multiply, &norms, computed);
        if is_distance && computed == DType::Float64 {
            // Half the squared distance between the unit vectors does not cancel as 1 − similarity does.
            let units = [(a, a_norms.reciprocal()?), (b, b_norms.reciprocal()?)].map(|(values, scales)| {
                let scales = self.program.input(scales);
                self.program.apply(arithmetic::multiply, &[values, scales], computed)
            });
            let squares = self.program.apply(arithmetic::squared_difference, &units, computed);
            let total = self.total(squares)?;
            let distance = self.program.apply(arithmetic::multiply, &[total, half], computed);
            let distance = self.program.apply(arithmetic::clip, &[distance, zero, two], computed);
            return Ok(self.unless_zero(both_norms, distance, 1.0));
        }
        let products = self.program.apply(arithmetic::multiply, &[a, b], computed);
        let dot = self.total(products)?;
        let similarity = self.program.apply(float::divide, &[dot, both_norms], computed);
        let similarity = self.program.apply(arithmetic::clip, &[similarity, minus_one, one], computed);
        let similarity = self.unless_zero(both_norms, similarity, 0.0);
        Ok(if is_distance {
            self.program.apply(arithmetic::subtract, &[one, similarity], computed)
        } else {
            similarity
        })
    }

    /// The vectors of one of the arrays, scaled where their squares would be out of range, and their norms.
    ///
    /// A vector that only broadcasting repeats is measured once.
    fn with_norm(&mut self, which: usize, mut values: Value) -> Result<(Value, NDArray)> {
        let extent = |(axis, &extent)| if self.axes.contains(axis) { extent } else { 1 };
        let one_vector: Dims<usize> = self.shape.iter().enumerate().map(extent).collect();
        let shape = broadcast_shapes(&one_vector, self.arrays[which].shape())?;
        let mut total = self.squared_norms(values, &shape)?;
        if self.computed == DType::Float64 && total.elements().iter().any(|&squares| power_for(squares) != 1.0) {
            let powers = self.program.input(NDArray::build(total.shape(), DType::Float64, |powers| {
                powers.iter_mut().zip(total.elements()).for_each(|(power, &squares)| *power = power_for(squares));
                Ok(())
            })?);
            values = self.program.apply(arithmetic::multiply, &[values, powers], self.computed);
            total = self.squared_norms(values, &shape)?;
        }
        // As a step of the program, the root would be taken for each element.
        Ok((values, total.sqrt()?))
    }

    fn squared_norms(&mut self, values: Value, shape: &[usize]) -> Result<NDArray> {
        let squares = self.program.apply(arithmetic::square, &[values], self.computed);
        self.sum_within(squares, shape, f32::SAFE_SQUARES)
    }

    /// `value`, but `otherwise` where `test` is zero.
    fn unless_zero(&mut self, test: Value, value: Value, otherwise: f64) -> Value {
        let [zero, otherwise] = [0.0, otherwise].map(|value| self.program.constant(value, self.computed));
        let is_zero = self.program.compute(logic::equal, &[test, zero], self.computed, DType::Bool);
        self.program.select(is_zero, otherwise, value)
    }

    fn fold(&mut self, reduction: Reduction, value: Value, shape: &[usize], ord: f64) -> Result<NDArray> {
        let axes: Dims<isize> = self.axes.iter().map(|axis| axis as isize).collect();
        reduction.run(&mut self.program, value, shape, &Reduce::over(axes.as_slice()).keepdims().ord(ord))
    }

    fn total(&mut self, value: Value) -> Result<Value> {
        let total = self.fold(Reduction::Sum, value, self.shape, 1.0)?;
        Ok(self.program.input(total))
    }

    fn sum_within(&mut self, value: Value, shape: &[usize], bounds: [f64; 2]) -> Result<NDArray> {
        let total = self.fold(Reduction::Sum, value, shape, 1.0)?;
        self.expect_within(&total, bounds);
        Ok(total)
    }

    /// Notes `float32` values that are not strictly between the bounds.
    fn expect_within(&mut self, values: &NDArray, [low, high]: [f64; 2]) {
        if self.computed == DType::Float32 {
            let [low, high] = [low, high].map(f32::constant);
            let is_within = |values: f32x4| low.less(values) & values.less(high);
            let (vectors, rest) = values.elements::<f32>().as_chunks::<4>();
            let all = vectors.iter().fold(!f32x4::ZERO, |all, &values| all & is_within(values.into()));
            let all = rest.iter().fold(all, |all, &value| all & is_within(f32x4::splat(value)));
            self.is_spoilt |= (!all).first_set().is_some();
        }
    }
}
