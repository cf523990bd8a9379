//! `+ - * /`, their assigning forms and negation.

use ndlane::{DType, NDArray, Order};

use super::{assert_holds, counting, doubles, sliced};
use crate::testing::test;

fn pair(values: [i32; 2]) -> NDArray {
    doubles(&[2], &values)
}

macro_rules! every_form {
    ($($name:ident: $operator:tt $assigning:tt, $with_array:expr, $with_four:expr, $from_four:expr;)+) => {$(
        #[test]
        fn $name() {
            let (a, b) = (|| pair([8, 2]), || pair([2, 4]));
            let (mut assigned, mut assigned_four) = (a(), a());
            assigned $assigning &b();
            assigned_four $assigning 4;
            for result in [a() $operator b(), &a() $operator b(), a() $operator &b(), &a() $operator &b(), assigned] {
                assert_holds(&result, &[2], &$with_array);
            }
            for result in [a() $operator 4, &a() $operator 4.0, assigned_four] {
                assert_holds(&result, &[2], &$with_four);
            }
            for result in [4_i32 $operator a(), 4.0_f32 $operator &a()] {
                assert_holds(&result, &[2], &$from_four);
            }
        }
    )+};
}

every_form! {
    every_form_adds: + +=, [10, 6], [12, 6], [12, 6];
    every_form_subtracts: - -=, [6, -2], [4, -2], [-4, 2];
    every_form_multiplies: * *=, [16, 8], [32, 8], [32, 8];
    every_form_divides: / /=, [4.0, 0.5], [2.0, 0.5], [0.5, 2.0];
}

#[test]
fn both_forms_negate() {
    assert_holds(&-pair([1, -2]), &[2], &[-1, 2]);
    assert_holds(&-&pair([1, -2]), &[2], &[-1, 2]);
}

/// The tail of an array that nothing else holds. The element before it shows whether a result has its buffer.
fn marked() -> NDArray {
    sliced(&doubles(&[3], &[99, 1, 2]), "1:")
}

fn has_marked_buffer(result: &NDArray) -> bool {
    result.as_strided(&[], &[], -1).is_ok_and(|before| before.item().unwrap().to_f64() == 99.0)
}

#[test]
fn an_owned_operand_lends_its_buffer() {
    let other = pair([1, 1]);
    for result in
        [marked() + &other, &other - marked(), marked() * 2, 2.0_f64 / marked(), -marked(), -(marked() + 1) * 2]
    {
        assert!(has_marked_buffer(&result));
    }
}

#[test]
fn a_borrowed_or_shared_operand_is_never_overwritten() {
    let kept = marked();
    for result in [&kept + 1, kept.clone() + 1, 1_i32 - sliced(&kept, ":"), -&kept, -kept.clone()] {
        assert!(!has_marked_buffer(&result));
    }
    assert_holds(&kept, &[2], &[1, 2]);
}

#[test]
fn an_operand_of_another_shape_or_dtype_does_not_lend() {
    assert_holds(&(marked() + doubles(&[2, 1], &[10, 20])), &[2, 2], &[11, 12, 21, 22]);
    assert_holds(&(counting(&[2], DType::Int64, Order::C) / 2), &[2], &[0.5, 1.0]);
}

#[test]
#[should_panic(expected = "add: shapes [2] and [3] do not broadcast")]
fn an_operator_panics_with_the_error_of_its_method() {
    let _ = pair([1, 2]) + doubles(&[3], &[1, 2, 3]);
}

#[test]
#[should_panic(expected = "does not broadcast to [2]")]
fn an_assigning_operator_does_not_grow_its_target() {
    let mut target = pair([1, 2]);
    target += doubles(&[2, 2], &[1, 2, 3, 4]);
}
