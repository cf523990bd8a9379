//! Every function of `float64`, as arrays compute it, against `reference`.

use std::f64::consts::FRAC_PI_2;

use super::reference::{self as exact, ONE, Scaled, unless_tiny};
use super::{GOLDEN, ROOT_TWO, Worst, scattered};
use crate::kernels::math::extended::Extended;
use crate::testing::test;
use crate::{DType, Elementwise as Op, NDArray, Operand, Output};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
const MAX: f64 = f64::MAX;
const BELOW_ONE: f64 = 1.0_f64.next_down();
/// Where a result is finite, and beyond which it only saturates.
type Domain = [f64; 2];
const ANY: Domain = [-MAX, MAX];
const POSITIVE: Domain = [5e-324, MAX];

/// An operation, its reference, its domain and its bound.
type Case = (Op, fn(f64) -> Scaled, Domain, f64);

const CASES: [Case; 25] = [
    (Op::Sqrt, |x| exact::power(x, 0.5), POSITIVE, 0.501),
    (Op::Cbrt, exact::cbrt, ANY, 0.6),
    (Op::Exp, |x| exact::exp(x.into()), [-746.0, 709.78], 1.0),
    (Op::Exp2, |x| exact::power(2.0, x), [-1076.0, 1023.999], 0.8),
    (Op::Expm1, exact::scaled_expm1, [-746.0, 709.78], 0.9),
    (Op::Log, |x| exact::log(x.into()), POSITIVE, 1.5),
    (Op::Log2, |x| exact::log_to_base(2.0, x), POSITIVE, 0.8),
    (Op::Log10, |x| exact::log_to_base(10.0, x), POSITIVE, 0.7),
    (Op::Log1p, |x| unless_tiny(x, || exact::log1p(x.into())), [-BELOW_ONE, MAX], 0.9),
    (Op::Sin, |x| unless_tiny(x, || exact::sin_cos(x)[0]), ANY, 0.8),
    (Op::Cos, |x| (exact::sin_cos(x)[1], 0), ANY, 0.8),
    (Op::Tan, exact::tan, ANY, 0.9),
    (Op::Arcsin, |x| exact::angle(x.into(), exact::other_leg(x)), [-1.0, 1.0], 0.9),
    (Op::Arccos, |x| exact::angle(exact::other_leg(x), x.into()), [-1.0, 1.0], 0.9),
    (Op::Arctan, |x| exact::angle(x.into(), ONE), ANY, 0.9),
    (Op::Sinh, exact::sinh, [-710.47, 710.47], 1.8),
    (Op::Cosh, exact::cosh, [-710.47, 710.47], 1.3),
    (Op::Tanh, exact::tanh, ANY, 2.1),
    (Op::Arcsinh, exact::arcsinh, ANY, 1.8),
    (Op::Arccosh, exact::arccosh, [1.0, MAX], 2.1),
    (Op::Arctanh, exact::arctanh, [-BELOW_ONE, BELOW_ONE], 1.7),
    (Op::Erf, exact::erf, ANY, 1.0),
    (Op::Sigmoid, |x| exact::sigmoid(x.into()), [-750.0, 50.0], 2.2),
    (Op::Gelu, exact::gelu, [-40.0, 10.0], 3.1),
    (Op::GeluTanh, exact::gelu_tanh, [-23.0, 10.0], 2.2),
];

/// An operation, its reference, ways to spread two numbers of `[0, 1)` over its domain, and its bound.
type PairCase = (Op, fn(f64, f64) -> Scaled, fn(f64, f64) -> [[f64; 2]; 4], f64);

const PAIR_CASES: [PairCase; 5] = [
    (Op::Arctan2, |y, x| exact::angle(y.into(), x.into()), points, 1.5),
    (Op::Hypot, exact::hypot, points, 1.0),
    (Op::Power, exact::power, powers, 0.9),
    (Op::Logaddexp, |x, y| exact::log(exact::expm1(x) + exact::expm1(y) + 2.0.into()), logarithms, 1.9),
    (Op::Logaddexp, exact::logaddexp, complements, 1.9),
];

/// Spreads `[0, 1)` over every binade of the positive numbers.
fn any_size(u: f64) -> f64 {
    f64::from_bits((u * MAX.to_bits() as f64) as u64 | 1).min(MAX)
}

fn points(u: f64, v: f64) -> [[f64; 2]; 4] {
    let [a, b] = [u, v].map(|w| any_size(w * 0.999));
    [[a, b], [-a, -b], [a, a * (0.5 + v)], [u - 0.5, v - 0.5]]
}

/// The results span the whole range.
fn powers(u: f64, v: f64) -> [[f64; 2]; 4] {
    let spanning = |x: f64| [x, (v * 2099.0 - 1076.0) / libm::log2(x)];
    [spanning(any_size(u)), spanning(0.5 + u), spanning(1.0 + 1e-7 * (u + 0.01)), [u * 10.0, v * 10.0 - 5.0]]
}

fn logarithms(u: f64, v: f64) -> [[f64; 2]; 4] {
    let cancelling = [libm::log(u), libm::log(1.0 - u) + 1e-9 * (1.0 + v)];
    [[u * 4.0 - 3.0, v * 4.0 - 3.0], [u * 1e-9, v * -30.0], [u * 600.0, v * 600.0], cancelling]
}

/// The logarithms of a probability and of about its complement, which cancel by any number of bits up to 30.
fn complements(u: f64, v: f64) -> [[f64; 2]; 4] {
    let (rare, miss) = (libm::exp(-50.0 * u), libm::exp2(-30.0 * v));
    [(u, miss), (u, -miss), (rare, miss), (rare, -miss)].map(|(p, miss)| [libm::log1p(-p), libm::log(p) + miss])
}

/// Arguments of every size, of everyday size, all over the domain, near its ends, near 1 and near the zeros of sin.
fn arguments([low, high]: Domain, count: u64) -> Vec<f64> {
    let spread = |u: f64| {
        let (near, between) = (libm::exp2(-50.0 * u), low * (1.0 - u) + high * u);
        let sizes = [any_size(u), near, 1.0 + near.max(1e-12), 4.0 * u, 40.0 * u, (u * 1e6).ceil() * FRAC_PI_2];
        sizes.into_iter().flat_map(|x| [x, -x]).chain([between, low * (1.0 - near), high * (1.0 - near)])
    };
    let all = scattered(count, GOLDEN).flat_map(spread).chain([low, high]);
    all.filter(|&x| x != 0.0 && (low..=high).contains(&x)).collect()
}

fn apply(operation: Op, operands: &[&[f64]], dtype: DType) -> Vec<f64> {
    let operand = |values: &&[f64]| NDArray::from_slice(values, &[values.len()]).unwrap().astype(dtype).unwrap().into();
    operation.apply(&operands.iter().map(operand).collect::<Vec<Operand>>(), Output::NEW).unwrap().to_vec().unwrap()
}

fn sweep(count: u64) {
    let held = CASES.map(|(operation, reference, domain, bound)| {
        let (mut worst, arguments) = (Worst::default(), arguments(domain, count));
        for (actual, &x) in apply(operation, &[&arguments], DType::Float64).into_iter().zip(&arguments) {
            worst.note(exact::ulp_error(actual, reference(x)), [x, 0.0]);
        }
        worst.is_within(operation.name(), bound)
    });
    let pairs_held = PAIR_CASES.map(|(operation, reference, spread, bound)| {
        let pairs = scattered(count, GOLDEN).zip(scattered(count, ROOT_TWO)).skip(1).flat_map(|(u, v)| spread(u, v));
        let (mut worst, (xs, ys)): (_, (Vec<_>, Vec<_>)) = (Worst::default(), pairs.map(|[x, y]| (x, y)).unzip());
        for ((actual, &x), &y) in apply(operation, &[&xs, &ys], DType::Float64).into_iter().zip(&xs).zip(&ys) {
            worst.note(exact::ulp_error(actual, reference(x, y)), [x, y]);
        }
        worst.is_within(operation.name(), bound)
    });
    assert_eq!((held, pairs_held), ([true; 25], [true; 5]));
}

#[test]
fn functions_keep_their_bounds() {
    sweep(100);
}

#[test]
#[ignore = "takes a minute in a release build"]
fn functions_keep_their_bounds_densely() {
    sweep(50_000);
}

/// `single` sweeps the functions, and this sees that each operation has the right one.
#[test]
fn float32_is_within_four_ulp_of_float64() {
    let numbers = |step| scattered(2000, step).map(|u| f32::from_bits((u * 2_f64.powi(32)) as u32).into()).collect();
    let operands: [Vec<f64>; 2] = [GOLDEN, ROOT_TWO].map(numbers);
    for operation in CASES.map(|case| case.0).into_iter().chain(PAIR_CASES.map(|case| case.0)) {
        let operands = &[&operands[0][..], &operands[1][..]][..operation.arity()];
        let [single, double] = [DType::Float32, DType::Float64].map(|dtype| apply(operation, operands, dtype));
        let mut worst = Worst::default();
        for (index, (&single, &double)) in single.iter().zip(&double).enumerate() {
            worst.note(super::single::ulp_error(single as f32, double), [operands[0][index], 0.0]);
        }
        assert!(worst.is_within(operation.name(), if operation == Op::Sqrt { 0.5 } else { 4.0 }));
    }
}

#[test]
fn the_references_have_a_hundred_bits() {
    let (value, n) = exact::exp(ONE);
    let e = Extended { high: std::f64::consts::E, low: 1.4456468917292502e-16 };
    assert!((value.scaled(n) - e).high.abs() < 1e-30);
    // What `f64` leaves out of π.
    let rest = Extended { high: 1.2246467991473532e-16, low: -2.9947698097183397e-33 };
    assert!((exact::sin_cos(std::f64::consts::PI)[0] - rest).high.abs() < 1e-37);
}

#[test]
fn limits_and_signed_zeros_are_kept() {
    let arguments = [-INF, -1e300, -0.0, 0.0, INF, NAN];
    let expected = [
        [NAN, NAN, -0.0, 0.0, INF, NAN],
        [-INF, -1e100, -0.0, 0.0, INF, NAN],
        [0.0, 0.0, 1.0, 1.0, INF, NAN],
        [0.0, 0.0, 1.0, 1.0, INF, NAN],
        [-1.0, -1.0, -0.0, 0.0, INF, NAN],
        [NAN, NAN, -INF, -INF, INF, NAN],
        [NAN, NAN, -INF, -INF, INF, NAN],
        [NAN, NAN, -INF, -INF, INF, NAN],
        [NAN, NAN, -0.0, 0.0, INF, NAN],
        [NAN, 0.8178819121159085, -0.0, 0.0, NAN, NAN],
        [NAN, -0.5753861119575491, 1.0, 1.0, NAN, NAN],
        [NAN, -1.4214488238747245, -0.0, 0.0, NAN, NAN],
        [NAN, NAN, -0.0, 0.0, NAN, NAN],
        [NAN, NAN, FRAC_PI_2, FRAC_PI_2, NAN, NAN],
        [-FRAC_PI_2, -FRAC_PI_2, -0.0, 0.0, FRAC_PI_2, NAN],
        [-INF, -INF, -0.0, 0.0, INF, NAN],
        [INF, INF, 1.0, 1.0, INF, NAN],
        [-1.0, -1.0, -0.0, 0.0, 1.0, NAN],
        [-INF, -691.4686750787736, -0.0, 0.0, INF, NAN],
        [NAN, NAN, NAN, NAN, INF, NAN],
        [NAN, NAN, -0.0, 0.0, NAN, NAN],
        [-1.0, -1.0, -0.0, 0.0, 1.0, NAN],
        [0.0, 0.0, 0.5, 0.5, 1.0, NAN],
        [-0.0, -0.0, -0.0, 0.0, INF, NAN],
        [-0.0, -0.0, -0.0, 0.0, INF, NAN],
    ];
    for ((operation, ..), expected) in CASES.into_iter().zip(expected) {
        let actual = apply(operation, &[&arguments], DType::Float64);
        assert_eq!(format!("{actual:?}"), format!("{expected:?}"), "{operation:?}");
    }
    let pairs: [&[f64]; 2] = [&[INF, -INF, -INF, INF, NAN, 1.0, -1e308], &[INF, -INF, 2.0, -INF, INF, NAN, 1e308]];
    let sums = apply(Op::Logaddexp, &pairs, DType::Float64);
    assert_eq!(format!("{sums:?}"), format!("{:?}", [INF, -INF, 2.0, INF, NAN, NAN, 1e308]));
}

#[test]
fn large_angles_near_quarter_turns_keep_their_digits() {
    // Of all doubles, the first is the nearest to a multiple of π/2.
    let mut angles = vec![libm::scalbn(6381956970095103.0, 797), 1.5e6_f64.next_up(), MAX, 1.0];
    angles.extend(scattered(2000, GOLDEN).map(|u| libm::exp2(20.0 + 30.0 * u).ceil() * FRAC_PI_2));
    for (operation, other) in [Op::Sin, Op::Cos, Op::Tan].into_iter().zip([libm::sin, libm::cos, libm::tan]) {
        for (actual, &x) in apply(operation, &[&angles], DType::Float64).into_iter().zip(&angles) {
            assert!(actual.to_bits().abs_diff(other(x).to_bits()) <= 1, "{operation:?} of {x}");
        }
    }
}

#[test]
fn a_logarithm_does_not_depend_on_its_neighbour() {
    let arguments = [-INF, -2.0, -5e-324, -0.0, 0.0, 5e-324, 1e-310, f64::MIN_POSITIVE, 0.3, f64::MAX, INF, NAN];
    for operation in [Op::Log, Op::Log2, Op::Log10, Op::Log1p] {
        let of = |pair: [f64; 2]| apply(operation, &[&pair], DType::Float64);
        for (x, y) in arguments.into_iter().flat_map(|x| arguments.map(|y| (x, y))) {
            assert_eq!(format!("{:?}", of([x, y])), format!("{:?}", [of([x, x])[0], of([y, y])[1]]), "{operation:?}");
        }
    }
}

#[test]
fn remainders_are_exact_and_quotients_match_them() {
    let spread = |(u, v): (f64, f64)| {
        let (divisor, times) = (0.1 + v, libm::exp2(56.0 * u).floor());
        let nearly_whole = [(divisor * times).next_down(), divisor * times].map(|dividend| [dividend, divisor]);
        points(u, v).into_iter().chain(nearly_whole).flat_map(|[a, b]| [[a, b], [-a, b]])
    };
    let edges = [0.0, -0.0, 3.0, -6.0, 1e-45, 3e38, 5e-324, 3.5e-323, 3e-308, f64::MAX, INF, -INF, NAN];
    let pairs = scattered(500, GOLDEN).zip(scattered(500, ROOT_TWO)).flat_map(spread);
    // A vector takes the short way only if all its quotients are moderate, so these come in a run.
    let moderate = scattered(2000, GOLDEN).zip(scattered(2000, ROOT_TWO)).flat_map(|(u, v)| {
        let divisor = (0.1 + v) as f32;
        let whole = divisor * libm::exp2(30.0 * u).floor() as f32;
        [[whole.next_down(), divisor], [-whole, divisor], [whole.next_up(), -divisor], [-whole, -divisor]]
    });
    let pairs = moderate.map(|pair| pair.map(f64::from)).chain(pairs);
    let pairs: Vec<_> = pairs.chain(edges.into_iter().flat_map(|a| edges.map(|b| [a, b]))).collect();
    for dtype in [DType::Float64, DType::Float32] {
        let held = |x: f64| if dtype == DType::Float32 { f64::from(x as f32) } else { x };
        let (xs, ys): (Vec<_>, Vec<_>) = pairs.iter().map(|&[a, b]| (held(a), held(b))).unzip();
        let [truncated, floored, quotients] =
            [Op::Fmod, Op::Remainder, Op::FloorDivide].map(|operation| apply(operation, &[&xs, &ys], dtype));
        for (index, (a, b)) in xs.iter().copied().zip(ys.iter().copied()).enumerate() {
            let left = a % b;
            let wanted = if left == 0.0 {
                0_f64.copysign(b)
            } else if (left < 0.0) == (b < 0.0) {
                left
            } else {
                held(left + b)
            };
            assert_eq!(
                format!("{:?}", [truncated[index], floored[index]]),
                format!("{:?}", [left, wanted]),
                "{a} % {b}"
            );
            if (a / b).abs() < 1e6 && b.is_finite() {
                assert_eq!(quotients[index], (a / b - wanted / b).round(), "{a} // {b}");
            }
        }
    }
}
