//! What comes from ND4J. `cases` has one test for each case of its `NDArrayTest2`.

mod bias;
mod cases;
mod descriptors;
mod fills;
mod matching;
mod operators;
mod printing;
mod shape;
mod stats;

use ndlane::{DType, ErrorKind, NDArray, Order, Result};

use crate::support::{layouts, sliced, values};

/// The `values` as `dtype`, laid in memory as they come.
fn array<T: Into<f64> + Copy>(shape: &[usize], dtype: DType, order: Order, values: &[T]) -> NDArray {
    let values: Vec<f64> = values.iter().map(|&value| value.into()).collect();
    let doubles = NDArray::from_bytes(bytemuck::cast_slice(&values), shape, DType::Float64, order).unwrap();
    doubles.copy_as(dtype, order).unwrap()
}

fn doubles<T: Into<f64> + Copy>(shape: &[usize], values: &[T]) -> NDArray {
    array(shape, DType::Float64, Order::C, values)
}

/// 1, 2, 3 and so on, in C order whatever the layout.
fn counting(shape: &[usize], dtype: DType, order: Order) -> NDArray {
    let array = NDArray::zeros(shape, dtype, order).unwrap();
    array.fill_linspace(1, 1).unwrap();
    array
}

#[track_caller]
fn assert_holds<T: Into<f64> + Copy>(array: &NDArray, shape: &[usize], expected: &[T]) {
    assert_eq!(array.shape(), shape);
    assert_eq!(values(array), expected.iter().map(|&value| value.into()).collect::<Vec<f64>>());
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, operation: &str) {
    let error = result.unwrap_err();
    assert_eq!((error.kind(), error.operation()), (kind, operation), "{error}");
}
