use ndlane::{DType, NDArray, Order, Reduce, Reduction};

use super::cases::{Cases, values};
use super::loops::{extreme, for_each_group, for_each_line, variance};
use super::reductions::TABLES;
use crate::support::sliced;
use crate::testing::test;

#[test]
fn a_variance_far_from_the_origin_keeps_its_digits() {
    let mut cases = Cases::new(12);
    for (shape, is_sorted) in TABLES.into_iter().flat_map(|shape| [(shape, false), (shape, true)]) {
        let value = |index: usize| 1e6 + if is_sorted { index } else { cases.pick(&[0, 1, 2, 5, 9]) } as f32;
        let table = NDArray::from_slice(&(0..shape[0] * shape[1]).map(value).collect::<Vec<_>>(), &shape).unwrap();
        for_each_line(&table, Reduction::Var, |found, line| {
            assert!((found - variance(line)).abs() <= 2e-6 * variance(line), "{shape:?}: {found}, {}", variance(line));
        });
    }
}

#[test]
fn a_long_row_keeps_the_digits_of_its_variance() {
    let mut cases = Cases::new(43);
    for (len, is_sorted) in [20_001, 32_768, 65_535, 1_100_003].into_iter().flat_map(|len| [(len, false), (len, true)])
    {
        let value = |index: usize| 1e6 + if is_sorted { index } else { cases.pick(&[0, 1, 2, 5, 9]) } as f32;
        let row = NDArray::from_slice(&(0..len).map(value).collect::<Vec<_>>(), &[len]).unwrap();
        let (found, wanted) = (values(&row.var(..).unwrap())[0], variance(&values(&row)));
        assert!((found - wanted).abs() <= 2e-6 * wanted, "{len}: {found}, {wanted}");
        row.set(&[cases.below(len) as isize], f64::INFINITY).unwrap();
        assert!(values(&row.var(..).unwrap())[0].is_nan());
    }
}

#[test]
fn an_outlier_costs_the_variance_of_spaced_columns_no_digits() {
    let mut cases = Cases::new(13);
    for (rows, cols) in [(130, 5), (4000, 5), (1000, 37), (300, 130)] {
        let value = |index: usize| if index <= cols { 1e4 } else { cases.pick(&[0.1_f32, 1.3, 2.7]) };
        let wider = NDArray::from_slice(&(0..rows * (cols + 1)).map(value).collect::<Vec<_>>(), &[rows, cols + 1]);
        let table = sliced(&wider.unwrap(), ":, :-1");
        for_each_line(&table, Reduction::Var, |found, line| {
            assert!((found - variance(line)).abs() <= 2e-6 * variance(line), "{rows} × {cols}: {found}");
        });
    }
}

#[test]
fn a_spike_in_every_so_many_rows_costs_a_variance_few_digits() {
    let mut cases = Cases::new(46);
    for (rows, period) in [(1024, 16), (2048, 16), (2048, 32)] {
        let mut value =
            |row: usize| if row.is_multiple_of(period) { 1e3 } else { 0.0 } + cases.pick(&[0.1_f32, 1.3, 2.7]);
        let numbers: Vec<_> = (0..rows * 300).map(|index| value(index / 300)).collect();
        for_each_line(&NDArray::from_slice(&numbers, &[rows, 300]).unwrap(), Reduction::Var, |found, line| {
            assert!((found - variance(line)).abs() <= 2e-6 * variance(line), "{rows}, {period}: {found}");
        });
    }
}

#[test]
fn spikes_in_just_the_sampled_rows_cost_a_tall_variance_few_digits() {
    let mut cases = Cases::new(49);
    for (period, cols) in [(65, 37), (127, 8), (401, 5), (401, 2), (1001, 2)] {
        // Only the last column has them, and the others are far from the origin.
        let value = |index: usize| match (index / cols % period, cols - index % cols) {
            (0, 1) => 1e3,
            (_, 1) => 0.0,
            _ => 1e4,
        } + cases.pick(&[0.1_f32, 1.3, 2.7]);
        let shape = [32 * period + 3, cols];
        let table = NDArray::from_slice(&(0..shape[0] * cols).map(value).collect::<Vec<_>>(), &shape).unwrap();
        for_each_group(&table, &[0], &table.var(0).unwrap(), |found, column| {
            assert!((found - variance(column)).abs() <= 2e-6 * variance(column), "{shape:?}: {found}");
        });
    }
}

#[test]
fn tall_columns_that_repeat_or_climb_keep_the_digits_of_their_variance() {
    let patterns: [&dyn Fn(usize) -> f32; 4] =
        [&|_| 0.7, &|row| [0.7, 1.3][row % 2], &|row| 1e5 + (row / 3000) as f32, &|row| 0.1 * row as f32];
    for (shape @ [rows, cols], pattern) in
        [[2049, 5], [262_144, 5], [33_001, 37]].into_iter().flat_map(|shape| patterns.map(|pattern| (shape, pattern)))
    {
        let numbers: Vec<_> = (0..rows * cols).map(|index| pattern(index / cols + index % cols)).collect();
        let table = NDArray::from_slice(&numbers, &shape).unwrap();
        for_each_group(&table, &[0], &table.var(0).unwrap(), |found, column| {
            assert!((found - variance(column)).abs() <= 2e-6 * variance(column), "{shape:?}: {found}");
        });
    }
}

#[test]
fn high_ends_cost_the_variance_of_a_short_row_few_digits() {
    let mut cases = Cases::new(47);
    for cols in [9, 16, 21, 37, 64, 127, 256] {
        let mut value =
            |col: usize| if (4..cols - 4).contains(&col) { 0.0 } else { 100.0 } + cases.pick(&[0.1_f32, 1.3, 2.7]);
        let numbers: Vec<_> = (0..40 * cols).map(|index| value(index % cols)).collect();
        let table = NDArray::from_slice(&numbers, &[40, cols]).unwrap();
        let found = values(&Reduction::Var.apply(&table, &Reduce::over(1)).unwrap());
        for (found, row) in found.into_iter().zip(values(&table).chunks(cols)) {
            assert!((found - variance(row)).abs() <= 2e-6 * variance(row), "{cols}: {found}");
        }
    }
}

#[test]
fn a_variance_is_nan_with_an_infinity_and_infinite_when_its_squares_overflow() {
    for (shape, outlier) in TABLES.into_iter().flat_map(|shape| [(shape, f64::INFINITY), (shape, 1e30)]) {
        for place in [[0, 0], [-1, -1]] {
            let table = NDArray::full(&shape, 1, DType::Float32, Order::C).unwrap();
            table.set(&place, outlier).unwrap();
            for_each_line(&table, Reduction::Var, |found, line| match extreme(line, f64::max) {
                1.0 => assert_eq!(found, 0.0),
                f64::INFINITY => assert!(found.is_nan(), "{shape:?}"),
                _ => assert_eq!(found, f64::INFINITY, "{shape:?}"),
            });
        }
    }
}

/// Their tiles are tall enough to take bands unshifted.
const TALL: [[usize; 2]; 4] = [[801, 203], [2048, 300], [5000, 9], [20_003, 5]];

#[test]
fn columns_near_the_origin_keep_the_digits_of_their_variance() {
    // In the last, the bands that are read first have all the spread.
    let patterns: [&dyn Fn(usize) -> f64; 3] =
        [&|row| (row * row % 101) as f64 / 29.0 - 1.7, &|row| [1.4, -0.7, -0.7][row % 3], &|row| {
            if row % 32 < 4 { [2.9, -2.9][row % 2] } else { 0.0 }
        }];
    for (shape @ [rows, cols], pattern) in TALL.into_iter().flat_map(|shape| patterns.map(|pattern| (shape, pattern))) {
        // These are in standard deviations, on both sides of where the bands change their way.
        for mean in [0.0, 1.7, -2.8, 3.9, 6.0, 30.0] {
            let value = |index: usize| (pattern(index / cols) + mean) * (1.0 + (index % cols) as f64 / 7.0);
            let doubles = NDArray::from_slice(&(0..rows * cols).map(value).collect::<Vec<_>>(), &shape).unwrap();
            for (table, error) in [(doubles.astype(DType::Float32).unwrap(), 2e-6), (doubles, 1e-12)] {
                for_each_group(&table, &[0], &table.var(0).unwrap(), |found, column| {
                    let wanted = variance(column);
                    assert!((found - wanted).abs() <= error * wanted, "{shape:?}, {mean}: {found}, {wanted}");
                });
            }
        }
    }
}

#[test]
fn one_column_far_from_the_origin_keeps_its_digits_beside_near_ones() {
    let mut cases = Cases::new(50);
    for shape @ [rows, cols] in TALL {
        for far in [0, 4, cols - 1] {
            let value = |index: usize| if index % cols == far { 1e4 } else { 0.0 } + cases.pick(&[-1.1_f32, 0.3, 2.7]);
            let table = NDArray::from_slice(&(0..rows * cols).map(value).collect::<Vec<_>>(), &shape).unwrap();
            for_each_group(&table, &[0], &table.var(0).unwrap(), |found, column| {
                assert!((found - variance(column)).abs() <= 2e-6 * variance(column), "{shape:?}, {far}: {found}");
            });
        }
    }
}

#[test]
fn a_huge_value_anywhere_in_a_column_near_the_origin_overflows_its_variance() {
    let mut cases = Cases::new(51);
    for shape @ [rows, cols] in TALL {
        let numbers: Vec<f32> = (0..rows * cols).map(|_| cases.pick(&[1e10, 4e10, 7e10])).collect();
        for outlier in [1e30, -1e30, f64::INFINITY] {
            let table = NDArray::from_slice(&numbers, &shape).unwrap();
            (0..cols).for_each(|col| table.set(&[cases.below(rows) as isize, col as isize], outlier).unwrap());
            for found in values(&table.var(0).unwrap()) {
                assert!(
                    if outlier.is_finite() { found == f64::INFINITY } else { found.is_nan() },
                    "{shape:?}: {found}"
                );
            }
        }
    }
}

#[test]
fn every_value_of_a_short_line_counts_once_and_costs_few_digits() {
    let mut cases = Cases::new(52);
    for (len, dtype) in (1..=44).flat_map(|len| [(len, DType::Float32), (len, DType::Float64)]) {
        // The spike takes each place in turn, and the last lines have none.
        let lines = len + 9;
        let level = |line: usize, place: usize| if line == place { 1e3 } else { 50.0 + (place % 2) as f64 / 4.0 };
        let value = |index: usize| level(index / len, index % len) + cases.pick(&[0.1, 1.3, 2.7]);
        let numbers: Vec<f64> = (0..lines * len).map(value).collect();
        let along = NDArray::from_slice(&numbers, &[lines, len]).unwrap().astype(dtype).unwrap();
        let down = NDArray::from_slice(&values(&along.t().unwrap()), &[len, lines]).unwrap().astype(dtype).unwrap();
        for (table, axis) in [(along, 1), (down, 0)] {
            for table in [sliced(&table, "::-1"), table] {
                for_each_group(&table, &[axis], &table.var(axis).unwrap(), |found, line| {
                    assert!((found - variance(line)).abs() <= 2e-6 * variance(line), "{len}, {axis}: {found}");
                });
            }
        }
    }
}

#[test]
fn a_short_line_of_one_value_has_no_variance() {
    for (len, value) in (1..=44).flat_map(|len| [0.1, -7e5, 1e-41].map(|value| (len, value))).chain([(1, 3e38)]) {
        for (shape, axis) in [([19, len], 1), ([len, 19], 0)] {
            let table = NDArray::full(&shape, value, DType::Float32, Order::C).unwrap();
            assert_eq!(values(&table.var(axis).unwrap()), [0.0; 19], "{shape:?}, {value}");
        }
    }
}
