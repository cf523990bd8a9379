use ndlane::DType::{Bool, Float16, Float32, Float64, Int8, Int64, UInt8, UInt64};
use ndlane::{DType, ErrorKind, NDArray, Operand, Order, Output};

use super::{array, by_line, layouts, noise, of_lines, values, vector};
use crate::testing::test;

fn running(line: &[f64], combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut totals = line.to_vec();
    (1..line.len()).for_each(|index| totals[index] = combine(totals[index - 1], line[index]));
    totals
}

fn rounded(value: f64, dtype: DType) -> f64 {
    if dtype == Float32 { f64::from(value as f32) } else { value }
}

#[test]
fn running_totals_round_at_each_step_as_a_plain_loop_does() {
    for shape in [[5, 9, 1], [2, 3, 23], [1, 700, 7], [1, 130, 150], [2, 1100, 2], [1, 700, 3]] {
        for (x, axis) in layouts(&noise(&shape, 2.0, Float32)).iter().zip([1, 1, 2]) {
            let sums = of_lines(x, axis, |line| running(line, |a, b| f64::from(a as f32 + b as f32)));
            assert_eq!(by_line(&x.cumsum(Some(axis), Output::NEW).unwrap(), axis), sums);
            let products = x.cumprod(Some(axis), Output::NEW.dtype(Float64)).unwrap();
            assert_eq!(by_line(&products, axis), of_lines(x, axis, |line| running(line, |a, b| a * b)));
        }
    }
}

#[test]
fn columns_of_any_number_run_as_a_loop_does_in_place_too() {
    for (cols, dtype) in (14..38).chain([300]).flat_map(|cols| [Float32, Float64, Int64].map(|dtype| (cols, dtype))) {
        for rows in [1, 2, 21] {
            let x = noise(&[2, rows, cols], 9.0, dtype);
            let sums = of_lines(&x, 1, |line| running(line, |a, b| rounded(a + b, dtype)));
            assert_eq!(by_line(&x.cumsum(Some(1), Output::NEW).unwrap(), 1), sums);
            assert_eq!(by_line(&x.cumsum(Some(1), Output::NEW.out(&x)).unwrap(), 1), sums);
        }
    }
}

#[test]
fn many_rows_of_any_length_run_as_a_loop_does_in_place_too() {
    for (len, dtype) in (1..18).chain([37, 128]).flat_map(|len| [(len, Float32), (len, Float64)]) {
        let x = noise(&[11, len], 2.0, dtype);
        x.set(&[2, 0], -0.0).unwrap();
        let products = of_lines(&x, 1, |line| running(line, |a, b| rounded(a * b, dtype)));
        assert_eq!(format!("{:?}", by_line(&x.cumprod(Some(1), Output::NEW).unwrap(), 1)), format!("{products:?}"));
        let sums = of_lines(&x, 1, |line| running(line, |a, b| rounded(a + b, dtype)));
        assert_eq!(format!("{:?}", by_line(&x.cumsum(Some(1), Output::NEW.out(&x)).unwrap(), 1)), format!("{sums:?}"));
    }
}

#[test]
fn rows_of_integers_run_as_a_loop_does_in_place_too() {
    for len in (1..14).chain([37]) {
        let x = noise(&[11, len], 9.0, Int64).remainder(2).unwrap().multiply(3).unwrap().subtract(1).unwrap();
        let products = of_lines(&x, 1, |line| running(line, |a, b| a * b));
        assert_eq!(by_line(&x.cumprod(Some(1), Output::NEW).unwrap(), 1), products);
        let sums = of_lines(&x, 1, |line| running(line, |a, b| a + b));
        assert_eq!(by_line(&x.cumsum(Some(1), Output::NEW.out(&x)).unwrap(), 1), sums);
    }
}

#[test]
fn integers_widen_unless_a_dtype_is_given() {
    for &dtype in DType::ALL {
        let x = noise(&[6, 5], 9.0, UInt8).astype(dtype).unwrap();
        let sums = x.cumsum(None, Output::NEW).unwrap();
        assert_eq!(values(&sums), running(&values(&x), |a, b| a + b));
        assert_eq!(sums.dtype(), x.sum(..).unwrap().dtype());
    }
    let x = vector(&[100.5, 100.5, 0.0], Float64);
    assert_eq!(values(&x.cumsum(None, Output::NEW.dtype(Int8)).unwrap()), [100.0, -56.0, -56.0]);
    assert_eq!(values(&x.cumprod(None, Output::NEW.dtype(Bool)).unwrap()), [1.0, 1.0, 0.0]);
    let wrapped = vector(&[4294967296.0, 4294967296.0], UInt64).cumprod(None, Output::NEW).unwrap();
    assert_eq!(values(&wrapped), [4294967296.0, 0.0]);
}

#[test]
fn a_half_type_does_not_stall() {
    let sums = NDArray::ones(&[3000], Float16, Order::C).unwrap().cumsum(None, Output::NEW).unwrap();
    assert_eq!(values(&sums)[2999], 3000.0);
}

#[test]
fn out_may_be_the_input_or_overlap_it() {
    let views: [fn(&NDArray) -> NDArray; 3] = [NDArray::clone, |x| x.t().unwrap(), |x| x.flip(0).unwrap()];
    for (view, is_swapped) in views.into_iter().flat_map(|view| [(view, false), (view, true)]) {
        let base = noise(&[21, 21], 9.0, Int64);
        let (x, out) = if is_swapped { (view(&base), base) } else { (base.clone(), view(&base)) };
        let expected = values(&x.cumsum(Some(0), Output::NEW).unwrap());
        x.cumsum(Some(0), Output::NEW.out(&out)).unwrap();
        assert_eq!(values(&out), expected);
    }
    for cols in [2, 3] {
        let x = noise(&[1100, cols], 9.0, Float32);
        let expected = values(&x.cumsum(Some(0), Output::NEW).unwrap());
        assert_eq!(values(&x.cumsum(Some(0), Output::NEW.out(&x)).unwrap()), expected);
    }
    let x = noise(&[2, 2], 1.0, Float32);
    assert_eq!(x.cumsum(None, Output::NEW.out(&x)).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
fn diff_repeats_and_extends() {
    let x = array(&[1.0, 4.0, 9.0, 0.0, 5.0, 5.0], &[2, 3], UInt8);
    let diff = |x: &NDArray, n, axis| x.diff(n, axis, Operand::NONE, Operand::NONE).unwrap();
    assert_eq!(values(&diff(&x, 1, 0)), [255.0, 1.0, 252.0]);
    assert_eq!(values(&diff(&x, 2, -1)), [2.0, 251.0]);
    assert_eq!(diff(&x, usize::MAX, 1).shape(), [2, 0]);
    assert!(!diff(&x, 0, 1).shares_memory(&x).unwrap());
    assert_eq!(values(&diff(&x.astype(Bool).unwrap(), 1, 1)), [0.0, 0.0, 1.0, 0.0]);
    let extended = x.diff(1, 1, 0, array(&[0.5, 5.0], &[2, 1], Float32)).unwrap();
    assert_eq!(values(&extended), [1.0, 3.0, 5.0, -8.5, 0.0, 5.0, 0.0, 0.0]);
    assert_eq!(x.diff(1, 1, vector(&[1.0], UInt8), Operand::NONE).unwrap_err().kind(), ErrorKind::Shape);
}
