//! A fold divides its totals, or takes their roots, in its own loops. Each result has to have that just once.

use ndlane::{DType, NDArray, Reduce};

use super::cases::{Cases, rounded, values};
use super::loops::{for_each_group, variance};
use crate::testing::test;

/// Their sums and squares are exact.
fn small_numbers(cases: &mut Cases, shape: &[usize], dtype: DType) -> NDArray {
    let numbers: Vec<f64> = (0..shape.iter().product()).map(|_| cases.below(40) as f64 - 9.0).collect();
    NDArray::from_slice(&numbers, shape).unwrap().astype(dtype).unwrap()
}

fn check_endings(array: &NDArray, axes: &[isize]) {
    let (dtype, over) = (array.dtype(), || Reduce::over(axes));
    let exactly = |result: NDArray, wanted: fn(&[f64]) -> f64| {
        for_each_group(array, axes, &result, |found, group| {
            assert_eq!(found, rounded(wanted(group).into(), dtype).to_f64(), "{array:?} over {axes:?}");
        });
    };
    exactly(array.mean(over()).unwrap(), |group| group.iter().sum::<f64>() / group.len() as f64);
    exactly(array.norm(over()).unwrap(), |group| group.iter().map(|value| value * value).sum::<f64>().sqrt());
    for_each_group(array, axes, &array.std(over().ddof(0.5)).unwrap(), |found, group| {
        let wanted = (variance(group) * group.len() as f64 / (group.len() as f64 - 0.5)).sqrt();
        assert!((found - wanted).abs() <= 1e-6 * wanted, "{array:?} over {axes:?}: {found} is not {wanted}");
    });
}

#[test]
fn any_number_of_short_lines_is_ended_once() {
    let mut cases = Cases::new(61);
    for (lines, dtype) in (1..=9).chain(30..=37).chain(63..=81).flat_map(|n| [(n, DType::Float32), (n, DType::Float64)])
    {
        for len in [1, 2, 3, 5, 8, 11, 19, 50, 130] {
            check_endings(&small_numbers(&mut cases, &[lines, len], dtype), &[1]);
            check_endings(&small_numbers(&mut cases, &[len, lines], dtype), &[0]);
        }
    }
}

#[test]
fn results_of_many_tiles_stages_or_matrices_are_ended_once() {
    let mut cases = Cases::new(62);
    let shapes = [[1, 15_001, 3], [3, 1, 15_001], [301, 5, 3], [41, 37, 6], [6, 70, 101], [2, 4200, 5], [3, 2, 4200]];
    for (shape, dtype) in shapes.into_iter().flat_map(|shape| [(shape, DType::Float32), (shape, DType::Float64)]) {
        let array = small_numbers(&mut cases, &shape, dtype);
        for axes in [&[0][..], &[1], &[2], &[0, 2]] {
            check_endings(&array, axes);
            // Its results are not adjacent.
            check_endings(&array.t().unwrap(), axes);
        }
    }
}

#[test]
fn the_mean_and_deviation_of_the_numbers_count_only_those() {
    let nan = f64::NAN;
    let table = NDArray::from_slice(&[1.0, nan, 3.0, nan, nan, nan, nan, 5.0, nan], &[3, 3]).unwrap();
    let deviations = [0.0, 1.0, -2.0].map(|ddof| table.nanstd(Reduce::over(1).ddof(ddof)).unwrap());
    assert_eq!(format!("{:?}", values(&table.nanmean(1).unwrap())), "[2.0, NaN, 5.0]");
    assert_eq!(
        format!("{:?}", deviations.each_ref().map(values)),
        format!("{:?}", [[1.0, nan, 0.0], [2_f64.sqrt(), nan, nan], [0.5_f64.sqrt(), nan, 0.0]])
    );
}
