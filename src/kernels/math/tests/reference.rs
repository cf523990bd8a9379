//! Each function in extended precision, and scaled where it would be subnormal or overflow in between.

use std::f64::consts::{FRAC_2_SQRT_PI, TAU};

use crate::kernels::math::double::{TANH_CUBIC, TANH_LINEAR};
use crate::kernels::math::extended::Extended;

/// The binary digits of 1 / 2π, after two words of zeros.
#[rustfmt::skip]
const TURNS_PER_RADIAN: [u64; 22] = [
    0, 0,
    0x28be_60db_9391_054a, 0x7f09_d5f4_7d4d_3770, 0x36d8_a566_4f10_e410, 0x7f94_58ea_f7ae_f158, 0x6dc9_1b8e_9093_74b8,
    0x0192_4bba_8274_6487, 0x3f87_7ac7_2c4a_69cf, 0xba20_8d7d_4bae_d121, 0x3a67_1c09_ad17_df90, 0x4e64_758e_60d4_ce7d,
    0x2721_17e2_ef7e_4a0e, 0xc7fe_25ff_f781_6603, 0xfbcb_c462_d682_9b47, 0xdb4d_9fb3_c9f2_c26d, 0xd3d1_8fd9_a797_fa8b,
    0x5d49_eeb1_faf9_7c5e, 0xcf41_ce7d_e294_a4ba, 0x9afe_d7ec_47e3_5742, 0x1580_cc11_bf1e_daea, 0xfc33_ef08_26bd_0d87,
];
const TURN: Extended = Extended { high: TAU, low: 2.4492935982947064e-16 };
const ERF_SLOPE: Extended = Extended { high: FRAC_2_SQRT_PI, low: 1.533545961316588e-17 };
pub(super) const ONE: Extended = Extended { high: 1.0, low: 0.0 };
/// 1 / √(2π)
const PEAK: Extended = Extended { high: 0.3989422804014327, low: -2.49232720227773e-17 };

/// A value times a power of two.
pub(super) type Scaled = (Extended, i32);

fn divide(a: Extended, b: Extended) -> Extended {
    let estimate = a.high / b.high;
    Extended::sum(estimate, (a - b * estimate.into()).high / b.high)
}

pub(super) fn exp(x: Extended) -> Scaled {
    let (n, rest) = x.exp_parts();
    (rest + ONE, n)
}

pub(super) fn expm1(x: f64) -> Extended {
    let (n, rest) = Extended::from(x).exp_parts();
    rest.scaled(n) + (ONE.scaled(n) - ONE)
}

/// One Newton step from `libm`'s value.
pub(super) fn log(x: Extended) -> Scaled {
    let estimate = libm::log(x.high) + x.low / x.high;
    let (inverse, n) = exp((-estimate).into());
    (x.scaled(n) * inverse - ONE + estimate.into(), 0)
}

pub(super) fn sigmoid(x: Extended) -> Scaled {
    let (value, n) = exp(if x.high < 0.0 { x } else { -x });
    let below = ONE + value.scaled(n);
    if x.high < 0.0 { (divide(value, below), n) } else { (divide(ONE, below), 0) }
}

pub(super) fn gelu_tanh(x: f64) -> Scaled {
    let (value, n) = sigmoid((TANH_LINEAR + TANH_CUBIC * Extended::product(x, x)) * x.into());
    (value * x.into(), n)
}

/// Φ by its series near zero, and by Laplace's continued fraction in the tails.
pub(super) fn gelu(x: f64) -> Scaled {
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

pub(super) fn arctanh(x: f64) -> Scaled {
    unless_tiny(x, || log1p(divide((2.0 * x).into(), Extended::sum(1.0, -x))).scaled(-1))
}

pub(super) fn ulp_error(actual: f64, (exact, n): Scaled) -> f64 {
    let exponent = libm::ilogb(exact.high).saturating_add(n).max(-1022);
    libm::scalbn((exact - libm::scalbn(actual, -n).into()).high.abs(), n + 52 - exponent)
}

/// For functions that are x to within 2⁻¹⁰⁰ near zero.
pub(super) fn unless_tiny(x: f64, otherwise: impl Fn() -> Extended) -> Scaled {
    (if x.abs() < 1e-32 { x.into() } else { otherwise() }, 0)
}

/// `estimate` after one Newton step, where a function of that `slope` falls `shortfall` short of its target.
fn refined(estimate: f64, shortfall: Extended, slope: f64) -> Extended {
    Extended::sum(estimate, if shortfall.high == 0.0 { 0.0 } else { shortfall.high / slope })
}

fn sqrt(x: Extended) -> Extended {
    let root = x.high.sqrt();
    refined(root, x - Extended::product(root, root), 2.0 * root)
}

pub(super) fn cbrt(x: f64) -> Scaled {
    let n = libm::ilogb(x) / 3;
    let x = libm::scalbn(x, -3 * n);
    let root = libm::cbrt(x);
    (refined(root, Extended::from(x) - Extended::product(root, root) * root.into(), 3.0 * root * root), n)
}

pub(super) fn hypot(x: f64, y: f64) -> Scaled {
    let n = libm::ilogb(x.abs().max(y.abs()));
    let [x, y] = [x, y].map(|side| libm::scalbn(side, -n));
    (sqrt(Extended::product(x, x) + Extended::product(y, y)), n)
}

pub(super) fn power(x: f64, y: f64) -> Scaled {
    exp(log(x.into()).0 * y.into())
}

pub(super) fn log_to_base(base: f64, x: f64) -> Scaled {
    (divide(log(x.into()).0, log(base.into()).0), 0)
}

pub(super) fn log1p(x: Extended) -> Extended {
    let estimate = libm::log1p(x.high);
    if x.high.abs() > 0.5 { log(x + ONE).0 } else { refined(estimate, x - expm1(estimate), 1.0 + x.high) }
}

/// (e^|x| + `sign`·e^−|x|) / 2
fn hyperbolic(x: f64, sign: f64) -> Scaled {
    let (value, n) = exp(x.abs().into());
    (value + (divide(ONE, value) * sign.into()).scaled(-2 * n), n - 1)
}

pub(super) fn cosh(x: f64) -> Scaled {
    hyperbolic(x, 1.0)
}

pub(super) fn sinh(x: f64) -> Scaled {
    let (value, n) = hyperbolic(x, -1.0);
    if x.abs() < 1.0 { unless_tiny(x, || (expm1(x) - expm1(-x)).scaled(-1)) } else { (value * x.signum().into(), n) }
}

pub(super) fn tanh(x: f64) -> Scaled {
    let grown = expm1(2.0 * x.clamp(-50.0, 50.0));
    unless_tiny(x, || divide(grown, grown + 2.0.into()))
}

/// ln(x + √(x² + `offset`)), for x of at least 1.
fn inverse_hyperbolic(x: f64, offset: f64) -> Extended {
    if x > 1e20 {
        return log(x.into()).0 + log(2.0.into()).0;
    }
    log1p(Extended::sum(x, -1.0) + sqrt(Extended::product(x, x) + offset.into()))
}

pub(super) fn arcsinh(x: f64) -> Scaled {
    let y = libm::asinh(x);
    if x.abs() >= 1.0 {
        return (inverse_hyperbolic(x.abs(), 1.0) * x.signum().into(), 0);
    }
    unless_tiny(x, || refined(y, Extended::from(x) - sinh(y).0, libm::cosh(y)))
}

pub(super) fn arccosh(x: f64) -> Scaled {
    (inverse_hyperbolic(x, -1.0), 0)
}

pub(super) fn erf(x: f64) -> Scaled {
    let x = x.clamp(-6.5, 6.5);
    let square = Extended::product(x, x);
    let series = (1..170).rev().fold(ONE, |sum, k| ONE + divide(sum * square, (f64::from(k) + 0.5).into()));
    let (density, n) = exp(-square);
    (density * series * ERF_SLOPE * libm::scalbn(x, 200).into(), n - 200)
}

/// The number of quarter turns nearest to `x`, which is at least a half, and the angle that is left.
fn quarter_turns(x: f64) -> (u32, Extended) {
    let (mantissa, exponent) = (u128::from(x.to_bits() & ((1 << 52) - 1) | 1 << 52), libm::ilogb(x) - 52);
    // Earlier digits give whole turns, and later ones nothing that shows.
    let (first, shift) = ((exponent + 128) as usize / 64, (exponent + 128) % 64);
    let word =
        |at: usize| (u128::from(TURNS_PER_RADIAN[at]) << 64 | u128::from(TURNS_PER_RADIAN[at + 1])) << shift >> 64;
    let [high, middle, low] = [0, 1, 2].map(|at| word(first + at) * mantissa);
    let turns = (high << 64).wrapping_add(middle).wrapping_add(low >> 64);
    let (quarters, rest) = (turns.wrapping_add(1 << 125) >> 126, (turns << 2) as i128 >> 2);
    let rest = Extended::sum(rest as f64, (rest - rest as f64 as i128) as f64);
    (quarters as u32, rest.scaled(-128) * TURN)
}

pub(super) fn sin_cos(x: f64) -> [Extended; 2] {
    let (quarters, angle) = if x.abs() < 0.5 { (0, x.abs().into()) } else { quarter_turns(x.abs()) };
    let series = |odd: u32| {
        let divisor = |k: u32| f64::from((2 * k + odd - 1) * (2 * k + odd));
        (1..16).rev().fold(ONE, |sum, k| ONE - divide(sum * angle * angle, divisor(k).into()))
    };
    let [sin, cos] = (0..quarters).fold([series(1) * angle, series(0)], |[sin, cos], _| [cos, -sin]);
    [if x < 0.0 { -sin } else { sin }, cos]
}

pub(super) fn tan(x: f64) -> Scaled {
    let [sin, cos] = sin_cos(x);
    unless_tiny(x, || divide(sin, cos))
}

/// The angle of the point (x, y).
pub(super) fn angle(y: Extended, x: Extended) -> Scaled {
    let (of_y, of_x) = (libm::ilogb(y.high).max(-1074), libm::ilogb(x.high).max(-1074));
    if x.high > 0.0 && of_y < of_x - 100 {
        return (divide(y.scaled(-of_y), x.scaled(-of_x)), of_y - of_x);
    }
    let (estimate, [y, x]) = (libm::atan2(y.high, x.high), [y, x].map(|side| side.scaled(-of_y.max(of_x))));
    let [sin, cos] = sin_cos(estimate);
    (refined(estimate, y * cos - x * sin, (x * cos + y * sin).high), 0)
}

/// √(1 − x²)
pub(super) fn other_leg(x: f64) -> Extended {
    sqrt(Extended::sum(1.0, -x) * Extended::sum(1.0, x))
}

pub(super) fn scaled_expm1(x: f64) -> Scaled {
    if x > 100.0 { exp(x.into()) } else { unless_tiny(x, || expm1(x)) }
}

/// For a sum near 1, of which `larger` has most.
pub(super) fn logaddexp(larger: f64, smaller: f64) -> Scaled {
    let (value, n) = exp(smaller.into());
    (log1p(expm1(larger) + value.scaled(n)), 0)
}
