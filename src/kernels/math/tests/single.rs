use std::f32::consts::PI;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2};

use super::{GOLDEN, ROOT_TWO, Worst, scattered};
use crate::kernels::math::{Stage, double, in_stages, single};
use crate::simd::f32x4;
use crate::simd::float::Bounded;
use crate::testing::test;

type Case = (&'static str, fn(f32x4, &mut Stage) -> f32x4, fn(f64) -> f64, f64);

const CASES: [Case; 25] = [
    ("exp", single::exp, libm::exp, 1.0),
    (
        "lifted_exp",
        |x, stage| single::lifted_exp(-x.abs().at_most(f32x4::splat(104.0)), stage),
        |x| libm::scalbn(libm::exp(-x.abs().clamp(0.0, 104.0)), 64),
        2.4,
    ),
    ("log", single::log, libm::log, 1.1),
    ("sin", single::sin, libm::sin, 2.4),
    ("cos", single::cos, libm::cos, 2.3),
    ("tanh", single::tanh, libm::tanh, 3.3),
    ("erf", single::erf, libm::erf, 3.5),
    ("sigmoid", single::sigmoid, sigmoid, 2.5),
    ("gelu", single::gelu, |x| x.max(-1e3) * 0.5 * libm::erfc(-x * FRAC_1_SQRT_2), 3.7),
    ("gelu_tanh", single::gelu_tanh, gelu_tanh, 2.7),
    ("exp2", single::exp2, libm::exp2, 1.0),
    ("expm1", single::expm1, libm::expm1, 1.7),
    ("log2", single::log2, libm::log2, 1.9),
    ("log10", single::log10, libm::log10, 2.1),
    ("log1p", single::log1p, libm::log1p, 1.5),
    ("cbrt", single::cbrt, libm::cbrt, 0.8),
    ("tan", single::tan, libm::tan, 3.5),
    ("arcsin", single::arcsin, libm::asin, 2.4),
    ("arccos", single::arccos, libm::acos, 1.2),
    ("arctan", single::arctan, libm::atan, 1.7),
    ("sinh", single::sinh, libm::sinh, 1.7),
    ("cosh", single::cosh, libm::cosh, 1.5),
    ("arcsinh", single::arcsinh, libm::asinh, 2.2),
    ("arccosh", single::arccosh, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, 2.5),
    ("arctanh", single::arctanh, libm::atanh, 2.6),
];

type PairCase = (&'static str, fn(f32x4, f32x4, &mut Stage) -> f32x4, fn(f64, f64) -> f64, f64);

const PAIR_CASES: [PairCase; 3] = [
    ("arctan2", single::arctan2, libm::atan2, 2.5),
    ("hypot", single::hypot, libm::hypot, 0.51),
    (
        "logaddexp",
        single::logaddexp,
        |x, y| double::logaddexp(x.into(), y.into(), &mut Stage::whole()).to_array()[0],
        2.8,
    ),
];
const POWER_BOUND: f64 = 0.54;

const SPECIAL: [f32; 16] = [
    0.0,
    1e-45,
    f32::MIN_POSITIVE,
    0.5,
    1.0,
    2.0,
    2.5,
    3.0,
    88.7,
    103.0,
    9000.0,
    16_777_215.0,
    1e9,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

fn gelu_tanh(x: f64) -> f64 {
    x.max(-1e3) * sigmoid(2.0 * FRAC_2_PI.sqrt() * (x + 0.044715 * x * x * x))
}

fn special() -> impl Iterator<Item = f32> {
    SPECIAL.into_iter().flat_map(|x| [x, -x])
}

/// Infinite for a wrong sign, even of zero.
pub(super) fn ulp_error(actual: f32, exact: f64) -> f64 {
    if exact.is_nan() && actual.is_nan() || actual.is_infinite() && actual == exact as f32 {
        0.0
    } else if exact.is_nan() || actual.is_sign_negative() != exact.is_sign_negative() {
        f64::INFINITY
    } else {
        let binade = f64::from_bits(exact.to_bits() & (0x7ff << 52)).max(f32::MIN_POSITIVE.into());
        (f64::from(actual) - exact).abs() / (binade * f64::from(f32::EPSILON))
    }
}

/// Every `stride`-th `f32`, every `stride / 8`-th of everyday size, and those nearest the first zeros of sin and cos.
fn sweep(stride: usize, zeros: u32) {
    let held = CASES.map(|(name, function, exact, bound)| {
        let everyday =
            (1e-3_f32.to_bits()..128_f32.to_bits()).step_by(stride / 8).flat_map(|bits| [bits, bits | 1 << 31]);
        let near_zeros = (1..zeros).map(|n| (f64::from(n) * FRAC_PI_2) as f32);
        let mut arguments =
            (0..=u32::MAX).step_by(stride).chain(everyday).map(f32::from_bits).chain(near_zeros).chain(special());
        let mut worst = Worst::default();
        while let Some(first) = arguments.next() {
            let lanes = [Some(first), arguments.next(), arguments.next(), arguments.next()].map(|x| x.unwrap_or(first));
            for (x, y) in lanes.into_iter().zip(function(lanes.into(), &mut Stage::whole()).to_array()) {
                worst.note(ulp_error(y, exact(x.into())), [x.into(), 0.0]);
            }
        }
        worst.is_within(name, bound)
    });
    assert_eq!(held, [true; 25]);
}

fn sweep_pairs(count: u64) {
    let held = PAIR_CASES.map(|(name, function, exact, bound)| {
        let mut worst = Worst::default();
        let mut check = |x: f32, y: f32| {
            let actual = function(
                [x, 0.0, -0.6, f32::INFINITY].into(),
                [y, 1.0, -0.8, f32::INFINITY].into(),
                &mut Stage::whole(),
            )
            .to_array()[0];
            let alone = function(f32x4::splat(x), f32x4::splat(y), &mut Stage::whole()).to_array()[0];
            assert!(actual.to_bits() == alone.to_bits() || actual.is_nan() && alone.is_nan(), "{name} of {x}, {y}");
            worst.note(ulp_error(actual, exact(x.into(), y.into())), [x.into(), y.into()]);
        };
        special().for_each(|x| special().for_each(|y| check(x, y)));
        for (u, v) in scattered(count, GOLDEN).zip(scattered(count, ROOT_TWO)) {
            let [any, other] = [u, v].map(|w| f32::from_bits((w * f64::from(u32::MAX)) as u32));
            check(any, other);
            check(any, any * (0.3 + v) as f32);
            check((4.0 * u - 2.0) as f32, (4.0 * v - 2.0) as f32);
            check(libm::log(u) as f32, (libm::log1p(-u) + libm::exp2(-30.0 * v)) as f32);
            check(((u - 0.3) * libm::exp(-100.0 * v)) as f32, (-100.0 * v) as f32);
        }
        worst.is_within(name, bound)
    });
    assert_eq!(held, [true; 3]);
}

fn sweep_power(count: u64) {
    let mut worst = Worst::default();
    let mut check = |x: f32, y: f32| {
        let actual = single::power(f32x4::splat(x), f32x4::splat(y), &mut Stage::whole()).to_array()[0];
        worst.note(ulp_error(actual, libm::pow(x.into(), y.into())), [x.into(), y.into()]);
    };
    special().for_each(|x| special().for_each(|y| check(x, y)));
    for (u, v) in scattered(count, GOLDEN).zip(scattered(count, ROOT_TWO)) {
        for x in [f32::from_bits((u * f64::from(f32::MAX.to_bits())) as u32), (0.5 + u) as f32] {
            // The results span the whole range of `f32`.
            let y = ((v * 290.0 - 155.0) / libm::log2(x.into())) as f32;
            check(x, y);
            check(-x, y.trunc());
        }
    }
    assert!(worst.is_within("power", POWER_BOUND));
}

#[test]
fn functions_keep_their_bounds() {
    sweep(400_009, 2000);
    sweep_pairs(1000);
    sweep_power(2000);
}

#[test]
#[ignore = "takes a minute in a release build"]
fn functions_keep_their_bounds_densely() {
    sweep(127, 1 << 21);
    sweep_pairs(2_000_000);
    sweep_power(4_000_000);
}

#[test]
fn a_lane_does_not_depend_on_its_neighbours() {
    let powers: [fn(f32x4, &mut Stage) -> f32x4; 2] =
        [|x, stage| single::power(x, f32x4::splat(3.0), stage), |y, stage| single::power(f32x4::splat(0.7), y, stage)];
    for function in CASES.map(|case| case.1).into_iter().chain(powers) {
        for x in special().chain([0.3, 7.7, 4321.0]) {
            let alone = function(f32x4::splat(x), &mut Stage::whole()).to_array()[1];
            for neighbour in special() {
                let beside = function([neighbour, x, neighbour, 1.0].into(), &mut Stage::whole()).to_array()[1];
                assert!(alone.to_bits() == beside.to_bits() || alone.is_nan() && beside.is_nan(), "{x} by {neighbour}");
            }
        }
    }
}

#[test]
fn stages_give_the_bits_of_the_whole_function() {
    let arguments: Vec<f32> = special().chain(scattered(400, GOLDEN).map(|u| (20.0 * u - 5.0) as f32)).collect();
    let vectors: Vec<f32x4> = arguments.as_chunks().0.iter().map(|&lanes| f32x4::from_array(lanes)).collect();
    for (name, function, ..) in CASES {
        let mut staged = Vec::new();
        in_stages(16 * vectors.len(), |at, stage| function(vectors[at / 16], stage), |_, y| staged.push(y));
        let whole: Vec<f32x4> = vectors.iter().map(|&x| function(x, &mut Stage::whole())).collect();
        assert_eq!(format!("{staged:?}"), format!("{whole:?}"), "{name}");
    }
}

#[test]
fn sin_stays_within_one_at_its_peak() {
    let peak = std::f32::consts::FRAC_PI_2.to_bits();
    for x in (peak - 5000..peak + 5000).map(f32::from_bits) {
        assert!(single::sin(f32x4::splat(x), &mut Stage::whole()).to_array()[0] <= 1.0, "{x}");
    }
}

#[test]
fn exact_results_are_exact() {
    let at = |function: fn(f32x4, &mut Stage) -> f32x4, lanes: [f32; 4]| {
        function(lanes.into(), &mut Stage::whole()).to_array()
    };
    assert_eq!(at(single::exp, [0.0, -0.0, -200.0, f32::NEG_INFINITY]), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(at(single::cos, [0.0, -0.0, 1e-20, 1e-5]), [1.0; 4]);
    assert_eq!(at(single::tanh, [f32::NEG_INFINITY, -800.0, 50.0, 3e38]), [-1.0, -1.0, 1.0, 1.0]);
    assert_eq!(at(single::erf, [f32::NEG_INFINITY, -800.0, 50.0, 3e38]), [-1.0, -1.0, 1.0, 1.0]);
    assert_eq!(at(single::sigmoid, [f32::NEG_INFINITY, 0.0, 50.0, 3e38]), [0.0, 0.5, 1.0, 1.0]);
    assert_eq!(at(single::cosh, [0.0, -0.0, 1e-20, 1e-5]), [1.0; 4]);
    assert_eq!(at(single::expm1, [f32::NEG_INFINITY, -18.0, 0.0, 1e-20]), [-1.0, -1.0, 0.0, 1e-20]);
    assert_eq!(at(single::arccos, [1.0, 0.0, -1.0, -0.0]), [0.0, 0.5, 1.0, 0.5].map(|turns| turns * PI));
    assert_eq!(at(single::arcsin, [1.0, 0.0, -1.0, 0.0]), [0.5, 0.0, -0.5, 0.0].map(|turns| turns * PI));
    assert_eq!(at(single::arctan, [1.0, 0.0, -1.0, f32::INFINITY]), [0.25, 0.0, -0.25, 0.5].map(|turns| turns * PI));
    for n in -149..128 {
        let (n, power) = (n as f32, libm::exp2(n.into()) as f32);
        assert_eq!((at(single::exp2, [n; 4])[0], at(single::log2, [power; 4])[0]), (power, n));
    }
    (-37..39).for_each(|n| assert_eq!(at(single::log10, [libm::exp10(n.into()) as f32; 4])[0], n as f32));
    (-256..=256).for_each(|n| assert_eq!(at(single::cbrt, [(n * n * n) as f32; 4])[0], n as f32));
    let powers = single::power([-3.0, -3.0, -2.0, 10.0].into(), [2.0, 3.0, -3.0, 7.0].into(), &mut Stage::whole());
    assert_eq!(powers.to_array(), [9.0, -27.0, -0.125, 1e7]);
}
