//! New arrays.

use super::operand::Operand;
use crate::array::NDArray;
use crate::buffer::{Buffer, is_host_slow};
use crate::dtype::{DType, Element, Scalar};
use crate::error::{Result, ensure, fault, named};
use crate::layout::{Layout, MAX_SIZE, Order, checked_size};
use crate::parallel;
use crate::simd::unrolled;

/// The fewest bytes of zeros that repay the engine, where the host fills slowly.
const FILLED_FROM: u64 = 64 * 1024;

impl NDArray {
    /// A copy of `values`, read in C order, with `shape`.
    pub fn from_slice<T: Element>(values: &[T], shape: &[usize]) -> Result<NDArray> {
        named("array", || {
            ensure!(checked_size(shape)? == values.len(), Shape, "{} values do not fill shape {shape:?}", values.len());
            Self::from_bytes(bytemuck::cast_slice(values), shape, T::DTYPE, Order::C)
        })
    }

    /// A copy of little-endian `bytes`, read in `order`, with `shape`.
    pub fn from_bytes(bytes: &[u8], shape: &[usize], dtype: DType, order: Order) -> Result<NDArray> {
        named("fromBytes", || {
            let (needed, given) = (checked_size(shape)? as u64 * dtype.itemsize() as u64, bytes.len());
            ensure!(needed == given as u64, Shape, "shape {shape:?} of {dtype} takes {needed} bytes, not {given}");
            let array = Self::unwritten(shape, dtype, order)?;
            // SAFETY: nothing else knows the new buffer.
            unsafe { array.storage_mut() }.copy_from_slice(bytes);
            Ok(array)
        })
    }

    /// An array of zeros.
    pub fn zeros(shape: &[usize], dtype: DType, order: Order) -> Result<NDArray> {
        named("zeros", || {
            let layout = Layout::contiguous(shape, order)?;
            let bytes = layout.size() as u64 * dtype.itemsize() as u64;
            if bytes >= FILLED_FROM && is_host_slow() {
                return Self::full(shape, 0, dtype, order);
            }
            let buffer = Buffer::zeroed(bytes)?;
            Ok(Self::from_parts(buffer, layout, dtype, true))
        })
    }

    /// An array of ones.
    pub fn ones(shape: &[usize], dtype: DType, order: Order) -> Result<NDArray> {
        named("ones", || Self::full(shape, 1, dtype, order))
    }

    /// An array of `value`, which is a plain value or an array that broadcasts to `shape`.
    pub fn full(shape: &[usize], value: impl Into<Operand>, dtype: DType, order: Order) -> Result<NDArray> {
        named("full", || {
            let array = Self::unwritten(shape, dtype, order)?;
            array.assign(value).map(|()| array)
        })
    }

    /// The values from `start` up to, but without, `stop`, in steps of `step`.
    pub fn arange(
        start: impl Into<Scalar>,
        stop: impl Into<Scalar>,
        step: impl Into<Scalar>,
        dtype: DType,
    ) -> Result<NDArray> {
        named("arange", || range([start.into(), stop.into(), step.into()], dtype))
    }

    /// `count` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint` is set.
    pub fn linspace(start: f64, stop: f64, count: usize, endpoint: bool, dtype: DType) -> Result<NDArray> {
        named("linspace", || {
            let intervals = count.saturating_sub(endpoint.into()).max(1) as f64;
            let (span, step) = (stop - start, (stop - start) / intervals);
            let values = if step == 0.0 {
                // The step may have underflowed.
                tabulate(count, DType::Float64, |index| f64::from(index) / intervals * span + start)?
            } else {
                tabulate(count, DType::Float64, |index| f64::from(index) * step + start)?
            };
            if endpoint && count > 1 {
                values.write(count - 1, stop.into());
            }
            (if dtype.is_integer() { values.floor()? } else { values }).contiguous_as(dtype, Order::C)
        })
    }
}

/// A vector of `dtype`, whose elements are the `T`s that `value_at` gives.
pub(crate) fn tabulate<T: bytemuck::Pod + Send>(
    count: usize,
    dtype: DType,
    value_at: impl Fn(i32) -> T + Sync,
) -> Result<NDArray> {
    const CHUNK_LEN: usize = 8192;
    NDArray::build(&[count], dtype, |values: &mut [T]| {
        let threads = parallel::threads_for(count as u64 * 12);
        parallel::for_each_chunk(values, CHUNK_LEN, threads, |chunk, values| {
            let first = (chunk * CHUNK_LEN) as i32;
            let (groups, rest) = values.as_chunks_mut::<8>();
            let rest_start = first + 8 * groups.len() as i32;
            for (start, group) in (first..).step_by(8).zip(groups) {
                *group = unrolled(|lane| value_at(start + lane as i32));
            }
            rest.iter_mut().zip(rest_start..).for_each(|(value, index)| *value = value_at(index));
        });
        Ok(())
    })
}

fn range(bounds: [Scalar; 3], dtype: DType) -> Result<NDArray> {
    let [start, stop, step] = bounds.map(Scalar::to_f64);
    ensure!(step != 0.0, Argument, "the step is 0");
    let (count, second) = match bounds {
        [Scalar::Int(start), Scalar::Int(stop), Scalar::Int(step)] => {
            let steps = Scalar::Int(stop.saturating_sub(start)).to_f64() / Scalar::Int(step).to_f64();
            (steps.ceil(), Scalar::Int(start.saturating_add(step)))
        }
        _ => (((stop - start) / step).ceil(), Scalar::Float(start + step)),
    };
    if count.is_nan() || count > MAX_SIZE as f64 {
        return Err(fault!(Shape, "the range has no end, or more than the limit of {MAX_SIZE} elements"));
    }
    let count = count as usize;
    ensure!(dtype != DType::Bool || count <= 2, DType, "a range of bool has at most 2 elements, not {count}");
    [bounds[0], second].iter().take(count).try_for_each(|value| value.check_fits(dtype))?;
    // As in NumPy, the first two elements, once cast, set the step.
    let [first, second] = [bounds[0], second].map(|value| value.cast(dtype));
    let values = match (first, second, dtype.computed_as()) {
        (Scalar::Float(first), Scalar::Float(second), DType::Float32) => {
            let (first, step) = (first as f32, second as f32 - first as f32);
            tabulate(count, DType::Float32, |index| first + index as f32 * step)?
        }
        (Scalar::Float(first), Scalar::Float(second), _) => {
            tabulate(count, dtype, |index| first + f64::from(index) * (second - first))?
        }
        _ => {
            let [first, second] = [first, second].map(|value| value.to_bits(DType::Int64));
            let value_at = |index: i32| first.wrapping_add(second.wrapping_sub(first).wrapping_mul(index as u64));
            match dtype.itemsize() {
                8 => tabulate(count, dtype, value_at)?,
                _ => tabulate(count, DType::Int32, |index| value_at(index) as u32)?,
            }
        }
    };
    [first, second].into_iter().take(count).enumerate().for_each(|(index, value)| values.write(index, value));
    values.contiguous_as(dtype, Order::C)
}
