use std::f64::consts::LN_2;

use ndlane::DType::{BFloat16, Float16, Float32, Float64, Int8};
use ndlane::{DType, ErrorKind, NDArray, Operand, Order, Output, Slice};

use super::{INF, NAN, array, assert_close, by_line, layouts, noise, of_lines, values, vector};
use crate::testing::test;

const TOLERANCES: [(DType, f64); 5] =
    [(Float32, 2e-6), (Float64, 1e-14), (Float16, 1e-3), (BFloat16, 8e-3), (Int8, 1e-14)];

fn logsumexp(line: &[f64]) -> f64 {
    line.iter().map(|x| x.exp()).sum::<f64>().ln()
}

fn standardised(line: &[f64], eps: f64) -> Vec<f64> {
    let mean = line.iter().sum::<f64>() / line.len() as f64;
    let variance = line.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / line.len() as f64;
    line.iter().map(|x| (x - mean) / (variance + eps).sqrt()).collect()
}

fn plain_layer_norm(x: &NDArray) -> Vec<f64> {
    values(&x.layer_norm(Operand::NONE, Operand::NONE, 1e-5, Output::NEW).unwrap())
}

fn check_softmax(x: &NDArray, axis: isize, tolerance: f64) {
    let logs = of_lines(x, axis, |line| {
        let total = logsumexp(line);
        line.iter().map(|x| x - total).collect()
    });
    assert_close(&by_line(&x.log_softmax(axis, Output::NEW).unwrap(), axis), &logs, tolerance);
    let shares = by_line(&x.softmax(axis, Output::NEW).unwrap(), axis);
    // Half types hold small shares too coarsely for a relative bound.
    if x.itemsize() == 2 {
        assert_close(&shares, &logs.iter().map(|log| log.exp()).collect::<Vec<_>>(), tolerance);
    } else {
        assert_close(&shares.iter().map(|share| share.ln()).collect::<Vec<_>>(), &logs, tolerance);
    }
    assert_close(&values(&x.logsumexp(axis).unwrap()), &of_lines(x, axis, |line| vec![logsumexp(line)]), tolerance);
}

#[test]
fn rows_of_every_length_match_the_formulas() {
    for (len, (dtype, tolerance)) in (1..70).chain([383, 1100]).flat_map(|len| [0, 1].map(|at| (len, TOLERANCES[at]))) {
        let (x, weights) = (noise(&[1 + len % 7, len], 5.0, dtype), noise(&[len], 2.0, dtype));
        check_softmax(&x, 1, tolerance);
        let weighted =
            |line: &[f64]| standardised(line, 0.1).iter().zip(values(&weights)).map(|(x, w)| x * w + 3.0).collect();
        let normalised = x.layer_norm(&weights, 3, 0.1, Output::NEW).unwrap();
        assert_close(&values(&normalised), &of_lines(&x, 1, weighted), tolerance);
    }
}

#[test]
fn any_axis_layout_and_dtype_will_do() {
    for (dtype, tolerance) in TOLERANCES {
        for x in layouts(&noise(&[3, 70, 5], 4.0, dtype)) {
            (0..3).for_each(|axis| check_softmax(&x, axis, tolerance));
            assert_close(&plain_layer_norm(&x), &of_lines(&x, 2, |line| standardised(line, 1e-5)), tolerance);
            assert_eq!(x.softmax(0, Output::NEW).unwrap().dtype(), if dtype == Int8 { Float64 } else { dtype });
        }
    }
}

#[test]
fn many_lines_and_long_ones_match_too() {
    check_softmax(&noise(&[9000, 3], 4.0, Float32), 0, 2e-6);
    check_softmax(&noise(&[9000, 3], 4.0, Float32), 1, 2e-6);
    check_softmax(&noise(&[300, 70], 4.0, Float32), 0, 2e-6);
}

#[test]
fn a_softmax_down_many_columns_takes_any_dtype_and_may_replace_its_input() {
    for (dtype, tolerance) in TOLERANCES {
        check_softmax(&noise(&[5, 1000], 4.0, dtype), 0, tolerance);
    }
    let x = noise(&[2, 3000], 4.0, Float32);
    x.set(&[0, 0], -INF).and(x.set(&[0, 1], INF)).and(x.set(&[1, 2], 900)).unwrap();
    let shares = x.softmax(0, Output::NEW).unwrap();
    assert_close(&by_line(&shares, 0)[..6], &[0.0, 1.0, NAN, NAN, 0.0, 1.0], 0.0);
    x.softmax(0, Output::NEW.out(&x)).unwrap();
    assert_close(&values(&x), &values(&shares), 0.0);
}

#[test]
fn large_and_masked_logits_do_not_overflow() {
    for dtype in [Float32, Float64] {
        let x = vector(&[900.0, 900.0, 0.0, -INF], dtype);
        assert_eq!(values(&x.softmax(-1, Output::NEW).unwrap()), [0.5, 0.5, 0.0, 0.0]);
        assert_close(&values(&x.log_softmax(-1, Output::NEW).unwrap()), &[-LN_2, -LN_2, -900.0 - LN_2, -INF], 1e-7);
        let x = array(&[900.0, 900.0, -INF, -INF, INF, 1.0, NAN, INF], &[4, 2], dtype);
        assert_close(&values(&x.logsumexp(1).unwrap()), &[900.0 + LN_2, -INF, INF, NAN], 1e-7);
        assert_close(&values(&x.softmax(1, Output::NEW).unwrap()), &[0.5, 0.5, NAN, NAN, NAN, NAN, NAN, NAN], 0.0);
    }
    let tiny = vector(&[0.0, -100.0], Float32).softmax(0, Output::NEW).unwrap();
    assert_eq!(tiny.to_vec::<f32>().unwrap(), [1.0, (-100.0_f64).exp() as f32]);
}

#[test]
fn a_nan_spoils_its_own_row_only() {
    for (len, place) in [5, 53].into_iter().flat_map(|len| (0..len).map(move |place| (len, place))) {
        let x = noise(&[3, len], 1.0, Float32);
        x.set(&[1, place as isize], NAN).unwrap();
        for result in [values(&x.softmax(1, Output::NEW).unwrap()), plain_layer_norm(&x)] {
            assert!(result.iter().enumerate().all(|(index, value)| value.is_nan() == (index / len == 1)));
        }
    }
}

#[test]
fn layer_norm_survives_large_means_and_huge_values() {
    for len in [7, 384] {
        let offset = noise(&[2, len], 1.0, Float32).add(30000.0).unwrap();
        assert_close(&plain_layer_norm(&offset), &of_lines(&offset, 1, |line| standardised(line, 1e-5)), 2e-6);
        for level in [30000.7, 3e38] {
            assert_close(&plain_layer_norm(&vector(&vec![level; len], Float32)), &vec![0.0; len], 1e-6);
        }
        for (dtype, huge) in [(Float32, 3e38), (Float64, 1e308)] {
            let x = noise(&[2, len], 1.0, dtype);
            let scaled = x.multiply(array(&[huge, 1.0], &[2, 1], dtype)).unwrap();
            let rows = values(&x);
            let expected = [standardised(&rows[..len], 0.0), standardised(&rows[len..], 1e-5)].concat();
            assert_close(&plain_layer_norm(&scaled), &expected, 2e-6);
        }
    }
}

#[test]
fn out_may_have_any_layout_and_overlap_the_operands() {
    let x = noise(&[70, 70], 3.0, Float32);
    let expected = values(&x.softmax(1, Output::NEW).unwrap());
    for out in layouts(&x.astype(Float64).unwrap()) {
        x.softmax(1, Output::NEW.out(&out)).unwrap();
        assert_eq!(values(&out), expected);
    }
    for spec in [":, :", "::-1, :", ":, ::-1"] {
        let x = x.copy().unwrap();
        let out = x.slice(&Slice::parse(spec).unwrap()).unwrap();
        x.softmax(1, Output::NEW.out(&out)).unwrap();
        assert_eq!(values(&out), expected);
    }
    let first_row = x.slice(&[Slice::Index(0)]).unwrap();
    let expected = values(&x.layer_norm(&first_row, &first_row, 1e-5, Output::NEW).unwrap());
    assert_eq!(values(&x.layer_norm(&first_row, &first_row, 1e-5, Output::NEW.out(&x)).unwrap()), expected);
}

#[test]
fn empty_arrays_pass_and_bad_arguments_do_not() {
    let (empty, x) = (NDArray::zeros(&[2, 0], Float32, Order::C).unwrap(), noise(&[2, 3], 1.0, Float32));
    assert_eq!(empty.softmax(1, Output::NEW).unwrap().shape(), [2, 0]);
    assert!(plain_layer_norm(&empty).is_empty());
    assert_eq!(values(&empty.logsumexp(1).unwrap()), [-INF, -INF]);
    let refusals = [
        (x.softmax(2, Output::NEW), ErrorKind::Index),
        (x.softmax(0, Output::NEW.out(&empty)), ErrorKind::Shape),
        (x.log_softmax(0, Output::NEW.dtype(Int8)), ErrorKind::DType),
        (x.layer_norm(&x, 0, 1e-5, Output::NEW), ErrorKind::Shape),
        (x.layer_norm(1, vector(&[1.0, 2.0], Float32), 1e-5, Output::NEW), ErrorKind::Shape),
        (x.layer_norm(1, 0, -1.0, Output::NEW), ErrorKind::Argument),
    ];
    refusals.into_iter().for_each(|(result, kind)| assert_eq!(result.unwrap_err().kind(), kind));
}
