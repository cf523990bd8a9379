//! Where a result goes: the caller's `out`, or a new array.

use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Program, Value, map};
use crate::error::{Result, ensure};
use crate::layout::Order;

/// Makes sure that `out` can take a result of `shape` and `dtype`.
pub(crate) fn check_out(out: &NDArray, shape: &[usize], dtype: DType) -> Result<()> {
    out.check_writable()?;
    ensure!(out.shape() == shape, Shape, "the result has shape {shape:?}, but the target has {:?}", out.shape());
    dtype.check_stores_in(out.dtype())
}

/// Computes `value` at every element of `shape`, into `out` or a new array.
pub(crate) fn store(program: &mut Program, value: Value, shape: &[usize], out: Option<&NDArray>) -> Result<NDArray> {
    let target = match out {
        Some(out) => check_out(out, shape, value.dtype).map(|()| out.clone())?,
        None => NDArray::unwritten(shape, value.dtype, Order::C)?,
    };
    let value = program.cast(value, target.dtype());
    map(program, value, &target)?;
    Ok(target)
}

/// Has `write` fill a C-contiguous array of `shape` and `dtype` that overlaps none of `inputs`.
///
/// That is `out` itself where it can be, and otherwise a new array, which is then cast into `out` if there is
/// one. `write` does all that can fail before it writes.
pub(crate) fn write_contiguous(
    shape: &[usize],
    dtype: DType,
    out: Option<&NDArray>,
    inputs: &[&NDArray],
    write: &mut dyn FnMut(&NDArray) -> Result<()>,
) -> Result<NDArray> {
    if let Some(out) = out {
        check_out(out, shape, dtype)?;
        if out.dtype() == dtype && out.is_c_contiguous() && !inputs.iter().any(|input| input.may_overlap(out)) {
            return write(out).map(|()| out.clone());
        }
    }
    let result = NDArray::unwritten(shape, dtype, Order::C)?;
    write(&result)?;
    match out {
        Some(out) => out.assign(result).map(|()| out.clone()),
        None => Ok(result),
    }
}
