//! `stats`, against plain loops.

use ndlane::{DType, NDArray, Order, Stats};

use super::{counting, doubles, layouts, values};
use crate::testing::test;

const INF: f64 = f64::INFINITY;

fn counts(stats: Stats) -> [usize; 5] {
    [stats.zeros, stats.negatives, stats.positives, stats.infs, stats.nans]
}

#[track_caller]
fn assert_matches_a_loop(array: &NDArray) {
    let (all, stats) = (values(array), array.stats().unwrap());
    let count = |holds: fn(f64) -> bool| all.iter().filter(|&&x| holds(x)).count();
    assert_eq!(
        counts(stats),
        [count(|x| x == 0.0), count(|x| x < 0.0), count(|x| x > 0.0), count(f64::is_infinite), count(f64::is_nan)]
    );
    let finite = || all.iter().copied().filter(|x| x.is_finite());
    let mean = finite().sum::<f64>() / finite().count() as f64;
    let std = (finite().map(|x| (x - mean).powi(2)).sum::<f64>() / finite().count() as f64).sqrt();
    assert_eq!((stats.min, stats.max), (finite().fold(INF, f64::min), finite().fold(-INF, f64::max)));
    assert!((stats.mean - mean).abs() < 1e-10 && (stats.std - std).abs() < 1e-10, "{stats:?}, not {mean} and {std}");
}

fn scattered(count: usize) -> Vec<f64> {
    (0..count).map(|index| (index * index % 101) as f64 - 40.0).collect()
}

#[test]
fn every_dtype_layout_and_length_matches_a_loop() {
    for &dtype in DType::ALL {
        layouts(&doubles(&[7, 9], &scattered(63)).astype(dtype).unwrap()).iter().for_each(assert_matches_a_loop);
    }
    for count in (1..10).chain([4097]) {
        assert_matches_a_loop(&doubles(&[count], &scattered(count)));
    }
    assert_matches_a_loop(&doubles(&[], &[-0.0]));
    assert_matches_a_loop(&doubles(&[3], &[1, 2, 4]).broadcast_to(&[5, 3]).unwrap());
    layouts(&doubles(&[150, 301], &scattered(45_150))).iter().for_each(assert_matches_a_loop);
}

#[test]
fn a_value_that_is_not_finite_is_counted_and_left_out_in_any_lane() {
    for special in [f64::NAN, INF, -INF] {
        for place in 0..11 {
            let mut sample = scattered(11);
            sample[place] = special;
            assert_matches_a_loop(&doubles(&[11], &sample));
        }
    }
    let mut sample = vec![f64::NAN; 20_000];
    sample[12_345] = 2.0;
    assert_matches_a_loop(&doubles(&[20_000], &sample));
}

#[test]
fn with_no_finite_value_the_moments_are_nan() {
    for (sample, expected) in [(&[][..], [0; 5]), (&[INF, -INF, INF, INF, f64::NAN], [0, 1, 3, 4, 1])] {
        let stats = doubles(&[sample.len()], sample).stats().unwrap();
        assert!([stats.min, stats.max, stats.mean, stats.std].iter().all(|value| value.is_nan()));
        assert_eq!(counts(stats), expected);
    }
}

#[test]
fn the_deviation_survives_a_large_mean() {
    assert_eq!((counting(&[4], DType::Float32, Order::C) + 29_999).stats().unwrap().std, 1.25_f64.sqrt());
    let n = 30_000.0_f64;
    let std = (counting(&[n as usize], DType::Float64, Order::C) + 4e15).stats().unwrap().std;
    assert!((std / ((n * n - 1.0) / 12.0).sqrt() - 1.0).abs() < 1e-14, "{std}");
}

#[test]
fn equal_values_have_their_own_mean_and_no_deviation() {
    for value in [0.7, f64::MAX] {
        let stats = NDArray::full(&[10_001], value, DType::Float64, Order::C).unwrap().stats().unwrap();
        assert_eq!((stats.mean, stats.std), (value, 0.0));
    }
}

#[test]
fn the_squares_of_float32_do_not_overflow() {
    assert_eq!(NDArray::from_slice(&[f32::MAX, f32::MIN], &[2]).unwrap().stats().unwrap().std, f64::from(f32::MAX));
}
