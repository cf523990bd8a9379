//! The way into the dtype that a product is computed in, and the way back.

use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::Program;
use crate::error::Result;
use crate::layout::Order;
use crate::ops::destination::{check_out, store};
use crate::ops::operand::{Form, Operand};

/// `operand` as `computed`, which holds every value of `dtype`. What a view repeats is cast once.
pub(super) fn widened(operand: Operand, dtype: DType, computed: DType) -> Result<NDArray> {
    let array = match operand.0 {
        Form::Typed(array) => array,
        _ => operand.to_array(dtype)?,
    };
    if array.dtype() == computed {
        return Ok(array);
    }
    let distinct = array.with_layout(array.layout().without_repeats()?);
    distinct.copy_as(computed, array.order())?.broadcast_to(array.shape())
}

/// The new array `result`, rounded to `dtype` and then stored in `out`.
pub(super) fn narrowed(result: NDArray, dtype: DType, out: Option<&NDArray>) -> Result<NDArray> {
    if out.is_none() && result.dtype() == dtype {
        return Ok(result);
    }
    let mut program = Program::default();
    let value = program.input(result.clone());
    let value = program.cast(value, dtype);
    store(&mut program, value, result.shape(), out)
}

/// Has `write` fill an array of `computed` that overlaps none of `inputs`, and gives the result as `dtype`.
///
/// That array is `out` itself, in any layout, where it can be.
pub(super) fn write_widened(
    shape: &[usize],
    [dtype, computed]: [DType; 2],
    out: Option<&NDArray>,
    inputs: &[&NDArray],
    write: &dyn Fn(&NDArray) -> Result<()>,
) -> Result<NDArray> {
    if let Some(out) = out {
        check_out(out, shape, dtype)?;
        if out.dtype() == dtype && dtype == computed && !inputs.iter().any(|input| input.may_overlap(out)) {
            return write(out).map(|()| out.clone());
        }
    }
    let result = NDArray::unwritten(shape, computed, Order::C)?;
    write(&result)?;
    narrowed(result, dtype, out)
}
