//! Arithmetic on every number type.

use super::{kernels, with_wrapping};
use crate::dtype::{DType, with_float, with_number};
use crate::kernels::kernel::Kernel;
use crate::simd::{Number, Vector};

kernels! { with_wrapping, arithmetic;
    add(a, b) = a + b => Add;
    subtract(a, b) = a - b => Subtract;
    multiply(a, b) = a.times(b) => Multiply;
}

kernels! { with_wrapping, vectors;
    negative(x) = x.negative();
    square(x) = x.times(x) => Square;
}

kernels! { with_float, quick_vectors;
    /// Rounds the product too, as two steps would.
    multiply_add(a, b, c) = a * b + c => Multiply, Add;
}

kernels! { with_float, vectors;
    squared_difference(a, b) = (a - b) * (a - b) => Subtract, Square;
    /// `chosen` where `x` is NaN, and `other` elsewhere.
    if_nan(x, chosen, other) = x.nan_mask().choose(chosen, other);
    /// `x`, with `above` for +∞ and `below` for −∞.
    if_infinite(x, above, below) = x.abs().equal(V::INFINITY).choose(x.less(V::ZERO).choose(below, above), x);
}

kernels! { with_number, quick_vectors;
    maximum(a, b) = a.maximum(b) => Maximum;
    minimum(a, b) = a.minimum(b) => Minimum;
    clip(x, low, high) = x.maximum(low).minimum(high) => Maximum, Minimum;
}

kernels! { with_number, vectors;
    absolute(x) = x.absolute() => Absolute;
    relu(x) = x & !x.less_equal(V::ZERO) => Rectify;
    sign(x) = ((V::ZERO.less(x) & V::ONE) - (x.less(V::ZERO) & V::ONE)) | (x.nan_mask() & x);
}
