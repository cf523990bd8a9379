//! What the suites share.

use ndlane::{NDArray, Order, Padding, Slice};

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

/// The place in an axis of `len` whose value `padding` puts at `place`, unless that gets a constant.
pub fn source_of(padding: &Padding, place: isize, len: isize) -> Option<isize> {
    let fold = |period: isize, turn: isize| place.rem_euclid(period).min(turn - place.rem_euclid(period));
    match padding {
        _ if (0..len).contains(&place) => Some(place),
        Padding::Constant(_) => None,
        Padding::Reflect if len > 1 => Some(fold(2 * len - 2, 2 * len - 2)),
        Padding::Symmetric => Some(fold(2 * len, 2 * len - 1)),
        Padding::Wrap => Some(place.rem_euclid(len)),
        _ => Some(place.clamp(0, len - 1)),
    }
}
