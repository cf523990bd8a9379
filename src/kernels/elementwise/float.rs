//! Functions of floats.
//!
//! The bounds beside those from `libm` are measured in `float64`, by the sweep in `math/tests/double.rs`. The
//! others state theirs where they are defined.

use super::kernels;
use crate::dtype::{DType, with_float};
use crate::kernels::kernel::Kernel;
use crate::kernels::math::{double, scalar, single};
use crate::simd::{Number, f32x4, f64x2};

/// The work of an element of a vectorised transcendental function.
const POLYNOMIAL_COST: u16 = 50;

kernels! { with_float, vectors;
    divide(a, b) = a / b;
    copysign(a, b) = a.copysign(b);
    sqrt(x) = x.sqrt();
    floor(x) = x.floor();
    ceil(x) = x.ceil();
    trunc(x) = x.trunc();
    round(x) = x.round_ties_even();
}

/// Defines the kernels of functions that have a vector form in `float32`.
macro_rules! vectorised {
    ($($name:ident($($operand:ident),+) = $single:path, $double:expr;)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            if dtype == DType::Float64 {
                return $double;
            }
            Kernel::vectors::<f32x4, _>(#[inline(always)] |[$($operand),+]| $single($($operand),+)).costing(POLYNOMIAL_COST)
        }
    )+};
}

vectorised! {
    exp(x) = single::exp, Kernel::vectors(#[inline(always)] |[x]: [f64x2; 1]| double::exp(x)).costing(3 * POLYNOMIAL_COST);
    log(x) = single::log, Kernel::vectors(#[inline(always)] |[x]: [f64x2; 1]| double::log(x)).costing(3 * POLYNOMIAL_COST);
    sin(x) = single::sin, Kernel::lanes(|[x]| libm::sin(x)); // 0.8 ULP
    cos(x) = single::cos, Kernel::lanes(|[x]| libm::cos(x)); // 0.8 ULP
    tanh(x) = single::tanh, Kernel::lanes(|[x]| libm::tanh(x)); // 2.1 ULP
    erf(x) = single::erf, Kernel::lanes(|[x]| libm::erf(x)); // 1.0 ULP
    sigmoid(x) = single::sigmoid, Kernel::lanes(|[x]| scalar::sigmoid(x));
    gelu(x) = single::gelu, Kernel::lanes(|[x]| scalar::gelu(x));
    gelu_tanh(x) = single::gelu_tanh, Kernel::lanes(|[x]| scalar::gelu_tanh(x));
    power(a, b) = single::power, Kernel::lanes(|[a, b]| libm::pow(a, b)); // 0.9 ULP
}

/// Defines the kernels of functions that compute in `float64` for every dtype: `float32` gets their rounding.
macro_rules! in_doubles {
    ($($name:ident($($operand:ident),+) = $function:path;)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            debug_assert_eq!(dtype, DType::Float64);
            Kernel::lanes::<f64, f64, _>(|[$($operand),+]| $function($($operand),+))
        }
    )+};
}

in_doubles! {
    cbrt(x) = libm::cbrt; // 0.6 ULP
    exp2(x) = libm::exp2; // 0.8 ULP
    expm1(x) = libm::expm1; // 0.9 ULP
    log2(x) = libm::log2; // 0.8 ULP
    log10(x) = libm::log10; // 0.7 ULP
    log1p(x) = libm::log1p; // 0.9 ULP
    tan(x) = libm::tan; // 0.9 ULP
    arcsin(x) = libm::asin; // 0.9 ULP
    arccos(x) = libm::acos; // 0.9 ULP
    arctan(x) = libm::atan; // 0.9 ULP
    sinh(x) = libm::sinh; // 1.8 ULP
    cosh(x) = libm::cosh; // 1.3 ULP
    arcsinh(x) = libm::asinh; // 1.8 ULP
    arccosh(x) = scalar::arccosh;
    arctanh(x) = libm::atanh; // 1.7 ULP
    arctan2(y, x) = libm::atan2; // 1.5 ULP
    hypot(a, b) = libm::hypot; // 1.0 ULP
    logaddexp(a, b) = scalar::logaddexp;
}
