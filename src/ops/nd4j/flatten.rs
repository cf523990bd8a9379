//! Several arrays in one vector.

use crate::array::NDArray;
use crate::buffer::try_reserve;
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, MAX_SIZE, Order, contiguous_strides};
use crate::ops::operand::{Operand, common_dtype};

impl NDArray {
    /// All of `arrays` in one new vector, each walked in `order`, as the dtype that they promote to.
    pub fn flatten_all(arrays: impl IntoIterator<Item: Into<Operand>>, order: Order) -> Result<NDArray> {
        named("flattenAll", || {
            let mut operands = Vec::new();
            for array in arrays {
                try_reserve(&mut operands, 1)?;
                operands.push(array.into());
            }
            flatten_operands(operands, order)
        })
    }
}

fn flatten_operands(operands: Vec<Operand>, order: Order) -> Result<NDArray> {
    ensure!(!operands.is_empty(), Argument, "needs at least one array");
    let size: u64 = operands.iter().map(|operand| operand.shape().iter().product::<usize>() as u64).sum();
    ensure!(size <= MAX_SIZE as u64, Shape, "{size} elements are more than the limit of {MAX_SIZE}");
    let vector = NDArray::unwritten(&[size as usize], common_dtype(&operands), Order::C)?;
    let mut start = 0;
    for operand in operands {
        let shape = operand.shape();
        let part = vector.layout().derive(Dims::from_slice(shape), contiguous_strides(shape, order), start)?;
        start += part.size() as i64;
        vector.with_layout(part).assign(operand)?;
    }
    Ok(vector)
}
