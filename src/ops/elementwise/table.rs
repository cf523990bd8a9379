//! Every element-wise operation: its names, its operands after the first, and its rule.

use super::rules::{OnBool, Rule};
use super::{Output, composite};
use crate::array::NDArray;
use crate::error::Result;
use crate::kernels::elementwise::{arithmetic, division, float, logic};
use crate::ops::operand::Operand;

macro_rules! operations {
    ($($(#[$doc:meta])+ $variant:ident, $name:literal, $method:ident($($operand:ident),*): $rule:ident $kernels:tt;)+) => {
        /// An element-wise operation. Each is also a method of [`NDArray`], which gives a new array.
        ///
        /// An operand that has a default may be [`Operand::NONE`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Elementwise {
            $($(#[$doc])+ $variant,)+
        }

        /// The name, the number of operands and the rule of each operation.
        static TABLE: &[(&str, usize, Rule)] = &[$(($name, ["", $(stringify!($operand)),*].len(), Rule::$rule $kernels),)+];

        impl Elementwise {
            /// Every operation.
            pub const ALL: &[Elementwise] = &[$(Self::$variant),+];
        }

        impl NDArray {$(
            $(#[$doc])+
            pub fn $method(&self, $($operand: impl Into<Operand>),*) -> Result<NDArray> {
                Elementwise::$variant.apply(&[self.into(), $($operand.into()),*], Output::NEW)
            }
        )+}
    };
}

impl Elementwise {
    /// The name in JavaScript and in errors.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    /// How many operands it takes, optional ones included.
    pub fn arity(self) -> usize {
        TABLE[self as usize].1
    }

    pub(super) fn rule(self) -> Rule {
        TABLE[self as usize].2
    }
}

operations! {
    /// The sum.
    Add, "add", add(other): Number(arithmetic::add, OnBool::Logical(logic::logical_or));
    /// The difference.
    Subtract, "subtract", subtract(other): Number(arithmetic::subtract, OnBool::Refused);
    /// The product.
    Multiply, "multiply", multiply(other): Number(arithmetic::multiply, OnBool::Same);
    /// The true quotient: `float64` for integers.
    Divide, "divide", divide(other): Quotient(float::divide);
    /// The quotient, rounded down. An integer over 0 gives 0.
    FloorDivide, "floorDivide", floor_divide(other): Composite(composite::floor_divide);
    /// The remainder, with the sign of the divisor.
    Remainder, "remainder", remainder(other): Composite(composite::remainder);
    /// The remainder, with the sign of the dividend.
    Fmod, "fmod", fmod(other): Division(division::fmod);
    /// The power. An integer to a negative power is an error.
    Power, "power", power(exponent): Composite(composite::power);
    /// The greater of the two, and NaN if either is.
    Maximum, "maximum", maximum(other): Number(arithmetic::maximum, OnBool::Same);
    /// The lesser of the two, and NaN if either is.
    Minimum, "minimum", minimum(other): Number(arithmetic::minimum, OnBool::Same);
    /// The angle of the point (`x`, this).
    Arctan2, "arctan2", arctan2(x): Float(float::arctan2);
    /// The hypotenuse, without overflow in between.
    Hypot, "hypot", hypot(other): Float(float::hypot);
    /// The magnitude of the first operand with the sign of the second.
    Copysign, "copysign", copysign(sign): Float(float::copysign);
    /// `log(exp(a) + exp(b))`, without overflow in between.
    Logaddexp, "logaddexp", logaddexp(other): Float(float::logaddexp);
    /// Whether the two are within `atol + rtol * abs(other)`: by default 1e-8 and 1e-5.
    Isclose, "isclose", isclose(other, rtol, atol, equal_nan): Composite(composite::is_close);
    /// `==`.
    Equal, "equal", equal(other): Comparison(logic::equal);
    /// `!=`.
    NotEqual, "notEqual", not_equal(other): Comparison(logic::not_equal);
    /// `<`.
    Less, "less", less(other): Comparison(logic::less);
    /// `<=`.
    LessEqual, "lessEqual", less_equal(other): Comparison(logic::less_equal);
    /// `>`.
    Greater, "greater", greater(other): Converse(logic::less);
    /// `>=`.
    GreaterEqual, "greaterEqual", greater_equal(other): Converse(logic::less_equal);
    /// Whether both are non-zero.
    LogicalAnd, "logicalAnd", logical_and(other): Logical(logic::logical_and);
    /// Whether either is non-zero.
    LogicalOr, "logicalOr", logical_or(other): Logical(logic::logical_or);
    /// Whether just one is non-zero.
    LogicalXor, "logicalXor", logical_xor(other): Logical(logic::logical_xor);
    /// `&`.
    BitwiseAnd, "bitwiseAnd", bitwise_and(other): Integer(logic::bitwise_and, OnBool::Logical(logic::logical_and));
    /// `|`.
    BitwiseOr, "bitwiseOr", bitwise_or(other): Integer(logic::bitwise_or, OnBool::Logical(logic::logical_or));
    /// `^`.
    BitwiseXor, "bitwiseXor", bitwise_xor(other): Integer(logic::bitwise_xor, OnBool::Logical(logic::logical_xor));
    /// `<<`. A count outside the width moves every bit out.
    LeftShift, "leftShift", left_shift(count): Integer(logic::left_shift, OnBool::AsInt8);
    /// `>>`, which keeps the sign of a signed type.
    RightShift, "rightShift", right_shift(count): Integer(logic::right_shift, OnBool::AsInt8);
    /// The negation.
    Negative, "negative", negative(): Number(arithmetic::negative, OnBool::Refused);
    /// The magnitude.
    Abs, "abs", abs(): Number(arithmetic::absolute, OnBool::Same);
    /// −1, 0 or 1, and NaN for NaN.
    Sign, "sign", sign(): Number(arithmetic::sign, OnBool::Refused);
    /// The square.
    Square, "square", square(): Number(arithmetic::square, OnBool::AsInt8);
    /// The square root.
    Sqrt, "sqrt", sqrt(): Float(float::sqrt);
    /// The cube root.
    Cbrt, "cbrt", cbrt(): Float(float::cbrt);
    /// `1 / x`, in the dtype of `x`.
    Reciprocal, "reciprocal", reciprocal(): Composite(composite::reciprocal);
    /// The exponential.
    Exp, "exp", exp(): Float(float::exp);
    /// 2 to this power.
    Exp2, "exp2", exp2(): Float(float::exp2);
    /// `exp(x) - 1`, accurate near 0.
    Expm1, "expm1", expm1(): Float(float::expm1);
    /// The natural logarithm.
    Log, "log", log(): Float(float::log);
    /// The logarithm to base 2.
    Log2, "log2", log2(): Float(float::log2);
    /// The logarithm to base 10.
    Log10, "log10", log10(): Float(float::log10);
    /// `log(1 + x)`, accurate near 0.
    Log1p, "log1p", log1p(): Float(float::log1p);
    /// The sine.
    Sin, "sin", sin(): Float(float::sin);
    /// The cosine.
    Cos, "cos", cos(): Float(float::cos);
    /// The tangent.
    Tan, "tan", tan(): Float(float::tan);
    /// The inverse sine.
    Arcsin, "arcsin", arcsin(): Float(float::arcsin);
    /// The inverse cosine.
    Arccos, "arccos", arccos(): Float(float::arccos);
    /// The inverse tangent.
    Arctan, "arctan", arctan(): Float(float::arctan);
    /// The hyperbolic sine.
    Sinh, "sinh", sinh(): Float(float::sinh);
    /// The hyperbolic cosine.
    Cosh, "cosh", cosh(): Float(float::cosh);
    /// The hyperbolic tangent.
    Tanh, "tanh", tanh(): Float(float::tanh);
    /// The inverse hyperbolic sine.
    Arcsinh, "arcsinh", arcsinh(): Float(float::arcsinh);
    /// The inverse hyperbolic cosine.
    Arccosh, "arccosh", arccosh(): Float(float::arccosh);
    /// The inverse hyperbolic tangent.
    Arctanh, "arctanh", arctanh(): Float(float::arctanh);
    /// Rounds down.
    Floor, "floor", floor(): Rounding(float::floor);
    /// Rounds up.
    Ceil, "ceil", ceil(): Rounding(float::ceil);
    /// Rounds towards 0.
    Trunc, "trunc", trunc(): Rounding(float::trunc);
    /// Rounds to a number of decimals, with halves to the even neighbour.
    Round, "round", round(decimals): Composite(composite::round);
    /// Whether it is NaN.
    Isnan, "isnan", isnan(): Predicate(logic::is_nan, false);
    /// Whether it is an infinity.
    Isinf, "isinf", isinf(): Predicate(logic::is_infinite, false);
    /// Whether it is neither NaN nor an infinity.
    Isfinite, "isfinite", isfinite(): Predicate(logic::is_finite, true);
    /// Whether the sign bit is set, as it is in −0.
    Signbit, "signbit", signbit(): Composite(composite::sign_bit);
    /// Whether it is zero.
    LogicalNot, "logicalNot", logical_not(): Logical(logic::logical_not);
    /// Flips every bit.
    Invert, "invert", invert(): Integer(logic::invert, OnBool::Logical(logic::logical_not));
    /// Replaces NaN and the infinities: by default with 0 and the extreme finite values.
    NanToNum, "nanToNum", nan_to_num(nan, posinf, neginf): Composite(composite::nan_to_num);
    /// The error function.
    Erf, "erf", erf(): Float(float::erf);
    /// `1 / (1 + exp(-x))`.
    Sigmoid, "sigmoid", sigmoid(): Float(float::sigmoid);
    /// `maximum(x, 0)`.
    Relu, "relu", relu(): Number(arithmetic::relu, OnBool::Same);
    /// `x` times the standard normal distribution function of `x`.
    Gelu, "gelu", gelu(): Float(float::gelu);
    /// The approximation of `gelu` by `tanh`.
    GeluTanh, "geluTanh", gelu_tanh(): Float(float::gelu_tanh);
    /// NumPy's `where`: the second operand where the first is true, and the third elsewhere.
    Where, "where", select(if_true, if_false): Composite(composite::select);
    /// Limits to a range. Either bound may be [`Operand::NONE`].
    Clip, "clip", clip(min, max): Composite(composite::clip);
}
