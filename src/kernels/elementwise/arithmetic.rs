//! Arithmetic on every number type.

use super::{kernels, with_wrapping};
use crate::dtype::{DType, with_float, with_number};
use crate::kernels::kernel::Kernel;
use crate::simd::{Number, Vector};

kernels! { with_wrapping, arithmetic;
    add(a, b) = a + b;
    subtract(a, b) = a - b;
    multiply(a, b) = a.times(b);
}

kernels! { with_wrapping, vectors;
    negative(x) = x.negative();
    square(x) = x.times(x);
}

kernels! { with_float, quick_vectors;
    /// Rounds the product too, as two steps would.
    multiply_add(a, b, c) = a * b + c;
}

kernels! { with_float, vectors;
    squared_difference(a, b) = (a - b) * (a - b);
    /// `chosen` where `x` is NaN, and `other` elsewhere.
    if_nan(x, chosen, other) = x.nan_mask().choose(chosen, other);
    /// `x`, with `above` for +∞ and `below` for −∞.
    if_infinite(x, above, below) = x.abs().equal(V::INFINITY).choose(x.less(V::ZERO).choose(below, above), x);
}

kernels! { with_number, quick_vectors;
    maximum(a, b) = a.maximum(b);
    minimum(a, b) = a.minimum(b);
    clip(x, low, high) = x.maximum(low).minimum(high);
}

kernels! { with_number, vectors;
    absolute(x) = x.absolute();
    relu(x) = x & !x.less_equal(V::ZERO);
    sign(x) = ((V::ZERO.less(x) & V::ONE) - (x.less(V::ZERO) & V::ONE)) | (x.nan_mask() & x);
}
