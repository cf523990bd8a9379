//! The error function.

use super::exponential::exp_of_sum;
use super::{scaled, sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::f64x2;
use crate::simd::float::Bounded;

const TURN: f64 = 0.90625;
/// From here on, erf rounds to 1.
const END: f64 = 6.0;
/// erf x = x + x·P(x²), up to `TURN`.
const ERF_SLOPE: [f64; 12] = [
    0.1283791670955126,
    -0.37612638903183865,
    0.11283791670957907,
    -0.026866170645402532,
    0.005223977626298069,
    -0.0008548326980952288,
    0.00012055328031518042,
    -1.4925441398293782e-05,
    1.645708549261957e-06,
    -1.629099685929703e-07,
    1.4119381215794343e-08,
    -8.632414215787103e-10,
];
/// ln(1 − erf x) = P(x − `TURN`), from there to `END`.
const LOG_ERFC: [f64; 20] = [
    -1.6095773929822248,
    -2.4820145975165175,
    -0.8308725021437678,
    -0.04550145010294332,
    0.010991341900917249,
    -0.002105199558184186,
    0.00021270717924295053,
    4.986506725571184e-05,
    -3.604382047956553e-05,
    1.1515725845163319e-05,
    -2.0602625284562844e-06,
    -7.012265477911994e-08,
    2.1365546203400408e-07,
    -9.362595450347779e-08,
    2.639788432897477e-08,
    -5.3779590449372944e-09,
    7.935357141366125e-10,
    -8.082613673746027e-11,
    5.086948303508733e-12,
    -1.4885100296259723e-13,
];

/// erf x, within 1.0 ULP.
#[inline(always)]
pub(crate) fn erf(x: f64x2, stage: &mut Stage) -> f64x2 {
    let a = x.abs().at_most(splat(END));
    let ([at_turn, slope @ ..], past) = (LOG_ERFC, a - splat(TURN));
    let [fall] = stage.cut([past * polynomial(past, slope)]);
    let (n, rest) = exp_of_sum(splat(at_turn), fall, stage);
    let scale = scaled(splat(1.0), n);
    let [far] = stage.cut([splat(1.0) - scale - scale * rest]);
    a.simd_lt(splat(TURN)).select(a + a * polynomial(a * a, ERF_SLOPE), far) | sign_of(x)
}
