//! Indices as users give them, checked and turned into `int32` positions from the start of an axis.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result, ensure, fault};
use crate::layout::Order;
use crate::parallel;

const CHUNK_LEN: usize = 16 * 1024;

/// What becomes of an index that is out of range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IndexMode {
    /// It is an error. Negative indices count from the end.
    #[default]
    Raise,
    /// It wraps round.
    Wrap,
    /// It goes to the nearer end, so every negative index means 0.
    Clip,
}

/// The first place in `values` where `is_bad` holds. A chunk is tested without branches, and searched only if need be.
fn find<T: Pod + Sync>(values: &[T], is_bad: impl Fn(T) -> bool + Sync) -> Option<usize> {
    let first = AtomicUsize::new(usize::MAX);
    let threads = parallel::threads_for(size_of_val(values) as u64);
    parallel::for_each(values.len().div_ceil(CHUNK_LEN), threads, |chunk| {
        let start = chunk * CHUNK_LEN;
        let values = &values[start..values.len().min(start + CHUNK_LEN)];
        if values.iter().fold(false, |any, &value| any | is_bad(value)) {
            first.fetch_min(start + values.iter().take_while(|&&value| !is_bad(value)).count(), Relaxed);
        }
    });
    Some(first.into_inner()).filter(|&place| place < values.len())
}

/// Indices or counts as contiguous `int64`, saturated. Floats have to be whole.
pub(crate) fn whole_numbers(numbers: &NDArray) -> Result<NDArray> {
    let dtype = numbers.dtype();
    ensure!(
        dtype != DType::Bool,
        DType,
        "indices and counts are whole numbers, not bool: a mask goes to extract or compress"
    );
    if dtype.is_float() {
        let floats = numbers.contiguous_as(DType::Float64, Order::C)?;
        if let Some(place) = find(floats.elements(), |value: f64| value - value.trunc() != 0.0) {
            return Err(fault!(Argument, "indices and counts are whole numbers, but the one at {place} is not"));
        }
    }
    let limited = if dtype == DType::UInt64 { numbers.minimum(i64::MAX)? } else { numbers.clone() };
    limited.contiguous_as(DType::Int64, Order::C)
}

/// A contiguous `int32` array like `indices`, whose every element is at least 0 and below `extent`.
///
/// It may be `indices` itself. `axis` is for the error, and is `None` for a flattened array.
pub(super) fn positions(indices: &NDArray, extent: usize, axis: Option<usize>, mode: IndexMode) -> Result<NDArray> {
    if indices.dtype().is_integer() && indices.itemsize() <= 4 {
        let narrow = indices.contiguous_as(DType::Int32, Order::C)?;
        if find(narrow.elements(), |index: u32| index >= extent as u32).is_none() {
            return Ok(narrow);
        }
    }
    let wide = whole_numbers(indices)?;
    let (values, len): (&[i64], i64) = (wide.elements(), extent as i64);
    if (mode == IndexMode::Raise || extent == 0)
        && let Some(place) = find(values, |index| index < -len || index >= len)
    {
        return Err(out_of_range(indices.item_at(place as isize)?, values[place], extent, axis));
    }
    NDArray::build(indices.shape(), DType::Int32, |positions: &mut [i32]| {
        let threads = parallel::threads_for(values.len() as u64 * 16);
        parallel::for_each_chunk(positions, CHUNK_LEN, threads, |chunk, positions| {
            let pairs = positions.iter_mut().zip(&values[chunk * CHUNK_LEN..]);
            match mode {
                IndexMode::Raise => {
                    pairs.for_each(|(position, &index)| *position = (index + (index >> 63 & len)) as i32)
                }
                IndexMode::Wrap => pairs.for_each(|(position, &index)| *position = index.rem_euclid(len) as i32),
                IndexMode::Clip => pairs.for_each(|(position, &index)| *position = index.min(len - 1).max(0) as i32),
            }
        });
        Ok(())
    })
}

#[cold]
fn out_of_range(given: Scalar, saturated: i64, extent: usize, axis: Option<usize>) -> Error {
    let index = if let Scalar::Int(exact) = given { exact } else { saturated.into() };
    match axis {
        Some(axis) => fault!(Index, "index {index} is out of range for axis {axis} of size {extent}"),
        None => fault!(Index, "index {index} is out of range for {extent} elements"),
    }
}
