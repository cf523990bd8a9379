//! Functions of floats.
//!
//! The bounds beside those from `libm` are measured in `float64`, by the sweep in `math/tests/double.rs`. The
//! others state theirs where they are defined.

use super::kernels;
use crate::dtype::{DType, with_float};
use crate::kernels::kernel::Kernel;
use crate::kernels::math::{double, single};
use crate::simd::{Number, f32x4, f64x2};

/// The work of an element of a vectorised transcendental function.
const POLYNOMIAL_COST: u16 = 60;

kernels! { with_float, vectors;
    divide(a, b) = a / b;
    copysign(a, b) = a.copysign(b);
    sqrt(x) = x.sqrt();
    floor(x) = x.floor();
    ceil(x) = x.ceil();
    trunc(x) = x.trunc();
    round(x) = x.round_ties_even();
}

/// The kernel of the function `$name` of `$module`, or else of the function of single `float64` values that is given.
macro_rules! kernel_of {
    ($module:ident::$name:ident($($operand:ident),+), $vector:ty, $cost:expr) => {
        Kernel::vectors::<$vector, _>(#[inline(always)] |[$($operand),+]| $module::$name($($operand),+)).costing($cost)
    };
    ($module:ident::$name:ident($($operand:ident),+), $vector:ty, $cost:expr, $lanes:path) => {
        Kernel::lanes::<f64, f64, _>(|[$($operand),+]| $lanes($($operand),+))
    };
}

/// Defines the kernels of functions that have a form of their own in `float32`.
macro_rules! in_both {
    ($($name:ident($($operand:ident),+) $(= $lanes:path)?;)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            if dtype == DType::Float64 {
                return kernel_of!(double::$name($($operand),+), f64x2, 4 * POLYNOMIAL_COST $(, $lanes)?);
            }
            kernel_of!(single::$name($($operand),+), f32x4, POLYNOMIAL_COST)
        }
    )+};
}

in_both! {
    exp(x);
    log(x);
    sin(x);
    cos(x);
    tanh(x);
    erf(x) = libm::erf; // 1.0 ULP
    sigmoid(x);
    gelu(x);
    gelu_tanh(x);
    power(a, b);
}

/// Defines the kernels of functions that compute in `float64` for every dtype: `float32` gets their rounding.
macro_rules! in_doubles {
    ($($name:ident($($operand:ident),+) $(= $lanes:path)?;)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            debug_assert_eq!(dtype, DType::Float64);
            kernel_of!(double::$name($($operand),+), f64x2, 6 * POLYNOMIAL_COST $(, $lanes)?)
        }
    )+};
}

in_doubles! {
    cbrt(x);
    exp2(x);
    expm1(x) = libm::expm1; // 0.9 ULP
    log2(x);
    log10(x);
    log1p(x);
    tan(x);
    arcsin(x);
    arccos(x);
    arctan(x);
    sinh(x) = libm::sinh; // 1.8 ULP
    cosh(x) = libm::cosh; // 1.3 ULP
    arcsinh(x);
    arccosh(x);
    arctanh(x);
    arctan2(y, x);
    hypot(a, b);
    logaddexp(a, b);
}
