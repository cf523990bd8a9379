//! Large views with gaps, which are reduced in stages or copied before they are read.

use ndlane::{DType, NDArray, Operand, Order, Reduce, Result};

use super::cases::{Cases, values};
use super::loops::{REDUCTIONS, for_each_group, place_of_extreme, variance};
use crate::support::sliced;
use crate::testing::test;

/// Values that repeat no pattern, so that a row which is missed or taken twice shows.
fn noise(cases: &mut Cases, shape: &[usize], dtype: DType) -> NDArray {
    let values: Vec<u8> = (0..shape.iter().product()).map(|_| cases.below(200) as u8).collect();
    NDArray::from_slice(&values, shape).unwrap().astype(dtype).unwrap()
}

fn check_reductions(view: &NDArray, axes: &[isize]) {
    for (reduction, reference) in REDUCTIONS {
        let result = reduction.apply(view, &Reduce::over(axes)).unwrap();
        let tolerance = if result.dtype() == DType::Float32 { 1e-6 } else { 1e-11 };
        for_each_group(view, axes, &result, |actual, group| {
            let wanted = reference(group);
            assert!((actual - wanted).abs() <= tolerance * wanted, "{reduction:?} of {view:?} over {axes:?}: {actual}");
        });
    }
}

#[test]
fn a_crop_reduces_to_the_values_of_a_plain_loop() {
    let mut cases = Cases::new(71);
    let crops: [(&[usize], &str, &[isize]); 6] = [
        (&[125, 300], "2:-2, 10:-17", &[0, 1]),
        (&[1001, 40], "::-1, 35:1:-1", &[0, 1]),
        (&[2100, 7], ":, 1:5", &[0, 1]),
        (&[120, 110, 3], "1:, 5:-6", &[0, 1]),
        (&[2, 60, 100, 3], ":, 1:, 1:-1, ::-1", &[1, 2]),
        (&[2, 2, 31, 280], "..., 1:, 3:-3", &[0, 2, 3]),
    ];
    for (shape, spec, axes) in crops {
        for dtype in [DType::Float32, DType::UInt8] {
            check_reductions(&sliced(&noise(&mut cases, shape, dtype), spec), axes);
        }
    }
}

#[test]
fn a_crop_far_from_the_origin_keeps_the_digits_of_its_variance() {
    let far = noise(&mut Cases::new(75), &[150, 300], DType::Float32).divide(16.0).unwrap().add(1e6).unwrap();
    let crop = sliced(&far, ":, :250");
    let (actual, wanted) = (values(&crop.var(..).unwrap())[0], variance(&values(&crop)));
    assert!((actual - wanted).abs() <= 1e-6 * wanted, "{actual} is not {wanted}");
}

#[test]
fn the_pixels_of_any_view_have_their_own_sums() {
    let mut cases = Cases::new(72);
    let image = noise(&mut cases, &[60, 61, 4], DType::UInt8);
    let windows = image.as_strided(&[3000, 3], &[1, 1], 0).unwrap();
    let overlapping = image.as_strided(&[3000, 3], &[2, 1], 0).unwrap();
    let repeated = image.as_strided(&[3000, 3], &[0, 1], 0).unwrap();
    let views = ["..., :3", "..., 3:0:-1", "::-1, ::-1", "1:, 2:"].map(|spec| sliced(&image, spec));
    for view in views.into_iter().chain([image.transpose(&[1, 0, 2]).unwrap(), windows, overlapping, repeated]) {
        let last = view.ndim() as isize - 1;
        for_each_group(&view, &[last], &view.sum(last).unwrap(), |sum, pixel| {
            assert_eq!(sum, pixel.iter().sum::<f64>())
        });
        for_each_group(&view, &[last], &view.count_nonzero(last).unwrap(), |count, pixel| {
            assert_eq!(count, pixel.iter().filter(|&&value| value != 0.0).count() as f64);
        });
    }
}

#[test]
fn the_first_peak_or_nan_of_a_view_is_the_first_in_c_order() {
    let mut cases = Cases::new(73);
    for shape in [&[190, 181][..], &[3, 120, 100], &[1, 2, 9, 50, 40], &[5000, 8], &[2, 17_000]] {
        let turned = noise(&mut cases, shape, DType::Float32).copy_as(DType::Float32, Order::F).unwrap();
        for view in [sliced(&turned, "..., ::-1"), turned] {
            for peak in [f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
                (0..3).for_each(|_| view.set_item(cases.below(view.size()) as isize, peak).unwrap());
                let all = values(&view);
                assert_eq!(values(&view.argmax(..).unwrap()), [place_of_extreme(&all, f64::max)], "{shape:?} {peak}");
                assert_eq!(values(&view.argmin(..).unwrap()), [place_of_extreme(&all, f64::min)], "{shape:?} {peak}");
            }
            view.assign(noise(&mut cases, shape, DType::Float32)).unwrap();
        }
    }
}

#[test]
fn a_view_is_rearranged_as_its_copy_is() {
    let mut cases = Cases::new(74);
    let places = NDArray::from_slice(&[2, 0, 0, 1].repeat(6), &[24]).unwrap();
    type Rearrange<'a> = &'a dyn Fn(&NDArray, isize) -> Result<NDArray>;
    let ways: [Rearrange<'_>; 5] = [
        &|array, axis| array.repeat(2, Some(axis)),
        &|array, axis| array.diff(1, axis, Operand::NONE, Operand::NONE),
        &|array, axis| array.take(&places, Some(axis)),
        &|array, axis| NDArray::stack(&[array.clone(), array.flip(0)?, array.clone()], axis + 1),
        &|array, axis| NDArray::concatenate(&[array.clone(), array.flip(2)?], axis),
    ];
    for round in 0..24 {
        let view = cases.array(&[41, 37, 3], [DType::UInt8, DType::Float32][round % 2]);
        let (copy, axis) = (view.copy().unwrap(), round as isize % 3);
        for (way, rearrange) in ways.iter().enumerate() {
            let [actual, wanted] = [&view, &copy].map(|array| values(&rearrange(array, axis).unwrap()));
            assert!(actual == wanted, "way {way} along axis {axis} of {view:?}");
        }
    }
}
