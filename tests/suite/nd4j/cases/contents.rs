//! Bytes, single elements, fills, tiling, text and statistics.

use ndlane::DType::{self, BFloat16, Float32, Float64};
use ndlane::Order::{self, C, F};
use ndlane::Triangle::{self, Lower, Upper};
use ndlane::{Condition, NDArray, Reduce, Scalar};

use super::cases;
use crate::nd4j::{array, assert_holds, counting, doubles, values};
use crate::testing::test;

fn survives_as_bytes(dtype: DType) {
    let x = counting(&[10, 10], dtype, C);
    let elements = NDArray::from_bytes(&x.tobytes(C).unwrap(), &[100], dtype, C).unwrap();
    let restored = NDArray::from_shape_info(&x.shape_info(), &elements).unwrap();
    assert!(restored.same_layout(&x));
    assert_holds(&restored, &[10, 10], &Vec::from_iter(1..=100));
}

/// `ones` are the places of the ones, in C order.
fn becomes_identity(shape: &[usize], dtype: DType, order: Order, ones: &[usize]) {
    let x = counting(shape, dtype, order);
    x.set_identity().unwrap();
    assert_holds(&x, shape, &(0..x.size()).map(|place| ones.contains(&place)).collect::<Vec<_>>());
}

fn zeroes_triangle(side: Triangle, k: isize, expected: [u8; 16]) {
    let x = counting(&[4, 4], Float64, C);
    x.fill_triangle(0, side, k).unwrap();
    assert_holds(&x, &[4, 4], &expected);
}

fn counts(start: i32, step: i32, expected: [i32; 5]) {
    let x = NDArray::zeros(&[1, 5], Float64, C).unwrap();
    x.fill_linspace(start, step).unwrap();
    assert_holds(&x, &[1, 5], &expected);
}

fn tiles(from: &[usize], reps: &[usize], shape: &[usize], expected: &[u8]) {
    assert_holds(&doubles(from, &[1, 2, 3, 4]).tile(reps).unwrap(), shape, expected);
}

fn tiles_into(from: &[usize], shape: &[usize], expected: &[u8]) {
    let target = NDArray::zeros(shape, Float64, C).unwrap();
    target.assign(doubles(from, &[1, 2, 3, 4])).unwrap();
    assert_holds(&target, shape, expected);
}

fn reads_twenty(order: Order, index: isize) {
    assert_eq!(array(&[2, 2], Float32, order, &[0, 10, 20, 30]).item_at(index).unwrap(), Scalar::Float(20.0));
}

fn writes_twenty(order: Order, index: isize) {
    let x = array(&[2, 2], Float32, order, &[0, 10, -20, 30]);
    x.set_item(index, 20).unwrap();
    assert!(x.equals(array(&[2, 2], Float32, order, &[0, 10, 20, 30]), 0.0).unwrap());
}

cases! {
    float32_survives_as_bytes: survives_as_bytes(Float32);
    bfloat16_survives_as_bytes: survives_as_bytes(BFloat16);
    float64_survives_as_bytes: survives_as_bytes(Float64);
    identity_of_a_row: becomes_identity(&[1, 5], Float64, C, &[0]);
    identity_of_a_row_in_f_order: becomes_identity(&[1, 5], Float64, F, &[0]);
    identity_of_one_element: becomes_identity(&[1, 1], Float64, F, &[0]);
    identity_of_a_column: becomes_identity(&[2, 1], Float64, F, &[0]);
    identity_of_a_square: becomes_identity(&[2, 2], Float64, F, &[0, 3]);
    identity_of_a_tall_matrix: becomes_identity(&[3, 2], Float32, C, &[0, 3]);
    identity_of_a_wide_matrix: becomes_identity(&[3, 4], Float32, C, &[0, 5, 10]);
    identity_of_a_cube: becomes_identity(&[3, 3, 3], Float32, C, &[0, 13, 26]);
    zeros_above_the_diagonal: zeroes_triangle(Upper, 0, [1, 0, 0, 0, 5, 6, 0, 0, 9, 10, 11, 0, 13, 14, 15, 16]);
    zeros_on_and_above_it: zeroes_triangle(Upper, -1, [0, 0, 0, 0, 5, 0, 0, 0, 9, 10, 0, 0, 13, 14, 15, 0]);
    zeros_below_the_diagonal: zeroes_triangle(Lower, 0, [1, 2, 3, 4, 0, 6, 7, 8, 0, 0, 11, 12, 0, 0, 0, 16]);
    zeros_on_and_below_it: zeroes_triangle(Lower, 1, [0, 2, 3, 4, 0, 0, 7, 8, 0, 0, 0, 12, 0, 0, 0, 0]);
    counts_up_in_ones: counts(1, 1, [1, 2, 3, 4, 5]);
    counts_up_in_twos: counts(1, 2, [1, 3, 5, 7, 9]);
    counts_up_in_threes: counts(1, 3, [1, 4, 7, 10, 13]);
    counts_down_from_minus_one: counts(-1, -1, [-1, -2, -3, -4, -5]);
    counts_down_from_nine: counts(9, -1, [9, 8, 7, 6, 5]);
    tiles_along_a_new_axis: tiles(&[2, 2], &[2, 1, 1], &[2, 2, 2], &[1, 2, 3, 4, 1, 2, 3, 4]);
    tiles_along_a_unit_axis: tiles(&[2, 1, 2], &[1, 3, 1], &[2, 3, 2], &[1, 2, 1, 2, 1, 2, 3, 4, 3, 4, 3, 4]);
    tiles_into_a_target_with_a_new_axis: tiles_into(&[2, 2], &[2, 2, 2], &[1, 2, 3, 4, 1, 2, 3, 4]);
    tiles_into_a_target_along_a_unit_axis: tiles_into(&[2, 1, 2], &[2, 3, 2], &[1, 2, 1, 2, 1, 2, 3, 4, 3, 4, 3, 4]);
    a_flat_index_reads_an_array_in_c_order: reads_twenty(C, 2);
    a_flat_index_reads_an_f_array_in_c_order_too: reads_twenty(F, 1);
    a_flat_index_writes_an_array_in_c_order: writes_twenty(C, 2);
    a_flat_index_writes_an_f_array_in_c_order_too: writes_twenty(F, 1);
}

#[test]
fn the_first_magnitude_of_at_least_three_is_found() {
    let found = counting(&[1, 5], Float64, C).first_index(Condition::AbsGreaterEqual(3.into()), ..).unwrap();
    assert_holds(&found, &[], &[2]);
}

#[test]
fn casts_to_the_same_dtype_keep_the_values() {
    let cast = counting(&[2, 3], Float64, C).astype(Float64).unwrap().astype(Float64).unwrap();
    assert_holds(&cast, &[2, 3], &[1, 2, 3, 4, 5, 6]);
}

#[test]
fn an_assigned_scalar_array_fills_the_target() {
    let x = NDArray::zeros(&[2, 2], Float32, C).unwrap();
    x.assign(array(&[], Float32, C, &[2])).unwrap();
    assert_holds(&x, &[2, 2], &[2; 4]);
}

#[test]
fn the_text_has_the_elements_in_c_order() {
    assert_eq!(array(&[2, 2], Float32, C, &[1.5, 2.5, 3.0, 4.5]).to_string(), "[[1.5 2.5]\n [3.  4.5]]");
}

#[test]
fn a_long_copy_equals_its_source() {
    let x = NDArray::linspace(1.0, 1000.0, 10_000, true, Float64).unwrap();
    let copy = x.copy().unwrap();
    assert!(values(&copy) == values(&x) && !copy.shares_memory(&x).unwrap());
}

#[test]
fn an_npy_file_of_float32_is_read() {
    let header = format!("{:117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }");
    let mut file = [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes()].concat();
    file.extend((0..12_u8).flat_map(|value| f32::from(value).to_le_bytes()));
    let read = ndlane::io::read_npy(&file).unwrap();
    assert_eq!(read.dtype(), Float32);
    assert_holds(&read, &[3, 4], &Vec::from_iter(0..12));
}

#[test]
fn the_deviation_follows_its_definition_with_and_without_correction() {
    let sample = [0.2946, 0.2084, 0.0345, 0.7368];
    let mean = sample.iter().sum::<f64>() / 4.0;
    let squares: f64 = sample.iter().map(|value| (value - mean).powi(2)).sum();
    for ddof in [0.0, 1.0] {
        let std = values(&doubles(&[2, 2], &sample).std(Reduce::ALL.ddof(ddof)).unwrap())[0];
        assert!((std - (squares / (4.0 - ddof)).sqrt()).abs() < 1e-8);
    }
}

fn measurements() -> NDArray {
    let values: Vec<f64> = include_str!("../../../fixtures/measurements.js")
        .lines()
        .filter(|line| line.starts_with(' '))
        .flat_map(|line| line.split_terminator(',').map(|number| number.trim().parse().unwrap()))
        .collect();
    doubles(&[2, 4, 4, 4], &values)
}

#[test]
fn stats_agree_with_the_reductions() {
    let (x, stats) = (measurements(), measurements().stats().unwrap());
    let reduced = [x.min(..), x.max(..), x.mean(..), x.std(..)].map(|result| values(&result.unwrap())[0]);
    assert!([stats.min, stats.max, stats.mean, stats.std].iter().zip(reduced).all(|(a, b)| (a - b).abs() < 1e-12));
    assert_eq!([stats.zeros, stats.negatives, stats.positives, stats.infs, stats.nans], [3, 7, 118, 0, 0]);
}

#[test]
fn stats_have_the_known_values() {
    let stats = measurements().stats().unwrap();
    assert_eq!((stats.min, stats.max), (-119.0, 160.0));
    assert!((stats.mean - 51.328906).abs() < 1e-6 && (stats.std - 52.385694).abs() < 1e-6, "{stats:?}");
    assert_eq!([stats.zeros, stats.negatives, stats.positives, stats.infs, stats.nans], [3, 7, 118, 0, 0]);
}
