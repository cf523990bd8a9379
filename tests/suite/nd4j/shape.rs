//! The shape algebra, and TADs, against real arrays.

use ndlane::Order::{C, F};
use ndlane::{DType, ErrorKind, NDArray, shape};

use super::{assert_holds, assert_refused, counting, layouts, values};
use crate::testing::test;

fn numbered(shape: &[usize]) -> NDArray {
    counting(shape, DType::Int32, C) - 1
}

#[test]
fn strides_follow_the_order() {
    assert_eq!(shape::strides(&[2, 3, 4], C).unwrap(), [12, 4, 1]);
    assert_eq!(shape::strides(&[2, 3, 4], F).unwrap(), [1, 2, 6]);
    assert_eq!(shape::strides(&[], C).unwrap(), [0; 0]);
    assert_refused(shape::strides(&[1 << 20, 1 << 20], C), ErrorKind::Shape, "shape.strides");
}

#[test]
fn any_number_of_shapes_broadcast() {
    assert_eq!(shape::broadcast(&[&[3, 1], &[4], &[2, 1, 1]]).unwrap(), [2, 3, 4]);
    assert_eq!(shape::broadcast(&[]).unwrap(), [0; 0]);
    assert_refused(shape::broadcast(&[&[2, 3], &[4]]), ErrorKind::Shape, "shape.broadcast");
}

#[test]
fn indexes_coordinates_and_offsets_agree() {
    let (extents, strides) = ([2, 1, 3, 4], [-30, 7, 1, 5]);
    let (array, offsets) = (numbered(&extents), shape::offsets(&extents, &strides).unwrap());
    assert_eq!(offsets.len(), 24);
    for (index, offset) in offsets.into_iter().enumerate() {
        let coords = shape::index_to_coords(index as isize, &extents).unwrap();
        assert_eq!(array.get(&coords).unwrap().to_f64(), index as f64);
        assert_eq!(shape::coords_to_index(&coords, &extents).unwrap(), index);
        assert_eq!(shape::offset(&coords, &strides).unwrap(), offset);
    }
    assert_eq!(shape::index_to_coords(-1, &extents).unwrap(), [1, 0, 2, 3]);
    assert_eq!((shape::offsets(&[], &[]).unwrap(), shape::offsets(&[3, 0], &[1, 1]).unwrap()), (vec![0], vec![]));
}

#[test]
fn places_outside_a_shape_are_refused() {
    assert_refused(shape::index_to_coords(6, &[2, 3]), ErrorKind::Index, "shape.indexToCoords");
    assert_refused(shape::index_to_coords(0, &[2, 0]), ErrorKind::Index, "shape.indexToCoords");
    assert_refused(shape::coords_to_index(&[0, 3], &[2, 3]), ErrorKind::Index, "shape.coordsToIndex");
    assert_refused(shape::offset(&[1], &[1, 2]), ErrorKind::Shape, "shape.offset");
    assert_refused(shape::offset(&[-1], &[1]), ErrorKind::Index, "shape.offset");
    assert_refused(shape::offset(&[isize::MAX; 4], &[isize::MAX; 4]), ErrorKind::Shape, "shape.offset");
    assert_refused(shape::offsets(&[3, 3], &[isize::MAX, isize::MIN]), ErrorKind::Shape, "shape.offsets");
    assert_refused(shape::inner_index(0, &[2, 3], &[2]), ErrorKind::Shape, "shape.innerIndex");
    assert_refused(shape::outer_indexes(3, &[2, 3], &[3]), ErrorKind::Index, "shape.outerIndexes");
}

#[test]
fn inner_and_outer_indexes_follow_broadcasting() {
    let outer = [2, 3, 1, 4];
    for inner in [&[][..], &[4], &[3, 1, 1], &[2, 1, 1, 4], &[1, 3, 1, 4], &outer] {
        let read = numbered(inner).broadcast_to(&outer).unwrap().to_vec::<i32>().unwrap();
        for (index, &element) in read.iter().enumerate() {
            assert_eq!(shape::inner_index(index as isize, &outer, inner).unwrap(), element as usize);
            let readers: Vec<i64> = (0..24).filter(|&other| read[other as usize] == element).collect();
            assert_eq!(shape::outer_indexes(element as isize, &outer, inner).unwrap(), readers);
        }
    }
    assert_eq!(shape::outer_indexes(1, &[0, 2], &[2]).unwrap(), [0; 0]);
}

#[test]
fn shapes_are_classed_as_nd4j_classes_them() {
    let tests = [
        shape::is_scalar,
        shape::is_vector,
        shape::is_row_vector,
        shape::is_column_vector,
        shape::is_matrix,
        shape::is_empty,
    ];
    let classes = |shape| {
        tests.iter().zip("svrcme".chars()).filter_map(|(test, name)| test(shape).then_some(name)).collect::<String>()
    };
    let shapes: [&[usize]; 9] = [&[], &[1], &[3], &[1, 1], &[1, 3], &[3, 1], &[2, 3], &[0, 2], &[1, 1, 1]];
    assert_eq!(shapes.map(classes), ["s", "svr", "vc", "svr", "vr", "vc", "m", "me", ""]);
}

#[test]
fn tads_are_the_rows_of_the_array_with_their_axes_moved_last() {
    for array in layouts(&numbered(&[2, 3, 1, 4])) {
        for listed in 0..16 {
            let (spanned, others): (Vec<isize>, Vec<isize>) = (0..4).partition(|axis| listed >> axis & 1 == 1);
            let expected = values(&array.transpose(&[others.as_slice(), &spanned].concat()).unwrap());
            let tads = array.tads(spanned.as_slice()).unwrap();
            let offsets = shape::tad_offsets(array.shape(), array.strides(), spanned.as_slice()).unwrap();
            assert_eq!(tads.iter().flat_map(values).collect::<Vec<_>>(), expected);
            assert_eq!([offsets.len(), array.tad_count(spanned.as_slice()).unwrap()], [tads.len(); 2]);
            for (index, (tad, offset)) in (0..).zip(tads.iter().zip(offsets)) {
                assert_eq!(
                    values(&array.as_strided(tad.shape(), tad.strides(), offset as isize).unwrap()),
                    values(tad)
                );
                assert_eq!(values(&array.tad(index, spanned.as_slice()).unwrap()), values(tad));
                assert_eq!(values(&array.sub_array(index, others.as_slice(), true).unwrap()), values(tad));
            }
        }
    }
}

#[test]
fn a_tad_does_not_depend_on_how_its_axes_are_listed() {
    assert_holds(&numbered(&[2, 2, 3]).tad(1, [2, 0]).unwrap(), &[2, 3], &[3, 4, 5, 9, 10, 11]);
}

#[test]
fn a_tad_is_a_view() {
    let array = numbered(&[2, 3]);
    array.tad(-1, 0).unwrap().fill(9).unwrap();
    assert_holds(&array, &[2, 3], &[0, 1, 9, 3, 4, 9]);
    assert!(!array.broadcast_to(&[4, 2, 3]).unwrap().tad(0, 2).unwrap().is_writable());
}

#[test]
fn an_empty_array_has_empty_tads_or_none() {
    let empty = numbered(&[3, 0]);
    assert_eq!((empty.tad(2, 1).unwrap().shape(), empty.tads(0).unwrap().len()), (&[0][..], 0));
    assert_refused(empty.tad(0, 0), ErrorKind::Index, "tad");
    assert_refused(empty.tads([1, 1]), ErrorKind::Argument, "tads");
    assert_refused(empty.sub_array(0, 2, false), ErrorKind::Index, "subArray");
}
