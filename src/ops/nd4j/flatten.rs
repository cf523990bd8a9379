//! Several arrays in one vector.

use crate::array::NDArray;
use crate::error::{Result, named};
use crate::layout::Order;
use crate::ops::join::operands;
use crate::ops::operand::{Form, Operand};

impl NDArray {
    /// All of `arrays` in one new vector, each walked in `order`, as the dtype that they promote to.
    pub fn flatten_all(arrays: &[NDArray], order: Order) -> Result<NDArray> {
        named("flattenAll", || Self::flatten_operands(operands(arrays)?, order))
    }

    pub(crate) fn flatten_operands(mut parts: Vec<Operand>, order: Order) -> Result<NDArray> {
        for part in parts.iter_mut().filter(|_| order == Order::F) {
            if let Form::Typed(array) | Form::List(array, _) = &mut part.0 {
                *array = array.t()?;
            }
        }
        Self::concatenate_operands(&parts, None, None)
    }
}
