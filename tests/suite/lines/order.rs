use ndlane::DType::{Bool, Float32, Float64, Int16, Int32, UInt8};
use ndlane::{DType, ErrorKind, NDArray, Order, Reduce, Side};

use super::{INF, NAN, array, assert_close, by_line, layouts, noise, of_lines, values, vector};
use crate::testing::test;

/// The indices of a stable sort with NaN last.
fn order(line: &[f64], descending: bool) -> Vec<usize> {
    let key = |index: usize| if descending { -line[index] } else { line[index] };
    let mut order: Vec<usize> = (0..line.len()).collect();
    order.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(key(a).is_nan().cmp(&key(b).is_nan())));
    order
}

fn sorted(line: &[f64]) -> Vec<f64> {
    order(line, false).into_iter().map(|index| line[index]).collect()
}

/// Noise with ties, and the special values of `dtype`.
fn sample(shape: &[usize], dtype: DType) -> NDArray {
    let x = noise(shape, if dtype == Bool { 2.0 } else { 90.0 }, Int32).astype(Float64).unwrap();
    for (index, value) in [NAN, -0.0, INF, -NAN, 0.0, -INF, 1e-40, -0.0].into_iter().enumerate() {
        x.set_item((index * 11 % x.size()) as isize, value).unwrap();
    }
    x.astype(dtype).unwrap()
}

fn check_best(x: &NDArray, axis: isize, k: usize, largest: bool) {
    let (best, indices) = x.topk(k, axis, largest).unwrap();
    let expected = of_lines(x, axis, |line| order(line, largest)[..k].iter().map(|&index| index as f64).collect());
    assert_eq!(by_line(&indices, axis), expected);
    assert_close(&values(&best), &values(&x.take_along_axis(&indices, Some(axis)).unwrap()), 0.0);
    assert_eq!((best.dtype(), indices.dtype()), (x.dtype(), Int32));
}

fn check_sorts(x: &NDArray, axis: isize) {
    assert_close(&by_line(&x.sort(Some(axis)).unwrap(), axis), &of_lines(x, axis, sorted), 0.0);
    let expected = of_lines(x, axis, |line| order(line, false).into_iter().map(|index| index as f64).collect());
    assert_eq!(by_line(&x.argsort(Some(axis)).unwrap(), axis), expected);
}

#[test]
fn every_dtype_sorts_along_any_axis_of_any_layout() {
    for &dtype in DType::ALL {
        for (x, axis) in layouts(&sample(&[3, 100], dtype)).iter().flat_map(|x| [(x, 0), (x, 1)]) {
            check_sorts(x, axis);
            check_best(x, axis, 3, true);
            check_best(x, axis, 2, false);
        }
    }
}

#[test]
fn long_lines_and_many_lines_sort() {
    check_sorts(&noise(&[100_000], 1.0, Float32), 0);
    check_sorts(&sample(&[3, 7, 400], Int16), 1);
    check_sorts(&sample(&[21, 37], Float64), 1);
}

#[test]
fn many_rows_of_floats_sort_whatever_bits_tell_them_apart() {
    for (rows, len) in [(7, 8), (45, 64), (70, 257), (33, 600)] {
        let spread = noise(&[rows, len], 1.0, Float64);
        // In every other row only the last few bits differ.
        let steps = vector(&(0..rows).map(|row| [1.0, 9.0 * f64::EPSILON][row % 2]).collect::<Vec<_>>(), Float64);
        let crowded = spread.multiply(steps.expand_dims(&[1]).unwrap()).unwrap().subtract(1.0).unwrap();
        for x in [crowded, sample(&[rows, len], Float64), sample(&[rows, len], Float32)] {
            check_sorts(&x, 1);
        }
    }
}

#[test]
fn sixty_four_bit_integers_keep_every_bit() {
    let x = NDArray::from_slice(&[u64::MAX, 1 << 63, u64::MAX - 1, 0], &[2, 2]).unwrap();
    assert_eq!(x.sort(None).unwrap().to_vec::<u64>().unwrap(), [0, 1 << 63, u64::MAX - 1, u64::MAX]);
    assert_eq!(values(&x.argsort(None).unwrap()), [3.0, 1.0, 2.0, 0.0]);
}

#[test]
fn any_non_zero_byte_is_one_truth() {
    let mask = NDArray::from_slice(&[4_u8, 0, 255, 1], &[4]).unwrap().view(Bool).unwrap();
    assert_eq!(values(&mask.argsort(None).unwrap()), [1.0, 0.0, 2.0, 3.0]);
    assert_eq!(values(&mask.unique_counts().unwrap().1), [1.0, 3.0]);
}

#[test]
fn topk_of_a_long_line_finds_the_first_of_ties_in_any_segment() {
    let x = noise(&[70_001], 9000.0, Int16);
    x.set(&[-1], 9500).unwrap();
    check_best(&x, 0, 30, true);
}

#[test]
fn topk_of_many_short_rows_keeps_ties_and_the_ends_of_the_range_in_order() {
    for (dtype, len) in
        [Int32, Float32, Float64].into_iter().flat_map(|dtype| [1, 2, 5, 17, 60].map(|len| (dtype, len)))
    {
        let ends = noise(&[7, len], 2.0, Int16).astype(Float64).unwrap().multiply(1e300).unwrap();
        let ends = if dtype == Int32 { ends.clip(i32::MIN, i32::MAX).unwrap() } else { ends };
        for x in [sample(&[11, len], dtype), ends.astype(dtype).unwrap()] {
            for k in [1, 2, 5, 12, 13].into_iter().filter(|&k| k <= len) {
                check_best(&x, 1, k, true);
                check_best(&x, 1, k, false);
            }
        }
    }
}

#[test]
fn topk_takes_from_none_to_all() {
    let x = sample(&[2, 50], Float32);
    [0, 1, 25, 26, 50].into_iter().for_each(|k| check_best(&x, 1, k, true));
    assert_eq!(x.topk(51, 1, true).unwrap_err().kind(), ErrorKind::Argument);
}

#[test]
fn searchsorted_counts_the_elements_below() {
    let sizes = [(1, 30), (2, 30), (37, 30), (300, 3), (4000, 30)];
    for (&dtype, (len, rows)) in DType::ALL.iter().flat_map(|dtype| sizes.map(|sizes| (dtype, sizes))) {
        let (haystack, needles) = (sample(&[len], dtype).sort(None).unwrap(), sample(&[rows, 10], dtype));
        let (known, below) = (values(&haystack), |a: f64, b: f64| a < b || b.is_nan() && !a.is_nan());
        for side in [Side::Left, Side::Right] {
            let is_before = |a, b| if side == Side::Left { below(a, b) } else { !below(b, a) };
            let place = |needle| known.iter().filter(|&&value| is_before(value, needle)).count() as f64;
            let expected: Vec<f64> = values(&needles).into_iter().map(place).collect();
            assert_eq!(values(&haystack.searchsorted(&needles, side).unwrap()), expected);
        }
    }
    let bytes = vector(&[1.0, 2.0, 255.0], UInt8);
    let places =
        [bytes.searchsorted(300, Side::Left), bytes.searchsorted(-1, Side::Left), bytes.searchsorted(1.5, Side::Left)];
    assert_eq!(places.map(|place| values(&place.unwrap())[0]), [3.0, 0.0, 1.0]);
}

#[test]
fn unique_joins_the_zeros_and_the_nans_but_counts_each_nan_alone() {
    let x = array(&[2.0, NAN, 0.0, 2.0, -0.0, NAN], &[2, 3], Float32);
    assert_close(&values(&x.unique().unwrap()), &[0.0, 2.0, NAN], 0.0);
    let (distinct, counts) = x.unique_counts().unwrap();
    assert_close(&values(&distinct), &[0.0, 2.0, NAN, NAN], 0.0);
    assert_eq!((values(&counts), counts.dtype()), (vec![2.0, 2.0, 1.0, 1.0], Int32));
}

#[test]
fn many_close_integers_sort_and_count_as_few_do() {
    // The last two lie just within and just beyond 32 bits.
    let cases = [(Bool, 0_i64), (UInt8, 200), (DType::Int8, -60), (Int32, i32::MIN.into()), (DType::UInt32, 1 << 31)];
    for (dtype, least) in cases {
        let x = noise(&[40_000], 9.0, Int32).abs().unwrap().astype(DType::Int64).unwrap();
        let x = x.multiply(3).unwrap().add(least).unwrap().astype(dtype).unwrap();
        let (rising, (distinct, counts)) = (sorted(&values(&x)), x.unique_counts().unwrap());
        let runs: (Vec<f64>, Vec<f64>) = rising.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)).unzip();
        assert_eq!((values(&distinct), values(&counts)), runs);
        assert_eq!((values(&x.unique().unwrap()), values(&x.sort(None).unwrap())), (runs.0, rising));
        assert_eq!([distinct.dtype(), x.sort(None).unwrap().dtype(), counts.dtype()], [dtype, dtype, Int32]);
    }
}

#[test]
fn quantiles_of_a_long_line_see_one_nan() {
    for dtype in [Float32, Float64] {
        let x = noise(&[20_003], 50.0, dtype);
        let expected = [0.01, 0.5].map(|q| quantile(&values(&x), q));
        assert_close(&values(&x.quantile(vector(&[0.01, 0.5], Float64), ..).unwrap()), &expected, 1e-13);
        for place in [77, 20_002] {
            let spoilt = x.copy().unwrap();
            spoilt.set(&[place], NAN).unwrap();
            assert_close(&values(&spoilt.median(..).unwrap()), &[NAN], 0.0);
        }
    }
}

fn quantile(line: &[f64], q: f64) -> f64 {
    let (line, place) = (sorted(line), q * (line.len() - 1) as f64);
    let (lower, upper) = (line[place as usize], line[place.ceil() as usize]);
    if line[line.len() - 1].is_nan() { NAN } else { lower + (upper - lower) * place.fract() }
}

#[test]
fn quantiles_interpolate_along_any_axis() {
    let fractions = [0.9, 0.0, 0.5, 1.0, 0.33];
    for &dtype in DType::ALL {
        let x = noise(&[4, 151], 50.0, dtype);
        x.set(&[1, 7], NAN).unwrap();
        for (x, axis) in layouts(&x).iter().flat_map(|x| [(x, 0), (x, 1)]) {
            let expected = of_lines(x, axis, |line| fractions.map(|q| quantile(line, q)).to_vec());
            assert_close(&by_line(&x.quantile(vector(&fractions, Float64), axis).unwrap(), 0), &expected, 1e-13);
            let medians = x.median(Reduce::over(axis).dtype(Float64)).unwrap();
            assert_close(&values(&medians), &of_lines(x, axis, |line| vec![quantile(line, 0.5)]), 1e-13);
        }
        assert_eq!(x.median(..).unwrap().dtype(), if dtype.is_float() { dtype } else { Float64 });
    }
}

#[test]
fn quantiles_take_several_axes_keepdims_and_out() {
    let x = NDArray::arange(0, 24, 1, Float32).unwrap().reshape(&[2, 3, 4]).unwrap();
    let out = NDArray::zeros(&[1, 3, 1], Float64, Order::F).unwrap();
    x.median(Reduce::over([2, 0]).keepdims().out(&out)).unwrap();
    assert_eq!(values(&out), [7.5, 11.5, 15.5]);
    assert_eq!(x.quantile(array(&[0.1, 0.2], &[2, 1], Float32), 1).unwrap().shape(), [2, 1, 2, 4]);
    assert_eq!(x.quantile(0.25, ..).unwrap().to_vec::<f32>().unwrap(), [5.75]);
    [1.5, -0.1, NAN].into_iter().for_each(|q| assert_eq!(x.quantile(q, ..).unwrap_err().kind(), ErrorKind::Argument));
}

#[test]
fn an_infinity_spoils_no_quantile() {
    let (x, q) = (vector(&[-INF, 1.0, INF], Float64), vector(&[0.0, 0.1, 0.5, 0.9, 1.0], Float64));
    assert_eq!(values(&x.quantile(q, ..).unwrap()), [-INF, -INF, 1.0, INF, INF]);
}

#[test]
fn nothing_sorts_to_nothing() {
    let empty = NDArray::zeros(&[0, 3], Float32, Order::C).unwrap();
    assert_eq!(empty.sort(Some(0)).unwrap().shape(), [0, 3]);
    assert_eq!(empty.argsort(Some(1)).unwrap().shape(), [0, 3]);
    assert_eq!(empty.topk(2, 1, true).unwrap().0.shape(), [0, 2]);
    assert_eq!((empty.unique().unwrap().size(), empty.unique_counts().unwrap().1.size()), (0, 0));
    assert_eq!(values(&vector(&[], Float32).searchsorted(1, Side::Right).unwrap()), [0.0]);
    assert_close(&values(&empty.median(0).unwrap()), &[NAN; 3], 0.0);
    assert_eq!(empty.median(1).unwrap().shape(), [0]);
    assert_eq!(empty.quantile(0.5, 0).unwrap_err().kind(), ErrorKind::Shape);
}
