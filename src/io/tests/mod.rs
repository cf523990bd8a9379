#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod npy;
mod npz;
mod safetensors;
mod stream;

use crate::{DType, ErrorKind, NDArray, Order, Result};

/// An array whose bytes all differ from their neighbours.
fn sample(shape: &[usize], dtype: DType) -> NDArray {
    let period = if dtype == DType::Bool { 2 } else { 251 };
    let bytes: Vec<u8> = (0..shape.iter().product::<usize>() * dtype.itemsize()).map(|i| (i % period) as u8).collect();
    NDArray::from_bytes(&bytes, shape, dtype, Order::C).unwrap()
}

/// A `.npy` file of version 1.0 with the header as given.
fn npy_file(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn plain_npy(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    npy_file(&format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n"), data)
}

#[track_caller]
fn assert_same(actual: &NDArray, expected: &NDArray) {
    assert_eq!((actual.dtype(), actual.shape()), (expected.dtype(), expected.shape()));
    assert!(actual.tobytes(Order::C).unwrap() == expected.tobytes(Order::C).unwrap(), "{actual:?} has other values");
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Format && error.cause().contains(cause), "{:?}: {error}", error.kind());
}

fn names(arrays: &[(String, NDArray)]) -> Vec<&str> {
    arrays.iter().map(|(name, _)| name.as_str()).collect()
}
