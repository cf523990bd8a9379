//! The element-wise operations that take more than a choice of kernel.

use super::Term;
use super::rules::{OnBool, Rule, Step};
use crate::array::NDArray;
use crate::dtype::{DType, Kind, Scalar};
use crate::engine::{Program, Value};
use crate::error::{Result, ensure, fault};
use crate::kernels::elementwise::{Kernels, arithmetic, division, float, logic};
use crate::ops::reduce::{Reduce, Reduction};

impl<'a> Step<'a> {
    /// The same step with other operands.
    fn with<'b>(&'b mut self, terms: &'b [&'b Term]) -> Step<'b> {
        Step { program: self.program, terms, shape: self.shape, asked: self.asked }
    }

    /// Operand number `index` as `dtype`, or `default` if it was left out.
    fn value_or(&mut self, index: usize, default: f64, dtype: DType) -> Result<Value> {
        let term = self.terms[index];
        if term.is_omitted() { Ok(self.program.constant(default, dtype)) } else { term.value(self.program, dtype) }
    }

    /// The dtype of an operation whose result is at least `int8`.
    pub(super) fn numeric_dtype(&self) -> Result<DType> {
        let dtype = self.dtype_or(Term::common(self.terms))?;
        ensure!(self.asked != Some(DType::Bool), DType, "cannot compute in bool");
        Ok(if dtype == DType::Bool { DType::Int8 } else { dtype })
    }
}

pub(super) fn floor_divide(step: &mut Step<'_>) -> Result<Value> {
    divide(step, false)
}

pub(super) fn remainder(step: &mut Step<'_>) -> Result<Value> {
    divide(step, true)
}

/// An integer needs no division by a constant power of two, nor a `uint8` by any constant.
fn divide(step: &mut Step<'_>, wants_remainder: bool) -> Result<Value> {
    let dtype = step.numeric_dtype()?;
    let divisor = match step.terms[1].as_scalar() {
        Some(value @ Scalar::Int(divisor @ 1..)) if dtype.is_integer() && value.fits(dtype) => divisor as u64,
        _ => 0,
    };
    if !(divisor.is_power_of_two() || divisor > 0 && dtype == DType::UInt8) {
        return step.follow(Rule::Division(if wants_remainder { division::remainder } else { division::floor_divide }));
    }
    let (x, program) = (step.terms[0].value(step.program, dtype)?, &mut *step.program);
    if divisor.is_power_of_two() {
        let (kernels, bits): (Kernels, _) = if wants_remainder {
            (logic::bitwise_and, divisor - 1)
        } else {
            (logic::right_shift, divisor.ilog2().into())
        };
        let bits = program.constant(bits, dtype);
        return Ok(program.apply(kernels, &[x, bits], dtype));
    }
    let [high, low] = division::reciprocal_of(divisor as u8).map(|byte| program.constant(byte, dtype));
    let quotient = program.step(division::by_reciprocal(), &[x, high, low], dtype);
    if !wants_remainder {
        return Ok(quotient);
    }
    let divisor = program.constant(divisor, dtype);
    let whole = program.apply(arithmetic::multiply, &[quotient, divisor], dtype);
    Ok(program.apply(arithmetic::subtract, &[x, whole], dtype))
}

pub(super) fn power(step: &mut Step<'_>) -> Result<Value> {
    let dtype = step.numeric_dtype()?;
    let operands = step.values(step.terms, dtype)?;
    let constant_exponent = step.program.as_constant(operands[1]).map(Scalar::to_f64);
    if let Some(power) = constant_exponent.and_then(|exponent| plain_power(step.program, operands[0], exponent)) {
        return Ok(step.program.cast(power, dtype));
    }
    if dtype.kind() == Kind::Signed && !step.shape.contains(&0) {
        let least = match constant_exponent {
            Some(exponent) => exponent,
            None => Reduction::Min.run(step.program, operands[1], step.shape, &Reduce::ALL)?.item()?.to_f64(),
        };
        ensure!(least >= 0.0, Argument, "an integer cannot be raised to a negative power: cast the base to a float");
    }
    Ok(step.program.apply(if dtype.is_float() { float::power } else { division::integer_power }, &operands, dtype))
}

/// `base` to the `exponent`, in the type that it computes in, where a few cheap steps give that within 3 ULP.
fn plain_power(program: &mut Program, base: Value, exponent: f64) -> Option<Value> {
    let dtype = base.dtype.computed_as();
    let (least, greatest) = if dtype.is_float() { (-2.0, 4.0) } else { (0.0, 255.0) };
    if exponent == 0.5 {
        // As in NumPy, −∞ and −0 then follow the root, not C's `pow`.
        return Some(program.apply(float::sqrt, &[base], dtype));
    }
    if exponent.fract() != 0.0 || !(least..=greatest).contains(&exponent) {
        return None;
    }
    let (one, count) = (program.constant(1, dtype), exponent.abs() as u8);
    let Some(top_bit) = count.checked_ilog2() else { return Some(one) };
    let factor =
        if exponent < 0.0 { program.apply(float::divide, &[one, base], dtype) } else { program.cast(base, dtype) };
    let mut power = factor;
    for bit in (0..top_bit).rev() {
        power = program.apply(arithmetic::square, &[power], dtype);
        if count >> bit & 1 == 1 {
            power = program.apply(arithmetic::multiply, &[power, factor], dtype);
        }
    }
    Some(power)
}

pub(super) fn sign_bit(step: &mut Step<'_>) -> Result<Value> {
    let dtype = Term::common(step.terms);
    if dtype.is_float() {
        return step.test(logic::sign_bit, step.terms, dtype);
    }
    let zero = Term::Weak(0.into());
    step.with(&[step.terms[0], &zero]).follow(Rule::Comparison(logic::less))
}

pub(super) fn reciprocal(step: &mut Step<'_>) -> Result<Value> {
    let dtype = step.numeric_dtype()?;
    let (one, x) = (Term::Typed(step.program.constant(1, dtype)), step.terms[0].value(step.program, dtype)?);
    if dtype.is_float() {
        return step.with(&[&one, &Term::Typed(x)]).follow(Rule::Quotient(float::divide));
    }
    // Only 1 and −1 have a whole reciprocal, which is themselves.
    let (one, size) = (one.value(step.program, dtype)?, step.program.apply(arithmetic::absolute, &[x], dtype));
    let is_unit = step.program.compute(logic::equal, &[size, one], dtype, DType::Bool);
    let zero = step.program.constant(0, dtype);
    Ok(step.program.select(is_unit, x, zero))
}

/// Operands: the condition, and the values for true and for false.
pub(super) fn select(step: &mut Step<'_>) -> Result<Value> {
    let (condition, choices) = (step.terms[0].truth(step.program)?, &step.terms[1..]);
    let dtype = step.with(choices).dtype_or(Term::common(choices))?;
    let choices = step.values(choices, dtype)?;
    Ok(step.program.select(condition, choices[0], choices[1]))
}

/// Operands: the values, and two optional bounds.
pub(super) fn clip(step: &mut Step<'_>) -> Result<Value> {
    let [x, low, high] = *step.terms else { unreachable!() };
    let dtype = step.dtype_or(Term::common(step.terms))?;
    // A bound that no value of the dtype can pass is no bound.
    let binds = |bound: &Term, is_upper: bool| match bound.as_scalar() {
        Some(value) if !value.fits(dtype) => (value.to_f64() > 0.0) != is_upper,
        _ => !bound.is_omitted(),
    };
    match (binds(low, false), binds(high, true)) {
        (true, true) => step.on_numbers(arithmetic::clip, dtype, OnBool::Same),
        (true, false) => step.with(&[x, low]).on_numbers(arithmetic::maximum, dtype, OnBool::Same),
        (false, true) => step.with(&[x, high]).on_numbers(arithmetic::minimum, dtype, OnBool::Same),
        (false, false) => x.value(step.program, dtype),
    }
}

/// Operands: `a`, `b`, and optionally `rtol`, `atol` and whether NaNs are equal.
pub(super) fn is_close(step: &mut Step<'_>) -> Result<Value> {
    step.check_gives_bool()?;
    let compared = &step.terms[..2];
    let dtype = Term::common(compared).float_or_double();
    let (pair, computed) = (step.values(compared, dtype)?, dtype.computed_as());
    let (rtol, atol) = (step.value_or(2, 1e-5, computed)?, step.value_or(3, 1e-8, computed)?);
    let equal_nan = step.terms[4].as_scalar().is_some_and(|flag| flag.to_f64() != 0.0);
    let program = &mut *step.program;
    let [a, b] = [pair[0], pair[1]].map(|value| program.cast(value, computed));
    let size = program.apply(arithmetic::absolute, &[b], computed);
    let relative = program.apply(arithmetic::multiply, &[size, rtol], computed);
    let tolerance = program.apply(arithmetic::add, &[relative, atol], computed);
    let close = program.compute(logic::is_close, &[a, b, tolerance], computed, DType::Bool);
    if !equal_nan {
        return Ok(close);
    }
    let nans = [a, b].map(|value| program.compute(logic::is_nan, &[value], computed, DType::Bool));
    let both_nan = program.step(logic::logical_and(DType::Bool), &nans, DType::Bool);
    Ok(program.step(logic::logical_or(DType::Bool), &[close, both_nan], DType::Bool))
}

/// Operands: the values, and optionally what replaces NaN, +∞ and −∞.
pub(super) fn nan_to_num(step: &mut Step<'_>) -> Result<Value> {
    let values = &step.terms[..1];
    let dtype = step.with(values).dtype_or(Term::common(values))?;
    let x = values[0].value(step.program, dtype)?;
    let greatest = match dtype {
        DType::Float16 => half::f16::MAX.into(),
        DType::BFloat16 => half::bf16::MAX.into(),
        DType::Float32 => f32::MAX.into(),
        DType::Float64 => f64::MAX,
        _ => return Ok(x),
    };
    let (nan, above, below) =
        (step.value_or(1, 0.0, dtype)?, step.value_or(2, greatest, dtype)?, step.value_or(3, -greatest, dtype)?);
    let (computed, x) = (dtype.computed_as(), step.program.cast(x, dtype.computed_as()));
    let finite = step.program.apply(arithmetic::if_infinite, &[x, above, below], computed);
    Ok(step.program.apply(arithmetic::if_nan, &[x, nan, finite], dtype))
}

/// Operands: the values, and optionally the number of decimals. Halves go to the even neighbour.
pub(super) fn round(step: &mut Step<'_>) -> Result<Value> {
    let decimals = match step.terms[1].as_scalar().map(Scalar::to_f64) {
        Some(decimals) if decimals.fract() == 0.0 => decimals,
        None if step.terms[1].is_omitted() => 0.0,
        _ => return Err(fault!(Argument, "decimals must be one integer")),
    };
    let values = &step.terms[..1];
    let dtype = match step.with(values).dtype_or(Term::common(values))? {
        DType::Bool => DType::Float16,
        dtype => dtype,
    };
    let (x, float_dtype) = (values[0].value(step.program, dtype)?, dtype.float_or_double());
    if dtype.is_integer() && decimals >= 0.0 {
        return Ok(x);
    }
    if decimals == 0.0 {
        return Ok(step.program.apply(float::round, &[x], dtype));
    }
    let scale = NDArray::from_slice(&[10.0], &[])?.power(decimals.abs())?.item()?;
    let scale = step.program.constant(scale, float_dtype);
    let [there, back]: [Kernels; 2] =
        if decimals > 0.0 { [arithmetic::multiply, float::divide] } else { [float::divide, arithmetic::multiply] };
    let scaled = step.program.apply(there, &[x, scale], float_dtype);
    let rounded = step.program.apply(float::round, &[scaled], float_dtype);
    let result = step.program.apply(back, &[rounded, scale], float_dtype);
    Ok(step.program.cast(result, dtype))
}
