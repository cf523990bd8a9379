//! `first_index`, `last_index`, and comparisons of whole arrays.

use ndlane::Condition::{self, *};
use ndlane::{DType, ErrorKind, NDArray, Order};

use super::{assert_holds, assert_refused, doubles, layouts};
use crate::testing::test;

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;

fn ends(array: &NDArray, condition: Condition) -> [i32; 2] {
    [array.first_index(condition, ..), array.last_index(condition, ..)].map(|found| found.unwrap().to_vec().unwrap()[0])
}

#[test]
fn each_condition_finds_what_a_loop_finds() {
    let sample = [NAN, 2.0, -2.0, INF, 0.0, 2.25, -3.0, 1.0, -INF, 2.0, NAN, 3.0];
    let two = 2.into();
    type Predicate = fn(f64) -> bool;
    let conditions: [(Condition, Predicate); 17] = [
        (Equal(two), |x| x == 2.0),
        (NotEqual(two), |x| x != 2.0),
        (Less(two), |x| x < 2.0),
        (LessEqual(two), |x| x <= 2.0),
        (Greater(two), |x| x > 2.0),
        (GreaterEqual(two), |x| x >= 2.0),
        (AbsLess(two), |x| x.abs() < 2.0),
        (AbsLessEqual(two), |x| x.abs() <= 2.0),
        (AbsGreater(two), |x| x.abs() > 2.0),
        (AbsGreaterEqual(two), |x| x.abs() >= 2.0),
        (Near(two, 0.25), |x| (x - 2.0).abs() <= 0.25),
        (Far(two, 0.25), |x| (x - 2.0).abs() > 0.25),
        (Far(NAN.into(), 0.25), |_| false),
        (Nan, f64::is_nan),
        (Infinite, f64::is_infinite),
        (Finite, f64::is_finite),
        (NonFinite, |x| !x.is_finite()),
    ];
    let place = |found: Option<usize>| found.map_or(-1, |place| place as i32);
    for array in layouts(&doubles(&[4, 3], &sample)) {
        for (condition, holds) in conditions {
            let first = |values: &[f64]| place(values.iter().position(|&x| holds(x)));
            let last = |values: &[f64]| place(values.iter().rposition(|&x| holds(x)));
            assert_eq!(ends(&array, condition), [first(&sample), last(&sample)], "{condition:?}");
            let [firsts, lasts] = [array.first_index(condition, 1).unwrap(), array.last_index(condition, -1).unwrap()];
            assert_eq!([firsts.dtype(), lasts.dtype()], [DType::Int32; 2]);
            assert_holds(&firsts, &[4], &sample.chunks(3).map(first).collect::<Vec<_>>());
            assert_holds(&lasts, &[4], &sample.chunks(3).map(last).collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_match_is_found_in_any_slab_of_a_long_array() {
    for array in layouts(&NDArray::zeros(&[3, 7, 1000], DType::UInt8, Order::C).unwrap()) {
        assert_eq!(ends(&array, Equal(1.into())), [-1, -1]);
        for place in [0, 3999, 4000, 6999, 7000, 16_999, 20_999] {
            array.set_item(place, 1).unwrap();
            assert_eq!(ends(&array, Equal(1.into())), [place as i32; 2]);
            array.set_item(place, 0).unwrap();
        }
    }
}

#[test]
fn integers_are_compared_exactly() {
    let (bytes, longs) = (
        NDArray::from_slice(&[5_i8, -128], &[2]).unwrap(),
        NDArray::from_slice(&[i64::MAX - 1, i64::MAX], &[2]).unwrap(),
    );
    assert_eq!(ends(&bytes, AbsGreater(127.into())), [1, 1]);
    assert_eq!(ends(&bytes, Less(1000.into())), [0, 1]);
    assert_eq!(ends(&bytes, Near(5.25.into(), 0.5)), [0, 0]);
    assert_eq!(ends(&longs, Near(i64::MAX.into(), 1e-5)), [1, 1]);
    assert!(!longs.equals(longs.flip(0).unwrap(), 1e-5).unwrap());
}

#[test]
fn nothing_is_found_in_an_empty_array() {
    let empty = doubles(&[2, 0], &[0; 0]);
    assert_eq!(ends(&empty, Finite), [-1, -1]);
    assert_holds(&empty.last_index(Finite, 1).unwrap(), &[2], &[-1, -1]);
    assert_eq!(empty.last_index(Finite, 0).unwrap().shape(), [0]);
}

#[test]
fn equals_takes_the_same_shape_and_an_absolute_tolerance() {
    let array = doubles(&[3], &[1e6, 0.0, INF]);
    let equals = |shape: &[usize], other: [f64; 3]| array.equals(doubles(shape, &other), 0.5).unwrap();
    assert!(equals(&[3], [1e6 + 0.5, -0.5, INF]));
    assert!(!equals(&[3], [1e6 + 0.75, 0.0, INF]) && !equals(&[3], [1e6, 0.0, -INF]));
    assert!(!equals(&[1, 3], [1e6, 0.0, INF]) && !equals(&[3], [1e6, NAN, INF]));
    assert_refused(array.equals(&array, -1.0), ErrorKind::Argument, "equals");
    assert_refused(array.first_index(Near(0.into(), NAN), ..), ErrorKind::Argument, "firstIndex");
}

#[test]
fn nan_matches_nan_only_on_request() {
    let (array, near) = (doubles(&[3], &[1.0, NAN, INF]), doubles(&[3], &[1.25, NAN, INF]));
    for equal_nan in [false, true] {
        assert_eq!(array.array_equal(&array, equal_nan).unwrap(), equal_nan);
        assert_eq!(array.allclose(&near, 0.0, 0.25, equal_nan).unwrap(), equal_nan);
    }
    assert!(!array.array_equal(&near, true).unwrap() && !array.allclose(&near, 0.1, 0.0, true).unwrap());
    assert!(!array.array_equal(array.reshape(&[1, 3]).unwrap(), true).unwrap());
}
