//! Medians and quantiles, by selection.

use bytemuck::cast_slice_mut;

use super::{SORT_COST, by_key, encoded, room, with_sorter};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Block, Lines, Program, Value};
use crate::error::{Result, ensure, named};
use crate::kernels::elementwise::{Kernels, arithmetic, logic};
use crate::kernels::sort::{Coding, Key, Sorter, network_spare, sort_rows};
use crate::layout::{AxisSet, Dims, Order};
use crate::ops::destination::store;
use crate::ops::operand::{Operand, common_dtype};
use crate::ops::reduce::Reduce;

impl NDArray {
    /// The middle value, or the mean of the middle two: `float64` for integers, and NaN if there is one or nothing.
    pub fn median<'a>(&self, options: impl Into<Reduce<'a>>) -> Result<NDArray> {
        let options = options.into();
        named("median", || self.middle(&options))
    }

    /// The values below which the fractions `q` of the elements lie, interpolated linearly.
    ///
    /// The axes of `q` come first in the result. A line that has a NaN gives NaN.
    pub fn quantile<'a>(&self, q: impl Into<Operand>, options: impl Into<Reduce<'a>>) -> Result<NDArray> {
        let (operands, options) = ([self.into(), q.into()], options.into());
        named("quantile", || self.interpolate(&operands[1], common_dtype(&operands), &options))
    }

    fn middle(&self, options: &Reduce<'_>) -> Result<NDArray> {
        let (axes, mut program) = (options.axes.resolve(self.ndim())?, Program::default());
        let (count, shape) = (axes.span(self.shape()), axes.reduce_shape(self.shape(), options.keepdims));
        let median = if count == 0 {
            program.constant(f64::NAN, DType::Float64)
        } else {
            let ranks = NDArray::from_slice(&[(count as i32 - 1) / 2, count as i32 / 2], &[2])?;
            let [lower, upper] = self.ranked(axes, &ranks, &shape, &mut program)?;
            let (sum, half) =
                (in_doubles(&mut program, arithmetic::add, lower, upper), program.constant(0.5, DType::Float64));
            if count % 2 == 1 { lower } else { in_doubles(&mut program, arithmetic::multiply, sum, half) }
        };
        finish(&mut program, median, self.dtype(), &shape, options)
    }

    fn interpolate(&self, q: &Operand, promoted: DType, options: &Reduce<'_>) -> Result<NDArray> {
        let (axes, mut program) = (options.axes.resolve(self.ndim())?, Program::default());
        let (count, kept) = (axes.span(self.shape()), axes.reduce_shape(self.shape(), options.keepdims));
        let q = q.to_array(DType::Float64)?.contiguous_as(DType::Float64, Order::C)?;
        let fractions = q.elements::<f64>();
        ensure!(fractions.iter().all(|q| (0.0..=1.0).contains(q)), Argument, "each q must be from 0 to 1");
        ensure!(count > 0, Shape, "there are no values along the reduced axes of shape {:?}", self.shape());
        let (mut shape, mut weight_shape) = (Dims::from_slice(q.shape()), Dims::from_slice(q.shape()));
        shape.extend_from_slice(&kept);
        weight_shape.resize(shape.len(), 1);

        // Each quantile lies between a near and a far rank, and the weight of the far one is at most a half.
        let ranks = NDArray::unwritten(&[2 * q.size()], DType::Int32, Order::C)?;
        let weights = NDArray::build(&weight_shape, DType::Float64, |weights: &mut [f64]| {
            for (index, (weight, q)) in weights.iter_mut().zip(fractions).enumerate() {
                let place = q * (count - 1) as f64;
                let (near, far) =
                    if place.fract() < 0.5 { (place.floor(), place.ceil()) } else { (place.ceil(), place.floor()) };
                *weight = if near == far { 0.5 } else { (place - near).abs() };
                ranks.write(index, near.into());
                ranks.write(index + fractions.len(), far.into());
            }
            Ok(())
        })?;
        let [near, far] = self.ranked(axes, &ranks, &shape, &mut program)?;
        let (weight, one) = (program.input(weights), program.constant(1, DType::Float64));
        let mut apply = |kernel, a, b| in_doubles(&mut program, kernel, a, b);
        let gap = apply(arithmetic::subtract, far, near);
        let advance = apply(arithmetic::multiply, gap, weight);
        let between = apply(arithmetic::add, near, advance);
        // Beside an infinity the gap says nothing, but the weighted mean is right.
        let rest = apply(arithmetic::subtract, one, weight);
        let (from_near, from_far) = (apply(arithmetic::multiply, near, rest), apply(arithmetic::multiply, far, weight));
        let mean = apply(arithmetic::add, from_near, from_far);
        let is_finite = program.compute(logic::is_finite, &[gap], DType::Float64, DType::Bool);
        let quantile = program.select(is_finite, between, mean);
        finish(&mut program, quantile, promoted, &shape, options)
    }

    /// The elements that sorting over `axes` puts at the first half of `ranks`, and at the second, each with `shape`.
    fn ranked(&self, axes: AxisSet, ranks: &NDArray, shape: &[usize], program: &mut Program) -> Result<[Value; 2]> {
        let mut found_shape = axes.reduce_shape(self.shape(), false);
        let mut lines_shape = found_shape.clone();
        lines_shape.insert(0, axes.span(self.shape()));
        found_shape.insert(0, ranks.size());
        let found = NDArray::unwritten(&found_shape, self.dtype(), Order::C)?;
        if found.size() > 0 {
            let layout = self.layout().select_axes(axes.iter().chain(axes.complement(self.ndim()).iter()))?;
            let lines = self.with_layout(layout).reshaped(&lines_shape, Order::C)?;
            let (rising, order) = (ranks.sort(None)?, ranks.argsort(None)?);
            by_key!(self, select_from_lines(&lines, rising.elements(), order.elements(), &found))?;
        }
        let half = ranks.size() / 2;
        let mut input = |start| Ok(program.input(found.section(0, start..start + half)?.reshaped(shape, Order::C)?));
        Ok([input(0)?, input(half)?])
    }
}

fn in_doubles(program: &mut Program, kernel: Kernels, a: Value, b: Value) -> Value {
    program.apply(kernel, &[a, b], DType::Float64)
}

/// Stores `value` in the float dtype that was asked for, or else that of `promoted`.
fn finish(
    program: &mut Program,
    value: Value,
    promoted: DType,
    shape: &[usize],
    options: &Reduce<'_>,
) -> Result<NDArray> {
    let dtype = options.dtype.unwrap_or(promoted.float_or_double()).require_float()?;
    let value = program.cast(value, dtype);
    store(program, value, shape, options.out)
}

/// Along axis 0, puts the element of rank `ranks[i]` at `places[i]` of `found`. The ranks rise.
fn select_from_lines<K: Key>(array: &NDArray, ranks: &[u32], places: &[u32], found: &NDArray) -> Result<()> {
    let (dtype, len) = (array.dtype(), array.shape()[0]);
    let (lines, coding) = (Lines::along(0, &[(array, dtype), (found, dtype)])?, Coding::reversible(dtype));
    // Selection beats the network on long rows, also of floats.
    let network = network_spare::<K>(lines.per_block(), len, false);
    let scratch =
        [lines.per_block() * len, network.unwrap_or(len), ranks.len(), lines.per_block() * ranks.len()].map(room::<K>);
    with_sorter(&lines, len, SORT_COST / 2, scratch, &|sorter, block| {
        let Block { input, outputs: [found, _], scratch: [keys, spare, selected, placed, _] } = block;
        let keys = encoded::<K>(coding, input, keys, sorter.threads_for(len));
        let (selected, placed): (&mut [K], &mut [K]) = (cast_slice_mut(selected), cast_slice_mut(placed));
        let has_nan = |sorter: &Sorter<'_>, keys: &[K]| coding.nan().filter(|&nan| sorter.extremes(keys).1 == nan);
        let is_clean = has_nan(sorter, keys).is_none();
        if network.is_some() {
            sort_rows(keys, len, cast_slice_mut(spare));
            for (&place, &rank) in places.iter().zip(ranks) {
                let rows = placed.chunks_exact_mut(ranks.len()).zip(keys.chunks_exact(len));
                rows.for_each(|(placed, keys)| placed[place as usize] = keys[rank as usize]);
            }
        }
        if network.is_none() || !is_clean {
            for (keys, placed) in keys.chunks_mut(len).zip(placed.chunks_mut(ranks.len())) {
                if let Some(nan) = if is_clean { None } else { has_nan(sorter, keys) } {
                    placed.fill(nan);
                } else if network.is_none() {
                    sorter.select(keys, cast_slice_mut(spare), ranks, selected);
                    places.iter().zip(&*selected).for_each(|(&place, &key)| placed[place as usize] = key);
                }
            }
        }
        coding.decode(placed, found, 1);
    })
}
