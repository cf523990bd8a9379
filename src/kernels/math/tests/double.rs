//! The references here are computed in extended precision, and scaled where they would be subnormal.

use super::{GOLDEN, ROOT_TWO, Worst, scattered};
use crate::kernels::math::double;
use crate::kernels::math::extended::Extended;
use crate::kernels::math::scalar::{self, TANH_CUBIC, TANH_LINEAR};
use crate::simd::f64x2;
use crate::testing::test;

const ONE: Extended = Extended { high: 1.0, low: 0.0 };
/// 1 / √(2π)
const PEAK: Extended = Extended { high: 0.3989422804014327, low: -2.49232720227773e-17 };

/// A value times a power of two.
type Scaled = (Extended, i32);

fn divide(a: Extended, b: Extended) -> Extended {
    let estimate = a.high / b.high;
    Extended::sum(estimate, (a - b * estimate.into()).high / b.high)
}

fn exp(x: Extended) -> Scaled {
    let (n, rest) = x.exp_parts();
    (rest + ONE, n)
}

fn expm1(x: f64) -> Extended {
    let (n, rest) = Extended::from(x).exp_parts();
    rest.scaled(n) + (ONE.scaled(n) - ONE)
}

/// One Newton step from `libm`'s value.
fn log(x: Extended) -> Scaled {
    let estimate = libm::log(x.high) + x.low / x.high;
    let (inverse, n) = exp((-estimate).into());
    (x.scaled(n) * inverse - ONE + estimate.into(), 0)
}

fn sigmoid(x: Extended) -> Scaled {
    let (value, n) = exp(if x.high < 0.0 { x } else { -x });
    let below = ONE + value.scaled(n);
    if x.high < 0.0 { (divide(value, below), n) } else { (divide(ONE, below), 0) }
}

fn gelu_tanh(x: f64) -> Scaled {
    let (value, n) = sigmoid((TANH_LINEAR + TANH_CUBIC * Extended::product(x, x)) * x.into());
    (value * x.into(), n)
}

/// Φ by its series near zero, and by Laplace's continued fraction in the tails.
fn gelu(x: f64) -> Scaled {
    let square = Extended::product(x, x);
    let (density, n) = exp(-square.scaled(-1));
    let (density, a) = (density * PEAK, Extended::from(x.abs()));
    let (probability, n) = if x.abs() < 4.0 {
        let series = (1..70).rev().fold(ONE, |sum, k| ONE + divide(sum * square, f64::from(2 * k + 1).into()));
        (density.scaled(n) * series * x.into() + 0.5.into(), 0)
    } else {
        let tail = divide(density, (1..70).rev().fold(a, |rest, k| a + divide(f64::from(k).into(), rest)));
        if x < 0.0 { (tail, n) } else { (ONE - tail.scaled(n), 0) }
    };
    (probability * x.into(), n)
}

fn arcsinh(x: f64) -> Scaled {
    let y = libm::asinh(x);
    (Extended::sum(y, (Extended::from(x) - (expm1(y) - expm1(-y)).scaled(-1)).high / libm::cosh(y)), 0)
}

fn arccosh(x: f64) -> Scaled {
    let y = libm::acosh(x);
    (Extended::sum(y, (Extended::sum(x, -1.0) - (expm1(y) + expm1(-y)).scaled(-1)).high / libm::sinh(y)), 0)
}

fn arctanh(x: f64) -> Scaled {
    (log(divide(Extended::sum(1.0, x), Extended::sum(1.0, -x))).0, -1)
}

fn ulp_error(actual: f64, (exact, n): Scaled) -> f64 {
    let exponent = (libm::ilogb(exact.high) + n).max(-1022);
    libm::scalbn((exact - libm::scalbn(actual, -n).into()).high.abs(), n + 52 - exponent)
}

fn vector_exp(x: f64) -> f64 {
    double::exp(f64x2::splat(x)).to_array()[0]
}

fn vector_log(x: f64) -> f64 {
    double::log(f64x2::splat(x)).to_array()[0]
}

/// A name, the function, its reference, two ways to spread `[0, 1)` over its domain, and its bound.
type Case = (&'static str, fn(f64) -> f64, fn(f64) -> Scaled, fn(f64) -> [f64; 2], f64);

const CASES: [Case; 8] = [
    ("exp", vector_exp, |x| exp(x.into()), |u| [u * 1455.7 - 746.0, u * 4.0 - 2.0], 1.0),
    ("log", vector_log, |x| log(x.into()), |u| [libm::exp(u * 1453.0 - 744.0), 0.3 + u * 2.0], 1.5),
    ("sigmoid", scalar::sigmoid, |x| sigmoid(x.into()), |u| [u * 800.0 - 750.0, u * 16.0 - 8.0], 2.1),
    ("gelu", scalar::gelu, gelu, |u| [u * 50.0 - 40.0, u * 6.0 - 4.0], 3.1),
    ("gelu_tanh", scalar::gelu_tanh, gelu_tanh, |u| [u * 33.0 - 23.0, u * 6.0 - 4.0], 2.2),
    ("arcsinh", scalar::arcsinh, arcsinh, |u| [libm::exp(u * 1200.0 - 600.0), u * 7.0 - 4.0], 1.8),
    ("arccosh", scalar::arccosh, arccosh, |u| [1.0 + libm::exp(u * 630.0 - 30.0), 1.0001 + u * 2.0], 2.0),
    ("arctanh", scalar::arctanh, arctanh, |u| [libm::tanh(u * 17.0 + 1e-3), u * 1.9 - 0.99], 1.6),
];
const LOGADDEXP_BOUND: f64 = 1.9;

fn sweep(count: u64) {
    let held = CASES.map(|(name, function, exact, spread, bound)| {
        let mut worst = Worst::default();
        for x in scattered(count, GOLDEN).flat_map(spread) {
            worst.note(ulp_error(function(x), exact(x)), [x, 0.0]);
        }
        worst.is_within(name, bound)
    });

    let mut worst = Worst::default();
    for (u, v) in scattered(count, GOLDEN).zip(scattered(count, ROOT_TWO)).skip(1) {
        let cancelling = [libm::log(u), libm::log(1.0 - u) + 1e-9 * (1.0 + v)];
        for [x, y] in [[u * 4.0 - 3.0, v * 4.0 - 3.0], [u * 1e-9, v * -30.0], [u * 600.0, v * 600.0], cancelling] {
            let exact = log(expm1(x) + expm1(y) + 2.0.into());
            worst.note(ulp_error(scalar::logaddexp(x, y), exact), [x, y]);
        }
    }
    assert!(worst.is_within("logaddexp", LOGADDEXP_BOUND));
    assert_eq!(held, [true; 8]);
}

#[test]
fn functions_keep_their_bounds() {
    sweep(1000);
}

#[test]
#[ignore = "takes a minute in a release build"]
fn functions_keep_their_bounds_densely() {
    sweep(1_000_000);
}

#[test]
fn the_reference_exponential_has_a_hundred_bits() {
    let (value, n) = exp(ONE);
    let e = Extended { high: std::f64::consts::E, low: 1.4456468917292502e-16 };
    assert!((value.scaled(n) - e).high.abs() < 1e-30);
}

#[test]
fn limits_and_signed_zeros_are_kept() {
    const INF: f64 = f64::INFINITY;
    const NAN: f64 = f64::NAN;
    let arguments = [-INF, -1e300, -0.0, 0.0, INF, NAN];
    let expected = [
        [0.0, 0.0, 1.0, 1.0, INF, NAN],
        [NAN, NAN, -INF, -INF, INF, NAN],
        [0.0, 0.0, 0.5, 0.5, 1.0, NAN],
        [-0.0, -0.0, -0.0, 0.0, INF, NAN],
        [-0.0, -0.0, -0.0, 0.0, INF, NAN],
        [-INF, -691.4686750787736, -0.0, 0.0, INF, NAN],
        [NAN, NAN, NAN, NAN, INF, NAN],
        [NAN, NAN, -0.0, 0.0, NAN, NAN],
    ];
    for ((name, function, ..), expected) in CASES.into_iter().zip(expected) {
        assert_eq!(format!("{:?}", arguments.map(function)), format!("{expected:?}"), "{name}");
    }
    let sums = [(INF, INF), (-INF, -INF), (-INF, 2.0), (INF, -INF), (NAN, INF), (1.0, NAN), (-1e308, 1e308)];
    let sums = sums.map(|(x, y)| scalar::logaddexp(x, y));
    assert_eq!(format!("{sums:?}"), format!("{:?}", [INF, -INF, 2.0, INF, NAN, NAN, 1e308]));
}
