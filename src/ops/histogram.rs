//! Counting values into bins.

use bytemuck::cast_slice_mut;

use super::operand::Operand;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::{Result, ensure, named};
use crate::kernels::convert::Converter;
use crate::kernels::math::double::ROUNDER;
use crate::layout::{MAX_SIZE, Order};
use crate::ops::index::whole_numbers;
use crate::parallel;

/// The values that are given their bins at a time.
const BATCH: usize = 512;
/// The fewest values that get a table of their own, and the most tables.
const PART: usize = 1 << 14;
const MAX_PARTS: usize = 16;
/// The work of counting a value, in the units of [`parallel::threads_for`].
const COST: u64 = 40;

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
            let (values, converter) = (values.ascontiguousarray()?, Converter::new(values.dtype(), DType::Int32));
            let elements = values.elements();
            self.tally(minlength.max((greatest + 1.0) as usize), weights, &|first, places| {
                converter.run(elements, first, cast_slice_mut(places));
            })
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

            let (values, converter) = (self.ascontiguousarray()?, Converter::new(self.dtype(), DType::Float64));
            let elements = values.elements();
            let counts = self.tally(count, weights, &|first, places| {
                let values = &mut [0.0; BATCH][..places.len()];
                converter.run(elements, first, cast_slice_mut(values));
                if is_even { place_evenly(values, bounds, places) } else { place_by_search(values, bounds, places) }
            })?;
            let counts = if density {
                let widths = edges.diff(1, 0, Operand::NONE, Operand::NONE)?.astype(DType::Float64)?;
                counts.divide(widths)?.divide(counts.sum(..)?)?
            } else {
                counts.contiguous_as(weights.map_or(DType::Int32, NDArray::dtype), Order::C)?
            };
            Ok((counts, edges))
        })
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

    /// Counts or weighs each element into the one of `bins` that `place` gives it, if that is one.
    ///
    /// `place` gets the number of a batch's first element, in C order.
    fn tally(
        &self,
        bins: usize,
        weights: Option<&NDArray>,
        place: &(dyn Fn(usize, &mut [u32]) + Sync),
    ) -> Result<NDArray> {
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
                let places = &mut places[..BATCH.min(end - first)];
                place(first, places);
                if let Some((weights, converter)) = &weights {
                    converter.run(weights, first, cast_slice_mut(&mut amounts[..places.len()]));
                    add_to_bins::<f64>(cast_slice_mut(table), places, amounts.iter().copied());
                } else {
                    add_to_bins::<i32>(cast_slice_mut(table), places, std::iter::repeat(1));
                }
            }
        });
        if parts == 1 { tables.reshaped(&[bins], Order::C) } else { tables.sum(super::Reduce::over(0).dtype(dtype)) }
    }
}

#[inline(always)]
fn add_to_bins<T: std::ops::AddAssign>(table: &mut [T], places: &[u32], amounts: impl Iterator<Item = T>) {
    for (&place, amount) in places.iter().zip(amounts) {
        if let Some(bin) = table.get_mut(place as usize) {
            *bin += amount;
        }
    }
}

/// The bin of `value`, or a number past the last.
#[inline(always)]
fn search_bins(value: f64, edges: &[f64]) -> u32 {
    let count = edges.len() - 1;
    let place = edges[..count].partition_point(|&edge| edge <= value).wrapping_sub(1);
    if value <= edges[count] { place as u32 } else { u32::MAX }
}

#[inline(never)]
fn place_by_search(values: &[f64], edges: &[f64], places: &mut [u32]) {
    places.iter_mut().zip(values).for_each(|(place, &value)| *place = search_bins(value, edges));
}

/// Estimates the bins. The edges have the last word, as they are rounded.
fn place_evenly(values: &[f64], edges: &[f64], places: &mut [u32]) {
    let (low, high) = (edges[0], edges[edges.len() - 1]);
    let scale = (edges.len() - 1) as f64 / (high - low);
    for (place, &value) in places.iter_mut().zip(values) {
        *place = ((value - low) * scale - 0.5 + ROUNDER).to_bits() as u32;
        match edges.get(*place as usize..) {
            Some(&[lower, upper, ..]) if (lower <= value) & (value < upper) => {}
            _ if (low..=high).contains(&value) => *place = search_bins(value, edges),
            _ => *place = u32::MAX,
        }
    }
}
