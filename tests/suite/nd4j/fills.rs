//! Fills in place, `flatten_all` and `map`, over every layout.

use ndlane::DType::{self, Float32, Float64, Int8, Int32, UInt8, UInt64};
use ndlane::Order::{C, F};
use ndlane::{ErrorKind, NDArray, Triangle};

use super::{assert_holds, assert_refused, counting, doubles, layouts, sliced, values};
use crate::testing::test;

#[test]
fn every_dtype_and_layout_becomes_the_identity() {
    for array in DType::ALL.iter().flat_map(|&dtype| layouts(&counting(&[3, 2], dtype, C))) {
        array.set_identity().unwrap();
        assert_holds(&array, &[3, 2], &[1, 0, 0, 1, 0, 0]);
    }
}

#[test]
fn linspace_counts_in_c_order_across_slabs() {
    for shape in [&[][..], &[0, 3], &[70_000], &[2, 3, 12_000]] {
        for array in layouts(&NDArray::zeros(shape, Float32, C).unwrap()) {
            array.fill_linspace(-3.0, 0.5).unwrap();
            assert!(values(&array).into_iter().eq((0..array.size()).map(|index| index as f64 * 0.5 - 3.0)));
        }
    }
}

#[test]
fn linspace_of_integers_is_exact_or_refused() {
    let (long, bytes) = (counting(&[3], UInt64, C), counting(&[3], UInt8, C));
    long.fill_linspace(u64::MAX, -1).unwrap();
    assert_eq!(long.to_vec::<u64>().unwrap(), [u64::MAX, u64::MAX - 1, u64::MAX - 2]);
    assert_refused(bytes.fill_linspace(254, 1), ErrorKind::DType, "fillLinspace");
    for step in [i128::MIN, i128::MAX] {
        assert_refused(long.fill_linspace(0, ndlane::Scalar::Int(step)), ErrorKind::DType, "fillLinspace");
    }
    assert_holds(&bytes, &[3], &[1, 2, 3]);
    bytes.fill_linspace(0.5, 0.75).unwrap();
    assert_holds(&bytes, &[3], &[0, 1, 2]);
}

#[test]
fn triangles_fill_each_matrix_of_a_batch() {
    for k in [isize::MIN, -3, -1, 0, 2, 19, isize::MAX] {
        for (side, sign) in [(Triangle::Upper, 1), (Triangle::Lower, -1)] {
            for array in layouts(&counting(&[2, 3, 19], Int8, C)) {
                array.fill_triangle(-1, side, k).unwrap();
                let is_inside = |place: i128| sign * (place % 19 - place / 19 % 3 - k as i128) > 0;
                let expected: Vec<i8> =
                    (0..114).map(|place| if is_inside(place) { -1 } else { place as i8 + 1 }).collect();
                assert_holds(&array, &[2, 3, 19], &expected);
            }
        }
    }
}

#[test]
fn fills_refuse_bad_targets_and_values() {
    let (vector, bytes) = (counting(&[3], Float32, C), counting(&[2, 2], UInt8, C));
    let read_only = vector.broadcast_to(&[3, 3]).unwrap();
    assert_refused(vector.set_identity(), ErrorKind::Shape, "setIdentity");
    assert_refused(vector.fill_triangle(0, Triangle::Upper, 0), ErrorKind::Shape, "fillTriangle");
    assert_refused(read_only.set_identity(), ErrorKind::Argument, "setIdentity");
    assert_refused(read_only.fill_linspace(0, 1), ErrorKind::Argument, "fillLinspace");
    assert_refused(read_only.fill_triangle(0, Triangle::Upper, 0), ErrorKind::Argument, "fillTriangle");
    assert_refused(bytes.fill_triangle(256, Triangle::Upper, 0), ErrorKind::DType, "fillTriangle");
    assert_holds(&vector, &[3], &[1, 2, 3]);
}

#[test]
fn flatten_all_walks_each_input_in_the_order_whatever_its_layout() {
    for matrix in layouts(&counting(&[2, 3], Int8, C)) {
        let inputs = [matrix, doubles(&[], &[7]), doubles(&[0, 2], &[0; 0]), doubles(&[2, 2], &[8.5, 9.0, 10.0, 11.0])];
        let [c, f] = [C, F].map(|order| NDArray::flatten_all(&inputs, order).unwrap());
        assert_holds(&c, &[11], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.5, 9.0, 10.0, 11.0]);
        assert_holds(&f, &[11], &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0, 7.0, 8.5, 10.0, 9.0, 11.0]);
    }
}

#[test]
fn flatten_all_refuses_nothing_and_too_much() {
    let huge = counting(&[1], Int8, C).broadcast_to(&[1 << 30]).unwrap();
    assert_refused(NDArray::flatten_all(&[], C), ErrorKind::Argument, "flattenAll");
    assert_refused(NDArray::flatten_all(&vec![huge; 4], C), ErrorKind::Shape, "flattenAll");
}

#[test]
fn map_broadcasts_and_gives_the_dtype_of_its_function() {
    let (column, row) = (counting(&[2, 1], Int8, C), counting(&[3], Float32, C));
    let mapped =
        NDArray::map([&column, &row], None, |[a, b]: [i32; 2], index| a * 100 + b * 10 + index as i32).unwrap();
    assert_eq!(mapped.dtype(), Int32);
    assert_holds(&mapped, &[2, 3], &[110, 121, 132, 213, 224, 235]);
}

#[test]
fn map_reads_its_inputs_as_they_were() {
    let array = counting(&[4], Float64, C);
    let spoil = |[value]: [f64; 1], _| array.fill(0).map_or(f64::NAN, |()| value);
    NDArray::map([&array], Some(&sliced(&array, "::-1")), spoil).unwrap();
    assert_holds(&array, &[4], &[4, 3, 2, 1]);
}

#[test]
fn map_checks_out_before_any_call() {
    let (array, never) = (counting(&[4], Int32, C), |[_]: [f64; 1], _| -> f64 { panic!("called") });
    assert_refused(NDArray::map([&array], Some(&array), never), ErrorKind::DType, "map");
    assert_refused(NDArray::map([&array], Some(&counting(&[3], Float64, C)), never), ErrorKind::Shape, "map");
}
