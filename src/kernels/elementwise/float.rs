//! Functions of floats. Each states its error where `math` defines it.

use super::kernels;
use crate::dtype::{DType, Scalar, with_float};
use crate::kernels::kernel::Kernel;
use crate::kernels::math::{double, single};
use crate::simd::{Number, f32x4, f64x2};

/// The work of an element of a simple vectorised transcendental function.
const POLYNOMIAL_COST: u16 = 60;

kernels! { with_float, arithmetic;
    divide(a, b) = a / b => Divide;
}

kernels! { with_float, vectors;
    copysign(a, b) = a.copysign(b);
    floor(x) = x.floor();
    ceil(x) = x.ceil();
    trunc(x) = x.trunc();
    round(x) = x.round_ties_even();
}

pub(crate) fn sqrt(dtype: DType) -> Kernel {
    with_float!(dtype, T => {
        Kernel::vectors::<<T as Number>::Vector, _>(#[inline(always)] |[x]| x.sqrt()).costing(4 * size_of::<T>() as u16)
    })
}

/// The kernel of the function `$name` of `$module`.
macro_rules! kernel_of {
    ($module:ident::$name:ident($($operand:ident),+), $vector:ty, $cost:expr) => {
        Kernel::staged::<$vector, _>(#[inline(always)] |[$($operand),+], stage| $module::$name($($operand),+, stage))
            .costing($cost)
    };
}

/// Defines the kernels of functions that have a form for each of the two types, and this cost in `float32`.
macro_rules! in_both {
    ($cost:expr; $($name:ident($($operand:ident),+);)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            if dtype == DType::Float64 {
                return kernel_of!(double::$name($($operand),+), f64x2, 4 * $cost);
            }
            kernel_of!(single::$name($($operand),+), f32x4, $cost)
        }
    )+};
}

in_both! { POLYNOMIAL_COST;
    exp(x);
    exp2(x);
    expm1(x);
    log(x);
    log2(x);
    log10(x);
    sin(x);
    cos(x);
    arcsin(x);
    arccos(x);
    hypot(a, b);
    sinh(x);
    cosh(x);
    tanh(x);
    erf(x);
    sigmoid(x);
    gelu_tanh(x);
}

in_both! { 2 * POLYNOMIAL_COST;
    log1p(x);
    cbrt(x);
    tan(x);
    arctan(x);
    arctan2(y, x);
    arcsinh(x);
    arccosh(x);
    arctanh(x);
    gelu(x);
}

in_both! { 4 * POLYNOMIAL_COST;
    logaddexp(a, b);
    power(a, b);
}

/// The reciprocal of `divisor`, if to multiply by it, which takes half as long, gives the bits that dividing does.
pub(crate) fn exact_reciprocal(divisor: Scalar) -> Option<f64> {
    let divisor = divisor.to_f64();
    let is_power_of_two = divisor.to_bits() << 12 == 0;
    (is_power_of_two && (1e-37..1e37).contains(&divisor.abs())).then(|| 1.0 / divisor)
}
