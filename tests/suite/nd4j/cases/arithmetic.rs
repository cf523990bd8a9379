//! Broadcasting, maps, sums and products.

use ndlane::DType::{Float32, Float64, Int64};
use ndlane::Order::{self, C, F};
use ndlane::{Elementwise, Metric, NDArray, Output};

use super::cases;
use crate::nd4j::{array, assert_holds, counting, doubles, values};
use crate::testing::test;

fn filled(shape: &[usize], value: i32, order: Order) -> NDArray {
    NDArray::full(shape, value, Float32, order).unwrap()
}

#[track_caller]
fn assert_all(array: &NDArray, shape: &[usize], value: f32) {
    assert_eq!(array.shape(), shape);
    assert!(array.to_vec::<f32>().unwrap().iter().all(|&element| element == value));
}

fn adds_ones_in_place(shape: &[usize], ones: &[usize]) {
    let mut x = filled(shape, 0, C);
    x += filled(ones, 1, C);
    assert_all(&x, shape, 1.0);
}

fn adds_ones_into_itself(shape: &[usize], ones: &[usize], order: Order, output: Output<'_>) {
    let x = filled(shape, 0, order);
    Elementwise::Add.apply(&[(&x).into(), filled(ones, 1, order).into()], output.out(&x)).unwrap();
    assert_all(&x, shape, 1.0);
}

fn maps_three_arrays(order_of_second: Order) {
    let (t, u, v, extra) = (filled(&[3, 3], 1, C), filled(&[3, 3], 2, order_of_second), filled(&[3, 3], 3, C), 1.0);
    NDArray::map([&t, &u, &v], Some(&t), |[t, u, v]: [f64; 3], _| t + u + v + extra).unwrap();
    assert_all(&t, &[3, 3], 7.0);
}

fn rows_are_apart(a: [u8; 6], b: [u8; 6], expected: [f64; 4]) {
    let distances = doubles(&[2, 3], &a).cdist(doubles(&[2, 3], &b), Metric::Euclidean, 1, None).unwrap();
    assert!(distances.equals(doubles(&[2, 2], &expected), 1e-5).unwrap(), "{distances}");
}

fn stays_empty(sum: NDArray) {
    assert_eq!((sum.shape(), sum.dtype()), (&[0, 2][..], Float32));
}

cases! {
    a_row_is_added_in_place: adds_ones_in_place(&[10, 5], &[5]);
    a_column_is_added_in_place: adds_ones_in_place(&[5, 10], &[5, 1]);
    a_middle_axis_is_stretched_in_place: adds_ones_in_place(&[4, 12, 128, 128], &[4, 1, 128, 128]);
    a_last_axis_is_stretched_in_place: adds_ones_in_place(&[4, 128, 768], &[4, 128, 1]);
    a_column_is_added_into_an_operand: adds_ones_into_itself(&[5, 10], &[5, 1], C, Output::NEW);
    a_column_is_added_into_an_operand_in_its_dtype: adds_ones_into_itself(&[5, 10], &[5, 1], C, Output::NEW.dtype(Float32));
    a_row_is_added_into_an_operand_in_f_order: adds_ones_into_itself(&[10, 5], &[5], F, Output::NEW);
    three_arrays_map_into_the_first: maps_three_arrays(C);
    three_arrays_of_mixed_order_map_into_the_first: maps_three_arrays(F);
    every_pair_of_rows_is_equally_far: rows_are_apart([1, 2, 3, 1, 2, 3], [2, 3, 4, 2, 3, 4], [1.73205; 4]);
    a_row_is_no_distance_from_itself: rows_are_apart([1, 2, 3, 2, 3, 4], [1, 2, 3, 2, 3, 4], [0.0, 1.73205, 1.73205, 0.0]);
    an_empty_array_plus_a_row_is_empty: stays_empty(filled(&[0, 2], 0, C) + filled(&[1, 2], 0, C));
    a_row_plus_an_empty_array_is_empty: stays_empty(filled(&[1, 2], 0, C) + filled(&[0, 2], 0, C));
}

#[test]
fn a_vector_is_added_to_every_row() {
    let x = NDArray::zeros(&[2, 3], Float64, C).unwrap();
    x.addi(doubles(&[3], &[1, 2, 3])).unwrap();
    assert_holds(&x, &[2, 3], &[1, 2, 3, 1, 2, 3]);
}

#[test]
fn a_sum_of_constants_stretches_a_middle_axis() {
    assert_all(&(filled(&[8, 8, 8], 1, C) + filled(&[8, 1, 8], 2, C)), &[8, 8, 8], 3.0);
}

#[test]
fn a_sum_of_counts_stretches_a_middle_axis() {
    let expected =
        [2, 4, 6, 5, 7, 9, 8, 10, 12, 14, 16, 18, 17, 19, 21, 20, 22, 24, 26, 28, 30, 29, 31, 33, 32, 34, 36];
    assert_holds(&(counting(&[3, 3, 3], Float64, C) + counting(&[3, 1, 3], Float64, C)), &[3, 3, 3], &expected);
}

#[test]
fn a_difference_of_f_arrays_goes_into_a_c_array() {
    let (x, y) = (array(&[2, 3], Float64, F, &[1, 2, 3, 4, 5, 6]), array(&[1, 3], Float64, F, &[5, 4, 3]));
    let z = NDArray::zeros(&[2, 3], Float64, C).unwrap();
    Elementwise::Subtract.apply(&[(&x).into(), (&y).into()], Output::NEW.out(&z)).unwrap();
    assert_holds(&z, &[2, 3], &[-4, -1, 2, -3, 0, 3]);
    assert_eq!(values(&(x - y)), values(&z));
}

#[test]
fn a_map_is_given_the_index() {
    let x = NDArray::zeros(&[2, 2], Float64, C).unwrap();
    NDArray::map([&x], Some(&x), |[_]: [f64; 1], index| index as f64).unwrap();
    assert_holds(&x, &[2, 2], &[0, 1, 2, 3]);
}

#[test]
fn a_sum_of_int64_stays_int64() {
    let sums = counting(&[2, 2], Int64, C).sum(0).unwrap();
    assert_eq!((sums.dtype(), values(&sums)), (Int64, vec![4.0, 6.0]));
}

#[test]
fn a_sum_over_two_middle_axes_in_f_order_matches_a_loop_over_offsets() {
    let x = counting(&[1, 1, 4, 4, 4, 4], Float64, F);
    let memory = values(&x.ravel(F).unwrap());
    let at = |coords: [isize; 6]| memory[ndlane::shape::offset(&coords, x.strides()).unwrap() as usize];
    let sum = |kept: isize| (0..16).map(|summed| at([0, 0, summed / 4, summed % 4, kept / 4, kept % 4])).sum();
    assert_holds(&x.sum([2, 3]).unwrap(), &[1, 1, 4, 4], &(0..16).map(sum).collect::<Vec<f64>>());
}

#[test]
fn a_column_times_a_row_is_their_table() {
    let product = counting(&[4, 1], Float64, C).matmul(counting(&[1, 4], Float64, C)).unwrap();
    assert_holds(&product, &[4, 4], &[1, 2, 3, 4, 2, 4, 6, 8, 3, 6, 9, 12, 4, 8, 12, 16]);
}

#[test]
fn a_row_times_a_column_is_one_element() {
    assert_holds(&counting(&[1, 4], Float64, C).matmul(counting(&[4, 1], Float64, C)).unwrap(), &[1, 1], &[30]);
}

#[test]
fn an_edited_column_times_its_transpose_is_symmetric() {
    let w = counting(&[4, 1], Float64, C) / 10;
    w.set_item(0, 1).unwrap();
    let expected = [1.0, 0.2, 0.3, 0.4, 0.2, 0.04, 0.06, 0.08, 0.3, 0.06, 0.09, 0.12, 0.4, 0.08, 0.12, 0.16];
    assert!(w.matmul(w.t().unwrap()).unwrap().equals(doubles(&[4, 4], &expected), 1e-15).unwrap());
}

#[test]
fn a_distance_along_a_unit_axis_is_that_of_each_pair() {
    let distances =
        counting(&[1, 4], Float64, C).distance(doubles(&[1, 4], &[2, 3, 4, 5]), Metric::Euclidean, 0).unwrap();
    assert_holds(&distances, &[4], &[1; 4]);
}
