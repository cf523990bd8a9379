//! Arrays as text.

use ndlane::{DType, NDArray, Order};

use super::{array, counting, layouts};
use crate::testing::test;

#[test]
fn arrays_print_as_numpy_prints_them() {
    for line in include_str!("../../fixtures/printing.tsv").lines() {
        let [dtype, shape, hex, text, repr] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let dtype: DType = dtype.parse().unwrap();
        let shape: Vec<usize> = shape.split_terminator(',').map(|extent| extent.parse().unwrap()).collect();
        let bytes = (0..hex.len() / 2).map(|byte| u8::from_str_radix(&hex[2 * byte..][..2], 16).unwrap());
        let bytes: Vec<u8> = bytes.cycle().take(shape.iter().product::<usize>() * dtype.itemsize()).collect();
        let array = NDArray::from_bytes(&bytes, &shape, dtype, Order::C).unwrap();
        assert_eq!(format!("{array}\t{array:#}").replace('\n', "|"), format!("{text}\t{repr}"), "{dtype} {hex}");
    }
}

#[test]
fn the_layout_does_not_show() {
    for array in layouts(&counting(&[2, 600], DType::Int16, Order::C)) {
        assert_eq!(array.to_string(), "[[   1    2    3 ...  598  599  600]\n [ 601  602  603 ... 1198 1199 1200]]");
    }
}

#[test]
fn bfloat16_shows_the_digits_that_tell_it_from_its_neighbours() {
    let values = array(&[3], DType::BFloat16, Order::C, &[0.1, 1.237, 99.5]);
    assert_eq!(format!("{values:#}"), "array([ 0.1  ,  1.234, 99.5  ], dtype=bfloat16)");
}

#[test]
fn many_short_axes_do_not_make_the_text_endless() {
    let text = counting(&[], DType::Bool, Order::C).broadcast_to(&[4; 15]).unwrap().to_string();
    assert_eq!((text.matches("True").count(), text.matches("...").count()), (4_usize.pow(7), 8));
}
