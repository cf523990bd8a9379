//! New arrays, copies, and single elements.

use super::calls;
use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::layout::{Dims, Order};
use crate::ops::Operand;
use crate::ops::operand::common_dtype;
use crate::wasm::argument::Shape;

calls! {
    "empty" => |shape: Shape, dtype: Option<DType>, order: Option<Order>| {
        NDArray::unwritten(&shape, dtype.unwrap_or(DType::Float64), order.unwrap_or_default())
    };
    "zeros" => |shape: Shape, dtype: Option<DType>, order: Option<Order>| {
        NDArray::zeros(&shape, dtype.unwrap_or(DType::Float64), order.unwrap_or_default())
    };
    "full" => |shape: Shape, value: Operand, dtype: Option<DType>, order: Option<Order>| {
        let dtype = dtype.unwrap_or_else(|| common_dtype([&value]));
        NDArray::full(&shape, value, dtype, order.unwrap_or_default())
    };
    "arange" => |start: Scalar, stop: Scalar, step: Scalar, dtype: DType| NDArray::arange(start, stop, step, dtype);
    "linspace" => |start: f64, stop: f64, num: usize, endpoint: Option<bool>, dtype: Option<DType>| {
        NDArray::linspace(start, stop, num, endpoint.unwrap_or(true), dtype.unwrap_or(DType::Float64))
    };
    "asarray" => |data: Operand, dtype: Option<DType>, order: Option<Order>| {
        let dtype = dtype.unwrap_or_else(|| common_dtype([&data]));
        let array = if order.is_some() && data.as_typed().is_some() { data.into_array()? } else { data.to_array(dtype)? };
        order.map_or_else(|| Ok(array.clone()), |order| array.contiguous_as(dtype, order))
    };
    "astype" => |a: NDArray, dtype: Option<DType>, order: Option<Order>| {
        a.copy_as(dtype.unwrap_or(a.dtype()), order.unwrap_or_default())
    };
    "flatten" => |a: NDArray, order: Option<Order>| a.flatten(order.unwrap_or_default());
    "concatenate" => |arrays: Vec<Operand>, axis: Option<isize>, dtype: Option<DType>| {
        NDArray::concatenate_operands(&arrays, axis, dtype)
    };
    "stack" => |arrays: Vec<Operand>, axis: Option<isize>, dtype: Option<DType>| {
        NDArray::stack_operands(&arrays, axis.unwrap_or(0), dtype)
    };
    "assign" => |a: NDArray, source: Operand| a.assign(source);
    "fill" => |a: NDArray, value: Scalar| a.fill(value);
    "get" => |a: NDArray, index: Dims<isize>| a.get(&index);
    "set" => |a: NDArray, index: Dims<isize>, value: Scalar| a.set(&index, value);
    "item" => |a: NDArray, index: Option<isize>| index.map_or_else(|| a.item(), |index| a.item_at(index));
    "setItem" => |a: NDArray, index: isize, value: Scalar| a.set_item(index, value);
}
