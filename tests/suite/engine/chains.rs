//! Fused steps on floats, which may hand their values on in registers, against the same steps one at a time.

use ndlane::Elementwise::{self, *};
use ndlane::{DType, Fusion, NDArray, Reduction, Traced};

use super::cases::Cases;
use crate::support::{sliced, values};
use crate::testing::test;

/// With how many operands each takes. The last two break a chain.
const STEPS: [(Elementwise, usize); 15] = [
    (Add, 2),
    (Add, 2),
    (Subtract, 2),
    (Subtract, 2),
    (Multiply, 2),
    (Multiply, 2),
    (Divide, 2),
    (Maximum, 2),
    (Minimum, 2),
    (Clip, 3),
    (Square, 1),
    (Abs, 1),
    (Relu, 1),
    (Floor, 1),
    (Negative, 1),
];

/// Rows on both sides of a chain's round and of a long row, in arrays that are too large for a single block.
const SHAPES: [[usize; 2]; 9] =
    [[1, 13_001], [4400, 3], [350, 37], [410, 32], [135, 96], [130, 100], [50, 256], [45, 301], [7, 2000]];

/// Small numbers, among which are both zeros, and a few that are infinite or NaN.
fn floats(cases: &mut Cases, shape: &[usize], dtype: DType) -> NDArray {
    let mut draw = |_| match cases.below(200) {
        0 => cases.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY]),
        1..20 => cases.pick(&[0.0, -0.0]),
        _ => (cases.below(41) as f64 - 20.0) / 7.0,
    };
    let numbers: Vec<f64> = (0..shape.iter().product()).map(&mut draw).collect();
    NDArray::from_slice(&numbers, shape).unwrap().astype(dtype).unwrap()
}

fn operand(cases: &mut Cases, [rows, cols]: [usize; 2], dtype: DType) -> NDArray {
    match cases.below(12) {
        0 => sliced(&floats(cases, &[rows, cols + 3], dtype), ":, 2:-1"),
        1 => floats(cases, &[rows, cols], dtype),
        2 | 3 => floats(cases, &[rows, 1], dtype),
        4 | 5 => floats(cases, &[cols], dtype),
        _ => floats(cases, &[], dtype),
    }
}

/// A fusion, its last value, and the array that single steps give for that.
fn draw_chain(cases: &mut Cases, first: &NDArray, shape: [usize; 2]) -> (Fusion, Traced, NDArray) {
    let mut fusion = Fusion::new();
    let mut made = vec![(fusion.input(first), first.copy().unwrap())];
    for _ in 0..cases.pick(&[2, 2, 3, 4, 6, 15]) {
        let (step, arity) = STEPS[cases.below(STEPS.len() - 2 * usize::from(made.len() > 6))];
        let mut operands = vec![made[made.len() - 1].clone()];
        while operands.len() < arity {
            operands.push(if cases.one_in(8) {
                made[cases.below(made.len())].clone()
            } else {
                let array = operand(cases, shape, first.dtype());
                (fusion.input(&array), array)
            });
        }
        operands.swap(0, if cases.one_in(4) { cases.below(arity) } else { 0 });
        let mut single = Fusion::new();
        let (traced, inputs): (Vec<_>, Vec<_>) = operands.iter().map(|pair| (pair.0, single.input(&pair.1))).unzip();
        let alone = single.apply(step, &inputs, None).unwrap();
        made.push((fusion.apply(step, &traced, None).unwrap(), single.run(alone, None).unwrap()));
    }
    let (result, expected) = made.pop().unwrap();
    (fusion, result, expected)
}

/// All NaNs count as one.
fn bits(array: &NDArray) -> Vec<Option<u64>> {
    values(array).iter().map(|value| (!value.is_nan()).then(|| value.to_bits())).collect()
}

#[test]
fn a_chain_gives_the_bits_of_its_steps_even_in_place() {
    let mut cases = Cases::new(71);
    for round in 0..360 {
        let (shape, dtype) = (SHAPES[round % SHAPES.len()], cases.pick(&[DType::Float32, DType::Float64]));
        let first = floats(&mut cases, &shape, dtype);
        let (fusion, result, expected) = draw_chain(&mut cases, &first, shape);
        let fused = fusion.run(result, cases.one_in(3).then_some(&first)).unwrap();
        assert!(bits(&fused) == bits(&expected), "round {round}: {shape:?} of {dtype:?}");
    }
}

#[test]
fn a_chain_may_end_in_a_reduction() {
    let mut cases = Cases::new(72);
    for round in 0..54 {
        let (shape, axis) = (SHAPES[round % SHAPES.len()], cases.below(2) as isize);
        let first = floats(&mut cases, &shape, DType::Float32);
        let (fusion, result, expected) = draw_chain(&mut cases, &first, shape);
        let places = fusion.reduce(result, Reduction::Argmax, axis).unwrap();
        assert_eq!(values(&places), values(&expected.argmax(axis).unwrap()), "round {round}: {shape:?}");
    }
}

#[test]
fn a_step_may_end_in_a_reduction_of_each_channel_of_many_small_planes() {
    let mut cases = Cases::new(73);
    for shape in [[7, 40, 49], [3, 1100, 9], [5, 13, 130]] {
        // Small whole numbers add up exactly in any order.
        let [x, centres] = [&shape[..], &[shape[1], 1]]
            .map(|shape| cases.array(shape, DType::UInt8).remainder(50).unwrap().astype(DType::Float32).unwrap());
        for reduction in [Reduction::Sum, Reduction::Min, Reduction::Argmax, Reduction::Var] {
            let mut fusion = Fusion::new();
            let operands = [fusion.input(&x), fusion.input(&centres)];
            let gaps = fusion.apply(Subtract, &operands, None).unwrap();
            let found = fusion.reduce(gaps, reduction, [0, 2]).unwrap();
            let rows = x.subtract(&centres).unwrap().swapaxes(0, 1).unwrap().reshape(&[shape[1] as isize, -1]).unwrap();
            let wanted = reduction.apply(&rows, &1.into()).unwrap();
            let is_close = |(found, wanted): (f64, f64)| (found - wanted).abs() <= 2e-6 * wanted.abs();
            assert_eq!(found.shape(), wanted.shape());
            assert!(values(&found).into_iter().zip(values(&wanted)).all(is_close), "{reduction:?} of {shape:?}");
        }
    }
}
