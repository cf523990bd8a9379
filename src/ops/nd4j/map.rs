//! A function of the caller's, applied to each element.

use crate::array::NDArray;
use crate::dtype::{DType, Element};
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, Order, broadcast_shapes, check_stretches};
use crate::ops::destination::check_out;

/// The shape of the result of a map over `shapes`, once it is sure that `out` can take that as `dtype`.
pub(crate) fn mapped_shape(
    shapes: &mut dyn Iterator<Item = &[usize]>,
    dtype: DType,
    out: Option<&NDArray>,
) -> Result<Dims<usize>> {
    let first = shapes.next().map(Dims::from_slice);
    ensure!(first.is_some(), Argument, "needs at least one array");
    let mut shape = first.unwrap_or_default();
    for other in shapes {
        shape = broadcast_shapes(&shape, other)?;
    }
    let Some(out) = out else { return Ok(shape) };
    check_stretches(&shape, out.shape())?;
    check_out(out, out.shape(), dtype).map(|()| Dims::from_slice(out.shape()))
}

impl NDArray {
    /// Calls `function` with the values at each place of `arrays`, which broadcast together, and with the number
    /// of that place. The calls come in C order, on this thread.
    ///
    /// The values are cast to `T` and copied before the first call, and `out` is written after the last, so
    /// `function` may use any of the arrays.
    ///
    /// ```
    /// use ndlane::NDArray;
    ///
    /// let (a, b) = (NDArray::from_slice(&[1, 2, 3], &[3])?, NDArray::from_slice(&[0.5], &[])?);
    /// let mapped = NDArray::map([&a, &b], None, |[a, b]: [f64; 2], index| a * b + index as f64)?;
    /// assert_eq!(mapped.to_vec::<f64>()?, [0.5, 2.0, 3.5]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn map<T: Element, U: Element, const N: usize>(
        arrays: [&NDArray; N],
        out: Option<&NDArray>,
        mut function: impl FnMut([T; N], usize) -> U,
    ) -> Result<NDArray> {
        named("map", || {
            let shape = mapped_shape(&mut arrays.iter().map(|array| array.shape()), U::DTYPE, out)?;
            let result = NDArray::unwritten(&shape, U::DTYPE, Order::C)?;
            let inputs = arrays.iter().map(|array| array.broadcast_to(&shape)?.to_vec::<T>());
            let inputs = inputs.collect::<Result<Vec<_>>>()?;
            // SAFETY: nothing else knows the new buffer.
            let bytes: &mut [u8] = unsafe { result.storage_mut() };
            for (index, element) in bytes.chunks_exact_mut(size_of::<U>()).enumerate() {
                let value = function(std::array::from_fn(|input| inputs[input][index]), index);
                element.copy_from_slice(bytemuck::bytes_of(&value));
            }
            match out {
                Some(out) => out.assign(result).map(|()| out.clone()),
                None => Ok(result),
            }
        })
    }
}
