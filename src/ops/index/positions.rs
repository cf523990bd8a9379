//! Indices as users give them, checked and turned into `int32` positions from the start of an axis.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::array::NDArray;
use crate::dtype::{DType, Integer, Scalar};
use crate::engine::Program;
use crate::error::{Error, Result, ensure, fault};
use crate::kernels::elementwise::{arithmetic, division};
use crate::layout::Order;
use crate::ops::destination::store;
use crate::parallel;
use crate::simd::{Vector, f64x2, i64x2, u32x4, written_out};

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

/// The first place in `values` that `is_bad` masks. A chunk is tested without branches, and searched only if need be.
fn find<V: Vector>(values: &[V::Lane], is_bad: impl Fn(V) -> V + Sync) -> Option<usize> {
    let first = AtomicUsize::new(usize::MAX);
    let threads = parallel::threads_for(size_of_val(values) as u64);
    parallel::for_each(values.len().div_ceil(CHUNK_LEN), threads, |chunk| {
        let start = chunk * CHUNK_LEN;
        let values = &values[start..values.len().min(start + CHUNK_LEN)];
        let ((groups, rest), mut any) = (values.as_chunks::<8>(), V::zeroed());
        for group in groups {
            written_out!(for part in ..8 / V::LANES => { any = any | is_bad(V::load(&group[part * V::LANES..])) });
        }
        let clean = if any.first_set().is_some() { 0 } else { values.len() - rest.len() };
        if let Some(place) = values[clean..].iter().position(|&value| is_bad(V::splat(value)).first_set().is_some()) {
            first.fetch_min(start + clean + place, Relaxed);
        }
    });
    Some(first.into_inner()).filter(|&place| place < values.len())
}

/// The place of the first of `values` that is below `least` or above `greatest`.
pub(crate) fn find_outside(values: &[i64], least: i64, greatest: i64) -> Option<usize> {
    find(values, |x: i64x2| x.less(i64x2::splat(least)) | i64x2::splat(greatest).less(x))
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
        if let Some(place) = find(floats.elements(), |x: f64x2| !(x - x.trunc()).equal(f64x2::ZERO)) {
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
        let always_fits = indices.dtype() == DType::UInt8 && extent > u8::MAX.into();
        if always_fits
            || find(narrow.elements(), |index: u32x4| u32x4::splat(extent as u32).less_equal(index)).is_none()
        {
            return Ok(narrow);
        }
    }
    let wide = whole_numbers(indices)?;
    let (values, len): (&[i64], i64) = (wide.elements(), extent as i64);
    if (mode == IndexMode::Raise || extent == 0)
        && let Some(place) = find_outside(values, -len, len - 1)
    {
        return Err(out_of_range(indices.item_at(place as isize)?, values[place], extent, axis));
    }
    let mut program = Program::default();
    let index = program.input(wide);
    let [zero, last, len] = [0, len - 1, len].map(|number| program.constant(number, DType::Int64));
    let position = match mode {
        IndexMode::Raise => {
            // Without its sign, a negative index is the greater of the two.
            let index = program.cast(index, DType::UInt32);
            let from_end = program.apply(arithmetic::add, &[index, len], DType::UInt32);
            program.apply(arithmetic::minimum, &[index, from_end], DType::UInt32)
        }
        IndexMode::Wrap => program.apply(division::remainder, &[index, len], DType::Int64),
        IndexMode::Clip => program.apply(arithmetic::clip, &[index, zero, last], DType::Int64),
    };
    let position = program.cast(position, DType::Int32);
    store(&mut program, position, indices.shape(), None)
}

#[cold]
fn out_of_range(given: Scalar, saturated: i64, extent: usize, axis: Option<usize>) -> Error {
    let index = Integer(if let Scalar::Int(exact) = given { exact } else { saturated.into() });
    match axis {
        Some(axis) => fault!(Index, "index {index} is out of range for axis {axis} of size {extent}"),
        None => fault!(Index, "index {index} is out of range for {extent} elements"),
    }
}
