//! What the suites share.

use ndlane::{NDArray, Order, Slice};

pub fn sliced(array: &NDArray, spec: &str) -> NDArray {
    array.slice(&Slice::parse(spec).unwrap()).unwrap()
}

pub fn values(array: &NDArray) -> Vec<f64> {
    array.to_vec().unwrap()
}

/// The values of `array` in C order, in F order, and backwards with gaps.
pub fn layouts(array: &NDArray) -> [NDArray; 3] {
    let doubled: Vec<usize> = array.shape().iter().map(|extent| 2 * extent).collect();
    let room = NDArray::zeros(&doubled, array.dtype(), Order::C).unwrap();
    let scattered = room.slice(&vec![Slice::Range { start: None, stop: None, step: -2 }; array.ndim()]).unwrap();
    scattered.assign(array).unwrap();
    [array.copy().unwrap(), array.copy_as(array.dtype(), Order::F).unwrap(), scattered]
}
