//! What the fuzz targets hold of every input, beyond not crashing.

use ndlane::{ErrorKind, NDArray, Order, Result};

/// What was read, unless the file was refused, which must be as a bad file and in a short message.
pub fn accepted<T>(outcome: Result<T>) -> Option<T> {
    outcome
        .inspect_err(|error| assert!(error.kind() == ErrorKind::Format && error.cause().len() < 1000, "{error}"))
        .ok()
}

pub fn assert_same(left: &NDArray, right: &NDArray) {
    assert_eq!((left.dtype(), left.shape()), (right.dtype(), right.shape()));
    assert_eq!(left.tobytes(Order::C), right.tobytes(Order::C));
}

pub fn assert_same_by_name(left: &[(String, NDArray)], right: &[(String, NDArray)]) {
    assert_eq!(left.len(), right.len());
    for (name, array) in left {
        assert_same(array, &right.iter().find(|other| other.0 == *name).expect("a name was lost").1);
    }
}
