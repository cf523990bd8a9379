//! Element-wise operations, casts and reductions of small, plain arrays, for which the frame would cost more than the work.

use std::mem::ManuallyDrop;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::slice;

use wasm_bindgen::prelude::wasm_bindgen;

use super::calls::{elementwise_of, reduction_of};
use crate::buffer::Buffer;
use crate::dtype::{DType, Scalar};
use crate::engine::is_one_tile;
use crate::kernels::cast::{self, Cast};
use crate::kernels::distance::{Metric, small_distance};
use crate::kernels::fold::{self, Ending, Fold};
use crate::kernels::kernel::Rows;
use crate::kernels::{locate, spread, strided};
use crate::ops::Reduction;
use crate::parallel;

/// Applies the call of this `number` to `size` elements at the address `a` and, if it takes two operands, at `b`.
///
/// An address of 0 stands for `scalar`, or as `out` for a new buffer. Returns the handle of that, plus 1 if the result is
/// a mask. Or it returns 1 if `out` has the result, or 0 if the call has to take the frame after all.
#[wasm_bindgen]
pub fn shortcut(number: u32, dtype: usize, size: usize, a: usize, b: usize, scalar: f64, out: usize) -> u32 {
    let (operation, dtype) = (elementwise_of(number), DType::ALL[dtype]);
    let Some((kernel, result_dtype, swaps)) = operation.direct_kernel(dtype) else { return 0 };
    let (addresses @ [a, b], bytes) = (if swaps { [b, a] } else { [a, b] }, size * dtype.itemsize());
    let Some(addresses) = addresses.get(..operation.arity()) else { return 0 };
    let Some(bits) = (if addresses.contains(&0) { weak_bits(scalar, dtype) } else { Some(0) }) else { return 0 };
    if parallel::threads_for(size as u64 * kernel.cost() as u64) > 1 {
        return 0;
    }
    let overlaps_out = |address: usize| address != 0 && (1..bytes).contains(&address.abs_diff(out));
    let (target, answer) = if out == 0 {
        let Some((start, handle)) = handed_out(size * result_dtype.itemsize()) else { return 0 };
        (start, handle + u32::from(result_dtype == DType::Bool))
    } else if result_dtype != dtype || overlaps_out(a) || overlaps_out(b) {
        return 0;
    } else {
        (with_exposed_provenance_mut(out), 1)
    };
    let operand = |address: usize| match address {
        0 => Rows::repeated(std::ptr::from_ref(&bits).cast(), 0),
        _ => Rows::new(with_exposed_provenance_mut(address), 0),
    };
    // SAFETY: the host holds arrays of `size` adjacent elements of `dtype` at these addresses, and may write `out`. An
    // operand that overlaps the target is it.
    unsafe { kernel.run(&[operand(a), operand(b)][..addresses.len()], Rows::new(target, 0), 1, size) };
    answer
}

/// The bits of `number` as `dtype`, if an array of that keeps its dtype beside it.
#[inline(always)]
fn weak_bits(number: f64, dtype: DType) -> Option<u64> {
    if dtype.is_float() {
        return Some(if dtype == DType::Float32 { (number as f32).to_bits().into() } else { number.to_bits() });
    }
    let whole = i64::from(number as i32);
    let is_whole = (whole as f64).to_bits() == number.to_bits();
    (is_whole && dtype.is_integer() && Scalar::from(whole).fits(dtype)).then_some(whole.cast_unsigned())
}

/// The start and the handle, which is even, of a new buffer that the host is to hold.
#[inline(always)]
fn handed_out(bytes: usize) -> Option<(*mut u8, u32)> {
    let buffer = ManuallyDrop::new(Buffer::unwritten(bytes as u64).ok()?);
    Some((buffer.start(), buffer.handle()))
}

/// Copies `size` elements at `address` from one dtype `to` a new buffer of another. Returns its handle, or 0 if the call
/// has to take the frame.
#[wasm_bindgen]
pub fn shortcut_cast(from: usize, to: usize, size: usize, address: usize) -> u32 {
    let (source, bytes) = (with_exposed_provenance_mut(address), size * DType::ALL[to].itemsize());
    let kernel = match cast::between(DType::ALL[from], DType::ALL[to]) {
        Cast::Same => None,
        Cast::Direct(kernel) => Some(kernel),
        Cast::Through(_) => return 0,
    };
    let work = kernel.map_or(2 * bytes, |kernel| size * kernel.cost());
    if parallel::threads_for(work as u64) > 1 {
        return 0;
    }
    let Some((target, handle)) = handed_out(bytes) else { return 0 };
    // SAFETY: the host holds an array of `size` adjacent elements at this address, and the target is new.
    unsafe {
        match kernel {
            Some(kernel) => kernel.run(&[Rows::new(source, 0)], Rows::new(target, 0), 1, size),
            None => strided::copy_bytes(target, source, bytes),
        }
    }
    handle
}

/// The reduction of this `number`, of all `size` floats at `address`, or NaN if the call has to take the frame.
///
/// They are one tile, so the bits are those of the engine.
#[wasm_bindgen]
pub fn shortcut_reduction(number: u32, dtype: usize, size: usize, address: usize) -> f64 {
    let (reduction, dtype) = (reduction_of(number), DType::ALL[dtype]);
    if !matches!(dtype, DType::Float32 | DType::Float64) || size == 0 {
        return f64::NAN;
    }
    let bits_of = |fold: &dyn Fold| {
        is_one_tile(fold, size).then_some(())?;
        let (mut partial, values) = ([0_u64; 4], Rows::new(with_exposed_provenance_mut(address), 0));
        assert!(fold.partial_size() <= size_of_val(&partial));
        // SAFETY: the host holds an array of `size` adjacent elements of `dtype` at this address.
        unsafe { fold.along_rows(partial.as_mut_ptr().cast(), values, 1, size, 0) };
        Some(partial[0])
    };
    let (fold, divisor) = match reduction {
        Reduction::Sum => (fold::sum(dtype), 1),
        Reduction::Mean => (fold::sum(dtype), size),
        Reduction::Norm => (fold::sum_of_squares(dtype), 1),
        Reduction::Min => (fold::minimum(dtype), 1),
        Reduction::Max => (fold::maximum(dtype), 1),
        Reduction::Var | Reduction::Std => (spread::squares(dtype), size),
        Reduction::Argmin | Reduction::Argmax => {
            let bits = locate::with_fold(dtype, reduction == Reduction::Argmax, &mut |fold| bits_of(fold));
            return bits.map_or(f64::NAN, |bits| (bits as u32).into());
        }
        _ => return f64::NAN,
    };
    let ending = Ending::new(divisor as f64, matches!(reduction, Reduction::Norm | Reduction::Std), dtype);
    bits_of(fold).map_or(f64::NAN, |bits| ending.of_one(bits))
}

/// The product of the two vectors of `size` floats at `a` and `b`, or NaN if the call has to take the frame.
#[wasm_bindgen]
pub fn shortcut_dot(dtype: usize, size: usize, a: usize, b: usize) -> f64 {
    // SAFETY: the host holds arrays of `size` adjacent elements of `dtype` at these addresses.
    let bytes = |address| unsafe {
        slice::from_raw_parts(with_exposed_provenance(address), size * DType::ALL[dtype].itemsize())
    };
    small_distance(Metric::Dot, DType::ALL[dtype], bytes(a), bytes(b)).unwrap_or(f64::NAN)
}
