use ndlane::{DType, NDArray, Order, Reduce, Reduction};

use super::cases::{Cases, rounded, values};
use super::loops::{REDUCTIONS, Reference, for_each_group, for_each_line, place_of_extreme, variance};
use crate::support::sliced;
use crate::testing::test;

#[test]
fn any_axes_of_any_layout_reduce_to_the_values_of_a_plain_loop() {
    let mut cases = Cases::new(7);
    for round in 0..600 {
        let (shape, dtype) = (cases.shape(if round % 20 == 0 { 100_000 } else { 1500 }), cases.pick(DType::ALL));
        let shape: Vec<usize> = shape.into_iter().map(|extent| extent.max(1)).collect();
        let own = if cases.one_in(8) { cases.within(&shape) } else { shape.clone() };
        let array = cases.array(&own, dtype).broadcast_to(&shape).unwrap();
        let axes: Vec<isize> = (0..shape.len() as isize).filter(|_| cases.one_in(2)).collect();
        let (reduction, reference) = cases.pick(&REDUCTIONS);

        let result = reduction.apply(&array, &Reduce::over(axes.as_slice())).unwrap();
        let tolerance = match result.dtype() {
            DType::Float64 => 1e-11,
            DType::Float32 => 1e-6,
            DType::Float16 => 1e-3,
            DType::BFloat16 => 8e-3,
            _ => 0.0,
        };
        for_each_group(&array, &axes, &result, |actual, group| {
            let wanted = rounded(reference(group).into(), result.dtype()).to_f64();
            let is_near = actual == wanted || (actual - wanted).abs() <= tolerance * wanted;
            assert!(is_near, "{reduction:?} of {array:?} over {axes:?}: {actual} is not {wanted}");
        });
    }
}

#[test]
fn a_small_run_reduces_to_the_bits_that_a_plan_gives() {
    let mut cases = Cases::new(31);
    let small = [[1, 16, 3], [3, 1, 17], [2, 8, 2], [15, 4, 5], [16, 2, 2], [64, 8, 8], [300, 1, 8]];
    for shape in small.into_iter().chain([[9001, 1, 3], [131, 1, 185], [60, 1, 530], [17, 1, 1000]]) {
        for dtype in [DType::UInt8, DType::Int32, DType::Float32, DType::Float64] {
            let run = cases.array(&shape, dtype).multiply(1.37).unwrap().astype(dtype).unwrap();
            // A view that is turned over has the same walk through memory, and is not C-contiguous.
            let turned = run.t().unwrap();
            for (axis, (reduction, _)) in (0..3_isize).flat_map(|axis| REDUCTIONS.map(|pair| (axis, pair))) {
                let direct = reduction.apply(&run, &Reduce::over(axis)).unwrap();
                let planned = reduction.apply(&turned, &Reduce::over(2 - axis)).unwrap().t().unwrap();
                assert_eq!(values(&direct), values(&planned), "{reduction:?} of {run:?} over {axis:?}");
            }
        }
    }
}

#[test]
fn each_image_of_a_batch_has_its_own_results_for_each_channel() {
    let mut cases = Cases::new(27);
    for (pixels, channels) in [(400, 2), (255, 3), (256, 3), (5000, 3), (701, 5), (90, 17), (1100, 31)] {
        for dtype in [DType::UInt8, DType::Float32, DType::Float64] {
            let images = cases.array(&[3, pixels, channels], dtype).copy().unwrap();
            let planes = values(&images.transpose(&[0, 2, 1]).unwrap());
            for (reduction, reference) in REDUCTIONS {
                let found = values(&reduction.apply(&images, &Reduce::over(1)).unwrap());
                for (found, wanted) in found.into_iter().zip(planes.chunks(pixels).map(reference)) {
                    assert!((found - wanted).abs() <= 1e-6 * wanted, "{reduction:?} of {images:?}");
                }
            }
        }
    }
}

#[test]
fn an_extreme_finds_a_nan_in_any_lane_and_in_the_tail() {
    for (dtype, place) in
        [DType::Float32, DType::Float64].into_iter().flat_map(|dtype| (0..37).map(move |n| (dtype, n)))
    {
        let array = NDArray::arange(0, 37, 1, dtype).unwrap();
        array.set(&[place], f64::NAN).unwrap();
        let columns = array.reshape(&[37, 1]).unwrap().broadcast_to(&[37, 21]).unwrap().copy().unwrap();
        for source in [&array, &columns] {
            assert!(
                [source.max(0), source.min(0)].into_iter().flat_map(|found| values(&found.unwrap())).all(f64::is_nan)
            );
            assert!(values(&source.argmax(0).unwrap()).iter().all(|&found| found == place as f64));
        }
    }
}

#[test]
fn opposite_infinities_are_not_taken_for_nan() {
    let array = NDArray::zeros(&[100], DType::Float32, Order::C).unwrap();
    array.set(&[3], f64::INFINITY).and(array.set(&[7], f64::NEG_INFINITY)).unwrap();
    let found = [array.max(0), array.min(0), array.argmax(0), array.argmin(0)].map(|one| values(&one.unwrap())[0]);
    assert_eq!(found, [f64::INFINITY, f64::NEG_INFINITY, 3.0, 7.0]);
}

#[test]
fn a_long_sum_does_not_drift_along_either_axis() {
    for rows in [1 << 14, 50_001, 1 << 16, 1 << 18] {
        let tenths = NDArray::full(&[rows, 2], 0.1, DType::Float32, Order::C).unwrap();
        for means in [tenths.mean(0), tenths.mean(..), tenths.t().unwrap().copy().unwrap().mean(1)] {
            assert!(values(&means.unwrap()).iter().all(|mean| (mean - 0.1).abs() < 1e-7), "{rows}");
        }
    }
}

/// Row counts and lengths on both sides of each width at which a fold changes its way.
pub const TABLES: [[usize; 2]; 23] = [
    [70, 2],
    [70, 3],
    [13, 4],
    [67, 5],
    [30, 7],
    [41, 8],
    [33, 9],
    [21, 17],
    [19, 37],
    [7, 70],
    [10, 127],
    [5, 131],
    [6, 256],
    [5, 257],
    [3, 600],
    [6, 770],
    [9, 1283],
    [2100, 37],
    [2, 4700],
    [300, 6],
    [530, 33],
    [4500, 3],
    [37, 301],
];

#[test]
fn sums_and_counts_of_bytes_overflow_no_lane() {
    let mut cases = Cases::new(25);
    for shape in TABLES.into_iter().chain([[70_000, 1], [30_000, 3], [1100, 64], [300, 2100]]) {
        let mut byte = || if cases.one_in(2000) { cases.below(3) as u8 } else { u8::MAX };
        let bytes: Vec<u8> = (0..shape[0] * shape[1]).map(|_| byte()).collect();
        let dense = NDArray::from_slice(&bytes, &shape).unwrap();
        for table in [sliced(&dense, "::-1"), dense] {
            for_each_line(&table, Reduction::Sum, |found, line| assert_eq!(found, line.iter().sum::<f64>()));
            for_each_line(&table, Reduction::CountNonzero, |found, line| {
                assert_eq!(found, line.iter().filter(|&&byte| byte != 0.0).count() as f64);
            });
        }
    }
}

#[test]
fn sums_of_wider_and_signed_integers_are_exact_over_their_whole_range() {
    let mut cases = Cases::new(28);
    let shapes = [[65_539, 1], [7001, 3], [300, 67], [65, 2100], [1, 131_073], [24, 401], [25, 3], [23, 40]];
    for dtype in [DType::Int8, DType::Int16, DType::UInt16, DType::Int32, DType::UInt32] {
        let size = dtype.itemsize();
        // The low bytes and the high one of the least and the greatest values, with and without a sign.
        for (shape, [low, high]) in
            shapes.into_iter().flat_map(|s| [[0, 0x80], [0xff, 0x7f], [0xff; 2]].map(|b| (s, b)))
        {
            let odds = cases.pick(&[1, 2000, 2000]);
            let usual = |at: usize| if at % size == size - 1 { high } else { low };
            let byte = |at| if cases.one_in(odds) { cases.below(256) as u8 } else { usual(at) };
            let bytes: Vec<u8> = (0..shape[0] * shape[1] * size).map(byte).collect();
            let table = NDArray::from_bytes(&bytes, &shape, dtype, Order::C).unwrap();
            for_each_line(&table, Reduction::Sum, |found, line| {
                assert_eq!(found, line.iter().sum::<f64>(), "{table:?}")
            });
            let mean = values(&table).iter().sum::<f64>() / table.size() as f64;
            assert_eq!(values(&table.mean(Reduce::ALL).unwrap()), [mean], "{table:?}");
        }
    }
}

#[test]
fn an_extreme_of_the_numbers_is_nan_only_where_there_are_none() {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    let rows = [nan, nan, nan, nan, -infinity, nan, infinity, nan, nan, 2.0, nan, -1.0];
    for dtype in [DType::Float16, DType::Float32, DType::Float64] {
        let table = NDArray::from_slice(&rows, &[4, 3]).unwrap().astype(dtype).unwrap();
        let found = [table.nanmax(1), table.nanmin(1), table.nanmax(0)].map(|found| values(&found.unwrap()));
        assert_eq!(format!("{found:?}"), "[[NaN, -inf, inf, 2.0], [NaN, -inf, inf, -1.0], [inf, -inf, -1.0]]");
    }
}

#[test]
fn an_extreme_of_the_numbers_skips_nans_in_any_place() {
    let mut cases = Cases::new(33);
    for (shape, dtype) in TABLES.into_iter().flat_map(|shape| [(shape, DType::Float32), (shape, DType::Float64)]) {
        let number_in = cases.pick(&[2, 30]);
        let pick = |_| if cases.one_in(number_in) { cases.below(9000) as f64 - 4500.5 } else { f64::NAN };
        let table = NDArray::from_slice(&(0..shape[0] * shape[1]).map(pick).collect::<Vec<_>>(), &shape).unwrap();
        let table = table.astype(dtype).unwrap();
        let stack = table.reshape(&[1, shape[0] as isize, -1]).unwrap().repeat(2, Some(0)).unwrap();
        for (reduction, pick) in [(Reduction::Nanmax, f64::max as fn(f64, f64) -> f64), (Reduction::Nanmin, f64::min)] {
            let check = |found: f64, line: &[f64]| {
                let wanted = line.iter().copied().fold(f64::NAN, pick);
                assert!(found == wanted || found.is_nan() && wanted.is_nan(), "{reduction:?} of {table:?}");
            };
            for_each_line(&table, reduction, check);
            for_each_group(&stack, &[1], &reduction.apply(&stack, &Reduce::over(1)).unwrap(), check);
        }
    }
}

#[test]
fn the_first_of_a_few_peaks_is_located_down_a_tall_table() {
    let mut cases = Cases::new(50);
    let shapes = [[40_003, 2], [6399, 5], [6400, 5], [26_001, 5], [831, 37], [3400, 37], [1300, 100], [520, 249]];
    for (shape @ [rows, cols], dtype) in shapes
        .into_iter()
        .flat_map(|shape| [DType::Float32, DType::Float64, DType::Int32, DType::UInt8].map(|dtype| (shape, dtype)))
    {
        let table = NDArray::ones(&shape, dtype, Order::C).unwrap();
        for col in 0..cols {
            // Ties lie near each other, so that they fall in different members of a long row, or past the last.
            let near = if cases.one_in(3) { rows - 60 } else { cases.below(rows - 60) };
            let peak = if dtype.is_float() && col == 1 && cases.one_in(2) { f64::NAN } else { 2.0 };
            for value in [peak, 0.0, peak, 0.0, peak, 0.0] {
                table.set(&[(near + cases.below(60)) as isize, col as isize], value).unwrap();
            }
        }
        for table in [sliced(&table, ":, 1:"), sliced(&table, "::-1"), table] {
            for (locate, pick) in [(Reduction::Argmax, f64::max as fn(f64, f64) -> f64), (Reduction::Argmin, f64::min)]
            {
                for_each_group(&table, &[0], &locate.apply(&table, &Reduce::over(0)).unwrap(), |found, column| {
                    assert_eq!(found, place_of_extreme(column, pick), "{dtype} {shape:?}");
                });
            }
        }
    }
}

#[test]
fn the_first_of_tied_extremes_or_the_first_nan_is_located() {
    let mut cases = Cases::new(11);
    // A NaN or opposite infinities anywhere in a tile have it searched again, so floats go without them too.
    let floats = [DType::Float32, DType::Float64].map(|dtype| (dtype, false));
    let kinds: Vec<_> = DType::ALL.iter().map(|&dtype| (dtype, dtype.is_float())).chain(floats).collect();
    for (shape, &(dtype, has_nans)) in TABLES.into_iter().flat_map(|shape| kinds.iter().map(move |kind| (shape, kind)))
    {
        let mut levels = vec![0.0, 1.0, 2.0, 100.0];
        levels.extend(if dtype.is_float() { &[-0.0, -3.0, f64::NEG_INFINITY][..] } else { &[] });
        levels.extend(has_nans.then_some(f64::INFINITY));
        let nan_in = if has_nans { 2 * shape[1] } else { usize::MAX };
        let pick = |_| if cases.one_in(nan_in) { f64::NAN } else { cases.pick(&levels) };
        let table = NDArray::from_slice(&(0..shape[0] * shape[1]).map(pick).collect::<Vec<_>>(), &shape).unwrap();
        let table = table.astype(dtype).unwrap();
        for (locate, fold, pick) in [
            (Reduction::Argmax, Reduction::Max, f64::max as fn(f64, f64) -> f64),
            (Reduction::Argmin, Reduction::Min, f64::min),
        ] {
            let place = |line: &[f64]| place_of_extreme(line, pick);
            for_each_line(&table, locate, |found, line| assert_eq!(found, place(line), "{dtype} {shape:?}"));
            for_each_line(&table, fold, |found, line| {
                let wanted = line[place(line) as usize];
                assert!(found == wanted || found.is_nan() && wanted.is_nan(), "{dtype} {shape:?}");
            });
        }
    }
}

#[test]
fn a_nan_changes_the_place_of_its_own_short_row_alone() {
    let mut cases = Cases::new(63);
    for (cols, dtype) in (2..=21).chain([48, 70]).flat_map(|cols| [(cols, DType::Float32), (cols, DType::Float64)]) {
        for nan_in in [3, 150] {
            // Opposite infinities make a sum NaN too.
            let levels = [1.0, 2.0, 3.0, 4.0, 5.0, f64::INFINITY, f64::NEG_INFINITY];
            let pick = |_| if cases.one_in(nan_in) { f64::NAN } else { cases.pick(&levels[..5 + cols % 3]) };
            let wider = NDArray::from_slice(&(0..90 * (cols + 1)).map(pick).collect::<Vec<_>>(), &[2, 45, cols + 1]);
            let spaced = sliced(&wider.unwrap().astype(dtype).unwrap(), ":, :, 1:");
            for (table, axes) in [spaced.copy().unwrap(), spaced].iter().flat_map(|t| [(t, &[2][..]), (t, &[0, 2])]) {
                for_each_group(table, axes, &table.argmin(Reduce::over(axes)).unwrap(), |found, line| {
                    assert_eq!(found, place_of_extreme(line, f64::min), "{table:?} over {axes:?}");
                });
            }
        }
    }
}

#[test]
fn a_lone_peak_or_nan_is_found_at_every_place_of_a_short_row() {
    for cols in (2..=17).chain([96, 97, 200, 201, 255, 256]) {
        for (place, odd_one) in (0..cols).flat_map(|place| [(place, 9.0), (place, f32::NAN)]) {
            let (row, mut table) = (place % 5, vec![1.0_f32; 5 * cols]);
            table[row * cols + place] = odd_one;
            let table = NDArray::from_slice(&table, &[5, cols]).unwrap();
            let (mut places, mut peaks) = ([0; 5], [1.0; 5]);
            (places[row], peaks[row]) = (place as i32, odd_one);
            assert_eq!(values(&table.argmax(1).unwrap()), places.map(f64::from), "{cols} columns");
            let found = values(&table.max(1).unwrap());
            assert_eq!(format!("{found:?}"), format!("{peaks:?}"), "{cols} columns");
        }
    }
}

#[test]
fn narrow_rows_reduce_alike_in_any_number_and_at_any_stride() {
    let mut cases = Cases::new(32);
    for (cols, rows) in (2..=9).flat_map(|cols| [64, 65, 66, 67, 8193 / cols].map(|rows| (cols, rows))) {
        for dtype in [DType::Int32, DType::Float32, DType::Float64] {
            let numbers: Vec<i32> = (0..rows * (cols + 1)).map(|_| 1 + cases.below(9) as i32).collect();
            let wider = NDArray::from_slice(&numbers, &[rows, cols + 1]).unwrap().astype(dtype).unwrap();
            for table in [sliced(&wider, ":, 1:").copy().unwrap(), sliced(&wider, "::-1, :-1")] {
                let product: (_, Reference) = (Reduction::Prod, |values| values.iter().product());
                for (reduction, reference) in REDUCTIONS.into_iter().chain([product]) {
                    let found = values(&reduction.apply(&table, &Reduce::over(1)).unwrap());
                    for (found, wanted) in found.into_iter().zip(values(&table).chunks(cols).map(reference)) {
                        assert!((found - wanted).abs() <= 1e-6 * wanted, "{reduction:?} of {table:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn narrow_rows_of_one_value_have_no_variance_and_sum_from_positive_zero() {
    for (cols, dtype) in (2..=8).flat_map(|cols| [(cols, DType::Float32), (cols, DType::Float64)]) {
        let filled = |value: f64| NDArray::full(&[70, cols], value, dtype, Order::C).unwrap();
        for found in [filled(0.1).var(1), filled(-0.0).sum(1)] {
            assert!(values(&found.unwrap()).iter().all(|value| value.to_bits() == 0), "{cols} of {dtype}");
        }
    }
}

#[test]
fn totals_in_a_narrow_dtype_wrap_in_it() {
    let threes = NDArray::full(&[41, 41], 3, DType::Int8, Order::C).unwrap();
    for dtype in [DType::Int8, DType::UInt8, DType::Int16, DType::UInt16] {
        let wrapped = |total: i32| values(&NDArray::from_slice(&[total], &[1]).unwrap().astype(dtype).unwrap())[0];
        for axis in [0, 1] {
            assert_eq!(
                values(&threes.prod(Reduce::over(axis).dtype(dtype)).unwrap()),
                [wrapped(3_i32.wrapping_pow(41)); 41]
            );
        }
        assert_eq!(values(&threes.sum(Reduce::ALL.dtype(dtype)).unwrap()), [wrapped(3 * 41 * 41)]);
    }
}

#[test]
fn the_first_of_two_peaks_is_found_anywhere_in_a_long_row() {
    let mut cases = Cases::new(26);
    let shapes = [[1, 64], [1, 65], [1, 129], [2, 97], [3, 1000], [5, 4097], [2, 16_384], [1, 33_000], [2, 66_000]];
    for (&dtype, [rows, cols]) in DType::ALL.iter().flat_map(|dtype| shapes.map(|shape| (dtype, shape))) {
        let table = NDArray::zeros(&[rows, cols], dtype, Order::C).unwrap();
        for round in 0..6 {
            let first = [0, cols / 2, cols - 1, cases.below(cols)][round.min(3)];
            let (row, peaks) = (cases.below(rows), [first, first + cases.below(cols - first)]);
            let peak = if dtype.is_float() && round % 2 == 1 { f64::NAN } else { 1.0 };
            let set = |value| peaks.map(|col| table.set(&[row as isize, col as isize], value).unwrap());
            set(peak);
            let wanted: Vec<_> = (0..rows).map(|index| if index == row { first as f64 } else { 0.0 }).collect();
            assert_eq!(values(&table.argmax(1).unwrap()), wanted, "{dtype} {rows} × {cols}");
            set(0.0);
        }
    }
}

#[test]
fn norms_of_rows_match_a_plain_loop_and_overflow_as_it_does() {
    let mut cases = Cases::new(44);
    for (shape, dtype) in TABLES.into_iter().flat_map(|shape| [(shape, DType::Float32), (shape, DType::Float64)]) {
        let numbers: Vec<f32> = (0..shape[0] * shape[1]).map(|_| cases.pick(&[-2.5, 0.1, 7.0])).collect();
        let table = NDArray::from_slice(&numbers, &shape).unwrap().astype(dtype).unwrap();
        for_each_line(&table, Reduction::Norm, |found, line| {
            let wanted = line.iter().map(|value| value * value).sum::<f64>().sqrt();
            assert!((found - wanted).abs() <= 2e-6 * wanted, "{dtype} {shape:?}: {found}, {wanted}");
        });
    }
    let table = NDArray::zeros(&[2, 5, 2, 3], DType::Float32, Order::C).unwrap();
    for (row, value) in [-3.0, 1e30, f64::NEG_INFINITY, f64::NAN].into_iter().enumerate() {
        table.set(&[1, row as isize, 1, 2], value).unwrap();
    }
    let norms = Reduction::Norm.apply(&table, &Reduce::over([2, 3].as_slice())).unwrap();
    assert_eq!(format!("{:?}", values(&norms)), "[0.0, 0.0, 0.0, 0.0, 0.0, 3.0, inf, inf, NaN, 0.0]");
}

#[test]
fn many_bytes_have_exact_moments() {
    let mut cases = Cases::new(45);
    let reductions: [(&[usize], &[isize]); 6] = [
        (&[33_000], &[0]),
        (&[11_003, 3], &[0]),
        (&[70, 2100], &[0]),
        (&[470, 71], &[1]),
        (&[170, 65, 3], &[1]),
        (&[140, 5, 49], &[0, 2]),
    ];
    for (shape, axes) in reductions {
        // Values that hardly vary are the ones whose squares cancel.
        for odds in [1, 20_000] {
            let byte = |_| if cases.one_in(odds) { cases.below(256) as u8 } else { 255 };
            let array = NDArray::from_slice(&(0..shape.iter().product()).map(byte).collect::<Vec<_>>(), shape).unwrap();
            let powers =
                |group: &[f64]| [0, 1, 2].map(|power| group.iter().map(|&x| (x as u64).pow(power)).sum::<u64>());
            for_each_group(&array, axes, &array.var(axes).unwrap(), |found, group| {
                let [count, sum, squares] = powers(group);
                let wanted = (count * squares - sum * sum) as f64 / (count * count) as f64;
                assert!((found - wanted).abs() <= 1e-15 * wanted, "{shape:?}: {found} {wanted}");
            });
            for_each_group(&array, axes, &array.norm(axes).unwrap(), |found, group| {
                assert_eq!(found, (powers(group)[2] as f64).sqrt(), "{shape:?}");
            });
        }
    }
}

#[test]
fn the_greatest_words_do_not_overflow_their_sum() {
    for shape in [[1, 200_001], [3, 70_000], [40_000, 3], [300, 2100], [70, 7], [5, 67]] {
        let words = NDArray::full(&shape, u16::MAX, DType::UInt16, Order::C).unwrap();
        words.set(&[0, 0], 0x0102).unwrap();
        for axis in [0, 1] {
            let (sums, full) = (values(&words.sum(axis).unwrap()), 65535.0 * shape[axis as usize] as f64);
            assert_eq!(sums[0], full - 65535.0 + 258.0, "{shape:?} over {axis}");
            assert!(sums[1..].iter().all(|&sum| sum == full), "{shape:?} over {axis}");
        }
    }
}

#[test]
fn the_first_flag_that_decides_a_mask_is_found_early_or_late() {
    for (len, place) in [(63, 62), (64, 0), (130, 64), (130, 129), (5000, 2047), (5000, 2048), (5000, 4999)] {
        for lone in [false, true] {
            let mask = NDArray::full(&[2, len], !lone, DType::Bool, Order::C).unwrap();
            let item = |result: ndlane::Result<NDArray>| result.unwrap().item().unwrap().to_f64();
            assert_eq!([item(mask.any(..)), item(mask.all(..))], [f64::from(!lone); 2]);
            [0, 1].into_iter().for_each(|row| mask.set(&[row, place as isize], lone).unwrap());
            assert_eq!([item(mask.any(..)), item(mask.all(..))], [1.0, 0.0]);
            let find = if lone { NDArray::argmax } else { NDArray::argmin };
            assert_eq!(item(find(&mask, Reduce::ALL)), place as f64);
            assert_eq!(item(find(&mask.t().unwrap(), Reduce::ALL)), 2.0 * place as f64);
            assert_eq!(values(&find(&mask, Reduce::over(1)).unwrap()), [place as f64; 2]);
        }
    }
}

#[test]
fn short_rows_of_bytes_have_their_own_sums_and_extremes() {
    let mut cases = Cases::new(21);
    for cols in (2..50).chain([63, 64, 65, 255, 256]) {
        let rows = 8200 / cols + 1 + cases.below(4);
        // Some rows are all zero, and some are as great as can be.
        let mut bytes = vec![0_u8; rows * cols];
        for (row, line) in bytes.chunks_mut(cols).enumerate() {
            line.fill_with(|| [0, 255, cases.below(256), 200 * cases.below(2)][row % 5 % 4] as u8);
        }
        let table = NDArray::from_slice(&bytes, &[rows, cols]).unwrap();
        let mask = table.view(DType::Bool).unwrap();
        let check = |result: ndlane::Result<NDArray>, of_row: &dyn Fn(&[u8]) -> usize| {
            let expected: Vec<_> = bytes.chunks(cols).map(|row| of_row(row) as f64).collect();
            assert!(values(&result.unwrap()) == expected, "{cols} columns");
        };
        check(table.sum(1), &|row| row.iter().map(|&byte| usize::from(byte)).sum());
        check(mask.sum(1), &|row| row.iter().filter(|&&byte| byte != 0).count());
        check(table.max(1), &|row| row.iter().fold(0, |most, &byte| most.max(byte.into())));
        check(sliced(&table, ":, 1:").min(1), &|row| row[1..].iter().fold(255, |least, &byte| least.min(byte.into())));
        check(mask.all(1), &|row| usize::from(!row.contains(&0)));
    }
}

#[test]
fn more_small_matrices_than_a_cache_holds_are_folded_whole() {
    let shape = [1031, 25, 41];
    let numbers: Vec<f64> = (0..shape.iter().product::<usize>()).map(|index| (index % 1009) as f64).collect();
    let stack = NDArray::from_slice(&numbers, &shape).unwrap();
    for_each_group(&stack, &[1], &stack.sum(1).unwrap(), |found, column| assert_eq!(found, column.iter().sum::<f64>()));
    for_each_group(&stack, &[1], &stack.var(1).unwrap(), |found, column| {
        assert!((found - variance(column)).abs() <= 1e-12 * found);
    });
}
