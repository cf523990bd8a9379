//! Folds do not take rows in their order, so these try the counts at which a walk turns, overlaps or steps back.

use ndlane::{DType, NDArray, Order, Reduce, Reduction};

use super::cases::{Cases, values};
use super::loops::{REDUCTIONS, Reference, for_each_group, variance};
use crate::support::sliced;
use crate::testing::test;

#[test]
fn the_first_of_two_peaks_is_found_anywhere_down_a_column() {
    let mut cases = Cases::new(41);
    let dtypes = [DType::UInt8, DType::Int16, DType::Int32, DType::Int64, DType::Float32, DType::Float64];
    for rows in [2, 8, 9, 17, 63, 249, 255, 256, 700, 9001] {
        for cols in [3, 7, 16, 37, 65, 200, 301].into_iter().filter(|cols| rows * cols < 2_000_000) {
            let firsts: Vec<usize> = (0..cols).map(|_| cases.below(rows)).collect();
            let mut table: Vec<f32> = (0..rows * cols).map(|_| cases.below(9) as f32).collect();
            for (col, &first) in firsts.iter().enumerate() {
                table[first * cols + col] = 9.0;
                table[(first + cases.below(rows - first)) * cols + col] = 9.0;
            }
            let wanted: Vec<f64> = firsts.iter().map(|&first| first as f64).collect();
            let shaped = |change: &mut dyn FnMut(f32) -> f32| {
                NDArray::from_slice(&table.iter().copied().map(change).collect::<Vec<_>>(), &[rows, cols]).unwrap()
            };
            let (peaks, troughs) = (shaped(&mut |value| value), shaped(&mut |value| 9.0 - value));
            for dtype in dtypes {
                assert_eq!(values(&peaks.astype(dtype).unwrap().argmax(0).unwrap()), wanted, "{dtype} {rows} × {cols}");
                assert_eq!(
                    values(&troughs.astype(dtype).unwrap().argmin(0).unwrap()),
                    wanted,
                    "{dtype} {rows} × {cols}"
                );
            }
            let wider = NDArray::zeros(&[rows, cols + 1], DType::Float32, Order::C).unwrap();
            let spaced = sliced(&wider, "::-1, 1:");
            spaced.assign(&peaks).unwrap();
            assert_eq!(values(&spaced.argmax(0).unwrap()), wanted, "spaced {rows} × {cols}");
            let nans = shaped(&mut |value| if value == 9.0 { f32::NAN } else { value });
            assert_eq!(values(&nans.argmin(0).unwrap()), wanted, "NaN {rows} × {cols}");
            let zeros = shaped(&mut |value| if value == 9.0 { cases.pick(&[0.0, -0.0]) } else { value - 9.0 });
            assert_eq!(values(&zeros.argmax(0).unwrap()), wanted, "±0 {rows} × {cols}");
        }
    }
}

#[test]
fn the_first_peak_or_nan_of_a_row_is_found_at_any_width() {
    let mut cases = Cases::new(44);
    let whole = [DType::UInt8, DType::Int8, DType::Int16, DType::UInt32, DType::Int32, DType::Int64];
    for (cols, has_ties) in (2..=66).map(|cols| (cols, cols % 3 == 0)) {
        // Enough rows for more than one block of floats.
        let rows = 7000 / cols + cases.below(4);
        let firsts: Vec<usize> = (0..rows).map(|row| (row + cols / 2) % cols).collect();
        let mut table: Vec<f32> = (0..rows * cols).map(|_| cases.below(9) as f32).collect();
        for (row, &first) in table.chunks_mut(cols).zip(&firsts) {
            row[first] = 9.0;
            row[first + if has_ties { cases.below(cols - first) } else { 0 }] = 9.0;
        }
        let check = |table: &[f32], wanted: &[usize], dtypes: &[DType]| {
            let peaks = NDArray::from_slice(table, &[rows, cols]).unwrap();
            let troughs =
                NDArray::from_slice(&table.iter().map(|value| 9.0 - value).collect::<Vec<_>>(), &[rows, cols]).unwrap();
            for (&dtype, gap) in dtypes.iter().flat_map(|dtype| [(dtype, 0), (dtype, 1)]) {
                let wider = NDArray::zeros(&[rows, cols + gap], dtype, Order::C).unwrap();
                let room = sliced(&wider, &format!(":, {gap}:"));
                for (source, reduction) in [(&peaks, Reduction::Argmax), (&troughs, Reduction::Argmin)] {
                    room.assign(source.astype(dtype).unwrap()).unwrap();
                    let found = values(&reduction.apply(&room, &Reduce::over(&[1][..])).unwrap());
                    let wrong = found.iter().zip(wanted).position(|(&found, &wanted)| found != wanted as f64);
                    assert_eq!(wrong, None, "{reduction:?} of {dtype} rows of {cols}, with gaps of {gap}");
                }
            }
        };
        let floats = [DType::Float32, DType::Float64];
        check(&table, &firsts, &floats);
        check(&table, &firsts, &[cases.pick(&whole), cases.pick(&whole[..3])]);
        // One NaN at a time, as it sends the rows after it down another path.
        for place in [0, cases.below(cols), cols - 1] {
            let (row, mut table, mut wanted) = (cases.below(rows), table.clone(), firsts.clone());
            (table[row * cols + place], wanted[row]) = (cases.pick(&[f32::NAN, -f32::NAN]), place);
            check(&table, &wanted, &[cases.pick(&floats)]);
        }
    }
}

#[test]
fn each_of_any_number_of_short_rows_gets_its_own_result() {
    let mut cases = Cases::new(42);
    let counts = [4, 32, 64, 128, 192, 256, 320, 512].into_iter().flat_map(|rows| rows - 1..rows + 5);
    for (rows, cols) in counts.flat_map(|rows| [2, 5, 9, 37].map(|cols| (rows, cols))) {
        let places: Vec<usize> = (0..rows).map(|_| cases.below(cols)).collect();
        let peaks: Vec<f64> = (0..rows).map(|_| (1 + cases.below(1000)) as f64).collect();
        let value = |at: usize| if at % cols == places[at / cols] { peaks[at / cols] } else { 0.0 };
        let table = NDArray::from_slice(&(0..rows * cols).map(value).collect::<Vec<_>>(), &[rows, cols]).unwrap();
        // Rows that lie far apart make a tile large enough to be taken by turns.
        for (dtype, width) in
            [DType::Float32, DType::Float64].into_iter().flat_map(|dtype| [(dtype, cols), (dtype, 1400)])
        {
            let room = sliced(&NDArray::zeros(&[rows, width], dtype, Order::C).unwrap(), &format!(":, :{cols}"));
            room.assign(&table).unwrap();
            let (table, case) = (room, format!("{dtype} {rows} × {cols} of {width}"));
            let ones = NDArray::from_slice(&vec![1; cols], &[cols]).unwrap().astype(dtype).unwrap();
            for found in [table.sum(1), table.max(1), table.matmul(&ones)] {
                assert_eq!(values(&found.unwrap()), peaks, "{case}");
            }
            let found = values(&table.argmax(1).unwrap());
            assert!(found.into_iter().eq(places.iter().map(|&place| place as f64)), "{case}");
            for (found, peak) in values(&table.var(1).unwrap()).into_iter().zip(&peaks) {
                let wanted = peak * peak * (cols - 1) as f64 / (cols * cols) as f64;
                assert!((found - wanted).abs() <= 2e-6 * wanted, "{case}: {found}, {wanted}");
            }
        }
    }
}

/// Compares the folds of `array` over `axes` with a loop. The values have to be small and whole.
fn check_folds(array: &NDArray, axes: &[isize]) {
    let norm: (_, Reference) = (Reduction::Norm, |values| values.iter().map(|value| value * value).sum::<f64>().sqrt());
    for (reduction, reference) in REDUCTIONS.into_iter().chain([norm]) {
        let tolerance = match reduction {
            Reduction::Mean | Reduction::Std | Reduction::CountNonzero | Reduction::All => continue,
            Reduction::Var | Reduction::Norm => 1e-6,
            _ => 0.0,
        };
        for_each_group(array, axes, &reduction.apply(array, &Reduce::over(axes)).unwrap(), |found, group| {
            let wanted = reference(group);
            assert!((found - wanted).abs() <= tolerance * wanted, "{reduction:?} of {array:?} over {axes:?}");
        });
    }
}

fn scattered_bytes(cases: &mut Cases, shape: &[usize], dtype: DType) -> NDArray {
    let bytes: Vec<u8> = (0..shape.iter().product()).map(|_| cases.below(256) as u8).collect();
    NDArray::from_slice(&bytes, shape).unwrap().astype(dtype).unwrap()
}

#[test]
fn each_of_many_small_matrices_is_folded_down_its_own_columns() {
    let mut cases = Cases::new(43);
    let dtypes = [DType::UInt8, DType::Int32, DType::Int64, DType::Float32, DType::Float64];
    for rows in [2, 3, 16, 17, 31, 33, 34, 47, 256, 257, 600] {
        for cols in [2, 3, 4, 5, 9, 37, 127, 170, 1021] {
            for count in [2, 3, 4, 7, 70].into_iter().filter(|count| count * rows * cols < 30_000) {
                let dtype = cases.pick(&dtypes);
                let stack = scattered_bytes(&mut cases, &[count, rows + 1, cols], dtype);
                check_folds(&sliced(&stack, ":, 1:"), &[1]);
                check_folds(&sliced(&stack, cases.pick(&[":", "::-1", ":, ::-1", ":, :, ::-1"])), &[1]);
            }
        }
    }
    let grid = scattered_bytes(&mut cases, &[9, 40, 5, 3], DType::Float32);
    check_folds(&sliced(&grid, ":, 1:"), &[2]);
    for (order, axis) in [([1, 0, 2, 3], 2), ([3, 2, 1, 0], 1), ([0, 3, 1, 2], 3)] {
        check_folds(&grid.transpose(&order).unwrap(), &[axis]);
    }
}

#[test]
fn a_small_matrix_is_folded_whole_with_a_row_of_its_own() {
    let mut cases = Cases::new(49);
    for shape in [[9, 2, 3], [70, 3, 255], [70, 3, 256], [6, 2, 1500], [400, 5, 40]] {
        let stack = scattered_bytes(&mut cases, &shape, DType::Float64);
        for_each_group(&stack, &[1], &stack.logsumexp(1).unwrap(), |found, column| {
            let wanted = column.iter().map(|value| value.exp()).sum::<f64>().ln();
            assert!((found - wanted).abs() <= 1e-12, "{shape:?}: {found}, {wanted}");
        });
        stack.set(&[1, 0, 1], f64::NAN).unwrap();
        for_each_group(&stack, &[1], &stack.nanstd(1).unwrap(), |found, column| {
            let numbers: Vec<f64> = column.iter().copied().filter(|value| !value.is_nan()).collect();
            assert!((found - variance(&numbers).sqrt()).abs() <= 1e-12, "{shape:?}: {found}");
        });
    }
}

#[test]
fn a_nan_in_a_small_matrix_reaches_its_own_column_alone() {
    for (rows, cols) in [(2, 2), (2, 3), (5, 3), (19, 3), (4, 6)] {
        for place in 0..5 * rows * cols {
            let stack = NDArray::zeros(&[5 * rows * cols], DType::Float32, Order::C).unwrap();
            stack.set(&[place as isize], f64::NAN).unwrap();
            let stack = stack.reshape(&[5, rows as isize, cols as isize]).unwrap();
            for found in [stack.sum(1), stack.max(1), stack.min(1), stack.prod(1), stack.var(1)] {
                let found = values(&found.unwrap());
                let nans: Vec<usize> = (0..found.len()).filter(|&at| found[at].is_nan()).collect();
                assert_eq!(nans, [place / (rows * cols) * cols + place % cols]);
            }
        }
    }
}

#[test]
fn every_walk_of_a_sum_passes_over_nan() {
    let mut cases = Cases::new(54);
    for shape in [[1, 1, 3], [9, 40, 2], [50, 7, 5], [3, 300, 37], [2, 11, 700], [1, 3, 5000]] {
        let numbers: Vec<f64> =
            (0..shape.iter().product()).map(|_| cases.pick(&[f64::NAN, -f64::NAN, -3.0, 1.0, 2.0])).collect();
        for (dtype, axis) in
            [DType::Float32, DType::Float64].into_iter().flat_map(|dtype| [0, 1, 2].map(|n| (dtype, n)))
        {
            let array = NDArray::from_slice(&numbers, &shape).unwrap().astype(dtype).unwrap();
            for_each_group(&array, &[axis], &array.nansum(axis).unwrap(), |found, line| {
                assert_eq!(found, line.iter().filter(|value| !value.is_nan()).sum::<f64>(), "{array:?} along {axis}");
            });
        }
    }
}

#[test]
fn the_first_extreme_or_nan_down_a_small_matrix_is_located() {
    let mut cases = Cases::new(46);
    // NaNs differ in their bits, and so do the zeros, which are equal.
    let levels = [f64::NEG_INFINITY, -1.0, -0.0, 0.0, f64::INFINITY, f64::NAN, -f64::NAN];
    for (rows, cols) in [(2, 2), (3, 3), (4, 5), (9, 16), (300, 3)] {
        for (dtype, kinds) in
            [DType::Float32, DType::Float64].into_iter().flat_map(|dtype| [1, 4, 5, 7].map(|kinds| (dtype, kinds)))
        {
            let numbers: Vec<f64> = (0..9 * rows * cols).map(|_| cases.pick(&levels[..kinds])).collect();
            let stack = NDArray::from_slice(&numbers, &[9, rows, cols]).unwrap().astype(dtype).unwrap();
            for (reduction, reference) in
                REDUCTIONS.into_iter().filter(|pair| matches!(pair.0, Reduction::Argmin | Reduction::Argmax))
            {
                for_each_group(&stack, &[1], &reduction.apply(&stack, &Reduce::over(1)).unwrap(), |found, column| {
                    let nan = column.iter().position(|value| value.is_nan());
                    assert_eq!(found, nan.map_or_else(|| reference(column), |place| place as f64), "{column:?}");
                });
            }
        }
    }
}

#[test]
fn a_variance_down_a_small_matrix_keeps_its_digits() {
    let mut cases = Cases::new(47);
    for (rows, cols) in [(2, 3), (7, 2), (15, 5), (33, 4), (63, 37), (255, 3), (1536, 2)] {
        let far: [&dyn Fn(usize, f32) -> f32; 4] = [
            &|_, noise| 1e6 + noise,
            &|row, noise| 1e6 + (10 * row) as f32 + noise,
            &|row, noise| if row == 0 { 1e4 } else { 0.1 * noise },
            &|_, _| 0.1,
        ];
        for value in far {
            let numbers: Vec<f32> =
                (0..5 * rows * cols).map(|at| value(at / cols % rows, cases.below(9) as f32)).collect();
            let stack = NDArray::from_slice(&numbers, &[5, rows, cols]).unwrap();
            for_each_group(&stack, &[1], &stack.var(1).unwrap(), |found, column| {
                assert!((found - variance(column)).abs() <= 2e-6 * variance(column), "{rows} × {cols}: {found}");
            });
        }
    }
}

#[test]
fn a_variance_around_a_kept_axis_keeps_its_digits_and_its_infinities() {
    let mut cases = Cases::new(48);
    for shape @ [rows, kept, run] in [[24, 700, 2], [3000, 3, 5], [130, 7, 49], [30, 2, 1000]] {
        // The means differ along the runs, between the rows, or hardly at all.
        for drift in [[0, 0], [0, 7], [7, 0]] {
            let value =
                |at: usize| 1e6 + (cases.below(9) + drift[0] * (at / (kept * run)) + drift[1] * (at % run)) as f32;
            let array = NDArray::from_slice(&(0..rows * kept * run).map(value).collect::<Vec<_>>(), &shape).unwrap();
            for_each_group(&array, &[0, 2], &array.var([0, 2].as_slice()).unwrap(), |found, group| {
                assert!((found - variance(group)).abs() <= 2e-6 * variance(group), "{shape:?} {drift:?}: {found}");
            });
        }
        for (outlier, wanted) in [(1.0, "0.0"), (1e30, "inf"), (f64::INFINITY, "NaN"), (f64::NAN, "NaN")] {
            let array = NDArray::full(&shape, 1, DType::Float32, Order::C).unwrap();
            array.set(&[5, 1, 1], outlier).unwrap();
            let found = values(&array.var([0, 2].as_slice()).unwrap());
            assert_eq!(format!("{:?}", &found[..2]), format!("[0.0, {wanted}]"), "{shape:?}");
        }
    }
}

#[test]
fn axes_on_both_sides_of_a_kept_one_are_folded_whole() {
    let mut cases = Cases::new(44);
    let reductions: [(&[usize], &[isize]); 10] = [
        (&[50, 2, 47, 2], &[1, 3]),
        (&[31, 2, 25, 2, 3], &[1, 3]),
        (&[19, 3, 17, 3, 3], &[1, 3]),
        (&[7, 8, 9, 8, 4], &[1, 3]),
        (&[3, 10, 100, 3], &[0, 2]),
        (&[40, 3, 300], &[0, 2]),
        (&[2, 30, 110, 5], &[1, 3]),
        (&[70, 5, 7, 7], &[0, 2, 3]),
        (&[300, 3, 10, 5], &[0, 2]),
        (&[5, 3, 4, 6, 5, 1, 7], &[0, 2, 4, 5]),
    ];
    for (shape, axes) in reductions {
        for dtype in [DType::Bool, DType::UInt8, DType::Int16, DType::Float32, DType::Float64] {
            let array = scattered_bytes(&mut cases, shape, dtype);
            check_folds(&array, axes);
            check_folds(&array.flip(..).unwrap(), axes);
        }
    }
}
