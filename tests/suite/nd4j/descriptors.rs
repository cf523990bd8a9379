//! `shape_info`, which is a stored format.

use ndlane::DType::{self, *};
use ndlane::{ErrorKind, NDArray, Order};

use super::{assert_holds, assert_refused, counting, values};
use crate::testing::test;

fn over_six(info: &[i64]) -> ndlane::Result<NDArray> {
    NDArray::from_shape_info(info, &counting(&[6], Float64, Order::C))
}

#[test]
fn every_dtype_keeps_its_type_bits() {
    let signed = [(BFloat16, 2048), (Float16, 4096), (Float32, 8192), (Float64, 16384), (Int8, 32768), (Int16, 65536)];
    let wide = [(Int32, 131072), (Int64, 262144), (Bool, 524288)];
    let unsigned = [(UInt8, 8421376), (UInt16, 8454144), (UInt32, 8519680), (UInt64, 8650752)];
    let all = [&signed[..], &wide, &unsigned].concat();
    assert_eq!(all.len(), DType::ALL.len());
    for (dtype, bits) in all {
        for (extent, bits) in [(3, bits), (0, bits + 8)] {
            let info = [1, extent, 1, bits, 1, 99];
            assert_eq!(counting(&[extent as usize], dtype, Order::C).shape_info(), info);
            assert_eq!(over_six(&info).unwrap().shape_info(), info);
        }
    }
}

#[test]
fn the_descriptor_lays_out_a_copy() {
    let data = counting(&[6], Float32, Order::C);
    let array = NDArray::from_shape_info(&[2, 2, 3, 1, 2, 8192, 1, 102], &data).unwrap();
    data.fill(0).unwrap();
    assert_holds(&array, &[2, 3], &[1, 3, 5, 2, 4, 6]);
    assert_holds(&over_six(&[0, 16384, 1, 99]).unwrap(), &[], &[1]);
}

#[test]
fn a_wrong_element_wise_stride_is_not_believed() {
    let array = over_six(&[2, 2, 2, 3, 1, 8192, 1, 99]).unwrap();
    assert_eq!((array.ews(), values(&array)), (0, vec![1.0, 2.0, 4.0, 5.0]));
}

#[test]
fn overlapping_elements_are_read_only() {
    assert!(!over_six(&[2, 3, 3, 1, 1, 8192, 0, 99]).unwrap().is_writable());
}

#[test]
fn bad_descriptors_are_refused() {
    let bad: [(&[i64], ErrorKind); 12] = [
        (&[], ErrorKind::Argument),
        (&[2, 3, 1, 8192, 1, 99], ErrorKind::Argument),
        (&[1, 3, 1, 8192, 1, 100], ErrorKind::Argument),
        (&[-1, 8192, 1, 99], ErrorKind::Shape),
        (&[1, -3, 1, 8192, 1, 99], ErrorKind::Shape),
        (&[1, 1 << 32, 1, 8192, 1, 99], ErrorKind::Shape),
        (&[1, 2, 1 << 32, 8192, 1, 99], ErrorKind::Shape),
        (&[1, 3, 1, 8200, 1, 99], ErrorKind::Shape),
        (&[1, 3, 1, 8192 + 16384, 1, 99], ErrorKind::DType),
        (&[1, 7, 1, 8192, 1, 99], ErrorKind::Index),
        (&[1, 2, 6, 8192, 6, 99], ErrorKind::Index),
        (&[1, 2, -1, 8192, -1, 99], ErrorKind::Index),
    ];
    for (info, kind) in bad {
        assert_refused(over_six(info), kind, "fromShapeInfo");
    }
}

#[test]
fn the_same_layout_takes_shape_strides_and_dtype() {
    let array = counting(&[2, 2], Float32, Order::C);
    assert!(array.same_layout(&-&array));
    for other in [array.t(), array.astype(Int32), array.reshape(&[4])] {
        assert!(!array.same_layout(&other.unwrap()));
    }
}
