//! Functions of floats. Each states its error where `math` defines it.

use super::kernels;
use crate::dtype::{DType, with_float};
use crate::kernels::kernel::Kernel;
use crate::kernels::math::{double, single};
use crate::simd::{Number, f32x4, f64x2};

/// The work of an element of a vectorised transcendental function.
const POLYNOMIAL_COST: u16 = 60;

kernels! { with_float, arithmetic;
    divide(a, b) = a / b;
}

kernels! { with_float, vectors;
    copysign(a, b) = a.copysign(b);
    sqrt(x) = x.sqrt();
    floor(x) = x.floor();
    ceil(x) = x.ceil();
    trunc(x) = x.trunc();
    round(x) = x.round_ties_even();
}

/// The kernel of the function `$name` of `$module`.
macro_rules! kernel_of {
    ($module:ident::$name:ident($($operand:ident),+), $vector:ty, $cost:expr) => {
        Kernel::staged::<$vector, _>(#[inline(always)] |[$($operand),+], stage| $module::$name($($operand),+, stage))
            .costing($cost)
    };
}

/// Defines the kernels of functions that have a form for each of the two types.
macro_rules! in_both {
    ($($name:ident($($operand:ident),+);)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            if dtype == DType::Float64 {
                return kernel_of!(double::$name($($operand),+), f64x2, 4 * POLYNOMIAL_COST);
            }
            kernel_of!(single::$name($($operand),+), f32x4, POLYNOMIAL_COST)
        }
    )+};
}

in_both! {
    exp(x);
    exp2(x);
    expm1(x);
    log(x);
    log2(x);
    log10(x);
    log1p(x);
    logaddexp(a, b);
    power(a, b);
    cbrt(x);
    sin(x);
    cos(x);
    tan(x);
    arcsin(x);
    arccos(x);
    arctan(x);
    arctan2(y, x);
    hypot(a, b);
    sinh(x);
    cosh(x);
    tanh(x);
    arcsinh(x);
    arccosh(x);
    arctanh(x);
    erf(x);
    sigmoid(x);
    gelu(x);
    gelu_tanh(x);
}
