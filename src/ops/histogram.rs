//! Counting values into bins.

use bytemuck::{cast_slice, cast_slice_mut};

use super::operand::Operand;
use crate::array::NDArray;
use crate::buffer::try_filled;
use crate::dtype::DType;
use crate::error::{Result, ensure, named};
use crate::kernels::bins::{Spacing, add_to_bins};
use crate::kernels::convert::Converter;
use crate::kernels::sort::{Coding, Sorted};
use crate::layout::{MAX_SIZE, Order};
use crate::ops::index::whole_numbers;
use crate::parallel;
use crate::simd::u32x4;

/// The values that are given their bins at a time.
const BATCH: usize = 512;
/// The fewest values that get a table of their own, and the most tables.
const PART: usize = 1 << 14;
const MAX_PARTS: usize = 16;
/// The work of counting a value, in the units of [`parallel::threads_for`].
const COST: u64 = 40;
/// The fewest values that repay a look at their range, to count them where they would be sorted.
const COUNTED_FROM: usize = 1 << 15;

type Placing<'a> = dyn Fn(usize, &mut [u32; BATCH], usize) + Sync + 'a;

/// The bins of a histogram. Each holds its lower edge, and the last its upper edge too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Bins {
    /// So many bins of one width over a range, which is by default that of the values.
    Even(usize, Option<(f64, f64)>),
    /// The bins between these edges, which do not fall.
    Edges(NDArray),
}

impl NDArray {
    /// How often each of 0, 1, 2, … occurs in this vector, as `int32`; with `weights`, their sums as `float64`.
    pub fn bincount(&self, weights: Option<&NDArray>, minlength: usize) -> Result<NDArray> {
        named("bincount", || {
            ensure!(self.ndim() == 1, Shape, "counts an array of one axis, not of shape {:?}", self.shape());
            let values = if self.dtype().is_float() { whole_numbers(self)? } else { self.clone() };
            let (least, greatest) = values.range()?.unwrap_or((0.0, -1.0));
            ensure!(least >= 0.0, Argument, "cannot count a negative value ({})", least as i64);
            ensure!(greatest < MAX_SIZE as f64, Shape, "a value of {} needs too many bins", greatest as u64);
            values.count_from(0, minlength.max((greatest + 1.0) as usize), weights)
        })
    }

    /// The distinct values, rising, and how often each occurs, if they are integers so close that counting beats sorting.
    pub(super) fn counted(&self) -> Result<Option<(NDArray, NDArray)>> {
        let range = if self.dtype().is_float() || self.size() < COUNTED_FROM { None } else { self.range()? };
        let is_narrow = |&(least, greatest): &(f64, f64)| {
            greatest - least < (self.size() / 4) as f64 && least >= i32::MIN.into() && greatest <= i32::MAX.into()
        };
        let Some((least, greatest)) = range.filter(is_narrow) else { return Ok(None) };
        let counts = self.count_from(least as i32, (greatest - least) as usize + 1, None)?;
        let places = counts.flatnonzero()?;
        Ok(Some((places.add(least as i32)?.astype(self.dtype())?, counts.take(places, None)?)))
    }

    /// Counts or weighs these integers, which all lie in the `bins` from `least` on.
    fn count_from(&self, least: i32, bins: usize, weights: Option<&NDArray>) -> Result<NDArray> {
        let (values, converter) = (self.ascontiguousarray()?, Converter::new(self.dtype(), DType::Int32));
        let elements = values.elements();
        self.tally(bins, weights, &|first, places, len| {
            converter.run(elements, first, cast_slice_mut(&mut places[..len]));
            if least != 0 {
                let shifted = |four: &mut [u32; 4]| *four = (u32x4::from_array(*four) - least as u32).to_array();
                places.as_chunks_mut().0.iter_mut().for_each(shifted);
            }
        })
    }

    /// The counts of the values in each bin, and the bins' edges. Other values, and NaN, are left out.
    ///
    /// Counts are `int32`, or with `weights` their sums in their dtype. `density` scales them to an integral of 1.
    pub fn histogram(&self, bins: Bins, weights: Option<&NDArray>, density: bool) -> Result<(NDArray, NDArray)> {
        named("histogram", || {
            let (edges, is_even) = match bins {
                Bins::Even(count, range) => (self.even_edges(count, range)?, true),
                Bins::Edges(edges) => (edges.copy()?, false),
            };
            ensure!(edges.ndim() == 1 && edges.size() > 0, Shape, "the edges have shape {:?}", edges.shape());
            let bounds = edges.contiguous_as(DType::Float64, Order::C)?;
            let (bounds, count) = (bounds.elements::<f64>(), edges.size() - 1);
            if is_even {
                let rise = bounds.is_sorted_by(|a, b| a < b);
                ensure!(rise, Argument, "cannot cut the range into {count} bins of {}", edges.dtype());
            }
            ensure!(bounds.is_sorted(), Argument, "the edges must not fall or be NaN");

            let counts = self.count_between(bounds, weights)?;
            let counts = if density {
                let widths = edges.diff(1, 0, Operand::NONE, Operand::NONE)?.astype(DType::Float64)?;
                counts.divide(widths)?.divide(counts.sum(..)?)?
            } else {
                counts.astype(weights.map_or(DType::Int32, NDArray::dtype))?
            };
            Ok((counts, edges))
        })
    }

    /// Counts or weighs the values between each of `edges` and the next.
    fn count_between(&self, edges: &[f64], weights: Option<&NDArray>) -> Result<NDArray> {
        let (spacing, count) = (Spacing::of(edges), edges.len() - 1);
        // The last bin holds its upper edge, so the next number ends it. A search puts NaN after infinity.
        let mut limits = try_filled(count + 1, 0.0)?;
        limits.copy_from_slice(edges);
        limits[count] = if edges[count] == f64::INFINITY { f64::NAN } else { edges[count].next_up() };
        let searches = if spacing.is_some() { 0 } else { self.size() };
        let sorted = Sorted::<i64>::new(Coding::comparing(DType::Float64, false), cast_slice(&limits), searches)?;
        let (values, converter) = (self.ascontiguousarray()?, Converter::new(self.dtype(), DType::Float64));
        let elements = values.elements();
        // A value's place is the number of limits that it reaches, so those outside have a bin at each end.
        let with_outer = self.tally(count + 2, weights, &|first, places, len| {
            let mut values = [0.0; BATCH];
            converter.run(elements, first, cast_slice_mut(&mut values[..len]));
            match spacing {
                Some(spacing) => spacing.place(&limits, &values[..len.next_multiple_of(4)], places),
                None => sorted.search(cast_slice(&values), true, &mut places[..len], 1),
            }
        })?;
        with_outer.section(0, 1..count + 1)
    }

    /// The least and the greatest value, if there are any.
    fn range(&self) -> Result<Option<(f64, f64)>> {
        let of_values = || Ok((self.min(..)?.item()?.to_f64(), self.max(..)?.item()?.to_f64()));
        (self.size() > 0).then(of_values).transpose()
    }

    fn even_edges(&self, count: usize, range: Option<(f64, f64)>) -> Result<NDArray> {
        ensure!((1..MAX_SIZE).contains(&count), Argument, "the number of bins is {count}");
        let dtype = self.dtype().float_or_double();
        let of_values = if range.is_none() { self.range()? } else { None };
        let (mut low, mut high) = range.or(of_values).unwrap_or((0.0, 1.0));
        let source = if range.is_some() { "the range" } else { "the range of the values" };
        ensure!(low.is_finite() && high.is_finite(), Argument, "{source} is not finite");
        ensure!(low <= high, Argument, "the range falls");
        if low == high {
            (low, high) = (low - 0.5, high + 0.5);
        }
        if of_values.is_none() || dtype == DType::Float64 {
            return NDArray::linspace(low, high, count + 1, true, dtype);
        }
        // NumPy spaces these in the values' own dtype, and a value on an edge has to land in the same bin.
        let step = NDArray::full(&[], high, dtype, Order::C)?.subtract(low)?.divide(count as f64)?;
        let edges = NDArray::arange(0, count as i32 + 1, 1, DType::Int32)?.astype(dtype)?.multiply(step)?.add(low)?;
        edges.set_item(-1, high).map(|()| edges)
    }

    /// Counts or weighs each element into the one of `bins` that `place` gives it.
    ///
    /// `place` gets the number of a batch's first element, in C order, room for the places, and the batch's length.
    fn tally(&self, bins: usize, weights: Option<&NDArray>, place: &Placing<'_>) -> Result<NDArray> {
        if let Some(shape) = weights.map(NDArray::shape) {
            ensure!(
                shape == self.shape(),
                Shape,
                "the weights have shape {shape:?}, and the values {:?}",
                self.shape()
            );
        }
        let (len, dtype) = (self.size(), if weights.is_some() { DType::Float64 } else { DType::Int32 });
        // The parts do not depend on the threads, so neither do sums of weights.
        let parts = (len / PART.max(bins.saturating_mul(8))).clamp(1, MAX_PARTS);
        let (part_len, tables) = (len.div_ceil(parts), NDArray::zeros(&[parts, bins], dtype, Order::C)?);
        let weights = weights.map(NDArray::ascontiguousarray).transpose()?;
        let weights = weights.as_ref().map(|array| (array.elements(), Converter::new(array.dtype(), DType::Float64)));
        // SAFETY: nothing else knows the new buffer.
        let (bytes, threads) = (unsafe { tables.storage_mut::<u8>() }, parallel::threads_for(len as u64 * COST));
        parallel::for_each_chunk(bytes, bins.max(1) * dtype.itemsize(), threads, |part, table| {
            let (mut places, mut amounts, end) = ([0; BATCH], [0.0; BATCH], len.min((part + 1) * part_len));
            for first in (part * part_len..end).step_by(BATCH) {
                let len = BATCH.min(end - first);
                place(first, &mut places, len);
                let places = &places[..len];
                if let Some((weights, converter)) = &weights {
                    converter.run(weights, first, cast_slice_mut(&mut amounts[..places.len()]));
                    add_to_bins::<f64>(cast_slice_mut(table), places, |index| amounts[index % BATCH]);
                } else {
                    add_to_bins::<i32>(cast_slice_mut(table), places, |_| 1);
                }
            }
        });
        if parts == 1 { tables.reshaped(&[bins], Order::C) } else { tables.sum(super::Reduce::over(0).dtype(dtype)) }
    }
}
