//! Functions of floats.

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
    sin(x) = single::sin, Kernel::lanes(|[x]| libm::sin(x));
    cos(x) = single::cos, Kernel::lanes(|[x]| libm::cos(x));
    tanh(x) = single::tanh, Kernel::lanes(|[x]| libm::tanh(x));
    erf(x) = single::erf, Kernel::lanes(|[x]| libm::erf(x));
    sigmoid(x) = single::sigmoid, Kernel::lanes(|[x]| scalar::sigmoid(x));
    gelu(x) = single::gelu, Kernel::lanes(|[x]| scalar::gelu(x));
    gelu_tanh(x) = single::gelu_tanh, Kernel::lanes(|[x]| scalar::gelu_tanh(x));
    power(a, b) = single::power, Kernel::lanes(|[a, b]| libm::pow(a, b));
}

/// Defines the kernels of functions that compute in `float64` for every dtype.
macro_rules! in_doubles {
    ($($name:ident($($operand:ident),+) = $function:path;)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            debug_assert_eq!(dtype, DType::Float64);
            Kernel::lanes::<f64, f64, _>(|[$($operand),+]| $function($($operand),+))
        }
    )+};
}

in_doubles! {
    cbrt(x) = libm::cbrt;
    exp2(x) = libm::exp2;
    expm1(x) = libm::expm1;
    log2(x) = libm::log2;
    log10(x) = libm::log10;
    log1p(x) = libm::log1p;
    tan(x) = libm::tan;
    arcsin(x) = libm::asin;
    arccos(x) = libm::acos;
    arctan(x) = libm::atan;
    sinh(x) = libm::sinh;
    cosh(x) = libm::cosh;
    arcsinh(x) = scalar::arcsinh;
    arccosh(x) = scalar::arccosh;
    arctanh(x) = scalar::arctanh;
    arctan2(y, x) = libm::atan2;
    hypot(a, b) = libm::hypot;
    logaddexp(a, b) = scalar::logaddexp;
}
