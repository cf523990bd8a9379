//! Reshapes, permutations, sub-arrays and TADs.

use ndlane::DType::{Float32, Float64};
use ndlane::Order::{self, C, F};
use ndlane::{ErrorKind, NDArray};

use super::cases;
use crate::nd4j::{array, assert_holds, assert_refused, counting, doubles, sliced, values};
use crate::testing::test;

fn reshapes_one_element(shape: &[isize], expected: &[usize]) {
    assert_holds(&doubles(&[1, 1], &[1]).reshape(shape).unwrap(), expected, &[1]);
}

/// `steps` are what the value gains along each axis of the result.
fn permutes(axes: [isize; 3], shape: [usize; 3], steps: [usize; 3]) {
    let permuted = counting(&[1, 60], Float64, C).reshape(&[3, 4, 5]).unwrap().transpose(&axes).unwrap();
    let value = |i: usize| {
        1 + i / (shape[1] * shape[2]) * steps[0] + i / shape[2] % shape[1] * steps[1] + i % shape[2] * steps[2]
    };
    assert_holds(&permuted.copy().unwrap(), &shape, &(0..60).map(|i| value(i) as f64).collect::<Vec<_>>());
}

fn has_ews(order: Order, spec: &str, ews: isize) {
    assert_eq!(sliced(&counting(&[10, 5], Float32, order), spec).ews(), ews);
}

fn takes_nine_columns(order: Order) {
    assert_eq!(sliced(&counting(&[10, 10], Float32, order), ":, 0:9").shape(), [10, 9]);
}

fn reshape_has_to_copy(info: &[i64]) {
    let x = NDArray::from_shape_info(info, &counting(&[28], Float32, C)).unwrap();
    assert_refused(x.reshape_with(&[4, 7], C, Some(false)), ErrorKind::Shape, "reshape");
    let copied = x.reshape(&[4, 7]).unwrap();
    assert_eq!(copied.shape_info(), [2, 4, 7, 7, 1, 8192, 1, 99]);
    assert_eq!(values(&sliced(&copied, ":, 0")), [1.0, 15.0, 8.0, 22.0]);
}

cases! {
    one_element_reshapes_to_a_scalar: reshapes_one_element(&[], &[]);
    one_element_reshapes_to_a_vector: reshapes_one_element(&[1], &[1]);
    permutation_012_keeps_the_values: permutes([0, 1, 2], [3, 4, 5], [20, 5, 1]);
    permutation_021_moves_the_values: permutes([0, 2, 1], [3, 5, 4], [20, 1, 5]);
    permutation_102_moves_the_values: permutes([1, 0, 2], [4, 3, 5], [5, 20, 1]);
    permutation_120_moves_the_values: permutes([1, 2, 0], [4, 5, 3], [5, 1, 20]);
    permutation_201_moves_the_values: permutes([2, 0, 1], [5, 3, 4], [1, 20, 5]);
    permutation_210_moves_the_values: permutes([2, 1, 0], [5, 4, 3], [1, 5, 20]);
    a_column_in_c_order_steps_by_a_row: has_ews(C, ":, 2", 5);
    a_column_in_f_order_steps_by_one: has_ews(F, ":, 2", 1);
    a_row_in_c_order_steps_by_one: has_ews(C, "2, :", 1);
    a_row_in_f_order_steps_by_a_column: has_ews(F, "2, :", 10);
    an_interval_in_f_order_leaves_out_its_end: takes_nine_columns(F);
    an_interval_in_c_order_leaves_out_its_end: takes_nine_columns(C);
    swapped_axes_among_unit_ones_reshape_by_a_copy: reshape_has_to_copy(&[6, 2, 1, 2, 1, 7, 1, 7, 7, 14, 28, 1, 1, 8192, 0, 99]);
    swapped_axes_after_unit_ones_reshape_by_a_copy: reshape_has_to_copy(&[6, 1, 2, 1, 2, 7, 1, 28, 7, 7, 14, 1, 1, 8192, 0, 99]);
}

#[test]
fn a_copy_of_a_permuted_view_has_its_values_but_not_its_layout() {
    let view = counting(&[3, 4, 6], Float32, C).transpose(&[1, 0, 2]).unwrap();
    let copy = view.copy().unwrap();
    assert!(view.equals(&copy, 0.0).unwrap() && !view.same_layout(&copy));
}

#[test]
fn the_order_of_an_array_does_not_change_its_values() {
    let (c, f) = (counting(&[3, 4, 6], Float64, C), counting(&[3, 4, 6], Float64, F));
    assert!(c.equals(&f, 0.0).unwrap() && !c.same_layout(&f));
    assert!(c.equals(f.copy().unwrap(), 0.0).unwrap() && c.same_layout(&f.copy().unwrap()));
}

#[test]
fn dropping_unit_axes_gives_the_layout_of_a_new_matrix() {
    let (x, expected) = (counting(&[4, 1, 1, 4], Float32, C).reshape(&[4, 4]).unwrap(), counting(&[4, 4], Float32, C));
    assert!(x.same_layout(&expected) && x.equals(&expected, 0.0).unwrap());
}

#[test]
fn minus_one_reshapes_to_a_vector() {
    assert_holds(&counting(&[2, 3], Float32, C).reshape(&[-1]).unwrap(), &[6], &[1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_permutation_of_six_axes_has_the_expected_descriptor() {
    let info = [6, 1, 1, 4, 3, 2, 2, 48, 48, 12, 4, 2, 1, 8192, 1, 99];
    let x = NDArray::from_shape_info(&info, &counting(&[48], Float32, C)).unwrap();
    let permuted = x.transpose(&[0, 4, 5, 1, 2, 3]).unwrap();
    assert_eq!(permuted.shape_info(), [6, 1, 2, 2, 1, 4, 3, 48, 2, 1, 48, 12, 4, 8192, 0, 99]);
}

#[test]
fn sub_arrays_have_the_expected_descriptors_and_values() {
    let check = |order, index, axes: &[isize], keepdims, info: &[i64], expected: &[u8]| {
        let whole = array(&[2, 3, 4], Float32, order, &Vec::from_iter(1..=24));
        let part = whole.sub_array(index, axes, keepdims).unwrap();
        assert_eq!((part.shape_info().as_slice(), part.to_vec::<u8>().unwrap().as_slice()), (info, expected));
    };
    check(C, 0, &[1, 2], false, &[1, 2, 12, 8192, 12, 99], &[1, 13]);
    check(C, 1, &[1, 2], false, &[1, 2, 12, 8192, 12, 99], &[2, 14]);
    check(C, 0, &[1, 2], true, &[3, 2, 1, 1, 12, 4, 1, 8192, 12, 99], &[1, 13]);
    check(C, 2, &[1], false, &[2, 2, 4, 12, 1, 8192, 0, 99], &[9, 10, 11, 12, 21, 22, 23, 24]);
    check(C, 2, &[1], true, &[3, 2, 1, 4, 12, 4, 1, 8192, 0, 99], &[9, 10, 11, 12, 21, 22, 23, 24]);
    check(C, 3, &[2], false, &[2, 2, 3, 12, 4, 8192, 4, 99], &[4, 8, 12, 16, 20, 24]);
    check(F, 0, &[1, 2], false, &[1, 2, 1, 8192, 1, 102], &[1, 2]);
    check(F, 1, &[1, 2], false, &[1, 2, 1, 8192, 1, 102], &[7, 8]);
    check(F, 0, &[1, 2], true, &[3, 2, 1, 1, 1, 2, 6, 8192, 1, 102], &[1, 2]);
    check(F, 2, &[1], false, &[2, 2, 4, 1, 6, 8192, 0, 102], &[5, 11, 17, 23, 6, 12, 18, 24]);
    check(F, 2, &[1], true, &[3, 2, 1, 4, 1, 2, 6, 8192, 0, 102], &[5, 11, 17, 23, 6, 12, 18, 24]);
    check(F, 3, &[2], false, &[2, 2, 3, 1, 2, 8192, 1, 102], &[19, 21, 23, 20, 22, 24]);
}

#[test]
fn one_plane_of_the_slowest_axis_is_contiguous_in_either_order() {
    let (f, c) = (counting(&[10, 20, 30], Float32, F), counting(&[10, 20, 30], Float32, C));
    assert_eq!(sliced(&f, ":, :, 2:3").shape_info(), [3, 10, 20, 1, 1, 10, 200, 8192, 1, 102]);
    assert_eq!(sliced(&c, "2:3").shape_info(), [3, 1, 20, 30, 600, 30, 1, 8192, 1, 99]);
}

#[test]
fn a_sub_array_reshapes_from_its_own_offset() {
    assert_holds(&sliced(&counting(&[5, 1, 3], Float32, C), "2:3").reshape(&[1, 3]).unwrap(), &[1, 3], &[7, 8, 9]);
}

#[test]
fn a_vector_is_its_own_only_tad() {
    let tads = doubles(&[4], &[1, 2, 3, 4]).tads(0).unwrap();
    assert_eq!(tads.len(), 1);
    assert_holds(&tads[0], &[4], &[1, 2, 3, 4]);
}

#[test]
fn a_matrix_has_a_tad_for_each_row() {
    let tads = counting(&[3, 5], Float32, C).tads(1).unwrap();
    assert_eq!(tads.iter().map(|tad| values(tad)[0]).collect::<Vec<_>>(), [1.0, 6.0, 11.0]);
}
