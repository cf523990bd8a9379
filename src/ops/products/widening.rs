//! The way into the dtype that a product is computed in, and the way back.

use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::Program;
use crate::error::Result;
use crate::layout::Order;
use crate::ops::destination::{check_out, store};

/// The bytes in a band that is cast and then used while it is in cache.
const BAND_BYTES: usize = 4 << 20;
/// The least height of a band, and how many times larger it is than the other operand, which each band reads again.
const LEAST_HEIGHT: usize = 32;
const BAND_TO_OTHER: usize = 8;

type Two<'a> = [&'a NDArray; 2];

/// `array` as `computed`. What a view repeats is cast once, and contiguous rows stay so.
pub(super) fn widened(array: NDArray, computed: DType) -> Result<NDArray> {
    if array.dtype() == computed {
        return Ok(array);
    }
    let distinct = array.with_layout(array.layout().without_repeats()?);
    let order = if array.strides().last() == Some(&1) { Order::C } else { array.order() };
    distinct.copy_as(computed, order)?.broadcast_to(array.shape())
}

/// Whether the cast of an `operand` would be no smaller than the `result`.
fn may_take_bands(operand: &NDArray, computed: DType, result: &NDArray) -> bool {
    operand.dtype() != computed && operand.size() >= result.size()
}

/// Gives `write` two operands as `computed`, and the parts of `results` that they lead to.
///
/// A large one that needs a cast goes in bands, and so is never held whole as `computed`. For each operand, `free` has
/// the axis that may be cut, if there is one, and the axis of the results that matches it.
pub(super) fn in_bands(
    operands: Two<'_>,
    free: [Option<[usize; 2]>; 2],
    computed: DType,
    results: Two<'_>,
    write: &dyn Fn(Two<'_>, Two<'_>) -> Result<()>,
) -> Result<()> {
    let side = usize::from(operands[1].size() > operands[0].size());
    let (large, other) = (operands[side], widened(operands[1 - side].clone(), computed)?);
    let write = |band: NDArray, results: Two<'_>| {
        let band = widened(band, computed)?;
        write(if side == 0 { [&band, &other] } else { [&other, &band] }, results)
    };
    let wanted = (BAND_BYTES / computed.itemsize()).max(other.size().saturating_mul(BAND_TO_OTHER));
    let Some([axis, of_results]) =
        free[side].filter(|_| may_take_bands(large, computed, results[0]) && large.size() / 2 > wanted)
    else {
        return write(large.clone(), results);
    };
    let len = large.shape()[axis];
    let height = (wanted / (large.size() / len)).max(1).next_multiple_of(LEAST_HEIGHT);
    for start in (0..len).step_by(height) {
        let part = |array: &NDArray, axis| array.section(axis, start..len.min(start + height));
        write(part(large, axis)?, [&part(results[0], of_results)?, &part(results[1], of_results)?])?;
    }
    Ok(())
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
/// That array is `out` itself, in any layout, where it can be. It cannot for bands, as a later one may yet fail.
pub(super) fn write_widened(
    shape: &[usize],
    [dtype, computed]: [DType; 2],
    out: Option<&NDArray>,
    inputs: &[&NDArray],
    write: &dyn Fn(&NDArray) -> Result<()>,
) -> Result<NDArray> {
    if let Some(out) = out {
        check_out(out, shape, dtype)?;
        let is_apart = |input: &&NDArray| !may_take_bands(input, computed, out) && !input.may_overlap(out);
        if out.dtype() == dtype && dtype == computed && inputs.iter().all(is_apart) {
            return write(out).map(|()| out.clone());
        }
    }
    let result = NDArray::unwritten(shape, computed, Order::C)?;
    write(&result)?;
    narrowed(result, dtype, out)
}
