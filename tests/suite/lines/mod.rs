//! Operations on whole lines, against plain loops over each line.

mod counting;
mod networks;
mod order;
mod running;

use ndlane::{DType, NDArray, Order};

use crate::support::{sliced, values};

/// Seeded values from `-spread` to `spread`, cast to `dtype`.
fn noise(shape: &[usize], spread: f64, dtype: DType) -> NDArray {
    let size: usize = shape.iter().product();
    let value = |index: usize| {
        let bits = ((index + size) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) as i64) as f64 / i64::MAX as f64 * spread
    };
    array(&(0..size).map(value).collect::<Vec<_>>(), shape, dtype)
}

fn array(values: &[f64], shape: &[usize], dtype: DType) -> NDArray {
    NDArray::from_slice(values, shape).unwrap().astype(dtype).unwrap()
}

fn vector(values: &[f64], dtype: DType) -> NDArray {
    array(values, &[values.len()], dtype)
}

/// Copies of `array` in C order, in F order, and running backwards with gaps along the last axis.
fn layouts(array: &NDArray) -> [NDArray; 3] {
    let mut shape = array.shape().to_vec();
    *shape.last_mut().unwrap() *= 2;
    let sparse = NDArray::zeros(&shape, array.dtype(), Order::C).unwrap();
    let sparse = sliced(&sparse, "..., ::-2");
    sparse.assign(array).unwrap();
    [array.copy().unwrap(), array.copy_as(array.dtype(), Order::F).unwrap(), sparse]
}

/// The values of `array`, line after line along `axis`.
fn by_line(array: &NDArray, axis: isize) -> Vec<f64> {
    values(&array.moveaxis(&[axis], &[-1]).unwrap())
}

/// What `reference` makes of each line along `axis`, in the order of [`by_line`].
fn of_lines(array: &NDArray, axis: isize, reference: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    by_line(array, axis).chunks(array.shape()[axis as usize]).flat_map(reference).collect()
}

/// `tolerance` is relative above 1, and absolute below.
#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (index, (&a, &e)) in actual.iter().zip(expected).enumerate() {
        let is_close = e.is_finite() && (a - e).abs() <= tolerance * e.abs().max(1.0);
        assert!(a == e || a.is_nan() && e.is_nan() || is_close, "{a} is not {e}, at {index} of {}", actual.len());
    }
}

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;
