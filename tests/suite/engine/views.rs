use ndlane::{DType, ErrorKind, MAX_RANK, NDArray, Order, Slice};

use super::cases::{Cases, values};
use crate::testing::test;

fn range(len: i32) -> NDArray {
    NDArray::arange(0, len, 1, DType::Int32).unwrap()
}

#[test]
fn a_reshape_of_any_layout_keeps_the_walk_in_either_order() {
    let mut cases = Cases::new(8);
    for _ in 0..400 {
        let shape = cases.shape(200);
        let array = cases.array(&shape, DType::Int16);
        let (mut extents, mut left) = (Vec::new(), array.size());
        for factor in [cases.below(4) + 1, cases.below(8) + 1, cases.below(4) + 1] {
            if left.is_multiple_of(factor) {
                extents.push(factor as isize);
                left /= factor;
            }
        }
        extents.insert(cases.below(extents.len() + 1), left as isize);
        assert_eq!(values(&array.reshape(&extents).unwrap()), values(&array));
        let in_f_order = array.reshape_with(&extents, Order::F, None).unwrap();
        assert_eq!(values(&in_f_order.t().unwrap()), values(&array.t().unwrap()));
    }
}

#[test]
fn reshape_of_a_permuted_view_copies() {
    let permuted = range(12).reshape(&[2, 3, 2]).unwrap().transpose(&[2, 0, 1]).unwrap();
    assert_eq!(permuted.reshape(&[3, 4]).unwrap().to_vec::<i32>().unwrap(), [0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11]);
    assert_eq!(permuted.reshape_with(&[3, 4], Order::C, Some(false)).unwrap_err().kind(), ErrorKind::Shape);
    assert!(permuted.reshape(&[2, 6]).unwrap().shares_memory(&permuted).unwrap());
}

#[test]
fn a_negative_step_clips_its_bounds_as_python_does() {
    let sliced = |text| range(7).slice(&Slice::parse(text).unwrap()).unwrap().to_vec::<i32>().unwrap();
    assert_eq!([sliced(":2:-2"), sliced("-3::-1"), sliced("1:5:-1")], [vec![6, 4], vec![4, 3, 2, 1, 0], vec![]]);
}

#[test]
fn sharing_and_self_overlap_are_exact() {
    let mut cases = Cases::new(9);
    let places = range(64);
    let mut any_view = || {
        let (shape, strides) =
            ([1, 3, 4].map(|most| cases.below(most) + 1), [0; 3].map(|_| cases.below(11) as isize - 5));
        places.as_strided(&shape, &strides, 32).unwrap()
    };
    for _ in 0..300 {
        let (a, b) = (any_view(), any_view());
        let b = b.slice(&Slice::parse(":, -1:").unwrap()).unwrap();
        let (own, other) = (values(&a), values(&b));
        assert_eq!(a.shares_memory(&b).unwrap(), own.iter().any(|place| other.contains(place)));
        assert_eq!(a.is_writable(), (0..own.len()).all(|index| !own[..index].contains(&own[index])));
    }
}

#[test]
fn a_layout_outside_its_buffer_or_the_limits_is_refused() {
    assert_eq!(range(6).as_strided(&[2, 3], &[4, 1], 0).unwrap_err().kind(), ErrorKind::Index);
    assert_eq!(range(6).as_strided(&[2], &[-1], 0).unwrap_err().kind(), ErrorKind::Index);
    assert_eq!(range(1).broadcast_to(&[1 << 16, 1 << 16]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(range(1).reshape(&[1; MAX_RANK]).unwrap().add(1).unwrap().ndim(), MAX_RANK);
    assert_eq!(range(1).reshape(&[1; MAX_RANK + 1]).unwrap_err().kind(), ErrorKind::Shape);
}
