//! Element-wise operations on small, plain arrays, for which the frame would cost more than the work.

use std::mem::ManuallyDrop;
use std::ptr::with_exposed_provenance_mut;

use wasm_bindgen::prelude::wasm_bindgen;

use super::calls::elementwise_of;
use crate::buffer::Buffer;
use crate::dtype::DType;
use crate::kernels::kernel::Rows;
use crate::parallel;

/// Applies the call of this `number` to `size` elements at the address `a` and, if it takes two operands, at `b`.
///
/// An address of 0 stands for `scalar`. Returns the handle of the result's buffer, or 0 if the call has to take the
/// frame after all.
#[wasm_bindgen]
pub fn shortcut(number: u32, dtype: usize, size: usize, a: usize, b: usize, scalar: f64) -> u32 {
    let (operation, dtype) = (elementwise_of(number), DType::ALL[dtype]);
    let addresses = [a, b];
    let Some(addresses) = addresses.get(..operation.arity()) else { return 0 };
    let Some(kernel) = operation.kernel_within(dtype) else { return 0 };
    if parallel::threads_for(size as u64 * kernel.cost() as u64) > 1 || (addresses.contains(&0) && !dtype.is_float()) {
        return 0;
    }
    let Ok(result) = Buffer::unwritten((size * dtype.itemsize()) as u64) else { return 0 };
    let bits = if dtype == DType::Float32 { (scalar as f32).to_bits().into() } else { scalar.to_bits() };
    let operand = |address: usize| match address {
        0 => Rows::repeated(std::ptr::from_ref(&bits).cast(), 0),
        _ => Rows::new(with_exposed_provenance_mut(address), 0),
    };
    // SAFETY: the host holds arrays of `size` adjacent elements of `dtype` at these addresses, and the result is new.
    unsafe { kernel.run(&[operand(a), operand(b)][..addresses.len()], Rows::new(result.start(), 0), 1, size) };
    ManuallyDrop::new(result).handle()
}
